"""A pair of axes that can be moved and zoomed."""

from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Any

import numpy as np
from manim import VGroup
from numpy.typing import ArrayLike

from shrinkage.context import Context
from shrinkage.films.film_text import FilmTextGroup
from shrinkage.films.shapes import PT, Shape, to_layout_units
from shrinkage.layout.axes import lay_out_axes
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale
from shrinkage.models import Array


class Chart(VGroup):
    """A pair of axes with ticks and labels. `Stage.chart` and `Stage.plane` create one.

    Parameters
    ----------
    context : Context
        `stage.context`.
    box : Box
        Outer bounds, in scene units.
    x, y : Scale
        Limits, ticks and label of each axis.
    zero_lines : bool, default=False
        Draw the line y = 0 and, on a linear x axis, the line x = 0.
    **options
        `heading`, `rules`, `equal`, `ticks_right`, `left` and `right`, as in `shrinkage.kit.panel`.

    Attributes
    ----------
    area : Box
        The data area, in scene units.
    """

    def __init__(
        self, context: Context, box: Box, x: Scale, y: Scale, *, zero_lines: bool = False, **options: Any
    ) -> None:
        self._context, self._has_zero_lines, self.options = context, zero_lines, options
        self._texts, self._axis_lines = FilmTextGroup(context), Shape(context.theme.marks["muted"], 0.75)
        super().__init__(self._axis_lines, self._texts)
        self.set_view(box, x, y)

    def set_view(self, box: Box, x: Scale, y: Scale) -> None:
        """Lay out the axes again with the bounds `box` (scene units) and the scales `x` and `y`."""
        self.box, self.x, self.y = box, x, y
        self._layout = layout = lay_out_axes(self._context, to_layout_units(box), x, y, **self.options)
        self.area = Box(*(edge * PT for edge in astuple(layout.area)))
        lines = [PT * np.array(line) for line in layout.axis_lines]
        if self._has_zero_lines:
            lines.append(self.at([x.low, x.high], 0))
            lines += [] if x.log else [self.at(0, [y.low, y.high])]
        self._axis_lines.lines(*lines)
        self._texts.set_texts(layout.texts)

    def at(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Convert data coordinates to scene units.

        Parameters
        ----------
        x, y : float or array-like
            Data coordinates, which are broadcast together.

        Returns
        -------
        ndarray of shape (..., 2)
        """
        return PT * self._layout.transform_points(x, y)

    def towards(
        self, box: Box | None = None, x: Scale | None = None, y: Scale | None = None
    ) -> Callable[[float], None]:
        """Create a transition from the current view, for use with `Vary`.

        Parameters
        ----------
        box : Box, optional
            Final bounds, in scene units. Defaults to the current bounds.
        x, y : Scale, optional
            Final limits. Each defaults to the current scale.

        Returns
        -------
        callable
            Sets the view for a progress from 0 to 1.
        """
        start_edges, start_x, start_y = np.array(astuple(self.box)), self.x, self.y
        displacement = astuple(box or self.box) - start_edges
        return lambda progress: self.set_view(
            Box(*(start_edges + progress * displacement).tolist()),
            _interpolate_scale(start_x, x or start_x, progress),
            _interpolate_scale(start_y, y or start_y, progress),
        )


def _interpolate_scale(start: Scale, end: Scale, progress: float) -> Scale:
    """Interpolate the extent geometrically, about the fixed point of the zoom."""
    low, high = start.to_fraction([end.low, end.high]).tolist()
    if abs(high - low - 1) > 1e-9:
        progress = ((high - low) ** progress - 1) / (high - low - 1)
    limits = np.array([(start.low, start.high), (end.low, end.high)])
    weights = np.array([1 - progress, progress])
    low, high = (np.exp(weights @ np.log(limits)) if start.log else weights @ limits).tolist()
    return replace(start, low=low, high=high)
