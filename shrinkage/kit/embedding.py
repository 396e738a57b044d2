"""Support for a page on the caller's own figure or axes."""

from collections.abc import Container
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection, PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.spines import Spine

from shrinkage.text.typeset import Typeface


def create_scratch_figure(axes: Axes) -> Figure:
    """Create an empty figure with the size and the resolution of the root figure of `axes`."""
    root = axes.get_figure(root=True)
    assert root is not None
    figure = Figure(tuple(root.get_size_inches()), root.dpi)
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    return figure


def find_rc_typeface() -> Typeface:
    """Return the regular and the bold font that the current rcParams select."""
    return Typeface(*(Path(findfont(FontProperties(weight=weight))) for weight in ("normal", "bold")))


def scale_strokes(artist: Artist, factor: float, excluded: Container[Artist]) -> None:
    """Multiply the line widths and marker sizes of the descendants of `artist` by `factor`.

    Ticks, spines and the artists in `excluded` are skipped. The scaled artists are also removed from
    layout calculations, since matplotlib reports a false extent for empty and unclipped ones.
    """
    for child in artist.get_children():
        if child in excluded or isinstance(child, Axis | Spine):
            continue
        if isinstance(child, Line2D | Patch | Collection):
            child.set_linewidth(factor * np.asarray(child.get_linewidth())[()])
            child.set_in_layout(False)
        if isinstance(child, Line2D):
            child.set(ms=factor * child.get_markersize(), mew=factor * child.get_markeredgewidth())
        if isinstance(child, PathCollection):
            child.set_sizes(factor**2 * child.get_sizes())
        scale_strokes(child, factor, excluded)
