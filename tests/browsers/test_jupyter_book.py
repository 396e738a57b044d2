"""The Jupyter Book 2 recipe: a real site build, and its widget in a browser.

The book theme is a download, so the build gets an empty theme, and the page below mounts the widget as
the theme's AnyWidgetRenderer does. Such a build only asks npm for its version, so npm is a stub.
"""

import json
import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import expect

from tests.player.helpers import Player, open_page, serve_directory, write_page

CHAPTER = """\
# Chapter

<!-- options: --points 5 --size 320x180 -->

<!-- figure: lasso_path --name path -->
<!-- /figure -->

<!-- figure: lasso_validation --caption "The error" -->
<!-- /figure -->
"""
CONFIG = """\
version: 1
project:
  plugins: [shrinkage.mjs]
  toc: [{file: part/chapter.md}]
site:
  template: ./theme
"""
MOUNT_WIDGETS = """async widgets => {
    for (const { esm, model } of widgets) {
        const host = document.body.appendChild(document.createElement("div"));
        const el = host.attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
        (await import(esm)).default.render({ model: new Map(Object.entries(model)), el });
    }
}"""


def find_widgets(node):
    if node["type"] == "anywidget":
        return [node]
    return [widget for child in node.get("children", ()) for widget in find_widgets(child)]


def test_sweep_plays_in_jupyter_book_2(browser, cli, root, tmp_path):
    for name, text in {
        "part/chapter.md": CHAPTER,
        "myst.yml": CONFIG,
        "theme/template.yml": "jtex: v1",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copy(root / "docs/shrinkage.mjs", tmp_path)
    assert cli("sync", ".")[0] == 0
    # Jupyter Book needs Node 22, which Playwright's driver has.
    node_directory = Path(find_spec("playwright").origin).parent / "driver"
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/npm").write_text("#!/bin/sh\necho 10.0.0\n")
    (tmp_path / "bin/npm").chmod(0o755)
    program = Path(find_spec("jupyter_book").origin).parent / "dist/jupyter-book.cjs"
    with serve_directory(tmp_path / "theme") as registry:  # the check for updates stays on this machine
        result = subprocess.run(
            [node_directory / "node", program, "build", "--site", "--strict", "--ci"],
            env=os.environ
            | {"PATH": f"{node_directory}{os.pathsep}{tmp_path / 'bin'}", "npm_config_registry": registry},
            capture_output=True,
            text=True,
            timeout=240,
        )
    assert result.returncode == 0, result.stdout + result.stderr

    (content_path,) = (tmp_path / "_build/site/content").glob("*.json")
    widgets = find_widgets(json.loads(content_path.read_bytes())["mdast"])
    public_directory = tmp_path / "_build/site/public"
    write_page(public_directory, "")
    with serve_directory(public_directory) as server, open_page(browser, f"{server}/page.html") as page:
        page.evaluate(MOUNT_WIDGETS, widgets)
        player = Player(page, tmp_path / "part/figures/path.js")
        player.slider.fill("3")
        player.click_button("Next fit")
        player.assert_fit(4)
        player.click_button("Play")
        player.assert_fit(1)
        expect(page.locator(".shrinkage-still svg")).to_be_visible()
