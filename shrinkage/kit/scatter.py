"""Scatter plots, with subsampling for large tables."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from shrinkage.context import Context
from shrinkage.kit.marks import mark
from shrinkage.kit.page import Page
from shrinkage.layout.box import Box
from shrinkage.models import Array

MAX_SCATTER_POINTS, MAX_MARKER_SIZE = 2000, 26


def sample_rows(row_count: int, max_count: int = MAX_SCATTER_POINTS) -> NDArray[np.intp]:
    """Select the rows to plot: all of them, or a uniform random sample with a fixed seed.

    Parameters
    ----------
    row_count : int
        Number of rows.
    max_count : int, default=2000
        Maximum sample size.

    Returns
    -------
    ndarray of shape (min(row_count, max_count),)
        Sorted row indices.
    """
    if row_count <= max_count:
        return np.arange(row_count)
    return np.sort(np.random.default_rng(0).choice(row_count, max_count, replace=False))


def format_row_count(context: Context, sample_size: int, row_count: int, part: str = "all") -> str:
    """Format the number of plotted rows, as in "442 rows" or "2,000 of 1,000,000 test rows, at random".

    Parameters
    ----------
    context : Context
        Provides the language.
    sample_size, row_count : int
        Number of plotted rows, and total number.
    part : str, default="all"
        "all", or the name of a split, such as "test".

    Returns
    -------
    str
    """
    text = context.say(f"scatter.{part}", n=row_count)
    return text if sample_size == row_count else context.say("scatter.sample", shown=sample_size, rows=text)


def scatter(page: Page, axes: Axes, x: Array, y: Array, role: str) -> Line2D:
    """Draw a scatter plot whose marker size and opacity decrease with the point density.

    Parameters
    ----------
    page : Page
        Provides the theme.
    axes : matplotlib.axes.Axes
        The panel to draw on.
    x, y : ndarray of shape (n_points,)
        Data coordinates. Subsample a large table with `sample_rows`.
    role : str
        Theme color.

    Returns
    -------
    matplotlib.lines.Line2D
        The markers. A sweep can update them with `set_ydata`.
    """
    area = page.get_data_area(axes)
    spacing = (area.width * area.height / max(len(x), 1)) ** 0.5
    markers = mark(page, x, y, "dot", role, snap=False)  # snapping would make PNG and SVG positions differ
    markers.set_markersize(float(np.interp(spacing, (4, 14, 60), (2.4, 4.6, 8))))
    markers.set_alpha(float(np.interp(spacing, (4, 14, 60), (0.4, 0.6, 0.9))))
    axes.add_artist(markers)
    return markers


def diagonal(page: Page, axes: Axes) -> Line2D:
    """Draw the dashed line y = x across the data area.

    Parameters
    ----------
    page : Page
        Provides the theme.
    axes : matplotlib.axes.Axes
        The panel to draw on.

    Returns
    -------
    matplotlib.lines.Line2D
    """
    line = mark(page, axes.get_xlim(), axes.get_xlim(), "dashed", "ink", zorder=1)
    axes.add_artist(line)

    def span_limits(_: Box) -> None:
        is_linear = axes.get_xscale() == axes.get_yscale() == "linear"
        to_data = axes.xaxis.get_transform().inverted()
        start, end = axes.xaxis.get_transform().transform(axes.get_xlim())
        values = to_data.transform(np.linspace(start, end, 2 if is_linear else 200))
        line.set_data(values, values)

    page.on_layout(axes, span_limits)
    return line
