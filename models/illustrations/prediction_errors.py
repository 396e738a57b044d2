"""The bias-variance decomposition of several methods' prediction error, on simulated data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shrinkage.registry import get_estimator_class

from ..config import TuningConfig
from ..fits import Array
from ..training_data import TrainingData

ROW_COUNT, FEATURE_COUNT, SPARSE_FEATURE_COUNT = 45, 30, 3
SIGNAL_VARIANCE = 3.0  # of either truth; the noise has variance 1
REPLICATE_COUNT = 40


class ErrorDecomposition(NamedTuple):
    """The expected squared error on a new row is 1 + `squared_bias` + `variance`, where 1 is the noise.

    Attributes
    ----------
    squared_bias, variance : float
    parameter : float
        The λ or the size at which the error is least; 0 for least squares.
    """

    squared_bias: float
    variance: float
    parameter: float

    @property
    def error(self) -> float:
        """The expected test error."""
        return 1 + self.squared_bias + self.variance


@dataclass(frozen=True, eq=False)
class PredictionErrorSimulation:
    """Training sets drawn from one linear model with independent standard normal features and noise.

    Attributes
    ----------
    truth : ndarray of shape (n_features,)
        The true coefficients. The true intercept is 0.
    X : ndarray of shape (n_replicates, n_rows, n_features)
    y : ndarray of shape (n_replicates, n_rows)
    decompositions : dict of str to ErrorDecomposition
        By model name, and for "ols".
    """

    truth: Array
    X: Array
    y: Array
    decompositions: dict[str, ErrorDecomposition]


def simulate_prediction_errors(
    model_names: Sequence[str], is_sparse: bool, config: TuningConfig
) -> PredictionErrorSimulation:
    """Fit each model to 40 training sets of 45 rows and 30 features.

    Parameters
    ----------
    model_names : sequence of str
    is_sparse : bool
        Whether 3 true coefficients are non-zero, or all 30. Those are equal in magnitude.
    config : TuningConfig
        Supplies the seed, the grid's size and the L1 ratio.

    Returns
    -------
    PredictionErrorSimulation
    """
    rng, active_count = (
        np.random.default_rng(config.seed),
        SPARSE_FEATURE_COUNT if is_sparse else FEATURE_COUNT,
    )
    truth = np.sqrt(SIGNAL_VARIANCE / active_count) * (np.arange(FEATURE_COUNT) < active_count)
    X = rng.standard_normal((REPLICATE_COUNT, ROW_COUNT, FEATURE_COUNT))
    y = X @ truth + rng.standard_normal((REPLICATE_COUNT, ROW_COUNT))
    replicates = [TrainingData(*rows) for rows in zip(X, y, strict=True)]
    paths = {"ols": [data.unpenalized_fit.to_path() for data in replicates]}
    for name in model_names:
        estimators = [get_estimator_class(name)(data, config) for data in replicates]
        grid = estimators[0].create_grid()
        paths[name] = [estimator.fit_fold_path(grid) for estimator in estimators]
    decompositions = {}
    for name, model_paths in paths.items():
        # For standard normal features, the excess error of a fit is its squared distance from the truth.
        deviations = np.array([np.c_[path.intercepts, path.coefficients - truth] for path in model_paths])
        excess_errors = np.square(deviations).sum(axis=2).mean(axis=0)
        best = excess_errors.argmin()
        # With ddof=1 the rest of the error estimates the squared bias without bias, but may be negative.
        variance = min(deviations[:, best].var(axis=0, ddof=1).sum(), excess_errors[best])
        parameter = model_paths[0].lambdas[best]
        decompositions[name] = ErrorDecomposition(
            *map(float, (excess_errors[best] - variance, variance, parameter))
        )
    return PredictionErrorSimulation(truth, X, y, decompositions)
