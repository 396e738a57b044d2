"""Text replacements in a page's source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from shrinkage.markdown.markers import Marker
from shrinkage.markdown.signs import LOOKBEHIND_LENGTH

_REST_OF_LINE = re.compile(r"[ \t]*(?:[\r\n]|\Z)")


@dataclass(frozen=True)
class Edit:
    """A replacement of the span `start:end` with `text`, on behalf of `marker`."""

    marker: Marker
    start: int
    end: int
    text: str
    stale_message: str = ""  # the error that `--check` reports, or ""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with `edits` applied. All offsets refer to the original `text`."""
    segments, offset = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        segments += [text[offset : edit.start], edit.text]
        offset = max(offset, edit.end)
    return "".join(segments) + text[offset:]


def create_removal_edit(text: str, marker: Marker) -> Edit:
    """Return the edit that deletes `marker` from `text`, leaving no blank line or trailing whitespace."""
    preceding_text = text[max(0, marker.start - LOOKBEHIND_LENGTH) : marker.start]
    if marker.kind == "options" or not _REST_OF_LINE.match(text, marker.end):
        return Edit(marker, marker.start, marker.end, "")
    whitespace = re.search(r"(?:(?:\r\n?|\n)[ \t>]*|[ \t]*)\Z", preceding_text)
    return Edit(marker, marker.start - len(whitespace[0] if whitespace else ""), marker.end, "")
