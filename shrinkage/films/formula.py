"""Equations typeset by Typst in its bundled font, independent of LaTeX and of system fonts."""

import re
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import typst
from manim import LEFT, ORIGIN, SVGMobject, VGroup

from shrinkage.errors import UsageError
from shrinkage.films.shapes import PT, STROKE_PER_POINT, to_3d
from shrinkage.layout.box import Box
from shrinkage.text.fonts import CHINESE, REGULAR

_TERM_PATTERN = re.compile(r"\{\{(.+?):\s*(\w+)\s*\}\}", re.DOTALL)
# A lone w, or a string literal, which is skipped.
_COEFFICIENT_PATTERN = re.compile(r'("[^"]*")|(?<![^\W_]|[.#])w(?![^\W_])')
_TYPESET_SIZE = 100  # points
_FRACTION_BAR_WIDTH = 0.04  # ems


class Formula(VGroup):
    """A typeset equation. `Stage.equation` creates one.

    Parameters
    ----------
    source : str
        Typst math. ``{{ lambda : chosen }}`` marks a term and gives its theme role.
    get_color : callable
        Maps a role to a color.
    size : float
        Font size in points.
    symbols : (str, str)
        The texts that replace ``lambda`` and ``w``.

    Attributes
    ----------
    terms : list of manim.VGroup
        The glyphs of each marked term.
    unmarked_glyphs : manim.VGroup
        All other glyphs.
    text : str
        `source` without the term markers.

    Raises
    ------
    UsageError
        If Typst cannot compile `source`.
    """

    def __init__(
        self, source: str, get_color: Callable[[str], str], size: float, symbols: tuple[str, str]
    ) -> None:
        roles = ["ink"]

        def tag_term(match: re.Match[str]) -> str:
            # The SVG has no term structure, so the blue channel encodes the term index.
            roles.append(match[2])
            return f"#text(fill: rgb(0, 0, {len(roles) - 1}), ${match[1].strip()}$)"

        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "equation.svg")
            path.write_bytes(_compile_svg(_TERM_PATTERN.sub(tag_term, source), symbols))
            glyphs = SVGMobject(path, height=None, use_svg_cache=False).scale(size * PT / _TYPESET_SIZE)
        groups: list[Any] = [VGroup() for _ in roles]
        for glyph in glyphs.family_members_with_points():
            is_stroke = glyph.get_fill_opacity() == 0
            index = (glyph.get_stroke_color() if is_stroke else glyph.get_fill_color()).to_integer()
            index = index if index < len(roles) else 0
            stroke_width = is_stroke * _FRACTION_BAR_WIDTH * size * STROKE_PER_POINT
            glyph.set_color(get_color(roles[index])).set_stroke(width=stroke_width)
            groups[index].add(glyph)
        super().__init__(*groups)
        self.unmarked_glyphs, self.terms = groups[0], groups[1:]
        self.text = " ".join(_TERM_PATTERN.sub(r"\1", source).split())

    def fit_in(self, box: Box, align_left: bool = False) -> Self:
        """Move the equation into a box, and scale it down if it is wider.

        Parameters
        ----------
        box : Box
            Bounds, in scene units.
        align_left : bool, default=False
            Align with the left edge instead of the center.

        Returns
        -------
        Formula
            This mobject.
        """
        anchor, edge = ((box.left, box.centre[1]), LEFT) if align_left else (box.centre, ORIGIN)
        return self.scale(min(1, box.width / self.width)).move_to(to_3d(anchor), aligned_edge=edge)


@lru_cache(64)
def _compile_svg(math: str, symbols: tuple[str, str]) -> bytes:
    """Compile `math` to SVG. `symbols` are passed as Typst inputs, so they are never parsed as markup."""
    preamble = "#set page(width: auto, height: auto, margin: 0pt, fill: none)\n"
    preamble += f"#set text(size: {_TYPESET_SIZE}pt)\n"
    font_paths: list[Any] = []
    inputs = dict(zip(("lambda", "coefficient"), symbols, strict=True))
    for (name, symbol), default in zip(inputs.items(), "λw", strict=True):
        if symbol != default:
            constructor = "symbol" if len(symbol) == 1 else "math.italic"  # symbol() has a variable's spacing
            preamble += f"#let {name} = {constructor}(sys.inputs.{name})\n"
            font_paths = [str(REGULAR.parent), str(CHINESE.parent)]  # fallback for glyphs that Typst lacks
    if inputs["coefficient"] != "w":
        math = _COEFFICIENT_PATTERN.sub(lambda match: match[1] or "coefficient", math)
    try:
        source = f"{preamble}$ {math} $".encode()
        svg = typst.compile(
            source, format="svg", font_paths=font_paths, ignore_system_fonts=True, sys_inputs=inputs
        )
    except typst.TypstError as error:
        raise UsageError(f"Typst cannot compile the equation: {error}") from None
    assert isinstance(svg, bytes)
    return svg
