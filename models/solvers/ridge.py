"""Ridge regression and least squares. One eigendecomposition serves every λ."""

from functools import cached_property

import numpy as np

from ..errors import InputError
from ..fits import Array, Fit, Matrix, Path, split_into_blocks
from ..sparse import is_sparse
from ..validation import validate_budget, validate_lambdas
from .active_set import create_convergence_error
from .lambda_ranges import find_threshold
from .linear_systems import solve_system
from .problem import TOLERANCE, Problem

EPSILON = float(np.finfo(float).eps)
MAX_SPARSE_DIMENSION = 10_000


def ols(X: Matrix, y: Array) -> Fit:
    """Minimise RSS, with an intercept.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)

    Returns
    -------
    Fit
        If the minimum is not unique, the fit with the smallest ‖w‖₂.
    """
    return Ridge(Problem(X, y)).ols


def exact_ridge(X: Matrix, y: Array) -> "Ridge":
    """Create a ridge solver that can be evaluated at any λ or L2 budget.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The features. They are not standardised.
    y : array-like of shape (n_rows,)

    Returns
    -------
    Ridge
    """
    return Ridge(Problem(X, y))


class Ridge:
    """Ridge regression on one `Problem`. Below, A is the centred X in the penalty's units."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._is_wide = problem.p > problem.n

    def fit_path(self, lambdas: Array) -> Path:
        """Return the fits at `lambdas`, which must be ascending."""
        problem = self.problem
        weights = self._compute_weights(lambdas)
        if lambdas[0] == 0:
            weights[lambdas == 0] = self.least_squares
        l2 = problem.compute_penalties(lambdas[:, None] / problem.n, 0.0)[1]
        is_optimal = (
            np.abs(problem.compute_negative_gradient(weights) - l2 * weights).max(axis=1) <= TOLERANCE
        )
        for index in np.flatnonzero(~is_optimal):
            weights[index] = self._solve_directly(lambdas[index], l2[index])
        return problem.to_path(lambdas, weights)

    def at(self, lam: float) -> Fit:
        """Return the fit at `lam`."""
        return self.fit_path(validate_lambdas(lam)).fit(0)

    def at_budget(self, budget: float) -> Fit:
        """Return the least-squares fit subject to ‖w‖₂ ≤ `budget`."""
        validate_budget(budget)
        problem = self.problem
        if budget >= np.linalg.norm(self.ols.coefficients):
            return self.ols
        if budget == 0:
            return Fit(np.zeros(problem.p), problem.y_mean)
        # ‖w‖₂ ≤ ‖Aᵀy‖/λ bounds the search.
        max_lambda = (
            problem.n * problem.y_scale * float(np.linalg.norm(problem.correlations * problem.units)) / budget
        )
        exponent = find_threshold(
            lambda e: bool(np.linalg.norm(self.at(max_lambda * 10**e).coefficients) <= budget), -60, 0
        )
        return self.at(max_lambda * 10**exponent)

    @property
    def eigenvalues(self) -> Array:
        """The non-zero eigenvalues of AᵀA, ascending."""
        return self._spectrum[0]

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        """Return Σ d/(d + λ) for each fit of `path`, over the eigenvalues d."""
        return np.asarray(np.sum(self.eigenvalues / (self.eigenvalues + path.lambdas[:, None]), axis=1))

    @property
    def ols(self) -> Fit:
        """The minimum-norm least-squares fit."""
        return self.problem.to_path(np.zeros(1), self.least_squares[None].copy()).fit(0)

    @cached_property
    def least_squares(self) -> Array:
        """The weights of the minimum-norm least-squares fit."""
        problem = self.problem
        values = self._spectrum[0]
        is_well_conditioned = len(values) == problem.max_rank > 0 and values[0] > 1e-5 * values[-1]
        is_too_large_to_densify = is_sparse(problem.X) and problem.n * problem.p > 2**24
        if not len(values) or is_well_conditioned or is_too_large_to_densify:
            return np.asarray(self._compute_weights(np.zeros(1))[0])
        # Forming AᵀA squares the condition number, which loses too much precision here; use the SVD.
        Z, target = problem.compute_unit_rows(slice(None)), problem.target
        if not self._is_wide:
            triangle = np.asarray(np.linalg.qr(np.column_stack([Z, target]), mode="r"))
            Z, target = triangle[:, :-1], triangle[:, -1]
        U, singular, Vt = np.linalg.svd(Z, full_matrices=False)
        # Centring a column with a large mean adds rounding error in proportion to that mean.
        noise = EPSILON * max(
            problem.n, problem.p, 4 * np.max(problem.varies * np.abs(problem.mean) / problem.scale)
        )
        rank = min(problem.max_rank, int(np.sum(singular > noise * singular[0])))
        coordinates = target @ U[:, :rank] / singular[:rank]
        if rank == problem.varies.sum():
            return np.asarray(coordinates @ Vt[:rank])
        # Every v with Vᵀv = coordinates fits equally well. Take the minimum norm in the penalty's units.
        order = np.argsort(-problem.units * problem.varies)[: problem.varies.sum()]
        Q, R = np.linalg.qr((Vt[:rank] * problem.units).T[order])
        weights = np.zeros(problem.p)
        weights[order] = Q @ np.linalg.solve(R.T, coordinates) * problem.units[order]
        return np.asarray(weights + (coordinates - Vt[:rank] @ weights) @ Vt[:rank])

    def compute_leave_one_out(self, lambdas: Array) -> tuple[Array, Array]:
        """Return the mean of the squared leave-one-out errors at each λ > 0, and its standard error.

        Leaving a row out divides its residual by 1 − h, where h is its leverage, so nothing is refitted.
        """
        problem, (values, vectors) = self.problem, self._spectrum
        n = problem.n
        shrinkage = lambdas / (values[:, None] + lambdas)  # the fraction removed from each direction
        if self._is_wide:
            projection = problem.target @ vectors
        else:
            to_left = problem.units[:, None] * vectors / np.sqrt(values)
            projection = n * problem.correlations @ to_left
        sums, squares = np.zeros(len(lambdas)), np.zeros(len(lambdas))
        for rows in split_into_blocks(n, max(len(values), len(lambdas))):
            U = vectors[rows] if self._is_wide else problem.compute_unit_rows(rows) @ to_left
            residuals, leverages = U @ (shrinkage * projection[:, None]), np.square(U)
            leverage_complement = leverages @ shrinkage
            if len(values) < n - 1:  # least squares has non-zero residuals
                residuals += (problem.target[rows] - U @ projection)[:, None]
                leverage_complement += np.maximum(1 - 1 / n - leverages.sum(axis=1), 0)[:, None]
            errors = np.square(residuals / leverage_complement)
            sums += errors.sum(axis=0)
            squares += np.einsum("ij,ij->j", errors, errors)
        variance = np.maximum(squares - sums**2 / n, 0) / (n - 1)
        return sums / n * problem.y_scale**2, np.sqrt(variance / n) * problem.y_scale**2

    @cached_property
    def _spectrum(self) -> tuple[Array, Array]:
        """The non-zero eigenvalues, ascending, and eigenvectors of the smaller of AᵀA and AAᵀ."""
        problem, units = self.problem, self.problem.units
        if is_sparse(problem.X) and min(problem.n, problem.p) > MAX_SPARSE_DIMENSION:
            raise InputError(
                f"Ridge and least squares on a sparse X need at most {MAX_SPARSE_DIMENSION:,} rows or "
                f"features, got shape ({problem.n:,}, {problem.p:,}). Reduce either dimension."
            )
        if not self._is_wide:
            all_features = np.arange(problem.p)
            gram = problem.gram.get_block(all_features, all_features) * problem.n * np.outer(units, units)
        elif is_sparse(problem.X):
            S = problem.Z.rescale(np.zeros(problem.p), 1 / units).matrix
            gram = (S @ S.T).toarray()
            gram -= gram.mean(axis=0)
            gram -= gram.mean(axis=1)[:, None]
        else:
            A = problem.Z * units
            gram = A @ A.T
        values, vectors = np.linalg.eigh(gram)
        rank = min(problem.max_rank, int(np.sum(values > 8 * EPSILON * len(values) * values[-1])))
        return values[len(values) - rank :], vectors[:, len(values) - rank :]

    def _compute_weights(self, lambdas: Array) -> Array:
        problem, (values, vectors) = self.problem, self._spectrum
        inverse = 1 / (values + lambdas[:, None])
        if self._is_wide:  # w = Aᵀ(AAᵀ + λI)⁻¹y
            duals = (problem.target @ vectors * inverse) @ vectors.T
            return np.asarray(duals @ problem.Z * problem.units**2)
        moments = problem.n * problem.correlations * problem.units  # w = (AᵀA + λI)⁻¹Aᵀy
        return np.asarray((moments @ vectors * inverse) @ vectors.T * problem.units)

    def _solve_directly(self, lam: float, l2: Array) -> Array:
        """Newton's method on the unit columns, for when unequal scales make small eigenvalues inaccurate."""
        problem = self.problem
        if problem.p > max(problem.n, MAX_SPARSE_DIMENSION) and l2.min() <= 1e-6:
            raise create_convergence_error(lam)  # it would need a features × features system
        weights, all_features = np.zeros(problem.p), np.arange(problem.p)
        for _ in range(20):
            residual = problem.compute_negative_gradient(weights) - l2 * weights
            if np.abs(residual).max() <= TOLERANCE:
                return weights
            weights += solve_system(problem.gram, all_features, l2, residual)
        raise create_convergence_error(lam)
