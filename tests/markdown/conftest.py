from pathlib import Path

import numpy as np
import pytest

import shrinkage
from shrinkage.pipeline import runner

TINY_SCENE = '''"""A title and nothing else."""

READS = []


def still(page):
    page.title("Tiny")
    page.describe(f"{len(page.table.features)} features")
'''


@pytest.fixture
def write_file(tmp_path):
    """A function that writes exact bytes to a path relative to `tmp_path`, and returns the path."""

    def write_content(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_content


@pytest.fixture
def tiny_scene(write_file):
    """A minimal still scene, saved as tiny.py."""
    return write_file("tiny.py", TINY_SCENE)


@pytest.fixture
def write_table(write_file):
    """A function that writes a 40-row CSV file with the columns a, b, … and price."""

    def write_csv(name="houses.csv", features=3, seed=0):
        X = np.random.default_rng(seed).normal(size=(40, features + 1))
        X[:, -1] += 3 * X[:, 0]
        rows = [[*"abcdefg"[:features], "price"], *X.round(3).astype(str)]
        return write_file(name, "".join(",".join(row) + "\n" for row in rows))

    return write_csv


@pytest.fixture
def snapshot_files(tmp_path):
    """A function that returns the inode, modification time and bytes of every file under `tmp_path`."""

    def take_snapshot():
        return {
            path: path.is_file() and (path.stat().st_ino, path.stat().st_mtime_ns, path.read_bytes())
            for path in Path(tmp_path).rglob("*")
        }

    return take_snapshot


@pytest.fixture
def rendered_stems(monkeypatch):
    """The stem of each job that is fitted or rendered in this process."""
    stems, produce = [], runner._render_job
    monkeypatch.setattr(
        runner,
        "_render_job",
        lambda job, *args, **kwargs: stems.append(job.stem) or produce(job, *args, **kwargs),
    )
    return stems


@pytest.fixture(scope="session")
def default_results_file(tmp_path_factory):
    return shrinkage.render("results", out=tmp_path_factory.mktemp("results")).files[-1]


@pytest.fixture
def results_file(default_results_file, write_file):
    """A precomputed results.json, so that pages in `tmp_path` need no fit."""
    return write_file("figures/results.json", default_results_file.read_bytes())
