"""Information criteria: training errors, adjusted for each fit's degrees of freedom."""

import numpy as np

from ..errors import InputError, UnavailableError
from ..estimator import PathEstimator
from ..fits import Array, Path
from ..losses import SQUARED_ERROR
from ..metrics import DEVIANCE, MSE, Metric

CRITERIA = {
    metric.name: metric
    for metric in (Metric("aic"), Metric("bic"), Metric("cp"), Metric("adjusted_r2", greater_is_better=True))
}
MIN_RELATIVE_ERROR = 1e-20  # as a fraction of var(y); a smaller MSE is rounding error


def compute_criterion(name: str, estimator: PathEstimator, path: Path) -> Array:
    """Return the criterion `name` of each fit of `path`; see `Tuned.compute_criterion`."""
    if name not in CRITERIA:
        raise InputError(f"The criterion must be one of {', '.join(CRITERIA)}, got {name!r}.")
    data, n = estimator.data, estimator.row_count
    if data.loss is not SQUARED_ERROR and name not in ("aic", "bic"):
        raise UnavailableError(f"'{name}' is not defined for the {data.loss.family} family. Use aic or bic.")
    degrees, parameter_cost = estimator.compute_degrees_of_freedom(path), np.log(n) if name == "bic" else 2
    if data.loss is not SQUARED_ERROR:
        return np.asarray(n * DEVIANCE.score_path(path, data) + parameter_cost * (degrees + 1))
    variance = data.objective.y_scale**2
    errors = np.maximum(MSE.score_path(path, data), MIN_RELATIVE_ERROR * variance)
    if name == "cp":
        return np.asarray(errors + 2 * degrees * _estimate_noise_variance(estimator) / n)
    # The other criteria estimate the noise variance from each fit's own residuals.
    degrees = np.where(degrees < n - 1.5, degrees, np.nan)
    if name == "adjusted_r2":
        return np.asarray(1 - errors / variance * (n - 1) / (n - 1 - degrees))
    return np.asarray(n * (np.log(2 * np.pi * errors) + 1) + parameter_cost * (degrees + 2))


def compute_criterion_losses(name: str, estimator: PathEstimator, path: Path) -> Array:
    """Return "aic", "bic" or "cp" on a scale whose ratios compare with those of a held-out loss."""
    values = compute_criterion(name, estimator, path)
    return np.nan_to_num(values if name == "cp" else np.exp(values / estimator.row_count), nan=np.inf)


def _estimate_noise_variance(estimator: PathEstimator) -> float:
    data, n = estimator.data, estimator.row_count
    rank = len(data.ridge_solver.eigenvalues)
    if n - 1 - rank < 1:
        raise UnavailableError(
            f"Cp needs the noise variance of the full least-squares fit, but {data.X.shape[1]:,} features on "
            f"{n:,} training rows leave no residual degrees of freedom. Use cross-validation, or fewer "
            "features."
        )
    error = MSE.score_path(data.unpenalized_fit.to_path(), data)[0]
    return float(max(error, MIN_RELATIVE_ERROR * data.objective.y_scale**2) * n / (n - 1 - rank))
