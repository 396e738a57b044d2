"""Deterministic PNG, SVG and PDF output, with no timestamp or creator metadata."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from shrinkage.media.print_figure import PrintFigure


def save_png(
    pixels: NDArray[np.uint8], path: Path, dpi: float | None = None, transparent: bool = False
) -> None:
    """Write a pixel array as a PNG file.

    Parameters
    ----------
    pixels : ndarray of shape (height, width, 4)
        RGBA.
    path : Path
        The output file.
    dpi : float, optional
        The resolution to record in the file.
    transparent : bool
        Keep the alpha channel.
    """
    image = Image.fromarray(pixels).convert("RGBA" if transparent else "RGB")
    image.save(path, "png", compress_level=3, dpi=(dpi, dpi) if dpi else None)


def save_still(figure: Figure, path: Path, title: str, description: str) -> None:
    """Write the current state of a figure as an image or a document.

    Parameters
    ----------
    figure : PrintFigure
        The figure to draw.
    path : Path
        The output file. Its suffix, ".png", ".svg" or ".pdf", selects the format.
    title, description : str
        Metadata for SVG and PDF. An empty one is omitted.
    """
    assert isinstance(figure, PrintFigure)
    if path.suffix == ".png":
        canvas: Any = figure.canvas
        with figure.apply_transparency():
            canvas.draw()
        save_png(np.asarray(canvas.buffer_rgba()), path, figure.print_dpi, figure.is_transparent)
    elif path.suffix == ".svg":
        from shrinkage.media.svg import save_svg

        save_svg(figure, path, title, description)
    else:
        from shrinkage.media.pdf import open_pdf

        with open_pdf(path, title, description) as pdf:
            pdf.add_page(figure)
