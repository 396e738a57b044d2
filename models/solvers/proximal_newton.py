"""The solver for logistic regression and for penalty factors: a proximal Newton method.

Each step minimises a quadratic model of the loss plus the exact penalty, on a working set of features. The
model's Hessian is reused across steps and values of λ, with a BFGS correction, until the extra steps cost
as much as a new one. The gradient is always exact, and a fit is returned only when the KKT conditions hold.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..fits import Array, Indices, Matrix, Path
from ..sparse import is_sparse
from .active_set import ActiveSet, create_convergence_error
from .glm_problem import GlmProblem
from .gram import Gram, StoredGram
from .linear_systems import UpdatedInverse, solve_system
from .problem import TOLERANCE, compute_kkt_violations

MAX_STEPS = 300  # per λ
MAX_LAMBDA_RATIO = 2.0  # a larger step in λ is subdivided, because it predicts the support poorly
FRESH_STEP_COUNT = 3  # the steps that one λ takes with a new Hessian
SCREENING_FRACTION = 0.75  # of its L1 penalty, above which a feature's gradient puts it in the working set
MIN_SPARE_FEATURES = 24  # of those, the working set takes this many, or a third of its size
MIN_L2 = 2e-6  # in the quadratic model only; the large-system solvers need every L2 term to be positive


@dataclass(eq=False)
class QuadraticModel:
    """The subproblem of one step, ½vᵀGv − cᵀv plus the penalty, in the form that `ActiveSet` takes."""

    gram: Gram
    correlations: Array
    penalties: tuple[Array, Array]
    max_rank: int

    @property
    def p(self) -> int:
        return len(self.correlations)

    def compute_penalties(self, lam: float | Array, l1_ratio: float) -> tuple[Array, Array]:
        return self.penalties

    def compute_negative_gradient(self, weights: Array) -> Array:
        return self.correlations - self.gram.multiply(weights)


def fit_glm_path(problem: GlmProblem, lambdas: Array, l1_ratio: float, lambda_factor: float = 1.0) -> Path:
    """Minimise deviance/(2n) + λ(r‖w‖₁ + (1 − r)‖w‖₂²/2) at each λ.

    Parameters
    ----------
    problem : GlmProblem
    lambdas : ndarray of shape (n_fits,)
        Ascending values.
    l1_ratio : float
        The r of the objective, in [0, 1].
    lambda_factor : float
        Multiplies `lambdas` in the objective.
    """
    solver, weights = ProximalNewton(problem, l1_ratio), np.empty((len(lambdas), problem.p + 1))
    for index in reversed(range(len(lambdas))):
        if lambdas[index] > 0:
            weights[index] = solver.solve(lambda_factor * float(lambdas[index]))
        elif (unpenalized := problem.fit_unpenalized(np.flatnonzero(problem.varies))) is None:
            raise InputError("The classes are separable, so there is no finite fit at λ = 0. Use λ above 0.")
        else:
            weights[index] = unpenalized
    return problem.to_path(lambdas, weights)


class ProximalNewton:
    """Solves at descending values of λ, starting each fit from an extrapolation of the previous ones."""

    def __init__(self, problem: GlmProblem, l1_ratio: float) -> None:
        self._problem, self._l1_ratio = problem, l1_ratio
        self._unit_l1, self._unit_l2 = (
            np.append(0, terms) for terms in problem.compute_penalties(1.0, l1_ratio)
        )
        self._lambda_max = problem.lambda_max / l1_ratio if l1_ratio else np.inf
        self._history = [(self._lambda_max, problem.null_weights)]
        self._score = problem.null_score
        self._working: Indices = np.empty(0, np.intp)
        self._columns: Matrix = None
        self._hessian: ModelHessian | None = None

    def solve(self, lam: float) -> Array:
        """Return the optimal weights at `lam`, of shape (p + 1,). Raises `ConvergenceError`."""
        if lam >= self._lambda_max:
            return self._problem.null_weights
        while np.inf > self._history[-1][0] > MAX_LAMBDA_RATIO * lam:
            self.solve(self._history[-1][0] / MAX_LAMBDA_RATIO)
        previous_lambda, previous = self._history[-1]
        if lam == previous_lambda:
            return previous
        l1, l2, weights = lam * self._unit_l1, lam * self._unit_l2, self._extrapolate_weights(lam)
        self._select_working_set(weights, l1)
        while True:
            working = self._working
            weights[working], mean, score = self._minimize(lam, weights[working], l1[working], l2[working])
            if len(working) == len(weights):
                self._score = score
                break
            self._score = self._problem.compute_score(self._problem.Z, mean)
            is_violated = np.abs(self._score) > l1 + TOLERANCE
            is_violated[working] = False
            if not is_violated.any():
                break
            self._select_working_set(weights, l1)
        self._history = [*self._history[-2:], (lam, weights)]
        return weights

    def _extrapolate_weights(self, lam: float) -> Array:
        """Extrapolate the last fits polynomially in log λ, without changing any penalised weight's sign."""
        last = self._history[-1][1]
        points = [(np.log(value / lam), weights) for value, weights in self._history if value < np.inf]
        if len(points) < 2 or points[-1][0] > 2 * (points[-2][0] - points[-1][0]):
            return last.copy()
        prediction = np.zeros_like(last)
        for position, weights in points:
            factor = 1.0
            for other, _ in points:
                factor *= other / (other - position) if other != position else 1
            prediction += factor * weights
        prediction[(prediction * last <= 0) & (self._unit_l1 > 0)] = 0
        return prediction

    def _select_working_set(self, weights: Array, l1: Array) -> None:
        if len(self._working) == len(weights):
            return
        is_missing = np.abs(self._score) >= l1
        is_missing[self._working] = False
        if is_missing.any():
            is_needed = (weights != 0) | (np.abs(self._score) >= l1)
            others = np.flatnonzero(~is_needed & (np.abs(self._score) >= SCREENING_FRACTION * l1))
            nearest = np.argsort(-np.abs(self._score[others]) / l1[others])
            is_needed[others[nearest[: max(MIN_SPARE_FEATURES, is_needed.sum() // 3)]]] = True
            self._set_working_set(np.flatnonzero(is_needed))

    def _set_working_set(self, features: Indices) -> None:
        Z, self._hessian, self._columns = self._problem.Z, None, None
        if (4 if is_sparse(Z) else 1.33) * len(features) > Z.shape[1]:  # a copy would cost more than it saves
            self._working, self._columns = np.arange(Z.shape[1]), Z
        else:
            self._working, self._columns = features, Z[:, features]

    def _minimize(self, lam: float, weights: Array, l1: Array, l2: Array) -> tuple[Array, Array, Array]:
        """Minimise over the working set. Return the weights, the predicted mean and the negative gradient."""
        problem, columns = self._problem, self._columns

        def compute_objective(linear_predictor: Array, weights: Array) -> float:
            return problem.compute_loss(linear_predictor) + float(l1 @ np.abs(weights) + l2 @ weights**2 / 2)

        linear_predictor, mean, score = problem.evaluate(columns, weights)
        violations = compute_kkt_violations(score, weights, l1, l2)
        violation = best_violation = violations.max()
        for step_count in range(MAX_STEPS):
            if violation <= TOLERANCE:
                return weights, mean, score
            if self._hessian is None or (
                self._hessian.spare_steps < 0 and (step_count == 0 or step_count > 8)
            ):
                self._hessian = ModelHessian(problem, columns, mean, l2, self._l1_ratio)
            hessian, previous_score = self._hessian, score
            hessian.spare_steps -= step_count >= FRESH_STEP_COUNT
            trial = self._solve_model(hessian, lam, weights, score, violations, l1, l2)
            trial_predictor, mean, score = problem.evaluate(columns, trial)
            violations = compute_kkt_violations(score, trial, l1, l2)
            if not violations.max() <= best_violation / 2:
                # Not clearly converging, so backtrack until the objective does not rise.
                limit = compute_objective(linear_predictor, weights) * (1 + 1e-13)
                for halvings in range(60):  # noqa: B007
                    if compute_objective(trial_predictor, trial) <= limit:
                        break
                    trial, trial_predictor = (trial + weights) / 2, (trial_predictor + linear_predictor) / 2
                if halvings:
                    self._hessian = None
                    trial_predictor, mean, score = problem.evaluate(columns, trial)
                    violations = compute_kkt_violations(score, trial, l1, l2)
            hessian.secant = trial - weights, previous_score - score
            violation = violations.max()
            weights, linear_predictor, best_violation = trial, trial_predictor, min(best_violation, violation)
        raise create_convergence_error(lam)

    def _solve_model(
        self,
        hessian: "ModelHessian",
        lam: float,
        weights: Array,
        score: Array,
        violations: Array,
        l1: Array,
        l2: Array,
    ) -> Array:
        """Return the minimum of the quadratic model. One solve suffices unless a weight changes sign."""
        signs = np.sign(np.where(weights, weights, score * (violations > TOLERANCE / 2)))
        is_active = (signs != 0) | (l1 == 0)
        if self._l1_ratio < 1 or np.count_nonzero(is_active) <= self._problem.max_rank:
            residual = score - l2 * weights - l1 * signs
            trial = weights + hessian.solve(is_active, residual, l2)
            if not (trial * signs * l1 < 0).any():
                return trial
        model_l2 = hessian.get_model_l2(l2)
        correlations = score + hessian.gram.multiply(weights) + (model_l2 - l2) * weights
        solver = ActiveSet(
            QuadraticModel(hessian.gram, correlations, (l1, model_l2), self._problem.max_rank), self._l1_ratio
        )
        if self._l1_ratio == 1 and hessian.inverse:
            solver.inverse = hessian.inverse
        return solver.solve(lam, start=weights)


class ModelHessian:
    """The loss's Hessian at one point, with a BFGS correction from the latest step.

    Attributes
    ----------
    spare_steps : float
        How many more extra steps would cost as much as computing and factorising a new Hessian.
    """

    def __init__(self, problem: GlmProblem, columns: Matrix, mean: Array, l2: Array, l1_ratio: float) -> None:
        self.gram, self._l1_ratio = problem.create_hessian(columns, mean), l1_ratio
        self.inverse: UpdatedInverse | None = None
        self.spare_steps = 0.0
        if isinstance(self.gram, StoredGram):
            self.inverse = UpdatedInverse(
                StoredGram(self.gram.G + np.diag(l2)) if l1_ratio < 1 else self.gram
            )
            # Operation counts. A step reads each cell twice, at about 15 operations' cost, plus overhead.
            cell_count = columns.matrix.nnz if is_sparse(columns) else columns.size
            self.spare_steps = (
                (3 if is_sparse(columns) else 1) * cell_count * len(l2) + 3 * len(l2) ** 3
            ) / (30 * (cell_count + 100_000))
        self.secant: tuple[Array, Array] | None = None  # the latest step, and the gradient's change over it

    def get_model_l2(self, l2: Array) -> Array:
        """Return `l2`, made positive if the solver of an implicit Hessian requires it."""
        return l2 if self.inverse or self._l1_ratio == 1 else np.maximum(l2, MIN_L2)

    def solve(self, is_active: NDArray[np.bool_], residual: Array, l2: Array) -> Array:
        """Return the quasi-Newton step for `residual`, which is zero outside `is_active`."""
        active, step = np.flatnonzero(is_active), np.zeros(len(residual))
        if self.inverse is None:
            step[active] = solve_system(self.gram, active, self.get_model_l2(l2)[active], residual[active])
            return step
        solve, residual = self.inverse.create_solver(active), residual[active]
        if self.secant:
            previous, change = self.secant[0][active], (self.secant[1] + l2 * self.secant[0])[active]
            if (curvature := previous @ change) > 0:
                factor = previous @ residual / curvature
                direction = solve(residual - factor * change)
                step[active] = direction + (factor - change @ direction / curvature) * previous
                return step
        step[active] = solve(residual)
        return step
