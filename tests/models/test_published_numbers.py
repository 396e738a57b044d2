"""Figures that the chapters print about the data and the printed code."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from shrinkage import models
from shrinkage.models import textbook


def test_s1_and_s2_correlate():
    X, _ = load_diabetes(return_X_y=True)
    assert models.Problem(X, X[:, 5]).correlations[4] == pytest.approx(0.897, abs=5e-4)


@pytest.mark.parametrize(("lam", "sweeps"), [(0.05, 59), (10, 6)])
def test_descent_sweep_count_on_s2_and_s1(lam, sweeps):
    train = models.Study(*load_diabetes(return_X_y=True)).train
    X = train.X[:, [5, 4]]
    textbook.coordinate_descent(X, train.y, lam, n_iters=sweeps, tol=1e-4)
    with pytest.raises(RuntimeError, match="no convergence"):
        textbook.coordinate_descent(X, train.y, lam, n_iters=sweeps - 1, tol=1e-4)


def test_lasso_support_recovery_rate_on_toy():
    def is_support_recovered(data):
        X = models.standard_scaling(data.X).apply(data.X)
        return np.array_equal(models.lasso_path(X, data.y, [0.3]).coefficients[0] != 0, data.truth != 0)

    assert sum(is_support_recovered(models.toy(seed)) for seed in range(200)) >= 191


def test_validation_finds_every_true_feature_of_wide():
    data = models.wide()
    lasso = models.Study(data.X, data.y).lasso
    assert 0 < lasso.best < 49
    assert np.array_equal(np.sign(lasso.best_fit.coefficients[24::50]), np.sign(data.truth[24::50]))
