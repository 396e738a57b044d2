"""After `sync`, the text around a value marker states the true value, or the page is unchanged."""

import random
import re

import pytest

POSITIVE, NEGATIVE = "<!--= lasso.coefficients.bmi -->", "<!--= lasso.coefficients.sex -->"  # 29.7, -7.8
ZERO, MAGNITUDE = "<!--= lasso.coefficients.age -->", "<!--= abs(lasso.coefficients.sex) -->"


def insert_markers(template):
    return (
        template.replace("@P", POSITIVE).replace("@N", NEGATIVE).replace("@Z", ZERO).replace("@M", MAGNITUDE)
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$y = 3 -1.0@P x$", r"$y = 3 +\mathord{29.7} x$@P"),
        ("$y = 3 -1.0@Z x$", r"$y = 3 +\mathord{0.0} x$@Z"),
        ("$y = 3 - 1.0@N x$", r"$y = 3 - \mathord{7.8} x$@N"),
        ("$y = 3 + 1.0@N x$", r"$y = 3 - \mathord{7.8} x$@N"),
        ("$y = 3+1.0$@N", "$y = 3-7.8$@N"),
        ("$y = 3 - 1.0@M x$", r"$y = 3 - \mathord{7.8} x$@M"),
        ("$y = 3 - (1.0@N) x$", r"$y = 3 - (\mathord{-7.8}) x$@N"),
        ("$y = -1.0@P x$", r"$y = \mathord{29.7} x$@P"),
        (r"$y = 3 \mathord{-1.0} x$@P", r"$y = 3 \mathord{+29.7} x$@P"),
        (r"$y = \beta -\mathbf{1.0}$@P", r"$y = \beta +\mathbf{29.7}$@P"),
        (r"$y = 3 + \color{red}{1.0}$@N", r"$y = 3 - \color{red}{7.8}$@N"),
        ("$y = 3 {-1.0}$@P", "$y = 3 {+29.7}$@P"),
        ("y = 3 − [1.0@N](#sex)", "y = 3 − [7.8@N](#sex)"),
        (r"$2 \times 100$@P", r"$2 \times 30$@P"),
        ("```math\n1.0@N x\n```\n", "```math\n\\mathord{-7.8} x\n```\n\n@N\n"),
        ("$$\ny &= 3 \\\\\n&-1.0@P x\n$$\n", "$$\ny &= 3 \\\\\n&+\\mathord{29.7} x\n$$\n\n@P\n"),
        ("Sex has &minus;1.0@N, so $w = 1.0$@N", "Sex has &minus;7.8@N, so $w = -7.8$@N"),
        ("price = 3 floor area −1.0@P bmi", "price = 3 floor area +29.7@P bmi"),
        ("y = 3 + **1.0**@N x", "y = 3 - **7.8**@N x"),
        ("It is −**1.0**@P.", "It is **29.7**@P."),
        ("It keeps 5-9@P, or 5 - 9@P, 5–9@P or 5--9@P.", "It keeps 5-30@P, or 5 - 30@P, 5–30@P or 5--30@P."),
        ("At λ = 5 it keeps 5-9@P, the top-5@P.", "At λ = 5 it keeps 5-30@P, the top-30@P."),
        ("From 0.0@N-0.0@P.", "From -7.8@N-29.7@P."),
        ("Weights:\n\n- 1.0@N\n- 1.0@P\n", "Weights:\n\n- -7.8@N\n- 29.7@P\n"),
        ("| s1 | -1.0@P |", "| s1 | 29.7@P |"),
        ("0%<!--= lasso.at(100 * 0.0221).test_r2 -->", "36%<!--= lasso.at(100 * 0.0221).test_r2 -->"),
    ],
)
def test_sync_updates_sign_and_preserves_operator(cli, write_file, results_file, source, expected):
    page = write_file("page.md", insert_markers(source))
    assert cli("sync", page, "--check")[0] == 1
    assert (cli("sync", page)[0], page.read_text(encoding="utf-8")) == (0, insert_markers(expected))
    assert cli("sync", page, "--check")[0] == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("$y = 3-1.0@P x$", "could be its sign, a subtraction or a range"),
        ("$y = 3 - 29.7@P x$", "could be its sign, a subtraction or a range"),
        ("It is 3-1.0@P.", "could be its sign, a subtraction or a range"),
        ("y = 3-5.0@P x", "could be its sign, a subtraction or a range"),
        ("It keeps 5 -9@P.", "could be its sign, a subtraction or a range"),
        ("It keeps 5-9@N.", "is not its sign"),
        ("It keeps 50-90@P.", "would be ambiguous"),
        (r"$3 \pm 1.0$@N", "is not its sign"),
        ("$1.0@N^2$", "exponent"),
        (r"$x\,1.0$@N", "no operator"),
        (r"$y = 3 \mathord{29.7} x$@P", "no operator"),
        (r"$y = 3 - \mathord{-7.8} x$@N", "two signs"),
    ],
)
def test_sync_rejects_ambiguous_sign(cli, write_file, results_file, source, message):
    page = write_file("page.md", insert_markers(source))
    status, _, stderr = cli("sync", page)
    assert (status, page.read_text(encoding="utf-8")) == (2, insert_markers(source))
    assert message in stderr


