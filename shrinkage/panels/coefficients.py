"""A model's coefficients along its path, as bars and as lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from shrinkage.kit.bars import HEADER_HEIGHT, Bars
from shrinkage.kit.choice import describe_selection, is_choice_shown, select_poster_index
from shrinkage.kit.legend import Entry, draw_corner_legend, key
from shrinkage.kit.marks import mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.traces import Traces, ZeroMarks
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.bar_chart import MAX_ROW_COUNT, MIN_BAR_LENGTH, Y_AXIS_WIDTH, BarChart
from shrinkage.layout.box import Box
from shrinkage.layout.features import (
    feature_looks,
    get_bar_order,
    get_simplifying_order,
    rank_bar_features,
    select_labelled_features,
)
from shrinkage.layout.name_column import NAME_HEIGHT
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import span
from shrinkage.models import Event, Tuned
from shrinkage.panels.alt_text import mention_event_order
from shrinkage.panels.composition import Panel
from shrinkage.panels.findings import get_final_least_squares_fit

MIN_COLUMN_BAR_LENGTH, PREFERRED_BAR_LENGTH = 150, 640  # layout units
ZOOM_MARGIN = 1.5  # the range of cut bars, relative to the longest bar from the poster on


@dataclass
class Coefficients(Panel):
    """A labelled bar per coefficient, in `page.axes["bars"]`.

    A coefficient that is exactly zero has a grey slot. Outlines show the most complex fit.

    Parameters
    ----------
    model : Tuned
        The model whose path is drawn.
    colored_features : sequence of int
        Features whose bars have the feature's color, as a legend for a `Trace`. If there are any, the
        bars are horizontal and have no outlines.

    Attributes
    ----------
    drawn_features : list of int
        The features that have a bar. Set by `draw`.
    """

    name = "bars"
    model: Tuned
    colored_features: Sequence[int] = ()
    drawn_features: list[int] = field(default_factory=list, init=False)

    def _create_chart(self, page: Page) -> BarChart:
        model, poster_index, scale = self.model, select_poster_index(self.model), None
        order = get_simplifying_order(model)
        limit = ZOOM_MARGIN * np.abs(model.coefficients[order[order.index(poster_index) :]]).max()
        # Beside a trace, which shows the whole range, bars that dwarf the poster's are cut.
        if self.colored_features and 0 < limit < np.abs(model.coefficients).max() / ZOOM_MARGIN:
            scale = span(model.coefficients.clip(-limit, limit), zero=True, pad=0.03)
        bar_order = get_bar_order(page, model, poster_index, self.is_vertical(page))
        return BarChart(
            page, model.coefficients, rank_bar_features(page, model), scale=scale, order=bar_order
        )

    def is_vertical(self, page: Page) -> bool:
        """Return whether the bars would be vertical at the full width of `page.free`."""
        chart = BarChart(page, self.model.coefficients, range(len(page.names)))
        return not self.colored_features and chart.wrap_names(page.free.width) is not None

    def wish(self, page: Page) -> Wish:
        chart, height = self._create_chart(page), page.available_height - HEADER_HEIGHT
        size = chart.compute_size_hint(page.free.width, height, not self.colored_features)
        if not self.is_vertical(page):
            label_width = chart.compute_label_width(rank_bar_features(page, self.model)[: 2 * MAX_ROW_COUNT])
            has_two_columns = size.min_width > 2 * (label_width + MIN_BAR_LENGTH)
            if len(page.names) > MAX_ROW_COUNT and has_two_columns:
                size = size._replace(min_width=2 * (label_width + MIN_COLUMN_BAR_LENGTH))
                if size.min_width > page.free.width or self.colored_features:
                    # One column of the leading features reads better than two columns of short bars.
                    size = Wish(0, 320, min(label_width + MIN_BAR_LENGTH, page.free.width), min(170, height))
            bar_length = 2 * MIN_COLUMN_BAR_LENGTH if self.colored_features else PREFERRED_BAR_LENGTH
            size = size._replace(
                width=max(label_width + bar_length, 0 if self.colored_features else size.width)
            )
        return Wish(size.width, size.height + HEADER_HEIGHT, size.min_width, size.min_height + HEADER_HEIGHT)

    def draw(self, page: Page, box: Box) -> None:
        translate, model, chart = ModelTranslator(page, self.model), self.model, self._create_chart(page)
        role, outline_index = model.name, get_simplifying_order(model)[0]
        heading = translate.format_coefficient_label(is_standardized=True)
        outline_label = translate("common.at_lambda", lam=translate.format_parameter_at(outline_index))
        is_standardized = page.study.has_rows and page.study.is_standardized
        if (
            not is_standardized
            or page.typeface.measure_width(heading + chart.suffix + outline_label) + 40 > box.width
        ):
            heading = translate.format_coefficient_label()
        legend_box = box.inset(left=page.typeface.measure_width(heading + chart.suffix) + 12, top=3)
        outline_entry = Entry(outline_label, "muted", "outline")
        has_outlines = not self.colored_features and draw_corner_legend(page, legend_box, outline_entry)
        events: dict[int, list[int]] = {}
        for event in model.events:
            events.setdefault(event.fit, []).append(event.feature)
        if page.is_small and is_choice_shown(page, model):  # the readout has no room to explain these boxes
            events = {fit: events[fit] for fit in events.keys() - describe_selection(page, model).keys()}
        bars = Bars(
            page,
            box,
            model.coefficients,
            role,
            chart=chart,
            allow_vertical=not self.colored_features,
            events=events,
            label=heading,
        )
        features = self.drawn_features = bars.shown
        bars.show(select_poster_index(model))  # a still never calls `show`
        if has_outlines:
            bars.add_reference(model.coefficients[outline_index])
        if self.colored_features:
            styles = zip(features, feature_looks(page, features, model), strict=True)
            bars.set_colors(
                0, [style[0] if feature in self.colored_features else role for feature, style in styles]
            )
        low, high = map(translate.format_parameter_at, (0, -1))
        string_key = "bars.alt_some" if bars.layout.overflow_features else "bars.alt"
        sentence = translate(string_key, low=low, high=high, n=len(features), total=len(page.names))
        page.mention(sentence, shown=[page.table.features[feature] for feature in features])
        if model.events:
            page.mention(translate("bars.alt_grey"))
            mention_event_order(page, model)


@dataclass
class Trace(Panel):
    """A line per coefficient, marked where it reaches or crosses zero, in `page.axes["trace"]`.

    Parameters
    ----------
    model : Tuned
        The model whose path is drawn.
    labelled : bool
        Whether to label the lines. If False, only their colors identify them.
    optional : bool
        Whether `arrange` may omit the panel from a small page.

    Attributes
    ----------
    labelled_features : list of int
        The features whose lines are in color. Set by `draw`.
    """

    name = "trace"
    model: Tuned
    labelled: bool = True
    optional: bool = False
    labelled_features: list[int] = field(default_factory=list, init=False)

    def wish(self, page: Page) -> Wish:
        self.has_parameter_axis = not self.labelled and page.settings.axis == "lambda"
        return Wish(660, 360) if self.labelled else Wish(380, 170, 150, 105)

    def draw(self, page: Page, box: Box) -> None:
        translate, model, feature_count = ModelTranslator(page, self.model), self.model, len(page.names)
        max_label_count = (
            int((box.height - 3 * LINE_HEIGHT) / NAME_HEIGHT) if self.labelled else feature_count
        )
        features = self.labelled_features = select_labelled_features(page, model, max(max_label_count, 1))
        alignment: dict[str, Any] = {} if self.labelled else {"left": box.left + Y_AXIS_WIDTH}
        traces = Traces(page, box, model, features, self.labelled, x_label=self.has_x_label, **alignment)
        events: Sequence[Event] = model.events if model.spec.is_sparse else model.path.crossings
        ols = None if model.spec.is_sparse else get_final_least_squares_fit(page, model)
        if ols:  # the title is about the ends of the lines, not about their crossings
            events, x = (), np.full(len(features), traces.x_values[-1])
            style: dict[str, Any] = {"zorder": 5, "clip_on": False, "gid": "least squares"}
            traces.axes.add_artist(mark(page, x, ols.coefficients[features], "diamond", "ink", **style))
        ZeroMarks(page, traces, events, 1 if self.labelled else 0.75)
        # The legends share the row of the x label.
        center, half_width = (
            page.get_data_area(traces.axes).centre[0],
            page.typeface.measure_width(traces.axes.get_xlabel()) / 2 + 12,
        )
        row = Box(box.left, box.bottom, box.right, box.bottom + LINE_HEIGHT - 3)
        if self.labelled and ols:
            entry = Entry(translate("traces.least_squares"), "ink", "diamond")
            draw_corner_legend(page, replace(row, left=center + half_width), entry)
        elif self.labelled and any(event.kind != "enters" for event in events):
            shape, role = ("ring", "zero") if model.spec.is_sparse else ("cross", "ink")
            entry = Entry(translate(f"traces.{shape}"), role, shape)
            draw_corner_legend(page, replace(row, left=center + half_width), entry)
        if self.labelled and len(features) < feature_count and not page.is_hidden("legend"):
            string_key = "traces.some_drawn" if traces.omitted_count else "traces.some_named"
            note = translate(string_key, n=len(features), total=feature_count, drawn=len(traces.vertices))
            if page.typeface.measure_width(note) <= center - half_width - row.left:
                key(page, Entry(note), box=row)
        low, high = map(translate.format_parameter_at, (0, -1))
        page.mention(translate("traces.alt", low=low, high=high))
        if self.labelled:
            page.facts["shown"] = [page.table.features[feature] for feature in features]
            mention_event_order(page, model)
