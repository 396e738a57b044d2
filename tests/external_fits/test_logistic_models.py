"""Fitted logistic regressions and weighted regressors, as the value of model=."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.linear_model import (
    ElasticNet,
    Lasso,
    LassoCV,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeCV,
)
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from shrinkage.errors import UsageError
from shrinkage.models import UnavailableError
from shrinkage.results.summary import compute_results

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:.*(penalty|l1_ratio).*:UserWarning")

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(scale(RANDOM.normal(size=(200, 4))), columns=[*"abcd"])
NUMBERS = X @ [1.5, -1, 0.5, 0] + RANDOM.logistic(size=200)
Y = pd.Series(np.where(NUMBERS > 1, "sick", "healthy"), name="state")
WEIGHTS = RANDOM.uniform(0.5, 5, 200)
CS = np.geomspace(0.1, 10, 5)
HAS_OLD_API = LogisticRegression().get_params().get("penalty") == "l2"


def create_logistic(l1_ratio, **parameters):
    parameters = {"solver": "saga", "tol": 1e-9, "max_iter": 10_000, "random_state": 0} | parameters
    return LogisticRegression(
        l1_ratio=l1_ratio, **({"penalty": "elasticnet"} if HAS_OLD_API else {}), **parameters
    )


@pytest.mark.parametrize(
    ("model", "weights", "name", "lam"),
    [
        (LogisticRegression(C=0.1, tol=1e-9), None, "ridge", 10),
        (create_logistic(1, C=0.1), None, "lasso", 1 / 20),
        (LogisticRegression(C=0.1, penalty="l1", solver="saga", tol=1e-9), None, "lasso", 1 / 20),
        (create_logistic(0.3, C=0.1), WEIGHTS, "elastic_net", 10 / WEIGHTS.sum()),
        (create_logistic(0, C=0.1), WEIGHTS, "ridge", 10 / WEIGHTS.mean()),
        (create_logistic(1, C=0.1, class_weight="balanced"), None, "lasso", 1 / 20),
        (
            create_logistic(1, C=0.1, class_weight={"sick": 3}),
            None,
            "lasso",
            10 / (200 + 2 * sum(Y == "sick")),
        ),
    ],
)
@pytest.mark.parametrize("positive", [None, "healthy"])
def test_selected_fit_predicts_as_the_classifier(create_study, model, weights, name, lam, positive):
    table, study = create_study(
        model=model.fit(X, Y, weights), data=(X, Y), weights=weights, positive=positive
    )
    tuned = study.get_model(name)
    assert (table.positive_label, tuned.best_lambda) == (positive or "sick", pytest.approx(lam))
    expected = model.predict_proba(X)[:, 0 if positive else 1]
    assert tuned.best_fit.predict_mean(X.to_numpy()) == pytest.approx(expected, abs=1e-5)
    assert not any("converged" in notice for notice in table.notices)


@pytest.mark.parametrize(
    ("scoring", "metric", "factor"),
    [(None, "accuracy", 1), ("roc_auc", "auc", 1), ("neg_log_loss", "deviance", -2)],
)
@pytest.mark.parametrize("cv", [4, StratifiedKFold(4, shuffle=True, random_state=1)])
def test_grid_search_keeps_its_curve_choice_and_folds(create_study, scoring, metric, factor, cv):
    pipeline = make_pipeline(StandardScaler(), create_logistic(1, tol=1e-4))
    search = GridSearchCV(pipeline, {"logisticregression__C": CS}, scoring=scoring, cv=cv).fit(3 * X + 1, Y)
    table, study = create_study(model=search, data=(3 * X + 1, Y))
    lasso = study.lasso
    assert (lasso.metric.name, lasso.lambdas) == (metric, pytest.approx(1 / (200 * CS[::-1])))
    assert lasso.errors == pytest.approx(factor * search.cv_results_["mean_test_score"][::-1])
    assert lasso.best_lambda == pytest.approx(1 / (200 * search.best_params_["logisticregression__C"]))
    facts = compute_results(table, study)
    assert facts["ridge"]["folds"] == 4
    expected = search.best_estimator_[-1].coef_[0] / 3
    assert list(facts["lasso"]["raw_coefficients"].values()) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("is_legacy", [True] if HAS_OLD_API else [True, False])
@pytest.mark.parametrize("l1_ratios", [[0.0], [1.0], [0.2, 0.7]])
def test_cv_class_has_the_curve_of_the_equivalent_grid_search(create_study, is_legacy, l1_ratios):
    api = {"penalty": "elasticnet"} if HAS_OLD_API else {"use_legacy_attributes": is_legacy}
    options = {"cv": 3, "scoring": "neg_log_loss"}
    model = LogisticRegressionCV(
        Cs=CS, l1_ratios=l1_ratios, solver="saga", tol=1e-9, max_iter=9999, **options, **api
    )
    search = GridSearchCV(create_logistic(0), {"C": CS, "l1_ratio": l1_ratios}, **options)
    actual, expected = (create_study(model=item.fit(X, Y), data=(X, Y))[1] for item in (model, search))
    [name] = actual.external.searches
    assert name == {0: "ridge", 1: "lasso", 0.2: "elastic_net"}[l1_ratios[0]]
    assert actual.get_model(name).errors == pytest.approx(expected.get_model(name).errors, abs=1e-4)
    assert actual.get_model(name).best_fit.coefficients == pytest.approx(model.coef_[0], abs=1e-5)
    if name == "elastic_net":
        assert actual.l1_ratio_search.lambdas[0] == pytest.approx(1 / (200 * CS[::-1]))


def test_default_cv_class_is_ridge_scored_by_accuracy(create_study):
    labels, matrix = (Y == "sick").to_numpy(), scipy.sparse.csr_array(X)
    model = LogisticRegressionCV(scoring=None).fit(matrix, labels)
    table, study = create_study(model=model, data=(matrix, labels))
    assert (table.positive_label, study.ridge.metric.name) == ("True", "accuracy")
    assert study.ridge.best_lambda == pytest.approx(1 / np.ravel(model.C_)[0])


@pytest.mark.parametrize(
    "parameters", [{"cv": StratifiedKFold(4, shuffle=True)}, {"class_weight": "balanced"}]
)
def test_irreproducible_folds_are_not_substituted(create_study, parameters):
    study = create_study(model=LogisticRegressionCV(scoring=None, **parameters).fit(X, Y), data=(X, Y))[1]
    assert len(study.ridge.errors) == 10
    with pytest.raises(UnavailableError, match="cannot be reproduced"):
        _ = study.lasso.errors


def test_liblinear_is_rejected_unless_its_intercept_is_free(create_study):
    model = LogisticRegression(C=0.05, penalty="l1", solver="liblinear", random_state=0)
    with pytest.raises(UsageError, match="liblinear penalises the intercept"):
        create_study(model=model.fit(X, Y), data=(X, Y))
    model.set_params(intercept_scaling=1000, tol=1e-8).fit(X, Y)
    fit = create_study(model=model, data=(X, Y))[1].lasso.best_fit
    assert fit.predict(X.to_numpy()) == pytest.approx(model.decision_function(X), abs=1e-3)


def test_split_and_weight_columns_of_a_frame(create_study):
    frame = X.assign(state=Y, w=WEIGHTS, part=["train", "train", "train", "test"] * 50)
    train = frame[frame.part == "train"]
    model = create_logistic(1).fit(train[[*"abcd"]], train.state, train.w)
    table, study = create_study(model=model, data=frame, target="state", split="part", weights="w")
    test = frame[frame.part == "test"]
    expected = model.score(test[[*"abcd"]], test.state, test.w)
    assert compute_results(table, study, ["lasso"])["lasso"]["test_accuracy"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Lasso(0.1, tol=1e-10), "lasso"),
        (ElasticNet(0.1, l1_ratio=0, tol=1e-10), "ridge"),
        (Ridge(30), "ridge"),
        (LassoCV(tol=1e-10), "lasso"),
        (RidgeCV(1 / CS), "ridge"),
        (RidgeCV(1 / CS, cv=3), "ridge"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_weighted_regressor_needs_its_weights(create_study, model, name):
    model.fit(X, NUMBERS, sample_weight=WEIGHTS)
    tuned = create_study(model=model, data=(X, NUMBERS), weights=WEIGHTS)[1].get_model(name)
    assert (tuned.has_errors, tuned.best_fit.coefficients) == (True, pytest.approx(model.coef_, abs=1e-6))
    with pytest.raises(UsageError, match="other sample weights"):
        create_study(model=model, data=(X, NUMBERS))


def test_regressor_of_two_values_is_gaussian(create_study):
    assert create_study(model=Ridge().fit(X, Y == "sick"), data=(X, Y == "sick"))[1].family == "gaussian"


def test_fixed_l1_ratio_labels_the_searched_curve(create_study):
    search = GridSearchCV(ElasticNet(l1_ratio=0.3), {"alpha": CS}).fit(X, NUMBERS)
    assert create_study(model=search, data=(X, NUMBERS))[1].l1_ratio_search.ratios.tolist() == [0.3]


@pytest.mark.parametrize(
    ("model", "y", "options", "message"),
    [
        (LogisticRegression(), np.arange(200) % 3, {}, "has 3 classes"),
        (LogisticRegression(C=np.inf), Y, {}, "has no penalty"),
        (LogisticRegressionCV(refit=False), Y, {}, "refit=True"),
        (LogisticRegression(), Y, {"data": (X[:150], Y[:150])}, "not fitted to these rows"),
        (LogisticRegression(), Y, {"data": (X, Y == "sick")}, "the model's classes, 'healthy', 'sick'"),
        (LogisticRegression(), Y, {"family": "gaussian"}, "Remove --family"),
        (LogisticRegression(), Y, {"penalty_factor": "a=0"}, "no penalty factors"),
        (LogisticRegression(), Y, {"group_by": "a"}, "one of the model's features"),
        (LogisticRegression(), Y, {"weights": [1, 2]}, "has 2 values, but the table has 200 rows"),
        (LogisticRegressionCV(), Y, {"group_by": np.arange(200) // 4}, "its own folds"),
    ],
)
def test_unsupported_classifier_is_rejected(create_study, model, y, options, message):
    with pytest.raises(UsageError, match=message):
        create_study(model=model.fit(X, y), **{"data": (X, y)} | options)
