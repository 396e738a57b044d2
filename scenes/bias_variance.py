"""As λ increases, ridge's variance decreases and its bias increases. Their sum has a minimum."""

from dataclasses import dataclass

import numpy as np

from shrinkage.kit import Box, Entry, Page, Plane, Readout, Rule, Sweep, Wish, key, lambda_scale, span
from shrinkage.models import BiasVarianceSimulation, simulate_bias_variance
from shrinkage.panels import Curve, LabelledCurves, Panel, arrange

GROUPS = "ridge"
ANY_TABLE = False
FEATURES = ["x₁", "x₂"]
ROLES = {"bias": "series2", "variance": "ridge", "error": "ink"}
ELLIPSE_PROBABILITY = 0.9


def sweep(page: Page) -> Sweep:
    """Draw the simulated estimates beside the exact bias-variance decomposition, for each λ."""
    say, simulation = page.say, simulate_bias_variance(fit_count=page.study.points, seed=page.study.seed)
    lambdas, errors = simulation.lambdas, simulation.mean_squared_error
    best_index, draw_count = int(errors.argmin()), len(simulation.targets)
    page.title(say("bias_variance.title"))
    terms = {"bias": simulation.squared_bias, "variance": simulation.variance, "error": errors}
    equations = [
        say("bias_variance.sum", **{name: say.fixed(values[index], 2) for name, values in terms.items()})
        for index in range(len(lambdas))
    ]
    lambda_texts = [say("common.lambda_is", lam=say.number(lam)) for lam in lambdas]
    Readout(page, lambda_texts, equations)

    curves = [Curve(say(f"bias_variance.{name}"), terms[name], role) for name, role in ROLES.items()]
    best_text = say.number(lambdas[best_index])
    has_choice = not page.is_hidden("choice")
    rules = (
        [Rule(float(lambdas[best_index]), say("bias_variance.lowest", lam=best_text))] if has_choice else []
    )
    x, y = lambda_scale(page, lambdas), span(errors, say("bias_variance.squared_error"), zero=True, pad=0.03)
    arrange(
        page,
        EstimatePanel(simulation),
        LabelledCurves(lambdas, curves, x, y, "", rules, optional=True),
    )

    first, minimum, last = map(say.number, errors[[0, best_index, -1]])
    placeholders = {"first": first, "least": minimum, "last": last, "lam": best_text}
    page.mention(
        say(
            "bias_variance.alt" if has_choice else "bias_variance.alt_unchosen",
            n=draw_count,
            held=say.format_percent(ELLIPSE_PROBABILITY),
            **placeholders,
        ),
        truth=simulation.truth,
        best_lambda=lambdas[best_index] if has_choice else None,
        squared_bias=simulation.squared_bias,
        variance=simulation.variance,
        errors=errors,
        refits=draw_count,
        rows={"train": len(simulation.X), "validation": 0, "test": 0, "skipped": 0},
    )
    captions = [say("common.colon").join(texts) for texts in zip(lambda_texts, equations, strict=True)]
    return Sweep(
        page.show,
        captions,
        best_index if has_choice else len(lambdas) // 3,
        (),
        FEATURES,
        simulation.means,
        lambdas,
    )


@dataclass
class EstimatePanel(Panel):
    """A marker per estimate, their probability ellipse, and the bias as a line from the true value."""

    simulation: BiasVarianceSimulation
    name = "cloud"

    def wish(self, page: Page) -> Wish:
        return Wish(350, 330, 200, 190)

    def draw(self, page: Page, box: Box) -> None:
        say, simulation, bias_role, truth = page.say, self.simulation, ROLES["bias"], self.simulation.truth
        box = key(
            page,
            Entry(say("bias_variance.refits"), "ridge", "dot"),
            Entry(say("bias_variance.held", share=say.format_percent(ELLIPSE_PROBABILITY)), "ridge", "line"),
            box=box,
        )
        first_ellipse = simulation.compute_ellipse(0, ELLIPSE_PROBABILITY)
        plane = Plane(page, box, FEATURES, first_ellipse, equal=True, pad=0.08, name="cloud")
        plane.add_line("muted", first_ellipse, "dashed", zorder=1)
        text = say("common.at_lambda", lam=say.number(simulation.lambdas[0], 1))
        anchor = first_ellipse[(first_ellipse @ (1, 1.3)).argmax()]
        page.label(text, *anchor, on=plane.axes, role="muted", va="bottom", offset=(2, 2), zorder=1)
        ellipse = plane.add_line("ridge", linewidth=1.3, linestyle="solid", zorder=2, gid="spread")
        markers = plane.add_line(
            "ridge", shape="dot", markersize=4, alpha=0.5, zorder=2, snap=False, gid="refits"
        )
        bias_line = plane.add_line(bias_role, linewidth=2.6, linestyle="solid", zorder=3, gid="bias")
        mean_marker = plane.add_line(bias_role, shape="point", zorder=4)
        plane.add_line("truth", truth, "cross", marker="*", markersize=19, zorder=5, gid="truth")
        text = say("common.truth")
        page.label(text, *truth, on=plane.axes, role="truth", bold=True, halo=True, offset=(10, 2))

        text = say("bias_variance.average")
        mean_label = page.label(
            text, 0, 0, on=plane.axes, role=bias_role, bold=True, halo=True, ha="right", offset=(-8, -4)
        )

        def show_fit(index: int) -> None:
            plane.set_points(markers, simulation.coefficients[index])
            plane.set_points(ellipse, simulation.compute_ellipse(index, ELLIPSE_PROBABILITY))
            plane.set_points(bias_line, np.array([truth, simulation.means[index]]))
            plane.set_points(mean_marker, simulation.means[index])
            mean_label.set_position(tuple(simulation.means[index]))

        page.follow(show_fit)
