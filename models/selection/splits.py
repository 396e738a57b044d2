"""Row indices for the training, validation and test parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..errors import InputError
from ..fits import Indices

MIN_TRAINING_ROWS = 3


@dataclass(frozen=True, eq=False)
class RowStructure:
    """What a split and its folds must respect. Each attribute is None, or has an integer code per row.

    Attributes
    ----------
    classes
        Their proportions are preserved.
    groups
        Rows with equal codes stay together.
    times
        Rows are ordered by these, and are never predicted from later ones.
    fold_ids
        Each row's fold.
    """

    classes: Indices | None = None
    groups: Indices | None = None
    times: Indices | None = None
    fold_ids: Indices | None = None

    def __post_init__(self) -> None:
        if sum(codes is not None for codes in (self.groups, self.times, self.fold_ids)) > 1:
            raise InputError("Groups, a time order and a fold column each define the folds. Give only one.")

    def select_rows(self, rows: Indices) -> "RowStructure":
        """Return the structure of the rows at the indices `rows`."""
        return RowStructure(*(None if codes is None else codes[rows] for codes in vars(self).values()))


def split_by_proportions(
    row_count: int, split: tuple[float, float, float], seed: int | None, structure: RowStructure
) -> list[Indices]:
    """Return the training, validation and test indices in the proportions `split`, shuffled by `seed`."""
    label = "/".join(f"{proportion:g}" for proportion in split)
    if len(split) != 3 or not np.isfinite(split).all() or min(split) < 0 or split[0] == 0:
        raise InputError(
            f"split must be three non-negative proportions, the first above 0, like 60/20/20; got {label}."
        )
    fractions = [Fraction(str(proportion)) for proportion in split]  # in floats, 0.7 + 0.1 < 0.8
    boundaries = np.array([int(row_count * sum(fractions[:index]) / sum(fractions)) for index in (1, 2)])
    order = _order_rows(row_count, seed, structure)
    units = structure.times if structure.groups is None else structure.groups
    if units is not None:  # move each boundary to the nearest change of group or time
        changes = np.append(np.flatnonzero(np.diff(units[order])) + 1, row_count)
        boundaries = changes[np.abs(changes[:, None] - boundaries).argmin(axis=0)]
    parts = np.split(order, boundaries)
    if units is not None and any(
        fraction and not len(part) for fraction, part in zip(fractions, parts, strict=True)
    ):
        raise InputError(
            f"The split {label} leaves a part empty, because a group or time is never divided: there are "
            f"{len(np.unique(units)):,}, and the largest has {np.bincount(units).max():,} of the "
            f"{row_count:,} rows. Use a split with fewer parts, such as 100/0/0."
        )
    _require_training_rows(parts[0], f"The split {label} of {row_count} rows")
    return parts


def split_by_labels(
    row_count: int, parts: Sequence[int], seed: int | None, structure: RowStructure
) -> list[Indices]:
    """Return the indices labelled 0, 1 and 2. `seed` shuffles each, in case the table is sorted."""
    labels = np.asarray(parts)
    if labels.shape != (row_count,) or not np.isin(labels, (0, 1, 2)).all():
        raise InputError(
            f"parts must label each of the {row_count} rows 0 (train), 1 (validation) or 2 (test)."
        )
    groups = structure.groups
    if groups is not None and len(np.unique(3 * groups + labels)) > len(np.unique(groups)):
        raise InputError(
            "The split column puts rows of one group in different parts. Keep each group in one."
        )
    order = _order_rows(row_count, seed, structure)
    indices = [order[labels[order] == part] for part in range(3)]
    _require_training_rows(indices[0], f"The split column of {row_count} rows")
    return indices


def _order_rows(row_count: int, seed: int | None, structure: RowStructure) -> Indices:
    """Order the rows so that any consecutive block respects `structure`."""
    if structure.times is not None:
        return np.argsort(structure.times, kind="stable")
    if seed is not None and seed < 0:
        raise InputError(f"seed must be non-negative, got {seed}.")
    units = np.arange(row_count) if structure.groups is None else structure.groups
    if seed is None:
        order = np.argsort(np.unique(units, return_index=True)[1])
    else:
        order = np.random.default_rng(seed).permutation(units.max() + 1)
        if structure.classes is not None:  # interleave the units with and without the rare class evenly
            has_rare = np.bincount(units, structure.classes == (structure.classes.mean() < 0.5))[order] > 0
            positions = np.empty(len(order))
            for mask in has_rare, ~has_rare:
                positions[mask] = (np.arange(mask.sum()) + 0.5) / max(mask.sum(), 1)
            order = order[np.argsort(positions, kind="stable")]
    return order if structure.groups is None else np.argsort(np.argsort(order)[units], kind="stable")


def _require_training_rows(indices: Indices, description: str) -> None:
    if len(indices) < MIN_TRAINING_ROWS:
        raise InputError(
            f"{description} leaves {len(indices)} training rows, and a fit needs at least "
            f"{MIN_TRAINING_ROWS}. Add rows, or increase the training proportion."
        )
