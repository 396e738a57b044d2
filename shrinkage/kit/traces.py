"""One line per coefficient, drawn along the path and labelled at the most complex fit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.choice import choice_rules
from shrinkage.kit.edge_labels import LineLabels
from shrinkage.kit.formatting import NORM_SUBSCRIPTS, format_feature_name
from shrinkage.kit.marks import add_reference_line, create_lines, get_line_style, mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.panel_axes import escape_math
from shrinkage.kit.parameter_axis import create_parameter_scale
from shrinkage.kit.tags import ArtistT, tag
from shrinkage.kit.tracer import attach_curve_labels
from shrinkage.layout.box import Box
from shrinkage.layout.features import feature_looks, get_non_zero_slice, get_unlabelled_features
from shrinkage.layout.name_column import NameColumn
from shrinkage.layout.scales import Scale, span
from shrinkage.models import Array, Event, Tuned

MAX_MUTED_LINE_COUNT = 1000
MAX_EXTENDED_FRACTION = 0.995  # of the unpenalised norm; a path that starts below it is extended
MIN_START_FRACTION = 0.1  # of its peak; a line that starts lower is labelled at the peak
EVENT_MARKERS = ("leaves", "ring", "zero"), ("crosses", "cross", "ink")  # event kind, shape, theme role


def _create_x_axis(page: Page, model: Tuned) -> tuple[Array, Scale]:
    """Return each fit's x coordinate and the scale, for the `axis` option."""
    if page.settings.axis == "lambda":
        return model.lambdas, create_parameter_scale(page, model)
    if page.settings.axis == "df":
        x_values, label = model.degrees_of_freedom, page.say("traces.df_axis")
    else:
        subscript = NORM_SUBSCRIPTS[model.spec.norm_order]
        x_values, label = model.norm_shares, ModelTranslator(page, model)("traces.norm_axis", order=subscript)
    return x_values, span(x_values, label, zero=True, pad=0.015)


def _extend_to_unpenalized_fit(page: Page, model: Tuned) -> tuple[Array, Array]:
    """Return the path's norm fractions and coefficients, preceded by fits from λ = 0 if it stops short."""
    fractions, study, order = model.norm_shares, page.study, model.spec.norm_order
    is_default_grid = study.external.path is None and study.lambda_range is None
    # With no more rows than features, the path does not tend to the minimum-norm least-squares fit.
    is_determined = len(study.train) > model.coefficients.shape[1]
    if (
        model.spec.parameter.is_integer
        or fractions[0] > MAX_EXTENDED_FRACTION
        or not (is_default_grid and is_determined)
    ):
        return fractions, model.coefficients
    path = model.path_at(model.lambdas[0] * np.geomspace(1e-3, 0.9, 30))
    coefficients = np.vstack([study.ols.coefficients, path.coefficients, model.coefficients])
    norms = np.linalg.norm(coefficients, order, axis=1)
    return norms / norms[0], coefficients


