"""Type inference for one column: boolean, time, date, number or categorical."""

import re
from collections.abc import Iterable
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from shrinkage.data.column_names import fold_text
from shrinkage.data.column_parser import ColumnParser, ParsedValues
from shrinkage.data.dates import parse_dates, parse_times
from shrinkage.data.keywords import (
    BOOLEAN_LETTER_PAIRS,
    FALSE_KEYWORDS,
    MISSING_MARKERS,
    NUMERIC_MISSING_MARKERS,
    TRUE_KEYWORDS,
)
from shrinkage.data.numerals import collect_decimal_marks, find_large_integers, parse_number
from shrinkage.data.raw_table import Floats, Indices, Mask, RawColumn, create_column

BOOLEAN_CONVERSION = "1 for yes and 0 for no"
_MAX_NUMERIC_LEVELS = 10  # a column with more distinct numbers is not categorical
_INTERVAL = re.compile(r"\d+ ?\+|[>≥]=? ?\d+|\d+ ?- ?\d+")  # a level among counts: '3+', '4-6'
_MISSING_KEY = chr(0x10FFFF)  # sorts after any text
_LOWERCASE_RUN = re.compile("[a-z]{3}")  # identifies 'McDonald' as a word, despite its mixed case
CASE_SENSITIVE_CODE = re.compile(r"[^MFmf]|[A-Z][a-z]|(?i:(?:([a-z])\1)+)|\d.*")  # 'A', 'Co', 'aabb', '5 mW'


class Variable(NamedTuple):
    """A parsed column.

    Attributes
    ----------
    name : str
        The column's name.
    values : ndarray of shape (n_rows,)
        Numbers, or indices into `levels`. NaN where missing.
    conversion : str
        A description of how text was converted to `values`, or "" for plain numbers.
    levels : tuple of str
        The sorted levels of a categorical column. Empty for other types.
    """

    name: str
    values: Floats
    conversion: str = ""
    levels: tuple[str, ...] = ()


def parse_variable(parser: ColumnParser) -> Variable:
    """Parse the column as a quantity if possible, and otherwise as categorical."""
    return parse_quantity(parser) or parse_categorical(parser)


def parse_quantity(parser: ColumnParser) -> Variable | None:
    """Parse the column as booleans, times, dates or numbers. Return None if it is categorical."""
    column, kinds = parser.column, parser.kinds
    if kinds & {"text", "caseless"}:
        return None
    parsed = parse_booleans(column) if column.tokens or kinds else (column.numbers, "")
    if kinds or not column.is_categorical:
        parsed = parsed or parse_times(parser) or parse_dates(parser) or _parse_numbers(parser)
    if not parsed:
        return None
    parser.report_cells(np.isinf(parsed[0]), "is not a finite number. Correct or clear the cell.")
    return Variable(column.name, *parsed)


def parse_booleans(column: RawColumn) -> ParsedValues | None:
    """Parse keywords such as yes and no as 1 and 0. Return None if `column` has any other values."""
    keywords = {token.folded.rstrip(".") for token in column.tokens} & (TRUE_KEYWORDS | FALSE_KEYWORDS)
    are_letters = all(len(keyword) == 1 and keyword.isascii() for keyword in keywords)
    if are_letters and keywords not in BOOLEAN_LETTER_PAIRS:
        return None
    if keywords - {"0", "1"} <= NUMERIC_MISSING_MARKERS:  # 无 among zeros and ones is a missing value
        return None
    mapping = {keyword: keyword in TRUE_KEYWORDS for keyword in keywords}
    values = column.map_tokens(lambda token: mapping.get(token.folded.rstrip("."), np.nan), column.numbers)
    return (values, BOOLEAN_CONVERSION) if (np.isin(values, (0, 1)) | column.is_missing).all() else None


def _parse_numbers(parser: ColumnParser) -> ParsedValues | None:
    column = parser.column
    is_numeral = ~np.isnan(column.point_values)
    # '79¹' is a number with a footnote or an exponent, and not a level.
    non_ascii_texts = [token.folded for token in column.tokens if not (token.numeral or token.text.isascii())]
    can_be_categorical = not parser.kinds and not any(map(parse_number, non_ascii_texts))
    if can_be_categorical and not is_numeral.any():
        return None
    units = column.map_tokens(lambda token: token.numeral.unit if token.numeral else "", "")
    has_suffix = column.map_tokens(lambda token: bool(token.numeral and token.numeral.has_letter_suffix))
    is_suffixed_column = has_suffix.sum() > is_numeral.sum() / 2
    unit = mode(units[(has_suffix == is_suffixed_column) & (units != "")].tolist() or [""])
    # A currency symbol is optional, but 5 beside 5% could be either 5% or 500%.
    is_unit_optional = ~is_suffixed_column & ((unit != "%") | (column.point_values == 0))
    is_valid = is_numeral & ((units == unit) | ((units == "") & is_unit_optional))

    if (is_invalid := column.is_present & ~is_valid).any() and "number-or-gap" not in parser.kinds:
        if can_be_categorical and _is_categorical(column, is_invalid, has_suffix):
            return None
        example = f" like '{column.get_text(is_valid.argmax())}'" if unit else ""
        parser.report_cells(
            is_invalid,
            f"is not a number{example}. Correct it, read it as missing "
            f"({parser.format_option('number-or-gap')}), or read the column as categorical "
            f"({parser.format_option('text')}).",
        )
    values, example = _resolve_decimal_mark(parser)
    values = np.where(is_valid, values, np.nan)
    if unit == "%":
        return values / 100, f"fractions (50% is 0.5){example}"
    return values, f"numbers, without the unit{example}" if unit else example and f"numbers{example}"


