"""`--watch`, as a real process that is sent real edits."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

SCENE = """
from pathlib import Path
from helper import TITLE

def still(page):
    page.title(TITLE + Path(".suffix").read_text())
"""


@pytest.fixture
def start_watching(root, tmp_path):
    """Start a watcher in `tmp_path`, and return a function that waits for its next build's output."""
    processes = []

    def start_process(*arguments):
        command = [sys.executable, root / "render.py", *arguments, "--watch"]
        process = subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        processes.append(process)

        def read_build_output():
            lines = []
            while "Watching for changes" not in (line := process.stdout.readline()):
                assert line, "".join(lines)
                lines.append(line)
            return "".join(lines)

        return lambda: executor.submit(read_build_output).result(timeout=120)

    with ThreadPoolExecutor(1) as executor:
        yield start_process
        for process in processes:
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 130
            process.stdout.close()


def replace_file(path, text):
    """Save as many editors do."""
    path.with_name(".swap").write_text(text)
    path.with_name(".swap").replace(path)


def test_table_and_settings_edits_give_the_bytes_of_a_cold_run(start_watching, process, root, tmp_path):
    table = tmp_path / "houses.csv"
    shutil.copy(root / "houses.csv", table)
    arguments = [
        "lasso_path",
        "--data",
        "houses.csv",
        "--target",
        "price",
        "--size",
        "480x270",
        "--points",
        "6",
    ]
    arguments += ["--format", "mp4,gif,png,pdf"]
    wait_for_build = start_watching(*arguments)
    assert "lasso_path.houses.mp4" in wait_for_build()
    before = (tmp_path / "output/lasso_path.houses.png").read_bytes()
    replace_file(table, "".join(table.read_text().splitlines(keepends=True)[:70]))
    assert "lasso_path.houses.mp4" in wait_for_build()
    replace_file(tmp_path / "shrinkage.toml", "seed = 3\n")
    assert "lasso_path.houses.mp4" in wait_for_build()

    assert process(*arguments, "--out", "cold", cwd=tmp_path).returncode == 0
    watched, cold = (
        {file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in ("output", "cold")
    )
    assert watched == cold
    assert watched["lasso_path.houses.png"] != before


def test_scene_errors_are_reported_and_watching_continues(start_watching, tmp_path):
    (tmp_path / "helper.py").write_text("TITLE = 'first'")
    (tmp_path / ".suffix").write_text("")
    wait_for_build = start_watching("scenes/custom.py", "--format", "png", "--size", "320x180")
    assert "scenes/custom.py" in wait_for_build()

    def save_and_wait(name, text, expected):
        replace_file(tmp_path / name, text)
        assert expected in wait_for_build()

    (tmp_path / "staged").mkdir()
    assert "error" in wait_for_build()
    (tmp_path / "helper.py").rename(tmp_path / "staged/helper.py")
    (tmp_path / "staged/custom.py").write_text(SCENE)
    (tmp_path / "staged").rename(tmp_path / "scenes")
    while "custom.png" not in wait_for_build():
        pass
    save_and_wait("scenes/helper.py", "TITLE = missing", "NameError")
    save_and_wait("scenes/helper.py", "TITLE = 'second'", "custom.png")
    save_and_wait(".suffix", " title", "custom.png")
    assert '"second title"' in (tmp_path / "output/custom.json").read_text()
    save_and_wait("scenes/custom.py", "def still(page)", "line 1")


def test_solver_edit_triggers_a_build(start_watching, tmp_path):
    source = "import numpy as np\n"
    source += "def fit(X, y, lam):\n    return np.linalg.solve(X.T @ X + {} * np.eye(10), X.T @ y)"
    (tmp_path / "solver.py").write_text(source.format("2 * lam"))
    wait_for_build = start_watching("ridge_trace", "--solver", "ridge=solver.py:fit", "--format", "json")
    assert "not optimal" in wait_for_build()
    replace_file(tmp_path / "solver.py", source.format("lam"))
    assert "ridge_trace.json" in wait_for_build()


def test_watch_rejects_several_processes(cli):
    status, _, stderr = cli("lasso_path", "--watch", "--jobs", 2)
    assert (status, "--jobs 2" in stderr) == (2, True)
