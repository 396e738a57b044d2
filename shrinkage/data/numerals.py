"""Parsing of one cell's text as a number, under both decimal marks."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from shrinkage.data.column_names import normalize_text

_CURRENCY = r"(?:us|mx|r|a|c|hk|nt)?\$|[€£¥₹₩₽]|usd|eur|gbp|mxn|cny|rmb|chf|元"
_NUMERAL = re.compile(
    rf"([-+]?) ?({_CURRENCY})? ?([-+]?)"
    r"([.,]?\d(?:[\d.,' ]*\d)?\.?(?:e[-+]?\d+)?)"
    r" ?(万亿|[千百]?[万萬]|[亿億]|千(?=元|$))?"
    rf" ?(?:(%|{_CURRENCY})|((?:°|[^\W\d_])[^\W\d_]{{0,11}}(?:/[a-z]+)?[23]?))?",
    re.IGNORECASE,
)
_GROUPED_DIGITS = r"[1-9]\d{0,2}([, '])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}"  # thousands, or lakhs
_DECIMAL_POINT_DIGITS = re.compile(rf"(?:{_GROUPED_DIGITS})(?:\.\d*)?|\d*(?:\.\d*)?(?:[eE].+)?")
_UNAMBIGUOUS_FLOAT = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})(?:e[-+]\d+)?")
_SUPERSCRIPT = re.compile(r"[\d.,] ?[⁺⁻⁰¹²³⁴-⁹₀-₉①-⑳]")  # NFKC would append these to the preceding digits
_CASE_SENSITIVE_UNIT = re.compile(r"^[MP](?=[^\W\d])|B$")  # mega versus milli, and bytes versus bits
_MULTIPLIER_EXPONENTS = {"百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_TO_ASCII_PUNCTUATION = str.maketrans("−–‐‑’", "----'")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DELETE_GROUP_SEPARATORS = str.maketrans("", "", ", '")


class Numeral(NamedTuple):
    """A cell's numeric value under each decimal mark."""

    point_value: float
    comma_value: float
    decimal_mark: str = ""  # set if only one mark is valid, and then the two values are equal
    unit: str = ""  # case-normalized, for comparison
    has_letter_suffix: bool = False  # a unit in '5 kg', but part of a name in '5B'


def parse_numeral(text: str) -> Numeral | None:
    """Parse normalized `text` such as '1.234,5 €', '−3e2', '(40)' or '12%'. Return None if not numeric."""
    if not text.isascii():
        if _SUPERSCRIPT.search(text):
            return None
        text = unicodedata.normalize("NFKC", text).translate(_TO_ASCII_PUNCTUATION)
    text = text.removeprefix("'")  # a spreadsheet's prefix for a number stored as text
    if text.lstrip("+-").lower() in ("inf", "infinity", "∞"):
        return Numeral(inf, inf)
    if text.endswith(("-", ")")):  # accounting formats: 7- and (7)
        text = re.sub(r"^(?:\((.*)\)|(.*)-)$", r"-\1\2", text)
    if len(text) > 400 or not (match := _NUMERAL.fullmatch(text)):  # no float has 400 digits
        return None
    outer_sign, prefix, inner_sign, digits, multiplier, symbol, letters = match.groups("")
    is_label = letters.lower() in ("st", "nd", "rd", "th") or (letters and digits[-1] == ".")  # '2. Black'
    if is_label or (outer_sign and inner_sign) or (prefix and symbol + letters):
        return None
    sign = outer_sign + inner_sign
    exponent = sum(map(_MULTIPLIER_EXPONENTS.__getitem__, multiplier)) if multiplier else 0
    point_value = _parse_digits(sign, digits, exponent)
    comma_value = _parse_digits(sign, digits.translate(_SWAP_MARKS), exponent)
    is_case_sensitive = letters and _CASE_SENSITIVE_UNIT.search(letters)
    unit = letters.upper() if is_case_sensitive else (prefix + symbol + letters).lower()
    if comma_value is None:
        return None if point_value is None else Numeral(point_value, point_value, ".", unit, bool(letters))
    if point_value is None:
        return Numeral(comma_value, comma_value, ",", unit, bool(letters))
    return Numeral(point_value, comma_value, "", unit, bool(letters))


def _parse_digits(sign: str, digits: str, exponent: int) -> float | None:
    if not _DECIMAL_POINT_DIGITS.fullmatch(digits):
        return None
    value = float(sign + digits.translate(_DELETE_GROUP_SEPARATORS))
    return float(Decimal(repr(value)).scaleb(exponent)) if exponent else value  # float products round


@lru_cache(100_000)  # a file's first rows are parsed for the header, and again for the decimal mark
def parse_number(cell: str) -> Numeral | None:
    """Parse the raw text of `cell`. Return None if it is not numeric or has a letter suffix."""
    if _UNAMBIGUOUS_FLOAT.fullmatch(cell):  # fast path for wide tables
        return Numeral(value := float(cell), value, ".")
    numeral = parse_numeral(normalize_text(cell))
    return None if numeral is None or numeral.has_letter_suffix else numeral


def collect_decimal_marks(numerals: Iterable[Numeral | None]) -> set[str]:
    """Return the decimal marks that `numerals` determine unambiguously."""
    return {numeral.decimal_mark for numeral in numerals if numeral} - {""}


def find_large_integers(values: Any, has_known_mark: bool) -> Any:
    """Return a mask of the `values` beside which '2.862' in the same column could mean 2862.

    The threshold is 100 if `has_known_mark` (other cells determine the decimal mark), and otherwise 20.
    Beside smaller integers only, 2862 would leave the column with no value from 20 to 1,000.
    """
    return (abs(values) >= (100 if has_known_mark else 20)) & (values == values.round())
