"""Reading of CSV, TSV and similar text. Python analyzes a sample, then pandas' C parser reads the file."""

import io
import re
import warnings
from collections.abc import Callable
from functools import cache
from itertools import chain, repeat, zip_longest
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from shrinkage.data.column_names import fold_text, join_items
from shrinkage.data.dialect import QUOTE_HINT, WHITESPACE, detect_separator, iter_records, sample_lines
from shrinkage.data.header import classify_cell, find_header, is_mostly_numeric
from shrinkage.data.keywords import NUMERIC_MISSING_MARKERS
from shrinkage.data.limits import check_shape
from shrinkage.data.numerals import collect_decimal_marks, find_large_integers, parse_number
from shrinkage.data.raw_table import Indices, RawTable, create_column
from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions
from shrinkage.storage.text_encoding import detect_encoding

_SeriesList = list["pd.Series[Any]"]
_NO_DECIMAL_MARK = "\x01"  # as pandas' `decimal`, it leaves every number that has a mark as text
_SINGLE_BYTE_SEPARATOR = "\x1f"  # replaces a multibyte separator, which the C parser does not support
_NA_VALUES = [
    "NaN",
    *{convert(marker) for marker in NUMERIC_MISSING_MARKERS for convert in (str, str.upper, str.capitalize)},
]


def read_delimited(path: Path, options: DataOptions, notices: list[str]) -> RawTable:
    """Read the text file at `path`, appending to `notices`. Raise UsageError if it is malformed."""
    data = path.read_bytes()
    encoding = options.encoding or _detect_file_encoding(data, path.name, notices)
    data, is_unchanged = _convert_to_utf8(data, encoding)
    lines = sample_lines(_open_text(data))
    separator = detect_separator(lines)
    # numpy.savetxt prefixes a header with '# '.
    records = list(iter_records((re.sub("^# (?!of )", "", line) for line in lines), separator))
    rows = [cells for _, cells in records]
    names, start = find_header(rows, options.target, notices)
    if not (body := [row for row in rows[start:] if any(row)]):
        raise UsageError("The file has a header but no data rows. Save the entire table.")
    preamble_length = records[start][0]  # in lines
    names = _align_names(names, body, separator, lines[preamble_length].startswith('"'))
    check_shape(max(_count_character(data, newline) for newline in {"\n", lines[0][-1]}), len(names))
    offset = len("".join(lines[:preamble_length]).encode())
    has_quotes = data.find(b'"', offset) >= 0

    def reread_body() -> bytes:  # avoids retaining the text in memory with the parsed values
        return _convert_to_utf8(path.read_bytes(), encoding)[0][offset:]

    @cache
    def scan_rows() -> Indices:
        """Return each row's line number and cell count, neither of which pandas reports."""
        body_records = iter_records(_open_text(reread_body()), separator)
        return np.array([(preamble_length + index + 1, len(cells)) for index, cells in body_records])

    def locate_row(row: int) -> str:
        return f"line {scan_rows()[row, 0] if has_quotes else preamble_length + row + 1}"

    decimal_marks, undetermined_columns, csv_options = _infer_csv_options(body, separator, data, offset)
    if keys := {fold_text(name) for name, _ in options.read}:  # --read applies to a column's text
        csv_options["dtype"] |= {index: object for index, name in enumerate(names) if fold_text(name) in keys}
    # pandas parses a path in parallel, but `skiprows` miscounts lines that have a quote or a bare CR.
    source: Path | bytes = path.resolve()
    if not separator.isascii():
        source = data[offset:].replace(separator.encode(), _SINGLE_BYTE_SEPARATOR.encode())
        csv_options["sep"] = _SINGLE_BYTE_SEPARATOR
    elif is_unchanged and not re.search(rb'"|\r(?!\n)', data[:offset]):
        csv_options["skiprows"] = preamble_length
    else:
        source = data[offset:]
    del data
    try:  # with one extra column, because pandas silently truncates a long row at the start of a chunk
        series = _parse_csv(source, max(map(len, [names, *body])) + 1, csv_options)
    except pd.errors.ParserError:  # a row is longer still, or a quoted cell is unterminated
        check_shape(len(scan_rows()), max_width := scan_rows()[:, 1].max())
        try:
            series = _parse_csv(source, max(max_width, len(names)) + 1, csv_options)
        except pd.errors.ParserError:
            raise UsageError(f"A quoted cell on {locate_row(-1)} is unterminated. {QUOTE_HINT}") from None
    columns = [*map(create_column, chain(names, repeat("")), series)]

    # pandas parsed 2.862 as a decimal. Whether the column also has 988, or 988.000, requires the text.
    mark = csv_options["decimal"]
    non_integer = {index: column for index, column in enumerate(columns) if series[index].dtype.kind != "i"}
    is_large_integer = {
        index: find_large_integers(non_integer[index].numbers, decimal_marks == {mark})
        for index in undetermined_columns & non_integer.keys()
    }
    if ambiguous_columns := [index for index, mask in is_large_integer.items() if mask.any()]:
        expected_mark_count = sum(
            column.map_tokens(lambda token: token.text.count(mark), ~column.is_missing).sum()
            for column in non_integer.values()
        )
        if _count_character(reread_body(), mark) != expected_mark_count:
            text_options = csv_options | {"dtype": dict.fromkeys(ambiguous_columns, object)}
            texts = _parse_csv(source, len(columns), text_options)
            for index in ambiguous_columns:
                if not all(mark in text for text in texts[index][is_large_integer[index]]):
                    columns[index] = create_column(columns[index].name, texts[index])

    if has_quotes:
        _check_quotes(series, separator, len(names), locate_row)
    table = RawTable(columns, locate_row, notices, "." if separator in ", " else "", decimal_marks)
    return _check_row_lengths(table, len(names), scan_rows)


