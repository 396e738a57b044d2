"""The lasso's trace beside the elastic net's, in which correlated features converge and exit together."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import (
    LINE_HEIGHT,
    Box,
    Entry,
    ModelTranslator,
    Page,
    Scale,
    Sweep,
    Traces,
    ZeroMarks,
    align_panels,
    along,
    draw_corner_legend,
    format_compact,
    format_feature_list,
    key,
    span,
)
from shrinkage.models import Array, Tuned, UnselectedModel, find_correlated_groups, is_eliminated_jointly
from shrinkage.panels import note_fit_conditions

GROUPS = "elastic_net"
DATA = "grouped"
MIN_CORRELATION = 0.4  # below this |r|, features are only weakly correlated, as in `collinearity`
MAX_SPREAD_RATIO = 0.75  # elastic net / lasso, for a group to count as treated more alike
MAX_RANGE_RATIO = 4  # lasso / elastic net, above which a shared y axis flattens the elastic net's lines
MIN_FULLY_LABELLED_HEIGHT = 270  # with less free height, only the first panel has feature labels


def sweep(page: Page) -> Sweep:
    say, study = page.say, page.study
    elastic_net = UnselectedModel(study.elastic_net, study.elastic_net.lambdas)
    # Both paths have the same L1 term, so only the L2 term differs.
    lasso = UnselectedModel(study.lasso, elastic_net.l1_ratio * elastic_net.lambdas)
    # Features that exit in the first half of the path are too small to see.
    late_coefficients = elastic_net.coefficients[len(elastic_net.lambdas) // 2 :]
    groups = find_correlated_groups(
        study.problem, [column for column, _ in page.table.origins], late_coefficients
    )
    is_correlated = min(groups.values()) >= MIN_CORRELATION
    is_grouped = is_correlated and all(
        is_eliminated_jointly(elastic_net.path, lasso.path, group) for group in groups
    )
    is_closer = is_correlated and all(
        (
            _compute_spreads(page, elastic_net, group)
            < MAX_SPREAD_RATIO * _compute_spreads(page, lasso, group)
        ).any()
        for group in groups
    )
    page.title(
        say("elastic_net_trace.title" + ("_together" if is_grouped else "_closer" if is_closer else ""))
    )

    lower_bounds = {group: say.fixed(np.floor(100 * r) / 100, 2) for group, r in sorted(groups.items())}
    group_labels = [
        say("elastic_net_trace.tie", names=format_feature_list(page, group), r=r)
        for group, r in lower_bounds.items()
    ]
    summary_label = say("elastic_net_trace.ties", r=lower_bounds[min(groups, key=groups.__getitem__)])
    ratio_label = say("elastic_net_trace.ratio", r=say.localize_number(format_compact(elastic_net.l1_ratio)))
    is_tall = page.available_height >= MIN_FULLY_LABELLED_HEIGHT
    # A group has one color, and its members differ in their dashes.
    grouped_features = [feature for group in groups for feature in group]
    members = [*lower_bounds, *([feature] for feature in page.highlighted if feature not in grouped_features)]
    roles = [page.theme.series[index % len(page.theme.series)] for index in range(len(members))]
    styles = {
        feature: (role, index)
        for role, group in zip(roles, members, strict=True)
        for index, feature in enumerate(group)
    }
    if page.highlighted:
        styles = {
            feature: style if feature in page.highlighted else ("muted", 0)
            for feature, style in styles.items()
        }
        roles = [
            role if set(group) & set(page.highlighted) else "muted"
            for role, group in zip(roles, members, strict=True)
        ]
    entries = map(Entry, group_labels, roles) if is_tall else [Entry(summary_label)]
    key(page, *entries, Entry(ratio_label, "elastic_net"))

    y_scale = span([lasso.coefficients, elastic_net.coefficients], zero=True, pad=0.04)
    separate_scale = span(elastic_net.coefficients, zero=True, pad=0.04)
    is_magnified = MAX_RANGE_RATIO * (separate_scale.high - separate_scale.low) < y_scale.high - y_scale.low
    with note_fit_conditions(page, elastic_net, names_folds=False):
        lasso_box, elastic_net_box = page.boxes((330 if is_tall else 460, 290), (330, 290))
    lasso_axes = _draw_trace(page, lasso_box, lasso, styles, y_scale, "lasso_trace", labelled=True)
    y_scale = separate_scale if is_magnified else y_scale
    axes = _draw_trace(page, elastic_net_box, elastic_net, styles, y_scale, "trace", is_tall, is_magnified)
    if not is_magnified:
        axes.sharey(lasso_axes)
    if elastic_net.events:  # in the row of the x label
        left = page.get_data_area(axes).centre[0] + page.typeface.measure_width(axes.get_xlabel()) / 2 + 10
        row = replace(elastic_net_box, left=left, top=elastic_net_box.bottom + LINE_HEIGHT - 3)
        draw_corner_legend(page, row, Entry(say("traces.ring"), "zero", "ring"))
    if lasso_box.top == elastic_net_box.top:
        align_panels([lasso_axes, page.axes["trace"]], "top", "bottom")

    alt_key = "elastic_net_trace.alt" if is_correlated else "elastic_net_trace.alt_weak"
    page.mention(
        say(alt_key, ties=say("common.semicolon").join([*group_labels, ratio_label])),
        groups=[[page.table.features[feature] for feature in group] for group in groups],
        correlations=list(groups.values()),
        l1_ratio=elastic_net.l1_ratio,
        lasso_lambdas=lasso.lambdas,
        lasso_coefficients=lasso.coefficients,
    )
    return replace(along(page, elastic_net, shown=grouped_features), poster=len(elastic_net.lambdas) - 1)


def _compute_spreads(page: Page, model: Tuned, group: tuple[int, ...]) -> Array:
    """Return the range of a group's coefficients relative to their size, and that of its exit indices."""
    columns = page.study.train.columns(group)
    signs = np.sign((columns - columns.mean(axis=0)).T @ columns[:, 0])  # flips anticorrelated members
    coefficients = signs * model.coefficients[:, list(group)]
    exit_indices = (coefficients[::-1] != 0).argmax(axis=0)
    size = np.abs(coefficients).max(axis=1).sum() or 1
    return np.array([np.ptp(coefficients, axis=1).sum() / size, np.ptp(exit_indices)])


