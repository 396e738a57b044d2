"""Horizontal legends, for marks that cannot be labeled directly."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from shrinkage.kit.marks import SHAPE_STYLES, create_outlines, fill, mark
from shrinkage.kit.page import Page
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT, PlacedText, count_lines
from shrinkage.text.text_block import compute_text_height

SWATCH_WIDTH, TEXT_INDENT, ENTRY_GAP = 16, 21, 16


class Entry(NamedTuple):
    """A legend entry, for `key`.

    Parameters
    ----------
    text : str
        The label.
    role : str, default="muted"
        Theme color of the label and the swatch.
    shape : str, optional
        The swatch: "bar", "shade" (never hatched), "outline" (dashed), "frame", or a shape of `mark`.
        By default there is none.
    alpha : float, default=1
        Opacity of a "bar" or "shade" swatch.
    """

    text: str
    role: str = "muted"
    shape: str | None = None
    alpha: float = 1


def key(page: Page, *entries: Entry | None, box: Box | None = None) -> Box:
    """Draw a legend along the top of a box, wrapping to further rows as needed.

    Parameters
    ----------
    page : Page
        The page to draw on.
    *entries : Entry or None
        The entries, from left to right. None is skipped.
    box : Box, optional
        Bounds in layout units; it is not modified. By default the legend's height is removed from
        `page.free`.

    Returns
    -------
    Box
        The remaining region below the legend.
    """
    remaining = replace(box) if box else page.free
    x, line_count = remaining.left, 0
    shown = [entry for entry in entries if entry and not (entry.shape and page.is_hidden("legend"))]
    if not shown:
        return remaining
    for entry in shown:
        indent = TEXT_INDENT if entry.shape else 0
        text = page.typeface.wrap_text(entry.text, remaining.width - indent)
        width = indent + page.typeface.measure_width(text)
        if x > remaining.left and x + width > remaining.right:
            remaining.take_top(LINE_HEIGHT * line_count)
            x, line_count = remaining.left, 0
        _draw_swatch(page, entry, Box(x, remaining.top - 13, x + SWATCH_WIDTH, remaining.top - 2))
        page.add_texts([PlacedText(text, x + indent, remaining.top - 0.5, entry.role, "left", "top")])
        page.legend_boxes.append(Box(x, remaining.top - compute_text_height(text), x + width, remaining.top))
        x, line_count = x + width + ENTRY_GAP, max(line_count, count_lines(text))
    remaining.take_top(LINE_HEIGHT * line_count + 2)
    return remaining


def draw_corner_legend(page: Page, box: Box, entry: Entry) -> bool:
    """Draw `entry` at the top right of `box` if it fits on one line, and return whether it was drawn."""
    slack = box.width - page.typeface.measure_width(entry.text) - (TEXT_INDENT if entry.shape else 0) - 0.1
    if slack >= 0:
        key(page, entry, box=box.inset(left=slack))
    return slack >= 0


def add_legend_handles(page: Page, entries: Iterable[Entry]) -> None:
    """Add a labelled empty line per entry to the caller's axes, if any, for its `legend()`."""
    for entry in entries:
        if page.adopted_axes and entry.shape in SHAPE_STYLES:
            page.adopted_axes.add_artist(mark(page, [], [], entry.shape, entry.role, label=entry.text))


def _draw_swatch(page: Page, entry: Entry, box: Box) -> None:
    x, y = box.centre
    if entry.shape in ("bar", "shade"):
        style = {"hatch": None} if entry.shape == "shade" else {}
        page.add_artist(fill(page, [box.corners], entry.role, alpha=entry.alpha, **style))
    elif entry.shape == "outline":
        page.add_artist(create_outlines(page, [box.corners], entry.role))
    elif entry.shape == "frame":
        page.add_artist(create_outlines(page, [box.corners], entry.role, linestyle="solid"))
    elif entry.shape and "marker" in SHAPE_STYLES[entry.shape]:
        page.add_artist(mark(page, [x], [y], entry.shape, entry.role))
    elif entry.shape:
        page.add_artist(mark(page, [box.left + 1, box.right - 1], [y, y], entry.shape, entry.role))
