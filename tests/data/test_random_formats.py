"""Randomly formatted tables load correctly, directly or with the options that their errors suggest."""

import re
import shlex
from datetime import date, timedelta
from functools import partial

import numpy as np
import pandas as pd
import pytest

from shrinkage.errors import UsageError
from shrinkage.settings.layers import resolve_settings

# Each generate_*_column returns the cell texts, the expected feature columns and the correct --read kinds.


def generate_numbers(rng, row_count):
    decimals = rng.choice([0, 0, 1, 2, 3, 3, 5])
    low, high = sorted(rng.choice(6, 2, replace=False))
    values = (
        10 ** rng.uniform(low, high, row_count) * rng.choice([1, 1, 1, rng.choice([1, -1])], row_count)
    ).round(decimals)
    return values, [f"{value:,.{decimals}f}" for value in values]


def generate_number_column(rng, row_count, decimal):
    values, cells = generate_numbers(rng, row_count)
    thousands = rng.choice(["", "", " ", "'", *[",."[decimal == ","]] * 3])
    if rng.random() < 0.3:
        cells = [cell.rstrip("0").rstrip(".") if "." in cell else cell for cell in cells]
    cells = [cell.translate(str.maketrans({".": decimal, ",": str(thousands)})) for cell in cells]
    template = rng.choice(["{}", "{}", "{}", "${}", "{} €", "{} m²", "{}%", "minus", "brackets", "wide"])
    format_cell = {
        "minus": lambda cell: cell.replace("-", "−"),
        "brackets": lambda cell: f"({cell[1:]})" if cell[0] == "-" else cell,
        "wide": lambda cell: cell.translate(str.maketrans("0123456789", "０１２３４５６７８９")),
    }.get(template, template.format)
    return (
        [*map(format_cell, cells)],
        [values],
        {"decimal-comma" if decimal == "," else "decimal-point", "number"},
    )


DATE_FORMATS = {
    "%Y-%m-%d": "ymd",
    "%d/%m/%Y": "dmy",
    "%m/%d/%Y": "mdy",
    "%d.%m.%Y": "dmy",
    "%m-%d-%Y": "mdy",
    "%d %b %Y": "dmy",
    "%Y年%m月%d日": "ymd",
    "%d/%m/%y": "dmy",
    "%m/%d/%y": "mdy",
    "%y/%m/%d": "ymd",
    "%d-%b-%y": "dmy",
}


def generate_date_column(rng, row_count):
    year, span = int(rng.integers(1910, 2025)), rng.choice([200, 3000, 25_000])
    days = [date(year, 1, 1) + timedelta(int(day)) for day in rng.integers(span, size=row_count)]
    if rng.random() < 0.4:
        days = [day.replace(day=day.day % 12 + 1) for day in days]
    pattern = rng.choice(list(DATE_FORMATS))
    return (
        [day.strftime(pattern) for day in days],
        [[*map(date.toordinal, days)]],
        {DATE_FORMATS[pattern], f"from-{year}"},
    )


def generate_time_column(rng, row_count):
    seconds = rng.integers(600, rng.choice([3600, 6000]), row_count).tolist()
    if rng.random() < 0.5:
        cells = [str(timedelta(seconds=second)).removeprefix("0:") for second in seconds]
        return cells, [seconds], {"minutes-seconds"}
    cells = [str(timedelta(seconds=second * 12)).removesuffix(":00") for second in seconds]
    return cells, [seconds], {"hours-minutes"}


def generate_boolean_column(rng, row_count):
    keywords = rng.choice(["no yes", "false true", "FALSE TRUE", "no sí", "否 是", "N Y"]).split()
    values = rng.permutation(np.arange(row_count) % 2)
    return [keywords[value] for value in values], [values], set()


LEVELS = (
    "centre|north|south",
    "1. White|2. Black|3. Asian",
    "1.5Fin|1Story|2Story|SLvl",
    "0|1|2|3+",
    "1st|2nd|3rd",
    "Asia|Europe|NA",
    "Brick|None|Stone",
    "AABB|AaBb|aabb",
    "AA|Aa|aa",
    "Average|Good|Poor",
    "Alta|Baja|Media",
    "18-24|25-34|35+",
)


