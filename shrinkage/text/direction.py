"""Bidirectional text: isolation of right-to-left values, such as Arabic and Hebrew column names."""

import unicodedata

ISOLATE, ISOLATE_END = "\u2068", "\u2069"


def is_right_to_left(text: str) -> bool:
    """Whether `text` contains a right-to-left character."""
    return not text.isascii() and any(
        unicodedata.bidirectional(character) in ("R", "AL") for character in text
    )


def isolate_direction(value: str, sentence: str = "") -> str:
    """Wrap `value` in Unicode isolates if it, or the `sentence` that will contain it, is right-to-left."""
    return ISOLATE + value + ISOLATE_END if is_right_to_left(value + sentence) else value
