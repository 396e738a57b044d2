"""Every coefficient of a wide table: the lasso's are sparse, and ridge's are dense."""

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import (
    Entry,
    Groups,
    Page,
    Scale,
    Series,
    create_lines,
    format_compact,
    format_poster_parameter,
    get_bar_order,
    key,
    lambda_is,
    mark,
    panel,
    select_poster_index,
    span,
)
from shrinkage.models import Array, Study, wide
from shrinkage.panels import note_fit_conditions
from shrinkage.requirements import list_fit_options, require_chosen_fit

GROUPS = "tutorial"
DATA = "wide"
TUTORIAL_LAMBDAS = {"lasso": 0.1, "ridge": 1.0}
MAX_LABELED_BARS, MAX_STEMS, MAX_STEM_MARKERS = 24, 1000, 120


def still(page: Page) -> None:
    """Draw both models' coefficients on one scale: as bars for a few features, otherwise as stems."""
    say, study, dataset, truth = page.say, page.study, wide(), None
    # TUTORIAL_LAMBDAS are specific to the `wide` dataset. For other tables, held-out error selects λ.
    if study.X.shape == dataset.X.shape and np.array_equal(study.y, dataset.y) and not list_fit_options(page):
        study, lambdas = Study(dataset.X, dataset.y, split=(100, 0, 0)), TUTORIAL_LAMBDAS
        page.facts["rows"] = {"train": len(study.train), "validation": 0, "test": 0, "skipped": 0}
        truth = dataset.truth * study.scaling.scale
        coefficients = {name: study.get_model(name).at(lam).coefficients for name, lam in lambdas.items()}
        lambda_texts = {
            name: say("common.lambda_is", lam=say.localize_number(format_compact(lam)))
            for name, lam in lambdas.items()
        }
    else:
        models = study.lasso, study.ridge
        require_chosen_fit(*models)
        lambdas = {model.name: float(model.lambdas[select_poster_index(model)]) for model in models}
        coefficients = {model.name: model.coefficients[select_poster_index(model)] for model in models}
        lambda_texts = {model.name: format_poster_parameter(page, model) for model in models}
    counts = {name: int(np.count_nonzero(w)) for name, w in coefficients.items()}
    feature_count, title_key = len(page.names), "some"
    if counts["ridge"] == feature_count:
        title_key = "both_all" if counts["lasso"] == feature_count else "ridge_all"
    page.title(say(f"lasso_vs_ridge.{title_key}", n=feature_count, **counts))
    labels = {
        name: say("lasso_vs_ridge.panel", model=say(f"common.{name}"), at=text)
        for name, text in lambda_texts.items()
    }
    if feature_count <= MAX_LABELED_BARS:
        order = "ridge", "lasso"
        if page.is_small:  # omit the selection rule, so that the legend has one line
            at = {name: lambda_is(page, lam) for name, lam in lambdas.items()}
            labels = {
                name: say("lasso_vs_ridge.panel", model=say(f"common.{name}"), at=at[name]) for name in order
            }
        has_zero_entry = counts["lasso"] < feature_count and not page.is_small
        zero_entry = Entry(say("common.exactly_zero"), "zero", "ring") if has_zero_entry else None
        key(page, *(Entry(labels[name], name, "bar") for name in order), zero_entry)
        series = [Series(say(f"common.{name}"), name, coefficients[name]) for name in order]
        with note_fit_conditions(page, study.lasso):
            bar_order = get_bar_order(page, study.lasso, select_poster_index(study.lasso), False)
            Groups(page, None, series, order=bar_order if page.settings.sort else None)
    else:
        truth_entry = None if truth is None else Entry(say("lasso_vs_ridge.truth"), "truth", "diamond")
        key(page, truth_entry, Entry(say("common.exactly_zero"), "zero", "line"))
        y = span([*coefficients.values(), *([] if truth is None else [truth])], zero=True, pad=0.09)
        with page.suspend_fit_tracking(), note_fit_conditions(page, study.lasso):
            boxes, x_labels = page.boxes((2000, 170), (2000, 188)), ("", say("lasso_vs_ridge.index"))
        for box, x_label, name in zip(boxes, x_labels, coefficients, strict=True):
            x = Scale(1 - feature_count / 100, 1.01 * feature_count, x_label, whole=True)
            heading = labels[name]
            if not page.is_small:
                heading += say("common.colon") + say("common.non_zero", n=counts[name], total=feature_count)
            axes = panel(page, box, x, y, heading=heading, name=name)
            _draw_stems(page, axes, coefficients[name], name)
            if truth is not None:
                support = np.flatnonzero(truth)
                axes.add_artist(mark(page, support + 1, truth[support], "diamond", "truth", zorder=5))
    placeholders = {name: say.number(lam) for name, lam in lambdas.items()}
    alt = say("lasso_vs_ridge.alt", n=len(study.train), **placeholders)
    page.mention(alt, lambdas=lambdas, non_zero=counts, rows_fitted=len(study.train))


def _draw_stems(page: Page, axes: Axes, w: Array, role: str) -> None:
    """Draw a stem per coefficient or, above `MAX_STEMS`, one that spans each bin's minimum and maximum."""
    support, colors = np.flatnonzero(w), page.theme.marks
    bin_starts = np.unique(np.linspace(0, len(w), MAX_STEMS, endpoint=False).astype(int))
    low, high = np.minimum.reduceat(w, bin_starts).clip(max=0), np.maximum.reduceat(w, bin_starts).clip(0)
    stems = np.stack([np.c_[bin_starts + 1, low], np.c_[bin_starts + 1, high]], axis=1)[low < high]
    has_markers = len(support) <= MAX_STEM_MARKERS
    line_width = 1.6 if has_markers else max(page.width / len(w), 0.6)
    axes.add_artist(create_lines(stems, colors[role], line_width, snap=False))
    if has_markers:
        axes.add_artist(mark(page, support + 1, w[support], "dot", role, markersize=4, zorder=4))
    zero_run_bounds = np.flatnonzero(np.diff(np.r_[False, low == high, False])).reshape(-1, 2)
    zero_run_x = np.r_[bin_starts, len(w)][zero_run_bounds] + 0.5
    axes.add_artist(
        create_lines(np.stack([zero_run_x, 0 * zero_run_x], axis=2), colors["zero"], 2.4, zorder=3)
    )
