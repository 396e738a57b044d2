"""The batched homotopy, which is used above 512 features."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import lars_path

from shrinkage.models import exact_lasso


def make_regression(rows, features, correlation, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features)) + correlation * rng.standard_normal((rows, 1))
    return X, X[:, :30] @ rng.standard_normal(30) + rng.standard_normal(rows)


@pytest.mark.parametrize("shape", [(700, 530, 0), (300, 600, 2), (120, 2000, 0.5)])
def test_knots_match_lars(shape):
    X, y = make_regression(*shape)
    lasso = exact_lasso(X, y)
    low = lasso.problem.lambda_max / 2000
    expected = lars_path(X - X.mean(axis=0), y - y.mean(), method="lasso", alpha_min=low, max_iter=10**4)[0]
    # LARS treats a λ within single precision of alpha_min as alpha_min.
    actual = [knot.lam for knot in lasso.knots(low + 2e-7)]
    np.testing.assert_allclose(actual, expected[expected >= low + 2e-7][::-1], rtol=1e-7)


@pytest.mark.parametrize("kind", ["copies", "near copies", "sparse"])
def test_homotopy_completes_on_degenerate_columns(kind):
    X, y = make_regression(150, 300, 1)
    if kind == "sparse":
        X = sparse.random_array((150, 900), density=0.01, format="csc", rng=0).ceil()
    else:
        X = np.hstack([X, -X + (kind == "near copies") * 1e-7 * make_regression(150, 300, 0, seed=1)[0]])
    lasso = exact_lasso(X, y)
    lambda_max = lasso.problem.lambda_max
    assert lasso.knots()[0].lam < lambda_max / 100
    path = lasso.fit_path(np.geomspace(lambda_max / 1000, lambda_max, 12))
    for lam, w, b in zip(path.lambdas, path.coefficients, path.intercepts, strict=True):
        negative_gradient = X.T @ (y - X @ w - b) / len(y)
        assert np.abs(negative_gradient).max() <= lam + 1e-8
        np.testing.assert_allclose(negative_gradient[w != 0], lam * np.sign(w[w != 0]), atol=1e-8)
