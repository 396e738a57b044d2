"""Cache invalidation: a scene is rendered again if and only if one of its inputs changed."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from shrinkage.pipeline import fingerprint
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.runner import build_jobs

FAST_OPTIONS = ("--size", "320x180", "--points", "4", "--format", "png")
SCENE_SOURCE = """
import simpleeval
from book import helper

READS = ["note.txt", "letters"]

def still(page):
    page.title(helper.get_word() + open(__file__.replace("scene.py", "note.txt")).read())
"""


@pytest.fixture
def book_directory(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "book/__init__.py").write_text("")
    (tmp_path / "book/helper.py").write_text("def get_word():\n    from .deep import WORD\n    return WORD\n")
    (tmp_path / "book/deep.py").write_text("WORD = 'a'\n")
    (tmp_path / "book/unused.py").write_text("")
    (tmp_path / "note.txt").write_text("b")
    (tmp_path / "letters").mkdir()
    (tmp_path / "letters/a.txt").touch()
    (tmp_path / "scene.py").write_text(SCENE_SOURCE)
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{i * 7 % 11},{i % 5}\n" for i in range(20)))
    return tmp_path


def append_text(path, text="\n"):
    with path.open("a") as file:
        file.write(text)


@pytest.mark.parametrize(
    ("file", "expected_stale"),
    [
        ("scene.py", True),
        ("book/helper.py", True),
        ("book/deep.py", True),
        ("note.txt", True),
        ("t.csv", True),
        ("letters/a.txt", True),
        ("book/unused.py", False),
    ],
)
def test_input_file_edit_invalidates_cache(cli, book_directory, file, expected_stale):
    command = ("scene.py", "--data", "t.csv", *FAST_OPTIONS)
    assert cli(*command)[1]
    os.utime(book_directory / file, (0, 0))
    assert not cli(*command)[1]
    append_text(book_directory / file)
    assert bool(cli(*command)[1]) == expected_stale
    assert not cli(*command)[1]


def test_edited_import_is_reloaded_in_same_process(cli, book_directory):
    for word in "ac":
        (book_directory / "book/deep.py").write_text(f"WORD = '{word}'\n")
        cli("scene.py", *FAST_OPTIONS)
        assert json.loads((book_directory / "output/scene.json").read_text())["title"] == f"{word}b"
    assert "book" not in sys.modules


def test_vendored_library_is_imported_once_and_local_module_is_reloaded(cli, tmp_path, monkeypatch):
    """Like NumPy, this library cannot be imported a second time."""
    vendor = tmp_path / "vendor"
    files = {
        "once/__init__.py": "import sys\nassert not hasattr(sys, 'once')\nsys.once = True\n",
        "once-1.0.dist-info/RECORD": "once/__init__.py,,\n",
    }
    for name, text in files.items():
        (vendor / name).parent.mkdir(parents=True)
        (vendor / name).write_text(text)
    (tmp_path / "scene.py").write_text(
        "import once, local_module\ndef still(page):\n    page.title(local_module.WORD)\n"
    )
    monkeypatch.syspath_prepend(vendor)
    try:
        for word in "one", "other":
            (vendor / "local_module.py").write_text(f"WORD = '{word}'\n")
            assert cli("scene.py", *FAST_OPTIONS)[0] == 0
            assert json.loads((tmp_path / "output/scene.json").read_text())["title"] == word
    finally:
        vars(sys).pop("once", None)
        sys.modules.pop("once", None)


@pytest.mark.parametrize(
    ("library", "expected_stale"),
    [("matplotlib", True), ("fontpkg_fira_sans", True), ("simpleeval", True), ("av", False)],
)
def test_library_version_change_invalidates_cache(cli, book_directory, monkeypatch, library, expected_stale):
    cli("scene.py", *FAST_OPTIONS)
    versions = fingerprint.get_installed_versions()
    assert library in versions
    monkeypatch.setattr(fingerprint, "get_installed_versions", lambda: versions | {library: "0"})
    assert bool(cli("scene.py", *FAST_OPTIONS)[1]) == expected_stale


@pytest.mark.parametrize("suffix", ["json", "png"])
@pytest.mark.parametrize("damage_file", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_missing_or_empty_output_is_regenerated(cli, tmp_path, suffix, damage_file):
    cli("lasso_path", *FAST_OPTIONS)
    path = tmp_path / f"output/lasso_path.{suffix}"
    expected = path.read_bytes()
    damage_file(path)
    assert cli("lasso_path", *FAST_OPTIONS)[0] == 0
    assert path.read_bytes() == expected


SCENE_WITHOUT_READS = """
import os, sqlite3

