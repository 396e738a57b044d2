"""Parse the number before a value marker, and format a new value in the same notation."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal

from shrinkage.errors import UsageError
from shrinkage.markdown.signs import (
    LATIN_WORD_PATTERN,
    LOOKBEHIND_LENGTH,
    MINUS_PATTERN,
    Sign,
    SignRole,
    parse_sign,
)

_SPACE = r"[ \u00a0\u202f\u2009]|\\[,;! ]|&nbsp;|&thinsp;|~"
_POINT = r"[.,]|\{[.,]\}"
_TO_SUPERSCRIPT = str.maketrans("0123456789-+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺")
_TIMES_TEN = rf"(?:{_SPACE})*(?:[×x·⋅*]|\\times|\\cdot|&times;)(?:{_SPACE})*10"
_PERCENT = re.compile(rf"(?:{_SPACE}|[$*_])*\\?[%％]")
_NUMBER = re.compile(
    rf"""(?<![0-9])(?=(?<!\.)\.[0-9]|[0-9])
    (?P<integer>[1-9][0-9]{{0,2}}(?P<group_separator>{_POINT}|['’]|{_SPACE})[0-9]{{3}}
       (?:(?P=group_separator)[0-9]{{3}})*|[0-9]*)
    (?:(?!(?P=group_separator))(?P<decimal_separator>{_POINT})(?P<fraction>[0-9]+))?
    (?:(?P<exponent_prefix>[eE]|{_TIMES_TEN}(?:\^[{{(]?|<sup>|(?=[⁻⁺⁰¹²³⁴-⁹])))
       (?P<exponent>(?:{MINUS_PATTERN}|\+)?[0-9]{{1,3}}|[⁻⁺]?[⁰¹²³⁴-⁹]{{1,3}}))?
    (?P<suffix>(?:[\s$*_`~^)\]}}%％]|\\[%)\],; ]|&nbsp;|</\w+>|(?<=\s)>)*)\Z""",
    re.VERBOSE,
)
_TOKEN_END = re.compile(rf"(?:{LATIN_WORD_PATTERN}|[0-9%)\]]|-->)\Z")
_ENCLOSING_TOKEN = re.compile(
    rf"(?:{LATIN_WORD_PATTERN}|[0-9](?:{_POINT})?|\^[{{(]?|[A-Za-z]_\{{?|<su[bp]>|\]\([^\s)]*)\Z"
)
_POWER_FOLLOWS = re.compile(r"(?:[ }*_]|</\w+>|<!--(?:(?!-->).)*-->)*(?:\^(?!\[)|[²³])", re.DOTALL)
_ADJACENT_NUMBER = re.compile(r"(?<![\w^.])[0-9.]+\s*\\mathord\{\Z")


@dataclass(frozen=True)
class NumberLiteral:
    """A number in a page. `start:end` spans its digits and exponent, without the sign."""

    start: int
    end: int
    sign: Sign
    equation_start: int | None
    integer: str
    group_separator: str
    decimal_separator: str
    fraction: str
    exponent_prefix: str  # such as "e" or " × 10^{"
    exponent: str
    is_percent: bool

    @property
    def is_ambiguous(self) -> bool:
        """Whether its only separator could be a group or a decimal separator, as in 3,169."""
        separator = self.group_separator
        is_single = separator.strip("{}") in (".", ",") and self.integer.count(separator) == 1
        return is_single and not self.decimal_separator

    @property
    def decimal_mark(self) -> str:
        """The decimal mark that its notation implies, or ""."""
        if self.is_ambiguous:
            return ""
        implied_mark = {".": ",", ",": "."}.get(self.group_separator.strip("{}"), "")
        return self.decimal_separator.strip("{}") or implied_mark

    @property
    def magnitude(self) -> float:
        return float(f"0{re.sub('[^0-9]', '', self.integer)}.{self.fraction}")

    @property
    def signed_start(self) -> int:
        """The offset of a directly adjacent unary sign, or else `start`."""
        return (
            self.sign.start
            if self.sign.role is SignRole.UNARY and self.sign.end == self.start
            else self.start
        )

    def to_decimal(self) -> "NumberLiteral":
        """Reinterpret the group separator of an ambiguous literal as its decimal separator."""
        integer, fraction = self.integer.split(self.group_separator)
        return replace(
            self,
            integer=integer,
            group_separator="",
            decimal_separator=self.group_separator,
            fraction=fraction,
        )

    def format_magnitude(self, value: float, minus: str = "-") -> str:
        """Format `abs(value)` in this notation, with `minus` for a negative HTML exponent."""
        number = Decimal(repr(abs(value)))
        exponent = number.adjusted() if self.exponent and number else 0
        rounded = self._round_half_up(number.scaleb(-exponent))
        if self.exponent and rounded >= 10:
            exponent += 1
            rounded = self._round_half_up(number.scaleb(-exponent))
        integer, _, fraction = f"{rounded:,f}".partition(".")
        integer = "" if integer == "0" and not self.integer else integer.replace(",", self.group_separator)
        return f"{integer}{self.decimal_separator}{fraction}{self._format_exponent(exponent, minus)}"

    def _round_half_up(self, number: Decimal) -> Decimal:
        return number.quantize(Decimal(1).scaleb(-len(self.fraction)), ROUND_HALF_UP, Context(prec=600))

    def _format_exponent(self, exponent: int, minus: str) -> str:
        prefix = self.exponent_prefix
        if not prefix:
            return ""
        if self.exponent[-1] not in "0123456789":
            return prefix + str(exponent).translate(_TO_SUPERSCRIPT)
        sign = self.exponent.rstrip("0123456789")
        digits = self.exponent[len(sign) :]
        if exponent >= 0:
            sign = "+" if sign == "+" else ""
        elif sign in ("", "+"):
            sign = minus if prefix.endswith(">") else "-"
        text = sign + str(abs(exponent)).zfill(len(digits) if digits[0] == "0" else 1)
        needs_braces = prefix.endswith("^") and "\\" in prefix and len(text) > 1
        return prefix + (f"{{{text}}}" if needs_braces else text)


def parse_number_before(
    text: str, start: int, end: int, min_offset: int = 0, equation_start: int | None = None
) -> NumberLiteral:
    """Parse the number that precedes a value marker.

    Parameters
    ----------
    text : str
        The page's source.
    start, end : int
        The marker's span.
    min_offset : int
        The lowest offset at which the digits may start.
    equation_start : int, optional
        Offset of the TeX equation that contains the number.

    Returns
    -------
    NumberLiteral

    Raises
    ------
    UsageError
        If no number precedes the marker, or the digits are part of another token.
    """

    def is_preceded_by(pattern: re.Pattern[str], offset: int) -> bool:
        return bool(pattern.search(text[max(0, offset - LOOKBEHIND_LENGTH) : offset]))

    match = _NUMBER.search(text, max(min_offset, start - LOOKBEHIND_LENGTH), start)
    if match and not match["integer"] and is_preceded_by(_TOKEN_END, match.start()):
        match = _NUMBER.search(text, match.start() + 1, start)  # the point is a full stop
    if match and match["group_separator"] == " " and is_preceded_by(_ENCLOSING_TOKEN, match.start()):
        match = _NUMBER.search(text, match.start() + match[0].index(" "), start)  # as in "s1 151.8"
    if not match or re.search(r"\n[\s>]*\n|\r[ \t>]*\r|```|~~~", match["suffix"]):
        raise UsageError(
            "A value marker must directly follow a number in digits, as in 0.362<!--= lasso.test_r2 -->. "
            "For a number in words, use a claim."
        )
    groups = match.groupdict("")
    is_percent = bool(re.search("[%％]", groups.pop("suffix")) or _PERCENT.match(text, end, end + 20))
    sign = parse_sign(text, match.start(), equation_start)
    literal = NumberLiteral(
        match.start(), match.start("suffix"), sign, equation_start, **groups, is_percent=is_percent
    )
    if any(is_preceded_by(_ENCLOSING_TOKEN, offset) for offset in {literal.start, literal.signed_start}):
        raise UsageError(
            f"'{text[literal.signed_start : literal.end]}' is part of an identifier, a URL, an exponent "
            "or a longer number. Put the marker after a separate number, and write a power of ten as 1e-8."
        )
    return literal


def format_value(
    text: str, literal: NumberLiteral, value: float, minus: str = "-", *, is_magnitude: bool = False
) -> tuple[str, str]:
    """Format `value` so that the text states it, sign included.

    Parameters
    ----------
    text : str
        The page's source.
    literal : NumberLiteral
        The number to replace.
    value : float
        The new value.
    minus : str
        The minus sign to use in prose if `literal` has none.
    is_magnitude : bool
        Whether the marker's expression removes the sign, so that a preceding operator is not the value's.

    Returns
    -------
    symbol, digits : str
        Replacements for `literal.sign` and for `text[literal.start:literal.end]`.

    Raises
    ------
    UsageError
        If the result would be ambiguous, or would be parsed as another value.
    """
    sign = literal.sign
    minus = sign.symbol if sign.is_minus else minus if literal.equation_start is None else "-"
    digits = literal.format_magnitude(value, minus)
    signum = 0 if digits == literal.format_magnitude(0) else -1 if value < 0 else 1
    symbol = _select_symbol(text, literal, signum, minus, is_magnitude, f"{value:.6g}")

    prefix = text[: sign.start][-2 * LOOKBEHIND_LENGTH :]
    updated = prefix + symbol + text[sign.end : literal.start] + digits
    end, equation_start = len(updated), literal.equation_start
    if equation_start is not None:
        equation_start = max(0, equation_start - sign.start + len(prefix))
    updated += text[literal.end : literal.end + LOOKBEHIND_LENGTH]
    with suppress(UsageError):  # the next run must parse the same value
        reparsed = parse_number_before(updated, end, end, 0, equation_start)
        shift = reparsed.start - (end - len(digits))
        is_aligned = shift == 0 or (shift < 0 and reparsed.group_separator == " ")
        if (
            is_aligned
            and _select_symbol(updated, reparsed, signum, minus, is_magnitude, "") == reparsed.sign.symbol
        ):
            return symbol, digits
    raise UsageError(
        f"The value is {value:.6g}, which would be ambiguous after the text before it, as in a "
        "descending range. Put the number in parentheses, or write a range with 'to'."
    )


def _select_symbol(
    text: str, literal: NumberLiteral, signum: int, minus: str, is_magnitude: bool, value_text: str
) -> str:
    """Return the symbol to write before the digits of a value with sign `signum` (-1, 0 or 1)."""
    sign, role = literal.sign, literal.sign.role
    if is_magnitude and sign.symbol and (role is not SignRole.UNARY or text[sign.end].isspace()):
        role = SignRole.SEPARATOR

    def create_error(cause: str, hint: str = "Put the number in parentheses.") -> UsageError:
        return UsageError(f"The value is {value_text}, but {cause}. {hint}")

    preceding = text[max(0, literal.start - LOOKBEHIND_LENGTH) : literal.start]
    if role is SignRole.IMPLICIT_PRODUCT and (signum < 0 or _ADJACENT_NUMBER.search(preceding)):
        raise create_error("no operator precedes the number", "Insert + or \\cdot, or put it in parentheses.")
    if role is SignRole.UNARY and sign.symbol:
        outer_sign = parse_sign(text, sign.start, literal.equation_start)
        if outer_sign.is_minus and outer_sign.role is not SignRole.UNARY:
            raise create_error(
                "two signs precede the number", "Delete one, or put the number in parentheses."
            )
    if signum < 0:
        if role is SignRole.SEPARATOR:
            raise create_error(
                f"the '{sign.symbol}' before the number is not its sign",
                "Put the number in parentheses, or write a range with 'to'.",
            )
        if _POWER_FOLLOWS.match(text, literal.end):
            raise create_error("the exponent after the number would not apply to its sign")
        return minus
    if role is SignRole.OPERATOR and sign.is_minus and signum:
        raise create_error(
            f"the '{sign.symbol}' before the number could be its sign, a subtraction or a range",
            "For a sign, change it to +. For a subtraction, put the number in parentheses. "
            "For a range, use an en dash (–) or 'to'.",
        )
    if role is SignRole.TERM_SIGN:
        return "+"
    return "" if role is SignRole.UNARY and sign.is_minus else sign.symbol


def infer_number_format(literals: Iterable[NumberLiteral]) -> tuple[set[str], str]:
    """Return the decimal marks that `literals` use, and their first minus sign (default "-")."""
    literals = list(literals)
    minus = next((literal.sign.symbol for literal in literals if literal.sign.is_minus), "-")
    return {literal.decimal_mark for literal in literals} - {""}, minus


def disambiguate_literal(
    literal: NumberLiteral, value: float, page_marks: set[str], language_mark: str
) -> NumberLiteral:
    """Choose between the two interpretations of a literal such as "3,169" or "27 265".

    Parameters
    ----------
    literal : NumberLiteral
        The parsed number.
    value : float
        The new value. The interpretation nearest to it is preferred.
    page_marks : set of str
        The decimal marks of the page's other values.
    language_mark : str
        The decimal mark of the page's language, or "" if no language is set.

    Returns
    -------
    NumberLiteral

    Raises
    ------
    UsageError
        If `value` and the page suggest different interpretations.
    """

    def compute_log_distance(candidate: NumberLiteral) -> float:
        return abs(math.log((candidate.magnitude or 0.1) / max(abs(value), 1e-300)))

    if literal.group_separator == " ":
        head_length = literal.integer.index(" ") + 1
        start = literal.start + head_length
        tail = replace(literal, start=start, sign=Sign(start), integer=literal.integer[head_length:])
        if tail.integer[0] == "0" or compute_log_distance(literal) <= compute_log_distance(tail):
            return literal
        if value >= 0 and tail.format_magnitude(value) == tail.format_magnitude(tail.magnitude):
            return tail
        raise UsageError(
            f"'{literal.integer}' may be one number or two. Replace it with the value, {value:.6g}."
        )
    if not literal.is_ambiguous:
        return literal
    decimal, mark = literal.to_decimal(), literal.group_separator.strip("{}")
    if literal.exponent or (mark == "." and "," not in {*page_marks, language_mark}):
        return decimal
    nearest = min(decimal, literal, key=compute_log_distance)
    known_marks = page_marks or ({"."} if language_mark == "." else set())
    if len(known_marks) == 1 and (mark in known_marks) != (nearest is decimal):
        raise UsageError(
            f"The '{mark}' in '{literal.integer}' may be a decimal or a thousands separator: "
            f"the page suggests one, and the value, {value:.6g}, the other. "
            "Write the number with one or two decimals, or with no separator."
        )
    return nearest
