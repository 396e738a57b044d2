"""Hide panels together with the artists that the page has drawn around them."""

from collections.abc import Mapping, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.lines import Line2D
from matplotlib.text import Text

from shrinkage.layout.box import Box


def hide_panels(
    panels: Sequence[Axes], areas: Mapping[Axes, Box], boxes: Sequence[Box], artists: Sequence[Artist]
) -> frozenset[int]:
    """Hide panels and their insets, and clear the boxes that are then empty.

    Parameters
    ----------
    panels : sequence of matplotlib.axes.Axes
        The panels to hide.
    areas : mapping of Axes to Box
        The data area of every panel on the page.
    boxes : sequence of Box
        The regions that the page has allocated.
    artists : sequence of matplotlib.artist.Artist
        The figure's own artists that are in layout units.

    Returns
    -------
    frozenset of int
        Indices of the emptied boxes.
    """
    for axes, area in areas.items():
        if axes in panels or any(
            areas[outer].contains(*area.centre) and axes.zorder > outer.zorder
            for outer in panels
            if outer in areas
        ):
            axes.set_visible(False)
    for axes in panels:
        axes.set_visible(False)
    emptied = set()
    for index, box in enumerate(boxes):
        contents = [axes for axes, area in areas.items() if box.contains(*area.centre)]
        if contents and not any(axes.get_visible() for axes in contents):
            emptied.add(index)
            for artist in artists:
                if _is_inside(artist, box):
                    artist.set_visible(False)
    return frozenset(emptied)


def _is_inside(artist: Artist, box: Box) -> bool:
    match artist:
        case Text():
            points = [artist.get_unitless_position()]
        case Line2D():
            points = list(artist.get_xydata())  # type: ignore[arg-type]
        case Collection():
            points = [point for path in artist.get_paths() for point in path.vertices]  # type: ignore[misc, union-attr]
        case _:
            return False
    return any(box.contains(*point) for point in points)
