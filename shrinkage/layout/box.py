"""Axis-aligned rectangles."""

from dataclasses import dataclass
from itertools import accumulate

from shrinkage.errors import Unsuitable

MIN_DATA_SIZE = 7  # half the height of body text
SIDES = ("left", "bottom", "right", "top")


@dataclass
class Box:
    """An axis-aligned rectangle, with y increasing upward.

    Parameters
    ----------
    left, bottom, right, top : float
        Edges: in layout units from the lower left corner of a `Page`, or in scene units from the
        center of a `Stage`.
    """

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        """The distance from `left` to `right`."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The distance from `bottom` to `top`."""
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        """The center point (x, y)."""
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    @property
    def corners(self) -> list[tuple[float, float]]:
        """The four vertices, counterclockwise from the lower left."""
        left, bottom, right, top = self.left, self.bottom, self.right, self.top
        return [(left, bottom), (right, bottom), (right, top), (left, top)]

    def contains(self, x: float, y: float) -> bool:
        """Return whether the point (`x`, `y`) is inside the box or on its boundary."""
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def check_data_area_size(self) -> None:
        """Check that the box is large enough to be a data area.

        Raises
        ------
        Unsuitable
            If the width or the height is below `MIN_DATA_SIZE`.
        """
        if min(self.width, self.height) < MIN_DATA_SIZE:
            raise Unsuitable(
                "The figure is too small: the text leaves no space for the data area. "
                "Increase --size, decrease --text-size or pass --no-title."
            )

    def inset(self, left: float = 0, bottom: float = 0, right: float = 0, top: float = 0) -> "Box":
        """Return a copy with each edge moved inward.

        Parameters
        ----------
        left, bottom, right, top : float, default=0
            Margin on each side. A negative margin enlarges the box.

        Returns
        -------
        Box
        """
        return Box(self.left + left, self.bottom + bottom, self.right - right, self.top - top)

    def take_top(self, height: float) -> "Box":
        """Remove a strip from the top of this box, in place.

        Parameters
        ----------
        height : float
            Height of the strip.

        Returns
        -------
        Box
            The removed strip.
        """
        self.top -= height
        return Box(self.left, self.top, self.right, self.top + height)

    def take_bottom(self, height: float) -> "Box":
        """Remove a strip from the bottom of this box, in place.

        Parameters
        ----------
        height : float
            Height of the strip.

        Returns
        -------
        Box
            The removed strip.
        """
        self.bottom += height
        return Box(self.left, self.bottom - height, self.right, self.bottom)

    def rows(self, *weights: float, gap: float = 10) -> list["Box"]:
        """Split the box into rows.

        Parameters
        ----------
        *weights : float
            Relative height of each row.
        gap : float, default=10
            Space between rows.

        Returns
        -------
        list of Box
            From top to bottom.
        """
        intervals = _split_length(self.height, weights, gap)
        return [Box(self.left, self.top - end, self.right, self.top - start) for start, end in intervals]

    def columns(self, *weights: float, gap: float = 18) -> list["Box"]:
        """Split the box into columns.

        Parameters
        ----------
        *weights : float
            Relative width of each column.
        gap : float, default=18
            Space between columns.

        Returns
        -------
        list of Box
            From left to right.
        """
        intervals = _split_length(self.width, weights, gap)
        return [Box(self.left + start, self.bottom, self.left + end, self.top) for start, end in intervals]

    def panels(self, *weights: float, gap: float = 18) -> list["Box"]:
        """Split the box into rows if its height exceeds its width, and otherwise into columns.

        Parameters
        ----------
        *weights : float
            Relative size of each part.
        gap : float, default=18
            Space between parts.

        Returns
        -------
        list of Box
        """
        return (self.rows if self.height > self.width else self.columns)(*weights, gap=gap)


def _split_length(length: float, weights: tuple[float, ...], gap: float) -> list[tuple[float, float]]:
    sizes = [(length - gap * (len(weights) - 1)) * weight / sum(weights) for weight in weights]
    starts = accumulate((size + gap for size in sizes), initial=0.0)
    return [(start, start + size) for start, size in zip(starts, sizes, strict=False)]
