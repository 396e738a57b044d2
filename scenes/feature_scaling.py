"""Rescaling one feature changes an unscaled lasso's support; standard or robust scaling prevents it."""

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
    add_reference_line,
    add_row_labels,
    fill,
    format_feature_list,
    format_feature_name,
    key,
    mark,
    panel,
    span,
    tag,
)
from shrinkage.models import Array, Study, simulate_unit_change
from shrinkage.panels import note_fit_conditions
from shrinkage.requirements import require_chosen_fit

GROUPS = "tutorial"
UNIT_FACTOR = 10_000
SCALERS = "none", "standard", "robust"
MAX_ROW_COUNT, MIN_ROW_HEIGHT, PANEL_GAP = 7, 17, 14
BEFORE_ALPHA = 0.35


def still(page: Page) -> None:
    """Draw the lasso's coefficients under each scaler, before and after one feature is rescaled."""
    say, study = page.say, page.study
    require_chosen_fit(study.lasso)
    if not study.is_standardized:  # the experiment starts from a common scale, which an external fit may lack
        study = Study(
            study.train.X,
            study.train.y,
            split=(1, 0, 0),
            seed=study.seed,
            family=study.family,
            sample_weight=study.train.sample_weight,
            penalty_factor=study.data.penalty_factor,
        )
    change = simulate_unit_change(study, UNIT_FACTOR)
    name, coefficients = format_feature_name(page, change.feature), change.coefficients
    page.title(
        say("scaling.shrinks" if coefficients["none"][1, change.feature] else "scaling.drops", name=name)
    )
    sentences = [say("scaling.story", name=name, factor=UNIT_FACTOR, lam=say.number(change.lam))]
    candidate_count = len(change.fitted_features) + change.duplicate_count
    if candidate_count < len(page.names):
        sentences.append(say("scaling.used", n=candidate_count))
    if change.duplicate_count:
        sentences.append(say("scaling.copies", n=change.duplicate_count))
    description = say("common.space").join(sentences)
    outcomes = {scaler: _describe_change(page, *coefficients[scaler]) for scaler in SCALERS}
    key(
        page,
        Entry(say("scaling.before_briefly"), "lasso", "shade", BEFORE_ALPHA),
        Entry(say("scaling.after", name=name, factor=UNIT_FACTOR), "lasso", "bar"),
        None if page.is_small else Entry(say("common.exactly_zero"), "zero", "ring"),
    )
    magnitudes = np.abs(list(coefficients.values())).max(axis=(0, 1))
    ranking = sorted((j for j in change.fitted_features if magnitudes[j]), key=lambda j: -magnitudes[j])
    ranking = list(dict.fromkeys([change.feature, *page.highlighted, *ranking]))
    with note_fit_conditions(page, page.study.lasso):
        shown = _draw_panels(page, coefficients, ranking, outcomes, change.lam)
    clauses = [say(f"scaling.{scaler}", outcome=outcomes[scaler]) for scaler in SCALERS]
    page.mention(
        say("scaling.alt_panels", story=description, outcomes=say("common.semicolon").join(clauses)),
        feature=page.table.features[change.feature],
        factor=UNIT_FACTOR,
        lam=change.lam,
        shown=[page.table.features[j] for j in shown],
        coefficients={
            scaler: {"before": w[0, shown], "after": w[1, shown]} for scaler, w in coefficients.items()
        },
    )


