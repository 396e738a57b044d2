"""Expressions can reference figures, column statistics and fits, and table markers compare fits."""

import json
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from mkdocs.exceptions import Abort
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import scale

from tests.markdown.book import SMALL_SIZE_OPTIONS, build_mkdocs, format_figure_block, replace_in_file


def parse_table_cells(page):
    html = MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))
    return [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in html.split("<tr>")[1:]]


def test_figure_is_referenced_by_scene_name_or_id(cli, write_file, tmp_path):
    text = (
        "r is {}<!--= figures.collinearity.r -->, and it fits {}<!--= figures.small.rows.train --> rows "
        '{}<!--= figures["the-toy"].figure_number -->.<!-- claim: figures.collinearity.r > 0.8 -->\n\n'
    )
    blocks = format_figure_block("collinearity") + format_figure_block(
        "sparse_recovery --data toy --name small --id the-toy --caption Toy"
    )
    page = write_file("page.md", SMALL_SIZE_OPTIONS + text.format("0.000", 0, 0) + blocks)
    assert cli("sync", page, "--jobs", 1)[0] == cli("sync", page, "--check")[0] == 0
    rows = json.loads((tmp_path / "figures/small.json").read_bytes())["rows"]["train"]
    assert text.format("0.897", rows, 1) in page.read_text(encoding="utf-8")
    assert not list(tmp_path.glob("figures/results*"))


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("figures.tiny.rows.train", "lines 3 and 5 are each 'tiny'. Give one a --name"),
        ("figures.tiyn.rows.train", "Did you mean 'tiny'?"),
        ("figures.second.fingerprint", "has no key or index 'fingerprint'"),
        ("lasso.at(-1).test_r2", "above 0"),
        ("ols.at(1).test_r2", "has no λ"),
        ("lasso.at().test_r2", "as in lasso.at(5)"),
        ("lasso.at(5).test_r3", "Did you mean 'test_r2'?"),
        ("int('BMI' in lasso.at(500).kept)", "Did you mean 'bmi'?"),
    ],
)
def test_invalid_reference_reports_cause(cli, write_file, tiny_scene, expression, message):
    blocks = format_figure_block("tiny.py") + format_figure_block("tiny.py --theme dark --name second")
    write_file("page.md", f"{SMALL_SIZE_OPTIONS}0<!--= {expression} -->\n{blocks}")
    status, _, stderr = cli("sync", "page.md", "--jobs", 1)
    assert (status, stderr.startswith("page.md:2: "), message in stderr) == (2, True, True), stderr


def test_column_statistics_and_fits_match_sklearn_and_are_cached(cli, process, write_file):
    X, y = load_diabetes(return_X_y=True)
    train = np.random.default_rng(0).permutation(442)[:265]
    lasso = Lasso(5, tol=1e-12).fit(scale(X[train]), y[train]).coef_
    ridge = Ridge(12345).fit(scale(X[train]), y[train]).coef_
    expected = {
        "columns.progression.max": "346",
        "columns.progression.sd": f"{y.std(ddof=1):.3f}",
        "len(lasso.at(5).kept)": str(np.count_nonzero(lasso)),
        "lasso.at(5).coefficients.bmi": f"{lasso[2]:.5f}",
        "ridge.at(12345).coefficients.s5": f"{ridge[8]:.5f}",
        "lasso.at(lasso.best_lambda).test_r2": "0.362114",
    }
    text = "".join(f"Is {number}<!--= {expression} -->\n" for expression, number in expected.items())
    page = write_file("page.md", re.sub(r"Is \d+", "Is 9", text))
    assert cli("sync", page, "--check")[0] == 1
    assert not (page.parent / "figures").exists()
    assert (cli("sync", page)[0], page.read_text()) == (0, text)
    run = process("sync", page, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (run.returncode, run.stdout, " numpy" in run.stderr) == (0, "", False)


def test_table_matches_published_values(cli, process, write_file):
    page = write_file("page.md", "<!-- table: ols ridge lasso lasso.at(5) -->\n<!-- /table -->\n")
    assert cli("sync", page)[0] == 0
    rows = {name: values for name, *values in parse_table_cells(page)}
    assert rows["Feature"] == ["OLS", "Ridge", "Lasso", "Lasso"]
    assert rows["age"] == ["−1.32", "−0.96", "0", "0"]
    assert rows["bmi"][:3] == ["30.38", "27.21", "29.71"]
    assert rows["Intercept"] == ["151.81"] * 4
    assert rows["λ"] == ["", "31.6", "2.21", "5.00"]
    assert rows["Test MSE"][:3] == ["3284", "3166", "3169"]
    assert rows["Test R²"][:3] == ["0.339", "0.363", "0.362"]
    run = process("sync", page, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (run.returncode, run.stdout, " numpy" in run.stderr) == (0, "", False)


def test_table_is_localized_and_escapes_feature_names(cli, write_file, write_table):
    table = write_table()
    replace_in_file(table, "a,b,c,", "a,*b* | <i>,c=d,")
    write_file(
        "shrinkage.toml",
        'lang = "es"\nsymbol = "α"\ndata = "houses.csv"\ntarget = "price"\n[labels]\na = "Área"',
    )
    page = write_file(
        "page.md", "<!-- table: ols, elastic_net --decimals 1 --split 80/20/0 -->\n<!-- /table -->\n"
    )
    assert cli("sync", page)[0] == 0
    rows = parse_table_cells(page)
    assert [row[0] for row in rows] == ["Variable", "Área", "*b* | &lt;i&gt;", "c=d", "Intercepto", "α"]
    assert re.fullmatch(r"\d\.\d", rows[1][1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ols laso", "Did you mean 'lasso'?"),
        ("lass", "Did you mean"),
        ("ols --decimals x", "must be an integer"),
    ],
)
def test_invalid_table_marker_reports_cause(cli, write_file, arguments, message):
    write_file("page.md", f"<!-- table: {arguments} -->\n<!-- /table -->\n")
    status, _, stderr = cli("sync", "page.md")
    assert (status, message in stderr) == (2, True)


def test_example_chapter_uses_its_listed_solver(root, write_file, tmp_path, caplog):
    chapter = (root / "docs/chapter.md").read_text(encoding="utf-8")
    write_file(
        "docs/index.md", chapter.replace("1280x720", "320x180").replace("[markers](markers.md)", "markers")
    )
    solver = write_file("docs/my_lasso.py", (root / "docs/my_lasso.py").read_bytes())
    page = (build_mkdocs(tmp_path) / "index.html").read_text(encoding="utf-8")
    assert "max(abs(z) - lam, 0.0)" in page
    assert '<a href="#path">Figure 2</a>' in page

    replace_in_file(solver, "np.sign(z) * max(abs(z) - lam, 0.0)", "z if abs(z) > lam else 0.0")
    with pytest.raises(Abort):
        build_mkdocs(tmp_path)
    assert re.search(r"index\.md:\d+: .*lasso\.py:coordinate_descent is not optimal", caplog.text)
