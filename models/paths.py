"""Functions that fit one model's path to arrays."""

from dataclasses import replace

from .config import TuningConfig
from .estimator import PathEstimator
from .estimators.elastic_net import ElasticNetEstimator
from .estimators.lasso import LassoEstimator
from .estimators.ridge import RidgeEstimator
from .fits import Array, Matrix, Path
from .training_data import TrainingData
from .validation import validate_lambdas


def lasso_path(
    X: Matrix,
    y: Array,
    lambdas: Array | None = None,
    *,
    family: str = "gaussian",
    sample_weight: Array | None = None,
    penalty_factor: Array | None = None,
) -> Path:
    """Minimise RSS/(2n) + λ‖w‖₁ at each λ, with an unpenalised intercept.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The features. They are not standardised.
    y : array-like of shape (n_rows,)
    lambdas : array-like of shape (n_fits,), optional
        Non-negative values of λ. By default 50, spaced geometrically from λmax/1000 to λmax.
    family : {"gaussian", "binomial"}
        With "binomial", `y` is 0 or 1 and the deviance replaces RSS.
    sample_weight : array-like of shape (n_rows,), optional
        Non-negative weights of the rows. They are scaled to mean 1.
    penalty_factor : array-like of shape (n_features,), optional
        Non-negative multipliers of each feature's penalty. They are not rescaled.

    Returns
    -------
    Path
        The fits, in ascending order of λ.

    Raises
    ------
    InputError
        If an argument is invalid.
    ConvergenceError
        If a fit does not satisfy the optimality conditions.
    """
    data = TrainingData.from_arrays(X, y, family, sample_weight, penalty_factor)
    return _fit_path(LassoEstimator(data, TuningConfig()), lambdas)


def elastic_net_path(
    X: Matrix,
    y: Array,
    lambdas: Array | None = None,
    l1_ratio: float = 0.5,
    *,
    family: str = "gaussian",
    sample_weight: Array | None = None,
    penalty_factor: Array | None = None,
) -> Path:
    """Minimise RSS/(2n) + λ(r‖w‖₁ + (1 − r)‖w‖₂²/2) at each λ, with an unpenalised intercept.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The features. They are not standardised.
    y : array-like of shape (n_rows,)
    lambdas : array-like of shape (n_fits,), optional
        Non-negative values of λ. By default the lasso's grid divided by r.
    l1_ratio : float
        The fraction r of the penalty that is L1, in (0, 1].
    family : {"gaussian", "binomial"}
        With "binomial", `y` is 0 or 1 and the deviance replaces RSS.
    sample_weight : array-like of shape (n_rows,), optional
        Non-negative weights of the rows. They are scaled to mean 1.
    penalty_factor : array-like of shape (n_features,), optional
        Non-negative multipliers of each feature's penalty. They are not rescaled.

    Returns
    -------
    Path
        The fits, in ascending order of λ.

    Raises
    ------
    InputError
        If an argument is invalid.
    ConvergenceError
        If a fit does not satisfy the optimality conditions.
    """
    data = TrainingData.from_arrays(X, y, family, sample_weight, penalty_factor)
    return _fit_path(ElasticNetEstimator(data, TuningConfig(l1_ratio=l1_ratio)), lambdas)


def ridge_path(
    X: Matrix,
    y: Array,
    lambdas: Array | None = None,
    *,
    family: str = "gaussian",
    sample_weight: Array | None = None,
    penalty_factor: Array | None = None,
) -> Path:
    """Minimise RSS + λ‖w‖₂² at each λ, with an unpenalised intercept.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The features. They are not standardised.
    y : array-like of shape (n_rows,)
    lambdas : array-like of shape (n_fits,), optional
        Non-negative values of λ. By default 50, ten per decade, up to about 30·n_rows.
    family : {"gaussian", "binomial"}
        With "binomial", `y` is 0 or 1 and the deviance replaces RSS.
    sample_weight : array-like of shape (n_rows,), optional
        Non-negative weights of the rows. They are scaled to mean 1.
    penalty_factor : array-like of shape (n_features,), optional
        Non-negative multipliers of each feature's penalty. They are not rescaled.

    Returns
    -------
    Path
        The fits, in ascending order of λ.

    Raises
    ------
    InputError
        If an argument is invalid.
    ConvergenceError
        If a fit does not satisfy the optimality conditions.
    """
    data = TrainingData.from_arrays(X, y, family, sample_weight, penalty_factor)
    return _fit_path(RidgeEstimator(data, TuningConfig()), lambdas)


def _fit_path(estimator: PathEstimator, lambdas: Array | None) -> Path:
    grid = estimator.create_grid() if lambdas is None else validate_lambdas(lambdas)
    return replace(estimator.fit_fold_path(grid), locate_event=None)  # it references X
