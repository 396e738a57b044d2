"""Metrics that score a path on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .errors import InputError, UnavailableError
from .fits import Array, Matrix, Path, split_into_blocks
from .losses import BINOMIAL_DEVIANCE, SQUARED_ERROR, Loss


class Observations(Protocol):
    """Rows to score a path on."""

    @property
    def X(self) -> Matrix: ...
    @property
    def y(self) -> Array: ...
    @property
    def sample_weight(self) -> Array | None: ...


@dataclass(frozen=True)
class Metric:
    """A score of predictions.

    Attributes
    ----------
    name : str
        The metric's name in options, JSON and string keys.
    greater_is_better : bool
        Whether the best fit has the highest score.
    is_discrete : bool
        Whether different fits often have equal scores. The simplest of them is then the best.
    """

    name: str
    greater_is_better: bool = False
    is_discrete: bool = False

    def score_path(self, path: Path, rows: Observations) -> Array:
        """Return the score of each fit of `path` on `rows`, of shape (n_fits,)."""
        raise NotImplementedError

    def compute_standard_errors(self, path: Path, rows: Observations, scores: Array) -> Array:
        """Return the standard error of each of `scores`, over the sampling of `rows`."""
        raise UnavailableError(f"The metric '{self.name}' has no standard error on validation rows.")

    def to_losses(self, scores: Array) -> Array:
        """Return `scores`, negated if greater is better, so that the best is the minimum."""
        return -scores if self.greater_is_better else scores

    def find_best(self, scores: Array, is_last_simplest: bool = True) -> int:
        """Return the index of the best of `scores`."""
        losses = self.to_losses(scores)
        if self.is_discrete and is_last_simplest:
            return int(np.flatnonzero(losses <= losses.min() + 1e-12)[-1])
        return int(losses.argmin())


@dataclass(frozen=True, kw_only=True)
class RowMeanMetric(Metric):
    """The weighted mean over rows of `compute_row_losses(loss, y, linear_predictors)`."""

    compute_row_losses: Callable[[Loss, Array, Array], Array]

    def score_path(self, path: Path, rows: Observations) -> Array:
        if self is MSE and rows.sample_weight is None and path.loss is SQUARED_ERROR:
            return path.errors(rows.X, rows.y)
        fractions, total = _compute_row_fractions(rows), np.zeros(len(path.lambdas))
        for block in split_into_blocks(len(rows.y), len(path.lambdas)):
            total += (
                self.compute_row_losses(path.loss, rows.y[block], path.predict(rows.X[block]))
                @ fractions[block]
            )
        return total

    def compute_standard_errors(self, path: Path, rows: Observations, scores: Array) -> Array:
        row_count, total = len(rows.y), np.zeros(len(path.lambdas))
        scale = scores.max() or 1.0  # fourth powers of a large target would overflow
        for block in split_into_blocks(row_count, len(path.lambdas)):
            losses = self.compute_row_losses(path.loss, rows.y[block], path.predict(rows.X[block]))
            deviations = (losses - scores[:, None]) / scale
            if rows.sample_weight is not None:
                deviations *= rows.sample_weight[block] / rows.sample_weight.mean()
            total += np.einsum("ij,ij->i", deviations, deviations)
        return np.asarray(scale * np.sqrt(total / max(row_count - 1, 1) / row_count))


class RootMeanSquaredError(Metric):
    """The square root of the MSE."""

    def score_path(self, path: Path, rows: Observations) -> Array:
        return np.sqrt(MSE.score_path(path, rows))


class RSquared(Metric):
    """1 − MSE / var(y). As in scikit-learn, a constant target scores 1 if it is matched, and else 0."""

    def score_path(self, path: Path, rows: Observations) -> Array:
        errors = np.array(
            [np.average((rows.y - row) ** 2, weights=rows.sample_weight) for row in path.predict(rows.X)]
        )
        variance = np.average(
            (rows.y - np.average(rows.y, weights=rows.sample_weight)) ** 2, weights=rows.sample_weight
        )
        return np.asarray(1 - errors / variance if np.ptp(rows.y) else errors == 0, float)


class Accuracy(Metric):
    """1 minus the misclassification rate."""

    def score_path(self, path: Path, rows: Observations) -> Array:
        return 1 - MISCLASSIFICATION.score_path(path, rows)


class AreaUnderRoc(Metric):
    """The probability that a positive row outranks a negative one. Its standard error is DeLong's."""

    def score_path(self, path: Path, rows: Observations) -> Array:
        return np.array(
            [
                self._compute_auc(path.fit(index).predict(rows.X), rows)[0]
                for index in range(len(path.lambdas))
            ]
        )

    def compute_standard_errors(self, path: Path, rows: Observations, scores: Array) -> Array:
        return np.array(
            [
                self._compute_auc(path.fit(index).predict(rows.X), rows)[1]
                for index in range(len(path.lambdas))
            ]
        )

    @staticmethod
    def _compute_auc(predictions: Array, rows: Observations) -> tuple[float, float]:
        fractions, ranks = _compute_row_fractions(rows), np.unique(predictions, return_inverse=True)[1]
        negative, positive = (np.bincount(ranks, fractions * (rows.y == label)) for label in (0, 1))
        if not negative.any() or not positive.any():
            raise UnavailableError("AUC needs both classes among the held-out rows, but they have only one.")
        # At each rank, the fraction of the other class that a row of this class is ordered correctly with.
        concordance = (
            1 - (positive.cumsum() - positive / 2) / positive.sum(),
            (negative.cumsum() - negative / 2) / negative.sum(),
        )
        auc, variance = float(concordance[1] @ positive / positive.sum()), 0.0
        for label, values in enumerate(concordance):
            weights, deviations = fractions[rows.y == label], values[ranks[rows.y == label]] - auc
            variance += (
                np.sum((weights * deviations / weights.sum()) ** 2) * len(weights) / max(len(weights) - 1, 1)
            )
        return auc, float(np.sqrt(variance))