def _draw_trace(
    page: Page,
    box: Box,
    model: Tuned,
    styles: dict[int, tuple[str, int]],
    y_scale: Scale,
    name: str,
    labelled: bool,
    is_magnified: bool = False,
) -> Axes:
    """Draw one panel. Its heading is on the same line as the y label if both fit."""
    translate, top = ModelTranslator(page, model), box.top - 2
    # The last frame is the poster, which shows the whole path and no single λ.
    labels = translate.format_parameter_labels()[:-1]
    headings = [*(translate.name + translate("common.colon") + text for text in labels), translate.name]
    heading_width = max(page.typeface.measure_width(heading, bold=True) for heading in headings)
    y_label = translate.format_coefficient_label()
    if is_magnified:
        y_label = translate("elastic_net_trace.magnified", label=y_label)
    y_label_width = page.typeface.measure_width(y_label + " (×10⁻³)")
    left = min(box.left, box.right - heading_width)
    if heading_width + y_label_width > box.width or page.settings.axis != "lambda" or not labelled:
        box = box.inset(top=LINE_HEIGHT)
    features = list(styles)[: max(int(box.height / LINE_HEIGHT) - 3, 2)]
    line_styles = [styles[feature] for feature in features]
    traces = Traces(
        page, box, model, features, labelled, styles=line_styles, y_scale=y_scale, name=name, heading=y_label
    )
    ZeroMarks(page, traces, model.events)
    label = page.label(
        "", left, top, on=traces.axes, transform=page.layout_transform, role=model.name, bold=True, va="top"
    )
    page.follow(lambda fit_index: label.set_text(headings[fit_index]))
    return traces.axes
