"""Overwrite protection, transactional writes, and the deletion of outdated outputs."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from shrinkage import UsageError, render
from shrinkage.catalogue import find_scenes
from shrinkage.pipeline.record import compute_outputs_digest, read_record, store_outputs
from shrinkage.storage.digests import compute_digest
from shrinkage.storage.files import get_relative_path, write_files

FAST_OPTIONS = ("--size", "320x180", "--jobs", "1")
FIRST_RELEASE_DIRECTORY = Path(__file__).parent / "first_release"
OUTPUT_DIRECTORY = Path("output")


def read_tree(directory="."):
    return {file: file.read_bytes() for file in Path(directory).rglob("*") if file.is_file()}


def list_names(directory=OUTPUT_DIRECTORY):
    return sorted(file.name for file in directory.iterdir())


def write_table(path, seed=0, missing_count=0):
    rng = random.Random(seed)
    rows = [f"{rng.random():.3f},{rng.random():.3f},{rng.random():.3f}\n" for _ in range(30)]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("a,b,y\n" + "".join(rows) + "0.5,,0.5\n" * missing_count)


@pytest.fixture
def render_dot(cli):
    """A function that renders a minimal scene, whose output depends on the table and the seed."""
    Path("dot.py").write_text("READS = []\n" + (FIRST_RELEASE_DIRECTORY / "dot.py").read_text())
    return lambda *options: cli("dot.py", *FAST_OPTIONS, *options)


@pytest.mark.parametrize("force", [(), ("--force",)])
@pytest.mark.parametrize("text", ['{"mine": 1}', "[]", '{"generator": "shrinkage", "fingerprint": {}}'])
def test_user_results_json_is_not_overwritten(cli, text, force):
    Path("results.json").write_text(text)
    status, stdout, stderr = cli("results", "--out", ".", "--points", 4, *force)
    assert (status, stdout) == (2, "")
    assert "Refusing to overwrite 'results.json'" in stderr
    assert "Move it away, or choose another --out" in stderr
    assert read_tree() == {Path("results.json"): text.encode()}


@pytest.mark.parametrize("kind", ["file", "link", "broken link", "directory", "table"])
def test_conflicting_path_aborts_without_changes(render_dot, kind):
    write_table("t.csv")
    options = ("--data", "t.csv", "--name", "dot")
    render_dot(*options, "--format", "png")
    svg = OUTPUT_DIRECTORY / "dot.svg"
    if kind == "directory":
        svg.mkdir()
    elif kind.endswith("link"):
        svg.symlink_to(Path("t.csv" if kind == "link" else "nowhere").absolute())
    else:
        write_table(svg)
        options += ("--data", svg) if kind == "table" else ()
    before = read_tree()
    status, stdout, stderr = render_dot(*options, "--seed", 1, "--force")
    assert (status, stdout) == (2, "")
    assert f"Refusing to overwrite '{svg}'" in stderr
    assert read_tree() == before


def test_api_rejects_overwrite(render_dot):
    OUTPUT_DIRECTORY.mkdir()
    (OUTPUT_DIRECTORY / "dot.png").write_text("mine")
    with pytest.raises(UsageError, match=r"Refusing to overwrite '.*dot\.png'"):
        render("dot.py", size="320x180", force=True)
    assert list_names() == ["dot.png"]


@pytest.mark.parametrize("name", ["dot.svg", "dot.json"])
def test_modified_output_is_not_overwritten(render_dot, name):
    render_dot()
    file = OUTPUT_DIRECTORY / name
    file.write_bytes(file.read_bytes().replace(b"dot", b"spot").replace(b"<svg ", b"<svg id='mine' "))
    before = read_tree()
    status, _, stderr = render_dot()
    assert status == 2
    assert f"Refusing to overwrite '{file}'" in stderr
    assert read_tree() == before
    file.rename("mine")
    assert render_dot()[0] == 0


def test_reformatted_record_remains_valid(render_dot):
    render_dot()
    (OUTPUT_DIRECTORY / "dot.json").write_text(
        json.dumps(json.loads((OUTPUT_DIRECTORY / "dot.json").read_bytes()), indent=4)
    )
    assert render_dot()[:2] == (0, "")
    assert render_dot("--seed", 1)[0] == 0


def test_outdated_outputs_are_deleted_unless_modified(render_dot):
    render_dot("--format", "png,svg,pdf")
    (OUTPUT_DIRECTORY / "dot.svg").write_text("retouched")
    status, _, stderr = render_dot("--format", "png", "--seed", 1)
    assert status == 0
    assert list_names() == ["dot.json", "dot.png", "dot.svg"]
    assert f"Deleted outdated outputs of a previous render: {OUTPUT_DIRECTORY / 'dot.pdf'}." in stderr
    assert f"will no longer be updated: {OUTPUT_DIRECTORY / 'dot.svg'}." in stderr
    assert read_record(OUTPUT_DIRECTORY / "dot.json")["files"] == ["dot.json", "dot.png"]


def test_copied_record_does_not_affect_original_outputs(render_dot):
    render_dot()
    before = read_tree(OUTPUT_DIRECTORY)
    shutil.copy(OUTPUT_DIRECTORY / "dot.json", OUTPUT_DIRECTORY / "other.json")
    assert render_dot("--name", "other", "--seed", 1)[0] == 0
    assert before.items() <= read_tree(OUTPUT_DIRECTORY).items()


def test_skipped_group_member_outputs_are_deleted(cli, monkeypatch):
    monkeypatch.setattr("shrinkage.catalogue.list_built_in_scenes", lambda: find_scenes("collinearity"))
    write_table("t.csv")
    command = ("ridge", "--data", "t.csv", "--format", "png", "--points", 4, *FAST_OPTIONS)
    assert cli(*command)[0] == 0
    assert "collinearity.t.png" in list_names()
    Path("t.csv").write_text(
        "".join(line.partition(",")[2] for line in Path("t.csv").read_text().splitlines(True))
    )
    status, _, stderr = cli(*command)
    assert status == 0
    assert "Skipped collinearity" in stderr
    assert list_names() == ["results.t.json"]


def test_replacing_outputs_of_other_table_prints_notice(render_dot):
    write_table("2023/sales.csv", 1)
    write_table("2024/sales.csv", 2)
    assert render_dot("--data", "2023/sales.csv")[2] == ""
    assert (
        "Replaced the files in output that were generated from 2023/sales.csv."
        in render_dot("--data", "2024/sales.csv")[2]
    )
    assert render_dot("--data", "2024/sales.csv", "--seed", 1)[2] == ""
    assert str(Path.cwd()) not in (OUTPUT_DIRECTORY / "dot.sales.json").read_text()


def test_table_notices_are_repeated_on_every_run(render_dot, cli, capsys):
    write_table("t.csv", missing_count=2)
    notice = render_dot("--data", "t.csv")[2].strip()
    assert "2" in notice
    assert "\n".join(read_record(OUTPUT_DIRECTORY / "dot.t.json")["notices"]) == notice
    for command in [], ["--quiet"], ["approve"], ["approve"], ["compare"]:
        assert notice in cli(*command, "dot.py", "--data", "t.csv", *FAST_OPTIONS)[2], command
    render("dot.py", data="t.csv", size="320x180")
    assert notice in capsys.readouterr().err


def test_first_release_outputs_are_migrated(render_dot):
    shutil.copytree(
        FIRST_RELEASE_DIRECTORY, OUTPUT_DIRECTORY, ignore=shutil.ignore_patterns("*.py", "__pycache__")
    )
    status, _, stderr = render_dot("--format", "png,pdf", "--seed", 2)
    assert status == 0, stderr
    assert list_names() == [".old-dot.pdf", "dot.json", "dot.pdf", "dot.png"]
    # The first release stored no digest for an outdated output, so it may contain user edits.
    assert (OUTPUT_DIRECTORY / ".old-dot.pdf").read_bytes() == (
        FIRST_RELEASE_DIRECTORY / "dot.pdf"
    ).read_bytes()
    assert ".old-dot.pdf" in stderr


@pytest.mark.parametrize("blocked_name", ["dot.png", "dot.svg", "dot.json"])
def test_failed_rename_rolls_back_all_files(render_dot, monkeypatch, blocked_name):
    render_dot("--format", "png,svg,pdf")
    before, replace = read_tree(), os.replace

    def replace_unless_blocked(source, path):  # simulates a file that is open on Windows
        if Path(path).name == blocked_name:
            raise PermissionError(13, "Permission denied", str(source))
        replace(source, path)

    monkeypatch.setattr(os, "replace", replace_unless_blocked)
    status, _, stderr = render_dot("--seed", 1)
    assert status == 1
    assert (
        f"{OUTPUT_DIRECTORY / blocked_name}': Permission denied. Close any program that has the file open"
        in stderr
    )
    assert read_tree() == before


KILLED_STORE_SCRIPT = """
import os, pathlib, sys
from shrinkage.pipeline.record import store_outputs

