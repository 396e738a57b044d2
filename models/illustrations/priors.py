"""Ridge and the lasso as posterior modes of one coefficient.

With noise variance σ² and a standardized feature, the likelihood is Gaussian with mean z, the OLS
coefficient, and variance s² = σ²/n. A Laplace prior of scale b gives the lasso at λ = s²/b, and a Gaussian
prior of variance τ² gives ridge at λ = σ²/τ².
"""

from dataclasses import dataclass

import numpy as np

from ..data_split import Rows
from ..fits import Array
from ..solvers.problem import Problem
from ..textbook import soft_threshold

TARGET_T_STATISTIC = 2.0  # visibly non-zero, yet small enough for a prior to move the mode
T_STATISTIC_TOLERANCE = 0.6
MIN_ROW_COUNT = 6
THRESHOLD_FACTOR = 1.1  # the lasso's λ as a multiple of |z|


@dataclass(frozen=True)
class PriorExample:
    """A univariate regression under a Laplace prior (`norm_order` 1) or a Gaussian prior (`norm_order` 2).

    Attributes
    ----------
    feature : int
        The feature's index.
    row_count : int
        The number of leading training rows that were fitted.
    ols_coefficient, standard_error : float
        The OLS estimate z and its standard error, in the target's units.
    """

    feature: int
    row_count: int
    ols_coefficient: float
    standard_error: float

    def compute_lambda(self, norm_order: int) -> float:
        """Return λ for `norm_order`: just above |z| for 1, and that of a prior of equal variance for 2."""
        lam = THRESHOLD_FACTOR * abs(self.ols_coefficient)
        return lam if norm_order == 1 else self.row_count * (lam / self.standard_error) ** 2 / 2

    def compute_mode(self, norm_order: int) -> float:
        """Return the posterior mode: the lasso's coefficient for `norm_order` 1, and ridge's for 2."""
        lam = self.compute_lambda(norm_order)
        if norm_order == 1:
            return float(soft_threshold(self.ols_coefficient, lam))
        return self.ols_coefficient * self.row_count / (self.row_count + lam)

    def compute_densities(self, norm_order: int, w: Array) -> tuple[Array, Array, Array]:
        """Evaluate the densities on a grid.

        Parameters
        ----------
        norm_order : {1, 2}
        w : ndarray of shape (n_points,)
            Ascending coefficient values.

        Returns
        -------
        prior, likelihood, posterior : ndarray of shape (n_points,)
            Each integrates to 1 over `w`.
        """
        lam, variance = self.compute_lambda(norm_order), self.standard_error**2
        penalty = lam * np.abs(w) if norm_order == 1 else lam * w**2 / (2 * self.row_count)
        loss = (w - self.ols_coefficient) ** 2 / 2
        densities = [np.exp(-(cost - cost.min()) / variance) for cost in (penalty, loss, penalty + loss)]
        prior, likelihood, posterior = (density / np.trapezoid(density, w) for density in densities)
        return prior, likelihood, posterior


def select_prior_example(train: Rows) -> PriorExample:
    """Select the feature whose univariate |t| statistic is nearest 2.

    A prior has no visible effect at a much larger |t|, so the rows are halved until a feature is near 2.

    Parameters
    ----------
    train : Rows
        The training rows.

    Returns
    -------
    PriorExample
    """
    candidates: list[tuple[float, PriorExample]] = []
    row_count = len(train)
    while not candidates or (candidates[-1][0] > T_STATISTIC_TOLERANCE and row_count >= MIN_ROW_COUNT):
        problem = Problem(train.X[:row_count], train.y[:row_count])
        r, scale = problem.correlations, problem.y_scale
        standard_errors = np.sqrt(np.maximum(1 - r**2, 1e-12) / max(row_count - 2, 1))
        distances = np.where(r != 0, np.abs(np.abs(r) / standard_errors - TARGET_T_STATISTIC), np.inf)
        j = int(distances.argmin())
        example = PriorExample(j, row_count, float(r[j] * scale), float(standard_errors[j] * scale))
        candidates.append((float(distances[j]), example))
        row_count //= 2
    return min(candidates, key=lambda candidate: candidate[0])[1]
