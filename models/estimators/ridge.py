"""Ridge regression."""

from collections.abc import Callable

import numpy as np

from shrinkage.registry import register_model

from .. import textbook
from ..errors import ConvergenceError
from ..estimator import BOTH_FAMILIES, ModelSpec, PathEstimator, SolverFunction
from ..fits import Array, Path
from ..solvers.lambda_ranges import compute_ridge_range
from ..solvers.optimality import KktChecker
from ..solvers.proximal_newton import fit_glm_path


@register_model
class RidgeEstimator(PathEstimator):
    """Minimises RSS + λ‖w‖₂²."""

    spec = ModelSpec(
        "ridge", "ridge", is_sparse=False, norm_order=2, families=BOTH_FAMILIES, objective="RSS + λ‖w‖₂²"
    )
    l1_ratio = 0.0

    def create_grid(self) -> Array:
        return np.geomspace(*compute_ridge_range(self.data.objective), self.config.points)

    def fit_path(self, grid: Array) -> Path:
        if not self.data.is_least_squares:
            return fit_glm_path(self.data.glm_problem, grid, 0.0, self._lambda_factor)
        return self.data.ridge_solver.fit_path(grid)

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        if not self.data.is_least_squares:
            return self.data.glm_problem.compute_degrees_of_freedom(
                path, self._lambda_factor * path.lambdas, 0.0
            )
        return self.data.ridge_solver.compute_degrees_of_freedom(path)

    @property
    def leave_one_out(self) -> Callable[[Array], tuple[Array, Array]] | None:
        has_closed_form = self.data.is_least_squares and self.data.sample_weight is None
        return self.data.ridge_solver.compute_leave_one_out if has_closed_form else None

    @property
    def kkt_checker(self) -> KktChecker:
        return KktChecker(self.data.objective, self._lambda_factor, 0.0)

    @property
    def _lambda_factor(self) -> float:
        return 1 / len(self.data.y)  # ridge's objective is not divided by n

    @classmethod
    def create_textbook_solver(cls) -> SolverFunction:
        return _solve_normal_equation

    @classmethod
    def convert_glmnet_penalty(cls, l1_ratio: float, row_count: int, y_sd: float) -> tuple[float, float]:
        return row_count / y_sd, l1_ratio


def _solve_normal_equation(X: Array, y: Array, lam: float, l1_ratio: float) -> Array:
    try:
        return np.ravel(textbook.coefficient_path(X, y, np.array([lam])))
    except np.linalg.LinAlgError:
        raise ConvergenceError(
            f"The textbook normal equation is singular at λ = {lam:g}. Use the exact solver, or a larger λ."
        ) from None
