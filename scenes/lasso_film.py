"""Why the lasso gives exact zeros, and which features it keeps."""

from collections.abc import Callable

import numpy as np
from manim import ReplacementTransform

from shrinkage.films import PT, Appear, Formula, PathActs, Shape, Stage, Vary, format_loss, format_penalty
from shrinkage.kit import format_feature_list
from shrinkage.models import Tuned, textbook

OBJECTIVE = "min_w {{ 1/(2n) %s : muted }} + {{ %s : lasso }}"
SCALAR_OBJECTIVE = "min_w {{ inline(1/2) (w - z)^2 : muted }} + {{ lambda abs(w) : lasso }}"
SOFT_THRESHOLD = 'w = op("sign")(z) max(abs(z) - {{ lambda : lasso }}, 0)'
AXIS_LIMIT, INITIAL_Z = 3, 2.4  # of the soft-threshold charts, in which λ = 1


def film(stage: Stage) -> None:
    """Show the objective, the soft threshold, the path, and the choice of λ."""
    say, model, features = stage.say, stage.study.lasso, stage.table.features
    source = OBJECTIVE % (format_loss(stage), format_penalty(stage, 1))
    acts = PathActs(stage, model, say("lasso_film.title"), source)
    objective, annotations = acts.introduce_objective(source, say("lasso_film.price"))
    suffix = "_for_binomial" if stage.study.family == "binomial" else ""
    stage.caption(say(f"lasso_film.one_coefficient{suffix}"), *annotations)
    _play_soft_threshold(stage, objective, acts)
    stage.caption(say("lasso_film.grey" if model.events else "lasso_film.none_grey"))
    acts.animate_lambda(acts.max_lambda, 6, rate_func=_create_rate_function(model))
    stage.caption(say("lasso_film.trace"))
    acts.animate_lambda(acts.min_lambda, 0.9)
    acts.morph_bars_to_trace()
    acts.animate_lambda(acts.max_lambda, 3.8)
    stage.wait(0.6)
    acts.choose_lambda()
    acts.morph_trace_to_bars(outcome := _describe_support(stage, acts))
    stage.describe(
        say("lasso_film.alt", lam=say.number(model.best_lambda), outcome=outcome),
        best_lambda=model.best_lambda,
        kept=[features[j] for j in np.flatnonzero(model.best_fit.coefficients)],
        shown=[features[j] for j in acts.bars.layout.shown],
    )