def _compute_row_fractions(rows: Observations) -> Array:
    weights = np.ones(len(rows.y)) if rows.sample_weight is None else rows.sample_weight
    return np.asarray(weights / weights.sum())


MSE = RowMeanMetric("mse", compute_row_losses=lambda loss, y, eta: np.square(loss.compute_mean(eta) - y))
MAE = RowMeanMetric("mae", compute_row_losses=lambda loss, y, eta: np.abs(loss.compute_mean(eta) - y))
DEVIANCE = RowMeanMetric("deviance", compute_row_losses=lambda loss, y, eta: loss.compute_deviances(y, eta))
MISCLASSIFICATION = RowMeanMetric(
    "misclassification", is_discrete=True, compute_row_losses=lambda loss, y, eta: 1.0 * ((eta > 0) != y)
)
RMSE = RootMeanSquaredError("rmse")
R2 = RSquared("r2", greater_is_better=True)
ACCURACY = Accuracy("accuracy", greater_is_better=True, is_discrete=True)
AUC = AreaUnderRoc("auc", greater_is_better=True, is_discrete=True)

# By loss, the metrics that can select λ. The first is the default.
_SELECTION_METRICS: dict[Loss, dict[str, Metric]] = {
    SQUARED_ERROR: {"mse": MSE, "mae": MAE, "deviance": MSE},
    BINOMIAL_DEVIANCE: {metric.name: metric for metric in (DEVIANCE, AUC, MISCLASSIFICATION, MSE, MAE)},
}
# By loss, the metrics that results.json reports on the test rows, besides the default.
TEST_METRICS: dict[Loss, tuple[Metric, ...]] = {SQUARED_ERROR: (R2,), BINOMIAL_DEVIANCE: (AUC, ACCURACY)}


def get_metric(loss: Loss, name: str | None = None) -> Metric:
    """Return the metric `name`, or the default for `loss`. Raises `InputError` if it does not apply."""
    metrics = _SELECTION_METRICS[loss]
    if name is not None and name not in metrics:
        raise InputError(
            f"metric must be one of {', '.join(metrics)} for the {loss.family} family, got '{name}'."
        )
    return metrics[name or next(iter(metrics))]
