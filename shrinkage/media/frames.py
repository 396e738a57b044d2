"""Rasterize the frames of an animated figure by blitting."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from numpy.typing import NDArray

MIN_CHECKPOINT_SIZE = 5  # artists, which must take longer to draw than a copy of the canvas


class BlitRenderer:
    """Caches the static artists as a background, and redraws the animated artists over it.

    Animated artists are detected through matplotlib's `stale` flag, so a scene need not declare them.
    While the lowest animated artists do not change, they are cached too, in a checkpoint.

    Parameters
    ----------
    figure : Figure
        A figure with an Agg canvas.
    """

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._canvas = cast(FigureCanvasAgg, figure.canvas)
        self._animated_layers: set[Artist] = set()
        self._axes: list[Axes] = []
        self._layout_state: list[Any] = []
        self._foreground: list[Artist] = []
        self._static_artists: list[tuple[Artist, Artist]] = []
        self._background: Any = None
        self._checkpoint: tuple[int, Any] = 0, None  # a count of foreground artists, and the canvas with them
        self._canvas.mpl_connect("draw_event", self._discard_checkpoint)  # a draw clears the stale flags
        self._track_static_layers([artist for artist, _ in list_draw_order(figure)])

    def render_frame(self) -> NDArray[np.uint8]:
        """Return the current frame as RGBA of shape (height, width, 4). The next call reuses the buffer."""
        changed = {layer for descendant, layer in self._static_artists if descendant.stale}
        if changed or self._layout_state != get_layout_state(self._figure, self._axes):
            self._animated_layers |= changed
            self._draw_background()
        # The `stale` flag of an artist does not reflect all changes of its children.
        unchanged = takewhile(lambda artist: not (artist.stale or artist.get_children()), self._foreground)
        unchanged_count, (start, region) = len(list(unchanged)), self._checkpoint
        if region is None or unchanged_count < start:
            start, region = self._checkpoint = 0, self._background
        self._canvas.restore_region(region)  # type: ignore[no-untyped-call]
        renderer = self._canvas.get_renderer()  # type: ignore[no-untyped-call]
        for index, artist in enumerate(self._foreground[start:], start):
            if index == unchanged_count >= start + MIN_CHECKPOINT_SIZE:
                self._checkpoint = index, self._canvas.copy_from_bbox(self._figure.bbox)  # type: ignore[no-untyped-call]
            artist.draw(renderer)
            artist.stale = False
        return np.asarray(self._canvas.buffer_rgba())  # type: ignore[no-untyped-call]

    def _discard_checkpoint(self, _: Any) -> None:
        self._checkpoint = 0, None

    def _draw_background(self) -> None:
        draw_order = list_draw_order(self._figure)
        self._axes = list({container: None for _, container in draw_order if isinstance(container, Axes)})
        self._foreground = []
        animated_containers: list[Figure | Axes] = []
        for artist, container in draw_order:
            # A static artist above an animated one must be redrawn after it.
            if artist in self._animated_layers or any(
                container.bbox.fully_overlaps(other.bbox) for other in animated_containers
            ):
                self._foreground.append(artist)
                if container not in animated_containers:
                    animated_containers.append(container)
        with exclude_artists(self._foreground):
            self._canvas.draw()  # type: ignore[no-untyped-call]
        self._figure.set_layout_engine("none")
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)  # type: ignore[no-untyped-call]
        self._layout_state = get_layout_state(self._figure, self._axes)
        foreground = set(self._foreground)
        self._track_static_layers([artist for artist, _ in draw_order if artist not in foreground])

    def _track_static_layers(self, artists: list[Artist]) -> None:
        self._static_artists = [(descendant, artist) for artist in artists for descendant in artist.findobj()]
        for descendant, _ in self._static_artists:
            descendant.stale = False


def list_axes(figure: Figure) -> list[Axes]:
    """Return the visible axes of `figure` and of its subfigures, with their child axes."""
    visible: list[Any] = [axes for axes in figure.axes if axes.get_visible()]
    return visible + [child for axes in visible for child in axes.child_axes if child.get_visible()]


def update_axes_positions(figure: Figure) -> None:
    """Run the axes locators of `figure`, as a draw does. A panel's locator also positions its labels."""
    for axes in list_axes(figure):
        locator: Any = axes.get_axes_locator()
        if locator:
            axes.apply_aspect(locator(axes, None))


def get_layout_state(figure: Figure, axes_list: Sequence[Axes]) -> list[Any]:
    """Return a comparable snapshot of the state that no artist's `stale` flag reports.

    Parameters
    ----------
    figure : Figure
        Its children and face color are included.
    axes_list : sequence of Axes
        Their children, limits, positions, face colors and visibility are included.
    """
    state: list[Any] = [figure.get_children(), figure.get_facecolor()]
    for axes in axes_list:
        state += [axes.get_children(), axes.viewLim.get_points().tolist(), axes.bbox.get_points().tolist()]
        state += [axes.get_facecolor(), axes.get_visible(), axes.axison]
    return state


@contextmanager
def exclude_artists(artists: Sequence[Artist]) -> Iterator[None]:
    """Exclude `artists` from figure draws until the context exits."""
    for artist in artists:
        artist.set_animated(True)
    try:
        yield
    finally:
        for artist in artists:
            artist.set_animated(False)


def list_draw_order(
    container: Figure | SubFigure | Axes, include_backgrounds: bool = False
) -> list[tuple[Artist, Any]]:
    """List the artists of a figure or axes in draw order, descending into visible axes.

    Parameters
    ----------
    container : Figure or Axes
        The root.
    include_backgrounds : bool
        Also list the background patches.

    Returns
    -------
    list of tuple
        Each artist and its parent figure or axes, from back to front.
    """
    has_frame = not isinstance(container, Axes) or (container.axison and container.get_frame_on())
    excluded: list[Artist] = [container.patch]
    if isinstance(container, Axes):
        excluded += [] if container.axison else [container.xaxis, container.yaxis]
        excluded += [] if has_frame else container.spines.values()
    draw_order: list[tuple[Artist, Any]] = (
        [(container.patch, container)] if include_backgrounds and has_frame else []
    )
    for artist in sorted(container.get_children(), key=lambda artist: artist.get_zorder()):
        if isinstance(artist, Axes):
            draw_order += list_draw_order(artist, include_backgrounds) if artist.get_visible() else []
        elif artist not in excluded:
            draw_order.append((artist, container))
    return draw_order
