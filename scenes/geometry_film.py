"""Why an L1 constraint gives exact zeros and an L2 constraint does not."""

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.films import PT, Appear, Chart, Ledger, Stage, Vanish, Vary, format_loss
from shrinkage.kit import format_unit_interval, get_coefficient_symbols
from shrinkage.models import (
    Pair,
    compute_l1_ratio_for_shape,
    compute_region_budget,
    outline_reaching,
    select_unequal_pair,
)
from shrinkage.requirements import get_weighted_rows, reject_fit_options, sort_by_features_option

L2_CONSTRAINT, L1_CONSTRAINT = "{{ norm(w)_2 <= t : ridge }}", "{{ norm(w)_1 <= t : lasso }}"
MIXED_CONSTRAINT = "{{ r norm(w)_1 + (1 - r) norm(w)_2^2 \\/ 2 <= c : elastic_net }}"
MODELS = "ols", "ridge", "lasso", "elastic_net"
MIN_CORNER_BUDGET = 0.1  # relative to the L2 norm of the OLS fit


def film(stage: Stage) -> None:
    """Show where the loss contours of two features touch the L2, L1 and elastic net constraint regions."""
    reject_fit_options(stage.context, "binomial", "penalty_factor")
    say, features = (
        stage.say,
        sort_by_features_option(stage.context, select_unequal_pair(stage.study.problem)),
    )
    pair, names = Pair(*get_weighted_rows(stage.context, features)), stage.names(features)
    ols, pair_text = pair.ols.coefficients, say.join_items(names)
    ols_norm, corner_budget, dropped_name = float(np.linalg.norm(ols)), pair.corner[0], names[pair.corner[1]]
    budget = min(0.8 * corner_budget, 0.9 * ols_norm)  # the L2 constraint is active only below ols_norm
    if corner_budget <= MIN_CORNER_BUDGET * ols_norm or not pair.reaching(budget, 0).coefficients.all():
        raise Unsuitable(
            f"The lasso path of '{names[0]}' and '{names[1]}' has no visible corner: the features are almost "
            "tied, or one has no effect. Select two others with --features."
        )
    max_budget = max(0.94 * ols_norm, min(1.02 * corner_budget, 0.99 * ols_norm))

    stage.title(say("geometry_film.title"))
    box, sidebar = stage.with_side(236 * PT, 200 * PT)
    objective_box, constraint_box, readout_box, table_box = sidebar.rows(32, 32, 24, 108, gap=0)
    left, right = constraint_box.columns(1, 1, gap=0)
    l2_formula = stage.equation(L2_CONSTRAINT, 18).fit_in(left)
    l1_formula = stage.equation(L1_CONSTRAINT, 18).fit_in(right)
    mixed_formula = stage.equation(MIXED_CONSTRAINT, 18).fit_in(constraint_box)
    readout = stage.text("", at=readout_box.centre, bold=True)
    table = Ledger(stage, table_box, get_coefficient_symbols(stage.context, names), MODELS, 72)
    # The limits include the largest region, and the lasso's tangent contour up to 1.7 times ols_norm.
    contour = np.clip(pair.contour(pair.reaching(budget, 1).coefficients), -1.7 * ols_norm, 1.7 * ols_norm)
    plane = stage.plane(names, np.vstack([outline_reaching(max_budget, 0, 5), 1.25 * ols, contour]), box)
    circle, diamond, mixed = (ConstrainedFit(stage, plane, pair, table, model) for model in MODELS[1:])
    contours, ols_dot = stage.line("ink", 1.2), stage.dot("ols")

    def scale_contours(scale: float) -> None:
        points = ols * (1 - scale * np.array([0.2, 0.4, 0.6, 0.8])[:, None])
        contours.lines(*(plane.at(*pair.contour(w, 121).T) for w in points), within=plane.area)

    def set_budget(t: float) -> None:
        circle.set_constraint(t, 0)
        diamond.set_constraint(t, 1)
        readout.set_text(f"t = {say.number(t)}")

    def set_sharpness(sharpness: float) -> None:
        r = compute_l1_ratio_for_shape(sharpness, budget)
        mixed.set_constraint(budget, r)
        readout.set_text(
            f"r = {format_unit_interval(stage.context, r, 3)}"
            f"     c = {say.number(compute_region_budget(budget, r))}"
        )

    table.set_row("ols", [say.number(w) for w in ols])
    stage.add(plane, stage.equation(f"min_w {format_loss(stage)}", 20).fit_in(objective_box), table.header)
    stage.caption(say("geometry_film.ols", pair=pair_text))
    stage.play(
        Vary(lambda radius: ols_dot.dots(plane.at(*ols), radius), 16, 5.5), Appear(ols_dot, table.rows["ols"])
    )
    stage.caption(say("geometry_film.contours"))
    stage.add(contours).play(Vary(scale_contours), run_time=2.4)
    stage.caption(say("geometry_film.circle"))
    set_budget(budget)
    stage.play(Vary(scale_contours, 1, 0), circle.animate_region(), Appear(l2_formula, readout), run_time=1.4)
    stage.remove(contours).caption(say("geometry_film.touch"))
    circle.play_tangency()
    stage.caption(say("geometry_film.diamond"))
    stage.add(circle.outline)
    stage.play(Vanish(circle.region, circle.contour), diamond.animate_region(), Appear(l1_formula))
    stage.wait(1.2)
    stage.caption(say("geometry_film.corner", name=dropped_name))
    diamond.play_tangency()

    stage.caption(
        say("geometry_film.loosen" if max_budget > corner_budget else "geometry_film.loosen_corner")
    )
    stage.play(Appear(circle.region, circle.contour))
    stage.remove(circle.outline).play(Vary(set_budget, budget, max_budget), run_time=2)
    stage.wait(1.2)
    stage.caption(say("geometry_film.tighten", t=say.number(corner_budget)))
    stage.play(Vary(set_budget, max_budget, 0.4 * corner_budget), run_time=5.5)
    stage.wait(0.8)

    stage.caption(say("geometry_film.mix"))
    stage.play(Vary(set_budget, 0.4 * corner_budget, budget), run_time=1)
    stage.add(circle.outline, diamond.outline)
    stage.play(Vanish(circle.contour, diamond.contour, diamond.region, l2_formula, l1_formula), run_time=0.4)
    set_sharpness(0)
    stage.play(
        Vanish(circle.region), Appear(mixed.region, mixed.contour, mixed.dot, mixed_formula, mixed.row)
    )
    stage.play(Vary(set_sharpness, 0, 0.5), run_time=2.5)
    stage.wait(0.8)
    stage.poster()
    stage.caption(say("geometry_film.moral"))
    stage.play(Vary(set_sharpness, 0.5, 1), run_time=2.5)
    stage.wait(2)
    stage.describe(
        say("geometry_film.alt", pair=pair_text, name=dropped_name, t=say.number(corner_budget)),
        pair=[stage.table.features[j] for j in features],
        ols=ols.tolist(),
        corner_budget=corner_budget,
    )


