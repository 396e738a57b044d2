"""Spelling suggestions for error messages about unknown names."""

from collections.abc import Iterable

_MIN_SIMILARITY = 0.8


def format_suggestion(name: str, choices: Iterable[str]) -> str:
    """Format a suggestion of the choice most similar to a name, ignoring case and leading hyphens.

    Parameters
    ----------
    name : str
        The unknown name.
    choices : iterable of str
        The valid names.

    Returns
    -------
    str
        A sentence with a leading space, or "" if no choice is similar.
    """
    from difflib import SequenceMatcher

    def normalize_name(text: str) -> str:
        return text.casefold().lstrip("-")

    query = normalize_name(name)
    similarities = {
        choice: SequenceMatcher(None, normalize_name(choice), query).ratio() for choice in choices
    }
    candidates = [
        choice
        for choice, similarity in similarities.items()
        if similarity >= _MIN_SIMILARITY or _is_typo(query, normalize_name(choice))
    ]
    return f" Did you mean '{max(candidates, key=similarities.__getitem__)}'?" if candidates else ""


def _is_typo(first: str, second: str) -> bool:
    """Detect one substitution, transposition or truncation, which gives a short name a low similarity."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) < len(longer):
        return len(shorter) >= 4 and longer.startswith(shorter)
    mismatch_count = sum(a != b for a, b in zip(first, second, strict=True))
    return len(first) >= 3 and (
        mismatch_count == 1 or (mismatch_count == 2 and sorted(first) == sorted(second))
    )
