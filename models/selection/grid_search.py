"""The grid of a path, extended when the best held-out score is at one of its ends."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from ..errors import ConvergenceError, UnavailableError
from ..estimator import PathEstimator
from ..fits import Array
from ..metrics import Metric

T = TypeVar("T")

STALL_TOLERANCE = 1e-3  # relative change in the loss and the coefficients over one decade
MIN_IMPROVEMENT = 0.01  # relative gain in the held-out loss that justifies a wider grid
MAX_DECADES = 40


def create_initial_grid(estimator: PathEstimator) -> Array:
    """Return the grid of `estimator` before any extension: the configured range of λ, or its default."""
    if not estimator.spec.parameter.is_integer and estimator.config.lambda_range:
        return np.geomspace(*estimator.config.lambda_range, estimator.config.points)
    return estimator.create_grid()


def create_grid(estimator: PathEstimator, metric: Metric, compute_scores: Callable[[Array], Array]) -> Array:
    """Return the parameter values at which to fit `estimator`.

    An end of a default λ grid is extended by decades until its minimum loss is within `MIN_IMPROVEMENT`
    of the best reachable.

    Parameters
    ----------
    estimator : PathEstimator
    metric : Metric
    compute_scores : callable
        Maps a grid to its held-out scores.

    Returns
    -------
    ndarray of shape (n_fits,)
    """
    if estimator.spec.parameter.is_integer or estimator.config.lambda_range:
        return create_initial_grid(estimator)
    negligible_loss = estimator.data.loss.negligible_fraction * estimator.data.objective.y_scale**2
    candidates = list(_iterate_extensions(estimator, metric, compute_scores, negligible_loss))
    best_loss = min(loss for _, loss in candidates)
    return next(grid for grid, loss in candidates if loss <= best_loss + MIN_IMPROVEMENT * abs(best_loss))


def _iterate_extensions(
    estimator: PathEstimator, metric: Metric, compute_scores: Callable[[Array], Array], negligible_loss: float
) -> Iterator[tuple[Array, float]]:
    """Yield ever wider grids with their minimum loss, while it lies at an end and the fit still changes."""
    grid, y_scale = estimator.create_grid(), estimator.data.objective.y_scale
    losses = metric.to_losses(compute_scores(grid))
    yield grid, losses.min()
    for _ in range(MAX_DECADES):
        best, min_loss, low, high = (
            metric.find_best(metric.to_losses(losses)),
            losses.min(),
            grid[0],
            grid[-1],
        )
        if 0 < best < len(grid) - 1 or 0 <= min_loss <= negligible_loss:
            return
        old_end, new_end = (low, low / 10) if best == 0 else (high, high * 10)
        grid = np.geomspace(min(low, new_end), max(high, new_end), len(grid))
        try:
            old_fit, new_fit = (
                estimator.fit_path(np.array([end])).coefficients[0] for end in (old_end, new_end)
            )
            losses = metric.to_losses(compute_scores(grid))
        except (ConvergenceError, UnavailableError):
            return  # the model has no fit at the new end; the earlier grids are valid
        yield grid, losses.min()
        # A rising λ shrinks the fit to zero, so at the upper end the change is relative to sd(y).
        scale = np.abs(new_fit).max() if best == 0 else y_scale
        # The loss alone is insufficient: it is also flat where λ is far too large.
        is_fit_stalled = np.abs(new_fit - old_fit).max() <= STALL_TOLERANCE * scale
        # Under separation the fit never stalls, so a metric that no longer improves is enough.
        if (is_fit_stalled or metric.is_discrete) and min_loss - losses.min() <= STALL_TOLERANCE * abs(
            min_loss
        ):
            return


def insert_lambda(grid: Array, lam: float) -> Array:
    """Return a grid that contains `lam`, by extending an end to it or replacing the nearest inner point."""
    if not grid[0] < lam < grid[-1]:
        return np.geomspace(min(grid[0], lam), max(grid[-1], lam), len(grid))
    inner = grid[1:-1]
    if len(inner):
        inner = np.delete(inner, np.abs(np.log(inner / lam)).argmin())
    return np.sort(np.concatenate([grid[[0, -1]], inner, [lam]]))


def memoize_by_grid(compute: Callable[[Array], T]) -> Callable[[Array], T]:
    """Cache the results for the first and the latest grid; grid extension nearly always ends on one."""
    cache: dict[bytes, T] = {}

    def compute_cached(grid: Array) -> T:
        key = grid.tobytes()
        if key not in cache:
            if len(cache) == 2:
                cache.popitem()
            cache[key] = compute(grid)
        return cache[key]

    return compute_cached
