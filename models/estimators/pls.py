"""Partial least squares."""

import numpy as np

from shrinkage.registry import register_model

from ..estimator import SIZE, ModelSpec
from ..fits import Array, Indices, Path
from .pcr import PcrEstimator

RESIDUAL_TOLERANCE = 1e-14  # relative to the target; further directions would fit rounding errors
MIN_COORDINATE = 1e-8  # relative to the target; the degrees of freedom divide by each coordinate


@register_model
class PlsEstimator(PcrEstimator):
    """Least squares on k directions, each of which has the largest covariance with the residual."""

    spec = ModelSpec("pls", "PLS", is_sparse=False, parameter=SIZE, norm_order=2)

    def compute_weights(self, sizes: Indices) -> Array:
        target = self._components.project_target()
        scores = self._compute_scores(target, sizes.max())
        is_included = np.arange(len(scores)) < sizes[:, None]
        return self._components.to_weights((is_included * (scores @ target)) @ scores)

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        """Return the trace of ∂ŷ/∂y, which is not k, because the directions depend on y.

        On each principal component that derivative is 1 − q + 2qh, where q is the fraction of the target's
        coordinate that remains in the residual, and h is the component's leverage on the scores.
        """
        target, sizes = self._components.project_target(), path.lambdas
        target = np.maximum(np.abs(target), MIN_COORDINATE * (np.linalg.norm(target) or 1))
        scores = self._compute_scores(target, int(sizes.max()))
        is_included = np.arange(len(scores)) < sizes[:, None]
        remaining = 1 - (is_included * (scores @ target)) @ scores / target
        traces = np.sum(1 - remaining + 2 * remaining * (is_included @ scores**2), axis=1)
        return np.asarray(np.clip(traces, 0, self.max_size))

    def _compute_scores(self, target: Array, count: int) -> Array:
        """Return the coordinates of up to `count` orthonormal score vectors, a row each."""
        eigenvalues, residual = self._components.eigenvalues, target.copy()
        scores = np.zeros((min(count, len(target)), len(target)))
        for index in range(len(scores)):
            if np.linalg.norm(residual) <= RESIDUAL_TOLERANCE * np.linalg.norm(target):
                return scores[:index]
            score = eigenvalues / eigenvalues[-1] * residual  # proportional to AAᵀr
            for _ in range(2):  # one pass of Gram–Schmidt loses orthogonality
                score -= scores[:index] @ score @ scores[:index]
            scores[index] = score / np.linalg.norm(score)
            residual -= scores[: index + 1] @ residual @ scores[: index + 1]
        return scores
