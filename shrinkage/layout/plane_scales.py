"""Scales and axis labels for the plane of two coefficients."""

from collections.abc import Sequence
from dataclasses import replace

from shrinkage.context import Context
from shrinkage.layout.axes import lay_out_axes
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale, span
from shrinkage.models import Array

MAX_SYMBOL_WIDTH, MAX_EXPANSION = 64, 2


def get_coefficient_symbols(context: Context, names: Sequence[str]) -> list[str]:
    """Get short symbols for two coefficients, for use in text such as "bmi = 3.1".

    Parameters
    ----------
    context : Context
        A page, or `stage.context`.
    names : sequence of str
        Display names of the features.

    Returns
    -------
    list of str
        `names` if all are short and contain neither "=" nor ":", and otherwise ``["w₁", "w₂"]``.
    """
    are_usable = all(
        context.typeface.measure_width(name) <= MAX_SYMBOL_WIDTH and not {"=", ":"} & set(name)
        for name in names
    )
    return list(names) if are_usable else ["w₁", "w₂"]


def create_plane_scales(
    context: Context, box: Box, names: Sequence[str], points: Array, equal: bool, pad: float = 0.04
) -> tuple[Scale, Scale]:
    """Create labeled scales that contain some points and the origin.

    Parameters
    ----------
    context : Context
        Provides the typeface and the language.
    box : Box
        Outer bounds of the axes, in layout units.
    names : sequence of str
        Display names of the two features.
    points : ndarray of shape (n_points, 2)
        Points that must be within the limits.
    equal : bool
        Expand the limits, by a factor of at most `MAX_EXPANSION`, to fill `box` at an equal aspect ratio.
    pad : float, default=0.04
        Margin, as a fraction of each range.

    Returns
    -------
    x, y : Scale

    Raises
    ------
    Unsuitable
        If `equal` is true and `box` is too small for a data area.
    """
    typeface, max_width = context.typeface, min(box.width - 60, box.height - 44)
    if (short_names := get_coefficient_symbols(context, names)) != list(names):
        texts = typeface.fit_names(names, max(max_width - 30, 165))
        labels = [f"{symbol}: {text}" for symbol, text in zip(short_names, texts, strict=True)]
    else:
        labels = [context.say("common.coefficient_of", name=name) for name in names]
        labels = labels if max(map(typeface.measure_width, labels)) <= max_width else list(names)
    x, y = (span(values, label, zero=True, pad=pad) for values, label in zip(points.T, labels, strict=True))
    if not equal:
        return x, y
    area = lay_out_axes(context, box, x, y).area
    area.check_data_area_size()
    data_per_unit = max((x.high - x.low) / area.width, (y.high - y.low) / area.height)
    return _expand_scale(x, data_per_unit * area.width), _expand_scale(y, data_per_unit * area.height)


def _expand_scale(scale: Scale, target_extent: float) -> Scale:
    extent = scale.high - scale.low
    margin = (min(target_extent, MAX_EXPANSION * extent) - extent) / 2
    return replace(scale, low=scale.low - margin, high=scale.high + margin)
