"""The lasso."""

from functools import cached_property

from shrinkage.registry import register_model

from .. import textbook
from ..errors import ConvergenceError
from ..estimator import BOTH_FAMILIES, ModelSpec, SolverFunction
from ..fits import Array
from ..solvers.lasso import Lasso
from .elastic_net import ElasticNetEstimator

MAX_TEXTBOOK_UPDATES = 5_000_000  # per λ; bounds the run time on wide tables


@register_model
class LassoEstimator(ElasticNetEstimator):
    """Minimises RSS/(2n) + λ‖w‖₁. The homotopy gives the exact λ of each event."""

    spec = ModelSpec("lasso", "lasso", is_sparse=True, families=BOTH_FAMILIES, objective="RSS/(2n) + λ‖w‖₁")

    @cached_property
    def _solver(self) -> Lasso:
        return Lasso(self.data.problem)

    @classmethod
    def create_textbook_solver(cls) -> SolverFunction:
        warm_start: Array | None = None

        def run_descent(X: Array, y: Array, lam: float, l1_ratio: float) -> tuple[Array, float]:
            nonlocal warm_start
            max_iter = max(1000, min(MAX_TEXTBOOK_UPDATES // X.shape[1], 50_000))
            tolerance = 1e-10 * float(y.std())
            try:
                warm_start, intercept = textbook.coordinate_descent(
                    X, y, lam, max_iter, tolerance, warm_start
                )
            except RuntimeError as error:
                raise ConvergenceError(
                    f"The textbook coordinate descent failed: {error}. Use the exact solver, or a larger λ."
                ) from None
            return warm_start, intercept

        return run_descent
