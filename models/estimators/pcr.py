"""Principal components regression."""

from functools import cached_property

import numpy as np

from shrinkage.registry import register_model

from ..estimator import SIZE, ModelSpec, SizeEstimator
from ..fits import Array, Indices
from ..solvers.components import PrincipalComponents


@register_model
class PcrEstimator(SizeEstimator):
    """Least squares on the first k principal components."""

    spec = ModelSpec("pcr", "PCR", is_sparse=False, parameter=SIZE, norm_order=2)

    @cached_property
    def _components(self) -> PrincipalComponents:
        return PrincipalComponents(self.data.problem)

    @property
    def max_size(self) -> int:
        return len(self._components.eigenvalues)

    def compute_weights(self, sizes: Indices) -> Array:
        is_included = np.arange(self.max_size)[::-1] < sizes[:, None]
        return self._components.to_weights(is_included * self._components.project_target())
