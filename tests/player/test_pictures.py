"""Compare the player's rendering with matplotlib's."""

import io

import pytest
from PIL import ImageDraw
from playwright.sync_api import expect

from shrinkage import render
from shrinkage.catalogue import find_scenes
from tests.player.helpers import (
    MAX_IMAGE_DIFFERENCE,
    PHONE_OPTIONS,
    SCENES,
    Player,
    compute_image_difference,
    get_embed_html,
    open_page,
    render_reference,
    write_page,
)

SWEEPS = [scene.name for scene in find_scenes("all") if scene.kind == "sweep"]
# The browser renders the same number of pixels as matplotlib.
WIDE = {"size": "1400x784"}, {"viewport": {"width": 700, "height": 1200}, "device_scale_factor": 2}
NARROW = {"size": "narrow"}, {"viewport": {"width": 380, "height": 1400}, "device_scale_factor": 3}
RESET_STYLE = "<style>html { color-scheme: light dark } body { margin: 0 } div { margin: 0 }</style>"
SQUARE_CORNERS = ".card, .picture { border-radius: 0 !important }"


def get_block_size(context_options):
    return 1.5 * context_options["device_scale_factor"]


def capture_picture(element):
    element.evaluate(
        "(host, rules) => host.shadowRoot.append(Object.assign(document.createElement('style'), rules))",
        {"textContent": SQUARE_CORNERS},
    )
    return element.locator(".picture").screenshot()


@pytest.mark.parametrize(
    "target", [*SWEEPS, SCENES / "plain.py"], ids=lambda target: str(target).split("/")[-1]
)
def test_key_frames_match_matplotlib_in_both_layouts_and_themes(browser, draw, tmp_path, target):
    render(target, format="js,png", points=10, name="it", out=tmp_path, quiet=True, **WIDE[0])
    for (size, context_options), theme in (WIDE, "light"), (NARROW, "dark"):
        with (
            open_page(
                browser,
                write_page(tmp_path, get_embed_html("it"), RESET_STYLE),
                color_scheme=theme,
                **context_options,
            ) as tab,
            draw(target, points=10, theme=theme, **size) as (page, sweep),
        ):
            player = Player(tab, tmp_path / "it.js")
            render_reference(page, sweep, 0)
            page.root.set_layout_engine("none")  # as in a video, the first fit determines the layout
            for fit in reversed(sweep.key_frames):
                player.slider.fill(str(fit))
                player.assert_fit(fit)
                assert (
                    compute_image_difference(
                        capture_picture(player.element),
                        render_reference(page, sweep, fit),
                        get_block_size(context_options),
                    )
                    < MAX_IMAGE_DIFFERENCE
                ), (theme, fit)
            assert player.picture.locator("svg text").count() > 0


def test_comparison_detects_changed_digit_and_small_dot(draw):
    with draw("lasso_path", **WIDE[0]) as (page, sweep):
        label = page.label("0.31", 300, 150, halo=True)
        reference = render_reference(page, sweep, 0)
        label.set_text("0.37")
        changed = render_reference(page, sweep, 0)
    dotted = reference.copy()
    ImageDraw.Draw(dotted).circle((1390, 10), 4, fill="grey")
    for picture in changed, dotted:
        picture.save(file := io.BytesIO(), "png")
        assert compute_image_difference(file.getvalue(), reference) > MAX_IMAGE_DIFFERENCE


def test_still_replaces_poster_in_each_layout_and_theme(browser, draw, tmp_path):
    rendered = render(
        "lasso_validation", format="js,png,html", name="it", out=tmp_path, quiet=True, **WIDE[0]
    )
    url = write_page(
        tmp_path, '<div><img alt="the alt" src="it.png"><script src="it.js"></script>', RESET_STYLE
    )
    for (size, context_options), theme in (WIDE, "dark"), (NARROW, "light"):
        with (
            open_page(browser, url, color_scheme=theme, **context_options) as tab,
            draw("lasso_validation", theme=theme, **size) as (page, _),
        ):
            assert (
                compute_image_difference(
                    capture_picture(tab.locator(".shrinkage-still")),
                    render_reference(page),
                    get_block_size(context_options),
                )
                < MAX_IMAGE_DIFFERENCE
            )
            expect(tab.get_by_role("img", name="the alt")).to_have_count(1)
            assert tab.locator("img, button").count() == 0
    with open_page(browser, (tmp_path / "it.html").as_uri(), java_script_enabled=False) as tab:
        expect(tab.get_by_alt_text(rendered.facts["alt"])).to_be_visible()


def test_oversized_sweep_falls_back_to_video(browser, draw, tmp_path):
    render(SCENES / "heavy.py", format="js,png", size="700x392", out=tmp_path, quiet=True)
    assert (tmp_path / "heavy.js").stat().st_size < 2e6
    with (
        open_page(
            browser,
            write_page(tmp_path, get_embed_html("heavy"), RESET_STYLE),
            viewport={"width": 700, "height": 800},
        ) as tab,
        draw(SCENES / "heavy.py", size="700x392") as (page, sweep),
    ):
        player = Player(tab, tmp_path / "heavy.js")
        player.assert_fit(2)
        assert tab.locator("canvas").count() == 1
        for keys, fit in (["End"], 29), (["ArrowLeft"] * 5, 24), (["Home", "ArrowRight"], 1):
            for key in keys:
                player.slider.press(key)
            player.assert_fit(fit)
            assert (
                compute_image_difference(capture_picture(player.element), render_reference(page, sweep, fit))
                < MAX_IMAGE_DIFFERENCE
            )
        tab.set_viewport_size(PHONE_OPTIONS["viewport"])
        expect(player.element).to_have_attribute("data-layout", "narrow")
        player.slider.press("ArrowRight")
        player.assert_fit(2)


SCENE_TEMPLATE = """
def still(page):
    axes = page.root.add_axes((0.2, 0.2, 0.6, 0.6))
    {}
"""


@pytest.mark.parametrize(
    ("line", "layout", "is_dark"),
    [
        ("axes.plot([0, 1], color='tomato')", "narrow", True),
        ("axes.plot([0, 1], color='black')", "narrow", False),
        ("axes.set_title('a' if page.theme.name == 'dark' else 'b')", "narrow", True),
        ("page.label('far right', 600, 100)", "wide", True),
        ("assert page.width > 500", "wide", True),
        ("axes.scatter(range(9000), range(9000))", "narrow", True),
    ],
)
def test_custom_scene_gets_only_supported_variants(browser, tmp_path, line, layout, is_dark):
    (tmp_path / "own.py").write_text(SCENE_TEMPLATE.format(line))
    render(tmp_path / "own.py", format="html", size="700x392", out=tmp_path, quiet=True)
    assert (tmp_path / "own.html").stat().st_size < 150_000
    with open_page(browser, (tmp_path / "own.html").as_uri(), color_scheme="dark", **PHONE_OPTIONS) as tab:
        expect(tab.locator(".shrinkage-still")).to_have_attribute("data-layout", layout)
        assert "b" not in tab.locator("svg text").all_text_contents()
        background = tab.locator("svg > path").first.evaluate("path => getComputedStyle(path).fill")
        assert (background != "rgb(255, 255, 255)") == is_dark
