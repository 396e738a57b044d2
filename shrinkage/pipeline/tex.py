r"""results.tex, which defines \shrinkage[DIGITS]{KEY} for a LaTeX manuscript."""

import re
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from shrinkage.pipeline.record import get_citable_facts

MAX_LIST_LENGTH = 1000  # TeX limits an input line to 200,000 characters
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{character: character + "{}" for character in "-!?,'`"},  # prevents ligatures
    '"': r"\texttt{\char34}",
}
# Keys are detokenized, so that accented characters and babel shorthands are safe in them.
_PREAMBLE = r"""% Written by Shrinkage. \input it, then cite a number as \shrinkage[2]{lasso.test_r2}.
\ExplSyntaxOn
\msg_set:nnn { shrinkage } { unknown } { The~results~have~no~key~'#1'. }
\cs_set_protected:Npn \shrinkagekey #1#2#3 { \tl_gset:cn { shr/ \tl_to_str:n {#1} } { {#2} {#3} } }
\cs_set_protected:Npn \__shrinkage_round:nn #1#2
  {
    \tl_set:Nx \l_tmpa_tl { \fp_to_decimal:n { round ( abs(#1) , #2 , inf ) } }
    \fp_compare:nT { #1 < 0 && \l_tmpa_tl != 0 } { - }
    \seq_set_split:NnV \l_tmpa_seq { . } \l_tmpa_tl
    \tl_set:Nx \l_tmpb_tl { \seq_item:Nn \l_tmpa_seq { 2 } }
    \seq_item:Nn \l_tmpa_seq { 1 }
    \int_compare:nNnT {#2} > 0 { . \l_tmpb_tl \prg_replicate:nn { #2 - \tl_count:N \l_tmpb_tl } { 0 } }
  }
% #1: the numeric value, or empty for text. #2: the default formatting. #3: the decimal count, or empty.
\cs_set_protected:Npn \__shrinkage_write:nnn #1#2#3
  {
    \tl_if_blank:nTF {#1} {#2}
      { \ensuremath { { \tl_if_blank:nTF {#3} {#2} { \__shrinkage_round:nn {#1} {#3} } } } }
  }
\DeclareDocumentCommand \shrinkage { O{} m }
  {
    \cs_if_exist:cTF { shr/ \tl_to_str:n {#2} }
      { \exp_last_unbraced:Nv \__shrinkage_write:nnn { shr/ \tl_to_str:n {#2} } {#1} }
      { \msg_fatal:nnn { shrinkage } { unknown } {#2} }
  }
\ExplSyntaxOff
"""


def format_results_tex(facts: Mapping[str, Any], labels: Mapping[str, str], empty_text: str) -> str:
    """Format results as LaTeX source that defines one entry per dotted key.

    Parameters
    ----------
    facts : mapping
        The content of results.json.
    labels : mapping of str to str
        The display label of each feature, for lists of names.
    empty_text : str
        The text for an empty list.
    """
    lines_by_key: dict[str, list[str]] = {}
    for key, value in _flatten_entries("", get_citable_facts(facts)):
        if isinstance(value, list):
            value = ", ".join(labels.get(name, name) for name in value) or empty_text
        number, text = (
            ("", _escape_text(value)) if isinstance(value, str) else (repr(value), _format_number(value))
        )
        line = rf"\shrinkagekey{{{key}}}{{{number}}}{{{text}}}"
        lines_by_key.setdefault(key, []).append(line)
    # Keys that collide after sanitizing are omitted, so that citing one is an error and not a wrong value.
    return _PREAMBLE + "".join(f"{first}\n" for first, *duplicates in lines_by_key.values() if not duplicates)


def _flatten_entries(key: str, value: Any) -> Iterator[tuple[str, str | float | list[str]]]:
    if isinstance(value, dict):
        for name, item in value.items():
            segment = re.sub(r"[\\{}%#^]", "-", " ".join(name.split()))
            yield from _flatten_entries(f"{key}.{segment}" if key else segment, item)
    elif isinstance(value, list):
        if all(isinstance(item, str) for item in value):  # numeric arrays would exhaust TeX's memory
            yield f"{key}.count", len(value)
            if len(value) <= MAX_LIST_LENGTH:
                yield key, value
    elif value is not None and not isinstance(value, bool):
        yield key, float(value) if isinstance(value, float) else value


def _format_number(value: float) -> str:
    """Round to three significant digits or to an integer; use scientific notation outside [1e-4, 1e9)."""
    if isinstance(value, int) or value == 0:
        return str(int(value))
    exact = Decimal(repr(value))
    rounded = Context(3, ROUND_HALF_UP).plus(exact)
    exponent = rounded.adjusted()
    if not -5 < exponent < 9:
        return rf"{rounded.scaleb(-exponent):.2f}\times10^{{{exponent}}}"
    return f"{exact.quantize(Decimal(1).scaleb(min(exponent - 2, 0)), ROUND_HALF_UP):f}"


def _escape_text(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in " ".join(text.split()))
