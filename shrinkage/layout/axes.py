"""The static layout of a pair of axes in a box, which films draw and which estimates a panel's data area."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shrinkage.context import Context
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT, PlacedText, compute_top_edge, count_lines, stack_labels
from shrinkage.layout.scales import Scale
from shrinkage.models import Array

TICK_LENGTH, TICK_PAD = 3.5, 3
TICK_ROW_HEIGHT = 22  # of x ticks and their labels
TICK_OVERHANG = 5  # of the top y tick label beyond the data area
MAX_OVERHANG = 10  # of an x tick label beyond the box
COMPACT_HEIGHT = 200  # below this box height, the heading moves to the opposite side if that saves a line
Polyline = list[tuple[float, float]]


class Rule(NamedTuple):
    """A vertical reference line, for `panel(rules=...)`.

    Parameters
    ----------
    at : float
        Position in data coordinates.
    text : str, default=""
        Label above the data area.
    role : str, default="chosen"
        Theme color of the line and the label.
    dashed : bool, default=False
        Whether the line is dashed.
    """

    at: float
    text: str = ""
    role: str = "chosen"
    dashed: bool = False


@dataclass
class AxesLayout:
    """The geometry of a pair of axes, in layout units.

    Attributes
    ----------
    area : Box
        The data area.
    x, y : Scale
        The scales of the axes.
    axis_lines, grid_lines : list of Polyline
        Spines and tick marks; one horizontal line per y tick.
    texts : list of PlacedText
        Tick labels, axis labels, the heading and rule labels.
    """

    area: Box
    x: Scale
    y: Scale
    axis_lines: list[Polyline] = field(default_factory=list)
    grid_lines: list[Polyline] = field(default_factory=list)
    texts: list[PlacedText] = field(default_factory=list)

    def transform_x(self, x: ArrayLike) -> Array:
        """Convert `x` from data coordinates to layout units."""
        return self.area.left + self.area.width * self.x.to_fraction(x)

    def transform_y(self, y: ArrayLike) -> Array:
        """Convert `y` from data coordinates to layout units."""
        return self.area.bottom + self.area.height * self.y.to_fraction(y)

    def transform_points(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Broadcast data coordinates `x` and `y`, and return points of shape (..., 2) in layout units."""
        return np.stack(np.broadcast_arrays(self.transform_x(x), self.transform_y(y)), axis=-1)


