"""Divide a box among panels by minimizing a layout cost over candidate arrangements."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shrinkage.layout.box import Box

ROW_GAP, COLUMN_GAP = 10, 22
SPLIT_FRACTIONS = [percent / 100 for percent in range(30, 81, 2)]  # candidate sizes of the first panel
MIN_SIZE_PENALTY = 1000


class Wish(NamedTuple):
    """The size hint of a panel, in layout units.

    Parameters
    ----------
    width, height : float
        Preferred size.
    min_width, min_height : float, default=0
        Minimum legible size.
    """

    width: float
    height: float
    min_width: float = 0
    min_height: float = 0

    def compute_cost(self, box: Box) -> float:
        """Return the layout cost of `box`: at least `MIN_SIZE_PENALTY` if it is below the minimum size."""
        if min(box.width, box.height) <= 0:
            return float("inf")
        deficit = max(self.min_width - box.width, 0) + max(self.min_height - box.height, 0)
        penalty = MIN_SIZE_PENALTY + deficit if deficit else 0
        return (self.width / box.width) ** 2 + (self.height / box.height) ** 2 + penalty


def divide_box(box: Box, size_hints: Sequence[Wish]) -> list[Box]:
    """Divide a box with the arrangement of minimum total cost.

    Parameters
    ----------
    box : Box
        The region to divide.
    size_hints : sequence of Wish
        One per panel. The first panel is at the top or the left.

    Returns
    -------
    list of Box
        One per size hint.
    """

    def compute_total_cost(boxes: list[Box]) -> float:
        return sum(hint.compute_cost(panel_box) for hint, panel_box in zip(size_hints, boxes, strict=True))

    return min(_generate_arrangements(box, size_hints), key=compute_total_cost)


def has_minimum_sizes(size_hints: Sequence[Wish], boxes: Sequence[Box]) -> bool:
    """Return whether each of `boxes` has the minimum size of the corresponding size hint."""
    return all(hint.compute_cost(box) < MIN_SIZE_PENALTY for hint, box in zip(size_hints, boxes, strict=True))


def arrange_rows(box: Box, size_hints: Sequence[Wish]) -> list[Box]:
    """Split `box` into rows proportional to the preferred heights in `size_hints`."""
    return box.rows(*(hint.height for hint in size_hints), gap=ROW_GAP)


def compute_total_height(size_hints: Sequence[Wish]) -> float:
    """Return the height at which `arrange_rows` gives each size hint its preferred height."""
    return sum(hint.height for hint in size_hints) + ROW_GAP * (len(size_hints) - 1)


def _arrange_columns(box: Box, size_hints: Sequence[Wish]) -> list[Box]:
    return box.columns(*(hint.width for hint in size_hints), gap=COLUMN_GAP)


def _generate_arrangements(box: Box, size_hints: Sequence[Wish]) -> Iterator[list[Box]]:
    yield arrange_rows(box, size_hints)
    yield _arrange_columns(box, size_hints)
    if len(set(size_hints)) == 1:
        return  # equal size hints get boxes of equal size
    remaining = size_hints[1:]
    for fraction in SPLIT_FRACTIONS:
        top, bottom = box.rows(fraction, 1 - fraction, gap=ROW_GAP)
        left, right = box.columns(fraction, 1 - fraction, gap=COLUMN_GAP)
        yield [top, *arrange_rows(bottom, remaining)]
        yield [top, *_arrange_columns(bottom, remaining)]
        yield [left, *arrange_rows(right, remaining)]
        for inner_fraction in SPLIT_FRACTIONS[::2] if len(remaining) > 2 else ():
            weights = inner_fraction, 1 - inner_fraction
            upper, lower = right.rows(*weights, gap=ROW_GAP)
            yield [left, upper, *_arrange_columns(lower, remaining[1:])]
            yield [*top.columns(*weights, gap=COLUMN_GAP), *_arrange_columns(bottom, remaining[1:])]
