"""Panels for a binomial fit on held-out rows: probabilities by class, and ROC curves."""

from dataclasses import dataclass

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit.axes_painter import panel
from shrinkage.kit.formatting import (
    format_class_name,
    format_level,
    format_unit_interval,
)
from shrinkage.kit.legend import Entry, add_legend_handles, key
from shrinkage.kit.marks import mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.scatter import diagonal, format_row_count, sample_rows, scatter
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.axes import Rule
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale, span
from shrinkage.models import (
    AUC,
    Rows,
    Tuned,
    compute_confusion_matrix,
    compute_roc_curve,
    get_row_weights,
)
from shrinkage.panels.composition import Panel
from shrinkage.panels.findings import capitalize, get_test_rows, get_unpenalized_fit, score_fit

MAX_STILL_POINT_COUNT, MAX_ANIMATED_POINT_COUNT = 1000, 250  # per class
MIN_FULL_LEGEND_SIZE = 340  # the longer side of a ROC panel
LEGEND_WIDTH = 200  # layout units


def create_choice_entries(page: Page, model: Tuned, fit_index: int) -> list[Entry]:
    """Return the legend entry that gives the parameter at `fit_index`, unless the choice is hidden."""
    translate = ModelTranslator(page, model)
    text = translate("common.chosen_lambda", lam=translate.format_parameter_at(fit_index))
    return [] if page.is_hidden("choice") else [Entry(text, "chosen")]


def draw_side_legend(page: Page, box: Box, entries: list[Entry], legend_width: float) -> Box:
    """Draw `entries` beside a square plot if `box` is wide enough, else above it. Return the plot's box."""
    plot_width = min(box.height + 10, box.width - legend_width)
    if plot_width < 0.8 * box.height or page.is_hidden("legend"):
        return key(page, *entries, box=box)
    margin = max(box.width - plot_width - 1.3 * legend_width, 0) / 2
    legend_box = box.inset(left=margin + plot_width + 18, top=0.2 * box.height)
    for entry in entries:
        legend_box = key(page, entry, box=legend_box).inset(top=3)
    return Box(box.left + margin, box.bottom, box.left + margin + plot_width, box.top)


def get_two_class_test_rows(page: Page, plot_name: str) -> Rows:
    """Return the test rows. Raises `Unsuitable`, naming `plot_name`, unless they have two classes."""
    if page.study.family != "binomial":
        raise Unsuitable(
            f"{plot_name} requires the binomial family, but '{page.table.target}' is fitted as "
            f"{page.study.family}. Pass a --target with two classes."
        )
    test = get_test_rows(page)
    if not np.ptp(test.y[get_row_weights(test) > 0]):
        raise Unsuitable(
            f"{plot_name} requires both classes in the test rows. Raise their share with --split."
        )
    return test


@dataclass
class ClassProbabilities(Panel):
    """Predicted probabilities in a strip per actual class, in `page.axes["predictions"]`.

    Parameters
    ----------
    model : Tuned
        A binomial model.
    part : {"train", "validation", "test"}
        The rows to plot. A large class is subsampled for the points, but not for the counts.
    fit : int, optional
        The index of the fit to show, with the counts on each side of the threshold. By default, the points
        update with the sweep.
    optional : bool
        Whether `arrange` may omit the panel from a small page.
    """

    name = "predictions"
    model: Tuned
    part: str
    fit: int | None = None
    optional: bool = False

    def _format_count(self, page: Page, count: float) -> str:
        return page.say.fixed(count, int(page.study.data.sample_weight is not None))

    def describe_counts(self, page: Page) -> str:
        """Return a title with the true and false positives of the chosen fit on the test rows of `page`."""
        translate = ModelTranslator(page, self.model)
        counts = compute_confusion_matrix(self.model.best_fit, get_test_rows(page))
        page.facts.update(best_lambda=self.model.best_lambda, test_accuracy=counts.trace() / counts.sum())
        values = {"found": counts[1, 1], "total": counts[1].sum(), "false": counts[0, 1]}
        texts = {name: self._format_count(page, value) for name, value in values.items()}
        return capitalize(
            translate("classifier.finds", model=translate.name_with_article, n=counts[0, 1], **texts)
        )

    def wish(self, page: Page) -> Wish:
        return Wish(200, 200, 170, 140) if self.fit is None else Wish(660, 300)

    def draw(self, page: Page, box: Box) -> None:
        say, model, rows = page.say, self.model, getattr(page.study, self.part)
        max_count = MAX_ANIMATED_POINT_COUNT if self.fit is None else MAX_STILL_POINT_COUNT
        classes = [np.flatnonzero((rows.y == label) & (get_row_weights(rows) > 0)) for label in (0, 1)]
        classes = [indices[sample_rows(len(indices), max_count)] for indices in classes]
        row_indices = np.concatenate(classes)
        probabilities = model.path.predict_mean(rows.X[row_indices])
        rows_label = heading = format_row_count(page, len(row_indices), len(rows), self.part)
        x_label, rule = say("classifier.probability"), Rule(0.5, role="ink", dashed=True)
        if self.fit is not None:
            box = key(
                page,
                Entry(rows_label, model.name, "dot"),
                *create_choice_entries(page, model, self.fit),
                box=box,
            )
            heading = say(
                "classifier.actual", target=page.typeface.shorten_text(page.target_name, box.width / 4)
            )
            x_label = say("classifier.probability_of", positive=format_class_name(page))
            rule = rule._replace(text=say("classifier.threshold"))
        levels = {
            label: page.typeface.shorten_text(format_level(page, bool(label)), 0.45 * box.width)
            for label in (0, 1)
        }
        x_scale = Scale(-0.03, 1.03, page.typeface.shorten_text(x_label, box.width), ticks=(0, 0.5, 1))
        y_scale = Scale(-0.4, 1.6, ticks={float(label): text for label, text in levels.items()})
        axes = panel(page, box, x_scale, y_scale, name=self.name, heading=heading, rules=[rule])
        y = rows.y[row_indices] + np.random.default_rng(0).uniform(-0.28, 0.28, len(row_indices))
        points = scatter(page, axes, probabilities[self.fit or 0], y, model.name)
        page.mention(say("classifier.alt_probabilities", rows=rows_label), rows_shown=len(row_indices))
        if self.fit is None:
            page.follow(lambda fit_index: points.set_xdata(probabilities[fit_index]))
            return
        counts = page.facts["confusion_matrix"] = compute_confusion_matrix(model.path.fit(self.fit), rows)
        for (actual, predicted), count in () if page.is_hidden("values") else np.ndenumerate(counts):
            outcome, role = ("right", model.name) if actual == predicted else ("wrong", "ink")
            text = say(f"classifier.{outcome}", count=self._format_count(page, count))
            page.label(
                text, 0.25 + 0.5 * predicted, actual + 0.44, on=axes, role=role, bold=True, ha="center"
            )


