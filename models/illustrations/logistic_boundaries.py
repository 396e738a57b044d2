"""Penalised logistic fits to one or two features, for plots of the fitted probability."""

from dataclasses import dataclass

import numpy as np

from ..config import TuningConfig
from ..estimators.lasso import LassoEstimator
from ..estimators.ridge import RidgeEstimator
from ..fits import Array, Path
from ..paths import ridge_path
from ..training_data import TrainingData

CLASS_ROW_COUNT, HALF_GAP, MAX_FEATURE_VALUE = 12, 0.25, 3.0
SEPARATION_LAMBDA_RANGE = 1e-6, 100.0
BOUNDARY_LAMBDA_FRACTIONS = 0.02, 0.75  # of the lasso's λmax, at which there would be no boundary
RIDGE_SEARCH_RANGE, RIDGE_SEARCH_POINTS = (1e-8, 1e3), 166  # per training row; 15 points per decade


@dataclass(frozen=True, eq=False)
class SeparationSimulation:
    """Logistic ridge fits to one feature that separates two classes.

    Attributes
    ----------
    x, y : ndarray of shape (n_rows,)
        The ascending feature values, and the classes, which are 1 where x > 0.
    path : Path
        The fits to `y`.
    overlapping_path : Path
        The fits after the classes of the two rows next to the gap are swapped.
    """

    x: Array
    y: Array
    path: Path
    overlapping_path: Path


def simulate_separation(fit_count: int = 50, seed: int = 0) -> SeparationSimulation:
    """Draw 12 rows on each side of a gap, and fit them with λ from 10⁻⁶ to 100.

    Parameters
    ----------
    fit_count : int, default=50
    seed : int, default=0

    Returns
    -------
    SeparationSimulation
    """
    # One row per interval keeps the markers apart, and the width of the gap nearly independent of the seed.
    offsets = np.arange(CLASS_ROW_COUNT) + 0.6 * np.random.default_rng(seed).random((2, CLASS_ROW_COUNT))
    distances = HALF_GAP + (MAX_FEATURE_VALUE - HALF_GAP) * offsets / CLASS_ROW_COUNT
    x = np.r_[-distances[0, ::-1], distances[1]]
    y, lambdas = (x > 0).astype(float), np.geomspace(*SEPARATION_LAMBDA_RANGE, fit_count)
    overlapping_y = y.copy()
    overlapping_y[CLASS_ROW_COUNT - 1 : CLASS_ROW_COUNT + 1] = 1, 0
    paths = (ridge_path(x[:, None], classes, lambdas, family="binomial") for classes in (y, overlapping_y))
    return SeparationSimulation(x, y, *paths)


def fit_equal_norm_paths(data: TrainingData, config: TuningConfig) -> tuple[Path, Path]:
    """Fit the lasso, and ridge at the values of λ that give its coefficients the lasso's L2 norms.

    The two models' λ are on different scales. At equal norms, their probability fields are equally steep.

    Parameters
    ----------
    data : TrainingData
        A few features of the training rows.
    config : TuningConfig
        Its `points` and `lambda_range` set the lasso's grid, by default from 0.02 to 0.75 λmax.

    Returns
    -------
    lasso, ridge : Path
        Of equal length. Ridge's λ is interpolated on a grid, and its fits are exact at that λ.
    """
    lasso, ridge = LassoEstimator(data, config), RidgeEstimator(data, config)
    low, high = config.lambda_range or lasso.lambda_max * np.array(BOUNDARY_LAMBDA_FRACTIONS)
    lasso_path = lasso.fit_path(np.geomspace(low, high, config.points))
    scale = len(data.y) * np.mean(data.problem.units**2)
    search_grid = scale * np.geomspace(*RIDGE_SEARCH_RANGE, RIDGE_SEARCH_POINTS)
    search_norms = np.minimum.accumulate(ridge.fit_path(search_grid).norms(2))
    target_norms = np.minimum.accumulate(lasso_path.norms(2))
    return lasso_path, ridge.fit_path(np.exp(np.interp(-target_norms, -search_norms, np.log(search_grid))))
