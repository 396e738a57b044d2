"""Temporary matplotlib rcParams for drawing a scene, independent of the caller's configuration."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.font_manager import FontEntry, fontManager

from shrinkage.style.theme import Theme
from shrinkage.text import fonts
from shrinkage.text.shaping import BOLD_SYMBOL_FONT, SYMBOL_FONT
from shrinkage.text.typeset import EM, Typeface


@cache
def _register_font_family(regular: Path, bold: Path) -> str:
    """Register the fonts `regular` and `bold` under a unique family name, and return that name."""
    name = f"Shrinkage {len(fontManager.ttflist)}"
    for file, weight in ((regular, 400), (bold, 700)):
        fontManager.ttflist.append(FontEntry(fname=str(file), name=name, weight=weight, size="scalable"))
    return name


def _get_font_families(typeface: Typeface) -> list[str]:
    regular = typeface.font or fonts.REGULAR
    pairs = [
        (regular, typeface.bold_font or typeface.font or fonts.BOLD),
        (fonts.REGULAR, fonts.BOLD),
        (fonts.CHINESE, fonts.CHINESE),
        (SYMBOL_FONT, BOLD_SYMBOL_FONT),
    ]
    return [_register_font_family(*pair) for pair in dict.fromkeys(pairs)]


@contextmanager
def use_theme_style(theme: Theme, font_size: float = EM) -> Iterator[None]:
    """Apply the fonts and colors of `theme` and `font_size` to the default rcParams; missing glyphs raise."""
    text_color, axis_color = theme.text["ink"], theme.marks["muted"]
    rc_params: dict[Any, Any] = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    rc_params |= {
        "font.family": _get_font_families(Typeface(theme.font, theme.bold_font)),
        "font.size": font_size,
        "text.color": text_color,
        "text.hinting": "no_hinting",
        "text.parse_math": False,
        "figure.facecolor": theme.background,
        "axes.facecolor": "none",
        "axes.edgecolor": axis_color,
        "axes.labelcolor": text_color,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=[theme.marks[role] for role in theme.series]),
        "xtick.color": axis_color,
        "ytick.color": axis_color,
        "xtick.labelcolor": theme.text["muted"],
        "ytick.labelcolor": theme.text["muted"],
        "grid.color": theme.grid,
        "legend.frameon": False,
        "lines.linewidth": 2,
        "lines.solid_capstyle": "round",
        "svg.hashsalt": "shrinkage",  # makes SVG element ids deterministic
    }
    with matplotlib.rc_context(rc_params), warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing from font")
        yield
