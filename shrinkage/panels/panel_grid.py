"""Small multiples: a grid of panels, each under a heading, with shared axis labels."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from shrinkage.errors import UsageError
from shrinkage.kit.axes_painter import panel
from shrinkage.kit.edge_labels import add_row_labels
from shrinkage.kit.label import Label
from shrinkage.kit.page import Page
from shrinkage.kit.panel_layout import align_panels
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT, count_lines
from shrinkage.layout.scales import Scale

CELL_SIZE, ROW_HEIGHT = Wish(230, 165), 26  # preferred, in layout units
NARROW_CELL_HEIGHTS = {1: 230, 2: 165}  # by column count
COLUMN_GAP, ROW_GAP, NAME_GAP, TICK_MARGIN = 14, 5, 8, 3


class GridCell(NamedTuple):
    """One panel of `create_panel_grid`.

    Parameters
    ----------
    name : str
        The key in `page.axes`.
    heading : str
        The text above the panel.
    x, y : Scale
        The axes, without labels. Divide long values by `axis_unit` first.
    role : str, default="ink"
        The theme color of the heading.
    """

    name: str
    heading: str
    x: Scale
    y: Scale
    role: str = "ink"


def create_panel_grid(
    page: Page,
    cells: Sequence[GridCell],
    x_label: str,
    y_label: str = "",
    *,
    row_names: Sequence[str] = (),
    features: Sequence[int] = (),
) -> dict[str, tuple[Axes, Label]]:
    """Divide `page.free` among panels of equal size.

    An axis is shared if all its scales are equal. `--xlim` or `--ylim` then applies to every panel.

    Parameters
    ----------
    page : Page
        The page to draw on.
    cells : sequence of GridCell
        The panels, in reading order.
    x_label, y_label : str
        The labels below and beside the grid.
    row_names : sequence of str, optional
        Puts the panels side by side, with these names at y = 0, 1, … on their left. See `create_row_scale`.
    features : sequence of int, optional
        The feature of each of `row_names`, for highlighting in the player.

    Returns
    -------
    dict of str to (Axes, Label)
        The axes and the heading of each panel that `--hide` does not name.
    """
    cells = [cell for cell in cells if not page.is_hidden(cell.name)]
    if not cells:
        raise UsageError("--hide names every panel of this scene.")
    narrow_columns = len(cells) if row_names else 1 + (len(cells) > 2)
    cell_height = ROW_HEIGHT * (len(row_names) + 2) if row_names else NARROW_CELL_HEIGHTS[narrow_columns]
    (box,) = page.boxes((660, cell_height * ceil(len(cells) / narrow_columns) + 2 * LINE_HEIGHT))
    # A label that the user sets, or that the caller's own axes display, must belong to the axes.
    axis_x_label, axis_y_label = (
        (x_label, y_label) if page.adopted_axes else (page.settings.xlabel, page.settings.ylabel)
    )
    box = _draw_axis_labels(
        page, replace(box), x_label if axis_x_label is None else "", y_label if axis_y_label is None else ""
    )
    typeface, column_count = page.typeface, narrow_columns
    names = typeface.fit_names(row_names, min(0.34 * box.width, 165))
    name_width = max((typeface.measure_width(name) + NAME_GAP for name in names), default=0)
    if not row_names and not page.settings.narrow:
        column_count = min(
            range(1, len(cells) + 1), key=lambda n: CELL_SIZE.compute_cost(_split_box(box, len(cells), n)[0])
        )
    # A scale that all panels share has tick labels only at the edge of the grid, in a gutter.
    is_x_shared, is_y_shared = (
        all(cell.x == cells[0].x for cell in cells),
        all(cell.y == cells[0].y for cell in cells),
    )
    y_ticks = cells[0].y.compute_ticks(page, _split_box(box, len(cells), column_count)[0].height, False)
    tick_width = max((typeface.measure_width(text) + TICK_MARGIN for text in y_ticks.values()), default=0)
    gutter_width, gutter_height = name_width + is_y_shared * tick_width, is_x_shared * LINE_HEIGHT
    boxes = _split_box(box.inset(left=gutter_width, bottom=gutter_height), len(cells), column_count)
    headings = [typeface.wrap_text(cell.heading, boxes[0].width, bold=True) for cell in cells]
    heading_height = LINE_HEIGHT * max(map(count_lines, headings)) + 2
    all_axes: list[Axes] = []
    for index, (cell, cell_box) in enumerate(zip(cells, boxes, strict=False)):
        is_left, is_bottom = index % column_count == 0, index + column_count >= len(cells)
        x, y = replace(cell.x, label=axis_x_label or ""), replace(cell.y, label=axis_y_label or "")
        margins = {"top": heading_height, "left": 0 if all_axes else name_width}
        cell_box = cell_box.inset(left=-is_left * gutter_width, bottom=-is_bottom * gutter_height)
        axes = panel(page, cell_box, x, y, name=cell.name, margins=margins)
        if not page.adopted_axes:
            axes.tick_params(labelleft=is_left or not is_y_shared, labelbottom=is_bottom or not is_x_shared)
        if all_axes and is_x_shared:
            axes.sharex(all_axes[0])
        if all_axes and is_y_shared:
            axes.sharey(all_axes[0])
        all_axes.append(axes)
    add_row_labels(page, all_axes[0], names, name_width, features=features)
    for column in range(column_count):
        align_panels(all_axes[column::column_count], "left")
    for start in range(0, len(cells), column_count):
        align_panels(all_axes[start : start + column_count], "bottom")
    panels = {}
    for cell, heading, axes in zip(cells, headings, all_axes, strict=True):
        overflow = max(typeface.measure_width(heading, bold=True) - page.get_data_area(axes).width, 0)
        style: dict[str, Any] = {"role": cell.role, "bold": True, "va": "bottom", "offset": (-overflow, 3)}
        panels[cell.name] = axes, page.label(heading, 0, 1, on=axes, transform=axes.transAxes, **style)
    return panels


def create_row_scale(row_count: int) -> Scale:
    """Create the y scale of a panel with `row_count` named rows, with row 0 at the top."""
    return Scale(row_count - 0.5, -0.5, ticks=(), line=False)


def _draw_axis_labels(page: Page, box: Box, x_label: str, y_label: str) -> Box:
    """Draw the labels at the edges of `box`, and return the rest of it."""
    if x_label := page.typeface.wrap_text(x_label, box.width):
        strip = box.take_bottom(LINE_HEIGHT * count_lines(x_label))
        page.label(x_label, strip.centre[0], strip.bottom, ha="center", va="bottom")
    if y_label := page.typeface.wrap_text(y_label, box.height):
        page.label(y_label, box.left, box.centre[1], ha="center", va="top", rotation=90)
        box.left += LINE_HEIGHT * count_lines(y_label) + 2
    return box


def _split_box(box: Box, cell_count: int, column_count: int) -> list[Box]:
    rows = box.rows(*[1] * ceil(cell_count / column_count), gap=ROW_GAP)
    return [cell for row in rows for cell in row.columns(*[1] * column_count, gap=COLUMN_GAP)]
