"""Constrained least squares on two features.

The constraint region is the elastic net's, r‖w‖₁ + (1 − r)‖w‖₂²/2 ≤ t: a disc at r = 0 and a diamond at
r = 1. Its size is specified by the budget t or by its *reach*, the intercept of its boundary with an axis.
"""

from math import copysign, sqrt

import numpy as np

from ..errors import InputError
from ..fits import Array, Fit, Matrix
from ..solvers.lambda_ranges import find_threshold
from ..solvers.problem import Problem
from ..solvers.ridge import Ridge
from ..validation import validate_budget


def compute_penalty(w: Array, l1_ratio: float) -> Array:
    """Compute r‖w‖₁ + (1 − r)‖w‖₂²/2.

    Parameters
    ----------
    w : ndarray of shape (..., n_features)
    l1_ratio : float
        r, from 0 to 1.

    Returns
    -------
    ndarray of shape (...)
    """
    return np.asarray(l1_ratio * np.abs(w).sum(axis=-1) + (1 - l1_ratio) * np.square(w).sum(axis=-1) / 2)


def compute_region_budget(reach: float, l1_ratio: float) -> float:
    """Convert a region's reach to its budget.

    Parameters
    ----------
    reach : float
        The boundary intersects each axis at ±`reach`.
    l1_ratio : float
        r, from 0 to 1.

    Returns
    -------
    float
        The budget t.
    """
    return l1_ratio * reach + (1 - l1_ratio) * reach**2 / 2


def compute_region_reach(budget: float, l1_ratio: float) -> float:
    """Convert a region's budget to its reach; the inverse of `compute_region_budget`.

    Parameters
    ----------
    budget : float
    l1_ratio : float
        r, from 0 to 1.

    Returns
    -------
    float
        The reach, or 0 if `budget` is not positive.
    """
    return 2 * budget / (l1_ratio + sqrt(l1_ratio**2 + 2 * (1 - l1_ratio) * budget)) if budget > 0 else 0.0


def compute_l1_ratio_for_shape(sharpness: float, reach: float) -> float:
    """Compute the L1 ratio that gives a region a specified shape.

    The shape for a fixed L1 ratio depends on the region's size; the shape for a fixed `sharpness` does not.

    Parameters
    ----------
    sharpness : float
        The L1 term's fraction of the budget at a corner, from 0 to 1.
    reach : float
        The boundary intersects each axis at ±`reach`.

    Returns
    -------
    float
    """
    return sharpness * reach / (sharpness * reach + 2 * (1 - sharpness))


def region_outline(budget: float, l1_ratio: float, point_count: int = 361) -> Array:
    """Compute the boundary of the region r‖w‖₁ + (1 − r)‖w‖₂²/2 ≤ `budget`.

    Parameters
    ----------
    budget : float
    l1_ratio : float
        r, from 0 to 1.
    point_count : int, default=361
        A count of the form 4k + 1 includes the corners.

    Returns
    -------
    ndarray of shape (point_count, 2)
        A closed polygon.
    """
    return outline_reaching(compute_region_reach(budget, l1_ratio), l1_ratio, point_count)


def outline_reaching(reach: float, l1_ratio: float, point_count: int = 361) -> Array:
    """Compute the boundary of the region that intersects each axis at ±`reach`.

    Parameters
    ----------
    reach : float
    l1_ratio : float
        r, from 0 to 1.
    point_count : int, default=361
        A count of the form 4k + 1 includes the corners.

    Returns
    -------
    ndarray of shape (point_count, 2)
        A closed polygon.
    """
    return compute_boundary_points(_create_unit_circle(point_count), reach, l1_ratio)


def compute_boundary_points(directions: Array, reach: float, l1_ratio: float) -> Array:
    """Intersect rays from the origin with a region's boundary.

    Parameters
    ----------
    directions : ndarray of shape (..., n_features)
        Unit vectors.
    reach : float
        The boundary intersects each axis at ±`reach`.
    l1_ratio : float
        r, from 0 to 1.

    Returns
    -------
    ndarray of shape (..., n_features)
    """
    budget = compute_region_budget(reach, l1_ratio)
    if not budget:
        return np.zeros_like(directions)
    slope = l1_ratio * np.abs(directions).sum(axis=-1, keepdims=True)
    return np.asarray(directions * 2 * budget / (slope + np.sqrt(slope**2 + 2 * (1 - l1_ratio) * budget)))


