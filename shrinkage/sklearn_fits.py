"""scikit-learn's versions of the chapters' models. Import this module lazily, because it is slow to load."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, Lasso, LassoLars, LogisticRegression, Ridge, RidgeCV

from shrinkage.models import (
    KKT_TOLERANCE,
    Array,
    Fit,
    Indices,
    Rows,
    ShiftedSparse,
    Study,
    Tuned,
    UnavailableError,
)

__all__ = ["fit_sklearn_equivalent", "sklearn_fit", "sklearn_ridge_cv", "sklearn_score"]

MAX_AUGMENTED_FEATURES = 1000
SCREENING_MARGIN = 20  # features beyond the support
MIN_SAGA_EPOCHS, MAX_SAGA_UPDATES = 50, 100_000_000  # bounds the run time on nearly separable classes

# Tight regions suit the printed page.
# fmt: off


# region: sklearn_fit
def sklearn_fit(X: Array, y: Array, lam: float) -> Any:
    """The lasso. `alpha` is λ; the default `tol` would stop short of the optimum."""
    return Lasso(alpha=lam, tol=1e-12, max_iter=100_000).fit(X, y)
# endregion


# region: sklearn_score
def sklearn_score(model: Any, X: Array, y: Array) -> float:
    """R² on the given rows."""
    return float(model.score(X, y))
# endregion


# region: sklearn_ridge_cv
def sklearn_ridge_cv(X: Array, y: Array, lambdas: Array) -> Any:
    """Ridge, with λ chosen by leave-one-out. The choice is its `alpha_`."""
    return RidgeCV(alphas=lambdas).fit(X, y)
# endregion

# fmt: on


def fit_sklearn_equivalent(study: Study, name: str) -> Fit:
    """Fit a model with scikit-learn, on the training rows and at the selected λ.

    Parameters
    ----------
    study : Study
    name : str
        The name of a model whose penalty is a mix of L1 and L2.

    Returns
    -------
    Fit

    Raises
    ------
    UnavailableError
        If scikit-learn has no such model, as with penalty factors, or does not converge.
    """
    model = study.get_model(name)
    if (checker := model.estimator.kkt_checker) is None:
        raise UnavailableError(f"scikit-learn has no equivalent of the model '{name}'.")
    if study.data.penalty_factor is not None:
        raise UnavailableError("scikit-learn has no penalty factors, so it has no equivalent of this fit.")
    rows, lam, loss = study.train, model.best_lambda, study.context.loss
    X, shift = (rows.X.matrix, rows.X.shift) if isinstance(rows.X, ShiftedSparse) else (rows.X, 0.0)
    weights = None if rows.sample_weight is None else rows.sample_weight / rows.sample_weight.mean()
    features = _screen_features(model, rows)
    iterate_fits, tolerance = _FITTERS[loss.family]
    violation = np.inf
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the KKT conditions are checked instead
        for estimator in iterate_fits(X[:, features], rows.y, weights, lam, model.l1_ratio):
            coefficients = np.zeros(X.shape[1])
            coefficients[features] = np.ravel(estimator.coef_)
            violation = checker.compute_violations(np.array([lam]), coefficients[None]).max()
            if violation <= tolerance:
                intercept = np.ravel(estimator.intercept_)[0] + np.sum(shift * coefficients)
                return Fit(coefficients, float(intercept), loss)
    raise UnavailableError(
        f"scikit-learn did not converge at λ = {lam:.4g} (KKT violation {violation:.1g}), so its fit "
        "cannot be compared. Choose a larger λ."
    )


def _screen_features(model: Tuned, rows: Rows) -> Indices | slice:
    """Return the features to fit: for a sparse model of a wide table, those with the largest gradients.

    scikit-learn sweeps every column that it is given. The KKT conditions are still checked on all features.
    """
    row_count, feature_count = rows.X.shape
    if not model.spec.is_sparse or feature_count <= row_count:
        return slice(None)
    fit = model.best_fit
    residuals = (rows.y - fit.predict_mean(rows.X)) * (
        1 if rows.sample_weight is None else rows.sample_weight
    )
    count = np.count_nonzero(fit.coefficients) + SCREENING_MARGIN
    return np.sort(np.argsort(-np.abs(residuals @ rows.X))[:count])


def _iterate_linear_fits(
    X: Any, y: Array, weights: Array | None, lam: float, l1_ratio: float
) -> Iterator[Any]:
    """Yield fitted regressors, with the fastest solver first."""
    if l1_ratio == 0:
        yield Ridge(alpha=lam, tol=1e-12).fit(X, y, weights)
        return
    (n, p), is_dense = X.shape, isinstance(X, np.ndarray)
    can_use_lars = is_dense and (l1_ratio == 1 or p <= MAX_AUGMENTED_FEATURES)
    # Coordinate descent is slow on wide or ill-conditioned tables, so there it starts from LARS.
    for use_lars in dict.fromkeys([can_use_lars and n <= 2 * p, can_use_lars]):
        estimator = ElasticNet(
            lam, l1_ratio=l1_ratio, tol=1e-12, max_iter=100_000, precompute=n > p and is_dense
        )
        if n <= p:  # with many correlated features, cyclic updates are many times slower
            estimator.set_params(selection="random", random_state=0)
        if use_lars:
            estimator.set_params(warm_start=True).coef_ = _fit_lars(X, y, weights, lam, l1_ratio)
        yield estimator.fit(X, y, weights)


def _fit_lars(X: Array, y: Array, weights: Array | None, lam: float, l1_ratio: float) -> Array:
    """Solve the elastic net by LARS, as a lasso with one extra row per feature."""
    (n, p), root = X.shape, np.ones(len(y)) if weights is None else np.sqrt(weights)
    X, y = (X - np.average(X, 0, weights)) * root[:, None], (y - np.average(y, 0, weights)) * root
    if l1_ratio < 1:
        X, y = np.vstack([X, np.sqrt(n * lam * (1 - l1_ratio)) * np.eye(p)]), np.append(y, np.zeros(p))
    lars = LassoLars(lam * l1_ratio * n / len(y), fit_intercept=False, max_iter=20 * len(y))
    return np.asarray(lars.fit(X, y).coef_)


def _iterate_logistic_fits(
    X: Any, y: Array, weights: Array | None, lam: float, l1_ratio: float
) -> Iterator[Any]:
    """Yield a fitted `LogisticRegression`, whose C is 1/λ for ridge and otherwise 1/(nλ)."""
    if l1_ratio == 0:
        yield LogisticRegression(C=1 / lam, solver="newton-cg", tol=1e-10, max_iter=1000).fit(X, y, weights)
        return
    estimator = LogisticRegression(C=1 / (len(y) * lam), tol=1e-9, random_state=0)
    has_penalty_parameter = estimator.get_params().get("penalty") == "l2"  # before scikit-learn 1.8
    if l1_ratio == 1:  # liblinear is the fastest, and divides its penalty on the intercept by the scaling
        estimator.set_params(solver="liblinear", intercept_scaling=1e5, max_iter=50)
        estimator.set_params(**{"penalty": "l1"} if has_penalty_parameter else {"l1_ratio": 1})
        yield estimator.fit(X, y, weights)
    estimator.set_params(
        solver="saga", l1_ratio=l1_ratio, max_iter=max(MIN_SAGA_EPOCHS, MAX_SAGA_UPDATES // X.size)
    )
    yield estimator.set_params(**{"penalty": "elasticnet"} if has_penalty_parameter else {}).fit(
        X, y, weights
    )


# By family, the fitting function and the largest KKT violation, in sd(column)·sd(y), of a converged fit.
_FITTERS = {"gaussian": (_iterate_linear_fits, 1e-9), "binomial": (_iterate_logistic_fits, KKT_TOLERANCE)}