class Traces:
    """A line per coefficient that updates with the sweep.

    Parameters
    ----------
    page : Page
        The page to draw on. `page.settings.axis` selects the x axis.
    box : Box
        The region for the axes and their labels.
    model : Tuned
        The model whose path is drawn.
    features : sequence of int
        The features to draw in color. The others are muted.
    labelled : bool
        Whether to label the lines of `features`.
    x_label : bool
        Whether to label the x axis.
    styles : sequence of (str, int), optional
        Replaces `feature_looks` for `features`.
    y_scale : Scale, optional
        The y axis. By default it covers the lines.
    **panel_options
        Passed to `panel`.

    Attributes
    ----------
    axes : matplotlib.axes.Axes
        Also available as `page.axes["trace"]`.
    x_values : ndarray of shape (n_fits,)
        Each fit's x coordinate.
    muted_features : list of int
        The features drawn without color.
    omitted_count : int
        The number of non-zero features beyond `MAX_MUTED_LINE_COUNT`, which are not drawn.
    vertices : dict of int to ndarray of shape (n_vertices, 3)
        By feature: each vertex's x, coefficient, and the index of the first fit that shows it.
    """

    def __init__(
        self,
        page: Page,
        box: Box,
        model: Tuned,
        features: Sequence[int],
        labelled: bool = True,
        *,
        x_label: bool = True,
        styles: Sequence[tuple[str, int]] | None = None,
        y_scale: Scale | None = None,
        **panel_options: Any,
    ) -> None:
        self._page, self.model, self.features = page, model, list(features)
        theme, other_features = page.theme, get_unlabelled_features(model, self.features)
        self.muted_features = other_features[:MAX_MUTED_LINE_COUNT]
        self.omitted_count = len(other_features) - len(self.muted_features)
        self.x_values, x_scale = _create_x_axis(page, model)
        self._has_lambda_axis = x_scale.log
        self.vertices = self._compute_vertices()
        styles = styles or feature_looks(page, self.features, model)
        self._roles = [role for role, _ in styles]
        self._linestyles = {
            feature: get_line_style(page, *style)
            for feature, style in zip(self.features, styles, strict=True)
        }
        vertices = np.vstack([np.zeros((1, 3)), *self.vertices.values()])
        if page.settings.axis == "norm":  # the lines may extend beyond the first fit
            x_scale = span(np.append(self.x_values, vertices[:, 0]), x_scale.label, pad=0.015)
        y_scale = y_scale or span(vertices[:, 1], pad=0.04)
        self._create_axes(
            box, x_scale if x_label else replace(x_scale, label=""), y_scale, labelled, panel_options
        )

        axes, colors = self.axes, [theme.marks[role] for role in self._roles]
        last_index = len(self.x_values) - 1
        # Muted lines are static, because updating hundreds of lines would slow every frame.
        muted_lines = create_lines(self._get_segments(self.muted_features, last_index), theme.faint, 0.8)
        axes.add_artist(self._tag(muted_lines, self.muted_features)).set(
            alpha=0.75, zorder=0.5, gid="muted traces"
        )
        add_reference_line(page, axes, y=0, shape="line", role="muted", linewidth=0.75, zorder=1)
        axes.add_artist(
            create_lines(self._get_segments(self.features, last_index), colors, 1.1, alpha=0.22, zorder=1)
        )
        self._lines = self._tag(
            create_lines([], colors, zorder=3, joinstyle="round", gid="traces"), self.features
        )
        widths = [1.1 if role == "muted" else 2.2 for role in self._roles]
        self._lines.set(linewidth=widths, linestyle=list(self._linestyles.values()))
        self._cursor = add_reference_line(
            page,
            axes,
            x=self.x_values[0],
            shape="line",
            role="muted",
            color=theme.faint,
            linewidth=0.9,
            zorder=1.4,
        )
        self._colors = np.array(colors)
        self._markers = axes.scatter([], [], s=42, ec=theme.background, lw=0.9, zorder=5, clip_on=False)
        axes.add_artist(self._lines)
        page.tracks.append((axes, self.x_values))
        page.follow(self.show)
        self.show(last_index)  # a still never calls `show`

    def locate_event(self, event: Event) -> float:
        """Return the x coordinate of `event`: its exact λ, its interpolated crossing, or else its fit."""
        if event.lam is not None and self._has_lambda_axis:
            return event.lam
        if event.kind == "crosses":
            fit_indices = [event.fit - 1, event.fit]
            before, after = self.model.coefficients[fit_indices, event.feature]
            return float(np.interp(before / (before - after), (0, 1), self.x_values[fit_indices]))
        return float(self.x_values[event.fit])

    def _compute_vertices(self) -> dict[int, Array]:
        x_values, coefficients = self.x_values, self.model.coefficients
        if self._page.settings.axis == "norm":
            x_values, coefficients = _extend_to_unpenalized_fit(self._page, self.model)
        fit_indices = np.arange(len(self.x_values) - len(x_values), len(self.x_values)).clip(0)
        vertices = {
            feature: np.column_stack([x_values, coefficients[:, feature], fit_indices])
            for feature in self.features + self.muted_features
        }
        for event in self.model.events if self._has_lambda_axis else ():
            if event.lam is not None and event.feature in vertices:
                line = vertices[event.feature]
                index = np.searchsorted(line[:, 0], event.lam)
                vertices[event.feature] = np.insert(line, index, (event.lam, 0, event.fit), axis=0)
        return vertices

    def _create_axes(
        self, box: Box, x_scale: Scale, y_scale: Scale, labelled: bool, options: dict[str, Any]
    ) -> None:
        page, model = self._page, self.model
        on_right = not self._has_lambda_axis  # on any other axis, complexity rises to the right
        roles = dict(zip(self.features, self._roles, strict=True)) if labelled else {}
        inner_features = [feature for feature in roles if self._is_labelled_at_peak(feature, y_scale)]
        edge_features = [feature for feature in roles if feature not in inner_features]
        if edge_features:
            column = NameColumn(
                page, [page.names[feature] for feature in edge_features], box.inset(bottom=60)
            )
            options = {
                "margins": {"right" if on_right else "left": column.width},
                "ticks_right": not on_right,
            } | options
        heading, rules = (
            ModelTranslator(page, model).format_coefficient_label(),
            choice_rules(page, model, self.x_values),
        )
        rule_width = sum(page.typeface.measure_width(rule.text) for rule in rules)
        if labelled and len(rules) == 2 and rule_width > box.width / 2:  # too long for the heading's line
            texts = page.say("common.chosen_briefly"), page.say("common.one_se_briefly")
            rules = [rule._replace(text=text) for rule, text in zip(rules, texts, strict=True)]
        options = {"name": "trace", "heading": heading} | options
        axes = self.axes = panel(page, box, x_scale, y_scale, rules=rules, **options)
        labels, edge_lines = {}, [self.vertices[feature][:, :2] for feature in edge_features]
        if edge_features:
            edge_roles = [roles[feature] for feature in edge_features]
            edge_labels = LineLabels(page, axes, column, edge_lines, edge_roles, edge_features, on_right)
            labels = dict(zip(edge_features, edge_labels.labels, strict=True))
            self._tag(edge_labels.leaders, edge_features)
            for feature, handle in zip(edge_features, edge_labels.handles, strict=True):
                handle.set_linestyle(self._linestyles[feature])
        peaks = []
        for feature in inner_features:
            text = format_feature_name(page, feature)
            labels[feature] = page.label(
                text, 0, 0, on=axes, role=roles[feature], halo=True, zorder=6, gid="trace name"
            )
            style = {"linestyle": self._linestyles[feature], "label": escape_math(text), "zorder": -1}
            axes.add_artist(mark(page, [], [], "line", roles[feature], **style))  # for `axes.legend()`
            magnitudes = np.abs(self.vertices[feature][:, 1])
            peaks.append(self.vertices[feature][magnitudes >= 0.7 * magnitudes.max(), :2])
        obstacles = [line[:, :2] for feature, line in self.vertices.items() if feature in roles]
        obstacles += [np.array([(rule.at, y_scale.low), (rule.at, y_scale.high)]) for rule in rules]
        attach_curve_labels(page, axes, [labels[feature] for feature in inner_features], peaks, obstacles)
        for feature, label in labels.items():
            self._tag(label, [feature])

    def _is_labelled_at_peak(self, feature: int, y_scale: Scale) -> bool:
        """Return whether a line starts near zero, where a name at the edge could not identify it."""
        magnitudes = np.abs(self.vertices[feature][:, 1])
        start, peak = magnitudes[-1 if self.model.spec.parameter.is_integer else 0], magnitudes.max()
        return bool(start < MIN_START_FRACTION * peak and peak > 0.08 * (y_scale.high - y_scale.low))

    def _tag(self, artist: ArtistT, features: list[int]) -> ArtistT:
        name = ModelTranslator(self._page, self.model).name
        return tag(artist, features, self.model.coefficients[:, features], name)

    def _get_segments(self, features: list[int], fit_index: int) -> list[Array]:
        """Return each feature's polyline up to the fit at `fit_index`."""
        lines = (self.vertices[feature] for feature in features)
        partial_lines = (line[line[:, 2] <= fit_index, :2] for line in lines)
        return [points[get_non_zero_slice(points[:, 1])] for points in partial_lines]

    def show(self, fit_index: int) -> None:
        """Draw the lines up to the fit at `fit_index`."""
        self._lines.set_segments(self._get_segments(self.features, fit_index))
        coefficients, x = self.model.coefficients[fit_index, self.features], self.x_values[fit_index]
        is_in_progress = fit_index < len(self.x_values) - 1  # the last frame, a poster, has no cursor
        has_marker = (coefficients != 0) & is_in_progress
        self._markers.set_offsets(np.column_stack([np.full(has_marker.sum(), x), coefficients[has_marker]]))
        self._markers.set_facecolor(list(self._colors[has_marker]))
        self._cursor.set_xdata([x, x])
        self._cursor.set_visible(is_in_progress)


