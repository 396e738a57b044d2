"""The coordinates in which regressions on components are fitted."""

import numpy as np

from ..fits import Array
from .ridge import Ridge


class PrincipalComponents(Ridge):
    """The decomposition A = U√D Vᵀ of the centred X. A vector's *coordinates* are those in the basis U.

    They are in the order of `eigenvalues`, so the first principal component is last.
    """

    def project_target(self) -> Array:
        """Return the coordinates of the normalised target."""
        problem, (values, vectors) = self.problem, self._spectrum
        if self._is_wide:
            return np.asarray(problem.target @ vectors)
        return np.asarray(problem.n * problem.correlations * problem.units @ vectors / np.sqrt(values))

    def to_weights(self, coordinates: Array) -> Array:
        """Return the minimum-norm weights whose predictions have `coordinates`, of shape (n_fits, rank)."""
        problem, (values, vectors) = self.problem, self._spectrum
        if self._is_wide:
            return np.asarray((coordinates / values) @ vectors.T @ problem.Z * problem.units**2)
        return np.asarray((coordinates / np.sqrt(values)) @ vectors.T * problem.units)
