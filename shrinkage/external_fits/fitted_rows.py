"""Identify the rows that a scikit-learn model was fitted to, and their weights."""

import numpy as np

from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.external_fits.estimator import FittedEstimator
from shrinkage.external_fits.path_rows import MAX_MATCH_VIOLATION
from shrinkage.models import Array, Indices, TrainingData, compute_mean_and_sd


def get_row_weights(estimator: FittedEstimator, table: Table, rows: Indices) -> Array | None:
    """Return each row's sample weight times its class weight, for a model that was fitted to `rows`."""
    if not (class_weight := estimator.class_weight):
        return table.sample_weight
    classes = table.y.astype(np.intp)
    if class_weight != "balanced":
        by_class = np.array([class_weight.get(label, 1.0) for label in estimator.predictor.classes_], float)
        by_class = by_class[::-1] if estimator.is_reversed else by_class
    elif table.sample_weight is None:
        by_class = len(rows) / (2 * np.bincount(classes[rows]))
    else:  # the result depends on the version of scikit-learn
        raise UsageError("model= does not support class_weight='balanced' with weights=. Use one of them.")
    return np.asarray(by_class[classes] * (1 if table.sample_weight is None else table.sample_weight))


def find_fitted_rows(estimator: FittedEstimator, table: Table, training: Indices) -> Indices:
    """Return `training` or all row indices, whichever the model was fitted to. Raises `UsageError`."""
    measure = _measure_logistic_mismatch if estimator.is_classifier else _measure_linear_mismatch
    candidates = training, np.arange(len(table.y))
    mismatches = [measure(estimator, table, rows) for rows in candidates]
    if not min(mismatches) <= 1:
        raise UsageError(
            "The model was not fitted to these rows, or was fitted with other sample weights"
            f"{', or did not converge (raise max_iter, or standardise X)' * estimator.is_classifier}. "
            "Pass the X, y and weights= that it was fitted to, or mark its training rows with "
            "split='COLUMN'. For a step whose fit_transform differs from its transform, such as "
            "TargetEncoder, pass the last step alone, with the output of fit_transform as X."
        )
    return candidates[np.argmin(mismatches)]


def _measure_linear_mismatch(estimator: FittedEstimator, table: Table, rows: Indices) -> float:
    """Return the mean residual, relative to its tolerance.

    On its own rows the residuals sum to zero and have no more variance than y, even without convergence.
    """
    fit, weights = estimator.fit, None if table.sample_weight is None else table.sample_weight[rows]
    columns = np.column_stack([table.y - fit.predict(table.X), table.y])[rows]
    (residual_mean, y_mean), (residual_sd, y_sd) = compute_mean_and_sd(columns, weights)
    precision = max(1e-9, 30 * float(np.finfo(estimator.predictor.coef_.dtype).eps))
    tolerance = precision * (y_sd + abs(y_mean) + abs(fit.intercept))
    return float(abs(residual_mean) / tolerance) if residual_sd <= y_sd + tolerance else np.inf


def _measure_logistic_mismatch(estimator: FittedEstimator, table: Table, rows: Indices) -> float:
    """Return the largest KKT violation at the model's own intercept, relative to its tolerance."""
    weights, fit, ratio = get_row_weights(estimator, table, rows), estimator.fit, estimator.l1_ratio
    data = TrainingData.from_arrays(table.X, table.y, "binomial", weights, None).select_rows(rows)
    weights = np.ones(len(rows)) if data.sample_weight is None else data.sample_weight
    gradient = (weights * (data.y - fit.predict_mean(data.X))) @ data.X / weights.sum()
    lam = estimator.alpha / weights.sum()
    gradient -= lam * ((1 - ratio) * fit.coefficients + ratio * np.sign(fit.coefficients))
    violations = np.abs(gradient) - lam * ratio * (fit.coefficients == 0)
    # scikit-learn's `tol` applies in the columns' own units, however small their scale.
    scale = np.maximum(np.hypot(*compute_mean_and_sd(data.X, weights)), 1)
    return float((violations / scale).max() / (MAX_MATCH_VIOLATION * table.y.std()))
