"""Labels beside a data area that follow its limits: the names of lines, and of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from shrinkage.kit.label import Label
from shrinkage.kit.marks import create_lines
from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.kit.panel_axes import escape_math
from shrinkage.kit.tags import tag
from shrinkage.layout.box import Box
from shrinkage.layout.name_column import NameColumn
from shrinkage.models import Array


class LineLabels:
    """A column of line names, each with a leader to the nearest visible point of its line.

    A line that lies entirely outside the limits has no name. The names are also the entries of
    ``axes.legend()``.

    Parameters
    ----------
    page : Page
        The page to draw on.
    axes : matplotlib.axes.Axes
        A panel whose `margins` reserve `column.width`.
    column : NameColumn
        The names.
    lines : sequence of ndarray of shape (n_points, 2)
        The vertices of each line in data coordinates.
    roles : sequence of str
        Theme color of each name.
    features : sequence of int, optional
        The feature of each line, for highlighting in the player.
    on_right : bool, default=False
        Put the column to the right of the data area.

    Attributes
    ----------
    labels : list of Label
    leaders : matplotlib.collections.LineCollection
    handles : list of matplotlib.lines.Line2D
        Empty lines that represent the names in a legend.
    """

    def __init__(
        self,
        page: Page,
        axes: Axes,
        column: NameColumn,
        lines: Sequence[Array],
        roles: Sequence[str],
        features: Sequence[int] = (),
        on_right: bool = False,
    ) -> None:
        self._page, self._axes, self._column = page, axes, column
        self._lines, self._roles, self._on_right = lines, roles, on_right
        colors = [page.theme.marks[role] for role in roles]
        self.leaders = page.add_artist(tag(create_lines([], colors, 0.6), features), on=axes)
        style: dict[str, Any] = {"transform": page.layout_transform, "zorder": BACKGROUND_ZORDER}
        style |= {"on": axes, "ha": "left" if on_right else "right", "gid": "trace name"}
        self.labels, self.handles = [], []
        for index, (text, role) in enumerate(zip(column.texts, roles, strict=True)):
            self.labels.append(tag(page.label(text, 0, 0, role=role, **style), features[index : index + 1]))
            handle = Line2D([], [], color=colors[index], label=escape_math(text), zorder=BACKGROUND_ZORDER)
            self.handles.append(handle)
            axes.add_artist(handle)
        page.on_layout(axes, self._lay_out_labels)

    def _lay_out_labels(self, area: Box) -> None:
        to_page = self._axes.transData - self._page.layout_transform
        points = [_find_visible_end(to_page.transform(line), area, self._on_right) for line in self._lines]
        anchors = np.array([(np.nan, np.nan) if point is None else point for point in points])
        texts, leaders = self._column.lay_out_labels(anchors, self._roles, area, self._on_right)
        self.leaders.set_segments(leaders)
        # A leader along the top or bottom limit, to a line that enters there, must not look like data.
        is_on_limit = [min(y - area.bottom, area.top - y) < 1e-3 for y in anchors[:, 1].tolist()]
        theme = self._page.theme
        self.leaders.set_color(
            [
                theme.faint if is_cut else theme.marks[role]
                for is_cut, role in zip(is_on_limit, self._roles, strict=True)
            ]
        )
        for label, text, point in zip(self.labels, texts, points, strict=True):
            label.set_text("" if point is None else text.text)
            label.set_position((text.x, text.y))


def _find_visible_end(line: Array, area: Box, on_right: bool) -> Array | None:
    """Return the leftmost or rightmost point of the part of the polyline `line` that is inside `area`."""
    starts, steps = (line[:-1], np.diff(line, axis=0)) if len(line) > 1 else (line, 0 * line)
    low, high = np.array(area.inset(-1e-6, -1e-6, -1e-6, -1e-6).corners[::2])
    with np.errstate(divide="ignore", invalid="ignore"):  # Liang–Barsky clipping of each segment
        crossings = np.array([(low - starts) / steps, (high - starts) / steps])
    enter = np.maximum(crossings.min(axis=0).max(axis=1), 0)
    leave = np.minimum(crossings.max(axis=0).min(axis=1), 1)
    is_visible = enter <= leave
    if not is_visible.any():
        return None
    points = np.vstack([starts[is_visible] + t[is_visible, None] * steps[is_visible] for t in (enter, leave)])
    return np.asarray(points[points[:, 0].argmax() if on_right else points[:, 0].argmin()])


def add_row_labels(
    page: Page,
    axes: Axes,
    texts: Sequence[str],
    offset: float,
    *,
    features: Sequence[int] = (),
    **style: Any,
) -> list[Label]:
    """Add a label left of the data area for each row y = 0, 1, …, which is hidden outside the y limits.

    Parameters
    ----------
    page : Page
        The page to draw on.
    axes : matplotlib.axes.Axes
        A panel whose `margins` reserve space on the left.
    texts : sequence of str
        The label of each row.
    offset : float
        Distance from the anchors to the data area, in layout units.
    features : sequence of int, optional
        The feature of each row, for highlighting in the player.
    **style
        Passed to `Page.label`, such as `ha` and `role`.

    Returns
    -------
    list of Label
    """
    style = {"transform": axes.get_yaxis_transform(), "zorder": BACKGROUND_ZORDER, **style}
    labels = [
        page.label(text, 0, row, on=axes, offset=(-offset, 0), **style) for row, text in enumerate(texts)
    ]
    for row, label in enumerate(labels):
        tag(label, features[row : row + 1]).set_clip_on(True)
    return labels
