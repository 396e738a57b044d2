"""A coefficient trace for films, drawn progressively as λ increases."""

import numpy as np
from manim import VGroup

from shrinkage.films.chart import Chart
from shrinkage.films.film_text import FilmTextGroup
from shrinkage.films.shapes import PT, Shape, to_layout_units
from shrinkage.films.stage import Stage
from shrinkage.kit.marks import DASH_CYCLE
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.layout.box import Box
from shrinkage.layout.features import (
    feature_looks,
    get_non_zero_slice,
    get_unlabelled_features,
    select_labelled_features,
)
from shrinkage.layout.name_column import NAME_HEIGHT, NameColumn
from shrinkage.layout.placed_text import LINE_HEIGHT, PlacedText
from shrinkage.layout.scales import lambda_scale, span
from shrinkage.models import Array, Tuned

GRID_SIZE, TICK_LABEL_WIDTH = 100, 48
MAX_UNLABELED_LINES = 30


class FilmTrace:
    """One line per coefficient: colored and labeled for the top-ranked features, and faint for the others.

    Parameters
    ----------
    stage : Stage
        Provides the theme and the strings.
    model : Tuned
        The model whose path is drawn.
    box : Box
        Bounds, in scene units.
    """

    def __init__(self, stage: Stage, model: Tuned, box: Box) -> None:
        context, say, bounds = stage.context, stage.say, to_layout_units(box)
        max_label_count = max(int((bounds.height - 3 * LINE_HEIGHT) / NAME_HEIGHT), 1)
        self.labeled_features = labeled = select_labelled_features(context, model, max_label_count)
        unlabeled, feature_count = get_unlabelled_features(model, labeled), len(context.names)
        self.features = labeled + unlabeled[:MAX_UNLABELED_LINES]
        events = model.events if model.spec.is_sparse else model.path.crossings
        self._event_lambdas = np.array(
            [event.lam for event in events if event.lam and event.feature in self.features]
        )
        # A sparse path is non-differentiable at its events, so the grid must include them.
        grid = np.geomspace(model.lambdas[0], model.lambdas[-1], GRID_SIZE)
        self._lambdas = np.union1d(grid, self._event_lambdas)
        self._fits = model.path_at(self._lambdas).coefficients[:, self.features]
        self._max_lambda = 0.0

        column = NameColumn(
            context, [context.names[j] for j in labeled], bounds.inset(bottom=3 * LINE_HEIGHT)
        )
        self.chart = Chart(
            context,
            box.inset(left=column.width * PT),
            lambda_scale(context, model.lambdas),
            span(self._fits, zero=True, pad=0.04),
            zero_lines=True,
            heading=ModelTranslator(stage.context, model).format_coefficient_label(),
            ticks_right=True,
            right=bounds.right - TICK_LABEL_WIDTH,
        )
        styles = feature_looks(context, labeled, model)
        self.roles = {j: role for j, (role, _) in zip(labeled, styles, strict=True)}
        anchors = self.chart.at(self._lambdas[0], self._fits[0, : len(labeled)]) / PT
        texts, leaders = column.lay_out_labels(
            anchors, list(self.roles.values()), to_layout_units(self.chart.area)
        )
        if len(labeled) < feature_count:
            key = "traces.some_drawn" if len(unlabeled) > MAX_UNLABELED_LINES else "traces.some_named"
            note = say(key, n=len(labeled), total=feature_count, drawn=len(self.features))
            texts.append(PlacedText(note, bounds.left, bounds.top, "muted", "left", "top"))
        self.labels = VGroup(FilmTextGroup(context, texts))
        for (role, _), leader in zip(styles, leaders, strict=True):
            self.labels.add(Shape(stage.colour(role), 0.6).lines(PT * np.array(leader)))

        self._labeled_lines = [
            stage.line(
                role, 1.1 if role == "muted" else 2.2, dashes=DASH_CYCLE[cycle % len(DASH_CYCLE)] or None
            )
            for role, cycle in styles
        ]
        self._markers = [stage.dot(role) for role, _ in styles]
        self._unlabeled_lines = Shape(stage.theme.faint, 1.1)
        self.event_markers = Shape(stage.colour("zero"), 1.6, fill=stage.theme.background).set_z_index(2)
        self.lines = VGroup(self._unlabeled_lines, *self._labeled_lines, *self._markers, self.event_markers)

    def set_fit(self, lam: float, coefficients: Array) -> None:
        """Move the markers to `coefficients` at `lam`. The lines extend to the largest `lam` so far."""
        chart, self._max_lambda = self.chart, max(self._max_lambda, lam)
        for marker, j in zip(self._markers, self.labeled_features, strict=True):
            marker.dots(chart.at(lam, coefficients[j]) if coefficients[j] else [], 4.5)
        is_drawn = self._lambdas < self._max_lambda
        last_fit = coefficients[self.features] if lam == self._max_lambda else self._fits[is_drawn.sum()]
        lambdas = np.append(self._lambdas[is_drawn], self._max_lambda)
        fits = np.vstack([self._fits[is_drawn], last_fit])
        paths = [
            points[get_non_zero_slice(w)] for w, points in zip(fits.T, chart.at(lambdas, fits.T), strict=True)
        ]
        for line, path in zip(self._labeled_lines, paths, strict=False):
            line.lines(path, within=chart.area)
        self._unlabeled_lines.lines(*paths[len(self.labeled_features) :], within=chart.area)
        events = self._event_lambdas
        is_visible = (chart.x.low <= events) & (events <= min(self._max_lambda, chart.x.high))
        self.event_markers.dots(chart.at(events[is_visible], 0), 3.5)
