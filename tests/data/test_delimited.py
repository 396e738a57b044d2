"""Structure of delimited text: separators, headers, footers and ragged rows."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from shrinkage.data import delimited, limits
from shrinkage.errors import UsageError

ROWS = [[1.5, 20, 3.25], [4.5, 11, 6.5], [2.5, 35, 1.75], [8.5, 14, 9.5], [3.5, 52, 4.25], [7.5, 28, 2.5]]
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = "a,b,y\n" + BODY
LINES = CLEAN.splitlines()
SPANISH = CLEAN.replace(",", ";").replace(".", ",")


def format_lines(pattern):
    return "".join(pattern.format(*line.split(",")) + "\n" for line in LINES)


VARIANTS = {
    "semicolons and decimal commas": SPANISH,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs and decimal commas": SPANISH.replace(";", "\t"),
    "spaces and decimal commas": SPANISH.replace(";", " "),
    "quoted decimal commas": format_lines('"{}","{}","{}"').replace(".", ","),
    "full-width commas": CLEAN.replace(",", "，"),
    "aligned with spaces": format_lines("{:>8}{:>8}\t{:>8} "),
    "spaces round separators": format_lines(" {} , {} , {} "),
    "markdown": format_lines("| {} | {} | {} |").replace("\n", "\n|---|:--:|---|\n", 1),
    "numpy.savetxt": "# " + CLEAN.replace(",", " "),
    "numpy.savetxt with commas": "# " + CLEAN,
    "R's write.table": '"a" "b" "y"\n'
    + "".join(f'"{number}" {a} {b} {y}\n' for number, (a, b, y) in enumerate(ROWS, 1)),
    "sep line": "sep=;\r\n" + SPANISH,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "titles": "Prices, by street, in Madrid\nYear:,2024\n\n,,\n" + CLEAN,
    "a title that names the target": "Target:,y\n" + CLEAN,
    "a long preamble": "# A remark\n" * 100 + CLEAN,
    "group headings": "Inputs,Inputs,Output\n" + CLEAN,
    "units": "a,b,y\nm,kg,€\n" + BODY,
    "units for one column": "a,b,y\n-,,€\n" + BODY,
    "empty columns": format_lines(",{},,{},{},,"),
    "trailing separators in rows only": "a,b,y\n" + BODY.replace("\n", ",\n"),
    "empty rows": CLEAN.replace("\n", "\n,,\n \n", 3),
    "a labelled total": CLEAN + "Total,160,27.75\n",
    "an unlabelled total": CLEAN + "\n28,160,27.75\n",
    "a total, a mean and notes": CLEAN
    + "Suma,160,27.75\nMean,26.7,4.6\n\nSource: a survey, with, many, commas\n",
    "a side note": format_lines("{},{},{},,").replace("6.5,,", "6.5,,check this"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "an end-of-file character": CLEAN + "\x1a",
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_gives_same_table(loader, variant):
    table = loader(VARIANTS[variant])
    assert (table.features, table.target, table.skipped_row_count) == (("a", "b"), "y", 0)
    assert np.column_stack([table.X, table.y]).tolist() == ROWS


INVALID_CONTENTS = {
    "": "no table",
    "a,b,y\n": "no data rows",
    "y\n1\n2\n3\n": "Only one column",
    "a,a,y\n" + BODY: "Columns 1 and 2 are both named 'a'",
    "a,target,y\n" + BODY: "Specify the target column",
    "a,b,y\n1,2,3\n4,5,7\n": "at least 3 complete rows",
    "a,b,y\n1,2,3\n4,5,3\n2,8,3\n": "is constant",
    CLEAN + "1,2,245.5,3\n" + BODY: "4 cells on line 8",
    CLEAN + BODY * 60 + "1,2,3,4,5,6\n": "6 cells on line 368",
    format_lines("{},{},{},") + "1,2,245.5,3,\n" + BODY: "5 cells on line 8",
    "a,b,y\n" + BODY.replace(".", ","): "5 cells on line 2",
    "floor area b y\n" + BODY.replace(",", " "): "4 words but the rows have 3",
    CLEAN + CLEAN: "line 8, column 'y'",
    CLEAN + '1,"2,3\n' + BODY: "line 8 is unterminated",
    'a,k,y\n1,p,2\n3,",4\n5,",6\n7,q,1\n2,p,9\n8,q,3\n': "line 3 spans several rows",
    'a,k,y\n1,"two\nlines",2\n\n3,p,4\n5x5,p,6\n7,q,1\n': "line 6, column 'a'",
    b"\x89PNG\r\n\x1a\n" + bytes(range(256)): "neither text nor a workbook",
}


@pytest.mark.parametrize("content", INVALID_CONTENTS, ids=INVALID_CONTENTS.values())
def test_malformed_file_is_rejected(error_message, content):
    assert INVALID_CONTENTS[content] in error_message(content)


def test_overlong_rows_are_reported_as_one_error(error_message):
    assert "errors." not in error_message("a,y\n1,2,3\n1,5,6\n1,3,4\n")


def test_headerless_table_gets_generated_names(loader, error_message):
    assert "col1 to col3" in error_message(BODY)
    assert loader(BODY, target="col3").y.tolist() == [row[2] for row in ROWS]


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "450,500,fat"])
def test_numeric_header_is_detected(loader, header):
    *features, target = header.split(",")
    table = loader(f"{header}\n{BODY}", target=target)
    assert (list(table.features), len(table.y)) == (features, 6)


def test_boolean_y_cell_is_not_detected_as_header(error_message):
    assert "The columns are 'a', 'lift', 'price'" in error_message(
        "a,lift,price\n5,Y,2\n3,N,4\n8,Y,7\n2,N,1\n"
    )


def test_short_row_is_skipped_or_rejected(loader, error_message):
    content = "y,a,b\n" + BODY + "5.5,7.25\n" + BODY
    assert loader(content).skipped_row_count == 1
    assert "too few cells on line 8" in error_message(content, drop=("b",))


def test_subtotals_are_excluded_and_total_level_is_kept(loader):
    rows = "p,1.5,20\nq,4,11\np,2,35\nSubtotal,7.5,66\nq,8,14\np,3,52\nSubtotal,11,66\nTotal,18.5,132\n"
    table = loader("k,a,y\n" + rows)
    assert table.y.tolist() == [20, 11, 35, 14, 52]
    assert table.notices[0] == "Excluded line 5 ('Subtotal'): a total."
    levels_table = loader("k,a,y\nTotal,1,20\nMedia,4,11\nBaja,2,35\nTotal,8,14\nBaja,3,52\nMedia,9,7\n")
    assert (levels_table.features, len(levels_table.y)) == (("k=Media", "k=Total", "a"), 6)


@pytest.mark.parametrize(
    ("encoding", "level"),
    [("utf-8", "Ávila"), ("cp1252", "Ávila y León"), ("utf-16-le", "Ávila")],
)
def test_encoding_is_detected_from_late_non_ascii_text(loader, encoding, level):
    content = "k,a,y\n" + "sur,1.5,2\nnorte,2.5,7\n" * 20_000 + f"{level},3,4\n" * 3
    assert f"k={level}" in loader(content.encode(encoding)).features


def test_late_gbk_text_has_encoding_notice(loader):
    content = ("k,a,y\n" + "sur,1.5,2\nnorte,2.5,7\n" * 20_000 + "北京市海淀区,3,4\n" * 3).encode("gbk")
    assert "--encoding" in loader(content).notices[0]
    assert "k=北京市海淀区" in loader(content, encoding="gbk").features


@pytest.mark.parametrize("style", ["1234.5", "1234,5", "1.234,5"])
def test_numeric_file_is_parsed_once_without_string_conversion(loader, monkeypatch, style):
    values = np.random.default_rng(0).normal(scale=3000, size=(2000, 4)).round(2)
    text = "\n".join(
        ";".join(format(value, ",.2f" if len(style) > 6 else ".2f") for value in row) for row in values
    )
    text = text if style == "1234.5" else text.translate(str.maketrans(".,", ",."))
    frames, read_csv = [], pd.read_csv
    monkeypatch.setattr(
        pd, "read_csv", lambda *args, **kwargs: frames.append(read_csv(*args, **kwargs)) or frames[-1]
    )
    table = loader(f"a;b;c;y\n{text}\n1;NA;2;3\n")
    assert len(frames) == 1
    assert {dtype.kind for dtype in frames[0].dtypes} <= {"f", "i"}
    np.testing.assert_array_equal(np.column_stack([table.X, table.y]), values)


def test_late_decimal_point_is_not_treated_as_thousands_separator(loader):
    assert loader("a;y\n" + "1.234,5;1\n7,5;2\n" * 400 + "2.5;3\n").X[-3:, 0].tolist() == [1234.5, 7.5, 2.5]


def test_late_ambiguous_number_is_rejected(error_message):
    assert "line 802" in error_message("a;y\n" + "12;1\n7;2\n" * 400 + "1.250;3\n")


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_COLUMNS", "MAX_BYTES"])
def test_limits_are_checked_before_parsing(error_message, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    monkeypatch.setattr(delimited, "_parse_csv", None)
    assert "the limit is" in error_message(CLEAN)


@pytest.mark.parametrize("seed", range(40))
def test_random_dialects_round_trip(loader, seed):
    rng = np.random.default_rng(seed)
    rows, width = rng.integers(4, 40), rng.integers(2, 7)
    values = (rng.normal(size=(rows, width)) * 10.0 ** rng.integers(0, 7, width)).round(2)
    separator = rng.choice([",", ";", "\t", "|"])
    decimal = rng.choice([".", ","])
    thousands = rng.choice(["", " ", "'", "\u202f", "." if decimal == "," else ","])
    translation = str.maketrans({".": str(decimal), ",": str(thousands)})
    frame = pd.DataFrame(values, columns=[*"abcdef"[: width - 1], "y"]).map(
        lambda value: f"{value:,.2f}".translate(translation)
    )
    table = loader(rng.choice(["", "A title\n\n"]) + frame.to_csv(sep=str(separator), index=False))
    np.testing.assert_array_equal(np.column_stack([table.X, table.y]), values)


PEOPLE = "name,a,y\nAna,1,20\nBo,4,11\nCy,2,35\nDi,9,14\n"


@pytest.mark.parametrize("last_row", ["Max,3,8", "Total Recall,3,8", "Max,9,35"])
def test_ambiguous_summary_label_is_rejected(loader, error_message, last_row):
    assert "line 6" in error_message(PEOPLE + last_row)
    assert len(loader(PEOPLE + last_row, read=(("rows", "keep-totals"),)).y) == 5
    assert len(loader(PEOPLE + last_row, read=(("rows", "drop-totals"),)).y) == 4


@pytest.mark.parametrize("last_row", ["Media,4,20", "Total,16,80\nMax,9,35"])
def test_summary_row_with_two_indicators_is_excluded(loader, last_row):
    assert len(loader(PEOPLE + last_row).y) == 4


def test_unquoted_decimal_commas_are_not_treated_as_row_labels(error_message):
    assert "4 cells on line 2" in error_message("name,a,y\nAna,1,5,20\nBo,4,2,11\nCy,2,7,35\n")


def test_overlong_row_at_chunk_boundary_is_rejected(error_message):
    # At this width pandas reads 1,024 rows index a time.
    names = ",".join(f"c{index}" for index in range(599))
    rows = ["7," * 599 + str(index % 9) for index in range(1100)]
    rows[1024] += ",5,6,7"
    assert "603 cells on line 1026" in error_message("\n".join([f"{names},y", *rows]))


def test_corrupted_file_loads_or_raises_usage_error(loader):
    rng = np.random.default_rng(0)
    fragments = [
        "",
        "NA",
        '"',
        "1,5",
        "Total",
        "5%",
        "1/2/2024",
        "9" * 330,
        "1e308",
        "\r",
        "\0",
        "\n",
        ";",
        "yes",
    ]
    table_count = 0
    for _ in range(150):
        rows = [line.split(",") for line in LINES]
        for _ in range(rng.integers(1, 4)):
            rows[rng.integers(len(rows))][rng.integers(3)] = fragments[rng.integers(len(fragments))]
        with suppress(UsageError):
            table = loader("\n".join(map(",".join, rows)))
            assert np.isfinite(np.column_stack([table.X, table.y])).all()
            table_count += 1
    assert 0 < table_count < 150


def generate_irregular_table(rng, rows):
    separator, newline = ",;\t "[rng.integers(4)], ["\n", "\r\n", "\r"][rng.integers(3)]
    cells = np.char.mod("%.6f", rng.normal(size=(50, 6))).astype(object)[rng.integers(50, size=rows)]
    for _ in range(rng.integers(3)):
        row = rng.choice([0, rows - 1, rng.integers(rows)])
        cells[row, rng.integers(2) * 3] = str(rng.choice(["", "NA", "oops", "7", f"1{separator}2", '"3.5"']))
    preamble = rng.choice(["", " ", "Survey", separator * 5, "# note"], size=rng.integers(4)).tolist()
    header = separator.join("abcdey")
    lines = [*preamble, header, *[""] * rng.integers(2), *map(separator.join, cells.tolist())]
    return (newline.join(lines) + newline * rng.integers(3)).encode()


@pytest.mark.parametrize(("rows", "table_count"), [(12, 150), (100_000, 6)])  # pandas parallelizes long files
def test_parsing_from_path_equals_parsing_from_buffer(loader, rows, table_count):
    def load_or_get_error(content):
        try:
            table = loader(content)
        except UsageError as error:
            return str(error)
        return table.X.tobytes(), table.y.tobytes(), table.features, table.notices

    rng = np.random.default_rng(rows)
    for _ in range(table_count):
        content = generate_irregular_table(rng, rows)
        assert load_or_get_error(content) == load_or_get_error(b"\xef\xbb\xbf" + content), content[:200]
