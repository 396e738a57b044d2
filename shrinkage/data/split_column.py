"""Parsing of the column that assigns rows to subsets: 0 training, 1 validation, 2 test."""

import re
from collections.abc import Iterable

import numpy as np

from shrinkage.data.column_names import fold_text, format_names, normalize_text, quote_option_value
from shrinkage.data.column_parser import ColumnParser
from shrinkage.data.keywords import FALSE_KEYWORDS, SUBSET_CODES, TRUE_KEYWORDS
from shrinkage.data.numerals import parse_number
from shrinkage.data.type_inference import CASE_SENSITIVE_CODE, Variable, parse_booleans


def partition_split(split: str | None, names: Iterable[str]) -> tuple[str | None, str | None]:
    """Partition the value of `--split` into COLUMN and VALUE, which is None if absent.

    A column's name may itself contain "=", so the longest prefix that is in `names` is the column.
    """
    if split is None or "=" not in split:
        return split, None
    keys, fields = {*map(fold_text, names)}, split.split("=")
    lengths = range(len(fields), 1, -1)
    length = next((length for length in lengths if fold_text("=".join(fields[:length])) in keys), 1)
    return "=".join(fields[:length]), "=".join(fields[length:]) if fields[length:] else None


def parse_subsets(parser: ColumnParser, test_value: str | None = None) -> Variable:
    """Return each row's subset code, from the cell's keyword or its equality to `test_value`."""
    if test_value is not None:
        return _split_by_value(parser, test_value)
    column, codes = parser.column, SUBSET_CODES
    example = quote_option_value(f"{column.name}=VALUE")
    hint = f"Pass --split {example} with the test rows' value, or use train, validation and test"
    # In a column named 'test' or 'validation', yes does not mean training.
    if not any(map(SUBSET_CODES.get, re.split(r"[ _.]", fold_text(column.name)))):
        codes = SUBSET_CODES | dict.fromkeys(TRUE_KEYWORDS, 0) | dict.fromkeys(FALSE_KEYWORDS, 2)
        hint += "; or yes for training and no for test"
    texts = map(column.get_text, range(len(column.numbers)))
    subsets = np.array([codes.get(text.casefold()) for text in texts], float)
    parser.report_cells(np.isnan(subsets) & ~column.is_missing, f"is not a subset name. {hint}.", max_count=3)
    return Variable(column.name, subsets)


def _split_by_value(parser: ColumnParser, test_value: str) -> Variable:
    """Assign the rows that equal `test_value`, as text, number or boolean, to the test subset."""
    column, text, key = parser.column, normalize_text(test_value), fold_text(test_value)
    is_test = column.map_tokens(lambda token: token.text == text)
    if not is_test.any() or not CASE_SENSITIVE_CODE.fullmatch(text):
        is_test = column.map_tokens(lambda token: token.folded == key)
    if numeral := parse_number(test_value):
        is_test = is_test | (column.point_values == numeral.point_value)
    values, _ = parse_booleans(column) or (column.point_values, "")
    if key in TRUE_KEYWORDS | FALSE_KEYWORDS and (np.isin(values, (0, 1)) | column.is_missing).all():
        is_test = is_test | (values == (key in TRUE_KEYWORDS))
    is_unassigned = column.is_missing & ~is_test
    if not is_test.any() or (is_test | is_unassigned).all():
        examples = format_names(
            dict.fromkeys(map(column.get_text, np.flatnonzero(~column.is_missing)[:1000]))
        )
        parser.table.errors.append(
            f"--split: {'every' if is_test.any() else 'no'} row has the value '{test_value}' in column "
            f"'{column.name}'. Its values are {examples}."
        )
    return Variable(column.name, np.where(is_unassigned, np.nan, 2.0 * is_test))
