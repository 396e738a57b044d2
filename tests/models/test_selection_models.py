from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

from shrinkage.models import InputError, Study, UnavailableError
from shrinkage.models.config import TuningConfig
from shrinkage.models.solvers import subset_search
from shrinkage.models.training_data import TrainingData
from shrinkage.registry import get_estimator_class

SIZE_MODELS = ("best_subset", "forward_stepwise", "pcr", "pls")
LASSO_MODELS = ("adaptive_lasso", "relaxed_lasso")
MODELS = SIZE_MODELS + LASSO_MODELS
REFERENCE_DIRECTORY = Path(__file__).with_name("leaps")


def generate_table(seed=0, row_count=60, feature_count=8, kind="correlated"):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, feature_count)) + rng.normal(size=(row_count, 1))
    coefficients = rng.normal(size=feature_count) * (np.arange(feature_count) % 3 < 2)
    noise = rng.normal(size=row_count) * (kind not in ("exact", "ties"))
    if kind == "collinear":
        X[:, 1], X[:, 3], X[:, 5], X[:, 7] = -2 * X[:, 0], 7.0, X[:, 2] + X[:, 4], X[:, 2] - X[:, 6]
    elif kind == "nearly_collinear":
        X[:, 1] = X[:, 0] + 1e-3 * X[:, 1]
    elif kind == "ties":
        X, coefficients = np.linalg.qr(X - X.mean(axis=0))[0], np.ceil(np.abs(coefficients))
    elif kind in ("noise", "equal"):
        coefficients[:] = kind == "equal"
    return X, X @ coefficients + noise


def fit_model(name, X, y, **options):
    return Study(X, y, split=(100, 0, 0), shuffle=False, **options).get_model(name)


def create_estimator(name, X, y, family="gaussian", sample_weight=None, penalty_factor=None):
    data = TrainingData.from_arrays(X, y, family, sample_weight, penalty_factor)
    return get_estimator_class(name)(replace(data, standardize=True), TuningConfig(points=12))


def compute_rss(X, y, support):
    columns = np.column_stack([np.ones(len(y)), X[:, list(support)]])
    return np.sum((y - columns @ np.linalg.lstsq(columns, y, rcond=1e-10)[0]) ** 2)


