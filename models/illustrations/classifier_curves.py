"""ROC and calibration curves of a binomial fit on held-out rows, with their sample weights."""

import numpy as np

from ..data_split import Rows
from ..fits import Array, Fit

BIN_COUNT = 5
NEWTON_STEP_COUNT = 40
CALIBRATION_PENALTY = 1e-4  # keeps the slope finite if the rows are separable
RANGE_QUANTILE = 0.99  # of the probabilities; the last bin also holds those above it


def get_row_weights(rows: Rows) -> Array:
    """Return the sample weights of `rows`, scaled to mean 1."""
    return (
        np.ones(len(rows)) if rows.sample_weight is None else rows.sample_weight / rows.sample_weight.mean()
    )


def compute_confusion_matrix(fit: Fit, rows: Rows) -> Array:
    """Return the weighted row counts at the threshold p = 1/2, indexed by [actual class, predicted class]."""
    cells = 2 * rows.y.astype(int) + (fit.predict(rows.X) > 0)
    return np.bincount(cells, get_row_weights(rows), 4).reshape(2, 2).astype(float)


def compute_roc_curve(fit: Fit, rows: Rows) -> tuple[Array, Array]:
    """Return the false and true positive rates of `fit` on `rows`, from (0, 0) to (1, 1)."""
    ranks, weights = np.unique(-fit.predict(rows.X), return_inverse=True)[1], get_row_weights(rows)
    false, true = (np.append(0, np.bincount(ranks, weights * (rows.y == label)).cumsum()) for label in (0, 1))
    return false / false[-1], true / true[-1]


def compute_calibration_curve(fit: Fit, rows: Rows) -> tuple[Array, Array, Array]:
    """Bin rows into equal intervals of their predicted probability.

    Parameters
    ----------
    fit : Fit
    rows : Rows

    Returns
    -------
    predicted, observed, counts : ndarray of shape (n_bins,)
        The weighted mean probability, rate of positives and row count of each non-empty bin.
    """
    probabilities, weights = fit.predict_mean(rows.X), get_row_weights(rows)
    # With a rare class, fixed intervals of [0, 1] would put every row in one bin.
    low, high = np.quantile(probabilities, [1 - RANGE_QUANTILE, RANGE_QUANTILE])
    edges = np.linspace(low, high, BIN_COUNT + 1)
    bins = np.searchsorted(edges[1:-1], probabilities)
    counts, predicted, observed = (
        np.bincount(bins, weights * values) for values in (1, probabilities, rows.y)
    )
    is_filled = counts > 0
    return (
        predicted[is_filled] / counts[is_filled],
        observed[is_filled] / counts[is_filled],
        counts[is_filled].astype(float),
    )


def fit_logistic_calibration(fit: Fit, rows: Rows) -> tuple[Array, Array, Array | None]:
    """Regress the class of `rows` on the log-odds of `fit`, which gives a smooth calibration curve.

    Parameters
    ----------
    fit : Fit
    rows : Rows

    Returns
    -------
    predicted, observed : ndarray of shape (n_points,)
        Probabilities over the range that `fit` predicts, and the fitted rate of positives at each.
    band : ndarray of shape (2, n_points) or None
        The pointwise 95% Wald interval of `observed`. None if the log-odds separate the classes.
    """
    log_odds, weights = fit.predict(rows.X), get_row_weights(rows)
    design, parameters = np.vander(log_odds, 2), np.zeros(2)
    for _ in range(NEWTON_STEP_COUNT):
        rates = _compute_probabilities(design @ parameters)
        hessian = design.T * (weights * rates * (1 - rates)) @ design + CALIBRATION_PENALTY * np.eye(2)
        gradient = design.T @ (weights * (rates - rows.y)) + CALIBRATION_PENALTY * parameters
        parameters = parameters - np.linalg.solve(hessian, gradient)
    low, high = np.quantile(log_odds, [1 - RANGE_QUANTILE, RANGE_QUANTILE]).clip(-15, 15)
    grid_design = np.vander(np.linspace(low, high, 200), 2)
    fitted, band = grid_design @ parameters, None
    negatives, positives = (log_odds[(rows.y == label) & (weights > 0)] for label in (0, 1))
    if negatives.max() > positives.min() and positives.max() > negatives.min():
        margin = 1.96 * np.sqrt(np.sum(grid_design @ np.linalg.inv(hessian) * grid_design, axis=1))
        band = _compute_probabilities(np.array([fitted - margin, fitted + margin]))
    return _compute_probabilities(grid_design[:, 0]), _compute_probabilities(fitted), band


def _compute_probabilities(log_odds: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def compute_slope_z_score(fit: Fit, rows: Rows) -> float:
    """Compute the score test of a calibration slope of 1, which exists even if `rows` are separable.

    Parameters
    ----------
    fit : Fit
    rows : Rows

    Returns
    -------
    float
        Standard normal for a calibrated fit. Negative if the log-odds are too spread out (overconfident),
        and positive if they are too close together.
    """
    log_odds, probabilities, weights = fit.predict(rows.X), fit.predict_mean(rows.X), get_row_weights(rows)
    variances = np.maximum(probabilities * (1 - probabilities), np.finfo(float).eps)
    if not np.ptp(log_odds):
        return 0.0
    terms = weights * (log_odds - np.average(log_odds, weights=weights * variances))
    return float(terms @ (rows.y - probabilities) / np.sqrt(terms**2 @ variances))
