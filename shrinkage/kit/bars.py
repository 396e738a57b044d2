"""Bar charts of coefficients: one fit per frame of a sweep, or several fits grouped by feature."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from shrinkage.kit.bar_artists import BarArtists
from shrinkage.kit.page import Page
from shrinkage.layout.bar_chart import MAX_ROW_COUNT, BarChart, format_coefficient_label
from shrinkage.layout.bar_layout import BarLayout
from shrinkage.layout.box import Box
from shrinkage.layout.features import prioritize_highlighted, rank_features
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.models import Array

HEADER_HEIGHT = LINE_HEIGHT + 2


class Series(NamedTuple):
    """One fit in a `Groups` chart.

    Parameters
    ----------
    name : str
        Label of the series' values.
    role : str
        Theme color of the bars.
    coefficients : ndarray of shape (n_features,)
        Bar lengths.
    alpha : float, default=1
        Opacity of the bars.
    """

    name: str
    role: str
    coefficients: Array
    alpha: float = 1


def _lay_out_chart(
    page: Page, chart: BarChart, box: Box, heading_height: float, allow_vertical: bool = True
) -> BarLayout:
    """Lay out `chart` below its heading. Rows get a value axis if it is needed, or if it displaces no row."""
    lay_out = partial(chart.lay_out, box.inset(top=heading_height), allow_vertical, not page.adopted_axes)
    layout = lay_out(has_value_axis=True)
    is_needed = page.adopted_axes or not layout.values or page.settings.xlim or page.settings.ylim
    if not (layout.is_vertical or is_needed):
        compact = lay_out(has_value_axis=False)
        if not compact.overflow_features and (
            layout.overflow_features or len(layout.banks) > len(compact.banks)
        ):
            layout = compact
    for bank in layout.banks:
        bank.top = box.top
    return layout


class Bars(BarArtists):
    """One labeled bar per coefficient, updated in each frame of a sweep.

    Parameters
    ----------
    page : Page
        The page to draw on.
    box : Box
        Bounds of the chart, in layout units.
    coefficients : ndarray of shape (n_fits, n_features)
        One row per frame.
    role : str
        Theme color of the bars.
    chart : BarChart, optional
        Custom feature ranking and scale. By default, all features are ranked by importance.
    allow_vertical : bool, default=True
        Use vertical bars if every name fits below its bar.
    events : mapping of int to sequence of int, optional
        Indices of the features to frame, by fit index.
    label : str, default=""
        Label of the coefficient axis. It takes the top line of `box`, and gets any power of ten.
    """

    def __init__(
        self,
        page: Page,
        box: Box,
        coefficients: Array,
        role: str,
        *,
        chart: BarChart | None = None,
        allow_vertical: bool = True,
        events: Mapping[int, Sequence[int]] | None = None,
        label: str = "",
    ) -> None:
        chart = chart or BarChart(
            page, coefficients, prioritize_highlighted(page, rank_features(coefficients))
        )
        layout = _lay_out_chart(
            page, chart, box, HEADER_HEIGHT if label or chart.suffix else 0, allow_vertical
        )
        super().__init__(page, chart, layout, [role], label)
        self._coefficients, self._events = coefficients, events or {}
        page.follow(self.show)

    def show(self, fit_index: int) -> None:
        """Display row `fit_index` of `coefficients`."""
        self.set_fits([self._coefficients[fit_index]])
        self.frame_features(self._events.get(fit_index, ()))


class Groups(BarArtists):
    """A grouped bar chart of several fits, with value labels if they leave the bars 40% of the width.

    The names of the features that have a bar are stored in ``page.facts["shown"]``.

    Parameters
    ----------
    page : Page
        The page to draw on.
    box : Box or None
        Bounds of the chart, in layout units. None uses `page.free`.
    series : sequence of Series
        The fits to compare.
    ranking : sequence of int, optional
        Indices of the features to draw, in descending priority. Defaults to all, by absolute value.
    order : sequence of int, optional
        Feature indices in display order, as in `BarChart`.
    """

    def __init__(
        self,
        page: Page,
        box: Box | None,
        series: Sequence[Series],
        ranking: Sequence[int] | None = None,
        order: Sequence[int] | None = None,
    ) -> None:
        fits = np.array([item.coefficients for item in series])
        ranking = ranking or prioritize_highlighted(
            page, np.argsort(-np.abs(fits).max(axis=0), kind="stable").tolist()
        )
        names, width = [(item.name, item.role) for item in series], (box or page.free).width
        chart = BarChart(page, fits, ranking, series=names, order=order)
        bar_width = width - chart.compute_label_width(ranking[:MAX_ROW_COUNT])
        if not chart.wrap_names(width) and bar_width < 0.4 * width:
            # The bars get the width of the value columns, so only the scene's legend names the series.
            chart = BarChart(page, fits, ranking, series=names, order=order, has_values=False)
        box = box or page.boxes(chart.compute_size_hint(page.free.width, page.available_height))[0]
        label = format_coefficient_label(page)
        free_width = box.width - chart.compute_label_width(ranking[:MAX_ROW_COUNT]) - 12
        is_beside_series_names = (
            len(series) > 1
            and chart.has_values
            and not chart.wrap_names(box.width)
            and page.typeface.measure_width(label + chart.suffix) <= free_width
        )
        layout = _lay_out_chart(page, chart, box, 2 if is_beside_series_names else HEADER_HEIGHT)
        super().__init__(page, chart, layout, [item.role for item in series], label)
        for index, item in enumerate(series):
            self.set_colors(index, [item.role] * len(self.shown), item.alpha)
        self.set_fits(list(fits))
        page.facts["shown"] = [page.table.features[j] for j in self.shown]
