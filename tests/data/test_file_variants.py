"""One synthetic table of 30 house prices, in different encodings, dialects and layouts."""

from pathlib import Path

import numpy as np
import pytest

DATA_DIRECTORY = Path(__file__).parent / "awkward"
EXPECTED_OLS = [900.130793, 11.606573, 50.058956, -5.093535, -161.234006, -343.125386]
EXPECTED_NAMES = {
    "chinese_excel.csv": ("面积", "浴室数", "房龄", "地区=norte", "地区=sur"),
    "markup_names.csv": ("$0 - $10", "_baths", "<b>50% & #up</b>", "zona=norte", "zona=sur"),
}
EXPECTED_NOTICES = {
    "chinese_excel.csv": "as gb18030",
    "spanish_excel.csv": "as cp1252",
    "missing_cells.csv": "Skipped 3 rows",
    "row_labels.csv": "column 1 (unnamed), 'ID' (a row counter)",
}


@pytest.mark.parametrize(
    "name", sorted({path.name for path in DATA_DIRECTORY.glob("[a-z]*")} - {"stray_text.csv"})
)
def test_every_variant_gives_same_fit(loader, name, capsys):
    table = loader(DATA_DIRECTORY / name, target="价格" if name.startswith("chinese") else "precio")
    coefficients = np.linalg.lstsq(np.column_stack([np.ones(30), table.X]), table.y)[0]
    np.testing.assert_allclose(coefficients, EXPECTED_OLS, atol=1e-6)
    assert table.features == EXPECTED_NAMES.get(
        name, ("área", "baños", "antigüedad", "zona=norte", "zona=sur")
    )
    assert table.skipped_row_count == (3 if name == "missing_cells.csv" else 0)
    assert EXPECTED_NOTICES.get(name, "'zona' as a 0/1 column per level") in " ".join(table.notices)
    assert capsys.readouterr() == ("", "")


def test_letter_in_number_is_rejected_with_location(error_message):
    message = error_message(DATA_DIRECTORY / "stray_text.csv", target="precio")
    assert "line 18, column 'área': '1O4.5'" in message


def test_dropping_invalid_column_resolves_error(loader):
    assert len(loader(DATA_DIRECTORY / "stray_text.csv", target="precio", drop=("ÁREA",)).y) == 30


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"features": ("Zona ", "área")}, ("área", "zona=norte", "zona=sur")),
        ({"features": ("zona=Centro",)}, ("zona=centro",)),
        ({"drop": ("zona=sur", "baños", "área")}, ("antigüedad", "zona=norte")),
        ({"drop": ("zona",)}, ("área", "baños", "antigüedad")),
    ],
)
def test_column_and_level_selection(loader, options, features):
    assert loader(DATA_DIRECTORY / "clean.csv", target="precio", **options).features == features


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({}, "--target. The columns are 'área'"),
        ({"target": "presio"}, "Did you mean 'precio'?"),
        ({"target": "zona"}, "has 3 classes ('centro', 'norte', 'sur')"),
        ({"target": "precio", "drop": ("zona=sud",)}, "no level 'sud'"),
        ({"target": "precio", "encoding": "klingon"}, "unknown codec 'klingon'"),
        ({"target": "precio", "encoding": "ascii"}, "line 1 as ascii"),
        ({"target": "precio", "sheet": "one"}, "--sheet does not apply"),
    ],
)
def test_invalid_options_are_rejected(error_message, options, expected_message):
    assert expected_message in error_message(DATA_DIRECTORY / "clean.csv", **options)
