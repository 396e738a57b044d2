import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from shrinkage.cli import main
from shrinkage.pipeline.jobs import plan_targets

ROOT = Path(__file__).parent.parent
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already run on every core


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def draw():
    """`with draw("lasso_path", lang="es") as (page, sweep)` draws a scene without writing files."""
    from shrinkage.pipeline.drawing import draw_scene
    from shrinkage.pipeline.loading import open_job
    from shrinkage.pipeline.studies import StudyCache

    shared_studies = StudyCache()

    @contextmanager
    def draw_target(target, **options):
        (job,) = plan_targets([str(target)], options, print, defaults={"size": "960x540"})
        studies = shared_studies if isinstance(job.settings.data.source, str) else StudyCache()
        with open_job(job, studies) as (context, code), draw_scene(context, code) as page_and_sweep:
            yield page_and_sweep

    return draw_target


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, in an empty directory. Returns (status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)

    def run_cli(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run_cli


@pytest.fixture(scope="session")
def process():
    """Run `python render.py …` in a subprocess."""

    def run_process(*arguments, env=None, **options):
        command = [sys.executable, ROOT / "render.py", *map(str, arguments)]
        return subprocess.run(
            command, env=os.environ | (env or {}), capture_output=True, text=True, timeout=300, **options
        )

    return run_process


@pytest.fixture(scope="module")  # its event loop must be closed before a notebook runs
def browser():
    """Headless Chromium, through Playwright."""
    from playwright.sync_api import sync_playwright

    result = subprocess.run(["sh", ROOT / "scripts/find-chrome.sh"], capture_output=True, text=True)
    program = result.stdout.strip()
    assert program, "There is no Chromium or Chrome; `make test` installs one."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