def _draw_panels(
    page: Page, coefficients: dict[str, Array], ranking: list[int], outcomes: dict[str, str], lam: float
) -> list[int]:
    """Draw a panel per scaler on one scale, with the rescaled feature first. Return the features drawn."""
    say, measure_width = page.say, page.typeface.measure_width
    (box,) = page.boxes((660, 560 if page.settings.narrow else 300))
    footer, is_stacked = box.take_bottom(LINE_HEIGHT + 2), box.height > box.width
    max_height = box.height / (3 if is_stacked else 1) - 3.5 * LINE_HEIGHT
    shown = ranking[: int(np.clip(max_height / MIN_ROW_HEIGHT, 1, MAX_ROW_COUNT))]
    note = say("scaling.footer", n=len(shown), total=len(page.names), lam=say.number(lam))
    page.label(note, footer.left, footer.bottom, role="muted", va="bottom")
    names = page.typeface.fit_names([page.names[j] for j in shown], min(0.4 * box.width, 165))
    name_width = max(map(measure_width, names)) + 8
    boxes = (
        box.rows(1, 1, 1, gap=4) if is_stacked else box.inset(left=name_width).columns(1, 1, 1, gap=PANEL_GAP)
    )
    width = boxes[0].width - is_stacked * name_width
    headings, is_bold = _format_headings(page, outcomes, width)
    x_label = ModelTranslator(page, page.study.lasso).format_coefficient_label()
    x = span(
        [w[:, shown] for w in coefficients.values()], x_label * (measure_width(x_label) < width), zero=True
    )
    for index, (scaler, heading, cell) in enumerate(zip(SCALERS, headings, boxes, strict=True)):
        has_names = is_stacked or index == 0
        y, margins = Scale(len(shown) - 0.5, -0.5, ticks=(), line=False), {"top": LINE_HEIGHT + 2.0}
        margins["left"] = has_names * name_width
        axes = panel(
            page, replace(cell, left=box.left) if has_names else cell, x, y, margins=margins, name=scaler
        )
        page.label(heading, 0, 1, on=axes, transform=axes.transAxes, bold=is_bold, va="bottom", offset=(0, 3))
        if has_names:
            add_row_labels(page, axes, names, 6, features=shown, ha="right")[0].set_fontweight("bold")
        _draw_paired_bars(page, axes, coefficients[scaler][:, shown], shown)
    return shown


def _format_headings(page: Page, outcomes: dict[str, str], max_width: float) -> tuple[list[str], bool]:
    """Return the fullest headings that all fit in `max_width`, and whether they fit in bold."""
    say, same = page.say, page.say("scaling.same")
    suffixes = {scaler: say("common.colon") + same if outcomes[scaler] == same else "" for scaler in SCALERS}
    candidates = [
        [say(f"scaling.{scaler}_{form}") + has_suffix * suffixes[scaler] for scaler in SCALERS]
        for has_suffix in (True, False)
        for form in ("heading", "briefly")
    ]
    for headings in candidates:
        if max(page.typeface.measure_width(text, bold=True) for text in headings) <= max_width:
            return headings, True
    return candidates[-1], False


def _draw_paired_bars(page: Page, axes: Axes, coefficients: Array, features: list[int]) -> None:
    """Draw the rows of `coefficients`, before and after, and label a first feature that is dropped."""
    before, after = coefficients
    thickness = min(0.38, 16 * len(features) / page.get_data_area(axes).height)
    styles = {"before": {"alpha": BEFORE_ALPHA, "hatch": None}, "after": {}}
    for (gid, style), w, top in zip(styles.items(), coefficients, (-thickness, 0), strict=True):
        bars = [Box(0, row + top, value, row + top + thickness).corners for row, value in enumerate(w)]
        axes.add_artist(tag(fill(page, bars, "lasso", gid=gid, **style), features, w))
    add_reference_line(page, axes, x=0, shape="line", role="muted", linewidth=0.75)
    zero_rows = np.flatnonzero(after == 0)
    axes.add_artist(mark(page, 0 * zero_rows, zero_rows + thickness / 2, "ring", "zero", zorder=4))
    if after[0] == 0 != before[0]:
        ha, dx = ("left", 9) if before[0] > 0 else ("right", -9)
        page.label(
            page.say("lasso_pull.inactive"),
            0,
            0,
            on=axes,
            bold=True,
            halo=True,
            ha=ha,
            va="top",
            offset=(dx, -1),
        )


def _describe_change(page: Page, before: Array, after: Array) -> str:
    """Describe how the coefficients `after` differ from `before`."""
    say = page.say
    if np.abs(after - before).max() <= 1e-6 * np.abs(before).max():
        return say("scaling.same")
    masks = {"loses": (before != 0) & (after == 0), "gains": (before == 0) & (after != 0)}
    clauses = []
    for verb, mask in masks.items():
        if features := np.flatnonzero(mask).tolist():
            names = (
                format_feature_list(page, features)
                if len(features) == 1
                else say("common.features", n=len(features))
            )
            clauses.append(say(f"scaling.{verb}", names=names))
    return say.join_items(clauses) or say("scaling.moves")
