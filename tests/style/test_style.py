import tomllib
from itertools import combinations, product
from string import Formatter

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from shrinkage import UsageError, registry
from shrinkage.assets import ASSETS
from shrinkage.settings.strings import LANGUAGES
from shrinkage.settings.themes import THEMES, CustomTheme
from shrinkage.style.numbers import compute_common_exponent, fixed, format_compact, format_tick_labels, number
from shrinkage.style.theme import compute_contrast_ratio, load_theme
from shrinkage.style.translator import Translator
from shrinkage.text.typeset import Typeface


def load_strings(lang):
    return {
        f"{path.stem}.{key}": [value] if isinstance(value, str) else [value["one"], value["other"]]
        for path in (ASSETS / "strings" / lang).glob("*.toml")
        for key, value in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def get_placeholders(forms):
    return {name for form in forms for _, name, _, _ in Formatter().parse(form) if name}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_translations_match_english_keys_and_placeholders_and_have_glyphs(lang):
    english, translated = load_strings("en"), load_strings(lang)
    assert translated.keys() == english.keys()
    for key, forms in translated.items():
        assert get_placeholders(forms) <= get_placeholders(english[key]), key
        text = "".join(forms).replace("\n", " ")  # Chinese has nothing between sentences
        assert (Typeface().get_outline(text).width > 0) == bool(text), key


def test_plural_forms_and_list_formatting():
    assert Translator("es")("common.leaves", names="a", n=1) == "a llega a cero"
    assert Translator("es")("common.leaves", names="a y b", n=2) == "a y b llegan a cero"
    assert Translator("es").join_items(["edad", "área", "ingresos"]) == "edad, área e ingresos"
    assert Translator("es").join_items(["sal", "hierro"]) == "sal y hierro"
    assert Translator("en").join_items("abcde", max_count=3) == "a, b and 3 more"
    assert Translator("en")("common.leaves", names="{n} $x$", n=1) == "{n} $x$ reaches zero"


def test_untranslated_key_falls_back_to_english_with_notice():
    translate = Translator("fr", overrides=(("common.ols", "moindres carrés"),))
    assert (translate("common.ols"), translate.notices) == ("moindres carrés", [])
    assert translate("common.leaves", names="a", n=1) == "a reaches zero"
    (notice,) = translate.notices
    assert "Used English for 'common.leaves', which [strings.fr]" in notice
    with pytest.raises(UsageError, match=r"no string 'common\.osl'.*Did you mean 'common\.ols'"):
        translate("common.osl")


@pytest.mark.parametrize("name", [*THEMES, "custom"])
def test_registered_model_without_color_gets_default_ink(monkeypatch, name):
    monkeypatch.setitem(registry._estimator_classes, "toy", object)
    theme = load_theme(name, [CustomTheme("custom", colors=(("background", "#102030"),))])
    assert (theme.marks["toy"], theme.text["toy"]) == (theme.marks["ink"], theme.text["ink"])
    assert theme.marks["lasso"] != theme.marks["ink"]


@pytest.mark.parametrize("name", THEMES)
def test_themes_meet_contrast_ratios(name):
    theme = load_theme(name)
    assert theme.marks.keys() == theme.text.keys() == load_theme("light").marks.keys()
    for role, color in theme.marks.items():
        assert compute_contrast_ratio(to_rgb(color), to_rgb(theme.background)) >= 3, role
        assert (
            min(
                compute_contrast_ratio(to_rgb(theme.text[role]), to_rgb(background))
                for background in (theme.background, theme.tint)
            )
            >= 4.5
        )


# Machado, Oliveira and Fernandes (2009), at full severity, in linear RGB.
COLOR_DEFICIENCY_MATRICES = {
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
}
CO_OCCURRING_ROLES = [
    ("lasso", "ridge", "chosen", "ols"),
    ("lasso", "elastic_net", "chosen"),
    ("lasso", "truth", "ols"),
]


def convert_to_lab(color, deficiency):
    rgb = np.array(to_rgb(color))
    linear = np.clip(deficiency @ np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92), 0, 1)
    x, y, z = np.cbrt([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8728]] @ linear)
    return np.array([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("name", ["light", "dark"])
@pytest.mark.parametrize("deficiency", COLOR_DEFICIENCY_MATRICES)
def test_co_occurring_colors_differ_under_color_deficiency(name, deficiency):
    marks = {
        role: convert_to_lab(color, COLOR_DEFICIENCY_MATRICES[deficiency])
        for role, color in load_theme(name).marks.items()
    }
    for roles in CO_OCCURRING_ROLES:
        for first, second in combinations(roles, 2):
            assert np.linalg.norm(marks[first] - marks[second]) > 18, (first, second)


@pytest.mark.parametrize("name", ["light", "dark"])
@pytest.mark.parametrize("deficiency", [None, *COLOR_DEFICIENCY_MATRICES])
def test_series_colors_are_distinct(name, deficiency):
    theme = load_theme(name)
    marks = {
        role: convert_to_lab(color, COLOR_DEFICIENCY_MATRICES.get(deficiency, np.eye(3)))
        for role, color in theme.marks.items()
    }
    for first, second in combinations(theme.series, 2):
        assert np.linalg.norm(marks[first] - marks[second]) > (18 if deficiency else 35), (first, second)
    for first, second in product(theme.series, ["lasso", "ridge", "elastic_net", "chosen", "zero"]):
        assert np.linalg.norm(marks[first] - marks[second]) > (12 if deficiency else 25), (first, second)


def test_number_formats():
    assert [number(value) for value in (0, 2.210573, -0.049141, 9.996, 7943.28, 3.2e7, -4e-9)] == (
        ["0", "2.21", "−0.0491", "10.0", "7943", "3.20×10⁷", "−4.00×10⁻⁹"]
    )
    assert [fixed(value, 1) for value in (0.0, -0.0, 0.004, -0.04, 12.34)] == [
        "0",
        "0",
        "0.004",
        "−0.04",
        "12.3",
    ]
    assert [format_compact(value) for value in (0.1 + 0.2, -0.0, 1e4, 1e6, -2.5e7, -1e6, 1e-7)] == (
        ["0.3", "0", "10000", "10⁶", "−2.5×10⁷", "−10⁶", "10⁻⁷"]
    )
    assert [compute_common_exponent(value) for value in (0, 30, 9999, 25e3, 4e6, 0.03)] == [0, 0, 0, 3, 6, -3]


def test_tick_labels_use_consistent_notation():
    assert format_tick_labels([0, 5e5, 1e6]) == ["0", "5×10⁵", "10⁶"]
    assert format_tick_labels([1e-5, 1e-3]) == ["10⁻⁵", "10⁻³"]
    assert format_tick_labels([-10, 0, 10]) == ["−10", "0", "10"]
