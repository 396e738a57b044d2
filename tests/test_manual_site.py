"""Browser tests of the manual, which is built once with MkDocs."""

import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

PHONE, LAPTOP = {"width": 360, "height": 740}, {"width": 1366, "height": 720}
SCENES = ("lasso_path", "elastic_net_validation")  # a sweep, and the still with the longest name
# Lists elements with horizontal overflow. Code blocks and numeric tables may scroll.
FIND_OVERFLOW_SCRIPT = """() => [document.documentElement, ...document.querySelectorAll(
    "div.formula, .md-typeset__scrollwrap:has([data-column])")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1)
    .map((element) => element.textContent.slice(0, 60))"""


@pytest.fixture(scope="module")
def site(root, tmp_path_factory):
    """The built manual. Its gallery is reduced to `SCENES`, because rendering every scene takes minutes."""
    directory = tmp_path_factory.mktemp("manual")
    for name in "docs", "examples", "assets":
        shutil.copytree(root / name, directory / name, ignore=shutil.ignore_patterns("figures"))
    for file in root / "mkdocs.yml", *root.glob("*.md"):
        shutil.copy(file, directory)
    for file in directory / "docs/shrinkage.toml", *directory.glob("docs/*.md"):
        file.write_bytes(file.read_bytes().replace(b"1280x720", b"320x180"))
    gallery = directory / "docs/gallery.md"
    other_scene_pattern = rf"^- `(?!{'|'.join(SCENES)})\w+`.*\n(  .*\n)*"
    gallery.write_bytes(re.sub(other_scene_pattern.encode(), b"", gallery.read_bytes(), flags=re.M))
    result = subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--strict"], cwd=directory, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return directory / "site"


@pytest.fixture(scope="module")
def base_url(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def open_page(browser, base_url):
    """`open_page(path)` returns a page. A script error, HTTP error or external request fails the test."""
    contexts, errors = [], []

    def block_request(route):
        errors.append(route.request.url)
        route.abort()

    def create_page(path="", viewport=LAPTOP, **context_options):
        contexts.append(browser.new_context(base_url=base_url, viewport=viewport, **context_options))
        contexts[-1].route(re.compile(f"^(?!{base_url})"), block_request)
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("response", lambda response: response.status >= 400 and errors.append(response.url))
        page.goto(f"/{path}")
        return page

    yield create_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_home_page_shows_player_in_initial_viewport(open_page, viewport):
    player = open_page(viewport=viewport).locator(".shrinkage-player")
    expect(player.locator(".picture")).to_be_in_viewport(ratio=1)
    slider = player.get_by_role("slider")
    expect(slider).to_be_in_viewport(ratio=1)
    slider.press("End")
    expect(player.locator(".picture")).to_contain_text("0 of 10")


def test_pages_have_no_horizontal_overflow_on_phone(open_page, site):
    page, overflows = open_page(viewport=PHONE), {}
    page.route(
        "**/workers/search*", lambda route: route.fulfill(content_type="text/javascript")
    )  # the search worker is slow
    paths = [file.parent.relative_to(site).as_posix() for file in site.rglob("index.html")]
    for path in paths:
        page.goto(f"/{path}/")
        expect(page.locator("article img[src*='assets/figures/']:not(.shrinkage-player img)")).to_have_count(
            0
        )
        if elements := page.evaluate(FIND_OVERFLOW_SCRIPT):
            overflows[path] = elements
    expected_paths = {"reference", "mathematics", "api/shrinkage.models", "gallery/elastic_net_validation"}
    assert expected_paths <= set(paths)
    assert overflows == {}


@pytest.mark.parametrize(("scheme", "image"), [("light", "lasso_path.png"), ("dark", "lasso_path.dark.png")])
def test_thumbnail_links_to_scene_page_with_command(open_page, scheme, image):
    page = open_page("gallery/", color_scheme=scheme, permissions=["clipboard-read", "clipboard-write"])
    thumbnail = page.locator("#lasso_path img:visible")
    expect(thumbnail).to_have_js_property("naturalWidth", 640)
    assert f"/{image}" in thumbnail.get_attribute("src")
    page.locator("#lasso_path").click()
    expect(page.locator(".shrinkage-player")).to_have_attribute("data-scheme", scheme)
    page.locator("article").get_by_title("Copy to clipboard").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == "shrinkage lasso_path"


def test_dark_mode_toggle_applies_to_page_and_player(open_page):
    page = open_page(color_scheme="light")
    page.get_by_title("Switch to dark mode").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(30, 33, 41)")
    expect(page.locator(".shrinkage-player")).to_have_attribute("data-scheme", "dark")


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("PowerPoint", "slides"),
        ("slides", "slides"),
        ("Spanish", "style"),
        ("dark", "style"),
        ("Excel", "own-data"),
        ("logistic", "classification"),
        ("Colab", "notebooks"),
        ("axis limits", "(print|own-scenes)"),
        ("watch", "own-scenes"),
        ("cross-validation", "own-fits"),
    ],
)
def test_search_ranks_guide_first(open_page, query, path):
    page = open_page()
    page.get_by_role("textbox", name="Search").press_sequentially(query)
    first = page.locator(".md-search-result__link").first
    expect(first).to_have_attribute("href", re.compile(f"/{path}/"), timeout=30_000)


def test_search_finds_api_entry(open_page):
    page = open_page()
    page.get_by_role("textbox", name="Search").press_sequentially("robust_scaling")
    entry = page.locator(".md-search-result__link[href*='/api/shrinkage.models/'][href$='#robust_scaling']")
    expect(entry).to_be_attached(timeout=30_000)


def test_formulas_render_without_javascript(open_page, site):
    page = open_page("mathematics/", java_script_enabled=False)
    expect(page.locator("math[display=block]").first).to_contain_text("RSS=")
    expect(page.locator("article")).to_contain_text("residual sum of squares")
    numerator, denominator = (
        part.bounding_box() for part in page.locator("mfrac").first.locator("> *").all()
    )
    assert numerator["y"] + numerator["height"] <= denominator["y"]
    for file in site.rglob("index.html"):
        formulas = re.findall(r"<math.*?</math>", file.read_text(encoding="utf-8"))
        assert [formula for formula in formulas if "\\" in formula] == []
