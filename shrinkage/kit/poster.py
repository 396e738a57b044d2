"""Resolve --poster to the index of a fit."""

import numpy as np

from shrinkage.context import Context
from shrinkage.errors import UsageError
from shrinkage.models import Array

GRID_TOLERANCE = 0.005  # relative; accepts a grid's bound as printed with three digits


def resolve_poster_index(
    context: Context, default: int, grid: Array | None, chosen_index: int | None, fit_count: int | None = None
) -> int:
    """Return the index of the fit that a sweep's still shows.

    Parameters
    ----------
    context : Context
        Its settings have the poster option.
    default : int
        The index to return if --poster is not set.
    grid : ndarray of shape (n_fits,) or None
        Each fit's parameter value. If None, a number in --poster counts frames from 1.
    chosen_index : int or None
        The index of the chosen fit.
    fit_count : int, optional
        The number of fits. Required if `grid` is None.

    Raises
    ------
    UsageError
        If the number is outside `grid`, or the value is "chosen" and no fit is.
    """
    values = np.arange(1, (fit_count or 0) + 1) if grid is None else grid
    match context.settings.poster:
        case None:
            return default
        case "first":
            return 0
        case "last":
            return len(values) - 1
        case str():
            if chosen_index is None:
                raise UsageError("--poster cannot be 'chosen': this sweep has no chosen fit.")
            return chosen_index
        case value:
            low, high = values.min(), values.max()
            if not low - GRID_TOLERANCE * abs(low) <= value <= high + GRID_TOLERANCE * abs(high):
                subject = "frames" if grid is None else "fits"
                raise UsageError(
                    f"--poster {value:g} is out of range: the {subject} run from {low:.3g} to {high:.3g}."
                )
            return int(np.abs(values - value).argmin())
