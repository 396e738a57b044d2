"""Titles and subtitles computed from a model's fits. A sweep's title is true of every frame."""

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit.choice import (
    describe_selection,
    has_full_support_at_optimum,
    is_choice_shown,
    select_poster_index,
)
from shrinkage.kit.formatting import format_feature_name, format_percentage, format_unit_interval
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.models import R2, RMSE, Fit, Metric, Rows, Tuned, UnavailableError
from shrinkage.panels.alt_text import get_exit_order

TEST_SPLIT_HINT = "Pass a split with a test fraction, such as --split 60/20/20, or use --split COLUMN."


def get_test_rows(page: Page) -> Rows:
    """Return `page.study.test`. Raises `Unsuitable` if it is empty."""
    if not len(page.study.test):
        raise Unsuitable(f"Predictions require test rows, but the split has 0. {TEST_SPLIT_HINT}")
    return page.study.test


def get_unpenalized_fit(page: Page) -> Fit | None:
    """Return `page.study.ols`, or None if the training classes are separable."""
    try:
        return page.study.ols
    except UnavailableError:
        if not page.study.has_rows:
            raise
        return None


def score_fit(metric: Metric, fit: Fit, rows: Rows) -> float:
    """Return the weighted `metric` of `fit` on `rows`."""
    return float(metric.score_path(fit.to_path(), rows)[0])


def capitalize(text: str) -> str:
    """Return `text` with its first letter in upper case, and the others unchanged."""
    return text[:1].upper() + text[1:]


def get_least_squares_error(model: Tuned) -> float | None:
    """Return the held-out error of least squares, or None if it cannot be computed for `model`."""
    try:
        error = model.least_squares_error
    except UnavailableError:
        return None
    return error if np.isfinite(error) else None


def is_no_better_than_least_squares(model: Tuned) -> bool:
    """Check whether no fit of a model improves on the held-out error of least squares.

    Parameters
    ----------
    model : Tuned
        The model to compare.

    Returns
    -------
    bool
        False if either error is unknown, or if `model` has no selection rule.
    """
    is_comparable = model.rule is not None and model.has_errors and get_least_squares_error(model) is not None
    return is_comparable and not model.beats_least_squares


def what_is_dropped(page: Page, model: Tuned) -> str:
    """Describe how the number of non-zero coefficients changes along a path.

    Parameters
    ----------
    page : Page
        Supplies the language and the number of features.
    model : Tuned
        A sparse model.

    Returns
    -------
    str
        A title, such as "As λ rises, the lasso goes from 10 features to none".
    """
    first_count, last_count = model.path.counts[[0, -1]].tolist()
    if not model.events:
        outcome = "steady"
    elif model.spec.parameter.is_integer:
        if is_choice_shown(page, model) and select_poster_index(model) == model.best and len(page.names) > 1:
            translate, kept_count = ModelTranslator(page, model), int(model.path.counts[model.best])
            return translate(
                "findings.keeps_chosen",
                model=translate.name_with_article,
                kept=kept_count,
                total=len(page.names),
            )
        outcome = "to_some"
    elif (
        has_full_support_at_optimum(model)
        and is_choice_shown(page, model)
        and last_count < model.path.counts[model.best]
    ):
        outcome = "no_use" if is_no_better_than_least_squares(model) else "none_by_chosen"
    else:
        outcome = "to_some" if last_count else "to_none"
    translate, counts = ModelTranslator(page, model), {"n": first_count, "last": last_count}
    return translate(
        f"findings.drops_{outcome}", model=translate.name_with_article, total=len(page.names), **counts
    )


def get_final_least_squares_fit(page: Page, model: Tuned) -> Fit | None:
    """Return `page.study.ols` if `model` has an integer parameter and its path ends there, or else None."""
    if not (model.spec.parameter.is_integer and model.context.optional_split):
        return None
    if (ols := get_unpenalized_fit(page)) is None:
        return None
    difference = np.abs(model.coefficients[-1] - ols.coefficients).max()
    return ols if difference <= 1e-6 * np.abs(ols.coefficients).max() else None


def describe_shrinkage(page: Page, model: Tuned) -> str:
    """Describe how the coefficient norm changes along a path.

    Parameters
    ----------
    page : Page
        Supplies the language.
    model : Tuned
        A model that is not sparse.

    Returns
    -------
    str
        A title with the norms of the first fit and the poster or last fit, or that none beats least squares.
    """
    translate, norms = ModelTranslator(page, model), model.path.norms(model.spec.norm_order)
    if get_final_least_squares_fit(page, model):
        return translate("findings.reaches_ols", model=translate.name_with_article, n=int(model.lambdas[-1]))
    poster_index = select_poster_index(model)
    first, poster, last = map(page.say.number, norms[[0, poster_index, -1]])
    if is_no_better_than_least_squares(model):
        return translate("findings.shrinks_no_use", first=first, last=last)
    if translate.is_named_by("findings.shrinks") and is_choice_shown(page, model) and poster != first:
        lam = translate.format_parameter_at(poster_index)
        return translate("findings.shrinks_by", lam=lam, first=first, last=poster)
    return translate("findings.shrinks", first=first, last=last)


