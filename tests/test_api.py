"""The Python API, in scripts and in notebooks."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy import sparse
from sklearn.linear_model import Lasso

from shrinkage import UsageError, render

FAST_OPTIONS = {"size": (320, 180), "points": 6}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3)) * (rng.random((60, 3)) < 0.6)
    return pd.DataFrame(X, columns=["a", "b", "c"]).assign(price=X @ [3, 0, -1] + rng.normal(size=60))


def test_all_data_source_types_give_same_fit(frame, tmp_path):
    before = frame.copy()
    frame.to_csv(tmp_path / "t.csv", index=False)
    X, y = frame[["a", "b", "c"]].to_numpy(), frame["price"].to_numpy()
    sources = [
        (frame, "price"),
        (tmp_path / "t.csv", "price"),
        ((X, y), None),
        ((sparse.csr_array(X), y), None),
    ]
    first, *others = (
        render("lasso_path", data=data, target=target, format="png", out=tmp_path, **FAST_OPTIONS).facts[
            "coefficients"
        ]
        for data, target in sources
    )
    assert np.abs(np.array(others) - first).max() < 1e-10
    pd.testing.assert_frame_equal(frame, before)


def test_dataframe_cache_depends_on_contents(frame, tmp_path):
    def render_png(data):
        png, _ = render(
            "lasso_path", data=data, target="price", format="png", out=tmp_path, **FAST_OPTIONS
        ).files
        return png.stat().st_ino, png.read_bytes()

    first = render_png(frame)
    assert render_png(frame.copy()) == first
    frame.loc[3, "price"] += 9
    frame["a"] *= -1
    assert render_png(frame)[1] != first[1]


def test_caller_rcparams_are_neither_used_nor_modified(tmp_path):
    def render_files(out):
        return [
            f.read_bytes()
            for f in render("lasso_path", format="mp4,png,svg,pdf", out=out, **FAST_OPTIONS).files
        ]

    expected = render_files(tmp_path / "plain")
    custom_params = {
        "savefig.bbox": "tight",
        "savefig.dpi": 17,
        "text.usetex": True,
        "path.sketch": (3, 9, 2),
    }
    with matplotlib.rc_context(custom_params | {"figure.autolayout": True, "lines.marker": "x"}):
        settings = dict.copy(matplotlib.rcParams)
        assert render_files(tmp_path / "custom") == expected
        assert dict.copy(matplotlib.rcParams) == settings


def test_constant_target_raises_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"constant|same value"):
        render("lasso_path", data=(np.eye(20), np.ones(20)), out=tmp_path)


def test_script_works_without_main_guard(tmp_path):
    script = "import shrinkage\nresult = shrinkage.render('lasso_path', lang='en,es,zh', size='320x180')\n"
    script += "print(len(result.files))"
    (tmp_path / "script.py").write_text(script)
    assert (
        subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True).stdout
        == "9\n"
    )


def test_notebook_embeds_player_and_preserves_pyplot_backend(tmp_path):
    cells = [
        "import matplotlib.pyplot as plt, shrinkage",
        "shrinkage.render('lasso_path', size='320x180', points=4)",
        "plt.plot([1, 2]);",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    (player_output,), (plot_output,) = notebook.cells[1].outputs, notebook.cells[2].outputs
    assert "data-shrinkage-" in player_output.data["text/html"]
    assert "image/png" in plot_output.data


@pytest.mark.parametrize("in_memory", [False, True])
def test_changed_target_reports_replacement(frame, tmp_path, capsys, in_memory):
    frame.to_csv(tmp_path / "t.csv", index=False)
    data = frame if in_memory else tmp_path / "t.csv"
    for target in "price", "price", "a":
        assert "Replaced" not in capsys.readouterr().err
        render("results", data=data, target=target, points=4, out=tmp_path)
    assert "with the target 'price'. To keep both" in capsys.readouterr().err


def test_changed_estimator_table_reports_replacement(frame, tmp_path, capsys):
    X = frame[["a", "b", "c"]].to_numpy()
    for y in frame["price"].to_numpy(), frame["price"].to_numpy(), 2 * frame["price"].to_numpy():
        assert "Replaced" not in capsys.readouterr().err
        render(
            "lasso_path", model=Lasso(0.1).fit(X, y), data=(X, y), format="png", out=tmp_path, **FAST_OPTIONS
        )
    assert "generated from a table in memory with different contents" in capsys.readouterr().err


def execute_notebook(directory, sources):
    """Return the outputs of each cell."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": directory}}).execute()
    return [cell.outputs for cell in notebook.cells]


def test_notebook_prints_notice_once_per_table(frame, tmp_path):
    frame.loc[3, "a"] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "other").mkdir()
    frame.assign(b=-frame["b"]).to_csv(tmp_path / "other/t.csv", index=False)
    first_cell = "for points in 4, 5:\n    render('results', data='t.csv', target='price', points=points)"
    sources = [
        "from shrinkage import render",
        first_cell,
        "render('results', data='t.csv', target='price', points=6);",
        first_cell,  # executing a cell again clears its output
        "render('results', data='other/t.csv', target='price', points=4, out='other');",
    ]
    outputs = execute_notebook(tmp_path, sources)
    (notice,) = json.loads((tmp_path / "output/results.t.json").read_text())["notices"]
    counts = ["".join(output.get("text", "") for output in cell).count(notice) for cell in outputs]
    assert counts == [0, 1, 0, 1, 1]


def read_html_table(html):
    rows = ElementTree.fromstring(html).findall(".//tr")
    header, *body = ([cell.text for cell in row] for row in rows)
    return {row[0]: dict(zip(header[1:], row[1:], strict=False)) for row in body}


def test_notebook_displays_results_as_table(tmp_path):
    ((output,),) = execute_notebook(tmp_path, ["import shrinkage\nshrinkage.render('results')"])
    table = read_html_table(output.data["text/html"])
    assert float(table["test_r2"]["lasso"]) == pytest.approx(0.362, abs=5e-4)
    assert (table["len(kept)"]["lasso"], table["coefficients.age"]["lasso"]) == ("7", "0")
    assert list(table["test_r2"]) == ["ols", "lasso", "ridge", "elastic_net"]


def test_results_table_escapes_names_and_limits_rows(tmp_path):
    columns = ["<b>&x", *(f"x{index}" for index in range(69)), "y"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 71)), columns=columns)
    table = read_html_table(render("results", data=frame, target="y", points=4, out=tmp_path)._repr_html_())
    assert "coefficients.<b>&x" in table
    assert list(table)[-2:] == ["coefficients.x58", "10 more in "]
