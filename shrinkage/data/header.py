"""Detection of the header and the first data row in a text file or a worksheet."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, zip_longest
from statistics import median_high

from shrinkage.data.column_names import fold_text, format_names, generate_names, normalize_text
from shrinkage.data.keywords import DEFAULT_TARGET_NAMES, MAX_YEAR, MIN_YEAR, NUMERIC_MISSING_MARKERS
from shrinkage.data.numerals import parse_number
from shrinkage.errors import UsageError

SAMPLE_ROWS = 300
_MISSING, _NUMBER, _TEXT = range(3)


def classify_cell(cell: str) -> int:
    """Return the type of `cell`: missing, number or text."""
    if parse_number(cell):
        return _NUMBER
    return _MISSING if fold_text(cell) in NUMERIC_MISSING_MARKERS else _TEXT


def is_mostly_numeric(cell_types: Sequence[int]) -> bool:
    """Whether `cell_types` has at least one number, and no fewer numbers than texts."""
    return cell_types.count(_NUMBER) >= max(1, cell_types.count(_TEXT))


def find_header(rows: list[list[str]], target: str | None, notices: list[str]) -> tuple[list[str], int]:
    """Find the column names and the first data row, skipping titles, group headings and units.

    Parameters
    ----------
    rows : list of list of str
        The source's first rows.
    target : str or None
        The target's name, whose occurrence identifies the header.
    notices : list of str
        Receives the notices about skipped rows or generated names.

    Returns
    -------
    names : list of str
        The column names, with "" for an unnamed column.
    start : int
        The index in `rows` of the first data row.

    Raises
    ------
    UsageError
        If `rows` has fewer than two columns.
    """
    cell_counts = [sum(map(bool, map(str.strip, row))) for row in rows]
    if not any(cell_counts):
        raise UsageError("The file contains no table. Save it with a header and data rows.")
    if max(cell_counts) < 2:
        raise UsageError("Only one column was found. Separate the columns with commas, semicolons or tabs.")
    median_count = median_high(count for count in cell_counts if count > 1)
    cell_types = [[*map(classify_cell, row)] for row in rows]
    full_rows = [index for index, count in enumerate(cell_counts) if count > max(1, median_count / 2)]

    is_numeric = [*map(is_mostly_numeric, zip_longest(*(cell_types[index] for index in full_rows)))]
    types = [[*compress(row_types, is_numeric)] for row_types in cell_types]  # in numeric columns only
    start = next((index for index in full_rows if is_mostly_numeric(types[index])), full_rows[0])
    target_keys = {fold_text(target)} if target else DEFAULT_TARGET_NAMES

    def contains_target(index: int) -> bool:
        if _NUMBER not in types[index]:
            return bool(target_keys & {*map(fold_text, rows[index])})
        # In a row with numbers, a Y in a text column means yes.
        return index <= start and bool(target_keys & {*map(fold_text, compress(rows[index], is_numeric))})

    target_rows = {*filter(contains_target, full_rows[: len(full_rows) // 2 + 1])}
    candidates = target_rows | {index for index in full_rows if index < start}
    if candidates or not any(is_numeric) or _TEXT in types[start] or _has_numeric_names(rows[start], target):
        widths = {index: min(median_count, len({*rows[index]} - {""})) for index in candidates or [start]}
        header = max(widths, key=lambda index: (index in target_rows, widths[index], -index))
        unit_rows = [index for index in range(start) if _TEXT in types[index] and _NUMBER not in types[index]]
        start = max([header, *unit_rows]) + 1
        names, header = _merge_header_rows(rows[:start], header, is_numeric)
    else:
        header, names = start, generate_names(len(is_numeric), "col")
        notices.append(f"The table has no header, so its columns are named col1 to {names[-1]}.")
    preamble = (normalize_text(" ".join(rows[index])) for index in range(start) if index != header)
    if excerpt := format_names(preamble, 3):
        notices.append(f"Excluded the text above the data: {excerpt}.")
    return names, start


def _merge_header_rows(rows: list[list[str]], header: int, is_numeric: list[bool]) -> tuple[list[str], int]:
    """Return the column names and their row's index, given a `header` row that may be one of two levels."""
    upper, names, lower = (
        [*map(normalize_text, rows[index])] if 0 <= index < len(rows) else []
        for index in range(header - 1, header + 2)
    )
    first_named = next((index for index, name in enumerate(names) if name), len(names))
    # A group heading spans several columns, which only the row below it distinguishes.
    has_groups = any(
        is_numeric[index]
        and "".join(names[index : index + 1]) in ("", *names[index - 1 : index])
        and lower[index] not in ("", lower[index - 1])
        for index in range(first_named + 1, min(len(lower), len(is_numeric)))
    )
    if has_groups:
        upper, names, header = names, lower, header + 1
    if sum(map(bool, upper)) < 2:  # a title, and not a row of headings
        return names, header
    counts, merged_names, group = Counter(names), list[str](), ""
    for name, heading in zip_longest(names, upper, fillvalue=""):
        group = heading or group
        if not name and (has_groups or any(merged_names)):  # an unnamed first column is R's row names
            name = heading
        elif name and counts[name] > 1:
            name = f"{group} {name}".strip()
        merged_names.append(name)
    return merged_names, header


def _has_numeric_names(row: list[str], target: str | None) -> bool:
    """Whether the numbers in `row` are column names: pandas' default 0, 1, 2…, or ascending years."""
    numbers = [numeral.point_value for numeral in map(parse_number, row) if numeral]
    are_years = numbers[1:] and numbers == sorted({*numbers} & {*range(MIN_YEAR, MAX_YEAR + 1)})
    are_indices = numbers[2:] and numbers == [*range(len(numbers))]
    return bool(are_years or are_indices) and not fold_text(target).startswith("col")
