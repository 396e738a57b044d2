"""Implicitly centred sparse matrices. SciPy is never imported: only the matrices' methods are called."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .fits import Array, Matrix


@dataclass(frozen=True, eq=False)
class ShiftedSparse:
    """The matrix `matrix − shift`, with `shift` subtracted from every row but never materialised."""

    matrix: Any  # SciPy CSC
    shift: Array

    __array_ufunc__ = None  # dispatches `array @ self` to `__rmatmul__`

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.matrix.shape[0], self.matrix.shape[1]

    @cached_property
    def _transposed(self) -> Any:
        return self.matrix.T

    def __matmul__(self, weights: Array) -> Array:
        return np.asarray(self.matrix @ weights - self.shift @ weights)

    def __rmatmul__(self, rows: Array) -> Array:
        return np.asarray((self._transposed @ rows.T).T - np.multiply.outer(rows.sum(axis=-1), self.shift))

    def __getitem__(self, key: Any) -> "ShiftedSparse":
        """Select with `[rows]` or `[:, columns]`, by slice or by array."""
        return ShiftedSparse(self.matrix[key], self.shift[key[1]] if isinstance(key, tuple) else self.shift)

    def toarray(self) -> Array:
        """Return the shifted matrix as a dense array."""
        return np.asarray(self.matrix.toarray() - self.shift)

    def rescale(self, center: Array, scale: Array) -> "ShiftedSparse":
        """Return `(self − center) / scale`."""
        matrix, shift = self.matrix.copy(), self.shift + center
        stored_counts = np.diff(matrix.indptr)
        # A fully stored column may have a large mean, and an implicit shift would lose precision on it.
        explicit_shift = np.where(stored_counts == self.shape[0], shift, 0)
        matrix.data = (matrix.data - np.repeat(explicit_shift, stored_counts)) / np.repeat(
            scale, stored_counts
        )
        return ShiftedSparse(matrix, (shift - explicit_shift) / scale)

    def compute_moments(self, weights: Array | None = None) -> tuple[Array, Array]:
        """Return each column's mean and variance, with optional row `weights` whose mean is 1."""
        n, p = self.shape
        stored_counts = np.diff(self.matrix.indptr)
        column = np.repeat(np.arange(p), stored_counts)
        cell_weights = np.ones(len(column)) if weights is None else weights[self.matrix.indices]
        mean = np.bincount(column, self.matrix.data * cell_weights, p) / n
        deviations = self.matrix.data - mean[column]
        zero_counts = n - np.bincount(column, cell_weights, p)
        zero_counts[zero_counts < 1e-12 * n] = 0  # rounding in the sum of the weights
        # The correction is the first sum's rounding error.
        correction = (np.bincount(column, deviations * cell_weights, p) - zero_counts * mean) / n
        squares = np.bincount(column, deviations**2 * cell_weights, p)
        variance = (squares + zero_counts * mean**2) / n - correction**2
        return mean + correction - self.shift, np.maximum(variance, 0)


def is_sparse(X: Matrix) -> bool:
    """Return whether `X` is a `ShiftedSparse`."""
    return isinstance(X, ShiftedSparse)


def to_dense(X: Matrix) -> Array:
    """Return `X`, an ndarray or a `ShiftedSparse`, as an ndarray."""
    return np.asarray(X.toarray() if is_sparse(X) else X)