def _check_quotes(columns: _SeriesList, separator: str, width: int, locate_row: Callable[[int], str]) -> None:
    """Raise UsageError if two unmatched quotation marks have merged several rows into one cell."""
    for row, cell in chain(*(enumerate(series.tolist()) for series in columns if series.dtype.kind == "O")):
        if isinstance(cell, str) and ("\n" in cell or "\r" in cell):
            fields = cell.split(None if separator == WHITESPACE else separator)
            if len(fields) >= width and any(map(parse_number, " ".join(fields).split())):
                raise UsageError(f"A quoted cell on {locate_row(row)} spans several rows. {QUOTE_HINT}")


def _check_row_lengths(table: RawTable, width: int, scan_rows: Callable[[], Indices]) -> RawTable:
    """Report the data rows that have more than `width` cells, and return `table` without them."""
    columns = table.columns
    last_named = max(index for index, column in enumerate(columns) if column.name)
    table.find_short_lines = lambda: {f"line {line}" for line, count in scan_rows() if count <= last_named}
    is_long = ~np.all([column.is_missing for column in columns[last_named + 1 :]], axis=0)
    if is_long.any():  # a row without numbers is a note, which may have any length
        has_number = np.any([~np.isnan(column.point_values) for column in columns], axis=0)
        is_long &= (scan_rows()[:, 1] > width) & has_number
    details = [f"{scan_rows()[row, 1]} cells on {table.locate_row(row)}" for row in np.flatnonzero(is_long)]
    if not details:
        return table
    table.errors.append(
        f"There are {join_items(details)}, but the table has {width} columns. "
        "Quote any cell that contains the separator, or name every column."
    )
    return table.take_rows(np.flatnonzero(~is_long))


def _detect_file_encoding(data: bytes, file_name: str, notices: list[str]) -> str:
    if not (encoding := detect_encoding(data)):
        raise UsageError(
            "The file is neither text nor a workbook. Save it as CSV or xlsx, or pass --encoding."
        )
    if encoding not in ("ascii", "utf-8", "utf-8-sig"):
        notices.append(f"Decoded {file_name} as {encoding}. If its characters are wrong, pass --encoding.")
    return encoding


