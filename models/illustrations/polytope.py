"""Least squares on three features, constrained to an L2 ball (a sphere) or an L1 ball (an octahedron)."""

from itertools import combinations
from math import hypot

import numpy as np

from ..errors import InputError, UnavailableError
from ..fits import Array, Matrix
from ..solvers.lambda_ranges import find_threshold
from ..solvers.lasso import Lasso
from ..solvers.problem import Problem
from ..solvers.ridge import Ridge
from ..sparse import to_dense
from .feature_pairs import rank_features_by_correlation

MAX_CANDIDATE_FEATURES, MAX_CANDIDATE_TRIPLES = 24, 30
# A late edge lets the ellipsoid grow large while it still touches a face.
TARGET_COEFFICIENTS = np.array([1, 0.62, 0.38])  # as fractions of the largest
TARGET_BUDGETS = np.array([0.48, 0.24])  # of the edge and the corner, as fractions of ‖OLS‖₁
MIN_BUDGET_INTERVAL = 0.04  # of each of the face, edge and corner phases, as a fraction of ‖OLS‖₁
MIN_EIGENVALUE = 0.01  # of the correlation matrix; below it the ellipsoid is too elongated to draw


class Triple:
    """The loss RSS/(2n) as a function of three coefficients, minimized over the intercept.

    Parameters
    ----------
    X : ndarray or sparse matrix of shape (n_rows, 3)
    y : ndarray of shape (n_rows,)

    Attributes
    ----------
    ols : ndarray of shape (3,)
        The unconstrained minimizer.
    hessian : ndarray of shape (3, 3)

    Raises
    ------
    InputError
        If `X` does not have three columns.
    """

    def __init__(self, X: Matrix, y: Array) -> None:
        problem, features = Problem(X, y), np.arange(3)
        if problem.p != 3:
            raise InputError(f"X must have exactly three features, not {problem.p}.")
        self._lasso, self._ridge, self._row_count = Lasso(problem), Ridge(problem), problem.n
        self.ols: Array = self._ridge.ols.coefficients
        self.hessian: Array = problem.gram.get_block(features, features) * np.outer(
            problem.scale, problem.scale
        )

    def solve_l2_constrained(self, budget: float) -> Array:
        """Return the minimizer, of shape (3,), subject to ‖w‖₂ ≤ `budget`, which must be positive."""
        if budget >= np.linalg.norm(self.ols):
            return self.ols
        # Ridge scales each eigenvector's component by d/(d + λ/n), so λ is found without refitting.
        eigenvalues, eigenvectors = np.linalg.eigh(self.hessian)
        components = list(zip(eigenvalues.tolist(), (self.ols @ eigenvectors).tolist(), strict=True))
        max_shift = float(np.linalg.norm(self.hessian @ self.ols)) / budget

        def is_feasible(shift: float) -> bool:
            return hypot(*(w * d / (d + shift) for d, w in components)) <= budget

        return self._ridge.at(self._row_count * find_threshold(is_feasible, 0, max_shift)).coefficients

    def solve_l1_constrained(self, budget: float) -> Array:
        """Return the minimizer, of shape (3,), subject to ‖w‖₁ ≤ `budget`. Its zeros are exact."""
        return self._lasso.at_budget(budget).coefficients

    def compute_ellipsoid(self, w: Array) -> Array:
        """Return the 3 × 3 matrix A for which ols + Au has the same loss as `w`, for every unit vector u."""
        offset, (eigenvalues, eigenvectors) = w - self.ols, np.linalg.eigh(self.hessian)
        radii = np.sqrt(offset @ self.hessian @ offset / eigenvalues)
        # The eigenvectors' signs depend on the CPU. Applying them twice makes A deterministic.
        return np.asarray(eigenvectors * radii @ eigenvectors.T)

    @property
    def exit_budgets(self) -> list[tuple[int, float]]:
        """Each feature that leaves the support as the L1 budget decreases, with that budget."""
        knots = [knot for knot in self._lasso.knots() if knot.kind == "leaves"]
        return [(knot.feature, float(np.abs(self._lasso.at(knot.lam).coefficients).sum())) for knot in knots]


def select_feature_triple(problem: Problem) -> list[int]:
    """Select three features whose lasso solution moves from a face to an edge to a corner of the L1 ball.

    Parameters
    ----------
    problem : Problem

    Returns
    -------
    list of int
        Feature indices, from the last to leave the support to the first.

    Raises
    ------
    UnavailableError
        If no triple stays in each phase for 4% of ‖OLS‖₁.
    """
    features = rank_features_by_correlation(problem)[:MAX_CANDIDATE_FEATURES]
    if len(features) < 3:
        raise UnavailableError(
            f"This scene plots three coefficients, but fewer than three features ({len(features)}) are "
            "non-constant on the training rows. Add features."
        )
    ranks = np.array(list(combinations(range(len(features)), 3)))
    blocks = problem.gram.get_block(features, features)[ranks[:, :, None], ranks[:, None, :]]
    min_eigenvalues = np.linalg.eigvalsh(blocks)[:, 0]
    is_well_conditioned = min_eigenvalues > MIN_EIGENVALUE
    ranks, blocks, min_eigenvalues = (a[is_well_conditioned] for a in (ranks, blocks, min_eigenvalues))
    magnitudes = np.abs(np.linalg.solve(blocks, problem.correlations[features][ranks][..., None])[..., 0])
    fractions = -np.sort(-magnitudes, axis=1) / np.maximum(magnitudes.max(axis=1, keepdims=True), 1e-300)
    # Prefer features that are strongly correlated with the target, and a well-conditioned ellipsoid.
    base_costs = 0.02 * ranks[:, 0] + 0.002 * ranks.sum(axis=1) + np.maximum(0.35 - min_eigenvalues, 0)
    screening_costs = np.abs(fractions - TARGET_COEFFICIENTS).sum(axis=1) / 2 + base_costs

    candidates = []
    for index in np.argsort(screening_costs, kind="stable")[:MAX_CANDIDATE_TRIPLES]:
        triple_features = features[ranks[index]]
        triple = Triple(to_dense(problem.X[:, triple_features]), problem.target)
        if len(exits := triple.exit_budgets) == 3:  # more exits mean that a coefficient changes sign
            budgets = np.array([budget for _, budget in exits]) / np.abs(triple.ols).sum()
            if -np.diff([1, *budgets]).max() >= MIN_BUDGET_INTERVAL:
                cost = float(np.abs(budgets[:2] - TARGET_BUDGETS).sum() + base_costs[index])
                candidates.append((cost, [int(triple_features[j]) for j, _ in reversed(exits)]))
    if not candidates:
        raise UnavailableError(
            f"No three of the top {len(features)} features have a lasso solution that moves from a face to "
            "an edge to a corner: they are nearly tied, collinear or irrelevant. "
            "Select others with --features."
        )
    return min(candidates)[1]
