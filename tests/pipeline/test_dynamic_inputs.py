"""Cache invalidation for inputs that only execution reveals: dynamic imports, READS and solvers."""

import importlib
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from shrinkage.pipeline.fingerprint import list_user_inputs
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.runner import build_jobs

FAST_OPTIONS = ("--size", "320x180", "--points", "4", "--format", "png")
SCENE_HEADER = """
import importlib, importlib.util, sys
from pathlib import Path

READS = []
LIBRARY = Path(__file__).parent.parent / "lib"
sys.path.insert(0, str(LIBRARY))
"""
SCENE_BODIES = {
    "top level": "import helper\ndef still(page):\n    page.title(helper.WORD)\n",
    "in function": "def still(page):\n    from helper import WORD\n    page.title(WORD)\n",
    "namespace package": "from parts import words\ndef still(page):\n    page.title(words.WORD)\n",
    "import_module": "def still(page):\n    page.title(importlib.import_module('helper').WORD)\n",
    "from location": (
        "spec = importlib.util.spec_from_file_location('words', LIBRARY / 'parts/words.py')\n"
        "words = importlib.util.module_from_spec(spec)\nspec.loader.exec_module(words)\n"
        "def still(page):\n    page.title(words.WORD)\n"
    ),
}
SOLVER_SOURCE = """
from pathlib import Path
import numpy as np

def fit(X, y, lam):
    with open("calls", "a") as log:
        log.write("x")
    factor = float(Path(__file__).with_name("factor.txt").read_text())
    correlation = X.T @ y / len(y)
    return factor * (correlation - correlation.clip(-lam, lam)) / (X**2).mean()
"""
COUNTING_SCENE = """
READS = []

def still(page):
    with open("draws", "a") as log:
        log.write("x")
    page.title(repr(float(page.study.lasso.coefficients[0, 0])))
"""


