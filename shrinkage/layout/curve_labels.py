"""Position labels beside their curves, inside a data area."""

from collections.abc import Sequence

import numpy as np

from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.models import Array

MIN_CLEARANCE = 6  # layout units between a label and any line


def lay_out_curve_labels(
    lines: Sequence[Array], widths: Sequence[float], obstacles: Sequence[Array], area: Box
) -> list[Array]:
    """Find a label center for each line, near that line and clear of other lines and labels.

    Parameters
    ----------
    lines : sequence of ndarray of shape (n_vertices, 2)
        The polylines to label, in layout units.
    widths : sequence of float
        The width of each label.
    obstacles : sequence of ndarray of shape (n_vertices, 2)
        Other polylines that no label may overlap.
    area : Box
        The bounds of the labels.

    Returns
    -------
    list of ndarray of shape (2,)
    """
    lines, obstacles, centers = [*map(_resample_line, lines)], [*map(_resample_line, obstacles)], []
    for line, width in zip(lines, widths, strict=True):
        other_lines, half_size = (
            [other for other in lines if other is not line],
            np.array([width, LINE_HEIGHT - 4]) / 2,
        )
        centers.append(center := _find_label_position(line, other_lines, obstacles, half_size, area))
        obstacles += [
            _resample_line(center + np.array([(-width / 2, dy), (width / 2, dy)])) for dy in (-5, 5)
        ]
    return centers


def _resample_line(vertices: Array) -> Array:
    """Return 70 points at equal arc lengths along the polyline `vertices`."""
    arc_lengths = np.append(0, np.hypot(*np.diff(vertices, axis=0).T).cumsum())
    samples = np.linspace(0, arc_lengths[-1], 70)
    return np.column_stack([np.interp(samples, arc_lengths, coordinates) for coordinates in vertices.T])


def _find_label_position(
    line: Array, other_lines: list[Array], obstacles: list[Array], half_size: Array, area: Box
) -> Array:
    """Return a label center in `area` that is near `line`, far from `other_lines` and overlaps nothing."""
    grid_x = np.linspace(area.left + half_size[0] + 4, area.right - half_size[0], 24)
    grid_y = np.linspace(area.bottom + half_size[1] + 3, area.top - half_size[1], 40)
    centers = np.stack(np.meshgrid(grid_x, grid_y), axis=-1).reshape(-1, 2)

    def compute_distances(points: Array) -> Array:
        dx, dy = (
            np.maximum(np.abs(centers[:, [axis]] - points[:, axis]) - half_size[axis], 0) for axis in (0, 1)
        )
        return np.asarray(np.sqrt((dx**2 + dy**2).min(axis=1)))

    line_distance, other_distances = compute_distances(line), [*map(compute_distances, other_lines)]
    clearance = np.min([line_distance, *other_distances, *map(compute_distances, obstacles)], axis=0)
    separation = np.min([np.full(len(centers), 40), *other_distances], axis=0)
    cost = 20 * np.maximum(MIN_CLEARANCE - clearance, 0) + 2 * line_distance - separation
    return np.asarray(centers[cost.round(3).argmin()])
