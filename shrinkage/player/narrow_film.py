"""Render a film a second time, in a portrait layout whose text is legible on a phone."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from shrinkage.context import Context
from shrinkage.films.beats import FRAME_RATE, Beat
from shrinkage.films.output import FilmCode
from shrinkage.films.session import open_stage
from shrinkage.media.video import VideoWriter

NARROW_FILM_SIZE = 380, 600  # in layout units
MIN_HIGH_RESOLUTION = 1280  # from this size of the main video, a layout unit has 2 pixels instead of 1


@dataclass(frozen=True)
class NarrowFilm:
    """The size without the captions in layout units, the PNG poster and the MP4."""

    size: tuple[float, float]
    poster: bytes
    video: bytes


def write_narrow_film(
    context: Context, code: FilmCode, facts: dict[str, Any], path: Path
) -> NarrowFilm | None:
    """Write the narrow layout of a film as an MP4.

    Parameters
    ----------
    context : Context
        The film's context.
    code : FilmCode
        The loaded film.
    facts : dict
        The JSON record of the main video.
    path : Path
        The output file.

    Returns
    -------
    NarrowFilm or None
        None, with an empty file at `path`, if the layout fails, cuts off text or changes the captions.
    """
    width, height = NARROW_FILM_SIZE
    scale = 2 if max(context.size) >= MIN_HIGH_RESOLUTION else 1
    size = scale * width, scale * height
    narrow_context = context.copy_with_settings(size=size, true_size=None, text_size=None)

    def check_text_bounds(_: Beat) -> None:
        for text, (left, top, right, bottom) in stage.get_visible_texts():
            if min(left, top, size[0] - right, size[1] - bottom) < -2:
                raise ValueError(f"The text {text!r} extends beyond the frame.")

    try:
        with (
            open_stage(narrow_context, code.module.film, width) as stage,
            VideoWriter({"mp4": path}, size, FRAME_RATE) as writer,
        ):
            stage.film_renderer.write_frame, stage.on_beat = writer.write, check_text_bounds
            stage.render()
        is_usable = [vars(cue) for cue in stage.cues] == facts["captions"]
        is_usable &= round(stage.time, 3) == facts["duration"]
    except Exception:  # a custom film need not support the narrow layout
        is_usable = False
    if not is_usable:
        path.write_bytes(b"")
        return None
    poster = io.BytesIO()
    Image.fromarray(stage.poster_pixels).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(
        poster, "png"
    )
    return NarrowFilm((width, height * stage.caption_top_fraction), poster.getvalue(), path.read_bytes())
