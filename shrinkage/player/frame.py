"""The CSS that sizes a figure from its container and the viewport alone.

The poster and the player get the same size from it, so a page does not shift when the script runs. The
constants are in CSS pixels, and match controls.css.
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from shrinkage.player import Frame
from shrinkage.text.shaping import find_font
from shrinkage.text.typeset import EM, Typeface

MIN_SCALE, MAX_NARROW_SCALE = 12 / EM, 1.2  # the first gives 12 px text
SITE_HEADER_HEIGHT = 56  # reserved for a site's sticky header
MIN_CONTROLS_HEIGHT = 91
COMPACT_WIDTH = 680  # below this container width, a sweep's readout is under its buttons
LANDSCAPE_QUERY = "(height<500px) and (aspect-ratio>3/2)"
BUTTON_COLUMN_WIDTH, BUTTON_COLUMN_HEIGHT, LANDSCAPE_TIMELINE_HEIGHT = 38, 242, 22
ROW_HEIGHT, FILTER_HEIGHT, MAX_TABLE_HEIGHT = 29, 29, 252
CONTAINER_WIDTHS = range(240, 1600, 8)

Size = tuple[float, float]


def create_frame(kind: str, sizes: Sequence[Size], data: Mapping[str, Any], typeface: Typeface) -> Frame:
    """Create the style sheet of one figure.

    Parameters
    ----------
    kind : {"still", "sweep", "film"}
    sizes : sequence of (float, float)
        The size of the wide layout and, if there is one, of the narrow layout, in layout units.
    data : mapping
        The player's data, whose texts determine the height of the controls.
    typeface : Typeface
        Measures those texts.

    Returns
    -------
    Frame
    """
    (width, height), *narrow_sizes = sizes
    min_width = math.ceil(width * MIN_SCALE)

    def format_picture(width: float, height: float, max_width: str) -> str:
        fitted_width = f"max({math.ceil(width * MIN_SCALE)}px,var(--fit,1e4px)*{width / height:.5g})"
        return f"--ratio:{height / width:.6g};--picture:min({max_width},{fitted_width})"

    # "&" stands for the poster or the player.
    rules = [
        f"&{{display:block;--narrow:0;--below:0px;{format_picture(width, height, '100cqw')}}}@media screen{{"
    ]
    if kind != "still":
        rules.append(
            f"&{{--fit:calc(100svh - var(--controls) - {SITE_HEADER_HEIGHT}px);"
            "--below:calc(var(--controls) + var(--details))}"
        )
        measure = (
            _measure_sweep(data, typeface) if kind == "sweep" else _measure_film(data, typeface, min_width)
        )
        rules += _format_breakpoints(measure, sorted({*CONTAINER_WIDTHS, min_width}))
    is_tall = any(narrow_height < height for _, narrow_height in narrow_sizes)
    if kind != "still" and not is_tall:
        readout = "var(--readout) + 16px" if kind == "sweep" else "34px"
        rules.append(
            f"@media {LANDSCAPE_QUERY}{{@container (width>={min_width + BUTTON_COLUMN_WIDTH}px){{&{{"
            f"--landscape:1;--fit:calc(100svh - {LANDSCAPE_TIMELINE_HEIGHT}px);"
            f"{format_picture(width, height, f'100cqw - {BUTTON_COLUMN_WIDTH}px')};"
            f"--below:calc(max({LANDSCAPE_TIMELINE_HEIGHT}px,"
            f"{BUTTON_COLUMN_HEIGHT}px - var(--picture)*var(--ratio))"
            f" + {readout} + var(--details))}}}}}}"
        )
    for narrow_size in narrow_sizes:
        picture = format_picture(*narrow_size, f"100cqw,{narrow_size[0] * MAX_NARROW_SCALE:.0f}px")
        rules.append(f"@container (width<{min_width}px){{&{{--narrow:1;{picture}}}}}")
        if kind != "still" and is_tall:  # on a low screen, the narrow layout needs less scrolling
            min_height = math.ceil(height * MIN_SCALE) + MIN_CONTROLS_HEIGHT + SITE_HEADER_HEIGHT
            rules.append(f"@media (height<{min_height}px){{&{{--narrow:1;{picture}}}}}")
    rules.append(
        "&:is(a,img){height:calc(var(--picture)*var(--ratio) + var(--below))}}"
        "@media (scripting:none){&:is(a,img){height:auto}}"
    )
    style = "".join(rules)
    frame_id = "f" + hashlib.sha256(style.encode()).hexdigest()[:6]
    # The grid gives the figure its full width in a flex row or table cell, and lets it shrink.
    common_style = (
        "[data-shrinkage]{display:grid;grid-template-columns:minmax(min(240px,80vw),1fr);margin:1em 0}"
        "[data-shrinkage]>span{container-type:inline-size;contain-intrinsic-inline-size:700px}"
        "[data-shrinkage]>span img{width:100%;max-height:100%;margin:0;object-fit:contain;"
        "object-position:top}"
    )
    return Frame(
        frame_id, common_style + style.replace("&", f"[data-shrinkage={frame_id}]>span>:first-child")
    )


def _format_breakpoints(measure: Callable[[int], dict[str, int]], widths: Sequence[int]) -> list[str]:
    """Return a container query for each of `widths` at which a length from `measure` changes."""
    rules, previous = [], dict[str, int]()
    for width in widths:
        lengths = measure(width)
        if changes := [
            f"--{name}:{value}px" for name, value in lengths.items() if previous.get(name) != value
        ]:
            rule = f"&{{{';'.join(changes)}}}"
            rules.append(f"@container (width>={width}px){{{rule}}}" if previous else rule)
        previous = lengths
    return rules


def _create_line_counter(texts: Iterable[str], typeface: Typeface) -> Callable[[int, int], int]:
    """Return a function of (available width, font size) that estimates the lines of the longest text."""
    longest_texts = sorted(texts, key=len)[-6:]
    font_chain, _ = typeface.select_font_chain("")
    # A browser draws a character that the fonts lack in a system font, at about the width of "M".
    drawable_texts = ("".join(c if find_font(c, font_chain) else "M" for c in text) for text in longest_texts)
    text_width = max(map(typeface.measure_width, drawable_texts), default=0)

    def count_lines(available_width: int, font_size: int) -> int:
        ratio = 1.02 * text_width * font_size / EM / available_width
        return math.ceil(ratio if ratio <= 1 else 1.2 * ratio)  # a wrapped line is not full

    return count_lines


def _measure_sweep(data: Mapping[str, Any], typeface: Typeface) -> Callable[[int], dict[str, int]]:
    count_caption_lines = _create_line_counter(data["captions"], typeface)
    count_note_lines = _create_line_counter(data["notes"].values(), typeface)
    count_summary_lines = _create_line_counter([data["words"]["table"]], typeface)
    row_count = len(data.get("features", ()))

    def measure(width: int) -> dict[str, int]:
        if width < COMPACT_WIDTH:
            readout = 19 * count_caption_lines(width - 104, 14) + 18 * count_note_lines(width - 32, 13)
        else:
            readout = max(
                20 * count_caption_lines(width - 464, 15) + 18 * count_note_lines(width - 464, 13), 44
            )
        lengths = {
            "readout": readout,
            "controls": readout + (99 if width < COMPACT_WIDTH else 47),
            "details": 0,
        }
        if row_count:
            column_count = max((width - 16) // (data["column_width"] + 4), 1)
            table = min(math.ceil(row_count / column_count) * ROW_HEIGHT - 2, MAX_TABLE_HEIGHT)
            summary = 19 * count_summary_lines(width - 48, 14) + 22
            filter_height = FILTER_HEIGHT if data["has_filter"] else 0
            lengths |= {"table": table, "summary": summary, "details": 13 + summary + filter_height + table}
        return lengths

    return measure


def _measure_film(
    data: Mapping[str, Any], typeface: Typeface, min_width: int
) -> Callable[[int], dict[str, int]]:
    count_lines = _create_line_counter([data["title"], *(cue["text"] for cue in data["captions"])], typeface)

    def measure(width: int) -> dict[str, int]:
        is_subtitled = width < min_width and len(data["layouts"]) > 1
        subtitle = 20 * count_lines(width - 24, 15) + 16 if is_subtitled else 0
        return {
            "subtitle": subtitle,
            "controls": subtitle + MIN_CONTROLS_HEIGHT,
            "summary": 41,
            "details": 42,
        }

    return measure
