"""With three features, the lasso's solution lies on a face, then an edge, then a vertex of the L1 ball."""

from dataclasses import astuple, dataclass, replace

import numpy as np
from manim import GrowFromCenter, ManimColor, ReplacementTransform, VGroup

from shrinkage.films import PT, Appear, ShadedSolid, Shape, Solid, Stage, Vary, Viewpoint, format_loss
from shrinkage.kit import Box, get_coefficient_symbols
from shrinkage.models import (
    Array,
    Triple,
    compute_boundary_points,
    compute_l1_ratio_for_shape,
    select_feature_triple,
)
from shrinkage.requirements import get_weighted_rows, reject_fit_options

OBJECTIVE = "min_w %s quad {{ norm(w)_%s <= t : %s }}"
ORIGIN, AXES, OLS_LABEL_DIRECTION = np.zeros(3), np.eye(3), np.array([0.6, 0.8])


def film(stage: Stage) -> None:
    """Decrease the budget of an L2 ball and then of an L1 ball, in a rotating perspective view."""
    reject_fit_options(stage.context, "binomial", "penalty_factor")
    say, features = stage.say, select_feature_triple(stage.study.problem)
    triple, names = Triple(*get_weighted_rows(stage.context, features)), stage.names(features)
    (_, edge_budget), (_, corner_budget), _ = triple.exit_budgets
    ols_norm = float(np.abs(triple.ols).sum())
    stage.title(say("polytope_film.title"))
    name_width = max(map(stage.context.typeface.measure_width, names))
    box, sidebar = stage.with_side(max(236, name_width + 160) * PT, 230 * PT)
    view = PolytopeView(stage, box, sidebar.inset(top=44 * PT), triple, names)
    formula_box = sidebar.take_top(40 * PT)
    l2_formula, l1_formula = (
        stage.equation(OBJECTIVE % (format_loss(stage), *norm), 19).fit_in(formula_box)
        for norm in ((2, "ridge"), (1, "lasso"))
    )

    stage.caption(say("polytope_film.circle"))
    stage.play(GrowFromCenter(view.geometry), Appear(l2_formula), run_time=1.2)
    stage.caption(say("polytope_film.sphere"))
    view.play_transition(2.6, yaw=-32, pitch=20, pause=1)
    stage.caption(say("polytope_film.ols", names=say.join_items(names)))
    stage.play(Appear(view.markers, view.bars, view.readout))
    view.play_transition(1.8, yaw=18, pause=2)
    stage.caption(say("polytope_film.ellipsoid"))
    view.play_transition(2.6, budget_fraction=0.66, yaw=-22, pause=2.5)
    stage.caption(say("polytope_film.anywhere"))
    view.play_transition(2.4, budget_fraction=0.48, yaw=-42, pitch=26, pause=2.2)

    stage.caption(say("polytope_film.octahedron"))
    view.play_transition(1, budget_fraction=1, yaw=-24, pitch=18)
    stage.play(view.create_transition(sharpness=1), ReplacementTransform(l2_formula, l1_formula), run_time=2)
    view.play_transition(1.8, yaw=24, pause=1.8)
    stage.caption(say("polytope_film.face"))
    fraction = (0.92 * edge_budget + 0.08 * ols_norm) / ols_norm
    view.play_transition(2.6, budget_fraction=fraction, yaw=14, pause=2.8)
    stage.caption(say("polytope_film.edge", t=say.number(edge_budget), name=names[2]))
    fraction = (edge_budget + corner_budget) / 2 / ols_norm
    view.play_transition(3, budget_fraction=fraction, yaw=-34, pitch=15, pause=2.8)
    stage.poster()
    stage.caption(say("polytope_film.corner", t=say.number(corner_budget), name=names[0]))
    view.play_transition(3, budget_fraction=0.85 * corner_budget / ols_norm, yaw=-14, pitch=20, pause=2.8)
    stage.caption(say("polytope_film.moral"))
    view.play_transition(2.6, yaw=-38, pitch=27, pause=3.4)
    budgets = {"edge": say.number(edge_budget), "corner": say.number(corner_budget)}
    stage.describe(
        say("polytope_film.alt", names=say.join_items(names), first=names[2], last=names[0], **budgets),
        triple=[stage.table.features[j] for j in features],
        ols=triple.ols.tolist(),
        edge_budget=edge_budget,
        corner_budget=corner_budget,
    )


@dataclass(frozen=True)
class ViewState:
    """The animated parameters of a `PolytopeView`. Angles are in degrees."""

    budget_fraction: float = 1  # relative to the norm of the OLS fit
    sharpness: float = 0  # from the sphere (0) to the octahedron (1); changes only at budget_fraction 1
    yaw: float = 0
    pitch: float = 0

    @property
    def depth(self) -> float:
        """The strength of the depth cues, which increases from 0 to 1 with `pitch`."""
        return min(self.pitch / 14, 1)


