"""Measurement, wrapping and truncation of literal text, with identical results in every output format."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from shrinkage.text import shaping
from shrinkage.text.shaping import FileStamp, FontChain, Glyph, Outline

EM = 14  # layout units: body text is 14 units high
SYNTHETIC_BOLD_STROKE = 0.028  # in ems
LEVEL_SEPARATOR = ": "  # between a column's name and its level's
# A line may break after a space or underscore, and between Chinese characters, except at punctuation.
# A bidirectional isolate is never split, because an unmatched half would reverse its line.
_WORD_PATTERN = (
    r"[（“]*(?:[\u2e80-\u9fff]|(?:\u2068[^\u2069]*|[^ _\u2e80-\u9fff（“，：；）”])+|.)[，。、：；）”]*_* *"
)
_IDENTIFIER_PATTERN = f"(?:{_WORD_PATTERN})(?:(?<=_){_WORD_PATTERN})*"  # words joined by underscores


@dataclass(frozen=True)
class Typeface:
    """Measures and fits text in a regular and a bold font, with the bundled fonts as fallbacks.

    In all methods, `size`, `max_width` and returned widths are in layout units, `bold` selects the bold
    face, and `lines` is the maximum number of lines.

    Parameters
    ----------
    font, bold_font : Path, optional
        Custom TrueType or OpenType fonts. If only `font` is given, bold is synthesized from it.

    Raises
    ------
    UsageError
        If a font file is invalid. The methods raise it for a character that no font has.
    """

    font: Path | None = None
    bold_font: Path | None = None
    _stamps: tuple[FileStamp, ...] = field(init=False, repr=False)  # part of the hash, to invalidate caches

    def __post_init__(self) -> None:
        paths = filter(None, (self.font, self.bold_font))
        object.__setattr__(self, "_stamps", tuple(map(shaping.load_font, paths)))

    def select_font_chain(self, line: str, bold: bool = False) -> tuple[FontChain, float]:
        """Return the fallback chain for `line`, and the stroke width in ems that synthesizes bold, or 0."""
        regular_chain, bold_chain = (
            shaping.get_regular_chain(self.font),
            shaping.get_bold_chain(self.bold_font),
        )
        if not bold:
            return regular_chain, 0.0
        has_bold = self.font is None or self.bold_font not in (None, self.font)
        if has_bold and all(shaping.find_font(character, bold_chain) for character in line):
            return bold_chain, 0.0
        return regular_chain, SYNTHETIC_BOLD_STROKE

    def shape_glyphs(self, line: str, bold: bool = False) -> list[Glyph]:
        """Return the positioned glyphs of `line`, from left to right."""
        glyphs, x = [], 0.0
        for run in shaping.shape_line(line, self.select_font_chain(line, bold)[0]):
            glyphs += [glyph._replace(x=glyph.x + x) for glyph in run.glyphs]
            x += run.outline.width
        return glyphs

    def get_outline(self, line: str, bold: bool = False) -> Outline:
        """Return the outline of `line`, in ems."""
        return _build_outline(self, line, bold)

    def measure_width(self, text: str, size: float = EM, bold: bool = False) -> float:
        """Return the advance width of the widest line in `text`."""
        return size * max(_build_outline(self, line, bold).width for line in text.split("\n"))

    def wrap_text(self, text: str, max_width: float, size: float = EM, bold: bool = False) -> str:
        """Break `text` into lines no wider than `max_width`. A longer word is not split.

        A line breaks after an underscore only if that saves a line or prevents an overflow.
        """
        if self.measure_width(text, size, bold) <= max_width:
            return text

        def wrap_words(word_pattern: str) -> str:
            lines = []
            for paragraph in text.split("\n"):
                lines.append("")
                for word in re.findall(word_pattern, paragraph):
                    extended_line = (lines[-1] + word).rstrip(" ")
                    if lines[-1] and self.measure_width(extended_line, size, bold) > max_width:
                        lines.append("")
                    lines[-1] += word
            return "\n".join(line.rstrip(" ") for line in lines)

        wrapped = wrap_words(_WORD_PATTERN)
        if "_\n" in wrapped:
            unsplit = wrap_words(_IDENTIFIER_PATTERN)
            if (
                unsplit.count("\n") <= wrapped.count("\n")
                and self.measure_width(unsplit, size, bold) <= max_width
            ):
                return unsplit
        return wrapped

    def shorten_text(
        self, text: str, max_width: float, size: float = EM, bold: bool = False, lines: int = 1
    ) -> str:
        """Wrap `text` to `lines` lines of `max_width`, truncating it with an ellipsis if necessary."""
        return _TextFitter(self, max_width, size, bold, lines).shorten(text)

    def fit_names(
        self, names: Sequence[str], max_width: float, size: float = EM, bold: bool = False, lines: int = 1
    ) -> list[str]:
        """Fit `names` to `max_width` and keep them distinct. In "COLUMN: LEVEL", COLUMN is cut first."""
        return _TextFitter(self, max_width, size, bold, lines).fit_names(names)

    def fit_name(
        self, names: Sequence[str], index: int, max_width: float, size: float = EM, bold: bool = False
    ) -> str:
        """Fit `names[index]` to `max_width`, and keep it distinct from the names with the same prefix."""
        name = names[index]
        if self.measure_width(name, size, bold) <= max_width:
            return name
        level = name.partition(LEVEL_SEPARATOR)[2]

        def is_similar(other: str) -> bool:
            other_level = other.partition(LEVEL_SEPARATOR)[2]
            return other_level[:3] == level[:3] if level else other[:3] == name[:3]

        similar_names = [name, *islice((other for other in names if other != name and is_similar(other)), 30)]
        indices = [names.index(other) for other in similar_names]
        return _TextFitter(self, max_width, size, bold, 1).fit_names(similar_names, indices)[0]


@lru_cache(4096)
def _build_outline(typeface: Typeface, line: str, bold: bool) -> Outline:
    chain, stroke = typeface.select_font_chain(line, bold)
    vertices, codes, x = [np.empty((0, 2))], [np.empty(0, np.uint8)], 0.0
    for _, run_outline in shaping.shape_line(line, chain):
        vertices.append(run_outline.vertices + np.array([x, 0]))
        codes.append(run_outline.codes)
        x += run_outline.width
    return Outline(np.concatenate(vertices), np.concatenate(codes), x, stroke)


@dataclass
class _TextFitter:
    """Wraps and truncates text to `lines` lines of `width`."""

    typeface: Typeface
    width: float
    size: float
    bold: bool
    lines: int

    def fit_text(self, text: str) -> str | None:
        if self.lines > 1:
            text = self.typeface.wrap_text(text, self.width, self.size, self.bold)
        fits = (
            text.count("\n") < self.lines
            and self.typeface.measure_width(text, self.size, self.bold) <= self.width
        )
        return text if fits else None

    def truncate_text(self, text: str, suffix: str = "") -> str | None:
        """Return the longest prefix of `text` that fits with an ellipsis and `suffix`, or None."""
        best, low, high = None, 0, len(text)
        while high - low > 1:
            middle = (low + high) // 2
            if candidate := self.fit_text(f"{text[:middle].rstrip()}…{suffix}"):
                best, low = candidate, middle
            else:
                high = middle
        return best

    def shorten(self, text: str, suffix: str = "") -> str:
        full_text = self.fit_text(text)
        return full_text if full_text is not None else self.truncate_text(text, suffix) or f"…{suffix}"

    def shorten_name(self, name: str) -> str:
        column, _, level = name.partition(LEVEL_SEPARATOR)
        if not level:
            return self.shorten(name)
        return (
            self.fit_text(name) or self.truncate_text(column, LEVEL_SEPARATOR + level) or self.shorten(level)
        )

    def fit_names(self, names: Sequence[str], indices: Sequence[int] | None = None) -> list[str]:
        """Shorten `names` to distinct texts. `indices` are their feature indices, if they are a subset."""
        short_names = [self.shorten_name(name) for name in names]
        for duplicate in [text for text, count in Counter(short_names).items() if count > 1]:
            duplicate_indices = [index for index, text in enumerate(short_names) if text == duplicate]
            used_names = set(short_names) - {duplicate}
            for strategy in self._iter_strategies():
                texts = [strategy(names[index]) or "" for index in duplicate_indices]
                if all(texts) and len(set(texts) - used_names) == len(duplicate_indices):
                    break
            else:
                texts = [
                    self.shorten(names[index], f"({(indices[index] if indices else index) + 1})")
                    for index in duplicate_indices
                ]
            for index, text in zip(duplicate_indices, texts, strict=True):
                short_names[index] = text
        return short_names

    def _iter_strategies(self) -> Iterator[Callable[[str], str | None]]:
        """Yield truncation functions that keep a suffix, where names with a common prefix usually differ."""

        def truncate_column(name: str, length: int) -> str | None:
            column, separator, level = name.partition(LEVEL_SEPARATOR)
            return self.fit_text(name) or self.truncate_text(
                column[:-length], column[-length:].strip() + separator + level
            )

        def truncate_level(name: str, length: int) -> str | None:
            tail = name.partition(LEVEL_SEPARATOR)[2] or name
            suffix = tail[-length:].strip()
            return self.fit_text(tail) or self.truncate_text(tail, suffix) or self.fit_text(f"…{suffix}")

        for strategy in (truncate_column, truncate_level):
            for length in (3, 5, 8):
                yield partial(strategy, length=length)
        yield self.shorten
