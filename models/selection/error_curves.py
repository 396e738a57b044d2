"""Held-out scores along a path, and the points selected from them."""

from dataclasses import dataclass

import numpy as np

from ..fits import Array, Indices
from ..metrics import Metric

MAX_VALLEY_DEPTH = 0.2  # as a fraction of the curve's range; a deeper minimum is visible unmagnified


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The held-out score of each fit of a path.

    Attributes
    ----------
    lambdas, mean, standard_error : ndarray of shape (n_fits,)
        The ascending parameter values, the scores and their standard errors.
    counts : ndarray of shape (n_fits,)
        The number of non-zero coefficients in the fit to all training rows.
    metric : Metric
        What `mean` measures.
    is_last_simplest : bool
        Whether the fit gets simpler as the parameter rises, as it does with λ.
    """

    lambdas: Array
    mean: Array
    standard_error: Array
    counts: Indices
    metric: Metric
    is_last_simplest: bool

    @property
    def best(self) -> int:
        """The index of the best score."""
        return self.metric.find_best(self.mean, self.is_last_simplest)

    @property
    def one_se(self) -> int:
        """The index of the sparsest fit within one standard error of the best; of ties, the simplest."""
        losses = self.metric.to_losses(self.mean)
        candidates = np.flatnonzero(losses <= losses[self.best] + self.standard_error[self.best])
        sparsest = candidates[self.counts[candidates] == self.counts[candidates].min()]
        return int(sparsest[-1 if self.is_last_simplest else 0])


@dataclass(frozen=True, eq=False)
class CrossValidation(ErrorCurve):
    """A cross-validated `ErrorCurve`.

    Attributes
    ----------
    folds : int or None
        The number of folds, or None for leave-one-out.
    selected_index : int or None
        The index that an external search selected, which breaks ties for the best score.
    scheme : str
        How the folds were made: "k_fold", "stratified", "leave_one_out", "grouped", "ordered" or "given".
    """

    folds: int | None
    selected_index: int | None = None
    scheme: str = "given"

    @property
    def best(self) -> int:
        """The index of the best score."""
        return super().best if self.selected_index is None else self.selected_index


def valley(errors: Array) -> slice | None:
    """Find the fits around a minimum that is too shallow to see without magnification.

    Parameters
    ----------
    errors : ndarray of shape (n_fits,)
        A curve on which lower is better.

    Returns
    -------
    slice or None
        The fits out to where the error exceeds the lower of the maxima on either side. None if the
        minimum is deep, or is at an end.
    """
    best = int(errors.argmin())
    depth = min(errors[: best + 1].max(), errors[best:].max()) - errors[best]
    if not 1e-7 * abs(errors[best]) < depth < MAX_VALLEY_DEPTH * np.ptp(errors):
        return None
    above = np.flatnonzero(errors > errors[best] + 1.3 * depth)
    start = min(above[above < best].max(initial=-1) + 1, best - 1)
    stop = max(above[above > best].min(initial=len(errors)), best + 2)
    is_magnified = np.ptp(errors[start:stop]) < 0.5 * np.ptp(errors)
    return slice(int(start), int(stop)) if is_magnified else None
