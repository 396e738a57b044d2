"""Best subset selection."""

from functools import cached_property
from math import comb

import numpy as np

from shrinkage.registry import register_model

from ..config import TuningConfig
from ..errors import UnavailableError
from ..estimator import SIZE, ModelSpec, SizeEstimator
from ..fits import Array, Indices
from ..solvers.subset_search import SubsetSearch
from ..solvers.supports import MIN_RESIDUAL_VARIANCE, compute_rank, solve_on_supports
from ..training_data import TrainingData

MAX_FEATURE_COUNT = 30
MIN_ROWS_PER_FEATURE = 1.1  # for a grid of every size; a fold has fewer rows still
MAX_UNPRUNED_SUBSETS = 10**6  # of one size


@register_model
class BestSubsetEstimator(SizeEstimator):
    """Least squares on the k features that give the least RSS."""

    spec = ModelSpec("best_subset", "best subset", is_sparse=True, parameter=SIZE)

    def __init__(self, data: TrainingData, config: TuningConfig) -> None:
        super().__init__(data, config)
        if data.X.shape[1] > MAX_FEATURE_COUNT:
            raise UnavailableError(
                f"best_subset supports at most {MAX_FEATURE_COUNT} features, got {data.X.shape[1]:,}. "
                "Use forward_stepwise, or fewer features."
            )
        self._subsets: list[Indices] = [np.empty(0, np.intp)]

    @cached_property
    def max_size(self) -> int:
        return compute_rank(self.data.problem, self._candidates)

    def create_grid(self) -> Array:
        grid, count = super().create_grid(), len(self._candidates)
        if self.row_count > MIN_ROWS_PER_FEATURE * count:
            return grid
        # Large subsets then have RSS 0, which is too weak a bound to prune the search.
        counts = np.maximum.accumulate([comb(count, int(size)) for size in grid])
        return np.asarray(grid[counts <= MAX_UNPRUNED_SUBSETS])

    def compute_weights(self, sizes: Indices) -> Array:
        problem, features = self.data.problem, self._candidates
        if sizes.max() >= len(self._subsets):
            gram = problem.gram.get_block(features, features)
            search = SubsetSearch(gram, problem.correlations[features], int(sizes.max()))
            self._subsets = [features[subset] for subset in search.find_subsets()]
        return solve_on_supports(problem, [self._subsets[size] for size in sizes])

    @cached_property
    def _candidates(self) -> Indices:
        """The features that are neither constant nor perfectly correlated with an earlier one."""
        problem = self.data.problem
        features = np.flatnonzero(problem.varies)
        is_duplicate = 1 - problem.gram.get_block(features, features) ** 2 <= MIN_RESIDUAL_VARIANCE
        return features[~np.tril(is_duplicate, -1).any(axis=1)]
