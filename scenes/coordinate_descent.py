"""Coordinate descent minimises the lasso objective one coefficient at a time, at a small and a large λ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkage.kit import (
    LINE_HEIGHT,
    Box,
    Entry,
    Page,
    Plane,
    Readout,
    Scale,
    Sweep,
    Wish,
    format_compact,
    get_coefficient_symbols,
    key,
    mark,
    panel,
)
from shrinkage.models import Array, DescentTrajectory, select_correlated_pair, trace_coordinate_descent
from shrinkage.panels import Panel, arrange, note_fit_conditions
from shrinkage.requirements import get_weighted_rows, reject_fit_options, sort_by_features_option

GROUPS = "tutorial"
MAX_SWEEPS = 62  # about 30 s of video
CONTOUR_COUNT = 8
DECADE_COUNT = 12  # on the suboptimality axis


def sweep(page: Page) -> Sweep:
    """Draw one coordinate update per frame, for two values of λ."""
    reject_fit_options(page, "binomial", "penalty_factor")
    say, study = page.say, page.study
    features = sort_by_features_option(page, select_correlated_pair(study.problem))
    names, (X, y) = [page.names[j] for j in features], get_weighted_rows(page, features)
    # The pair's λmax sets the scale of both penalties and of the tolerance.
    lambda_max = max(float(np.abs((y - y.mean()) @ X).max()) / len(y), 1e-3 * study.problem.lambda_max)
    lambdas = study.lambda_range or [float(f"{lambda_max * fraction:.0e}") for fraction in (1 / 400, 1 / 2)]
    tolerance = 10.0 ** (math.floor(math.log10(lambda_max)) - 5)
    runs = [trace_coordinate_descent(X, y, lam, tolerance, MAX_SWEEPS) for lam in lambdas]
    page.title(_format_title(page, *runs))

    frames, short_names = (
        np.arange(max(len(run.points) for run in runs)),
        get_coefficient_symbols(page, names),
    )
    sweep_texts = [
        say("descent.start"),
        *(say("descent.sweep", n=(frame + 1) // 2) for frame in frames[1:].tolist()),
    ]
    update_texts = [
        say("descent.from_zero"),
        *(say("descent.update", name=short_names[(frame + 1) % 2]) for frame in frames[1:]),
    ]
    if all(run.converged for run in runs):
        update_texts[-1] = say("descent.finished")
    tolerance_text = say.localize_number(format_compact(tolerance))
    Readout(page, sweep_texts, update_texts, key=Entry(say("descent.tolerance", tolerance=tolerance_text)))
    visible_points = np.vstack(
        [*(points for run in runs for points in (run.points, run.optimum)), np.full(2, lambda_max / 10)]
    )
    page.mention(
        say("descent.alt", first=names[0], second=names[1], tolerance=tolerance_text),
        pair=[page.table.features[j] for j in features],
        tolerance=tolerance,
        runs=[{"lambda": run.lam, "sweeps": run.sweep_count, "converged": run.converged} for run in runs],
    )
    named_runs = zip(("small_lambda", "large_lambda"), runs, strict=True)
    with note_fit_conditions(page, study.lasso, names_folds=False):
        arrange(
            page,
            *(TrajectoryPanel(run, names, visible_points, name) for name, run in named_runs),
            ConvergencePanel(runs),
        )
    captions = [
        say("descent.caption", step=sweep_text, move=update_text)
        for sweep_text, update_text in zip(sweep_texts, update_texts, strict=True)
    ]
    return Sweep(
        page.show,
        captions,
        poster=len(frames) - 1,
        pauses={1, 2, *(len(run.points) - 1 for run in runs)},
        features=[f"{name} ({_format_lambda(page, run)})" for run in runs for name in names],
        coefficients=np.hstack([run.points.take(frames, axis=0, mode="clip") for run in runs]),
    )


def _format_title(
    page: Page, small_lambda_run: DescentTrajectory, large_lambda_run: DescentTrajectory
) -> str:
    small_count, large_count = small_lambda_run.sweep_count, large_lambda_run.sweep_count
    if not large_lambda_run.converged:
        outcome = "only_small" if small_lambda_run.converged else "neither"
        return page.say(f"descent.title_{outcome}", n=small_count, other=large_count)
    outcome = "only_large"
    if small_lambda_run.converged:
        outcome = {-1: "sooner", 0: "same", 1: "later"}[int(np.sign(large_count - small_count))]
    return page.say(f"descent.title_{outcome}", n=large_count, other=small_count)


def _format_lambda(page: Page, run: DescentTrajectory) -> str:
    return page.say("common.lambda_is", lam=page.say.localize_number(format_compact(run.lam)))


@dataclass
class TrajectoryPanel(Panel):
    """The iterates of `run` over its objective's contours. The axes include `visible_points`."""

    run: DescentTrajectory
    names: Sequence[str]
    visible_points: Array
    name: str = ""

    def wish(self, page: Page) -> Wish:
        return Wish(220, 270, 160, 170)

    def draw(self, page: Page, box: Box) -> None:
        say, run, last_index = page.say, self.run, len(self.run.points) - 1
        header, heading = box.take_top(LINE_HEIGHT + 2), _format_lambda(page, run)
        plane = Plane(page, box, self.names, self.visible_points, pad=0.14, name=self.name)
        style: dict[str, Any] = {"on": plane.axes, "transform": page.layout_transform, "va": "top"}
        page.label(heading, header.left, header.top, role="lasso", bold=True, zorder=-1, **style)
        status_label = page.label("", header.right, header.top, ha="right", **style)
        status_texts = [
            say("descent.objective", value=say.number(v, 6)) for v in run.compute_objective(run.points)
        ]
        max_width = box.width - page.typeface.measure_width(heading, bold=True) - 8
        if max(map(page.typeface.measure_width, status_texts)) > max_width:
            status_texts = [""] * len(status_texts)
        outcome = say("descent.converged" if run.converged else "descent.unfinished", n=run.sweep_count)
        count_text = ("" if run.converged else ">") + say("descent.sweep_count", n=run.sweep_count)
        status_texts[-1] = outcome if page.typeface.measure_width(outcome) <= max_width else count_text
        status_label.set_visible(not page.is_hidden("values"))
        corners = np.array([self.visible_points.min(axis=0), self.visible_points.max(axis=0)])
        relative_levels = (np.arange(1, CONTOUR_COUNT + 1) / (CONTOUR_COUNT - 1)) ** 3
        plane.add_contours(run.compute_contours(run.compute_suboptimality(corners).max() * relative_levels))
        plane.add_line(
            "ink", run.optimum, "ring", markersize=14, markeredgewidth=1.4, markerfacecolor="none", zorder=1.5
        )
        trajectory_line = plane.add_line(
            "lasso", linewidth=1.5, solid_joinstyle="miter", zorder=2, gid="walk"
        )
        update_line = plane.add_line("ink", linewidth=2.6, zorder=3, gid="step")
        iterate_marker = plane.add_line("lasso", shape="point", markersize=8.5, zorder=4)
        final_point = say.format_pair(*(say.number(w) for w in run.points[-1]))
        page.mention(say("descent.alt_walk", at=_format_lambda(page, run), status=outcome, end=final_point))

        def show_frame(frame: int) -> None:
            index = min(frame, last_index)
            plane.set_points(trajectory_line, run.points[: index + 1])
            plane.set_points(update_line, run.points[index - 1 : index + 1] if 0 < index < last_index else ())
            plane.set_points(iterate_marker, run.points[index])
            status_label.set_text(status_texts[index])

        page.follow(show_frame)


