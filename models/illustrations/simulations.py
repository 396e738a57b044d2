"""Two seeded simulations of ridge with a known true model."""

from dataclasses import dataclass

import numpy as np

from ..fits import Array, Path
from ..scaling import Scaling, standard_scaling
from ..solvers.ridge import exact_ridge
from .geometry import outline_reaching

DEGREE, TRAINING_POINT_COUNT, HELD_OUT_POINT_COUNT, CURVE_NOISE_SD = 12, 13, 1000, 0.3
ROW_COUNT, CORRELATION, TRUE_COEFFICIENTS, NOISE_SD = 30, 0.7, (1.6, 1.2), 3.5


@dataclass(frozen=True, eq=False)
class PolynomialSimulation:
    """Ridge on the standardized powers of x, fitted to noisy samples of sin(πx).

    Attributes
    ----------
    x, y, validation_x, validation_y, test_x, test_y : ndarray of shape (n_points,)
        The training, validation and test samples.
    scaling : Scaling
        The standardization of the powers of `x`.
    path : Path
    """

    x: Array
    y: Array
    validation_x: Array
    validation_y: Array
    test_x: Array
    test_y: Array
    scaling: Scaling
    path: Path

    @property
    def degree(self) -> int:
        """The polynomial's degree."""
        return int(self.path.coefficients.shape[1])

    @staticmethod
    def evaluate_true_function(x: Array) -> Array:
        """Return sin(πx)."""
        return np.sin(np.pi * x)

    def predict(self, x: Array) -> Array:
        """Return each fit's predictions at `x`, of shape (n_fits, n_points)."""
        return self.path.predict(self.scaling.apply(_compute_powers(x)))

    def compute_rmse(self, x: Array, y: Array) -> Array:
        """Return each fit's root mean squared error on the samples (`x`, `y`), of shape (n_fits,)."""
        return np.sqrt(self.path.errors(self.scaling.apply(_compute_powers(x)), y))


def _compute_powers(x: Array) -> Array:
    return np.asarray(x[:, None] ** np.arange(1, DEGREE + 1))


def simulate_polynomial_fits(fit_count: int = 50, seed: int = 0) -> PolynomialSimulation:
    """Fit a degree-12 polynomial by ridge to 13 noisy samples of sin(πx) on [−1, 1].

    Parameters
    ----------
    fit_count : int, default=50
        The size of the λ grid, which runs from nearly least squares to a nearly constant fit.
    seed : int, default=0

    Returns
    -------
    PolynomialSimulation
    """
    rng = np.random.default_rng(seed)

    def sample_targets(x: Array) -> Array:
        return PolynomialSimulation.evaluate_true_function(x) + CURVE_NOISE_SD * rng.standard_normal(len(x))

    x, test_x = np.linspace(-1, 1, TRAINING_POINT_COUNT), rng.uniform(-1, 1, HELD_OUT_POINT_COUNT)
    y, test_y = sample_targets(x), sample_targets(test_x)
    validation_x = rng.uniform(-1, 1, HELD_OUT_POINT_COUNT)
    validation_y = sample_targets(validation_x)
    scaling = standard_scaling(_compute_powers(x))
    ridge = exact_ridge(scaling.apply(_compute_powers(x)), y)
    lambdas = np.geomspace(ridge.eigenvalues[0] / 10, ridge.eigenvalues[-1] * 8, fit_count)
    return PolynomialSimulation(
        x, y, validation_x, validation_y, test_x, test_y, scaling, ridge.fit_path(lambdas)
    )


@dataclass(frozen=True, eq=False)
class BiasVarianceSimulation:
    """Ridge on a fixed `X`, for many draws of y = X @ truth + noise.

    Attributes
    ----------
    X : ndarray of shape (n_rows, 2)
    truth : ndarray of shape (2,)
        The true coefficients.
    noise_sd : float
    lambdas : ndarray of shape (n_fits,)
    targets : ndarray of shape (n_draws, n_rows)
    coefficients : ndarray of shape (n_fits, n_draws, 2)
    means : ndarray of shape (n_fits, 2)
        The exact expectation of the coefficients.
    covariances : ndarray of shape (n_fits, 2, 2)
        Their exact covariance.
    """

    X: Array
    truth: Array
    noise_sd: float
    lambdas: Array
    targets: Array
    coefficients: Array
    means: Array
    covariances: Array

    @property
    def variance(self) -> Array:
        """The expected squared distance of the coefficients from their mean, for each λ."""
        return np.asarray(np.trace(self.covariances, axis1=1, axis2=2))

    @property
    def squared_bias(self) -> Array:
        """The squared distance of `means` from `truth`, for each λ."""
        return np.asarray(np.square(self.means - self.truth).sum(axis=1))

    @property
    def mean_squared_error(self) -> Array:
        """The expected squared distance of the coefficients from `truth`, for each λ."""
        return self.squared_bias + self.variance

    def compute_ellipse(self, fit_index: int, probability: float) -> Array:
        """Return the ellipse, of shape (73, 2), that contains fit `fit_index` with this `probability`."""
        radius = np.sqrt(-2 * np.log(1 - probability))  # from the χ² quantile, 2 degrees of freedom
        circle = outline_reaching(radius, 0, 73)
        return np.asarray(self.means[fit_index] + circle @ np.linalg.cholesky(self.covariances[fit_index]).T)


def simulate_bias_variance(
    draw_count: int = 150, fit_count: int = 50, seed: int = 0
) -> BiasVarianceSimulation:
    """Fit ridge to two correlated, standardized features, with independent noise in each draw.

    Ridge is linear in y: w = Sy, with S = (XᵀX + λI)⁻¹Xᵀ. Its mean is SX·truth and its covariance σ²SSᵀ.

    Parameters
    ----------
    draw_count : int, default=150
    fit_count : int, default=50
        The size of the λ grid.
    seed : int, default=0

    Returns
    -------
    BiasVarianceSimulation
    """
    rng, truth = np.random.default_rng(seed), np.array(TRUE_COEFFICIENTS)
    # An orthonormal basis makes the correlation exact, so the bias and variance do not depend on the seed.
    samples = rng.standard_normal((ROW_COUNT, 2))
    first, second = np.linalg.qr(samples - samples.mean(axis=0)).Q.T * np.sqrt(ROW_COUNT)
    X = np.column_stack([first, CORRELATION * first + np.sqrt(1 - CORRELATION**2) * second])
    targets = X @ truth + NOISE_SD * rng.standard_normal((draw_count, ROW_COUNT))
    lambdas = np.geomspace(ROW_COUNT / 100, ROW_COUNT * 10, fit_count)
    S = np.linalg.inv(X.T @ X + lambdas[:, None, None] * np.eye(2)) @ X.T
    means, covariances = S @ X @ truth, NOISE_SD**2 * S @ S.mT
    return BiasVarianceSimulation(X, truth, NOISE_SD, lambdas, targets, targets @ S.mT, means, covariances)
