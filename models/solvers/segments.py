"""The linear segments of the lasso path, and the step from one to the next.

While the support S and its signs s stay the same, the optimality conditions are linear in λ:

    weights on S = a − λb      with  G_SS a = c_S  and  G_SS b = l1·s
    −gradient    = e + λf      with  e = c − G a   and  f = G b

So the next λ at which a weight reaches zero, or a gradient reaches its threshold, has a closed form.
"""

from dataclasses import dataclass

import numpy as np

from ..fits import Array, Indices
from .gram import Gram
from .linear_systems import UpdatedInverse
from .problem import TOLERANCE

ROUNDING_TOLERANCE = 1e-13  # in a weight


@dataclass(frozen=True, eq=False)
class Segment:
    """From `low` up to the segment above, the weights on `support` are a − λb."""

    low: float
    support: Indices
    a: Array
    b: Array
    changed_feature: int | None = None  # the feature whose sign changes at `low`, if one does
    sign_below: float = 0


class SegmentStepper:
    """Steps from knot to knot, where the negative gradient is c + λ·drift − G·weights."""

    def __init__(self, gram: Gram, c: Array, drift: Array, l1: Array, signs: Array, max_rank: int) -> None:
        self._gram, self._l1, self._max_rank, self._signs = gram, l1, max_rank, signs.copy()
        self._c, self._drift = c, drift
        self._right_hand_sides = np.array([c, l1 * signs - drift])
        self._inverse = UpdatedInverse(gram, damping=1e-18)
        self._inverse.extend(np.flatnonzero(signs))

    def step(self, high: float) -> Segment:
        """Return the segment that starts at `high`, where the previous one ended."""
        inverse, signs = self._inverse, self._signs
        support = inverse.members
        a, b = line = inverse.solve(self._right_hand_sides.take(support, axis=1))
        explained, f = self._gram.multiply(line, support)
        e = self._c - explained
        knots = compute_next_knots(
            e, f + self._drift, self._l1, signs, support, a, b, len(support) < self._max_rank
        )
        while (lam := float(knots[feature := int(knots.argmax())])) > 0:
            if signs[feature]:
                inverse.remove(np.flatnonzero(support == feature))
                signs[feature] = 0
            elif inverse.add(np.array([feature]), min_residual_variance=1e-11):
                signs[feature] = np.sign(e[feature])
                self._right_hand_sides[1, feature] = self._l1[feature] * signs[feature] - self._drift[feature]
            else:
                knots[feature] = 0  # collinear with the support
                continue
            return Segment(min(lam, high), support, a, b, feature, signs[feature])
        return Segment(0.0, support, a, b)


def compute_next_knots(
    e: Array, f: Array, l1: Array, signs: Array, support: Indices, a: Array, b: Array, can_enter: bool
) -> Array:
    """Return the λ at which each feature would enter or leave if no other did, or 0.

    As λ falls to 0 a weight tends to a and a negative gradient to e, which determines which reach a bound.
    """
    knots = np.zeros(len(e))
    if can_enter:
        size, slack = np.abs(e), l1 - np.sign(e) * f
        np.divide(size, slack, out=knots, where=(size > TOLERANCE / 4) & (slack > 0))
    crosses = (a * signs[support] < -ROUNDING_TOLERANCE) & (a * b > 0)
    knots[support] = np.divide(a, b, out=np.zeros(len(a)), where=crosses)
    return knots
