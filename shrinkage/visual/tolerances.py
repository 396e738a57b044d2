"""Serialize numbers and colors for a baseline, and compare them within tolerances.

Stored numbers are rounded. Each tolerance exceeds the rounding step, so floating-point noise at a
rounding boundary never causes a mismatch.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_MAX_LIST_LENGTH, _BLOCK_COUNT = 128, 8
_COLOR_TOLERANCE = 3  # of 255: floating-point noise can select the adjacent colormap entry


@dataclass(frozen=True)
class Tolerance:
    """The maximum difference between two values that compare as equal.

    Attributes
    ----------
    limit : float
        An absolute difference, or a relative one if `is_relative`.
    is_relative : bool
        True for values on a log scale.
    """

    limit: float
    is_relative: bool = False

    def serialize_values(self, values: ArrayLike) -> Any:
        """Return `values` as a flat, rounded list (None if non-finite), or a summary if over 128."""
        flat = np.asarray(values, float).ravel()
        return self._round_values(flat) if len(flat) <= _MAX_LIST_LENGTH else self._summarize_values(flat)

    def is_close(self, old: Any, new: Any) -> bool:
        """Return whether the serialized values `old` and `new` are equal within this tolerance."""
        if old == new:
            return True
        match old, new:
            case int() | float(), int() | float():
                return bool(abs(old - new) <= self.limit * (abs(new) if self.is_relative else 1))
            case list(), list():
                return len(old) == len(new) and all(map(self.is_close, old, new))
            case {"count": count}, dict():
                return (
                    count == new["count"]
                    and self.is_close(old["range"], new["range"])
                    and Tolerance(self.limit).is_close(old["sums"], new["sums"])
                )
        return False

    def _round_values(self, values: np.ndarray) -> list[float | None]:
        decimals = -math.floor(math.log10(self.limit / 1.5))
        if self.is_relative:
            return [
                float(f"{value:.{decimals}e}") if math.isfinite(value) else None for value in values.tolist()
            ]
        rounded = (
            int(value) if value.is_integer() else value for value in np.round(values, decimals).tolist()
        )
        return [value if math.isfinite(value) else None for value in rounded]

    def _summarize_values(self, values: np.ndarray) -> dict[str, Any]:
        is_valid = np.isfinite(values) & (values > 0 if self.is_relative else True)
        valid = values[is_valid]
        bounds = np.array([valid.min(), valid.max()] if len(valid) else [])
        terms = np.zeros(len(values))
        # Subtract the minimum, so that a large offset does not cost the sums their precision.
        terms[is_valid] = np.log(valid / bounds[:1]) if self.is_relative else valid - bounds[:1]
        # Weights are at least 1, which detects one changed value, and distinct, which detects a swap.
        terms *= 1 + np.arange(len(values)) * 0.6180339887 % 1
        sums = np.add.reduceat(terms, np.arange(_BLOCK_COUNT) * len(values) // _BLOCK_COUNT)
        return {
            "count": len(valid),
            "range": self._round_values(bounds),
            "sums": Tolerance(self.limit)._round_values(sums),
        }


POSITION_TOLERANCE = Tolerance(0.3)  # page coordinates, in points
STYLE_TOLERANCE = Tolerance(0.02)  # widths, sizes, angles and seconds
LOG_TOLERANCE = Tolerance(2e-4, is_relative=True)
CHANNEL_TOLERANCE = Tolerance(2 * _COLOR_TOLERANCE)


def get_axis_tolerance(low: float, high: float, is_log: bool) -> Tolerance:
    """Return the tolerance on an axis from `low` to `high`. If linear, it is about a third of a pixel."""
    return LOG_TOLERANCE if is_log else Tolerance(abs(high - low) / 3000 or 1)


@lru_cache(1024)
def format_hex_color(rgba: tuple[float, ...]) -> str:
    """Return `rgba`, with channels in [0, 1], as `#rrggbb`, or as `#rrggbbaa` if it is translucent."""
    return "#" + bytes(round(255 * channel) for channel in rgba[: 3 if rgba[3] == 1 else 4]).hex()


def serialize_colors(rgba: ArrayLike) -> Any:
    """Serialize RGBA colors for a baseline.

    Parameters
    ----------
    rgba : array-like of shape (4,) or (n_colors, 4)
        Channels in [0, 1].

    Returns
    -------
    str, list, dict or None
        One hex string if all colors are equal, None if all are transparent, else a list or a summary.
    """
    rows = np.asarray(rgba, float).reshape(-1, 4)
    if not rows[:, 3].any():
        return None
    if len(rows) == 1 or (rows == rows[0]).all():
        return format_hex_color(tuple(rows[0].tolist()))
    if len(rows) > _MAX_LIST_LENGTH // 4:
        return CHANNEL_TOLERANCE.serialize_values(255 * rows)
    return [format_hex_color(tuple(row)) for row in rows.tolist()]


def is_color_close(old: Any, new: Any) -> bool:
    """Return whether `old` and `new`, as returned by `serialize_colors`, are equal within tolerance."""
    match old, new:
        case str(), str():
            channels = (bytes.fromhex(color[1:].ljust(8, "f")) for color in (old, new))
            return all(
                abs(first - second) <= _COLOR_TOLERANCE for first, second in zip(*channels, strict=True)
            )
        case list(), list():
            return len(old) == len(new) and all(map(is_color_close, old, new))
    return CHANNEL_TOLERANCE.is_close(old, new)
