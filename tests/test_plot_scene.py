"""`plot_scene` draws on the caller's figure or axes, and changes nothing else."""

import io
from pathlib import Path

import matplotlib
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from nbclient import NotebookClient
from sklearn.linear_model import Lasso

from shrinkage import UsageError, plot_scene
from shrinkage.catalogue import find_scenes

SCENE_NAMES = [scene.name for scene in find_scenes("all") if scene.kind in ("still", "sweep")]


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    assert not [*tmp_path.iterdir()]


def create_figure(**options):
    figure = Figure((10, 4), 50, **options)
    FigureCanvasAgg(figure)
    return figure


def render_pixels(figure):
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())


def list_texts(artist):
    return [text for text in artist.findobj(Text) if text.get_visible() and text.get_text()]


def test_trace_on_axes_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    frame = pd.DataFrame(X, columns=[*"abc"]).assign(y=X @ [2, -1, 0] + rng.normal(size=60))
    ax = create_figure().subplots()
    display = plot_scene("lasso_trace", ax=ax, data=frame, target="y", split="100/0/0", ylim=(-3, 3))
    assert (display.ax_, display.axes_, display.figure_) == (ax, {"trace": ax}, ax.figure)
    assert (ax.get_xscale(), ax.get_ylim()) == ("log", (-3, 3))
    expected = Lasso(display.facts["lambdas"][30], tol=1e-12).fit(X, frame.y).coef_
    assert display.facts["coefficients"][30] == pytest.approx(expected, abs=1e-6)
    assert {*"abc"} <= {text.get_text() for text in list_texts(ax)}


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_scene_on_axes_leaves_rest_of_figure_unchanged(name):
    figure = create_figure()
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.5})
    right.plot([1, 2])
    children, before = figure.get_children(), render_pixels(figure)
    with matplotlib.rc_context({"font.family": "serif", "font.size": 8}):
        rc_params = dict(matplotlib.rcParams.copy())
        display = plot_scene(name, ax=left)
        assert dict(matplotlib.rcParams.copy()) == rc_params
    after = render_pixels(figure)
    assert display.ax_ is left
    assert figure.get_children() == children
    assert np.array_equal(after[:, 265:], before[:, 265:])
    assert not np.array_equal(after, before)


def test_axes_use_callers_fonts_and_have_no_title_by_default():
    with matplotlib.rc_context({"font.family": "serif", "font.size": 7}):
        left, right = create_figure().subplots(1, 2)
        plot_scene("lasso_trace", ax=left)
        plot_scene("ridge_trace", ax=right, title="$5 or $6", xlabel="strength")
        left.figure.canvas.draw()
    assert {(*text.get_fontfamily(), round(text.get_fontsize())) for text in list_texts(left)} == {
        ("serif", 7)
    }
    assert (left.get_title(), right.get_title(), right.get_xlabel()) == ("", "$5 or $6", "strength")


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("name", ["lasso_path", "lasso_trace+ridge_trace"])
def test_whole_scene_stays_inside_subfigure(name, layout):
    figure = create_figure(layout=layout)
    left, right = figure.subfigures(1, 2, width_ratios=[7, 3])
    right.subplots().plot([1, 2])
    before = render_pixels(figure)
    display = plot_scene(name, ax=left, title="My title", text_size=9)
    assert np.array_equal(render_pixels(figure)[:, 355:], before[:, 355:])
    assert (display.figure_, len(display.axes_)) == (figure, 2)
    assert [text.get_text() for text in list_texts(left)].count("My title") == 1
    for file_format in ("pdf", "svg"):
        figure.savefig(io.BytesIO(), format=file_format, bbox_inches="tight")


def test_new_figure_has_true_size():
    from matplotlib import pyplot

    display = plot_scene("lasso_trace", size="120x80mm", text_size=8)
    pyplot.close(display.figure_)
    assert display.figure_.get_size_inches() * 25.4 == pytest.approx([120, 80], abs=0.1)
    assert display.ax_.xaxis.label.get_fontsize() == pytest.approx(8)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("lasso_film", {}, "one still or sweep"),
        ("lasso", {}, "one still or sweep"),
        ("results", {}, "one still or sweep"),
        ("lasso_trace+ridge_trace", {}, "Figure or a SubFigure"),
        ("lasso_trace", {"format": "png"}, "writes no file"),
        ("lasso_trace", {"size": "85x60mm"}, "no effect with ax="),
        ("lasso_trace", {"lang": "en,es"}, "one lang"),
        ("lasso_trace", {"l1_ratio": 0.2}, "--l1-ratio has no effect"),
        ("lasso_trace", {"xlim": (0, 5)}, "logarithmic"),
        ("lasso_trace", {"ylimit": (0, 5)}, "Did you mean 'ylim'"),
        ("lasso_trace", {"ax": np.empty(2, object)}, "not ndarray"),
    ],
)
def test_invalid_input_is_rejected_before_axes_change(target, options, message):
    ax = create_figure().subplots()
    children = ax.get_children()
    with pytest.raises(UsageError, match=message):
        plot_scene(target, **{"ax": ax} | options)
    assert ax.get_children() == children


def test_notebook_shows_each_figure_once():
    cells = [
        "import matplotlib.pyplot as plt, shrinkage\nshrinkage.plot_scene('lasso_path');",
        "figure, ax = plt.subplots()\nshrinkage.plot_scene('lasso_trace', ax=ax).ax_.set_ylim(-1, 1);",
        "plt.plot([1, 2]);",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": Path()}}).execute()
    assert [
        ["image/png" in output.get("data", {}) for output in cell.outputs] for cell in notebook.cells
    ] == [[True]] * 3


@pytest.mark.parametrize(
    ("target", "data", "label_count"),
    [("lasso_roc", "breast_cancer", 2), ("cross_validation", "diabetes", 3)],
)
def test_legend_of_axes_names_unlabelled_lines(target, data, label_count):
    axes = Figure().subplots()
    plot_scene(target, ax=axes, data=data, points=8)
    labels = [text.get_text() for text in axes.legend().get_texts()]
    assert len(set(labels)) == len(labels) == label_count
    assert ("AUC" if target == "lasso_roc" else "λ") in labels[0]
