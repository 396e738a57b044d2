"""The computed geometry of a bar chart."""

from dataclasses import dataclass, field

import numpy as np

from shrinkage.layout.axes import AxesLayout, Polyline
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import PlacedText
from shrinkage.layout.scales import Scale
from shrinkage.models import Array


@dataclass
class BarLayout:
    """The geometry of a bar chart, in layout units.

    Attributes
    ----------
    is_vertical : bool
        Whether the bars are vertical.
    area : Box
        Bounds of the bars and their labels, excluding the overflow squares.
    shown : list of int
        Indices of the features that have a bar, in display order.
    names : list of PlacedText
        Name label of each shown feature.
    values : list of list of PlacedText
        Empty value labels, by series and shown feature.
    slots : list of Box
        Background of each shown feature, which is shaded if its coefficient is zero.
    origins : ndarray of shape (n_shown, 2)
        Center of each group of bars on the zero line.
    scale_factor : float
        Layout units per unit of coefficient.
    thickness : float
        Thickness of a group of bars.
    pitch : float
        Distance between adjacent groups of bars.
    scale : Scale
        Limits of the coefficient axis.
    banks : list of Box
        Bounds of each column of rows, or of the vertical bars, including the axis and the squares.
    strip : float
        Size of the names and values: the distance from the outer edge of a slot to the data area.
    headers : list of list of PlacedText
        Series names, by bank.
    has_value_axis : bool
        Whether there is space for ticks on the coefficient axis.
    zero_lines : list of Polyline
        The line at coefficient 0 in each bank.
    axes : AxesLayout or None
        The value axis of vertical bars in a film.
    overflow_features : list of int
        Indices of the features that have a square instead of a bar.
    squares : ndarray of shape (n_squares, 4, 2)
        Vertices of those squares.
    features_per_square : int
        Number of overflow features per square.
    overflow_label_position : tuple of float
        Left end of the label above the squares.
    """

    is_vertical: bool
    area: Box
    shown: list[int]
    names: list[PlacedText]
    values: list[list[PlacedText]]
    slots: list[Box]
    origins: Array
    scale_factor: float
    thickness: float
    pitch: float
    scale: Scale
    banks: list[Box]
    strip: float
    headers: list[list[PlacedText]]
    has_value_axis: bool
    zero_lines: list[Polyline]
    axes: AxesLayout | None = None
    overflow_features: list[int] = field(default_factory=list)
    squares: Array = field(default_factory=lambda: np.empty((0, 4, 2)))
    features_per_square: int = 1
    overflow_label_position: tuple[float, float] = (0, 0)

    def compute_endpoints(self, coefficients: Array) -> Array:
        """Return the bar endpoints, of shape (n_shown, 2), for `coefficients` of shape (n_features,)."""
        direction = np.array([0, 1] if self.is_vertical else [1, 0])
        return np.asarray(self.origins + self.scale_factor * coefficients[self.shown, None] * direction)

    def compute_rectangles(self, coefficients: Array, inset: float = 0) -> Array:
        """Return the bar vertices, of shape (n_shown, 4, 2), with `inset` removed from both long sides."""
        offset = (self.thickness / 2 - inset) * np.array([1, 0] if self.is_vertical else [0, 1])
        starts, ends = self.origins, self.compute_endpoints(coefficients)
        return np.stack([starts - offset, starts + offset, ends + offset, ends - offset], axis=1)

    def get_active_squares(self, coefficients: Array) -> Array:
        """Return the vertices of the squares that have a nonzero entry in `coefficients`."""
        return self.squares[
            np.unique(np.flatnonzero(coefficients[self.overflow_features]) // self.features_per_square)
        ]
