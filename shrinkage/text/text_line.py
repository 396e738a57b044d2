"""A positioned line of text, for renderers that emit text elements instead of filled outlines."""

from functools import lru_cache
from typing import NamedTuple

from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from shrinkage.text.typeset import Typeface

RgbaColor = tuple[float, float, float, float]


class TextLine(NamedTuple):
    """A line of text with its font, position and colors. Lengths are in pixels, and y increases upward.

    A Label passes its lines to the renderer, if the renderer has a method to draw them as text.
    """

    text: str
    typeface: Typeface
    bold: bool
    x: float  # the left end of the baseline
    y: float
    size: float
    angle: float  # in degrees, counterclockwise about (x, y)
    color: RgbaColor
    halo_color: RgbaColor | None
    halo_width: float

    @property
    def width(self) -> float:
        """The advance width, in pixels."""
        return self.typeface.measure_width(self.text, self.size, self.bold)

    @property
    def stroke_width(self) -> float:
        """The stroke width, in pixels, that synthesizes bold for a font without a bold face."""
        return self.typeface.get_outline(self.text, self.bold).stroke_width * self.size

    @property
    def transform(self) -> Affine2D:
        """The transform from em units, relative to the line's origin, to pixels."""
        return Affine2D().scale(self.size).rotate_deg(self.angle).translate(self.x, self.y)


def draw_halo(renderer: RendererBase, line: TextLine) -> None:
    """Stroke the outline of `line` on `renderer` in the color `line.halo`, unless that is None."""
    if line.halo_color is None:
        return
    vertices, codes, _, _ = line.typeface.get_outline(line.text, line.bold)
    renderer.draw_path(
        get_stroke_context(line.halo_color, line.halo_width), Path(vertices, codes), line.transform
    )


@lru_cache(256)
def get_stroke_context(color: RgbaColor, width: float) -> GraphicsContextBase:
    """Return a graphics context for stroking glyphs. It is cached, as a video draws thousands of labels."""
    context = GraphicsContextBase()
    context.set_foreground(color, isRGBA=True)
    context.set_linewidth(width)
    context.set_joinstyle("round")
    context.set_snap(False)
    return context
