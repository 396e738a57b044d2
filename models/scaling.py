"""Feature scaling, so that a penalty applies equally to every feature."""

from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .fits import Array, Fit, Matrix, split_into_blocks
from .sparse import is_sparse, to_dense
from .validation import require_finite, validate_matrix


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map x → (x − center) / scale, for each feature.

    Attributes
    ----------
    center, scale : ndarray of shape (n_features,)
    """

    center: Array
    scale: Array

    def apply(self, X: Matrix) -> Matrix:
        """Return a scaled copy of `X`. A sparse matrix becomes a `ShiftedSparse`."""
        X = validate_matrix(X)
        if is_sparse(X):
            return X.rescale(self.center, self.scale)
        scaled = X - self.center
        scaled /= self.scale
        return scaled

    def to_raw(self, fit: Fit) -> Fit:
        """Convert `fit`, whose coefficients are for scaled features, to the unscaled features' units."""
        coefficients = fit.coefficients / self.scale
        return Fit(coefficients, fit.intercept - float(coefficients @ self.center), fit.loss)


def standard_scaling(X: Matrix, sample_weight: Array | None = None) -> Scaling:
    """Compute the scaling by mean and population standard deviation.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
    sample_weight : ndarray of shape (n_rows,), optional

    Returns
    -------
    Scaling
        It maps a constant column to zeros.
    """
    mean, sd = compute_mean_and_sd(validate_matrix(X), sample_weight)
    return Scaling(mean, _replace_zero_scales(sd, mean))


def robust_scaling(X: Matrix) -> Scaling:
    """Compute the scaling by median and interquartile range.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)

    Returns
    -------
    Scaling
        Where a column's quartiles are equal, its scale is its standard deviation.
    """
    X = validate_matrix(X)
    mean, sd = compute_mean_and_sd(X)
    step = max(1, 2**20 // X.shape[0])
    low, median, high = np.hstack(
        [np.percentile(to_dense(X[:, j : j + step]), [25, 50, 75], axis=0) for j in range(0, len(sd), step)]
    )
    return Scaling(median, np.where((high > low) & (sd > 0), high - low, _replace_zero_scales(sd, mean)))


def _replace_zero_scales(sd: Array, mean: Array) -> Array:
    # Dividing a constant by its magnitude keeps its rounding errors negligible, however large it is.
    return np.where(sd > 0, sd, np.maximum(np.abs(mean), 1))


def compute_mean_and_sd(X: Matrix, sample_weight: Array | None = None) -> tuple[Array, Array]:
    """Return each column's weighted mean and standard deviation, which is exactly 0 for a constant."""
    n, p = X.shape
    weights = None if sample_weight is None else sample_weight / sample_weight.mean()
    with np.errstate(invalid="ignore", over="ignore"):
        if is_sparse(X):
            mean, variance = X.compute_moments(weights)
        else:
            origin = estimate_column_medians(X) if weights is None else X[weights.argmax()]
            sums, squares = np.zeros((2, p))
            for rows in split_into_blocks(n, p):
                block = X[rows] - origin
                weighted = block if weights is None else block * weights[rows, None]
                sums += weighted.sum(axis=0)
                squares += np.einsum("ij,ij->j", weighted, block)
            mean, variance = origin + sums / n, squares / n - (sums / n) ** 2
    return mean, compute_checked_sd(X, mean, variance)


def compute_column_ranges(X: Matrix) -> tuple[Array, Array]:
    """Return each column's minimum and maximum."""
    if not is_sparse(X):
        return X.min(axis=0), X.max(axis=0)
    low, high = X.matrix.min(axis=0), X.matrix.max(axis=0)
    return low.toarray().ravel() - X.shift, high.toarray().ravel() - X.shift


def estimate_column_medians(X: Array) -> Array:
    """Return the medians of a few rows. Sums of squares about them keep their precision for a large mean."""
    sample = X[:: max(1, len(X) // 8)]
    return np.asarray(np.sort(sample, axis=0)[len(sample) // 2])


def compute_checked_sd(X: Matrix, mean: Array, variance: Array) -> Array:
    """Return √`variance`, or 0 where it is within the rounding of `mean`. Raises if it is not finite."""
    if not np.isfinite(variance).all():
        require_finite(X, "X")
        raise InputError(
            "X or y contains values whose squares overflow (above about 1e150). Rescale the data."
        )
    sd = np.sqrt(np.maximum(variance, 0))
    return np.where(sd > 2 * np.finfo(float).eps * np.abs(mean), sd, 0)
