"""A simulation in which noise features are added to a regression until they outnumber its rows."""

from dataclasses import dataclass

import numpy as np

from ..fits import Array, Indices
from ..solvers.lasso import create_fastest_solver
from ..solvers.problem import Problem

ROW_COUNT, MAX_FEATURE_COUNT = 40, 60
TRUE_COEFFICIENTS = (2.0, -1.5, 1.0)
LAMBDA_RANGE = 0.03, 1.5  # contains the optimum, which is about √(log(p) / n) for unit noise


@dataclass(frozen=True, eq=False)
class HighDimensionSimulation:
    """Least-squares and lasso fits to the first p features, for each p.

    The features and the noise are independent standard normal variables.

    Attributes
    ----------
    truth : ndarray of shape (n_features,)
        The true coefficients. The true intercept is 0.
    X : ndarray of shape (3, n_rows, n_features)
    y : ndarray of shape (3, n_rows)
        The training, validation and test rows.
    feature_counts : ndarray of shape (n_fits,)
    ols, lasso : ndarray of shape (n_fits, 1 + n_features)
        Each fit's intercept and coefficients. Least squares is NaN where it is not unique.
    lambdas : ndarray of shape (n_fits,)
        The lasso's λ of least validation error.
    """

    truth: Array
    X: Array
    y: Array
    feature_counts: Indices
    ols: Array
    lasso: Array
    lambdas: Array

    @property
    def ols_predictions(self) -> Array:
        """The least-squares predictions of `y`, of shape (n_fits, 3, n_rows); NaN where not unique."""
        predictions = np.einsum("fp,snp->fsn", self.ols[:, 1:], self.X) + self.ols[:, :1, None]
        predictions[self.feature_counts >= ROW_COUNT - 1, 0] = self.y[0]  # every solution interpolates
        return np.asarray(predictions)

    def compute_test_errors(self, fits: Array) -> Array:
        """Return the exact expected squared error on a new row of each of `fits`, `ols` or `lasso`."""
        return np.asarray(1 + np.square(fits - np.r_[0, self.truth]).sum(axis=1))


def simulate_high_dimensions(lambda_count: int = 50, seed: int = 0) -> HighDimensionSimulation:
    """Fit 40 rows with 3 informative features and from 0 to 57 noise features.

    Parameters
    ----------
    lambda_count : int, default=50
        The size of the lasso's grid.
    seed : int, default=0

    Returns
    -------
    HighDimensionSimulation
    """
    rng = np.random.default_rng(seed)
    truth = np.pad(TRUE_COEFFICIENTS, (0, MAX_FEATURE_COUNT - len(TRUE_COEFFICIENTS)))
    X = rng.standard_normal((3, ROW_COUNT, MAX_FEATURE_COUNT))
    y = X @ truth + rng.standard_normal((3, ROW_COUNT))
    feature_counts = np.arange(len(TRUE_COEFFICIENTS), MAX_FEATURE_COUNT + 1)
    grid, lambdas = np.geomspace(*LAMBDA_RANGE, lambda_count), np.zeros(len(feature_counts))
    ols, lasso = np.zeros((2, len(feature_counts), 1 + MAX_FEATURE_COUNT))
    for index, count in enumerate(feature_counts):
        columns = X[0, :, :count]
        design = np.c_[np.ones(ROW_COUNT), columns]
        ols[index, : 1 + count] = np.linalg.lstsq(design, y[0])[0] if count < ROW_COUNT else np.nan
        path = create_fastest_solver(Problem(columns, y[0]), 1.0).fit_path(grid)
        best = path.errors(X[1, :, :count], y[1]).argmin()
        lasso[index, : 1 + count] = np.r_[path.intercepts[best], path.coefficients[best]]
        lambdas[index] = grid[best]
    return HighDimensionSimulation(truth, X, y, feature_counts, ols, lasso, lambdas)
