"""The held-out error curve of a film."""

from dataclasses import replace
from typing import Any

import numpy as np
from manim import VGroup

from shrinkage.errors import Unsuitable
from shrinkage.films.chart import Chart
from shrinkage.films.shapes import Shape
from shrinkage.films.stage import Stage
from shrinkage.kit.choice import select_poster_index
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale, lambda_scale, span
from shrinkage.models import Tuned, valley

CRITERION_NAMES = {"aic": "AIC", "bic": "BIC", "cp": "Cp"}


class ErrorPlot:
    """The held-out metric or the criterion against λ, with a band of one standard error.

    Parameters
    ----------
    stage : Stage
        Provides the theme and the strings.
    model : Tuned
        The model whose `errors` are drawn.
    box : Box
        Bounds, in scene units.
    trace_chart : Chart
        The chart below, whose λ axis is shared.
    """

    def __init__(self, stage: Stage, model: Tuned, box: Box, trace_chart: Chart) -> None:
        self._context, self._model, self._trace_chart = stage.context, model, trace_chart
        self._min_lambda = np.inf
        self._values, self._losses = model.errors, model.losses
        heading = ModelTranslator(stage.context, model).error_name
        if criterion := CRITERION_NAMES.get(model.rule or ""):
            self._values = self._losses = model.compute_criterion(str(model.rule))
            heading = criterion
            if not np.isfinite(self._values).all():
                raise Unsuitable(
                    f"{criterion} is undefined for part of the path, so the film cannot draw it. "
                    "Use another --choose rule, or a narrower --lambda-range."
                )
        options: dict[str, Any] = trace_chart.options | {"heading": heading}
        x, y = replace(trace_chart.x, label="", ticks=()), span(self._values, pad=0.1)
        self.chart, self._cursor = Chart(stage.context, box, x, y, **options), stage.line("muted", 1)
        self._curve, self._marker = stage.line(model.name, 3, dashes=()), stage.dot(model.name)
        self.curve_group = VGroup(self.chart, self._cursor, self._curve, self._marker)
        self.band, self.chosen_line = Shape(fill=stage.theme.grid).set_z_index(-1), stage.line("chosen", 2)
        direction = -1 if model.metric.greater_is_better else 1
        self._one_se_limit = model.errors[model.least] + direction * model.standard_errors[model.least]

    def compute_zoom_scales(self) -> tuple[Scale, Scale] | None:
        """Return scales that magnify a shallow optimum or the band and include the chosen λ, or None."""
        model, final_index = self._model, select_poster_index(self._model)
        window, has_band = (
            valley(self._losses),
            model.rule in ("min", "one_se") and final_index != model.least,
        )
        if not window and not has_band:
            return None
        window = window or slice(0, 0)
        window = slice(min(window.start, model.best), max(window.stop, model.best + 3, final_index + 3))
        values = [*model.errors[window], self._one_se_limit] if has_band else self._values[window]
        return lambda_scale(self._context, model.lambdas[window]), span(values, pad=0.14)

    def set_lambda(self, lam: float) -> None:
        """Move the cursor to `lam`. The curve extends from the right to the smallest `lam` so far."""
        chart, model, self._min_lambda = self.chart, self._model, min(self._min_lambda, lam)
        points = chart.at(model.lambdas, self._values)
        cursor_x, start_x = chart.at([lam, self._min_lambda], 0)[:, 0]
        self._curve.lines(points, within=replace(chart.area, left=max(start_x, chart.area.left)))
        self._marker.dots((cursor_x, np.interp(cursor_x, *points.T)), 5.5)
        limit = np.clip(self._one_se_limit, chart.y.low, chart.y.high)
        self.band.rectangles(
            *chart.at(chart.x.low, model.errors[model.least]), *chart.at(chart.x.high, limit)
        )
        for line, x in (self._cursor, lam), (self.chosen_line, model.best_lambda):
            line.lines(*(axes.at(x, [axes.y.low, axes.y.high]) for axes in (chart, self._trace_chart)))
