"""Run a film to write its files or to collect its key frames."""

import html
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from shrinkage.films.beats import FRAME_RATE, Beat, Cue, Pixels
from shrinkage.films.loading import require_manim
from shrinkage.settings.values import VIDEO_FORMATS

if TYPE_CHECKING:
    from shrinkage.context import Context


ESTIMATED_DURATION = 60  # seconds; used for progress, because the true duration is unknown until the end


class FilmCode(Protocol):
    """A loaded scene file whose `module` defines `film(stage)`."""

    module: ModuleType


def write_film(
    context: "Context", code: FilmCode, files: Mapping[str, Path], progress: Callable[[float], None]
) -> dict[str, Any]:
    """Render a film to files.

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    code : FilmCode
        The loaded film.
    files : mapping of str to Path
        Output paths by extension: video formats, "png" for the poster and "vtt" for the captions.
    progress : callable
        Called with the estimated fraction completed.

    Returns
    -------
    dict
        The film's entries for the scene's JSON.

    Raises
    ------
    ShrinkageError
        If Manim is not installed.
    """
    require_manim()
    from shrinkage.films.session import open_stage
    from shrinkage.media.stills import save_png
    from shrinkage.media.video import VideoWriter

    video_paths = {extension: path for extension, path in files.items() if extension in VIDEO_FORMATS}
    with ExitStack() as stack:
        stage = stack.enter_context(open_stage(context, code.module.film))
        if video_paths:
            writer = stack.enter_context(VideoWriter(video_paths, context.size, FRAME_RATE))

            def write_frame(pixels: Pixels, repeat_count: int) -> None:
                writer.write(pixels, repeat_count)
                progress(min(stage.time / ESTIMATED_DURATION, 0.99))

            stage.film_renderer.write_frame = write_frame
        stage.render()
    if "png" in files:
        save_png(stage.poster_pixels, files["png"])
    if "vtt" in files:
        files["vtt"].write_bytes(format_webvtt(stage.cues).encode())
    progress(1.0)
    title = stage.title_text or (code.module.__doc__ or "").strip().partition("\n")[0]
    return {
        "title": title,
        "alt": " ".join(cue.text for cue in stage.cues) or title,
        "duration": round(stage.time, 3),
        "frame_rate": FRAME_RATE,
        "features": list(context.table.features),
        "captions": [asdict(cue) for cue in stage.cues],
        "captions_from": round(stage.caption_top_fraction, 4),
        **context.facts,
    }


def collect_film_beats(
    context: "Context", code: FilmCode, on_frame: Callable[[Any], None] | None = None
) -> list[Beat]:
    """Collect the key frames of a film, without rasterizing or encoding the other frames.

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    code : FilmCode
        The loaded film.
    on_frame : callable, optional
        Called with the stage in every frame. Without it, animations skip to their end.

    Returns
    -------
    list of Beat
    """
    require_manim()
    from shrinkage.films.session import open_stage

    beats: list[Beat] = []
    with open_stage(context, code.module.film) as stage:
        stage.on_beat, stage.film_renderer.on_frame = beats.append, on_frame
        stage.render()
    return beats


def format_webvtt(cues: Sequence[Cue]) -> str:
    """Serialize `cues` as a WebVTT document, with their text escaped."""
    blocks = [
        f"{_format_timestamp(cue.start)} --> {_format_timestamp(cue.end)}\n{html.escape(cue.text, False)}\n"
        for cue in cues
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def _format_timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
