"""The panels and artists of a bar chart."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgba

from shrinkage.kit.bar_bank import BarBank
from shrinkage.kit.marks import create_outlines, create_shading, fill
from shrinkage.kit.page import Page
from shrinkage.kit.panel_layout import align_panels
from shrinkage.layout.bar_chart import BarChart
from shrinkage.layout.bar_layout import BarLayout
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import PlacedText
from shrinkage.models import Array

MUTED_ALPHA = 0.35  # opacity of the other bars when --highlight is set


class BarArtists:
    """The matplotlib artists of a bar chart.

    A zero coefficient in the last series has no visible bar, so it gets a shaded slot and a ring marker.
    A bar that crosses a limit of the axes has a slanted gap there.

    Parameters
    ----------
    page : Page
        The page to draw on.
    chart : BarChart
        Formats the values.
    layout : BarLayout
        The result of `chart.lay_out`.
    roles : sequence of str
        Theme color of each series.
    label : str, default=""
        Label of the coefficient axis, which is displayed above the bars.

    Attributes
    ----------
    axes : matplotlib.axes.Axes
        Registered as ``page.axes["bars"]``. Its data coordinates are (index in `shown`, coefficient) for
        vertical bars, and the reverse for horizontal bars. A second column of rows is its child axes.
    banks : list of BarBank
        The artists of each panel.
    shown : list of int
        Indices of the features that have a bar, in display order.
    """

    def __init__(
        self, page: Page, chart: BarChart, layout: BarLayout, roles: Sequence[str], label: str = ""
    ) -> None:
        self._page, self._chart, self.layout, self.shown = page, chart, layout, layout.shown
        self._fits: Sequence[Array] = []
        self.banks: list[BarBank] = []
        for index in range(len(layout.banks)):
            parent = self.banks[0].axes if index else None
            self.banks.append(BarBank(page, chart, layout, roles, index, label, parent))
        self.axes = self.banks[0].axes
        vars(self.axes)["value_axis_name"] = "y" if layout.is_vertical else "x"
        align_panels([bank.axes for bank in self.banks], "bottom", "top")
        for series_index, role in enumerate(roles):
            self.set_colors(series_index, [role] * len(self.shown))
        if layout.overflow_features:
            squares = create_shading(page, [], facecolors=page.theme.faint, snap=False)
            self._squares = page.add_artist(squares, on=self.axes)
            squares = fill(page, [], roles[-1], hatch=None, snap=False, gid="squares")
            self._active_squares = page.add_artist(squares, 2, self.axes)
            (self._overflow_label,) = page.add_texts([PlacedText("", 0, 0, "muted", "left")], self.axes)
            page.on_layout(self.axes, self._lay_out_squares)

    def _lay_out_squares(self, area: Box) -> None:
        layout = self.layout
        self._shift = np.array(
            [area.left - layout.strip - layout.area.left, area.bottom - layout.area.bottom]
        )
        self._squares.set_verts(list(layout.squares + self._shift))
        self._overflow_label.set_position(tuple(layout.overflow_label_position + self._shift))
        if self._fits:
            self._active_squares.set_verts(list(layout.get_active_squares(self._fits[-1]) + self._shift))

    def set_colors(self, series_index: int, roles: Sequence[str], alpha: float = 1) -> None:
        """Set the bar colors of one series.

        Parameters
        ----------
        series_index : int
            Index of the series.
        roles : sequence of str
            Theme color of each feature in `shown`.
        alpha : float, default=1
            Opacity, which is reduced further for features that `--highlight` excludes.
        """
        palette, highlighted = self._page.theme.marks, self._page.highlighted
        alphas = [alpha * (MUTED_ALPHA if highlighted and j not in highlighted else 1) for j in self.shown]
        colors = [to_rgba(palette[role], bar_alpha) for role, bar_alpha in zip(roles, alphas, strict=True)]
        for bank in self.banks:
            bank.bars[series_index].set_facecolor(colors[bank.rows])

    def add_reference(self, coefficients: Array, series: int = 0, role: str = "muted") -> None:
        """Draw a reference fit as dashed outlines.

        Parameters
        ----------
        coefficients : ndarray of shape (n_features,)
            The reference fit. Zero coefficients get no outline.
        series : int, default=0
            Index of the series whose bars the outlines align with.
        role : str, default="muted"
            Theme color of the outlines.
        """
        for bank in self.banks:
            values = coefficients[bank.features]
            vertices = bank.compute_rectangles(values, series, inset=0.6)[values != 0]
            bank.axes.add_artist(create_outlines(self._page, vertices, role, zorder=2.5))

    def frame_features(self, features: Sequence[int]) -> None:
        """Draw a frame around the name and the values of some features, replacing the previous frames.

        Parameters
        ----------
        features : sequence of int
            Feature indices.
        """
        for bank in self.banks:
            bank.frame_features(features)

    def set_fits(self, fits: Sequence[Array]) -> None:
        """Update the bars and the value labels.

        Parameters
        ----------
        fits : sequence of ndarray of shape (n_features,)
            The coefficients of each series.
        """
        self._fits, layout = fits, self.layout
        for bank in self.banks:
            bank.set_values(np.array([fit[bank.features] for fit in fits]))
        if layout.overflow_features:
            self._active_squares.set_verts(list(layout.get_active_squares(fits[-1]) + self._shift))
            self._overflow_label.set_text(self._chart.format_overflow_label(layout, fits[-1]))
