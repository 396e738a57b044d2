"""The test R² or AUC of the unpenalised, the chosen and the scikit-learn fit, as bars from zero."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit.axes_painter import panel
from shrinkage.kit.choice import is_choice_shown
from shrinkage.kit.formatting import format_unit_interval, lambda_is
from shrinkage.kit.marks import add_reference_line, fill
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT, count_lines
from shrinkage.layout.scales import Scale
from shrinkage.models import TEST_METRICS, Fit, Tuned
from shrinkage.panels.composition import Panel
from shrinkage.panels.findings import TEST_SPLIT_HINT, get_unpenalized_fit, score_fit
from shrinkage.style.numbers import format_compact

VALUE_FONT_SIZE, VALUE_LABEL_HEIGHT = 18, 26  # layout units
BAR_HALF_WIDTH = 0.27  # as a fraction of the bar spacing
COEFFICIENT_TOLERANCE = 1e-10  # relative to the target's standard deviation
SCORE_TOLERANCE = 1e-5


class ScoreComparison(Panel):
    """Bars of the test R² or AUC of the unpenalised fit, a model and scikit-learn, in `page.axes["scores"]`.

    Parameters
    ----------
    page : Page
        Supplies the test rows and the language.
    model : Tuned
        The model whose chosen fit is scored.
    sklearn_fit : Fit
        scikit-learn's converged fit at the same λ.

    Attributes
    ----------
    title : str
        A sentence that ranks the scores.
    subtitle : str
        A sentence with a bound on the difference between the coefficients of the model and of `sklearn_fit`.
    notes : list of str
        For `note_fit_conditions`: why the unpenalised fit has no bar, if it does not exist.

    Raises
    ------
    Unsuitable
        If the split has no test rows, or their target is constant.
    """

    name = "scores"

    def __init__(self, page: Page, model: Tuned, sklearn_fit: Fit) -> None:
        say, study, test = page.say, page.study, page.study.test
        if not len(test) or not np.ptp(test.y):
            raise Unsuitable(
                f"A test score requires at least 2 distinct target values in the test rows, got "
                f"{len(np.unique(test.y))}. {TEST_SPLIT_HINT}"
            )
        fits = {"ols": get_unpenalized_fit(page), "ours": model.best_fit, "sklearn": sklearn_fit}
        self.model, self._metric = model, TEST_METRICS[study.data.loss][0]
        self.notes = [] if fits["ols"] else [say("conditions.separable")]
        # The keys are those of the JSON and of the strings.
        self._scores = {method: score_fit(self._metric, fit, test) for method, fit in fits.items() if fit}
        self._score_texts = {
            method: format_unit_interval(page, score, 3) if score > -0.9 else say.number(score, 4)
            for method, score in self._scores.items()
        }
        translate = ModelTranslator(page, model)
        estimator_name = "LogisticRegression" if study.family == "binomial" else model.name.title()
        self._names = {"model": translate.name, "estimator": estimator_name}
        self.title = translate(
            f"face_off.title_{self._classify_outcome()}", **self._score_texts, **self._names
        )
        difference = float(np.abs(sklearn_fit.coefficients - model.best_fit.coefficients).max())
        difference = max(difference, COEFFICIENT_TOLERANCE * study.problem.y_scale)
        # Round up to a power of ten, because the digits of a rounding error depend on the machine.
        self._difference_bound = 10.0 ** (math.floor(math.log10(difference)) + 1)
        self.subtitle = say(
            "face_off.agreement",
            n=len(test),
            bound=say.localize_number(format_compact(self._difference_bound)),
        )

    def _is_tied_with(self, method: str) -> bool:
        is_close = abs(self._scores["ours"] - self._scores[method]) < SCORE_TOLERANCE
        return is_close or self._score_texts["ours"] == self._score_texts[method]

    def _classify_outcome(self) -> str:
        if not self._is_tied_with("sklearn"):
            return "differs"
        if "ols" not in self._scores:
            return "matches"
        if self._is_tied_with("ols"):
            return "ties"
        return "beats" if self._scores["ours"] > self._scores["ols"] else "trails"

    def wish(self, page: Page) -> Wish:
        return Wish(600, 300)

    def draw(self, page: Page, box: Box) -> None:
        say, scores = ModelTranslator(page, self.model), np.array(list(self._scores.values()))
        x_limits, ols_score = (-0.5, len(scores) - 0.5), self._scores.get("ols")
        names = [say(f"face_off.{method}", **self._names) for method in self._scores]
        captions = [
            page.typeface.wrap_text(name, (box.width - 50) / len(scores) - 6, bold=True) for name in names
        ]
        footer_height = LINE_HEIGHT * (max(map(count_lines, captions)) + 1) + 3
        bar_box = box.inset(bottom=footer_height, top=2 * VALUE_LABEL_HEIGHT)
        bar_box.check_data_area_size()
        low, high = min(scores.min(), 0), max(scores.max(), 0)
        label_margin = VALUE_LABEL_HEIGHT * (high - low or 1) / bar_box.height
        y_scale = Scale(low - label_margin if low < 0 else 0, high + label_margin, say("face_off.axis"))
        if y_scale.high > 1:  # a score is at most 1
            ticks = y_scale.compute_ticks(page, box.height - footer_height, is_horizontal=False)
            y_scale = replace(y_scale, ticks={value: text for value, text in ticks.items() if value <= 1})
        x_scale = Scale(*x_limits, ticks=(), line=False)
        axes = panel(page, box, x_scale, y_scale, name=self.name, margins={"bottom": footer_height})
        add_reference_line(page, axes, y=0, shape="line", role="muted", linewidth=0.75, clip_on=False)
        if ols_score is not None:
            add_reference_line(page, axes, y=ols_score, shape="dashed", role="ols", linewidth=0.8)
        lambdas = {method: 0.0 if method == "ols" else self.model.best_lambda for method in self._scores}
        below: dict[str, Any] = {"on": axes, "transform": axes.get_xaxis_transform()}
        for column, (method, score) in enumerate(self._scores.items()):
            role, sign = "ols" if method == "ols" else self.model.name, math.copysign(1, score)
            corners = Box(column - BAR_HALF_WIDTH, 0, column + BAR_HALF_WIDTH, score).corners
            axes.add_artist(fill(page, [corners], role, alpha=0.45 if method == "sklearn" else 1))
            # A label that would overlap the dashed OLS line moves beyond that line.
            label_y = scores[0] if 0 < sign * (scores[0] - score) < label_margin else score
            style: dict[str, Any] = {"role": role, "bold": True, "ha": "center"}
            text = "" if page.is_hidden("values") else self._score_texts[method]
            page.label(text, column, label_y, on=axes, size=VALUE_FONT_SIZE, offset=(0, 12 * sign), **style)
            page.label(captions[column], column, 0, va="top", offset=(0, -5), **style, **below)
            if is_choice_shown(page, self.model):
                text = lambda_is(page, lambdas[method])
                page.label(
                    text,
                    column,
                    0,
                    role="muted",
                    ha="center",
                    va="bottom",
                    offset=(0, -footer_height),
                    **below,
                )
        items = (f"{name} {text}" for name, text in zip(names, self._score_texts.values(), strict=True))
        page.mention(
            say("face_off.alt", scores=say("common.semicolon").join(items)),
            **{f"test_{self._metric.name}": self._scores},
            lambdas=lambdas,
            coefficients_agree_within=self._difference_bound,
        )
