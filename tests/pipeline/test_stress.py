"""Signals, concurrent runs and resource exhaustion cause no data loss and no deadlock."""

import errno
import io
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from shrinkage import UsageError, render
from shrinkage.cli import main

FAST_OPTIONS = ("--size", "320x180", "--points", "6")
BLOCKING_SCENE = """
import os, pathlib, time
from shrinkage.kit import along

def sweep(page):
    def show(fit):
        if fit == 3 and "BLOCK_RENDER" in os.environ:
            pathlib.Path(f"{os.getpid()}.pid").touch()
            time.sleep(600)
    return along(page, page.study.lasso, show)
"""


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def start_blocked_render(root, tmp_path):
    """A function that starts a render which blocks mid-video, with one process per language."""
    (tmp_path / "blocking.py").write_text(BLOCKING_SCENE)
    (tmp_path / "temporary").mkdir()

    def start_render(languages):
        run = subprocess.Popen(
            [
                sys.executable,
                root / "render.py",
                "blocking.py",
                *FAST_OPTIONS,
                "--lang",
                ",".join(languages),
                "--jobs",
                "2",
            ],
            cwd=tmp_path,
            env=os.environ | {"BLOCK_RENDER": "1", "TMPDIR": str(tmp_path / "temporary")},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A background test run ignores SIGINT, and the child would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == len(languages))
        return run, [int(path.stem) for path in tmp_path.glob("*.pid")]

    return start_render


def test_sigkill_leaves_no_partial_file_or_worker(start_blocked_render, cli, tmp_path):
    run, _ = start_blocked_render(["en", "es"])
    run.kill()
    run.communicate(timeout=60)  # returns only after the workers close the inherited stderr
    assert read_directory(tmp_path / "output") == read_directory(tmp_path / "temporary") == {}
    assert cli("blocking.py", *FAST_OPTIONS)[0] == 0


@pytest.mark.parametrize("languages", [["en"], ["en", "es"]])
def test_sigint_stops_all_workers(start_blocked_render, tmp_path, languages):
    run, _ = start_blocked_render(languages)
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate(timeout=60)[1] == "Interrupted.\n"
    assert run.returncode == 130
    assert read_directory(tmp_path / "output") == read_directory(tmp_path / "temporary") == {}


@pytest.mark.parametrize("languages", [["en"], ["en", "es"]])
def test_sigterm_deletes_temporary_files(start_blocked_render, tmp_path, languages):
    run, _ = start_blocked_render(languages)
    run.terminate()
    assert run.communicate(timeout=60)[1] == "Interrupted.\n"
    assert read_directory(tmp_path / "output") == read_directory(tmp_path / "temporary") == {}


def test_scene_error_or_killed_worker_does_not_affect_other_jobs(process, tmp_path):
    (tmp_path / "raises.py").write_text("def sweep(page):\n    1 / 0\n")
    (tmp_path / "dies.py").write_text("import os\ndef sweep(page):\n    os.kill(os.getpid(), 9)\n")
    result = process("dies.py", "raises.py", "lasso_path", *FAST_OPTIONS, "--jobs", 2, cwd=tmp_path)
    assert result.returncode == 1
    assert "error in raises: ZeroDivisionError" in result.stderr
    assert "error in dies: The worker process was killed" in result.stderr
    assert set(read_directory(tmp_path / "output")) == {"lasso_path.mp4", "lasso_path.gif", "lasso_path.json"}


def test_concurrent_renders_match_serial_render(process, tmp_path):
    options = {"size": "320x180", "points": 6, "format": "mp4,gif,webm,png,svg,pdf"}
    render("lasso_path", theme="light,dark", out=tmp_path / "serial", **options)
    shared_directory = tmp_path / "año 1" / "é 图"
    with ThreadPoolExecutor(4) as pool:
        command = (
            "lasso_path",
            *FAST_OPTIONS,
            "--format",
            options["format"],
            "--out",
            shared_directory,
            "--theme",
            "dark,light",
        )
        runs = [pool.submit(process, *command, "--force", "--jobs", 1) for _ in range(2)]
        threads = [
            pool.submit(render, "lasso_path", theme=theme, out=tmp_path / "threads", **options)
            for theme in ("light", "dark")
        ]
    assert [run.result().returncode for run in runs] == [0, 0]
    assert all(thread.result().files for thread in threads)
    assert (
        read_directory(shared_directory)
        == read_directory(tmp_path / "threads")
        == read_directory(tmp_path / "serial")
    )


