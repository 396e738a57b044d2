"""Validation and conversion of input arrays and parameters."""

from typing import Any

import numpy as np

from .errors import InputError
from .fits import Array, Matrix
from .sparse import ShiftedSparse, is_sparse

MAX_WEIGHT = 1e150  # sums and squares of larger values overflow


def to_float_array(values: Any, name: str) -> Array:
    try:
        if not np.iscomplexobj(values):
            return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must contain only numbers: {error}.") from None
    raise InputError(f"{name} must be real, got complex values.")


def validate_matrix(X: Any) -> Matrix:
    """Convert `X` to a float64 array or a `ShiftedSparse`. Finiteness is checked later, in the first sum."""
    if not is_sparse(X) and not hasattr(X, "tocsc"):
        X = to_float_array(X, "X")
    if len(X.shape) != 2 or 0 in X.shape:
        raise InputError(
            f"X must have a row per observation and a column per feature, but its shape is {X.shape}."
        )
    if hasattr(X, "tocsc"):
        matrix = X.tocsc(copy=True)
        matrix.data = to_float_array(matrix.data, "X")
        matrix.sum_duplicates()
        return ShiftedSparse(matrix, np.zeros(X.shape[1]))
    return X


def validate_data(X: Any, y: Any) -> tuple[Matrix, Array]:
    X, y = validate_matrix(X), to_float_array(y, "y")
    if y.shape not in ((X.shape[0],), (X.shape[0], 1)):
        raise InputError(
            f"y must have one value for each of X's {X.shape[0]} rows, but its shape is {y.shape}."
        )
    require_finite(y, "y")
    return X, y.ravel()


def validate_weights(values: Any, name: str, length: int) -> Array | None:
    """Validate the sample weights or penalty factors in the parameter `name`. None stays None."""
    if values is None:
        return None
    vector = to_float_array(values, name)
    if vector.shape != (length,):
        raise InputError(f"{name} must have shape ({length},), got {vector.shape}.")
    if (is_invalid := ~np.isfinite(vector) | (vector < 0)).any():
        index = int(is_invalid.argmax())
        raise InputError(f"{name} must be finite and non-negative, got {vector[index]:g} at index {index}.")
    if not vector.any():
        raise InputError(f"{name} must have a value above 0, but all are 0.")
    if vector.max() > MAX_WEIGHT:
        raise InputError(f"{name} must be at most {MAX_WEIGHT:g}, got {vector.max():g}. Rescale it.")
    return vector


def require_both_classes(y: Array, sample_weight: Array | None, description: str) -> None:
    """Raise `InputError` unless `y` has a 0 and a 1 with positive weight. `description` names the rows."""
    present = y if sample_weight is None else y[sample_weight > 0]
    for label, name in (1, "positive"), (0, "negative"):
        if label not in present:
            raise InputError(f"{description} have no row of the {name} class, and a binomial fit needs both.")


def require_finite(values: Matrix, name: str) -> None:
    finite = np.isfinite(values.matrix.data if is_sparse(values) else values)
    if not finite.all():
        first = np.argwhere(~finite)[0]
        row = values.matrix.indices[first[0]] if is_sparse(values) else first[0]
        raise InputError(f"{name} contains NaN or infinity at row index {row}. Impute or drop such rows.")


def validate_lambdas(lambdas: Any) -> Array:
    """Validate `lambdas` and return them as an ascending array."""
    values = np.atleast_1d(to_float_array(lambdas, "λ"))
    if values.ndim != 1 or not values.size:
        raise InputError(f"lambdas must be a non-empty 1-D sequence, got shape {values.shape}.")
    is_invalid = ~np.isfinite(values) | (values < 0)
    if is_invalid.any():
        raise InputError(f"λ must be finite and non-negative, got {values[is_invalid][0]:g}.")
    return np.sort(values)


def validate_l1_ratio(l1_ratio: float) -> None:
    if not 0 < l1_ratio <= 1:
        raise InputError(f"l1_ratio must be in (0, 1], got {l1_ratio:g}. For 0, use ridge.")


def validate_budget(budget: float) -> None:
    if not budget >= 0:
        raise InputError(f"budget must be non-negative, got {budget:g}.")
