"""The table block in a narrow viewport and in LaTeX."""

import pytest

from shrinkage.markdown.latex_characters import UNICODE_DECLARATIONS
from tests.markdown.book import BUILD_FUNCTIONS, SPHINX_CONFIG, build_sphinx
from tests.player.helpers import open_page, serve_directory


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    directory = tmp_path_factory.mktemp("table")
    (directory / "docs").mkdir()
    (directory / "docs/conf.py").write_text(SPHINX_CONFIG + 'latex_elements = {"preamble": "% mine"}')
    (directory / "docs/index.md").write_text(
        "# Fits\n\n<!-- table: ols ridge lasso elastic_net --decimals 8 -->\n<!-- /table -->\n"
    )
    return directory


@pytest.mark.parametrize("builder", BUILD_FUNCTIONS)
def test_table_scrolls_without_widening_page(book, browser, builder):
    with serve_directory(BUILD_FUNCTIONS[builder](book)) as server, open_page(browser, f"{server}/") as page:
        page.set_viewport_size({"width": 360, "height": 640})
        last_header = page.get_by_text("Elastic net", exact=True)
        assert last_header.bounding_box()["x"] > 360
        last_header.scroll_into_view_if_needed()
        assert last_header.bounding_box()["x"] < 360
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_latex_declarations_precede_user_preamble(book):
    [tex_file] = build_sphinx(book, "latex").glob("*.tex")
    assert UNICODE_DECLARATIONS + "% mine" in tex_file.read_text()
