"""A matplotlib figure with a physical print size."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, LogFormatterMathtext

from shrinkage.media.artist_mixin import PlainSetMixin
from shrinkage.media.frames import list_axes
from shrinkage.style.numbers import format_compact


class _PlainLogFormatter(Formatter):
    """Labels the ticks that `original` labels, with plain numbers instead of mathtext."""

    def __init__(self, original: Formatter) -> None:
        self._original = original

    def set_locs(self, locs: list[float]) -> None:
        self._original.set_locs(locs)

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._original(x, pos) and format_compact(x)


class PrintFigure(PlainSetMixin, Figure):
    """A figure in which one matplotlib point is one layout unit, regardless of the print size.

    Attributes
    ----------
    size_in_units : tuple of float
        The exact width and height. Matplotlib's own size is rounded to whole pixels.
    points_per_unit : float
        The printed length of one layout unit, in points.
    is_transparent : bool
        Whether stills omit the background. Video is always opaque.
    """

    size_in_units: tuple[float, float]
    points_per_unit = 1.0
    is_transparent = False

    @property
    def print_dpi(self) -> float:
        """The resolution in pixels per printed inch."""
        return self.dpi / self.points_per_unit

    def draw(self, renderer: RendererBase) -> None:
        self._use_plain_log_ticks()
        super().draw(renderer)

    def tight_layout(self, **kwargs: Any) -> None:
        self._use_plain_log_ticks()
        super().tight_layout(**kwargs)

    def _use_plain_log_ticks(self) -> None:
        """Replace the log formatters of a scene's own axes: a page does not parse their mathtext."""
        for axes in list_axes(self):
            for ticker in (axes.xaxis.major, axes.xaxis.minor, axes.yaxis.major, axes.yaxis.minor):
                if isinstance(ticker.formatter, LogFormatterMathtext):
                    ticker.formatter = _PlainLogFormatter(ticker.formatter)

    @contextmanager
    def apply_transparency(self) -> Iterator[None]:
        """Hide the background patch until the context exits, if `is_transparent` is set."""
        was_visible = self.patch.get_visible()
        self.patch.set_visible(was_visible and not self.is_transparent)
        try:
            yield
        finally:
            self.patch.set_visible(was_visible)

    def draw_vectors(self, renderer: RendererBase) -> None:
        """Draw the figure on a vector `renderer` whose coordinates are layout units."""
        dpi, original_inches = self.dpi, self.get_size_inches()
        exact_inches = self.size_in_units[0] / 72, self.size_in_units[1] / 72
        self.dpi = 72
        self.set_size_inches(exact_inches)
        try:
            with self.apply_transparency():
                self.draw(MixedModeRenderer(self, *exact_inches, dpi, renderer))  # type: ignore[arg-type, no-untyped-call]
        finally:
            self.dpi = dpi
            self.set_size_inches(*original_inches)
