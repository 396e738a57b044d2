"""Normalization and lookup of column names, and their formatting in messages."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from shrinkage.errors import UsageError
from shrinkage.suggestions import format_suggestion

# ANSI color sequences, control characters and zero-width characters, which pasted text often contains.
_NON_PRINTING = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)


def normalize_text(value: object) -> str:
    """Return `str(value)` in NFC, with whitespace collapsed and non-printing characters removed."""
    text = str(value)
    if not text.isprintable():
        text = _NON_PRINTING.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold_text(value: object) -> str:
    """Return a comparison key for `value`: its normalized text, in NFKC and case-folded."""
    return unicodedata.normalize("NFKC", normalize_text(value)).casefold()


def join_items(items: Sequence[str], max_count: int = 8, separator: str = ", ") -> str:
    """Join the first `max_count` items with `separator`, and append the number of omitted items."""
    suffix = f" and {len(items) - max_count:,} more" if items[max_count:] else ""
    return separator.join(items[:max_count]) + suffix


def format_names(names: Iterable[str], max_count: int = 8) -> str:
    """Quote and join up to `max_count` non-empty `names`, each truncated to 90 characters."""
    return join_items([f"'{name[:89]}…'" if name[90:] else f"'{name}'" for name in names if name], max_count)


def quote_option_value(*items: str) -> str:
    """Format `items` as the shell-quoted, comma-separated value of a command-line option."""
    fields = ('"' + item.replace('"', '""') + '"' if {",", '"'} & set(item) else item for item in items)
    return shlex.quote(",".join(fields))


def find_indices(
    queries: Sequence[str], names: Sequence[str], option: str, noun: str = "column"
) -> list[int]:
    """Return the index in `names` of each query, preferring an exact match to a case-insensitive one.

    A query without a match raises a UsageError that names the `option` and the `noun`.
    """
    by_name = {name: index for index, name in enumerate(names)}
    key_counts = Counter(map(fold_text, names) if set(queries) - by_name.keys() else ())
    by_key = {
        fold_text(name): index
        for name, index in by_name.items()
        if key_counts and key_counts[fold_text(name)] == 1
    }
    indices = [by_name.get(normalize_text(query), by_key.get(fold_text(query), -1)) for query in queries]
    if -1 in indices:
        query = queries[indices.index(-1)]
        raise UsageError(
            f"{option}: there is no {noun} '{query}'.{format_suggestion(query, names)} "
            f"The {noun}s are {format_names(names, 20)}."
        )
    return indices


def select_features(
    names: Sequence[str], target_index: int | None, features: Sequence[str], drop: Sequence[str]
) -> list[int]:
    """Return the ascending indices in `names` of `features` (default: all but the target), less `drop`."""
    included = set(find_indices(features, names, "--features") or {*range(len(names))} - {target_index})
    excluded = set(find_indices(drop, names, "--drop"))
    if target_index is not None and target_index in included | excluded:
        raise UsageError(f"'{names[target_index]}' is the target. Remove it from --features and --drop.")
    if included <= excluded:
        raise UsageError("No feature column remains after --features and --drop. Keep at least one.")
    return sorted(included - excluded)


def generate_names(count: int, prefix: str = "x") -> list[str]:
    """Return `count` default column names: `prefix` followed by 1, 2, 3…."""
    return [f"{prefix}{index + 1}" for index in range(count)]