class ConstrainedFit:
    """The constraint region of `model`, the optimal fit of `pair` in it, and the contour through that fit."""

    def __init__(self, stage: Stage, plane: Chart, pair: Pair, table: Ledger, model: str) -> None:
        self._stage, self._plane, self._pair, self._table, self._model = stage, plane, pair, table, model
        self.region, self.outline = stage.line(model, 2.5, fill=0.16), stage.line(model, 1)
        self.contour, self.dot, self.row = stage.line(model, 1.5), stage.dot(model), table.rows[model]

    def set_constraint(self, radius: float, l1_ratio: float) -> None:
        """Refit in the region with `l1_ratio` that intersects the axes at ±`radius`."""
        self._coefficients = self._pair.reaching(radius, l1_ratio).coefficients
        self._boundary = outline_reaching(radius, l1_ratio, 121)
        for shape in self.region, self.outline:
            shape.lines(self._plane.at(*self._boundary.T))
        self.dot.dots(self._plane.at(*self._coefficients), 6)
        self._table.set_row(self._model, [self._stage.say.number(w) for w in self._coefficients])
        self._scale_contour(1)

    def animate_region(self) -> Vary:
        """Add the region to the stage, and return an animation that expands it from the origin."""
        self._stage.add(self.region)
        return Vary(lambda scale: self.region.lines(self._plane.at(*scale * self._boundary.T)))

    def play_tangency(self) -> None:
        """Expand the contour from the OLS fit until it touches the region, and mark that point."""
        stage, position = self._stage, self._plane.at(*self._coefficients)
        stage.add(self.contour).play(Vary(self._scale_contour), run_time=2.6)
        stage.add(self.dot).play(
            Vary(lambda radius: self.dot.dots(position, radius), 13, 6), Appear(self.row), run_time=0.5
        )
        stage.wait(1.5)

    def _scale_contour(self, scale: float) -> None:
        ols = self._pair.ols.coefficients
        ellipse = self._pair.contour(ols + scale * (self._coefficients - ols), 181)
        self.contour.lines(self._plane.at(*ellipse.T), within=self._plane.area)
