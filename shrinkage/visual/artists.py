"""Serialize the text, geometry and colors of a matplotlib figure's artists to JSON-compatible values."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import collections, patches
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.spines import Spine
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Transform

from shrinkage.kit.label import Label
from shrinkage.kit.panel_axes import PanelAxis
from shrinkage.media.frames import list_draw_order, update_axes_positions
from shrinkage.visual.tolerances import (
    CHANNEL_TOLERANCE,
    POSITION_TOLERANCE,
    STYLE_TOLERANCE,
    Tolerance,
    format_hex_color,
    get_axis_tolerance,
    serialize_colors,
)

Item = dict[str, Any]  # one artist's properties; the keys are part of the baseline format
Items = dict[str, Item]

_KINDS = {
    Text: "text",
    Line2D: "line",
    patches.Patch: "shape",
    collections.LineCollection: "lines",
    collections.PathCollection: "points",
    collections.Collection: "shapes",
    AxesImage: "image",
}
# Their positions are valid before a draw, unlike those of ticks, legends and arrows.
_PREPOSITIONED_TYPES = {Label, Text, Line2D, AxesImage}
_PREPOSITIONED_TYPES |= {
    patches.Rectangle,
    patches.Polygon,
    patches.Circle,
    patches.Ellipse,
    patches.PathPatch,
}
_PREPOSITIONED_TYPES |= {collections.PolyCollection, collections.LineCollection, collections.PathCollection}
_PREPOSITIONED_TYPES |= {Spine}
_PATH_SEPARATOR = np.full((1, 2), np.nan)


def is_draw_required(figure: Figure) -> bool:
    """Return whether `figure` has a visible artist whose position is computed only when it is drawn."""
    return any(
        type(artist) not in _PREPOSITIONED_TYPES
        and not isinstance(artist, PanelAxis)
        and artist.get_visible()
        for artist, _ in list_draw_order(figure)
    )


def serialize_figure(figure: Figure) -> tuple[Items, dict[str, Artist]]:
    """Serialize every visible artist of a figure.

    Parameters
    ----------
    figure : Figure
        Already drawn, if `is_draw_required(figure)`.

    Returns
    -------
    items : dict of str to dict
        Each artist's properties, under a name such as "axes 1/line 2".
    artists : dict of str to Artist
        The artists, under the same names.
    """
    update_axes_positions(figure)
    items: Items = {"page": {"fill": serialize_colors(figure.get_facecolor())}}
    artists: dict[str, Artist] = {}
    serializers: dict[Artist, _ArtistSerializer] = {}
    counts: Counter[str] = Counter()
    for artist, parent in _iter_layers(figure):
        if parent not in serializers:
            serializers[parent] = serializer = _ArtistSerializer(figure.dpi, parent)
            if isinstance(parent, Axes):
                counts["axes"] += 1
                serializer.prefix = f"axes {counts['axes']}/"
                items[serializer.prefix[:-1]] = serializer.serialize_axes(parent)
        serializer = serializers[parent]
        # Hidden artists are counted too, so that a visibility change does not rename the others.
        name = serializer.prefix + _get_kind(artist)
        counts[name] += 1
        name = f"{name} {counts[name]}"
        for descendant in _walk_visible_artists(artist):
            if item := serializer.serialize_artist(descendant):
                if descendant is artist:
                    items[name], artists[name] = item | {"z": artist.get_zorder()}, artist
                else:
                    child_name = f"{name}/{_get_kind(descendant)}"
                    counts[child_name] += 1
                    child_name = f"{child_name} {counts[child_name]}"
                    items[child_name], artists[child_name] = item, descendant
    return items, artists


def _iter_layers(figure: Any) -> Iterator[tuple[Artist, Artist]]:
    for artist, parent in list_draw_order(figure):
        if not isinstance(artist, SubFigure):
            yield artist, parent
        elif artist.get_visible():
            yield artist.patch, parent
            yield from _iter_layers(artist)


def _get_kind(artist: Artist) -> str:
    kinds = (kind for base, kind in _KINDS.items() if isinstance(artist, base))
    return next(kinds, None) or type(artist).__name__.lower()


def _walk_visible_artists(artist: Artist) -> Iterator[Artist]:
    if not artist.get_visible():
        return
    yield artist
    children: list[Any] = artist.get_children()
    if isinstance(artist, Text):
        children = [artist.get_bbox_patch()] if artist.get_text() else []
        children += [artist.arrow_patch] if isinstance(artist, Annotation) else []
    elif isinstance(artist, Axis):  # its children include undrawn ticks outside the view interval
        ticks = [*artist.get_major_ticks(), *artist.get_minor_ticks()]
        locations = np.array([*artist.get_view_interval(), *(tick.get_loc() for tick in ticks)], float)
        start, end, *scaled = artist.get_transform().transform(locations)
        fractions = (np.array(scaled) - start) / (end - start)
        visible_ticks = [
            tick for tick, fraction in zip(ticks, fractions, strict=True) if -1e-10 < fraction < 1 + 1e-10
        ]
        children = [artist.label, artist.offsetText, *visible_ticks]
    for child in filter(None, children):
        yield from _walk_visible_artists(child)


def _serialize_color(color: Any, alpha: Any = None) -> str | None:
    rgba = to_rgba(color, alpha)
    return format_hex_color(rgba) if rgba[3] else None


def _concatenate_vertices(paths: Any) -> np.ndarray:
    """Return the vertices of all `paths` in one array, separated by NaN rows."""
    segments = []
    for path in paths:
        vertices = path.vertices if path.codes is None else path.vertices[path.codes != Path.CLOSEPOLY]
        segments += [vertices, _PATH_SEPARATOR]
    return np.concatenate(segments[:-1]) if segments else np.empty((0, 2))


class _ArtistSerializer:
    """Serializes the child artists of one `Figure` or `Axes`."""

    def __init__(self, dpi: float, parent: Artist) -> None:
        self.prefix = ""
        self._pixels_per_point = dpi / 72
        self._data_transform: Transform | None = None
        self._tolerances: list[Tolerance] = []
        if isinstance(parent, Axes) and parent.name == "rectilinear":
            scales = parent.get_xscale(), parent.get_yscale()
            if set(scales) <= {"linear", "log"}:
                self._data_transform = parent.transData
                self._tolerances = [
                    get_axis_tolerance(*limits, scale == "log")
                    for limits, scale in zip((parent.get_xlim(), parent.get_ylim()), scales, strict=True)
                ]

    def serialize_axes(self, axes: Axes) -> Item:
        left, bottom, right, top = np.divide(axes.bbox.extents, self._pixels_per_point)
        item = self._serialize_page_coordinates([left, right], [bottom, top])
        for key, tolerance, limits in zip(
            "xy", self._tolerances, (axes.get_xlim(), axes.get_ylim()), strict=False
        ):
            item |= {key: tolerance.serialize_values(limits)} | (
                {f"log_{key}": True} if tolerance.is_relative else {}
            )
        fill = _serialize_color(axes.get_facecolor()) if axes.axison and axes.get_frame_on() else None
        return item | ({"fill": fill} if fill else {})

    def serialize_artist(self, artist: Artist) -> Item | None:
        """Return the truthy properties of `artist`, or None if it draws nothing."""
        match artist:
            case Text():
                item = self._serialize_text(artist)
            case Line2D():
                item = self._serialize_line(artist)
            case patches.Patch():
                item = self._serialize_patch(artist)
            case collections.Collection():
                item = self._serialize_collection(artist)
            case AxesImage():
                item = self._serialize_image(artist)
            case _:
                return None
        if not item or not (item.get("x") or item.get("page_x")):
            return None
        if not any(map(item.get, ("colour", "fill", "edge", "pixels"))):
            return None
        label = str(artist.get_gid() or artist.get_label() or "")
        item = {"name": "" if label.startswith("_") else label} | item
        return {key: value for key, value in item.items() if value}

    @staticmethod
    def _serialize_page_coordinates(x: Any, y: Any) -> Item:
        return {
            "page_x": POSITION_TOLERANCE.serialize_values(x),
            "page_y": POSITION_TOLERANCE.serialize_values(y),
        }

    def _serialize_points(self, points: Any, transform: Transform) -> Item:
        """Use data coordinates if `transform` depends on them, else page coordinates in points."""
        points = np.ma.filled(np.ma.asarray(points, float), np.nan) if np.ma.isMA(points) else points
        if not len(points):
            return {}
        data_transform = self._data_transform
        if transform is not data_transform:
            points = transform.transform(points)
            if data_transform is None or not any(transform.contains_branch_separately(data_transform)):
                return self._serialize_page_coordinates(*np.transpose(points) / self._pixels_per_point)
            points = data_transform.inverted().transform(points)
        x_tolerance, y_tolerance = self._tolerances
        return {
            "x": x_tolerance.serialize_values(points[:, 0]),
            "y": y_tolerance.serialize_values(points[:, 1]),
        }

    def _serialize_text(self, text: Text) -> Item | None:
        if not text.get_text().strip():
            return None
        x, y = (
            text.get_transform().transform(text.get_unitless_position()) / self._pixels_per_point
        ).tolist()
        offset, halo = (text.offset, text.halo) if isinstance(text, Label) else ((0, 0), None)
        font_properties = (text.get_fontweight(), text.get_fontstyle())
        return {
            "text": text.get_text(),
            "page_x": [round(float(x + offset[0]), 1)] if np.isfinite(x + y) else None,
            "page_y": [round(float(y + offset[1]), 1)],
            "colour": _serialize_color(text.get_color(), text.get_alpha()),
            "size": round(float(text.get_fontsize()), 2),
            "align": f"{text.get_horizontalalignment()} {text.get_verticalalignment()}",
            "font": " ".join(str(value) for value in font_properties if value != "normal"),
            "rotation": round(float(text.get_rotation()), 2),
            "halo": halo and _serialize_color(halo),
        }

    def _serialize_line(self, line: Any) -> Item:
        item = self._serialize_points(line.get_xydata(), line.get_transform())
        if line.get_linestyle() != "None" and line.get_linewidth():
            item |= {
                "colour": _serialize_color(line.get_color(), line.get_alpha()),
                "width": round(line.get_linewidth(), 2),
                "dashes": STYLE_TOLERANCE.serialize_values(line._dash_pattern[1] or ()),  # no public getter
                "steps": line.get_drawstyle().replace("default", ""),
            }
        if (marker := line.get_marker()) is not None and str(marker).lower().strip() not in ("none", ""):
            if not isinstance(marker, str):
                marker = str(STYLE_TOLERANCE.serialize_values(line._marker.get_path().vertices))
            if (markevery := line.get_markevery()) is not None:
                markevery = str(markevery if isinstance(markevery, slice) else np.ravel(markevery).tolist())
            item |= {
                "marker": marker,
                "size": round(line.get_markersize(), 2),
                "fill": _serialize_color(line.get_markerfacecolor(), line.get_alpha()),
                "edge": _serialize_color(line.get_markeredgecolor(), line.get_alpha()),
                "edge_width": round(line.get_markeredgewidth(), 2),
                "every": markevery,
            }
        return item

    def _serialize_patch(self, patch: Any) -> Item:
        vertices = patch.get_patch_transform().transform(_concatenate_vertices([patch.get_path()]))
        item = self._serialize_points(vertices, patch.get_data_transform())
        item |= {"fill": _serialize_color(patch.get_facecolor()), "hatch": patch.get_hatch()}
        if patch.get_linewidth() and (edge := _serialize_color(patch.get_edgecolor())):
            dashes = STYLE_TOLERANCE.serialize_values(patch._dash_pattern[1] or ())
            item |= {"edge": edge, "width": round(patch.get_linewidth(), 2), "dashes": dashes}
        return item

    def _serialize_collection(self, collection: Any) -> Item:
        collection.update_scalarmappable()
        serialize_style, transform = STYLE_TOLERANCE.serialize_values, collection.get_transform()
        offsets, offset_transform = collection.get_offsets(), collection.get_offset_transform()
        if isinstance(collection, collections.QuadMesh):
            item = self._serialize_points(np.reshape(collection.get_coordinates(), (-1, 2)), transform)
        elif np.array_equal(offsets, [[0, 0]]) and offset_transform is not self._data_transform:
            item = self._serialize_points(_concatenate_vertices(collection.get_paths()), transform)
        else:
            item = self._serialize_points(offsets, offset_transform)
            outline = _concatenate_vertices(collection.get_paths())
            if len(sizes := collection.get_sizes() if hasattr(collection, "get_sizes") else ()):
                item |= {"marker": serialize_style(outline), "size": serialize_style(np.sqrt(sizes))}
            else:  # arrows, hexagons and ellipses, each scaled by a transform
                outline = transform.transform(outline) - transform.transform((0, 0))
                item["outline"] = POSITION_TOLERANCE.serialize_values(outline / self._pixels_per_point)
                item["size"] = serialize_style(
                    collection.get_transforms()[:, :2, :2] / self._pixels_per_point
                )
        item |= {"fill": serialize_colors(collection.get_facecolor()), "hatch": collection.get_hatch()}
        if np.any(widths := collection.get_linewidth()) and (
            edge := serialize_colors(collection.get_edgecolor())
        ):
            dashes = [length for _, pattern in collection.get_linestyle() for length in pattern or ()]
            item |= {"edge": edge, "width": serialize_style(widths), "dashes": serialize_style(dashes)}
        return item

    def _serialize_image(self, image: Any) -> Item | None:
        if (values := image.get_array()) is None:
            return None
        corners = np.reshape(image.get_extent(), (2, 2)).T
        colors = image.to_rgba(values, bytes=True) * np.float64(1)
        colors[..., 3] *= 1 if image.get_alpha() is None else image.get_alpha()
        item = {
            "pixels": CHANNEL_TOLERANCE.serialize_values(colors),
            "grid": list(values.shape[:2]),
            "origin": image.origin,
        }
        return self._serialize_points(corners, image.get_transform()) | item
