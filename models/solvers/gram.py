"""G = ZᵀZ/n for a problem's unit-variance columns Z: stored explicitly or, if too large, computed from Z."""

from typing import Protocol

import numpy as np

from ..fits import Array, Indices
from ..sparse import ShiftedSparse


class Gram(Protocol):
    """The matrix G, whether or not it is stored."""

    def get_block(self, rows: Indices, columns: Indices) -> Array:
        """Return G[rows, columns]."""

    def multiply(self, weights: Array, support: Indices | None = None) -> Array:
        """Return weights @ G[support], for a vector or for rows of them."""

    def select_features(self, features: Indices) -> "Gram":
        """Return the Gram matrix of `features`."""


class StoredGram:
    """An explicit G, used unless features far outnumber rows."""

    def __init__(self, G: Array) -> None:
        self.G = G

    def get_block(self, rows: Indices, columns: Indices) -> Array:
        return self.G.take(columns, axis=0).take(rows, axis=1).T

    def multiply(self, weights: Array, support: Indices | None = None) -> Array:
        if support is None:
            return weights @ self.G
        if 3 * len(support) < len(self.G):
            return weights @ self.G.take(support, axis=0)
        padded = np.zeros((*weights.shape[:-1], len(self.G)))  # faster than copying this many rows
        padded[..., support] = weights
        return padded @ self.G

    def select_features(self, features: Indices) -> Gram:
        return StoredGram(self.get_block(features, features))


class WideGram:
    """For many more features than rows: G would be far larger than Z, so products go through Z."""

    def __init__(self, columns: Array) -> None:
        self.columns = columns  # Zᵀ, so that each feature is contiguous

    def get_block(self, rows: Indices, columns: Indices) -> Array:
        left = self.columns.take(rows, axis=0)
        right = left if columns is rows else self.columns.take(columns, axis=0)
        return np.asarray(left @ right.T / left.shape[1])

    def multiply(self, weights: Array, support: Indices | None = None) -> Array:
        support_columns = self.columns if support is None else self.columns.take(support, axis=0)
        return np.asarray((weights @ support_columns / support_columns.shape[1]) @ self.columns.T)

    def select_features(self, features: Indices) -> Gram:
        return WideGram(self.columns.take(features, axis=0))


class SparseGram:
    """For sparse Z = S − m, where G = SᵀS/n − mmᵀ; or with `row_weights` h, G = Zᵀ diag(h) Z/n."""

    def __init__(self, Z: ShiftedSparse, row_weights: Array | None = None) -> None:
        self.Z, self.transposed, self.row_weights = Z, Z.matrix.T, row_weights

    def get_block(self, rows: Indices, columns: Indices) -> Array:
        left, right, n = self.Z[:, rows], self.Z[:, columns], self.Z.shape[0]
        if self.row_weights is None:
            return np.asarray(
                (left.matrix.T @ right.matrix).toarray() / n - np.outer(left.shift, right.shift)
            )
        weighted = right.matrix.copy()
        weighted.data *= self.row_weights[weighted.indices]
        products = (left.matrix.T @ weighted).toarray() - np.outer(
            left.matrix.T @ self.row_weights, right.shift
        )
        return np.asarray((products - np.outer(left.shift, self.row_weights @ right)) / n)

    def multiply(self, weights: Array, support: Indices | None = None) -> Array:
        support_columns = self.Z if support is None else self.Z[:, support]
        fitted = support_columns @ weights.T / self.Z.shape[0]
        if self.row_weights is None:  # `fitted` sums to zero, so the shift adds nothing
            return np.asarray(self.transposed @ fitted).T
        weighted = fitted.T * self.row_weights
        return np.asarray(
            (self.transposed @ weighted.T).T - np.multiply.outer(weighted.sum(axis=-1), self.Z.shift)
        )

    def select_features(self, features: Indices) -> Gram:
        return SparseGram(self.Z[:, features], self.row_weights)
