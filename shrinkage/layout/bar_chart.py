"""Lay out one labeled bar per feature: vertical if all names fit below the bars, otherwise horizontal.

If the rows do not fit either, the top-ranked features get a row and the others a small square.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shrinkage.context import Context
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.axes import TICK_ROW_HEIGHT, lay_out_axes
from shrinkage.layout.bar_layout import BarLayout
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT, PlacedText, count_lines
from shrinkage.layout.scales import Scale, axis_unit, span
from shrinkage.models import Array
from shrinkage.style.numbers import compute_decimal_places
from shrinkage.text.typeset import EM

MAX_ROW_COUNT = 24  # rows per column that a size hint may request
Y_AXIS_WIDTH, GUTTER, PAD = 40, 4, 6
MIN_ROW_HEIGHT, PREFERRED_ROW_HEIGHT, MAX_ROW_HEIGHT = EM + 0.5, 19, 44
MIN_BAR_LENGTH, PREFERRED_BAR_LENGTH, MAX_BAR_THICKNESS = 64, 330, 56
MAX_NAME_WIDTH = 160  # slightly more than 20 average characters
MIN_SQUARE_SIZE, MAX_SQUARE_SIZE = 4, 13


def format_coefficient_label(context: Context) -> str:
    """Return the label of a coefficient axis, with a custom coefficient symbol and the log-odds unit."""
    symbol = context.say.coefficient_symbol
    label = context.say("common.coefficient") + ("" if symbol == "w" else f" {symbol}")
    return context.say("common.log_odds", label=label) if context.study.family == "binomial" else label


class BarChart:
    """Measure and lay out a bar chart of coefficients.

    Parameters
    ----------
    context : Context
        Provides the typeface, the feature names and the number format.
    fits : ndarray of shape (..., n_features)
        All coefficients that the chart will display. They determine the scale and the precision.
    ranking : sequence of int
        Indices of the features to include, in descending priority.
    names : sequence of str, optional
        Feature names. Defaults to `context.names`.
    series : sequence of (name, role), default=(("", "ink"),)
        Name and theme color of each series of bars.
    scale : Scale, optional
        Value axis. Defaults to the range of the features that get a bar, including 0.
    order : sequence of int, optional
        Feature indices in display order. By default, vertical bars are in the table's order, and rows
        in that of `ranking`.
    has_values : bool, default=True
        Whether each bar has a value label.

    Attributes
    ----------
    unit : float
        Power of ten that values and ticks are divided by.
    suffix : str
        The matching suffix of the axis label, or "".
    """

    def __init__(
        self,
        context: Context,
        fits: Array,
        ranking: Sequence[int],
        *,
        names: Sequence[str] | None = None,
        series: Sequence[tuple[str, str]] = (("", "ink"),),
        scale: Scale | None = None,
        order: Sequence[int] | None = None,
        has_values: bool = True,
    ) -> None:
        self._context, self._ranking, self.series = context, list(ranking), series
        self._names, self._measure_width = names or context.names, context.typeface.measure_width
        self._fits, self._scale, fits = fits, scale, fits[..., self._ranking]
        self._order = None if order is None else {feature: index for index, feature in enumerate(order)}
        self.has_values = not context.is_hidden("values") and has_values
        self._value_series = series if self.has_values else ()
        self.unit, self.suffix = axis_unit(fits)
        max_magnitude = float(np.abs(fits).max()) / self.unit
        self._decimals = compute_decimal_places(max_magnitude)
        self._value_width = self._measure_width(context.say.fixed(-max_magnitude, self._decimals))
        series_name_width = max((self._measure_width(name) for name, _ in self._value_series), default=0)
        self._value_column_width = max(self._value_width, series_name_width) + 1.5 * PAD
        self._left_margin = max(Y_AXIS_WIDTH, series_name_width + PAD)
        self._header_height = LINE_HEIGHT if len(self._value_series) > 1 else 0

    def _sort_features(self, features: Sequence[int], is_vertical: bool) -> list[int]:
        if (order := self._order) is not None:
            return sorted(features, key=lambda feature: order.get(feature, len(order)))
        return sorted(features) if is_vertical else list(features)

    def _create_scale(self, features: Sequence[int]) -> Scale:
        return self._scale or span(self._fits[..., features], zero=True, pad=0.03)

    def measure_column(self, name: str) -> float:
        """Return the width of `name` and the values below a vertical bar."""
        return max(self._measure_width(name), self._value_width if self._value_series else 0)

    def format_value(self, value: float) -> str:
        """Format `value` as "0" only if it is exactly zero, and as "≈0" if it needs too many digits."""
        text = self._context.say.fixed(value / self.unit, self._decimals)
        return text if self._measure_width(text) <= self._value_width + 2 else "≈0"

    def format_overflow_label(self, layout: BarLayout, coefficients: Array) -> str:
        """Format the number of overflow features in `layout`, and how many are nonzero in `coefficients`."""
        key = "bars.others" if layout.features_per_square == 1 else "bars.others_grouped"
        nonzero_count = int(np.count_nonzero(coefficients[layout.overflow_features]))
        text = self._context.say(
            key, n=len(layout.overflow_features), kept=nonzero_count, each=layout.features_per_square
        )
        return self._context.typeface.shorten_text(text, layout.area.width)

    def wrap_names(self, width: float) -> list[str] | None:
        """Wrap the names to at most two lines for vertical bars in `width`. Return None on overflow."""
        max_width = (width - self._left_margin) / len(self._ranking) - GUTTER
        if max_width < self.measure_column("0"):
            return None
        texts = [
            self._context.typeface.wrap_text(self._names[j], max_width)
            for j in self._sort_features(self._ranking, True)
        ]
        if all(self._measure_width(text) <= max_width and count_lines(text) <= 2 for text in texts):
            return texts
        return None

    def compute_size_hint(self, width: float, height: float, allow_vertical: bool = True) -> Wish:
        """Compute the size hint of the chart.

        Parameters
        ----------
        width, height : float
            Available size, in layout units.
        allow_vertical : bool, default=True
            Whether vertical bars may be used.

        Returns
        -------
        Wish
        """
        values_height = LINE_HEIGHT * len(self._value_series)
        if allow_vertical and self.wrap_names(width):
            return Wish(width, 180 + values_height, width, 90 + values_height)
        label_width = self.compute_label_width(self._ranking[: 2 * MAX_ROW_COUNT])
        row_height = max(PREFERRED_ROW_HEIGHT, 11 * len(self.series))
        for column_count in (1, 2):
            row_count = math.ceil(len(self._ranking) / column_count)
            min_width = column_count * (label_width + MIN_BAR_LENGTH + 2 * PAD)
            min_height = row_count * MIN_ROW_HEIGHT + self._header_height
            if (
                row_count <= MAX_ROW_COUNT
                and min_height <= height
                and (column_count == 1 or min_width <= width)
            ):
                preferred_width = min(column_count * (label_width + PREFERRED_BAR_LENGTH), width)
                preferred_height = row_count * row_height + self._header_height + TICK_ROW_HEIGHT
                return Wish(preferred_width, preferred_height, min(min_width, width), min_height)
        min_width = min(label_width + MIN_BAR_LENGTH, width)
        return Wish(label_width + PREFERRED_BAR_LENGTH, 320, min_width, min(170, height))

    def lay_out(
        self, box: Box, allow_vertical: bool = True, allow_columns: bool = True, has_value_axis: bool = False
    ) -> BarLayout:
        """Lay out the first variant that fits: vertical bars, one or two columns of rows, rows and squares.

        Parameters
        ----------
        box : Box
            Bounds of the chart, in layout units.
        allow_vertical : bool, default=True
            Whether vertical bars may be used.
        allow_columns : bool, default=True
            Whether two columns of rows may be used.
        has_value_axis : bool, default=False
            Reserve space for ticks below the rows.

        Returns
        -------
        BarLayout
        """
        if allow_vertical and (texts := self.wrap_names(box.width)):
            return self._lay_out_vertical(box, texts)
        axis_height = TICK_ROW_HEIGHT if has_value_axis else 0
        feature_count, height = len(self._ranking), box.height - self._header_height - axis_height
        if feature_count == 1 or feature_count * MIN_ROW_HEIGHT <= height:
            return self._lay_out_horizontal(box, self._ranking, 1, axis_height)
        column_width = self.compute_label_width(self._ranking[: 2 * MAX_ROW_COUNT]) + MIN_BAR_LENGTH + 2 * PAD
        if (
            allow_columns
            and 2 * column_width <= box.width
            and math.ceil(feature_count / 2) * MIN_ROW_HEIGHT <= height
        ):
            return self._lay_out_horizontal(box, self._ranking, 2, axis_height)
        return self._lay_out_with_overflow(box, axis_height)

    def compute_label_width(self, features: Sequence[int]) -> float:
        """Return the width of the name and value columns for horizontal bars of `features`."""
        width = max(
            self._measure_width(self._names[j], bold=j in self._context.highlighted) for j in features
        )
        if any(len(self._names[j]) > 20 for j in features):
            width = min(width, MAX_NAME_WIDTH)
        return width + PAD + len(self._value_series) * self._value_column_width

    def _lay_out_vertical(self, box: Box, texts: list[str]) -> BarLayout:
        scale = self._create_scale(self._ranking)
        values_top = box.bottom + LINE_HEIGHT * len(self._value_series)
        names_top = values_top + LINE_HEIGHT * max(map(count_lines, texts))
        axes = lay_out_axes(
            self._context,
            box.inset(bottom=names_top + 2 - box.bottom),
            Scale(-0.5, len(texts) - 0.5, ticks=(), line=False),
            Scale(scale.low / self.unit, scale.high / self.unit, multiplier=1),
            left=box.left + self._left_margin,
        )
        area, origins = axes.area, axes.transform_points(np.arange(len(texts)), 0)
        pitch, centers, zero_y = area.width / len(texts), origins[:, 0].tolist(), float(origins[0, 1])
        rows = [
            (name, role, values_top - LINE_HEIGHT * (row + 0.5))
            for row, (name, role) in enumerate(self._value_series)
        ]
        return BarLayout(
            is_vertical=True,
            area=Box(area.left, box.bottom, area.right, area.top),
            shown=self._sort_features(self._ranking, True),
            names=[
                PlacedText(text, x, names_top - 2, "ink", va="top")
                for text, x in zip(texts, centers, strict=True)
            ],
            values=[[PlacedText("", x, y, role) for x in centers] for _, role, y in rows],
            slots=[Box(x - pitch / 2 + 1.5, box.bottom, x + pitch / 2 - 1.5, area.top) for x in centers],
            origins=origins,
            scale_factor=area.height / (scale.high - scale.low),
            thickness=min(0.66 * pitch, MAX_BAR_THICKNESS * len(self.series) ** 0.5),
            zero_lines=[[(area.left, zero_y), (area.right, zero_y)]],
            pitch=pitch,
            scale=scale,
            banks=[replace(box)],
            strip=names_top + 2 - box.bottom,
            headers=[[PlacedText(name, area.left - PAD, y, role, "right") for name, role, y in rows]],
            has_value_axis=True,
            axes=axes,
        )

    def _lay_out_horizontal(
        self, box: Box, features: list[int], column_count: int, axis_height: float
    ) -> BarLayout:
        shown, scale = self._sort_features(features, False), self._create_scale(features)
        row_count, top = math.ceil(len(shown) / column_count), box.top - self._header_height
        pitch = min((top - box.bottom - axis_height) / row_count, MAX_ROW_HEIGHT)
        bottom = top - row_count * pitch
        columns = box.columns(*[1] * column_count, gap=2 * PAD)
        column_width, values_width = columns[0].width, len(self._value_series) * self._value_column_width
        name_width = min(self.compute_label_width(shown), column_width - MIN_BAR_LENGTH) - values_width - PAD
        name_width = max(name_width, 0.4 * column_width - values_width) + 0.01
        bold = any(
            j in self._context.highlighted and self._measure_width(self._names[j]) > name_width - 12
            for j in shown
        )
        texts = self._context.typeface.fit_names([self._names[j] for j in shown], name_width, bold=bold)
        values_start = PAD + max(self._measure_width(text, bold=bold) for text in texts)
        bars_start = values_start + values_width + PAD
        bars_width = column_width - bars_start - PAD
        zero_x = bars_start + bars_width * float(scale.to_fraction(0))
        slots = [
            Box(column.left, top - pitch * (row + 1) + 0.6, column.right, top - pitch * row - 0.6)
            for column in columns
            for row in range(row_count)
        ][: len(shown)]
        value_columns = [
            (name, role, values_start + self._value_column_width * (index + 1) - PAD / 2)
            for index, (name, role) in enumerate(self._value_series)
        ]
        return BarLayout(
            is_vertical=False,
            area=Box(box.left, bottom, box.right, top),
            shown=shown,
            names=[
                PlacedText(text, slot.left + PAD, slot.centre[1], "ink", "left")
                for text, slot in zip(texts, slots, strict=True)
            ],
            values=[
                [PlacedText("", slot.left + offset, slot.centre[1], role, "right") for slot in slots]
                for _, role, offset in value_columns
            ],
            slots=slots,
            origins=np.array([(slot.left + zero_x, slot.centre[1]) for slot in slots]),
            scale_factor=bars_width / (scale.high - scale.low),
            thickness=(0.64 if len(self.series) == 1 else 0.76) * pitch,
            zero_lines=[[(column.left + zero_x, bottom), (column.left + zero_x, top)] for column in columns],
            pitch=pitch,
            scale=scale,
            banks=[replace(column, bottom=bottom - axis_height) for column in columns],
            strip=bars_start,
            headers=[
                [
                    PlacedText(name, column.left + offset, top + LINE_HEIGHT / 2, role, "right")
                    for name, role, offset in value_columns
                ]
                for column in columns
            ],
            has_value_axis=axis_height > 0,
        )

    def _lay_out_with_overflow(self, box: Box, axis_height: float) -> BarLayout:
        feature_count, max_height = len(self._ranking), 0.24 * max(box.height, 0)
        size = min(max(math.sqrt(box.width * max_height / feature_count), MIN_SQUARE_SIZE), MAX_SQUARE_SIZE)
        column_count = int(box.width / size)
        group_size = math.ceil(feature_count / (column_count * max(math.ceil(max_height / size), 1)))
        grid_height = size * math.ceil(feature_count / group_size / column_count)
        bars_box = box.inset(bottom=grid_height + LINE_HEIGHT + 4)
        max_bar_count = max(
            int((bars_box.height - self._header_height - axis_height) / (MIN_ROW_HEIGHT + 1.5)), 1
        )
        bar_count = min(max_bar_count, feature_count - 1)
        layout = self._lay_out_horizontal(bars_box, self._ranking[:bar_count], 1, axis_height)
        layout.banks[0].bottom = box.bottom
        layout.overflow_features, layout.features_per_square = self._ranking[bar_count:], group_size
        rows, columns = np.divmod(
            np.arange(math.ceil(len(layout.overflow_features) / group_size)), column_count
        )
        grid_origin = np.array([box.left, box.bottom + grid_height])
        first_square = np.array(Box(0, -0.78 * size, 0.78 * size, 0).corners) + grid_origin
        layout.squares = first_square + size * np.column_stack([columns, -rows])[:, None]
        layout.overflow_label_position = box.left, box.bottom + grid_height + LINE_HEIGHT / 2
        return layout
