"""Themed matplotlib axes fitted into a box."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.text import Text

from shrinkage.kit.label import Label
from shrinkage.kit.marks import add_reference_line, create_outlines
from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.kit.panel_axes import PanelAxes, ScaleLocator, escape_math, set_scale_ticks
from shrinkage.kit.panel_layout import PanelLayout
from shrinkage.layout.axes import TICK_LENGTH, TICK_PAD, Rule
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale
from shrinkage.text.typeset import EM

AXIS_LINE_WIDTH, LABEL_PAD = 0.75, 2.5


def panel(
    page: Page,
    box: Box,
    x: Scale,
    y: Scale,
    *,
    name: str = "",
    heading: str = "",
    heading_right: bool = False,
    grid: bool = False,
    rules: Sequence[Rule] = (),
    inset: bool = False,
    equal: bool = False,
    ticks_right: bool = False,
    margins: Mapping[str, float] | None = None,
    left: float | None = None,
    right: float | None = None,
    parent: Axes | None = None,
) -> Axes:
    """Add matplotlib axes whose ticks and labels stay inside a box.

    Parameters
    ----------
    page : Page
        The page to draw on.
    box : Box
        Outer bounds in layout units, such as `page.free`.
    x, y : Scale
        Initial limits, ticks and label of each axis.
    name : str, default=""
        Key of the axes in `page.axes`. Axes without a name are not registered.
    heading : str, default=""
        Horizontal text above the data area. If `y` has no label it is the y label, which `set_ylabel`
        replaces. If it equals the label of `x`, that label is displayed only here.
    heading_right : bool, default=False
        Put the heading at the right end, as `ticks_right` also does.
    grid : bool, default=False
        Draw a horizontal grid line at each y tick.
    rules : sequence of Rule, default=()
        Vertical reference lines.
    inset : bool, default=False
        Draw the panel on an opaque background, above earlier panels.
    equal : bool, default=False
        Shrink the data area to an equal aspect ratio.
    ticks_right : bool, default=False
        Put the y ticks and the y label on the right.
    margins : mapping of str to float, optional
        Strips to reserve beside the data area for other labels, in layout units by side, such as "top".
    left, right : float, optional
        Bounds on the data area, in layout units.
    parent : matplotlib.axes.Axes, optional
        A panel that this one continues: it shares that panel's x axis and is hidden with it.

    Returns
    -------
    matplotlib.axes.Axes
        Autoscaling is disabled. Ticks, labels and margins follow later calls such as `set_ylim`.

    Raises
    ------
    Unsuitable
        If `box` is too small for a data area.
    """
    axes = page.create_axes(box, name, PanelAxes, parent)
    for axis_name, scale in ("x", x), ("y", y):
        if scale.log or axes is page.adopted_axes:
            axes.set(**{f"{axis_name}scale": "log" if scale.log else "linear"})
    axes.set_xlim(x.low, x.high)
    axes.set_ylim(y.low, y.high)
    y_label = y.label or ("" if heading == x.label else heading)
    if ticks_right:
        axes.yaxis.tick_right()
        axes.yaxis.set_label_position("right")
    if isinstance(axes, PanelAxes):
        _apply_theme(page, axes, x, y, grid)
        axes.xaxis.label.set_text(x.label)
        axes.yaxis.label.set_text(y_label)
    else:
        _set_up_adopted_axes(page, axes, x, y, y_label)
        heading = "" if heading in (x.label, y_label) else heading
    if parent:
        axes.sharex(parent)
    if equal:
        axes.set_aspect("equal")
    if inset:
        background = [box.inset(-7, -3, -12, -3).corners]
        outlines = create_outlines(page, background, facecolors=page.theme.background, linestyle="solid")
        page.add_artist(outlines, BACKGROUND_ZORDER - 1, axes)
        axes.set_zorder(2)
    rules = [rule for rule in rules if rule.role != "chosen" or not page.is_hidden("choice")]
    for rule in rules:
        shape = "dashed" if rule.dashed else "line"
        add_reference_line(page, axes, x=rule.at, shape=shape, role=rule.role, linewidth=1.4, zorder=1.5)
    bounds = Box(left or -math.inf, -math.inf, right or math.inf, math.inf)
    layout = page.layouts[axes] = PanelLayout(page, axes, box, heading, rules, margins or {}, bounds)
    layout.is_heading_right = heading_right or ticks_right
    axes.set_axes_locator(layout)
    for signal in ("xlim_changed", "ylim_changed"):
        axes.callbacks.connect(signal, _clip_to_limits)
    page.get_data_area(axes)
    return axes


def _apply_theme(page: Page, axes: PanelAxes, x: Scale, y: Scale, grid: bool) -> None:
    """Style `axes` explicitly, since a caller's figure is drawn outside the theme's rcParams."""
    theme, unit = page.theme, page.points_per_unit
    axes.set_facecolor("none")
    style: dict[str, Any] = {"color": theme.marks["muted"], "width": AXIS_LINE_WIDTH * unit}
    style |= {"labelcolor": theme.text["muted"], "labelsize": EM * unit}
    style |= {"grid_color": theme.grid, "grid_linewidth": AXIS_LINE_WIDTH * unit}
    for axis, pad in (axes.xaxis, TICK_PAD + 1), (axes.yaxis, TICK_PAD):
        axis.set_tick_params("major", length=TICK_LENGTH * unit, pad=pad * unit, **style)
        axis.set_tick_params("minor", length=TICK_LENGTH * unit / 2, pad=pad * unit, **style)
        axis.label.set(color=theme.text["ink"], fontsize=EM * unit)
        axis.labelpad = LABEL_PAD * unit
        axis.set_zorder(BACKGROUND_ZORDER)
    axes.yaxis.grid(grid)
    has_line: dict[str, bool] = {"bottom": x.line, axes.yaxis.get_label_position(): y.line}
    for side, spine in axes.spines.items():
        spine.set_position(("outward", 0))  # done lazily, it would discard the first ticks
        spine.set(visible=has_line.get(side, False), edgecolor=style["color"], linewidth=style["width"])
        spine.set_zorder(BACKGROUND_ZORDER)
    for axis, scale in (axes.xaxis, x), (axes.yaxis, y):
        axis.set_scale_locator(ScaleLocator(page, scale))


def _set_up_adopted_axes(page: Page, axes: Axes, x: Scale, y: Scale, y_label: str) -> None:
    """Set the ticks and labels of the caller's `axes`, which keep their own fonts, spines and grid."""
    for axis, scale, label in (axes.xaxis, x, x.label), (axes.yaxis, y, y_label):
        # The caller can replace the label, so it cannot have a suffix for the ticks.
        set_scale_ticks(axis, ScaleLocator(page, replace(scale, multiplier=scale.multiplier or 1)))
        axis.set_label_text(escape_math(label))


def _clip_to_limits(axes: Axes) -> None:
    """Clip the marks and labels in data coordinates that could overhang the initial limits."""
    for artist in axes.get_children():
        is_clippable = isinstance(artist, Label) or not isinstance(artist, Text | Axes)
        if is_clippable and not artist.get_clip_on():
            transform = getattr(artist, "get_offset_transform", artist.get_transform)()
            if any(transform.contains_branch_separately(axes.transData)) or (
                any(artist.get_transform().contains_branch_separately(axes.transData))
            ):
                artist.set_clip_on(True)
