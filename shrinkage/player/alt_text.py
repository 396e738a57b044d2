"""The alt text to publish for a figure. Standard library only, because up-to-date builds import it."""

from collections.abc import Mapping
from typing import Any


def get_alt_text(facts: Mapping[str, Any], *, show_title: bool) -> str:
    """Return the alt text, without the finding if the figure hides it.

    Parameters
    ----------
    facts : mapping
        The figure's JSON record, whose "alt" starts with its "title".
    show_title : bool
        False for --no-title.

    Returns
    -------
    str
    """
    alt: str = facts["alt"]
    return alt if show_title else alt.removeprefix(facts.get("title") or "").lstrip(".。 ")
