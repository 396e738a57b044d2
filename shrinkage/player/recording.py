"""Record every fit of a scene as SVG elements or, if those exceed the size limits, as a video."""

import json
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from shrinkage.kit.page import Page
from shrinkage.kit.sweep import Sweep
from shrinkage.media.frames import BlitRenderer, exclude_artists, get_layout_state, list_draw_order
from shrinkage.player.renderer import SvgElementRenderer
from shrinkage.player.svg_elements import to_data_url
from shrinkage.text.svg_text import SvgTextWriter

# Limits for an SVG recording: total characters, and elements replaced in one step.
MAX_CHARACTERS, MAX_CHANGES_PER_STEP = 10_000_000, 2500
IMAGE_SIZE_FACTOR = 8  # SVG compresses by about this factor, and images do not
VIDEO_FRAME_RATE, VIDEO_KEYFRAME_INTERVAL = 10, 25

LayerElements = list[list[str]]  # the SVG elements of each layer


class SvgSizeLimitError(Exception):
    """The SVG recording exceeds `MAX_CHARACTERS` or `MAX_CHANGES_PER_STEP`."""


@dataclass
class Recording:
    """One layout of a scene at every fit. `width` and `height` are in layout units."""

    width: float
    height: float
    tracks: list[dict[str, Any]]  # each draggable axes' bounding box, and the x position of every fit
    # A slot is one position in the drawing order. It has a (fit, element) pair for each change.
    slots: list[list[tuple[int, str]]] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)  # the definition at index N has the id "dN"
    marks: list[Any] = field(default_factory=list)  # from `MarkRegistry.to_json`
    video: dict[str, Any] | None = None
    has_text_overflow: bool = False  # whether any text extends beyond the page

    def to_json(self) -> str:
        """Serialize the recording for the player's script."""
        return json.dumps(vars(self), separators=(",", ":"), ensure_ascii=False)

    def serialize_fit(self, fit: int) -> str:
        """Return the SVG at index `fit` as a JSON string, with definitions inlined for comparison."""
        current_elements = [
            [element for start, element in changes if start <= fit][-1:] for changes in self.slots
        ]
        markup = re.sub(r' data-mark="\d+"', "", "".join(chain.from_iterable(current_elements)))
        anonymous_definitions = [re.sub(r' id="d\d+"', "", definition) for definition in self.definitions]
        return json.dumps(
            re.sub(r"url\(#d(\d+)\)", lambda match: anonymous_definitions[int(match[1])], markup)
        )


def record_svg(page: Page, sweep: Sweep | None, web_text: SvgTextWriter) -> Recording:
    """Record a scene as SVG.

    Parameters
    ----------
    page : Page
        The laid-out scene.
    sweep : Sweep or None
        None records only the current state.
    web_text : SvgTextWriter
        Creates text elements, and collects the characters to embed.

    Returns
    -------
    Recording

    Raises
    ------
    SvgSizeLimitError
        If the recording is too large.
    """
    layer_cache = _LayerCache(page, web_text)
    recording = _record_fits(page, sweep, layer_cache.render_layers, layer_cache.renderer)
    # An artist can change without becoming stale, for example through an in-place transform update.
    if sweep and layer_cache.render_layers() != layer_cache.render_all_layers():
        recording = _record_fits(page, sweep, layer_cache.render_all_layers, layer_cache.renderer)
    return recording


def _record_fits(
    page: Page, sweep: Sweep | None, render_layers: Callable[[], LayerElements], renderer: SvgElementRenderer
) -> Recording:
    slots: dict[tuple[int, int], list[tuple[int, str]]] = {}
    previous: LayerElements = []
    total_size = first_fit_size = 0
    for fit in range(len(sweep) if sweep else 1):
        if sweep:
            sweep.show(fit)
        current = render_layers()
        if sweep:
            renderer.marks.capture_values(fit)
        changes = _diff_layers(previous, current)
        previous = current
        for slot, element in changes.items():
            slots.setdefault(slot, []).append((fit, element))
        total_size += sum(
            len(element) * (IMAGE_SIZE_FACTOR if element.startswith("<image") else 1)
            for element in changes.values()
        )
        if fit == 0:
            first_fit_size = total_size
        elif sweep:
            # Extrapolate from the fits so far, so that an oversized recording is abandoned early.
            projected_size = (total_size - first_fit_size) * (len(sweep) - 1) / max(fit, 3)
            if projected_size > MAX_CHARACTERS or len(changes) > MAX_CHANGES_PER_STEP:
                raise SvgSizeLimitError
    ordered_slots = [slots[slot] for slot in sorted(slots)]
    size = renderer.width, renderer.height
    return Recording(
        *size,
        _measure_tracks(page),
        ordered_slots,
        renderer.definitions,
        renderer.marks.to_json(page, sweep) if sweep else [],
        has_text_overflow=renderer.has_text_overflow,
    )


