"""Seeded synthetic datasets with known true coefficients."""

from dataclasses import dataclass

import numpy as np

from .fits import Array
from .paths import elastic_net_path
from .scaling import standard_scaling


@dataclass(frozen=True, eq=False)
class SyntheticDataset:
    """A dataset with y = X @ truth + noise.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    y : ndarray of shape (n_rows,)
    truth : ndarray of shape (n_features,)
        The true coefficients.
    """

    X: Array
    y: Array
    truth: Array


@dataclass(frozen=True, eq=False)
class TwinDataset(SyntheticDataset):
    """A dataset of two nearly identical features, with fits to its standardized bootstrap resamples.

    Attributes
    ----------
    lam, l1_ratio : float
        Both models' λ, and the elastic net's L1 ratio.
    lasso, elastic_net : ndarray of shape (n_resamples, 2)
        The coefficients.
    """

    lam: float
    l1_ratio: float
    lasso: Array
    elastic_net: Array

    @property
    def correlation(self) -> float:
        """The correlation of the two features."""
        return float(np.asarray(np.corrcoef(self.X[:, :2].T))[0, 1])


def toy(seed: int = 0) -> SyntheticDataset:
    """Generate 120 × 12 standard normal features, with coefficients 3, −2, 1.5, −1 and eight zeros.

    Parameters
    ----------
    seed : int, default=0

    Returns
    -------
    SyntheticDataset
        The noise has standard deviation 1.
    """
    truth = np.zeros(12)
    truth[:4] = 3, -2, 1.5, -1
    return _generate_dataset(120, truth, 1.0, seed)


def wide(seed: int = 3) -> SyntheticDataset:
    """Generate 100 × 500 standard normal features, with ten non-zero coefficients at every 50th index.

    Parameters
    ----------
    seed : int, default=3
        With the default, 60 training rows suffice for the lasso to select all ten.

    Returns
    -------
    SyntheticDataset
        The noise has standard deviation 0.5.
    """
    truth = np.zeros(500)
    truth[24::50] = 3, -2.5, 2, -1.5, 1.2, -1, 0.8, -0.6, 0.5, -0.4
    return _generate_dataset(100, truth, 0.5, seed)


def grouped(seed: int = 4) -> SyntheticDataset:
    """Generate 200 × 10 features: two groups of three near-duplicates (coefficients 2, −1), and four zeros.

    Parameters
    ----------
    seed : int, default=4
        With the default, all six are in the lasso's support at the smallest λ, so each exit is visible.

    Returns
    -------
    SyntheticDataset
        The noise has standard deviation 2.
    """
    rng = np.random.default_rng(seed)
    X, truth = rng.standard_normal((200, 10)), np.repeat([2.0, -1.0, 0.0], [3, 3, 4])
    X[:, :6] = rng.standard_normal((200, 2)).repeat(3, axis=1) + 0.15 * X[:, :6]
    return SyntheticDataset(X, X @ truth + 2 * rng.standard_normal(200), truth)


def _generate_dataset(row_count: int, truth: Array, noise_sd: float, seed: int) -> SyntheticDataset:
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((row_count, len(truth)))
    return SyntheticDataset(X, X @ truth + noise_sd * rng.standard_normal(row_count), truth)


def twins(resamples: int = 30, lam: float = 0.3, l1_ratio: float = 0.5, seed: int = 0) -> TwinDataset:
    """Generate 80 rows of two nearly identical features with equal coefficients, and fit resamples.

    Parameters
    ----------
    resamples : int, default=30
        The number of bootstrap resamples.
    lam : float, default=0.3
        The λ of both the lasso and the elastic net.
    l1_ratio : float, default=0.5
        The elastic net's L1 ratio.
    seed : int, default=0

    Returns
    -------
    TwinDataset
    """
    rng = np.random.default_rng(seed)
    row_count, truth = 80, np.array([1.5, 1.5])
    # An orthonormal basis makes the features tie on the full dataset, so only resampling breaks the tie.
    samples = rng.standard_normal((row_count, 3))
    common, difference, noise = np.linalg.qr(samples - samples.mean(axis=0)).Q.T * np.sqrt(row_count)
    X = np.column_stack([common + 0.01 * difference, common - 0.01 * difference])
    y = X @ truth + noise
    lasso, elastic_net = np.empty((2, resamples, 2))
    for index, rows in enumerate(rng.integers(row_count, size=(resamples, row_count))):
        scaled_X = standard_scaling(X[rows]).apply(X[rows])
        for coefficients, ratio in (lasso, 1.0), (elastic_net, l1_ratio):
            coefficients[index] = elastic_net_path(scaled_X, y[rows], np.array([lam]), ratio).coefficients[0]
    return TwinDataset(X, y, truth, lam, l1_ratio, lasso, elastic_net)
