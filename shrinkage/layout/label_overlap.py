"""One-dimensional overlap removal for labels."""

import numpy as np
from numpy.typing import ArrayLike

from shrinkage.models import Array


def spread_labels(targets: ArrayLike, sizes: ArrayLike, low: float, high: float) -> Array:
    """Position labels without overlap, preserving their order and minimizing the squared displacement.

    Parameters
    ----------
    targets : array-like of shape (n_labels,)
        Preferred centers.
    sizes : float or array-like of shape (n_labels,)
        Extent of each label.
    low, high : float
        Bounds, which are satisfied if the sum of `sizes` is at most ``high - low``.

    Returns
    -------
    ndarray of shape (n_labels,)
        The centers.
    """
    positions = np.asarray(targets, float)
    order = np.argsort(positions, kind="stable")
    lengths = np.broadcast_to(np.asarray(sizes, float), positions.shape)[order]
    packed_centers = np.cumsum(lengths) - lengths / 2
    # Offsets from packed_centers must be non-decreasing: isotonic regression by pooling adjacent violators.
    pools: list[tuple[float, int]] = []
    for total in positions[order] - packed_centers:
        count = 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            previous_total, previous_count = pools.pop()
            total, count = total + previous_total, count + previous_count
        pools.append((total, count))
    offsets = np.array([total / count for total, count in pools for _ in range(count)])
    centers = np.empty_like(positions)
    centers[order] = np.clip(offsets, low, high - lengths.sum()) + packed_centers
    return centers
