r"""Move markers out of equations, where TeX would typeset them.

A marked number inside an equation is wrapped in \mathord{…}, which is invisible, and its marker is moved
after the equation. The markers after an equation are paired with its wrapped numbers in order.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from shrinkage.errors import UsageError
from shrinkage.markdown.blocks import LIST_MARKER, get_continuation_indent
from shrinkage.markdown.comment_scanner import LINE_END
from shrinkage.markdown.edits import Edit, apply_edits, create_removal_edit
from shrinkage.markdown.markers import Marker
from shrinkage.markdown.number_literals import NumberLiteral, parse_number_before

_PARAGRAPH_CHARACTER = r"(?:(?!\n[ \t>]*\n).)"  # any character within a paragraph
_ENVIRONMENT = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray)\*?"
# Pandoc's rule, under which "$5 or $6" is not an equation.
INLINE_MATH = rf"\$(?![\s$])(?:\\.|(?![$\\]){_PARAGRAPH_CHARACTER}){{1,5000}}(?<!\s)\$(?!\d)"
_EQUATION = re.compile(
    rf"""(?P<display>
        (?P<fence>`{{3,}}|~{{3,}}|:{{3,}})[ ]*(?:\{{math\}}|math\b).{{1,5000}}?\n[ \t>]*(?P=fence)
        | \$\${_PARAGRAPH_CHARACTER}{{1,5000}}?\$\$(?:[ ]*(?:\{{\#[^}}\n]*\}}|\([\w:-]+\)(?=[ \t]*$)))?
        | ^[ \t>]*\\\[{_PARAGRAPH_CHARACTER}{{1,5000}}?\\\](?=[ \t\0]*$)
        | \\begin\{{(?P<environment>{_ENVIRONMENT})\}}.{{1,5000}}?\\end\{{(?P=environment)\}}
    )
    | (?P<inline>\{{math\}}`[^`]+` | \\\({_PARAGRAPH_CHARACTER}{{1,5000}}?\\\) | {INLINE_MATH})
    | \\. | (?<!`)(?P<ticks>``?)(?!`){_PARAGRAPH_CHARACTER}{{1,5000}}?(?P=ticks)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MATHORD = re.compile(r"\\mathord\{((?:[^{}]|\{[^{}]*\})*)\}")
_OPEN_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]*|mbox)\{[^{}]*\Z")
_LINE_START = re.compile(rf"(?:[ \t>]|{LIST_MARKER.pattern})*")
_TYPESET_MESSAGE = "This marker is inside an equation, where it would be typeset."


@dataclass(frozen=True)
class EquationSpan:
    """An equation at `start:end`, with the markers inside and after it."""

    start: int
    end: int  # includes the equation's label, if any
    is_display: bool
    inner_markers: list[Marker]
    trailing_markers: list[Marker]  # the value markers that directly follow it

    def pair_wrapped_numbers(self, text: str) -> dict[Marker, NumberLiteral]:
        """Pair the trailing markers with the wrapped numbers in `text`.

        One additional marker applies to the number that ends the equation.

        Raises
        ------
        UsageError
            If the counts of numbers and markers do not match.
        """
        wrapped_matches = list(_MATHORD.finditer(text, self.start, self.end))
        literals = [
            parse_number_before(text, match.end(), match.end(), match.start(1), self.start)
            for match in wrapped_matches
        ]
        extra_markers = self.trailing_markers[len(literals) :]
        if literals and len(extra_markers) == 1:
            final_literal = parse_number_before(text, self.end, self.end, self.start, self.start)
            literals += [] if final_literal.start == literals[-1].start else [final_literal]
        if literals and len(literals) != len(self.trailing_markers):
            raise UsageError(
                rf"This equation has {len(wrapped_matches)} numbers in \mathord{{…}}, and "
                f"{len(self.trailing_markers)} value markers after it. Each needs one marker, in order."
            )
        return dict(zip(self.trailing_markers, literals, strict=False))

    def generate_move_edits(self, text: str, literals: Mapping[Marker, NumberLiteral]) -> Iterator[Edit]:
        """Yield the edits to `text` that move the inner markers after the equation.

        Raises
        ------
        UsageError
            If a marker's entry in `literals` cannot be wrapped.
        """
        value_markers = [marker for marker in self.inner_markers if marker in literals]
        if value_markers and _MATHORD.search(text, self.start, self.end):
            raise UsageError(
                rf"{_TYPESET_MESSAGE} Put its number in \mathord{{…}}, "
                "and the marker among those after the equation."
            )
        # A single marked number at the end of an inline equation can be found without \mathord.
        is_only_marker = len(value_markers) == 1 and not (self.trailing_markers or self.is_display)
        is_at_end = is_only_marker and not text[value_markers[0].end : self.end].strip(" \t$`\\)")
        for marker in [] if is_at_end else value_markers:
            literal = literals[marker]
            if _OPEN_TEXT_COMMAND.search(text, self.start, literal.start):
                raise UsageError(
                    rf"{_TYPESET_MESSAGE} Move its number out of the \text{{…}} that encloses it."
                )
            yield Edit(marker, literal.signed_start, literal.signed_start, r"\mathord{")
            yield Edit(marker, literal.end, literal.end, "}")
        yield from (create_removal_edit(text, marker) for marker in self.inner_markers)
        marker_text = "".join(text[marker.start : marker.end] for marker in self.inner_markers)
        offset, separator = (
            (self.trailing_markers[0].start, "")
            if self.trailing_markers
            else (self.end, self._get_paragraph_break(text))
        )
        yield Edit(self.inner_markers[0], offset, offset, separator + marker_text, _TYPESET_MESSAGE)

    def _get_paragraph_break(self, text: str) -> str:
        """Several dialects recognize a display equation only if no other text is on its last line."""
        line_end = LINE_END.search(text, self.end)
        if not self.is_display or text[self.end : line_end.start() if line_end else None].strip():
            return ""
        line_start = max(text.rfind("\n", 0, self.start), text.rfind("\r", 0, self.start)) + 1
        prefix = _LINE_START.match(text, line_start)
        indent, newline = (
            get_continuation_indent(prefix[0] if prefix else ""),
            line_end[0] if line_end else "\n",
        )
        return newline + indent.rstrip() + newline + indent


def find_equations(text: str, markers: Sequence[Marker]) -> list[EquationSpan]:
    """Return the equations in `text` that contain one of `markers`, or directly precede a value marker."""
    if not any(marker.kind in ("value", "claim") for marker in markers):
        return []
    starts = [marker.start for marker in markers]
    equations = []
    for match in _EQUATION.finditer(_mask_markers(text, markers)):
        if match["display"] or match["inline"]:
            first_index, end_index = (
                bisect_right(starts, match.start()),
                bisect_right(starts, match.end() - 1),
            )
            inner_markers = [
                marker for marker in markers[first_index:end_index] if marker.kind in ("value", "claim")
            ]
            trailing_markers = list(_find_adjacent_value_markers(text, match.end(), markers, end_index))
            if inner_markers or trailing_markers:
                equations.append(
                    EquationSpan(*match.span(), bool(match["display"]), inner_markers, trailing_markers)
                )
    return equations


def _mask_markers(text: str, markers: Sequence[Marker]) -> str:
    """Normalize line endings and replace markers with NULs, preserving all offsets."""
    masks = (Edit(marker, *marker.extent, "\0" * (marker.extent[1] - marker.start)) for marker in markers)
    return apply_edits(text, masks).replace("\r\n", " \n").replace("\r", "\n")


def _find_adjacent_value_markers(
    text: str, offset: int, markers: Sequence[Marker], first_index: int
) -> Iterator[Marker]:
    for index in range(first_index, len(markers)):
        marker = markers[index]
        if marker.kind not in ("value", "claim") or text[offset : marker.start].strip(" \t\r\n>"):
            return
        if marker.kind == "value":
            yield marker
        offset = marker.end
