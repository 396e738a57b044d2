"""The solvers against the optimality conditions, recomputed here from the rows, and scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.datasets import load_diabetes

from shrinkage import models
from shrinkage.models import InputError, elastic_net_path, exact_lasso, lasso_path, ols, ridge_path

PATHS = [lasso_path, elastic_net_path, ridge_path]
KINDS = ["plain", "correlated", "copies", "near copies", "ties", "units", "far from zero", "constant"]


def assert_optimal(X, y, path, l1, l2):
    centered = X - X.mean(axis=0)
    centered -= centered.mean(axis=0)
    w, lam = path.coefficients, path.lambdas[:, None]
    negative_gradient = (y - y.mean() - w @ centered.T) @ centered / len(y) - lam * l2 * w
    violations = np.where(
        w == 0, np.abs(negative_gradient) - lam * l1, np.abs(negative_gradient - lam * l1 * np.sign(w))
    )
    assert (violations <= 1e-10 * centered.std(axis=0) * y.std()).all()
    np.testing.assert_allclose(path.intercepts, y.mean() - w @ X.mean(axis=0), rtol=1e-7, atol=1e-7 * y.std())


def make_problem(kind, seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(6, 50), rng.integers(4, 60)
    X = rng.standard_normal((n, p))
    if kind == "correlated":
        X += 10 * rng.standard_normal((n, 1))
    elif kind.endswith("copies"):
        noise = 10.0 ** -rng.integers(3, 13) * (kind != "copies")
        X[:, p - p // 2 :] = X[:, : p // 2] + noise * rng.standard_normal((n, p // 2))
    elif kind == "ties":
        X = (X > 0.8) * 1.0
        X[0, 0], X[1, 0] = 0, 1
    y = X[:, :3] @ [3, -2, 1] + (0 if kind == "ties" else rng.standard_normal(n))
    if kind == "units":
        X[:, seed % p] *= 10.0 ** rng.choice([-12, 6, 12])
        y *= 10.0 ** rng.choice([-12, 0, 9])
    elif kind == "far from zero":
        X, y = X + 1e5, y + 1e4
    elif kind == "constant":
        X[:, 1], X[:, -1] = 0.1, 0
    return X, y


@pytest.mark.parametrize("kind", KINDS)
def test_every_fit_is_optimal(kind):
    for seed in range(10):
        X, y = make_problem(kind, seed)
        assert_optimal(X, y, ridge_path(X, y), 0, 1 / len(y))
        for ratio in (1, 0.5):
            path = elastic_net_path(X, y, l1_ratio=ratio)
            assert_optimal(X, y, path, ratio, 1 - ratio)
            assert path.counts[-1] == 0 < path.counts[-2]
        grid = y.std() * np.geomspace(1e-4, 1, 12)
        assert_optimal(X, y, lasso_path(X, y, grid), 1, 0)
        active_set = models.ElasticNet(exact_lasso(X, y).problem, 1.0)
        assert_optimal(X, y, active_set.fit_path(grid), 1, 0)


@pytest.mark.parametrize("shape", [(200, 30), (40, 300), (260, 1500)])
def test_sparse_ones_and_zeros_are_optimal(shape):
    rng = np.random.default_rng(1)
    X = (rng.random(shape) < 0.03) * 1.0
    X[:, 5] = 1e6 + rng.standard_normal(shape[0])
    y = X[:, :4] @ [3, -2, 1, 1] + 0.3 * rng.standard_normal(shape[0])
    sparse_X = sparse.csr_array(X)
    assert_optimal(X, y, lasso_path(sparse_X, y), 1, 0)
    assert_optimal(X, y, elastic_net_path(sparse_X, y), 0.5, 0.5)
    assert_optimal(X, y, ridge_path(sparse_X, y), 0, 1 / len(y))
    assert (sparse_X.toarray() == X).all()


def test_200_000_sparse_columns_stay_sparse():
    rng = np.random.default_rng(0)
    X = sparse.random_array((1000, 200_000), density=5e-4, format="csc", rng=rng)
    y = rng.standard_normal(1000)
    lambda_max = np.abs(X.T @ (y - y.mean())).max() / 1000
    tracemalloc.start()
    path = lasso_path(X, y, [lambda_max / 2, lambda_max])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert path.counts[0] > path.counts[1] == 0
    assert np.abs(X.T @ (y - path.fit(0).predict(X))).max() / 1000 == pytest.approx(lambda_max / 2)


@pytest.mark.parametrize("solve", PATHS)
def test_coefficients_are_invariant_to_shifts_and_constants(solve):
    toy = models.toy()
    shifted = solve(np.column_stack([toy.X + 1e3, np.full(120, 0.1)]), toy.y - 500).coefficients
    np.testing.assert_allclose(shifted[:, :-1], solve(toy.X, toy.y).coefficients, atol=1e-9)
    assert not shifted[:, -1].any()


def test_independently_computed_lambda_max_gives_exact_zeros():
    for seed in range(100):
        X, y = make_problem("plain", seed)
        lambda_max = np.abs(X.T @ (y - y.mean())).max() / len(y)
        assert not lasso_path(X, y, [lambda_max]).coefficients.any()
        assert not models.textbook.coordinate_descent(X, y, lambda_max)[0].any()


@pytest.mark.parametrize("solve", PATHS)
@pytest.mark.parametrize("kind", ["plain", "copies", "constant"])
def test_no_penalty_gives_the_minimum_norm_fit(solve, kind):
    for seed in range(8):
        X, y = make_problem(kind, seed)
        X *= np.linspace(1, 20, X.shape[1])
        expected = np.linalg.pinv(X - X.mean(axis=0), rcond=1e-11) @ (y - y.mean())
        np.testing.assert_allclose(solve(X, y, [0, 1]).coefficients[0], expected, atol=1e-8)


def test_ols_is_accurate_on_ill_conditioned_polynomial():
    X = np.arange(21.0)[:, None] ** np.arange(1, 6)
    fit = ols(X, 1 + X.sum(axis=1))
    np.testing.assert_allclose([fit.intercept, *fit.coefficients], 1, rtol=1e-8)


@pytest.mark.parametrize("solve", PATHS)
def test_invalid_input_raises_with_cause(solve):
    X, y = np.random.default_rng(0).random((6, 3)), np.arange(6.0)
    with_nan = X.copy()
    with_nan[4, 1] = np.nan
    for arguments, message in [
        ((with_nan, y), "X contains NaN or infinity at row index 4"),
        ((sparse.csr_array(with_nan), y), "X contains NaN or infinity at row index 4"),
        ((X, np.full(6, np.inf)), "y contains NaN or infinity"),
        ((X, y[:5]), "each of X's 6 rows"),
        ((y, y), "a column per feature"),
        (([["a"]] * 6, y), "only numbers"),
        ((X, y, [1, -1]), "non-negative"),
        ((X, np.full(6, 0.1)), "target is constant"),
        ((np.ones((6, 2)), y), "Every feature is constant"),
    ]:
        with pytest.raises(InputError, match=message):
            solve(*arguments)


def test_unconverged_fit_raises():
    X, y = np.random.default_rng(0).standard_normal((2, 30, 2))
    X[:, 1] = X[:, 0] + 1e-9 * X[:, 1]
    with pytest.raises(models.ConvergenceError, match="near-duplicates"):
        lasso_path(X, y[:, 0], [0])


def test_knots_and_budgets_on_all_diabetes_rows():
    X, y = load_diabetes(return_X_y=True)
    lasso = exact_lasso(X, y)
    knots = lasso.knots()[::-1]
    assert [knot.feature for knot in knots] == [2, 8, 3, 6, 1, 9, 4, 7, 5, 0, 6, 6]
    assert [knot.kind for knot in knots[-2:]] == ["enters", "leaves"]
    alphas = linear_model.lars_path(X, y - y.mean(), method="lasso")[0]
    np.testing.assert_allclose([knot.lam for knot in knots], alphas[:-1], rtol=1e-8)
    for budget in (0, 10, 1500, 3000):
        assert np.abs(lasso.at_budget(budget).coefficients).sum() == pytest.approx(budget)
        ridge = models.exact_ridge(X, y).at_budget(budget / 3)
        assert np.linalg.norm(ridge.coefficients) == pytest.approx(budget / 3)
    np.testing.assert_allclose(lasso.at_budget(1e9).coefficients, ols(X, y).coefficients)


@pytest.mark.parametrize("kind", KINDS)
def test_study_locates_every_event(kind):
    for seed in range(3):
        lasso = models.Study(*make_problem(kind, seed + 20), split=(80, 20, 0), points=15).lasso
        assert lasso.events
        for event in lasso.events:
            assert lasso.lambdas[event.fit - 1] <= event.lam <= lasso.lambdas[event.fit]
            assert (lasso.coefficients[event.fit, event.feature] == 0) == (event.kind == "leaves")


def test_budget_fit_on_near_duplicate_columns():
    for seed in range(100, 106):
        lasso = exact_lasso(*make_problem("near copies", seed))
        assert np.abs(lasso.at_budget(2).coefficients).sum() == pytest.approx(2)


@pytest.mark.parametrize("shape", [(500, 300), (260, 250), (200, 380)])
@pytest.mark.parametrize("common_factor", [0, 2])
def test_elastic_net_is_optimal_with_large_support(shape, common_factor):
    rng = np.random.default_rng(common_factor)
    X = rng.standard_normal(shape) + common_factor * rng.standard_normal((shape[0], 1))
    X[:, -20:] = X[:, :20]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = X[:, :40] @ rng.standard_normal(40) + 3 * rng.standard_normal(len(X))
    path = elastic_net_path(X, y)
    assert path.counts[0] > models.solvers.active_set.LARGE_SUPPORT
    assert_optimal(X, y, path, 0.5, 0.5)
    np.testing.assert_allclose(path.coefficients[:, -20:], path.coefficients[:, :20], atol=1e-7)
    if not common_factor:  # descent takes many seconds on correlated features
        reference = linear_model.ElasticNet(path.lambdas[3], tol=1e-12, max_iter=10**6).fit(X, y)
        np.testing.assert_allclose(path.coefficients[3], reference.coef_, atol=1e-6)
