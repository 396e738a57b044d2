"""Timing and line breaking of captions."""

import re
import unicodedata

import numpy as np

from shrinkage.errors import UsageError
from shrinkage.text.typeset import EM, Typeface

CAPTION_SIZE = 18
CHARACTERS_PER_SECOND, WIDE_CHARACTERS_PER_SECOND = 19, 8
_CLAUSE_END = re.compile(r"[.?:;,] |[。？：；，]")


def compute_reading_time(text: str) -> float:
    """Return the minimum display time of the caption `text`, in seconds."""
    wide_count = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    narrow_count = len(text) - wide_count
    return max(0.5 + wide_count / WIDE_CHARACTERS_PER_SECOND + narrow_count / CHARACTERS_PER_SECOND, 2.0)


def wrap_caption(typeface: Typeface, text: str, max_width: float, max_lines: int) -> tuple[str, int]:
    """Wrap a caption at the largest font size that fits, preferably at a clause boundary.

    Parameters
    ----------
    typeface : Typeface
        Measures the text.
    text : str
        The caption, without newlines.
    max_width : float
        Maximum line width, in points.
    max_lines : int
        Maximum number of lines.

    Returns
    -------
    text : str
        The caption with newlines.
    size : int
        Font size in points.

    Raises
    ------
    UsageError
        If the caption does not fit at the size of body text.
    """
    for size in range(CAPTION_SIZE, EM - 1, -1):
        wrapped = typeface.wrap_text(text, max_width, size)
        if wrapped.count("\n") < max_lines and typeface.measure_width(wrapped, size) <= max_width:
            break
    else:
        raise UsageError(
            f"The caption is too long for {max_lines} lines. Split it across two caption() calls: {text}"
        )
    if not (break_count := wrapped.count("\n")):
        return wrapped, size
    # Candidates in order of preference: a break after a clause, then the most balanced line lengths.
    clause_ends = sorted(
        (match.end() for match in _CLAUSE_END.finditer(text)),
        key=lambda end: ("," in text[end - 2 : end], abs(2 * end - len(text))),
    )
    candidates = [
        f"{text[:end].rstrip()}\n{text[end:]}" for end in clause_ends if 0.25 < end / len(text) < 0.8
    ]
    candidates += [
        typeface.wrap_text(text, max_width * fraction, size) for fraction in np.arange(0.35, 1, 0.03)
    ]
    for candidate in candidates:
        if candidate.count("\n") == break_count and typeface.measure_width(candidate, size) <= max_width:
            return candidate, size
    return wrapped, size
