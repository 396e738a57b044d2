"""Detect layout problems in a figure."""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axes._secondary_axes import SecondaryAxis
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure
from matplotlib.path import Path
from matplotlib.text import Text

from shrinkage.kit.label import Label
from shrinkage.media.frames import list_axes, list_draw_order, update_axes_positions
from shrinkage.style.theme import compute_contrast_ratio
from shrinkage.text.typeset import EM

MIN_CONTRAST_RATIO = 4.5
MIN_DATA_FRACTION = 0.22  # total area of the axes, relative to the figure
MIN_PANEL_SIZE = 3 * EM


def get_visible_texts(figure: Figure) -> list[Text]:
    """Return the visible, non-blank text artists of `figure`, in drawing order."""

    def collect_texts(artist: Artist) -> list[Text]:
        if not artist.get_visible():
            return []
        if isinstance(artist, Text):
            return [artist] if artist.get_text().strip() and artist.get_alpha() != 0 else []
        children = artist.get_children()
        if isinstance(artist, Axis):  # ticks outside the view interval exist but are not drawn
            children = [artist.label, artist.offsetText, *artist._update_ticks()]  # type: ignore[attr-defined]
        elif isinstance(artist, Axes | SubFigure):
            children = [child for child, _ in list_draw_order(artist)]
        return [text for child in children for text in collect_texts(child)]

    update_axes_positions(figure)
    return [text for artist, _ in list_draw_order(figure) for text in collect_texts(artist)]


def layout_problems(figure: Figure) -> list[str]:
    """Check the legibility of a figure.

    Text must be inside the figure, horizontal or vertical, at least 14 units high, free of overlaps, and
    have a contrast ratio of 4.5:1. The axes must cover 22% of the figure, and each must measure at least
    42 units in both directions.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to check, usually `page.root`.

    Returns
    -------
    list of str
        One message per problem.

    Raises
    ------
    UsageError
        If a label contains a character that no font has.
    """
    return [*_find_text_problems(figure), *_find_size_problems(figure)]


def _get_bounding_path(text: Text) -> Path:
    if isinstance(text, Label):
        corners = text.get_corners(0.25)
    else:
        corners = text.get_window_extent().corners()[[0, 1, 3, 2]]
    return Path([*corners, corners[0]], closed=True)


def _find_size_problems(figure: Figure) -> list[str]:
    boxes = [axes.bbox for axes in list_axes(figure) if not isinstance(axes, SecondaryAxis)]
    insets = [
        box for box in boxes if any(outer is not box and outer.fully_contains(*box.p0) for outer in boxes)
    ]
    fraction = sum(box.width * box.height for box in boxes if box not in insets) / np.prod(figure.bbox.size)
    problems = []
    if fraction < MIN_DATA_FRACTION:
        problems.append(f"the axes cover {fraction:.0%} of the figure (minimum {MIN_DATA_FRACTION:.0%})")
    for box in boxes:
        if (size := min(box.size) * 72 / figure.dpi) < MIN_PANEL_SIZE:
            problems.append(f"a data area has a side of {size:.0f} points (minimum {MIN_PANEL_SIZE})")
    return problems


def _find_text_problems(figure: Figure) -> list[str]:
    canvas: Any = figure.canvas
    canvas.draw()
    texts = get_visible_texts(figure)
    boxes = {text: text.get_window_extent() for text in texts}
    for text in texts:
        text.set_visible(False)
    canvas.draw()
    background = np.asarray(canvas.buffer_rgba())[::-1, :, :3]
    problems = []
    for text, box in boxes.items():
        text.set_visible(True)
        if box.x0 < 0 or box.y0 < 0 or box.x1 > figure.bbox.x1 or box.y1 > figure.bbox.y1:
            problems.append(f"{text.get_text()!r} extends outside the figure")
            continue
        if text.get_rotation() % 90:
            problems.append(f"{text.get_text()!r} is rotated by {text.get_rotation():g} degrees")
        if float(text.get_fontsize()) < EM:
            problems.append(f"{text.get_text()!r} is smaller than {EM} points")
        pixels = background[int(box.y0) : int(box.y1) + 1, int(box.x0) : int(box.x1) + 1]
        ratio = compute_contrast_ratio(to_rgb(text.get_color()), tuple(np.median(pixels, axis=(0, 1)) / 255))
        if ratio < MIN_CONTRAST_RATIO:
            problems.append(
                f"{text.get_text()!r} has a contrast ratio of {ratio:.1f}:1 (minimum {MIN_CONTRAST_RATIO}:1)"
            )
    tolerance = 0.25 * figure.dpi / 72
    for first, second in combinations(texts, 2):
        if boxes[first].padded(-tolerance).fully_overlaps(boxes[second].padded(-tolerance)) and (
            _get_bounding_path(first).intersects_path(_get_bounding_path(second))
        ):
            problems.append(f"{first.get_text()!r} overlaps {second.get_text()!r}")
    return problems
