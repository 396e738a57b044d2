"""The adaptive lasso."""

from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from shrinkage.registry import register_model

from ..config import TuningConfig
from ..data_split import DataSplit
from ..errors import UnavailableError
from ..estimator import BOTH_FAMILIES, ModelSpec, PathEstimator
from ..fits import Array, Path
from ..losses import BINOMIAL_DEVIANCE
from ..selection.context import TuningContext
from ..selection.folds import DEFAULT_FOLD_COUNT
from ..selection.splits import RowStructure
from ..selection.tuned import Tuned
from ..solvers.problem import TOLERANCE
from ..solvers.supports import compute_support_ranks
from ..training_data import TrainingData
from .lasso import LassoEstimator

MIN_RELATIVE_COEFFICIENT = 1e-10  # a smaller ridge coefficient counts as zero

# Each extension of the grid creates new estimators for the same folds.
_ridge_coefficients: WeakKeyDictionary[TrainingData, Array] = WeakKeyDictionary()


@register_model
class AdaptiveLassoEstimator(PathEstimator):
    """The lasso with the penalty factors 1/|w| of a cross-validated ridge fit, scaled to mean 1."""

    spec = ModelSpec("adaptive_lasso", "adaptive lasso", is_sparse=True, families=BOTH_FAMILIES)

    def create_grid(self) -> Array:
        return self._lasso.create_grid()

    def fit_path(self, grid: Array) -> Path:
        return self._lasso.fit_path(grid)

    def fit_fold_path(self, grid: Array) -> Path:
        if self.data.loss is not BINOMIAL_DEVIANCE:
            problem = self.data.problem
            if np.abs(problem.correlations).max() <= TOLERANCE:  # ridge is zero, so there are no factors
                return problem.to_path(grid, np.zeros((len(grid), problem.p)))
        return self.fit_path(grid)

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        return compute_support_ranks(self.data.problem, path.coefficients)

    @property
    def lambda_max(self) -> float:
        return self._lasso.lambda_max

    @cached_property
    def penalty_factor(self) -> Array:
        """Each feature's adaptive factor, times its factor in `data.penalty_factor`."""
        if self.data not in _ridge_coefficients:
            _ridge_coefficients[self.data] = self._fit_ridge()
        magnitudes = np.abs(_ridge_coefficients[self.data])
        floor = MIN_RELATIVE_COEFFICIENT * magnitudes.max()
        factors = 1 / np.maximum(magnitudes, floor)
        factors /= factors[magnitudes > floor].mean()  # a constant column would otherwise dominate the mean
        return np.asarray(factors * (1 if self.data.penalty_factor is None else self.data.penalty_factor))

    @cached_property
    def _lasso(self) -> LassoEstimator:
        return LassoEstimator(replace(self.data, penalty_factor=self.penalty_factor), self.config)

    def _fit_ridge(self) -> Array:
        """Return ridge's coefficients in the penalty's units, with λ cross-validated on these rows alone."""
        data, structure, config = self.data, RowStructure(), TuningConfig()
        if data.sample_weight is not None:
            data = data.select_rows(np.flatnonzero(data.sample_weight))
        if data.loss is BINOMIAL_DEVIANCE:
            structure = RowStructure(classes=data.y.astype(np.intp))
            config = TuningConfig(folds=int(min(DEFAULT_FOLD_COUNT, data.y.sum(), (1 - data.y).sum())))
            if config.folds == 1:
                raise UnavailableError(
                    "adaptive_lasso needs at least 2 training rows of each class, in every fold too, to "
                    "cross-validate its ridge fit. Use more rows, or the lasso."
                )
        rows = np.arange(len(data.y))
        split = DataSplit(data, (rows, rows[:0], rows[:0]), structure)
        return Tuned("ridge", TuningContext(config, split)).best_fit.coefficients
