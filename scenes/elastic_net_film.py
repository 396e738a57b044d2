"""The elastic net keeps two correlated features, unlike the lasso, and drops the noise, unlike ridge."""

import numpy as np
from manim import ManimColor, ReplacementTransform, VGroup, linear, smooth

from shrinkage.errors import Unsuitable
from shrinkage.films import PT, Appear, Chart, Ledger, Shape, Stage, Vanish, Vary
from shrinkage.kit import Box, format_unit_interval, span
from shrinkage.models import Array, Pair, TwinSimulation, compute_penalty, region_outline

ANY_TABLE = False
NAMES = "x₁", "x₂", "n₁", "n₂", "n₃", "n₄"
PENALTIES = {
    "lasso": "lambda {{ norm(w)_1 : lasso }}",
    "ridge": "lambda {{ norm(w)_2^2 \\/ 2 : ridge }}",
    "elastic_net": "lambda ( r {{ norm(w)_1 : lasso }} + (1 - r) {{ norm(w)_2^2 \\/ 2 : ridge }} )",
}


def film(stage: Stage) -> None:
    """Refit the three models on repeated draws of a simulated target, and count what each one keeps."""
    say, simulation = stage.say, TwinSimulation(stage.study.seed)
    ratios = {"lasso": 1.0, "ridge": 0.0, "elastic_net": stage.study.l1_ratio}
    fits = {model: simulation.fit_all_draws(ratio) for model, ratio in ratios.items()}
    pair_counts = {model: int(w[:, :2].all(axis=1).sum()) for model, w in fits.items()}
    zero_counts = {model: int(np.sum(w[:, 2:] == 0)) for model, w in fits.items()}
    zero_count, noise_count = zero_counts["elastic_net"], fits["elastic_net"][:, 2:].size
    if pair_counts["elastic_net"] < simulation.draw_count or 2 * zero_count <= noise_count:
        raise Unsuitable(
            f"With --l1-ratio {ratios['elastic_net']:g}, the elastic net does not both keep the correlated "
            "pair in every draw and set most noise coefficients to zero. Change --l1-ratio or --seed."
        )
    if not (fits["lasso"][:, :2] == 0).any(axis=0).all():
        raise Unsuitable(
            f"With --seed {stage.study.seed}, the lasso never drops one feature of the correlated pair. "
            "Use another --seed."
        )
    stage.title(say("elastic_net_film.title"))
    box, sidebar = stage.with_side(286 * PT, 300 * PT)
    formula_box, table_box = sidebar.take_top(32 * PT), sidebar.take_bottom(80 * PT)
    formulas = {model: stage.equation(source, 20).fit_in(formula_box) for model, source in PENALTIES.items()}
    headings = [say("elastic_net_film.both"), say("elastic_net_film.dropped")]
    table = Ledger(stage, table_box, headings, [*ratios], 102)
    view = PairView(stage, box, sidebar.inset(bottom=6 * PT), simulation)
    r = format_unit_interval(stage.context, simulation.correlation, 3)
    _play_introduction(stage, view, simulation, r)

    def play_draws(model: str, seconds: float) -> None:
        """Cycle through the draws, pausing on each to update the table row of `model`."""
        history = Shape(fill=stage.colour(model), opacity=0.55).set_z_index(2)

        def show_draw(position: float) -> None:
            view.show_fit(int(position) + smooth(min(position % 1 / 0.75, 1)), ratios[model])
            completed = fits[model][: int(position + 0.25) + 1]
            history.dots(view.chart.at(*completed[:, :2].T), 3)
            masks = (completed[:, :2].all(axis=1), completed[:, 2:] == 0)
            table.set_row(model, [say("elastic_net_film.count", k=int(m.sum()), n=m.size) for m in masks])

        show_draw(0)
        header = [] if table.header in stage.mobjects else [table.header]
        stage.add(history).play(Appear(table.rows[model], *header), run_time=0.3)
        stage.play(Vary(show_draw, 0, simulation.draw_count, rate_func=linear), run_time=seconds)

    def morph_model(old: str, new: str) -> None:
        def set_progress(progress: float) -> None:
            view.show_fit(0, ratios[new] + (1 - progress) * (ratios[old] - ratios[new]))
            view.set_color(ManimColor(stage.colour(old)).interpolate(ManimColor(stage.colour(new)), progress))

        stage.play(Vary(set_progress), ReplacementTransform(formulas[old], formulas[new]), run_time=2.4)

    stage.caption(say("elastic_net_film.diamond"))
    stage.add(view.region).play(Vary(view.scale_region), Appear(formulas["lasso"]), run_time=1.8)
    view.show_fit(0, 1)
    view.set_color(ManimColor(stage.colour("lasso")))
    stage.play(Appear(view.dot, view.contour), run_time=0.4)
    stage.caption(say("elastic_net_film.flips", n=simulation.draw_count))
    play_draws("lasso", 7)
    stage.caption(say("elastic_net_film.circle"))
    morph_model("lasso", "ridge")
    stage.caption(say("elastic_net_film.keeps_noise"))
    play_draws("ridge", 4.4)
    stage.caption(say("elastic_net_film.mix", r=say.number(ratios["elastic_net"], 2)))
    morph_model("ridge", "elastic_net")
    stage.caption(say("elastic_net_film.together"))
    play_draws("elastic_net", 4.8)
    stage.caption(
        say("elastic_net_film.moral_all" if zero_count == noise_count else "elastic_net_film.moral_most")
    )
    stage.wait(4)
    stage.describe(
        say(
            "elastic_net_film.alt",
            r=r,
            n=simulation.draw_count,
            lasso=pair_counts["lasso"],
            dropped=zero_count,
            total=noise_count,
        ),
        features=list(NAMES),
        rows={"train": len(simulation.X), "validation": 0, "test": 0, "skipped": 0},
        correlation=simulation.correlation,
        both_twins_kept=pair_counts,
        noise_dropped=zero_counts,
    )


