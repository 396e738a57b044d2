"""A direction turns: variance peaks at the first principal component, and covariance with y at PLS's."""

from dataclasses import replace

import numpy as np

from shrinkage.kit import (
    LINE_HEIGHT,
    Box,
    Entry,
    Page,
    Readout,
    Rule,
    Scale,
    Sweep,
    Wish,
    add_reference_line,
    align_panels,
    format_feature_list,
    format_feature_name,
    format_percentage,
    key,
    mark,
    panel,
    sample_rows,
    span,
)
from shrinkage.models import Indices, PairProjections, compute_pair_projections, select_projection_pair

GROUPS = "selection"
MAX_SHOWN_ROWS = 120
MIN_DISTINCT_ANGLE = 1  # degrees
MIN_LABELED_ANGLE = 10  # degrees; a smaller angle has no space for its label


def sweep(page: Page) -> Sweep:
    """Draw two features' rows projected on each direction, beside the projection's two statistics."""
    say, data = page.say, page.study.context.split.training_data
    pair = select_projection_pair(data)
    projections = compute_pair_projections(data.problem, pair, page.study.points)
    angles, peaks = projections.angles, [projections.component_index, projections.pls_index]
    difference = abs(np.ptp(angles[peaks]))
    title_key = "title" if difference >= MIN_DISTINCT_ANGLE else "title_same"
    page.title(say(f"principal_components.{title_key}", angle=say.fixed(difference, 0)))
    angle_texts = [say("principal_components.angle", angle=say.fixed(round(angle), 0)) for angle in angles]
    value_texts = [
        say("principal_components.values", variance=say.number(variance), covariance=say.number(covariance))
        for variance, covariance in zip(projections.variances, projections.covariances, strict=True)
    ]
    Readout(page, angle_texts, value_texts)
    plane_box, curve_box = page.boxes(Wish(350, 330, 150, 150), Wish(310, 290, 150, 190))
    _draw_rows(page, plane_box, pair, projections)
    _draw_statistics(page, curve_box, projections)

    component, pls = (say.fixed(round(angle), 0) for angle in angles[peaks])
    names = {"pair": format_feature_list(page, pair.tolist()), "target": page.target_name}
    percentage = format_percentage(page, projections.explained_fraction)
    page.mention(
        say("principal_components.alt", component=component, pls=pls, share=percentage, **names),
        pair=[page.table.features[j] for j in pair],
        angles=angles,
        variances=projections.variances,
        covariances=projections.covariances,
        component_angle=angles[peaks[0]],
        pls_angle=angles[peaks[1]],
    )
    captions = [say("common.colon").join(texts) for texts in zip(angle_texts, value_texts, strict=True)]
    return Sweep(page.show, captions, peaks[0], peaks)


