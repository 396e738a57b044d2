import shutil
from pathlib import Path

import pytest

from shrinkage.cli import main


@pytest.fixture(scope="session")
def lasso_baseline(tmp_path_factory):
    """A baseline directory with `lasso_path`, approved with the default settings."""
    directory = tmp_path_factory.mktemp("baselines")
    assert main(["approve", "lasso_path", "--baseline", str(directory)]) == 0
    return directory


@pytest.fixture
def edit_scene(tmp_path):
    """Copy the sweep `tiny.py` to `tmp_path`. `edit_scene(old, new)` replaces text in its source."""
    file = Path(shutil.copy(Path(__file__).parent / "version_1" / "tiny.py", tmp_path))

    def replace_source(old, new):
        code = file.read_text(encoding="utf-8")
        assert old in code
        file.write_text(code.replace(old, new), encoding="utf-8")

    return replace_source


@pytest.fixture
def take_snapshot():
    """`take_snapshot(directory)` maps each file under `directory` to its bytes and mtime."""
    return lambda directory: {
        file: (file.read_bytes(), file.stat().st_mtime_ns)
        for file in Path(directory).rglob("*")
        if file.is_file()
    }