def _convert_to_utf8(data: bytes, encoding: str) -> tuple[bytes, bool]:
    """Return `data` as UTF-8 without a byte-order mark, and whether the bytes are unchanged."""
    if encoding == "ascii" and data.isascii():
        return data, True
    try:
        converted = data.decode(encoding).lstrip("\ufeff").encode()
    except LookupError:
        raise UsageError(f"--encoding: unknown codec '{encoding}'. Try utf-8, cp1252 or gb18030.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UsageError(f"Cannot decode line {line} as {encoding}. Pass the correct --encoding.") from None
    return converted, converted == data


def _count_character(data: bytes, character: str) -> int:
    """Count an ASCII `character` in `data`, several times faster than bytes.count."""
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // 500_000 + 1)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _open_text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _align_names(names: list[str], body: list[list[str]], separator: str, starts_quoted: bool) -> list[str]:
    """Return one name per cell of a `body` row. R's write.table omits the name of the row labels."""
    width, labels = mode(map(len, body)), [row[0] for row in body]
    if separator == WHITESPACE and len(names) > width:
        raise UsageError(
            f"The header has {len(names)} words but the rows have {width} cells. Quote multi-word names."
        )
    if width == len(names) + 1 and len(set(labels)) == len(labels) and all(row[-1].strip() for row in body):
        is_counter = all(map(str.isdigit, labels)) and labels == sorted(labels, key=int)
        # With commas as separators, the extra cell could also be the fraction of a decimal-comma number.
        are_labels = separator != "," and (is_counter or not any(map(parse_number, labels)))
        if starts_quoted or are_labels or (is_counter and int(labels[-1]) == len(labels)):
            return ["", *names]
    return names


def _infer_csv_options(
    body: list[list[str]], separator: str, data: bytes, offset: int
) -> tuple[set[str], set[int], dict[str, Any]]:
    """Return the decimal marks in `body`, the columns that determine none, and options for `read_csv`.

    Columns that pandas leaves as text are later parsed per token, using the entire table's decimal marks.
    """
    columns = list(zip_longest(*body, fillvalue=""))
    numerals = [[*map(parse_number, cells)] for cells in columns]
    column_marks = [*map(collect_decimal_marks, numerals)]
    all_marks = set[str]().union(*column_marks)
    decimal_mark = max(".,", key=lambda mark: sum(mark in marks for marks in column_marks))
    dtypes, undetermined_columns = {}, set()
    for index, cells in enumerate(columns):
        is_text = not all(numerals[index]) and not is_mostly_numeric([*map(classify_cell, cells)])
        if is_text or (len(all_marks) > 1 and column_marks[index] != {decimal_mark}):
            dtypes[index] = object
        elif not column_marks[index]:
            undetermined_columns.add(index)
    csv_options: dict[str, Any] = {"sep": r"\s+" if separator == WHITESPACE else separator, "dtype": dtypes}
    csv_options["decimal"] = decimal_mark if all_marks or separator in ", " else _NO_DECIMAL_MARK
    if undetermined_columns:  # nullable dtypes distinguish 1 from 1.000 in a column with missing values
        csv_options["dtype_backend"] = "numpy_nullable"
    group_mark = "." if decimal_mark == "," else ","
    can_be_grouped = all_marks == {decimal_mark} and group_mark != separator
    if can_be_grouped and any(group_mark in cell and parse_number(cell) for cell in chain(*body)):
        # pandas deletes a thousands separator at any position, and would parse 2.5 as 25.
        misplaced = rf"[{group_mark}](?:(?<=\d.)(?!\d{{3}}(?![\deE]))|(?<=\d{{4}}.)|(?<=\D0.)|(?<=\D.)\d)"
        if not re.compile(misplaced.encode()).search(data, offset):
            csv_options["thousands"] = group_mark
    return all_marks, undetermined_columns, csv_options


def _parse_csv(source: Path | bytes, width: int, csv_options: dict[str, Any]) -> _SeriesList:
    dtypes = csv_options["dtype"]
    csv_options = csv_options | {"dtype": dtypes or None}  # even an empty mapping slows a wide table
    na_values: Any = _NA_VALUES
    if dtypes:
        na_values = {index: [""] if index in dtypes else _NA_VALUES for index in range(width)}
    # pandas warns about mixed types, which create_column handles, and long rows, which are reported later.
    with warnings.catch_warnings(action="ignore"):
        frame = pd.read_csv(
            io.BytesIO(source) if isinstance(source, bytes) else source,
            compression=None,
            names=list(range(width)),
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=na_values,
            **csv_options,
        )
    return [series for _, series in frame.items()]
