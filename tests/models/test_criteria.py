import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import LassoLarsIC
from sklearn.metrics import log_loss

from shrinkage.models import InputError, Study, UnavailableError, wide
from shrinkage.registry import get_model_names

X, y = load_diabetes(return_X_y=True)


@pytest.mark.parametrize("rule", ["aic", "bic", "cp"])
@pytest.mark.parametrize("name", get_model_names())
def test_rule_selects_minimum_without_held_out_rows(name, rule):
    study = Study(X, y, choose={name: rule}, points=12)
    model = study.get_model(name)
    values = model.compute_criterion(rule)
    assert (model.rule, values[model.best]) == (rule, values.min())
    assert f"choose.{name}" in study.consumed_options
    assert not study.consumed_options & {"folds", "metric"}
    other_y = y.copy()
    other_y[study.validation.indices] *= -1
    assert Study(X, other_y, choose={name: rule}, points=12).get_model(name).best_lambda == model.best_lambda


def test_lasso_cp_equals_scikit_learn():
    study = Study(X, y)
    reference = LassoLarsIC("aic").fit(study.train.X, study.train.y)
    lambdas, variance, n = reference.alphas_[-2:0:-1], reference.noise_variance_, len(study.train)
    # With the noise variance of the full fit, AIC is an affine function of Cp.
    expected = (reference.criterion_[-2:0:-1] / n - np.log(2 * np.pi * variance)) * variance
    models = [Study(X, y, choose={"lasso": lam * (1 + 1e-9)}).lasso for lam in lambdas[-5:]]
    assert_allclose([model.compute_criterion("cp")[model.best] for model in models], expected[-5:])


def test_binomial_criteria_use_deviance():
    study = Study(*load_breast_cancer(return_X_y=True), family="binomial", points=6, lambda_range=(0.01, 0.3))
    lasso, rows = study.lasso, study.train
    deviances = np.array([2 * log_loss(rows.y, p, normalize=False) for p in lasso.path.predict_mean(rows.X)])
    for name, parameter_cost in ("aic", 2), ("bic", np.log(len(rows))):
        assert_allclose(lasso.compute_criterion(name), deviances + parameter_cost * (lasso.path.counts + 1))
    for name in "cp", "adjusted_r2":
        with pytest.raises(UnavailableError, match="not defined for the binomial family"):
            lasso.compute_criterion(name)


def test_criteria_on_wide_table():
    model = Study(wide().X, wide().y).get_model("forward_stepwise")
    with pytest.raises(UnavailableError, match="500 features on 60 training rows leave no residual degrees"):
        model.compute_criterion("cp")
    assert np.flatnonzero(np.isnan(model.compute_criterion("bic"))).tolist() == [59]
    with pytest.raises(InputError, match="got 'gcv'"):
        model.compute_criterion("gcv")


def test_zero_weight_rows_do_not_count():
    weights = np.arange(442) < 300
    weighted = Study(X, y, split=(100, 0, 0), sample_weight=weights).get_model("pcr")
    subset = Study(X[:300], y[:300], split=(100, 0, 0)).get_model("pcr")
    for name in "aic", "bic", "cp", "adjusted_r2":
        assert_allclose(weighted.compute_criterion(name), subset.compute_criterion(name), atol=1e-12)


@pytest.mark.parametrize("rule", ["aic", "bic", "cp"])
def test_exact_fit_selects_smallest_exact_subset(rule):
    study = Study(X, X[:, :3] @ [3, 2, 1], choose={"best_subset": rule})
    assert study.get_model("best_subset").best_lambda == 3


def test_criterion_extends_grid_and_none_does_not():
    rng = np.random.default_rng(3)
    table = rng.standard_normal((400, 4))
    target = table @ [3, -2, 2, 1] + 1e-4 * rng.standard_normal(400)
    lasso = Study(table, target, choose={"lasso": "bic"}).lasso
    assert lasso.training_errors[lasso.best] < 1.02 * lasso.context.split.train.error(
        lasso.estimator.data.unpenalized_fit
    )
    lasso = Study(table, target, choose={"lasso": "none"}).lasso
    assert (lasso.rule, lasso.lambdas[-1] / lasso.lambdas[0]) == (None, pytest.approx(1000))
    for attribute in "best", "best_lambda", "best_fit":
        with pytest.raises(UnavailableError, match="choose is 'none'") as error:
            getattr(lasso, attribute)
        assert error.value.missing == "choice"