def record_video(page: Page, sweep: Sweep) -> Recording:
    """Record a scene as a video with one frame per fit, which the sweep's MP4 does not guarantee.

    Parameters
    ----------
    page : Page
        The laid-out scene.
    sweep : Sweep
        Its animation.

    Returns
    -------
    Recording
    """
    from shrinkage.media.video import VideoWriter

    camera = BlitRenderer(page.root)
    pixel_width, pixel_height = (int(side) // 2 * 2 for side in page.root.bbox.size)
    with tempfile.TemporaryDirectory(prefix="shrinkage-") as directory:
        file = Path(directory, "fits.mp4")
        with VideoWriter(
            {"mp4": file}, (pixel_width, pixel_height), VIDEO_FRAME_RATE, VIDEO_KEYFRAME_INTERVAL
        ) as writer:
            for fit in range(len(sweep)):
                sweep.show(fit)
                writer.write(np.ascontiguousarray(camera.render_frame()[:pixel_height, :pixel_width]))
        video = {"source": to_data_url("video/mp4", file.read_bytes()), "rate": VIDEO_FRAME_RATE}
    width, height = page.root.get_size_inches() * 72
    return Recording(width, height, _measure_tracks(page), video=video)


class _LayerCache:
    """Render each layer of a figure to SVG elements, re-rendering only stale layers."""

    def __init__(self, page: Page, web_text: SvgTextWriter) -> None:
        self._figure = page.root
        self.renderer = SvgElementRenderer(page.root, web_text, page.typeface)
        self._axes: list[Axes] = []
        self._arrangement: list[Any] = []
        self._layers: list[Artist] = []
        self._descendants: list[list[Artist]] = []
        self._elements: LayerElements = []
        self._zorders: list[float] = []

    def render_layers(self) -> LayerElements:
        zorders = [layer.get_zorder() for layer in self._layers]
        if zorders != self._zorders or self._arrangement != get_layout_state(self._figure, self._axes):
            self._collect_layers()
            changed = list(range(len(self._layers)))
        else:
            changed = [
                index
                for index, descendants in enumerate(self._descendants)
                if any(artist.stale for artist in descendants)
            ]
        for index in changed:
            layer = self._layers[index]
            self._elements[index] = self.renderer.render_artist(layer)
            self._descendants[index] = layer.findobj() if layer.get_children() else [layer]
        for index in changed:
            for artist in self._descendants[index]:
                artist.stale = False
        return list(self._elements)

    def render_all_layers(self) -> LayerElements:
        self._arrangement = []
        return self.render_layers()

    def _collect_layers(self) -> None:
        figure = self._figure
        # Drawing the empty figure runs its layout engine, and applies aspect ratios and title positions.
        with exclude_artists([layer for layer, _ in list_draw_order(figure)]):
            figure.draw(self.renderer)
        figure.set_layout_engine("none")
        owned_layers = list_draw_order(figure, include_backgrounds=True)
        self._layers = [layer for layer, _ in owned_layers]
        self._axes = list({owner: None for _, owner in owned_layers if isinstance(owner, Axes)})
        self._arrangement = get_layout_state(figure, self._axes)
        self._zorders = [layer.get_zorder() for layer in self._layers]
        self._descendants, self._elements = [[] for _ in owned_layers], [[] for _ in owned_layers]


def _diff_layers(previous: LayerElements, current: LayerElements) -> dict[tuple[int, int], str]:
    """Map each changed (layer, index) slot to its new element, or to "" if it was removed."""
    changes: dict[tuple[int, int], str] = {}
    for layer, (old, new) in enumerate(zip_longest(previous, current, fillvalue=())):
        if old is not new:
            pairs = enumerate(zip_longest(old, new, fillvalue=""))
            changes |= {
                (layer, index): element for index, (old_element, element) in pairs if element != old_element
            }
    return changes


def _measure_tracks(page: Page) -> list[dict[str, Any]]:
    scale, height = 72 / page.root.dpi, page.root.bbox.height
    tracks = []
    for axes, xs in page.tracks:
        left, bottom, right, top = axes.bbox.extents
        positions = axes.get_xaxis_transform().transform(np.column_stack([xs, np.zeros(len(xs))]))[:, 0]
        # A fit with no position on the axis, such as λ = 0 on a log scale, is clamped to the nearer end.
        positions = np.nan_to_num(positions, nan=left).clip(left, right)
        box = np.array([left, height - top, right, height - bottom])
        tracks.append({"box": (box * scale).round(1).tolist(), "xs": (positions * scale).round(2).tolist()})
    return tracks
