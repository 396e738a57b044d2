"""Selection of the features for scenes that plot only one or two."""

from collections.abc import Sequence

import numpy as np

from ..errors import UnavailableError
from ..fits import Array, Indices
from ..solvers.problem import Problem

MAX_CANDIDATES = 200  # for a plot of two coefficients
MAX_COMPARED_FEATURES = 3000  # the number of pairs is quadratic in the number of features
DUPLICATE_CORRELATION = 1 - 1e-9
TARGET_COEFFICIENT_RATIO = 0.25
MIN_CONTOUR_CORRELATION = 0.35  # below it, the loss contours look like circles
MAX_CONTOUR_CORRELATION = 0.7  # above it, the loss contours are too narrow to read
MAX_DESCENT_CORRELATION = 0.92  # above it, coordinate descent needs more sweeps than a video shows


def rank_features_by_correlation(problem: Problem) -> Indices:
    """Rank the non-constant features by descending |correlation| with the target.

    Parameters
    ----------
    problem : Problem

    Returns
    -------
    ndarray of int
        Feature indices.
    """
    features = np.argsort(-np.abs(problem.correlations), kind="stable")
    return np.asarray(features[problem.varies[features]])


def find_most_correlated_pairs(
    problem: Problem, columns: Sequence[str], count: int
) -> list[tuple[tuple[int, int], float]]:
    """Find the pairs of largest |r| among the `MAX_COMPARED_FEATURES` most correlated with the target.

    Parameters
    ----------
    problem : Problem
    columns : sequence of str
        Each feature's source column. Levels of one column are correlated by construction, so they are
        paired only if there is no other pair.
    count : int
        The maximum number of pairs.

    Returns
    -------
    list of ((int, int), float)
        Each pair's feature indices and correlation, by descending |r|.

    Raises
    ------
    UnavailableError
        If fewer than two features are non-constant.
    """
    features = np.sort(rank_features_by_correlation(problem)[:MAX_COMPARED_FEATURES])
    if len(features) < 2:
        raise UnavailableError(
            f"This scene requires two features that are not constant, but the table has {len(features)}. "
            "Add a second feature."
        )
    first, second = np.triu_indices(len(features), 1)
    _, column_ids = np.unique([columns[j] for j in features], return_inverse=True)
    is_cross_column = column_ids[first] != column_ids[second]
    if is_cross_column.any():
        first, second = first[is_cross_column], second[is_cross_column]
    r = np.clip(problem.gram.get_block(features, features)[first, second], -1, 1)
    top_indices = np.sort(np.argpartition(-np.abs(r), min(count, len(r)) - 1)[:count])
    pairs = [((int(features[first[k]]), int(features[second[k]])), float(r[k])) for k in top_indices]
    return sorted(pairs, key=lambda pair: -abs(pair[1]))


def select_unequal_pair(problem: Problem) -> tuple[int, int]:
    """Select two moderately correlated features whose OLS coefficients, as a pair, have a ratio near 4:1.

    The smaller coefficient is then visible, and reaches zero while the L1 budget is still large.

    Parameters
    ----------
    problem : Problem

    Returns
    -------
    (int, int)
        The feature most correlated with the target, then the other.

    Raises
    ------
    UnavailableError
        If no two non-constant features are linearly independent.
    """
    features, correlations = _find_candidates(problem)
    partners = np.flatnonzero(np.abs(correlations[0]) < DUPLICATE_CORRELATION)
    r, c = correlations[0, partners], problem.correlations[features]
    magnitudes = np.abs([c[0] - r * c[partners], c[partners] - r * c[0]])  # |OLS coefficients| × (1 − r²)
    costs = np.abs(magnitudes[1] / magnitudes[0] - TARGET_COEFFICIENT_RATIO)
    costs += 2 * np.abs(np.abs(r) - np.clip(np.abs(r), MIN_CONTOUR_CORRELATION, MAX_CONTOUR_CORRELATION))
    return features[0], features[partners[costs.argmin()]]


def select_correlated_pair(problem: Problem) -> tuple[int, int]:
    """Select the pair of largest |r| up to 0.92, or of smallest |r| if every pair is above that.

    Parameters
    ----------
    problem : Problem

    Returns
    -------
    (int, int)
        The feature less correlated with the target, then the other.

    Raises
    ------
    UnavailableError
        If no two non-constant features are linearly independent.
    """
    features, correlations = _find_candidates(problem)
    stronger, weaker = np.triu_indices(len(features), 1)
    r = np.abs(correlations[stronger, weaker])
    best_index = np.where(r <= MAX_DESCENT_CORRELATION, r, -r).argmax()
    return features[weaker[best_index]], features[stronger[best_index]]


def _find_candidates(problem: Problem) -> tuple[list[int], Array]:
    """Return the top-ranked features and their correlation matrix."""
    features = rank_features_by_correlation(problem)[:MAX_CANDIDATES]
    if len(features) < 2:
        raise UnavailableError(
            "This scene plots two coefficients, but only one feature is non-constant on the training rows. "
            "Add a second feature."
        )
    correlations = problem.gram.get_block(features, features)
    if np.abs(correlations[0]).min() >= DUPLICATE_CORRELATION:
        raise UnavailableError(
            "All features are duplicates (|r| = 1) on the training rows, so the least-squares solution is "
            "not unique. Select two linearly independent features with --features."
        )
    return features.tolist(), correlations
