"""The matplotlib axes of a panel: locators and formatters from a `Scale`, and text drawn as `Label`."""

# Matplotlib's private methods have no type annotations.
# mypy: allow-untyped-calls, disable-error-code="misc, attr-defined"

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick, XAxis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from matplotlib.ticker import Formatter, Locator, LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from shrinkage.kit.label import Label
from shrinkage.kit.page import Page
from shrinkage.layout.scales import Scale
from shrinkage.media.artist_mixin import PlainSetMixin
from shrinkage.style.numbers import format_compact

DEFAULT_LOG_RANGE = 1000  # high / low, if a log scale is set and no data is positive


class ScaleLocator(Locator):
    """The ticks of a `Scale`, recomputed for the current limits.

    Parameters
    ----------
    page : Page
        Provides the number format and the font metrics.
    scale : Scale
        The initial state of the axis.

    Attributes
    ----------
    length : float
        The axis length in layout units, which `PanelLayout` sets.
    """

    axis: Axis

    def __init__(self, page: Page, scale: Scale) -> None:
        self.page, self.scale, self.length = page, scale, 200.0
        self._cache: tuple[Any, dict[float, str]] = None, {}

    def get_scale(self) -> Scale:
        """Return `scale` with the current limits and type of the axis."""
        low, high = self.axis.get_view_interval().tolist()
        scale = replace(self.scale, low=low, high=high, log=self.axis.get_scale() == "log")
        is_initial = (low, high, scale.log) == (self.scale.low, self.scale.high, self.scale.log)
        # Tick values were selected for the initial limits, but named ticks are valid for any.
        has_values = not isinstance(scale.ticks, Mapping | None) and len(scale.ticks) > 0
        return replace(scale, ticks=None) if has_values and not is_initial else scale

    def get_ticks(self) -> dict[float, str]:
        """Return the tick labels by data value."""
        key = self.axis.get_view_interval().tolist(), self.axis.get_transform(), self.length, self.scale
        if key != self._cache[0]:
            is_horizontal, forward = isinstance(self.axis, XAxis), self.axis.get_transform().transform
            self._cache = key, self.get_scale().compute_ticks(self.page, self.length, is_horizontal, forward)
        return self._cache[1]

    def __call__(self) -> Sequence[float]:
        return list(self.get_ticks())

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if self.axis.get_scale() != "log":
            return super().nonsingular(v0, v1)
        locator = LogLocator()
        locator.set_axis(self.axis)
        return locator.nonsingular(v0, v1)


class _MinorLogLocator(Locator):
    def __init__(self, major: ScaleLocator) -> None:
        self._major = major

    def __call__(self) -> Sequence[float]:
        return self._major.get_scale().compute_minor_ticks()


class ScaleFormatter(Formatter):
    """Labels the ticks of a `ScaleLocator`, or those of any other locator as plain numbers."""

    axis: Axis

    def __init__(self, locator: ScaleLocator) -> None:
        self._locator = locator

    def get_scale(self) -> Scale:
        """Return the scale that the current tick labels follow."""
        scale = self._locator.get_scale()
        return scale if self.axis.get_major_locator() is self._locator else replace(scale, ticks=())

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        if self.axis.get_major_locator() is self._locator:
            labels = [self._locator.get_ticks()[value] for value in values]
        else:
            labels = self.get_scale().format_values(self._locator.page, values)
        return labels if isinstance(self.axis, PanelAxis) else [*map(escape_math, labels)]

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._locator.page.say.localize_number(format_compact(x))

    def get_offset(self) -> str:
        """Return the power of ten of a fixed `multiplier`, which the caller's axes display in a corner."""
        return self.get_scale().format_suffix(self._locator.page).strip(" ()")


def escape_math(text: str) -> str:
    """Escape `text` for a `matplotlib.text.Text` that is created with the current rcParams."""
    return text.replace("$", r"\$") if rcParams["text.parse_math"] else text


def set_scale_ticks(axis: Axis, locator: ScaleLocator) -> None:
    """Make `axis` use `locator`, unless its type of scale needs matplotlib's locator for automatic ticks."""
    if axis.get_scale() in ("linear", "log") or isinstance(locator.scale.ticks, Mapping):
        axis.set_major_locator(locator)
    axis.set_major_formatter(ScaleFormatter(locator))
    axis.set_minor_formatter(NullFormatter())
    if axis.get_scale() == "log":
        axis.set_minor_locator(_MinorLogLocator(locator))


class _TickLabel(Label):
    """Text that matplotlib creates and positions. It is drawn as a `Label` if that supports its style."""

    _family: list[str]

    @classmethod
    def convert(cls, text: Any, page: Page) -> None:
        # Matplotlib has no hook for the class of an axis' texts, and a copy would double their cost.
        text.__class__, text._family = cls, text.get_fontfamily()
        text.typeface, text.points_per_unit = page.typeface, page.points_per_unit
        text.set_parse_math(False)
        text.set_usetex(False)

    @property
    def _is_plain(self) -> bool:
        return (
            (self.get_fontfamily(), self.get_fontstyle()) == (self._family, "normal")
            and not (self.get_parse_math() or self.get_usetex() or self.get_bbox_patch())
            and (not self.get_rotation() or self.get_rotation_mode() == "anchor")
        )

    def get_window_extent(self, renderer: RendererBase | None = None, dpi: float | None = None) -> Bbox:
        return (Label if self._is_plain else Text).get_window_extent(self, renderer, dpi)

    def draw(self, renderer: RendererBase) -> None:
        (Label if self._is_plain else Text).draw(self, renderer)


