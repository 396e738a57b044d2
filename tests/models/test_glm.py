"""Logistic fits, sample weights and penalty factors, against the KKT conditions and scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn import linear_model, preprocessing
from sklearn.datasets import load_breast_cancer

from shrinkage.models import InputError, Study, UnavailableError, elastic_net_path, lasso_path, ridge_path
from tests.sklearn_versions import get_penalty_parameters

CANCER = load_breast_cancer()
X_CANCER, MALIGNANT = preprocessing.scale(CANCER.data), 1.0 - CANCER.target
KINDS = [
    "plain",
    "separable",
    "rare",
    "wide",
    "correlated",
    "duplicates",
    "binary",
    "scales",
    "constant",
    "sparse",
]


def make_problem(kind, family, seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(20, 120), rng.integers(4, 30)
    n, p = {"wide": (n // 2, 300), "rare": (400, p), "sparse": (150, 40 + 300 * (seed % 2))}.get(kind, (n, p))
    X = rng.standard_normal((n, p))
    if kind == "correlated":
        X += 10 * rng.standard_normal((n, 1))
    elif kind == "duplicates":
        X[:, p - p // 2 :] = X[:, : p // 2]
    elif kind in ("binary", "sparse"):
        X = 1.0 * ((0.8 if kind == "binary" else 1.6) < X)
    signal = X[:, :3] @ [3, -2, 1] + (0.01 if kind == "separable" else 2) * rng.standard_normal(n)
    if kind == "scales":
        X = X * 10.0 ** rng.integers(-4, 5, p) + 100
    elif kind == "constant":
        X[:, 1] = 0.1
    return X, signal if family == "gaussian" else 1.0 * (
        signal > np.quantile(signal, 0.99 if kind == "rare" else 0.5)
    )


def assert_optimal(X, y, path, l1, l2, family, sample_weight=None, penalty_factor=1):
    fractions = np.ones(len(y)) / len(y) if sample_weight is None else sample_weight / sample_weight.sum()
    centered, w, lam = X - fractions @ X, path.coefficients, path.lambdas[:, None] * penalty_factor
    predictor = w @ centered.T + (path.intercepts + w @ (fractions @ X))[:, None]
    residuals = (y - (expit(predictor) if family == "binomial" else predictor)) * fractions
    score = residuals @ centered - lam * l2 * w
    violations = np.where(w == 0, np.abs(score) - lam * l1, np.abs(score - lam * l1 * np.sign(w)))
    y_sd = np.sqrt(fractions @ (y - fractions @ y) ** 2)
    assert (violations <= 1e-10 * np.sqrt(fractions @ centered**2) * y_sd + 1e-18).all()
    assert np.abs(residuals.sum(axis=1)).max() <= 1e-8 * y_sd


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_fit_is_optimal(kind, family):
    for seed in range(4):
        X, y = make_problem(kind, family, seed)
        rng, options = np.random.default_rng(seed), {"family": family}
        if seed in (1, 3):
            options["sample_weight"] = rng.exponential(size=len(y)) * np.maximum(
                rng.random(len(y)) > 0.1, y == 1
            )
        if seed in (2, 3):
            options["penalty_factor"] = np.append(
                rng.uniform(0.2, 5, X.shape[1] - 1), kind in ("sparse", "binary", "rare")
            )
        features = sparse.csr_array(X) if kind == "sparse" else X
        assert_optimal(X, y, ridge_path(features, y, **options), 0, 1 / len(y), **options)
        for ratio in 1, 0.5:
            path = elastic_net_path(features, y, l1_ratio=ratio, **options)
            assert_optimal(X, y, path, ratio, 1 - ratio, **options)
            assert path.counts[-1] < path.counts[-2]


def test_breast_cancer_matches_published_glmnet_values():
    path = lasso_path(X_CANCER, MALIGNANT, [0.01, 0.05], family="binomial")
    names = ["worst radius", "worst concave points", "worst texture", "mean concave points"]
    indices = [list(CANCER.feature_names).index(name) for name in names]
    expected = [[2.8840, 1.0841, 0.9109, 0.4700], [1.2848, 1.1034, 0.3224, 0.2891]]
    np.testing.assert_allclose(path.coefficients[:, indices], expected, atol=5e-5)
    np.testing.assert_allclose(path.intercepts, [-0.6166, -0.7153], atol=5e-5)
    np.testing.assert_allclose(path.errors(X_CANCER, MALIGNANT), [0.18125, 0.36031], atol=5e-6)
    assert path.counts.tolist() == [9, 4]
    assert lasso_path(X_CANCER, MALIGNANT, family="binomial").lambdas[-1] == pytest.approx(0.383683, abs=5e-7)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_logistic_fits_match_scikit_learn(is_weighted):
    X, y = X_CANCER[:, :8], MALIGNANT
    weights = np.resize([0.5, 1, 1.5], len(y)) if is_weighted else np.ones(len(y))
    weights /= weights.mean()
    options = {"family": "binomial", "sample_weight": weights if is_weighted else None}
    for path, parameters in [
        (ridge_path(X, y, [4], **options), {"C": 1 / 4, "solver": "newton-cholesky"}),
        (
            elastic_net_path(X, y, [0.03], **options),
            {"C": 1 / (0.03 * len(y)), "solver": "saga", **get_penalty_parameters(0.5)},
        ),
    ]:
        reference = linear_model.LogisticRegression(
            tol=1e-11, max_iter=10**5, random_state=0, **parameters
        ).fit(X, y, weights)
        np.testing.assert_allclose(path.predict_mean(X)[0], reference.predict_proba(X)[:, 1], atol=1e-7)


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_integer_weights_equal_repeated_rows(family):
    X, y = make_problem("plain", family, 5)
    counts = np.resize([0, 1, 2, 1], len(y))
    options = {"family": family, "split": (1, 0, 0), "lambda_range": (0.01, 0.1), "points": 4}
    weighted = Study(X[:, :4], y, sample_weight=counts, **options)
    repeated = Study(np.repeat(X[:, :4], counts, axis=0), np.repeat(y, counts), **options)
    np.testing.assert_allclose(weighted.lasso.coefficients, repeated.lasso.coefficients, atol=1e-8)
    np.testing.assert_allclose(weighted.lasso.training_errors, repeated.lasso.training_errors)
    np.testing.assert_allclose(weighted.ols.coefficients, repeated.ols.coefficients, atol=1e-8)
    np.testing.assert_allclose(
        weighted.elastic_net.degrees_of_freedom, repeated.elastic_net.degrees_of_freedom
    )


def test_unit_penalty_factors_change_nothing():
    X, y = make_problem("plain", "gaussian", 1)
    general, plain = Study(X, y, penalty_factor=np.ones(X.shape[1])), Study(X, y)
    for name in "lasso", "ridge", "elastic_net":
        actual, expected = general.get_model(name), plain.get_model(name)
        np.testing.assert_allclose(actual.coefficients, expected.coefficients, atol=1e-7)
        np.testing.assert_allclose(actual.degrees_of_freedom, expected.degrees_of_freedom, atol=1e-7)


def test_unpenalized_fit_exists_only_without_separation():
    study = Study(X_CANCER[:, :5], MALIGNANT, family="binomial")
    reference = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    np.testing.assert_allclose(
        study.ols.coefficients, reference.fit(study.train.X, study.train.y).coef_[0], rtol=1e-6
    )
    only_in_one_class = MALIGNANT * (np.arange(len(MALIGNANT)) % 9 == 0)
    for X in X_CANCER, np.column_stack([X_CANCER[:, :5], only_in_one_class]):
        with pytest.raises(UnavailableError, match="separable"):
            _ = Study(X, MALIGNANT, family="binomial", split=(1, 0, 0)).ols


def test_memory_stays_within_three_times_the_matrix():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((20_000, 100))
    y = 1.0 * (X[:, :50].sum(axis=1) > 5 * rng.standard_normal(len(X)))
    tracemalloc.start()
    lasso_path(X, y, np.geomspace(1e-3, 0.05, 6), family="binomial")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * X.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "poisson"}, "'gaussian' or 'binomial'"),
        ({"y": MALIGNANT * 2}, "0 and 1, got 2"),
        ({"y": MALIGNANT * 0}, "no row of the positive class"),
        ({"sample_weight": MALIGNANT}, "no row of the negative class"),
        ({"sample_weight": -MALIGNANT}, "non-negative, got -1"),
        ({"sample_weight": MALIGNANT + 1e300}, "at most 1e"),
        ({"sample_weight": MALIGNANT * 0}, "all are 0"),
        ({"penalty_factor": [1, 2]}, r"shape \(30,\)"),
        ({"lambdas": [0, 1]}, "separable"),
        ({"X": np.c_[X_CANCER, MALIGNANT], "penalty_factor": [1] * 30 + [0]}, "penalty factor 0 separate"),
    ],
)
def test_invalid_input_raises(options, message):
    with pytest.raises(InputError, match=message):
        lasso_path(**{"X": X_CANCER, "y": MALIGNANT, "family": "binomial"} | options)
