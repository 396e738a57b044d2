"""Format paths, colors, strokes and raster images as SVG."""

import base64
import io
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib._path import convert_to_string  # type: ignore[attr-defined]
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.path import Path
from PIL import Image

from shrinkage.models import Array

_COMMANDS = [b"M", b"L", b"Q", b"C", b"z"]
_MAX_HIGH_PRECISION_VERTICES = 30  # a simple shape may be very small, so it gets two decimals


def format_path_data(
    path: Path, matrix: Array, clip_box: tuple[float, ...] | None = None, sketch: Any = None
) -> str:
    """Return the `d` attribute for a path, using the routine of matplotlib's vector backends.

    Parameters
    ----------
    path : matplotlib.path.Path
        The path.
    matrix : ndarray of shape (3, 3)
        The affine transform to apply.
    clip_box : tuple of float, optional
        (x0, y0, x1, y1). If set, the path is clipped and simplified.
    sketch : tuple, optional
        matplotlib's sketch parameters.

    Returns
    -------
    str
    """
    decimals = 2 if len(path) <= _MAX_HIGH_PRECISION_VERTICES else 1
    should_simplify = clip_box is not None and path.should_simplify
    data: bytes = convert_to_string(
        path, matrix, clip_box, should_simplify, sketch, decimals, _COMMANDS, False
    )
    return data.decode().replace(" \n", "").replace("\n", "")


def insert_attributes(element: str, attributes: str) -> str:
    """Insert `attributes`, which starts with a space, after the tag name of `element`."""
    return element.replace(" ", attributes + " ", 1)


def get_stroke_color(gc: GraphicsContextBase) -> Any:
    """Return the RGBA stroke color of `gc` as a hashable tuple."""
    return tuple(gc.get_rgb())


@lru_cache(4096)
def to_hex_color(color: Any) -> str:
    """Format an RGBA tuple as #rrggbb, or as #rrggbbaa if it is translucent."""
    return to_hex(color, keep_alpha=color[3] < 1)


@lru_cache(4096)
def format_stroke_attributes(color: Any, width: float, cap: str, join: str, dashes: tuple[float, ...]) -> str:
    """Format stroke attributes, omitting the defaults (butt caps, round joins). `dashes[0]` is the offset."""
    if not width or not color[3]:
        return ""
    stroke = f' stroke="{to_hex_color(color)}" stroke-width="{width:.3g}"'
    if cap != "butt":
        stroke += f' stroke-linecap="{"square" if cap == "projecting" else cap}"'
    if join != "round":
        stroke += f' stroke-linejoin="{join}"'
    if dashes:
        offset, *lengths = (f"{length:.3g}" for length in dashes)
        stroke += f' stroke-dasharray="{" ".join(lengths)}" stroke-dashoffset="{offset}"'
    return stroke


def rasterize_artist(artist: Artist, figure: Figure) -> list[str]:
    """Render `artist` with Agg at the size of `figure`. Return one <image>, or [] if it is invisible."""
    width, height = (int(side) for side in figure.bbox.size)
    canvas = RendererAgg(width, height, figure.dpi)  # type: ignore[no-untyped-call]
    artist.draw(canvas)
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]
    if not (box := image.getbbox()):
        return []
    file = io.BytesIO()
    image.crop(box).save(file, "png", compress_level=3)
    left, top, right, bottom = (side * 72 / figure.dpi for side in box)
    geometry = f'x="{left:.2f}" y="{top:.2f}" width="{right - left:.2f}" height="{bottom - top:.2f}"'
    return [f'<image {geometry} href="{to_data_url("image/png", file.getvalue())}"/>']


def to_data_url(media_type: str, content: bytes) -> str:
    """Return a base64 data URL for `content`."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
