"""Typographic number formats: U+2212 as the minus sign, ×10ⁿ for exponents, and "0" only for exact zero."""

import math
from collections.abc import Sequence

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_power_of_ten(exponent: int) -> str:
    """Format 10 with `exponent` as a superscript."""
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def fixed(value: float, decimals: int) -> str:
    """Format `value` with `decimals` decimal places, or more if a non-zero value would round to zero."""
    if value == 0:
        return "0"
    if round(value, decimals) == 0:
        return number(value, 1)
    return f"{value:.{decimals}f}".replace("-", "−")


def number(value: float, digits: int = 3) -> str:
    """Format `value` with `digits` significant digits. Below a million, all integer digits are kept."""
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -5 < int(exponent) < 6:
        return f"{value:.{max(digits - 1 - int(exponent), 0)}f}".replace("-", "−")
    return f"{mantissa}×{format_power_of_ten(int(exponent))}".replace("-", "−")


def format_compact(value: float, force_exponent: bool = False) -> str:
    """Format a number without trailing zeros.

    Parameters
    ----------
    value : float
        The number. It gets an exponent if it is nonzero and its magnitude is outside [1e-4, 1e6).
    force_exponent : bool, default=False
        Use an exponent for every nonzero `value`.

    Returns
    -------
    str
    """
    mantissa, power = f"{value:.9e}".split("e")
    if value == 0 or (-5 < int(power) < 6 and not force_exponent):
        return f"{value + 0.0:.10g}".replace("-", "−")
    mantissa = mantissa.rstrip("0").rstrip(".").replace("-", "−")
    return {"1": "", "−1": "−"}.get(mantissa, f"{mantissa}×") + format_power_of_ten(int(power))


def format_tick_labels(values: Sequence[float]) -> list[str]:
    """Format the tick `values` of one axis. If any requires an exponent, all have one."""
    force_exponent = any(not format_compact(abs(value)).isascii() for value in values)
    return [format_compact(value, force_exponent) for value in values]


def compute_decimal_places(max_magnitude: float, digits: int = 3) -> int:
    """Return the number of decimal places that shows `max_magnitude` with `digits` significant digits."""
    return max(digits - 1 - math.floor(math.log10(max_magnitude)), 0) if max_magnitude > 0 else 0


def compute_common_exponent(max_magnitude: float) -> int:
    """Return the exponent, a multiple of 3, to factor out of values up to `max_magnitude`, or 0 for none."""
    return (
        0
        if max_magnitude == 0 or 0.1 <= max_magnitude < 1e4
        else 3 * math.floor(math.log10(max_magnitude) / 3 + 1 / 3)
    )
