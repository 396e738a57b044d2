"""The relaxed lasso."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from shrinkage.registry import register_model

from ..errors import UnavailableError
from ..estimator import BOTH_FAMILIES, ModelSpec, PathEstimator
from ..fits import Array, Path
from ..losses import SQUARED_ERROR
from ..solvers.supports import compute_support_ranks, solve_on_supports
from .lasso import LassoEstimator


@register_model
class RelaxedLassoEstimator(PathEstimator):
    """The unpenalised fit on the lasso's support at each λ.

    No such fit exists on a support that separates the classes. The default grid ends above the largest λ
    with such a support, and a fold's path repeats its last finite fit from there.
    """

    spec = ModelSpec("relaxed_lasso", "relaxed lasso", is_sparse=True, families=BOTH_FAMILIES)

    @cached_property
    def _lasso(self) -> LassoEstimator:
        return LassoEstimator(self.data, self.config)

    def create_grid(self) -> Array:
        grid = self._lasso.create_grid()
        while self.data.loss is not SQUARED_ERROR and (start := self._refit(self._lasso.fit_path(grid))[1]):
            if start >= len(grid) - 1:
                raise UnavailableError(
                    "The first features that the lasso selects separate the classes, so relaxed_lasso has "
                    "no finite fit with any feature. Use the lasso."
                )
            grid = np.geomspace(grid[start], grid[-1], len(grid))
        return grid

    def fit_path(self, grid: Array) -> Path:
        path, start = self._refit(self._lasso.fit_path(grid))
        if start:
            raise UnavailableError(
                f"The lasso's support at λ = {grid[start - 1]:.4g} separates the classes, so relaxed_lasso "
                "has no finite fit there. Use a larger λ, or the lasso."
            )
        return path

    def fit_fold_path(self, grid: Array) -> Path:
        return self._refit(self._lasso.fit_fold_path(grid))[0]

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        return compute_support_ranks(self.data.problem, path.coefficients)

    @property
    def lambda_max(self) -> float:
        return self._lasso.lambda_max

    def _refit(self, lasso_path: Path) -> tuple[Path, int]:
        """Return the refitted path, and the index from which every refit is finite."""
        supports, start = [np.flatnonzero(row) for row in lasso_path.coefficients], 0
        if self.data.loss is SQUARED_ERROR:
            weights = solve_on_supports(self.data.problem, supports)
            path = self.data.problem.to_path(lasso_path.lambdas, weights)
        else:
            problem = self.data.glm_problem
            weights = np.tile(problem.null_weights, (len(supports), 1))
            for index in reversed(range(len(supports))):
                if index + 1 < len(supports) and np.array_equal(supports[index], supports[index + 1]):
                    continue
                if (refit := problem.fit_unpenalized(supports[index])) is None:
                    start = index + 1
                    break
                weights[: index + 1] = refit
            path = problem.to_path(lasso_path.lambdas, weights)
        return replace(path, locate_event=lasso_path.locate_event), start
