import shutil

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from shrinkage import UsageError
from shrinkage.text import fonts
from shrinkage.text.direction import isolate_direction
from shrinkage.text.shaping import SYMBOL_FONT
from shrinkage.text.typeset import Typeface

SERIF, BOLD_SERIF = SYMBOL_FONT.with_stem("DejaVuSerif"), SYMBOL_FONT.with_stem("DejaVuSerif-Bold")
DEFAULT_TYPEFACE = Typeface()
outline, width, wrap, shorten, fit_names = (
    DEFAULT_TYPEFACE.get_outline,
    DEFAULT_TYPEFACE.measure_width,
    DEFAULT_TYPEFACE.wrap_text,
    DEFAULT_TYPEFACE.shorten_text,
    DEFAULT_TYPEFACE.fit_names,
)


@pytest.mark.parametrize("text", ["$0 - $10", "a$$b", "#x <b>&", "_age", "λ = −12.4"])
def test_outline_is_literal_and_matches_matplotlib(text):
    vertices, _ = text_to_path.get_text_path(FontProperties(fname=fonts.REGULAR), text, features=("tnum",))
    assert outline(text).vertices == pytest.approx(np.array(vertices) / 100, abs=0.02)


def test_digits_are_tabular():
    assert len({width(digit, 14) for digit in "0123456789"}) == 1


def test_missing_glyph_error_names_character():
    with pytest.raises(UsageError, match="U\\+ACC4, HANGUL SYLLABLE GYE"):
        outline("a계")


def test_format_characters_have_zero_width():
    assert width("a\u200bb\ufe0f\u00ad", 14) == pytest.approx(width("ab", 14), abs=0.3)


def test_wrapping_preserves_text_and_chinese_line_break_rules():
    text = "正则化强度增大时，系数（标准化）依次归零。total_sulfur dioxide"
    for max_width in range(60, 300, 7):
        lines = wrap(text, max_width, 14).split("\n")
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert max(width(line, 14) for line in lines) <= max_width
        assert not any(line[0] in "，。）" or line[-1] == "（" for line in lines)


@pytest.mark.parametrize(
    ("text", "longest_line", "expected"),
    [
        ("every line; credit_score is last", "credit_score is last", "every line;\ncredit_score is last"),
        ("debt_to_income", "debt_to_", "debt_to_\nincome"),
        ("one two_three four", "three four", "one two_\nthree four"),
    ],
)
def test_line_breaks_at_underscore_only_to_fit_or_save_a_line(text, longest_line, expected):
    assert wrap(text, width(longest_line) + 5) == expected


def test_shortened_names_fit_and_are_distinct():
    rng = np.random.default_rng(0)
    for _ in range(40):
        stem = "".join(rng.choice(list("ab _价格"), 60))
        names = [f"{stem}{index}" for index in range(4)] + [f"{stem}{index}{stem}" for index in range(4)]
        max_width = rng.uniform(40, 150)
        short_names = fit_names(names, max_width, 14, lines=int(rng.integers(1, 3)))
        assert len(set(short_names)) == len(names)
        assert max(width(name, 14) for name in short_names) <= max_width
    assert shorten("short", 100, 14) == "short"


def test_column_is_truncated_before_level():
    names = ["fabricante: Industrias Sur", "fabricante: Lima", "ShelveLoc: Good", "price"]
    first, second, third, fourth = fit_names(names, 90)
    assert first.startswith("Industrias")
    assert second.startswith("fab") and second.endswith("…: Lima")
    assert third.startswith("She") and third.endswith("…: Good")
    assert fourth == "price"


def test_same_level_in_two_columns_is_disambiguated():
    names = ["region of birth: North", "region of work: North"]
    assert [name[-10:] for name in fit_names(names, 110)] == ["rth: North", "ork: North"]
    assert [DEFAULT_TYPEFACE.fit_name(names, index, 110) for index in (0, 1)] == fit_names(names, 110)


