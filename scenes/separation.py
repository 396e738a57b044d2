"""On separable classes, the fitted curve becomes a step and its coefficient diverges as λ falls."""

import numpy as np

from shrinkage.kit import Page, Readout, Scale, Sweep, Wish, lambda_is, lambda_scale, mark, panel, span
from shrinkage.models import simulate_separation
from shrinkage.panels import Curve, LabelledCurves

GROUPS = "classification"
ANY_TABLE = False


def sweep(page: Page) -> Sweep:
    """Draw the fitted probability beside its coefficient, from the largest λ to the smallest."""
    say, simulation = page.say, simulate_separation(page.study.points, page.study.seed)
    path, x, y = simulation.path, simulation.x, simulation.y
    lambdas, w = path.lambdas[::-1], path.coefficients[::-1, 0]
    overlapping_w = simulation.overlapping_path.coefficients[::-1, 0]
    page.title(say("separation.title"))
    fields = [
        [lambda_is(page, lam) for lam in lambdas],
        [say("separation.coefficient", value=say.number(value)) for value in w],
    ]
    Readout(page, *fields)
    fit_box, curve_box = page.boxes(Wish(370, 250), Wish(300, 240))

    x_scale, y_scale = span(x, "x"), Scale(-0.07, 1.07, say("separation.probability"), ticks=[0, 0.5, 1])
    axes = panel(page, fit_box, x_scale, y_scale, grid=True, name="fit")
    grid = 3.4 * np.linspace(-1, 1, 201) ** 3  # densest at the step
    probabilities = path.predict_mean(grid[:, None])[::-1]
    role = "ink" if page.theme.dashes.get("ridge") else "ridge"  # the fit is solid in monochrome themes
    fit_line = mark(page, grid, probabilities[0], "line", role, linewidth=3, zorder=2, gid="fit")
    axes.add_artist(fit_line)
    page.follow(lambda index: fit_line.set_ydata(probabilities[index]))
    for label, shape, label_x, ha in (0, "ring", x[0], "left"), (1, "dot", x[-1], "right"):
        axes.add_artist(mark(page, x[y == label], y[y == label], shape, "ink", zorder=3))
        text, offset = say("separation.class", label=label), (0, -17 if label else 17)
        page.label(text, label_x, label, on=axes, ha=ha, halo=True, offset=offset)

    curves = [
        Curve(say("separation.overlapping"), overlapping_w, "muted"),
        Curve(say("separation.separable"), w, role),
    ]
    scales = lambda_scale(page, lambdas), span(w, zero=True, pad=0.03)
    LabelledCurves(lambdas, curves, *scales, say("common.coefficient")).draw(page, curve_box)

    values = {
        "high": lambdas[0],
        "low": lambdas[-1],
        "first": w[0],
        "last": w[-1],
        "limit": overlapping_w[-1],
    }
    page.mention(
        say("separation.alt", n=len(x), **{name: say.number(value) for name, value in values.items()}),
        family="binomial",
        overlapping_coefficients=overlapping_w,
        rows={"train": len(x), "validation": 0, "test": 0, "skipped": 0},
    )
    captions = [say("common.colon").join(texts) for texts in zip(*fields, strict=True)]
    return Sweep(page.show, captions, len(w) * 3 // 5, (), ["x"], w[:, None], lambdas)
