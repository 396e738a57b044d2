"""Render a job frame by frame, bypassing the cache, for `approve` and `compare`."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
from matplotlib.artist import Artist

from shrinkage.context import Context
from shrinkage.kit.page import Page
from shrinkage.kit.sweep import Sweep
from shrinkage.media.frames import BlitRenderer
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.drawing import draw_scene
from shrinkage.pipeline.fingerprint import get_installed_versions
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.option_usage import track_options
from shrinkage.pipeline.scene_code import SceneCode
from shrinkage.pipeline.studies import StudyCache
from shrinkage.visual.artists import Items, is_draw_required, serialize_figure
from shrinkage.visual.pixels import Pixels
from shrinkage.visual.tolerances import LOG_TOLERANCE


@dataclass(frozen=True)
class FrameSnapshot:
    """One frame of a scene. `get_pixels` and `artists` are valid only until the next frame is produced.

    Attributes
    ----------
    items : dict of str to dict
        The serialized artists. `items["frame"]` has the frame's λ, caption, duration and alt text.
    is_key_frame : bool
        Whether a baseline stores an image of it.
    get_pixels : callable
        Returns an array of shape (height, width, 3 or 4).
    artists : mapping of str to Artist
        The matplotlib artists, by item name. Empty for a film.
    """

    items: Items
    is_key_frame: bool
    get_pixels: Callable[[], Pixels]
    artists: Mapping[str, Artist] = field(default_factory=dict)


@contextmanager
def open_snapshots(
    job: Job, studies: StudyCache, progress: ProgressCallback
) -> Iterator[tuple[Iterator[FrameSnapshot], Context, list[str]]]:
    """Open a job for frame-by-frame rendering.

    Parameters
    ----------
    job : Job
    studies : StudyCache
        The cache of tables and fits.
    progress : callable
        Called with the completed fraction of a sweep.

    Yields
    ------
    snapshots : iterator of FrameSnapshot
        One per frame of a sweep or beat of a film, or one for a still. Exhaust it before the block exits.
    context : Context
    unread_options : list of str
        Filled on exit with the options that the scene did not read.

    Raises
    ------
    UsageError
        On exit, if the scene ignored an explicit option.
    """
    with open_job(job, studies) as (context, code), track_options(job, context) as unread_options:
        if job.scene.kind == "film":
            yield _add_alt_text(_iter_film_snapshots(context, code), context), context, unread_options
        else:
            with draw_scene(context, code) as (page, sweep):
                yield (
                    _add_alt_text(_iter_page_snapshots(page, sweep, progress), context),
                    context,
                    unread_options,
                )


@cache
def get_library_versions(kind: str) -> dict[str, str]:
    """Return the versions of the libraries that affect the appearance of a scene of `kind`."""
    from matplotlib import ft2font

    names = ["numpy", "matplotlib", "fontpkg_fira_sans", "pylopdf_fonts_zh_cn"]
    versions = {"freetype": ft2font.__freetype_version__}
    if kind == "film":
        import cairo

        names += ["manim", "typst"]
        versions["cairo"] = cairo.cairo_version_string()
    installed = get_installed_versions()
    return dict(sorted((versions | {name: installed.get(name, "unknown") for name in names}).items()))


def _add_alt_text(snapshots: Iterator[FrameSnapshot], context: Context) -> Iterator[FrameSnapshot]:
    first = next(snapshots)
    if "alt" in context.facts:  # a film defaults to its captions, which are recorded already
        first.items["frame"]["alt"] = str(context.facts["alt"])
    yield first
    yield from snapshots


def _iter_film_snapshots(context: Context, code: SceneCode) -> Iterator[FrameSnapshot]:
    from shrinkage.films import collect_film_beats
    from shrinkage.visual.film_motion import MotionRecorder

    recorder, previous_time = MotionRecorder(), 0.0
    for beat in collect_film_beats(context, code, recorder):
        items = _serialize_beat(beat.time, beat.caption, beat.texts)
        items["frame"]["motion"] = recorder.get_samples(previous_time, beat.time)
        previous_time = beat.time
        yield FrameSnapshot(items, True, partial(np.asarray, beat.pixels))


def _serialize_beat(time: float, caption: str, texts: list[str]) -> Items:
    items: Items = {"frame": {"time": round(time, 2), "caption": caption}}
    for number, text in enumerate(texts, 1):
        # Manim's DecimalNumber reports its unrounded value, whose last digits vary between CPUs.
        is_unrounded = re.fullmatch(r"-?\d+(\.\d{10,}|(\.\d+)?e-\d\d)", text)
        items[f"text {number}"] = {"text": f"{round(float(text), 9) + 0:.6g}" if is_unrounded else text}
    return items


def _iter_page_snapshots(
    page: Page, sweep: Sweep | None, progress: ProgressCallback
) -> Iterator[FrameSnapshot]:
    renderer = BlitRenderer(page.root)
    if sweep is None:
        pixels = renderer.render_frame()
        items, artists = serialize_figure(page.root)
        yield FrameSnapshot({"frame": {}} | items, True, lambda: pixels, artists)
        return
    key_frames = set(sweep.key_frames)
    for index, repeat_count in enumerate(sweep.frame_counts):
        sweep.show(index)
        get_pixels = cache(renderer.render_frame)
        if index in key_frames or is_draw_required(page.root):
            get_pixels()
        frame = (
            {}
            if sweep.lambdas is None
            else {"lambda": LOG_TOLERANCE.serialize_values(sweep.lambdas[index])[0]}
        )
        frame |= {"caption": sweep.captions[index], "seconds": float(repeat_count / sweep.frame_rate)}
        items, artists = serialize_figure(page.root)
        yield FrameSnapshot({"frame": frame} | items, index in key_frames, get_pixels, artists)
        progress((index + 1) / len(sweep))
