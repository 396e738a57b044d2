"""The eigenvalues of XᵀX + λI, and ridge's shrinkage along each eigenvector."""

from dataclasses import dataclass

import numpy as np

from ..fits import Array
from ..solvers.ridge import Ridge


@dataclass(frozen=True, eq=False)
class RidgeSpectrum:
    """The eigenvalues d of the centered XᵀX, which ridge shifts to d + λ.

    Attributes
    ----------
    eigenvalues : ndarray of shape (rank,)
        The non-zero eigenvalues, descending.
    zero_count : int
        The number of zero eigenvalues.
    lambdas : ndarray of shape (n_fits,)
    """

    eigenvalues: Array
    zero_count: int
    lambdas: Array

    @classmethod
    def from_solver(cls, ridge: Ridge, lambdas: Array) -> "RidgeSpectrum":
        """Create the spectrum of the problem that `ridge` solves, for the grid `lambdas`."""
        return cls(ridge.eigenvalues[::-1], ridge.problem.p - len(ridge.eigenvalues), lambdas)

    @property
    def shrinkage_factors(self) -> Array:
        """d/(d + λ), of shape (n_fits, rank): ridge's component over OLS's along each eigenvector."""
        return self.eigenvalues / (self.eigenvalues + self.lambdas[:, None])

    def compute_condition_number(self, lam: float) -> float:
        """Return the condition number of XᵀX + `lam`·I, which is infinite if that is singular."""
        min_eigenvalue = lam + (0 if self.zero_count else self.eigenvalues[-1])
        return float((self.eigenvalues[0] + lam) / min_eigenvalue) if min_eigenvalue else np.inf
