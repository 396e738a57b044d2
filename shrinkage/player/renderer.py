"""A matplotlib renderer that converts one artist at a time to SVG elements."""

import math
from collections.abc import Sequence
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, Transform

from shrinkage.models import Array
from shrinkage.player.marks import MarkRegistry
from shrinkage.player.svg_elements import (
    format_path_data,
    format_stroke_attributes,
    get_stroke_color,
    insert_attributes,
    rasterize_artist,
    to_hex_color,
)
from shrinkage.text.svg_text import SvgTextWriter
from shrinkage.text.text_line import TextLine
from shrinkage.text.typeset import Typeface

# An artist that exceeds these limits is smaller and faster as a raster image.
MAX_COLLECTION_SIZE, MAX_MARKERS, MAX_VERTICES = 1500, 5000, 40_000
HATCH_TILE_SIZE = 72
_IS_BOLD_BY_WEIGHT = {"normal": False, 400: False, "bold": True, 700: True}


class _RasterFallbackError(Exception):
    """The artist is unsupported or too large as vector graphics."""


class SvgElementRenderer(RendererBase):
    """Convert from figure pixels (y up) to SVG elements in layout units (y down).

    Parameters
    ----------
    figure : Figure
        Supplies the size and the resolution.
    web_text : SvgTextWriter
        Creates text elements.
    typeface : Typeface
        The theme's fonts.
    """

    def __init__(self, figure: Figure, web_text: SvgTextWriter, typeface: Typeface) -> None:
        super().__init__()
        self._figure, self._web_text, self._typeface = figure, web_text, typeface
        self._scale = scale = 72 / figure.dpi
        self.width, self.height = (float(side) * scale for side in figure.bbox.size)
        self.to_page = np.array([[scale, 0, 0], [0, -scale, self.height], [0, 0, 1]])
        self._to_shape = np.diag([scale, -scale, 1])  # without the translation
        self.has_text_overflow = False  # whether any text extends beyond the page
        self._definitions: dict[tuple[str, str], str] = {}
        self._text_cache: dict[TextLine, str] = {}
        self._elements: list[str] = []
        self.marks = MarkRegistry()
        self._mark_attributes: list[str] = []  # for each member of the current artist

    def render_artist(self, artist: Artist) -> list[str]:
        """Return the SVG elements of `artist`, or one raster image if it cannot be vectorized."""
        self._elements, self._mark_attributes = [], self.marks.format_attributes(artist)
        if not artist.get_rasterized():
            try:
                artist.draw(self)
            except _RasterFallbackError:
                pass
            else:
                return list(self._elements)
        return rasterize_artist(artist, self._figure)

    @property
    def definitions(self) -> list[str]:
        """The clip paths, hatch patterns and markers that the rendered elements reference."""
        return [f'<{tag} id="{name}"{content}</{tag}>' for (tag, content), name in self._definitions.items()]

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width / self._scale, self.height / self._scale

    def points_to_pixels(self, points: Any) -> Any:
        return points / self._scale

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        self._add_path(gc, path, transform.get_matrix(), rgbFace)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        positions = self._format_positions(trans.transform(path.vertices))
        if len(positions) > (MAX_COLLECTION_SIZE if self._mark_attributes else MAX_MARKERS):
            raise _RasterFallbackError
        shape = format_path_data(marker_path, self._to_shape @ marker_trans.get_matrix())
        path_markup = f'path d="{shape}"{self._format_paint(gc, rgbFace)}'
        finite_positions = {member: position for member, position in enumerate(positions) if position}
        if len(finite_positions) < 3 or self._mark_attributes:
            for member, position in finite_positions.items():
                self._add_element(
                    gc, f'<{path_markup} transform="translate({position})"/>', member, has_transform=True
                )
            return
        marker = self._add_definition(
            "marker", f' markerUnits="userSpaceOnUse" overflow="visible"><{path_markup}/>'
        )
        marker_attributes = "".join(f' marker-{vertex}="{marker}"' for vertex in ("start", "mid", "end"))
        self._add_element(
            gc, f'<polyline points="{" ".join(finite_positions.values())}"{marker_attributes}/>'
        )

    def draw_path_collection(
        self,
        gc: GraphicsContextBase,
        master_transform: Transform,
        paths: Sequence[Path],
        all_transforms: Any,
        offsets: Any,
        offset_trans: Transform,
        *style_arguments: Any,
        hatchcolors: Any = (),
    ) -> None:
        if not paths:
            return
        count = max(len(paths), len(all_transforms), len(offsets))
        if count > MAX_COLLECTION_SIZE or sum(map(len, paths)) > MAX_VERTICES:
            raise _RasterFallbackError
        master = master_transform.get_matrix()
        matrices = master @ all_transforms if len(all_transforms) else [master]
        pixel_offsets = offset_trans.transform(offsets) if len(offsets) else np.zeros((1, 2))
        positions = self._format_positions(pixel_offsets) if pixel_offsets.any() else []
        shapes: dict[tuple[int, int], str] = {}
        # Matplotlib cycles the styles. With no offsets it skips no member, so indices are preserved.
        members = self._iter_collection(  # type: ignore[attr-defined]
            gc, range(count), np.empty((0, 2)), IdentityTransform(), *style_arguments, hatchcolors=hatchcolors
        )
        for _, _, member, member_gc, face in members:
            shape_key = member % len(paths), member % len(matrices)
            path, matrix = paths[shape_key[0]], matrices[shape_key[1]]
            if not positions:
                self._add_path(member_gc, path, matrix, face, member)
            elif position := positions[member % len(positions)]:
                if shape_key not in shapes:
                    shapes[shape_key] = format_path_data(path, self._to_shape @ matrix)
                paint = self._format_paint(member_gc, face)
                element = f'<path d="{shapes[shape_key]}"{paint} transform="translate({position})"/>'
                self._add_element(member_gc, element, member, has_transform=True)

    def draw_lettering(self, lines: list[TextLine]) -> None:
        """Draw the `lines` of a Label. All halos are drawn first, so that none covers another line."""
        for line in lines:
            if line.halo_color:
                halo = f' stroke="{to_hex_color(line.halo_color)}"'
                halo += f' stroke-width="{line.halo_width * self._scale:.3g}"'
                halo_line = line._replace(color=line.halo_color, bold=line.bold and not line.stroke_width)
                self._add_element(
                    None, insert_attributes(self._get_text_element(halo_line), halo + ' class="halo"')
                )
        for line in lines:
            self._add_element(None, self._get_text_element(line))

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """Draw matplotlib text. Math text and text outside the theme's fonts become outlines."""
        is_theme_font = prop.get_family() == matplotlib.rcParams["font.family"] and prop.get_file() is None
        bold = _IS_BOLD_BY_WEIGHT.get(prop.get_weight())
        if ismath or not is_theme_font or bold is None or prop.get_style() != "normal":
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        elif s.strip():
            size = self.points_to_pixels(prop.get_size_in_points())
            line = TextLine(s, self._typeface, bold, x, y, size, angle, get_stroke_color(gc), None, 0)
            # matplotlib's digits are proportional, unlike a Label's, so the width and the center differ.
            width = self.get_text_width_height_descent(s, prop, False)[0]
            shift, radians = (width - line.width) / 2, math.radians(angle)
            line = line._replace(x=x + shift * math.cos(radians), y=y + shift * math.sin(radians))
            self._add_element(
                gc,
                insert_attributes(self._get_text_element(line, width), ' class="plain"'),
                has_transform=True,
            )

    def _request_raster_fallback(self, *_: Any, **__: Any) -> None:
        raise _RasterFallbackError

    draw_image = draw_quad_mesh = draw_gouraud_triangles = start_filter = _request_raster_fallback

    def _get_text_element(self, line: TextLine, width: float | None = None) -> str:
        if line not in self._text_cache:
            # WebKitGTK rounds each glyph's advance, and the error accumulates unless textLength is set.
            length = f' textLength="{(width or line.width) * self._scale:.1f}"'
            self._text_cache[line] = insert_attributes(self._create_text_element(line), length)
        return self._text_cache[line]

    def _create_text_element(self, line: TextLine) -> str:
        scale = self._scale
        line = line._replace(x=line.x * scale, y=line.y * scale, size=line.size * scale)
        end = line.x + line.width * math.cos(math.radians(line.angle))
        is_inside_page = all(-2 < x < self.width + 2 for x in (line.x, end)) and -2 < line.y < self.height
        self.has_text_overflow |= not is_inside_page
        return self._web_text.create_element(line, self.height)

    def _add_path(
        self, gc: GraphicsContextBase, path: Path, matrix: Array, face: Any, member: int = 0
    ) -> None:
        paint = self._format_paint(gc, face)
        if not paint:
            return
        # Only an unfilled path can be clipped to the page and simplified without a visible change.
        is_unfilled = face is None and not gc.get_hatch()
        clip_box = (0, 0, self.width, self.height) if is_unfilled else None
        shape = format_path_data(path, self.to_page @ matrix, clip_box, gc.get_sketch_params())
        if len(shape) > 12 * MAX_VERTICES:
            raise _RasterFallbackError
        if shape:
            self._add_element(gc, f'<path d="{shape}"{paint}/>', member)

    def _add_element(
        self, gc: GraphicsContextBase | None, element: str, member: int = 0, has_transform: bool = False
    ) -> None:
        if self._mark_attributes:
            element = insert_attributes(element, self._mark_attributes[member % len(self._mark_attributes)])
        for clip in self._define_clip_paths(gc) if gc else ():
            # An element's transform would also apply to its clip path.
            element = (
                f'<g clip-path="{clip}">{element}</g>'
                if has_transform
                else insert_attributes(element, f' clip-path="{clip}"')
            )
            has_transform = True
        self._elements.append(element)

    def _define_clip_paths(self, gc: GraphicsContextBase) -> list[str]:
        shapes = []
        if (box := gc.get_clip_rectangle()) is not None:
            left, bottom, right, top = (box.get_points().ravel() * self._scale).tolist()
            shapes.append(
                f"M{left:.2f} {self.height - top:.2f}H{right:.2f}V{self.height - bottom:.2f}H{left:.2f}z"
            )
        path, transform = cast(tuple[Path | None, Transform], gc.get_clip_path())
        if path is not None:
            shapes.append(format_path_data(path, self.to_page @ transform.get_matrix()))
        return [self._add_definition("clipPath", f'><path d="{shape}"/>') for shape in shapes]

    def _format_paint(self, gc: GraphicsContextBase, face: Any) -> str:
        """Return the fill and stroke attributes, or "" if the element is invisible."""
        fill = ""
        if face is not None:
            use_gc_alpha = gc.get_forced_alpha() or len(face) == 3
            color = (*face[:3], gc.get_alpha() if use_gc_alpha else face[3])
            fill = to_hex_color(color) if color[3] else ""
        if gc.get_hatch():
            fill = self._define_hatch(gc, fill)
        offset, dashes = gc.get_dashes()
        pattern = () if dashes is None else (offset, *np.ravel(dashes))
        stroke = format_stroke_attributes(
            get_stroke_color(gc), gc.get_linewidth(), gc.get_capstyle(), gc.get_joinstyle(), pattern
        )
        return f' fill="{fill}"{stroke}' if fill else stroke

    def _define_hatch(self, gc: GraphicsContextBase, fill: str) -> str:
        side, color = HATCH_TILE_SIZE, to_hex_color(tuple(gc.get_hatch_color()))
        lines = format_path_data(gc.get_hatch_path(), np.array([[side, 0, 0], [0, -side, side], [0, 0, 1.0]]))
        return self._add_definition(
            "pattern",
            f' patternUnits="userSpaceOnUse" width="{side}" height="{side}">'
            f'<path d="M-1 -1H{side + 1}V{side + 1}H-1z" fill="{fill or "none"}"/>'
            f'<path d="{lines}" fill="{color}" stroke="{color}" '
            f'stroke-width="{gc.get_hatch_linewidth():.3g}"/>',
        )

    def _add_definition(self, tag: str, content: str) -> str:
        return f"url(#{self._definitions.setdefault((tag, content), f'd{len(self._definitions)}')})"

    def _format_positions(self, pixels: Array) -> list[str]:
        """Format each point as "x y" in layout units, or as "" if it is not finite."""
        points = np.ma.filled(pixels * self._scale, np.nan).tolist()
        return [f"{x:.1f} {self.height - y:.1f}" if math.isfinite(x + y) else "" for x, y in points]