def _is_categorical(column: RawColumn, is_invalid: Mask, has_suffix: Mask) -> bool:
    """Whether the numerals are levels, as in '1Floor' or '3+': levels have few distinct values."""
    is_numeral, is_valid = ~np.isnan(column.point_values), column.is_present & ~is_invalid
    distinct_count = len(np.unique(column.point_values[is_numeral]))
    texts = [token.folded for token in column.take_rows(np.flatnonzero(is_invalid & ~is_numeral)).tokens]
    if distinct_count > max(2, len(texts), min(_MAX_NUMERIC_LEVELS, is_numeral.sum() / 2)):
        return False
    if is_valid.sum() <= is_invalid.sum() or distinct_count == 1:
        return bool(texts or has_suffix.any())
    if has_suffix[is_valid].any():
        is_typo = _is_rare(is_invalid.sum(), len(is_invalid))
        return len(np.unique(column.point_values[is_valid])) < 3 or not is_typo
    return not is_numeral[is_invalid].any() and all(map(_INTERVAL.fullmatch, texts))


def _resolve_decimal_mark(parser: ColumnParser) -> ParsedValues:
    """Return the values, and an example for the notice if the column does not determine its decimal mark."""
    column, table = parser.column, parser.table
    point_values, comma_values = column.point_values, column.comma_values
    column_marks = collect_decimal_marks(token.numeral for token in column.tokens)
    values_by_kind = {"decimal-point": point_values, "decimal-comma": comma_values}
    is_ambiguous = (point_values != comma_values) & ~np.isnan(point_values)
    is_specified = bool(parser.kinds & values_by_kind.keys())
    if not is_ambiguous.any() or (len(column_marks) == 1 and not is_specified):
        return comma_values if "," in column_marks else point_values, ""
    row, has_known_mark = is_ambiguous.argmax(), len(table.decimal_marks) == 1
    mark = "".join(table.decimal_marks) or table.default_decimal_mark
    if mark and mark in fold_text(column.get_text(row)):
        is_determined = not find_large_integers(point_values[~is_ambiguous], has_known_mark).any()
    else:
        is_determined = has_known_mark or parser.is_equivalent(point_values, comma_values)
    choices = {kind: f"{values[row]:.15g}" for kind, values in values_by_kind.items()}
    kind = "decimal-comma" if mark == "," else "decimal-point"
    if is_specified or not is_determined:
        kind = parser.resolve_ambiguity(is_ambiguous, choices)
    return values_by_kind[kind], f" ('{column.get_text(row)}' is {choices[kind]})"


def parse_categorical(parser: ColumnParser) -> Variable:
    """Parse the column as sorted levels, merging texts that differ in case or in a trailing period."""
    column = parser.column
    if not np.isnan(column.numbers).all():
        column = create_column(column.name, pd.Series(map(column.get_text, range(len(column.numbers)))))
    tokens, counts = column.tokens, np.bincount(column.codes + 1)[1:]
    texts = np.array([*(token.text for token in tokens), "(empty)"], object)
    groups: dict[str, list[int]] = {}  # each level's token codes, by descending frequency
    for code in np.argsort(-counts, kind="stable").tolist():
        folded = tokens[code].folded
        key = _MISSING_KEY if folded in MISSING_MARKERS else folded.rstrip(".。") or folded
        groups.setdefault(key, []).append(code)
    missing_codes = groups.pop(_MISSING_KEY, [])
    if keys := [key for key, codes in groups.items() if _is_case_ambiguous(texts[codes], counts[codes])]:
        modal_code, variant_code = groups[keys[0]][:2]
        choices = {"text": "a separate level", "caseless": f"the same as '{texts[modal_code]}'"}
        if parser.resolve_ambiguity(column.codes == variant_code, choices) == "text":
            groups |= {f"{key}\0{texts[code]}": [code] for key in keys for code in groups.pop(key)}
    if column.is_missing.sum() > len(column.codes) / 20:  # frequent markers are a level: NA, North America
        is_word = missing_codes and texts[missing_codes[0]].isalpha()
        groups[tokens[missing_codes[0]].folded if is_word else _MISSING_KEY] = [*missing_codes, -1]
    level_indices, levels = np.full(len(tokens) + 1, np.nan), list[str]()
    for key in sorted(groups):
        level_indices[groups[key]] = len(levels)
        levels.append(key if key in texts[groups[key]] else texts[groups[key][0]])
    return Variable(column.name, level_indices[column.codes], levels=tuple(levels))


def _is_case_ambiguous(variants: Iterable[str], counts: Indices) -> bool:
    """Whether case may distinguish `variants`, as it does in genotypes but not in words or rare typos."""
    texts = [text.rstrip(".") for text in variants]
    variant_count = counts[[text != texts[0] for text in texts]].sum()
    is_word = all(
        _LOWERCASE_RUN.search(text) or text in (text.lower(), text.upper(), text.title()) for text in texts
    )
    is_code = any(map(CASE_SENSITIVE_CODE.fullmatch, texts))
    return variant_count > 0 and sum((not is_word, not _is_rare(variant_count, counts.sum()), is_code)) > 1


def _is_rare(count: float, total: int) -> bool:
    """Whether `count` cells of `total` are few enough to be typos."""
    return count <= max(1, total / 20)
