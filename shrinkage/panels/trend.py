"""A scatter plot of two columns with their unpenalised fit."""

from dataclasses import dataclass, replace

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit.axes_painter import panel
from shrinkage.kit.formatting import format_percentage, format_unit_interval
from shrinkage.kit.legend import Entry, key
from shrinkage.kit.marks import mark
from shrinkage.kit.page import Page
from shrinkage.kit.scatter import MAX_MARKER_SIZE, format_row_count, sample_rows, scatter
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.scales import span
from shrinkage.models import Array, Fit, TrainingData, UnavailableError
from shrinkage.panels.composition import Panel

CURVE_POINT_COUNT = 200


@dataclass
class Trend(Panel):
    """A scatter plot of two columns with their least-squares or logistic fit, in `page.axes["scatter"]`.

    The study's sample weights apply to the fit and to the markers' areas.

    Parameters
    ----------
    names : (str, str)
        The labels of the x and y axes.
    x, y : ndarray of shape (n_rows,)
        The columns, over all rows. Long columns are subsampled for the markers, but not for the fit.
    r : float
        Their correlation, for the legend.
    decimals : int
        The minimum number of decimals of `r`.
    family : {"gaussian", "binomial"}
        With "binomial", `y` is 0 or 1.
    """

    names: tuple[str, str]
    x: Array
    y: Array
    r: float
    decimals: int = 2
    family: str = "gaussian"
    name = "scatter"

    def wish(self, page: Page) -> Wish:
        return Wish(660, 360)

    def draw(self, page: Page, box: Box) -> None:
        say, rows, weights = page.say, sample_rows(len(self.x)), page.study.data.sample_weight
        x, y, r_text = self.x[rows], self.y[rows], format_unit_interval(page, self.r, self.decimals)
        points, point_indices = np.unique(np.column_stack([x, y]), axis=0, return_inverse=True)
        totals = np.bincount(point_indices.ravel(), None if weights is None else weights[rows])
        # With binary columns most points coincide, so marker area shows the row count.
        is_overplotted, is_binomial = len(points) < len(rows) / 2, self.family == "binomial"
        size_key = "correlation.weights" if weights is not None else "scatter.piles" if is_overplotted else ""
        box = key(
            page,
            Entry(format_row_count(page, len(rows), len(self.x)), "truth", "dot"),
            Entry(say("correlation.logistic" if is_binomial else "scatter.line", r=r_text), "ols", "line"),
            Entry(say(size_key)) if size_key else None,
            box=box,
        )
        fit = self._fit_trend(weights)
        line_x = np.linspace(x.min(), x.max(), CURVE_POINT_COUNT if is_binomial else 2)
        line_y, pad = fit.predict_mean(line_x[:, None]), 0.08 if is_overplotted else 0.04
        x_label, y_label = (page.typeface.shorten_text(name, box.width - 150) for name in self.names)
        x_scale, y_scale = span(line_x, x_label, pad=pad), span(np.append(y, line_y), y_label, pad=pad)
        if is_binomial:
            y_scale = replace(y_scale, ticks={value: format_percentage(page, value) for value in (0, 0.5, 1)})
        axes = panel(page, box, x_scale, y_scale, name="scatter")
        if size_key:
            areas = totals * min(
                MAX_MARKER_SIZE**2 / totals.max(), 40 if is_overplotted else 18 / totals.mean()
            )
            areas = np.maximum(areas, 12) if weights is None else areas
            axes.scatter(
                points[:, 0], points[:, 1], areas, page.theme.marks["truth"], alpha=0.7, linewidths=0
            )
        else:
            scatter(page, axes, x, y, "truth")
        axes.add_artist(mark(page, line_x, line_y, "line", "ols", zorder=3))
        alt_key = "correlation.alt_logistic" if is_binomial else "scatter.alt_trend"
        page.mention(
            say(alt_key, x=self.names[0], y=self.names[1], r=r_text),
            r=self.r,
            slope=float(fit.coefficients[0]),
            intercept=fit.intercept,
            rows_shown=len(rows),
        )

    def _fit_trend(self, weights: Array | None) -> Fit:
        try:
            return TrainingData.from_arrays(
                self.x[:, None], self.y, self.family, weights, None
            ).unpenalized_fit
        except UnavailableError:
            raise Unsuitable(
                f"'{self.names[0]}' alone separates the classes, so it has no logistic curve. "
                "Use the scene separation, or remove the column with --drop."
            ) from None
