"""File formats, encodings and DataFrame libraries."""

import gzip
import importlib.util
import json
import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from shrinkage import render
from shrinkage.data import load_table
from shrinkage.data.sources import read_split
from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions

CASES = Path(__file__).parent / "cases"
PLANTS = pd.read_csv(CASES / "plants.csv")


@pytest.mark.parametrize("version", [114, 118])
def test_stata_file_is_read(loader, tmp_path, version):
    frame = PLANTS.assign(bed=pd.Categorical(["east", "west"] * 20))
    frame.to_stata(tmp_path / "plants.dta", write_index=False, version=version)
    table = loader(tmp_path / "plants.dta", target="height")
    assert table.features == ("light", "water", "soil", "bed=west")
    np.testing.assert_array_equal(table.X[:, :3], PLANTS.iloc[:, :3])


def test_parquet_file_is_read_or_its_dependency_is_named(loader, error_message, tmp_path):
    pl.read_csv(CASES / "plants.csv").write_parquet(path := tmp_path / "plants.parquet")
    if importlib.util.find_spec("pyarrow"):
        np.testing.assert_array_equal(loader(path, target="height").X, PLANTS.iloc[:, :3])
    else:
        message = error_message(path, target="height")
        assert "Parquet" in message
        assert "pyarrow" in message


@pytest.mark.parametrize(
    ("file_name", "content", "format_name"),
    [
        ("table.arff", (CASES / "small.arff").read_bytes(), "ARFF"),
        ("table.dat", b"% A comment\n\n" + (CASES / "small.arff").read_bytes().upper(), "ARFF"),
        ("table.rda", gzip.compress(b"RDX3\nX\n"), "R data"),
        ("table.sav", b"$FL2@(#) SPSS DATA FILE" + bytes(200), "SPSS"),
        ("table.dta", b"<stata_dta><header>", "Stata"),
        ("table.json", PLANTS.to_json(orient="records").encode(), "JSON"),
        ("table.csv.gz", gzip.compress(b"a,y\n1,2\n"), "Compressed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_format_is_rejected_by_name(error_message, tmp_path, file_name, content, format_name):
    (tmp_path / file_name).write_bytes(content)
    message = error_message(tmp_path / file_name, target="height")
    assert f"{format_name} file" in message
    assert "--encoding" not in message


def test_chinese_multipliers(loader):
    table = loader(CASES / "wan_yi.csv", target="height")
    assert (table.X[:2, -1].tolist(), table.skipped_row_count) == ([317_000_000, 346_000], 0)


def test_short_cp1252_header_has_notice_that_resolves_it(loader):
    notice = loader(CASES / "short_header_cp1252.csv").notices[0]
    assert re.search(r"as (cp1252|gb18030)\..*--encoding", notice)
    assert loader(CASES / "short_header_cp1252.csv", encoding="cp1252").features == ("größe", "höhe")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_only_utf8_has_no_notice(loader, encoding):
    table = loader(PLANTS.to_csv(index=False).replace("soil", "área").encode(encoding), target="height")
    assert table.features == ("light", "water", "área")
    assert (f"as {encoding}." in " ".join(table.notices)) == ("16" in encoding)


@pytest.mark.parametrize(
    ("source", "option"),
    [("diabetes", "sheet"), (PLANTS, "encoding"), (CASES / "two_header_rows.xlsx", "encoding")],
)
def test_inapplicable_option_is_rejected(source, option):
    with pytest.raises(UsageError, match=f"--{option} does not apply"):
        load_table(DataOptions(source, **{option: "cp1252"}))


def test_polars_frame_of_every_type(loader):
    frame = pl.DataFrame(
        {
            "count": [4, None, 9, 2, 7],
            "flag": [True, None, False, True, True],
            "grade": pl.Series([*"12231"], dtype=pl.Categorical),
            "day": [date(2024, 1, day) for day in (3, 1, 2, 5, 1)],
            "price": pl.Series(["1.5", "2", "3.5", "4", "8"]).cast(pl.Decimal(scale=1)),
            "zone": [*"pqpqq"],
            "y": [2.0, 9, 4, 1, 6],
        }
    )
    for source in frame, frame.lazy():
        table = loader(source)
        assert table.features == ("count", "flag", "grade=2", "grade=3", "day", "price", "zone=q")
        assert (table.X[0].tolist(), table.skipped_row_count) == ([4, 1, 0, 0, 2, 1.5, 0], 1)


@pytest.mark.parametrize("is_pair", [False, True])
def test_polars_data_is_rendered_with_names(tmp_path, is_pair):
    frame = pl.read_csv(CASES / "plants.csv")
    data = (
        {"data": (frame.drop("height"), frame["height"])} if is_pair else {"data": frame, "target": "height"}
    )
    (actual_path,) = render("results", out=tmp_path / "polars", **data).files
    (expected_path,) = render("results", out=tmp_path / "pandas", data=PLANTS, target="height").files
    actual, expected = json.loads(actual_path.read_bytes()), json.loads(expected_path.read_bytes())
    for key in "features", "target", "lasso", "ridge":
        assert actual[key] == expected[key]
    assert actual["features"] == ["light", "water", "soil"]


def test_read_split_assigns_every_row():
    frame = pd.DataFrame({"test": [0, 1, 0], "set": ["train", "val", None]})
    assert read_split(frame, "test=1").tolist() == [0, 2, 0]
    with pytest.raises(UsageError, match="empty cell"):
        read_split(frame, "set")
