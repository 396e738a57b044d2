"""The numeric table that models are fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Table:
    """Finite feature and target values in the source's units, with their names.

    Attributes
    ----------
    X : ndarray of float64 or SciPy sparse matrix, shape (n_rows, n_features)
        The feature matrix.
    y : ndarray of shape (n_rows,)
        The target values.
    features : tuple of str
        The names of the columns of `X`.
    target : str
        The name of `y`.
    skipped_row_count : int
        The number of source rows excluded for missing values.
    notices : tuple of str
        Messages about the rows and columns that were excluded or encoded.
    origins : tuple of (str, str or None)
        Each feature's source column and level: ("zone", "north") for zone=north, ("area", None) for area.
    row_subsets : ndarray of shape (n_rows,) or None
        If a column defines the split, each row's subset: 0 training, 1 validation, 2 test.
    positive_label, negative_label : str or None
        For a binomial target, the source's text for the classes that `y` codes as 1 and 0. Otherwise None.
    is_one_vs_rest : bool
        Whether the negative class merges several levels.
    sample_weight, groups, order, fold_ids : ndarray of shape (n_rows,) or None
        The values of the columns that --weights, --group-by, --order-by and --folds name.
    penalty_factors : mapping of str to float
        The factors of --penalty-factor, by feature.
    date_columns : tuple of str
        The source's columns of dates.
    """

    X: Any
    y: NDArray[np.float64]
    features: tuple[str, ...]
    target: str
    skipped_row_count: int = 0
    notices: tuple[str, ...] = ()
    origins: tuple[tuple[str, str | None], ...] = ()
    row_subsets: NDArray[np.intp] | None = None
    positive_label: str | None = None
    negative_label: str | None = None
    is_one_vs_rest: bool = False
    sample_weight: NDArray[np.float64] | None = None
    groups: NDArray[np.float64] | None = None
    order: NDArray[np.float64] | None = None
    fold_ids: NDArray[np.float64] | None = None
    penalty_factors: Mapping[str, float] = field(default_factory=dict)
    date_columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.origins:
            object.__setattr__(self, "origins", tuple((name, None) for name in self.features))

    @property
    def family(self) -> str:
        """The target's distribution: "gaussian" or "binomial"."""
        return "gaussian" if self.positive_label is None else "binomial"

    @property
    def penalty_factor(self) -> NDArray[np.float64] | None:
        """Each feature's penalty factor, or None if all are 1."""
        factors = np.array([self.penalty_factors.get(name, 1.0) for name in self.features])
        return None if (factors == 1).all() else factors
