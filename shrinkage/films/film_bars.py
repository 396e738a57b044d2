"""A bar chart of coefficients for films."""

from collections.abc import Sequence

import numpy as np
from manim import VGroup

from shrinkage.context import Context
from shrinkage.films.film_text import FilmTextGroup
from shrinkage.films.shapes import PT, Shape, to_layout_units
from shrinkage.kit.bar_artists import MUTED_ALPHA
from shrinkage.kit.bars import HEADER_HEIGHT
from shrinkage.layout.bar_chart import BarChart, format_coefficient_label
from shrinkage.layout.box import Box
from shrinkage.layout.features import prioritize_highlighted, rank_features
from shrinkage.layout.placed_text import PlacedText
from shrinkage.models import Array


class FilmBars(VGroup):
    """One labeled bar per coefficient, with a gray slot at exactly zero. `Stage.bars` creates one.

    Parameters
    ----------
    context : Context
        `stage.context`.
    box : Box
        Bounds, in scene units.
    fits : ndarray of shape (n_fits, n_features) or (n_features,)
        Coefficients that determine the scale. The first row is displayed initially.
    role : str
        Theme color of the bars.
    chosen : int, optional
        Row of `fits` used to rank the features if not all get a bar.
    names : sequence of str, optional
        Names of the bars, if they are not the table's features.

    Attributes
    ----------
    bars : manim.VGroup
        The bars alone.
    decorations : manim.VGroup
        The axis, labels, zero markers and reference outlines.
    """

    def __init__(
        self,
        context: Context,
        box: Box,
        fits: Array,
        role: str,
        *,
        chosen: int | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        theme, fits, box = context.theme, np.atleast_2d(fits), to_layout_units(box)
        ranking = range(len(names)) if names else prioritize_highlighted(context, rank_features(fits, chosen))
        self._context, self._chart = context, BarChart(context, fits, ranking, names=names)
        self._header_box = box.take_top(HEADER_HEIGHT)
        self.layout = layout = self._chart.lay_out(box)
        self._bold_mask = np.isin(layout.shown, [] if names else context.highlighted)
        self._opaque_mask = self._bold_mask if self._bold_mask.any() else ~self._bold_mask
        self._slots = PT * np.array([slot.corners for slot in layout.slots])

        heading = format_coefficient_label(context) + self._chart.suffix
        self._heading = PlacedText(heading, box.left, self._header_box.centre[1], "ink", "left")
        self._texts, self._zero_slots = FilmTextGroup(context), Shape(fill=theme.tint).set_z_index(-1)
        self._zero_markers = Shape(theme.marks["zero"], 1.6, fill=theme.background).set_z_index(1)
        self._opaque_bars, self._muted_bars, self._active_squares = (
            Shape(fill=theme.marks[role], opacity=opacity) for opacity in (1, MUTED_ALPHA, 1)
        )
        axis_lines, self._tick_texts = (
            (layout.axes.axis_lines, layout.axes.texts) if layout.axes else ([], [])
        )
        axis = Shape(theme.marks["muted"], 0.75).lines(*(PT * np.array(line) for line in axis_lines))
        zero_lines = Shape(theme.marks["muted"], 0.75, dashes=(5, 3)).lines(*PT * np.array(layout.zero_lines))
        squares = Shape(fill=theme.faint).polygons(PT * layout.squares)
        self.bars = VGroup(self._opaque_bars, self._muted_bars)
        self.decorations = VGroup(
            self._zero_slots, axis, zero_lines, squares, self._active_squares, self._zero_markers, self._texts
        )
        super().__init__(self.bars, self.decorations)
        self.set_fit(fits[0])

    def add_reference(self, coefficients: Array, label: str, role: str = "muted") -> None:
        """Add a reference fit as dashed outlines with a legend entry, if that entry fits in the header.

        Parameters
        ----------
        coefficients : ndarray of shape (n_features,)
            The reference fit.
        label : str
            Text of the legend entry.
        role : str, default="muted"
            Theme color.
        """
        context, right, y = self._context, self._header_box.right, self._header_box.centre[1]
        left = right - context.typeface.measure_width(label) - 20
        if left > self._heading.x + context.typeface.measure_width(self._heading.text) + 12:
            swatch = Box(left, y - 5, left + 14, y + 5).corners
            is_nonzero = coefficients[self.layout.shown] != 0
            rectangles = self.layout.compute_rectangles(coefficients, inset=0.6)[is_nonzero]
            outlines = Shape(context.theme.marks[role], 0.8, dashes=(4, 3)).set_z_index(-0.5)
            legend = FilmTextGroup(context, [PlacedText(label, right, y, role, "right")])
            self.decorations.add(outlines.polygons(PT * np.array([swatch, *rectangles])), legend)

    def set_fit(self, w: Array) -> None:
        """Update the bars and the value labels.

        Parameters
        ----------
        w : ndarray of shape (n_features,)
            The coefficients to display.
        """
        layout, texts = self.layout, [self._heading, *self._tick_texts]
        rectangles, values = PT * layout.compute_rectangles(w), w[layout.shown]
        self._opaque_bars.polygons(rectangles[self._opaque_mask])
        self._muted_bars.polygons(rectangles[~self._opaque_mask])
        self._zero_slots.polygons(self._slots[values == 0])
        self._zero_markers.dots(PT * layout.origins[values == 0], 3.75)
        self._active_squares.polygons(PT * layout.get_active_squares(w))
        for row, (value, bold) in enumerate(zip(values, self._bold_mask, strict=True)):
            role, text = "ink" if value else "zero", self._chart.format_value(value)
            texts.append(layout.names[row]._replace(role=role, bold=bold))
            texts += [labels[row]._replace(text=text, role=role) for labels in layout.values]
        if layout.overflow_features:
            overflow_text = self._chart.format_overflow_label(layout, w)
            texts.append(PlacedText(overflow_text, *layout.overflow_label_position, "muted", "left"))
        self._texts.set_texts(texts)
