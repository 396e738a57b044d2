import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, ElasticNetCV, Lasso, LassoCV, LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
    TargetEncoder,
)

import shrinkage
from shrinkage.errors import UsageError
from shrinkage.results.summary import compute_results
from tests.sklearn_versions import get_grid_parameters

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
TIGHT = {"tol": 1e-12, "max_iter": 10**5}


def add_scaler(estimator):
    return make_pipeline(StandardScaler(), estimator)


def test_lasso_cv_pipeline_with_one_hot_encoder(create_study, glmnet, tmp_path):
    flats = pd.read_csv(glmnet / "flats.csv").drop(columns="train")
    flats.loc[3, "age"] = np.nan
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(drop="first"), ["zone"]), remainder=numbers)
    folds = KFold(4, shuffle=True, random_state=np.random.RandomState(0))
    rows = flats.drop(columns="price"), flats["price"]
    model = make_pipeline(
        columns, LassoCV(cv=list(folds.split(flats)), **get_grid_parameters(30), **TIGHT)
    ).fit(*rows)
    before, regressor = pickle.dumps((model, rows)), model[-1]

    table, study = create_study(model=model, data=rows)
    lasso = study.lasso
    assert table.features == ("zone_north", "zone_south", "area", "rooms", "age", "noise")
    assert (table.origins[0], table.target, study.is_standardized) == (("zone", "north"), "price", False)
    assert (lasso.rule, lasso.best_lambda, lasso.cross_validation.folds) == ("min", regressor.alpha_, 4)
    np.testing.assert_array_equal(lasso.lambdas, regressor.alphas_[::-1])
    np.testing.assert_allclose(lasso.errors, regressor.mse_path_.mean(axis=1)[::-1])
    np.testing.assert_allclose(lasso.best_fit.predict(study.train.X), model.predict(rows[0]))

    options = {"format": "png", "size": "640x360", "out": tmp_path}
    facts = shrinkage.render("lasso_path", model=model, data=flats, target="price", **options).facts
    assert facts["best_lambda"] == regressor.alpha_
    assert pickle.dumps((model, rows)) == before


@pytest.mark.parametrize(
    ("model", "name", "rule"),
    [
        (Lasso(3, **TIGHT), "lasso", "given"),
        (add_scaler(Lasso(500)), "lasso", "given"),
        (Ridge(40), "ridge", "given"),
        (add_scaler(RidgeCV(np.geomspace(0.01, 100, 9))), "ridge", "min"),
        (add_scaler(ElasticNet(0.2, l1_ratio=0.7, **TIGHT)), "elastic_net", "given"),
        (
            add_scaler(ElasticNetCV(l1_ratio=[0.2, 0.9], **get_grid_parameters(12), **TIGHT)),
            "elastic_net",
            "min",
        ),
    ],
)
def test_selected_fit_matches_model(create_study, model, name, rule):
    table, study = create_study(model=model.fit(X, y), data=(X, y))
    tuned = getattr(study, name)
    assert (tuned.rule, table.features, table.notices) == (rule, tuple(X.columns), ())
    assert study.is_standardized == hasattr(model, "steps")
    np.testing.assert_allclose(tuned.best_fit.predict(study.X), model.predict(X), rtol=1e-7)


def test_unconverged_model_is_refitted_with_notice(create_study):
    table, study = create_study(model=add_scaler(Lasso(0.05, tol=0.02)).fit(X, y), data=(X, y))
    converged = add_scaler(Lasso(0.05, **TIGHT)).fit(X, y)[-1].coef_
    np.testing.assert_allclose(study.lasso.best_fit.coefficients, converged, atol=1e-6)
    assert "converged fits" in table.notices[0]


def test_split_column_marks_test_rows(create_study):
    seen = np.arange(len(y)) % 4 > 0
    model = add_scaler(Lasso(2, **TIGHT)).fit(X[seen], y[seen])
    study = create_study(model=model, data=(X.assign(seen=seen), y), split="seen")[1]
    expected = np.mean((model.predict(X[~seen]) - y[~seen]) ** 2)
    assert study.test.error(study.lasso.best_fit) == pytest.approx(expected)
    with pytest.raises(UsageError, match="not fitted to these rows"):
        create_study(model=model, data=(X, y))


def test_sparse_float32_input(create_study):
    codes = np.random.default_rng(0).integers(0, 5, (len(y), 3))
    model = make_pipeline(OneHotEncoder(dtype=np.float32), Lasso(0.5)).fit(codes, y)
    table, study = create_study(model=model, data=(codes, y))
    assert table.features[0] == "x0_0"
    np.testing.assert_allclose(study.lasso.best_fit.predict(study.X), model.predict(codes), atol=0.1)


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (Lasso(), (X, y), "not fitted"),
        (LinearRegression().fit(X, y), (X, y), "not LinearRegression"),
        (TransformedTargetRegressor(Lasso()).fit(X, y), (X, y), "not TransformedTargetRegressor"),
        (Ridge(fit_intercept=False).fit(X, y), (X, y), "fit_intercept=True"),
        (Ridge().fit(X, np.column_stack([y, y])), (X, y), "several targets"),
        (Ridge().fit(X, y), None, r"data=\(X, y\)"),
        (Ridge().fit(X, y), (X.drop(columns="bmi"), y), "bmi"),
        (Ridge().fit(X, y), (X, y[:-1]), "441 values"),
        ("lasso", (X, y), "a fitted scikit-learn estimator"),
    ],
)
def test_unsupported_model_raises(create_study, model, data, message):
    with pytest.raises(UsageError, match=message):
        create_study(model=model, data=data)


