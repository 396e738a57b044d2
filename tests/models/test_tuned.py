import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from shrinkage.models import Event, Path, Study, valley, wide

X, y = load_diabetes(return_X_y=True)


def test_path_events_crossings_and_norms():
    path = Path(np.array([1.0, 100, 1000]), np.array([[3.0, -4], [-3, 0], [0, 1]]), np.zeros(3))
    assert path.events == [Event(1, "leaves", 1), Event(0, "leaves", 2), Event(1, "enters", 2)]
    assert path.crossings == [Event(0, "crosses", 1, pytest.approx(10))]
    assert (path.norms(1).tolist(), path.norms(2).tolist()) == ([7, 3, 1], [5, 3, 1])


def test_one_standard_error_on_validation_rows():
    study = Study(X, y)
    lasso, rows = study.lasso, study.validation
    squares = (lasso.path.predict(rows.X) - rows.y) ** 2
    np.testing.assert_allclose(lasso.standard_errors, squares.std(axis=1, ddof=1) / len(rows) ** 0.5)
    limit = lasso.errors.min() + lasso.standard_errors[lasso.least]
    assert lasso.errors[lasso.one_se] <= limit < lasso.errors[lasso.one_se + 1 :].min()


@pytest.mark.parametrize("data", [(X, y), (wide().X, wide().y)])
def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix(data):
    study = Study(*data, points=6)
    Z = study.train.X
    for model, ridge_term in ((study.lasso, 0), (study.ridge, 1), (study.elastic_net, len(Z) / 2)):
        for lam, w, freedom in zip(model.lambdas, model.coefficients, model.degrees_of_freedom, strict=True):
            gram = Z[:, w != 0].T @ Z[:, w != 0]
            hat = np.linalg.solve(gram + ridge_term * lam * np.eye(len(gram)), gram)
            assert freedom == pytest.approx(np.trace(hat))


def test_norm_fractions_are_relative_to_ols():
    study = Study(X, y)
    assert study.ridge.norm_shares[study.ridge.best] == pytest.approx(40.571 / 45.511, abs=1e-4)
    assert study.lasso.norm_shares[[study.lasso.best, -1]] == pytest.approx([87.7855 / 116.1411, 0], abs=1e-4)


@pytest.mark.parametrize(("noise", "is_extended"), [(1.0, False), (1e-4, True)])
def test_grid_extends_only_for_gain_above_one_percent(noise, is_extended):
    rng = np.random.default_rng(3)
    table = rng.standard_normal((400, 4))
    study = Study(table, table @ [3, -2, 2, 1] + noise * rng.standard_normal(400))
    lasso = study.lasso
    assert (lasso.lambdas[-1] / lasso.lambdas[0] > 1001) == is_extended
    reachable = lasso.path_at(np.geomspace(1e-9, 1, 200)).errors(study.validation.X, study.validation.y).min()
    assert lasso.errors.min() <= 1.01 * reachable


def test_beats_least_squares():
    assert Study(X, y).lasso.beats_least_squares
    table = np.random.default_rng(0).standard_normal((100, 3))
    exact = Study(table, table @ [1, 2, 3])
    assert not any(model.beats_least_squares for model in (exact.lasso, exact.ridge, exact.elastic_net))
    # Least squares overfits, so even the smallest λ of a short grid has a lower error.
    lasso = Study(wide().X, wide().y, lambda_range=(0.3, 1)).lasso
    assert (lasso.least, lasso.beats_least_squares) == (0, True)


def test_valley_selects_only_shallow_minimum():
    assert valley(np.array([10.2, 10.1, 10, 10.1, 12, 30, 50])) == slice(0, 4)
    assert valley(np.array([40.0, 20, 10, 20, 50])) is None
    assert valley(np.array([10.0, 11, 30])) is None
