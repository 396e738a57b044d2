"""Generate the Markdown for a table marker: coefficients and test scores, with one column per fit."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.markdown.expressions import Evaluator, parse_expression
from shrinkage.markdown.figure_markup import escape_markdown
from shrinkage.markdown.planning import Request
from shrinkage.registry import get_estimator_class, get_model_names
from shrinkage.settings.strings import get_built_in_string
from shrinkage.settings.values import Settings
from shrinkage.style.labels import Labels
from shrinkage.style.numbers import compute_decimal_places
from shrinkage.style.translator import Translator
from shrinkage.suggestions import format_suggestion

MAX_DECIMALS = 12
SCROLLABLE_TABLE_TAG = "<!-- scrolls -->"  # tags a generated table for the MkDocs and Sphinx integrations
_SIGNIFICANT_DIGITS = 4  # significant digits of the largest value
_SCORE_KEYS = {
    "gaussian": ("test_mse", "test_r2"),
    "binomial": ("test_deviance", "test_auc", "test_accuracy"),
}


def create_translator(settings: Settings) -> Translator:
    """Return the translator for the language, string overrides and symbol in `settings`."""
    return Translator(settings.lang, overrides=settings.strings, symbol=settings.symbol)


def parse_table_columns(request: Request) -> list[str]:
    """Validate a table marker's arguments.

    Parameters
    ----------
    request : Request
        The marker's request.

    Returns
    -------
    list of str
        One expression per column, such as "ols" or "lasso.at(5)".

    Raises
    ------
    UsageError
        If a column or --decimals is invalid.
    """
    columns = " ".join(request.targets).replace(",", " ").split()
    names = ("ols", *get_model_names())
    for column in columns or [""]:
        if not re.fullmatch(rf"(?:{'|'.join(names)})(?:\.at\(.+\))?", column):
            raise UsageError(
                f"Unknown table column '{column}'.{format_suggestion(column, names)} "
                f"Choose from {', '.join(names)}, and fits like lasso.at(5)."
            )
    if request.get_marker_option("decimals") not in ("", *map(str, range(MAX_DECIMALS + 1))):
        raise UsageError(
            f"--decimals must be an integer from 0 to {MAX_DECIMALS}, "
            f"not '{request.get_marker_option('decimals')}'."
        )
    return columns


def format_coefficient_table(
    request: Request, results: dict[str, Any], evaluator: Evaluator, translate: Translator, header_tag: str
) -> str:
    """Format a table marker's fits as a Markdown table.

    Parameters
    ----------
    request : Request
        The marker's request.
    results : dict
        The contents of results.json.
    evaluator : Evaluator
        Evaluates each column's expression.
    translate : Translator
        Localizes the labels and the numbers.
    header_tag : str
        Raw text to append to the first header cell.

    Returns
    -------
    str

    Raises
    ------
    UsageError
        If a column is invalid or its model has no selected λ.
    """
    columns = parse_table_columns(request)
    fits = [evaluator.evaluate(parse_expression(column)) for column in columns]
    if "ols" in columns and results.get("ols", {}) is None:
        raise UsageError("The classes are separable, so there is no unpenalised fit. Remove the column ols.")
    if not all(fit and "coefficients" in fit for fit in fits):
        raise UsageError("A table marker requires a selected λ for each model. Set --choose or --data.")
    max_magnitude = max(abs(value) for fit in fits for value in fit["coefficients"].values())
    decimals = int(
        request.get_marker_option("decimals") or compute_decimal_places(max_magnitude, _SIGNIFICANT_DIGITS)
    )

    def format_row(title: str, values: Iterable[float | None], decimal_count: int = decimals) -> list[str]:
        return [title, *("" if value is None else translate.fixed(value, decimal_count) for value in values)]

    titles = [_get_title(column.partition(".")[0], results["family"], translate) for column in columns]
    rows = [[translate("pages.feature"), *(title[:1].upper() + title[1:] for title in titles)]]
    for feature, label in _get_feature_labels(request, results, translate).items():
        rows.append(format_row(label, (fit["coefficients"][feature] for fit in fits)))
    lambdas = [fit.get("lambda", fit.get("best_lambda")) for fit in fits]
    error_key, *score_keys = _SCORE_KEYS[results["family"]]
    errors = [fit.get(error_key) for fit in fits]
    summary_rows = [
        format_row(translate("pages.intercept"), (fit.get("intercept") for fit in fits)),
        [translate.symbol, *(translate.number(lam) if lam else "" for lam in lambdas)],
        format_row(translate("pages.size"), (fit.get("size", fit.get("best_size")) for fit in fits), 0),
        format_row(
            translate(f"pages.{error_key}"),
            errors,
            compute_decimal_places(max(error or 0 for error in errors), _SIGNIFICANT_DIGITS),
        ),
        *(format_row(translate(f"pages.{key}"), (fit.get(key) for fit in fits), 3) for key in score_keys),
    ]
    return _format_markdown_table(
        rows + [summary_row for summary_row in summary_rows if any(summary_row[1:])], header_tag
    )


def _get_title(name: str, family: str, translate: Translator) -> str:
    key = "pages.unpenalized" if (name, family) == ("ols", "binomial") else f"common.{name}"
    return translate(key) if get_built_in_string("en", key) else str(get_estimator_class(name).spec.label)


def _get_feature_labels(request: Request, results: dict[str, Any], translate: Translator) -> dict[str, str]:
    """Map each feature to the label that figures use."""
    labels = Labels(replace(request.settings, data=request.job.settings.data), translate)
    label_by_feature = {}
    for feature in results["features"]:
        column, _, level = feature.partition("=")
        statistics = results.get("columns", {}).get(feature) or {}
        is_level = level and (statistics.get("min"), statistics.get("max")) == (0, 1)
        label_by_feature[feature] = labels.get_feature_label(feature, column, level if is_level else None)
    return label_by_feature


def _format_markdown_table(rows: Sequence[Sequence[str]], header_tag: str) -> str:
    header, *body = ([escape_markdown(cell) for cell in row] for row in rows)
    header[0] += header_tag
    delimiter_row = [":--", *("--:" for _ in header[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, delimiter_row, *body))
