"""The elastic net's cross-validated error over λ and the L1 ratio r, with the best pair."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from shrinkage.errors import Unsuitable
from shrinkage.kit import (
    Box,
    Entry,
    ModelTranslator,
    Page,
    fill,
    format_compact,
    format_percentage,
    is_choice_shown,
    key,
    lambda_scale,
    mark,
)
from shrinkage.models import Array, Indices
from shrinkage.panels import create_row_axes, note_fit_conditions

GROUPS = "elastic_net"
BAND_LIMITS = 0.005, 0.02, 0.1, 0.5  # relative distance from the best score
BAND_OPACITIES = 1, 0.7, 0.45, 0.24, 0.08


def still(page: Page) -> None:
    model, search = page.study.elastic_net, page.study.l1_ratio_search
    translate, has_choice = ModelTranslator(page, model), is_choice_shown(page, model)
    if model.rule not in ("min", None):
        raise Unsuitable("The grid marks the best cross-validated pair, so --choose must be min or none.")
    (best_row, best_column), lambdas = search.best, search.lambdas
    best_lambda, best_score = lambdas[best_row, best_column], float(search.errors[best_row, best_column])
    excess = search.metric.to_losses(search.errors - best_score) / (abs(best_score) or 1)
    ratio_labels = [page.say.localize_number(format_compact(ratio)) for ratio in search.ratios]
    limit_labels = [format_percentage(page, limit, int(limit < 0.01)) for limit in BAND_LIMITS]
    has_lasso = search.ratios.max() == 1

    is_flat = len(excess) > 1 and excess.min(axis=1).max() <= BAND_LIMITS[0]
    boundary_keys = {0: "title_first", lambdas.shape[1] - 1: "title_last"}
    title_key = boundary_keys.get(best_column, "title_flat" if is_flat else "title")
    best_pair = {"r": ratio_labels[best_row], "lam": page.say.number(best_lambda)}
    page.title(
        translate(f"elastic_net_grid.{title_key}", **best_pair, share=limit_labels[0])
        if has_choice
        else translate("elastic_net_grid.title_unselected", metric=translate.metric_name)
    )
    band_labels = [*(f"≤{label}" for label in limit_labels), translate("elastic_net_grid.more")]
    bands = zip(band_labels, BAND_OPACITIES, strict=True)
    key(
        page,
        Entry(translate("elastic_net_grid.above", n=search.folds), "ink"),
        *(Entry(label, "elastic_net", "shade", opacity) for label, opacity in bands),
        Entry(translate("elastic_net_grid.best"), "chosen", "point") if has_choice else None,
        Entry(translate("elastic_net_grid.row_best"), "ink", "ring")
        if has_choice and not page.is_small
        else None,
    )

    edges = _compute_cell_edges(lambdas)
    row_names = [
        f"r = {label}" + (f" ({page.say('common.lasso')})" if ratio == 1 else "")
        for ratio, label in zip(search.ratios, ratio_labels, strict=True)
    ]
    with note_fit_conditions(page, model, names_folds=True):
        axes = create_row_axes(page, row_names, lambda_scale(page, edges))
    _draw_cells(page, axes, edges, np.searchsorted(BAND_LIMITS, excess))
    rows = np.arange(len(lambdas))
    if has_choice:
        axes.add_artist(
            mark(page, lambdas[rows, excess.argmin(axis=1)], rows, "ring", "ink", markeredgewidth=1)
        )
        axes.add_artist(
            mark(page, [best_lambda], [best_row], "point", "chosen", markersize=14, mew=2, gid="best")
        )
        page.facts.update(best_lambda=best_lambda, best_l1_ratio=search.ratios[best_row])

    placeholders = {"n": len(rows), "low": ratio_labels[search.ratios.argmin()], "folds": search.folds}
    alt_key = "alt"
    if not has_lasso or len(rows) == 1 or search.metric.name != "mse":
        alt_key = "alt_range"
        placeholders |= {"high": ratio_labels[search.ratios.argmax()], "metric": translate.metric_name}
    page.mention(
        translate(f"elastic_net_grid.{alt_key}", error=page.say.number(best_score, 5), **placeholders),
        least_error=best_score,
        l1_ratios=search.ratios,
        lambdas=lambdas,
        errors=search.errors,
    )


def _compute_cell_edges(lambdas: Array) -> Array:
    """Return each row's cell edges: the geometric midpoints of its grid, extrapolated at both ends."""
    padded = np.pad(np.log(lambdas), ((0, 0), (1, 1)), mode="reflect", reflect_type="odd")
    return np.asarray(np.exp((padded[:, :-1] + padded[:, 1:]) / 2))


def _draw_cells(page: Page, axes: Axes, edges: Array, band_indices: Indices) -> None:
    """Draw one rectangle for each run of adjacent λ values in the same band."""
    cells, colors = [], []
    for row, (row_edges, bands) in enumerate(zip(edges, band_indices, strict=True)):
        starts = np.flatnonzero(np.diff(bands, prepend=-1))
        run_edges = pairwise(row_edges[[*starts, -1]])
        cells += [Box(left, row - 0.44, right, row + 0.44).corners for left, right in run_edges]
        colors += [to_rgba(page.theme.marks["elastic_net"], BAND_OPACITIES[band]) for band in bands[starts]]
    axes.add_artist(fill(page, cells, "elastic_net", facecolors=colors, hatch=None, gid="cells"))
