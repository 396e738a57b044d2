"""`decision_boundary` and `separation`, against scikit-learn's logistic regression."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from shrinkage.errors import Unsuitable
from shrinkage.models import simulate_separation
from tests.scenes.helpers import find_by_gid, get_texts, make_table
from tests.sklearn_versions import get_penalty_parameters


def fit_ridge(X, y, lam, weights=None):
    return LogisticRegression(C=1 / lam, tol=1e-12, solver="newton-cholesky").fit(X, y, weights)


def fit_lasso(X, y, lam, weights=None):
    options = {**get_penalty_parameters(1), "solver": "saga", "tol": 1e-9, "max_iter": 10**5}
    return LogisticRegression(C=1 / (len(y) * lam), **options).fit(X, y, weights)


@pytest.fixture
def rare_class_table():
    table = make_table([2, 1.2, 0], row_count=1500)
    table.insert(0, "w", np.resize([1, 3], 1500))
    return table.assign(y=1 * (table.y > table.y.quantile(0.97)))


def check_fields(page, sweep):
    """Compare the drawn boundaries and shades with scikit-learn's probabilities."""
    pair, train, threshold = (
        list(map(page.table.features.index, sweep.features)),
        page.study.train,
        page.facts["threshold"],
    )
    X, scaling = train.columns(pair), page.study.scaling
    weights = None if train.sample_weight is None else train.sample_weight / train.sample_weight.mean()
    for index in 10, sweep.poster:
        sweep.show(index)
        lasso = fit_lasso(X, train.y, sweep.lambdas[index], weights)
        ridge = fit_ridge(X, train.y, page.facts["ridge_lambdas"][index], weights)
        assert sweep.coefficients[index] == pytest.approx(lasso.coef_[0], abs=1e-5)
        assert np.linalg.norm(ridge.coef_) == pytest.approx(np.linalg.norm(lasso.coef_), rel=0.005)
        artists = zip((lasso, ridge), find_by_gid(page, "boundary"), find_by_gid(page, "field"), strict=True)
        for model, boundary, field in artists:
            ends = (boundary.get_xydata() - scaling.center[pair]) / scaling.scale[pair]
            assert model.predict_proba(ends)[:, 1] == pytest.approx(threshold, abs=1e-4)
            rows = page.table.X[train.indices][:, pair]
            band_numbers = np.arange(1, 8) @ [path.contains_points(rows) for path in field.get_paths()]
            log_odds = model.decision_function(X) - np.log(threshold / (1 - threshold))
            assert np.mean(band_numbers == np.clip(np.floor(log_odds) + 4, 0, 7)) > 0.99
    assert np.count_nonzero(lasso.coef_) == 1
    assert np.count_nonzero(ridge.coef_) == 2
    assert page.title_text.endswith(f"only the lasso drops {page.names[pair[np.abs(lasso.coef_).argmin()]]}")


def test_breast_cancer_fields_match_sklearn(draw):
    with draw("decision_boundary") as (page, sweep):
        assert page.facts["threshold"] == 0.5
        check_fields(page, sweep)


def test_rare_class_boundary_is_at_weighted_base_rate(draw, rare_class_table):
    with draw("decision_boundary", data=rare_class_table, weights="w") as (page, sweep):
        train = page.study.train
        assert page.facts["threshold"] == pytest.approx(np.average(train.y, weights=train.sample_weight))
        assert f"P = {page.facts['threshold']:.2g}" in get_texts(page)
        check_fields(page, sweep)


def test_penalty_factor_changes_dropped_feature(draw, rare_class_table):
    options = {"data": rare_class_table, "features": "v0,v1"}
    for extra_options, expected in ({}, "v1"), ({"penalty_factor": "v0=5"}, "v0"):
        with draw("decision_boundary", **options, **extra_options) as (page, _):
            assert page.title_text.endswith(f"drops {expected}")


def test_title_claims_no_drop_outside_lambda_range(draw):
    with draw("decision_boundary", lambda_range=(1e-4, 1e-3)) as (page, sweep):
        assert sweep.coefficients.all()
        assert "drops" not in page.title_text


def test_decision_boundary_rejects_numeric_target(draw):
    with pytest.raises(Unsuitable, match="two classes"), draw("decision_boundary", data="diabetes"):
        pass


def test_separation_curve_matches_sklearn(draw):
    simulation = simulate_separation(seed=4)
    with draw("separation", seed=4) as (page, sweep):
        for index in range(0, len(sweep), 7):
            sweep.show(index)
            model = fit_ridge(simulation.x[:, None], simulation.y, sweep.lambdas[index])
            x, probabilities = find_by_gid(page, "fit")[0].get_data()
            assert sweep.coefficients[index] == pytest.approx(model.coef_[0], rel=1e-3)
            assert probabilities == pytest.approx(model.predict_proba(x[:, None])[:, 1], abs=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_only_separable_coefficient_diverges_on_other_seeds(seed):
    simulation = simulate_separation(9, seed)  # one fit per decade
    half_gap = (simulation.x[simulation.y == 1].min() - simulation.x[simulation.y == 0].max()) / 2
    growth = -np.diff(simulation.path.coefficients[:, 0])
    assert half_gap > 0
    assert (growth > 0).all()
    assert growth[0] == pytest.approx(np.log(10) / half_gap, rel=0.2)  # w is asymptotically log(1/λ) / margin
    assert np.ptp(simulation.overlapping_path.coefficients[:2]) < 1e-3
