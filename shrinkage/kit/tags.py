"""Associate artists with features and values, which the player highlights and shows under the pointer."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from matplotlib.artist import Artist
from numpy.typing import ArrayLike, NDArray

ArtistT = TypeVar("ArtistT", bound=Artist)


class Tag(NamedTuple):
    """The arguments of `tag`. `values` has the shape (1, n_members) or (n_fits, n_members)."""

    features: list[int]
    values: NDArray[Any] | None = None
    label: str = ""


def tag(
    artist: ArtistT, features: Sequence[int], values: ArrayLike | None = None, label: str = ""
) -> ArtistT:
    """Record which features an artist represents, and the values that the player shows for it.

    Parameters
    ----------
    artist : matplotlib.artist.Artist
        The artist to tag. A later call, for example in a sweep's `show`, replaces the tag.
    features : sequence of int
        One index in `page.names` or, for a collection, one per member.
    values : array-like of shape (n_members,) or (n_fits, n_members), optional
        The numbers that the artist draws, or their formatted texts. For one member, the shape may be
        (n_fits,). Without `values`, the pointer shows only the feature's name.
    label : str, optional
        Shown with the value, to identify its model or quantity.

    Returns
    -------
    matplotlib.artist.Artist
        `artist`.
    """
    features, rows = list(features), None
    if values is not None and features:
        rows = np.array(values)
        if len(features) > 1 and rows.shape[-1:] != (len(features),):
            raise ValueError(f"tag() got {len(features)} features, but values of shape {rows.shape}.")
        rows = rows.reshape(-1, len(features))
    if (features, label) != (get_tag(artist).features, get_tag(artist).label):
        artist.stale = True
    vars(artist)["shrinkage_tag"] = Tag(features, rows, label)
    return artist


def get_tag(artist: Artist) -> Tag:
    """Return the tag of `artist`, which has no features if `tag` was not called."""
    return vars(artist).get("shrinkage_tag") or Tag([])
