"""Parse and validate a picture's size: pixels, a physical ("true") size, or the narrow layout."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from shrinkage.settings.definition import parse_float, parse_int
from shrinkage.settings.validation import create_option_error

POINTS_PER_UNIT = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4}
DEFAULT_TEXT_SIZE = 9.0
TEXT_SIZE_RANGE = (4, 72)
PIXEL_TEXT_SIZE_RANGE = (5, 16)  # narrower, since a size in pixels has a fixed layout width
DEFAULT_DPI = 300
NARROW_PIXELS = (1140, 1520)  # 3 pixels per layout unit; the layout then sets the height
MIN_LONG_SIDE, MIN_SHORT_SIDE = 320, 180
MAX_LONG_SIDE, MAX_PIXEL_COUNT = 7680, 7680 * 4320
MAX_ASPECT_RATIO, MAX_COMPOSITE_ASPECT_RATIO = 2.4, 4.0  # of one scene, and of a target A+B
MAX_SIDE_MILLIMETERS = 1200
MIN_SIZE_IN_EMS = (20, 13)  # width and height, in multiples of the text size


@dataclass(frozen=True)
class SizeSpec:
    """A parsed --size. If `points` is set, it determines the size and `pixels` is unused."""

    pixels: tuple[int, int] = NARROW_PIXELS
    points: tuple[float, float] | None = None
    narrow: bool = False

    @property
    def default_dpi(self) -> int:
        """DEFAULT_DPI, or less where that would exceed the pixel limits."""
        width, height = (max(side / 72, 1) for side in self.points or (0, 0))
        max_dpi = min(MAX_LONG_SIDE / max(width, height), (MAX_PIXEL_COUNT / (width * height)) ** 0.5)
        return min(DEFAULT_DPI, int(max_dpi - 0.1))

    def to_pixels(self, dpi: int) -> tuple[int, int]:
        """Return (width, height) in pixels at `dpi`."""
        if self.points is None:
            return self.pixels
        width, height = self.points
        return round(width / 72 * dpi), round(height / 72 * dpi)


def parse_size(value: str | Iterable[int]) -> SizeSpec:
    """Parse "1280x720", "120x75mm", "narrow" or a (width, height) pair. Raise ValueError otherwise."""
    if not isinstance(value, str):
        width, height = value
        return SizeSpec((parse_int(width), parse_int(height)))
    if value.strip().lower() == "narrow":
        return SizeSpec(narrow=True)
    side_pattern = r"\s*([\d.]+)\s*(pt|in|cm|mm|px)?\s*"
    match = re.fullmatch(f"{side_pattern}[x×]{side_pattern}", value.lower())
    if not match:
        raise ValueError
    width_text, width_unit, height_text, height_unit = match.groups()
    units = width_unit or height_unit, height_unit
    if {*units} <= {None, "px"}:
        return SizeSpec((parse_int(width_text), parse_int(height_text)))
    if not {*units} <= POINTS_PER_UNIT.keys():
        raise ValueError
    width_scale, height_scale = (POINTS_PER_UNIT[unit] for unit in units)
    return SizeSpec(points=(parse_float(width_text) * width_scale, parse_float(height_text) * height_scale))


def check_pixel_size(pixels: tuple[int, int]) -> None:
    """Raise OptionValueError if `pixels`, as (width, height), is outside the limits."""
    if not _is_within_pixel_limits(pixels):
        raise create_option_error("size", f"must be from 320x180 to 7680x4320, not {pixels[0]}x{pixels[1]}.")
    check_aspect_ratio(pixels)


def check_true_size(points: tuple[float, float], pixels: tuple[int, int], text_size: float) -> None:
    """Raise OptionValueError if a physical size is outside the limits.

    Parameters
    ----------
    points : tuple of float
        Width and height, in points.
    pixels : tuple of int
        The same size at the requested --dpi.
    text_size : float
        The size of body text, in points.
    """
    millimeter = POINTS_PER_UNIT["mm"]
    size_text = f"{points[0] / millimeter:.4g}x{points[1] / millimeter:.4g}mm"
    if max(points) > MAX_SIDE_MILLIMETERS * millimeter:
        raise create_option_error(
            "size", f"can be at most {MAX_SIDE_MILLIMETERS} mm a side, not {size_text}."
        )
    if min(points) > 0:  # checked first, since no text size can fix it
        check_aspect_ratio(points)
    min_points = [ems * text_size for ems in MIN_SIZE_IN_EMS]
    if points[0] < min_points[0] or points[1] < min_points[1]:
        min_width, min_height = (int(side / millimeter) + 1 for side in min_points)
        is_strip = max(points) > MAX_ASPECT_RATIO * min(points)
        hint = f" Except in a target A+B, one side can also be at most {MAX_ASPECT_RATIO} times the other."
        raise create_option_error(
            "size",
            f"{size_text} is too small for {text_size:g} pt text. "
            f"Use at least {min_width}x{min_height}mm, or a smaller --text-size.{hint if is_strip else ''}",
        )
    if not _is_within_pixel_limits(pixels):
        raise create_option_error(
            "dpi",
            f"converts {size_text} to {pixels[0]}x{pixels[1]} pixels, outside the range from 320x180 to "
            "7680x4320. Use another --dpi.",
        )


def _is_within_pixel_limits(pixels: tuple[int, int]) -> bool:
    short, long = sorted(pixels)
    return (
        short >= MIN_SHORT_SIDE and MIN_LONG_SIDE <= long <= MAX_LONG_SIDE and short * long <= MAX_PIXEL_COUNT
    )


def check_aspect_ratio(size: tuple[float, float], limit: float = MAX_COMPOSITE_ASPECT_RATIO) -> None:
    """Raise OptionValueError if one side of `size` is more than `limit` times the other."""
    if max(size) > limit * min(size) * (1 + 1e-9):  # a conversion of units may round upwards
        raise create_option_error(
            "size",
            f"is too narrow: its aspect ratio is {max(size) / min(size):.3g}, but one side can be at most "
            f"{MAX_ASPECT_RATIO} times the other, or {MAX_COMPOSITE_ASPECT_RATIO:g} times for a target A+B.",
        )
