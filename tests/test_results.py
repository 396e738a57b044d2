"""The numbers that the chapters print, as scikit-learn 1.9 computes them."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from shrinkage import sklearn_fits
from shrinkage.data.table import Table
from shrinkage.models import Study, wide
from shrinkage.results.summary import compute_results

DATA = load_diabetes(scaled=False)
TABLE = Table(DATA.data, DATA.target, tuple(DATA.feature_names), "progression")
COEFFICIENTS = {
    "ols": [-1.3168, -11.6658, 30.3771, 13.78, -3.3703, -11.348, -8.2464, 10.9008, 21.9997, 3.1359],
    "lasso": [0, -7.8236, 29.7143, 11.3295, 0, -4.6426, -11.4956, 0, 21.3336, 1.4454],
    "ridge": [-0.9629, -10.0054, 27.214, 12.9816, -2.667, -7.773, -9.5603, 7.7096, 19.9997, 4.1791],
    "elastic_net": [-0.8474, -9.8946, 27.2962, 12.8935, -2.4763, -7.6967, -9.6226, 7.4221, 19.9902, 4.0568],
}


def serialize_results(table, **options):
    return json.loads(json.dumps(compute_results(table, Study(table.X, table.y, **options)), allow_nan=False))


@pytest.fixture(scope="module")
def facts():
    return serialize_results(TABLE)


@pytest.mark.parametrize(
    ("name", "score", "error", "norm"),
    [
        ("ols", 0.339034, 3283.68, 45.511),
        ("lasso", 0.362114, 3169.02, 41.029),
        ("ridge", 0.362647, 3166.37, 40.571),
        ("elastic_net", 0.363296, 3163.15, 40.485),
    ],
)
def test_fits(facts, name, score, error, norm):
    model = facts[name]
    assert list(model["coefficients"].values()) == pytest.approx(COEFFICIENTS[name], abs=5e-5)
    rounded = round(model["test_r2"], 6), round(model["test_mse"], 2), round(model["l2_norm"], 3)
    assert rounded == (score, error, norm)
    assert round(model["intercept"], 4) == 151.8075
    rows = np.random.default_rng(0).permutation(442)[353:]
    predicted = TABLE.X[rows] @ list(model["raw_coefficients"].values()) + model["raw_intercept"]
    assert np.mean((TABLE.y[rows] - predicted) ** 2) == pytest.approx(model["test_mse"])


@pytest.mark.parametrize(
    ("name", "ends", "index", "best", "error", "agreement"),
    [
        ("lasso", [0.049141, 49.140964], 27, 2.210573, 2738.5, 1e-8),
        ("ridge", [0.1, 7943.28], 25, 31.622777, 2760.1, 1e-12),
        ("elastic_net", [0.098282, 98.281929], 6, 0.228992, 2759.3, 1e-8),
    ],
)
def test_choices(facts, name, ends, index, best, error, agreement):
    model = facts[name]
    assert model["lambdas"][::49] == pytest.approx(ends, rel=1e-6)
    assert model["lambdas"][index] == model["best_lambda"] == pytest.approx(best, abs=5e-7)
    assert round(model["validation_mse"], 1) == error
    assert model["sklearn_max_difference"] < agreement


def test_lasso_events(facts):
    lasso = facts["lasso"]
    assert facts["rows"] == {"train": 265, "validation": 88, "test": 89, "skipped": 0}
    assert lasso["dropped"] == ["age", "s1", "s4"]
    assert list(lasso["leaves_at"]) == ["s1", "age", "s4", "s6", "s2", "sex", "s3", "bp", "s5", "bmi"]
    knots = [0.19143, 1.04366, 1.58205, 3.74805, 4.45501, 6.53342, 14.57894, 18.30662, 39.92888, 49.14096]
    assert list(lasso["leaves_at"].values()) == pytest.approx(knots, abs=5e-6)
    assert [event["fit"] for event in lasso["events"]] == [10, 22, 25, 31, 32, 35, 41, 42, 48, 49]
    assert any(event["kind"] == "enters" for event in facts["elastic_net"]["events"])


def test_counterexamples_to_common_claims(facts):
    assert facts["ridge"]["longer_than_ols"] == ["s3", "s6"]
    assert "s3" in facts["lasso"]["grows"]
    assert facts["ridge"]["crosses_zero"] == ["age", "sex", "s1", "s2"]
    s3 = np.abs(facts["lasso"]["path"]["s3"])
    assert round(s3.max() - s3[0], 1) == 3.7


def test_sklearn_listings_match_results(facts):
    study = Study(TABLE.X, TABLE.y)
    train, test = study.train, study.test
    lasso = sklearn_fits.sklearn_fit(train.X, train.y, study.lasso.best_lambda)
    assert sklearn_fits.sklearn_score(lasso, test.X, test.y) == pytest.approx(facts["lasso"]["test_r2"])
    ridge = sklearn_fits.sklearn_ridge_cv(train.X, train.y, study.ridge.lambdas)
    assert ridge.alpha_ == facts["ridge"]["cv_lambda"] == pytest.approx(19.952623)


def test_wide_table_without_held_out_rows():
    data = wide()
    facts = serialize_results(
        Table(data.X, data.y, tuple(f"x{j}" for j in range(500)), "y"), split=(100, 0, 0)
    )
    for name in ("lasso", "ridge", "elastic_net"):
        assert facts[name]["test_r2"] is facts[name]["test_mse"] is None
        assert facts[name]["best_lambda"] == facts[name]["cv_lambda"]
        assert facts[name]["sklearn_max_difference"] < 1e-6
