"""Logistic, weighted and partly unpenalised fits from glmnet and from custom solvers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.models import ConvergenceError, InputError
from shrinkage.results.summary import compute_results

FEATURES = "income,debt,age,noise,region"
WEIGHTED = {"weights": "weight", "penalty_factor": "age=0,noise=3"}


@pytest.fixture
def loans_loader(create_study, glmnet):
    def load_with_options(target="default", **options):
        return create_study(data=glmnet / "loans.csv", target=target, features=FEATURES, **options)

    return load_with_options


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [
        ("lasso", "lasso", {}),
        ("ridge", "ridge", {}),
        ("elastic_net", "elastic_net", {"l1_ratio": 0.3}),
        ("weighted", "lasso", WEIGHTED),
        ("rate_lasso", "lasso", {"target": "rate", "weights": "weight"}),
        ("rate_ridge", "ridge", {"target": "rate", **WEIGHTED}),
    ],
)
def test_glmnet_path_is_identified_and_equals_the_exact_fits(loans_loader, glmnet, name, model, options):
    table, study = loans_loader(path=glmnet / f"loans_{name}.csv", **options)
    assert (study.external.path.model, study.external.path.checked) == (model, name != "lasso")
    tuned, saved = study.get_model(model), pd.read_csv(glmnet / f"loans_{name}.csv", index_col=0).iloc[-1]
    exact = tuned.estimator.fit_path(tuned.lambdas)
    assert tuned.coefficients == pytest.approx(exact.coefficients, abs=2e-3 if name == "lasso" else 1e-6)
    raw = study.scaling.to_raw(tuned.path.fit(0))
    assert [raw.intercept, *raw.coefficients] == pytest.approx(saved.tolist()[1:], abs=1e-4)
    assert compute_results(table, study)[model]["checked"] == (name != "lasso")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("weighted", {}, "give --penalty-factor or --weights"),
        ("lasso", {"positive": "no"}, "for the class 'no'; to change that, give --positive"),
        ("lasso", {"family": "gaussian"}, "is not a path of"),
    ],
)
def test_mismatched_path_names_the_options(loans_loader, glmnet, name, options, message):
    with pytest.raises(UsageError, match=message):
        loans_loader(path=glmnet / f"loans_{name}.csv", **options)


def test_path_without_rows_takes_its_family_from_the_option(create_study, glmnet):
    facts = compute_results(*create_study(path=glmnet / "loans_lasso.csv", family="binomial"))
    assert (facts["family"], facts["positive"], facts["lasso"]["rule"]) == ("binomial", "1", None)


def test_fold_column_and_weights_give_the_curve_of_cv_glmnet(loans_loader, glmnet):
    expected = pd.read_csv(glmnet / "loans_cv.csv")[::-1]
    options = {"split": "1/0/0", "lambda_range": (1e-3, 0.1), "points": 9}
    curve = loans_loader(weights="weight", folds="fold", **options)[1].lasso.cross_validation
    assert (curve.scheme, curve.folds) == ("given", 4)
    assert curve.mean == pytest.approx(expected.deviance.tolist(), rel=1e-6)


def fit_logistic_ridge(X, y, lam, sample_weight=None):
    model = LogisticRegression(C=1 / lam, solver="newton-cholesky", tol=1e-12).fit(X, y, sample_weight)
    return model.coef_, model.intercept_


def fit_with_gradient_descent(X, y, lam, sample_weight, penalty_factor):
    """The logistic lasso, by proximal gradient steps."""
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(2000):
        residuals = sample_weight * (y - 1 / (1 + np.exp(-X @ w - b))) / len(y)
        w, b = w + 2 * X.T @ residuals, b + 2 * residuals.sum()
        w = np.sign(w) * np.maximum(abs(w) - 2 * lam * penalty_factor, 0)
    return w, b


@pytest.mark.parametrize(
    ("model", "solver", "options"),
    [
        ("ridge", fit_logistic_ridge, {}),
        ("ridge", fit_logistic_ridge, {"weights": "weight"}),
        ("lasso", fit_with_gradient_descent, WEIGHTED),
    ],
)
def test_binomial_solver_gives_the_exact_path(loans_loader, model, solver, options):
    custom = loans_loader(solver={model: solver}, points=6, **options)[1].get_model(model)
    exact = loans_loader(points=6, **options)[1].get_model(model)
    assert custom.coefficients == pytest.approx(exact.coefficients, abs=1e-5)
    assert custom.errors == pytest.approx(exact.errors, abs=1e-5)


def test_least_squares_solver_is_rejected_for_two_classes(loans_loader):
    study = loans_loader(solver={"ridge": lambda X, y, lam: Ridge(lam).fit(X, y).coef_})[1]
    with pytest.raises(ConvergenceError, match=r"D \+ λ.*--family gaussian"):
        _ = study.ridge.path


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solver": "textbook"}, "textbook code is for unweighted least squares"),
        ({"solver": "textbook", "target": "rate", "weights": "weight"}, "textbook code is for unweighted"),
        ({"solver": {"lasso": fit_logistic_ridge}, **WEIGHTED}, "needs a parameter named penalty_factor"),
    ],
)
def test_solver_that_cannot_obey_an_option_is_rejected(loans_loader, options, message):
    with pytest.raises((ShrinkageError, InputError), match=message):
        _ = loans_loader(**options)[1].lasso.path