def describe_exits(page: Page, model: Tuned) -> str:
    """Describe which coefficients reach zero along a path.

    Parameters
    ----------
    page : Page
        Supplies the language and the feature names.
    model : Tuned
        A sparse model. With an integer parameter features enter, so the title names the first.

    Returns
    -------
    str
        A title for a trace.
    """
    if model.spec.parameter.is_integer:
        translate, sparsest = ModelTranslator(page, model), model.coefficients[model.path.counts == 1]
        if not len(sparsest) or not model.events:
            return what_is_dropped(page, model)
        name = format_feature_name(page, int(np.flatnonzero(sparsest[0])[0]))
        return translate("findings.enters_first", model=translate.name_with_article, first=name)
    exit_order, last_count = get_exit_order(model), int(model.path.counts[-1])
    if not exit_order:
        outcome = "none" if last_count else "empty"
    elif last_count:
        outcome = "some"
    elif len(exit_order) == 1:
        outcome = "only"
    else:
        # Without exact λ values, the order of the exits in the last step is unknown.
        last_event = model.events[-1]
        last_exit_count = sum(
            event.kind == "leaves" and event.fit == last_event.fit for event in model.events
        )
        outcome = "all_unordered" if last_exit_count > 1 and last_event.lam is None else "all"
    translate, last_name = (
        ModelTranslator(page, model),
        format_feature_name(page, exit_order[-1]) if exit_order else "",
    )
    return translate(
        f"findings.lands_{outcome}", model=translate.name_with_article, n=len(exit_order), last=last_name
    )


def describe_error_optimum(page: Page, model: Tuned) -> tuple[str, str]:
    """Describe where the held-out error is best, and how it compares with least squares.

    Parameters
    ----------
    page : Page
        Supplies the language and the row counts. The grid and the selection are added to `page.facts`.
    model : Tuned
        A model with held-out errors.

    Returns
    -------
    title, subtitle : str
    """
    translate = ModelTranslator(page, model)
    names = {"model": translate.name_with_article, "error": translate.error_name}
    row_count = len(page.study.validation if model.chosen_by == "validation" else page.study.train)
    notes = [capitalize(translate(f"findings.on_{model.chosen_by}", n=row_count))]
    page.facts.update(lambdas=model.lambdas, inset=None)
    if not is_choice_shown(page, model):
        return translate("findings.error_unselected", **names), notes[0]
    outcome = {0: "first", len(model.errors) - 1: "last"}.get(model.least, "inside")
    if is_no_better_than_least_squares(model):
        outcome = "no_use"
    title = translate(f"findings.error_{outcome}", lam=translate.format_parameter_at(model.least), **names)
    if model.rule != "min":
        notes.append(
            translate("findings.chosen_otherwise", reason=describe_selection(page, model)[model.best])
        )
    elif outcome != "no_use" and (least_squares_error := get_least_squares_error(model)) is not None:
        best_error = model.errors[model.least]
        if model.metric.greater_is_better:  # a score may be negative, so a ratio would be meaningless
            gain = page.say.number(best_error - least_squares_error, 2)
        else:
            gain = format_percentage(page, 1 - best_error / least_squares_error, 1)
        notes.append(translate("findings.gain", gain=gain))
    page.facts.update(best_lambda=model.best_lambda, chosen_by=model.chosen_by)
    return title, translate("common.space").join(notes)


def describe_test_scores(page: Page, model: Tuned) -> tuple[str, list[str]]:
    """Describe how well the chosen fit predicts the test rows.

    Parameters
    ----------
    page : Page
        Supplies the language and the test rows. The scores are added to `page.facts`.
    model : Tuned
        A model with a chosen fit.

    Returns
    -------
    title : str
    scores : list of str
        The formatted R² and RMSE. R² is omitted if the test target is constant.

    Raises
    ------
    Unsuitable
        If the split has no test rows.
    """
    translate, test = ModelTranslator(page, model), get_test_rows(page)
    model_name, test_rmse = translate.name_with_article, score_fit(RMSE, model.best_fit, test)
    test_r2 = score_fit(R2, model.best_fit, test) if np.ptp(test.y) else None
    page.facts.update(best_lambda=model.best_lambda, test_r2=test_r2, test_rmse=test_rmse)
    rmse_text = page.say.number(test_rmse)
    scores = [translate("findings.rmse", miss=rmse_text)]
    if test_r2 is None:
        return translate("findings.misses", model=model_name, miss=rmse_text, n=len(test)), scores
    outcome = "explains" if test_r2 > 0 else "fails"
    title = translate(f"findings.{outcome}", model=model_name, share=format_percentage(page, test_r2))
    return title, [f"R² = {format_unit_interval(page, test_r2, 3)}", *scores]
