"""Directory locks, cleanup after a killed write, and retries of a blocked rename."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from shrinkage.storage.files import delete_temporary_files, lock_directory, write_files

INCREMENT_SCRIPT = """
import time
from pathlib import Path
from shrinkage.storage.files import lock_directory, write_files

for _ in range(15):
    with lock_directory(Path()):
        count = int(Path("count").read_text())
        time.sleep(0.005)
        write_files({Path("count"): b"%d" % (count + 1)}, is_generated=lambda path: True)
"""
KILLED_WRITE_SCRIPT = """
import os, sys
from pathlib import Path
from shrinkage.storage.files import write_files

setattr(os, sys.argv[1], lambda *arguments, **options: os._exit(9))
write_files({Path("page.md"): b"new"}, is_generated=lambda path: True)
"""


@pytest.fixture
def start_script(root, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(root)}
    return lambda *arguments: subprocess.Popen(
        [sys.executable, "-c", *arguments], cwd=tmp_path, env=environment
    )


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_lock_serializes_processes_and_leaves_no_file(start_script, tmp_path):
    (tmp_path / "count").write_text("0")
    processes = [start_script(INCREMENT_SCRIPT) for _ in range(3)]
    assert [process.wait(timeout=120) for process in processes] == [0, 0, 0]
    assert (tmp_path / "count").read_text() == "45"
    assert list_names(tmp_path) == ["count"]


def test_cleanup_waits_for_active_writer(tmp_path):
    with ThreadPoolExecutor(1) as pool, lock_directory(tmp_path):
        temporary_path = tmp_path / ".active.shrinkage-draft"
        temporary_path.touch()
        cleanup = pool.submit(delete_temporary_files, tmp_path)
        time.sleep(0.3)
        assert not cleanup.done()
        assert temporary_path.exists()
    assert list_names(tmp_path) == []


@pytest.mark.parametrize(("killed_in", "expected"), [("replace", b"old"), ("unlink", b"new")])
@pytest.mark.parametrize("next_run", ["write", "cleanup", "cached render"])
def test_next_run_deletes_temporary_files(cli, start_script, tmp_path, killed_in, expected, next_run):
    command = ("results", "--points", 4, "--out", ".")
    assert cli(*command)[0] == 0
    (tmp_path / "page.md").write_bytes(b"old")
    assert start_script(KILLED_WRITE_SCRIPT, killed_in).wait(timeout=120) == 9
    assert list(tmp_path.glob(".*.shrinkage-draft"))
    if next_run == "write":
        write_files({tmp_path / "page.md": expected})
    elif next_run == "cleanup":
        delete_temporary_files(tmp_path)
    else:
        assert cli(*command)[:2] == (0, "")
    assert list_names(tmp_path) == ["page.md", "results.json"]
    assert (tmp_path / "page.md").read_bytes() == expected


def test_unchanged_render_does_not_modify_directory(cli):
    Path("scene.py").write_text("def still(page):\n    page.title('No READS')\n")
    command = ("scene.py", "--size", "320x180", "--format", "png")
    assert cli(*command)[0] == 0
    os.utime("output", (0, 0))
    assert cli(*command)[:2] == (0, "")
    assert Path("output").stat().st_mtime == 0


def test_rename_is_retried_while_file_is_in_use(tmp_path, monkeypatch):
    replace, errors = os.replace, [PermissionError(13, "Access is denied")] * 3

    def replace_after_errors(source, destination):
        if errors:
            raise errors.pop()
        replace(source, destination)

    monkeypatch.setattr(os, "replace", replace_after_errors)
    write_files({tmp_path / "a.png": b"new"})
    assert (errors, (tmp_path / "a.png").read_bytes()) == ([], b"new")
