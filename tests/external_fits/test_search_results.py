"""A cross-validated model's grid, scores and selection are its own, with real scikit-learn splitters."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import ElasticNet, ElasticNetCV, Lasso, LassoCV, LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import shrinkage
from shrinkage.errors import UsageError
from shrinkage.models import UnavailableError
from shrinkage.results.summary import compute_results
from tests.sklearn_versions import get_grid_parameters

RAW, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X = (RAW - RAW.mean()) / RAW.std(ddof=0)
GROUPS = np.arange(len(y)) % 13
ALPHAS = np.geomspace(0.01, 100, 9)
TIGHT = {"tol": 1e-10, "max_iter": 10**5}
SPLITTERS = {
    "default": (lambda: None, True),
    "group generator": (lambda: GroupKFold(4).split(X, y, GROUPS), False),
    "group list": (lambda: list(GroupKFold(4).split(X, y, GROUPS)), True),
    "unseeded": (lambda: KFold(4, shuffle=True), False),
    "seeded": (lambda: ShuffleSplit(3, test_size=0.3, random_state=1), True),
    "predefined": (lambda: PredefinedSplit(GROUPS % 3), True),
    "time series": (lambda: TimeSeriesSplit(4), True),
}


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_lasso_cv_curve_is_the_stored_one(create_study, splitter):
    create_splitter, is_reproducible = SPLITTERS[splitter]
    model = LassoCV(cv=create_splitter(), **get_grid_parameters(15)).fit(X, y)
    table, study = create_study(model=model, data=(X, y))
    lasso, curve = study.lasso, study.lasso.cross_validation
    assert (lasso.rule, lasso.chosen_by, lasso.best_lambda) == ("min", "cross_validation", model.alpha_)
    assert (curve.lambdas[curve.best], curve.folds) == (model.alpha_, model.mse_path_.shape[1])
    np.testing.assert_allclose(curve.mean, model.mse_path_.mean(axis=1)[::-1])
    if is_reproducible:
        scores = cross_val_score(
            LinearRegression(), X, y, cv=create_splitter(), scoring="neg_mean_squared_error"
        )
        assert lasso.least_squares_error == pytest.approx(-scores.mean())
        assert study.ridge.cross_validation.folds == curve.folds
    else:
        facts = compute_results(table, study)
        assert facts["lasso"]["beats_least_squares"] is facts["ridge"] is None
        with pytest.raises(UnavailableError, match="cannot be reproduced"):
            _ = study.ridge.best


def test_split_column_does_not_replace_folds(create_study):
    is_training = GROUPS > 3
    model = LassoCV(cv=KFold(3, shuffle=True, random_state=0), **get_grid_parameters(15)).fit(
        X[is_training], y[is_training]
    )
    study = create_study(model=model, data=(X.assign(train=is_training), y), split="train")[1]
    np.testing.assert_allclose(study.lasso.errors, model.mse_path_.mean(axis=1)[::-1])
    assert (study.lasso.best_lambda, len(study.test)) == (model.alpha_, (~is_training).sum())
    assert study.elastic_net.cross_validation.folds == 3


@pytest.mark.parametrize("cv", [None, 4])
@pytest.mark.parametrize(
    ("scoring", "metric"),
    [("neg_mean_absolute_error", "mae"), ("neg_root_mean_squared_error", "rmse"), ("r2", "r2"), (None, None)],
)
def test_ridge_cv_curve_uses_its_scoring(create_study, cv, scoring, metric):
    model = RidgeCV(ALPHAS, scoring=scoring, cv=cv).fit(X, y)
    ridge = create_study(model=model, data=(X, y))[1].ridge
    assert (ridge.metric.name, ridge.best_lambda) == (metric or ("r2" if cv else "mse"), model.alpha_)
    expected = [RidgeCV([alpha], scoring=scoring, cv=cv).fit(X, y).best_score_ for alpha in ALPHAS]
    np.testing.assert_allclose(-ridge.losses, expected)
    assert ridge.cross_validation.folds == cv


@pytest.mark.parametrize(
    "options",
    [{"cv": KFold(4, shuffle=True)}, {"scoring": "neg_median_absolute_error"}],
    ids=["folds", "scoring"],
)
def test_unreproducible_curve_is_rejected_and_path_is_drawn(tmp_path, options):
    model = RidgeCV(ALPHAS, **options).fit(X, y)
    arguments = {"model": model, "data": (X, y), "format": "json", "out": tmp_path}
    assert shrinkage.render("ridge_path", **arguments).facts["best_lambda"] == model.alpha_
    with pytest.raises(UsageError, match=r"cannot be (reproduced|drawn)"):
        shrinkage.render("ridge_validation", **arguments)


def test_elastic_net_grid_shows_the_model_ratios(tmp_path):
    model = ElasticNetCV(l1_ratio=[0.9, 0.2, 0.6], **get_grid_parameters(10)).fit(X, y)
    facts = shrinkage.render("elastic_net_grid", model=model, data=(X, y), format="json", out=tmp_path).facts
    assert (facts["l1_ratios"], facts["best_l1_ratio"]) == ([0.2, 0.6, 0.9], model.l1_ratio_)
    assert facts["best_lambda"] == pytest.approx(model.alpha_)
    np.testing.assert_allclose(facts["errors"], model.mse_path_.mean(axis=2)[[1, 2, 0], ::-1], rtol=1e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("l1_ratio", "name", "factor"), [(1, "lasso", 1), (0, "ridge", len(y))])
def test_extreme_l1_ratio_is_lasso_or_ridge(create_study, l1_ratio, name, factor):
    model = ElasticNetCV(l1_ratio=l1_ratio, alphas=ALPHAS, tol=1e-10, max_iter=2000).fit(X, y)
    tuned = create_study(model=model, data=(X, y))[1].get_model(name)
    assert (tuned.rule, tuned.best_lambda) == ("min", pytest.approx(factor * model.alpha_))
    np.testing.assert_allclose(tuned.errors, model.mse_path_.mean(axis=1)[::-1])
    np.testing.assert_allclose(tuned.best_fit.coefficients, model.coef_, atol=1e-4)


@pytest.mark.parametrize(("regressor", "name"), [(Lasso(**TIGHT), "lasso"), (Ridge(), "ridge")])
@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error"])
def test_grid_search_over_pipeline(create_study, tmp_path, regressor, name, scoring):
    pipeline = make_pipeline(StandardScaler(), regressor)
    search = GridSearchCV(pipeline, {f"{name}__alpha": ALPHAS[::-1]}, cv=GroupKFold(3), scoring=scoring)
    search.fit(RAW, y, groups=GROUPS)
    tuned = create_study(model=search, data=(RAW, y))[1].get_model(name)
    assert (tuned.rule, tuned.best_lambda) == ("min", search.best_params_[f"{name}__alpha"])
    np.testing.assert_allclose(-tuned.losses, search.cv_results_["mean_test_score"][::-1])
    np.testing.assert_allclose(tuned.best_fit.coefficients, search.best_estimator_[-1].coef_, atol=1e-6)
    for scene in f"{name}_validation", f"{name}_path":
        facts = shrinkage.render(scene, model=search, data=(RAW, y), format="json", out=tmp_path).facts
        assert facts["best_lambda"] == pytest.approx(tuned.best_lambda)
        assert "by hand" not in facts["alt"]


def test_multimetric_search_inside_pipeline(create_study):
    grid = {"alpha": ALPHAS, "l1_ratio": [0.3, 0.8], "selection": ["cyclic", "random"]}
    scoring = {"error": "neg_mean_absolute_error", "fit": "r2"}
    search = GridSearchCV(ElasticNet(random_state=0), grid, cv=3, scoring=scoring, refit="error")
    study = create_study(model=make_pipeline(StandardScaler(), search).fit(RAW, y), data=(RAW, y))[1]
    ratios = study.l1_ratio_search
    assert (ratios.metric.name, ratios.errors.shape) == ("mae", (2, 9))
    assert ratios.errors[ratios.best] == pytest.approx(-search.best_score_)
    assert (study.l1_ratio, study.elastic_net.best_lambda) == tuple(
        search.best_params_[name] for name in ("l1_ratio", "alpha")
    )


@pytest.mark.parametrize("option", [{"l1_ratio": 0.3}, {"folds": 7}, {"points": 9}, {"lambda_range": (1, 2)}])
def test_option_that_the_model_determines_is_rejected(tmp_path, option):
    model = ElasticNetCV(l1_ratio=0.6, **get_grid_parameters(8)).fit(X, y)
    with pytest.raises(UsageError, match=next(iter(option)).replace("_", ".")):
        shrinkage.render(
            "elastic_net_validation", model=model, data=(X, y), format="json", out=tmp_path, **option
        )
