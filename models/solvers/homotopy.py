"""The homotopy algorithm: the exact lasso path, computed knot by knot.

With many features, few are near a knot at any time. The path is then computed in batches: each batch tracks
a working set with all other signs fixed, and is accepted up to the first KKT violation outside that set.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..fits import Array, Indices
from .gram import StoredGram
from .problem import TOLERANCE, Problem
from .segments import ROUNDING_TOLERANCE, Segment, SegmentStepper, compute_next_knots

WORKING_SET_SIZE = 256  # approximate features per batch
CHECK_INTERVAL = 24  # knots
MAX_BATCH_SEGMENTS = 4 * CHECK_INTERVAL


@dataclass(frozen=True)
class Knot:
    """The value `lam` at which, as λ rises, `feature` "leaves" or "enters" the support."""

    lam: float
    feature: int
    kind: str


class Homotopy:
    """Computes the path lazily, downwards from λmax. The caller must verify the weights' optimality."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.knots: list[Knot] = []  # λ falling
        self.knots_by_event: dict[tuple[int, str], list[float]] = defaultdict(list)  # by feature and kind
        self.segments: list[Segment] = []
        self._l1 = problem.compute_penalties(1.0, 1.0)[0]
        self._signs, self._low = np.zeros(problem.p), np.inf
        self._stepper = SegmentStepper(
            problem.gram, problem.correlations, np.zeros(problem.p), self._l1, self._signs, problem.max_rank
        )
        # A batch's last segment has valid coefficients but may miss a knot; the next batch starts on it.
        self._next_segment = Segment(0, np.empty(0, np.intp), np.empty(0), np.empty(0))

    def extend_to(self, lam: float) -> None:
        # Exact ties can cause cycling. Below the step limit, the active-set solver is used instead.
        limit = 100 + 20 * self.problem.max_rank
        while self._low > 0 and self._low >= lam and len(self.segments) < limit:
            if self.problem.p > 2 * WORKING_SET_SIZE:
                self._compute_batch()
            else:
                self._append_segment(self._stepper.step(self._low))

    def compute_weights(self, lambdas: Array) -> Array:
        self.extend_to(lambdas.min())
        weights = np.zeros((len(lambdas), self.problem.p))
        for row, lam in zip(weights, lambdas.tolist(), strict=True):
            index = bisect_left(self.segments, -lam, key=lambda segment: -segment.low)
            segment = self.segments[min(index, len(self.segments) - 1)]
            row[segment.support] = segment.a - max(lam, segment.low) * segment.b
        weights[np.abs(weights) < ROUNDING_TOLERANCE] = 0  # a λ that is a knot, to within rounding
        return weights

    def _append_segment(self, segment: Segment) -> None:
        self.segments.append(segment)
        self._low = segment.low
        if segment.changed_feature is not None:
            kind = "leaves" if segment.sign_below else "enters"
            self._signs[segment.changed_feature] = segment.sign_below
            self.knots.append(Knot(segment.low, segment.changed_feature, kind))
            self.knots_by_event[segment.changed_feature, kind].append(segment.low)

    def _compute_batch(self) -> None:
        batch = Batch(
            self.problem, self._l1, self._signs.copy(), self._select_working_set(self._next_segment)
        )
        for count, (segment, is_valid) in enumerate(batch.iterate_segments(self._low), 1):
            # The first segment is always valid, because the working set has the first feature to change.
            if count == MAX_BATCH_SEGMENTS or (count > 1 and not is_valid):
                self._next_segment = segment
                return
            self._append_segment(segment)

    def _select_working_set(self, next_segment: Segment) -> Indices:
        """Select the features with the earliest knots on `next_segment`, and those nearest their bounds."""
        problem = self.problem
        explained, f = problem.gram.multiply(np.array([next_segment.a, next_segment.b]), next_segment.support)
        e = problem.correlations - explained
        can_enter = len(next_segment.support) < problem.max_rank
        knots = compute_next_knots(
            e, f, self._l1, self._signs, next_segment.support, next_segment.a, next_segment.b, can_enter
        )
        lam = min(self._low, knots.max())
        slack = lam - np.abs(e + lam * f) / self._l1
        slack[next_segment.support] = np.inf
        earliest = np.argpartition(-knots, WORKING_SET_SIZE // 2)[: WORKING_SET_SIZE // 2]
        tightest = np.argpartition(slack, WORKING_SET_SIZE // 3)[: WORKING_SET_SIZE // 3]
        smallest = next_segment.support[
            np.argsort(np.abs(next_segment.a - lam * next_segment.b))[: WORKING_SET_SIZE // 3]
        ]
        return np.unique(np.concatenate([earliest, tightest, smallest]))


class Batch:
    """A stretch of the path on which only the working set changes sign. The rest of the support is *fixed*.

    The fixed weights are a − λb − coupling·(the working weights), which eliminates them from the problem.
    """

    def __init__(self, problem: Problem, l1: Array, signs: Array, working: Indices) -> None:
        self._problem, self._l1, self._signs, self._working = problem, l1, signs, working
        fixed = self._fixed = np.setdiff1d(np.flatnonzero(signs), working)
        cross_gram = problem.gram.get_block(fixed, working)
        right_hand_sides = np.column_stack([problem.correlations[fixed], (l1 * signs)[fixed], cross_gram])
        solved = np.linalg.solve(problem.gram.get_block(fixed, fixed), right_hand_sides).T
        self._fixed_line, self._coupling = solved[:2], solved[2:]
        explained, drift = self._fixed_line @ cross_gram
        gram = StoredGram(problem.gram.get_block(working, working) - self._coupling @ cross_gram)
        c, max_rank = problem.correlations[working] - explained, problem.max_rank - len(fixed)
        self._stepper = SegmentStepper(gram, c, drift, l1[working], signs[working], max_rank)

    def iterate_segments(self, high: float) -> Iterator[tuple[Segment, bool]]:
        """Yield the segments below `high`, each with whether all other features are optimal at its end."""
        fixed, working = self._fixed, self._working
        while high > 0:
            steps: list[Segment] = []
            while len(steps) < CHECK_INTERVAL and high > 0:
                steps.append(self._stepper.step(high))
                high = steps[-1].low
            lines = np.zeros((len(steps), 2, len(working)))
            for line, step in zip(lines, steps, strict=True):
                line[:, step.support] = step.a, step.b
            coupled = lines.reshape(-1, len(working)) @ self._coupling
            fixed_lines = self._fixed_line - coupled.reshape(len(steps), 2, len(fixed))
            lows = np.array([[step.low] for step in steps])
            is_valid = self._check_optimality(lows, np.concatenate([fixed_lines, lines], axis=2))
            for step, fixed_line, is_step_valid in zip(steps, fixed_lines, is_valid, strict=True):
                support = np.concatenate([fixed, working[step.support]])
                a, b = np.concatenate([fixed_line, [step.a, step.b]], axis=1)
                changed_feature = None if step.changed_feature is None else int(working[step.changed_feature])
                yield Segment(step.low, support, a, b, changed_feature, step.sign_below), is_step_valid

    def _check_optimality(self, lows: Array, lines: Array) -> NDArray[np.bool_]:
        problem, fixed = self._problem, self._fixed
        variable_features = np.concatenate([fixed, self._working])
        weights = lines[:, 0] - lows * lines[:, 1]
        negative_gradient = problem.correlations - problem.gram.multiply(weights, variable_features)
        violates_bound = np.abs(negative_gradient) > lows * self._l1 + TOLERANCE / 4
        violates_bound[:, variable_features] = False
        has_crossed = weights[:, : len(fixed)] * self._signs[fixed] < -ROUNDING_TOLERANCE
        return np.asarray(~violates_bound.any(axis=1) & ~has_crossed.any(axis=1))