@pytest.mark.parametrize("formats", ["mp4", "gif", "webm", "png", "pdf"])
def test_file_size_limit_is_reported_and_preserves_outputs(cli, process, tmp_path, formats):
    cli("lasso_path", *FAST_OPTIONS, "--format", formats)
    before = read_directory(tmp_path / "output")
    result = process(
        *("lasso_path", *FAST_OPTIONS, "--format", formats, "--seed", 1),
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert read_directory(tmp_path / "output") == before


def test_unwritable_output_directory_is_rejected(cli, tmp_path):
    (tmp_path / "file").touch()
    status, _, stderr = cli("lasso_path", "--out", "file/figures")
    assert status == 2
    assert "Choose another --out" in stderr


@pytest.mark.parametrize(
    ("writer", "is_temporary"),
    [("shrinkage.pipeline.drawing.save_still", True), ("shrinkage.storage.files.shutil.copyfile", False)],
)
def test_enospc_message_distinguishes_temporary_and_output_directories(
    cli, monkeypatch, writer, is_temporary
):
    def raise_enospc(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, raise_enospc)
    status, _, stderr = cli("ridge_trace", *FAST_OPTIONS, "--format", "png")
    assert status == 1
    assert "No space left" in stderr
    assert (f"written to {tempfile.gettempdir()}" in stderr) == is_temporary
    assert ("ridge_trace.png" in stderr) != is_temporary


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_closed_stdout_preserves_stderr_and_exit_status(root, tmp_path, unbuffered):
    def run_with_closed_stdout(*arguments):
        read_fd, write_fd = os.pipe()
        os.close(read_fd)
        with os.fdopen(write_fd, "wb") as pipe:
            result = subprocess.run(
                [sys.executable, root / "render.py", *arguments],
                cwd=tmp_path,
                env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
                stdout=pipe,
                stderr=subprocess.PIPE,
                text=True,
                timeout=120,
            )
        return result.returncode, result.stderr

    assert run_with_closed_stdout("list") == (0, "")
    (tmp_path / "page.md").write_text("It keeps 0<!--= len(lasso.kept) -->.<!-- claim: not lasso.kept -->\n")
    status, stderr = run_with_closed_stdout("sync", "page.md")
    assert status == 1
    assert stderr.startswith("page.md:1: This claim is false")
    assert "pipe" not in stderr


def test_ascii_stdout_escapes_greek_letters(process):
    result = process("list", env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (0, "")
    assert "\\u03bb" in result.stdout


@pytest.mark.parametrize(("scene", "max_points"), [("lasso_path", 250), ("results", 1250)])
def test_coefficient_limit_is_checked_before_fitting(tmp_path, monkeypatch, scene, max_points):
    monkeypatch.setattr(
        "shrinkage.pipeline.studies.Study", lambda *_, **__: pytest.fail("Study was constructed.")
    )
    X = sparse.random_array((30, 200_000), density=0.001, rng=0)
    with pytest.raises(
        UsageError, match=f"200,000 features are over the limit .* --points {max_points} or fewer"
    ):
        render(scene, data=(X, np.arange(30.0)), points=max_points + 1, out=tmp_path)


@pytest.mark.parametrize(("error_code", "expected_status"), [(errno.EINVAL, 0), (errno.EIO, 1)])
def test_windows_closed_pipe_error_is_ignored(tmp_path, monkeypatch, capsys, error_code, expected_status):
    class FailingStream(io.TextIOWrapper):
        def write(self, text):
            raise OSError(error_code, os.strerror(error_code))

    with FailingStream((tmp_path / "stdout").open("wb")) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        assert main(["list"]) == expected_status
    assert bool(capsys.readouterr().err) == bool(expected_status)