def standardize(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


@pytest.mark.parametrize(
    "kind", ["correlated", "collinear", "nearly_collinear", "ties", "exact", "noise", "equal"]
)
@pytest.mark.parametrize("seed", range(4))
def test_best_subset_equals_brute_force(kind, seed, monkeypatch):
    monkeypatch.setattr(subset_search, "BEAM_WIDTH", 0)  # the beam search alone solves most small problems
    monkeypatch.setattr(subset_search, "BATCH_SIZE", 4)
    X, y = generate_table(seed, 7 if seed == 3 and kind != "ties" else 25, 9, kind)
    estimator = create_estimator("best_subset", X, y)
    path = estimator.fit_path(estimator.create_grid())
    rank = np.linalg.matrix_rank(X - X.mean(axis=0), 1e-9)
    expected = [min(compute_rss(X, y, s) for s in combinations(range(9), k)) for k in range(rank + 1)]
    assert_allclose(path.errors(X, y) * len(y), expected, atol=1e-8 * expected[0])
    assert (path.counts <= path.lambdas).all()


@pytest.mark.parametrize("kind", ["correlated", "noise"])
def test_subset_search_prunes_thirty_features(kind):
    correlations = np.corrcoef(np.column_stack(generate_table(0, 240, 30, kind)).T)
    search = subset_search.SubsetSearch(correlations[:-1, :-1], correlations[-1, :-1], 30)
    assert [len(subset) for subset in search.find_subsets()] == list(range(31))
    assert search.node_count < 30_000


def test_best_subset_limits(monkeypatch):
    with pytest.raises(UnavailableError, match=r"at most 30 features, got 31\. Use forward_stepwise"):
        create_estimator("best_subset", *generate_table(feature_count=31))
    assert create_estimator("best_subset", *generate_table(0, 20, 30)).create_grid().tolist() == [*range(7)]
    monkeypatch.setattr(subset_search, "MAX_NODE_COUNT", 10)
    with pytest.raises(UnavailableError, match=r"exceeded 10 nodes.*forward_stepwise"):
        fit_model("best_subset", *generate_table()).path_at(np.arange(8.0))


@pytest.mark.parametrize("shape", [(60, 10), (12, 40)])
def test_forward_stepwise_equals_greedy_loop(shape):
    X, y = generate_table(1, *shape)
    model, support = fit_model("forward_stepwise", X, y), []
    assert model.lambdas.tolist() == list(range(min(shape[0] - 1, shape[1]) + 1))
    for size in range(1, 11):
        remaining = set(range(shape[1])) - set(support)
        support.append(min(remaining, key=lambda feature: compute_rss(X, y, [*support, feature])))
        assert np.flatnonzero(model.coefficients[size]).tolist() == sorted(support)
        assert model.training_errors[size] * len(y) == pytest.approx(compute_rss(X, y, support))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(("name", "method"), [("best_subset", "exhaustive"), ("forward_stepwise", "forward")])
def test_subsets_and_criteria_equal_leaps(name, method, is_weighted):
    rows, subsets = (pd.read_csv(REFERENCE_DIRECTORY / f"{stem}.csv") for stem in ("rows", "subsets"))
    expected = subsets[(subsets.method == method) & (subsets.weighted == is_weighted)]
    model = fit_model(
        name, rows.filter(regex="^x"), rows.y, sample_weight=rows.weight if is_weighted else None
    )
    assert ((model.coefficients[1:] != 0) @ 2 ** np.arange(14)).tolist() == expected["mask"].tolist()
    assert_allclose(model.training_errors[1:] * 80, expected.rss)
    for criterion in "aic", "bic", "adjusted_r2":
        assert_allclose(model.compute_criterion(criterion)[1:], expected[criterion])
    noise_variance = expected.rss.iloc[-1] / (80 - 15)
    assert_allclose(80 * model.compute_criterion("cp")[1:] / noise_variance - 80 + 2, expected.cp)


@pytest.mark.parametrize("name", ["pcr", "pls"])
def test_components_equal_r_pls(name):
    rows, expected = (pd.read_csv(REFERENCE_DIRECTORY / f"{stem}.csv") for stem in ("rows", "components"))
    assert_allclose(fit_model(name, rows.filter(regex="^x"), rows.y).training_errors[1:] * 80, expected[name])


@pytest.mark.parametrize("is_standardized", [True, False])
@pytest.mark.parametrize("shape", [(60, 8), (12, 40)])
def test_components_equal_scikit_learn(shape, is_standardized):
    X, y = generate_table(2, *shape)
    X *= np.geomspace(0.3, 10, shape[1])
    Z = standardize(X) if is_standardized else X
    pcr, pls = (fit_model(name, X, y, standardize=is_standardized) for name in ("pcr", "pls"))
    for size in range(1, 9):
        pca, regression = make_pipeline(PCA(size, svd_solver="full"), LinearRegression()).fit(Z, y)
        assert_allclose(pcr.coefficients[size], regression.coef_ @ pca.components_, atol=1e-9)
        assert_allclose(
            pls.coefficients[size], PLSRegression(size, scale=False).fit(Z, y).coef_[0], atol=1e-9
        )


@pytest.mark.parametrize("name", ["pcr", "pls"])
@pytest.mark.parametrize("shape", [(30, 6), (9, 20)])
def test_component_degrees_of_freedom_are_trace_of_jacobian(name, shape):
    X, y = generate_table(3, *shape)
    estimator, grid, trace = create_estimator(name, X, y), np.arange(7.0), -1
    for step in 1e-5 * np.eye(len(y)):
        above, below = (create_estimator(name, X, y + s).fit_path(grid).predict(X) for s in (step, -step))
        trace += (above - below) @ step / 2e-10
    expected = np.clip(trace, 0, estimator.max_size)
    assert_allclose(estimator.compute_degrees_of_freedom(estimator.fit_path(grid)), expected, atol=1e-5)


def test_pls_on_orthogonal_features_is_least_squares_after_one_component():
    model = fit_model("pls", *generate_table(kind="ties"))
    assert_allclose(model.training_errors[1:], 0, atol=1e-20)
    assert_allclose(model.degrees_of_freedom, [0] + [8] * 8, atol=1e-5)


def test_adaptive_lasso_equals_scikit_learn():
    X, y = generate_table(4)
    model, Z = fit_model("adaptive_lasso", X, y, points=8), standardize(X)
    factors = 1 / np.abs(RidgeCV(fit_model("ridge", X, y).lambdas).fit(Z, y).coef_)
    factors /= factors.mean()
    for lam, coefficients in zip(model.lambdas, model.coefficients, strict=True):
        reference = Lasso(lam, tol=1e-13, max_iter=100_000).fit(Z / factors, y)
        assert_allclose(coefficients, reference.coef_ / factors, atol=1e-7)
    assert (model.path.counts[-1], model.estimator.lambda_max) == (0, pytest.approx(model.lambdas[-1]))


def test_binomial_adaptive_lasso_satisfies_optimality_conditions():
    X, y = generate_table(5, 120)
    y, Z = 1.0 * (y + 2 * np.random.default_rng(0).normal(size=120) > 0), standardize(X)
    model = fit_model("adaptive_lasso", X, y, family="binomial", points=6)
    ridge_lambda = fit_model("ridge", Z, y, family="binomial", standardize=False).best_lambda
    ridge = LogisticRegression(C=1 / ridge_lambda, solver="newton-cholesky", tol=1e-12).fit(Z, y)
    factors = 1 / np.abs(ridge.coef_[0])
    ratios = (y - model.path.predict_mean(Z)) @ Z / 120 / np.outer(model.lambdas, factors / factors.mean())
    is_active = model.coefficients != 0
    assert_allclose(ratios[is_active], np.sign(model.coefficients[is_active]), atol=1e-4)
    assert np.abs(ratios).max() <= 1 + 1e-4


@pytest.mark.parametrize("shape", [(60, 8), (20, 60)])
def test_relaxed_lasso_equals_scikit_learn(shape):
    X, y = generate_table(6, *shape)
    model, Z = fit_model("relaxed_lasso", X, y, lambda_range=(0.05, 0.5), points=6), standardize(X)
    for index, lam in enumerate(model.lambdas):
        support = np.flatnonzero(Lasso(lam, tol=1e-13, max_iter=100_000).fit(Z, y).coef_)
        assert np.flatnonzero(model.coefficients[index]).tolist() == support.tolist()
        assert_allclose(model.coefficients[index, support], LinearRegression().fit(Z[:, support], y).coef_)
        assert model.degrees_of_freedom[index] == len(support)


def test_relaxed_lasso_on_breast_cancer_ends_before_separation():
    study = Study(*load_breast_cancer(return_X_y=True), family="binomial", points=15)
    model, train = study.get_model("relaxed_lasso"), study.train
    assert np.array_equal(model.coefficients != 0, study.lasso.path_at(model.lambdas).coefficients != 0)
    for coefficients in model.coefficients[:-1:4]:
        support = np.flatnonzero(coefficients)
        reference = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
        assert_allclose(
            coefficients[support], reference.fit(train.X[:, support], train.y).coef_[0], rtol=1e-5
        )
    assert np.isfinite(model.cross_validation.mean).all()
    with pytest.raises(UnavailableError, match=r"support at λ = 0\.0001 separates the classes"):
        model.at(1e-4)


def test_binomial_refusals():
    X, _ = generate_table()
    X[:, 0] += 20 * (np.arange(60) % 2)
    with pytest.raises(UnavailableError, match="first features that the lasso selects separate"):
        create_estimator("relaxed_lasso", X, np.arange(60) % 2, "binomial").create_grid()
    with pytest.raises(UnavailableError, match="at least 2 training rows of each class"):
        create_estimator("adaptive_lasso", X, np.arange(60) == 0, "binomial").create_grid()
    for name in SIZE_MODELS:
        with pytest.raises(UnavailableError, match="does not support the binomial family"):
            fit_model(name, X, np.arange(60) % 2, family="binomial")


@pytest.mark.parametrize("name", MODELS)
def test_selection_is_repeated_in_each_fold(name):
    X, y = generate_table(7, 30, kind="noise")
    curve, errors = fit_model(name, X, y, points=8).cross_validation, []
    for train, test in KFold(5).split(X):
        path = create_estimator(name, X[train], y[train]).fit_path(curve.lambdas)
        errors.append(path.errors(X[test], y[test]))
    assert_allclose(curve.mean, np.mean(errors, axis=0))


@pytest.mark.parametrize("name", [*SIZE_MODELS, "relaxed_lasso"])
def test_integer_weights_equal_repeated_rows(name):
    (X, y), counts = generate_table(8), np.random.default_rng(0).integers(4, size=60)
    weighted = create_estimator(name, X, y, sample_weight=counts)
    repeated = create_estimator(name, X.repeat(counts, axis=0), y.repeat(counts))
    actual, expected = (estimator.fit_path(estimator.create_grid()) for estimator in (weighted, repeated))
    assert_allclose(actual.predict(X), expected.predict(X), atol=1e-8)


def test_adaptive_lasso_weights_both_stages():
    (X, y), weights = generate_table(8), np.random.default_rng(0).exponential(size=60)
    options = {"sample_weight": weights, "standardize": False}
    factors = 1 / np.abs(fit_model("ridge", X, y, **options).best_fit.coefficients)
    model = fit_model("adaptive_lasso", X, y, points=6, **options)
    lasso = fit_model("lasso", X, y, penalty_factor=factors / factors.mean(), **options)
    assert_allclose(model.coefficients, lasso.path_at(model.lambdas).coefficients, atol=1e-8)


@pytest.mark.parametrize("name", MODELS)
def test_penalty_factors_are_obeyed_or_refused(name):
    model = fit_model(name, *generate_table(), penalty_factor=[1, 1, 0, 1, 1, 1, 1, 1], points=6)
    if name in LASSO_MODELS:
        assert np.flatnonzero(model.at(1e6).coefficients).tolist() == [2]
    else:
        with pytest.raises(UnavailableError, match="does not support penalty factors"):
            model.at(1)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("row_count", "rank"), [(60, 8), (8, 7)])
