"""Cross-validation of any estimator."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..config import FoldPlan
from ..data_split import DataSplit
from ..errors import InputError, UnavailableError
from ..estimator import PathEstimator
from ..fits import Array, Indices, Path
from ..metrics import Metric
from ..training_data import TrainingData
from ..validation import require_both_classes
from .folds import get_fold_scheme, iterate_folds

MAX_CACHED_FOLDS = 10  # each holds a copy of the rows


class CrossValidator:
    """Scores paths on the folds of a split's training rows.

    Parameters
    ----------
    split : DataSplit
    plan : FoldPlan
        The folds.
    standardize : bool
        Whether to standardise again within each fold, without its held-out rows.

    Attributes
    ----------
    scheme : str
        How the folds are made; see `get_fold_scheme`.
    """

    def __init__(self, split: DataSplit, plan: FoldPlan, standardize: bool) -> None:
        self._data, self._plan = replace(split.training_data, standardize=standardize), plan
        self._structure = split.structure.select_rows(split.train.indices)
        self.scheme = get_fold_scheme(plan, self._structure)

    @property
    def fold_count(self) -> int | None:
        """The number of folds, or None for leave-one-out."""
        return None if self.scheme == "leave_one_out" else len(self._fold_weights)

    def score_folds(self, fit_path: Callable[[TrainingData], Path], metric: Metric) -> Array:
        """Fit a path on each fold and score it on the fold's held-out rows.

        Parameters
        ----------
        fit_path : callable
            Fits a path to one fold's training data. Any feature selection must happen inside it.
        metric : Metric

        Returns
        -------
        ndarray of shape (n_folds, n_fits)
        """
        folds = self._cached_folds or self._create_folds()
        return np.array([metric.score_path(fit_path(train), test) for train, test in folds])

    def score_estimator(self, estimator: PathEstimator, grid: Array, metric: Metric) -> Array:
        """Refit `estimator` at `grid` on each fold, and return the scores, of shape (n_folds, n_fits)."""
        return self.score_folds(
            lambda data: type(estimator)(data, estimator.config).fit_fold_path(grid), metric
        )

    def summarize(self, scores: Array) -> tuple[Array, Array]:
        """Return the mean of `scores` and its standard error. A fold counts by its total sample weight."""
        return summarize_folds(scores, None if self._data.sample_weight is None else self._fold_weights)

    def _iterate_indices(self) -> Iterator[tuple[Indices, Indices]]:
        weights = self._data.sample_weight
        folds = iterate_folds(len(self._data.y), self._plan, self._structure)
        return ((train, test) for train, test in folds if weights is None or weights[test].any())

    @cached_property
    def _fold_weights(self) -> Array:
        weights = self._data.sample_weight
        return np.array(
            [1.0 if weights is None else weights[test].sum() for _, test in self._iterate_indices()]
        )

    @cached_property
    def _cached_folds(self) -> list[tuple[TrainingData, TrainingData]] | None:
        return list(self._create_folds()) if len(self._fold_weights) <= MAX_CACHED_FOLDS else None

    def _create_folds(self) -> Iterator[tuple[TrainingData, TrainingData]]:
        if len(self._fold_weights) < 2:
            raise UnavailableError("Cross-validation needs at least 2 folds with a positive sample weight.")
        for number, indices in enumerate(self._iterate_indices(), 1):
            train, test = map(self._data.select_rows, indices)
            if self._structure.classes is not None:
                try:
                    require_both_classes(train.y, train.sample_weight, f"The training rows of fold {number}")
                    if self._plan != "loo" and self.scheme != "given":
                        require_both_classes(
                            test.y, test.sample_weight, f"The held-out rows of fold {number}"
                        )
                except InputError as error:
                    hint = "Assign the folds differently." if self.scheme == "given" else "Use fewer folds."
                    raise UnavailableError(f"{error} {hint}") from None
            yield train, test


def summarize_folds(scores: Array, fold_weights: Array | None = None) -> tuple[Array, Array]:
    """Return the mean over folds of `scores`, of shape (n_folds, n_fits), and its standard error."""
    if fold_weights is None:
        return scores.mean(axis=0), scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
    mean = np.average(scores, axis=0, weights=fold_weights)
    return mean, np.sqrt(np.average((scores - mean) ** 2, axis=0, weights=fold_weights) / (len(scores) - 1))
