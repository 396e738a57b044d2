"""Localized strings that match a model's name, path parameter and metric."""

from copy import copy

from shrinkage.context import Context
from shrinkage.models import Tuned
from shrinkage.settings.strings import get_built_in_string

# Stored string keys whose text has a model's name in it, where newer keys have a placeholder.
_MODEL_NAMED_BY_KEY = {
    "findings.shrinks": "ridge",
    "findings.shrinks_no_use": "ridge",
    "findings.crosses": "ridge",
    "findings.stays_clear": "ridge",
    "cross_validation.mean": "lasso",
    "cross_validation.alt": "lasso",
}


class ModelTranslator:
    """A replacement for `page.say` in sentences about one model.

    Built-in strings are worded for a penalty λ and for mean squared error. Calling the translator with a key
    uses the first of these variants that applies and exists, or else the key itself:

    - ``KEY_for_binomial``, if the target has two classes, so that the unpenalised fit is not least squares;
    - ``KEY_for_score``, if a greater metric is better;
    - ``KEY_for_metric``, if the metric is not mean squared error;
    - ``KEY_for_components``, if the parameter is an integer and the model is not sparse;
    - ``KEY_for_size``, if the parameter is an integer, so that complexity rises with it;
    - ``KEY_for_model``, if the text of ``KEY`` names another model.

    A variant may use ``{metric}``, ``{name}`` and ``{model}`` (the name with its article). The parameter's
    symbol replaces λ in every string.

    Parameters
    ----------
    context : Context
        Supplies the language and the author's rewordings.
    model : Tuned
        The model that the sentences describe.
    """

    def __init__(self, context: Context, model: Tuned) -> None:
        self._model, self._translate = model, context.say
        if model.spec.parameter.symbol != "λ":  # the `symbol` setting renames only λ
            self._translate = copy(context.say)
            self._translate.symbol = model.spec.parameter.symbol

    def __call__(self, key: str, /, **values: object) -> str:
        """Return the string `key`, or its variant for the model, formatted with `values`."""
        model = self._model
        is_applicable = {
            "binomial": model.context.loss.family == "binomial",
            "score": model.metric.greater_is_better,
            "metric": model.metric.name != "mse",
            "components": model.spec.parameter.is_integer and not model.spec.is_sparse,
            "size": model.spec.parameter.is_integer,
            "model": not self.is_named_by(key),
        }
        for suffix in filter(is_applicable.get, is_applicable):
            if get_built_in_string("en", variant_key := f"{key}_for_{suffix}"):
                names = {"metric": self.metric_name, "name": self.name, "model": self.name_with_article}
                return self._translate(variant_key, **names | values)
        return self._translate(key, **values)

    def is_named_by(self, key: str) -> bool:
        """Return False if the text of `key` names another model."""
        return _MODEL_NAMED_BY_KEY.get(key, self._model.name) == self._model.name

    @property
    def symbol(self) -> str:
        """The symbol of the path parameter, such as "λ" or "k"."""
        return self._translate.symbol

    @property
    def name(self) -> str:
        """The model's name, such as "lasso"."""
        key = f"common.{self._model.name}"
        return self._translate(key) if get_built_in_string("en", key) else self._model.spec.label

    @property
    def name_with_article(self) -> str:
        """The model's name inside a sentence, such as "the lasso"."""
        key = f"common.the_{self._model.name}"
        return (
            self._translate(key)
            if get_built_in_string("en", key)
            else self("common.the_model", name=self.name)
        )

    @property
    def metric_name(self) -> str:
        """The metric's abbreviation, such as "MSE"."""
        return self._translate(f"curves.{self._model.metric.name}")

    @property
    def error_name(self) -> str:
        """The name of `model.errors`, such as "validation error" or "cross-validated R²"."""
        return self(f"common.{self._model.chosen_by}_error")

    def format_folds(self, fold_count: int | None, scheme: str) -> str:
        """Return a cross-validation scheme's name, such as "5-fold". None is leave-one-out."""
        if fold_count is None or scheme == "leave_one_out":
            return self("cross_validation.leave_one_out")
        return self("cross_validation.folds" + ("" if scheme == "k_fold" else f"_{scheme}"), n=fold_count)

    def format_coefficient_label(self, is_standardized: bool = False) -> str:
        """Return the label of a coefficient axis, with a custom coefficient symbol and the log-odds unit."""
        label = self("common.standardised_coefficient" if is_standardized else "common.coefficient")
        if (symbol := self._translate.coefficient_symbol) != "w":
            label += f" {symbol}"
        return (
            self("common.log_odds", label=label) if self._model.context.loss.family == "binomial" else label
        )

    def format_parameter(self, value: float) -> str:
        """Return the parameter `value` as an integer or, for λ, with three significant digits."""
        is_integer = self._model.spec.parameter.is_integer
        return self._translate.fixed(value, 0) if is_integer else self._translate.number(value)

    def format_parameter_at(self, fit_index: int) -> str:
        """Return the formatted parameter value of the fit at `fit_index`."""
        return self.format_parameter(self._model.lambdas[fit_index])

    def format_parameter_labels(self) -> list[str]:
        """Return a label such as "λ = 2.21" for each fit on the path."""
        return [self("common.lambda_is", lam=self.format_parameter(value)) for value in self._model.lambdas]
