"""The rows that estimators are fitted to, with the factorisations that they share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .errors import InputError, UnavailableError
from .fits import Array, Fit, Indices, Matrix, Path
from .losses import BINOMIAL_DEVIANCE, SQUARED_ERROR, Loss, get_loss
from .solvers.glm_problem import GlmProblem
from .solvers.problem import Problem
from .solvers.ridge import Ridge
from .sparse import is_sparse, to_dense
from .validation import require_both_classes, validate_data, validate_weights

MAX_DENSIFIED_WEIGHTED_CELLS = 2**26


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The training rows of a study or of one fold.

    Attributes
    ----------
    X : ndarray or ShiftedSparse of shape (n_rows, n_features)
    y : ndarray of shape (n_rows,)
    standardize : bool
        Whether a penalty applies to the coefficients of the columns as standardised on these rows.
        Fits are in the units of `X` either way.
    loss : Loss
    sample_weight : ndarray of shape (n_rows,) or None
        Only their ratios matter.
    penalty_factor : ndarray of shape (n_features,) or None
        Multiplies each feature's penalty.
    """

    X: Matrix
    y: Array
    standardize: bool = False
    loss: Loss = SQUARED_ERROR
    sample_weight: Array | None = None
    penalty_factor: Array | None = None

    @classmethod
    def from_arrays(
        cls, X: Any, y: Any, family: str, sample_weight: Any, penalty_factor: Any
    ) -> "TrainingData":
        """Validate and convert the arguments of a public path function. Raises `InputError`."""
        (X, y), loss = validate_data(X, y), get_loss(family)
        weights = validate_weights(sample_weight, "sample_weight", len(y))
        factors = validate_weights(penalty_factor, "penalty_factor", X.shape[1])
        if loss is BINOMIAL_DEVIANCE:
            if not np.isin(y, (0, 1)).all():
                raise InputError(
                    f"family='binomial' needs a y of 0 and 1, got {y[~np.isin(y, (0, 1))][0]:g}."
                )
            require_both_classes(y, weights, "The rows")
        return cls(X, y, False, loss, weights, factors)

    def select_rows(self, rows: Indices) -> "TrainingData":
        """Return the data with only the rows at the indices `rows`."""
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], sample_weight=weights)

    def select_features(self, features: Indices) -> "TrainingData":
        """Return the data with only the columns at the indices `features`."""
        factors = None if self.penalty_factor is None else self.penalty_factor[features]
        return replace(self, X=self.X[:, features], penalty_factor=factors)

    @property
    def is_least_squares(self) -> bool:
        """Whether the solvers of `problem` apply. Otherwise paths are fitted to `glm_problem`."""
        is_weighted_sparse = self.sample_weight is not None and is_sparse(self.X)
        return self.loss is SQUARED_ERROR and self.penalty_factor is None and not is_weighted_sparse

    @property
    def objective(self) -> Problem | GlmProblem:
        """The problem that paths are fitted to."""
        return self.problem if self.is_least_squares else self.glm_problem

    @cached_property
    def glm_problem(self) -> GlmProblem:
        """The centred and scaled problem for `loss`, with the sample weights and penalty factors."""
        return GlmProblem(
            self.X, self.y, self.loss, self.standardize, self.sample_weight, self.penalty_factor
        )

    @cached_property
    def problem(self) -> Problem:
        """The centred and scaled least-squares problem, with the sample weights but no penalty factors."""
        if self.sample_weight is None:
            return Problem(self.X, self.y, self.standardize)
        if is_sparse(self.X) and np.prod(self.X.shape) > MAX_DENSIFIED_WEIGHTED_CELLS:
            raise UnavailableError(
                f"Weighted least squares supports a sparse X of up to {MAX_DENSIFIED_WEIGHTED_CELLS:,} cells."
            )
        X, y = (_absorb_weights(values, self.sample_weight) for values in (to_dense(self.X), self.y[:, None]))
        return Problem(X, y, self.standardize)

    @cached_property
    def ridge_solver(self) -> Ridge:
        """The eigendecomposition that ridge and least squares share."""
        return Ridge(self.problem)

    @cached_property
    def unpenalized_fit(self) -> Fit:
        """The fit with no penalty. Raises `UnavailableError` if the classes are separable."""
        if self.loss is SQUARED_ERROR:
            return self.ridge_solver.ols
        problem = self.glm_problem
        features = np.flatnonzero(problem.varies)
        # With as many features as rows, a hyperplane separates any labelling of distinct rows.
        weights = problem.fit_unpenalized(features) if len(features) < problem.n else None
        if weights is None:
            raise UnavailableError(
                "The classes are separable on the training rows, so there is no unpenalised fit."
            )
        path: Path = problem.to_path(np.zeros(1), weights[None])
        return path.fit(0)


def _absorb_weights(values: Array, sample_weight: Array) -> Array:
    """Return unweighted rows that have the weighted means and covariances of `values`.

    The centred rows are multiplied by √w, and then reflected so that √w maps to the vector of ones.
    """
    origin, root = values[sample_weight.argmax()], np.sqrt(sample_weight / sample_weight.mean())
    result = values - origin  # keeps a constant column exactly constant
    offset = np.average(result, axis=0, weights=sample_weight)
    result -= offset
    result *= root[:, None]
    normal = root + 1
    result -= np.outer(normal, 2 * (normal @ result) / (normal @ normal))
    result += origin + offset
    return np.asarray(result)