class ZeroMarks:
    """Markers on the zero line up to the current fit: a ring for each exit, and a cross for each crossing.

    Parameters
    ----------
    page : Page
        The page whose sweep updates the markers.
    traces : Traces
        The lines to mark. Muted lines get markers of half the normal size.
    events : sequence of Event
        The events to mark. Those of kind "enters" get no marker.
    size : float
        The relative marker size for the colored lines.
    """

    def __init__(self, page: Page, traces: Traces, events: Sequence[Event], size: float = 1) -> None:
        self._groups = []
        feature_groups = (traces.features, size), (set(traces.muted_features), 0.5)
        for (kind, shape, role), (features, scale) in product(EVENT_MARKERS, feature_groups):
            matches = [event for event in events if event.kind == kind and event.feature in features]
            if matches:
                markers = mark(
                    page, [], [], shape, role, zorder=3.5 + scale / 2, clip_on=False, gid="zero marks"
                )
                markers.set(ms=scale * markers.get_markersize(), mew=scale * markers.get_markeredgewidth())
                traces.axes.add_artist(markers)
                fit_indices = np.array([event.fit for event in matches])
                self._groups.append((markers, fit_indices, np.array([*map(traces.locate_event, matches)])))
        page.follow(self.show)
        self.show(len(traces.model.lambdas) - 1)

    def show(self, fit_index: int) -> None:
        """Show the markers of the events up to the fit at `fit_index`."""
        for markers, fit_indices, x_values in self._groups:
            visible_x = x_values[fit_indices <= fit_index]
            markers.set_data(visible_x, 0 * visible_x)