def lay_out_axes(
    context: Context,
    box: Box,
    x: Scale,
    y: Scale,
    *,
    heading: str = "",
    rules: Sequence[Rule] = (),
    left: float | None = None,
    right: float | None = None,
    equal: bool = False,
    ticks_right: bool = False,
) -> AxesLayout:
    """Lay out a pair of axes so that ticks and labels stay inside a box.

    Parameters
    ----------
    context : Context
        Provides the typeface and the number format.
    box : Box
        Outer bounds, in layout units.
    x, y : Scale
        Limits, ticks and label of each axis.
    heading : str, default=""
        Horizontal y label above the data area. A `y.label` longer than the y axis is appended to it.
    rules : sequence of Rule, default=()
        Reference lines, whose labels are stacked above the data area.
    left, right : float, optional
        Bounds on the data area, to align panels or to reserve space for labels.
    equal : bool, default=False
        Shrink the data area to an equal aspect ratio.
    ticks_right : bool, default=False
        Put the y ticks on the right.

    Returns
    -------
    AxesLayout
    """
    measure_width = context.typeface.measure_width
    x_label = context.typeface.wrap_text(x.label + x.format_suffix(context), box.width) if x.label else ""
    has_x_ticks = x.ticks is None or len(x.ticks) > 0
    area = box.inset(bottom=TICK_ROW_HEIGHT if has_x_ticks else 0)
    if x_label:
        area.take_bottom(LINE_HEIGHT * count_lines(x_label))
    y_label = y.label + y.format_suffix(context) if y.label else ""
    heading_height = (
        LINE_HEIGHT * count_lines(context.typeface.wrap_text(heading, box.width)) if heading else 0
    )
    max_y_label_length = min(area.height - heading_height, area.width - 50 if equal else np.inf)
    if y_label and measure_width(y_label) > max_y_label_length:
        heading, y_label = "\n".join(filter(None, [heading, y_label])), ""
    elif not y_label:
        heading = (heading + y.format_suffix(context)).strip()
    has_top_labels = heading or any(rule.text for rule in rules)

    # The y ticks, area width, top labels and area height depend on each other cyclically.
    # Assuming one line of top labels breaks the cycle.
    y_ticks = y.compute_ticks(context, area.height - (LINE_HEIGHT if has_top_labels else 0), False)
    tick_width = max((measure_width(text) + TICK_LENGTH + TICK_PAD for text in y_ticks.values()), default=0)
    y_label_width = LINE_HEIGHT + 2 if y_label else 0
    if ticks_right:
        area = area.inset(left=y_label_width, right=tick_width)
    else:
        area = area.inset(left=y_label_width + tick_width)
    area.left, area.right = max(area.left, left or -np.inf), min(area.right, right or np.inf)
    layout, outer_box = AxesLayout(area, x, y), box

    def lay_out_top_labels(is_final: bool = False) -> list[PlacedText]:
        base = replace(outer_box, top=area.top + TICK_OVERHANG * is_final)
        page_rules = [rule._replace(at=float(layout.transform_x(rule.at))) for rule in rules if rule.text]
        return stack_top_labels(context, base, page_rules, heading, ticks_right)

    if has_top_labels:
        area.take_top(compute_top_edge(lay_out_top_labels()) - area.top + 3 + TICK_OVERHANG)
    if equal:
        unit = min(area.width / (x.high - x.low), area.height / (y.high - y.low))
        slack_x, slack_y = area.width - unit * (x.high - x.low), area.height - unit * (y.high - y.low)
        layout.area = area = area.inset(slack_x / 2, slack_y / 2, slack_x / 2, slack_y / 2)
        box = box.inset(left=slack_x / 2, bottom=slack_y / 2)
    layout.texts += lay_out_top_labels(is_final=True)
    if y_label:
        layout.texts.append(PlacedText(y_label, box.left, area.centre[1], "ink", va="top", rotation=90))
    if x_label:
        half_width = measure_width(x_label) / 2
        center_x = min(max(area.centre[0], box.left + half_width), box.right - half_width)
        layout.texts.append(PlacedText(x_label, center_x, box.bottom, "ink", va="bottom"))
    _add_y_axis(layout, y.compute_ticks(context, area.height, False) if equal else y_ticks, ticks_right)
    _add_x_axis(context, layout, box)
    return layout


def stack_top_labels(
    context: Context, box: Box, rules: Sequence[Rule], heading: str, on_right: bool
) -> list[PlacedText]:
    """Stack the labels of `rules`, whose `at` is in layout units, and then `heading` above `box`."""
    labels = [(rule.text, rule.role, rule.at) for rule in rules]
    if not heading:
        return stack_labels(context, box, labels)
    edges = (box.right, box.left) if on_right else (box.left, box.right)
    anchors = edges if box.height < COMPACT_HEIGHT else edges[:1]
    candidates = [stack_labels(context, box, [*labels, (heading, "ink", anchor)]) for anchor in anchors]
    return min(candidates, key=compute_top_edge)


def _add_y_axis(layout: AxesLayout, ticks: dict[float, str], on_right: bool) -> None:
    area = layout.area
    edge, direction, ha = (area.right, 1, "left") if on_right else (area.left, -1, "right")
    if layout.y.line:
        layout.axis_lines.append([(edge, area.bottom), (edge, area.top)])
    for value, text in ticks.items():
        y = float(layout.transform_y(value))
        layout.axis_lines.append([(edge, y), (edge + direction * TICK_LENGTH, y)])
        layout.grid_lines.append([(area.left, y), (area.right, y)])
        layout.texts.append(PlacedText(text, edge + direction * (TICK_LENGTH + TICK_PAD), y, ha=ha))


def _add_x_axis(context: Context, layout: AxesLayout, box: Box) -> None:
    area, scale = layout.area, layout.x
    if scale.line:
        layout.axis_lines.append([(area.left, area.bottom), (area.right, area.bottom)])
    for x in layout.transform_x(scale.compute_minor_ticks()).tolist():
        layout.axis_lines.append([(x, area.bottom), (x, area.bottom - TICK_LENGTH / 2)])
    for value, text in scale.compute_ticks(context, area.width, True).items():
        x, half_width = float(layout.transform_x(value)), context.typeface.measure_width(text) / 2
        layout.axis_lines.append([(x, area.bottom), (x, area.bottom - TICK_LENGTH)])
        if box.left - MAX_OVERHANG / 2 <= x - half_width and x + half_width <= box.right + MAX_OVERHANG:
            layout.texts.append(PlacedText(text, x, area.bottom - TICK_LENGTH - TICK_PAD - 1, va="top"))
