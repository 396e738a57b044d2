"""Pairs of features for scatter plots, and the projections of their rows on a direction."""

from dataclasses import dataclass

import numpy as np

from ..errors import UnavailableError
from ..fits import Array, Indices
from ..solvers.problem import Problem
from ..sparse import to_dense
from ..training_data import TrainingData
from .feature_pairs import DUPLICATE_CORRELATION, rank_features_by_correlation

MAX_CANDIDATES, MAX_INSPECTED_ROWS = 60, 1000
MIN_DISTINCT_VALUES = 10  # with fewer, the markers of a scatter plot hide each other
MAX_USEFUL_CORRELATION, MAX_USEFUL_ANGLE = 0.6, np.radians(30)  # larger values are no easier to see
TARGET_COEFFICIENT_RATIO = 0.6


@dataclass(frozen=True, eq=False)
class PairProjections:
    """The projections of two features' rows on the directions of a half turn.

    Attributes
    ----------
    angles : ndarray of shape (n_directions,)
        Ascending, in degrees from the first feature's axis, centred on the first principal component.
    variances, covariances : ndarray of shape (n_directions,)
        Each projection's variance, and the absolute value of its covariance with the target.
    component_index, pls_index : int
        The indices of the first principal component and of the first partial least squares direction.
    explained_fraction : float
        The fraction of the two features' total variance that is along the first component.
    """

    angles: Array
    variances: Array
    covariances: Array
    component_index: int
    pls_index: int
    explained_fraction: float


def compute_pair_projections(problem: Problem, pair: Indices, direction_count: int) -> PairProjections:
    """Project two features on evenly spaced directions, and on the two optimal ones.

    Parameters
    ----------
    problem : Problem
    pair : ndarray of shape (2,)
        Feature indices.
    direction_count : int
        The number of evenly spaced directions. The two optima, and the direction of zero covariance,
        replace those within a third of a step.

    Returns
    -------
    PairProjections
    """
    scale = problem.scale[pair]
    covariance = problem.gram.get_block(pair, pair) * np.outer(scale, scale)
    target_covariance = problem.correlations[pair] * scale * problem.y_scale
    component = np.degrees(np.arctan2(2 * covariance[0, 1], covariance[0, 0] - covariance[1, 1])) / 2 % 180
    pls = np.degrees(np.arctan2(target_covariance[1], target_covariance[0]))
    optima = np.array([component, component + (pls - component + 90) % 180 - 90]).round(9)
    grid, step = np.linspace(component - 90, component + 90, direction_count, retstep=True)
    landmarks = np.r_[optima, component + (pls - component) % 180 - 90].round(9)  # the last has covariance 0
    is_retained = np.abs(grid[:, None] - landmarks).min(axis=1) > step / 3
    is_retained[[0, -1]] = True
    angles = np.unique(np.r_[grid[is_retained].round(9), landmarks])
    directions = np.c_[np.cos(np.radians(angles)), np.sin(np.radians(angles))]
    variances = np.einsum("ki,ij,kj->k", directions, covariance, directions)
    component_index, pls_index = np.searchsorted(angles, optima).tolist()
    explained_fraction = float(variances[component_index] / covariance.trace())
    covariances = np.abs(directions @ target_covariance)
    return PairProjections(angles, variances, covariances, component_index, pls_index, explained_fraction)


def select_projection_pair(data: TrainingData) -> Indices:
    """Select two correlated, predictive features whose first principal and PLS directions differ.

    Parameters
    ----------
    data : TrainingData

    Returns
    -------
    ndarray of shape (2,)
        The feature that is more correlated with the target, then the other.

    Raises
    ------
    UnavailableError
        If no two non-constant features are linearly independent.
    """
    pairs, r, (first, second) = _list_candidate_pairs(data)
    strengths = np.hypot(first, second)
    angles = np.arctan2(np.abs(first - np.sign(r) * second), np.abs(first + np.sign(r) * second))
    scores = (
        strengths * np.minimum(angles, MAX_USEFUL_ANGLE) * np.minimum(abs(r), MAX_USEFUL_CORRELATION) ** 2
    )
    return np.asarray(pairs[scores.argmax()])


def select_boundary_pair(data: TrainingData) -> Indices:
    """Select two predictive features of which the second has about 0.6 times the first's coefficient.

    The lasso's boundary then turns visibly before it ignores the second. Parameters, result and errors are
    those of `select_projection_pair`.
    """
    pairs, r, (first, second) = _list_candidate_pairs(data)
    first_weight, second_weight = np.abs([first - r * second, second - r * first])  # × (1 − r²)
    ratio_errors = np.abs(second_weight / np.maximum(first_weight, 1e-12) - TARGET_COEFFICIENT_RATIO)
    return np.asarray(pairs[(np.log(np.abs(first) + 1e-12) - 2 * ratio_errors - r**2).argmax()])


def _list_candidate_pairs(data: TrainingData) -> tuple[Indices, Array, Array]:
    """Return the pairs, their correlations, and their correlations with the target, of shape (2, n_pairs)."""
    problem = data.problem
    features = rank_features_by_correlation(problem)[:MAX_CANDIDATES]
    columns = to_dense(data.X[:MAX_INSPECTED_ROWS][:, features]).T
    is_continuous = np.array([len(np.unique(column)) >= MIN_DISTINCT_VALUES for column in columns])
    first, second = np.triu_indices(len(features), 1)
    r = problem.gram.get_block(features, features)[first, second]
    is_independent = np.abs(r) < DUPLICATE_CORRELATION
    if not is_independent.any():
        raise UnavailableError(
            "This scene plots two features, but no two are non-constant and linearly independent on the "
            "training rows. Add a second feature."
        )
    preferences = is_independent * (1 + is_continuous[first].astype(int) + is_continuous[second])
    is_candidate = preferences == preferences.max()
    pairs = np.c_[features[first], features[second]][is_candidate]
    return pairs, r[is_candidate], problem.correlations[pairs.T]
