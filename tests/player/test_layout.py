"""A figure has its final size before its script runs, and legible text on a phone."""

import pytest
from playwright.sync_api import expect

from shrinkage import render
from shrinkage.catalogue import list_built_in_scenes
from shrinkage.player import format_frame_tags
from tests.markdown.book import build_mkdocs, build_sphinx
from tests.player.helpers import PHONE_OPTIONS, SCENES, get_embed_html, open_page, serve_directory, write_page

GET_MIN_FONT_SIZE = """texts => Math.min(...texts.map(text => {
    const { a, b } = text.getScreenCTM();
    return text.getAttribute("font-size") * Math.hypot(a, b);
}))"""
WAIT_FOR_FRAMES = "async () => { for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame) }"
RENDER_OPTIONS = {"size": "640x360", "format": "js,png", "quiet": True}
PAGE_STYLE = "<style>body { margin: 0 16px 900px }</style>"


def resize_viewport(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate(WAIT_FOR_FRAMES)


def wait_for_players(page, count):
    expect(page.locator("[data-layout]")).to_have_count(count, timeout=20_000)
    page.evaluate("document.fonts.ready.then(() => {})")
    page.evaluate(WAIT_FOR_FRAMES)


@pytest.mark.parametrize("target", [scene.name for scene in list_built_in_scenes() if scene.kind != "film"])
def test_every_scene_has_12_px_text_and_visible_controls_on_phone(browser, tmp_path, target):
    render(target, points=5, theme="light", name="it", out=tmp_path, **RENDER_OPTIONS)
    with open_page(browser, write_page(tmp_path, get_embed_html("it"), PAGE_STYLE), **PHONE_OPTIONS) as page:
        wait_for_players(page, 1)
        for width, height in (360, 560), (740, 300):
            resize_viewport(page, width, height)
            page.locator(".card").evaluate("card => card.scrollIntoView()")
            assert page.locator("svg text").evaluate_all(GET_MIN_FONT_SIZE) >= 11.99
            assert page.evaluate("document.documentElement.scrollWidth") == width
            boxes = page.locator(".controls :is(button, input)").evaluate_all(
                "controls => controls.map(control => control.getBoundingClientRect().toJSON())"
            )
            assert all(box["top"] >= 0 and box["bottom"] <= height + 0.5 for box in boxes)


@pytest.fixture(scope="module")
def figure_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("figures")
    options = RENDER_OPTIONS | {"out": directory, "points": 5}
    render("lasso_path", "lasso_validation", "elastic_net_mix", **options)
    render("lasso_trace", data="wide", lang="es", name="long_table", **options)
    render(SCENES / "story.py", format="js,mp4", size="320x180", out=directory, quiet=True)
    return directory


def test_poster_and_player_have_equal_heights_in_every_viewport(browser, figure_directory):
    stems = "lasso_path", "lasso_validation", "elastic_net_mix", "long_table", "story"
    figures = []
    for stem in stems:
        start_tags, end_tags = format_frame_tags(figure_directory / f"{stem}.js")
        poster = get_embed_html(stem).partition("<script")[0]
        figures += [start_tags + poster + end_tags, get_embed_html(stem)]
    with open_page(browser, write_page(figure_directory, "".join(figures), PAGE_STYLE)) as page:
        wait_for_players(page, len(stems))
        widths = 320, 360, 412, 500, 631, 632, 711, 712, 760, 900, 1400
        for size in [*((width, 800) for width in widths), (360, 560), (740, 300), (640, 360), (900, 420)]:
            resize_viewport(page, *size)
            heights = page.locator("[data-shrinkage]").evaluate_all(
                "frames => frames.map(f => f.offsetHeight)"
            )
            assert heights[1::2] == pytest.approx(heights[::2], abs=1), size


@pytest.mark.parametrize(
    ("attributes", "width", "left"),
    [('width="400"', 400, 16), ('style="width: 50%; float: right"', 484, 500), ('class="aside"', 360, 16)],
)
def test_poster_width_and_float_are_kept(browser, figure_directory, attributes, width, left):
    body = get_embed_html("lasso_path").replace("<img", f"<img {attributes}") + "<p>Text</p>"
    url = write_page(
        figure_directory, body, PAGE_STYLE + "<style>img.aside { float: left; width: 360px }</style>"
    )
    with open_page(browser, url, viewport={"width": 1000, "height": 900}) as page:
        box = page.locator(".card").bounding_box()
        assert (box["width"], box["x"]) == (width, left)
        assert (page.locator("body > p").bounding_box()["y"] < 100) == (
            "style" in attributes or "class" in attributes
        )


CHAPTER = (
    """\
# Chapter

<!-- options: --points 5 --size 320x180 -->

<!-- figure: lasso_path -->
<!-- /figure -->

<!-- figure: ridge_trace -->
<!-- /figure -->

## Target

[Return](index.md)
"""
    + "\nText.\n" * 60
)


@pytest.mark.parametrize("build", [build_sphinx, build_mkdocs])
def test_link_below_two_players_and_back_do_not_shift(browser, tmp_path, build):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("# Book\n\n[Jump](chapter.md#target)\n")
    is_sphinx = build is build_sphinx
    (tmp_path / "docs/chapter.md").write_text("---\norphan: true\n---\n" * is_sphinx + CHAPTER)
    (tmp_path / "docs/conf.py").write_text('extensions = ["shrinkage.sphinx"]\nmyst_heading_anchors = 2\n')

    def get_target_position(page):
        """Return the heading's offset in the document and in the viewport."""
        return page.locator("#target").evaluate(
            "heading => [scrollY, 0].map(offset => offset + heading.getBoundingClientRect().top)"
        )

    with serve_directory(build(tmp_path)) as server:
        for viewport in {"width": 360, "height": 560}, {"width": 1280, "height": 720}:
            with open_page(
                browser, f"{server}/index.html", viewport=viewport, reduced_motion="reduce"
            ) as page:
                page.route("**/{lasso_path,ridge_trace}*.js*", lambda route: route.abort())
                page.get_by_role("link", name="Jump").click()
                page.wait_for_url("**#target")
                page.evaluate(WAIT_FOR_FRAMES)
                expected = pytest.approx(get_target_position(page), abs=1)
                assert page.locator("[data-layout]").count() == 0
                expect(page.get_by_role("heading", name="Target")).to_be_in_viewport()

                page.unroute_all()
                page.goto(f"{server}/index.html")
                page.get_by_role("link", name="Jump").click()
                wait_for_players(page, 2)
                assert get_target_position(page) == expected
                page.get_by_role("link", name="Return").click()
                page.wait_for_url(lambda url: "chapter" not in url)
                page.go_back()
                wait_for_players(page, 2)
                assert get_target_position(page) == expected


def test_link_lands_on_target_with_version_1_loader(browser, figure_directory, root):
    figure = '<p><a href="lasso_path.mp4"><img alt="bars" src="lasso_path.png"></a> <!-- player --></p>'
    loader = (root / "tests/markdown/stored/shrinkage-player.js").read_text()
    write_page(
        figure_directory, 2 * figure + '<h2 id="target">Target</h2>', f"{PAGE_STYLE}<script>{loader}</script>"
    )
    with (
        serve_directory(figure_directory) as server,
        open_page(browser, f"{server}/page.html#target", **PHONE_OPTIONS) as page,
    ):
        wait_for_players(page, 2)
        assert page.locator("#target").bounding_box()["y"] == pytest.approx(0, abs=1)
