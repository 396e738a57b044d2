"""The three-feature geometry and the twin simulation, compared with SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import ElasticNet, Ridge

from shrinkage.models import (
    Problem,
    Triple,
    TwinSimulation,
    UnavailableError,
    compute_boundary_points,
    compute_penalty,
    compute_region_budget,
    select_feature_triple,
)


def make_regression_data(seed, feature_count=3):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(60, feature_count)) + 0.7 * rng.normal(size=(60, 1))) * rng.uniform(
        0.5, 2, feature_count
    ) + 3
    return X, X @ rng.normal(size=feature_count) + rng.normal(size=60)


def compute_loss(X, y, w):
    return np.var(y - X @ w) / 2


@pytest.mark.parametrize("seed", range(6))
def test_constrained_solutions_match_scipy(seed):
    X, y = make_regression_data(seed)
    triple, solver_options = Triple(X, y), {"method": "SLSQP", "tol": 1e-13, "options": {"maxiter": 500}}
    for fraction in 0.15, 0.5, 0.85, 1.2:
        t = fraction * np.linalg.norm(triple.ols)
        constraint = {"type": "ineq", "fun": lambda w, t=t: t**2 - w @ w}
        expected = minimize(
            lambda w: compute_loss(X, y, w), np.zeros(3), constraints=constraint, **solver_options
        ).x
        np.testing.assert_allclose(triple.solve_l2_constrained(t), expected, atol=1e-5)

        t = fraction * np.abs(triple.ols).sum()
        constraint = {"type": "ineq", "fun": lambda v, t=t: t - v.sum()}  # w is split into non-negative parts
        v = minimize(
            lambda v: compute_loss(X, y, v[:3] - v[3:]),
            np.zeros(6),
            bounds=[(0, None)] * 6,
            constraints=constraint,
            **solver_options,
        ).x
        np.testing.assert_allclose(w := triple.solve_l1_constrained(t), v[:3] - v[3:], atol=1e-5)
        assert list(w == 0) == list(np.abs(v[:3] - v[3:]) < 1e-7)


def test_loss_is_constant_on_ellipsoid():
    X, y = make_regression_data(0)
    triple, directions = Triple(X, y), np.random.default_rng(0).normal(size=(20, 3))
    w = triple.solve_l1_constrained(0.5)
    points = (
        triple.ols + directions / np.linalg.norm(directions, axis=1)[:, None] @ triple.compute_ellipsoid(w).T
    )
    np.testing.assert_allclose([compute_loss(X, y, point) for point in points], compute_loss(X, y, w))


@pytest.mark.parametrize("l1_ratio", [0, 0.3, 1])
def test_boundary_points_have_penalty_equal_to_budget(l1_ratio):
    directions = np.random.default_rng(0).normal(size=(20, 3))
    points = compute_boundary_points(directions / np.linalg.norm(directions, axis=1)[:, None], 2.5, l1_ratio)
    np.testing.assert_allclose(compute_penalty(points, l1_ratio), compute_region_budget(2.5, l1_ratio))


@pytest.mark.parametrize("seed", range(6))
def test_selected_triple_is_in_reverse_exit_order(seed):
    X, y = make_regression_data(seed, 9)
    triple = Triple(X[:, select_feature_triple(Problem(X, y))], y)
    assert [feature for feature, _ in triple.exit_budgets] == [2, 1, 0]
    for feature, budget in triple.exit_budgets[:2]:
        assert (
            triple.solve_l1_constrained(0.999 * budget)[feature]
            == 0
            != triple.solve_l1_constrained(1.001 * budget)[feature]
        )


def test_duplicate_and_tied_features_are_rejected():
    X, y = make_regression_data(0)
    orthonormal = np.linalg.qr(X - X.mean(axis=0)).Q
    for columns, target in (X[:, [0, 1, 1]], y), (orthonormal, orthonormal.sum(axis=1)):
        with pytest.raises(UnavailableError, match="--features"):
            select_feature_triple(Problem(columns, target))


@pytest.mark.parametrize("draw_index", [0, 2.4, 7.5])
def test_twin_fits_match_sklearn(draw_index):
    simulation = TwinSimulation()
    y = simulation.compute_target(draw_index)
    np.testing.assert_allclose(
        simulation.fit_draw(draw_index, 0),
        Ridge(len(y) * simulation.lam).fit(simulation.X, y).coef_,
        atol=1e-9,
    )
    for ratio in 0.5, 1:
        reference = ElasticNet(simulation.lam, l1_ratio=ratio, tol=1e-14, max_iter=10**6).fit(simulation.X, y)
        np.testing.assert_allclose(simulation.fit_draw(draw_index, ratio), reference.coef_, atol=1e-6)


def test_twin_selection_pattern_holds_across_seeds():
    simulations = [TwinSimulation(seed) for seed in range(12)]
    lasso, ridge, net = (
        np.vstack([simulation.fit_all_draws(ratio) for simulation in simulations]) for ratio in (1, 0, 0.5)
    )
    assert np.mean(lasso[:, :2].all(axis=1)) < 0.5
    assert ridge.all()
    assert net[:, :2].all()
    assert np.mean(net[:, 2:] == 0) > 0.9
    assert simulations[0].correlation == pytest.approx(np.corrcoef(simulations[0].X.T)[0, 1])
