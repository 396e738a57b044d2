"""The active-set solver of the lasso and the elastic net.

With the support and its signs fixed, the objective is quadratic and one linear solve minimises it. The
solver alternates that solve with dropping weights that cross zero and adding the largest KKT violators,
until the KKT conditions hold for every feature. `score` is the loss's negative gradient.
"""

from typing import Protocol

import numpy as np

from ..errors import ConvergenceError
from ..fits import Array, Indices
from .gram import Gram, StoredGram
from .linear_systems import UpdatedInverse, solve_conjugate_gradients, solve_system
from .problem import TOLERANCE, compute_kkt_violations

MAX_ROUNDS = 60
MIN_WORKING_SET = 256  # features; below this, choosing a working set costs more than it saves
MIN_WORKING_SET_IF_STORED = 1000
LARGE_SUPPORT = 170  # below this, refactorising is faster than iterating
MAX_L2_MISMATCH = 1.7  # the maximum ratio between the L2 term and that of the cached inverse


class QuadraticProblem(Protocol):
    """½vᵀGv − cᵀv with an elastic-net penalty. `Problem` documents the members."""

    gram: Gram
    correlations: Array
    max_rank: int

    @property
    def p(self) -> int: ...
    def compute_penalties(self, lam: float | Array, l1_ratio: float) -> tuple[Array, Array]: ...
    def compute_negative_gradient(self, weights: Array) -> Array: ...


