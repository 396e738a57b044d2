"""Alt-text sentences about a model's events and its selected fit."""

from shrinkage.kit.choice import describe_selection, is_choice_shown
from shrinkage.kit.formatting import format_feature_list
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.kit.poster import resolve_poster_index
from shrinkage.models import Tuned


def get_exit_order(model: Tuned) -> list[int]:
    """Return the features that exit and are zero in the last fit of `model`, in order of their final exit."""
    exits = [event.feature for event in model.events if event.kind == "leaves"]
    reverse_order = dict.fromkeys(
        feature for feature in reversed(exits) if model.coefficients[-1, feature] == 0
    )
    return list(reverse_order)[::-1]


def mention_event_order(page: Page, model: Tuned) -> None:
    """Add the order in which features exit (as λ rises) or enter (as k rises) to the alt text and JSON."""
    if model.spec.parameter.is_integer:
        _mention_entry_order(page, model)
    elif exit_order := get_exit_order(model):
        # Exits in the same step are tied, unless their exact λ values are known.
        last_events = {event.feature: event for event in model.events}
        fit_indices = [last_events[feature].fit for feature in exit_order if last_events[feature].lam is None]
        string_key = (
            "traces.alt_order" if len(set(fit_indices)) == len(fit_indices) else "traces.alt_order_tied"
        )
        sentence = page.say(string_key, names=format_feature_list(page, exit_order[::-1]))
        page.mention(sentence, landing_order=[page.table.features[feature] for feature in exit_order])


def _mention_entry_order(page: Page, model: Tuned) -> None:
    entry_fits: dict[int, int] = {}
    for event in model.events:
        if event.kind == "enters" and model.coefficients[0, event.feature] == 0:
            entry_fits.setdefault(event.feature, event.fit)
    if entry_fits:
        has_ties = len(set(entry_fits.values())) < len(entry_fits)
        string_key = "traces.alt_entry_order_tied" if has_ties else "traces.alt_entry_order"
        sentence = page.say(string_key, names=format_feature_list(page, list(entry_fits)))
        page.mention(sentence, entry_order=[page.table.features[feature] for feature in entry_fits])


def mention_choice(page: Page, model: Tuned, poster: int | None = None) -> None:
    """Add the chosen parameter value and its selection rule to the alt text.

    Parameters
    ----------
    page : Page
        The page whose alt text is extended.
    model : Tuned
        The model to describe. Nothing is added if it has no selection rule.
    poster : int, optional
        `Sweep.poster`. If that is the one-standard-error fit in place of the chosen fit, a second
        sentence describes it.
    """
    if not is_choice_shown(page, model):
        return
    translate = ModelTranslator(page, model)
    if poster is not None:
        poster = resolve_poster_index(page, poster, model.lambdas, model.best)
    for index, reason in reversed(describe_selection(page, model).items()):
        if index in (model.best, poster):
            string_key = "curves.alt_chosen" if index == model.best else "curves.alt_poster"
            lam, count = translate.format_parameter_at(index), int(model.path.counts[index])
            page.mention(translate(string_key, lam=lam, reason=reason, kept=count, total=len(page.names)))
