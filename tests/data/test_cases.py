"""Realistic tables whose cells are ambiguous or easily misparsed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CASES = Path(__file__).parent / "cases"


def has_equal_values(table, reference):
    return np.array_equal(table.X, reference.X) and np.array_equal(table.y, reference.y)


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize(
    ("name", "target", "expected_message", "kind", "features"),
    [
        ("thousands", "y", "'2.862' could be 2.862", "area=decimal-comma", ("area",)),
        ("race", "finish", "'49:03' could be 49.05 hours", "finish=minutes-seconds", ("weekly_km", "age")),
        ("genotypes", "y", "'aabb' could be", "geno=text", ("geno=AaBb", "geno=aabb", "geno=wild", "x")),
        ("experience", "y", "could be a measurement", "years_experience=number", ("years_experience", "x")),
        ("footnote", "y", "'79¹' is not a number", "rate=number-or-gap", ("rate", "x")),
        ("units_case", "y", "'57 mW' is not a number like '14 MW'", "power=number-or-gap", ("power", "x")),
        ("gaps", "y", "only 15 rows of 200", "rows=complete", tuple("abcdefg")),
    ],
)
def test_error_suggests_kind_that_resolves_it(
    loader, error_message, as_frame, name, target, expected_message, kind, features
):
    source = pd.read_csv(CASES / f"{name}.csv", dtype=str) if as_frame else CASES / f"{name}.csv"
    message = error_message(source, target=target)
    assert expected_message in message
    assert f"--read {kind}" in message
    assert loader(source, target=target, read=(tuple(kind.split("=")),)).features == features


def test_resolved_tables_equal_reference_tables(loader):
    race = loader(CASES / "race.csv", target="finish", read=(("finish", "minutes-seconds"),))
    assert has_equal_values(race, loader(CASES / "race_ok.csv", target="finish"))
    assert has_equal_values(
        loader(CASES / "born.csv", target="bp"), loader(CASES / "born_ok.csv", target="bp")
    )
    assert has_equal_values(loader(CASES / "subtotals.csv"), loader(CASES / "subtotals_ok.csv"))
    area = loader(CASES / "thousands.csv", read=(("area", "decimal-comma"),))
    assert np.corrcoef(area.X[:, 0], area.y)[0, 1] > 0.99


@pytest.mark.parametrize(
    ("name", "target", "row_count", "features"),
    [
        ("total_all", "y", 30, ("price", "margin")),
        ("region", "y", 40, ("region=Europe", "region=NA", "x")),
        ("levels_numbered", "y", 90, ("x", "colour=2. Black", "colour=3. Amber")),
        ("levels_storey", "y", 90, ("x", "g=2Floor", "g=Split")),
        ("r_rownames", "y", 20, ("a", "b")),
        ("year_header", "2020", 40, ("2010", "2015", "2018")),
    ],
)
def test_unambiguous_tables_load_without_error(loader, name, target, row_count, features):
    table = loader(CASES / f"{name}.csv", target=target)
    assert (len(table.y), table.features) == (row_count, features)


def test_suggested_drop_retains_stated_row_count(loader, error_message):
    assert "keep 102 rows with --drop a,f,c,e,b," in error_message(CASES / "gaps.csv")
    assert len(loader(CASES / "gaps.csv", drop=tuple("afceb")).y) == 102


def test_large_offset_is_parsed_exactly(loader):
    lines = (CASES / "large_offset.csv").read_text().splitlines()[1:]
    table = loader(CASES / "large_offset.csv")
    assert np.column_stack([table.X, table.y]).tolist() == [[*map(float, line.split(","))] for line in lines]


@pytest.mark.parametrize(
    "rows", ["988,1.5,2\n513,2.5,7\n" * 400 + "2.000,1,3\n", "2.862,1.5,2\n1.063,2.5,7\n" * 400 + "988,1,3\n"]
)
def test_thousands_separator_is_detected_beyond_sample(error_message, rows):
    assert "--read area=decimal-comma" in error_message("area,b,y\n" + rows)


def test_two_digit_year_order_and_century_are_ambiguous(error_message):
    assert "(--read d=ymd)" in error_message("d,y\n24/01/10,1\n23/05/17,5\n24/11/02,3\n")
    assert "(--read d=from-1930)" in error_message("d,y\n03/21/66,1\n05/17/12,5\n11/02/45,3\n")


def test_column_named_no_is_feature_or_ambiguous(loader, error_message):
    assert loader("NO,y\n41,1\n7,5\n93,3\n18,9\n").features == ("NO",)
    assert "--read NO=number" in error_message("NO,y\n21,1\n19,5\n23,3\n18,9\n")


def test_all_errors_are_reported_together(error_message):
    rows = "1,2.862,01/02/2024,3\n1O,988,03/04/2024,5\n4,1.063,05/09/2024,4,7\n"
    rows += "8,513,02/02/2024,9\n5x,7,04/07/2024,1\n"
    message = error_message("a,b,c,y\n" + rows + "3,9,04/07/2024,2\n" * 2, target="why")
    for expected_message in (
        "5 cells on line 4",
        "no column 'why'",
        "'1O'",
        "'5x' on line 6",
        "b=decimal-comma",
        "c=mdy",
    ):
        assert expected_message in message


def test_big5_error_suggests_encoding_option(loader):
    content = "面積,房間,屋齡,價格\n" + "".join(
        f"{50 + n * n},{n % 3},{n * 7 % 11},{n * 5 % 13}\n" for n in range(9)
    )
    with pytest.raises(ValueError, match="--encoding"):
        loader(content.encode("big5"), target="價格")
    assert loader(content.encode("big5"), target="價格", encoding="big5").features == ("面積", "房間", "屋齡")


def create_split_table(cells, name="train"):
    return f"a,{name},y\n" + "".join(
        f"{index * 7 % 11},{word},{index * index}\n" for index, word in enumerate(cells.split("|"))
    )


@pytest.mark.parametrize(
    ("cells", "expected_subsets"),
    [
        ("yes|No|yes||no", [0, 2, 0, 2]),
        ("1|0|1", [0, 2, 0]),
        ("TRUE|FALSE|TRUE", [0, 2, 0]),
        ("Train|val|TEST", [0, 1, 2]),
    ],
)
def test_split_column_assigns_subsets(loader, cells, expected_subsets):
    table = loader(create_split_table(cells), split_column="Train")
    assert (table.features, table.row_subsets.tolist()) == (("a",), expected_subsets)


def test_split_column_is_suggested_and_validated(loader, error_message):
    assert "--split train" in error_message(create_split_table("yes|no|yes"))
    assert "line 3, column 'train': 'later' is not a subset name" in error_message(
        create_split_table("yes|later|no"), split_column="train"
    )
    assert "is not a subset name" in error_message(
        create_split_table("yes|no|no", "is_test"), split_column="is_test"
    )


def test_origins_record_column_and_level(loader):
    assert loader("k,a=b,y\np,1,2\nq,5,3\np,2,9\nq,7,1\n").origins == (("k", "q"), ("a=b", None))


def test_random_rows_are_not_detected_as_totals(loader):
    rng = np.random.default_rng(0)
    for row_count in range(9, 80):
        columns = {
            "year": 1947 + np.arange(row_count),
            "dose": np.arange(row_count) % 3 + 1,
            "flag": rng.integers(2, size=row_count),
        }
        columns |= {"count": rng.poisson(2, row_count), "size": rng.lognormal(size=row_count).round(1)}
        assert len(loader(pd.DataFrame(columns).assign(y=rng.normal(size=row_count).round(1))).y) == row_count
