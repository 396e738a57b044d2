"""Check fits made by other code against the Karush-Kuhn-Tucker (KKT) optimality conditions."""

import numpy as np

from ..fits import Array, Path
from .glm_problem import GlmProblem
from .problem import Problem, compute_kkt_violations

# In units of sd(column)·sd(y). Converged textbook code is a hundred times below this. A library's default
# tolerance, which is visible in a coefficient's first decimal, is well above it.
KKT_TOLERANCE = 1e-6
ROUNDING_TOLERANCE = 1e-12  # in a unit-variance weight


class KktChecker:
    """The optimality conditions of a penalised objective.

    Parameters
    ----------
    problem : Problem or GlmProblem
    lambda_factor : float
        Converts the model's λ to that of deviance/(2n) + λ(r‖w‖₁ + (1 − r)‖w‖₂²/2).
    l1_ratio : float
        The r of that objective.
    """

    def __init__(self, problem: Problem | GlmProblem, lambda_factor: float, l1_ratio: float) -> None:
        self.problem = problem
        self._l1, self._l2 = problem.compute_penalties(lambda_factor, l1_ratio)

    def _to_weights(self, coefficients: Array) -> Array:
        return coefficients * self.problem.scale / self.problem.y_scale

    def remove_rounding_noise(self, coefficients: Array) -> Array:
        """Return `coefficients` with the values below `ROUNDING_TOLERANCE` set to exactly zero."""
        return np.where(np.abs(self._to_weights(coefficients)) < ROUNDING_TOLERANCE, 0.0, coefficients)

    def compute_violations(self, lambdas: Array, coefficients: Array) -> Array:
        """Return the violation of each of `coefficients`, (n_fits, n_features), in sd(column)·sd(y)."""
        weights = self._to_weights(coefficients)
        l1, l2 = np.outer(lambdas, self._l1), np.outer(lambdas, self._l2)
        with np.errstate(over="ignore", invalid="ignore"):  # the solver may have diverged
            violations = compute_kkt_violations(
                self.problem.compute_negative_gradient(weights), weights, l1, l2
            )
        return np.asarray(np.nan_to_num(np.maximum(violations, 0), nan=np.inf, posinf=np.inf))

    def compute_intercepts(self, coefficients: Array) -> Array:
        """Return the optimal intercept for each row of `coefficients`."""
        return self.problem.compute_intercepts(coefficients)

    def compute_intercept_violations(self, path: Path) -> Array:
        """Return each intercept's distance from its optimum, in units of sd(y)."""
        return np.abs(path.intercepts - self.compute_intercepts(path.coefficients)) / self.problem.y_scale

    def infer_lambda(self, coefficients: Array) -> float | None:
        """Return the λ at which `coefficients` are optimal; None if there is none or they are all zero."""
        weights = self._to_weights(coefficients)
        with np.errstate(all="ignore"):
            # On the support, the negative gradient of the loss equals λ times this.
            penalty_gradient = self._l1 * np.sign(weights) + self._l2 * weights
            lam = float(
                self.problem.compute_negative_gradient(weights)
                @ penalty_gradient
                / (penalty_gradient @ penalty_gradient)
            )
        if not 0 < lam < np.inf:
            return None
        return (
            lam
            if self.compute_violations(np.array([lam]), coefficients[None]).max() <= KKT_TOLERANCE
            else None
        )
