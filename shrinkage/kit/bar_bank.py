"""One panel of a bar chart, whose names, values and slots follow its limits."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.marks import add_reference_line, create_outlines, create_shading, fill, mark
from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.kit.panel_axes import ScaleFormatter, ScaleLocator, escape_math
from shrinkage.kit.tags import tag
from shrinkage.layout.bar_chart import BarChart
from shrinkage.layout.bar_layout import BarLayout
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale
from shrinkage.models import Array
from shrinkage.text.typeset import EM

MIN_LABEL_PITCH = 0.8 * EM  # below this row height, only some rows are labelled
BREAK_OFFSETS = np.array([4, 8, 11, 7])  # of the corners of the gap in a cut bar, from the limit


class BarBank:
    """One panel of bars: all vertical bars, or one column of horizontal bars.

    Bars are in data coordinates. Names, values and slots are in layout units, and are moved with the data
    area. Points are computed as (category, value), and `_orient` converts them to (x, y) and back.
    """

    def __init__(
        self,
        page: Page,
        chart: BarChart,
        layout: BarLayout,
        roles: Sequence[str],
        index: int,
        label: str,
        parent: Axes | None,
    ) -> None:
        self._page, self._chart, self._layout, self._roles = page, chart, layout, roles
        row_count = -(-len(layout.shown) // len(layout.banks))
        self.rows = rows = slice(index * row_count, (index + 1) * row_count)
        self.features, self._positions = layout.shown[rows], np.arange(len(layout.shown), dtype=float)[rows]
        self.axes = axes = self._create_panel(layout.banks[index], label, parent)
        self._values, self._zero_mask = np.zeros((len(roles), len(self.features))), np.empty(0, bool)
        self._framed_features: list[int] = []

        self.zero_slots = page.add_artist(create_shading(page, [], gid="grey slots"), 1, axes)
        self.bars = [fill(page, [], role, gid="bars", zorder=2) for role in roles]
        for bars, (series_name, _) in zip(self.bars, chart.series, strict=True):
            axes.add_artist(tag(bars, self.features)).set_label(escape_math(series_name))
        self._breaks = page.add_artist(
            create_shading(page, [], facecolors=page.theme.background, gid="cut bars"), 2.6, axes
        )
        frames = create_outlines(page, [], "ink", linestyle="solid", gid="called out")
        self._frames = page.add_artist(frames, 3, axes)
        zero: dict[str, Any] = {"y" if layout.is_vertical else "x": 0}
        add_reference_line(page, axes, **zero, linewidth=0.75, linestyle=(0, (5, 3)), zorder=3)
        self.zero_markers = mark(page, [], [], "ring", "zero", gid="zero marks", zorder=4, clip_on=False)
        axes.add_artist(self.zero_markers).set(markersize=min(7.5, layout.thickness / len(roles) + 1.5))

        self._texts = [texts[rows] for texts in (layout.names, *layout.values)]
        self.names, *self.value_labels = (page.add_texts(texts, axes) for texts in self._texts)
        for feature, name in zip(self.features, self.names, strict=True):
            # Names rarely change, so below the bars they stay in the checkpoint of `BlitRenderer`.
            tag(name, [feature]).set_zorder(1.5)
            name.set_fontweight("bold" if feature in page.highlighted else "normal")
        self._header_texts = layout.headers[index]
        self._headers = page.add_texts(self._header_texts, axes)
        for header in self._headers:
            header.set_zorder(BACKGROUND_ZORDER)
        page.on_layout(axes, partial(self._lay_out_labels, layout.slots[rows][0]))

    def _create_panel(self, box: Box, label: str, parent: Axes | None) -> Axes:
        page, layout = self._page, self._layout
        ends = self.rows.start - 0.5, self.rows.stop - 0.5
        low, high, unit = layout.scale.low, layout.scale.high, self._chart.unit
        if layout.is_vertical:
            categories, values = Scale(*ends, ticks={}, line=False), Scale(low, high, multiplier=unit)
            options: dict[str, Any] = {"margins": {"bottom": layout.strip}, "left": layout.area.left}
            return panel(page, box, categories, values, name="bars", heading=label, **options)
        label, has_axis = "" if parent else label, layout.has_value_axis
        values = Scale(low, high, label, ticks=None if has_axis else {}, line=has_axis, multiplier=unit)
        margins = {"left": layout.strip, "bottom": layout.area.bottom - box.bottom, "right": 6}
        margins["top"] = max(box.top - layout.area.top - (20 if label else 0), 0)
        categories = Scale(*ends[::-1], ticks={}, line=False)
        options = {"name": "" if parent else "bars", "margins": margins, "parent": parent}
        return panel(
            page, box, values, categories, heading=label, heading_right=len(self._roles) > 1, **options
        )

    def _orient(self, points: Any) -> Array:
        return np.asarray(points if self._layout.is_vertical else np.asarray(points)[..., ::-1])

    def _to_page(self, categories: Any, values: Any) -> Array:
        """Broadcast data coordinates, and return them as (category, value) in layout units."""
        points = self._orient(np.stack(np.broadcast_arrays(categories, values), axis=-1))
        to_page = self.axes.transData - self._page.layout_transform
        return self._orient(to_page.transform(points.reshape(-1, 2)).reshape(points.shape))

    def _lay_out_labels(self, first_slot: Box, area: Box) -> None:
        layout, axes = self._layout, self.axes
        (low, near), (high, far) = self._orient(area.corners[::2]).tolist()
        category_axis, value_axis = (
            (axes.xaxis, axes.yaxis) if layout.is_vertical else (axes.yaxis, axes.xaxis)
        )
        self._limits, self._edges = tuple(value_axis.get_view_interval()), (near, far)
        self._is_scaled = isinstance(value_axis.get_major_formatter(), ScaleFormatter)
        starts, centers, ends = self._to_page(self._positions + np.array([[-0.5], [0], [0.5]]), 1)[..., 0]
        gap, outer = 1.5 if layout.is_vertical else 0.6, near - layout.strip
        bounds = np.clip(np.sort([starts, ends], axis=0) + np.array([[gap], [-gap]]), low, high).T.tolist()
        self._slots, self._label_boxes = (
            self._orient([Box(start, outer, end, edge).corners for start, end in bounds])
            for edge in (far, near - 2)
        )
        self._is_inside = (low <= centers) & (centers <= high)
        is_labelled, previous = self._is_inside.copy(), (np.inf, 0.0)
        for row in np.flatnonzero(is_labelled):
            name = self.names[row].get_text()
            size = self._chart.measure_column(name) if layout.is_vertical else MIN_LABEL_PITCH
            is_labelled[row] = abs(centers[row] - previous[0]) >= (size + previous[1]) / 2
            previous = (centers[row], size) if is_labelled[row] else previous
        has_ticks = not isinstance(category_axis.get_major_locator(), ScaleLocator)  # they replace the names
        shift = outer - (first_slot.bottom if layout.is_vertical else first_slot.left)
        for labels, texts in zip((self.names, *self.value_labels), self._texts, strict=True):
            is_covered = has_ticks and (labels is self.names or not layout.is_vertical)
            for label, text, center, is_shown in zip(
                labels, texts, centers.tolist(), is_labelled, strict=True
            ):
                label.set_position(
                    (center, text.y + shift) if layout.is_vertical else (text.x + shift, center)
                )
                label.set_visible(bool(is_shown) and not is_covered)
        for label, text in zip(self._headers, self._header_texts, strict=True):
            x, y = (low - layout.area.left, shift) if layout.is_vertical else (shift, high - layout.area.top)
            label.set_position((text.x + x, text.y + y))
        self._frames.set_verts(
            list(self._label_boxes[np.isin(self.features, self._framed_features) & self._is_inside])
        )
        self._zero_mask, values, self._values = np.empty(0, bool), self._values, np.nan * self._values
        self.set_values(values)

    def _compute_centers(self, series_index: int) -> Array:
        fraction = (series_index + 0.5) / len(self._roles) - 0.5
        return self._positions + fraction * self._layout.thickness / self._layout.pitch

    def compute_rectangles(self, values: Array, series_index: int, inset: float) -> Array:
        """Return the bars' vertices in data coordinates, with `inset` layout units off both long sides."""
        half_thickness = (self._layout.thickness / len(self._roles) / 2 - inset) / self._layout.pitch
        categories = self._compute_centers(series_index)[:, None] + half_thickness * np.array([-1, 1, 1, -1])
        return self._orient(np.stack([categories, values[:, None] * np.array([0, 0, 1, 1])], axis=-1))

    def frame_features(self, features: Sequence[int]) -> None:
        """Frame the labels of those of `features` that are in this bank."""
        if list(features) != self._framed_features:
            self._framed_features = list(features)
            self._frames.set_verts(
                list(self._label_boxes[np.isin(self.features, features) & self._is_inside])
            )

    def set_values(self, values: Array) -> None:
        """Display `values`, of shape (n_series, n_bars)."""
        colors, is_grouped, changed = (
            self._page.theme.text,
            len(values) > 1,
            np.argwhere(values != self._values),
        )
        self._values = values
        if not np.array_equal(zero_mask := values[-1] == 0, self._zero_mask):
            self._zero_mask = zero_mask
            self.zero_slots.set_verts(list(self._slots[zero_mask & self._is_inside]))
            centers = self._compute_centers(len(values) - 1)[zero_mask]
            self.zero_markers.set_data(*self._orient(np.column_stack([centers, 0 * centers])).T)
            for name, is_zero in zip(self.names, zero_mask, strict=True):
                name.set_content(name.get_text(), colors["zero" if is_zero else "ink"])
        rectangles = [
            self.compute_rectangles(row, index, 0.4 * is_grouped) for index, row in enumerate(values)
        ]
        for bars, vertices, row, (series_name, _) in zip(
            self.bars, rectangles, values, self._chart.series, strict=True
        ):
            tag(bars, self.features, row, series_name).set_verts(vertices)  # type: ignore[arg-type]
        # Without the axis label's power of ten, which an author's formatter removes, values are unscaled.
        format_value = (
            self._chart.format_value if self._is_scaled or self._chart.unit == 1 else self._format_unscaled
        )
        for series_index, row in changed.tolist():
            feature, value = self.features[row], float(values[series_index, row])
            if self.value_labels:
                role = "zero" if not value else self._roles[series_index] if is_grouped else "ink"
                label = tag(self.value_labels[series_index][row], [feature], [value])
                label.set_content(format_value(value), colors[role])
            if not is_grouped:
                tag(self.names[row], [feature], [value])
        self._draw_breaks(rectangles)

    def _format_unscaled(self, value: float) -> str:
        return self._page.say.number(value, 2)

    def _draw_breaks(self, rectangles: list[Array]) -> None:
        values, polygons = self._values, []
        for limit, edge, direction in zip(self._limits, self._edges, (1, -1), strict=True):
            is_cut = (np.minimum(values, 0) < limit) & (limit < np.maximum(values, 0)) & self._is_inside
            for series_index, row in np.argwhere(is_cut):
                sides = self._to_page(self._orient(rectangles[series_index][row])[:, 0], limit)[:, 0]
                polygons.append(self._orient(np.column_stack([sides, edge + direction * BREAK_OFFSETS])))
        if polygons or self._breaks.get_visible():
            self._breaks.set_verts(polygons)
            self._breaks.set_visible(bool(polygons))
