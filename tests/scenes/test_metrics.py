"""Scenes of a fitted scikit-learn search name its metric, follow its direction and report its selection."""

import re

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, ElasticNetCV, Lasso, LassoCV, Ridge
from sklearn.model_selection import GridSearchCV, KFold

from shrinkage.kit.check import layout_problems
from tests.scenes.helpers import X, Y, get_texts
from tests.sklearn_versions import get_grid_parameters

SCORERS = {"MAE": "neg_mean_absolute_error", "RMSE": "neg_root_mean_squared_error", "R²": "r2"}
ALPHAS = np.geomspace(0.02, 40, 25)


def fit_search(estimator, scoring, **grid):
    cv = KFold(4, shuffle=True, random_state=0)
    return GridSearchCV(estimator, {"alpha": ALPHAS} | grid, scoring=scoring, cv=cv).fit(X, Y)


def collect_text(page, sweep):
    if sweep:
        sweep.show(sweep.poster)
    return " ".join([page.facts["alt"], *get_texts(page)]).replace("\n", " ")


@pytest.fixture(scope="module", params=SCORERS)
def metric_name(request):
    return request.param


@pytest.fixture(scope="module")
def search(metric_name):
    return fit_search(Lasso(tol=1e-10, max_iter=10**5), SCORERS[metric_name])


@pytest.mark.parametrize("scene", ["lasso_validation", "cross_validation", "lasso_path", "lasso_overview"])
def test_scene_names_metric_and_direction_in_every_language(draw, search, metric_name, scene):
    squared_error = r"\bMSE\b|squared|\bECM\b|cuadrático|均方误差|set by hand|a mano|手动"
    minimization = r"lowest|minimum|least error|mínimo|误差|R² ?(最小|最低)|最小值"
    for language in ("en", "es", "zh"):
        with draw(scene, model=search, data=(X, Y), lang=language, size="640x360") as (page, sweep):
            text = collect_text(page, sweep)
            assert layout_problems(page.root) == []
            assert not re.search(squared_error, text)
            assert metric_name in text or language != "en"
            assert not (metric_name == "R²" and re.search(minimization, text))


def test_validation_marks_the_searchs_best_score(draw, search, metric_name):
    with draw("lasso_validation", model=search, data=(X, Y)) as (page, _):
        (marker,) = (line for line in page.axes["error"].lines if len(line.get_xdata()) == 1)
        assert marker.get_xydata()[0] == pytest.approx(
            (search.best_params_["alpha"], abs(search.best_score_))
        )
        direction = "highest" if metric_name == "R²" else "lowest"
        assert f"cross-validated {metric_name} is {direction} at" in page.title_text


def test_one_se_threshold_is_on_the_worse_side_of_the_best_score(draw, search, metric_name):
    fold_scores = [search.cv_results_[f"split{fold}_test_score"][search.best_index_] for fold in range(4)]
    threshold = abs(search.best_score_ - np.std(fold_scores, ddof=1) / 2)
    with draw("cross_validation", model=search, data=(X, Y)) as (page, _):
        assert any(line.get_ydata() == pytest.approx([threshold] * 2) for line in page.axes["error"].lines)


def test_ridge_readout_names_metric(draw):
    search = fit_search(Ridge(), SCORERS["MAE"])
    with draw("ridge_path", model=search, data=(X, Y)) as (page, sweep):
        sweep.show(search.best_index_)
        assert {f"MAE = {-search.best_score_:.2f}", "lowest cross-validated MAE"} <= set(get_texts(page))


@pytest.mark.parametrize(
    ("estimator", "reason"),
    [
        (LassoCV(cv=KFold(4, shuffle=True, random_state=1)), "lowest cross-validation error"),
        (GridSearchCV(Lasso(), {"alpha": ALPHAS}, scoring="neg_max_error"), "chosen by cross-validation"),
        (Lasso(3), "set by hand"),
    ],
)
def test_only_a_fixed_alpha_is_described_as_set_by_hand(draw, estimator, reason):
    with draw("lasso_path", model=estimator.fit(X, Y), data=(X, Y)) as (page, _):
        assert f"({reason})" in page.facts["alt"]


def test_l1_ratio_grid_shows_only_the_searched_ratios(draw):
    search = ElasticNetCV(l1_ratio=[0.2, 0.6, 0.9], **get_grid_parameters(20)).fit(X, Y)
    with draw("elastic_net_grid", model=search, data=(X, Y)) as (page, sweep):
        assert f"r = {search.l1_ratio_:g} " in page.title_text
        assert "from r = 0.2 to r = 0.9" in page.facts["alt"]
        assert "lasso" not in collect_text(page, sweep)


def test_l1_ratio_grid_follows_score_direction(draw):
    search = fit_search(ElasticNet(), "r2", l1_ratio=[0.5, 1.0])
    with draw("elastic_net_grid", model=search, data=(X, Y)) as (page, sweep):
        assert page.facts["best_lambda"] == search.best_params_["alpha"]
        assert f"The best value is {search.best_score_:.5f}" in page.facts["alt"]
        assert "shortfall from the best 4-fold R²" in collect_text(page, sweep)
