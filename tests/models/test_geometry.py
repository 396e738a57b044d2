import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import load_diabetes

from shrinkage.models import (
    Pair,
    Study,
    compute_mse,
    compute_penalty,
    compute_region_budget,
    exact_lasso,
    exact_ridge,
    outline_reaching,
    region_outline,
)


def test_bmi_and_s6_corner_budget_matches_exact_solvers():
    train = Study(*load_diabetes(return_X_y=True)).train
    X, y = train.X[:, [2, 9]], train.y
    pair = Pair(X, y)
    np.testing.assert_allclose(pair.ols.coefficients, [44.61, 11.38], atol=0.005)
    assert pair.reaching(33.22, 1).coefficients[1] == 0 < pair.reaching(33.24, 1).coefficients[1]
    for budget in (5, 35, 45, 99):
        for ratio, model in ((1, exact_lasso(X, y)), (0, exact_ridge(X, y))):
            fit = pair.reaching(budget, ratio)
            np.testing.assert_allclose(fit.coefficients, model.at_budget(budget).coefficients, atol=1e-8)
            assert pair.loss(fit.coefficients) == pytest.approx(compute_mse(y, fit.predict(X)) / 2)


@pytest.mark.parametrize("ratio", [0, 0.2, 0.5, 0.9, 1])
@pytest.mark.parametrize("separation", [1, 0.01, 0])
def test_optimum_has_minimum_loss_on_boundary(ratio, separation):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X = (rng.standard_normal((20, 1)) + separation * rng.standard_normal((20, 2))) * rng.uniform(-2, 2, 2)
        pair = Pair(X, X @ rng.standard_normal(2) + rng.standard_normal(20))
        budget = rng.uniform(0.05, 0.95) * np.linalg.norm(pair.ols.coefficients)
        w = pair.reaching(budget, ratio).coefficients
        assert compute_penalty(w, ratio) == pytest.approx(compute_region_budget(budget, ratio))
        assert pair.loss(w) <= pair.loss(outline_reaching(budget, ratio, 4001)).min() * (1 + 1e-10)
        assert np.isfinite(pair.contour(w)).all()
        if separation:
            np.testing.assert_allclose(pair.loss(pair.contour(w)), pair.loss(w))


def test_contour_is_invariant_to_eigenvector_signs(monkeypatch):
    X, y = load_diabetes(return_X_y=True)
    pair = Pair(X[:, :2], y)
    expected, eigh = pair.contour(np.zeros(2)), np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: (eigh(matrix)[0], eigh(matrix)[1] * [1, -1]))
    np.testing.assert_allclose(pair.contour(np.zeros(2)), expected)


@pytest.mark.parametrize("ratio", [0, 0.3, 0.8, 1])
def test_elastic_net_constrained_optimum_matches_scipy(ratio):
    rng = np.random.default_rng(1)
    for _ in range(8):
        X = rng.standard_normal((30, 2)) @ rng.standard_normal((2, 2))
        y = X @ rng.uniform(-4, 4, 2) + rng.standard_normal(30)
        pair = Pair(X, y)
        reach = rng.uniform(0.1, 0.9) * np.linalg.norm(pair.ols.coefficients)
        budget = ratio * reach + (1 - ratio) * reach**2 / 2

        # With w as the difference of two non-negative parts, the constraint is smooth.
        def compute_slack(v, budget=budget):
            return budget - ratio * v.sum() - (1 - ratio) * np.sum((v[:2] - v[2:]) ** 2) / 2

        solution = minimize(
            lambda v, X=X, y=y: np.var(y - X @ (v[:2] - v[2:])),
            np.zeros(4),
            bounds=[(0, None)] * 4,
            constraints={"type": "ineq", "fun": compute_slack},
            options={"ftol": 1e-13},
        ).x
        np.testing.assert_allclose(
            pair.constrained(budget, ratio).coefficients, solution[:2] - solution[2:], atol=1e-4
        )
        boundary = region_outline(budget, ratio)
        np.testing.assert_allclose(compute_penalty(boundary, ratio), budget)
        np.testing.assert_allclose(boundary[0], [reach, 0])


def test_corner_budget_is_correct_for_unscaled_features():
    rng = np.random.default_rng(2)
    for _ in range(30):
        X = rng.standard_normal((20, 2)) @ rng.standard_normal((2, 2)) * 10 ** rng.uniform(-1, 1, 2)
        pair = Pair(X, X @ rng.standard_normal(2) + rng.standard_normal(20))
        reach, zero_index = pair.corner
        assert pair.reaching(0.999 * reach, 1).coefficients[zero_index] == 0
        assert pair.reaching(1.001 * reach, 1).coefficients[zero_index] != 0
