"""Abbreviate the value of an expression for an error message."""

from functools import partial
from typing import Any

COLLECTION_TYPES = {list, tuple, set, dict}


def format_for_message(
    value: Any, *, digits: int = 6, max_items: int = 12, quoted: bool = False, depth: int = 0
) -> str:
    """Format a value for an error message.

    Parameters
    ----------
    value : object
        An expression's value.
    digits : int
        Significant digits of floats.
    max_items : int
        Collections are truncated to this length.
    quoted : bool
        Whether a top-level string is quoted.
    depth : int
        The current nesting depth.

    Returns
    -------
    str
    """
    if type(value) in COLLECTION_TYPES:
        if depth > 1:
            return "[…]"
        format_item = partial(format_for_message, digits=digits, max_items=max_items, depth=depth + 1)
        items = (sorted(value, key=format_item) if isinstance(value, set) else list(value))[:max_items]
        parts = [
            f"{key}: {format_item(value[key])}" if isinstance(value, dict) else format_item(key)
            for key in items
        ]
        if len(value) > max_items:
            parts.append(f"and {len(value) - max_items:,} more")
        return f"[{', '.join(parts)}]"
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if callable(value):
        return "a function"
    if value is None:
        return "null"
    return (repr(value) if quoted else str(value))[:200]
