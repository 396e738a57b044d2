"""A matplotlib text artist that draws cached glyph outlines."""

import math
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform
from numpy.typing import NDArray

from shrinkage.media.artist_mixin import PlainSetMixin
from shrinkage.text.text_block import TextBlock, build_text_block
from shrinkage.text.text_line import TextLine, get_stroke_context
from shrinkage.text.typeset import Typeface

HALO_WIDTH = 3.5
_INSET_DIRECTIONS = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])  # in the order of TextBlock.corners


class Label(PlainSetMixin, Text):
    """A `matplotlib.text.Text` drawn from cached outlines. Create one with `Page.label`.

    It draws about ten times faster than its base class, and never parses markup. Alignment is applied
    before rotation. With `clip_on`, a label is hidden while its anchor is outside the limits of its axes.

    Parameters
    ----------
    x, y : float
        Anchor, in the coordinates of the artist's transform.
    text : str
        Literal text.
    typeface : Typeface
        The fonts to use.
    offset : tuple of float, default=(0, 0)
        Displacement from the anchor, in layout units.
    halo : str, optional
        Color of a stroke behind the glyphs.
    **style
        Properties of `matplotlib.text.Text`.
    """

    offset: tuple[float, float] = (0, 0)
    halo: str | None = None
    points_per_unit = 1.0
    _placement: tuple[float, ...] = ()  # the pixel position, size and angle of the cached `_to_pixels`

    def __init__(
        self,
        x: float,
        y: float,
        text: str,
        typeface: Typeface,
        offset: tuple[float, float] = (0, 0),
        halo: str | None = None,
        **style: Any,
    ) -> None:
        super().__init__(x, y, text, clip_on=False, **style)
        self.typeface, self.offset, self.halo = typeface, offset, halo

    @property
    def _pixels_per_unit(self) -> float:
        assert self.figure is not None
        return self.figure.dpi / 72 * self.points_per_unit

    @property
    def _size(self) -> float:
        """The font size in layout units."""
        return float(self.get_fontsize()) / self.points_per_unit

    def get_visible(self) -> bool:
        if not (self.get_clip_on() and self.axes):
            return super().get_visible()
        is_data = self.get_transform().contains_branch_separately(self.axes.transData)
        bounds = zip(is_data, self._compute_anchor(), self.axes.bbox.get_points().T.tolist(), strict=True)
        return super().get_visible() and all(
            low - 0.01 <= position <= high + 0.01
            for is_checked, position, (low, high) in bounds
            if is_checked
        )

    @property
    def _is_bold(self) -> bool:
        return self.get_fontweight() in ("bold", 700)

    def set_content(self, text: str, color: str) -> None:
        """Set `text` and `color`. If both are unchanged, the artist is not marked stale."""
        self.set_text(text)
        if color != self.get_color():
            self.set_color(color)

    def _compute_anchor(self) -> tuple[float, float]:
        transform, (x, y) = self.get_transform(), self.get_unitless_position()
        if transform.is_affine:  # fast path: several times faster than Transform.transform
            (a, b, c), (d, e, f), _ = transform.get_matrix().tolist()
            return a * x + b * y + c, d * x + e * y + f
        x, y = transform.transform((x, y))
        return x, y

    def _lay_out_block(self) -> tuple[TextBlock, Affine2D]:
        """Return the text block, and its transform from ems to pixels."""
        style = self.get_text(), self._is_bold, self.get_horizontalalignment(), self.get_verticalalignment()
        scale, (x, y) = self._pixels_per_unit, self._compute_anchor()
        x, y = x + self.offset[0] * scale, y + self.offset[1] * scale
        placement = x, y, self._size * scale, self.get_rotation()
        if placement != self._placement:
            em, angle = placement[2], math.radians(placement[3])
            cos, sin = em * math.cos(angle), em * math.sin(angle)
            self._placement, self._to_pixels = (
                placement,
                Affine2D(np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])),
            )
        return build_text_block(self.typeface, *style), self._to_pixels

    def get_corners(self, inset: float = 0) -> NDArray[np.float64]:
        """Return the (4, 2) pixel vertices of the rotated bounding box, shrunk by `inset` layout units."""
        block, transform = self._lay_out_block()
        return transform.transform(block.corners + _INSET_DIRECTIONS * (inset / self._size))

    def get_window_extent(self, renderer: RendererBase | None = None, dpi: float | None = None) -> Bbox:
        """Return the axis-aligned bounding box in pixels. It does not depend on `renderer` or `dpi`."""
        corners = self.get_corners()
        return Bbox([corners.min(axis=0), corners.max(axis=0)])

    def get_tightbbox(self, renderer: RendererBase | None = None) -> Bbox | None:
        """Return the box that a layout engine reserves, which `clip_on` does not reduce."""
        return self.get_window_extent(renderer) if self.get_visible() and self.get_text().strip() else None

    def _fully_clipped_to_axes(self) -> bool:
        return False

    def clamp_horizontally(self, left: float, right: float) -> None:
        """Set the x offset to the minimum that puts the label between `left` and `right` (layout units)."""
        self.offset = (0, self.offset[1])
        start, end = self.get_window_extent().intervalx / self._pixels_per_unit
        self.offset = (max(left - start, 0) + min(right - end, 0), self.offset[1])
        self.stale = True

    def _build_text_lines(self) -> list[TextLine]:
        """Return the non-blank lines, for renderers that emit selectable text."""
        block, transform = self._lay_out_block()
        size = self._size * self._pixels_per_unit
        color = to_rgba(self.get_color(), self.get_alpha())
        halo = to_rgba(self.halo) if self.halo else None
        style = size, self.get_rotation(), color, halo, HALO_WIDTH * self._pixels_per_unit
        lines = zip(
            self.get_text().split("\n"), transform.transform(block.line_origins).tolist(), strict=True
        )
        return [
            TextLine(text, self.typeface, self._is_bold, x, y, *style)
            for text, (x, y) in lines
            if text.strip()
        ]

    def draw(self, renderer: RendererBase) -> None:
        """Draw the label as text if `renderer` supports it, and otherwise as filled outlines."""
        if not self.get_visible() or not self.get_text().strip():
            return
        if hasattr(renderer, "draw_lettering"):
            renderer.draw_lettering(self._build_text_lines())
            return
        block, transform = self._lay_out_block()
        if self.halo:
            halo_context = get_stroke_context(to_rgba(self.halo), HALO_WIDTH * self.points_per_unit)
            renderer.draw_path(halo_context, block.path, transform)
        if not isinstance(renderer, RendererAgg) and self._draw_native_text(renderer):
            return
        color = to_rgba(self.get_color(), self.get_alpha())
        stroke_width = block.stroke_width * float(self.get_fontsize())
        renderer.draw_path(get_stroke_context(color, stroke_width), block.path, transform, color)

    def _draw_native_text(self, renderer: RendererBase) -> bool:
        """Write the lines as text to a caller's PDF or SVG, and return False if they need several fonts."""
        lines = self._build_text_lines()
        fonts = {glyph.font for line in lines for glyph in line.typeface.shape_glyphs(line.text, line.bold)}
        if len(fonts) != 1 or any(line.stroke_width for line in lines):
            return False
        properties = FontProperties(fname=fonts.pop(), size=self.get_fontsize())
        properties.set_family(self.get_fontfamily())  # for an SVG that refers to fonts by name
        properties.set_weight(self.get_fontweight())
        context, fraction = renderer.new_gc(), {"left": 0, "center": 0.5, "right": 1}
        context.set_foreground(lines[0].color, isRGBA=True)
        for line in lines:
            # Matplotlib's digits are proportional, so its width can differ.
            width = renderer.get_text_width_height_descent(line.text, properties, False)[0]
            shift = (line.width - width) * fraction[self.get_horizontalalignment()]
            angle = math.radians(line.angle)
            x, y = line.x + shift * math.cos(angle), line.y + shift * math.sin(angle)
            y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
            renderer.draw_text(context, x, y, line.text, properties, line.angle)
        context.restore()
        return True


class NoteArrow(PlainSetMixin, FancyArrowPatch):
    """An arrow from the text of `label` to its anchor. `style` has properties of `FancyArrowPatch`."""

    def __init__(self, label: Label, **style: Any) -> None:
        scale, self._label_artist = label.points_per_unit, label
        style |= {"mutation_scale": 10 * scale, "shrinkA": 2 * scale, "shrinkB": 3 * scale}
        super().__init__((0, 0), (1, 1), arrowstyle="-|>", transform=IdentityTransform(), **style)

    def get_visible(self) -> bool:
        return super().get_visible() and self._label_artist.get_visible()

    def _get_path_in_displaycoord(self) -> Any:
        label = self._label_artist
        x, y = label._compute_anchor()
        tail = x + label.offset[0] * label._pixels_per_unit, y + label.offset[1] * label._pixels_per_unit
        self._posA_posB = [tail, (x, y)]
        return super()._get_path_in_displaycoord()  # type: ignore[misc]
