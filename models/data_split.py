"""A table's rows, split into training, validation and test parts and standardised."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from .errors import InputError
from .fits import Array, Fit, Indices, Matrix
from .scaling import Scaling, standard_scaling
from .selection.splits import RowStructure
from .sparse import to_dense
from .training_data import TrainingData
from .validation import require_both_classes, require_finite

MAX_DENSIFIED_CELLS = 2**20  # a sparse table up to this size is faster to fit as a dense one


class Rows:
    """One part of a split, scaled with the training rows' statistics.

    Attributes
    ----------
    indices : ndarray of shape (n_rows,)
        The rows' indices in the table.
    y : ndarray of shape (n_rows,)
        Their target values.
    sample_weight : ndarray of shape (n_rows,) or None
        Their weights.
    """

    def __init__(self, split: "DataSplit", indices: Indices) -> None:
        self._split, self.indices, weights = split, indices, split.data.sample_weight
        self.y: Array = split.data.y[indices]
        self.sample_weight: Array | None = None if weights is None else weights[indices]

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def X(self) -> Matrix:
        """The scaled features, of shape (n_rows, n_features); a `ShiftedSparse` for a large sparse table."""
        if not len(self):
            return np.empty((0, self._split.data.X.shape[1]))
        return self._split.scaling.apply(self._split.data.X[self.indices])

    def column(self, feature: int) -> Array:
        """Return the scaled values of the feature with index `feature`."""
        return self.columns([feature])[:, 0]

    def columns(self, features: Sequence[int]) -> Array:
        """Return the scaled values of the features with indices `features`, as a dense array."""
        return to_dense(self.X[:, list(features)])

    def error(self, fit: Fit) -> float:
        """Return the weighted MSE of `fit` on these rows, or for two classes its mean deviance."""
        deviances = fit.loss.compute_deviances(self.y, fit.predict(self.X))
        return float(np.average(deviances, weights=self.sample_weight))


class DataSplit:
    """A table and its split.

    Parameters
    ----------
    data : TrainingData
        All rows, unscaled. With its `standardize`, the training rows' statistics scale them.
    parts : iterable of three ndarrays
        The indices of the training, validation and test rows.
    structure : RowStructure
        The classes, groups or order of all rows.
    """

    def __init__(self, data: TrainingData, parts: Iterable[Indices], structure: RowStructure) -> None:
        require_finite(data.X, "X")
        self.data = (
            replace(data, X=to_dense(data.X)) if np.prod(data.X.shape) <= MAX_DENSIFIED_CELLS else data
        )
        self.structure = structure
        self.train, self.validation, self.test = (Rows(self, indices) for indices in parts)
        for name, rows in ("training", self.train), ("validation", self.validation), ("test", self.test):
            if len(rows) and rows.sample_weight is not None and not rows.sample_weight.any():
                raise InputError(f"All {len(rows)} {name} rows have the sample weight 0. Drop such rows.")
        if structure.classes is not None:
            require_both_classes(self.train.y, self.train.sample_weight, "The training rows")

    @cached_property
    def scaling(self) -> Scaling:
        """The map from the table's units to those of the fits."""
        X = self.data.X
        if not self.data.standardize:
            return Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        return standard_scaling(X[self.train.indices], self.train.sample_weight)

    @cached_property
    def training_data(self) -> TrainingData:
        """The scaled training rows, shared by every model."""
        rows = self.train
        data = replace(self.data, X=rows.X, y=rows.y, sample_weight=rows.sample_weight, standardize=False)
        data.objective.require_signal()
        return data
