import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from shrinkage.data import load_table
from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions


def test_diabetes_matches_scikit_learn():
    table, reference = load_table(DataOptions()), load_diabetes(scaled=False)
    np.testing.assert_allclose(table.X, reference.data, rtol=1e-15)
    np.testing.assert_array_equal(table.y, reference.target)
    assert (table.features, table.target) == (tuple(reference.feature_names), "progression")


@pytest.mark.parametrize(
    ("name", "shape"), [("toy", (120, 12)), ("wide", (100, 500)), ("grouped", (200, 10))]
)
def test_synthetic_table_shapes_and_names(name, shape):
    table = load_table(DataOptions(name))
    assert table.X.shape == shape
    assert (table.features[0], table.features[-1], table.target) == ("x1", f"x{shape[1]}", "y")


def test_built_in_data_imports_no_heavy_modules():
    script = (
        "import sys; from shrinkage.data import load_table; from shrinkage.settings.data import *;"
        "[load_table(DataOptions(name)) for name in BUILT_IN_DATA];"
        "print([name for name in ('pandas', 'chardet', 'sklearn') if name in sys.modules]);"
        "print(*sorted(name for name in sys.modules if name.startswith('shrinkage.data.')))"
    )
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True
    )
    heavy_modules, *data_modules = process.stdout.decode().split()
    assert heavy_modules == "[]"
    assert data_modules == [
        f"shrinkage.data.{name}" for name in ("classes", "column_names", "keywords", "load", "table")
    ]


def test_column_selection_ignores_case_and_whitespace():
    table = load_table(DataOptions(target=" BMI", features=("s1", "AGE", "sex"), drop=("sex",)))
    assert (table.features, table.target) == (("age", "s1"), "bmi")
    assert (*table.X[0], table.y[0]) == (59, 157, 32.1)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"features": ("bmii",)}, "Did you mean 'bmi'"),
        ({"drop": ("progression",)}, "is the target"),
        ({"features": ("bp",), "drop": ("bp",)}, "No feature column remains"),
    ],
)
def test_invalid_column_selection_is_rejected(options, expected_message):
    with pytest.raises(UsageError, match=expected_message):
        load_table(DataOptions(**options))
