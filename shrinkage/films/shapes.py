"""Lines, polygons and markers whose points are set from arrays, fast enough to update in every frame."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cache
from typing import Self

import numpy as np
from manim import CapStyleType, LineJointType, VMobject
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from shrinkage.layout.box import Box
from shrinkage.models import Array

PT = 0.02
"""The length of one point in scene units. A 16:9 frame is 700 points wide."""
STROKE_PER_POINT = PT / 0.01  # Manim's stroke widths are in hundredths of a scene unit
_LINEAR_TO_CUBIC = np.array([[3, 0], [2, 1], [1, 2], [0, 3]]) / 3
_DEGREE_ELEVATION = {
    1: _LINEAR_TO_CUBIC,
    2: np.array([[3, 0, 0], [1, 2, 0], [0, 2, 1], [0, 0, 3]]) / 3,
    3: np.eye(4),
}


class Shape(VMobject):
    """An initially empty mobject. Each geometry method replaces its points, given in scene units.

    `Stage.line` and `Stage.dot` create one in a theme color.

    Parameters
    ----------
    stroke : str, optional
        Stroke color. By default there is no stroke.
    width : float, default=2
        Stroke width in points.
    fill : str, optional
        Fill color. By default there is no fill.
    opacity : float, default=1
        Opacity of the fill or, without a fill, of the stroke.
    dashes : sequence of float, default=()
        Alternating dash and gap lengths, in multiples of `width`.
    marker : str, default="o"
        The matplotlib marker that `dots` draws.
    """

    def __init__(
        self,
        stroke: str | None = None,
        width: float = 2,
        *,
        fill: str | None = None,
        opacity: float = 1,
        dashes: Sequence[float] = (),
        marker: str = "o",
    ) -> None:
        super().__init__(
            stroke_color=stroke,
            stroke_width=width * STROKE_PER_POINT if stroke else 0,
            fill_color=fill,
            fill_opacity=opacity if fill else 0,
            stroke_opacity=1 if fill else opacity,
            joint_type=LineJointType.ROUND,
            cap_style=CapStyleType.BUTT,
        )
        self.dashes, self._marker = [length * width * PT for length in dashes], marker

    def lines(self, *polylines: ArrayLike, within: Box | None = None) -> Self:
        """Set the geometry to polylines.

        Parameters
        ----------
        *polylines : array-like of shape (n_vertices, 2)
            Vertices of each polyline.
        within : Box, optional
            Clip rectangle, such as `chart.area`.

        Returns
        -------
        Shape
            This mobject.
        """
        vertices = [np.asarray(line, float) for line in polylines] or [np.empty((0, 2))]
        starts, ends = np.concatenate([v[:-1] for v in vertices]), np.concatenate([v[1:] for v in vertices])
        if within:
            starts, ends = _clip_segments(starts, ends, within)
        return self.set_segments(starts, ends)

    def set_segments(self, starts: Array, ends: Array) -> Self:
        """Set the geometry to line segments.

        Parameters
        ----------
        starts, ends : ndarray of shape (..., 2)
            Endpoints of the segments.

        Returns
        -------
        Shape
            This mobject.
        """
        return self._set_control_points(
            starts[..., None, :] * _LINEAR_TO_CUBIC[:, :1] + ends[..., None, :] * _LINEAR_TO_CUBIC[:, 1:]
        )

    def polygons(self, corners: Array) -> Self:
        """Set the geometry to closed polygons.

        Parameters
        ----------
        corners : ndarray of shape (n_polygons, n_vertices, 2) or (n_vertices, 2)
            Vertices of each polygon.

        Returns
        -------
        Shape
            This mobject.
        """
        return self.set_segments(corners, np.roll(corners, -1, axis=-2))

    def rectangles(self, left: ArrayLike, bottom: ArrayLike, right: ArrayLike, top: ArrayLike) -> Self:
        """Set the geometry to axis-aligned rectangles.

        Parameters
        ----------
        left, bottom, right, top : float or array-like
            Edges, which are broadcast together.

        Returns
        -------
        Shape
            This mobject.
        """
        x0, y0, x1, y1 = np.broadcast_arrays(left, bottom, right, top)
        return self.polygons(np.stack([x0, y0, x0, y1, x1, y1, x1, y0], axis=-1).reshape(-1, 4, 2))

    def dots(self, centres: ArrayLike, radius: float = 4) -> Self:
        """Set the geometry to markers.

        Parameters
        ----------
        centres : array-like of shape (n_markers, 2) or (2,)
            Center of each marker.
        radius : float, default=4
            Marker radius in points.

        Returns
        -------
        Shape
            This mobject.
        """
        marker_points = 2 * radius * PT * _get_marker_curves(self._marker)
        return self._set_control_points(np.reshape(centres, (-1, 1, 2)) + marker_points)

    def _set_control_points(self, points: Array) -> Self:
        self.points = to_3d(points.reshape(-1, 2))
        return self


def to_3d(points: ArrayLike) -> Array:
    """Append z = 0 to `points` of shape (..., 2)."""
    return np.concatenate([points, np.zeros((*np.shape(points)[:-1], 1))], axis=-1)


def to_layout_units(box: Box) -> Box:
    """Convert `box` from scene units to layout units (points)."""
    return Box(*(edge / PT for edge in astuple(box)))


def center_box(box: Box, container: Box) -> Box:
    """Return a box with the size of `box` and the center of `container`."""
    margin_x, margin_y = (container.width - box.width) / 2, (container.height - box.height) / 2
    return container.inset(margin_x, margin_y, margin_x, margin_y)


def to_cubic_curves(path: Path) -> Array:
    """Convert a matplotlib `path` to cubic Bézier control points, of shape (4 * n_curves, 2)."""
    codes, indices = np.asarray(path.codes), np.arange(len(path))
    subpath_starts = np.maximum.accumulate(np.where(codes == Path.MOVETO, indices, 0))
    vertices = np.asarray(path.vertices)[np.where(codes == Path.CLOSEPOLY, subpath_starts, indices)]
    curves = np.empty((len(codes), 4, 2))
    is_linear = (codes == Path.LINETO) | (codes == Path.CLOSEPOLY)
    ends_by_degree = {
        1: indices[is_linear & (vertices != np.roll(vertices, 1, axis=0)).any(axis=1)],
        2: indices[codes == Path.CURVE3][1::2],
        3: indices[codes == Path.CURVE4][2::3],
    }
    for degree, ends in ends_by_degree.items():
        curves[ends] = _DEGREE_ELEVATION[degree] @ vertices[ends[:, None] + np.arange(-degree, 1)]
    return np.reshape(curves.take(np.sort(np.concatenate(list(ends_by_degree.values()))), axis=0), (-1, 2))


@cache
def _get_marker_curves(marker: str) -> Array:
    style = MarkerStyle(marker)
    return to_cubic_curves(style.get_path().transformed(style.get_transform()))


def _clip_segments(starts: Array, ends: Array, box: Box) -> tuple[Array, Array]:
    """Clip segments to `box` with the Liang-Barsky algorithm."""
    deltas = np.where(ends == starts, 1e-30, ends - starts)
    edges = np.array([[[box.left, box.bottom]], [[box.right, box.top]]]) + np.array([[[-1e-9]], [[1e-9]]])
    intersections = (edges - starts) / deltas
    t_enter = np.maximum(intersections.min(axis=0).max(axis=1), 0)[:, None]
    t_exit = np.minimum(intersections.max(axis=0).min(axis=1), 1)[:, None]
    is_inside = (t_enter < t_exit)[:, 0]
    return (starts + t_enter * deltas)[is_inside], (starts + t_exit * deltas)[is_inside]