class Pair:
    """The loss RSS/(2n) as a function of two coefficients, minimized over the intercept.

    Parameters
    ----------
    X : ndarray or sparse matrix of shape (n_rows, 2)
    y : ndarray of shape (n_rows,)

    Attributes
    ----------
    ols : Fit
        The unconstrained minimizer.
    min_loss : float
        The loss at `ols`.
    hessian : ndarray of shape (2, 2)

    Raises
    ------
    InputError
        If `X` does not have two columns.
    """

    def __init__(self, X: Matrix, y: Array) -> None:
        problem = self._problem = Problem(X, y)
        if problem.p != 2:
            raise InputError(f"X must have exactly two features, not {problem.p}.")
        features = np.arange(2)
        self.ols = Ridge(problem).ols
        self.hessian: Array = problem.gram.get_block(features, features) * np.outer(
            problem.scale, problem.scale
        )
        self._covariances = problem.correlations * problem.scale * problem.y_scale
        self.min_loss = float(np.mean((np.ravel(y) - self.ols.predict(problem.X)) ** 2) / 2)

    def loss(self, w: Array) -> Array:
        """Return the loss for coefficients `w` of shape (..., 2)."""
        return self.min_loss + self._compute_excess_loss(w)

    def _compute_excess_loss(self, w: Array) -> Array:
        offset = w - self.ols.coefficients
        return np.asarray(np.maximum(np.sum(offset @ self.hessian * offset, axis=-1) / 2, 0))

    def contour(self, w: Array, point_count: int = 361) -> Array:
        """Return the closed contour of the loss through the point `w`, of shape (point_count, 2)."""
        return self._compute_ellipse(float(self._compute_excess_loss(w)), point_count)

    def compute_level_curve(self, loss: float, point_count: int = 361) -> Array:
        """Return the closed contour on which the loss equals `loss`, of shape (point_count, 2)."""
        return self._compute_ellipse(max(loss - self.min_loss, 0), point_count)

    def _compute_ellipse(self, excess_loss: float, point_count: int) -> Array:
        scale = self._problem.scale
        eigenvalues, eigenvectors = np.linalg.eigh(self.hessian / np.outer(scale, scale))
        # A singular Hessian's contour is two parallel lines, which a very long ellipse approximates.
        radii = np.sqrt(2 * excess_loss / np.maximum(eigenvalues, 1e-10))
        # The eigenvectors' signs depend on the CPU. Applying them twice makes the point order deterministic.
        offsets = (_create_unit_circle(point_count) @ eigenvectors * radii) @ eigenvectors.T
        return np.asarray(self.ols.coefficients + offsets / scale)

    @property
    def corner(self) -> tuple[float, int]:
        """The largest L1 budget whose solution is a corner, and the index of the zero coefficient there."""
        active = int(np.abs(self._covariances).argmax())
        active_covariance, other_covariance = abs(self._covariances[active]), self._covariances[1 - active]
        active_slope = self.hessian[active, active]
        other_slope = self.hessian[0, 1] * np.sign(self._covariances[active])
        # Along the axis both gradients are linear. The other feature enters where their magnitudes are equal.
        budgets = [
            (active_covariance - sign * other_covariance) / (active_slope - sign * other_slope)
            for sign in (1, -1)
            if active_slope > sign * other_slope
        ]
        return float(min(budgets)), 1 - active

    def constrained(self, budget: float, l1_ratio: float) -> Fit:
        """Minimize the loss subject to r‖w‖₁ + (1 − r)‖w‖₂²/2 ≤ `budget`.

        Parameters
        ----------
        budget : float
        l1_ratio : float
            r, from 0 to 1.

        Returns
        -------
        Fit
            At a corner, one coefficient is exactly zero.

        Raises
        ------
        InputError
            If `budget` is negative or `l1_ratio` is out of range.
        """
        _validate_region(budget, l1_ratio)
        return self.reaching(compute_region_reach(budget, l1_ratio), l1_ratio)

    def reaching(self, reach: float, l1_ratio: float) -> Fit:
        """Minimize the loss over the region that intersects each axis at ±`reach`.

        Parameters
        ----------
        reach : float
        l1_ratio : float
            r, from 0 to 1.

        Returns
        -------
        Fit

        Raises
        ------
        InputError
            If `reach` is negative or `l1_ratio` is out of range.
        """
        _validate_region(reach, l1_ratio)
        if compute_penalty(self.ols.coefficients, l1_ratio) <= compute_region_budget(reach, l1_ratio):
            return self.ols
        w = self._minimize_on_boundary(reach, l1_ratio) if reach else np.zeros(2)
        return Fit(w, self._problem.y_mean - float(w @ self._problem.mean))

    def _minimize_on_boundary(self, reach: float, l1_ratio: float) -> Array:
        l2_ratio = 1 - l1_ratio
        for j in (0, 1):
            corner = np.zeros(2)
            corner[j] = copysign(reach, self._covariances[j])
            descent = self._covariances - self.hessian @ corner
            # A corner is optimal if the negative gradient lies in its normal cone.
            is_in_cone = abs(descent[1 - j]) * (l1_ratio + l2_ratio * reach) <= l1_ratio * abs(descent[j])
            if descent[j] * corner[j] > 0 and is_in_cone:
                return corner

        (h00, h01), (_, h11) = self.hessian.tolist()
        c0, c1 = self._covariances.tolist()

        def solve_second_coefficient(w0: float) -> float:
            """Return the unconstrained optimum of w1 for this `w0`, clipped to the region."""
            remaining_budget = (reach - abs(w0)) * (l1_ratio + l2_ratio * (reach + abs(w0)) / 2)
            bound = compute_region_reach(remaining_budget, l1_ratio)
            return float(min(max((c1 - h01 * w0) / h11, -bound), bound))

        def is_loss_increasing(w0: float) -> bool:
            """Return whether the loss minimized over w1, which is convex in `w0`, increases at `w0`."""
            w1 = solve_second_coefficient(w0)
            normal = copysign(l1_ratio, w0) + l2_ratio * w0, l1_ratio + l2_ratio * abs(w1)
            return bool(abs(c1 - h01 * w0 - h11 * w1) * normal[0] >= (c0 - h00 * w0 - h01 * w1) * normal[1])

        w0 = find_threshold(is_loss_increasing, -reach, reach)
        return np.array([w0, solve_second_coefficient(w0)])


def _validate_region(size: float, l1_ratio: float) -> None:
    validate_budget(size)
    if not 0 <= l1_ratio <= 1:
        raise InputError(f"l1_ratio must be from 0 to 1, not {l1_ratio:g}.")


def _create_unit_circle(point_count: int) -> Array:
    angles = np.linspace(0, 2 * np.pi, point_count)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    circle[np.abs(circle) < 1e-15] = 0
    return circle
