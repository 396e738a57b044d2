"""Multi-line text as aligned glyph outlines."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray

from shrinkage.text.typeset import EM, Typeface

# In ems. The metrics do not depend on the glyphs, so the baseline is stable when a label's text changes.
LINE_SPACING, ASCENT, DESCENT, CENTER_HEIGHT = 1.2, 0.82, 0.2, 0.34


class TextBlock(NamedTuple):
    """Aligned lines of text, in ems relative to the anchor."""

    path: Path
    corners: NDArray[np.float64]  # of the bounding box, clockwise from the lower left
    line_origins: NDArray[np.float64]  # left end of each baseline
    stroke_width: float  # for synthetic bold


def compute_text_height(text: str, size: float = EM) -> float:
    """Return the height of `text` at font size `size`, in the units of `size`."""
    return size * (ASCENT + DESCENT + LINE_SPACING * text.count("\n"))


@lru_cache(4096)
def build_text_block(typeface: Typeface, text: str, bold: bool, ha: str, va: str) -> TextBlock:
    """Shape and align text. The result is cached, and must not be modified.

    Parameters
    ----------
    typeface : Typeface
        The fonts to use.
    text : str
        Literal text, with lines separated by newlines.
    bold : bool
        Use the bold weight.
    ha, va : str
        Horizontal and vertical alignment, as in matplotlib.

    Returns
    -------
    TextBlock
    """
    lines = [typeface.get_outline(line, bold) for line in text.split("\n")]
    anchor_fraction = {"left": 0, "center": 0.5, "right": 1}[ha]
    baseline_span = LINE_SPACING * (len(lines) - 1)
    baselines = {"top": -ASCENT, "bottom": baseline_span + DESCENT, "baseline": baseline_span}
    first_baseline = baselines.get(va, baseline_span / 2 - CENTER_HEIGHT)
    origins = np.array(
        [
            (-anchor_fraction * line.width, first_baseline - LINE_SPACING * row)
            for row, line in enumerate(lines)
        ]
    )
    vertices = [line.vertices + origin for line, origin in zip(lines, origins, strict=True)]
    path = Path(np.concatenate(vertices), np.concatenate([line.codes for line in lines]))
    width = max(line.width for line in lines)
    left, right = -anchor_fraction * width, (1 - anchor_fraction) * width
    bottom, top = first_baseline - baseline_span - DESCENT, first_baseline + ASCENT
    corners = np.array([(left, bottom), (left, top), (right, top), (right, bottom)])
    return TextBlock(path, corners, origins, max(line.stroke_width for line in lines))
