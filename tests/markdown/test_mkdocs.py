"""The MkDocs plugin, through real builds and a real server."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.markdown.book import (
    CHAPTER,
    MKDOCS_CONFIG,
    SMALL_SIZE_OPTIONS,
    add_invalid_markers,
    build_mkdocs,
    check_in_browser,
    check_without_scripts,
    format_figure_block,
    get_modification_times,
    replace_in_file,
    write_book,
    write_table,
)
from tests.player.helpers import open_page, serve_directory

MKDOCS_COMMAND = [sys.executable, "-m", "mkdocs"]


@pytest.fixture(scope="module")
def built_book(tmp_path_factory):
    directory = tmp_path_factory.mktemp("mkdocs")
    write_book(directory)
    (directory / "mkdocs.yml").write_text(MKDOCS_CONFIG)
    subprocess.run([*MKDOCS_COMMAND, "build", "--strict"], cwd=directory, check=True)
    return directory


@pytest.fixture
def book(built_book, tmp_path):
    return shutil.copytree(built_book, tmp_path / "book", ignore=shutil.ignore_patterns("out"))


def test_nested_pages_work_under_url_prefix(built_book, browser):
    assert (built_book / "docs/part one/houses.md").read_text() == CHAPTER
    with serve_directory(built_book / "out") as server:
        check_in_browser(browser, f"{server}/book/part one/houses/", built_book)
        check_without_scripts(browser, f"{server}/book/part one/houses/", built_book)


def test_rebuild_writes_nothing_in_docs_directory(built_book, browser):
    before = get_modification_times(built_book)
    theme = {"name": "readthedocs", "highlightjs": False}
    site = build_mkdocs(
        built_book, use_directory_urls=False, site_dir="out/flat", theme=theme, plugins=["shrinkage"]
    )
    assert get_modification_times(built_book) == before
    check_in_browser(browser, (site / "part one/houses.html").as_uri(), built_book)


def test_theme_change_updates_published_figure(book):
    replace_in_file(book / "docs/part one/houses.md", "--name blot", "--name blot --theme dark")
    before = (book / "pictures/blot.png").read_bytes()
    [published] = build_mkdocs(book).rglob("blot.png")
    assert before != published.read_bytes() == (book / "pictures/blot.png").read_bytes()


def test_false_claim_and_unknown_key_fail_without_strict(book):
    locations = add_invalid_markers(book / "docs/part one/houses.md")
    result = subprocess.run([*MKDOCS_COMMAND, "build"], cwd=book, capture_output=True, text=True)
    assert result.returncode == 1
    assert all(location in result.stderr for location in locations), result.stderr
    assert "Traceback" not in result.stderr
    assert not list(book.glob("out/**/*.html"))


def test_serve_rebuilds_when_external_inputs_change(book):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
    log = book / "serve.log"

    def wait_until(condition):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            with suppress(OSError):
                if condition():
                    return
            assert server.poll() is None, log.read_text()
            time.sleep(0.05)
        pytest.fail(log.read_text())

    def fetch_page():
        with build_opener(ProxyHandler({})).open(
            f"http://{address}/part%20one/houses/", timeout=5
        ) as response:
            return response.read().decode()

    command = [*MKDOCS_COMMAND, "serve", "--livereload", "-a", address]
    with log.open("w") as output, subprocess.Popen(command, cwd=book, stderr=output) as server:
        try:
            wait_until(lambda: "It trains on 30" in fetch_page())
            write_table(book, 100)
            wait_until(lambda: "It trains on 60" in fetch_page())
            # The new figures are in docs_dir, so they trigger one more build, which must not write any.
            mtimes = get_modification_times(book)
            wait_until(lambda: log.read_text().count("Reloading browsers") >= 2)
            assert get_modification_times(book) == mtimes

            replace_in_file(book / "docs/part one/houses.md", "../../houses.csv", "../../later/houses.csv")
            wait_until(lambda: "Shrinkage aborted the build" in log.read_text())
            time.sleep(2)  # drains the queued rebuilds, so that only the new table can trigger the next
            (book / "later").mkdir()
            write_table(book / "later", 150)
            wait_until(lambda: "It trains on 90" in fetch_page())

            chapter = book / "docs/part one/houses.md"
            for repeat_count in 1, 2:  # MkDocs deduplicates its own error messages
                chapter.write_text(CHAPTER + "\nSeven.<!-- claim: 1 == 2 -->\n" + "More. " * repeat_count)
                wait_until(
                    lambda count=repeat_count: (
                        log.read_text().count("houses.md:16: This claim is false") >= count
                    )
                )
        finally:
            server.terminate()


I18N_CONFIG = """\
site_name: Book
theme: {name: mkdocs, highlightjs: false}
plugins:
  - search
  - shrinkage
  - i18n:
      docs_structure: STRUCTURE
      languages: [{locale: en, name: English, default: true}, {locale: es, name: Español}]
"""


@pytest.mark.parametrize(
    ("structure", "english", "spanish", "prefix"),
    [("suffix", "index.md", "index.es.md", ""), ("folder", "en/index.md", "es/index.md", "../")],
)
def test_i18n_plugin_builds_both_languages(
    write_file, tiny_scene, tmp_path, browser, structure, english, spanish, prefix
):
    write_file("mkdocs.yml", I18N_CONFIG.replace("STRUCTURE", structure))
    for language, page, row_count in ("en", english, 50), ("es", spanish, 100):
        options = (
            f"<!-- options: --lang {language} --data {prefix}data_{language}/houses.csv --target price -->"
        )
        block = format_figure_block(f"{prefix}../tiny.py --id tiny --caption Tiny")
        write_file(
            f"docs/{page}",
            f"# Book\n\n{SMALL_SIZE_OPTIONS}{options}\n\nn = 0<!--= rows.train -->, [](#tiny)\n\n{block}",
        )
        (tmp_path / f"docs/data_{language}").mkdir()
        write_table(tmp_path / f"docs/data_{language}", row_count)
    for link in "", f"\n[Datos]({prefix}data_es/houses.csv)\n":
        replace_in_file(tmp_path / "docs" / spanish, "# Book\n", f"# Book\n{link}")
        result = subprocess.run(
            [*MKDOCS_COMMAND, "build", "--strict"], cwd=tmp_path, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        assert [file.parent.name for file in tmp_path.glob("site/**/*.csv")] == (["data_es"] if link else [])
        assert [file.name for file in tmp_path.glob("site/**/*.json")] == ["search_index.json"]
    with serve_directory(tmp_path / "site") as server:
        for path, text in ("", "n = 30, Figure 1"), ("es/", "n = 60, Figura 1"):
            with open_page(browser, f"{server}/{path}") as page:
                assert text in page.inner_text("body")
                page.locator(".shrinkage-still svg").first.wait_for()
                assert len(re.findall(r"shrinkage-player\.\w+\.js", page.content())) == 1
