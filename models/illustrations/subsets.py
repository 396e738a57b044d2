"""Statistics of subset selection: the errors of arbitrary subsets, and refits on resampled rows."""

from itertools import combinations
from math import comb

import numpy as np

from ..fits import Array, Indices
from ..selection.tuned import Tuned
from ..solvers.problem import Problem

DIAGONAL_LOADING = 1e-11  # makes the correlation matrix of collinear features invertible


def sample_subsets(problem: Problem, size: int, max_count: int, rng: np.random.Generator) -> Indices:
    """List every subset of the non-constant features with `size` members, or a random sample of them.

    Parameters
    ----------
    problem : Problem
    size : int
    max_count : int
        The maximum number of subsets.
    rng : numpy.random.Generator

    Returns
    -------
    ndarray of shape (n_subsets, size)
        Distinct rows of feature indices.
    """
    features = np.flatnonzero(problem.varies)
    if comb(len(features), size) <= 10 * max_count:
        subsets = np.array(list(combinations(features, size)))
    else:
        draws = rng.permuted(np.tile(features, (2 * max_count, 1)), axis=1)[:, :size]
        subsets = np.unique(np.sort(draws, axis=1), axis=0)
    return np.asarray(rng.permutation(subsets)[:max_count])


def compute_subset_rss(problem: Problem, subsets: Indices) -> Array:
    """Compute the residual sum of squares of least squares on each subset of the features.

    Parameters
    ----------
    problem : Problem
    subsets : ndarray of shape (n_subsets, size)
        Feature indices.

    Returns
    -------
    ndarray of shape (n_subsets,)
    """
    features = np.arange(problem.p)
    gram = problem.gram.get_block(features, features) + DIAGONAL_LOADING * np.eye(problem.p)
    correlations = problem.correlations[subsets][..., None]
    weights = np.linalg.solve(gram[subsets[:, :, None], subsets[:, None]], correlations)
    return np.asarray(
        problem.n * problem.y_scale**2 * np.maximum(1 - (weights * correlations).sum(axis=(1, 2)), 0)
    )


def bootstrap_coefficients(model: Tuned, resample_count: int, seed: int) -> Array:
    """Refit a model at its selected parameter to bootstrap resamples of the training rows.

    Parameters
    ----------
    model : Tuned
    resample_count : int
    seed : int
        Equal seeds give every model the same resamples.

    Returns
    -------
    ndarray of shape (resample_count, n_features)
    """
    estimator, grid, rng = model.estimator, np.array([model.best_lambda]), np.random.default_rng(seed)
    data = estimator.data
    rows = np.arange(len(data.y)) if data.sample_weight is None else np.flatnonzero(data.sample_weight)
    resamples = (data.select_rows(np.sort(rng.choice(rows, len(rows)))) for _ in range(resample_count))
    return np.vstack(
        [
            type(estimator)(resample, estimator.config).fit_fold_path(grid).coefficients
            for resample in resamples
        ]
    )
