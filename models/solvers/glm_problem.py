"""The normalised problem for any loss, with sample weights and penalty factors.

As in `Problem`, the columns of Z have unit variance and a solver's v is called *weights*. Here column 0
of Z is the intercept, and the linear predictor is η = sd(y)·Zv. The objective is divided by var(y), so
one tolerance suits every column and both losses.
"""

from functools import cached_property

import numpy as np

from ..errors import InputError
from ..fits import Array, Indices, Matrix, Path, split_into_blocks
from ..losses import Loss
from ..scaling import compute_mean_and_sd
from ..sparse import ShiftedSparse, is_sparse, to_dense
from .gram import Gram, SparseGram, StoredGram, WideGram
from .problem import TOLERANCE, require_signal

MAX_NEWTON_STEPS = 100
MAX_UNPENALIZED_FEATURES = 5000  # their Hessian is stored and factorised
MAX_STORED_SPARSE_FEATURES = 1500
MIN_IMPLICIT_FEATURES = 200


class GlmProblem:
    """A centred and scaled generalised linear model.

    Parameters
    ----------
    X : ndarray or ShiftedSparse of shape (n, p)
    y : ndarray of shape (n,)
    loss : Loss
    standardize : bool
        Whether a penalty applies to the coefficients of the standardised columns.
    sample_weight : ndarray of shape (n,), optional
    penalty_factor : ndarray of shape (p,), optional
    """

    def __init__(
        self,
        X: Matrix,
        y: Array,
        loss: Loss,
        standardize: bool = False,
        sample_weight: Array | None = None,
        penalty_factor: Array | None = None,
    ) -> None:
        (self.n, self.p), self.loss, self.standardize = X.shape, loss, standardize
        self.mean, sd = compute_mean_and_sd(X, sample_weight)
        self.varies, self.scale = sd > 0, np.where(sd > 0, sd, 1)
        y_mean, y_sd = compute_mean_and_sd(y[:, None], sample_weight)
        self.y_mean, self.y_scale = float(y_mean[0]), float(y_sd[0])
        require_signal(self.y_mean, self.y_scale > 0, self.varies)
        self.target, self._shift, self._null_predictor = loss.center_target(y, self.y_mean)
        self.row_fractions = (
            np.full(self.n, 1 / self.n) if sample_weight is None else sample_weight / sample_weight.sum()
        )
        self._gradient_scale = self.row_fractions / self.y_scale
        self.units: Array = np.ones(self.p) if standardize else self.scale
        self.penalty_factor = np.ones(self.p) if penalty_factor is None else penalty_factor
        self.max_rank = min(int(np.count_nonzero(self.row_fractions)), int(self.varies.sum()) + 1)
        self.Z = _create_design(X, self.mean, np.where(self.varies, sd, np.inf))

    def compute_penalties(self, lam: float | Array, l1_ratio: float) -> tuple[Array, Array]:
        """Return each feature's (l1, l2) in Σ l1·|v| + l2·v²/2, for the elastic net at λ."""
        strength = lam * self.penalty_factor / self.units
        return strength * (l1_ratio / self.y_scale), strength * (1 - l1_ratio) / self.units

    def evaluate(self, columns: Matrix, weights: Array) -> tuple[Array, Array, Array]:
        """Return the linear predictor, the mean and the negative gradient for `weights` on `columns` of Z."""
        linear_predictor = columns @ (weights * self.y_scale)
        mean = self.loss.compute_mean(linear_predictor)
        return linear_predictor, mean, self.compute_score(columns, mean)

    def compute_score(self, columns: Matrix, mean: Array) -> Array:
        """Return the loss's negative gradient with respect to the weights of `columns`."""
        score: Array = ((self.target - mean) * self._gradient_scale) @ columns
        return score

    def compute_loss(self, linear_predictor: Array) -> float:
        """Return the data term of the normalised objective."""
        deviances = self.loss.compute_deviances(self.target, linear_predictor)
        return float(deviances @ self.row_fractions) / (2 * self.y_scale**2)

    def create_hessian(self, columns: Matrix, mean: Array, is_stored: bool = False) -> Gram:
        """Return the loss's Hessian on `columns`, explicitly if `is_stored` or if that is cheaper."""
        curvature, count = self.loss.compute_curvature(mean) * self.row_fractions, columns.shape[1]
        if is_sparse(columns):
            gram = SparseGram(columns, curvature * self.n)
            if count > MAX_STORED_SPARSE_FEATURES and not is_stored:
                return gram
            return StoredGram(gram.get_block(np.arange(count), np.arange(count)))
        root = np.sqrt(curvature)
        if count > max(2 * self.n, MIN_IMPLICIT_FEATURES) and not is_stored:
            return WideGram(columns.T * (root * np.sqrt(self.n)))
        hessian = 0
        for rows in split_into_blocks(self.n, count):
            block = columns[rows].T * root[rows]
            hessian = hessian + block @ block.T
        return StoredGram(np.asarray(hessian))

    def fit_unpenalized(self, features: Indices) -> Array | None:
        """Return the weights, of shape (p + 1,), that minimise the loss on `features` and the intercept.

        Returns None if no finite minimum exists, because those features separate the classes.
        """
        if len(features) > MAX_UNPENALIZED_FEATURES:
            raise InputError(
                f"At most {MAX_UNPENALIZED_FEATURES:,} features can be unpenalised, got {len(features):,}."
            )
        indices = np.append(0, features + 1)
        columns = self.Z if len(features) == self.p else self.Z[:, indices]
        weights, last_change = np.zeros(len(indices)), 0.0
        weights[0] = self._null_predictor / self.y_scale
        linear_predictor, mean, score = self.evaluate(columns, weights)
        for _ in range(MAX_NEWTON_STEPS):
            if np.abs(score).max() <= TOLERANCE:
                break
            everything = np.arange(len(indices))
            hessian = self.create_hessian(columns, mean, is_stored=True).get_block(everything, everything)
            step = np.linalg.lstsq(hessian, score, rcond=1e-15)[0]
            direction, loss = columns @ step * self.y_scale, self.compute_loss(linear_predictor)
            while self.compute_loss(linear_predictor + direction) > loss * (1 + 1e-12) + 1e-15:
                step, direction = step / 2, direction / 2
            weights += step
            curvature = self.loss.compute_curvature(mean)
            linear_predictor, mean, score = self.evaluate(columns, weights)
            changes = np.abs(self.loss.compute_curvature(mean) - curvature) / (curvature + 1e-300)
            last_change = float(changes[(curvature > 1e-14) & (self.row_fractions > 0)].max(initial=0))
        # Near a finite minimum the curvature settles. Under separation, each step divides some of it by e.
        if last_change > 0.3:
            return None
        all_weights = np.zeros(self.p + 1)
        all_weights[indices] = weights
        return all_weights

    @cached_property
    def null_weights(self) -> Array:
        """The fit at an infinite λ, of shape (p + 1,). Raises `InputError` if it does not exist."""
        weights = self.fit_unpenalized(np.flatnonzero((self.penalty_factor == 0) & self.varies))
        if weights is None:
            raise InputError(
                "The features with penalty factor 0 separate the classes, so their coefficients are infinite "
                "at every λ. Give them a penalty factor above 0."
            )
        return weights

    @cached_property
    def lambda_max(self) -> float:
        """The smallest λ at which all penalised lasso coefficients are zero."""
        is_penalized = self.penalty_factor > 0
        ratios = self.null_score[1:][is_penalized] / self.compute_penalties(1.0, 1.0)[0][is_penalized]
        return float(np.abs(ratios).max(initial=0))

    @cached_property
    def null_score(self) -> Array:
        """The negative gradient at `null_weights`."""
        return self.evaluate(self.Z, self.null_weights)[2]

    def require_signal(self) -> None:
        """Raise `InputError` if all penalised coefficients are zero at every λ."""
        require_signal(self.y_mean, True, self.varies, self.null_score)

    def compute_intercepts(self, coefficients: Array) -> Array:
        """Return the optimal intercept for `coefficients`, of shape (p,) or (n_fits, p)."""
        weights = np.atleast_2d(coefficients) * self.scale / self.y_scale
        intercepts = [self._optimize_intercept(row)[0] for row in weights]
        return np.asarray(
            np.reshape(intercepts, coefficients.shape[:-1]) + self._shift - coefficients @ self.mean
        )

    def compute_negative_gradient(self, weights: Array) -> Array:
        """Return the negative gradient at `weights`, (p,) or (n_fits, p), with the optimal intercept."""
        means = (self._optimize_intercept(row)[1] for row in np.atleast_2d(weights))
        return np.reshape([self.compute_score(self.Z, mean)[1:] for mean in means], weights.shape)

    def _optimize_intercept(self, weights: Array) -> tuple[float, Array]:
        """Return the optimal intercept of the centred columns, and the mean there, by safeguarded Newton."""
        offset = self.Z @ np.append(0, weights * self.y_scale)
        intercept = self._null_predictor
        low, high = intercept - offset.max(), intercept - offset.min()
        for _ in range(MAX_NEWTON_STEPS):
            mean = self.loss.compute_mean(offset + intercept)
            residual = float((self.target - mean) @ self.row_fractions)
            if not abs(residual) > 1e-3 * TOLERANCE * self.y_scale:
                break
            low, high = (intercept, high) if residual > 0 else (low, intercept)
            intercept += residual / (float(self.loss.compute_curvature(mean) @ self.row_fractions) + 1e-300)
            if not low <= intercept <= high:
                intercept = (low + high) / 2
        return intercept, mean

    def compute_degrees_of_freedom(self, path: Path, lambdas: Array, l1_ratio: float) -> Array:
        """Return the trace of the hat matrix on each fit's support, excluding the intercept."""
        traces = np.zeros(len(lambdas))
        for index, (lam, coefficients) in enumerate(zip(lambdas, path.coefficients, strict=True)):
            support = np.flatnonzero(coefficients)
            columns = self.Z[:, support + 1]
            linear_predictor = columns @ (coefficients * self.scale)[support] + coefficients @ self.mean
            mean = self.loss.compute_mean(linear_predictor + path.intercepts[index] - self._shift)
            curvature = self.loss.compute_curvature(mean) * self.row_fractions
            centered = to_dense(columns) - curvature @ columns / curvature.sum()
            l2 = np.maximum(self.compute_penalties(lam, l1_ratio)[1][support], 1e-12)
            values = (
                np.linalg.svd(np.sqrt(curvature)[:, None] * centered / np.sqrt(l2), compute_uv=False) ** 2
            )
            traces[index] = np.sum(values / (1 + values))
        return traces

    def to_path(self, lambdas: Array, weights: Array) -> Path:
        """Convert `weights`, of shape (n_fits, p + 1), to a path in the units of X."""
        coefficients = weights[:, 1:] * (self.varies * self.y_scale / self.scale)
        coefficients += 0.0  # −0.0 would be printed with its sign
        intercepts = weights[:, 0] * self.y_scale + self._shift - coefficients @ self.mean
        return Path(lambdas, coefficients, intercepts, loss=self.loss)


def _create_design(X: Matrix, mean: Array, sd: Array) -> Matrix:
    """Return a column of ones followed by (X − mean) / sd, with each column contiguous."""
    if is_sparse(X):
        scaled = X.rescale(mean, sd)
        matrix = scaled.matrix[:, np.append(0, np.arange(len(mean)))]
        matrix.data[: matrix.indptr[1]] = 0
        return ShiftedSparse(matrix, np.append(-1.0, scaled.shift))
    design = np.empty((len(X), len(mean) + 1), order="F")
    design[:, 0] = 1
    for rows in split_into_blocks(*X.shape):
        np.divide(X[rows] - mean, sd, out=design[rows, 1:])
    return design
