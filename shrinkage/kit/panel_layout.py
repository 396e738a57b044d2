"""Fit the data area of a panel inside its box, whenever its limits, ticks or labels change."""

# mypy: allow-untyped-calls, disable-error-code="attr-defined"

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.kit.panel_axes import PanelAxes, PanelAxis, ScaleLocator
from shrinkage.layout.axes import MAX_OVERHANG, TICK_ROW_HEIGHT, Rule, stack_top_labels
from shrinkage.layout.box import SIDES, Box
from shrinkage.layout.placed_text import LINE_HEIGHT, PlacedText, compute_top_edge
from shrinkage.models import Array

LEFT, BOTTOM, RIGHT, TOP = range(4)  # indices into an array of edges or margins
INWARD = np.array([1, 1, -1, -1])


class PanelLayout:
    """The axes locator of a panel. Matplotlib calls it before each draw.

    It measures the ticks, labels, titles and legend, and subtracts them from `box`. Axes that the caller
    has created or positioned keep their position, less the strips in `margins`.

    Parameters
    ----------
    page : Page
        The page of the panel.
    axes : matplotlib.axes.Axes
        The panel.
    box : Box
        Outer bounds, in layout units.
    heading : str
        Text above the data area. It stands for the label of an axis whose label has the same text.
    rules : sequence of Rule
        Reference lines, whose labels are stacked above the data area.
    margins : mapping of str to float
        By side, the size of a strip beside the data area for other labels.
    bounds : Box
        Further bounds on the data area.

    Attributes
    ----------
    callbacks : list of callable
        Called with the data area after each change.
    aligned : list of (int, PanelLayout)
        Each edge that is aligned with that of another panel.
    """

    def __init__(
        self,
        page: Page,
        axes: Axes,
        box: Box,
        heading: str,
        rules: Sequence[Rule],
        margins: Mapping[str, float],
        bounds: Box,
    ) -> None:
        self.page, self.axes, self.box, self.margins = page, axes, replace(box), dict(margins)
        self._heading, self._bounds, self._rules = heading, bounds, [rule for rule in rules if rule.text]
        self._heading_names = [name for name in ("x", "y") if heading == getattr(axes, f"get_{name}label")()]
        self.callbacks: list[Callable[[Box], None]] = []
        self.aligned: list[tuple[int, PanelLayout]] = []
        style: dict[str, Any] = {"transform": page.layout_transform, "zorder": BACKGROUND_ZORDER}
        self._top_labels = [
            page.label("", 0, 0, on=axes, role=role, va="bottom", **style)
            for role in (*(rule.role for rule in self._rules), "ink")
        ]
        self._label_pads = {axis: axis.labelpad for axis in (axes.xaxis, axes.yaxis)}
        self._fitted_state: Any = None
        self._laid_out_state: Any = None
        self._title_y, self.is_heading_right = 1.0, False
        axes._autotitlepos = not (self._rules or heading or isinstance(axes, PanelAxes))

    def __call__(self, axes: Any, renderer: RendererBase | None = None) -> Bbox:
        """Update the labels, and return the position of the axes before the aspect ratio is applied."""
        edges = self._get_fitted_edges().copy()
        for side, other in self.aligned:
            corners = other._get_fitted_edges().reshape(2, 2)
            edge = (other.page.layout_transform - self.page.layout_transform).transform(corners).flat[side]
            edges[side] = (max if INWARD[side] > 0 else min)(edges[side], edge)
        if (state := (self._fitted_state, edges.round(6).tolist())) != self._laid_out_state:
            self._laid_out_state, area = state, self._move_axes(edges)
            self._lay_out_labels(area, area.left - edges[LEFT])
            for callback in self.callbacks:
                callback(area)
        return self.page.to_position(Box(*edges), self.axes)

    def _get_state(self) -> list[Any]:
        """Return everything that the layout depends on."""
        axes = self.axes
        position = np.round(astuple(self.page.get_position_box(axes, original=True)), 4).tolist()
        state = [astuple(self.box), dict(self.margins), position, axes.axison, axes.get_in_layout()]
        state += [
            axes.get_aspect(),
            axes.get_box_aspect(),
            axes.get_anchor(),
            axes.get_legend(),
            self._get_edge_legends(),
        ]
        texts = self._get_titles()
        for other in (axes, *self._get_secondary_axes()):
            state += [other.get_xlim(), other.get_ylim(), other.get_xlabel(), other.get_ylabel()]
        for axis in (axes.xaxis, axes.yaxis):
            state += [axis.get_transform(), axis.major.locator, axis.major.formatter, axis.minor.formatter]
            state += [axis.get_visible(), axis.labelpad, axis.get_label_position(), axis.get_tick_params()]
            state += [
                (text.get_fontsize(), text.get_rotation()) for text in (axis.label, axis.majorTicks[0].label1)
            ]
        return state + [(text.get_text(), text.get_fontsize()) for text in texts]

    def _get_titles(self) -> list[Text]:
        return [self.axes.title, self.axes._left_title, self.axes._right_title]

    def _get_secondary_axes(self) -> list[Any]:
        """Return the axes from `twinx` and `secondary_xaxis` and their counterparts."""
        related = [*self.axes._twinned_axes.get_siblings(self.axes), *self.axes.child_axes]
        return [other for other in related if other is not self.axes and not isinstance(other, PanelAxes)]

    def _get_fitted_edges(self) -> Array:
        if self._get_state() != self._fitted_state:
            is_positioned = not (isinstance(self.axes, PanelAxes) and self.axes.get_in_layout())
            self._edges = self._fit_in_position() if is_positioned else self._fit_in_box()
            self._fitted_state = self._get_state()
        return self._edges

    def _get_edge_legends(self) -> list[Box]:
        """Return the legend entries that share the top or the bottom line of `box` with an axis label."""
        entries = [entry for entry in self.page.legend_boxes if self.box.contains(*entry.centre)]
        return [
            entry for entry in entries if min(self.box.top - entry.top, entry.bottom - self.box.bottom) < 4
        ]

    def _fit_in_box(self) -> Array:
        """Fit the data area in `box`, less each line in which the panel would overlap a legend entry."""
        edges, box = self._fit_between(self.box), replace(self.box)
        texts = [self.axes.xaxis.label, *self._top_labels, *self._get_titles()]
        texts += [tick.label1 for axis in self._get_visible_axes() for tick in axis._update_ticks()]
        for entry in self._get_edge_legends():
            pixels = Bbox(self.page.layout_transform.transform(entry.inset(-4, 1, -4, 1).corners[::2]))
            if pixels.count_overlaps(
                [self.axes.bbox, *(t.get_window_extent() for t in texts if t.get_text())]
            ):
                if entry.centre[1] > self.box.centre[1]:
                    box.top = min(box.top, entry.bottom - 2)
                else:
                    box.bottom = max(box.bottom, entry.top + 2)
        return edges if box == self.box else self._fit_between(box)

    def _fit_between(self, box: Box) -> Array:
        outer, bounds = np.array(astuple(box)), np.array(astuple(self._bounds))
        edges: Array = outer + INWARD * np.minimum([36, 40, 0, 20], np.tile(outer[2:] - outer[:2], 2) / 3)
        # The ticks and the size of the data area depend on each other, and converge in two passes.
        for _ in range(2):
            area = self._move_axes(edges, has_new_ticks=True)
            margins = self._lay_out_labels(area)
            for side in (LEFT, RIGHT):
                margins[side] = max(margins[side], INWARD[side] * (bounds[side] - outer[side]))
            edges = outer + INWARD * margins
            Box(*edges).check_data_area_size()
        # The labels of rules can need another row at the final width.
        edges[TOP] = outer[TOP] - self._lay_out_labels(self._move_axes(edges))[TOP]
        Box(*edges).check_data_area_size()
        return edges

    def _fit_in_position(self) -> Array:
        axes, figure = self.axes, self.axes.get_figure(root=True)
        self.box = self.page.get_position_box(axes, original=True)
        edges = np.array(astuple(self.box))
        self._move_axes(edges, has_new_ticks=True)
        if isinstance(axes, PanelAxes):
            return edges
        tick_sizes = dict(zip(SIDES, self._measure_ticks({}), strict=True))
        for axis, pad in self._label_pads.items():  # matplotlib positions a label next to the ticks
            if (side := axis.get_label_position()) in self.margins:
                axis.labelpad = (
                    pad + max(self.margins[side] - tick_sizes[side], 0) * self.page.points_per_unit
                )
        if figure and not figure.get_layout_engine():
            # The caller's figure has space for ticks on the left and at the bottom, and for a title.
            margins = self._measure_ticks(self.margins) - np.array([0, TICK_ROW_HEIGHT, 0, LINE_HEIGHT])
            margins[LEFT] = self.margins.get("left", 0)
            margins[RIGHT] += LINE_HEIGHT * (str(axes.yaxis.get_label_position()) == "right") - MAX_OVERHANG
            edges += INWARD * np.clip(margins, 0, 0.45 * np.tile(edges[2:] - edges[:2], 2))
            self._move_axes(edges, has_new_ticks=True)
        return edges

    def _move_axes(self, edges: Array, has_new_ticks: bool = False) -> Box:
        """Position the axes inside `edges`, and return the data area, which has the aspect ratio."""
        self.axes.apply_aspect(self.page.to_position(Box(*edges), self.axes))
        area = self.page.get_position_box(self.axes)
        for axis, length in (self.axes.xaxis, area.width), (self.axes.yaxis, area.height):
            if has_new_ticks and isinstance(locator := axis.get_major_locator(), ScaleLocator):
                locator.length = round(length, 3)
        return area

    def _measure_overflow(self, boxes: Iterable[Bbox | None]) -> Array:
        """Return how far `boxes`, in pixels, extend beyond each side of the data area, in layout units."""
        inner = self.axes.bbox
        outer = Bbox.union([inner, *(box for box in boxes if box is not None)])
        return np.asarray(INWARD * np.subtract(inner.extents, outer.extents) / self.page.pixels_per_unit)

    def _measure_ticks(self, margins: Mapping[str, float]) -> Array:
        """Return the size on each side of the ticks, their labels and `margins`."""
        sizes = np.array([margins.get(side, 0.0) for side in SIDES], float)
        for axis in self._get_visible_axes():
            texts = [text for tick in axis._update_ticks() for text in (tick.label1, tick.label2)]
            overhang = self._measure_overflow(
                text.get_window_extent() for text in texts if text.get_visible() and text.get_text()
            )
            if axis is self.axes.xaxis:  # the first and last label may extend into the gap between boxes
                overhang -= np.array([MAX_OVERHANG / 2, 0, MAX_OVERHANG, 0])
            sizes = np.maximum(sizes, overhang)
        return sizes

    def _get_visible_axes(self) -> list[Axis]:
        return [
            axis for axis in (self.axes.xaxis, self.axes.yaxis) if self.axes.axison and axis.get_visible()
        ]

    def _lay_out_labels(self, area: Box, indent: float = 0) -> Array:
        """Position the labels around `area`, and return the margin that each side needs.

        `indent` is the distance by which the aspect ratio has moved the left edge.
        """
        margins = self._measure_ticks(self.margins)
        lines = [] if self._heading_names else [self._heading]
        for axis in self._get_visible_axes():
            if isinstance(axis, PanelAxis):
                lines.append(self._lay_out_axis_label(axis, area, margins))
        for other in self._get_secondary_axes():
            locator = other.get_axes_locator()
            other.apply_aspect(locator(other, None) if locator else None)
            boxes = [axis.get_tightbbox() for axis in (other.xaxis, other.yaxis) if other.get_visible()]
            margins = np.maximum(margins, self._measure_overflow(boxes))
        base = Box(self.box.left + indent, self.box.bottom, self.box.right - indent, area.top + margins[TOP])
        if texts := self._lay_out_top_labels("\n".join(filter(None, lines)), area, base):
            margins[TOP] = compute_top_edge(texts) - area.top + 3
        titles = [title for title in self._get_titles() if title.get_visible() and title.get_text()]
        previous_y, self._title_y = self._title_y, 1 + margins[TOP] / area.height
        for title in titles:
            if title.get_position()[1] in (1, previous_y) and not self.axes._autotitlepos:
                title.set_y(self._title_y)
        margins[TOP] = max(margins[TOP], self._measure_overflow(t.get_window_extent() for t in titles)[TOP])
        if (legend := self.axes.get_legend()) and legend.get_visible() and legend.get_in_layout():
            margins = np.maximum(margins, self._measure_overflow([legend.get_window_extent()]))
        return margins

    def _lay_out_axis_label(self, axis: PanelAxis, area: Box, margins: Array) -> str:
        """Position the label of `axis` and add it to `margins`, or return it to join the heading."""
        label, typeface, is_x = axis.label, self.page.typeface, axis.axis_name == "x"
        text, size = (label.name + axis.format_suffix()).strip(), float(label.get_fontsize())
        size /= self.page.points_per_unit
        is_heading = axis.axis_name in self._heading_names and label.name == self._heading
        is_too_long = label.get_rotation() and typeface.measure_width(text, size) > area.height + LINE_HEIGHT
        if not text or (not is_x and (is_too_long or not label.name)) or (is_heading and self._heading):
            label.show_text("")
            label.set_position((np.nan, np.nan))  # excludes it from the tight bounding box
            return text if label.get_visible() else ""
        label.show_text(typeface.wrap_text(text, self.box.width, size) if is_x else text)
        side, edges = SIDES.index(axis.get_label_position()), astuple(area)
        start, end = (area.left, area.right) if is_x else (area.bottom, area.top)
        along = {"left": start, "right": end}.get(label.get_horizontalalignment(), (start + end) / 2)
        across = edges[side] - INWARD[side] * (margins[side] + axis.labelpad / self.page.points_per_unit)
        label.set(transform=self.page.layout_transform, position=(along, across) if is_x else (across, along))
        extent = label.get_window_extent().transformed(self.page.layout_transform.inverted())
        if is_x:
            label.set_x(along + max(self.box.left - extent.x0, 0) + min(self.box.right - extent.x1, 0))
        margins[side] = self._measure_overflow([label.get_window_extent()])[side]
        return ""

    def _lay_out_top_labels(self, heading: str, area: Box, base: Box) -> list[PlacedText]:
        """Stack `heading` and the labels of the rules that are within the limits above `base`."""
        to_page, (low, high) = (
            self.axes.get_xaxis_transform() - self.page.layout_transform,
            self.axes.get_xbound(),
        )
        indices = [index for index, rule in enumerate(self._rules) if low <= rule.at <= high]
        rules = [self._rules[index] for index in indices]
        rules = [rule._replace(at=float(to_page.transform((rule.at, 0))[0])) for rule in rules]
        texts = stack_top_labels(self.page, base, rules, heading, self.is_heading_right)
        placed = dict(zip([*indices, len(self._rules)], texts, strict=False))
        for index, label in enumerate(self._top_labels):
            text = placed.get(index, PlacedText("", 0, 0))
            label.set_text(text.text)
            label.set_position((text.x, text.y))
        return texts


def align_panels(panels: Sequence[Axes], *sides: str) -> None:
    """Keep some edges of the data areas of several panels aligned, also across subfigures.

    Parameters
    ----------
    panels : sequence of matplotlib.axes.Axes
        Results of `panel`. Other axes are skipped.
    *sides : {"left", "bottom", "right", "top"}
        The edges to align. Each moves to the innermost position among the panels.
    """
    layouts = [layout for axes in panels if isinstance(layout := axes.get_axes_locator(), PanelLayout)]
    if any(layout.page.adopted_axes for layout in layouts):  # the other panels are not displayed
        return
    for layout in layouts:
        layout.aligned += [
            (SIDES.index(side), other) for side in sides for other in layouts if other is not layout
        ]
    for layout in layouts:
        layout.page.get_data_area(layout.axes)