@pytest.mark.parametrize(
    ("other", "message"),
    [(y.sort_values(), "not fitted to these rows"), (y.map("n{}".format), "y must be numeric")],
)
def test_mismatched_target_raises(create_study, other, message):
    with pytest.raises(UsageError, match=message):
        create_study(model=Lasso(1).fit(X, y), data=(X, other))


def test_empty_fit_and_passthrough_step(create_study):
    for model in Lasso(1e6), make_pipeline("passthrough", Lasso(1)):
        assert create_study(model=model.fit(X, y), data=(X, y))[0].features == tuple(X.columns)


def test_settings_target_does_not_rename_y(create_study, glmnet, tmp_path):
    book = tmp_path / "shrinkage.toml"
    book.write_text(f"data = '{glmnet / 'flats.csv'}'\ntarget = 'price'\n")
    for model in None, Lasso(1).fit(X, y):
        assert create_study(model=model, data=(X, y.rename("mine")), settings=book)[0].target == "mine"


def test_target_encoder_error_and_workaround(create_study):
    encoder = TargetEncoder(target_type="continuous")
    ages = X[["age", "sex"]]
    with pytest.raises(UsageError, match="TargetEncoder"):
        create_study(model=make_pipeline(encoder, Lasso(2, **TIGHT)).fit(ages, y), data=(ages, y))
    encoded = encoder.fit_transform(ages, y)
    last = Lasso(2, **TIGHT).fit(encoded, y)
    study = create_study(model=last, data=(encoded, y))[1]
    np.testing.assert_allclose(study.lasso.best_fit.coefficients, last.coef_, atol=1e-6)


def test_only_step_prefixes_are_removed_from_names(create_study):
    frame = X[["bmi", "bp", "s1"]].set_axis(["bmi__mean", "bp", "num___1"], axis=1)
    columns = ColumnTransformer([("num", StandardScaler(), list(frame))])
    model = make_pipeline(
        columns, PolynomialFeatures(interaction_only=True, include_bias=False), Lasso(**TIGHT)
    )
    table, _ = create_study(model=model.fit(frame, y), data=(frame, y))
    assert table.features == (*frame, "bmi__mean bp", "bmi__mean num___1", "bp num___1")
    assert create_study(model=Ridge().fit(frame, y), data=(frame, y))[0].features == tuple(frame)


class AbsoluteValue:
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return abs(X)


def test_stateless_transformer_before_regressor(create_study):
    model = make_pipeline(AbsoluteValue(), Lasso(3, **TIGHT)).fit(X, y)
    table, study = create_study(model=model, data=(X, y))
    assert table.features == tuple(X.columns)
    np.testing.assert_allclose(study.lasso.best_fit.coefficients, model[-1].coef_, atol=1e-6)


@pytest.mark.parametrize("scaler", [StandardScaler(), MinMaxScaler()])
@pytest.mark.parametrize("features", [X, X.to_numpy()], ids=["frame", "array"])
def test_results_recover_raw_units_from_scaler(create_study, scaler, features):
    model = make_pipeline(scaler, Lasso(0.5, **TIGHT)).fit(features, y)
    facts = compute_results(*create_study(model=model, data=(features, y), points=5))
    predicted = (
        X.to_numpy() @ list(facts["lasso"]["raw_coefficients"].values()) + facts["lasso"]["raw_intercept"]
    )
    np.testing.assert_allclose(predicted, model.predict(features), rtol=1e-7)
    bmi = facts["columns"][facts["features"][2]]
    assert list(bmi.values()) == pytest.approx(list(X["bmi"].agg(["min", "max", "mean", "std"])))


def test_results_have_null_raw_units_after_nonlinear_step(create_study):
    model = make_pipeline(FunctionTransformer(np.log), StandardScaler(), Lasso(**TIGHT)).fit(X, y)
    facts = compute_results(*create_study(model=model, data=(X, y), points=5))
    assert (
        facts["lasso"]["raw_coefficients"] is facts["ols"]["raw_intercept"] is facts["columns"]["bmi"] is None
    )
    assert facts["columns"]["target"]["max"] == 346


def test_polars_frame_preserves_names(create_study):
    frame, target = pl.DataFrame(X.to_dict("list")), pl.Series("progression", y.to_numpy())
    table, _ = create_study(model=add_scaler(Lasso(**TIGHT)).fit(frame, target), data=(frame, target))
    assert (table.features, table.target) == (tuple(X.columns), "progression")
