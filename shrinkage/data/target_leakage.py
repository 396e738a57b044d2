"""Detection of a target that is an exact linear function of the features."""

import numpy as np

from shrinkage.data.column_names import format_names
from shrinkage.data.table import Table

MAX_FEATURES = 300  # the least-squares fit is cubic in the number of features
_RELATIVE_TOLERANCE = 1e-6  # of the target's standard deviation


@np.errstate(all="ignore")
def describe_target_leakage(table: Table) -> list[str]:
    """Return a notice if the features of the dense `table` determine its target exactly, else nothing."""
    X, y = table.X, table.y
    row_count, feature_count = X.shape
    if feature_count > MAX_FEATURES or row_count < feature_count + 6:
        return []
    # A sample of rows decides. Rows that contradict its fit, such as those of a rare level, are added to it.
    rows = np.linspace(0, row_count - 1, min(row_count, feature_count + 50)).astype(np.intp)
    for _ in range(10):
        x_mean, y_mean, scale = X[rows].mean(axis=0), y[rows].mean(), X[rows].std(axis=0)
        scale[scale == 0] = 1
        design, response = (X[rows] - x_mean) / scale, y[rows] - y_mean
        if not (np.isfinite(design).all() and np.isfinite(response).all()):
            break
        coefficients, tolerance = np.linalg.lstsq(design, response)[0], _RELATIVE_TOLERANCE * response.std()
        if not abs(design @ coefficients - response).max() <= tolerance:
            break
        raw_coefficients = coefficients / scale
        residuals = abs(X @ raw_coefficients - x_mean @ raw_coefficients + y_mean - y)
        if residuals.max() <= tolerance:
            names = format_names(np.array(table.features)[abs(coefficients) > tolerance].tolist())
            return [
                f"The target '{table.target}' is an exact linear function of {names}, so least squares "
                "has no error. If it was computed from them, exclude them with --drop."
            ]
        rows = np.union1d(rows, np.argsort(residuals)[-50:])
    return []
