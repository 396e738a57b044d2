"""Detection of columns that may not be features: row counters, row labels and split indicators."""

import re

import numpy as np
import pandas as pd

from shrinkage.data.column_names import fold_text, quote_option_value
from shrinkage.data.column_parser import ColumnParser
from shrinkage.data.keywords import (
    AMBIGUOUS_IDENTIFIER_NAME,
    IDENTIFIER_NAME,
    MAX_YEAR,
    MIN_YEAR,
    MISSING_MARKERS,
    SUBSET_CODES,
)
from shrinkage.data.raw_table import Floats, Mask, RawColumn
from shrinkage.data.type_inference import Variable, parse_categorical, parse_quantity

_MIN_EXPECTED_DUPLICATES = 7  # a measurement then has no duplicate with probability below 0.001
_SPLIT_NAME_AFFIXES = {"", "is", "in", "set", "flag"}


def parse_feature(parser: ColumnParser, has_target: Mask, index: int, is_only: bool) -> Variable | str:
    """Parse a candidate feature column, or return the reason to exclude it.

    Parameters
    ----------
    parser : ColumnParser
        The column's parser. An ambiguous column adds an error to its table.
    has_target : ndarray of bool, shape (n_rows,)
        The rows whose target is not missing.
    index : int
        The column's index in the table.
    is_only : bool
        Whether it is the only candidate, in which case consecutive integers are a feature.
    """
    column = parser.column
    if not column.name or "label" in parser.kinds:
        return "row labels" if column.name else "unnamed"
    if index in parser.table.hidden_columns:
        return "hidden in the workbook"
    if not (value_count := np.count_nonzero(~column.is_missing)):
        return "empty"
    if value_count < len(has_target):
        is_text = np.isnan(column.point_values).all()
        is_empty = column.codes < 0 if is_text else column.is_missing  # in text, NA may be a level
        if is_empty[has_target].sum() > has_target.sum() / 2:
            return "mostly empty"
    can_be_metadata = not parser.table.is_preselected
    if can_be_metadata and (reason := _detect_identifier(parser, index == 0, is_only)):
        return reason
    if variable := parse_quantity(parser):
        if can_be_metadata:
            _check_split_indicator(parser, variable.values)
        return variable
    level_count = _count_distinct(column)
    if level_count == value_count or level_count > max(10, value_count / 2):
        return "row labels"
    variable = parse_categorical(parser)
    subsets = {SUBSET_CODES.get(fold_text(level)) for level in variable.levels}
    if can_be_metadata and None not in subsets and subsets > {0}:
        return f"subset names; to use them, pass --split {quote_option_value(column.name)}"
    return variable


def _detect_identifier(parser: ColumnParser, is_first: bool, is_only: bool) -> str:
    """Return the reason to exclude an identifier column, or "". An ambiguous column adds an error."""
    column, values = parser.column, parser.column.point_values
    if (values[:20].round() < values[:20]).any():  # fast path: most measurements have fractions
        return ""
    name = fold_text(re.sub(r"(?<=[a-z])I[dD]$", " id", column.name))
    has_id_name = IDENTIFIER_NAME.fullmatch(name)
    values = values[~column.is_missing] if column.is_missing.any() else values
    if np.isnan(values).any():
        return "row labels" if has_id_name and _count_distinct(column) == len(values) else ""
    is_ambiguous = False
    if has_id_name or AMBIGUOUS_IDENTIFIER_NAME.fullmatch(name):
        if (values != values.round()).any():
            return ""
        is_unique, steps = pd.Index(values).is_unique, np.diff(values)
        if is_unique and (has_id_name or (values[0] in (0, 1) and (steps == 1).all())):
            return "a row counter"
        if has_id_name:  # with duplicates, as in panel data
            choices = {"number": "a measurement", "text": "a level", "label": "an identifier"}
            parser.resolve_ambiguity(~column.is_missing, choices)
            return ""
        is_ambiguous = is_unique and bool((steps > 0).all() or np.ptp(values) < 2 * len(values))
    if is_ambiguous or (not is_only and _is_counter_like(values, 5 if is_first else 10)):
        parser.resolve_ambiguity(~column.is_missing, {"number": "a measurement", "label": "a row number"})
    return ""


def _is_counter_like(values: Floats, min_count: int) -> bool:
    """Whether `values` are integers, other than years, that are nearly consecutive or improbably distinct."""
    count, minimum, maximum = len(values), float(values.min()), float(values.max())
    span = maximum - minimum + 1
    if count < min_count or not 0.9 * count < span < 2**53 or MIN_YEAR <= minimum <= maximum <= MAX_YEAR:
        return False
    # The expectation for `count` uniform draws from `span` integers. Other distributions give more.
    expected_duplicates = count + span * np.expm1(-count / span)
    is_dense = span <= 1.25 * count + 1
    if (not is_dense and expected_duplicates < _MIN_EXPECTED_DUPLICATES) or (values != values.round()).any():
        return False
    if is_dense and (np.diff(values) > 0).all():
        return True
    duplicate_count = count - len(pd.unique(values))
    return bool(expected_duplicates >= max(_MIN_EXPECTED_DUPLICATES, 20 * duplicate_count))


def _check_split_indicator(parser: ColumnParser, values: Floats) -> None:
    """Add an error for a binary column that is named after a subset, such as `test` or `is_train`."""
    name = parser.column.name
    words = [word for word in re.split(r"[ _.-]", fold_text(name)) if word not in _SPLIT_NAME_AFFIXES]
    subset = SUBSET_CODES.get(words[0].removeprefix("is")) if len(words) == 1 else None
    if subset is None or {*np.unique(values[~np.isnan(values)])} != {0, 1}:
        return
    test_value = parser.column.get_text((values == (subset != 0)).argmax())
    split = quote_option_value(f"{name}={test_value}")
    parser.table.errors.append(
        f"Column '{name}' could mark the test rows (--split {split}), be a feature "
        f"({parser.format_option('number')}), or be neither (--drop {quote_option_value(name)})."
    )


def _count_distinct(column: RawColumn) -> int:
    texts = {token.folded for token in column.tokens} - MISSING_MARKERS
    return len(texts) + pd.Series(column.numbers).nunique()
