"""A panel for the plane of two coefficients."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.marks import add_reference_line, create_lines, mark
from shrinkage.kit.page import Page
from shrinkage.layout.box import Box
from shrinkage.layout.plane_scales import create_plane_scales
from shrinkage.models import Array


class Plane:
    """Axes for two coefficients, with lines at w₁ = 0 and w₂ = 0, for contours and constraint regions.

    Parameters
    ----------
    page : Page
        The page to draw on.
    box : Box
        Outer bounds, in layout units.
    names : sequence of str
        Display names of the two features.
    points : ndarray of shape (n_points, 2)
        Points that must be within the limits, in addition to the origin.
    equal : bool, default=False
        Use an equal aspect ratio.
    pad : float, default=0.04
        Margin, as a fraction of each range.
    name : str, default=""
        Key of the axes in `page.axes`.

    Attributes
    ----------
    axes : matplotlib.axes.Axes
        The panel.
    area : Box
        The data area, in layout units.
    """

    def __init__(
        self,
        page: Page,
        box: Box,
        names: Sequence[str],
        points: Array,
        *,
        equal: bool = False,
        pad: float = 0.04,
        name: str = "",
    ) -> None:
        self._page = page
        x, y = create_plane_scales(page, box, names, points, equal, pad)
        self.axes = panel(page, box, x, y, equal=equal, name=name)
        self.area = page.get_data_area(self.axes)
        style: dict[str, Any] = {"shape": "line", "linestyle": "-", "linewidth": 0.75, "zorder": 1}
        add_reference_line(page, self.axes, y=0, **style)
        add_reference_line(page, self.axes, x=0, **style)

    def add_contours(self, curves: Iterable[Array]) -> LineCollection:
        """Add static, low-contrast contour lines.

        Parameters
        ----------
        curves : iterable of ndarray of shape (n_points, 2)
            Vertices in data coordinates.

        Returns
        -------
        matplotlib.collections.LineCollection
        """
        lines = create_lines(curves, self._page.theme.faint, 0.8, zorder=0.5)
        self.axes.add_artist(lines)
        return lines

    def add_line(self, role: str, points: ArrayLike = (), shape: str = "line", **style: Any) -> Line2D:
        """Add a line or markers, which `set_points` can update.

        Parameters
        ----------
        role : str
            Theme color.
        points : array-like of shape (n_points, 2) or (2,), default=()
            Data coordinates.
        shape : str, default="line"
            A shape of `mark`.
        **style
            Properties of `Line2D`.

        Returns
        -------
        matplotlib.lines.Line2D
        """
        line = mark(self._page, [], [], shape, role, **style)
        self.axes.add_artist(line)
        self.set_points(line, points)
        return line

    def set_points(self, line: Line2D, points: ArrayLike) -> None:
        """Replace the data of `line` with `points`, of shape (n_points, 2) or (2,)."""
        line.set_data(*np.reshape(points, (-1, 2)).T)
