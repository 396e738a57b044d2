import io

import pytest
from PIL import Image

from shrinkage import render
from tests.player.helpers import (
    MAX_IMAGE_DIFFERENCE,
    SCENES,
    compute_image_difference,
    get_embed_html,
    render_reference,
    serve_directory,
    write_page,
)

LEFT, RIGHT, HOME, END = "\ue012", "\ue014", "\ue011", "\ue010"
RENDER_OPTIONS = {"points": 10, "size": "1400x784"}
TARGETS = {"lasso_path": "lasso_path", "lasso_validation": "lasso_validation"}
TARGETS |= {name: SCENES / f"{name}.py" for name in ("plain", "tagged", "heavy", "story")}
STYLE = "<style>body { margin: 0 20px; width: 1400px } .night { color: #eee; background: #111 }</style>"


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("book")
    render(*TARGETS.values(), format="html,js,png,mp4", out=directory, quiet=True, **RENDER_OPTIONS)
    return directory


def measure_difference(tab, reference):
    """Compare the picture with `reference`, excluding the card's rounded corners."""
    box = tab.get_bounding_box(".picture")
    screenshot = Image.open(io.BytesIO(tab.take_screenshot())).crop(
        [round(box[side]) for side in ("left", "top", "right", "bottom")]
    )
    inner_box = 9, 9, reference.width - 8, reference.height - 7
    screenshot.crop(inner_box).save(file := io.BytesIO(), "png")
    # A larger block size, because WebKitGTK rounds each glyph's position to a whole unit.
    return compute_image_difference(file.getvalue(), reference.crop(inner_box), block_size=7)


@pytest.mark.parametrize("name", ["lasso_path", "plain", "heavy"])
def test_keys_step_and_frames_match_matplotlib(tab, output_directory, draw, name):
    tab.open_url(write_page(output_directory, get_embed_html(name), STYLE))
    tab.click(".counter")
    with draw(TARGETS[name], **RENDER_OPTIONS) as (page, sweep):
        render_reference(page, sweep, 0)
        page.root.set_layout_engine("none")
        last_fit = len(sweep) - 1
        for key, fit in (END, last_fit), (LEFT, last_fit - 1), (HOME, 0), (RIGHT, 1):
            tab.press_key(key)
            tab.wait_for(f"host.dataset.fit == {fit} && document.fonts.status == 'loaded'")
            reference = render_reference(page, sweep, fit)
            assert any(measure_difference(tab, reference) < MAX_IMAGE_DIFFERENCE for _ in range(25)), (
                fit,
                measure_difference(tab, reference),
            )
        assert measure_difference(tab, render_reference(page, sweep, last_fit)) > MAX_IMAGE_DIFFERENCE


def test_still_follows_site_theme_and_container_width(tab, output_directory, draw):
    tab.open_url(write_page(output_directory, get_embed_html("lasso_validation"), STYLE))
    tab.evaluate("document.body.className = 'night'")
    tab.wait_for("host.dataset.scheme == 'dark' && document.fonts.status == 'loaded'")
    with draw("lasso_validation", theme="dark", **RENDER_OPTIONS) as (page, _):
        assert measure_difference(tab, render_reference(page)) < MAX_IMAGE_DIFFERENCE
    tab.evaluate("document.body.style.width = '328px'")
    tab.wait_for("host.dataset.layout == 'narrow'")
    assert tab.get_bounding_box(".picture")["width"] == 328


def test_hover_drag_and_playback_work(tab, output_directory):
    tab.open_url((output_directory / "tagged.html").as_uri())
    tab.perform_mouse_actions(tab.get_center('path[data-feature="2"]'))
    tab.wait_for("host.dataset.highlighted == '2'")
    assert float(tab.evaluate("getComputedStyle($('path[data-feature=\"3\"]')).opacity")) < 0.5
    box = tab.get_bounding_box(".picture")
    start, end = (
        (box["x"] + fraction * box["width"], box["y"] + 0.85 * box["height"]) for fraction in (0.5, 0.88)
    )
    tab.perform_mouse_actions(start, "Down", end, "Up")
    tab.wait_for("host.dataset.fit == 8")
    tab.press_key(" ")
    tab.wait_for("host.dataset.fit == 9 && $('button.play')")


def test_player_has_width_in_table_cell(tab, output_directory):
    tab.open_url(
        write_page(output_directory, f"<table><tr><td>{get_embed_html('lasso_path')}<td>Words</table>", STYLE)
    )
    tab.wait_for("$('.picture').offsetWidth > 400")


@pytest.mark.parametrize("hosting", ["one file", "file", "server"])
def test_film_plays_and_seeks(tab, output_directory, hosting):
    page = write_page(output_directory, get_embed_html("story"), STYLE)
    with serve_directory(output_directory) as server:
        tab.open_url(
            {
                "one file": (output_directory / "story.html").as_uri(),
                "file": page,
                "server": f"{server}/page.html",
            }[hosting]
        )
        tab.click("button.play")
        tab.wait_for("$('video').currentTime > 0.2 && $('video').videoWidth == 1400")
        tab.click("button.next_caption")
        tab.wait_for("$('li:last-child button').getAttribute('aria-current') == 'true'")
        assert tab.evaluate("$('.alert').textContent") == ""
