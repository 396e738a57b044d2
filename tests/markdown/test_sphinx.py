"""The Sphinx extension, through real builds."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.markdown.book import (
    CHAPTER,
    SMALL_SIZE_OPTIONS,
    SPHINX_CONFIG,
    add_invalid_markers,
    build_sphinx,
    check_in_browser,
    check_without_scripts,
    format_figure_block,
    get_modification_times,
    get_sphinx_arguments,
    replace_in_file,
    write_book,
    write_table,
)
from tests.player.helpers import serve_directory

PAGE = "part one/houses"


@pytest.fixture(scope="module")
def built_book(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sphinx")
    write_book(directory)
    (directory / "docs/index.md").write_text("# Book\n\n```{toctree}\n:glob:\n*/*\n```\n")
    (directory / "docs/conf.py").write_text(SPHINX_CONFIG)
    subprocess.run(
        [sys.executable, "-m", "sphinx", "-W", "-j2", *get_sphinx_arguments(directory, "html")], check=True
    )
    return directory


@pytest.fixture
def book(built_book, tmp_path):
    return shutil.copytree(built_book, tmp_path / "book", ignore=shutil.ignore_patterns("out", "trees"))


def test_html_build_preserves_source_pages(built_book, browser):
    assert (built_book / f"docs/{PAGE}.md").read_text() == CHAPTER
    check_in_browser(browser, (built_book / f"out/html/{PAGE}.html").as_uri(), built_book)


def test_nested_pages_work_under_url_prefix_with_and_without_scripts(built_book, browser):
    build_sphinx(built_book, "dirhtml")
    with serve_directory(built_book) as server:
        check_in_browser(browser, f"{server}/out/dirhtml/{PAGE}/", built_book)
        check_without_scripts(browser, f"{server}/out/dirhtml/{PAGE}/", built_book)


def test_singlehtml_build_includes_figures(built_book, browser):
    check_in_browser(browser, (build_sphinx(built_book, "singlehtml") / "index.html").as_uri(), built_book)


def test_rebuild_writes_no_figures_or_pages(built_book):
    page = built_book / f"out/html/{PAGE}.html"
    before = get_modification_times(built_book), page.stat().st_mtime_ns
    build_sphinx(built_book)
    assert (get_modification_times(built_book), page.stat().st_mtime_ns) == before


def test_incremental_build_detects_table_code_and_import_changes(book):
    site = build_sphinx(book)
    write_table(book, 100)
    build_sphinx(book, "text")  # another builder updates the shared environment first
    replace_in_file(book / "steps.py", "first_version", "second_version")
    build_sphinx(book, "text")
    build_sphinx(book)
    page = (site / f"{PAGE}.html").read_text()
    assert "It trains on 60" in page
    assert "second_version" in page
    for extension in "mp4", "js":
        [copy] = site.glob(f"_shrinkage/*/path.{extension}")
        assert copy.read_bytes() == (book / f"docs/part one/figures/path.{extension}").read_bytes()

    [image] = site.rglob("blot.png")
    replace_in_file(
        book / "scenes/blot.py", "0.6, 0.6", "0.5, 0.5"
    )  # the image changes and the page's text does not
    [new_image] = build_sphinx(book).rglob("blot.png")
    assert (new_image != image, new_image.read_bytes()) == (True, (book / "pictures/blot.png").read_bytes())
    replace_in_file(book / "scenes/words.py", "$0", "Reworded")
    assert "Reworded" in (build_sphinx(book) / f"{PAGE}.html").read_text()


def test_false_claim_and_unknown_key_fail_without_fail_on_warning(book):
    locations = add_invalid_markers(book / f"docs/{PAGE}.md")
    command = [sys.executable, "-m", "sphinx", *get_sphinx_arguments(book, "html")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert all(location in result.stderr for location in locations), result.stderr
    assert "Traceback" not in result.stderr
    assert not list(book.glob("out/**/*.html"))


def test_included_page_is_evaluated_on_every_build(book):
    (book / "README.md").write_text("<!-- code: steps.py r2 -->\n<!-- /code -->\n")
    replace_in_file(book / "docs/index.md", "# Book\n", "# Book\n\n```{include} ../README.md\n```\n")
    assert "first_version" in (build_sphinx(book, "text") / "index.txt").read_text()
    replace_in_file(book / "steps.py", "first_version", "second_version")
    assert "second_version" in (build_sphinx(book, "text") / "index.txt").read_text()


@pytest.mark.parametrize(
    ("builder", "page_pattern", "image"),
    [("latex", "*.tex", "path.pdf"), ("epub", "*/houses.xhtml", "path.png")],
)
def test_latex_uses_pdf_and_epub_uses_poster(built_book, builder, page_pattern, image):
    output_directory = build_sphinx(built_book, builder)
    [text] = [page.read_text() for page in output_directory.glob(page_pattern)]
    [poster] = output_directory.rglob("path.*")
    assert poster.read_bytes() == (built_book / "docs/part one/figures" / image).read_bytes()
    assert image in text.replace("}", "")
    assert ".mp4" not in text


# Sends the build a signal at the nth occurrence of an event, as given in INTERRUPT="event n signal".
INTERRUPT_HOOK = """
def setup(app):
    import itertools, os, signal
    if "INTERRUPT" in os.environ:
        event, occurrence, name = os.environ["INTERRUPT"].split()
        counter = itertools.count(1)
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def send_signal(*_):
            if next(counter) == int(occurrence):
                signal.raise_signal(getattr(signal, name))

        app.connect(event, send_signal, 501)
