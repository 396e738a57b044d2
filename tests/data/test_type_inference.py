"""Type inference for the cells of one column."""

import pytest

from shrinkage.data import limits


def create_table(cells, name="k"):
    """Return TSV text with `cells` in the first column. The other columns contain no decimal mark."""
    cells = cells.split("|") if isinstance(cells, str) else cells
    rows = (f"{cell}\t{index * 7 % 11}\t{index * index % 13 + 20}\n" for index, cell in enumerate(cells))
    return f"{name}\tb\ty\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234|2,5|7", [1.234, 2.5, 7]),
        ("1,234|2.5|7", [1234, 2.5, 7]),
        ("1.234|1.234.567|7", [1234, 1234567, 7]),
        ("0.125|1.234|7", [0.125, 1.234, 7]),
        ("1 234,5|1\u00a0000|12'345,25", [1234.5, 1000, 12345.25]),
        ("1,23,456|12|7", [123456, 12, 7]),
        ("$1,200.50|-$3|4", [1200.5, -3, 4]),
        ("12,5 €|3 €|−4 €", [12.5, 3, -4]),
        ("12.5%|50 %|0", [0.125, 0.5, 0]),
        ("(40)|7-|+3", [-40, -7, 3]),
        ("１２．５|－３|７", [12.5, -3, 7]),
        ("1,5E+03|2e-1|7", [1500, 0.2, 7]),
        ("120 m²|85m2|60 M2", [120, 85, 60]),
        ("Yes|no|Y|FALSE", [1, 0, 1, 0]),
        ("Sí|NO|si", [1, 0, 1]),
        ("VERDADERO|FALSO|FALSO", [1, 0, 0]),
        ("是|否|是", [1, 0, 1]),
        ("有|无|无", [1, 0, 0]),
        ("2024-02-28|2024-03-01|2024-02-27T12:00", [1, 3, 0.5]),
        ("28/02/2024|01/03/2024|2/3/24", [0, 2, 3]),
        ("02/28/2024|03/01/2024|3/2/2024 6:00 PM", [0, 2, 3.75]),
        ("01.02.2024|13.02.2024|01.03.2024", [0, 12, 29]),
        ("01.02.2024|11.02.2024|01.03.2024", [0, 10, 29]),
        ("31/12/99|01/01/00|15/03/01", [0, 1, 440]),
        ("2024年2月28日|2024/3/1|2024年3月2日", [0, 2, 3]),
        ("28 de febrero de 2024|1-Mar-24|March 2, 2024", [0, 2, 3]),
        ("1:30.0|2:07.5|1:22.5", [1.5, 2.125, 1.375]),
        ("1:30|13:15|12:00 am", [1.5, 13.25, 0]),
    ],
)
def test_cells_are_parsed_as_numbers(loader, cells, values):
    table = loader(create_table(cells))
    assert table.features == ("k", "b")
    assert table.X[:, 0].tolist() == values


@pytest.mark.parametrize(
    "marker",
    ["", "NA", "n/a ", "NaN", "None", "-", "?", "s/d", "Sin datos", "缺失", "无", "#DIV/0!", "#¡VALOR!"],
)
def test_missing_marker_skips_row(loader, marker):
    table = loader(create_table(["5", marker, "2", "9"]))
    assert (table.X[:, 0].tolist(), table.skipped_row_count) == ([5, 2, 9], 1)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("None|Brick|None|Stone|NA|Brick", ["NA", "None", "Stone"]),
        ("None|" * 400 + "Brick|Brick", ["None"]),
        ("EU|NA|EU|NA", ["NA"]),
        ("4|4|4|f|4|r", ["f", "r"]),
        ("1Fam|" * 30 + "2fmCon|Duplex|2fmCon", ["2fmCon", "Duplex"]),
        ("N|S|N|S", ["S"]),
        ("F|M|F|M", ["M"]),
        ("yes|no|maybe|no|yes", ["no", "yes"]),
        ("Sur|sur.|NORTE|Norte |norte", ["Sur"]),
        ("NY|ny|CA|ca|" * 3 + "NY", ["ny"]),
        ("McDonald|mcdonald|Lee|" * 3 + "Lee", ["mcdonald"]),
        ("1st|2nd|3rd|1st|2nd", ["2nd", "3rd"]),
        ("many|few|0|many|few", ["few", "many"]),
    ],
)
def test_categorical_levels(loader, cells, levels):
    assert loader(create_table(cells)).features == (*(f"k={level}" for level in levels), "b")


