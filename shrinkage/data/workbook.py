"""Reading of one worksheet of a workbook."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import python_calamine as calamine

from shrinkage.data import limits
from shrinkage.data.column_names import find_indices, format_names, join_items, normalize_text
from shrinkage.data.header import SAMPLE_ROWS, find_header
from shrinkage.data.hidden_cells import find_hidden_cells
from shrinkage.data.raw_table import Mask, RawTable, create_column, format_cell
from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions

_SIZE_HINT = "Delete the cells outside the table, or save it as CSV."


def read_workbook(path: Path, options: DataOptions, notices: list[str]) -> RawTable:
    """Read `options.sheet` of the workbook at `path`, appending to `notices`. Raise UsageError on failure."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            limits.check_limit(size, "uncompressed bytes", limits.MAX_WORKBOOK_BYTES, _SIZE_HINT)
        # Given a stream, calamine detects the format from the content instead of the file extension.
        with path.open("rb") as stream, calamine.CalamineWorkbook.from_filelike(stream) as workbook:
            sheet_name = _select_sheet(workbook, options.sheet, notices)
            try:
                sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=True)
            except calamine.MergedCellsNotSupported:  # ods
                sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            limits.check_limit(
                (last_row + 1) * (last_column + 1), "cells", limits.MAX_SHEET_CELLS, _SIZE_HINT
            )
            rows = sheet.to_python(skip_empty_area=False)
            merged_ranges = sheet.merged_cell_ranges or []
        hidden_rows, hidden_columns = find_hidden_cells(path, sheet_name)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise UsageError(
            f"The file cannot be opened as a workbook ({error}). Save it as CSV, or as xlsx without a "
            f"password; the limit is {limits.MAX_SHEET_CELLS:,} cells."
        ) from None

    for (top, left), (bottom, right) in merged_ranges:
        if left == right and top < len(rows) and left < len(rows[0]):
            for row in rows[top : bottom + 1]:  # a vertically merged cell applies to each of its rows
                row[left] = rows[top][left]
    offset = next((index for index, row in enumerate(rows) if any(cell != "" for cell in row)), 0)
    sample = [[*map(format_cell, row)] for row in rows[offset : offset + SAMPLE_ROWS]]
    names, start = find_header(sample, options.target, notices)
    start += offset
    frame = pd.DataFrame(rows[start:], columns=range(len(names)), dtype=object)
    columns = [create_column(name, frame[index]) for index, name in enumerate(names)]
    table = RawTable(columns, lambda row: f"row {start + row + 1}", notices, hidden_columns=hidden_columns)
    is_hidden = np.isin(np.arange(start, len(rows)), [*hidden_rows])
    return _resolve_hidden_rows(table, is_hidden, {kind for _, kind in options.read})


def _resolve_hidden_rows(table: RawTable, is_hidden: Mask, kinds: set[str]) -> RawTable:
    """Drop or keep the hidden rows as `kinds` specifies. If it does not, add an error."""
    if is_hidden.any():
        is_hidden = is_hidden & ~np.all([column.is_missing for column in table.columns], axis=0)
    if "keep-hidden" in kinds or not is_hidden.any():
        return table
    locations = join_items([table.locate_row(row) for row in np.flatnonzero(is_hidden)], 3)
    if "drop-hidden" in kinds:
        table.notices.append(f"Excluded {locations}: hidden in the workbook.")
    else:
        table.errors.append(
            f"The sheet hides or filters out {locations}. Fit the visible rows (--read rows=drop-hidden) "
            "or all rows (--read rows=keep-hidden)."
        )
    return table.take_rows(np.flatnonzero(~is_hidden))


def _select_sheet(workbook: calamine.CalamineWorkbook, name: str | None, notices: list[str]) -> str:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if name is not None:
        (index,) = find_indices([name], [normalize_text(sheet.name) for sheet in sheets], "--sheet", "sheet")
        return sheets[index].name
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    if not visible:
        raise UsageError("The workbook has no visible worksheet. Select a hidden one with --sheet.")
    if visible[1:]:
        notices.append(f"Read the sheet '{visible[0]}'; --sheet selects {format_names(visible[1:])}.")
    return visible[0]
