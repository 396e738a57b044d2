"""The elastic net."""

from functools import cached_property

import numpy as np

from shrinkage.registry import register_model

from ..config import TuningConfig
from ..estimator import BOTH_FAMILIES, ModelSpec, PathEstimator
from ..fits import Array, Path
from ..solvers.lambda_ranges import compute_lasso_range
from ..solvers.lasso import ElasticNet, create_fastest_solver
from ..solvers.optimality import KktChecker
from ..solvers.proximal_newton import fit_glm_path
from ..training_data import TrainingData


@register_model
class ElasticNetEstimator(PathEstimator):
    """Minimises RSS/(2n) + λ(r‖w‖₁ + (1 − r)‖w‖₂²/2), where r is `config.l1_ratio`."""

    spec = ModelSpec(
        "elastic_net",
        "elastic net",
        is_sparse=True,
        has_l1_ratio=True,
        families=BOTH_FAMILIES,
        objective="RSS/(2n) + λ(r‖w‖₁ + (1 − r)‖w‖₂²/2)",
    )

    def __init__(self, data: TrainingData, config: TuningConfig) -> None:
        super().__init__(data, config)
        if self.spec.has_l1_ratio:
            self.l1_ratio = config.l1_ratio

    @cached_property
    def _solver(self) -> ElasticNet:
        return ElasticNet(self.data.problem, self.l1_ratio)

    def create_grid(self) -> Array:
        return np.geomspace(*compute_lasso_range(self.data.objective, self.l1_ratio), self.config.points)

    def fit_path(self, grid: Array) -> Path:
        if not self.data.is_least_squares:
            return fit_glm_path(self.data.glm_problem, grid, self.l1_ratio)
        return self._solver.fit_path(grid)

    def fit_fold_path(self, grid: Array) -> Path:
        if not self.data.is_least_squares:
            return self.fit_path(grid)
        return create_fastest_solver(self.data.problem, self.l1_ratio).fit_path(grid)

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        if self.l1_ratio == 1:
            return super().compute_degrees_of_freedom(path)
        if not self.data.is_least_squares:
            return self.data.glm_problem.compute_degrees_of_freedom(path, path.lambdas, self.l1_ratio)
        return self._solver.compute_degrees_of_freedom(path)

    @property
    def kkt_checker(self) -> KktChecker:
        return KktChecker(self.data.objective, 1.0, self.l1_ratio)

    @property
    def lambda_max(self) -> float:
        return self.data.objective.lambda_max / self.l1_ratio

    @classmethod
    def convert_glmnet_penalty(cls, l1_ratio: float, row_count: int, y_sd: float) -> tuple[float, float]:
        if not cls.spec.has_l1_ratio:
            return 1.0, l1_ratio
        factor = l1_ratio + (1 - l1_ratio) / y_sd
        return factor, l1_ratio / factor