def test_shortened_levels_fit_and_are_distinct():
    rng = np.random.default_rng(1)

    def generate_word():
        return "".join(rng.choice(list("aab价"), rng.integers(1, 14)))

    for _ in range(60):
        levels = [generate_word() for _ in range(3)]
        names = [f"{column}: {level}" for column in (generate_word(), generate_word()) for level in levels]
        names = list(dict.fromkeys([*names, *levels]))
        max_width = rng.uniform(40, 150)
        short_names = fit_names(names, max_width, lines=int(rng.integers(1, 3)))
        assert len(set(short_names)) == len(names)
        assert max(map(width, short_names)) <= max_width


def get_visual_order(line):
    """Return the characters of `line` in left-to-right order."""
    return "".join(
        glyph.text for glyph in sorted(DEFAULT_TYPEFACE.shape_glyphs(line), key=lambda glyph: glyph.x)
    )


@pytest.mark.parametrize(
    ("line", "visual_order"),
    [
        ("גיל", "ליג"),
        ("العمر", "رمعلا"),
        ("גיל 12 שנה", "הנש 12 ליג"),
        ("العمر 2024", "2024 رمعلا"),
        (f"{isolate_direction('גיל 3')}: −0.35 at 12", "3 ליג: −0.35 at 12"),
    ],
)
def test_right_to_left_text_has_correct_visual_order(line, visual_order):
    assert get_visual_order(line) == visual_order
    x_coordinates = outline(line).vertices[:, 0]
    assert -0.1 < x_coordinates.min() < 0.15
    assert x_coordinates.max() == pytest.approx(outline(line).width, abs=0.15)


def test_arabic_uses_contextual_forms():
    font = TTFont(SYMBOL_FONT)
    glyph_names = [font.getGlyphName(glyph.glyph_index) for glyph in DEFAULT_TYPEFACE.shape_glyphs("العمر")]
    # Unicode's presentation forms: final reh, medial meem, medial ain, initial lam, and a lone alef.
    assert glyph_names == [font.getBestCmap()[code] for code in (0xFEAE, 0xFEE4, 0xFECC, 0xFEDF, 0x627)]


def test_text_truncated_inside_isolate_is_measured():
    short_names = shorten(isolate_direction("גיל " * 10) + " and more", 80)
    assert outline(short_names).vertices[:, 0].max() * 14 == pytest.approx(width(short_names), abs=2)
    assert width(short_names) <= 80


def test_custom_font_precedes_fallback_fonts():
    serif = Typeface(SERIF, BOLD_SERIF)
    assert [glyph.font for glyph in serif.shape_glyphs("a中")] == [SERIF, fonts.CHINESE]
    assert [glyph.font for glyph in serif.shape_glyphs("a", bold=True)] == [BOLD_SERIF]
    font = TTFont(SERIF)
    assert serif.measure_width("m", 1) == pytest.approx(
        font["hmtx"]["m"][0] / font["head"].unitsPerEm, abs=1e-3
    )
    assert serif.measure_width("m") != width("m")


def test_missing_bold_face_is_synthesized():
    typeface = Typeface(SERIF)
    assert typeface.shape_glyphs("a", bold=True)[0].font == SERIF
    assert typeface.get_outline("a", bold=True).stroke_width > typeface.get_outline("a").stroke_width == 0


def test_woff_font_is_rejected(tmp_path):
    font = TTFont(SYMBOL_FONT.with_stem("cmr10"))
    font.flavor = "woff"
    font.save(tmp_path / "book.woff")
    with pytest.raises(UsageError, match=r"Specify a \.ttf or \.otf file"):
        Typeface(tmp_path / "book.woff")


def test_replaced_font_file_is_reloaded(tmp_path):
    path = tmp_path / "宋体 ñ.ttf"
    for source in (SERIF, SYMBOL_FONT):
        shutil.copyfile(source, path)
        assert Typeface(path).measure_width("lasso") == Typeface(source).measure_width("lasso")


@pytest.mark.parametrize(
    "content", [b"", b"<html>Not found</html>", SERIF.read_bytes()[:3000], None], ids=range(4)
)
def test_invalid_font_error_names_file(tmp_path, content):
    path = tmp_path / "book.ttf"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=r"book\.ttf (is not a TrueType|cannot be read)"):
        Typeface(path)
