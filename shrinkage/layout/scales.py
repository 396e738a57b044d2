"""Axis scales: limits, ticks, and the offset and multiplier that keep tick labels short."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from shrinkage.context import Context
from shrinkage.models import Array
from shrinkage.style.numbers import (
    compute_common_exponent,
    fixed,
    format_compact,
    format_power_of_ten,
    format_tick_labels,
)
from shrinkage.text.typeset import EM

MIN_RELATIVE_RANGE = 1e-4  # (high − low) / |high|, below which tick labels are relative to an offset


@dataclass(frozen=True)
class Scale:
    """The limits, label and ticks of one axis.

    Parameters
    ----------
    low, high : float
        The limits, in data units.
    label : str
        The axis label.
    log : bool
        Whether the axis is logarithmic.
    ticks : sequence of float, or mapping of float to str, optional
        Tick values for these limits, or tick labels by value for any limits, in descending priority.
        By default, round values are selected.
    whole : bool
        Whether automatic ticks are restricted to integers.
    line : bool
        Whether to draw the axis line.
    multiplier : float, optional
        The power of ten that tick labels are divided by. By default it depends on the limits.
    """

    low: float
    high: float
    label: str = ""
    log: bool = False
    ticks: Sequence[float] | Mapping[float, str] | None = None
    whole: bool = False
    line: bool = True
    multiplier: float | None = None

    def to_fraction(self, values: ArrayLike) -> Array:
        """Map `values` from data units to axis fractions, where `low` is 0 and `high` is 1."""
        forward = np.log if self.log else np.asarray
        return np.asarray((forward(values) - forward(self.low)) / (forward(self.high) - forward(self.low)))

    def compute_offset_and_multiplier(self) -> tuple[float, float]:
        """Return the constants in: tick label = (value − offset) / multiplier."""
        extent, offset = abs(self.high - self.low), 0.0
        is_narrow = extent < MIN_RELATIVE_RANGE * abs(self.high)
        if self.multiplier or self.ticks is not None or (self.log and not is_narrow):
            return 0.0, self.multiplier or 1.0
        if is_narrow:
            # The suffix has ten significant digits.
            offset = float(f"{round((self.low + self.high) / 2, -math.ceil(math.log10(extent))):.10g}")
        magnitude = max(abs(self.low - offset), abs(self.high - offset))
        return offset, 1.0 if 0.01 <= magnitude < 1e4 else 1000.0 ** math.floor(math.log10(magnitude) / 3)

    def format_suffix(self, context: Context) -> str:
        """Return the axis label's suffix for the ticks' offset and multiplier, such as " (×10³)", or ""."""
        offset, multiplier = self.compute_offset_and_multiplier()
        sign = "−" if offset > 0 else "+"
        offset_text = f" {sign} {context.say.localize_number(format_compact(abs(offset)))}" if offset else ""
        return offset_text + (
            f" (×{format_power_of_ten(round(math.log10(multiplier)))})" if multiplier != 1 else ""
        )

    def format_values(self, context: Context, values: Sequence[float]) -> list[str]:
        """Format given tick `values`, divided by `multiplier`, without trailing zeros."""
        noise = 0 if self.log else 1e-12 * abs(self.high - self.low)
        scaled = [0 if abs(value) < noise else value / (self.multiplier or 1) for value in values]
        return [context.say.localize_number(text) for text in format_tick_labels(scaled)]

    def compute_ticks(
        self,
        context: Context,
        length: float,
        is_horizontal: bool,
        forward: Callable[[Array], Array] | None = None,
    ) -> dict[float, str]:
        """Compute the densest ticks within the limits whose labels do not overlap.

        Parameters
        ----------
        context : Context
            Supplies the number format and font metrics.
        length : float
            The axis length, in layout units.
        is_horizontal : bool
            True for an x axis.
        forward : callable, optional
            The transform of an axis that is neither linear nor logarithmic.

        Returns
        -------
        dict of float to str
            Tick labels by data value.
        """
        low, high = sorted((self.low, self.high))
        forward = forward or self.to_fraction

        def drop_overlaps(ticks: Mapping[float, str], gap: float) -> dict[float, str]:
            tolerance = 1e-9 * (low if self.log else high - low)
            values = [value for value in ticks if low - tolerance <= value <= high + tolerance]
            start, end, *positions = forward(np.array([low, high, *values])).tolist()
            sizes = [
                context.typeface.measure_width(ticks[value]) if is_horizontal else EM for value in values
            ]
            selected: list[int] = []
            for index, position in enumerate(positions):
                distances = (
                    abs((position - positions[other]) / (end - start)) * length for other in selected
                )
                if all(
                    distance >= (sizes[index] + sizes[other]) / 2 + gap
                    for distance, other in zip(distances, selected, strict=True)
                ):
                    selected.append(index)
            return {values[index]: ticks[values[index]] for index in selected}

        if isinstance(self.ticks, Mapping):
            return drop_overlaps(self.ticks, 10 if is_horizontal else 0)
        gap = 10 if is_horizontal else 4
        if self.ticks is not None:
            ticks = dict(zip(self.ticks, self.format_values(context, self.ticks), strict=True))
            return drop_overlaps(ticks, gap)
        offset, multiplier = self.compute_offset_and_multiplier()
        limits = (low - offset) / multiplier, (high - offset) / multiplier
        is_log = self.log and not offset
        for max_count in range(min(max(int(length / (56 if is_horizontal else 27)) + 1, 3), 8), 1, -1):
            values = compute_tick_values(*limits, max_count, is_log, self.whole and multiplier == 1)
            # A label has ten significant digits, and must not be rounded to another position.
            values = [
                value
                for value in values
                if abs(float(f"{value:.10g}") - value) < 1e-4 * (limits[1] - limits[0])
            ]
            ticks = {
                offset + multiplier * value: context.say.localize_number(text)
                for value, text in zip(values, _format_ticks(values, is_log), strict=True)
            }
            if len(selected := drop_overlaps(ticks, gap)) == len(ticks):
                break
        return selected

    def compute_minor_ticks(self) -> list[float]:
        """Return 1 to 9 times each power of ten on a log axis, or only the powers beyond seven decades."""
        if not self.log or (self.ticks is not None and len(self.ticks) == 0):
            return []
        low, high = sorted((self.low, self.high))
        return _locate_log_ticks(low, high, range(1, 10) if high / low <= 1e7 else (1,))


def _locate_log_ticks(low: float, high: float, multiples: Sequence[int]) -> list[float]:
    values = LogLocator(subs=multiples, numticks=1000).tick_values(low, high)
    return [float(value) for value in values if low * (1 - 1e-12) <= value <= high * (1 + 1e-12)]


def compute_tick_values(
    low: float, high: float, max_count: int, log: bool = False, integer: bool = False
) -> list[float]:
    """Select round values between two limits with matplotlib's locators.

    Parameters
    ----------
    low, high : float
        The limits, with ``low < high``.
    max_count : int
        Maximum number of values. It is exceeded if a larger step would give fewer than two.
    log : bool, default=False
        Use powers of ten, subdivided or linear if the range contains fewer than three.
    integer : bool, default=False
        Use a step of at least 1, if the range contains two integers.

    Returns
    -------
    list of float
    """
    for multiples in ((1,), (1, 3), (1, 2, 5)) if log else ():
        if len(values := _locate_log_ticks(low, high, multiples)) >= 3:
            return values[:: math.ceil(len(values) / max_count)]
    tolerance = 1e-10 * (high - low)
    for bin_count in range(max_count + 1, 0, -1):
        candidates = MaxNLocator(bin_count, steps=[1, 2, 5, 10], integer=integer).tick_values(low, high)
        values = [float(value) for value in candidates if low - tolerance <= value <= high + tolerance]
        if len(values) <= max_count:
            break
    return [0.0 if abs(value) < tolerance else value for value in values]


def _format_ticks(values: Sequence[float], is_log: bool) -> list[str]:
    """Format `values`, on a linear axis with a common number of decimals unless they need an exponent."""
    texts = format_tick_labels(values)
    if is_log or not "".join(texts).replace("−", "").isascii():
        return texts
    decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
    return [fixed(value, decimals) for value in values]


def span(values: ArrayLike, label: str = "", *, zero: bool = False, pad: float = 0.06) -> Scale:
    """Create a linear scale that covers `values`.

    Parameters
    ----------
    values : array-like
        Data values, of any shape.
    label : str
        The axis label.
    zero : bool
        Whether the range must include 0.
    pad : float
        The margin at each end, as a fraction of the range.

    Returns
    -------
    Scale
    """
    low, high = float(np.min(values)), float(np.max(values))
    if zero:
        low, high = min(low, 0), max(high, 0)
    is_degenerate = high - low <= 1e-13 * abs(high)
    margin = (0.1 * abs(high) or 1) if is_degenerate else pad * (high - low)
    return Scale(low - margin, high + margin, label)


def log_span(values: ArrayLike, label: str = "", *, pad: float = 0.015) -> Scale:
    """Create a logarithmic scale that covers `values`.

    Parameters
    ----------
    values : array-like
        Positive data values, of any shape.
    label : str
        The axis label.
    pad : float
        The margin at each end, as a fraction of the logarithmic range.

    Returns
    -------
    Scale
    """
    log_scale = span(np.log(values), pad=pad)
    return Scale(math.exp(log_scale.low), math.exp(log_scale.high), label, log=True)


def lambda_scale(context: Context, lambdas: ArrayLike) -> Scale:
    """Create a logarithmic scale labelled as the penalty λ.

    Parameters
    ----------
    context : Context
        Supplies the language of the label.
    lambdas : array-like
        The positive λ values to cover.

    Returns
    -------
    Scale
    """
    return log_span(lambdas, context.say("common.lambda_axis"))


def axis_unit(*values: ArrayLike) -> tuple[float, str]:
    """Select a power of ten that keeps the labels of `values` short.

    Parameters
    ----------
    *values : array-like
        The values that share an axis.

    Returns
    -------
    multiplier : float
        The power of ten to divide the values by.
    suffix : str
        The matching suffix for the axis label, such as " (×10³)"; empty if `multiplier` is 1.
    """
    exponent = compute_common_exponent(max(float(np.abs(array).max()) for array in values))
    return 10.0**exponent, f" (×{format_power_of_ten(exponent)})" if exponent else ""
