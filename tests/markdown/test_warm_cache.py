"""After a rebuild, a browser with every old file cached loads only the new figures."""

import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from markdown_it import MarkdownIt

from shrinkage.cli import main
from shrinkage.player import LOADER_PATH
from tests.markdown.book import BUILD_FUNCTIONS, format_figure_block, write_table
from tests.player.helpers import Player, open_page

SAVED_LOADER = Path(__file__).with_name("stored") / "shrinkage-player.js"
PAGE = f"""# Book

<!-- options: --data ../houses.csv --target price --points 6 --size 480x270 -->

It trains on 0<!--= rows.train --> rows.

{format_figure_block("lasso_path --name path")}
{format_figure_block("collinearity --name pair")}
"""
FETCH_SIZE_SCRIPT = "async url => (await (await fetch(url)).blob()).size"


class CachingHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store" if self.path == "/" else "max-age=86400")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serve_with_caching(directory):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(CachingHandler, directory=directory)) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def build_with_sync(directory, loader, config_name=None):
    """Run `sync` and convert the page with a generic Markdown renderer, using the script `loader`."""
    if config_name:
        (directory / config_name).touch()
    assert main(["sync", str(directory / "docs"), "--jobs", "1"]) == 0
    shutil.copy(loader, directory / "docs/loader.js")
    body = MarkdownIt().render((directory / "docs/index.md").read_text(encoding="utf-8"))
    page = f'<!doctype html><meta charset="utf-8"><script src="loader.js"></script>{body}'
    (directory / "docs/index.html").write_text(page, encoding="utf-8")
    return directory / "docs"


BUILD_FUNCTIONS = BUILD_FUNCTIONS | {
    "current loader": partial(build_with_sync, loader=LOADER_PATH),
    "Zensical, loader version 1": partial(build_with_sync, loader=SAVED_LOADER, config_name="zensical.toml"),
}


@pytest.mark.parametrize("builder", BUILD_FUNCTIONS)
def test_cached_page_loads_only_current_figure_versions(browser, write_file, tmp_path, builder):
    write_file("docs/index.md", PAGE)
    write_table(tmp_path, 50)
    figures = tmp_path / "docs/figures"
    with serve_with_caching(BUILD_FUNCTIONS[builder](tmp_path)) as url, open_page(browser, url) as page:
        page.wait_for_load_state("networkidle")
        write_table(tmp_path, 100)
        BUILD_FUNCTIONS[builder](tmp_path)
        page.goto("about:blank")
        page.goto(url)
        page.wait_for_load_state("networkidle")

        assert "It trains on 60 rows." in page.inner_text("body")
        player = Player(page, figures / "path.mp4")
        player.slider.press("Home")
        player.assert_fit(0)
        if "version 1" in builder:  # it does not upgrade stills, so they show their posters
            poster = page.locator('img[src*="pair.png"]').evaluate("image => image.src")
            assert page.evaluate(FETCH_SIZE_SCRIPT, poster) == (figures / "pair.png").stat().st_size
        else:
            assert "100 rows" in page.locator(".shrinkage-still svg").first.text_content()