def inject_exit(function):
    def call_or_exit(*arguments, **options):
        global step_count
        step_count -= 1
        if step_count < 0:
            os._exit(9)
        function(*arguments, **options)
    return call_or_exit

step_count, version, *suffixes = int(sys.argv[1]), *sys.argv[2:]
os.replace, os.unlink = inject_exit(os.replace), inject_exit(os.unlink)
store_outputs(pathlib.Path("x.json"), {}, {pathlib.Path(f"x.{s}"): (version + s).encode() for s in suffixes})
"""


@pytest.mark.parametrize("step_count", range(7))
def test_write_recovers_from_kill_at_any_step(root, tmp_path, step_count):
    store_outputs(tmp_path / "x.json", {}, {tmp_path / f"x.{suffix}": b"first" for suffix in "abc"})
    for version, suffixes in ("second", "abd"), ("third", "bde"):
        command = [sys.executable, "-c", KILLED_STORE_SCRIPT, str(step_count), version, *suffixes]
        result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(root)})
        assert result.returncode == 9
    store_outputs(tmp_path / "x.json", {}, {tmp_path / f"x.{suffix}": b"last" for suffix in "ad"})
    assert list_names(tmp_path) == ["x.a", "x.d", "x.json"]
    assert (tmp_path / "x.a").read_bytes() == (tmp_path / "x.d").read_bytes() == b"last"


def test_incomplete_file_set_is_stale(render_dot):
    render_dot()
    (OUTPUT_DIRECTORY / ".dot.json.unfinished").touch()
    assert render_dot("--format", "png")[1]
    assert list_names() == ["dot.json", "dot.png"]


def test_write_files_rejects_overwrite_by_default(tmp_path):
    write_files({tmp_path / "new/a.toml": b"one"})
    with pytest.raises(UsageError, match=r"Refusing to overwrite '.*a\.toml'.* Edit it\."):
        write_files({tmp_path / "b": b"", tmp_path / "new/a.toml": b"two"}, hint="Edit it.")
    assert read_tree(tmp_path) == {tmp_path / "new/a.toml": b"one"}


def test_digest_normalizes_line_endings_only_in_text():
    text = b"a,b\n" * 700_000  # several blocks
    assert (
        compute_digest(text) == compute_digest(text.replace(b"\n", b"\r\n")) != compute_digest(text + b"\n")
    )
    assert compute_digest(b"\0\n") != compute_digest(b"\0\r\n")


def test_outputs_digest_depends_only_on_selected_files(render_dot):
    def compute_png_digest(*options):
        render_dot(*options)
        return compute_outputs_digest(
            read_record(OUTPUT_DIRECTORY / "dot.json"),
            [OUTPUT_DIRECTORY / "dot.png", OUTPUT_DIRECTORY / "dot.json"],
        )

    assert (
        compute_png_digest("--format", "png")
        == compute_png_digest("--format", "svg")
        != compute_png_digest("--seed", 1)
    )


def test_relative_path_across_windows_drives(monkeypatch):
    import ntpath
    from pathlib import PureWindowsPath
    from types import SimpleNamespace

    class WindowsPath(PureWindowsPath):
        def absolute(self):
            return self

    monkeypatch.setattr("shrinkage.storage.files.os", SimpleNamespace(path=ntpath, sep="\\"))
    book = WindowsPath("C:/book/figures")
    assert get_relative_path(WindowsPath("C:/book/t.csv"), book) == "../t.csv"
    assert get_relative_path(WindowsPath("D:/tables/t.csv"), book) == "D:/tables/t.csv"