class ActiveSet:
    """Solves at a sequence of λ values, warm-starting each from the previous solution."""

    def __init__(self, problem: QuadraticProblem, l1_ratio: float) -> None:
        self.problem, self.l1_ratio = problem, l1_ratio
        self.inverse = UpdatedInverse(problem.gram)
        self.weights, self.score = np.zeros(problem.p), problem.correlations
        self._history: list[tuple[float, Array]] = []  # the last two values of λ, with their scores

    def solve(self, lam: float, start: Array | None = None) -> Array:
        """Return the optimal weights at `lam`, starting from `start` if given. Raises `ConvergenceError`."""
        problem = self.problem
        l1, l2 = problem.compute_penalties(lam, self.l1_ratio)
        if start is not None:
            self.weights, self.score, self._history = (
                start.copy(),
                problem.compute_negative_gradient(start),
                [],
            )
        for attempt in range(MAX_ROUNDS):
            violations = compute_kkt_violations(self.score, self.weights, l1, l2)
            if violations.max() <= TOLERANCE:
                self._history = [*self._history[-1:], (lam, self.score)]
                return self.weights.copy()
            if attempt % 4 == 3:
                self.inverse.clear()
            working = self._select_working_set(violations, l1)
            expected = self.score if attempt else self._extrapolate_score(lam)
            self.weights[working], score = self._minimize(
                working, l1[working], l2[working], expected[working]
            )
            self.score = (
                score if len(working) == problem.p else problem.compute_negative_gradient(self.weights)
            )
        raise create_convergence_error(lam)

    def _extrapolate_score(self, lam: float) -> Array:
        """Extrapolate the last two scores linearly, which predicts most features that enter at `lam`."""
        if len(self._history) < 2 or self._history[0][0] == self._history[1][0]:
            return self.score
        (earlier, earlier_score), (last, last_score) = self._history
        return last_score + (last_score - earlier_score) * ((lam - last) / (last - earlier))

    def _select_working_set(self, violations: Array, l1: Array) -> Indices:
        """Return the support and the features nearest to entering it."""
        if self.problem.p <= (
            MIN_WORKING_SET_IF_STORED if isinstance(self.problem.gram, StoredGram) else MIN_WORKING_SET
        ):
            return np.arange(self.problem.p)
        support = np.flatnonzero(self.weights)
        candidates = np.flatnonzero((violations > -0.15 * l1) & (self.weights == 0))
        candidates = candidates[_select_largest(violations[candidates], max(MIN_WORKING_SET, len(support)))]
        if (
            isinstance(self.problem.gram, StoredGram)
            and 2 * (len(support) + len(candidates)) > self.problem.p
        ):
            return np.arange(self.problem.p)  # copying so much of G would cost more than it saves
        return np.sort(np.concatenate([support, candidates]))

    def _minimize(self, working: Indices, l1: Array, l2: Array, expected: Array) -> tuple[Array, Array]:
        """Minimise over the working set. No step raises the objective. Return the weights and score."""
        problem = self.problem
        gram = problem.gram if len(working) == problem.p else problem.gram.select_features(working)
        c, weights, score = problem.correlations[working], self.weights[working], self.score[working]
        signs = np.sign(weights)
        self._activate_violators(signs, np.abs(expected) - l1, expected, l2)
        is_minimized, refinements = not signs.any(), 0  # for the current signs
        for _ in range(100 + 10 * len(working)):
            if is_minimized:
                violations = compute_kkt_violations(score, weights, l1, l2)
                if violations.max() <= TOLERANCE / 2 or refinements > 8:
                    break
                signs = np.sign(weights)
                refinements = 0 if self._activate_violators(signs, violations, score, l2) else refinements + 1

            active = np.flatnonzero(signs)
            residual = score - l2 * weights - l1 * signs
            step = np.zeros_like(weights)
            step[active] = self._compute_newton_step(gram, working, active, l2[active], residual[active])

            # Try the full step, clamping any weight that would change sign to zero.
            trial = weights + step
            crossing = np.flatnonzero(trial * signs < 0)
            trial[crossing] = 0
            trial_score = c - gram.multiply(trial)
            if len(crossing):
                step_limits = -weights[crossing] / step[crossing]
                t = step_limits.min()
                gain = (trial - weights) @ (residual + trial_score - l2 * trial - l1 * signs) / 2
                if gain <= t * (1 - t / 2) * (residual @ step):
                    # A step to the first zero crossing lowers the objective more.
                    crossing = crossing[step_limits == t]
                    trial = weights + t * step
                    trial[crossing] = 0
                    trial_score = c - gram.multiply(trial) if t else score
                signs[crossing] = 0
            weights, score = trial, trial_score
            is_minimized = not len(crossing) or not signs.any()
        return weights, score

    def _compute_newton_step(
        self, gram: Gram, working: Indices, active: Indices, l2: Array, residual: Array
    ) -> Array:
        """The L2 term changes with λ; for a large support, the inverse at a nearby λ is a preconditioner."""
        if self.l1_ratio == 1:
            return self.inverse.create_solver(working[active])(residual)
        is_iterative = len(active) >= LARGE_SUPPORT and 1e-5 < l2.max() < MAX_L2_MISMATCH * l2.min()
        if not is_iterative or not isinstance(gram, StoredGram):
            return solve_system(gram, active, l2, residual)
        if not l2.min() / MAX_L2_MISMATCH < self.inverse.damping < MAX_L2_MISMATCH * l2.max():
            self.inverse = UpdatedInverse(self.problem.gram, l2.min() / MAX_L2_MISMATCH**0.9)  # as λ falls
        precondition = self.inverse.create_solver(working[active])
        return solve_conjugate_gradients(
            lambda w: gram.multiply(w, active)[active], l2, residual, precondition, digits=5
        )

    def _activate_violators(self, signs: Array, violations: Array, score: Array, l2: Array) -> int:
        """Assign signs to the inactive features with the largest violations, and return their count."""
        entering = np.flatnonzero((violations > TOLERANCE / 2) & (signs == 0))
        limit = self._compute_entry_limit(int(np.count_nonzero(signs)), l2)
        entering = entering[_select_largest(violations[entering], limit)]
        signs[entering] = np.sign(score[entering])
        return len(entering)

    def _compute_entry_limit(self, size: int, l2: Array) -> int:
        """Without an L2 term, a support larger than the rank is singular, which limits how many may enter."""
        limit = max(8, size)
        return limit if l2.min() > 1e-6 else max(1, min(limit, (self.problem.max_rank - size) // 2))


def _select_largest(values: Array, count: int) -> Indices | slice:
    return slice(None) if len(values) <= count else np.argpartition(values, -count)[-count:]


def create_convergence_error(lam: float) -> ConvergenceError:
    return ConvergenceError(
        f"The fit at λ = {lam:g} did not converge, most likely because some features are near-duplicates. "
        "Drop the duplicates, or use a larger λ."
    )
