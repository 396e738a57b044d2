"""Curves against the path parameter: the non-zero count and the held-out error."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.choice import (
    choice_rules,
    has_full_support_at_optimum,
    is_choice_shown,
    select_poster_index,
)
from shrinkage.kit.marks import add_reference_line, create_shading, mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.parameter_axis import create_parameter_scale
from shrinkage.kit.tracer import Tracer
from shrinkage.layout.arrangement import COLUMN_GAP, ROW_GAP, Wish
from shrinkage.layout.bar_chart import Y_AXIS_WIDTH
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import Scale, span
from shrinkage.models import Tuned, valley
from shrinkage.panels.composition import Panel
from shrinkage.panels.findings import get_least_squares_error

MIN_TWO_COLUMN_WIDTH, MIN_TWO_ROW_HEIGHT = 440, 240  # of a panel, for magnified axes beside or below
MIN_PANEL_HEIGHT = 104
LEGEND_HEIGHT = 36  # of the two entries inside an error panel
STRIP_HEIGHT = 68  # of a count panel below vertical bars, with its ticks
MIN_EXPLAINED_LABEL_WIDTH = 390  # of a panel, for a rule label that says that nothing is dropped
MIN_LONG_LABEL_WIDTH = 420  # of a panel, for two unabbreviated rule labels


@dataclass
class _ParameterPanel(Panel):
    """Base class of panels whose x axis is the parameter of `model`."""

    model: Tuned
    optional: bool = False
    has_parameter_axis = True

    def wish(self, page: Page) -> Wish:
        has_two_rules = len(choice_rules(page, self.model)) == 2
        extra_label_lines = page.is_small + has_two_rules
        return Wish(200, 140, 170, MIN_PANEL_HEIGHT + LINE_HEIGHT * extra_label_lines)

    def _get_axes_kwargs(self, page: Page, box: Box) -> dict[str, Any]:
        """Return the `box`, `x`, `rules` and `left` arguments of `panel`."""
        x_scale, rules = create_parameter_scale(page, self.model), choice_rules(page, self.model)
        if box.width < MIN_LONG_LABEL_WIDTH and len(rules) == 2:
            is_explained = has_full_support_at_optimum(self.model) and box.width >= MIN_EXPLAINED_LABEL_WIDTH
            string_keys = "drops_nothing" if is_explained else "chosen", "one_se"
            labels = (page.say(f"common.{string_key}_briefly") for string_key in string_keys)
            rules = [rule._replace(text=label) for rule, label in zip(rules, labels, strict=True)]
        return {
            "box": box,
            "x": x_scale if self.has_x_label else replace(x_scale, label=""),
            "rules": rules if self.has_rule_labels else [rule._replace(text="") for rule in rules],
            "left": box.left + Y_AXIS_WIDTH,
        }


@dataclass
class Count(_ParameterPanel):
    """A step plot of the number of non-zero coefficients, in `page.axes["count"]`.

    Parameters
    ----------
    model : Tuned
        The model whose path is drawn.
    optional : bool
        Whether `arrange` may omit the panel from a small page.
    compact : bool
        Whether to request only a low strip, whose heading also names the x axis.
    """

    name = "count"
    compact: bool = False

    def wish(self, page: Page) -> Wish:
        size = super().wish(page)
        if not self.compact or page.settings.narrow:
            return size
        heading_lines = (
            0 if self._has_inner_labels(page) else 1 + (size.min_height - MIN_PANEL_HEIGHT) / LINE_HEIGHT
        )
        return Wish(
            size.width, STRIP_HEIGHT / 4, page.free.width, STRIP_HEIGHT + (LINE_HEIGHT + 4) * heading_lines
        )

    def _format_strip_heading(self, page: Page) -> str:
        return page.say("curves.count_against", axis=create_parameter_scale(page, self.model).label)

    def _has_inner_labels(self, page: Page) -> bool:
        """Return whether a strip's heading and rule label fit below its curve, left of the chosen fit."""
        model, rules, counts = self.model, choice_rules(page, self.model), self.model.path.counts
        if len(rules) != 1 or page.adopted_axes or counts[: model.best + 1].min() < 0.55 * counts.max():
            return False
        width = create_parameter_scale(page, model).to_fraction(rules[0].at) * (
            page.free.width - Y_AXIS_WIDTH
        )
        return bool(
            sum(map(page.typeface.measure_width, (self._format_strip_heading(page), rules[0].text))) + 24
            < width
        )

    def draw(self, page: Page, box: Box) -> None:
        model, counts = self.model, self.model.path.counts
        max_count = max(int(counts.max()), 1)
        heading, options = page.say("curves.count"), self._get_axes_kwargs(page, box)
        is_strip = self.compact and not page.settings.narrow
        ticks = [0, max_count] if max_count % 2 or is_strip else [0, max_count // 2, max_count]
        has_fixed_ticks, pad = max_count <= 30 or is_strip, 0.08 * max_count
        y_scale = Scale(-pad, max_count + pad, ticks=ticks if has_fixed_ticks else None, whole=True)
        if is_strip and self._has_inner_labels(page):
            (rule,) = options["rules"]
            options |= {"x": replace(options["x"], label=""), "rules": [rule._replace(text="")]}
            axes = panel(page, y=y_scale, name=self.name, **options)
            style: dict[str, Any] = {"on": axes, "va": "bottom", "zorder": -1}
            page.label(
                self._format_strip_heading(page), 0, 0, transform=axes.transAxes, offset=(6, 3), **style
            )
            style |= {"transform": axes.get_xaxis_transform(), "role": rule.role, "ha": "right"}
            page.label(rule.text, rule.at, 0, offset=(-5, 3), **style)
        else:
            if is_strip:
                heading = self._format_strip_heading(page)
                options["x"] = replace(options["x"], label=heading)
            axes = panel(page, y=y_scale, heading=heading, name=self.name, grid=True, **options)
        Tracer(page, axes, model.lambdas, counts, model.name, steps=True)
        page.mention(page.say("curves.alt_count", first=counts[0], last=counts[-1]))


@dataclass
class Error(_ParameterPanel):
    """The held-out error, in `page.axes["error"]`.

    If the page is large enough, a shallow optimum is magnified in `page.axes["valley"]`.

    Parameters
    ----------
    model : Tuned
        The model whose `errors` are drawn.
    optional : bool
        Whether `arrange` may omit the panel from a small page.
    traced : bool
        Whether the curve is drawn progressively during a sweep. Pass False in a still.
    training : bool
        Whether to add the training error. This disables the magnification.
    """

    name = "error"
    traced: bool = True
    training: bool = False

    def wish(self, page: Page) -> Wish:
        return super().wish(page) if self.traced else Wish(660, 380)

    def draw(self, page: Page, box: Box) -> None:
        translate, model, errors = ModelTranslator(page, self.model), self.model, self.model.errors
        curves = [errors, model.training_errors] if self.training else [errors]
        has_choice, zoom_box = is_choice_shown(page, model), None
        zoom_fits = valley(model.losses) if has_choice and not self.training else None
        is_wide = box.width >= max(MIN_TWO_COLUMN_WIDTH, box.height)
        has_space = is_wide or (box.height >= MIN_TWO_ROW_HEIGHT and not self.traced)
        if zoom_fits and has_space and not page.adopted_axes and not page.is_hidden("valley"):
            box, zoom_box = (
                box.columns(0.58, 0.42, gap=COLUMN_GAP) if is_wide else box.rows(0.56, 0.44, gap=ROW_GAP)
            )
        references = self._get_reference_errors(page, span(curves))
        y_scale = span([*np.ravel(curves), *references.values()], pad=0.07)
        heading = translate.metric_name if self.training else translate.error_name
        options = self._get_axes_kwargs(page, box)
        if not self.traced and len(options["rules"]) == 2:  # their labels fill the line of the heading
            y_scale, heading = replace(y_scale, label=heading), ""
        short_rules = options.pop("rules") if self.training and not self.has_rule_labels else []
        axes = panel(page, y=y_scale, heading=heading, name=self.name, grid=True, **options)
        for rule in short_rules:  # they end at the legend
            extent = max(1 - LEGEND_HEIGHT / page.get_data_area(axes).height, 0.3)
            shape = "dashed" if rule.dashed else "line"
            line = add_reference_line(page, axes, x=rule.at, shape=shape, role=rule.role, linewidth=1.4)
            line.set_ydata([1 - extent, 1] if model.metric.greater_is_better else [0, extent])
        if self.training:
            self._draw_training_curve(page, axes)
        self._draw_curve(page, axes)
        if zoom_fits and zoom_box:
            references = self._draw_zoom(page, axes, zoom_box, zoom_fits, references)
        self._draw_reference_lines(page, axes, references)
        first, last, best = (page.say.number(errors[index], 5) for index in (0, -1, model.least))
        placeholders = {
            "first": first,
            "last": last,
            "least": best,
            "lam": translate.format_parameter_at(model.least),
        }
        string_key = "curves.alt_error" if has_choice else "curves.alt_error_range"
        page.mention(translate(string_key, error=translate.error_name, **placeholders), errors=errors)

    def _get_reference_errors(self, page: Page, y_scale: Scale) -> dict[str, float]:
        """Return the errors that the text compares with, by label, except those far outside `y_scale`."""
        model, references = self.model, {}
        if self.traced:
            return {}
        least_squares_error = get_least_squares_error(model)
        if least_squares_error is not None and abs(y_scale.to_fraction(least_squares_error) - 0.5) < 1:
            references[ModelTranslator(page, model)("common.ols")] = least_squares_error
        if is_choice_shown(page, model) and (
            model.rule == "one_se" or select_poster_index(model) != model.best
        ):
            sign = -1 if model.metric.greater_is_better else 1
            threshold = float(model.errors[model.least] + sign * model.standard_errors[model.least])
            if y_scale.low < threshold < y_scale.high:
                references[ModelTranslator(page, model)("curves.limit")] = threshold
        return references

    def _draw_reference_lines(self, page: Page, axes: Axes, references: dict[str, float]) -> None:
        """Draw a dotted line at each error, labelled as far from the curve as the vertical rules allow."""
        model, area, to_axes = self.model, page.get_data_area(axes), axes.transData - axes.transAxes
        curve = to_axes.transform(np.c_[model.lambdas, model.errors])
        rule_x = [to_axes.transform((rule.at, 0))[0] for rule in choice_rules(page, model)]
        for text, error in references.items():
            add_reference_line(page, axes, y=error, shape="dashed", role="muted", dashes=(1.5, 2))
            y, half_width = (
                to_axes.transform((1, error))[1],
                (page.typeface.measure_width(text) / 2 + 5) / area.width,
            )
            is_crowded = 1 - y < LINE_HEIGHT / area.height or any(
                0 < to_axes.transform((1, other))[1] - y < LINE_HEIGHT / area.height
                for other in references.values()
            )
            candidate_x = np.linspace(half_width, 1 - half_width, 24)
            curve_y = np.interp(candidate_x[:, None] + np.array([-half_width, 0, half_width]), *curve.T)
            overlaps_rule = (np.abs(candidate_x[:, None] - rule_x) <= half_width).any(axis=1)
            x = candidate_x[np.where(overlaps_rule, 0, np.abs(curve_y - y).min(axis=1)).argmax()]
            style: dict[str, Any] = {
                "transform": axes.get_yaxis_transform(),
                "offset": (0, -9 if is_crowded else 9),
            }
            page.label(text, x, error, on=axes, role="muted", ha="center", halo=True, **style)

    def _draw_training_curve(self, page: Page, axes: Axes) -> None:
        model = self.model
        Tracer(page, axes, model.lambdas, model.training_errors, "ink", shape="dashed")
        page.facts["training_errors"] = model.training_errors
        if page.is_hidden("legend"):
            return
        # An error curve leaves the top left corner empty, and a score curve the bottom left.
        y, top = (0, 27) if model.metric.greater_is_better else (1, -8)
        entries = [(model.chosen_by, model.name, "line"), ("training", "ink", "dashed")]
        if model.training_errors[-1] > model.errors[-1]:  # in the vertical order of the curves' ends
            entries.reverse()
        for row, (string_key, role, shape) in enumerate(entries):
            offset, text = top - 16 * row, page.say(f"curves.{string_key}")
            page.label(
                text, 0, y, on=axes, transform=axes.transAxes, offset=(24, offset), role=role, halo=True
            )
            swatch = page.add_artist(mark(page, [], [], shape, role), 2, axes)

            def move_swatch(area: Box, swatch: Line2D = swatch, offset: float = offset) -> None:
                swatch.set_data([area.left + 5, area.left + 20], [area.bottom + y * area.height + offset] * 2)

            page.on_layout(axes, move_swatch)

    def _draw_curve(self, page: Page, axes: Axes) -> None:
        model, role = self.model, self.model.name
        if self.traced:
            Tracer(page, axes, model.lambdas, model.errors, role)
            return
        style = {"marker": "o"} if len(model.lambdas) <= 12 else {}  # a coarse grid shows its points
        axes.add_artist(mark(page, model.lambdas, model.errors, "line", role, linestyle="-", **style))
        if not is_choice_shown(page, model):
            return
        x, y = model.lambdas[[model.least]], model.errors[[model.least]]
        optimum_role = "chosen" if model.least == model.best else "ink"
        axes.add_artist(mark(page, x, y, "point", optimum_role, zorder=4, clip_on=False))

    def _draw_zoom(
        self, page: Page, main_axes: Axes, box: Box, fits: slice, references: dict[str, float]
    ) -> dict[str, float]:
        """Shade `fits` on `main_axes`, and magnify them in `box`. Return the undrawn `references`."""
        translate, model = ModelTranslator(page, self.model), self.model
        lambdas = model.lambdas[fits]
        x_scale, y_scale = create_parameter_scale(page, model, lambdas), span(model.errors[fits], pad=0.12)
        margin = 0.02 * np.ptp(main_axes.get_ylim())
        region = Box(x_scale.low, y_scale.low - margin, x_scale.high, y_scale.high + margin)
        main_axes.add_artist(create_shading(page, [region.corners], zorder=0))
        rules = [rule._replace(text="") for rule in choice_rules(page, model)]
        heading = translate("curves.magnified", least=page.say.number(model.errors[model.least], 5))
        if y_scale.format_suffix(page) or page.typeface.measure_width(heading) > box.width:
            heading = translate("curves.magnified_briefly")
        axes = panel(page, box, x_scale, y_scale, name="valley", heading=heading, rules=rules)
        axes.add_artist(create_shading(page, [Box(0, 0, 1, 1).corners], transform=axes.transAxes, zorder=0))
        self._draw_curve(page, axes)
        inside = {text: error for text, error in references.items() if y_scale.low <= error <= y_scale.high}
        self._draw_reference_lines(page, axes, inside)
        page.facts["inset"] = lambdas[[0, -1]]
        return {text: error for text, error in references.items() if text not in inside}
