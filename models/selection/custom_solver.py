"""A model whose path is fitted by user-supplied code. Every fit is checked for optimality."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import isclose
from typing import Any

import numpy as np

from shrinkage.registry import get_estimator_class

from ..errors import ConvergenceError, InputError
from ..fits import Array, Path
from ..losses import SQUARED_ERROR
from ..option_tracking import tracked_property
from ..solvers.optimality import KKT_TOLERANCE, KktChecker
from ..sparse import is_sparse
from .context import TuningContext
from .tuned import Tuned

MAX_FEATURE_COUNT = 5000  # textbook code may build a features × features matrix
MAX_UNCONVERGED_VIOLATION = 0.01  # a smaller KKT violation suggests early stopping, not a wrong objective


@dataclass(frozen=True)
class CustomSolver:
    """A user-supplied solver.

    Attributes
    ----------
    fit : callable
        `fit(X, y, lam, l1_ratio)` returns `w` or `(w, b)`. It also gets the keywords `sample_weight`, with
        mean 1, and `penalty_factor` if the study has them.
    label : str
        The solver's name in error messages.
    features : sequence of str
        The feature names, for error messages.
    """

    fit: Callable[..., Any]
    label: str
    features: Sequence[str]


def create_textbook_solver(model: str, features: Sequence[str]) -> CustomSolver:
    """Return the solver that runs `shrinkage.models.textbook` for the model named `model`."""
    function = get_estimator_class(model).create_textbook_solver()
    if function is None:
        raise InputError(f"There is no textbook solver for the model '{model}'.")
    return CustomSolver(function, "The textbook code", features)


class CustomSolverModel(Tuned):
    """The fits on the grid come from `solver`; everything else uses the exact solver."""

    def __init__(self, name: str, context: TuningContext, solver: CustomSolver) -> None:
        super().__init__(name, context)
        self._solver = solver

    @tracked_property
    def _checker(self) -> KktChecker:
        checker = self.estimator.kkt_checker
        if checker is None:
            raise InputError(f"The model '{self.name}' does not support a custom solver.")
        return checker

    @tracked_property
    def path(self) -> Path:
        self.consumed_options.add(f"solver.{self.name}")
        X = self.context.split.train.X
        if is_sparse(X) or X.shape[1] > MAX_FEATURE_COUNT:
            raise InputError(
                f"{self._solver.label} supports only dense tables of up to {MAX_FEATURE_COUNT:,} features. "
                "Use the exact solver."
            )
        exact = self._fit_path(self.lambdas)
        coefficients, intercepts = np.zeros_like(exact.coefficients), np.zeros_like(exact.intercepts)
        path = Path(self.lambdas, coefficients, intercepts, loss=exact.loss)
        failed_index = None
        for index in reversed(range(len(self.lambdas))):
            coefficients[index], intercepts[index] = self._run_solver(float(self.lambdas[index]))
            violations = self._checker.compute_violations(self.lambdas[[index]], coefficients[[index]])
            if violations.max() > KKT_TOLERANCE:
                failed_index = index
                if coefficients[index].any():  # an all-zero fit does not identify the λ that it solves
                    break
        if failed_index is not None:
            raise ConvergenceError(self._describe_violation(path, exact, failed_index))
        self._check_intercepts(path)
        # With duplicate columns the optimum is not unique, and the exact knots belong to only one optimum.
        has_same_support = np.array_equal(coefficients != 0, exact.coefficients != 0)
        return replace(path, locate_event=exact.locate_event) if has_same_support else path

    def _run_solver(self, lam: float) -> tuple[Array, float]:
        rows = self.context.split.train
        # Copies, because solvers often work in place; column-major, because they read by column.
        keywords = {}
        if rows.sample_weight is not None:
            keywords["sample_weight"] = rows.sample_weight / rows.sample_weight.mean()
        if (factors := self.estimator.data.penalty_factor) is not None:
            keywords["penalty_factor"] = factors.copy()
        result = self._solver.fit(np.array(rows.X, order="F"), rows.y.copy(), lam, self.l1_ratio, **keywords)
        try:
            w, b = _parse_solver_result(result, rows.X.shape[1])
        except InputError as error:
            raise InputError(f"{self._solver.label} returned {error}, at λ = {lam:.6g}.") from None
        if self.spec.is_sparse:
            w = self._checker.remove_rounding_noise(w)
        return w, float(self._checker.compute_intercepts(w)) if b is None else b

    def _describe_violation(self, path: Path, exact: Path, index: int) -> str:
        lam, w = float(path.lambdas[index]), path.coefficients[index]
        violations = self._checker.compute_violations(path.lambdas[[index]], w[None])[0]
        feature = int(violations.argmax())
        summary = (
            f"{self._solver.label} is not optimal at λ = {lam:.6g}: '{self._solver.features[feature]}' "
            f"violates the optimality conditions by {violations[feature]:.2g}·sd(column)·sd(y), and the "
            f"tolerance is {KKT_TOLERANCE:g}. Its coefficient is {w[feature]:.7g}, and the optimum's is "
            f"{exact.coefficients[index, feature]:.7g}."
        )
        objective = str(self.spec.objective).replace("RSS", path.loss.symbol)
        implied_lambda = self._checker.infer_lambda(w)
        if implied_lambda is not None and not isclose(implied_lambda, lam, rel_tol=0.01):
            multiple = _format_lambda_multiple(implied_lambda / lam, len(self.context.split.train))
            return (
                f"{summary} The fit is the optimum for a rescaled λ, {multiple} = {implied_lambda:.6g}. "
                f"The expected objective is {objective}, so rescale λ in the function."
            )
        if violations[feature] < MAX_UNCONVERGED_VIOLATION:
            return (
                f"{summary} The fit is near the optimum, so the solver probably stopped early and needs "
                f"more iterations or a smaller tolerance. The expected objective is {objective}."
            )
        if path.loss is not SQUARED_ERROR:
            objective += (
                f", where {path.loss.symbol} is the deviance (for least squares, use --family gaussian),"
            )
        return f"{summary} Check that it minimises {objective} and runs until it converges."

    def _check_intercepts(self, path: Path) -> None:
        violations = self._checker.compute_intercept_violations(path)
        index = int(violations.argmax())
        if violations[index] > KKT_TOLERANCE:
            expected = self._checker.compute_intercepts(path.coefficients[index])
            raise ConvergenceError(
                f"{self._solver.label} is not optimal at λ = {path.lambdas[index]:.6g}: its intercept is "
                f"{path.intercepts[index]:.7g}, and the optimum's is {expected:.7g}, a difference of "
                f"{violations[index]:.2g}·sd(y). The intercept must not be penalised."
            )


def _parse_solver_result(result: Any, feature_count: int) -> tuple[Array, float | None]:
    """Return (w, b or None), or raise an `InputError` that describes the invalid result."""
    expected = f"instead of w or (w, b) with {feature_count} values in w"
    try:
        is_pair = isinstance(result, tuple | list) and len(result) == 2 and np.ndim(result[0]) > 0
        parts = [np.asarray(part) for part in (result if is_pair else [result])]
    except ValueError:
        raise InputError(f"{len(result)} items {expected}") from None
    if any(part.dtype.kind not in "fiu" for part in parts):
        raise InputError(f"{'None' if result is None else f'a {type(result).__name__}'} {expected}")
    w, b = parts[0], parts[1] if is_pair else None
    valid_shapes = (feature_count,), (feature_count, 1), (1, feature_count)
    if w.shape not in valid_shapes or (b is not None and b.size != 1):
        raise InputError(f"the shape {' and '.join(str(part.shape) for part in parts)} {expected}")
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError("NaN or infinity")
    return w.astype(float).ravel(), None if b is None else float(b.item())


def _format_lambda_multiple(factor: float, n: int) -> str:
    """Format `factor`·λ, symbolically if textbook objectives commonly differ by that factor."""
    common_factors = {"2λ": 2, "λ/2": 1 / 2, "nλ": n, "λ/n": 1 / n, "2nλ": 2 * n, "λ/(2n)": 1 / (2 * n)}
    names = (name for name, value in common_factors.items() if isclose(factor, value, rel_tol=1e-3))
    return next(names, f"{factor:.4g}λ")
