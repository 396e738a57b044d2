"""The elastic net's grouping effect on correlated features."""

from collections.abc import Sequence

import numpy as np

from ..errors import ConvergenceError, UnavailableError
from ..fits import Array, Path
from ..solvers.problem import Problem
from .feature_pairs import DUPLICATE_CORRELATION, find_most_correlated_pairs
from .geometry import (
    Pair,
    compute_l1_ratio_for_shape,
    compute_region_budget,
    compute_region_reach,
    outline_reaching,
)

MIN_GROUP_CORRELATION = 0.8
MAX_EXIT_LAMBDA_RATIO = 1.5  # between a group's last and first exit from the support
MAX_GROUP_CANDIDATES, MAX_PAIR_CANDIDATES = 5000, 60
MAX_NEWTON_STEPS = 50


def find_correlated_groups(
    problem: Problem, columns: Sequence[str], coefficients: Array
) -> dict[tuple[int, ...], float]:
    """Find up to two groups of two or three correlated features.

    The first group contains the most correlated pair, however weak. A third member and a second group
    require |r| ≥ 0.8.

    Parameters
    ----------
    problem : Problem
    columns : sequence of str
        Each feature's source column, as for `find_most_correlated_pairs`.
    coefficients : ndarray of shape (n_fits, n_features)
        Features that are non-zero in one of these fits are preferred.

    Returns
    -------
    dict of tuple of int to float
        Each group's feature indices, and the minimum |r| within it.

    Raises
    ------
    UnavailableError
        If fewer than two features are non-constant.
    """
    is_available = np.count_nonzero(coefficients, axis=0) > 0
    pairs = find_most_correlated_pairs(problem, columns, MAX_GROUP_CANDIDATES)
    groups: dict[tuple[int, ...], float] = {}
    for pair, r in pairs:
        if len(groups) == 2 or (groups and abs(r) < MIN_GROUP_CORRELATION):
            break
        if is_available[list(pair)].all():
            is_available[list(pair)] = False
            correlations = np.abs(problem.gram.get_block(np.arange(problem.p), np.array(pair))).min(axis=1)
            correlations *= is_available
            third = [int(correlations.argmax())] if correlations.max() >= MIN_GROUP_CORRELATION else []
            is_available[third] = False
            groups[tuple(sorted([*pair, *third]))] = float(min([abs(r), *correlations[third]]))
    return groups or {tuple(pairs[0][0]): abs(pairs[0][1])}


def is_eliminated_jointly(net: Path, lasso: Path, group: Sequence[int]) -> bool:
    """Test whether the elastic net eliminates a group jointly and the lasso does not.

    Parameters
    ----------
    net, lasso : Path
        The two paths, on grids of equal length.
    group : sequence of int
        Feature indices.

    Returns
    -------
    bool
        True if each coefficient in `net` reaches zero exactly once, all within a factor of 1.5 in λ, and
        the exits in `lasso` span at least twice as many grid steps.
    """
    signs = np.sign(net.coefficients[:, group])
    sign_change_counts = np.count_nonzero(np.diff(signs, axis=0), axis=0)
    if (sign_change_counts != 1).any() or signs[-1].any():
        return False
    net_exits, lasso_exits = (np.count_nonzero(path.coefficients[:, group], axis=0) for path in (net, lasso))
    is_joint = net.lambdas[net_exits.max()] <= MAX_EXIT_LAMBDA_RATIO * net.lambdas[net_exits.min()]
    # An exit has a resolution of one grid step, so a difference of one step is not significant.
    return bool(is_joint and np.ptp(lasso_exits) >= 2 * (np.ptp(net_exits) + 1))


def find_competing_pair(problem: Problem, columns: Sequence[str]) -> tuple[list[int], float]:
    """Select two correlated features with redundant information about the target.

    The weaker should have a substantial ridge coefficient, without tying with the stronger in the lasso.

    Parameters
    ----------
    problem : Problem
    columns : sequence of str
        Each feature's source column, as for `find_most_correlated_pairs`.

    Returns
    -------
    features : list of int
        The feature more correlated with the target, then the other.
    correlation : float

    Raises
    ------
    UnavailableError
        If fewer than two features are non-constant, or every candidate pair is a duplicate.
    """

    def score_pair(candidate: tuple[tuple[int, int], float]) -> float:
        pair, r = candidate
        c = problem.correlations[list(pair)]
        ratio, aligned_r = np.abs(c).min() / np.abs(c).max(), r * np.sign(c.prod())
        corner_budget = (1 - ratio) / (1 - aligned_r)  # relative to the stronger feature's univariate fit
        return float((1 + aligned_r) * min(ratio / 0.7, 1) * min(corner_budget / 0.6, 1))

    candidates = [
        (pair, r)
        for pair, r in find_most_correlated_pairs(problem, columns, MAX_PAIR_CANDIDATES)
        if abs(r) < DUPLICATE_CORRELATION and problem.correlations[list(pair)].any()
    ]
    if not candidates:
        raise UnavailableError(
            "The most correlated features are duplicates (|r| = 1) on the training rows, so the lasso's "
            "solution is not unique. Select linearly independent features with --features."
        )
    pair, r = max(candidates, key=score_pair)
    return sorted(pair, key=lambda j: -abs(problem.correlations[j])), r


