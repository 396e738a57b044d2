"""The code that the chapters print. Each region needs only NumPy and the regions above it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Narrow lines and tight regions suit the printed page.
# fmt: off


# region: predict
def predict(X: Array, w: Array, b: float) -> Array:
    """A weighted sum of each row's features, plus the intercept."""
    return X @ w + b
# endregion


# region: r2
def r2_score(X: Array, y: Array, w: Array, b: float) -> float:
    """The share of the variation in y that the model explains."""
    unexplained = np.sum((y - predict(X, w, b)) ** 2)
    total = np.sum((y - y.mean()) ** 2)
    return float(1 - unexplained / total)
# endregion


# region: standardize
def standardize(
    X: Array, mu: Array | None = None, sd: Array | None = None
) -> tuple[Array, Array, Array]:
    """Scale each column. For new rows, pass the training mu and sd."""
    if mu is None:
        mu = X.mean(axis=0)
    if sd is None:
        varies = X.max(axis=0) > X.min(axis=0)
        sd = np.where(varies, X.std(axis=0), 1.0)
    return (X - mu) / sd, mu, sd
# endregion


# region: objective
def lasso_objective(X: Array, y: Array, w: Array, b: float, lam: float) -> float:
    """RSS/(2n) + λ‖w‖₁. The intercept is not penalised."""
    rss = np.sum((y - predict(X, w, b)) ** 2)
    return float(rss / (2 * len(y)) + lam * np.sum(np.abs(w)))
# endregion


# region: soft_threshold
def soft_threshold(z: float | Array, lam: float) -> Array:
    """Move z towards zero by lam, and no further."""
    return np.maximum(z - lam, 0.0) + np.minimum(z + lam, 0.0)
# endregion


# region: coordinate_descent
def coordinate_updates(
    X: Array, y: Array, lam: float, start: Array | None = None
) -> Iterator[tuple[int, Array]]:
    """Give each weight in turn its best value, for ever. Yield j and w."""
    n, p = X.shape
    X, y = X - X.mean(axis=0), y - y.mean()  # centring removes the intercept
    variance = X.var(axis=0)
    w = np.zeros(p) if start is None else start.copy()
    fit = X @ w
    while True:
        for j in range(p):
            # What feature j would have to explain if its weight were zero.
            z = X[:, j] @ (y - fit) / n + variance[j] * w[j]
            # A z that passes lam only by rounding still gives exactly zero.
            keep = abs(z) > lam * (1 + 1e-12) and variance[j] > 0
            best = soft_threshold(z, lam) / variance[j] if keep else 0.0
            fit += X[:, j] * (best - w[j])
            w[j] = best
            yield j, w.copy()


def coordinate_descent(
    X: Array,
    y: Array,
    lam: float,
    n_iters: int = 10_000,
    tol: float = 1e-8,
    start: Array | None = None,
) -> tuple[Array, float]:
    """Fit the lasso: sweep until no weight moves by tol."""
    updates = coordinate_updates(X, y, lam, start)
    w = np.zeros(X.shape[1]) if start is None else start
    for _ in range(n_iters):
        before = w
        for _ in range(len(w)):
            _, w = next(updates)
        if np.max(np.abs(w - before)) < tol:
            return w, float(y.mean() - X.mean(axis=0) @ w)
    raise RuntimeError(f"no convergence in {n_iters:,} sweeps at λ = {lam:g}")
# endregion


# region: ridge_objective
def ridge_objective(X: Array, y: Array, w: Array, b: float, lam: float) -> float:
    """RSS + λ‖w‖₂². The intercept is not penalised."""
    rss = np.sum((y - predict(X, w, b)) ** 2)
    return float(rss + lam * np.sum(w**2))
# endregion


# region: ridge_closed_form
def ridge_closed_form(X: Array, y: Array, lam: float) -> tuple[Array, float]:
    """Solve the normal equation with λ added to its diagonal."""
    mu = X.mean(axis=0)
    X = X - mu  # centring removes the intercept
    identity = np.eye(X.shape[1])
    w = np.linalg.solve(X.T @ X + lam * identity, X.T @ (y - y.mean()))
    return w, float(y.mean() - mu @ w)
# endregion


# region: coef_path
def coefficient_path(X: Array, y: Array, lambdas: Array) -> Array:
    """Ridge's weights, a row for each λ."""
    return np.array([ridge_closed_form(X, y, lam)[0] for lam in lambdas])
# endregion
