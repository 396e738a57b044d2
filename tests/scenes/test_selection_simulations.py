"""`prediction_error` and `high_dimensions`, against scikit-learn and closed forms, and on many seeds."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge

from shrinkage.models import TuningConfig, simulate_high_dimensions, simulate_prediction_errors
from tests.scenes.helpers import find_by_gid, get_texts


@pytest.mark.parametrize("is_sparse", [False, True])
def test_decomposition_matches_sklearn_predictions_of_new_rows(is_sparse):
    simulation = simulate_prediction_errors(["ridge", "lasso"], is_sparse, TuningConfig(seed=3))
    new_rows = np.random.default_rng(1).standard_normal((40_000, len(simulation.truth)))
    create_models = {"ols": lambda _: LinearRegression(), "ridge": Ridge, "lasso": Lasso}
    for name, create_model in create_models.items():
        terms = simulation.decompositions[name]
        fits = (
            create_model(terms.parameter).fit(X, y) for X, y in zip(simulation.X, simulation.y, strict=True)
        )
        errors = np.array([fit.predict(new_rows) for fit in fits]) - new_rows @ simulation.truth
        assert terms.error == pytest.approx(1 + np.mean(errors**2), rel=0.02)
        assert terms.variance == pytest.approx(errors.var(axis=0, ddof=1).mean(), rel=0.03)
    n, p = simulation.X.shape[1:]
    assert simulation.decompositions["ols"].error == pytest.approx(
        (1 + 1 / n) * (n - 2) / (n - p - 2), rel=0.15
    )


def test_bars_and_title_show_decomposition(draw):
    with draw("prediction_error") as (page, _):
        assert page.title_text == "Lowest error: ridge if every feature matters, lasso if only 3 do"
        for term, field in ("bias", "squared_bias"), ("variance", "variance"):
            for truth, bars in zip(("dense", "sparse"), find_by_gid(page, term), strict=True):
                methods = page.facts[truth]["methods"].values()
                widths = [np.ptp(path.vertices[:, 0]) for path in bars.get_paths()]
                assert widths == pytest.approx([terms[field] for terms in methods])
                assert f"{min(terms['error'] for terms in methods):.2f}, lowest" in get_texts(page)


def test_title_names_single_winner(draw):
    with draw("prediction_error", methods="ridge") as (page, _):
        assert page.title_text.startswith("Lowest error: ridge, whether")


@pytest.mark.parametrize("seed", range(1, 7))
def test_ridge_wins_dense_and_lasso_wins_sparse_on_other_seeds(seed):
    for is_sparse, expected in (False, "ridge"), (True, "lasso"):
        config = TuningConfig(points=25, seed=seed)
        terms = simulate_prediction_errors(["ridge", "lasso", "pcr", "pls"], is_sparse, config).decompositions
        assert min(terms, key=lambda name: terms[name].error) == expected


def test_high_dimension_errors_match_sklearn(draw):
    simulation = simulate_high_dimensions(12, seed=2)
    grid = np.geomspace(0.03, 1.5, 12)
    (X, validation_X, test_X), (y, validation_y, _) = simulation.X, simulation.y
    new_rows = np.random.default_rng(1).standard_normal((100_000, X.shape[1]))
    with draw("high_dimensions", seed=2, points=12) as (page, sweep):
        facts = page.facts
        for index in 0, 20, sweep.poster, len(sweep) - 1:
            count, lam = facts["feature_counts"][index], facts["lasso_lambdas"][index]
            ols = LinearRegression().fit(X[:, :count], y)
            fits = [Lasso(value, tol=1e-8, max_iter=10**5).fit(X[:, :count], y) for value in grid]
            lasso = max(fits, key=lambda fit: fit.score(validation_X[:, :count], validation_y))
            assert lasso.alpha == pytest.approx(lam)
            assert facts["training_r2"][index] == pytest.approx(ols.score(X[:, :count], y))
            for name, fit in {"lasso": lasso, **({"ols": ols} if count < len(y) else {})}.items():
                expected = 1 + np.mean((fit.predict(new_rows[:, :count]) - new_rows @ facts["truth"]) ** 2)
                assert facts[f"{name}_test_errors"][index] == pytest.approx(expected, rel=0.02)
            if count < len(y):
                sweep.show(index)
                assert find_by_gid(page, "test")[0].get_ydata() == pytest.approx(
                    ols.predict(test_X[:, :count])
                )
        assert facts["ols_test_errors"][-1] is None
        growth = facts["ols_test_errors"][sweep.poster] / facts["ols_test_errors"][0]
        assert float(page.title_text.split()[-1].removesuffix("-fold").replace(",", "")) == pytest.approx(
            growth, rel=0.05
        )


@pytest.mark.parametrize("seed", range(20))
def test_least_squares_diverges_and_lasso_does_not_on_other_seeds(seed):
    simulation = simulate_high_dimensions(10, seed)
    ols, lasso = map(simulation.compute_test_errors, (simulation.ols, simulation.lasso))
    last_unique = np.flatnonzero(np.isfinite(ols))[-1]
    fit = simulation.ols[last_unique]
    assert fit[0] + simulation.X[0] @ fit[1:] == pytest.approx(simulation.y[0])
    assert ols[last_unique] > 3 * ols[0]
    assert lasso.max() < min(4, ols[last_unique])
