"""Two toy models, registered in this file, get every view: one indexed by λ and one by an integer."""

import re

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

from shrinkage import registry, render
from shrinkage.kit.check import layout_problems
from shrinkage.models import SIZE, ModelSpec, Path, PathEstimator
from tests.scenes.helpers import (
    FEATURE_NAMES,
    X_VALIDATION,
    Y_VALIDATION,
    X,
    Y,
    find_by_gid,
    get_bar_values,
    get_tagged_features,
    get_texts,
    make_table,
)

VIEWS = ("path", "trace", "validation", "cross_validation", "predictions")


def fit_least_squares(X, y):
    return np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]


def fit_top_k(X, y, k):
    """Return the least-squares coefficients of the `k` features that covary most with `y`."""
    coefficients = np.zeros(X.shape[1])
    support = np.argsort(-np.abs(X.T @ (y - y.mean())))[: int(k)]
    coefficients[support] = fit_least_squares(X[:, support], y)
    return coefficients


def create_path(data, grid, coefficients):
    coefficients = np.array(coefficients)
    return Path(grid, coefficients, data.y.mean() - coefficients @ data.X.mean(axis=0))


class UniformShrinkage(PathEstimator):
    spec = ModelSpec("uniform", "uniform shrinkage", is_sparse=False, norm_order=2)

    def create_grid(self):
        return np.geomspace(0.001, 10, self.config.points)

    def fit_path(self, grid):
        return create_path(self.data, grid, fit_least_squares(self.data.X, self.data.y) / (1 + grid[:, None]))


class TopK(PathEstimator):
    spec = ModelSpec("top_k", "screening", is_sparse=True, parameter=SIZE)

    def create_grid(self):
        return np.arange(self.data.X.shape[1] + 1.0)

    def fit_path(self, grid):
        return create_path(self.data, grid, [fit_top_k(self.data.X, self.data.y, k) for k in grid])


@pytest.fixture(autouse=True)
def toy_models(monkeypatch):
    for name in registry.get_model_names():
        registry.get_estimator_class(name)  # a built-in model registers only on its first import
    monkeypatch.setattr(registry, "_estimator_classes", dict(registry._estimator_classes))
    registry.register_model(UniformShrinkage)
    registry.register_model(TopK)


@pytest.fixture(scope="module")
def top_k_errors():
    predictions = np.array([X_VALIDATION @ fit_top_k(X, Y, k) for k in range(11)]) + Y.mean()
    return np.mean((predictions - Y_VALIDATION) ** 2, axis=1)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("model", ["uniform", "top_k"])
def test_view_uses_model_name_and_parameter_in_every_language(draw, model, view):
    for language in ("en", "es", "zh"):
        with draw(f"{model}_{view}", lang=language, size="640x360") as (page, sweep):
            if sweep:
                sweep.show(sweep.poster)
            assert layout_problems(page.root) == []
            text = " ".join([page.facts["alt"], *get_texts(page), *(sweep.captions if sweep else ())])
            assert page.study.get_model(model).spec.label in text
            assert not re.search("lasso|ridge|岭回归", text, re.IGNORECASE)
            if model == "top_k":
                assert re.search(r"k( elegido)?\s=\s\d", text)
                assert not re.search(r"λ|penal|正则化|k\s=\s\d+\.\d", text)


def test_render_writes_registered_model_outputs(tmp_path):
    render("top_k_path", out=tmp_path, format="png,json", size="640x360")
    assert {path.name for path in tmp_path.glob("top_k*")} == {"top_k_path.png", "top_k_path.json"}


def test_lambda_model_path_and_trace_show_its_coefficients(draw):
    least_squares = fit_least_squares(X, Y)
    with draw("uniform_path") as (page, sweep):
        sweep.show(30)
        assert get_bar_values(page) == pytest.approx(least_squares / (1 + sweep.lambdas[30]))
        assert page.axes["error"].get_xscale() == "log"
    with draw("uniform_trace") as (page, sweep):
        assert page.title_text == "As λ rises, no coefficient of uniform shrinkage crosses zero"


def test_integer_model_path_shows_its_coefficients_and_choice(draw, top_k_errors):
    best_k = int(top_k_errors.argmin())
    with draw("top_k_path") as (page, sweep):
        assert page.title_text == f"At the chosen k, screening keeps {best_k} of the 10 features"
        for k in (0, 3, 10):
            sweep.show(k)
            assert get_bar_values(page) == pytest.approx(fit_top_k(X, Y, k))
            assert {f"k = {k}", f"{k} of 10 are non-zero"} <= set(get_texts(page))
        assert f"The chosen k is {best_k} (lowest validation error)" in page.facts["alt"]
        assert page.facts["entry_order"] == [
            FEATURE_NAMES[j] for j in np.argsort(-np.abs(X.T @ (Y - Y.mean())))
        ]


def test_integer_model_trace_labels_lines_at_largest_k(draw):
    with draw("top_k_trace") as (page, sweep):
        sweep.show(sweep.poster)
        (lines,), labels = find_by_gid(page, "traces"), find_by_gid(page, "trace name")
        expected = fit_least_squares(X, Y)[get_tagged_features(lines)]
        assert np.array([line[-1] for line in lines.get_segments()]) == pytest.approx(
            np.c_[[10] * 10, expected]
        )
        positions = np.array([label.get_position() for label in labels])
        assert (positions[:, 0] > page.get_data_area(page.axes["trace"]).right).all()
        assert np.array_equal(np.argsort(positions[:, 1]), np.argsort(expected))


def test_integer_model_validation_has_linear_axis_with_integer_ticks(draw, top_k_errors):
    with draw("top_k_validation") as (page, _):
        assert page.title_text == f"For screening, validation error is lowest at k = {top_k_errors.argmin()}"
        assert page.facts["errors"] == pytest.approx(top_k_errors)
        assert page.axes["error"].get_xscale() == "linear"
        assert {"model size k", "0", "2", "10"} <= set(get_texts(page))


def test_wide_trace_labels_features_that_are_non_zero_in_the_simplest_fits(draw):
    data = make_table(np.arange(20.0), row_count=200, common_factor_scale=0)
    with draw("top_k_trace", data=data, choose="top_k=2") as (page, sweep):
        largest = np.argsort(-np.abs(sweep.coefficients).max(axis=0))[:4]
        expected = np.array(sweep.features)[[*np.flatnonzero(sweep.coefficients[6]), *largest]]
        assert set(page.facts["shown"]) == set(expected)


def test_ridge_cross_validation_matches_sklearn(draw):
    with draw("ridge_cross_validation") as (page, _):
        reference = RidgeCV(page.facts["lambdas"], store_cv_results=True).fit(X, Y)
        assert page.facts["errors"] == pytest.approx(reference.cv_results_.mean(axis=0))
        assert page.facts["best_lambda"] == reference.alpha_
        assert page.title_text.startswith(f"The one-standard-error rule raises λ from {reference.alpha_:.1f}")
        assert any(text.startswith("ridge, leave-one-out") for text in get_texts(page))