def _draw_rows(page: Page, box: Box, pair: Indices, projections: PairProjections) -> None:
    say, train = page.say, page.study.train
    shown = sample_rows(len(train), MAX_SHOWN_ROWS)
    columns = train.columns(pair.tolist())
    center = np.average(columns, axis=0, weights=train.sample_weight)
    points, is_high = columns[shown], train.y[shown] > np.average(train.y, weights=train.sample_weight)
    target = page.typeface.shorten_text(page.target_name, 0.4 * box.width)
    low, high = say("principal_components.low"), say("principal_components.high", target=target)
    if page.study.family == "binomial":
        low, high = (page.typeface.shorten_text(name, 0.4 * box.width) for name in page.class_names)
    box = key(page, Entry(high, "series2", "dot"), Entry(low, "muted", "ring"), box=box)
    middle, radius = (points.min(axis=0) + points.max(axis=0)) / 2, 0.66 * float(np.ptp(points, axis=0).max())
    labels = [format_feature_name(page, j, 130) for j in pair.tolist()]
    if page.study.is_standardized:
        labels = [say("principal_components.standardized", name=name) for name in labels]
    x, y = (
        span([value - radius, value + radius], label, pad=0)
        for value, label in zip(middle, labels, strict=True)
    )
    axes = panel(page, box, x, y, equal=True, name="scatter")
    axes.add_artist(
        mark(page, points[is_high, 0], points[is_high, 1], "dot", "series2", markersize=4.8, zorder=3)
    )
    axes.add_artist(
        mark(
            page,
            points[~is_high, 0],
            points[~is_high, 1],
            "ring",
            "muted",
            markersize=4.5,
            markeredgewidth=1,
            zorder=3,
        )
    )
    radians = np.radians(projections.angles)
    directions = np.c_[np.cos(radians), np.sin(radians)]
    ends = center + 3 * radius * directions[:, None] * [[-1], [1]]
    # Each label is at the farther end of its line, on the side away from the other line.
    side = 1 if projections.component_index >= projections.pls_index else -1
    outward = 1 if directions[projections.component_index] @ (middle - center) >= 0 else -1
    anchor_distances = []
    for role, index, sign in (
        ("pcr", projections.component_index, side),
        ("pls", projections.pls_index, -side),
    ):
        axes.add_artist(
            mark(
                page,
                ends[index, :, 0],
                ends[index, :, 1],
                "line",
                role,
                linewidth=2.8,
                linestyle="solid",
                zorder=2.5,
            )
        )
        distances = np.linspace(0, 3 * radius, 200)
        ray = center + outward * np.outer(distances, directions[index])
        anchor_index = np.flatnonzero(np.abs(ray - middle).max(axis=1) < 0.84 * radius).max(initial=0)
        anchor_distances.append(distances[anchor_index])
        offset = tuple(sign * outward * directions[index] @ [[0, 1], [-1, 0]] * (20, 12))
        text = say(f"principal_components.{role}")
        page.label(
            text, *ray[anchor_index], on=axes, role=role, bold=True, halo=True, ha="center", offset=offset
        )
    arc_angles = np.linspace(radians[projections.component_index], radians[projections.pls_index], 31)
    if (difference := np.degrees(np.ptp(arc_angles))) >= MIN_DISTINCT_ANGLE:
        arc_directions = outward * np.c_[np.cos(arc_angles), np.sin(arc_angles)]
        arc = center + 0.95 * min(anchor_distances) * arc_directions
        axes.add_artist(mark(page, arc[:, 0], arc[:, 1], "line", "ink", linewidth=1.4, zorder=2, gid="angle"))
        if difference >= MIN_LABELED_ANGLE:
            text, offset = f"{say.fixed(difference, 0)}°", tuple(arc_directions[15] * (16, 13))
            page.label(text, *arc[15], on=axes, bold=True, halo=True, ha="center", offset=offset)
    residuals = mark(
        page, [], [], "line", "muted", color=page.theme.faint, linewidth=0.4, zorder=1, gid="projections"
    )
    direction_line = mark(page, [], [], "line", "ink", linewidth=1.4, zorder=2, gid="direction")
    axes.add_artist(residuals)
    axes.add_artist(direction_line)

    def show_direction(index: int) -> None:
        projected = center + np.outer((points - center) @ directions[index], directions[index])
        residuals.set_data(*np.hstack([points, projected, np.full_like(points, np.nan)]).reshape(-1, 2).T)
        direction_line.set_data(*ends[index].T)

    page.follow(show_direction)


def _draw_statistics(page: Page, box: Box, projections: PairProjections) -> None:
    say, angles = page.say, projections.angles
    step = 90 if page.is_small else 45
    ticks = {
        float(t): f"{say.fixed(t, 0)}°" for t in range(-90, 271, step) if angles[0] - 1 < t < angles[-1] + 1
    }
    x = Scale(angles[0] - 4, angles[-1] + 10, say("principal_components.direction"), ticks=ticks)
    statistics = {
        "variance": (projections.variances, projections.component_index, "pcr"),
        "covariance": (projections.covariances, projections.pls_index, "pls"),
    }
    peaks, cursors = {role: peak for _, peak, role in statistics.values()}, []
    upper_box, lower_box = box.rows(box.height / 2 - LINE_HEIGHT, box.height / 2 + LINE_HEIGHT, gap=6)
    layouts = [(upper_box, replace(x, label="", ticks=dict.fromkeys(ticks, ""))), (lower_box, x)]
    if len(visible := {name: item for name, item in statistics.items() if not page.is_hidden(name)}) == 1:
        statistics, layouts = visible, [(box, x)]
    for (name, (values, peak, role)), (panel_box, x_scale) in zip(statistics.items(), layouts, strict=True):
        heading, y = say(f"principal_components.{name}"), Scale(0, 1.12 * values.max())
        rules = [Rule(angles[index], role=rule_role) for rule_role, index in peaks.items()]
        axes = panel(page, panel_box, x_scale, y, heading=heading, rules=rules, name=name)
        axes.add_artist(mark(page, angles, values, "line", role, linestyle="solid", zorder=3))
        axes.add_artist(mark(page, angles[[peak]], values[[peak]], "point", role, zorder=4))
        cursors.append(
            add_reference_line(page, axes, x=0, shape="line", role="ink", linewidth=0.8, zorder=0.5)
        )
        page.tracks.append((axes, angles))
        for label_role, index in peaks.items():
            is_left = label_role == min(peaks, key=peaks.__getitem__) and angles[index] > angles[0] + 30
            ha, dx = ("right", -4) if is_left or angles[index] > angles[-1] - 20 else ("left", 4)
            text = say(f"principal_components.{label_role}")
            page.label(
                text,
                angles[index],
                0,
                on=axes,
                role=label_role,
                bold=True,
                halo=True,
                ha=ha,
                va="bottom",
                offset=(dx, 2),
            )

    def show_direction(index: int) -> None:
        for cursor in cursors:
            cursor.set_xdata(angles[[index, index]])

    page.follow(show_direction)
    align_panels([page.axes[name] for name in statistics], "left")
