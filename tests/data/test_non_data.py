"""Rows, columns and values that may not be data are excluded, or rejected until an option resolves them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CASES = Path(__file__).parent / "cases"
PLANTS = pd.read_csv(CASES / "plants.csv")
PLANT_FEATURES = ("light", "water", "soil")


def fit_ols(table):
    return np.linalg.lstsq(np.column_stack([np.ones(len(table.y)), table.X]), table.y)[0][1:]


def assert_equals_plants(table):
    assert table.features == PLANT_FEATURES
    np.testing.assert_allclose(fit_ols(table), [3.0187, 1.9384, 0.3935], atol=5e-5)


@pytest.mark.parametrize("name", ["row.names", "X", "REGISTRO", "month"])
def test_counter_with_gap_is_rejected_under_any_name(loader, error_message, name):
    content = (CASES / "row_names_gap.csv").read_text().replace("row.names", name)
    assert f"(--read {name}=label)" in error_message(content, target="height")
    assert_equals_plants(loader(content, target="height", read=((name, "label"),)))
    assert loader(content, target="height", read=((name, "number"),)).features[0] == name


@pytest.mark.parametrize(
    "values",
    [
        np.arange(1, 41),
        np.arange(1001, 1041),
        np.arange(40, 0, -1),
        np.random.default_rng(0).permutation(60)[:40],
        np.r_[1:40, np.nan],
    ],
    ids=["ascending", "offset", "descending", "shuffled subset", "missing cell"],
)
def test_counter_is_rejected_in_any_position_and_order(error_message, values):
    assert "(--read k=label)" in error_message(PLANTS.assign(k=values), target="height")


def test_repeated_identifier_is_rejected(loader, error_message):
    frame = PLANTS.assign(plot_id=np.arange(40) // 10 + 1)
    assert "a level (--read plot_id=text)" in error_message(frame, target="height")
    assert loader(frame, target="height", read=(("plot_id", "text"),)).features[-1] == "plot_id=4"


def test_only_feature_may_be_consecutive(loader):
    assert loader(pd.DataFrame({"x": range(1, 41), "y": PLANTS.height})).features == ("x",)


@pytest.mark.parametrize("row_count", [12, 40, 300, 3000])
def test_random_measurements_are_neither_counters_nor_sentinels(loader, row_count):
    rng = np.random.default_rng(row_count)
    for _ in range(10):
        columns = {
            "year": 1950 + np.arange(row_count) % 70,
            "age": rng.integers(18, 100, row_count),
            "score": rng.integers(88, 101, row_count),
            "income": rng.lognormal(10, 1, row_count).round(),
            "population": rng.integers(10**4, 10**7, row_count),
            "change": rng.integers(-9, 10, row_count),
            "contrast": rng.integers(-1, 2, row_count),
        }
        assert loader(pd.DataFrame(columns).assign(y=rng.normal(size=row_count))).features == tuple(columns)


def test_sentinel_is_rejected_then_skipped_or_kept(loader, error_message):
    path = CASES / "sentinel.csv"
    message = error_message(path, target="price")
    assert "line 5, column 'area': '-999'" in message
    assert "(--read area=number-or-gap)" in message
    table = loader(path, target="price", read=(("area", "number-or-gap"),))
    expected = pd.read_csv(path, na_values=[-999]).dropna()
    assert (table.skipped_row_count, table.X[:, 0].tolist()) == (5, expected.area.tolist())
    assert loader(path, target="price", read=(("area", "number"),)).X[:, 0].min() == -999


@pytest.mark.parametrize("name", ["water", "height"])
@pytest.mark.parametrize("codes", [[-999], [9999], [-99.99], [999.9], [997, 998, 999], [-9999, 9999]])
def test_sentinels_in_features_and_target(loader, error_message, name, codes):
    frame = PLANTS.copy()
    frame.loc[10 : 9 + len(codes), name] = codes
    assert f"--read {name}=number-or-gap" in error_message(frame, target="height", features=PLANT_FEATURES)
    assert loader(frame, target="height", read=((name, "number-or-gap"),)).skipped_row_count == len(codes)


def test_negative_sentinel_in_wide_non_negative_column(error_message):
    assert "'-999'" in error_message(PLANTS.assign(income=[-999, *PLANTS.light[1:] * 1e4]), target="height")


@pytest.mark.parametrize("drop", [(), ("date",)])
def test_code_row_is_rejected(error_message, drop):
    assert "line 2 ('Code:')" in error_message(CASES / "code_row.csv", target="height", drop=drop)


def test_code_row_is_dropped_or_kept(loader):
    options = {"target": "height", "drop": ("date",)}
    assert_equals_plants(loader(CASES / "code_row.csv", read=(("rows", "drop-notes"),), **options))
    assert len(loader(CASES / "code_row.csv", read=(("rows", "keep-notes"),), **options).y) == 41


@pytest.mark.parametrize(
    ("labels", "annotations"),
    [
        (pd.date_range("2001-01-01", periods=40).astype(str), ["factors", "transform"]),
        (range(1950, 1990), ["Weight"]),
        ([f"plant {index}" for index in range(40)], ["Code:"]),
    ],
)
@pytest.mark.parametrize("is_leading", [True, False])
def test_annotation_rows_at_either_end(loader, error_message, labels, annotations, is_leading):
    header, *lines = PLANTS.set_axis(labels).to_csv(index_label="key").splitlines()
    extra_lines = [f"{label},5,5,2,1" for label in annotations]
    content = "\n".join([header, *(extra_lines + lines if is_leading else lines + extra_lines)])
    options = {"target": "height", "drop": ("key",)}
    assert "rows=drop-notes" in error_message(content, **options)
    assert_equals_plants(loader(content, read=(("rows", "drop-notes"),), **options))


def test_hidden_rows_and_columns(loader, error_message):
    path = CASES / "hidden.xlsx"
    assert "row 2, row 3, row 4 and 5 more" in error_message(path, target="height")
    table = loader(path, target="height", read=(("rows", "drop-hidden"),))
    assert (table.features, len(table.y)) == (("light", "water"), 32)
    np.testing.assert_array_equal(np.column_stack([table.X, table.y]), PLANTS.drop(columns="soil")[8:])
    assert "'soil' (hidden in the workbook)" in " ".join(table.notices)
    kinds = ("rows", "keep-hidden"), ("soil", "number"), ("height", "number")
    assert loader(path, target="height", read=kinds).X.shape == (40, 3)


def test_two_header_rows_in_workbook(loader):
    assert_equals_plants(loader(CASES / "two_header_rows.xlsx", target="height"))


@pytest.mark.parametrize(
    "header",
    [
        "Weather,,Ground,height\nlight,water,soil,",
        "Weather,Weather,Ground,height\nlight,water,soil,",
        "Weather,,Ground,Result\nlight,water,soil,height",
        "A title\nWeather,,,height\nlight,water,soil,",
    ],
)
def test_two_header_rows_in_text(loader, error_message, header):
    content = header + "\n" + PLANTS.to_csv(header=False, index=False)
    assert_equals_plants(loader(content, target="height"))
    assert "'light', 'water', 'soil', 'height'" in error_message(content)


def test_duplicate_subheadings_are_qualified_by_group(loader):
    content = "Light,,Soil,y\nmean,sd,mean,\n" + PLANTS.to_csv(header=False, index=False)
    assert loader(content).features == ("Light mean", "sd", "Soil mean")


def test_split_indicator_is_rejected_until_resolved(loader, error_message):
    path = CASES / "split_flag.csv"
    assert "(--split test=1)" in error_message(path, target="height")
    assert "--split test=VALUE" in error_message(path, target="height", split_column="test")
    table = loader(path, target="height", split_column="test=1")
    assert_equals_plants(table)
    assert table.row_subsets.tolist() == (2 * pd.read_csv(path).test).tolist()
    assert loader(path, target="height", read=(("test", "number"),)).features[0] == "test"


@pytest.mark.parametrize(
    ("name", "levels", "split"),
    [
        ("year", [2019, 2020], "Year=2020.0"),
        ("site", ["Lima", "Quito"], "site=quito"),
        ("held", [False, True], "held=true"),
        ("held", ["no", "yes"], "held=1"),
        ("a=b", ["x=1", "x=2"], "a=b=x=2"),
        ("genotype", ["AA", "Aa"], "genotype=Aa"),
    ],
)
def test_split_by_value(loader, name, levels, split):
    table = loader(PLANTS.assign(**{name: levels * 20}), target="height", split_column=split)
    assert (table.features, table.row_subsets.tolist()) == (PLANT_FEATURES, [0, 2] * 20)


def test_split_by_absent_value_lists_the_values(error_message):
    message = error_message(CASES / "split_flag.csv", target="height", split_column="test=2")
    assert "no row has the value '2' in column 'test'. Its values are '1', '0'" in message


def test_column_of_subset_names_is_excluded(loader):
    table = loader(PLANTS.assign(group=["train", "test"] * 20), target="height")
    assert_equals_plants(table)
    assert "--split group" in table.notices[0]


def test_exactly_determined_target_gives_notice(loader):
    (notice,) = loader(CASES / "target_is_a_sum.csv", target="total").notices
    assert "'total' is an exact linear function of 'light', 'water', so" in notice
    assert loader(CASES / "plants.csv", target="height").notices == ()


def test_exactly_determined_target_is_verified_on_all_rows(loader):
    X = np.random.default_rng(0).normal(size=(5000, 3))
    X[:, 2] = np.arange(5000) == 1234
    y = X[:, 0] + 5 * X[:, 2]
    assert "function of 'x1', 'x3', so" in loader((X, y)).notices[0]
    assert loader((X, y + (np.arange(5000) == 77))).notices == ()
