"""`assert_matches_baseline`, called from a user's test file."""

import os
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest

from shrinkage.errors import UsageError
from shrinkage.testing import assert_matches_baseline


def test_assertion_records_and_compares_baseline_beside_test_file(edit_scene, tmp_path, monkeypatch):
    test = tmp_path / "test_figures.py"
    test.write_text(
        "from shrinkage.testing import assert_matches_baseline\n"
        "assert_matches_baseline('tiny.py', lang='es', data=TABLE)\n"
    )
    (tmp_path / "working_directory").mkdir()
    monkeypatch.chdir(tmp_path / "working_directory")
    monkeypatch.delenv("SHRINKAGE_APPROVE", raising=False)
    X = np.random.default_rng(0).normal(size=(40, 3))

    def run_test():
        runpy.run_path(str(test), {"TABLE": (X, X.sum(axis=1))})

    with pytest.raises(AssertionError, match=r"(?s)no baseline found.*SHRINKAGE_APPROVE=1"):
        run_test()
    with monkeypatch.context() as patch:
        patch.setenv("SHRINKAGE_APPROVE", "1")
        with pytest.raises(AssertionError, match=r"Recorded tiny\.data\.es"):
            run_test()
        run_test()
    assert (tmp_path / "baselines" / "tiny.data.es" / "baseline.json").is_file()
    run_test()
    edit_scene("2.5, 1, 0]", "2.8, 1, 0]")
    with pytest.raises(AssertionError, match=r"tiny\.data\.es, frame 1 \(λ = 2\.00\): text “2\.5” → “2\.8”"):
        run_test()
    assert "“2.8”" in (tmp_path / "working_directory/output/tiny.data.es.comparison.html").read_text(
        encoding="utf-8"
    )


def test_unknown_option_is_rejected():
    with pytest.raises(UsageError, match="Did you mean 'lang'"):
        assert_matches_baseline("lasso_path", langs="es")


CASES = """
import pytest
from shrinkage.testing import assert_matches_baseline

@pytest.mark.parametrize("options", [{"seed": 1}, {}, {"seed": 2}])
def test_cases(options):
    assert_matches_baseline("dot.py", **options)
"""


def test_option_variants_get_separate_baselines(tmp_path, root):
    shutil.copy(root / "tests/pipeline/first_release/dot.py", tmp_path)
    (tmp_path / "test_cases.py").write_text(CASES)
    for approve, summary in ("1", "3 failed"), ("", "3 passed"):
        environment = os.environ | {"SHRINKAGE_APPROVE": approve, "PYTHONPATH": str(root)}
        command = [sys.executable, "-m", "pytest", "-q"]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert summary in result.stdout, result.stdout
    assert sorted(file.name for file in (tmp_path / "baselines").iterdir()) == [
        "dot",
        "dot.seed_1",
        "dot.seed_2",
    ]


def test_unsuffixed_baseline_is_reused(root, tmp_path):
    version_1_directory = root / "tests/visual/version_1"
    assert_matches_baseline(
        version_1_directory / "tiny.py", baseline=version_1_directory, size="320x180", seed=0, out=tmp_path
    )


def test_baseline_name_collision_is_rejected(edit_scene, tmp_path, monkeypatch):
    def run_test(test, seed):
        monkeypatch.setenv("PYTEST_CURRENT_TEST", f"{test} (call)")
        X = np.random.default_rng(seed).normal(size=(40, 3))
        assert_matches_baseline(tmp_path / "tiny.py", baseline=tmp_path, data=(X, X[:, 0]), out=tmp_path)

    with pytest.raises(AssertionError, match="no baseline found"):
        run_test("test_one", 1)
    with pytest.raises(UsageError, match=r"test_one uses the baseline 'tiny\.data'.*name="):
        run_test("test_two", 2)