@dataclass
class ConvergencePanel(Panel):
    """Each run's suboptimality against the sweep count, on a log axis that is clipped from below."""

    runs: Sequence[DescentTrajectory]
    name, optional = "objective", True

    def wish(self, page: Page) -> Wish:
        return Wish(220, 230, 165, 150)

    def draw(self, page: Page, box: Box) -> None:
        say, runs, shapes = page.say, self.runs, ("line", "dashed")
        curves = [run.compute_suboptimality(run.points) for run in runs]
        max_exponent = math.ceil(math.log10(max(curves[0][0], 1e-9 * runs[0].compute_objective(np.zeros(2)))))
        min_exponent, sweep_count = max_exponent - DECADE_COUNT, max(run.sweep_count for run in runs)
        exponents = range(min_exponent, max_exponent + 1, DECADE_COUNT // 3)
        ticks = {
            float(exponent): format_compact(10.0**exponent, force_exponent=True) for exponent in exponents
        }
        ticks[min_exponent] = f"≤{ticks[min_exponent]}"
        entries = [
            Entry(_format_lambda(page, run), "lasso", shape) for run, shape in zip(runs, shapes, strict=True)
        ]
        box = key(page, *entries, box=box)
        x = Scale(-0.03 * sweep_count, 1.04 * sweep_count, say("descent.sweeps_axis"), whole=True)
        y = Scale(min_exponent - 0.6, max_exponent + 0.6, say("descent.excess"), ticks=ticks)
        axes = panel(page, box, x, y, grid=True, name="objective")
        lines = [
            mark(page, [], [], shape, "lasso", marker="o", markersize=6.5, markevery=[-1]) for shape in shapes
        ]
        for line in lines:
            axes.add_artist(line)
        page.mention(say("descent.alt_objective"))

        def show_frame(frame: int) -> None:
            for line, curve in zip(lines, curves, strict=True):
                log_values = np.log10(np.maximum(curve[: frame + 1], 10.0**min_exponent))
                line.set_data(np.arange(len(log_values)) / 2, log_values)

        page.follow(show_frame)
