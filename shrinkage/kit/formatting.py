"""Localized labels and sentence fragments that several scenes and films use."""

from collections.abc import Sequence

from shrinkage.context import Context
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.models import Event, Tuned

NORM_SUBSCRIPTS = {1: "₁", 2: "₂"}


def format_unit_interval(context: Context, value: float, decimals: int, scale: float = 1) -> str:
    """Format a correlation or fraction, adding decimals until it does not round to ±1.

    Parameters
    ----------
    context : Context
        Supplies the number format.
    value : float
        The number to format, normally in [−1, 1].
    decimals : int
        The minimum number of decimals.
    scale : float
        A factor applied before formatting, such as 100 for a percentage.

    Returns
    -------
    str
    """
    while abs(round(value * scale, decimals)) == scale and 1 - abs(value) > 1e-12:
        decimals += 1
    return context.say.fixed(value * scale if abs(value) > 1e-12 else 0, decimals)


def format_percentage(context: Context, fraction: float, decimals: int = 0) -> str:
    """Format a fraction as a percentage that reads 100% only if the fraction is 1.

    Parameters
    ----------
    context : Context
        Supplies the number format.
    fraction : float
        The value, where 1 is 100%.
    decimals : int
        The minimum number of decimals.

    Returns
    -------
    str
    """
    return context.say("numbers.percent", number=format_unit_interval(context, fraction, decimals, 100))


def format_feature_name(context: Context, feature: int, max_width: float = 165) -> str:
    """Return a feature's display name, truncated if necessary but distinct from all other names.

    Parameters
    ----------
    context : Context
        Supplies the names and font metrics.
    feature : int
        The feature's index.
    max_width : float
        The maximum width in layout units. The default fits about 20 letters.

    Returns
    -------
    str
    """
    return context.typeface.fit_name(context.names, feature, max_width)


def format_feature_list(context: Context, features: Sequence[int], max_count: int = 12) -> str:
    """Format feature names as a list in a sentence: "a, b and c", or "a, b and 7 more".

    Parameters
    ----------
    context : Context
        Supplies the names and the language.
    features : sequence of int
        Feature indices.
    max_count : int
        The maximum number of list items.

    Returns
    -------
    str
    """
    names = [
        format_feature_name(context, feature) if index < max_count else ""
        for index, feature in enumerate(features)
    ]
    return context.say.join_items(names, max_count)


def format_class_name(context: Context, is_positive: bool = True) -> str:
    """Format one class of a two-class target, such as "diagnosis = malignant".

    Parameters
    ----------
    context : Context
        Supplies the target's name and levels.
    is_positive : bool
        Whether to name the class coded 1.

    Returns
    -------
    str
    """
    target = context.typeface.shorten_text(context.target_name, 165)
    return context.say("conditions.class_name", target=target, level=format_level(context, is_positive))


def format_level(context: Context, is_positive: bool) -> str:
    """Return the target's level that is coded 1 if `is_positive`, and else the level coded 0."""
    return context.typeface.shorten_text(context.class_names[is_positive], 165)


def lambda_is(context: Context, lam: float) -> str:
    """Format a label such as "λ = 2.21".

    Parameters
    ----------
    context : Context
        Supplies the symbol and the number format.
    lam : float
        The penalty strength, shown with three significant digits.

    Returns
    -------
    str
    """
    return context.say("common.lambda_is", lam=context.say.number(lam))


def counted(context: Context, model: Tuned) -> list[str]:
    """Format each fit's non-zero count, such as "7 of 10 are non-zero".

    Parameters
    ----------
    context : Context
        Supplies the language and the number of features.
    model : Tuned
        The model whose path is described.

    Returns
    -------
    list of str
        One text per fit, usable as a `Readout` field.
    """
    feature_count = len(context.names)
    return [
        context.say("common.non_zero", n=count, total=feature_count) for count in model.path.counts.tolist()
    ]


def format_norms(context: Context, model: Tuned) -> list[str]:
    """Format each fit's coefficient norm, such as "‖w‖₂ = 41.3".

    Parameters
    ----------
    context : Context
        Supplies the number format.
    model : Tuned
        The model whose path is described. `model.spec.norm_order` selects the norm.

    Returns
    -------
    list of str
        One text per fit, usable as a `Readout` field.
    """
    order = model.spec.norm_order
    symbol = context.say.replace_symbols("‖w‖") + NORM_SUBSCRIPTS[order]
    return [f"{symbol} = {context.say.number(norm)}" for norm in model.path.norms(order)]


def describe_events(context: Context, model: Tuned, events: Sequence[Event], max_width: float) -> str:
    """Describe the `events` of one fit, with as many feature names as fit in `max_width` layout units."""
    translate = ModelTranslator(context, model)

    def format_events(max_name_count: int) -> str:
        clauses = []
        for kind in ("leaves", "enters", "crosses"):
            if features := [event.feature for event in events if event.kind == kind]:
                if max_name_count:
                    names = format_feature_list(context, features, max_name_count)
                else:
                    names = translate("common.features", n=len(features))
                clauses.append(translate(f"common.{kind}", names=names, n=len(features)))
        return translate("common.semicolon").join(clauses)

    candidates = [format_events(max_name_count) for max_name_count in (3, 2, 0)]
    if len(events) == 1 and events[0].lam is not None and events[0].kind != "crosses":
        lam = translate.format_parameter(events[0].lam)
        candidates.insert(0, translate("common.event_at", event=candidates[0], lam=lam))
    within_width = (text for text in candidates if context.typeface.measure_width(text) <= max_width)
    return next(within_width, context.typeface.shorten_text(candidates[-1], max_width))