class PolytopeView:
    """The constraint region, the optimal fit of `triple` in it, and the loss ellipsoid through that fit.

    An axis with a negative OLS coefficient is reversed, so that the tangent point faces the camera.
    Each axis is labeled at its positive end.
    """

    def __init__(self, stage: Stage, box: Box, sidebar: Box, triple: Triple, names: list[str]) -> None:
        self._stage, self._box, self._triple = stage, box.inset(10 * PT, 4 * PT, 30 * PT, 16 * PT), triple
        self._signs, self._ols_norm = np.sign(triple.ols), float(np.abs(triple.ols).sum())
        symbols = [stage.say.coefficient_symbol + subscript for subscript in "₁₂₃"]
        short_names = names if get_coefficient_symbols(stage.context, names) == names else symbols
        bar_names = [
            name if symbol == name else f"{symbol} = {name}"
            for symbol, name in zip(short_names, names, strict=True)
        ]
        self.readout = stage.text("", at=sidebar.take_top(30 * PT).centre, bold=True)
        fits = [triple.solve_l2_constrained(t) for t in np.linspace(0.4, 1, 7) * np.linalg.norm(triple.ols)]
        fits += [triple.solve_l1_constrained(t) for _, t in triple.exit_budgets]
        self.bars = stage.bars(np.array(fits), "ridge", sidebar, names=bar_names)
        self.bars.add_reference(triple.ols, stage.say("common.ols"))

        self._region = ShadedSolid(stage.colour("ridge"), stage.theme.background)
        self._ellipsoid, self._grid = Solid(stage.colour("ink")), Shape(stage.theme.faint, 0.5)
        self._back_axes, self._front_axes = stage.line("muted", 1.1), stage.line("muted", 1.1)
        self._axis_labels = [stage.text(label, size=14) for label in short_names]
        self._ols_label = stage.text(stage.say("common.ols"), "ols", size=14)
        for label in *self._axis_labels, self._ols_label:  # a halo masks the grid
            label.set_stroke(stage.theme.background, 5, background=True).set_z_index(4)
        self._active_face = stage.line("chosen", 3.2, fill=0.3)
        self._ols_leader = stage.line("ols", 0.9, dashes=(2, 3))
        self._ols_dot, self.fit_dot = stage.dot("ols"), stage.dot("chosen")
        layers = self._grid, self._back_axes, self._region, self._front_axes, self._active_face
        self.geometry = VGroup(*layers, self._ellipsoid, *self._axis_labels)
        self.markers = VGroup(self._ols_leader, self._ols_dot, self._ols_label, self.fit_dot)
        self.state = ViewState(budget_fraction=0, pitch=90)  # forces set_state to shade and refit
        self.set_state(ViewState())

    def create_transition(self, **changes: float) -> Vary:
        """Return an animation from `state` to a state with `changes` applied."""
        start, end = np.array(astuple(self.state)), np.array(astuple(replace(self.state, **changes)))
        return Vary(
            lambda progress: self.set_state(ViewState(*(end + (1 - progress) * (start - end)).tolist()))
        )

    def play_transition(self, seconds: float, pause: float = 0, **changes: float) -> None:
        """Animate `changes` to `state` for `seconds`, then wait for `pause` seconds."""
        self._stage.play(self.create_transition(**changes), run_time=seconds)
        if pause:
            self._stage.wait(pause)

    def set_state(self, state: ViewState) -> None:
        """Display `state`, refitting only if the constraint changed."""
        previous, self.state, ols = self.state, state, np.abs(self._triple.ols)
        surface = compute_boundary_points(
            ols / np.linalg.norm(ols), 1, compute_l1_ratio_for_shape(state.sharpness, 1)
        )
        self.radius = radius = state.budget_fraction * float(ols[0] / surface[0])
        if (state.sharpness, state.depth) != (previous.sharpness, previous.depth):
            self._update_shading()
        if (state.sharpness, state.budget_fraction) != (previous.sharpness, previous.budget_fraction):
            self._update_fit()
        view_radius = 1.1 * radius**0.5 * self._ols_norm**0.5  # zooms in more slowly than the region shrinks
        ellipsoids = [(ORIGIN, view_radius * AXES), (ols, 1.04 * self._ellipsoid_matrix)]
        self.camera = camera = Viewpoint(self._box, state.yaw, state.pitch, ellipsoids)
        self._region.set_geometry(camera, ORIGIN, radius * AXES, state.sharpness)
        self._ellipsoid.set_geometry(camera, ols, self._ellipsoid_matrix)
        self.silhouette = (
            self._ellipsoid.silhouette if state.budget_fraction < 1 else camera.project_points([ols])
        )
        self._draw_axes(view_radius)

        support = np.flatnonzero(self.coefficients)  # indexes the vertices of the face that contains the fit
        vertices = radius * AXES[support if state.sharpness == 1 and state.budget_fraction < 1 else []]
        self._active_face.polygons(camera.project_points(vertices))
        self.fit_dot.dots(
            camera.project_points(self.coefficients * self._signs), 8 if len(support) == 1 else 6.5
        )
        ols_position = camera.project_points(ols)
        self._ols_dot.dots(ols_position, 4.5)
        leader_end = self._find_exit_point(ols_position, OLS_LABEL_DIRECTION, 6 * PT)
        center = leader_end + np.array([14, 9]) * PT
        for label in self._axis_labels:  # move away from a label that it would overlap
            dx, dy = center - label.get_center()[:2]
            if abs(dx) < (label.width + self._ols_label.width) / 2 + 4 * PT and abs(dy) < 18 * PT:
                center[1] += np.copysign(18 * PT, dy) - dy
        self._ols_leader.lines([center - np.array([14, 9]) * PT, ols_position])
        self._ols_label.set_text(self._ols_label.text, tuple(center))

    def _find_exit_point(self, start: Array, direction: Array, min_distance: float) -> Array:
        """Return a point on the ray from `start` along the unit vector `direction`, beyond the ellipsoid."""
        bounds = np.where(direction > 0, self._box.corners[2], self._box.inset(bottom=22 * PT).corners[0])
        max_distance = np.min(np.abs(bounds - start) / np.maximum(np.abs(direction), 1e-9)) + 4 * PT
        distance = min(((self.silhouette - start) @ direction).max(), max_distance)
        return np.asarray(start + direction * max(distance, min_distance))

    def _update_shading(self) -> None:
        ridge, lasso = (ManimColor(self._stage.colour(model)) for model in ("ridge", "lasso"))
        color = ridge.interpolate(lasso, self.state.sharpness)
        self._region.set_shading(color, self.state.sharpness, self.state.depth)
        self.bars.bars.set_fill(color)
        self._axis_labels[2].set_opacity(self.state.depth**4)

    def _update_fit(self) -> None:
        say, state, triple = self._stage.say, self.state, self._triple
        solve = triple.solve_l1_constrained if state.sharpness else triple.solve_l2_constrained
        self.coefficients: Array = triple.ols if state.budget_fraction == 1 else solve(self.radius)
        self._ellipsoid_matrix: Array = triple.compute_ellipsoid(self.coefficients) * np.outer(
            self._signs, self._signs
        )
        self.bars.set_fit(self.coefficients)
        dimension = np.count_nonzero(self.coefficients) - 1
        key = ("corner", "edge", "face")[dimension] if state.sharpness == 1 else "round"
        self.readout.set_text(say(f"polytope_film.at_{key}", t=say.number(self.radius)))

    def _draw_axes(self, view_radius: float) -> None:
        """Draw the grid and the axes, which occlude the region beyond a front-facing intersection."""
        camera, directions = self.camera, np.vstack([AXES * self._signs, -AXES * self._signs])
        lengths = view_radius * np.array([1, 1, 1.45, 0.95, 0.95, 0.95])
        origins, intersections, ends = camera.project_points(
            [0 * directions, self.radius * directions, lengths[:, None] * directions]
        )
        for k, offset in enumerate(ends[:3] - origins[:3]):  # extend the labeled ends beyond the ellipsoid
            length = float(np.linalg.norm(offset))
            ends[k] = (
                self._find_exit_point(origins[k], offset / max(length, 1e-9), length)
                if length > 20 * PT
                else ends[k]
            )
        is_visible = self._region.is_front_facing(directions)
        self._back_axes.set_segments(origins, ends)
        self._front_axes.set_segments(intersections[is_visible], ends[is_visible])
        for label, end, (dx, dy) in zip(self._axis_labels, ends, ends - origins, strict=False):
            angle, padding = np.arctan2(dy, dx), np.array([label.width / 2 + 6 * PT, 12 * PT])
            label.set_text(label.text, tuple(end + padding * (np.cos(angle), np.sin(angle))))

        step = self._ols_norm / 4  # a fixed grid spacing makes the zoom visible
        offsets = step * np.arange(-int(1.2 * view_radius / step), int(1.2 * view_radius / step) + 1)
        half_lengths = np.sqrt((1.2 * view_radius) ** 2 - offsets**2)
        chords = np.stack([np.column_stack([offsets, 0 * offsets, sign * half_lengths]) for sign in (1, -1)])
        self._grid.set_segments(*camera.project_points(np.concatenate([chords, chords[..., ::-1]], axis=1)))