def still(page):
    database = sqlite3.connect("words.db")
    words = [word for (word,) in database.execute("select * from words")]
    database.close()
    page.title(" ".join([*words, *os.listdir("letters")]))
"""


def test_scene_without_reads_is_rendered_on_every_run(cli, book_directory):
    def execute_sql(statement):
        with closing(sqlite3.connect("words.db", isolation_level=None)) as database:
            database.execute(statement)

    def is_stale():
        (outcome,) = build_jobs(
            plan_targets(["any.py"], {"size": "320x180", "format": "png"}, print), write=False
        )
        return outcome.stale

    command = ("any.py", "--size", "320x180", "--format")
    (book_directory / "any.py").write_text(SCENE_WITHOUT_READS)
    execute_sql("create table words as select 'one'")
    cli(*command, "png,svg")
    assert cli(*command, "png")[:2] == (0, "")
    assert not is_stale()
    execute_sql("update words set \"'one'\" = 'two'")
    assert is_stale()
    assert cli(*command, "png")[1]
    assert "two a.txt" in (book_directory / "output/any.svg").read_text()  # the SVG is regenerated too
    (book_directory / "letters/a.txt").rename(book_directory / "letters/b.txt")
    cli(*command, "png")
    assert json.loads((book_directory / "output/any.json").read_text())["title"] == "two b.txt"


@pytest.mark.parametrize(
    ("reads", "message"), [('"note.txt"', "a list of paths"), ('["missing"]', "'missing'")]
)
def test_invalid_reads_is_rejected(cli, book_directory, reads, message):
    (book_directory / "any.py").write_text(f"READS = {reads}\ndef still(page): ...\n")
    status, _, stderr = cli("any.py", *FAST_OPTIONS)
    assert status == 2
    assert message in stderr


def test_jobs_differing_only_in_directory_render_once(cli, book_directory):
    append_text(book_directory / "scene.py", "    open('draws', 'a').write('x')\n")
    jobs = [plan_targets(["scene.py"], {"size": "320x180", "out": out}, print)[0] for out in ("one", "two")]
    assert [outcome.rendered for outcome in build_jobs(jobs)] == [True, True]
    assert [outcome.rendered for outcome in build_jobs(jobs)] == [False, False]
    assert (book_directory / "draws").read_text() == "x"
    assert [file.read_bytes() for file in jobs[0].files] == [file.read_bytes() for file in jobs[1].files]


def test_option_change_and_force_bypass_cache(cli):
    cli("lasso_path", *FAST_OPTIONS)
    assert "up to date" in cli("lasso_path", *FAST_OPTIONS)[2]
    assert cli("lasso_path", *FAST_OPTIONS, "--force")[1]
    assert cli("lasso_path", *FAST_OPTIONS, "--seed", 1)[1]


def test_adding_format_preserves_current_outputs(cli, tmp_path):
    cli("lasso_path", *FAST_OPTIONS)
    png_stat = (tmp_path / "output/lasso_path.png").stat()
    cli("lasso_path", *FAST_OPTIONS, "--format", "png,svg")
    assert (tmp_path / "output/lasso_path.png").stat().st_ino == png_stat.st_ino
    assert not cli("lasso_path", *FAST_OPTIONS)[1]


def clone_with_crlf(directory, clone):
    """Commit `directory`, and clone it to `clone` with core.autocrlf=true, as Git for Windows does."""
    git_identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in ("init",), ("add", "."), (*git_identity, "commit", "-m", "Copy"):
        subprocess.run(["git", *command], cwd=directory, capture_output=True, check=True)
    subprocess.run(
        ["git", "clone", "-c", "core.autocrlf=true", directory, clone], capture_output=True, check=True
    )
    return clone


def test_outputs_are_current_in_crlf_clone(cli, book_directory, tmp_path_factory, monkeypatch):
    (book_directory / "shrinkage.toml").write_text("seed = 2\n")
    (book_directory / "plain.py").write_text("def still(page):\n    page.title('Plain')\n")
    targets = ("scene.py", "plain.py", "lasso_path", "results")
    command = (*targets, "--data", "t.csv", *FAST_OPTIONS, "--format", "png,svg,pdf,js", "--jobs", 1)
    for arguments in command, ("approve", "plain.py"):
        status, _, stderr = cli(*arguments)
        assert status == 0, stderr
    monkeypatch.chdir(clone_with_crlf(book_directory, tmp_path_factory.mktemp("clone")))
    for name in "t.csv", "scene.py", "book/deep.py", "output/scene.t.svg", "output/scene.t.json":
        assert b"\r\n" in Path(name).read_bytes()
    assert cli(*command)[:2] == cli("approve", "plain.py")[:2] == (0, "")
    assert cli(*command, "--seed", 1)[0] == cli("approve", "plain.py", "--size", "320x180")[0] == 0


def copy_project(root, directory, *extra_names):
    for name in ("assets", "models", "scenes", "shrinkage", "scripts"):
        shutil.copytree(root / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "render.py", *extra_names:
        shutil.copy(root / name, directory)
    return directory


def is_rendered_by(project, book_directory):
    command = [sys.executable, project / "render.py", "lasso_path", *FAST_OPTIONS]
    return bool(subprocess.run(command, cwd=book_directory, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("attributes", [(), (".gitattributes",)])
def test_package_digest_is_equal_in_crlf_clone(root, tmp_path, attributes):
    clone = clone_with_crlf(copy_project(root, tmp_path / "project", *attributes), tmp_path / "clone")
    assert is_rendered_by(root, tmp_path)
    assert not is_rendered_by(clone, tmp_path)
    script = subprocess.run(["sh", clone / "scripts/system-packages.sh"], capture_output=True)
    assert (script.returncode == 0) == bool(attributes)


def test_package_digest_covers_every_directory(root, tmp_path, monkeypatch):
    project = copy_project(root, tmp_path / "project")
    assert is_rendered_by(project, tmp_path)
    append_text(project / "shrinkage/cli.py")
    assert is_rendered_by(project, tmp_path)

    monkeypatch.setattr(fingerprint, "__file__", str(project / "shrinkage/pipeline/fingerprint.py"))
    monkeypatch.setattr(fingerprint, "SCENES_DIRECTORY", project / "scenes")
    package_digest = fingerprint._compute_package_digest.__wrapped__
    assert package_digest() != fingerprint._compute_package_digest()
    # One file from each directory.
    files = {
        file.parent: file for file in project.glob("*/**/*.*") if file.suffix not in (".pyc", ".pyi", ".sh")
    }
    digests = {package_digest()}
    for file in files.values():
        append_text(file)
        digests.add(package_digest())
    assert len(digests) == len(files) + 1 > 20


def test_noop_build_writes_nothing_and_skips_heavy_imports(cli, process, tmp_path):
    cli("lasso_path", "results", *FAST_OPTIONS, "--jobs", 1)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    result = process(
        "lasso_path", "results", *FAST_OPTIONS, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "shrinkage.cli" in imported
    assert not imported & {"numpy", "matplotlib", "av", "pandas", "PIL", "sklearn", "tqdm", "multiprocessing"}
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


SOLVER_SOURCE = """
from book.deep import apply_threshold

def fit(X, y, lam):
    return apply_threshold(X.T @ y / len(y), lam) / (X**2).mean()
"""


def test_solver_import_edit_invalidates_cache(cli, book_directory):
    (book_directory / "solver.py").write_text(SOLVER_SOURCE)
    (book_directory / "book/deep.py").write_text(
        "def apply_threshold(z, lam):\n    return z - z.clip(-lam, lam)\n"
    )
    command = ("results", "--data", "t.csv", "--points", 4, "--solver", "lasso=solver.py:fit")
    assert cli(*command)[1]
    assert cli(*command)[:2] == (0, "")
    (book_directory / "book/deep.py").write_text("def apply_threshold(z, lam):\n    return z.nothing\n")
    status, _, stderr = cli(*command)
    assert status == 1
    assert 'deep.py", line 2, in apply_threshold' in stderr