def evaluate_formula(text):
    """Evaluate the rendered right-hand side with Python's parser, at x = 1000."""
    formula = re.sub(r"<!--.*?-->|\\math[a-z]+|\\,|\\\)|\*\*|[${}]", "", text).partition("=")[2]
    for old, new in {"−": "-", r"\cdot": "*", "×": "*", "^": "**", " x": " * 1000", "\n": " "}.items():
        formula = formula.replace(old, new)
    return eval(formula.strip())


def generate_formula(rng):
    """Return a page template and a function from the marked values to the formula's true value."""
    opener, closer = rng.choice([("$", "$"), ("$$\n", "\n$$"), (r"\(", r"\)"), ("So ", "")])
    wrappers = ["#", "#", *([r"\mathbf{#}", "{#}"] if closer else ["**#**"])]
    source, reference = f"{opener}y = 3", "3"
    for index in range(rng.randint(1, 2)):
        number = rng.choice(wrappers).replace("#", rng.choice(["0.0", "1.0", "12.5"])) + f"@{index}"
        left, right = rng.choice(["", " "]), rng.choice(["", " "])
        symbol, times = rng.choice("+-−"), r" \cdot " if closer else " × "
        term, reference_term = rng.choice(
            [
                *[(f"{left}{symbol}{right}{number}", "+ (#)")] * 4,
                (f" + {rng.choice('-−')}{number}", "+ (#)"),
                (f" - ({rng.choice(['', '-'])}{number})", "- (#)"),
                (f"{times}{rng.choice(['', '-'])}{number}", "* (#)"),
                (f" + {number}^2", "+ (#)**2"),
            ]
        )
        factor = rng.choice(["", " x"])
        source += term + factor
        reference += reference_term.replace("#", f"values[{index}]") + (" * 1000" if factor else "")
    return source + closer + "\n", lambda values: eval(reference, {"values": values})


def generate_range(rng):
    lower, separator = rng.choice(["0.1", "2", "5"]), rng.choice(["-", "–", "--", " - ", " – ", " to "])
    prefix = f"It spans {lower}{separator}"
    return f"{prefix}9.0@0 units.\n", re.compile(rf"{prefix}({'-?' * ('to' in separator)}[0-9.]+)<!--")


def test_random_pages_state_true_value_or_are_unchanged(cli, write_file):
    rng = random.Random(0)
    cases = [generate(rng) for generate in [generate_formula] * 400 + [generate_range] * 100]
    pages = [
        write_file(f"{index}.md", re.sub(r"@(\d)", r"<!--= [0, 0][\1] -->", template))
        for index, (template, _) in enumerate(cases)
    ]
    for _ in range(3):  # later rounds update the output of earlier ones
        page_values = [rng.choices([29.7, -7.8, 0.0, 0.4, -0.4, 151.8], k=2) for _ in pages]
        sources = []
        for page, values in zip(pages, page_values, strict=True):
            sources.append(re.sub(r"= \[.*?\]", f"= {values}", page.read_text(encoding="utf-8")))
            page.write_text(sources[-1], encoding="utf-8")
        rejected = set(re.findall(r"^(\d+\.md):", cli("sync", ".")[2], re.MULTILINE))
        assert 0 < len(rejected) < 0.4 * len(pages)
        assert set(re.findall(r"^(\d+\.md):", cli("sync", ".", "--check")[2], re.MULTILINE)) == rejected
        for page, source, values, (_, reference) in zip(pages, sources, page_values, cases, strict=True):
            text = page.read_text(encoding="utf-8")
            if page.name in rejected:
                assert text == source
            elif callable(reference):
                assert evaluate_formula(text) == pytest.approx(reference(values)), (source, text)
            else:
                assert float(reference.match(text)[1]) == values[0], (source, text)
