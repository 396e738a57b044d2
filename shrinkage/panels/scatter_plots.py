"""A scatter plot of predicted against actual values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.legend import Entry, key
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.scatter import (
    MAX_SCATTER_POINTS,
    diagonal,
    format_row_count,
    sample_rows,
    scatter,
)
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import span
from shrinkage.models import Tuned
from shrinkage.panels.classifier import create_choice_entries, draw_side_legend
from shrinkage.panels.composition import Panel

MAX_ANIMATED_POINT_COUNT = 500
LEGEND_WIDTH = 125  # layout units


@dataclass
class Predictions(Panel):
    """Predicted against actual values, in the square `page.axes["predictions"]`.

    Parameters
    ----------
    model : Tuned
        The model that predicts.
    part : {"train", "validation", "test"}
        The rows to plot. Large parts are subsampled.
    fit : int, optional
        The index of the fit to show. By default, the points update with the sweep.
    scores : sequence of str
        Extra legend lines. The legend is drawn only with `fit`.
    optional : bool
        Whether `arrange` may omit the panel from a small page.
    """

    name = "predictions"
    model: Tuned
    part: str
    fit: int | None = None
    scores: Sequence[str] = ()
    optional: bool = False

    def wish(self, page: Page) -> Wish:
        side_length = 330 if page.settings.narrow else 200
        return Wish(side_length, side_length + LINE_HEIGHT * len(self.scores), 140, 150)

    def draw(self, page: Page, box: Box) -> None:
        rows, is_animated = getattr(page.study, self.part), self.fit is None
        row_indices = sample_rows(len(rows), MAX_ANIMATED_POINT_COUNT if is_animated else MAX_SCATTER_POINTS)
        actual, predicted = rows.y[row_indices], self.model.path.predict(rows.X[row_indices])
        all_values = np.append(actual, predicted if is_animated else predicted[self.fit])
        rows_label = format_row_count(page, len(row_indices), len(rows), self.part)
        if self.fit is not None:
            box = self._draw_legend(page, box, rows_label, self.fit)
        labels = [page.say(f"scatter.{axis}_of", target=page.target_name) for axis in ("actual", "predicted")]
        if is_animated or max(map(page.typeface.measure_width, labels)) > min(box.width, box.height) - 80:
            labels = [page.say("scatter.actual"), page.say("scatter.predicted")]
        x_scale, y_scale = (span(all_values, label) for label in labels)
        if is_animated:
            box = key(page, Entry(rows_label, "ink"), box=box)
        axes = panel(page, box, x_scale, y_scale, name=self.name, equal=True)
        if is_animated:
            axes.set_anchor("W")  # below the row count
        diagonal(page, axes)
        points = scatter(page, axes, actual, predicted[self.fit or 0], self.model.name)
        if is_animated:
            page.follow(lambda fit_index: points.set_ydata(predicted[fit_index]))
        page.mention(page.say("scatter.alt_predictions", rows=rows_label), rows_shown=len(row_indices))

    def _draw_legend(self, page: Page, box: Box, rows_label: str, fit_index: int) -> Box:
        """Draw the legend beside the plot, or else above it, and return the plot's box."""
        translate = ModelTranslator(page, self.model)
        entries = [
            Entry(rows_label, self.model.name, "dot"),
            Entry(translate("scatter.perfect"), "ink", "dashed"),
            *create_choice_entries(page, self.model, fit_index),
            *(Entry(score, "ink") for score in self.scores),
        ]
        return draw_side_legend(page, box, entries, LEGEND_WIDTH)
