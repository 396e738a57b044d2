"""Override Manim's global configuration while a film renders, and restore it afterward."""

import configparser
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files

import manim
import numpy as np

from shrinkage.context import Context
from shrinkage.films.beats import FRAME_RATE
from shrinkage.films.loading import preserve_logging
from shrinkage.films.shapes import PT
from shrinkage.films.stage import Stage
from shrinkage.layout.page_size import compute_page_width
from shrinkage.settings.sizes import DEFAULT_TEXT_SIZE

MAX_TEXT_SIZE = 10.5  # the layouts of the built-in films overflow above this --text-size
PORTRAIT_FRAME_WIDTH = 560


@contextmanager
def open_stage(
    context: Context, film: Callable[[Stage], None], page_width: float | None = None
) -> Iterator[Stage]:
    """Configure Manim for one film, and restore its configuration, the loggers and the RNG states on exit.

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    film : callable
        The film function.
    page_width : float, optional
        Overrides the frame width, in layout units.

    Yields
    ------
    Stage
        A stage whose `render` method runs `film`.
    """
    width, height = context.size
    text_size = context.settings.text_size or DEFAULT_TEXT_SIZE
    if text_size > MAX_TEXT_SIZE:
        context.scene_notices.append(
            f"--text-size {text_size:g} exceeds the maximum for films, so {MAX_TEXT_SIZE:g} is used."
        )
        text_size = MAX_TEXT_SIZE
    frame_width = PT * (page_width or compute_page_width(width / height, text_size, PORTRAIT_FRAME_WIDTH))
    defaults = configparser.ConfigParser()
    defaults.read_string(files("manim").joinpath("_config/default.cfg").read_text(encoding="utf-8"))
    python_state, numpy_state = random.getstate(), np.random.get_state()  # a Scene seeds both
    with (
        tempfile.TemporaryDirectory(prefix="shrinkage-") as media_dir,
        preserve_logging(),
        manim.tempconfig({}),
    ):
        manim.config.digest_parser(defaults)  # discards values from manim.cfg and from the caller
        manim.config.update(
            {
                "verbosity": "CRITICAL",
                "progress_bar": "none",
                "dry_run": True,
                "disable_caching": True,
                "media_dir": media_dir,
                "seed": 0,
                "pixel_width": width,
                "pixel_height": height,
                "frame_width": frame_width,
                "frame_height": frame_width * height / width,
                "frame_rate": FRAME_RATE,
                "background_color": context.theme.background,
            }
        )
        try:
            yield Stage(context, film)
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