def test_rank_deficient_table(name, row_count, rank):
    X, y = generate_table(9, row_count, 12, "collinear")
    model = fit_model(name, X, y, points=12)
    assert np.isfinite(model.cross_validation.mean).all()
    assert not model.coefficients[:, 3].any()
    assert model.degrees_of_freedom.max() <= rank + 1e-9
    fullest = model.at(rank if name in SIZE_MODELS else 1e-9)
    error = model.context.split.train.error(fullest)
    assert error * row_count == pytest.approx(compute_rss(X, y, range(12)), abs=1e-6)
    if name in SIZE_MODELS:
        assert model.lambdas[-1] == rank


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("shape", [(50, 8), (12, 15)])
def test_sparse_input_equals_dense(name, shape, is_weighted):
    X, y = generate_table(10, *shape)
    X[np.abs(X) < 0.7] = 0
    weights = np.linspace(1, 3, len(y)) if is_weighted else None
    estimators = [
        create_estimator(name, table, y, sample_weight=weights) for table in (X, sparse.csr_array(X))
    ]
    expected, actual = (estimator.fit_path(estimators[0].create_grid()) for estimator in estimators)
    assert_allclose(actual.predict(X), expected.predict(X), atol=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_fold_with_constant_target_predicts_it(name):
    X, _ = generate_table(row_count=10, feature_count=3)
    path = create_estimator(name, X, np.full(10, 4.0)).fit_fold_path(np.array([1.0, 2]))
    assert_allclose(path.predict(X), 4)


def test_chosen_size():
    X, y = generate_table()
    for name in SIZE_MODELS:
        model = fit_model(name, X, y, choose={name: 0})
        assert (model.rule, model.best, model.best_fit.coefficients.any()) == ("given", 0, False)
        assert model.best_fit.intercept == pytest.approx(y.mean())
    for size in 9, 2.5:
        with pytest.raises(InputError, match=f"integer from 0 to 8, got {size}"):
            fit_model("pcr", X, y, choose={"pcr": size}).at(1)
    for choose in {"pcr": -1}, {"lasso": 0}, {"unknown": 0}:
        with pytest.raises(InputError, match="choose must map a model"):
            Study(X, y, choose=choose)
    with pytest.raises(InputError, match=r"non-negative integer, got 1\.5"):
        fit_model("pls", X, y).at(1.5)


def test_long_grid_skips_sizes_but_contains_chosen_one():
    X, y = generate_table(0, 300, 250)
    grid = fit_model("pcr", X, y).lambdas
    assert (len(grid), grid[:51].tolist(), grid[-1]) == (101, [*range(51)], 250)
    assert 249 not in grid
    assert fit_model("pcr", X, y, choose={"pcr": 249}).best_lambda == 249
