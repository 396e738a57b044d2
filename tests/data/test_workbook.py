from datetime import date

import pytest
from openpyxl import Workbook

ROWS = [["a", "y"], [1.5, 2], [4, 7], [2.5, 3], [9, 1]]


@pytest.fixture
def workbook_writer(tmp_path):
    def save_workbook(rows, modify=lambda workbook: None, name="book.xlsx"):
        workbook = Workbook()
        for row in rows:
            workbook.active.append(row)
        modify(workbook)
        workbook.save(tmp_path / name)
        return tmp_path / name

    return save_workbook


def test_native_cell_types_are_parsed(loader, workbook_writer):
    rows = [[None, "day", "lift", 2020, "y"]]
    rows += [[None, date(2024, 3, 1), True, "1,5", 2], [None, date(2024, 3, 4), False, 2.125, 7]]
    rows += [[None, date(2024, 3, 5), True, "#DIV/0!", 4], [None, date(2024, 3, 2), False, 3, 1]]
    table = loader(workbook_writer([["A title"], [], *rows]))
    assert (table.features, table.skipped_row_count) == (("day", "lift", "2020"), 1)
    assert table.X.tolist() == [[0, 1, 1.5], [3, 0, 2.125], [1, 0, 3]]


def test_error_cites_sheet_row_number(error_message, workbook_writer):
    assert "row 8, column 'a': '1O'" in error_message(workbook_writer([[], [], *ROWS, ["1O", 5], [3, 3]]))


def test_merged_cells_apply_to_each_row(loader, workbook_writer):
    def merge_cells(workbook):
        workbook.active.merge_cells("A2:A3")
        workbook.active.merge_cells("A4:A5")

    table = loader(
        workbook_writer([["k", "a", "y"], ["p", 5, 2], [None, 3, 7], ["q", 9, 3], [None, 1, 8]], merge_cells)
    )
    assert table.X[:, 0].tolist() == [0, 0, 1, 1]


def test_sheet_selection(loader, error_message, workbook_writer):
    def add_sheets(workbook):
        workbook.create_sheet("Lists", 0).sheet_state = "hidden"
        sheet = workbook.create_sheet("Año 2")
        for row in [["b", "y"], *ROWS[1:]]:
            sheet.append(row)

    path = workbook_writer(ROWS, add_sheets)
    assert loader(path).notices == ("Read the sheet 'Sheet'; --sheet selects 'Año 2'.",)
    assert loader(path, sheet="año 2").features == ("b",)
    assert "Did you mean 'Año 2'" in error_message(path, sheet="Ano 2")


def test_format_is_detected_from_content(loader, workbook_writer):
    assert loader(workbook_writer(ROWS, name="book.csv")).y.tolist() == [2, 7, 3, 1]


def test_truncated_workbook_is_rejected(error_message, workbook_writer):
    assert "cannot be opened as a workbook" in error_message(workbook_writer(ROWS).read_bytes()[:900])


def test_oversized_sheet_is_rejected_before_allocation(error_message, workbook_writer):
    assert "the limit is" in error_message(
        workbook_writer(ROWS, lambda workbook: workbook.active.cell(1_000_000, 16_000, "x"))
    )


def test_error_on_first_sheet_lists_other_sheets(error_message, workbook_writer):
    path = workbook_writer(
        [["Read me"], ["The data follow."]], lambda workbook: workbook.create_sheet("Data")
    )
    assert "--sheet selects 'Data'" in error_message(path)
