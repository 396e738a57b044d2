"""Backward compatibility with the pages and file names of release 0.1.0, frozen in stored/."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from shrinkage.markdown.planning import Planner
from tests.markdown.book import format_figure_block

STORED_DIRECTORY = Path(__file__).with_name("stored")


@pytest.fixture
def project_directory(tmp_path):
    return shutil.copytree(STORED_DIRECTORY, tmp_path / "frozen")


def strip_block_contents(text):
    return re.sub(r"(<!-- (figure|code): .*?-->).*?(<!-- /\2 -->)", r"\1\3", text, flags=re.DOTALL)


@pytest.mark.parametrize("name", ["chapter.md", "blocks.qmd"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_stored_page_syncs_with_unchanged_links(cli, project_directory, name, line_end):
    page, stored = project_directory / name, (STORED_DIRECTORY / name).read_text(encoding="utf-8")
    page.write_bytes(stored.encode().replace(b"\n", line_end))
    assert cli("sync", page, "--jobs", 1)[0] == cli("sync", page, "--check")[0] == 0
    text = page.read_text(encoding="utf-8")
    assert strip_block_contents(text) == strip_block_contents(stored)
    for link in re.findall(r"\]\(([^\s()]*figures/.+?)\)", stored):
        assert f"]({link})" in text
        assert (project_directory / unquote(link)).is_file()
    assert "    def soft_threshold(" in text or '> x = "```"' in text


def test_legacy_code_block_is_current_and_replacement_is_reported(cli, project_directory):
    page = project_directory / "code.md"
    page.write_text(
        re.search(r"> <!-- code.*", (STORED_DIRECTORY / "blocks.qmd").read_text(encoding="utf-8"), re.S)[0]
    )
    assert cli("sync", page, "--check")[0] == 0
    (project_directory / "steps.py").write_text("# region: step\nz = 3\n# endregion\n")
    status, _, stderr = cli("sync", page)
    assert (status, "> z = 3" in page.read_text()) == (0, True)
    assert 'code.md:1: Replaced these lines:\n    x = "```"\n    y = 2' in stderr


def test_figure_stems_are_stable(project_directory):
    (project_directory / "scenes").mkdir()
    shutil.copy(project_directory / "own.py", project_directory / "scenes")
    stored, actual = json.loads((STORED_DIRECTORY / "names.json").read_text()), {}
    for arguments in stored:
        page = Planner().plan_page(project_directory / "page.md", format_figure_block(arguments))
        assert page.problems == []
        [actual[arguments]] = [request.job.stem for request in page.requests.values()]
    assert actual == stored


def test_explicit_light_and_adaptive_figures_get_distinct_names(cli, write_file, tiny_scene):
    adaptive = write_file("a.md", format_figure_block("tiny.py --size 320x180"))
    light = write_file("b.md", format_figure_block("tiny.py --size 320x180 --theme light"))
    assert cli("sync", light)[0] == cli("sync", adaptive)[0] == cli("sync", light)[0] == 0
    assert cli("sync", ".", "--check")[0] == 0
    assert ".light.png" in light.read_text()


def test_modified_alt_text_in_legacy_block_is_not_lost(cli, write_file, snapshot_files, tmp_path):
    figures = tmp_path / "my figures"
    shutil.copytree(STORED_DIRECTORY.parents[1] / "pipeline/first_release", figures)
    shutil.move(figures / "dot.py", tmp_path)
    block = "<!-- figure: dot.py --size 320x180 --out 'my figures' --name dot -->\n\n{}\n\n<!-- /figure -->\n"
    modified_block = block.format("![My own words.](my%20figures/dot.png) <!-- still -->")
    page, before = write_file("page.md", modified_block), snapshot_files()
    status, _, stderr = cli("sync", page)
    assert (status, snapshot_files()) == (2, before)
    assert "page.md:1: This figure's alt text was modified" in stderr

    status, _, stderr = cli(
        "sync", write_file("page.md", modified_block.replace("My own words.", ""))
    )  # the original alt text
    assert (status, "alt text" in stderr) == (0, False)

    status, _, stderr = cli("sync", write_file("page.md", modified_block))  # the 0.1.0 JSON has been replaced
    assert (status, "page.md:1: Replaced this alt text:\n    My own words." in stderr) == (0, True)
