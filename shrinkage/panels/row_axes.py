"""Axes with one labelled row per category."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.edge_labels import add_row_labels
from shrinkage.kit.page import Page
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import Scale

COLUMN_PADDING, PREFERRED_ROW_HEIGHT = 8, 24  # layout units


def create_row_axes(
    page: Page,
    names: Sequence[str],
    x: Scale,
    value_labels: Sequence[str] = (),
    features: Sequence[int] = (),
    **options: Any,
) -> Axes:
    """Create axes in `page.free` whose y coordinate is the row index, with row 0 at the top.

    Parameters
    ----------
    page : Page
        The page to draw on.
    names : sequence of str
        The label of each row.
    x : Scale
        The x axis.
    value_labels : sequence of str
        An optional second label for each row, right-aligned next to the axes.
    features : sequence of int
        Optionally, the feature of each row, for highlighting in the player.
    **options
        Passed to `panel`.

    Returns
    -------
    matplotlib.axes.Axes
        Also available as `page.axes["strips"]`.
    """
    (box,) = page.boxes((660, PREFERRED_ROW_HEIGHT * len(names) + 4 * LINE_HEIGHT))
    value_labels = () if value_labels and page.is_hidden("values") else value_labels
    texts = page.typeface.fit_names(names, min(0.38 * box.width, 165))
    value_width = max(
        (page.typeface.measure_width(text) + COLUMN_PADDING for text in value_labels), default=0
    )
    width = max(map(page.typeface.measure_width, texts)) + value_width + COLUMN_PADDING
    y_scale = Scale(len(names) - 0.5, -0.5, ticks=(), line=False)
    axes = panel(page, box, x, y_scale, margins={"left": width}, name="strips", **options)
    add_row_labels(page, axes, texts, width, features=features)
    if value_labels:
        add_row_labels(page, axes, value_labels, COLUMN_PADDING, features=features, ha="right")
    return axes
