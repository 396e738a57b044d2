"""Fitted linear models, singly or along a path, and their scores."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .events import Event, find_sign_changes, find_support_changes
from .losses import SQUARED_ERROR, Loss

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Matrix: TypeAlias = Any  # (n_rows, n_features): an ndarray, a SciPy sparse matrix or a `ShiftedSparse`


@dataclass(frozen=True, eq=False)
class Fit:
    """One linear model.

    Attributes
    ----------
    coefficients : ndarray of shape (n_features,)
    intercept : float
    loss : Loss
        The loss that it was fitted with.
    """

    coefficients: Array
    intercept: float
    loss: Loss = field(default=SQUARED_ERROR, repr=False)

    def predict(self, X: Matrix) -> Array:
        """Return Xw + b for each row of `X`: the prediction, or for two classes the log-odds."""
        return np.asarray(X @ self.coefficients + self.intercept)

    def predict_mean(self, X: Matrix) -> Array:
        """Like `predict`, but for two classes return the probability of the positive one."""
        return self.loss.compute_mean(self.predict(X))

    def to_path(self) -> "Path":
        """Return a path that has only this fit, at λ = 0."""
        return Path(np.zeros(1), self.coefficients[None], np.array([self.intercept]), loss=self.loss)


@dataclass(frozen=True, eq=False)
class Path:
    """A linear model for each value of a parameter.

    Attributes
    ----------
    lambdas : ndarray of shape (n_fits,)
        The ascending parameter values: λ, or a number of features or components.
    coefficients : ndarray of shape (n_fits, n_features)
    intercepts : ndarray of shape (n_fits,)
    locate_event : callable, optional
        Maps an event and the λ of the fits on either side of it to the event's exact λ.
    loss : Loss
        The loss that it was fitted with.
    """

    lambdas: Array
    coefficients: Array
    intercepts: Array
    locate_event: Callable[[Event, float, float], float] | None = field(default=None, repr=False)
    loss: Loss = field(default=SQUARED_ERROR, repr=False)

    @property
    def counts(self) -> Indices:
        """The number of non-zero coefficients in each fit."""
        return np.asarray(np.count_nonzero(self.coefficients, axis=1))

    @cached_property
    def events(self) -> list[Event]:
        """Where features leave and enter the support, in ascending order of λ."""
        events = find_support_changes(self.coefficients)
        if self.locate_event is None:
            return events
        lambdas = self.lambdas.tolist()
        located = [
            replace(event, lam=self.locate_event(event, lambdas[event.fit - 1], lambdas[event.fit]))
            for event in events
        ]
        return sorted(located, key=lambda event: (event.fit, event.lam))

    @cached_property
    def crossings(self) -> list[Event]:
        """Where coefficients change sign between consecutive fits."""
        return find_sign_changes(self.lambdas, self.coefficients)

    def norms(self, order: int) -> Array:
        """Return each fit's L1 norm if `order` is 1, or its L2 norm if it is 2."""
        return np.asarray(np.linalg.norm(self.coefficients, order, axis=1))

    def fit(self, index: int) -> Fit:
        """Return the fit at `lambdas[index]`."""
        return Fit(self.coefficients[index], float(self.intercepts[index]), self.loss)

    def predict(self, X: Matrix) -> Array:
        """Return the predictions, or for two classes the log-odds, for `X`, of shape (n_fits, n_rows)."""
        return np.asarray(X @ self.coefficients.T + self.intercepts).T

    def predict_mean(self, X: Matrix) -> Array:
        """Like `predict`, but for two classes return the probabilities of the positive one."""
        return self.loss.compute_mean(self.predict(X))

    def errors(self, X: Matrix, y: Array) -> Array:
        """Compute each fit's mean squared error, or for two classes its mean deviance.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : ndarray of shape (n_rows,)

        Returns
        -------
        ndarray of shape (n_fits,)
        """
        total = np.zeros(len(self.lambdas))
        for rows in split_into_blocks(len(y), len(self.lambdas)):
            if self.loss is SQUARED_ERROR:  # the same sum, without storing the squares
                residuals = self.predict(X[rows]) - y[rows]
                total += np.einsum("ij,ij->i", residuals, residuals)
            else:
                total += self.loss.compute_deviances(y[rows], self.predict(X[rows])).sum(axis=1)
        return np.asarray(total / len(y))


def split_into_blocks(row_count: int, column_count: int) -> list[slice]:
    """Return slices of the rows of a `row_count` × `column_count` array that each fit in the CPU cache."""
    step = max(2**17 // column_count, 2048)
    return [slice(start, min(start + step, row_count)) for start in range(0, row_count, step)]


def compute_mse(y: Array, predicted: Array) -> float:
    """Return the mean squared error of `predicted` against `y`, both of shape (n_rows,)."""
    return float(np.mean((y - predicted) ** 2))


def compute_r2(y: Array, predicted: Array) -> float:
    """Return R² = 1 − RSS/TSS. As in scikit-learn, a constant `y` scores 1 if matched, else 0."""
    error = compute_mse(y, predicted)
    return 1 - error / float(np.var(y)) if np.ptp(y) else float(error == 0)