class Roc(Panel):
    """The test ROC curves of the chosen fit and of the unpenalised fit, in `page.axes["roc"]`.

    Parameters
    ----------
    page : Page
        Supplies the test rows and the language.
    model : Tuned
        A binomial model with a chosen fit.

    Attributes
    ----------
    title : str
        A sentence with the AUC of each fit.
    notes : list of str
        For `note_fit_conditions`: why the unpenalised fit has no curve, if it does not exist.

    Raises
    ------
    Unsuitable
        If the family is not binomial, or the test rows lack a class.
    """

    name = "roc"

    def __init__(self, page: Page, model: Tuned) -> None:
        test, translate = get_two_class_test_rows(page, "A ROC curve"), ModelTranslator(page, model)
        unpenalized = get_unpenalized_fit(page)
        self.model, self._fits = (
            model,
            {model.name: model.best_fit} | ({"ols": unpenalized} if unpenalized else {}),
        )
        self._scores = {role: score_fit(AUC, fit, test) for role, fit in self._fits.items()}
        self._texts = {role: format_unit_interval(page, score, 3) for role, score in self._scores.items()}
        self.notes = [] if unpenalized else [translate("conditions.separable")]
        self.title = translate(
            "classifier.roc_against" if unpenalized else "classifier.roc",
            model=translate.name_with_article,
            auc=self._texts[model.name],
            reference=self._texts.get("ols"),
        )

    def wish(self, page: Page) -> Wish:
        return Wish(330, 400)

    def draw(self, page: Page, box: Box) -> None:
        translate, model, test = ModelTranslator(page, self.model), self.model, page.study.test
        names, rows_label = (
            {model.name: translate.name, "ols": translate("common.ols")},
            translate("scatter.test", n=len(test)),
        )
        entries = [
            *(
                Entry(translate("classifier.auc", name=names[role], auc=text), role, "line")
                for role, text in self._texts.items()
            ),
            Entry(translate("classifier.chance"), "ink", "dashed"),
            *create_choice_entries(page, model, model.best),
            Entry(rows_label),
        ]
        add_legend_handles(page, entries)
        if max(box.width, box.height) < MIN_FULL_LEGEND_SIZE:
            entries = entries[: len(self._fits)]
        x_scale, y_scale = (
            span([0, 1], translate(f"classifier.{name}_positive_rate"), pad=0.02)
            for name in ("false", "true")
        )
        axes = panel(
            page,
            draw_side_legend(page, box, entries, LEGEND_WIDTH),
            x_scale,
            y_scale,
            name=self.name,
            equal=True,
        )
        diagonal(page, axes)
        for role, fit in self._fits.items():
            style = {"linewidth": 1.3, "zorder": 3} if role == "ols" else {"linewidth": 3}
            false_rates, true_rates = compute_roc_curve(fit, test)
            axes.add_artist(mark(page, false_rates, true_rates, "line", role, gid="roc", **style))
        page.mention(
            translate("classifier.alt_roc", rows=rows_label),
            best_lambda=model.best_lambda,
            test_auc=self._scores[model.name],
            unpenalized_test_auc=self._scores.get("ols"),
        )
