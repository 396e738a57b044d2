"""Forward stepwise selection."""

from functools import cached_property

import numpy as np

from shrinkage.registry import register_model

from ..estimator import SIZE, ModelSpec, SizeEstimator
from ..fits import Array, Indices
from ..solvers.linear_systems import UpdatedInverse
from ..solvers.supports import MIN_RESIDUAL_VARIANCE, solve_on_supports

TIE_TOLERANCE = 1e-9  # relative to the largest reduction in RSS; of tied features, the first is added


@register_model
class ForwardStepwiseEstimator(SizeEstimator):
    """Least squares on k features, added one at a time, each to lower RSS most."""

    spec = ModelSpec("forward_stepwise", "forward stepwise", is_sparse=True, parameter=SIZE)

    @property
    def max_size(self) -> int:
        return len(self._entry_order)

    def compute_weights(self, sizes: Indices) -> Array:
        return solve_on_supports(self.data.problem, [np.sort(self._entry_order[:size]) for size in sizes])

    @cached_property
    def _entry_order(self) -> Indices:
        problem = self.data.problem
        inverse = UpdatedInverse(problem.gram, damping=0)
        # Each column's variance, and its covariance with the target, given the features added so far.
        variances, covariances = problem.varies.astype(float), problem.correlations.copy()
        max_size = min(problem.max_rank, self.row_count - 1)
        while len(inverse.members) < max_size and variances.max() > MIN_RESIDUAL_VARIANCE:
            candidates = np.flatnonzero(variances > MIN_RESIDUAL_VARIANCE)
            gains = covariances[candidates] ** 2 / variances[candidates]
            feature = candidates[np.argmax(gains >= (1 - TIE_TOLERANCE) * gains.max())]
            if inverse.add(np.array([feature]), MIN_RESIDUAL_VARIANCE):
                direction = inverse.solve(1.0 * (inverse.members == feature))
                direction /= np.sqrt(direction[-1])  # the weights of the feature's unit-variance residual
                loadings = problem.gram.multiply(direction, inverse.members)
                covariances -= loadings * (direction @ problem.correlations[inverse.members])
                variances -= loadings**2
            variances[feature] = 0
        return inverse.members
