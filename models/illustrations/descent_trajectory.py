"""The iterates of the textbook coordinate descent on two features, and the objective's contours."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..fits import Array
from ..paths import lasso_path
from ..textbook import coordinate_updates
from .geometry import Pair

BISECTION_STEPS = 24


@dataclass(frozen=True)
class DescentTrajectory:
    """One run of coordinate descent on the lasso objective of two features.

    Attributes
    ----------
    pair : Pair
        The loss.
    lam : float
        The penalty λ.
    points : ndarray of shape (2 * sweep_count + 1, 2)
        The origin, then the coefficients after each coordinate update.
    converged : bool
        Whether the last sweep met the tolerance.
    optimum : ndarray of shape (2,)
        The exact minimizer.
    """

    pair: Pair
    lam: float
    points: Array
    converged: bool
    optimum: Array

    @property
    def sweep_count(self) -> int:
        """The number of passes over both coordinates."""
        return len(self.points) // 2

    def compute_objective(self, w: Array) -> Array:
        """Return RSS/(2n) + λ‖w‖₁ for `w` of shape (..., 2)."""
        return np.asarray(self.pair.loss(w) + self.lam * np.abs(w).sum(axis=-1))

    def compute_suboptimality(self, w: Array) -> Array:
        """Return the objective minus its minimum, for `w` of shape (..., 2)."""
        # Expanding about the optimum avoids cancellation.
        offset, hessian = w - self.optimum, self.pair.hessian
        gradient = hessian @ (self.optimum - self.pair.ols.coefficients)
        linear_term = offset @ gradient + self.lam * (np.abs(w) - np.abs(self.optimum)).sum(axis=-1)
        return np.asarray(linear_term + np.sum(offset @ hessian * offset, axis=-1) / 2)

    def compute_contours(self, levels: Array, point_count: int = 361) -> Array:
        """Compute level curves of the suboptimality.

        Parameters
        ----------
        levels : ndarray of shape (n_levels,)
            Ascending values of `compute_suboptimality`.
        point_count : int, default=361

        Returns
        -------
        ndarray of shape (n_levels, point_count, 2)
        """
        # The suboptimality is at least its quadratic term, so that term's ellipse encloses every contour.
        # Rays through the ellipse's points are densest where the contours' curvature is highest.
        pair = self.pair
        rays = pair.compute_level_curve(pair.min_loss + 2 * levels[-1], point_count) - pair.ols.coefficients
        low, high = np.zeros((len(levels), point_count, 1)), np.ones((len(levels), point_count, 1))
        for _ in range(BISECTION_STEPS):
            middle = (low + high) / 2
            is_above = (self.compute_suboptimality(self.optimum + middle * rays) > levels[:, None])[..., None]
            low, high = np.where(is_above, low, middle), np.where(is_above, middle, high)
        return np.asarray(self.optimum + high * rays)


def trace_coordinate_descent(
    X: Array, y: Array, lam: float, tolerance: float, max_sweeps: int
) -> DescentTrajectory:
    """Run the textbook coordinate descent from zero, and record every update.

    Parameters
    ----------
    X : ndarray of shape (n_rows, 2)
    y : ndarray of shape (n_rows,)
    lam : float
        The lasso's λ.
    tolerance : float
        The run stops after a sweep that changes each coefficient by less than this.
    max_sweeps : int

    Returns
    -------
    DescentTrajectory
    """
    points, converged = [np.zeros(2)], False
    for j, w in islice(coordinate_updates(X, y, lam), 2 * max_sweeps):
        points.append(w)
        if converged := bool(j == 1 and np.abs(w - points[-3]).max() < tolerance):
            break
    optimum = lasso_path(X, y, np.array([lam])).coefficients[0]
    return DescentTrajectory(Pair(X, y), lam, np.array(points), converged, optimum)
