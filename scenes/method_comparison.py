"""Each method's cross-validated error against its complexity, on one scale, with its choice's test error."""

from typing import Any

import numpy as np

from shrinkage.kit import (
    Box,
    Entry,
    ModelTranslator,
    Page,
    Scale,
    add_reference_line,
    axis_unit,
    fill,
    key,
    mark,
    span,
)
from shrinkage.models import ComplexityCurve, UnavailableError, compute_complexity_curve
from shrinkage.panels import GridCell, create_panel_grid

GROUPS = "selection"
# Without --methods, the first six of these that support the table are compared.
DEFAULT_METHODS = "ridge lasso best_subset forward_stepwise pcr pls elastic_net adaptive_lasso relaxed_lasso"
DEFAULT_METHOD_COUNT = 6
MAX_STANDARD_ERRORS = 14  # the y range, so that the band of one standard error is visible
BAND_ALPHA = 0.25


def still(page: Page) -> None:
    """Draw a panel per method, with the best score of all and a band of one standard error in every panel."""
    say, curves = page.say, _compute_curves(page)
    translators = {name: ModelTranslator(page, page.study.get_model(name)) for name in curves}
    translate, metric = next(iter(translators.values())), page.study.context.metric
    optima = {name: curve.validation.mean[curve.validation.best] for name, curve in curves.items()}
    losses = metric.to_losses(np.array(list(optima.values())))
    winner = list(curves)[int(losses.argmin())]
    best_curve = curves[winner].validation
    standard_error = best_curve.standard_error[best_curve.best]
    is_close = dict(zip(curves, losses <= losses.min() + standard_error, strict=True))
    close_count = int(sum(is_close.values()))
    band = optima[winner] + np.array([0, -standard_error if metric.greater_is_better else standard_error])
    title_key = "title_one" if len(curves) == 1 else "title_all" if close_count == len(curves) else "title"
    title_key = "title_clear" if close_count == 1 < len(curves) else title_key
    values = {"name": translators[winner].name_with_article, "n": close_count, "total": len(curves)}
    page.title(say(f"method_comparison.{title_key}", **values))

    # The scale ends at the fits of complexity 1, so that empty and overfitted ones do not flatten the curves.
    simplest_scores = np.array([np.interp(1, *curve.envelope) for curve in curves.values()])
    max_distance = MAX_STANDARD_ERRORS * standard_error or np.inf
    simplest_scores = simplest_scores.clip(band[0] - max_distance, band[0] + max_distance)
    shown_scores = [*optima.values(), *band, *simplest_scores]
    shown_scores += [c.validation.mean[c.chosen_index] for c in curves.values() if c.chosen_index is not None]
    unit, suffix = axis_unit(shown_scores)
    has_choice = any(curve.chosen_index is not None for curve in curves.values()) and not page.is_hidden(
        "choice"
    )
    has_test = has_choice and any(curve.test_score is not None for curve in curves.values())
    choice_text = say("method_comparison.chosen")
    if has_test and not page.is_small:
        choice_text = say("method_comparison.chosen_test", metric=translate.metric_name) + suffix
    if has_choice:  # the best score and its band also reveal the choice
        key(
            page,
            Entry(choice_text, "chosen", "point"),
            Entry(say("method_comparison.best"), "muted", "dashed"),
            Entry(say("method_comparison.band"), "muted", "shade", BAND_ALPHA),
        )
    max_complexity = max(curve.complexities.max() for curve in curves.values())
    x, y = (
        Scale(-0.03 * max_complexity, 1.04 * max_complexity, whole=True),
        span(np.divide(shown_scores, unit), pad=0.1),
    )
    cells = [GridCell(name, translators[name].name, x, y, name) for name in curves]
    y_label = say("method_comparison.y", metric=translate.metric_name) + suffix
    for name, (axes, _) in create_panel_grid(page, cells, say("method_comparison.x"), y_label).items():
        curve = curves[name]
        complexities, scores = curve.envelope
        if has_choice:
            add_reference_line(page, axes, y=optima[winner] / unit)
            corners = Box(0, band[0] / unit, 1, band[1] / unit).corners
            shading = fill(page, [corners], "muted", alpha=BAND_ALPHA, hatch=None, zorder=0.5, gid="band")
            axes.add_artist(shading).set_transform(axes.get_yaxis_transform())
        axes.add_artist(mark(page, complexities, scores / unit, "line", name, linestyle="solid", gid=name))
        # The notes are on the left if the curve enters the y range in the right half.
        middle_score = np.interp(0.45 * max_complexity, complexities, scores) / unit
        label_x, ha = (1, "right") if y.low <= middle_score <= y.high else (0.03, "left")
        style: dict[str, Any] = {"on": axes, "transform": axes.transAxes, "halo": True, "ha": ha}
        if has_choice and is_close[name] and close_count < len(curves):
            page.label(say("method_comparison.band"), label_x, 0.45, role="muted", **style)
        if has_choice and (index := curve.chosen_index) is not None:
            point = curve.complexities[[index]], curve.validation.mean[[index]] / unit
            axes.add_artist(mark(page, *point, "point", "chosen", markersize=10.5))
            if curve.test_score is not None and not page.is_hidden("values"):
                text = say("method_comparison.test", score=say.number(curve.test_score / unit))
                label_y, va = (0.04, "bottom") if metric.greater_is_better else (1, "top")
                page.label(text, label_x, label_y, role="chosen", va=va, **style)

    items = [f"{translators[name].name} {say.number(score)}" for name, score in optima.items()]
    page.mention(
        say("method_comparison.alt", metric=translate.metric_name, scores=say.join_items(items)),
        best_method=winner,
        methods={name: _collect_facts(curve) for name, curve in curves.items()},
    )
    tests = {translators[name].name: c.test_score for name, c in curves.items() if c.test_score is not None}
    if has_test:
        scores_text = say.join_items([f"{name} {say.number(score)}" for name, score in tests.items()])
        page.mention(say("method_comparison.alt_test", scores=scores_text))


def _compute_curves(page: Page) -> dict[str, ComplexityCurve]:
    if methods := page.settings.fit.methods:
        return {name: compute_complexity_curve(page.study.get_model(name)) for name in methods}
    curves: dict[str, ComplexityCurve] = {}
    for name in DEFAULT_METHODS.split():
        try:
            if len(curves) < DEFAULT_METHOD_COUNT:
                curves[name] = compute_complexity_curve(page.study.get_model(name))
        except UnavailableError:
            if not curves:  # ridge supports every table, so the cause lies in the folds
                raise
    return curves


def _collect_facts(curve: ComplexityCurve) -> dict[str, object]:
    return {
        "parameters": curve.validation.lambdas,
        "complexities": curve.complexities,
        "scores": curve.validation.mean,
        "standard_errors": curve.validation.standard_error,
        "chosen_index": curve.chosen_index,
        "test_score": curve.test_score,
    }
