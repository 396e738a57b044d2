"""The cross-validated error of {model}, with its optimum and the one-standard-error choice."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import (
    LINE_HEIGHT,
    Box,
    Entry,
    ModelTranslator,
    Page,
    Rule,
    Scale,
    create_lines,
    create_parameter_scale,
    describe_selection,
    is_choice_shown,
    key,
    log_span,
    mark,
    panel,
    span,
)
from shrinkage.kit.legend import add_legend_handles
from shrinkage.models import Array, CrossValidation, Tuned
from shrinkage.panels import note_fit_conditions

KIND = "still"
MAX_ERROR_BAR_COUNT = 70  # with more fits, a band replaces the error bars
MAX_LARGE_MARKER_COUNT = 25
ENTRY_MARGIN = 35  # layout units per legend entry, besides its text
MAX_LINEAR_RATIO = 8  # largest error / smallest error, above which a linear axis flattens the minimum


def draw(page: Page, model: Tuned) -> None:
    """Draw the cross-validation curve of `model` and, if it is sparse, its non-zero counts.

    Parameters
    ----------
    page : Page
        An empty page.
    model : Tuned
        The model to draw, such as `page.study.lasso`.

    Raises
    ------
    UnavailableError
        If the model's per-fold errors are unknown and cannot be computed.
    """
    translate, curve = ModelTranslator(page, model), model.cross_validation
    best_parameter, one_se_parameter = curve.lambdas[[curve.best, curve.one_se]].tolist()
    placeholders = {
        "least": translate.format_parameter(best_parameter),
        "simple": translate.format_parameter(one_se_parameter),
        "full": int(curve.counts[curve.best]),
        "n": int(curve.counts[curve.one_se]),
        "method": translate.format_folds(curve.folds, curve.scheme),
    }
    page.facts.update(
        lambdas=curve.lambdas, errors=curve.mean, standard_errors=curve.standard_error, non_zero=curve.counts
    )
    rules, marked_roles = [], {}
    if is_choice_shown(page, model):
        page.title(translate(f"cross_validation.{_select_title_key(model)}", **placeholders))
        marked_roles = {curve.one_se: "ink", curve.best: "chosen"}
        rules = [
            Rule(best_parameter, translate("cross_validation.minimum", **placeholders)),
            Rule(one_se_parameter, translate("cross_validation.one_se", **placeholders), "ink", dashed=True),
        ]
        if curve.one_se == curve.best:  # the solid line would cover the dashed one
            rules = [rules[0]._replace(text=translate("cross_validation.both", best=rules[0].text))]
        alt = translate("cross_validation.alt", **placeholders)
        page.mention(alt, best_lambda=best_parameter, one_se_lambda=one_se_parameter)
        if model.rule not in ("min", "one_se"):  # the chosen fit is neither of those two
            reason, lam = (
                describe_selection(page, model)[model.best],
                translate.format_parameter_at(model.best),
            )
            label, marked_roles[curve.best] = (
                translate("cross_validation.chosen", lam=lam, reason=reason),
                "ink",
            )
            rules = [rules[0]._replace(role="ink"), *rules[1:], Rule(model.best_lambda, label)]
    else:
        name, error = translate.name_with_article, translate("common.cross_validation_error")
        page.title(translate("findings.error_unselected", model=name, error=error))
        page.mention(
            translate(
                "cross_validation.alt_unselected", metric=translate.metric_name, model=name, **placeholders
            )
        )
    entries = [Entry(rule.text, rule.role, "dashed" if rule.dashed else "line") for rule in rules]
    mean_entry = Entry(translate("cross_validation.mean", **placeholders), model.name, "dot")
    text_width = sum(
        page.typeface.measure_width(entry.text) + ENTRY_MARGIN for entry in (*entries, mean_entry)
    )
    if entries and text_width > page.free.width:
        mean_entry = mean_entry._replace(
            text=translate("cross_validation.mean_briefly", name=translate.name, **placeholders)
        )
    key(page, *entries, mean_entry)
    add_legend_handles(page, [*entries, mean_entry])
    with note_fit_conditions(page, model, names_folds=False):
        _draw_curve(page, model, [rule._replace(text="") for rule in reversed(rules)], marked_roles)


def _draw_curve(page: Page, model: Tuned, rules: list[Rule], marked_roles: dict[int, str]) -> None:
    """Draw the means and error bars. `marked_roles` has the theme role of each selected fit, by index."""
    curve, role, (box,) = model.cross_validation, model.name, page.boxes((660, 340))
    x_scale = create_parameter_scale(page, model, np.append(curve.lambdas, [rule.at for rule in rules]))
    y_scale, lower, upper = _compute_error_range(ModelTranslator(page, model), model)
    has_counts = model.spec.is_sparse and not model.spec.parameter.is_integer  # k is already a count
    margins = {"top": 2 * LINE_HEIGHT + 2 if has_counts else LINE_HEIGHT / 2}
    axes = panel(page, box, x_scale, y_scale, rules=rules, name="error", margins=margins)
    if marked_roles and curve.one_se != curve.best:
        threshold = (lower if model.metric.greater_is_better else upper)[curve.best]
        x_range = curve.lambdas[[curve.best, curve.one_se]]
        axes.add_artist(mark(page, x_range, [threshold] * 2, "dashed", "ink"))
        _label_threshold(page, axes, model, x_range, threshold)
    color = page.theme.marks[role]
    if len(lower) > MAX_ERROR_BAR_COUNT:
        axes.fill_between(curve.lambdas, lower, upper, color=color, alpha=0.22, linewidth=0)
    else:
        error_bars = np.stack([np.c_[curve.lambdas, lower], np.c_[curve.lambdas, upper]], axis=1)
        axes.add_artist(create_lines(error_bars, color, 1))
    marker_size = 4 if page.is_small else 5.5
    if model.spec.parameter.is_integer:  # the points are too far apart to read as a curve
        axes.add_artist(create_lines([np.c_[curve.lambdas, curve.mean]], color, 1.2))
        marker_size = 7 if len(lower) <= MAX_LARGE_MARKER_COUNT else marker_size
    axes.add_artist(mark(page, curve.lambdas, curve.mean, "dot", role, markersize=marker_size, zorder=3))
    for index, point_role in marked_roles.items():
        axes.add_artist(
            mark(page, curve.lambdas[[index]], curve.mean[[index]], "point", point_role, zorder=4)
        )
    if has_counts:
        _draw_count_axis(page, axes, curve, marked_roles)


def _label_threshold(page: Page, axes: Axes, model: Tuned, x_range: Array, threshold: float) -> None:
    """Label the one-standard-error line, if the text fits between the two rules at `x_range`."""
    text, area = ModelTranslator(page, model)("curves.limit"), page.get_data_area(axes)
    x, y = (axes.transData - axes.transAxes).transform(np.c_[x_range, [threshold] * 2]).T
    if page.typeface.measure_width(text) + 12 > np.ptp(x) * area.width:
        return
    # Error bars cross the line, so the text goes beyond the ends of those below it.
    curve, sign = model.cross_validation, -1 if model.metric.greater_is_better else 1
    ends = (axes.transData - axes.transAxes).transform(
        np.c_[curve.lambdas, curve.mean + sign * curve.standard_error]
    )
    half_width = (page.typeface.measure_width(text) / 2 + 6) / area.width
    center = x[0] + np.sign(x[1] - x[0]) * half_width
    edge = sign * np.max(sign * ends[np.abs(ends[:, 0] - center) < half_width, 1], initial=sign * y[0])
    if not 0 < edge + sign * LINE_HEIGHT / area.height < 1:
        return
    page.label(text, center, edge, on=axes, transform=axes.transAxes, ha="center", offset=(0, 10 * sign))
    if abs(edge - y[0]) * area.height > LINE_HEIGHT / 2:  # a leader, midway between two error bars
        midpoints = (ends[1:, 0] + ends[:-1, 0]) / 2
        leader_x = [midpoints[np.abs(midpoints - center).argmin()]] * 2
        style: dict[str, Any] = {"transform": axes.transAxes, "dashes": (1, 2)}
        axes.add_artist(mark(page, leader_x, [y[0], edge], "dashed", "ink", **style))


def _select_title_key(model: Tuned) -> str:
    curve = model.cross_validation
    if model.spec.is_sparse and curve.counts[curve.one_se] < curve.counts[curve.best]:
        return "fewer" if curve.counts[curve.one_se] else "none"
    if curve.one_se == curve.best:
        return "same"
    return "larger" if curve.one_se > curve.best else "smaller"


def _compute_error_range(translate: ModelTranslator, model: Tuned) -> tuple[Scale, Array, Array]:
    """Return the y scale, and the lower and upper ends of the error bars."""
    mean, standard_error = model.cross_validation.mean, model.cross_validation.standard_error
    lower, upper, label = mean - standard_error, mean + standard_error, translate("cross_validation.axis")
    if model.metric.greater_is_better:
        return span([lower, upper], label), lower, upper
    if 0 < MAX_LINEAR_RATIO * mean.min() < mean.max():
        lower = np.maximum(lower, mean / MAX_LINEAR_RATIO)
        return log_span([lower, upper], translate("cross_validation.log_axis"), pad=0.05), lower, upper
    lower = np.maximum(lower, 0)
    scale = span([lower, upper], label)
    return replace(scale, low=max(scale.low, 0)), lower, upper


def _draw_count_axis(page: Page, axes: Axes, curve: CrossValidation, roles: dict[int, str]) -> None:
    """Label the top edge with non-zero counts: the two selected fits first, then all that do not overlap."""
    style: dict[str, Any] = {"on": axes, "ha": "center", "va": "bottom", "zorder": -1}
    page.label(
        page.say("curves.count"), 0.5, 1, transform=axes.transAxes, offset=(0, LINE_HEIGHT + 4), **style
    )
    transform, labels = axes.get_xaxis_transform(), {}
    for index in (*reversed(roles), len(curve.counts) - 1, *range(len(curve.counts))):
        if index not in labels:
            style |= {"role": roles.get(index, "muted"), "bold": index in roles, "offset": (0, 4)}
            labels[index] = page.label(
                str(curve.counts[index]), curve.lambdas[index], 1, transform=transform, **style
            )
    ticks = page.add_artist(create_lines([], page.theme.marks["muted"]), on=axes)
    label_width = page.typeface.measure_width(str(curve.counts.max()), bold=True) + 3

    def select_labels(area: Box) -> None:
        positions = (transform - page.layout_transform).transform(np.c_[curve.lambdas, curve.mean])[:, 0]
        tick_positions: list[float] = []
        for index, label in labels.items():
            x, min_distance = positions[index], label_width + (0 if index in roles else 16)
            is_clear = all(abs(x - other_x) >= min_distance for other_x in tick_positions)
            label.set_visible(is_clear and area.left <= x <= area.right)
            if label.get_visible():
                tick_positions.append(x)
        ticks.set_segments(
            [area.corners[2:], *([(x, area.top), (x, area.top + 3.5)] for x in tick_positions)]
        )

    page.on_layout(axes, select_labels)
