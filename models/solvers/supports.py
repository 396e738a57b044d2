"""Least squares on a sequence of supports."""

from collections.abc import Sequence

import numpy as np

from ..fits import Array, Indices
from .linear_systems import UpdatedInverse
from .problem import Problem

MIN_RESIDUAL_VARIANCE = 1e-10  # a unit-variance column with less, given other columns, is collinear with them
NEWTON_STEPS = 3  # the later ones remove the bias of the damping


def solve_on_supports(problem: Problem, supports: Sequence[Indices]) -> Array:
    """Return the least-squares weights on each of the ascending `supports`, of shape (n_supports, p)."""
    inverse, weights = UpdatedInverse(problem.gram), np.zeros((len(supports), problem.p))
    first_indices: dict[bytes, int] = {}
    for index, support in enumerate(supports):
        # Equal supports get identical fits, so that rounding does not break ties between their scores.
        if (first_index := first_indices.setdefault(support.tobytes(), index)) < index:
            weights[index] = weights[first_index]
        elif len(support):
            solve = inverse.create_solver(support)
            for _ in range(NEWTON_STEPS):
                weights[index, support] += solve(problem.compute_negative_gradient(weights[index])[support])
    return weights


def compute_rank(problem: Problem, features: Indices) -> int:
    """Return the number of linearly independent columns among `features`, after centring."""
    eigenvalues = np.linalg.eigvalsh(problem.gram.get_block(features, features))
    return int(np.sum(eigenvalues > MIN_RESIDUAL_VARIANCE))


def compute_support_ranks(problem: Problem, coefficients: Array) -> Array:
    """Return the rank of the support of each row of `coefficients`."""
    return np.array([compute_rank(problem, np.flatnonzero(row)) for row in coefficients], float)