"""
CHAPTER_NAMES = "a", "b", "c"


@pytest.fixture
def small_book(write_file, tiny_scene, tmp_path):
    """Three chapters with a value and a figure from houses.csv, built before the table was changed."""
    write_file("docs/conf.py", SPHINX_CONFIG + INTERRUPT_HOOK)
    write_file("docs/index.md", "# Book\n\n```{toctree}\n:glob:\n*\n```\n")
    replace_in_file(tiny_scene, 'page.title("Tiny")', "page.title(page.table.features[0])")
    options = f"{SMALL_SIZE_OPTIONS}<!-- options: --data ../houses.csv --target price -->\n"
    for name in CHAPTER_NAMES:
        write_file(
            f"docs/{name}.md",
            f"# {name}\n\n{options}\nn = 0<!--= rows.train -->\n\n{format_figure_block('../tiny.py')}",
        )
    write_table(tmp_path, 50)
    build_sphinx(tmp_path)
    write_table(tmp_path, 100)
    replace_in_file(tmp_path / "houses.csv", "area", "size")  # changes the figure's version
    return tmp_path


def run_sphinx(book, *arguments):
    command = [sys.executable, "-m", "sphinx", *get_sphinx_arguments(book, "html"), *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def assert_site_is_current(site, row_count):
    for name in CHAPTER_NAMES:
        page = (site / f"{name}.html").read_text(encoding="utf-8")
        assert f"n = {row_count}<" in page
        assert [(site / uri).is_file() for uri in re.findall(r'src="(_shrinkage/.*?)"', page)] == [True, True]
        assert "<!--" not in (site / f"_sources/{name}.md.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "interrupt",
    [
        "source-read 2 SIGINT",
        "write-started 1 SIGINT",
        "html-page-context 2 SIGINT",
        "html-page-context 3 SIGTERM",
        "html-collect-pages 1 SIGINT",
        "build-finished 1 SIGINT",
    ],
)
def test_next_build_repairs_interrupted_build(small_book, monkeypatch, interrupt):
    with monkeypatch.context() as patch:
        patch.setenv("INTERRUPT", interrupt)
        assert run_sphinx(small_book).returncode != 0
    build_sphinx(small_book, "text")  # shares the doctrees, and must not mark the HTML as written
    assert_site_is_current(build_sphinx(small_book), 60)


def test_doctrees_of_interrupted_read_are_discarded(small_book, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("INTERRUPT", "source-read 3 SIGINT")
        assert run_sphinx(small_book).returncode != 0
    write_table(small_book, 50)
    assert "n = 30<" in (build_sphinx(small_book, "dirhtml") / "a/index.html").read_text(encoding="utf-8")


def test_full_build_updates_pages_skipped_by_single_file_build(small_book):
    assert run_sphinx(small_book, small_book / "docs/a.md").returncode == 0
    assert_site_is_current(build_sphinx(small_book), 60)


def test_incremental_build_updates_references_on_pages_without_markers(write_file, tiny_scene, tmp_path):
    write_file("docs/index.md", "# Book\n\n```{toctree}\n:glob:\n*\n```\n")
    first = write_file("docs/a.md", f"# A\n\n{SMALL_SIZE_OPTIONS}")
    second = write_file(
        "docs/b.md",
        f"# B\n\n{SMALL_SIZE_OPTIONS}{format_figure_block('../tiny.py --id target --caption Old')}",
    )
    write_file("docs/c.md", "# C\n\n{numref}`target` {ref}`target`\n")

    def build_references():
        page = (build_sphinx(tmp_path) / "c.html").read_text(encoding="utf-8")
        return re.findall(r'class="std std-(?:num)?ref">(.*?)<', page)

    assert build_references() == ["Fig. 1", "Old"]
    replace_in_file(
        first, SMALL_SIZE_OPTIONS, SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --caption Inserted")
    )
    assert build_references() == ["Fig. 2", "Old"]
    replace_in_file(second, "Old", "New")
    assert build_references() == ["Fig. 2", "New"]


def test_marker_in_restructuredtext_fails_every_build(write_file, tmp_path):
    write_file("docs/conf.py", SPHINX_CONFIG)
    write_file("docs/index.rst", "Book\n====\n\n.. raw:: html\n\n   Six<!-- claim: 1 == 2 -->\n")
    for _ in range(2):
        result = run_sphinx(tmp_path)
        assert result.returncode == 1
        assert "index.rst:4: ERROR: Unprocessed marker <!-- claim: 1 == 2 -->" in result.stderr