class AxisLabel(_TickLabel):
    """An axis label. `name` is the text that was set, and `show_text` sets the text that is displayed."""

    name = ""

    def set_text(self, s: Any) -> None:
        if (name := "" if s is None else str(s)) != self.name:
            self.name = name
            self.show_text(name)

    def show_text(self, text: str) -> None:
        """Display `text`, such as `name` with line breaks and a power of ten."""
        super().set_text(text)


class PanelAxis(PlainSetMixin, Axis):
    """An axis that creates few `Tick` objects, since each costs about a millisecond."""

    axes: "PanelAxes"
    label: AxisLabel
    scale_locator: ScaleLocator | None = None  # None during the construction of the axes

    def set_scale_locator(self, locator: ScaleLocator) -> None:
        """Complete the construction: install `locator`, and start to create ticks."""
        self.scale_locator = locator
        AxisLabel.convert(self.label, locator.page)
        self._autolabelpos = False
        self.offsetText = _HiddenText(np.nan, np.nan)
        self.offsetText.set_figure(self.axes.figure)
        self.reset_ticks()
        set_scale_ticks(self, locator)

    def reset_ticks(self) -> None:
        if self.scale_locator:
            super().reset_ticks()
        else:  # Axes.__init__ would create and discard the first ticks several times
            self.majorTicks, self.minorTicks = [], []

    def format_suffix(self) -> str:
        """Return the label's suffix for the offset and the multiplier of the ticks."""
        formatter = self.get_major_formatter()
        if self.axes in getattr(self.axes._sharex, "child_axes", ()):  # its parent has the label
            return ""
        if self.scale_locator and isinstance(formatter, ScaleFormatter):
            return formatter.get_scale().format_suffix(self.scale_locator.page)
        return f" ({offset})" if (offset := formatter.get_offset()) else ""

    def _get_tick(self, major: bool) -> Tick:
        tick: Tick = super()._get_tick(major)
        if self.scale_locator:
            for text in (tick.label1, tick.label2):
                _TickLabel.convert(text, self.scale_locator.page)
        return tick

    def _set_scale(self, value: Any, **kwargs: Any) -> None:
        super()._set_scale(value, **kwargs)
        if self.scale_locator:
            set_scale_ticks(self, self.scale_locator)

    def _set_axes_scale(self, value: Any, **kwargs: Any) -> None:
        super()._set_axes_scale(value, **kwargs)
        start, end = self.get_view_interval()
        if self.get_scale() == "log" and min(start, end) <= 0:  # matplotlib fixes only autoscaled limits
            self.axes.relim()
            high = max(start, end) if max(start, end) > 0 else 1.0
            low = self.get_minpos() / 1.2 if self.get_minpos() < high else high / DEFAULT_LOG_RANGE
            self._set_lim(*((low, high) if start < end else (high, low)), auto=False)

    def get_minor_ticks(self, numticks: int | None = None) -> list[Tick]:
        is_unlabelled = isinstance(self.get_minor_formatter(), NullFormatter)
        return self.minorTicks[:1] if is_unlabelled else super().get_minor_ticks(numticks)

    def _update_ticks(self) -> list[Tick]:
        """Position the ticks. One `Tick` draws the marks and grid lines of all unlabelled minor ticks."""
        ticks: list[Tick] = super()._update_ticks()
        if not isinstance(self.get_minor_formatter(), NullFormatter):
            return ticks
        minor, (low, high) = self.minorTicks[0], sorted(self.get_view_interval())
        values = [value for value in self.get_minor_locator()() if low <= value <= high]
        minor.set_visible(bool(values))
        if values:
            minor.update_position(values[0])
            order = 1 if isinstance(self, XAxis) else -1
            minor.tick1line.set_data(*(values, [0])[::order])
            minor.tick2line.set_data(*(values, [1])[::order])
            minor.gridline.set_data(*(np.repeat(values, 3), [0, 1, np.nan] * len(values))[::order])
        return [minor] * bool(values) + [tick for tick in ticks if tick is not minor]


class _HiddenText(PlainSetMixin, Text):
    """Replaces the offset text, which `PanelAxis.format_suffix` appends to the label instead."""

    def set_text(self, s: Any) -> None:
        pass


class _PanelXAxis(PanelAxis, XAxis):
    pass


class _PanelYAxis(PanelAxis, YAxis):
    pass


class PanelAxes(PlainSetMixin, Axes):
    """The axes that `panel` creates."""

    xaxis: _PanelXAxis
    yaxis: _PanelYAxis

    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _PanelXAxis(self, clear=False), _PanelYAxis(self, clear=False)
        for side, spine in self.spines.items():
            spine.register_axis(self.xaxis if side in ("bottom", "top") else self.yaxis)

    def get_xlabel(self) -> str:
        return self.xaxis.label.name

    def get_ylabel(self) -> str:
        return self.yaxis.label.name
