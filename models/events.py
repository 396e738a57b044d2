"""The points of a path at which a coefficient becomes zero or non-zero, or changes sign."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Event:
    """A change in one coefficient as the path's parameter rises.

    Attributes
    ----------
    feature : int
        The feature's index.
    kind : {"leaves", "enters", "crosses"}
        The coefficient becomes zero, becomes non-zero, or changes sign.
    fit : int
        The index of the first fit after the change.
    lam : float or None
        The λ of the change, if it is known.
    """

    feature: int
    kind: str
    fit: int
    lam: float | None = None

    def to_json(self, feature_names: Sequence[str]) -> dict[str, str | float]:
        """Return the event as a JSON object, naming its feature from `feature_names`."""
        fields: dict[str, str | float] = {
            "feature": feature_names[self.feature],
            "kind": self.kind,
            "fit": self.fit,
        }
        return fields if self.lam is None else fields | {"lambda": self.lam}


def find_support_changes(coefficients: NDArray[np.float64]) -> list[Event]:
    """Return an event for each change of support between consecutive rows of `coefficients`."""
    is_nonzero = coefficients != 0
    return [
        Event(feature, "leaves" if is_nonzero[before, feature] else "enters", before + 1)
        for before, feature in np.argwhere(is_nonzero[1:] != is_nonzero[:-1]).tolist()
    ]


def find_sign_changes(lambdas: NDArray[np.float64], coefficients: NDArray[np.float64]) -> list[Event]:
    """Return an event for each sign change between consecutive fits, with λ interpolated on a log scale."""
    signs = np.sign(coefficients)
    fits, features = np.nonzero(signs[:-1] * signs[1:] < 0)
    before, after = coefficients[fits, features], coefficients[fits + 1, features]
    fractions = before / (before - after)
    crossing_lambdas = lambdas[fits] ** (1 - fractions) * lambdas[fits + 1] ** fractions
    return [
        Event(feature, "crosses", fit + 1, lam)
        for feature, fit, lam in zip(features.tolist(), fits.tolist(), crossing_lambdas.tolist(), strict=True)
    ]