def _play_soft_threshold(stage: Stage, objective: Formula, acts: PathActs) -> None:
    """Plot the scalar objective with its minimizer, and that minimizer as a function of z."""
    say, (left, right), limits = stage.say, stage.halves(), (-AXIS_LIMIT, AXIS_LIMIT)
    center = stage.middle(left)
    equation = stage.equation(SCALAR_OBJECTIVE, 20).fit_in(center.take_top(40 * PT))
    equation_box = left.take_top(40 * PT)
    solution = stage.equation(SOFT_THRESHOLD, 20).fit_in(right.take_top(40 * PT))
    cost_chart = stage.chart(limits, (-0.7, 5), (say("lasso_film.w_axis"), say("lasso_film.cost")), center)
    z_name = say(
        "lasso_film.z_axis_for_binomial" if stage.study.family == "binomial" else "lasso_film.z_axis"
    )
    solution_chart = stage.chart(limits, limits, (z_name, say("lasso_film.best_w")), right)
    loss, penalty, total = stage.line("muted", 1.5), stage.line("lasso", 1.5), stage.line("ink", 3)
    minimum_dot, z_dot, solution_dot = stage.dot("lasso"), stage.dot("muted"), stage.dot("lasso")
    z_label, solution_line = stage.text("z", "muted", bold=True), stage.line("lasso", 3)
    w = np.linspace(*limits, 121)

    def update_charts(z: float, lam: float = 1) -> None:
        minimizer = float(textbook.soft_threshold(z, lam))
        loss.lines(cost_chart.at(w, (w - z) ** 2 / 2), within=cost_chart.area)
        penalty.lines(cost_chart.at(w[::60], lam * np.abs(w[::60])))
        total.lines(cost_chart.at(w, (w - z) ** 2 / 2 + lam * np.abs(w)), within=cost_chart.area)
        z_dot.dots(cost_chart.at(z, 0), 4.5)
        z_label.set_text("z", tuple(cost_chart.at(z, 0) - (0, 12 * PT)))
        knots = np.unique(np.clip([z, -lam, lam, INITIAL_Z], z, INITIAL_Z))
        solution_line.lines(solution_chart.at(knots, textbook.soft_threshold(knots, lam)))
        for dot, position in (
            (minimum_dot, cost_chart.at(minimizer, (minimizer - z) ** 2 / 2 + lam * abs(minimizer))),
            (solution_dot, solution_chart.at(z, minimizer)),
        ):
            dot.dots(position, 6.5).set_fill(stage.colour("lasso" if minimizer else "zero"))

    update_charts(INITIAL_Z, 0)
    loss_group, penalty_group = (cost_chart, loss, z_dot, z_label), (penalty, total, minimum_dot)
    stage.play(ReplacementTransform(objective, equation), run_time=0.9)
    stage.play(Appear(*loss_group), run_time=0.5)
    stage.caption(say("lasso_film.kink"))
    stage.play(Appear(*penalty_group), run_time=0.4)
    stage.play(Vary(lambda lam: update_charts(INITIAL_Z, lam)), run_time=2.2)
    stage.caption(say("lasso_film.threshold"))
    dead_zone = Shape(fill=stage.theme.tint).set_z_index(-1)
    dead_zone.rectangles(*solution_chart.at(-1, -AXIS_LIMIT), *solution_chart.at(1, AXIS_LIMIT))
    label_position = tuple(solution_chart.at(0, 0.85 * AXIS_LIMIT))
    dead_zone_label = stage.text(f"|z| ≤ {say.symbol}", "zero", label_position, size=14)
    identity_line = stage.line("muted", 1.2, dashes=(4, 3)).lines(solution_chart.at(limits, limits))
    solution_group = dead_zone, dead_zone_label, solution_chart, identity_line, solution_line
    shift_left = Vary(cost_chart.towards(left)), Vary(lambda _: update_charts(INITIAL_Z))
    stage.play(equation.animate.fit_in(equation_box), *shift_left, run_time=0.7)
    stage.play(Appear(*solution_group, solution_dot), run_time=0.4)
    stage.play(Vary(update_charts, INITIAL_Z, 0.4), run_time=1.8)
    stage.play(Vary(update_charts, 0.4, -INITIAL_Z), run_time=1.8)
    stage.play(Appear(solution), run_time=0.5)
    stage.wait(1.1)
    acts.introduce_bars(solution_dot, equation, solution, *loss_group, *penalty_group, *solution_group)


def _create_rate_function(model: Tuned) -> Callable[[float], float]:
    """Create a rate function over log λ that slows down near `model.events`."""
    progress = np.linspace(0, 1, 200)
    events = np.array([event.fit - 0.5 for event in model.events]) / (len(model.lambdas) - 1)
    density = np.exp(-(((progress[:, None] - events) / 0.05) ** 2)).sum(axis=1)
    time = np.cumsum(1 + density / (density.mean() or 1))
    return lambda alpha: float(np.interp(alpha, (time - time[0]) / np.ptp(time), progress))


def _describe_support(stage: Stage, acts: PathActs) -> str:
    say, w, phrase = stage.say, acts.coefficients, acts.selection_phrase
    active, inactive = np.flatnonzero(w).tolist(), np.flatnonzero(w == 0).tolist()
    if not active or not inactive:
        return say("lasso_film.keeps_all" if active else "lasso_film.keeps_none", where=phrase, n=len(w))
    summary = say("lasso_film.keeps_some", where=phrase, kept=len(active), n=len(w))
    key, features = ("drops", inactive) if len(inactive) <= len(active) else ("namely", active)
    if len(features) > 4 or len(names := format_feature_list(stage.context, features)) > 40 or "…" in names:
        return say("lasso_film.only_counted", counted=summary)
    return say(f"lasso_film.{key}", counted=summary, names=names)
