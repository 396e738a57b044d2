"""Loss functions: how a fit depends on the distribution of the target."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Array = NDArray[np.float64]


class Loss(Protocol):
    """The data term of an objective, as a function of the linear predictor η = Xw + b.

    Attributes
    ----------
    family : str
        The name of the target's distribution.
    symbol : str
        The summed deviance's symbol in an objective.
    negligible_fraction : float
        A held-out loss below this fraction of the target's variance leaves nothing to improve.
    """

    family: str
    symbol: str
    negligible_fraction: float

    def compute_deviances(self, y: Array, linear_predictor: Array) -> Array:
        """Return each row's loss."""

    def compute_mean(self, linear_predictor: Array) -> Array:
        """Return the predicted mean of the target. Half the loss has the gradient mean − y."""

    def compute_curvature(self, mean: Array) -> Array:
        """Return the second derivative of half the loss with respect to η, given the predicted `mean`."""

    def center_target(self, y: Array, y_mean: float) -> tuple[Array, float, float]:
        """Return y minus a shift that only moves the intercept, that shift, and η of the null model."""


class SquaredError:
    """The squared residual."""

    family, symbol, negligible_fraction = "gaussian", "RSS", 1e-12

    def compute_deviances(self, y: Array, linear_predictor: Array) -> Array:
        return np.square(linear_predictor - y)

    def compute_mean(self, linear_predictor: Array) -> Array:
        return linear_predictor

    def compute_curvature(self, mean: Array) -> Array:
        return np.ones_like(mean)

    def center_target(self, y: Array, y_mean: float) -> tuple[Array, float, float]:
        return y - y_mean, y_mean, 0.0


class BinomialDeviance:
    """−2[y log p + (1 − y) log(1 − p)], where y is 0 or 1 and η is the log-odds of p."""

    family, symbol, negligible_fraction = "binomial", "D", 0.01

    def compute_deviances(self, y: Array, linear_predictor: Array) -> Array:
        margin = (1 - 2 * y) * linear_predictor
        return np.asarray(2 * (np.maximum(margin, 0) + np.log1p(np.exp(-np.abs(margin)))))

    def compute_mean(self, linear_predictor: Array) -> Array:
        odds = np.exp(np.minimum(linear_predictor, 700))  # exp overflows above 709
        odds /= odds + 1
        return np.asarray(odds)

    def compute_curvature(self, mean: Array) -> Array:
        return mean * (1 - mean)

    def center_target(self, y: Array, y_mean: float) -> tuple[Array, float, float]:
        return y, 0.0, float(np.log(y_mean / (1 - y_mean)))


SQUARED_ERROR: Loss = SquaredError()
BINOMIAL_DEVIANCE: Loss = BinomialDeviance()


def get_loss(family: str) -> Loss:
    """Return the loss of `family`, "gaussian" or "binomial". Raises `InputError` for any other."""
    for loss in SQUARED_ERROR, BINOMIAL_DEVIANCE:
        if loss.family == family:
            return loss
    raise InputError(f"family must be 'gaussian' or 'binomial', got {family!r}.")
