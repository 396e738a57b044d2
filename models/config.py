"""The options that define how paths are fitted and a point is selected, independently of the rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from shrinkage.registry import get_estimator_class, get_model_names

from .errors import InputError
from .fits import Indices
from .metrics import Metric
from .validation import validate_l1_ratio

CRITERION_RULES = ("aic", "bic", "cp")
SELECTION_RULES = ("min", "one_se", *CRITERION_RULES, "none")
_TRACKED_OPTIONS = frozenset({"points", "lambda_range", "l1_ratio", "folds", "metric", "seed"})

# The (train, test) row indices of each fold, as in scikit-learn.
FoldIndices: TypeAlias = Sequence[tuple[Indices, Indices]]
# A fold count, "loo", the folds, or a function that returns them when first needed. None is the default.
FoldPlan: TypeAlias = int | str | FoldIndices | Callable[[], FoldIndices] | None


@dataclass(frozen=True, eq=False)
class TuningConfig:
    """The tuning options of a `Study`, which documents them.

    Reading an option adds its name to `consumed_options`.
    """

    points: int = 50
    lambda_range: tuple[float, float] | None = None
    l1_ratio: float = 0.5
    folds: FoldPlan = None
    choose: Mapping[str, str | float] = field(default_factory=dict)
    metric: Metric | str | None = None
    seed: int = 0
    consumed_options: set[str] = field(default_factory=set)
    overridden_options: frozenset[str] = frozenset()  # their values are not the caller's

    def record(self, *options: str) -> None:
        """Record that a result depends on `options`."""
        self.consumed_options.update(set(options) - self.overridden_options)

    def __post_init__(self) -> None:
        previous = set(self.consumed_options)
        validate_l1_ratio(self.l1_ratio)
        if self.points < 2:
            raise InputError(f"points must be at least 2, got {self.points}.")
        if self.lambda_range is not None and not 0 < self.lambda_range[0] < self.lambda_range[1] < np.inf:
            raise InputError(f"lambda_range must be ascending, finite and above 0, got {self.lambda_range}.")
        for name, choice in self.choose.items():
            if name not in get_model_names() or not _is_valid_choice(name, choice):
                raise InputError(
                    f"choose must map a model ({', '.join(get_model_names())}) to a rule "
                    f"({', '.join(SELECTION_RULES)}), a λ above 0 or a size of 0 or more, "
                    f"got {name!r}: {choice!r}."
                )
        self.consumed_options.intersection_update(previous)  # validation is not consumption

    if not TYPE_CHECKING:  # mypy would otherwise accept any attribute name

        def __getattribute__(self, name):
            if name in _TRACKED_OPTIONS:
                self.record(name)
            return object.__getattribute__(self, name)


def _is_valid_choice(model_name: str, choice: str | float) -> bool:
    if isinstance(choice, str):
        return choice in SELECTION_RULES
    return 0 < choice < np.inf or (choice == 0 and get_estimator_class(model_name).spec.parameter.is_integer)
