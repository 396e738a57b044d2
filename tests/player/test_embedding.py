"""The player embedded in a site, a phone viewport, a slide and a notebook."""

import shutil

import pytest
from playwright.sync_api import expect

from shrinkage import render
from shrinkage.style.theme import load_theme
from tests.player.helpers import PHONE_OPTIONS, Player, get_embed_html, open_page, serve_directory, write_page

GET_MIN_FONT_SIZE = """texts => Math.min(...texts.map(text => {
    const { a, b } = text.getScreenCTM();
    return text.getAttribute("font-size") * Math.hypot(a, b);
}))"""


@pytest.fixture(scope="module")
def render_result(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    options = {"points": 8, "out": directory, "quiet": True}
    render("lasso_path", name="tall", size="540x960", format="html,js,png", **options)
    render("lasso_path", name="explicit_theme", size="640x360", theme="light", format="js,png", **options)
    return render("lasso_path", size="640x360", format="html,js,png", **options)


@pytest.fixture
def output_directory(render_result):
    return render_result.files[0].parent


def assert_controls_in_view(page):
    for control in [page.get_by_role("slider"), *page.get_by_role("button").all()]:
        expect(control).to_be_in_viewport(ratio=0.99)


def test_standalone_page_is_small_and_self_contained(browser, tmp_path):
    facts = render("lasso_path", format="html", out=tmp_path, quiet=True).facts
    assert (tmp_path / "lasso_path.html").stat().st_size <= 120_901
    with open_page(browser, (tmp_path / "lasso_path.html").as_uri()) as page:
        Player(page, tmp_path / "lasso_path.html").assert_fit(facts["poster"])
        page.wait_for_function("document.fonts.status === 'loaded'")
        assert set(page.evaluate("[...document.fonts].map(font => font.status)")) == {"loaded"}
        assert len([url for url in page.requested_urls if url.startswith("file:")]) == 1
    with open_page(browser, (tmp_path / "lasso_path.html").as_uri(), java_script_enabled=False) as page:
        expect(page.get_by_alt_text(facts["alt"])).to_be_visible()


def test_version_1_loader_upgrades_only_marked_links_once(browser, output_directory, root):
    marked_link = '<p><a href="lasso_path.mp4"><img alt="bars" src="lasso_path.png"></a> <!-- player --></p>'
    unmarked_link = '<p><a href="other.mp4"><img alt="own" src="lasso_path.png"></a></p>'
    loader = (root / "tests/markdown/stored/shrinkage-player.js").read_text()
    write_page(output_directory, marked_link + unmarked_link, f"<script>{loader}</script>" * 2)
    with serve_directory(output_directory) as server, open_page(browser, f"{server}/page.html") as page:
        player = Player(page, output_directory / "lasso_path.js")
        player.slider.press("End")
        player.assert_fit(7)
        expect(page.get_by_role("img", name="bars")).to_have_count(1)
        assert page.locator("a").get_attribute("href") == "other.mp4"
        assert not [url for url in page.requested_urls if url.endswith((".mp4", "other.js"))]


@pytest.mark.parametrize(("width", "height", "margin"), [(360, 640, 16), (740, 360, 16), (640, 360, 0)])
def test_phone_layout_has_12_px_text_and_visible_controls(browser, output_directory, width, height, margin):
    url = write_page(
        output_directory, get_embed_html("lasso_path"), f"<style>body {{ margin: 0 {margin}px }}</style>"
    )
    with open_page(browser, url, **PHONE_OPTIONS | {"viewport": {"width": width, "height": height}}) as page:
        player = Player(page, output_directory / "lasso_path.js")
        player.element.evaluate("host => host.scrollIntoView()")
        assert page.locator("svg text").evaluate_all(GET_MIN_FONT_SIZE) >= 11.99
        assert_controls_in_view(page)
        expect(player.picture).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize(
    "container_html",
    [
        '<div style="display: flex">{}<p>Some words</p></div>',
        "<table><tr><td>{}</td><td>Some words</td></tr></table>",
        '<figure style="width: fit-content; margin: auto">{}</figure>',
        '<div style="display: inline-block">{}</div>',
    ],
)
def test_player_has_width_in_shrink_to_fit_container(browser, output_directory, container_html):
    with open_page(
        browser, write_page(output_directory, container_html.format(get_embed_html("lasso_path")))
    ) as page:
        assert Player(page, output_directory / "lasso_path.js").picture.bounding_box()["width"] > 400
        assert page.evaluate("document.documentElement.scrollWidth") == 700


def test_controls_are_sticky_only_if_picture_overflows(browser, output_directory):
    url = write_page(output_directory, get_embed_html("tall"), "<style>body { margin: 900px 16px }</style>")
    with open_page(browser, url, **PHONE_OPTIONS | {"viewport": {"width": 360, "height": 420}}) as page:
        player = Player(page, output_directory / "tall.js")
        player.element.evaluate("host => host.scrollIntoView()")
        assert page.locator("svg text").evaluate_all(GET_MIN_FONT_SIZE) >= 11.99
        assert_controls_in_view(page)
        page.set_viewport_size({"width": 360, "height": 900})
        page.evaluate("scrollTo(0, 300)")
        expect(player.slider).not_to_be_in_viewport()


def test_portrait_figure_fits_laptop_viewport(browser, output_directory):
    with open_page(
        browser, (output_directory / "tall.html").as_uri(), viewport={"width": 1280, "height": 720}
    ) as page:
        expect(Player(page, output_directory / "tall.html").picture).to_be_in_viewport(ratio=0.99)
        assert_controls_in_view(page)


# The layout and scaling of a reveal.js deck.
DECK = """<div class="reveal" style="position: fixed; inset: 0; overflow: hidden">
<div class="slides" style="position: absolute; width: 960px; height: 700px; left: 50%; top: 50%;
  transform: translate(-50%, -50%) scale(0.987)">
<section style="position: absolute; width: 100%; display: none">
<h2 style="font-size: 64px">A title</h2>{}</section>
"""


@pytest.mark.parametrize("stem", ["lasso_path", "tall"])
def test_player_fits_hidden_slide_and_releases_keys_at_end(browser, output_directory, stem):
    url = write_page(output_directory, DECK.format(get_embed_html(stem)))
    with open_page(browser, url, viewport={"width": 1280, "height": 720}) as page:
        page.locator(".shrinkage-player").wait_for(state="attached")
        page.locator("section").evaluate("slide => slide.style.display = 'block'")
        player = Player(page, output_directory / f"{stem}.js")
        expect(player.element).to_be_in_viewport(ratio=0.99)
        page.wait_for_function("document.querySelector('section').offsetHeight > 640")
        page.evaluate("window.seen = []; addEventListener('keydown', event => seen.push(event.key))")
        player.slider.fill("6")
        page.keyboard.press("ArrowRight")
        assert (player.fit, page.evaluate("seen")) == (7, [])
        page.keyboard.press("ArrowRight")
        assert page.evaluate("seen") == ["ArrowRight"]


def test_player_follows_site_theme_unless_theme_is_explicit(browser, output_directory):
    def get_background(name):
        return f"rgb{tuple(bytes.fromhex(load_theme(name).background[1:]))}"

    style = "<style>.night { background: #111; color: oklch(0.85 0 0) }</style>"
    # prefers-color-scheme is dark, but the site is light until its class changes.
    url = write_page(output_directory, get_embed_html("lasso_path") + get_embed_html("explicit_theme"), style)
    with open_page(browser, url, color_scheme="dark") as page:
        expect(page.locator(".card")).to_have_count(2)
        adaptive_card, explicit_card = page.locator(".card").all()
        for class_name, theme in ("", "light"), ("night", "dark"), ("", "light"), ("night", "dark"):
            page.evaluate("name => document.body.className = name", class_name)
            expect(adaptive_card).to_have_css("background-color", get_background(theme))
            expect(adaptive_card.locator(".picture svg > path").first).to_have_css(
                "fill", get_background(theme)
            )
            expect(explicit_card).to_have_css("background-color", get_background("light"))
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        expect(adaptive_card).to_have_css("background-color", get_background("light"))


def test_each_notebook_cell_has_independent_player(browser, render_result, output_directory, tmp_path):
    shutil.copy(output_directory / "lasso_path.json", tmp_path)
    with open_page(browser, write_page(tmp_path, "<main></main>")) as page:
        for _ in range(2):
            # Like the classic Jupyter Notebook, insert the markup and evaluate its script separately.
            page.locator("main").evaluate(
                """(main, cell) => {
                    main.insertAdjacentHTML("beforeend", cell);
                    (0, eval)(main.lastChild.querySelector("script").text);
                }""",
                render_result._repr_html_(),
            )
        first, second = (Player(page, tmp_path / "lasso_path.json", index) for index in (0, 1))
        second.slider.press("End")
        second.assert_fit(7)
        first.assert_fit(first.record["poster"])
