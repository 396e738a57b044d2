"""results.tex, compiled with pdflatex."""

import subprocess
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pypdfium2
from sphinx.util.texescape import unicode_tex_replacements

from shrinkage.assets import ASSETS
from shrinkage.markdown.latex_characters import UNICODE_DECLARATIONS
from shrinkage.pipeline.tex import format_results_tex
from tests.markdown.book import write_table


def compile_latex(directory, body):
    """Compile `body` in `directory`, and return the exit status, the log and the PDF's text."""
    preamble = r"\documentclass{article}\input{results}"
    (directory / "book.tex").write_text(
        rf"{preamble}\begin{{document}}{body}\end{{document}}", encoding="utf-8"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "book.tex"]
    run = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")
    pages = pypdfium2.PdfDocument(directory / "book.pdf") if (directory / "book.pdf").exists() else []
    return run.returncode, run.stdout, " ".join(page.get_textpage().get_text_range() for page in pages)


def test_manuscript_cites_reference_values(cli, tmp_path):
    assert cli("results", "--format", "tex", "--out", ".")[0] == 0
    status, log, text = compile_latex(
        tmp_path,
        r"\section{On \shrinkage{rows.train} rows} \shrinkage{lasso.test_r2}; "
        r"$R = \shrinkage[2]{lasso.test_r2}$; "
        r"\shrinkage[1]{lasso.coefficients.sex}; \shrinkage[0]{lasso.test_mse}; "
        r"\shrinkage{lasso.kept.count}; \shrinkage{lasso.dropped}.",
    )
    assert status == 0, log
    assert "On 265 rows 0.362; R = 0.36; −7.8; 3169; 7; age, s1, s4." in " ".join(text.split())


def test_unknown_key_aborts_compilation(tmp_path):
    (tmp_path / "results.tex").write_text(
        format_results_tex({"lasso": {"test_r2": 0.5, "test_mse": None}}, {}, "")
    )
    for key in "lasso.test_r3", "lasso.test_mse":
        status, log, text = compile_latex(tmp_path, rf"\shrinkage[2]{{{key}}} Later text.")
        assert (status, "Later" in text) == (1, False)
        assert f"no key '{key}'" in log


def test_rounding_matches_decimal_half_up(tmp_path):
    rng = np.random.default_rng(0)
    values = [
        0.125,
        -2.5,
        -0.001,
        9.996,
        0.0,
        7,
        *(rng.normal(size=30) * 10.0 ** rng.integers(-6, 7, 30)),
    ]
    decimal_counts = [2, 0, 2, 2, 1, 2, *rng.integers(0, 6, 30).tolist()]
    (tmp_path / "results.tex").write_text(
        format_results_tex({f"v{index}": value for index, value in enumerate(values)}, {}, "")
    )
    body = " ".join(
        rf"\shrinkage[{decimal_count}]{{v{index}}};" for index, decimal_count in enumerate(decimal_counts)
    )
    status, log, text = compile_latex(tmp_path, body)
    assert status == 0, log
    expected = [
        Decimal(str(value)).quantize(Decimal(1).scaleb(-decimal_count), ROUND_HALF_UP) + 0
        for value, decimal_count in zip(values, decimal_counts, strict=True)
    ]
    assert "".join(text.split()).replace("−", "-").split(";")[:-1] == [f"{value:f}" for value in expected]


def test_special_characters_are_escaped(tmp_path):
    names = [r"\input{x}", "50% & #1", "a_b^c~", "$x$ {", "tamaño (m2)", "path", "}"]
    facts = {
        "features": names,
        "ols": {"coefficients": {name: index + 1.5 for index, name in enumerate(names)}},
    }
    (tmp_path / "results.tex").write_text(format_results_tex(facts, {}, ""), encoding="utf-8")
    keys = ["50- & -1", "a_b-c~", "tamaño (m2)", "path"]
    body = r"\shrinkage{features} " + " ".join(rf"\shrinkage{{ols.coefficients.{key}}}" for key in keys)
    status, log, text = compile_latex(tmp_path, body)
    assert status == 0, log
    assert r"\input{x}, 50% & #1" in text
    assert "2.50 3.50 5.50 6.50" in " ".join(text.split())


def test_lists_use_configured_labels_and_language(cli, tmp_path):
    write_table(tmp_path, 50)
    for lang, label, empty_text in ("en", "Floor & yard", "none"), ("es", "Superficie", "ninguna"):
        (tmp_path / "shrinkage.toml").write_text(f'lang = "{lang}"\n[labels]\narea = "{label}"')
        table = "--data", "houses.csv", "--target", "price"
        assert cli("results", *table, "--format", "tex", "--out", ".", "--name", "results")[0] == 0
        status, log, text = compile_latex(tmp_path, r"\shrinkage{ridge.kept}; \shrinkage{ridge.dropped}.")
        assert status == 0, log
        assert f"{label}, age, rooms; {empty_text}." in text


def test_pdflatex_typesets_declared_unicode_characters(tmp_path):
    (tmp_path / "results.tex").write_text(UNICODE_DECLARATIONS, encoding="utf-8")
    strings = "".join(file.read_text() for file in ASSETS.glob("strings/e[ns]/*.toml"))
    symbols = {character for character in strings if not character.isascii()} - {
        *dict(unicode_tex_replacements)
    }
    status, log, text = compile_latex(tmp_path, "−2 10⁻5 λ α ω; × " + " ".join(sorted(symbols)))
    assert status == 0, log
    assert "".join(text.split()).startswith("−210−5λαω;")
