"""Limits on the size of a table. docs/own-data.md lists the same values."""

from shrinkage.errors import UsageError

MAX_BYTES = 4_000_000_000
MAX_CELLS = 200_000_000
MAX_COLUMNS = 50_000  # of a dense table
MAX_SPARSE_COLUMNS = 5_000_000
MAX_LEVELS = 200
MAX_SHEET_CELLS = 20_000_000  # every cell of a workbook becomes a Python object
MAX_WORKBOOK_BYTES = 1_000_000_000  # uncompressed
MIN_ROWS = 3


def check_limit(count: int, noun: str, limit: int, hint: str = "Use fewer rows or columns.") -> None:
    """Raise a UsageError that names `noun` and ends with `hint` if `count` exceeds `limit`."""
    if count > limit:
        raise UsageError(f"There are {count:,} {noun}, and the limit is {limit:,}. {hint}")


def check_shape(row_count: int, column_count: int) -> None:
    """Raise UsageError if a dense table of this shape exceeds a limit. Call it before allocating."""
    check_limit(column_count, "columns", MAX_COLUMNS, "Use fewer, or pass a sparse matrix from Python.")
    check_limit(row_count * column_count, "cells", MAX_CELLS)
