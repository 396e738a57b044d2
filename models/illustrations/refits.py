"""Refits on bootstrap resamples of the training rows, and on a fit's support."""

from collections.abc import Iterator

import numpy as np

from ..errors import UnavailableError
from ..estimator import PathEstimator
from ..fits import Array, Fit
from ..losses import BINOMIAL_DEVIANCE
from ..training_data import TrainingData

MIN_RESAMPLES = 20
MAX_MULTIPLICATIONS = 2e10  # over all resamples; a few seconds of CPU time
ITERATIVE_COST_FACTOR = 20  # of a fit by Newton's method, relative to least squares


def generate_bootstrap_problems(data: TrainingData, seed: int, max_resamples: int) -> Iterator[TrainingData]:
    """Draw rows with replacement within each class, without standardizing them again.

    Parameters
    ----------
    data : TrainingData
    seed : int
    max_resamples : int
        A large table gets fewer, but at least 20.

    Yields
    ------
    TrainingData
    """
    rng = np.random.default_rng(seed)
    n, p = data.X.shape
    # Resampling within strata keeps both classes, and rows of non-zero weight, in every resample.
    labels = 2 * data.y if data.loss is BINOMIAL_DEVIANCE else np.zeros(n)
    labels = labels if data.sample_weight is None else labels + (data.sample_weight == 0)
    strata = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    cost = n * p * min(n, p) * (1 if data.is_least_squares else ITERATIVE_COST_FACTOR)
    for _ in range(int(np.clip(MAX_MULTIPLICATIONS / cost, MIN_RESAMPLES, max_resamples))):
        indices = np.concatenate([rows[rng.integers(len(rows), size=len(rows))] for rows in strata])
        yield data.select_rows(np.sort(indices))


def bootstrap_ridge_coefficients(
    estimator: PathEstimator, lam: float, seed: int, max_resamples: int = 200
) -> tuple[Array, Array]:
    """Fit the unpenalised model and ridge to each bootstrap resample, which is stratified by class.

    Parameters
    ----------
    estimator : PathEstimator
        Ridge on the training rows.
    lam : float
        Ridge's λ.
    seed : int
    max_resamples : int, default=200
        A large table gets fewer, but at least 20.

    Returns
    -------
    unpenalized, ridge : ndarray of shape (n_resamples, n_features)
        The coefficients.

    Raises
    ------
    UnavailableError
        If the classes are separable in a resample.
    """
    unpenalized, penalized = [], []
    for data in generate_bootstrap_problems(estimator.data, seed, max_resamples):
        unpenalized.append(_fit_unpenalized(data, "in a bootstrap resample").coefficients)
        penalized.append(type(estimator)(data, estimator.config).fit_path(np.array([lam])).coefficients[0])
    return np.array(unpenalized), np.array(penalized)


def compute_selection_frequencies(
    estimator: PathEstimator, lambdas: Array, seed: int, max_resamples: int = 100
) -> tuple[Array, int]:
    """Compute how often a model selects each feature over bootstrap resamples, stratified by class.

    Parameters
    ----------
    estimator : PathEstimator
        A sparse model on the training rows.
    lambdas : ndarray of shape (n_fits,)
        Ascending.
    seed : int
    max_resamples : int, default=100
        A large table gets fewer, but at least 20.

    Returns
    -------
    frequencies : ndarray of shape (n_fits, n_features)
        From 0 to 1.
    resample_count : int
    """
    selection_counts, resample_count = np.zeros((len(lambdas), estimator.data.X.shape[1])), 0
    for data in generate_bootstrap_problems(estimator.data, seed, max_resamples):
        selection_counts += type(estimator)(data, estimator.config).fit_fold_path(lambdas).coefficients != 0
        resample_count += 1
    return selection_counts / resample_count, resample_count


def refit_on_support(data: TrainingData, fit: Fit) -> Fit:
    """Fit the unpenalised model to the features whose coefficients in `fit` are non-zero.

    Parameters
    ----------
    data : TrainingData
    fit : Fit

    Returns
    -------
    Fit
        With a coefficient for every feature, zero outside the support.

    Raises
    ------
    UnavailableError
        If those features separate the classes.
    """
    support, coefficients = np.flatnonzero(fit.coefficients), np.zeros_like(fit.coefficients)
    refit = _fit_unpenalized(data.select_features(support), f"by the {len(support)} selected features")
    coefficients[support] = refit.coefficients
    return Fit(coefficients, refit.intercept, refit.loss)


def _fit_unpenalized(data: TrainingData, description: str) -> Fit:
    try:
        return data.unpenalized_fit
    except UnavailableError:
        if data.loss is not BINOMIAL_DEVIANCE:
            raise
        raise UnavailableError(
            f"The classes are separable {description}, so there is no unpenalised fit to compare with. "
            "Select fewer features with --features."
        ) from None
