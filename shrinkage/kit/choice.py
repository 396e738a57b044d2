"""Select the fit that a still shows, and label it and the chosen fit."""

from shrinkage.context import Context
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.layout.axes import Rule
from shrinkage.layout.features import get_chosen_index, get_simplifying_order
from shrinkage.models import Array, Tuned


def has_full_support_at_optimum(model: Tuned) -> bool:
    """Return whether `model` is sparse and its chosen fit is a held-out optimum with no zero coefficient."""
    return model.spec.is_sparse and model.rule == "min" and bool(model.best_fit.coefficients.all())


def is_choice_shown(context: Context, model: Tuned) -> bool:
    """Check whether a picture marks and mentions a model's chosen fit.

    Parameters
    ----------
    context : Context
        Supplies `--hide`.
    model : Tuned
        The model to show.

    Returns
    -------
    bool
        False with `--choose none` or `--hide choice`.
    """
    return model.rule is not None and not context.is_hidden("choice")


def select_poster_index(model: Tuned) -> int:
    """Select the fit that a still image of a model shows.

    Parameters
    ----------
    model : Tuned
        The model to show.

    Returns
    -------
    int
        The index of the chosen fit or, if that shows no regularization, of the one-standard-error fit.
        Without a selection rule, the fit two thirds of the way to the simplest.
    """
    chosen_index, order = get_chosen_index(model), get_simplifying_order(model)
    if chosen_index is None:
        return order[2 * len(order) // 3]
    if not model.has_errors:
        return chosen_index
    is_least_shrunk = not model.spec.is_sparse and model.rule == "min" and chosen_index == order[0]
    has_sparser_fit = has_full_support_at_optimum(model) and not model.coefficients[model.one_se].all()
    return model.one_se if has_sparser_fit or is_least_shrunk else chosen_index


def _warn_if_poster_differs(context: Context, model: Tuned) -> None:
    if model.rule and select_poster_index(model) != model.best:
        symbol = model.spec.parameter.symbol
        context.scene_notices.append(
            f"The chosen {symbol} of {model.spec.label} has no visible regularization effect, so pictures "
            f"also show the simplest fit within one standard error. Cited values use the chosen {symbol}; "
            "pass --choose one-se to use the same fit for both."
        )


def format_poster_parameter(context: Context, model: Tuned) -> str:
    """Format the parameter of the poster fit, naming the one-standard-error rule if that selected it.

    Parameters
    ----------
    context : Context
        Supplies the language. It receives a notice if the poster fit is not the chosen fit.
    model : Tuned
        The model to describe.

    Returns
    -------
    str
    """
    translate, poster_index = ModelTranslator(context, model), select_poster_index(model)
    _warn_if_poster_differs(context, model)
    string_key = "common.lambda_is" if poster_index == get_chosen_index(model) else "common.one_se_lambda"
    return translate(string_key, lam=translate.format_parameter_at(poster_index))


def describe_selection(context: Context, model: Tuned) -> dict[int, str]:
    """Describe the rules that selected the chosen fit and the poster fit.

    Parameters
    ----------
    context : Context
        Supplies the language. It receives a notice if the two fits differ.
    model : Tuned
        The model to describe.

    Returns
    -------
    dict of int to str
        Texts such as "lowest validation error", by fit index. Empty without a selection rule.
    """
    if model.rule is None:
        return {}
    _warn_if_poster_differs(context, model)
    translate = ModelTranslator(context, model)
    one_se_key = "common.by_one_se" if model.spec.is_sparse else "common.by_one_se_ridge"
    rule_keys = {"min": None, "one_se": one_se_key, "given": "common.by_hand"}
    rule_key = rule_keys.get(model.rule, f"common.by_{model.rule}")
    if not rule_key and not model.has_errors:  # an external search whose scores are unknown
        rule_key = "common.by_search"
    return {
        select_poster_index(model): translate(one_se_key),
        model.best: translate(rule_key or f"common.by_{model.chosen_by}"),
    }


def choice_rules(context: Context, model: Tuned, x_values: Array | None = None) -> list[Rule]:
    """Create labelled vertical lines at the chosen fit and, if it differs, at the poster fit.

    Parameters
    ----------
    context : Context
        Supplies the language.
    model : Tuned
        The model whose selection is marked.
    x_values : ndarray of shape (n_fits,), optional
        Each fit's x coordinate. Defaults to `model.lambdas`.

    Returns
    -------
    list of Rule
        For `panel(rules=...)`. Empty without a selection rule, and with `--hide choice`.
    """
    if not is_choice_shown(context, model):
        return []
    translate, poster_index = ModelTranslator(context, model), select_poster_index(model)
    x_values = model.lambdas if x_values is None else x_values
    string_key = "common.chosen_lambda"
    if has_full_support_at_optimum(model):
        string_key = "common.chosen_drops_nothing"
    elif model.rule == "min":
        string_key = {0: "common.chosen_first", len(x_values) - 1: "common.chosen_last"}.get(
            model.best, string_key
        )
    label = translate(string_key, lam=translate.format_parameter_at(model.best))
    rules = [Rule(float(x_values[model.best]), label)]
    if poster_index != model.best:
        label = translate("common.one_se", lam=translate.format_parameter_at(poster_index))
        rules.append(Rule(float(x_values[poster_index]), label, "ink", dashed=True))
    return rules