def write_tree(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def read_title(stem="scene"):
    return json.loads(Path(f"output/{stem}.json").read_text())["title"]


@pytest.mark.parametrize("style", SCENE_BODIES)
def test_dynamic_import_invalidates_cache(cli, style):
    source = SCENE_HEADER + SCENE_BODIES[style]
    write_tree({"book/scene.py": source, "lib/helper.py": "from parts.words import WORD"})
    for word in "one", "two":
        write_tree({"lib/parts/words.py": f"WORD = {word!r}"})
        status, stdout, stderr = cli("book/scene.py", *FAST_OPTIONS)
        assert (status, bool(stdout), read_title()) == (0, True, word), stderr
        assert "up to date" in cli("book/scene.py", *FAST_OPTIONS)[2]
    assert not {"helper", "parts.words"} & sys.modules.keys()
    assert str(Path.cwd()) not in Path("output/scene.json").read_text()
    (job,) = plan_targets(["book/scene.py"], {}, print)
    assert Path("lib/parts/words.py").resolve() in map(Path.resolve, list_user_inputs(job))


def test_dynamic_import_ignores_module_cached_by_host(cli, monkeypatch):
    write_tree({"book/scene.py": SCENE_HEADER + SCENE_BODIES["top level"], "lib/helper.py": "WORD = 'old'"})
    with monkeypatch.context() as patch:
        patch.syspath_prepend("lib")
        host_module = importlib.import_module("helper")
    try:
        write_tree({"lib/helper.py": "WORD = 'edited'"})
        assert cli("book/scene.py", *FAST_OPTIONS)[0] == 0
        assert read_title() == "edited"
    finally:
        assert sys.modules.pop("helper") is host_module


def test_error_in_dynamic_import_shows_its_line(cli):
    write_tree(
        {
            "book/scene.py": SCENE_HEADER + "import helper\ndef still(page):\n    helper.fail()\n",
            "lib/helper.py": "def fail():\n    1 / 0\n",
        }
    )
    assert 'helper.py", line 2, in fail' in cli("book/scene.py", *FAST_OPTIONS)[2]


@pytest.mark.parametrize(
    ("name", "is_stale"),
    [
        ("data/.DS_Store", False),
        ("data/.ipynb_checkpoints/a.csv", False),
        ("data/Thumbs.db", False),
        ("data/b.csv", True),
        ("linked/b.csv", True),
    ],
)
def test_reads_directory_skips_hidden_files_and_follows_links(cli, name, is_stale):
    write_tree({"scene.py": "READS = ['data']\ndef still(page): ...", "data/a.csv": "", "linked/a.csv": ""})
    Path("data/link").symlink_to("../linked")
    Path("linked/cycle").symlink_to("../data")
    assert cli("scene.py", *FAST_OPTIONS)[0] == 0
    write_tree({name: "new"})
    assert bool(cli("scene.py", *FAST_OPTIONS)[1]) == is_stale


def test_reads_includes_sqlite_write_ahead_log(cli):
    source = """
import contextlib, sqlite3
READS = ["sales.db"]
def still(page):
    with contextlib.closing(sqlite3.connect("sales.db")) as database:
        page.title(str(*database.execute("select count(*) from sales").fetchone()))
"""
    write_tree({"scene.py": source})
    with closing(sqlite3.connect("sales.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode=wal; create table sales (amount)")
        for row_count in "012":
            assert cli("scene.py", *FAST_OPTIONS)[0] == 0
            assert read_title() == row_count
            database.execute("insert into sales values (1)")


@pytest.fixture
def solver_command(cli):
    rows = "".join(f"{i * 7 % 11},{i * 7 % 11 + i % 5}\n" for i in range(20))
    write_tree({"code/solver.py": SOLVER_SOURCE, "code/factor.txt": "1", "t.csv": f"x,y\n{rows}"})
    write_tree({"scene.py": COUNTING_SCENE})
    return "scene.py", "--data", "t.csv", "--solver", "lasso=code/solver.py:fit", *FAST_OPTIONS


def test_solver_without_reads_reruns_and_only_changed_path_redraws(cli, solver_command):
    assert cli(*solver_command, "--format", "png,svg")[0] == 0
    call_count, title = len(Path("calls").read_text()), read_title("scene.t")
    write_tree({"code/factor.txt": "1.0"})
    assert cli(*solver_command)[:2] == (0, "")
    assert len(Path("calls").read_text()) == 2 * call_count
    assert Path("draws").read_text() == "x"

    write_tree({"code/factor.txt": "1.0000001"})  # within the optimality tolerance
    options = {"data": "t.csv", "solver": solver_command[4], "size": "320x180", "points": 4, "format": "png"}
    assert build_jobs(plan_targets(["scene.py"], options, print), write=False)[0].stale
    assert cli(*solver_command)[1]
    assert title != read_title("scene.t")
    assert read_title("scene.t") in Path("output/scene.t.svg").read_text()

    write_tree({"code/factor.txt": "not a number"})
    status, _, stderr = cli(*solver_command)
    assert status == 1
    assert "could not convert string to float" in stderr


def test_solver_with_reads_reruns_only_after_change(cli, solver_command):
    write_tree({"code/solver.py": f"READS = ['factor.txt']\n{SOLVER_SOURCE}"})
    assert cli(*solver_command)[0] == 0
    Path("calls").unlink()
    assert cli(*solver_command)[:2] == (0, "")
    assert not Path("calls").exists()
    write_tree({"code/factor.txt": "2"})
    assert cli(*solver_command)[0] != 0


def test_solver_dynamic_import_invalidates_cache(cli, solver_command):
    source = SOLVER_SOURCE.replace("    factor = ", "    from helper import factor  # ")
    write_tree({"code/solver.py": SCENE_HEADER + source, "lib/helper.py": "factor = 1"})
    assert cli(*solver_command)[0] == 0
    assert cli(*solver_command)[:2] == (0, "")
    write_tree({"lib/helper.py": "factor = 2"})
    assert cli(*solver_command)[0] != 0


def test_failing_solver_of_unused_model_does_not_fail_scene(cli, solver_command):
    write_tree({"code/ridge.py": "def fit(X, y, lam):\n    1 / 0\n"})
    write_tree({"shrinkage.toml": "[solver]\nridge = 'code/ridge.py:fit'\n"})
    assert cli("scene.py", *FAST_OPTIONS)[0] == 0
    assert cli("scene.py", *FAST_OPTIONS)[:2] == (0, "")
    assert cli("ridge_trace", *FAST_OPTIONS)[0] == 1
