import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model, model_selection, pipeline, preprocessing
from sklearn.datasets import load_diabetes

from shrinkage import models
from shrinkage.models import InputError, Study, compute_r2, textbook

X, y = load_diabetes(return_X_y=True)
NAMES = ["lasso", "ridge", "elastic_net"]


def test_folds_are_standardized_like_a_pipeline():
    study = Study(X, y)
    folds = study.lasso.cross_validation
    for index in (folds.best, 40):
        lasso = linear_model.Lasso(folds.lambdas[index], tol=1e-12, max_iter=10**5)
        model = pipeline.make_pipeline(preprocessing.StandardScaler(), lasso)
        errors = -model_selection.cross_val_score(
            model, X[study.train.indices], study.train.y, scoring="neg_mean_squared_error"
        )
        assert folds.mean[index] == pytest.approx(errors.mean())
        assert folds.standard_error[index] == pytest.approx(errors.std(ddof=1) / 5**0.5)
    bound = folds.mean[folds.best] + folds.standard_error[folds.best]
    assert folds.mean[folds.one_se] <= bound < folds.mean[folds.one_se + 1 :].min()


@pytest.mark.parametrize("data", [models.toy(), models.wide()])
def test_leave_one_out_matches_scikit_learn(data):
    study = Study(data.X, data.y, split=(100, 0, 0))
    reference = linear_model.RidgeCV(study.ridge.lambdas, store_cv_results=True).fit(
        study.train.X, study.train.y
    )
    assert study.ridge.chosen_by == "cross_validation"
    np.testing.assert_allclose(study.ridge.errors, reference.cv_results_.mean(axis=0), rtol=1e-7)
    assert study.test.X.shape == (0, data.X.shape[1])


@pytest.mark.parametrize("units", [1e-12, 1e3, 1e12])
@pytest.mark.parametrize("name", NAMES)
def test_score_is_invariant_to_target_scale(name, units):
    study = Study(X, y * units)
    model = getattr(study, name)
    assert len(model.lambdas) == 50
    assert compute_r2(study.test.y, model.best_fit.predict(study.test.X)) == pytest.approx(0.363, abs=0.01)


def test_explicit_lambda_range_is_not_extended():
    lasso = Study(X, y, lambda_range=(10, 20), points=7).lasso
    assert (lasso.best, lasso.lambdas[0], lasso.lambdas[-1], len(lasso.lambdas)) == (0, 10, 20, 7)


@pytest.mark.parametrize("name", NAMES)
def test_sparse_input_matches_dense(name):
    rng = np.random.default_rng(0)
    table = sparse.random_array((12_000, 100), density=0.02, format="csr", rng=rng)
    target = table[:, :3] @ np.array([3, -2, 1]) + rng.standard_normal(12_000)
    sparse_study, dense_study = Study(table, target, points=10), Study(table.toarray(), target, points=10)
    assert isinstance(sparse_study.train.X, models.ShiftedSparse)
    np.testing.assert_allclose(sparse_study.test.column(2), dense_study.test.column(2))
    actual, expected = getattr(sparse_study, name), getattr(dense_study, name)
    np.testing.assert_allclose(actual.coefficients, expected.coefficients, atol=1e-9)
    np.testing.assert_allclose(actual.errors, expected.errors)
    np.testing.assert_allclose(actual.cross_validation.mean, expected.cross_validation.mean)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": (0.1, 50, 50)}, "leaves 0 training rows"),
        ({"split": (90, -10, 20)}, "non-negative"),
        ({"points": 1}, "at least 2"),
        ({"lambda_range": (0, 1)}, "above 0"),
        ({"l1_ratio": 0}, "use ridge"),
        ({"choose": {"lasso": 0}}, "above 0"),
        ({"parts": [0, 3] * 221}, r"2 \(test\)"),
    ],
)
def test_invalid_parameters_raise(options, message):
    with pytest.raises(InputError, match=message):
        Study(X, y, **options)


def test_scalings_match_scikit_learn():
    for actual, reference in [
        (models.standard_scaling, preprocessing.StandardScaler()),
        (models.robust_scaling, preprocessing.RobustScaler()),
    ]:
        np.testing.assert_allclose(actual(X).apply(X), reference.fit_transform(X), atol=1e-12)
        raw = actual(X).to_raw(models.ols(actual(X).apply(X), y))
        np.testing.assert_allclose(raw.predict(X), models.ols(X, y).predict(X))


def create_textbook_solvers():
    return {name: models.create_textbook_solver(name, "abcdefghij") for name in ("lasso", "ridge")}


def test_textbook_solvers_match_exact_paths():
    exact, textbook_study = Study(X, y), Study(X, y, solvers=create_textbook_solvers())
    for name in ("lasso", "ridge"):
        actual, reference = getattr(exact, name), getattr(textbook_study, name)
        np.testing.assert_allclose(reference.coefficients, actual.coefficients, atol=1e-5)
        assert (reference.path.counts == actual.path.counts).all()
        assert (reference.best, reference.events) == (actual.best, actual.events)
    Z, target, fit = exact.train.X, exact.train.y, exact.lasso.best_fit
    np.testing.assert_allclose(textbook.standardize(X[exact.train.indices])[0], Z, atol=1e-12)
    w, b, error = fit.coefficients, fit.intercept, exact.lasso.training_errors[exact.lasso.best]
    assert textbook.r2_score(Z, target, w, b) == pytest.approx(1 - error / target.var())
    assert textbook.lasso_objective(Z, target, w, b, 2) == pytest.approx(error / 2 + 2 * np.abs(w).sum())
    assert textbook.ridge_objective(Z, target, w, b, 2) == pytest.approx(265 * error + 2 * w @ w)


def test_textbook_descent_reports_non_convergence(monkeypatch):
    monkeypatch.setattr("shrinkage.models.estimators.lasso.MAX_TEXTBOOK_UPDATES", 1)
    pair = models.twins(resamples=1)
    with pytest.raises(models.ConvergenceError, match="exact solver"):
        _ = Study(pair.X, pair.y, solvers=create_textbook_solvers(), lambda_range=(1e-6, 1e-5)).lasso.path


def test_synthetic_datasets_have_documented_properties():
    toy, wide, twins = models.toy(), models.wide(), models.twins()
    for table in (toy.X, models.standard_scaling(toy.X).apply(toy.X)):
        assert ((models.lasso_path(table, toy.y, [0.3]).coefficients[0] == 0) == (toy.truth == 0)).all()
    assert (wide.X.shape, np.count_nonzero(wide.truth)) == ((100, 500), 10)
    assert ((twins.lasso == 0).sum(axis=0) >= 8).all()
    assert np.abs(twins.elastic_net[:, 0] / twins.elastic_net.sum(axis=1) - 0.5).max() < 0.03
