"""The features' covariances with the residual, which the lasso's KKT conditions bound by λ."""

import numpy as np

from ..fits import Array, Path, split_into_blocks
from ..training_data import TrainingData


def compute_residual_covariances(data: TrainingData, path: Path) -> Array:
    """Compute the weighted Xᵀ(y − ŷ)/n, the negative gradient of the loss, for each fit.

    For two classes ŷ is the probability. At the lasso's optimum the result equals ±λ times the penalty
    factor for a non-zero coefficient, and lies between those bounds for a zero one.

    Parameters
    ----------
    data : TrainingData
    path : Path
        Fits to `data`.

    Returns
    -------
    ndarray of shape (n_fits, n_features)
    """
    if data.is_least_squares:  # the Gram matrix makes this independent of the row count
        problem = data.problem
        weights = path.coefficients * problem.scale / problem.y_scale
        return np.asarray(problem.compute_negative_gradient(weights) * problem.scale * problem.y_scale)
    weights = np.ones(len(data.y)) if data.sample_weight is None else data.sample_weight
    total = np.zeros_like(path.coefficients)
    for rows in split_into_blocks(len(data.y), len(path.lambdas)):
        X = data.X[rows]
        total += (data.y[rows] - path.predict_mean(X)) * weights[rows] @ X
    return np.asarray(total / weights.sum())