class L1RatioPath:
    """Fits of two features from ridge (r = 0) to the lasso (r = 1), all with the same training error.

    The region's shape for a fixed r depends on the target's units, so the steps in r are derived from
    steps in shape.

    Parameters
    ----------
    X : ndarray of shape (n_rows, 2)
    y : ndarray of shape (n_rows,)
    fit_count : int, default=50

    Attributes
    ----------
    pair : Pair
        The loss.
    l1_ratios : ndarray of shape (fit_count,)
    coefficients : ndarray of shape (fit_count, 2)
    outlines : ndarray of shape (fit_count, 121, 2)
        The boundary of each fit's constraint region.

    Raises
    ------
    ConvergenceError
        If a region cannot be made tangent to the common contour.
    """

    def __init__(self, X: Array, y: Array, fit_count: int = 50) -> None:
        self.pair = Pair(X, y)
        # In units of half the lasso's budget, the intermediate ratios are far from both 0 and 1.
        unit = _select_corner_budget(self.pair) / 2
        scaled_pair = Pair(X, y / unit)
        loss = float(scaled_pair.loss(scaled_pair.reaching(2, 1).coefficients))
        # Near-duplicates diverge only when the edges are almost straight, so the steps are finer there.
        sharpnesses = (1 - np.linspace(1, 0, fit_count) ** 2).tolist()
        reach, coefficients, outlines = 1e-9, [], []
        for sharpness in sharpnesses:
            reach, w = _find_tangent_region(scaled_pair, loss, sharpness, reach)
            coefficients.append(w)
            outlines.append(outline_reaching(reach, sharpness, 121))
        self.l1_ratios: Array = np.array(
            [compute_l1_ratio_for_shape(sharpness, 2 * unit) for sharpness in sharpnesses]
        )
        self.coefficients: Array = unit * np.array(coefficients)
        self.outlines: Array = unit * np.array(outlines)

    @property
    def norm_fractions(self) -> Array:
        """Each coefficient's fraction of ‖w‖₁, of shape (fit_count, 2)."""
        magnitudes = np.abs(self.coefficients)
        return np.asarray(magnitudes / magnitudes.sum(axis=1, keepdims=True))


def _select_corner_budget(pair: Pair) -> float:
    """Return a large L1 budget at which ridge uses both features and the lasso, barring a tie, only one."""
    covariances = np.abs(pair.hessian @ pair.ols.coefficients)
    univariate_coefficient = float((covariances / pair.hessian.diagonal())[covariances.argmax()])
    budgets = np.linspace(0.75, 0.05, 15) * univariate_coefficient

    def is_suitable(budget: float) -> bool:
        ridge = np.abs(pair.reaching(0.85 * budget, 0).coefficients)
        # As the budget tends to 0, ridge's coefficients become proportional to the covariances.
        is_balanced = ridge.min() / ridge.max() >= 0.65 * covariances.min() / covariances.max()
        return bool(is_balanced and not pair.reaching(1.25 * budget, 1).coefficients.all())

    return float(next(filter(is_suitable, budgets), budgets[0]))


def _find_tangent_region(pair: Pair, loss: float, l1_ratio: float, reach: float) -> tuple[float, Array]:
    """Increase `reach` until the constrained minimum equals `loss`; return it and the coefficients."""
    # The minimum is convex in the budget, with slope −λ, so Newton's method never overshoots.
    for _ in range(MAX_NEWTON_STEPS):
        w = pair.reaching(reach, l1_ratio).coefficients
        penalty_slope = l1_ratio * np.abs(w).sum() + (1 - l1_ratio) * w @ w
        lam = w @ pair.hessian @ (pair.ols.coefficients - w) / penalty_slope
        excess_loss = float(pair.loss(w)) - loss
        if excess_loss <= 1e-10 * loss:
            return reach, w
        reach = compute_region_reach(compute_region_budget(reach, l1_ratio) + excess_loss / lam, l1_ratio)
    raise ConvergenceError(
        f"The constraint region's size did not converge in {MAX_NEWTON_STEPS} Newton steps. "
        "Select other features with --features."
    )
