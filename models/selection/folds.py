"""The (train, test) row indices of cross-validation folds."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..config import FoldPlan
from ..errors import InputError, UnavailableError
from ..fits import Indices
from .splits import RowStructure

DEFAULT_FOLD_COUNT = 5
MAX_FOLD_COUNT = 5000  # each fold fits a whole path


def get_fold_scheme(plan: FoldPlan, structure: RowStructure) -> str:
    """Return how folds are made: "given", "ordered", "grouped", "leave_one_out", "stratified" or "k_fold"."""
    if structure.fold_ids is not None or not (plan is None or isinstance(plan, int | str)):
        return "given"
    if structure.times is not None:
        return "ordered"
    if structure.groups is not None:
        return "grouped"
    if plan == "loo":
        return "leave_one_out"
    return "k_fold" if structure.classes is None else "stratified"


def iterate_folds(
    row_count: int, plan: FoldPlan, structure: RowStructure
) -> Iterator[tuple[Indices, Indices]]:
    """Yield each fold's (train, test) indices.

    Parameters
    ----------
    row_count : int
    plan : FoldPlan
        A count gives the folds of scikit-learn's `KFold`, or as `structure` requires those of
        `StratifiedKFold`, `GroupKFold` or `TimeSeriesSplit`.
    structure : RowStructure
        For these rows, which are in time order if it has `times`.
    """
    if callable(plan):
        yield from plan()
    elif not (plan is None or isinstance(plan, int | str)):
        yield from plan
    elif structure.times is not None:
        yield from _iterate_ordered_folds(structure.times, plan)
    else:
        labels = _assign_folds(row_count, plan, structure)
        for label in np.unique(labels):
            yield np.flatnonzero(labels != label), np.flatnonzero(labels == label)


def _assign_folds(row_count: int, plan: int | str | None, structure: RowStructure) -> Indices:
    if structure.fold_ids is not None:
        if (count := len(np.unique(structure.fold_ids))) < 2:
            raise InputError("The fold column has one value on the training rows, and needs at least 2.")
        _count_folds(count, count)
        return structure.fold_ids
    if structure.groups is not None:
        return _assign_group_folds(structure.groups, structure.classes, plan)
    count = _count_folds(row_count, plan)
    labels = np.empty(row_count, np.intp)
    classes = (
        np.zeros(row_count, bool) if structure.classes is None else structure.classes != structure.classes[0]
    )
    # Dealing the rows out in class order gives each fold's size within each class.
    dealt = np.arange(row_count) % count
    for is_class, slots in zip((~classes, classes), np.split(dealt, [np.sum(~classes)]), strict=True):
        labels[is_class] = np.sort(slots)
    return labels


def _assign_group_folds(groups: Indices, classes: Indices | None, plan: int | str | None) -> Indices:
    """Put each group, largest first, in the smallest fold. Groups with the rare class are balanced first."""
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    count = _count_folds(len(sizes), plan)
    if count < max(2, 0 if isinstance(plan, str) else plan or DEFAULT_FOLD_COUNT):
        raise UnavailableError(
            f"The training rows have {len(sizes)} groups, fewer than the {plan or DEFAULT_FOLD_COUNT} "
            "folds. Use fewer folds, or more groups."
        )
    rare_counts = (
        np.zeros(len(sizes)) if classes is None else np.bincount(groups, classes == (classes.mean() < 0.5))
    )
    fold_sizes, fold_rare_counts, labels = np.zeros(count), np.zeros(count), np.empty(len(sizes), np.intp)
    for group in np.lexsort((sizes, rare_counts))[::-1]:
        fold = np.lexsort((fold_sizes, fold_rare_counts))[0] if rare_counts[group] else fold_sizes.argmin()
        labels[group] = fold
        fold_sizes[fold] += sizes[group]
        fold_rare_counts[fold] += rare_counts[group]
    return labels[groups]


def _iterate_ordered_folds(times: Indices, plan: int | str | None) -> Iterator[tuple[Indices, Indices]]:
    if plan == "loo":
        raise InputError(
            "Leave-one-out would train on later rows. With ordered rows, give a number of folds."
        )
    count, row_count = _count_folds(MAX_FOLD_COUNT + 1, plan), len(times)
    size = row_count // (count + 1)
    starts = times.searchsorted(times[row_count - max(size, 1) * np.arange(min(count, row_count), 0, -1)])
    if not size or starts[0] < 2 or len(set(starts)) < count:  # equal times stay on one side of a boundary
        raise UnavailableError(
            f"The training rows have {len(np.unique(times))} distinct times, too few or too unequal in size "
            f"for {count} folds. Use fewer folds."
        )
    for start, stop in pairwise([*starts, row_count]):
        yield np.arange(start), np.arange(start, stop)


def _count_folds(unit_count: int, folds: int | str | None) -> int:
    if folds is None:
        folds = DEFAULT_FOLD_COUNT
    if folds != "loo" and (isinstance(folds, str) or folds < 2):
        raise InputError(f"folds must be 'loo' or an integer of at least 2, got {folds!r}.")
    count = unit_count if isinstance(folds, str) else min(folds, unit_count)
    if count > MAX_FOLD_COUNT:
        raise InputError(
            f"{count:,} folds exceed the limit of {MAX_FOLD_COUNT:,}. Set folds to 10, for example."
        )
    return count
