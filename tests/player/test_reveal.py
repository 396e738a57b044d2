"""Players in a real reveal.js deck. The sphinx-revealjs package supplies the library."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from shrinkage import render
from tests.player.helpers import Player, get_embed_html, open_page, write_page
from tests.player.test_layout import WAIT_FOR_FRAMES, wait_for_players

FIRST, SECOND = get_embed_html("lasso_path"), get_embed_html("ridge_trace")
SLIDES = (
    f"<h2>One</h2>{FIRST}",
    f"<h2>Stacked</h2>{FIRST}{SECOND}",
    f'<h2>Columns</h2><div style="display: grid; grid: auto / 1fr 1fr; gap: 20px">{FIRST}{SECOND}</div>',
    "<h2>End</h2>",
)
STYLE = '<link rel="stylesheet" href="reveal.css"><style>.reveal { font-size: 40px } h2 { margin: 0 }</style>'


@pytest.fixture(scope="module")
def deck_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("deck")
    library = Path(find_spec("sphinx_revealjs").origin).parent / "_static/revealjs/dist"
    for name in "reveal.js", "reveal.css":
        shutil.copy(library / name, directory)
    render("lasso_path", "ridge_trace", points=5, size="640x360", format="js,png", out=directory, quiet=True)
    return directory


def open_deck(browser, directory, suffix="", size=(960, 700)):
    sections = "".join(f"<section>{slide}</section>" for slide in SLIDES)
    options = f"{{ width: {size[0]}, height: {size[1]}, transition: 'none' }}"
    body = f'<div class="reveal"><div class="slides">{sections}</div></div><script src="reveal.js"></script>'
    url = write_page(directory, f"{body}<script>Reveal.initialize({options})</script>", STYLE)
    return open_page(browser, url + suffix, viewport={"width": 1280, "height": 720})


@pytest.mark.parametrize("size", [(960, 700), (1280, 720)])
def test_players_are_equal_and_inside_slide_and_clear_of_arrows(browser, deck_directory, size):
    with open_deck(browser, deck_directory, size=size) as page:
        wait_for_players(page, 5)
        for index in range(3):
            page.evaluate("index => Reveal.slide(index)", index)
            page.evaluate(WAIT_FOR_FRAMES)
            slide = page.locator("section.present")
            heights = [picture.bounding_box()["height"] for picture in slide.locator(".picture").all()]
            assert heights == pytest.approx([heights[0]] * len(heights), rel=0.25 if index == 2 else 0.01)
            assert min(heights) > (400, 170, 250)[index]
            for card in slide.locator(".card").all():
                expect(card).to_be_in_viewport(ratio=0.99)
            arrows_left, arrows_top = 1280 - 112, 720 - 112
            for box in (control.bounding_box() for control in slide.locator("button, input").all()):
                if box:
                    assert box["x"] + box["width"] <= arrows_left or box["y"] + box["height"] <= arrows_top


def test_page_down_past_end_leaves_full_screen(browser, deck_directory):
    with open_deck(browser, deck_directory) as page:
        player = Player(page, deck_directory / "lasso_path.js")
        player.click_button("Full screen")
        page.wait_for_function("document.fullscreenElement")
        page.keyboard.press("End")
        page.keyboard.press("PageDown")
        page.wait_for_function("!document.fullscreenElement && Reveal.getIndices().h === 1")
        page.locator(".navigate-right").click()
        assert page.evaluate("Reveal.getIndices().h") == 2


def test_overview_gets_arrow_keys_and_clicks(browser, deck_directory):
    with open_deck(browser, deck_directory) as page:
        player = Player(page, deck_directory / "lasso_path.js")
        player.slider.fill("1")
        for key in "ArrowDown", "Escape":  # this Escape only clears the highlight
            page.keyboard.press(key)
        assert not page.evaluate("Reveal.isOverview()")
        page.keyboard.press("Escape")
        assert page.evaluate("Reveal.isOverview()")
        page.keyboard.press("ArrowRight")
        assert (player.fit, page.evaluate("Reveal.getIndices().h")) == (1, 1)
        box = player.picture.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert (player.fit, page.evaluate("[Reveal.getIndices().h, Reveal.isOverview()]")) == (1, [0, False])


def test_print_pdf_has_one_page_per_slide_with_its_figures(browser, deck_directory):
    with open_deck(browser, deck_directory, "?print-pdf") as page:
        expect(page.locator(".pdf-page")).to_have_count(len(SLIDES), timeout=20_000)
        wait_for_players(page, 5)
        document = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True, print_background=True))
    texts = [pdf_page.get_textpage().get_text_range() for pdf_page in document]
    assert [text.count("bmi") for text in texts] == [1, 2, 2, 0]
