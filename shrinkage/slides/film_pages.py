"""Write a film as a PDF, with one vector page per beat, drawn by a Manim camera."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cairo
from manim import VMobject
from matplotlib.colors import to_rgb

from shrinkage.context import Context
from shrinkage.films.beats import Beat
from shrinkage.films.film_renderer import DashedStrokeCamera
from shrinkage.films.session import open_stage
from shrinkage.films.stage import Stage

_RGBA_TO_BGRA = [2, 1, 0, 3]  # channel order: Manim uses RGBA and Cairo BGRA


class _PdfCamera(DashedStrokeCamera):
    def set_cairo_context_color(self, ctx: Any, rgbas: Any, vmobject: VMobject) -> Any:
        return super().set_cairo_context_color(ctx, rgbas[:, _RGBA_TO_BGRA], vmobject)


def write_film_pages(
    context: Context, film: Callable[[Stage], None], path: Path, size: tuple[float, float]
) -> str:
    """Write a page for each beat of a film, and return the film's title.

    Parameters
    ----------
    context : Context
    film : callable
        The scene's `film(stage)` function.
    path : Path
        The PDF file to write.
    size : tuple of float
        The width and height of a page, in points.
    """
    with open_stage(context, film) as stage, cairo.PDFSurface(str(path), *size) as surface:
        camera = _PdfCamera()

        def add_page(beat: Beat) -> None:
            cairo_context = cairo.Context(surface)
            mobjects = camera.get_mobjects_to_display([*stage.mobjects, *stage.foreground_mobjects])
            vector_mobjects = [mobject for mobject in mobjects if isinstance(mobject, VMobject)]
            if len(vector_mobjects) < len(mobjects):  # images and point clouds have no vector form
                _paint_raster(cairo_context, beat, size[0])
            else:
                cairo_context.set_source_rgb(*to_rgb(context.theme.background))
                cairo_context.paint()
                cairo_context.translate(size[0] / 2, size[1] / 2)
                cairo_context.scale(size[0] / camera.frame_width, -size[1] / camera.frame_height)
                for mobject in vector_mobjects:
                    camera.display_vectorized(mobject, cairo_context)
            surface.show_page()

        stage.on_beat = add_page
        stage.render()
    return stage.title_text


def _paint_raster(cairo_context: Any, beat: Beat, page_width: float) -> None:
    pixel_height, pixel_width, _ = beat.pixels.shape
    pixels = bytearray(beat.pixels[..., _RGBA_TO_BGRA].tobytes())
    cairo_context.scale(page_width / pixel_width, page_width / pixel_width)
    cairo_context.set_source_surface(
        cairo.ImageSurface.create_for_data(pixels, cairo.FORMAT_RGB24, pixel_width, pixel_height)
    )
    cairo_context.paint()
