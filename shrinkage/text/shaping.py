"""Shaping of one line of text into glyphs and an outline, with per-character font fallback."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.font_manager import FontPath, get_font
from matplotlib.ft2font import GlyphIndexType, LayoutItem, LoadFlags
from numpy.typing import NDArray

from shrinkage.errors import UsageError
from shrinkage.settings.themes import is_embeddable_font
from shrinkage.text import fonts
from shrinkage.text.direction import ISOLATE, ISOLATE_END, is_right_to_left

SYMBOL_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
BOLD_SYMBOL_FONT = SYMBOL_FONT.with_stem("DejaVuSans-Bold")
OPENTYPE_FEATURES = ("tnum",)
_SHAPING_SIZE = 100
# Digits are tabular, so any number can be composed from ten cached runs.
_RUN_PATTERN = re.compile(r"[0-9]|[^0-9]+")

FontChain = tuple[Path, ...]
FileStamp = tuple[int, int]  # modification time in ns, and size in bytes
_font_stamps: dict[Path, FileStamp] = {}


class Glyph(NamedTuple):
    """A positioned glyph."""

    font: Path
    glyph_index: int  # the glyph's index in `font`
    text: str  # the characters that it represents
    x: float  # in ems, from the line's start
    y: float


class Outline(NamedTuple):
    """One line of text as a matplotlib path, in ems, starting at the origin on its baseline."""

    vertices: NDArray[np.float64]
    codes: NDArray[np.uint8]
    width: float
    stroke_width: float = 0.0  # stroke width in ems, to synthesize bold


class Run(NamedTuple):
    """A shaped segment of a line."""

    glyphs: tuple[Glyph, ...]  # from left to right
    outline: Outline


def load_font(path: Path) -> FileStamp:
    """Validate the font at `path` and return its stamp. Raise UsageError if it is unreadable or invalid.

    The font caches are cleared if the file has changed, as it can during a notebook or docs server session.
    """
    try:
        stat_result = path.stat()
        stamp = stat_result.st_mtime_ns, stat_result.st_size
        if _font_stamps.get(path) != stamp:
            _clear_font_caches()
            if not _is_font(path):
                raise UsageError(f"{path} is not a TrueType or OpenType font. Specify a .ttf or .otf file.")
            _font_stamps[path] = stamp
    except OSError as error:
        raise UsageError(f"The font {path} cannot be read: {error.strerror}.") from error
    return stamp


def _clear_font_caches() -> None:
    font_cache = font_manager._get_font  # type: ignore[attr-defined]
    for cached_function in (
        font_cache,
        find_font,
        load_glyph_outline,
        get_advance_width,
        _index_by_real_path,
        _shape_run,
    ):
        cached_function.cache_clear()


def _is_font(path: Path) -> bool:
    try:
        return is_embeddable_font(path) and get_font(path).scalable
    except RuntimeError:
        return False


def get_regular_chain(font: Path | None) -> FontChain:
    """Return the fallback chain for regular text: the custom `font`, if any, then the bundled fonts."""
    bundled_fonts = fonts.REGULAR, fonts.CHINESE, SYMBOL_FONT
    return (font, *bundled_fonts) if font else bundled_fonts


def get_bold_chain(bold_font: Path | None) -> FontChain:
    """Return the fallback chain for bold text: the custom `bold_font`, if any, then the bundled fonts."""
    bundled_fonts = fonts.BOLD, BOLD_SYMBOL_FONT
    return (bold_font, *bundled_fonts) if bold_font else bundled_fonts


@cache
def find_font(character: str, chain: FontChain) -> Path | None:
    """Return the first font in `chain` that has `character`, or None. Format characters need no glyph."""
    if unicodedata.category(character) == "Cf":
        return chain[0]
    return next((font for font in chain if get_font(font).get_char_index(ord(character))), None)


def select_fonts(text: str, chain: FontChain) -> FontChain:
    """Return the first font in `chain` and the fallbacks that `text` needs. Raise UsageError if none fits."""
    required_fonts = {chain[0]}
    for character in text:
        if (font := find_font(character, chain)) is None:
            name = unicodedata.name(character, "unnamed")
            raise UsageError(
                f"None of the fonts has the character {character!r} (U+{ord(character):04X}, {name}). "
                "Set the theme's `font` to one that has it, or remove it from the label or text."
            )
        required_fonts.add(font)
    return tuple(font for font in dict.fromkeys(chain) if font in required_fonts)


@cache
def load_glyph_outline(
    font: Path | FontPath, glyph_index: int
) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Return the vertices, in ems, and the path codes of the glyph at `glyph_index` in `font`."""
    face = get_font(font)
    face.set_size(_SHAPING_SIZE, 72)
    face.load_glyph(GlyphIndexType(glyph_index), LoadFlags.NO_HINTING)
    vertices, codes = face.get_path()
    return vertices / _SHAPING_SIZE, codes.astype(np.uint8)


@cache
def get_advance_width(font: Path | FontPath, glyph_index: int) -> int:
    """Return the advance width of the glyph at `glyph_index` in `font`, in thousandths of an em."""
    face = get_font(font)
    width = face.load_glyph(GlyphIndexType(glyph_index), LoadFlags.NO_SCALE).horiAdvance
    return round(1000 * width / face.units_per_EM)


def shape_line(line: str, chain: FontChain) -> list[Run]:
    """Shape `line` into runs, from left to right. Bidirectional text must be shaped as a single run."""
    segments = [line] if is_right_to_left(line) else _RUN_PATTERN.findall(line)
    return [_shape_run(segment, chain) for segment in segments]


@cache
def _index_by_real_path(chain: FontChain) -> dict[str, Path]:
    """Map resolved paths, which the shaper reports, to the fonts in `chain`."""
    return {str(path.resolve()): path for path in chain}


@lru_cache(4096)
def _shape_run(text: str, chain: FontChain) -> Run:
    paths = _index_by_real_path(select_fonts(text, chain))
    face = get_font(list(paths))
    face.set_size(_SHAPING_SIZE, 72)
    # The shaper returns positions but no total advance. A closing isolate is positioned at the right end in
    # either direction, so it provides the width. Truncated text may also have unclosed isolates.
    isolated = ISOLATE + text + ISOLATE_END * (1 + text.count(ISOLATE))
    *items, end = face._layout(isolated, LoadFlags.NO_HINTING, features=OPENTYPE_FEATURES)
    glyphs: list[Glyph] = []
    vertices, codes = [np.empty((0, 2))], [np.empty(0, np.uint8)]
    for item in items:
        if not (glyph_text := _get_glyph_text(item)):
            continue
        font = paths[str(item.ft_object.fname)]
        glyphs.append(
            Glyph(font, item.glyph_index, glyph_text, item.x / _SHAPING_SIZE, item.y / _SHAPING_SIZE)
        )
        glyph_vertices, glyph_codes = load_glyph_outline(font, item.glyph_index)
        vertices.append(glyph_vertices + np.array([item.x, item.y]) / _SHAPING_SIZE)
        codes.append(glyph_codes)
    return Run(tuple(glyphs), Outline(np.concatenate(vertices), np.concatenate(codes), end.x / _SHAPING_SIZE))


def _get_glyph_text(item: LayoutItem) -> str:
    """Return the characters of one glyph. The shaper reports the entire cluster for a base and its marks."""
    cluster = unicodedata.normalize("NFC", item.char) if len(item.char) > 1 else item.char
    for character in cluster:
        if item.ft_object.get_char_index(ord(character)) == item.glyph_index:
            return character
    return "".join(character for character in cluster if unicodedata.category(character) not in ("Cf", "Mn"))
