"""A polynomial fit to a few noisy points goes from overfitting to underfitting as ridge's λ rises."""

from dataclasses import dataclass

import numpy as np

from shrinkage.kit import (
    Box,
    Entry,
    Page,
    Readout,
    Rule,
    Scale,
    Sweep,
    Wish,
    key,
    lambda_is,
    lambda_scale,
    mark,
    panel,
    span,
)
from shrinkage.models import PolynomialSimulation, simulate_polynomial_fits
from shrinkage.panels import Curve, LabelledCurves, Panel, arrange

GROUPS = "ridge"
ANY_TABLE = False
GOOD_FIT_FACTOR = 1.06  # the maximum validation error of a good fit, relative to the minimum


def sweep(page: Page) -> Sweep:
    """Draw the fitted polynomial beside its training and validation errors, for each λ."""
    say, data = page.say, simulate_polynomial_fits(page.study.points, page.study.seed)
    lambdas = data.path.lambdas
    training_rmse, test_rmse = data.compute_rmse(data.x, data.y), data.compute_rmse(data.test_x, data.test_y)
    validation_rmse = data.compute_rmse(data.validation_x, data.validation_y)
    best_index = int(validation_rmse.argmin())
    regime_keys = np.where(np.arange(len(lambdas)) < best_index, "wild", "flat").astype(object)
    regime_keys[validation_rmse <= GOOD_FIT_FACTOR * validation_rmse[best_index]] = "right"
    has_all_regimes = (regime_keys[0], regime_keys[-1]) == ("wild", "flat")
    page.title(
        say("overfitting.title" if has_all_regimes else "overfitting.title_never_wild", degree=data.degree)
    )
    lambda_texts = [lambda_is(page, lam) for lam in lambdas]
    regime_texts = [say(f"overfitting.{regime_key}") for regime_key in regime_keys]
    has_choice = not page.is_hidden("choice")
    fields = [lambda_texts, regime_texts] if has_choice else [lambda_texts]
    Readout(page, *fields)

    curves = [
        Curve(say("curves.training"), training_rmse, "ink"),
        Curve(say("curves.validation"), validation_rmse, "series2"),
    ]
    rules = [Rule(float(lambdas[best_index]), say("common.by_validation"))] if has_choice else []
    x, y = lambda_scale(page, lambdas), span([training_rmse, validation_rmse], zero=True, pad=0.03)
    arrange(
        page,
        PolynomialPanel(data),
        LabelledCurves(lambdas, curves, x, y, say("overfitting.rmse"), rules, optional=True),
    )

    first, minimum, last = map(say.number, validation_rmse[[0, best_index, -1]])
    errors = {"first": first, "least": minimum, "last": last, "test": say.number(test_rmse[best_index])}
    best_text, alt_key = say.number(lambdas[best_index]), "alt_validation" if has_choice else "alt_unchosen"
    page.mention(
        say(f"overfitting.{alt_key}", degree=data.degree, n=len(data.x), lam=best_text, **errors),
        degree=data.degree,
        best_lambda=lambdas[best_index] if has_choice else None,
        training_rmse=training_rmse,
        validation_rmse=validation_rmse,
        test_rmse=test_rmse,
        rows={
            "train": len(data.x),
            "validation": len(data.validation_x),
            "test": len(data.test_x),
            "skipped": 0,
        },
    )
    captions = [say("common.colon").join(texts) for texts in zip(*fields, strict=True)]
    features = [f"x^{power}" for power in range(1, data.degree + 1)]
    poster = best_index if has_choice else len(lambdas) // 3
    return Sweep(page.show, captions, poster, (), features, data.path.coefficients, lambdas)


@dataclass
class PolynomialPanel(Panel):
    """The training points, the true function, the current fit, and the fits at both ends of the path."""

    data: PolynomialSimulation
    name = "fit"

    def wish(self, page: Page) -> Wish:
        return Wish(430, 290, 240, 150)

    def draw(self, page: Page, box: Box) -> None:
        say, data, x = page.say, self.data, np.linspace(-1, 1, 241)
        predictions = data.predict(x)
        role = "ink" if page.theme.dashes.get("ridge") else "ridge"  # the fit is solid in monochrome themes
        entries = (
            Entry(say("overfitting.truth"), "truth", "dashed"),
            Entry(say("overfitting.fit"), role, "line"),
        )
        box = key(page, *entries, box=box)
        y_limit = float(np.clip(1.05 * np.abs(predictions).max(), 1.05 * np.abs(data.y).max(), 2.6))
        axes = panel(
            page, box, Scale(-1.04, 1.04, "x", ticks=[-1, 0, 1]), Scale(-y_limit, y_limit, "y"), name="fit"
        )
        # The sine leaves the upper left and the lower right empty, so the labels go there.
        is_candidate = (x > -0.95) & (x < -0.3) & (np.abs(predictions[0]) < 0.6 * y_limit)
        peak_index = np.where(is_candidate, predictions[0], -np.inf).argmax()
        for name, index, anchor_index, label_x, label_y, ha, va in (
            ("smallest", 0, peak_index, -0.75, 0.72 * y_limit, "left", "bottom"),
            ("largest", -1, np.searchsorted(x, 0.55), 0.75, -0.45 * y_limit, "right", "top"),
        ):
            axes.add_artist(
                mark(
                    page,
                    x,
                    predictions[index],
                    "line",
                    "muted",
                    linewidth=1.5,
                    linestyle="solid",
                    zorder=1,
                    gid=name,
                )
            )
            leader = [x[anchor_index], 0.8 * label_x], [predictions[index, anchor_index], label_y]
            axes.add_artist(mark(page, *leader, "line", "muted", linewidth=0.6, linestyle="solid", zorder=1))
            text = say(f"overfitting.{name}", lam=say.number(data.path.lambdas[index], 1))
            page.label(text, label_x, label_y, on=axes, role="muted", bold=True, halo=True, ha=ha, va=va)
        true_y = data.evaluate_true_function(x)
        axes.add_artist(mark(page, x, true_y, "dashed", "truth", linewidth=1.8, zorder=1.5))
        fit_line = mark(page, x, predictions[0], "line", role, linewidth=3, zorder=2, gid="fit")
        axes.add_artist(fit_line)
        axes.add_artist(mark(page, data.x, data.y, "point", "ink", markersize=8.5, zorder=3))
        page.follow(lambda index: fit_line.set_ydata(predictions[index]))