def generate_categorical_column(rng, row_count):
    names = rng.choice(LEVELS).split("|")
    codes = rng.permutation(np.arange(row_count) % len(names))
    cells = [names[code] for code in codes]
    if names[0] == "centre":
        cells = [rng.choice([cell, cell.title(), cell.upper() + " "]) for cell in cells]
    return cells, [codes == code for code in range(1, len(names))], {"text"}


def add_totals(rng, frame, y):
    """Insert totals of `y` before or after all rows, or each third of them."""
    label = rng.choice(["Total", "All stores", "Summe", "合计", "Subtotal"])
    frame.insert(0, "name", [f"store {chr(0x4E00 + index)}" for index in range(len(frame))])
    groups = np.array_split(np.arange(len(frame)), rng.choice([1, 3]))
    frames, order = [], rng.choice([1, -1])
    for group in groups:
        total = pd.DataFrame([{**frame.iloc[group[0]], "name": label, "y": str(y[group].sum())}])
        frames += [frame.iloc[group], total][::order]
    return pd.concat(frames, ignore_index=True)


def select_suggested_kinds(message, correct_kinds):
    """Return the options suggested in `message` that are in `correct_kinds`."""
    selected = []
    for error in message.split("\n- ")[1:] or [message]:
        suggestions = [shlex.split(text)[0].split("=") for text in re.findall(r"\(--read ([^)]+)\)", error)]
        name = suggestions[0][0]
        kinds = {kind for _, value in suggestions for kind in value.split("+")}
        if "from-1930" in kinds:  # any pivot year is accepted
            kinds |= {kind for kind in correct_kinds[name] if kind.startswith("from-")}
        assert kinds & correct_kinds[name], message
        selected += [f"{name}={kind}" for kind in kinds & correct_kinds[name]]
    return selected


def standardize(X):
    X = np.asarray(X, float)
    return (X - X.mean(axis=0)) / X.std(axis=0)


def count_rejections(loader, seed):
    rng = np.random.default_rng(seed)
    row_count = int(rng.integers(15, 60))
    generate_numeric = partial(generate_number_column, decimal=rng.choice([".", ","]))
    generators = rng.choice(
        [
            generate_numeric,
            generate_numeric,
            generate_numeric,
            generate_date_column,
            generate_time_column,
            generate_boolean_column,
            generate_categorical_column,
        ],
        rng.integers(1, 4),
    )
    columns = {f"k{index}": generator(rng, row_count) for index, generator in enumerate(generators)}
    y = rng.integers(10, 99, row_count)
    frame = pd.DataFrame({name: cells for name, (cells, _, _) in columns.items()}).assign(y=y.astype(str))
    correct_kinds = {name: kinds for name, (_, _, kinds) in columns.items()} | {"rows": {"drop-totals"}}
    if rng.random() < 0.25:
        frame = add_totals(rng, frame, y)
    elif rng.random() < 0.3:
        marker = rng.choice(["", "NA", "-", "?", "s/d", "缺失", "#DIV/0!", "None", "unknown", "无"])
        frame = pd.concat([frame, frame[:1].assign(y=marker)], ignore_index=True)
    source = frame
    if rng.random() < 0.8:
        text = frame.to_csv(
            sep=str(rng.choice([*",;\t|"])), index=False, lineterminator=rng.choice(["\n", "\r\n"])
        )
        source = (rng.choice(["", "A title\n\n"]) + text).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))

    read_options = []
    for rejection_count in range(3):
        try:
            table = loader(source, read=resolve_settings({"read": ",".join(read_options)})[0].data.read)
        except UsageError as error:
            read_options += select_suggested_kinds(str(error), correct_kinds)
            continue
        expected = np.column_stack([column for _, expected, _ in columns.values() for column in expected])
        np.testing.assert_array_equal(table.y, y, err_msg=f"seed {seed}")
        np.testing.assert_allclose(
            standardize(table.X), standardize(expected), atol=1e-9, err_msg=f"seed {seed}"
        )
        return rejection_count
    raise AssertionError(f"seed {seed} is still rejected with {read_options}")


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_random_formats_give_expected_values(loader, first_seed):
    counts = [count_rejections(loader, seed) for seed in range(first_seed, first_seed + 100)]
    assert 50 < counts.count(0) < 100
