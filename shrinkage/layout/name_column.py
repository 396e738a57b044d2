"""A column of line labels beside a data area, each with a leader line."""

from collections.abc import Sequence

import numpy as np

from shrinkage.context import Context
from shrinkage.layout.axes import Polyline
from shrinkage.layout.bar_chart import MAX_NAME_WIDTH
from shrinkage.layout.box import Box
from shrinkage.layout.label_overlap import spread_labels
from shrinkage.layout.placed_text import PlacedText, count_lines
from shrinkage.models import Array
from shrinkage.text.typeset import EM

NAME_HEIGHT, LEADER_LENGTH = EM + 1.5, 18
WRAPPED_NAME_GAP = 5  # between labels, if any has two lines


class NameColumn:
    """A column of line labels. Long names wrap to two lines if all labels then fit, and are truncated.

    Parameters
    ----------
    context : Context
        Provides the typeface.
    names : sequence of str
        One name per line.
    box : Box
        Bounds of the panel, in layout units.

    Attributes
    ----------
    width : float
        Width to reserve beside the data area, including the leader lines.
    """

    def __init__(self, context: Context, names: Sequence[str], box: Box) -> None:
        typeface, max_width = context.typeface, min(0.38 * box.width, MAX_NAME_WIDTH)
        self.texts = typeface.fit_names(names, max_width, lines=2)
        if sum(map(count_lines, self.texts)) * (NAME_HEIGHT + 1) > box.height:
            self.texts = typeface.fit_names(names, max_width)
        self.width = max(map(typeface.measure_width, self.texts)) + LEADER_LENGTH

    def lay_out_labels(
        self, anchors: Array, roles: Sequence[str], area: Box, on_right: bool = False
    ) -> tuple[list[PlacedText], list[Polyline]]:
        """Position the labels near their anchors, without overlap.

        Parameters
        ----------
        anchors : ndarray of shape (n_names, 2)
            Endpoint of each line, in layout units. A name whose anchor is NaN takes no space.
        roles : sequence of str
            Theme color of each label.
        area : Box
            The data area.
        on_right : bool, default=False
            Put the column to the right of `area`.

        Returns
        -------
        labels : list of PlacedText
        leaders : list of Polyline
        """
        heights = [NAME_HEIGHT + (count_lines(text) - 1) * 1.2 * EM for text in self.texts]
        if any(count_lines(text) > 1 for text in self.texts):  # else a second line reads as another name
            gap = min(WRAPPED_NAME_GAP, max(area.height - sum(heights), 0) / len(heights))
            heights = [height + gap for height in heights]
        is_shown = np.isfinite(anchors[:, 1])
        targets = np.where(is_shown, anchors[:, 1], area.top)
        centers = spread_labels(targets, is_shown * heights, area.bottom - 4, area.top + 2).tolist()
        edge, sign, ha = (area.right, 1, "left") if on_right else (area.left, -1, "right")
        labels = [
            PlacedText(text, edge + sign * LEADER_LENGTH, center, role, ha)
            for text, center, role in zip(self.texts, centers, roles, strict=True)
        ]
        leaders = [
            [(x + 2 * sign, y), (edge + 2 * sign, y), (edge + 11 * sign, center), (edge + 15 * sign, center)]
            if np.isfinite(y)
            else [(np.nan, np.nan)]
            for (x, y), center in zip(anchors.tolist(), centers, strict=True)
        ]
        return labels, leaders
