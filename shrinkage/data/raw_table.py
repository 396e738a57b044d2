"""A table before type inference, whose cells are numbers, text or empty."""

from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shrinkage.data.column_names import fold_text, normalize_text
from shrinkage.data.keywords import MISSING_MARKERS, NUMERIC_MISSING_MARKERS
from shrinkage.data.limits import MAX_CELLS
from shrinkage.data.numerals import Numeral, parse_numeral
from shrinkage.errors import UsageError

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
_NO_CODES = np.broadcast_to(-1, MAX_CELLS)  # a zero-stride view, so it allocates no memory
_NUMERIC_TYPES = float | Real | Decimal | np.bool_


class Token(NamedTuple):
    """A distinct cell text in a column, parsed once for all its occurrences."""

    text: str
    folded: str
    numeral: Numeral | None


@dataclass
class RawColumn:
    """A column whose numeric cells are in `numbers` and whose text cells are dictionary-encoded."""

    name: str
    numbers: Floats  # NaN for text and empty cells
    codes: Indices  # each text cell's index in `tokens`; -1 for other cells
    tokens: list[Token]
    is_categorical: bool = False  # the source has pandas' category dtype
    is_boolean: bool = False  # the source has a boolean dtype

    def map_tokens(self, function: Callable[[Token], Any], default: Any = False) -> NDArray[Any]:
        """Return `function(token)` for each text cell, and the scalar or array `default` for the others."""
        if not self.tokens:
            return default if np.ndim(default) else np.full(len(self.numbers), default)
        return np.where(self.codes < 0, default, np.array([*map(function, self.tokens)])[self.codes])

    @cached_property
    def is_missing(self) -> Mask:
        """The cells that are missing in a column of any type."""
        return self.map_tokens(lambda token: token.folded in MISSING_MARKERS, np.isnan(self.numbers))

    @cached_property
    def is_present(self) -> Mask:
        """The cells that are not missing if the column is numeric, where 'None' also marks a missing cell."""
        return self.map_tokens(lambda token: token.folded not in NUMERIC_MISSING_MARKERS, ~self.is_missing)

    @cached_property
    def point_values(self) -> Floats:
        """The cells' values, with a decimal point assumed in ambiguous cells. NaN where not numeric."""
        return self.map_tokens(
            lambda token: token.numeral.point_value if token.numeral else np.nan, self.numbers
        )

    @cached_property
    def comma_values(self) -> Floats:
        """The cells' values, with a decimal comma assumed in ambiguous cells. NaN where not numeric."""
        return self.map_tokens(
            lambda token: token.numeral.comma_value if token.numeral else np.nan, self.numbers
        )

    def get_text(self, row: Any) -> str:
        """Return the text of the cell at index `row`."""
        return self.tokens[self.codes[row]].text if self.codes[row] >= 0 else format_cell(self.numbers[row])

    def take_rows(self, rows: Indices | slice) -> "RawColumn":
        """Return a column of the given `rows`, without unused tokens."""
        numbers = self.numbers[rows]
        if not self.tokens:
            return RawColumn(self.name, numbers, _NO_CODES[: len(numbers)], [], is_boolean=self.is_boolean)
        codes, used_codes = pd.factorize(np.append(-1, self.codes[rows]))  # -1 is first, so it maps to -1
        tokens = [self.tokens[code] for code in used_codes[1:]]
        return RawColumn(self.name, numbers, codes[1:] - 1, tokens, self.is_categorical)


@dataclass
class RawTable:
    """A source's columns, with the notices and errors accumulated while parsing them."""

    columns: list[RawColumn]
    locate_row: Callable[[Any], str]  # maps a row index to its source location, such as "line 18"
    notices: list[str]
    default_decimal_mark: str = ""  # assumed in 1.234 if no cell contradicts it
    decimal_marks: set[str] = field(default_factory=set)  # those that unambiguous cells use
    errors: list[str] = field(default_factory=list)
    find_short_lines: Callable[[], set[str]] = set  # locates rows with too few cells; rereads the file
    hidden_columns: Set[int] = frozenset()
    is_preselected: bool = False  # the caller selected the data, so it has no summary rows or identifiers

    def take_rows(self, rows: Indices) -> "RawTable":
        """Return a table of the ascending `rows`, which shares this one's `notices` and `errors`."""
        selection = slice(len(rows)) if rows.max(initial=0) < len(rows) else rows  # a slice avoids a copy
        columns = [column.take_rows(selection) for column in self.columns]
        return replace(self, columns=columns, locate_row=lambda row: self.locate_row(rows[row]))

    def raise_errors(self) -> None:
        """Raise one UsageError that lists all `errors`, if there are any."""
        if self.errors[1:]:
            self.errors.insert(0, f"The table has {len(self.errors):,} errors.")
        if self.errors:
            raise UsageError("\n- ".join(self.errors))


def create_column(name: str, series: "pd.Series[Any]") -> RawColumn:
    """Convert `series` to a RawColumn. Raise UsageError if it contains unhashable or complex values."""
    if series.dtype.kind in "fiub":
        is_boolean = series.dtype.kind == "b"
        return RawColumn(name, series.to_numpy(float), _NO_CODES[: len(series)], [], is_boolean=is_boolean)
    try:
        codes, distinct_values = pd.factorize(series)
    except TypeError:
        raise UsageError(
            f"Column '{name}' contains lists or other non-scalar values. Use one column per value."
        ) from None
    is_categorical, tokens = series.dtype == "category", list[Token]()
    numbers = np.full(len(distinct_values) + 1, np.nan)  # the last element is for the code -1
    token_indices = np.full(len(numbers), -1)
    for code, value in enumerate(distinct_values.tolist()):
        if isinstance(value, complex):
            raise UsageError(f"Column '{name}' contains complex numbers. Pass the real and imaginary parts.")
        if type(value) is not str and not is_categorical and isinstance(value, _NUMERIC_TYPES):
            numbers[code] = float(str(value) if type(value) is int else value)  # overflows to inf via str
        elif text := normalize_text(value if type(value) is str else format_cell(value)):
            token_indices[code] = len(tokens)
            tokens.append(
                Token(text, text.lower() if text.isascii() else fold_text(text), parse_numeral(text))
            )
    return RawColumn(name, numbers[codes], token_indices[codes], tokens, is_categorical)


def format_cell(value: object) -> str:
    """Format the `value` of a workbook or DataFrame cell as it would appear in a text file."""
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.15g}"
    if isinstance(value, timedelta):
        return f"{value / timedelta(hours=1):.12e} hours"
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