def _play_introduction(stage: Stage, view: "PairView", simulation: TwinSimulation, r: str) -> None:
    """Show the scatter plot of the correlated pair, then the elongated contours of its loss."""
    say, rows, plane, total = stage.say, simulation.X[:, :2], view.chart, float(simulation.truth.sum())
    scatter_chart = Chart(stage.context, plane.box, span(rows, NAMES[0]), span(rows, NAMES[1]), equal=True)
    dots, positions = Shape(fill=stage.colour("ink"), opacity=0.7), scatter_chart.at(*rows.T)
    stage.add(scatter_chart, dots).caption(say("elastic_net_film.twins", r=r))
    stage.play(Vary(lambda fraction: dots.dots(positions[: round(fraction * len(rows))], 3.2)), run_time=1.5)
    stage.caption(say("elastic_net_film.truth"))
    view.bars.set_fit(simulation.truth)
    stage.play(Appear(view.bars))

    def split_weight(w1: float) -> None:
        w = np.concatenate([[w1, total - w1], simulation.truth[2:]])
        view.bars.set_fit(w)
        view.dot.dots(plane.at(*w[:2]), 6.5)

    stage.caption(say("elastic_net_film.valley"))
    split_weight(total / 2)
    # Fade out first: data points on the coefficient plane would be misread as coefficients.
    stage.play(Vanish(scatter_chart, dots), run_time=0.6)
    stage.play(Appear(plane, view.level_sets, view.dot))
    oscillation = Vary(lambda angle: split_weight(total / 2 * (1 + 0.9 * np.sin(angle))), 0, 2 * np.pi)
    stage.play(oscillation, run_time=3.4)
    stage.play(Vanish(view.dot), run_time=0.3)


class PairView:
    """The plane of the correlated pair in `box`, and all six bars in `bars_box`, for one exact fit."""

    def __init__(self, stage: Stage, box: Box, bars_box: Box, simulation: TwinSimulation) -> None:
        self._simulation, total = simulation, simulation.truth.sum()
        self.chart = stage.plane(NAMES[:2], np.array([[-0.85, -0.85], [1.1, 1.1]]) * total, box)
        bar_limits = np.array([np.full(len(NAMES), -0.1 * total), np.full(len(NAMES), total)])
        self.bars = stage.bars(bar_limits, "truth", bars_box, names=NAMES)
        self.bars.add_reference(simulation.truth, stage.say("common.truth"), "truth")
        self.region = stage.line("lasso", 2.5, fill=0.16)
        self.dot = stage.dot("truth")
        self.contour = stage.line("ink", 1.4)
        self._level_shapes = [Shape(fill=stage.colour("ink"), opacity=0.07) for _ in range(3)]
        self.level_sets = VGroup(*self._level_shapes)
        self.show_fit(0, 1)

    def show_fit(self, draw: float, l1_ratio: float) -> None:
        """Display the fit for `l1_ratio` on the possibly fractional draw index `draw`."""
        self.draw, self.l1_ratio = draw, l1_ratio
        simulation, chart = self._simulation, self.chart
        coefficients = simulation.fit_draw(draw, l1_ratio)
        # The noise features are orthogonal to the pair, so the two-feature subproblem has the same solution.
        w, pair = coefficients[:2], Pair(simulation.X[:, :2], simulation.compute_target(draw))
        self._boundary: Array = region_outline(float(compute_penalty(w, l1_ratio)), l1_ratio, 121)
        self.scale_region(1)
        self.dot.dots(chart.at(*w), 6.5)
        self.bars.set_fit(coefficients)
        self.contour.lines(chart.at(*pair.contour(w).T), within=chart.area)
        for shape, scale in zip(self._level_shapes, (1, 0.66, 0.33), strict=True):
            ellipse = pair.contour(pair.ols.coefficients + scale * (w - pair.ols.coefficients), 721)
            shape.polygons(np.clip(chart.at(*ellipse.T), chart.area.corners[0], chart.area.corners[2]))

    def scale_region(self, scale: float) -> None:
        """Draw the constraint region at `scale` times its size."""
        self.region.lines(self.chart.at(*scale * self._boundary.T), within=self.chart.area)

    def set_color(self, color: ManimColor) -> None:
        """Apply `color` to the region, the marker and the bars."""
        self.region.set_color(color)
        VGroup(self.dot, self.bars.bars).set_fill(color)