@pytest.mark.parametrize(
    ("cells", "expected_message"),
    [
        ("7|1,234|12", "line 3, column 'k': '1,234' could be 1234 (--read k=decimal-point) or 1.234"),
        ("7|1.234|12", "'1.234' could be"),
        ("1,5|2.5|1,234", "'1,234' could be"),
        ("1|<5|3|8", "line 3, column 'k': '<5' is not a number"),
        ("1.5|2.5|1.2.3|4", "'1.2.3' is not a number"),
        ("3|5 kg|4|8", "'5 kg' is not a number"),
        ("pending|" * 9 + "1.5|2.5|3.5|4.5|5.5|6.5|7.5", "'pending' is not a number"),
        ("10³|10²|10³|10²", "'10³' is not a number"),
        ("3|inf|4", "not a finite number"),
        ("Co|CO|Co|CO|Fe", "'CO' could be a separate level"),
        ("A|a|A|a", "'a' could be a separate level"),
        ("24.01.10|23.05.17|24.11.02", "(--read k=dmy) or 2024-01-10 (--read k=ymd)"),
        ("5%|7|9%", "'7' is not a number like '5%'"),
        ("$5|€7|$9", "'€7' is not a number like '$5'"),
        ("01/02/2024|03/04/2024|05/05/2024", "'01/02/2024' could be 2024-02-01 (--read k=dmy) or 2024-01-02"),
        ("13/02/2024|14/02/2024|02/15/2024", "'02/15/2024' is not a date"),
        ("2024-01-05|soon|2024-01-09", "'soon' is not a date"),
    ],
)
def test_invalid_or_ambiguous_cells_are_rejected(error_message, cells, expected_message):
    assert expected_message in error_message(create_table(cells))


def test_other_column_determines_decimal_mark(loader):
    assert loader("a;y\n1.234;2,5\n7;1\n12;4\n").X[0, 0] == 1234
    assert loader("a;y\n1.234;2.5\n7;1\n12;4\n").X[0, 0] == 1.234
    assert loader("a,y\n1.234,2\n7.125,1\n12.500,4\n").X[0, 0] == 1.234


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Obs", "1|2|3|4|5|6", "a row counter"),
        ("Nº", "1|2|3|4|5|6", "a row counter"),
        ("No.", "1|2|3|4|5|6", "a row counter"),
        ("序号", "3|1|2|6|5|4", "a row counter"),
        ("customerId", "907|15|3300|42|78|561", "a row counter"),
        ("ID", "17|A4|9|B2|88|5", "row labels"),
        ("car", "p|q|r|s|t|u", "row labels"),
        ("remark", "|||odd||", "mostly empty"),
        ("rare", "|3||||8", "mostly empty"),
        ("blank", "|||||", "empty"),
        ("city", "Lima|lima|Lima|Lima", "one level only"),
    ],
)
def test_non_feature_columns_are_excluded(loader, name, cells, reason):
    table = loader(create_table(cells, name))
    assert (table.features, table.skipped_row_count) == (("b",), 0)
    assert table.notices == (f"Excluded '{name}' ({reason}).",)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("YEAR", "1947|1948|1949|1950|1951|1952"),
        ("month", "1|2|3|1|2|3"),
        ("index", "100|97|130|121|168|154"),
        ("constant", "4|4|4|4"),
    ],
)
def test_counter_like_features_are_kept(loader, name, cells):
    assert loader(create_table(cells, name)).features == (name, "b")


def test_small_integers_do_not_make_decimal_point_ambiguous(loader, error_message):
    assert loader("a,y\n1.234,2\n7,1\n12,4\n").X[:, 0].tolist() == [1.234, 7, 12]
    assert "--read a=decimal-comma" in error_message("a,y\n1.234,2\n7,1\n45,4\n")


def test_mdy_kind_overrides_period_date_order(loader):
    table = loader(create_table("01.02.2024|01.05.2024|02.01.2024"), read=(("k", "mdy"),))
    assert table.X[:, 0].tolist() == [0, 3, 30]


def test_explicitly_selected_counter_is_kept(loader):
    assert loader(create_table("1|2|3|4|5|6", "Obs"), features=("obs",)).features == ("Obs",)


def test_level_of_skipped_rows_is_not_encoded(loader):
    assert loader("k,y\na,\nb,2\nc,5\nb,3\nc,9\n").features == ("k=c",)


def test_incompatible_kind_is_rejected(error_message):
    assert "'7' is not a date" in error_message(create_table("7|1|12"), read=(("k", "dmy"),))
    assert "'p' is not a number" in error_message(create_table("p|q|p"), read=(("k", "number"),))


def test_boolean_target_is_encoded(loader):
    assert loader("a,y\n4,yes\n2,no\n7,no\n").y.tolist() == [1, 0, 0]


def test_level_count_limit(loader, error_message):
    def create_towns_table(count):
        return create_table([f"town {index % count}" for index in range(3 * count)])

    assert len(loader(create_towns_table(limits.MAX_LEVELS)).features) == limits.MAX_LEVELS
    assert "201 levels in 'k', and the limit is 200" in error_message(
        create_towns_table(limits.MAX_LEVELS + 1)
    )


def test_conversion_notice_separates_columns_with_semicolons(loader):
    rows = [
        f"{('Bad', 'Good', 'Medium')[index % 3]},{('Yes', 'No')[index % 2]},{index**2 % 17}"
        for index in range(30)
    ]
    table = loader("\n".join(["Shelf,Urban,Sales", *rows]), target="Sales")
    assert "except 'Bad'; 'Urban' as" in " ".join(table.notices)
