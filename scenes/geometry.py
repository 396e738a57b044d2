"""The lasso's diamond and ridge's circle shrink under the loss contours; only the diamond has corners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

from shrinkage.kit import (
    LINE_HEIGHT,
    Box,
    Entry,
    Page,
    Plane,
    Readout,
    Sweep,
    Wish,
    fill,
    format_feature_list,
    format_feature_name,
    get_coefficient_symbols,
)
from shrinkage.models import Array, Pair, outline_reaching, select_unequal_pair
from shrinkage.panels import Panel, arrange, note_fit_conditions
from shrinkage.requirements import get_weighted_rows, reject_fit_options, sort_by_features_option

GROUPS = "lasso tutorial"
L1_RATIOS = {"lasso": 1.0, "ridge": 0.0}


def sweep(page: Page) -> Sweep:
    """Draw the L1- and L2-constrained fits of two features, for each budget."""
    reject_fit_options(page, "binomial", "penalty_factor")
    say, features = page.say, sort_by_features_option(page, select_unequal_pair(page.study.problem))
    pair, names = Pair(*get_weighted_rows(page, features)), [page.names[j] for j in features]
    ols = pair.ols.coefficients
    corner_budget, zero_index = pair.corner
    budgets = _create_budget_grid(float(np.linalg.norm(ols)), corner_budget, page.study.points)
    paths = {
        model: np.array([pair.reaching(budget, l1_ratio).coefficients for budget in budgets])
        for model, l1_ratio in L1_RATIOS.items()
    }
    corner_indices = np.flatnonzero(paths["lasso"][:, zero_index] == 0)
    poster, outcome = len(budgets) // 2, "edge"
    if len(corner_indices):
        poster = int(corner_indices[np.abs(budgets[corner_indices] - 0.85 * corner_budget).argmin()])
        outcome = "corner" if paths["ridge"][poster].all() else "both"
    zero_name, corner_text = format_feature_name(page, features[zero_index]), say.number(corner_budget)
    page.title(say(f"geometry.title_{outcome}", name=zero_name))
    status_texts = [
        say("geometry.on_corner" if index in corner_indices else "geometry.on_edge", t=corner_text)
        for index in range(len(budgets))
    ]
    Readout(
        page,
        [say("geometry.budget", t=say.number(budget)) for budget in budgets],
        status_texts,
        key=Entry(say("geometry.contours"), "ink", "line"),
    )

    # The axes include the poster's regions and the OLS solution; larger regions are clipped.
    poster_point = paths["lasso"][poster]
    visible_points = np.vstack(
        [outline_reaching(budgets[poster], 0, 5), 1.22 * ols, ols + 0.8 * (ols - poster_point)]
    )
    step = float(pair.loss(poster_point) - pair.min_loss) ** 0.5 / 2
    contours = [pair.compute_level_curve(pair.min_loss + (k * step) ** 2, 121) for k in range(1, 6)]
    symbols = get_coefficient_symbols(page, names)
    value_texts = {
        model: [
            say("common.comma").join(f"{s} = {say.number(v)}" for s, v in zip(symbols, w, strict=True))
            for w in path
        ]
        for model, path in paths.items()
    }
    # Both headers get the same number of lines, so that the panels are aligned.
    header_width = 12 + max(
        page.typeface.measure_width(say(f"geometry.{model}"), bold=True)
        + max(map(page.typeface.measure_width, texts))
        for model, texts in value_texts.items()
    )
    shared = budgets, pair, names, visible_points, contours, header_width
    with note_fit_conditions(page, page.study.lasso, names_folds=False):
        arrange(page, *(ConstraintPanel(model, paths[model], value_texts[model], *shared) for model in paths))

    def format_point(w: Array) -> str:
        return say.format_pair(say.number(w[0]), say.number(w[1]))

    captions = [
        say("geometry.caption", t=say.number(budget), lasso=format_point(lasso), ridge=format_point(ridge))
        for budget, lasso, ridge in zip(budgets, *paths.values(), strict=True)
    ]
    page.mention(
        say("geometry.alt", names=format_feature_list(page, features), ols=format_point(ols)),
        corner_budget=None,
        pair=[page.table.features[j] for j in features],
        ols=ols,
        budgets=budgets,
    )
    if len(corner_indices):
        page.mention(say("geometry.alt_corner", t=corner_text, name=zero_name), corner_budget=corner_budget)
    headings = [f"{name} ({say(f'common.{model}')})" for model in paths for name in names]
    pauses = corner_indices[:1].tolist()
    return Sweep(page.show, captions, poster, pauses, headings, np.hstack(list(paths.values())))


def _create_budget_grid(max_budget: float, corner_budget: float, count: int) -> Array:
    """Return `count` budgets that descend from `max_budget`, including `corner_budget` if it is visible."""
    if corner_budget < 0.02 * max_budget:
        return np.linspace(max_budget, 0.15 * max_budget, count)
    budgets = np.linspace(max_budget, min(0.15 * max_budget, 0.6 * corner_budget), count)
    nearest_index = np.abs(budgets - corner_budget).argmin()
    if 0 < nearest_index < count - 1:
        budgets[nearest_index] = corner_budget * (1 - 1e-9)
    return budgets


@dataclass
class ConstraintPanel(Panel):
    """One model's constraint region, the loss contours, and their point of tangency."""

    model: str
    coefficients: Array  # (budgets, 2)
    value_texts: Sequence[str]
    budgets: Array
    pair: Pair
    names: Sequence[str]
    visible_points: Array
    contours: Sequence[Array]
    header_width: float

    def __post_init__(self) -> None:
        self.name = self.model

    def wish(self, page: Page) -> Wish:
        return Wish(330, 300)

    def draw(self, page: Page, box: Box) -> None:
        say, model, ols = page.say, self.model, self.pair.ols.coefficients
        color, l1_ratio = page.theme.marks[model], L1_RATIOS[model]
        is_single_line = self.header_width < box.width
        header = box.take_top(LINE_HEIGHT * (1 if is_single_line else 2) + 2)
        plane = Plane(page, box, self.names, self.visible_points, equal=True, name=model)
        style: dict[str, Any] = {"on": plane.axes, "transform": page.layout_transform, "va": "top"}
        page.label(
            say(f"geometry.{model}"), header.left, header.top, role=model, bold=True, zorder=-1, **style
        )
        x, alignment = (header.right, "right") if is_single_line else (header.left, "left")
        value_label = page.label("", x, header.bottom + LINE_HEIGHT + 2, ha=alignment, **style)
        value_label.set_visible(not page.is_hidden("values"))
        plane.add_contours(self.contours)
        unit_outline = outline_reaching(1, l1_ratio, 5 if l1_ratio == 1 else 121)
        region = fill(
            page, [], model, facecolors=to_rgba(color, 0.2), edgecolors=color, linewidths=2, hatch=None
        )
        plane.axes.add_artist(region).set(zorder=2, gid="region")
        tangent_contour = plane.add_line("ink", linewidth=1.8, zorder=3, gid="contour")
        plane.add_line("ols", ols, "cross", marker="P", zorder=4, gid="ols")
        offset = (0, 14 if ols[1] >= 0 else -14)
        ols_label = page.label(
            say("common.ols"), *ols, on=plane.axes, role="ols", halo=True, ha="center", offset=offset
        )
        ols_label.clamp_horizontally(plane.area.left, plane.area.right)
        halo_marker = plane.add_line(
            model, shape="point", markersize=27, alpha=0.3, markeredgewidth=0, zorder=4
        )
        solution_marker = plane.add_line(model, shape="point", markersize=12, zorder=5, gid="touch")

        def show_fit(index: int) -> None:
            w = self.coefficients[index]
            region.set_verts([unit_outline * self.budgets[index]])
            plane.set_points(tangent_contour, self.pair.contour(w, 121))
            for marker in (halo_marker, solution_marker):
                plane.set_points(marker, w)
            value_label.set_text(self.value_texts[index])

        page.follow(show_fit)
