"""Pages use the settings file, and work on any drive and with any line endings."""

import json
import os
import subprocess

import pytest

from shrinkage.markdown.builders import Builder
from shrinkage.markdown.refresh import refresh_pages
from tests.markdown.book import BUILD_FUNCTIONS, SMALL_SIZE_OPTIONS, format_figure_block, replace_in_file

SETTINGS = 'data = "houses.csv"\ntarget = "price"\nsize = "320x180"\npoints = 5\n[scenes.tiny]\nseed = 2\n'


def read_options(file):
    recorded_options = json.loads(file.read_bytes())["options"]
    return recorded_options["data"], recorded_options["points"], recorded_options["seed"]


@pytest.mark.parametrize("builder", ["sync", *BUILD_FUNCTIONS])
def test_markers_override_scene_table_and_settings_file(
    cli, write_file, write_table, tiny_scene, tmp_path, builder
):
    build = BUILD_FUNCTIONS.get(builder, lambda directory: cli("sync", "docs", "--jobs", 1))
    write_table()
    settings = write_file("shrinkage.toml", SETTINGS)
    blocks = (
        format_figure_block("../tiny.py --lang es")
        + "<!-- options: --seed 3 -->\n"
        + format_figure_block("../tiny.py --points 7 --name own")
    )
    write_file(
        "docs/index.md", f"# Book\n\n3<!--= len(features) --><!-- claim: len(features) == 3 -->\n\n{blocks}"
    )
    build(tmp_path)
    figures = tmp_path / "docs/figures"
    [first], names = figures.glob("tiny.*.json"), sorted(figures.iterdir())
    assert [read_options(first), read_options(figures / "own.json")] == [
        ("houses.csv", 5, 2),
        ("houses.csv", 7, 3),
    ]

    replace_in_file(settings, "points = 5", 'points = 6\nsymbol = "α"\nlabels = { a = { es = "Área" } }')
    build(tmp_path)
    assert (read_options(first), sorted(figures.iterdir())) == (("houses.csv", 6, 2), names)


def test_builder_inputs_include_settings_file_and_its_references(write_file, write_table):
    table, helper = write_table(), write_file("steps.py", "import numpy as np")
    solve = "def fit(X, y, lam):\n    return np.linalg.solve(X.T @ X + lam * np.eye(3), X.T @ y)\n"
    solver = write_file("ridge.py", f"from steps import np\n{solve}")
    settings = write_file("shrinkage.toml", SETTINGS + '[solver]\nridge = "ridge.py:fit"\n')
    page = write_file("docs/page.md", "3<!--= len(features) -->")
    result = refresh_pages({page: page.read_text()}, Builder())
    assert (result.problems, result.inputs) == ([], {table, helper, solver, settings})

    replace_in_file(settings, "points", "pionts")
    result = refresh_pages({page: page.read_text()}, Builder())
    assert settings in result.inputs
    assert "Did you mean 'points'?" in result.problems[0].message


@pytest.mark.parametrize("builder", ["sync", *BUILD_FUNCTIONS])
def test_table_on_another_drive_is_read(
    cli, write_file, write_table, tiny_scene, tmp_path, monkeypatch, builder
):
    relpath = os.path.relpath

    def get_windows_relpath(path, start=os.curdir):
        if ("drive-d" in str(path)) != ("drive-d" in str(start)):
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    monkeypatch.setattr(os.path, "relpath", get_windows_relpath)
    table = write_table("drive-d/houses.csv")
    data = f"<!-- options: --data {table} --target price -->\n"
    page = write_file(
        "docs/index.md",
        f"# Book\n\n{SMALL_SIZE_OPTIONS}{data}{format_figure_block('../tiny.py')}\n"
        "On 0<!--= rows.train --> rows",
    )
    if builder == "sync":
        assert cli("sync", page, "--jobs", 1)[0] == cli("sync", page, "--check")[0] == 0
    else:
        page = BUILD_FUNCTIONS[builder](tmp_path) / "index.html"
    assert "On 24" in page.read_text(encoding="utf-8")


def test_clone_with_crlf_is_up_to_date(cli, write_file, write_table, tiny_scene, tmp_path):
    (
        write_table("book/houses.csv"),
        write_file("book/tiny.py", tiny_scene.read_text()),
        write_file("book/shrinkage.toml", SETTINGS),
    )
    other_blocks = "<!-- code: tiny.py -->\n<!-- /code -->\n<!-- table: lasso -->\n<!-- /table -->\n"
    write_file("book/page.md", format_figure_block("tiny.py") + other_blocks)
    assert cli("sync", "book", "--jobs", 1)[0] == 0
    git = ["git", "-c", "user.name=Author", "-c", "user.email=author@example.org", "-C", "book"]
    for command in "init", "add .", "commit -m Book", "clone -c core.autocrlf=true . ../clone":
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    assert b"\r\n" in (tmp_path / "clone/page.md").read_bytes()
    assert cli("sync", "clone", "--check")[0] == 0
    assert cli("sync", "clone")[:2] == (0, "")
