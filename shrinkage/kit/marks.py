"""Artists styled by theme role: a color and, in the print theme, a dash pattern, marker or hatch."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from shrinkage.kit.page import Page

SHAPE_STYLES: dict[str, dict[str, Any]] = {
    "dot": {"marker": "o", "markersize": 6.5, "markeredgewidth": 0},
    "point": {"marker": "o", "markersize": 9.5, "markeredgewidth": 1.2},
    "ring": {"marker": "o", "markersize": 7.5, "markeredgewidth": 1.6},
    "diamond": {"marker": "D", "markersize": 6.5, "markeredgewidth": 1.3, "markerfacecolor": "none"},
    "cross": {"marker": "X", "markersize": 10, "markeredgewidth": 1},
    "square": {"marker": "s", "markersize": 11, "markeredgewidth": 0},
    "triangle": {"marker": "^", "markersize": 8, "markeredgewidth": 0},
    "line": {"linestyle": "-", "linewidth": 2.4},
    "dashed": {"linestyle": (0, (4, 2.4)), "linewidth": 1.1},
}
DASH_CYCLE = ((), (6, 1.3), (1, 2.2))  # one pattern per cycle through the palette


def get_line_style(page: Page, role: str, cycle_index: int = 0) -> Any:
    """Return the matplotlib line style of `role`. `cycle_index` counts earlier lines of the same color."""
    pattern = DASH_CYCLE[cycle_index % len(DASH_CYCLE)] or page.theme.dashes.get(role)
    return (0, pattern) if pattern else "solid"


def mark(page: Page, x: Any, y: Any, shape: str, role: str, **style: Any) -> Line2D:
    """Create a line or markers that match the legend entry with the same shape and role.

    Parameters
    ----------
    page : Page
        Provides the theme.
    x, y : array-like of shape (n_points,)
        Coordinates.
    shape : {"dot", "point", "ring", "diamond", "cross", "square", "triangle", "line", "dashed"}
        Marker or line style.
    role : str
        Theme color.
    **style
        Properties of `Line2D`, which override the theme.

    Returns
    -------
    matplotlib.lines.Line2D
        Not yet attached. Pass it to `axes.add_artist`.
    """
    theme = page.theme
    theme_styles: dict[str, dict[str, Any]] = {
        "line": {"linestyle": get_line_style(page, role)},
        "dot": {"marker": theme.markers.get(role, "o")},
        "ring": {"markerfacecolor": theme.background},
        "point": {"markeredgecolor": theme.background},
        "cross": {"markeredgecolor": theme.background},
    }
    defaults = {"color": theme.marks[role], "linestyle": "none", **SHAPE_STYLES[shape]}
    return Line2D(x, y, **{**defaults, **theme_styles.get(shape, {}), **style})


def add_reference_line(
    page: Page,
    axes: Axes,
    *,
    x: float | None = None,
    y: float | None = None,
    shape: str = "dashed",
    role: str = "muted",
    **style: Any,
) -> Line2D:
    """Draw a vertical or a horizontal line that spans the data area at any limits.

    Parameters
    ----------
    page : Page
        Provides the theme.
    axes : matplotlib.axes.Axes
        The panel to draw on.
    x, y : float, optional
        The data coordinate of a vertical or of a horizontal line. Pass exactly one.
    shape, role, **style
        As in `mark`.

    Returns
    -------
    matplotlib.lines.Line2D
    """
    if (x is None) == (y is None):
        raise TypeError("add_reference_line() takes exactly one of x and y.")
    if y is None:
        line = mark(page, [x, x], [0, 1], shape, role, transform=axes.get_xaxis_transform(), **style)
    else:
        line = mark(page, [0, 1], [y, y], shape, role, transform=axes.get_yaxis_transform(), **style)
    axes.add_artist(line)
    return line


def fill(page: Page, vertices: ArrayLike, role: str, **style: Any) -> PolyCollection:
    """Create filled polygons, hatched if the theme has a hatch for the role.

    Parameters
    ----------
    page : Page
        Provides the theme.
    vertices : array-like of shape (n_polygons, n_vertices, 2)
        Coordinates.
    role : str
        Theme color.
    **style
        Properties of `PolyCollection`, which override the theme.

    Returns
    -------
    matplotlib.collections.PolyCollection
        Not yet attached. Pass it to `axes.add_artist`.
    """
    theme = page.theme
    defaults = {"facecolors": theme.marks[role], "linewidths": 0}
    if role in theme.hatches:
        defaults |= {"hatch": theme.hatches[role], "hatchcolor": theme.background}
    return PolyCollection(list(np.asarray(vertices)), **{**defaults, **style})


def create_shading(page: Page, vertices: ArrayLike, **style: Any) -> PolyCollection:
    """Create light gray polygons, for the background of zeros or of a region. Parameters are as in `fill`."""
    return fill(page, vertices, "zero", **{"facecolors": page.theme.tint, "hatch": None, **style})


def create_outlines(page: Page, vertices: ArrayLike, role: str = "muted", **style: Any) -> PolyCollection:
    """Create unfilled polygons with dashed edges. Parameters are as in `fill`."""
    defaults = {"facecolors": "none", "edgecolors": page.theme.marks[role], "linestyle": (0, (4, 3))}
    return create_shading(page, vertices, **{**defaults, "linewidths": 0.8, **style})


def create_lines(segments: Any, color: Any, width: float = 0.75, **style: Any) -> LineCollection:
    """Create a collection of polylines.

    Parameters
    ----------
    segments : iterable of array-like of shape (n_points, 2)
        Vertices of each polyline.
    color : color or list of color
        Matplotlib colors, such as ``page.theme.marks["muted"]``.
    width : float, default=0.75
        Line width in layout units.
    **style
        Properties of `LineCollection`.

    Returns
    -------
    matplotlib.collections.LineCollection
        Not yet attached. Pass it to `axes.add_artist`.
    """
    return LineCollection(list(segments), colors=color, linewidths=width, **style)
