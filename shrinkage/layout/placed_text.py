"""Backend-independent text with a position and a style."""

from collections.abc import Sequence
from typing import NamedTuple

from shrinkage.context import Context
from shrinkage.layout.box import Box
from shrinkage.text.typeset import EM

LINE_HEIGHT = EM + 4
"""The line height of body text, in layout units."""
LABEL_GAP = 12  # horizontal space between labels in one row


class PlacedText(NamedTuple):
    """Text anchored at (`x`, `y`) in layout units. `ha`, `va` and `rotation` are as in matplotlib."""

    text: str
    x: float
    y: float
    role: str = "muted"
    ha: str = "center"
    va: str = "center"
    rotation: float = 0
    bold: bool = False


def count_lines(text: str) -> int:
    """Return the number of lines in `text`."""
    return text.count("\n") + 1


def compute_top_edge(texts: Sequence[PlacedText]) -> float:
    """Return the upper bound of `texts`, which are anchored at their bottom."""
    return max(text.y + LINE_HEIGHT * count_lines(text.text) - 2 for text in texts)


def stack_labels(context: Context, box: Box, labels: Sequence[tuple[str, str, float]]) -> list[PlacedText]:
    """Position each label in the lowest row above a box where it overlaps no earlier label.

    Parameters
    ----------
    context : Context
        Provides the typeface.
    box : Box
        Labels start at `box.top`, and wrap at `box.width`.
    labels : sequence of (text, role, x)
        A label may be shifted horizontally as long as its extent contains `x`.

    Returns
    -------
    list of PlacedText
    """
    rows: list[list[tuple[float, float]]] = []  # occupied x intervals
    texts = []
    for index, (text, role, x) in enumerate(labels):
        text = context.typeface.wrap_text(text, box.width)
        width, line_count = context.typeface.measure_width(text), count_lines(text)
        min_start, max_start = max(box.left, x - width), min(box.right - width, x)
        centered_start = min(max(x - width / 2, min_start), max_start)
        if index == 0 and len(labels) > 1 and box.left < (next_x := labels[1][2]) < box.right:
            # Leave room for the next label over its own x, so that it needs no second row.
            margin = min(context.typeface.measure_width(labels[1][0]) / 2, abs(next_x - x) / 2) + LABEL_GAP
            start = (
                min(centered_start, next_x - margin - width)
                if next_x > x
                else max(centered_start, next_x + margin)
            )
            centered_start = min(max(start, min_start), max_start)
        for row_index in range(len(rows) + 1):
            occupied = [interval for row in rows[row_index : row_index + line_count] for interval in row]
            candidates = [
                centered_start,
                *(right + LABEL_GAP for _, right in occupied),
                *(left - LABEL_GAP - width for left, _ in occupied),
            ]
            valid_starts = [
                start
                for start in candidates
                if (start == centered_start or min_start <= start <= max_start)
                and all(
                    start + width + LABEL_GAP / 2 < left or right + LABEL_GAP / 2 < start
                    for left, right in occupied
                )
            ]
            if valid_starts:
                break
        start = min(valid_starts, key=lambda start: abs(start - centered_start))
        rows += [[] for _ in range(row_index + line_count - len(rows))]
        for row in rows[row_index : row_index + line_count]:
            row.append((start, start + width))
        texts.append(PlacedText(text, start, box.top + 2 + row_index * LINE_HEIGHT, role, "left", "bottom"))
    return texts
