"""The data for the player's script. All text and numbers are formatted here, not in JavaScript."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from shrinkage.context import Context
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.player.marks import SIGNIFICANT_DIGITS, index_features
from shrinkage.registry import get_model_names
from shrinkage.settings.themes import BACKGROUND_ROLES
from shrinkage.style.numbers import compute_decimal_places, fixed, number
from shrinkage.style.theme import Theme
from shrinkage.style.translator import Translator

MAX_NAMES_PER_NOTE = 3
MAX_ROWS_WITHOUT_FILTER, MAX_NAME_LENGTH = 24, 24
SPEEDS = (1, 1.5, 2, 4, 0.5)  # in the order of the speed button's cycle
_COMMON_STRING_KEYS = ("play", "pause", "full_screen", "keys", "failed", "download")
_FILM_STRING_KEYS = ("time", "transcript", "previous_caption", "next_caption")
_SWEEP_STRING_KEYS = (
    *("previous", "next", "previous_event", "next_event", "slider"),
    *("table", "feature", "coefficient", "non_zero_only"),
)


def build_film_data(context: Context, facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return a film's labels, size and captions.

    Parameters
    ----------
    context : Context
        The film's context.
    facts : mapping
        The film's JSON record.

    Returns
    -------
    dict
        JSON-serializable.
    """
    return _get_control_labels(context.say, _FILM_STRING_KEYS) | {
        "duration": facts["duration"],
        "captions": facts["captions"],
    }


def build_sweep_data(context: Context, facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return a sweep's labels, timing, captions, event notes and coefficient table.

    Parameters
    ----------
    context : Context
        The sweep's context.
    facts : mapping
        The sweep's JSON record.

    Returns
    -------
    dict
        JSON-serializable.
    """
    model = context.study.get_model(facts["model"]) if facts.get("model") in get_model_names() else None
    translate_for_model: Callable[..., str] = ModelTranslator(context, model) if model else context.say
    lambdas = [] if facts["lambdas"] is None else list(facts["lambdas"])
    selected_index = lambdas.index(facts["best_lambda"]) if facts.get("best_lambda") in lambdas else None
    labels = dict(zip(context.table.features, context.names, strict=True))
    data: dict[str, Any] = _get_control_labels(context.say, _SWEEP_STRING_KEYS) | {
        "durations": [round(end - start, 3) for start, end in pairwise([*facts["times"], facts["duration"]])],
        "poster": int(facts["poster"]),
        "chosen": selected_index,
        "stops": sorted(map(int, {event["fit"] for event in facts["events"]} or facts["key_frames"])),
        "captions": list(facts["captions"]),
        "notes": _format_notes(context.say, facts["events"], selected_index, translate_for_model, labels),
    }
    if facts["coefficients"] is not None and facts["features"]:
        names, indices = index_features(context, facts["features"])
        data |= _format_table(context.say, facts["coefficients"])
        data["features"] = [(index, names[index]) for index in indices]
        data["has_filter"] = len(indices) > MAX_ROWS_WITHOUT_FILTER
        # Minimal widths in CSS pixels, so that a phone fits two columns.
        name_length = min(max(len(names[index]) for index in indices), MAX_NAME_LENGTH)
        data["value_width"] = round(7.6 * max(len(text) for row in data["rows"] for text in row.split("|")))
        data["column_width"] = round(7.8 * name_length) + data["value_width"] + 62
    words = data["words"]
    if "features" in data:
        words["keys"] += "|" + context.say("player.highlight_keys")
    if selected_index is not None:
        words["chosen"] = translate_for_model("player.chosen")
    if "model" in facts:
        suffix = "_log_odds" if context.study.family == "binomial" else ""
        words["table"] = context.say(
            f"player.{'standardised' if context.study.is_standardized else 'table'}{suffix}"
        )
    if isinstance(translate_for_model, ModelTranslator):  # the picture may also show other models
        words["table"] = context.say(
            "player.table_of_model", table=words["table"], name=translate_for_model.name
        )
    return data


def get_theme_properties(theme: Theme, model: str | None) -> dict[str, str]:
    """Return the CSS custom properties for `theme`, with the color of `model` (if any) as the accent."""
    accent = model if model is not None and model in theme.marks else "ink"
    properties = {"--ink": theme.text["ink"], "--muted": theme.text["muted"]}
    properties |= {f"--{name}": getattr(theme, name) for name in BACKGROUND_ROLES}
    for name, role in ("accent", accent), ("chosen", "chosen"), ("zero", "zero"):
        properties |= {f"--{name}": theme.marks[role], f"--{name}-text": theme.text[role]}
    return properties


def _get_control_labels(translate: Translator, extra_keys: tuple[str, ...]) -> dict[str, Any]:
    strings = {name: translate(f"player.{name}") for name in (*_COMMON_STRING_KEYS, *extra_keys)}
    speeds = [(speed, translate.localize_number(f"{speed:g}") + "×") for speed in SPEEDS]
    return {
        "words": strings | {"separator": translate("common.semicolon")},
        "speeds": [(speed, text, translate("player.speed", speed=text)) for speed, text in speeds],
    }


def _format_table(translate: Translator, coefficients: Any) -> dict[str, Any]:
    """Format each fit's coefficients as one string, which is smaller than a list if most are zero."""
    values = np.asarray(coefficients, dtype=float)
    max_magnitude = float(np.abs(values).max())
    decimals = compute_decimal_places(max_magnitude, SIGNIFICANT_DIGITS)

    def format_coefficient(value: float) -> str:
        return translate.localize_number(
            fixed(value, decimals) if 1e-3 <= max_magnitude < 1e6 else number(value, SIGNIFICANT_DIGITS)
        )

    rows = ["|".join(map(format_coefficient, row.tolist())) for row in values]
    return {"rows": rows, "max_magnitude": max_magnitude, "decimal_mark": translate.decimal_mark}


def _format_notes(
    translate: Translator,
    events: list[dict[str, Any]],
    selected_index: int | None,
    translate_for_model: Callable[..., str],
    labels: Mapping[str, str],
) -> dict[int, str]:
    """Map each fit index that has events, or is the selected fit, to its description."""
    groups = defaultdict(list)
    for event in events:
        groups[int(event["fit"]), event["kind"]].append(event)
    phrases = defaultdict(
        list, {} if selected_index is None else {selected_index: [translate_for_model("player.chosen_note")]}
    )
    for (fit, kind), group in groups.items():
        names = [labels.get(event["feature"], event["feature"]) for event in group]
        if len(group) == 1 and "lambda" in group[0]:
            phrases[fit].append(
                translate_for_model(
                    f"player.{kind}_at", name=names[0], lam=translate.number(group[0]["lambda"])
                )
            )
        else:
            phrases[fit].append(
                translate(
                    f"common.{kind}", names=translate.join_items(names, MAX_NAMES_PER_NOTE), n=len(names)
                )
            )
    return {fit: translate("common.semicolon").join(parts) for fit, parts in phrases.items()}
