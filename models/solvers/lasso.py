"""Solvers of the lasso and the elastic net."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..events import Event
from ..fits import Array, Fit, Matrix, Path
from ..validation import validate_budget, validate_lambdas
from .active_set import ActiveSet, create_convergence_error
from .homotopy import Homotopy, Knot
from .lambda_ranges import find_threshold
from .problem import TOLERANCE, Problem, compute_kkt_violations
from .ridge import Ridge

# Features times rank, which is the cost of one knot. Above this, the active-set solver is faster.
MAX_HOMOTOPY_SIZE = 5000


def exact_lasso(X: Matrix, y: Array) -> "Lasso":
    """Create a lasso solver that can be evaluated at any λ or L1 budget.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The features. They are not standardised.
    y : array-like of shape (n_rows,)

    Returns
    -------
    Lasso
    """
    return Lasso(Problem(X, y))


def create_fastest_solver(problem: Problem, l1_ratio: float) -> "ElasticNet":
    """Return the faster of the homotopy and the active-set solver for `problem` and `l1_ratio`."""
    use_homotopy = l1_ratio == 1 and problem.p * problem.max_rank <= MAX_HOMOTOPY_SIZE
    return Lasso(problem) if use_homotopy else ElasticNet(problem, l1_ratio)


class ElasticNet:
    """The elastic net with ratio `l1_ratio` on one `Problem`."""

    def __init__(self, problem: Problem, l1_ratio: float) -> None:
        self.problem, self.l1_ratio = problem, l1_ratio

    def fit_path(self, lambdas: Array) -> Path:
        """Return the fits at `lambdas`, which must be ascending."""
        weights = np.zeros((len(lambdas), self.problem.p))
        zeros = int(np.count_nonzero(lambdas == 0))
        if zeros:
            weights[:zeros] = self._least_squares
        if zeros < len(lambdas):
            self._solve_path(lambdas[zeros:], weights[zeros:])
        return self.problem.to_path(lambdas, weights)

    def at(self, lam: float) -> Fit:
        """Return the fit at `lam`. It does not depend on earlier calls."""
        return self.fit_path(validate_lambdas(lam)).fit(0)

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        """Return Σ d/(d + λ(1 − r)) for each fit of `path`, over the eigenvalues d of its support."""
        problem, degrees_of_freedom = self.problem, np.zeros(len(path.lambdas))
        for index, lam in enumerate(path.lambdas):
            support = np.flatnonzero(path.coefficients[index])
            values = problem.compute_eigenvalues(support)
            degrees_of_freedom[index] = np.sum(values / (values + lam * (1 - self.l1_ratio)))
        return degrees_of_freedom

    def _solve_path(self, lambdas: Array, weights: Array) -> None:
        solver = ActiveSet(self.problem, self.l1_ratio)
        previous = self.problem.lambda_max / self.l1_ratio
        for index in reversed(range(len(lambdas))):
            # A large step in λ predicts the support poorly, so it is subdivided.
            while self.problem.p > self.problem.max_rank and previous > 3 * lambdas[index] > 0:
                previous /= 2
                solver.solve(previous)
            previous = min(previous, lambdas[index])
            weights[index] = solver.solve(lambdas[index])

    @cached_property
    def _least_squares(self) -> Array:
        weights = Ridge(self.problem).least_squares
        if np.abs(self.problem.compute_negative_gradient(weights)).max() > TOLERANCE:
            raise create_convergence_error(0)
        return weights


class Lasso(ElasticNet):
    """The lasso on one `Problem`. Its path is linear between knots, so any fit on it is cheap."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, 1.0)
        self._homotopy = Homotopy(problem)

    def fit_path(self, lambdas: Array) -> Path:
        return replace(super().fit_path(lambdas), locate_event=self.locate_event)

    def locate_event(self, event: Event, low: float, high: float) -> float:
        """Return the exact λ of `event`, which lies between `low` and `high`."""
        self._homotopy.extend_to(low)
        for lam in self._homotopy.knots_by_event[event.feature, event.kind]:
            if low <= lam <= high * (1 + 1e-9):
                return min(lam, high)
        # The homotopy skips near-duplicate features, so their knots are found by bisection.
        has_left = event.kind == "leaves"
        solve = ActiveSet(self.problem, 1.0).solve  # warm-starts from the previous fit
        solve(high, start=self._homotopy.compute_weights(np.array([high]))[0])
        return find_threshold(
            lambda lam: (solve(lam)[event.feature] == 0) == has_left, low, high, halvings=30
        )

    def knots(self, down_to: float = 0.0) -> list[Knot]:
        """Return every `Knot` at or above λ = `down_to`, in ascending order."""
        self._homotopy.extend_to(down_to)
        return [knot for knot in reversed(self._homotopy.knots) if knot.lam >= down_to]

    def at_budget(self, budget: float) -> Fit:
        """Return the least-squares fit subject to ‖w‖₁ ≤ `budget`."""
        return self.at(self.lambda_for(budget))

    def lambda_for(self, budget: float) -> float:
        """Return the λ whose fit has ‖w‖₁ = `budget`; 0 if least squares is within the budget."""
        validate_budget(budget)
        norms, lambdas = self._norms
        if budget >= norms[-1]:
            if budget >= np.abs(Ridge(self.problem).ols.coefficients).sum() * (1 - 1e-12):
                return 0.0
            # Among many least-squares fits, the path's end has the minimum L1 norm, and λ = 0 the minimum L2.
            return float(lambdas[lambdas > 0].min()) * 1e-12
        lam = float(np.interp(budget, norms, lambdas))
        if np.isclose(np.abs(self.at(lam).coefficients).sum(), budget, rtol=1e-9, atol=0):
            return lam
        return find_threshold(lambda lam: np.abs(self.at(lam).coefficients).sum() <= budget, 0, lambdas[0])

    @cached_property
    def _norms(self) -> tuple[Array, Array]:
        self._homotopy.extend_to(0)
        scales, segments = self.problem.y_scale / self.problem.scale, self._homotopy.segments
        norms = [np.abs(s.a - s.low * s.b) @ scales[s.support] for s in segments]
        return np.array(norms), np.array([s.low for s in segments])

    def _solve_path(self, lambdas: Array, weights: Array) -> None:
        problem, solver = self.problem, ActiveSet(self.problem, 1.0)
        weights[:] = self._homotopy.compute_weights(lambdas)
        step = max(1, 2**20 // problem.p)
        for start in range(0, len(lambdas), step):
            block_lambdas, block_weights = lambdas[start : start + step], weights[start : start + step]
            l1 = np.outer(block_lambdas, problem.compute_penalties(1.0, 1.0)[0])
            is_optimal = (
                compute_kkt_violations(
                    problem.compute_negative_gradient(block_weights), block_weights, l1, 0.0
                ).max(axis=1)
                <= TOLERANCE
            )
            for index in np.flatnonzero(~is_optimal):
                block_weights[index] = solver.solve(block_lambdas[index], start=block_weights[index])
