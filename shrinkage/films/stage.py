"""The Manim scene of a film: its title, captions, key frames and poster."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from manim import Mobject, Scene, VMobject, config, linear

from shrinkage.context import Context
from shrinkage.films.animations import Appear, Vanish, Vary
from shrinkage.films.beats import FRAME_RATE, Beat, Cue, Pixels
from shrinkage.films.captions import CAPTION_SIZE, compute_reading_time, wrap_caption
from shrinkage.films.film_renderer import FilmRenderer
from shrinkage.films.film_text import FilmText
from shrinkage.films.shapes import PT
from shrinkage.films.stage_base import StageBase
from shrinkage.layout.box import Box
from shrinkage.layout.page_size import MIN_LANDSCAPE_ASPECT
from shrinkage.text.text_block import compute_text_height

MARGIN, TITLE_SIZE = 16 * PT, 20
CAPTION_FADE_TIME = 0.2
# Attributes in which Manim's Text, MathTypst, MathTex and DecimalNumber store their source.
_SOURCE_ATTRIBUTES = "original_text", "text", "typst_code", "tex_string", "number"


class Stage(StageBase, Scene):
    """The argument of `film(stage)`: a `manim.Scene` with the data, fits, theme and language.

    Positions are in Manim's scene units, from the center of the frame. Font sizes and line widths are in
    points; one point is `PT` scene units. A role is the name of a theme color, such as "lasso" or "ink".

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    film : callable
        The film function, which `render` calls with this stage.

    Attributes
    ----------
    free : Box
        The region above the captions and below the title, in scene units.
    table, study, theme, say, settings, describe
        As on a `Page`. Without a call to `describe`, the alt text is the concatenated captions.
    context : Context
        Replaces the page in calls to the text functions of `shrinkage.kit`.
    """

    def __init__(self, context: Context, film: Callable[["Stage"], None]) -> None:
        self.film_renderer = FilmRenderer()
        Scene.__init__(self, renderer=self.film_renderer)
        right, top = config.frame_width / 2, config.frame_height / 2
        StageBase.__init__(self, context, Box(MARGIN - right, 6 * PT - top, right - MARGIN, top - 12 * PT))
        self._film, self._typeface = film, context.typeface
        self._max_caption_lines = 2 if right / top >= MIN_LANDSCAPE_ASPECT else 3
        self._caption_box = self.free.take_bottom((self._max_caption_lines * 1.25 * CAPTION_SIZE + 4) * PT)
        self.free.take_bottom(4 * PT)
        self.caption_top_fraction = (top - self._caption_box.top) / (2 * top)  # of the height, from the top
        self.title_text = ""
        self.cues: list[Cue] = []
        self.on_beat: Callable[[Beat], None] | None = None
        self._caption: tuple[FilmText, str, float] | None = None  # mobject, text and start time
        self._poster: Pixels | None = None
        self._last_beat_frame = -1

    def construct(self) -> None:
        """Run the film function, then record the last cue, the last key frame and the default poster."""
        self._film(self)
        if not self.film_renderer.frame_count and not self._caption:
            self.wait()
        self._finish_caption()
        if self._last_beat_frame != self.film_renderer.frame_count:
            self.beat()
        if self._poster is None:
            self.poster()

    def get_time_progression(self, run_time: float, *_: Any, **__: Any) -> Any:
        """Yield the frame times without Manim's progress bar, whose lock would leak from a worker process."""
        times = [run_time] if self.film_renderer.skip_animations else np.arange(0, run_time, 1 / FRAME_RATE)
        return (float(time) for time in times)

    def get_moving_and_static_mobjects(self, *_: Any) -> tuple[list[Mobject], list[Mobject]]:
        """Return two empty lists, because the camera detects modified mobjects itself."""
        return [], []

    def title(self, text: str) -> FilmText:
        """Add a title at the top of the frame, and remove its strip from `free`.

        Parameters
        ----------
        text : str
            Literal text. `--title` overrides it, and `--no-title` hides it.

        Returns
        -------
        FilmText
            The title, which can be passed to `Vanish`.
        """
        self.title_text = self.settings.title if isinstance(self.settings.title, str) else text
        text = self._typeface.shorten_text(
            self.title_text, self.free.width / PT, TITLE_SIZE, bold=True, lines=2
        )
        height = compute_text_height(text, TITLE_SIZE) * PT
        anchor = self.free.left, self.free.top - height / 2 - 4 * PT
        label = self.text(text, at=anchor, size=TITLE_SIZE, align="left", bold=True)
        if self.settings.title is False:
            return label.set_opacity(0)
        self.free.take_top(height + 14 * PT)
        self.add(label)
        return label

    def caption(self, text: str, *leaving: VMobject) -> None:
        """Wait for the reading time of the current caption, then replace it.

        The reading time is 0.5 s plus 1 s per 19 characters or 8 Chinese characters, and at least 2 s.

        Parameters
        ----------
        text : str
            Literal text, which is also written to the WebVTT file. "" displays no caption.
        *leaving : manim.VMobject
            Mobjects to fade out with the current caption.

        Raises
        ------
        UsageError
            If `text` needs more than two lines, or three in a square or portrait frame.
        """
        self._finish_caption()
        if self._caption or leaving:
            previous = [self._caption[0]] if self._caption else []
            self.play(Vanish(*previous, *leaving, run_time=CAPTION_FADE_TIME * (2 if leaving else 1)))
        self._caption = None
        if text := " ".join(text.split()):
            box = self._caption_box
            wrapped, size = wrap_caption(self._typeface, text, box.width / PT, self._max_caption_lines)
            label = self.text(wrapped, at=box.centre, size=size).set_z_index(100)
            self._caption = label, text, self.time
            self.play(Appear(label, run_time=CAPTION_FADE_TIME))

    def carry(
        self,
        show: Callable[[float], None],
        leaving: Sequence[VMobject],
        coming: Sequence[VMobject],
        seconds: float,
    ) -> None:
        """Play a transition between two segments.

        Parameters
        ----------
        show : callable
            Called in every frame with a progress that increases linearly from 0 to 1.
        leaving : sequence of manim.VMobject
            Mobjects to fade out in the first half.
        coming : sequence of manim.VMobject
            Mobjects to fade in during the second half.
        seconds : float
            Total duration.
        """
        self.play(Vary(show, 0, 0.5, rate_func=linear), Vanish(*leaving), run_time=seconds / 2)
        self.play(Vary(show, 0.5, 1, rate_func=linear), Appear(*coming), run_time=seconds / 2)

    def beat(self) -> None:
        """Add one frame, and mark it as a key frame for visual tests and slides. Each caption ends in one."""
        self.wait(1 / FRAME_RATE, frozen_frame=True)
        self._last_beat_frame = self.film_renderer.frame_count
        if self.on_beat:
            texts = self.get_visible_texts()
            self.on_beat(
                Beat(
                    time=(self.film_renderer.frame_count - 1) / FRAME_RATE,
                    caption=self._caption[1] if self._caption else "",
                    pixels=self.film_renderer.capture_frame(self).copy(),
                    texts=[text for text, _ in texts],
                    boxes=[box for _, box in texts],
                )
            )

    def poster(self) -> None:
        """Use the current frame as the poster, instead of the last frame."""
        # Cairo's antialiasing depends on the clip region. A full repaint makes the poster independent of
        # whether the previous frames were rasterized.
        self.film_renderer.camera.invalidate_frame()
        self._poster = self.film_renderer.capture_frame(self).copy()

    @property
    def poster_pixels(self) -> Pixels:
        """The RGBA poster, which is available after `render`."""
        assert self._poster is not None
        return self._poster

    def get_visible_texts(self) -> list[tuple[str, tuple[float, ...]]]:
        """Return each visible text with its pixel bounds (left, top, right, bottom)."""

        def iter_texts(mobject: Mobject) -> Iterator[tuple[str, tuple[float, ...]]]:
            source = next((vars(mobject)[name] for name in _SOURCE_ATTRIBUTES if name in vars(mobject)), None)
            if source is None:
                for child in mobject.submobjects:
                    yield from iter_texts(child)
                return
            family = mobject.family_members_with_points()
            glyphs = [item for item in family if isinstance(item, VMobject) and item.get_fill_opacity() > 0]
            if glyphs:
                bounds = np.array([self.film_renderer.camera.compute_bounds(glyph) for glyph in glyphs])
                yield str(source), (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())

        return [text for mobject in self.mobjects for text in iter_texts(mobject)]

    def _finish_caption(self) -> None:
        if self._caption:
            _, text, start = self._caption
            if (remaining_time := start + compute_reading_time(text) - self.time) > 1 / FRAME_RATE:
                self.wait(remaining_time)
            self.beat()
            self.cues.append(Cue(round(start, 3), round(self.time, 3), text))
