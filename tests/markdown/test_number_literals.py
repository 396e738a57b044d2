import random
from contextlib import suppress

import pytest

from shrinkage.errors import UsageError
from shrinkage.markdown.number_literals import disambiguate_literal, format_value, parse_number_before

DECIMAL_MARKS = {"en": ".", "zh": ".", "es": ","}


def update_number(text, value, decimal_marks="", language=None):
    literal = parse_number_before(text, len(text), len(text), 0, 0 if text.startswith("$") else None)
    literal = disambiguate_literal(literal, value, set(decimal_marks), DECIMAL_MARKS.get(language, ""))
    symbol, digits = format_value(text, literal, value)
    sign = literal.sign
    return text[: sign.start] + symbol + text[sign.end : literal.start] + digits + text[literal.end :]


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("is 0.000", 0.362114, "is 0.362"),
        ("is 0", 6.5, "is 7"),
        ("is 0.00", 2.675, "is 2.68"),
        ("is .00", 0.362, "is .36"),
        ("is .00", 1.362, "is 1.36"),
        ("es 0,00", 0.362, "es 0,36"),
        ("$0{,}00$", 0.362, "$0{,}36$"),
        ("−1.00", -7.8236, "−7.82"),
        ("−1.00", 7.8236, "7.82"),
        ("(–1.00", -7.8236, "(–7.82"),
        ("&minus;1.0", -7.8236, "&minus;7.8"),
        ("is 1.0", -7.8236, "is -7.8"),
        ("is -1.0", -0.01, "is 0.0"),
        ("+1.0", 3.7, "+3.7"),
        ("+1.0", -3.7, "-3.7"),
        ("-$1.00", -3.7, "-$3.70"),
        ("-$1.00", 3.7, "$3.70"),
        ("系数为-1.00", 7.8236, "系数为7.82"),
        (r"$\lambda\approx-1.0$", 2.21, r"$\lambda\approx2.2$"),
        ("0.1-0.2", 0.36, "0.1-0.4"),
        ("0.1–0.2", 0.36, "0.1–0.4"),
        ("0.1<!--= a -->-0.2", 0.36, "0.1<!--= a -->-0.4"),
        (r"$n =\,100$", 265, r"$n =\,265$"),
        ("rows,100", 265, "rows,265"),
        ("so...5", 7, "so...7"),
        ("top-5", 7, "top-7"),
        ("s1 100.0", 151.8075, "s1 151.8"),
        ("1,000.00", 3169.021, "3,169.02"),
        ("1.000,00", 1234567.891, "1.234.567,89"),
        ("1'000.0", 3169.021, "3'169.0"),
        ("1\u202f000,0", 3169.021, "3\u202f169,0"),
        ("1 000", 3169.021, "3 169"),
        ("by fit 27 265", 265, "by fit 27 265"),
        (r"$1\,000$", 3169.021, r"$3\,169$"),
        ("1,000", 3169.021, "3,169"),
        ("1,000", 2.210573, "2,211"),
        ("2.211", 2210.573, "2210.573"),
        ("1.0e-3", 0.0000996, "1.0e-4"),
        ("1E+03", 3169.0, "3E+03"),
        ("1e-08", 3e-12, "3e-12"),
        ("1e-8", 0.0, "0e0"),
        (r"$1.0 \times 10^{-3}$", 4.91e-12, r"$4.9 \times 10^{-12}$"),
        (r"$1.0\times10^3$", 0.0491, r"$4.9\times10^{-2}$"),
        ("1,0 × 10⁻³", 0.0491, "4,9 × 10⁻²"),
        ("1.0×10<sup>−3</sup>", 0.0491, "4.9×10<sup>−2</sup>"),
        ("**0.00**", 0.362, "**0.36**"),
        ("_0.00_ ", 0.362, "_0.36_ "),
        ("`0.00`", 0.362, "`0.36`"),
        (r"\(0.00\)", 0.362, r"\(0.36\)"),
        ("> is 0.00\n> ", 0.362, "> is 0.36\n> "),
    ],
)
def test_value_preserves_notation(source, value, expected):
    assert update_number(source, value) == expected
    assert update_number(expected, value) == expected


def test_page_format_disambiguates_separator():
    assert update_number("1.000", 3169.02, decimal_marks=",") == "3.169"
    assert update_number("1.000", 3169.02, language="es") == "3.169"
    assert update_number("1.000", 2.2106, language="es") == "2.211"
    assert update_number("1.000", 3169.02, decimal_marks=".") == "3169.020"


@pytest.mark.parametrize(
    ("source", "value", "decimal_marks"),
    [("2,211", 2210.6, ","), ("3,169", 3.169, "."), ("3 169", 150, ""), ("0.1-0.2", -0.3, "")],
)
def test_ambiguous_number_is_rejected(source, value, decimal_marks):
    with pytest.raises(UsageError, match=r"may be|is not its sign"):
        update_number(source, value, decimal_marks)


@pytest.mark.parametrize(
    "source",
    [
        "",
        "seven",
        "3 kg",
        "s1",
        "$R^2$",
        "$10^{-8}$",
        "$w_1$",
        "1.2.3",
        "[0.36](#part-2)",
        "3\n\n",
        "3\n```\n",
    ],
)
def test_digits_of_another_token_are_rejected(source):
    with pytest.raises(UsageError):
        update_number(source, 5.0)


def test_random_values_are_rounded_correctly_and_stable():
    rng = random.Random(0)
    for _ in range(1000):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-4, 8)
        decimal_count = rng.randint(0, 6)
        text = update_number(f"is {0:.{decimal_count}f}", value)
        assert abs(float(text[3:]) - value) <= 0.5001 * 10**-decimal_count + 1e-15 * abs(value)
        assert update_number(text, value) == text
        assert float(update_number("1.00e0", value)) == float(f"{value:.2e}")


def test_update_is_idempotent_for_random_prefixes():
    rng, accepted_count = random.Random(0), 0
    fragments = [*"01.,-− e$%a}+)*_'", "23", "456", "{,}", "×10", "⁻³", r"\,", r"\times 10^{"]
    for _ in range(5000):
        value = rng.choice([0, 0.3621, -7.82, 3169.02, 1234567.8, -2211.4, 2.2106, 1e-9])
        with suppress(UsageError):
            updated = update_number("".join(rng.choices(fragments, k=5)) + "1", value)
            assert update_number(updated, value) == updated
            accepted_count += 1
    assert accepted_count > 1000
