"""The normalised least-squares problem that every solver takes.

Columns and target are centred and scaled to unit variance, giving Z and u. The intercept drops out,
one tolerance suits every column, and the loss is ½vᵀGv − cᵀv + ½, with G = ZᵀZ/n and c = Zᵀu/n.
The penalties carry the original units. A solver's v is called *weights*; `Problem.to_path` converts
weights to *coefficients*.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..fits import Array, Indices, Matrix, Path, split_into_blocks
from ..scaling import Scaling, compute_checked_sd, compute_mean_and_sd, estimate_column_medians
from ..sparse import is_sparse, to_dense
from ..validation import validate_data
from .gram import Gram, SparseGram, StoredGram, WideGram

# The documented guarantee is 1e-10; the margin allows for rounding in an independent check.
TOLERANCE = 2e-11
MAX_SPARSE_GRAM_FEATURES = 2000
MAX_STORED_ASPECT_RATIO = 2.5  # features per row


class Problem:
    """A centred and scaled least-squares problem.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n, p)
    y : array-like of shape (n,)
    standardize : bool
        Whether a penalty applies to the coefficients of the standardised columns. Fits are in the units
        of `X` either way.

    Attributes
    ----------
    gram : Gram
        The correlation matrix G of the columns.
    correlations : ndarray of shape (p,)
        The correlation c of each column with `y`.
    mean, scale, varies : ndarray of shape (p,)
        Each column's mean, its standard deviation (1 if it is constant), and whether it is not constant.
    units : ndarray of shape (p,)
        Each column's standard deviation in the units that the penalty applies to.
    """

    gram: Gram
    correlations: Array

    def __init__(self, X: Matrix, y: Array, standardize: bool = False) -> None:
        self.X, y = validate_data(X, y)
        self.n, self.p = self.X.shape
        y_mean, y_sd = compute_mean_and_sd(y[:, None])
        self.y_mean, self.y_scale = float(y_mean[0]), float(y_sd[0]) or 1.0
        self.target: Array = (y - self.y_mean) / self.y_scale if y_sd[0] else np.zeros(self.n)
        if self.n >= self.p and not is_sparse(self.X):
            self._compute_tall_moments()
        else:
            self._set_scaling(*compute_mean_and_sd(self.X))
            self.correlations = self.target @ self.Z / self.n
            self.gram = SparseGram(self.Z) if is_sparse(self.Z) else WideGram(self.Z.T)
            max_stored_features = (
                min(self.n, MAX_SPARSE_GRAM_FEATURES)
                if is_sparse(self.Z)
                else MAX_STORED_ASPECT_RATIO * self.n
            )
            if self.p <= max_stored_features:
                all_features = np.arange(self.p)
                self.gram = StoredGram(self.gram.get_block(all_features, all_features))
        self.standardize = standardize
        self.units: Array = np.ones(self.p) if standardize else self.scale
        self.max_rank = min(self.n - 1, int(self.varies.sum()))

    def _set_scaling(self, mean: Array, sd: Array) -> None:
        self.mean, self.varies, self.scale = mean, sd > 0, np.where(sd > 0, sd, 1)
        self._to_unit = Scaling(mean, np.where(self.varies, sd, np.inf))  # constants become exact zeros

    def _compute_tall_moments(self) -> None:
        """Compute the means, scales, G and c in one pass over X, without copying it."""
        n, p = self.n, self.p
        origin, row_blocks = estimate_column_medians(self.X), split_into_blocks(n, p)
        buffer = np.empty((row_blocks[0].stop, p))
        sums, moments = np.zeros((2, p))
        with np.errstate(invalid="ignore", over="ignore"):
            for rows in row_blocks:
                block = np.subtract(self.X[rows], origin, out=buffer[: rows.stop - rows.start])
                sums += np.ones(len(block)) @ block
                moments += self.target[rows] @ block
                if rows.start == 0:
                    products = block.T @ block
                else:
                    products += block.T @ block
            offset = sums / n
            variance = products.diagonal() / n - offset**2
        mean = origin + offset
        self._set_scaling(mean, compute_checked_sd(self.X, mean, variance))
        sd = self._to_unit.scale
        # In place, as a pass over G costs as much as some of the fits do.
        products -= np.outer(sums, offset)
        products *= 1 / (n * sd)
        products *= 1 / sd[:, None]
        self.gram = StoredGram(products)
        self.correlations = (moments / n - offset * self.target.mean()) / sd

    @cached_property
    def Z(self) -> Matrix:
        """The centred, unit-variance columns. Tall problems rarely need them."""
        return self._to_unit.apply(self.X if is_sparse(self.X) else np.asfortranarray(self.X))

    def compute_unit_rows(self, rows: slice) -> Array:
        """Return Z[rows], dense."""
        return to_dense(self._to_unit.apply(self.X[rows]))

    @property
    def lambda_max(self) -> float:
        """The smallest λ at which all lasso coefficients are zero."""
        return float(np.max(np.abs(self.correlations) * self.units)) * self.y_scale

    def require_signal(self) -> None:
        """Raise `InputError` if all coefficients are zero at every λ."""
        require_signal(self.y_mean, bool(self.target.any()), self.varies, self.correlations)

    def compute_penalties(self, lam: float | Array, l1_ratio: float) -> tuple[Array, Array]:
        """Return each weight's (l1, l2) in Σ l1·|v| + l2·v²/2, for the elastic net at λ."""
        return lam * l1_ratio / self.y_scale / self.units, lam * (1 - l1_ratio) / self.units**2

    def compute_eigenvalues(self, features: Indices) -> Array:
        """Return the non-zero eigenvalues of the covariance matrix of `features`, in the penalty's units."""
        units = self.units[features]
        if len(features) > self.n:
            columns = to_dense(self.Z[:, features]) * units
            covariance = columns @ columns.T / self.n
        else:
            covariance = self.gram.get_block(features, features) * np.outer(units, units)
        values = np.linalg.eigvalsh(covariance)
        return np.asarray(values[values > 1e-12 * values.max(initial=0)])

    def compute_negative_gradient(self, weights: Array) -> Array:
        """Return the negative gradient c − Gv, which is each column's covariance with the residual."""
        support = np.flatnonzero(weights if weights.ndim == 1 else weights.any(axis=0))
        if len(support) == self.p:
            return self.correlations - self.gram.multiply(weights)
        return self.correlations - self.gram.multiply(weights[..., support], support)

    def compute_intercepts(self, coefficients: Array) -> Array:
        """Return the optimal intercept for `coefficients`, of shape (p,) or (n_fits, p)."""
        return np.asarray(self.y_mean - coefficients @ self.mean)

    def to_path(self, lambdas: Array, weights: Array) -> Path:
        """Convert `weights`, of shape (n_fits, p), to a path, in place because a wide path is large."""
        coefficients = np.multiply(weights, self.varies * self.y_scale / self.scale, out=weights)
        coefficients += 0.0  # −0.0 would be printed with its sign
        return Path(lambdas, coefficients, self.compute_intercepts(coefficients))


def require_signal(
    y_mean: float, y_varies: bool, varies: NDArray[np.bool_], correlations: Array | None = None
) -> None:
    """Raise `InputError` if the target or every feature is constant, or all `correlations` are zero."""
    if not y_varies:
        raise InputError(f"The target is constant ({y_mean:g}) on the training rows. Choose another target.")
    if not varies.any():
        raise InputError("Every feature is constant on the training rows. Add a non-constant feature.")
    if correlations is not None and np.abs(correlations).max() <= TOLERANCE:
        raise InputError(
            "No penalised feature is correlated with the target, so every coefficient is 0 at every λ. "
            "Choose other features."
        )


def compute_kkt_violations(
    negative_gradient: Array, weights: Array, l1: Array | float, l2: Array | float
) -> Array:
    """Return each weight's violation of the KKT conditions; zero or less where it is optimal.

    The negative gradient must equal the penalty's at a non-zero weight, and not exceed l1 at a zero.
    """
    return np.asarray(np.abs(negative_gradient - l2 * weights - l1 * np.sign(weights)) - l1 * (weights == 0))
