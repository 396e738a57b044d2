"""Film segments in which one λ controls a model's bars, trace and held-out error."""

from collections.abc import Callable
from typing import Any

import numpy as np
from manim import DOWN, RIGHT, ManimColor, ReplacementTransform, VGroup, VMobject, Write, smooth

from shrinkage.films.animations import Appear, Vanish, Vary
from shrinkage.films.error_plot import CRITERION_NAMES, ErrorPlot
from shrinkage.films.film_trace import FilmTrace
from shrinkage.films.formula import Formula
from shrinkage.films.objectives import get_term_names
from shrinkage.films.shapes import PT, STROKE_PER_POINT, Shape
from shrinkage.films.stage import Stage
from shrinkage.kit.choice import choice_rules
from shrinkage.kit.formatting import lambda_is
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.layout.axes import Rule
from shrinkage.layout.scales import span
from shrinkage.models import Array, Tuned
from shrinkage.requirements import require_chosen_fit

Transition = Callable[[float], None]  # called with a progress from 0 to 1
HEADER_HEIGHT = 46 * PT


class PathActs:
    """The segments shared by `lasso_film` and `ridge_film`. Every frame shows the exact fit `model.at(lam)`.

    Call them in this order: optionally `introduce_objective`, `introduce_bars`, `morph_bars_to_trace`,
    optionally `magnify_trace`, `choose_lambda` and `morph_trace_to_bars`.
    `animate_lambda` can be called between any two.

    Parameters
    ----------
    stage : Stage
        The stage to play on.
    model : Tuned
        A model with a λ grid, such as `stage.study.lasso`.
    title : str
        The title, which is shown until `introduce_bars`. A `--title` replaces it for the whole film.
    objective : str
        Typst source of the equation in the header, as for `Stage.equation`.

    Attributes
    ----------
    lam : float
        The current λ.
    coefficients : ndarray of shape (n_features,)
        The fit at `lam`.
    min_lambda, max_lambda : float
        The limits of the model's grid.
    bars : FilmBars
        The bar chart.
    """

    def __init__(self, stage: Stage, model: Tuned, title: str, objective: str) -> None:
        require_chosen_fit(model)
        self.stage, self.model = stage, model
        self.min_lambda, self.max_lambda = float(model.lambdas[0]), float(model.lambdas[-1])
        full_box, title_label = stage.free.inset(), stage.title(title)
        has_custom_title = isinstance(stage.settings.title, str)
        box, self._temporary_titles = (stage.free, []) if has_custom_title else (full_box, [title_label])
        header, margin = box.inset().take_top(HEADER_HEIGHT), max(box.height - 1.5 * box.width, 0) / 2
        self._box = box.inset(bottom=margin, top=HEADER_HEIGHT + margin)
        self.objective = stage.equation(objective, 19).fit_in(header.inset(right=190 * PT), align_left=True)
        x, y = header.right, header.top
        self._lambda_label = stage.text("", model.name, (x, y - 10 * PT), size=20, align="right", bold=True)
        self._count_label = stage.text("", "ink", (x, y - 32 * PT), size=14, align="right")
        self.bars = stage.bars(model.coefficients, model.name, self._box, chosen=model.best)
        reference_label = stage.say("common.at_lambda", lam=stage.say.number(self.min_lambda))
        self.bars.add_reference(model.coefficients[0], reference_label)
        self.trace = FilmTrace(stage, model, self._box)
        self._updaters: list[Callable[[], None]] = [self._update_bars]
        self.set_lambda(self.min_lambda)

    @property
    def selection_phrase(self) -> str:
        """The translation of "At the chosen λ" or "Within one standard error", after `choose_lambda`."""
        return self.stage.say(f"path_film.at_{'chosen' if self.lam == self.model.best_lambda else 'one_se'}")

    def set_lambda(self, lam: float) -> None:
        """Fit the model at `lam`, and update the header and the visible charts without animation."""
        self.lam, self.coefficients = lam, self.model.at(lam).coefficients
        self._lambda_label.set_text(lambda_is(self.stage.context, lam))
        counts = {"n": np.count_nonzero(self.coefficients), "total": len(self.coefficients)}
        self._count_label.set_text(self.stage.say("common.non_zero", **counts))
        self._update_charts()

    def animate_lambda(self, lam: float, seconds: float, **kwargs: Any) -> None:
        """Animate λ geometrically from its current value.

        Parameters
        ----------
        lam : float
            The final λ.
        seconds : float
            Duration.
        **kwargs
            Passed to `Stage.play`, such as `rate_func`.
        """
        self.stage.play(Vary(self.set_lambda, self.lam, lam, log=True), run_time=seconds, **kwargs)

    def introduce_objective(self, source: str, penalty_caption: str) -> tuple[Formula, list[VGroup]]:
        """Write the loss term and then the penalty term, each with an annotation.

        Parameters
        ----------
        source : str
            Typst source with two marked terms, joined by a plus sign.
        penalty_caption : str
            The caption while the penalty appears.

        Returns
        -------
        objective : Formula
        annotations : list of manim.VGroup
            They remain on the stage.
        """
        stage, (loss_name, penalty_name) = self.stage, get_term_names(self.stage)
        objective = stage.equation(source, 38).fit_in(stage.free.inset(bottom=30 * PT))
        (loss, penalty), (*operator, plus) = objective.terms, objective.unmarked_glyphs

        def annotate_term(term: VMobject, name: str, role: str) -> VGroup:
            left, right, y = term.get_left()[0], term.get_right()[0], objective.get_bottom()[1] - 12 * PT
            bracket = stage.line(role, 1.5).lines(
                [(left, y + 5 * PT), (left, y), (right, y), (right, y + 5 * PT)]
            )
            name = stage.context.typeface.wrap_text(name, max(term.width / PT + 30, 125), 18)
            return VGroup(bracket, stage.text(name, role, size=18).next_to(bracket, DOWN, 8 * PT))

        loss_note = annotate_term(loss, loss_name, "muted")
        penalty_note = annotate_term(penalty, penalty_name, self.model.name)
        offset = (penalty.width / 2 + 20 * PT) * RIGHT
        unpenalized = VGroup(*operator, loss, loss_note).shift(offset)
        is_binomial = stage.study.family == "binomial"
        stage.caption(stage.say("path_film.logistic" if is_binomial else "lasso_film.least_squares"))
        stage.play(Write(unpenalized[:-1]), Appear(loss_note), run_time=1.2)
        stage.caption(penalty_caption)
        stage.play(unpenalized.animate.shift(-offset), run_time=0.7)
        stage.play(Appear(plus, penalty, penalty_note), run_time=0.7)
        stage.remove(*unpenalized.get_family()).add(objective, loss_note, penalty_note)
        return objective, [loss_note, penalty_note]

    def introduce_bars(self, dot: Shape, equation: Formula, *outgoing: VMobject) -> None:
        """Expand the previous segment's marker into one bar per feature.

        Parameters
        ----------
        dot : Shape
            The marker at which the bars originate.
        equation : Formula
            The equation that is transformed into the header's objective.
        *outgoing : manim.VMobject
            Other mobjects to fade out.
        """
        stage, origin = self.stage, dot.get_center()[:2]
        stage.caption(stage.say("path_film.bars", n=len(self.coefficients)), *self._temporary_titles)
        stage.play(ReplacementTransform(equation, self.objective), run_time=0.6)
        stems, collapse_bars = self._create_stems(origin, origin, {})
        incoming = [self.bars.decorations, self._lambda_label, self._count_label]
        stage.add(stems).carry(lambda progress: collapse_bars(1 - progress), [dot, *outgoing], incoming, 1.5)
        stage.remove(stems).add(self.bars.bars)

    def morph_bars_to_trace(self) -> None:
        """Collapse each bar to a marker, and move the markers onto the trace at the current λ."""
        stage, trace = self.stage, self.trace
        stems, collapse_bars = self._create_trace_stems()
        stage.remove(self.bars.bars).add(stems)
        stage.carry(collapse_bars, [self.bars.decorations], [trace.chart, trace.labels], 2)
        self._updaters = [self._update_trace]
        self._update_charts()
        stage.remove(stems).add(trace.lines)

    def magnify_trace(self) -> None:
        """Zoom the trace's y axis to the range of the current coefficients."""
        self.stage.wait(1.2)
        self.stage.play(Vanish(self.trace.labels), run_time=0.3)
        y = span(self.coefficients[self.trace.features], zero=True, pad=0.35)
        self._play_transitions(2, self.trace.chart.towards(y=y))
        self.stage.wait(2)

    def choose_lambda(self) -> None:
        """Add the held-out error above the trace, and move to the chosen λ.

        If that fit has no zeros or is the first of the grid, continue to the one-standard-error fit.
        """
        stage, model, trace_chart = self.stage, self.model, self.trace.chart
        say = ModelTranslator(stage.context, model)
        one_se_key = "one_se" if model.spec.is_sparse else "one_se_ridge"
        key = {"min": model.chosen_by, "one_se": one_se_key}.get(model.rule or "", "given")
        caption = say(f"path_film.{key}", lam=say.format_parameter(model.best_lambda))
        if criterion := CRITERION_NAMES.get(model.rule or ""):
            caption = say("path_film.criterion", criterion=criterion)
        stage.caption(caption, self.trace.labels)
        upper, lower = self._box.rows(0.52, 0.48, gap=2 * PT)
        self._play_transitions(
            0.9, trace_chart.towards(lower, y=span(model.coefficients, zero=True, pad=0.08))
        )
        plot = self._error_plot = ErrorPlot(stage, model, upper, trace_chart)
        self._updaters = [self._update_trace, lambda: plot.set_lambda(self.lam)]
        self.set_lambda(self.lam)
        stage.play(Appear(plot.curve_group), run_time=0.3)
        self.animate_lambda(self.min_lambda, 1.5)
        self.animate_lambda(model.best_lambda, 1)
        if scales := plot.compute_zoom_scales():
            self._play_transitions(1.3, trace_chart.towards(x=scales[0]), plot.chart.towards(None, *scales))
        rules = choice_rules(stage.context, model)
        self._set_rules(rules[:1], "chosen")
        stage.play(Appear(plot.chosen_line, *([plot.band] if model.rule == "one_se" else [])), run_time=0.3)
        if rules[1:]:
            stage.caption(say(f"path_film.{'drops' if model.spec.is_sparse else 'shrinks'}_nothing"))
            self._set_rules(rules[:1], model.name)
            stage.play(Appear(plot.band), run_time=0.4)
            self.animate_lambda(rules[1].at, 1.5)
            self._set_rules(rules, model.name)
        stage.wait(1.2)

    def morph_trace_to_bars(self, caption: str) -> None:
        """Expand the trace's markers at the current λ into bars, while showing `caption`."""
        stage, trace, plot = self.stage, self.trace, self._error_plot
        stage.caption(caption)
        self._updaters = [self._update_bars]
        self._update_charts()
        stems, collapse_bars = self._create_trace_stems()
        outgoing = [plot.curve_group, plot.band, plot.chosen_line, trace.chart, trace.lines]
        stage.add(stems)
        stage.carry(lambda progress: collapse_bars(1 - progress), outgoing, [self.bars.decorations], 1.8)
        stage.remove(stems).add(self.bars.bars).wait(2.5)

    def _update_charts(self) -> None:
        for updater in self._updaters:
            updater()

    def _update_bars(self) -> None:
        self.bars.set_fit(self.coefficients)

    def _update_trace(self) -> None:
        self.trace.set_fit(self.lam, self.coefficients)

    def _set_rules(self, rules: list[Rule], role: str) -> None:
        """Label `rules` above the error plot, and set the color of the λ label to `role`."""
        chart = self._error_plot.chart
        chart.options["rules"] = rules
        chart.set_view(chart.box, chart.x, chart.y)
        self._lambda_label.set_spec(self._lambda_label.spec._replace(role=role))
        self._update_charts()

    def _play_transitions(self, seconds: float, *transitions: Transition) -> None:
        def set_progress(progress: float) -> None:
            for transition in transitions:
                transition(progress)
            self._update_charts()

        self.stage.play(Vary(set_progress), run_time=seconds)

    def _create_trace_stems(self) -> tuple[VGroup, Transition]:
        chart, w = self.trace.chart, self.coefficients[self.bars.layout.shown]
        return self._create_stems(chart.at(self.lam, 0), chart.at(self.lam, w), self.trace.roles)

    def _create_stems(
        self, origins: Array, endpoints: Array, roles: dict[int, str]
    ) -> tuple[VGroup, Transition]:
        """Create proxies for the bars, and a transition from bars (0) to markers at `endpoints` (1)."""
        stage, layout = self.stage, self.bars.layout
        bar_color = ManimColor(stage.colour(self.model.name))
        colors = [stage.colour(roles[j]) if j in roles else stage.theme.faint for j in layout.shown]
        colors = colors if roles else [bar_color.to_hex()] * len(colors)
        stems, markers = [Shape(color) for color in colors], [Shape(fill=color) for color in colors]
        start = PT * np.stack([layout.origins, layout.compute_endpoints(self.coefficients)], axis=1)
        end = np.stack(np.broadcast_arrays(origins, endpoints), axis=-2)

        def collapse_bars(progress: float) -> None:
            thinning, translation = smooth(progress / 0.45), smooth((progress - 0.2) / 0.8)
            width = ((1 - thinning) * layout.thickness + 2 * thinning * (1 - translation)) * STROKE_PER_POINT
            segments = start + translation * (end - start)
            for stem, marker, segment, color in zip(stems, markers, segments, colors, strict=True):
                stem.lines(segment).set_stroke(bar_color.interpolate(ManimColor(color), thinning), width)
                marker.dots(segment[1], 4 * thinning)

        return VGroup(*stems, *markers), collapse_bars
