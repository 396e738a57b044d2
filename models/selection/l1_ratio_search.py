"""Cross-validation over the elastic net's λ and L1 ratio together, as in scikit-learn's `ElasticNetCV`."""

from dataclasses import dataclass, replace

import numpy as np

from shrinkage.registry import get_estimator_class

from ..estimator import PathEstimator
from ..fits import Array
from ..metrics import Metric
from .cross_validation import CrossValidator
from .grid_search import create_grid, create_initial_grid
from .tuned import Tuned

DEFAULT_L1_RATIOS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 1.0)


@dataclass(frozen=True, eq=False)
class L1RatioSearch:
    """Cross-validated scores over L1 ratios and λ. Each ratio has its own grid, because λmax depends on it.

    Attributes
    ----------
    ratios : ndarray of shape (n_ratios,)
    lambdas, errors : ndarray of shape (n_ratios, n_fits)
        The ascending grids, and the mean score at each point.
    folds : int
        The number of folds.
    metric : Metric
        What `errors` measure.
    best : (int, int)
        The selected row and column.
    """

    ratios: Array
    lambdas: Array
    errors: Array
    folds: int
    metric: Metric
    best: tuple[int, int]


def search_l1_ratios(model: Tuned) -> L1RatioSearch:
    """Cross-validate `model` at each of `DEFAULT_L1_RATIOS`. The folds are not standardised again.

    If the best score is at an end of its grid, that grid is extended as usual, and all others with it.
    """
    config, split, metric = model.context.config, model.context.split, model.metric
    validator = CrossValidator(split, config.folds, standardize=False)
    overridden = config.overridden_options | {"l1_ratio"}
    estimators = [
        get_estimator_class(model.name)(
            split.training_data, replace(config, l1_ratio=ratio, overridden_options=overridden)
        )
        for ratio in DEFAULT_L1_RATIOS
    ]

    def score_grid(estimator: PathEstimator, grid: Array) -> Array:
        return validator.summarize(validator.score_estimator(estimator, grid, metric))[0]

    lambdas = np.array([create_initial_grid(estimator) for estimator in estimators])
    scores = np.array([*map(score_grid, estimators, lambdas)])
    best_row = int(metric.to_losses(scores).min(axis=1).argmin())
    extended = create_grid(estimators[best_row], metric, lambda grid: score_grid(estimators[best_row], grid))
    if not np.array_equal(extended, lambdas[best_row]):
        lambdas *= extended / lambdas[best_row]
        scores = np.array([*map(score_grid, estimators, lambdas)])
    row, column = np.unravel_index(metric.to_losses(scores).argmin(), scores.shape)
    fold_count = validator.fold_count or len(split.train)
    return L1RatioSearch(
        np.array(DEFAULT_L1_RATIOS), lambdas, scores, fold_count, metric, (int(row), int(column))
    )
