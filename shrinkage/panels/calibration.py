"""Calibration curves of a weakly penalised, the chosen and a strongly penalised binomial fit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from shrinkage.errors import Unsuitable, UsageError
from shrinkage.kit.axes_painter import panel
from shrinkage.kit.choice import is_choice_shown
from shrinkage.kit.formatting import format_percentage
from shrinkage.kit.marks import mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.scatter import diagonal
from shrinkage.layout.arrangement import COLUMN_GAP, ROW_GAP, Wish
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import span
from shrinkage.models import (
    Array,
    Tuned,
    compute_calibration_curve,
    compute_slope_z_score,
    fit_logistic_calibration,
)
from shrinkage.panels.classifier import get_two_class_test_rows
from shrinkage.panels.composition import Panel
from shrinkage.panels.findings import get_unpenalized_fit

MIN_Z_SCORE = 1.96  # of the calibration slope, for a fit to be called overconfident or timid
STRONG_PENALTY_NORM = 0.25  # the norm of the strongly penalised fit, as a fraction of the chosen fit's
MIN_CALIBRATION_SIZE = 130  # of each calibration panel, along the direction in which they are arranged
MIN_NOTE_PANEL_WIDTH = 165  # layout units


class Calibration(Panel):
    """Test calibration curves of three fits, in `page.axes["weak"]`, `["chosen"]` and `["strong"]`.

    The weak fit is the unpenalised one or, if that does not exist, the first of the path. A fit that
    coincides with the chosen fit is omitted.

    Parameters
    ----------
    page : Page
        Supplies the test rows and the language.
    model : Tuned
        A binomial model with a chosen fit.

    Attributes
    ----------
    title : str
        A sentence that claims only what a test of each fit's calibration slope supports.

    Raises
    ------
    Unsuitable
        If the family is not binomial, or the test rows lack a class.
    """

    def __init__(self, page: Page, model: Tuned) -> None:
        test, translate = get_two_class_test_rows(page, "A calibration curve"), ModelTranslator(page, model)
        norms, labels = model.path.norms(model.spec.norm_order), translate.format_parameter_labels()
        distances = np.where(norms > 0, np.abs(norms - STRONG_PENALTY_NORM * norms[model.best]), np.inf)
        indices = {
            "weak": 0,
            "chosen": model.best,
            "strong": model.best + int(distances[model.best :].argmin()),
        }
        # By panel name: the heading, the value of λ and the fit.
        self._fits = {
            name: (labels[index], model.lambdas[index], model.path.fit(index))
            for name, index in indices.items()
        }
        if is_choice_shown(page, model):
            heading = translate("common.chosen_lambda", lam=translate.format_parameter_at(model.best))
            self._fits["chosen"] = heading, model.best_lambda, model.best_fit
        if unpenalized := get_unpenalized_fit(page):
            self._fits["weak"] = translate("common.ols"), 0.0, unpenalized
        self._fits = {
            name: item
            for name, item in self._fits.items()
            if (name == "chosen" or item[1] != model.best_lambda) and not page.is_hidden(name)
        }
        if not self._fits:
            raise UsageError("--hide names every panel of the scene. Leave at least one.")
        if max(page.free.width, page.available_height) < MIN_CALIBRATION_SIZE * len(self._fits):
            raise Unsuitable(
                f"{len(self._fits)} calibration panels do not fit on this page. Increase --size, or pass "
                "--hide weak,strong."
            )
        self.model, self._diagnoses = model, {}
        for name, (_, _, fit) in self._fits.items():
            z_score = compute_slope_z_score(fit, test)
            self._diagnoses[name] = (
                "unbiased" if abs(z_score) < MIN_Z_SCORE else "timid" if z_score > 0 else "overconfident"
            )
        claims = self._diagnoses.get("weak") == "overconfident", self._diagnoses.get("strong") == "timid"
        suffix = {(True, True): "_both", (True, False): "_overconfident", (False, True): "_timid"}.get(
            claims, ""
        )
        self.title = translate(f"classifier.calibration{suffix}", model=translate.name_with_article)

    def wish(self, page: Page) -> Wish:
        return Wish(660, 230 * len(self._fits) + 2 * LINE_HEIGHT)

    def draw(self, page: Page, box: Box) -> None:
        say, model, test = page.say, self.model, page.study.test
        rows_label = say("scatter.test", n=len(test))
        curves = {name: compute_calibration_curve(fit, test) for name, (_, _, fit) in self._fits.items()}
        limits = [0, max(np.max(curve[:2]) for curve in curves.values())]
        weights, is_row = [1] * len(curves), box.width > 0.8 * box.height
        boxes = box.columns(*weights, gap=COLUMN_GAP / 2) if is_row else box.rows(*weights, gap=ROW_GAP)
        diagnoses = []
        for (name, (predicted, observed, counts)), panel_box in zip(curves.items(), boxes, strict=True):
            heading, diagnosis = self._fits[name][0], say(f"classifier.{self._diagnoses[name]}")
            x_scale = span(limits, say("classifier.probability"))
            y_scale = span(limits, say("classifier.observed") if panel_box.left == box.left else "")
            axes = panel(page, panel_box, x_scale, y_scale, name=name, margins={"top": 2 * LINE_HEIGHT + 4})
            role = "chosen" if name == "chosen" and is_choice_shown(page, model) else "muted"
            style: dict[str, Any] = {"on": axes, "transform": axes.transAxes, "ha": "center", "va": "bottom"}
            page.label(diagnosis, 0.5, 1, bold=True, offset=(0, LINE_HEIGHT + 3), **style)
            page.label(heading, 0.5, 1, role=role, offset=(0, 3), **style)
            diagonal(page, axes)
            x, y, band = fit_logistic_calibration(self._fits[name][2], test)
            if band is not None:
                axes.fill_between(x, band[0], band[1], color=page.theme.marks[model.name], alpha=0.15, lw=0)
            axes.add_artist(mark(page, x, y, "line", model.name, linestyle="-", gid="calibration curve"))
            areas = 16 + 260 * counts / counts.sum()
            axes.scatter(predicted, observed, areas, page.theme.marks[model.name], linewidths=0, zorder=3)
            if self._diagnoses[name] == "overconfident" and not page.is_hidden("values"):
                _note_extreme_bin(page, axes, predicted, observed)
            diagnoses.append(heading + say("common.colon") + diagnosis)
        page.mention(
            say(
                "classifier.alt_calibration",
                rows=rows_label,
                verdicts=say("common.semicolon").join(diagnoses),
            ),
            best_lambda=model.best_lambda,
            calibration={
                name: {"lambda": self._fits[name][1], "verdict": self._diagnoses[name]}
                | dict(zip(("predicted", "observed", "counts"), curve, strict=True))
                for name, curve in curves.items()
            },
        )


def _note_extreme_bin(page: Page, axes: Axes, predicted: Array, observed: Array) -> None:
    """Give the rates of the more overconfident end bin, whose gap is too small to see next to 0 or 1."""
    low_ratio, high_ratio = (
        (observed[0] + 1e-9) / (predicted[0] + 1e-9),
        (1 + 1e-9 - observed[-1]) / (1 + 1e-9 - predicted[-1]),
    )
    index, offset = (0, (48, 22)) if low_ratio >= high_ratio else (-1, (-48, -22))
    if max(low_ratio, high_ratio) > 1 and page.get_data_area(axes).width >= MIN_NOTE_PANEL_WIDTH:
        rates = {"predicted": predicted[index], "observed": observed[index]}
        text = page.say(
            "classifier.gap", **{name: format_percentage(page, rate, 1) for name, rate in rates.items()}
        )
        if abs(predicted[index] - observed[index]) < 0.1:
            page.note(text, predicted[index], observed[index], on=axes, offset=offset)
