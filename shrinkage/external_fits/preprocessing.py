"""Apply a fitted model's preprocessing to its rows, and recover the feature names and raw units."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from shrinkage.data.classes import encode_target
from shrinkage.data.column_names import format_names
from shrinkage.data.sources import read_roles, read_split, to_pandas
from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.external_fits.estimator import FittedEstimator
from shrinkage.models import Scaling
from shrinkage.settings.data import DataOptions


def transform_table(estimator: FittedEstimator, data: DataOptions) -> tuple[Table, Scaling | None]:
    """Transform the rows as the model does.

    Parameters
    ----------
    estimator : FittedEstimator
    data : DataOptions
        Its source is the (X, y) or the DataFrame that the model was fitted to.

    Returns
    -------
    table : Table
        The predictor's input.
    scaling : Scaling or None
        The map from the raw columns to `table.X`, or None if the preprocessing is not a per-column scaling.
    """
    if data.features or data.drop:
        raise UsageError("model= determines the features, so --features and --drop cannot be used with it.")
    if data.penalty_factor:
        raise UsageError(
            "scikit-learn has no penalty factors, so --penalty-factor cannot be used with model=."
        )
    X, y, target = _split_source(data)
    roles = read_roles(X, len(y), data)
    parts = read_split(X, data.split_column) if data.split_column else None
    first_step = [*estimator.transformers, estimator.predictor][0]
    try:
        if isinstance(X, pd.DataFrame) and hasattr(first_step, "feature_names_in_"):
            X = X[first_step.feature_names_in_]
        # A copy, because a step with copy=False would modify the caller's rows.
        matrix, names = deepcopy(X) if estimator.transformers else X, getattr(X, "columns", None)
        for step in estimator.transformers:  # Pipeline.transform rejects a stateless last step as unfitted
            matrix = step.transform(matrix)
            names = _get_output_names(step, names, matrix)
        matrix = matrix.astype(float).tocsc() if hasattr(matrix, "tocsc") else np.asarray(matrix, float)
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"The model cannot transform this data: {error}") from error
    if matrix.shape != (len(y), len(estimator.fit.coefficients)):
        raise UsageError(
            f"The model has {len(estimator.fit.coefficients):,} features and y has {len(y):,} values, but "
            f"the data's shape is {matrix.shape}. Pass the X and y that it was fitted to."
        )
    if names is None:
        names = getattr(estimator.predictor, "feature_names_in_", _create_default_feature_names(matrix))
    features = _remove_step_prefixes([str(name) for name in names], estimator, X)
    origins = tuple(_find_origin(feature, X) for feature in features)
    for flag, name in data.role_columns.items():
        if name in dict(origins):
            raise UsageError(
                f"'{name}' is one of the model's features, so it cannot be the column of {flag}."
            )
    table = Table(matrix, y, features, target, origins=origins, row_subsets=parts, **roles)
    table = _encode_target(table, estimator, data)
    if not estimator.transformers:
        return table, Scaling(np.zeros(len(features)), np.ones(len(features)))
    return table, _infer_scaling(table, X)


def _encode_target(table: Table, estimator: FittedEstimator, data: DataOptions) -> Table:
    """Convert `table.y` to numbers. The model, and not the number of values, determines the family."""
    family, class_name = estimator.fit.loss.family, type(estimator.predictor).__name__
    if data.family not in ("auto", family):
        raise UsageError(f"A {class_name} is of the {family} family, not {data.family}. Remove --family.")
    if not estimator.is_classifier:
        if data.positive is not None:
            raise UsageError(f"A {class_name} has no classes. Remove --positive.")
        try:
            return replace(table, y=table.y.astype(float))
        except (TypeError, ValueError) as error:
            raise UsageError(f"y must be numeric: {error}.") from error
    codes, labels = (
        pd.Index(estimator.predictor.classes_.tolist()).get_indexer(table.y.tolist()),
        estimator.class_labels,
    )
    if set(codes) != {0, 1}:
        raise UsageError(
            f"y must have the model's classes, {format_names(labels)}. Pass the y that it was fitted to."
        )
    options = replace(data, positive=data.positive or labels[1])
    return encode_target(replace(table, y=codes), options, dict(enumerate(labels)), is_numeric=False)


def _split_source(data: DataOptions) -> tuple[Any, Any, str]:
    source: Any = to_pandas(data.source)
    if isinstance(source, pd.DataFrame) and data.target in source.columns:
        source = source.drop(columns=data.target), source[data.target]
    if not isinstance(source, tuple | list) or len(source) != 2:
        raise UsageError(
            "model= needs the rows that it was fitted to: pass data=(X, y), or a DataFrame and its target."
        )
    X, y = map(to_pandas, source)
    name = getattr(y.squeeze() if isinstance(y, pd.DataFrame) else y, "name", None)
    return X, np.ravel(y), data.target or (name if name and isinstance(name, str) else "y")


def _create_default_feature_names(X: Any) -> list[str]:
    return [f"x{index}" for index in range(np.shape(X)[1])]  # from 0, as in scikit-learn


def _get_output_names(step: Any, input_names: Any, output: Any) -> Any:
    if hasattr(step, "get_feature_names_out") and not hasattr(output, "columns"):
        try:
            return step.get_feature_names_out(input_names)
        except (AttributeError, TypeError, ValueError):  # an inner step does not name its output
            return None
    return getattr(output, "columns", None)


def _remove_step_prefixes(names: list[str], estimator: FittedEstimator, X: Any) -> tuple[str, ...]:
    """Remove the `STEP__` that a ColumnTransformer or FeatureUnion prepends, if the names stay unique."""
    prefixes = {f"{name}__" for step in estimator.transformers for name in _iterate_branch_names(step)}
    if not prefixes:
        return tuple(names)
    # Longest match first, so that a column such as race___1 is not cut by a step named race.
    columns = {str(column) for column in getattr(X, "columns", ()) if "__" in str(column)}
    alternatives = "|".join(map(re.escape, sorted(prefixes | columns, key=len, reverse=True)))
    pattern = re.compile(rf"(?:^|(?<= )|(?<=__))(?:{alternatives})")
    stripped = tuple(pattern.sub(lambda match: match[0] * (match[0] in columns), name) for name in names)
    return stripped if len(set(stripped)) == len(names) and all(stripped) else tuple(names)


def _iterate_branch_names(step: Any) -> Iterator[str]:
    branches = getattr(step, "transformers_", getattr(step, "transformer_list", ()))
    yield from (name for name, *_ in branches)
    for _, child, *_ in step.steps if isinstance(step, Pipeline) else branches:
        yield from _iterate_branch_names(child)


def _find_origin(feature: str, X: Any) -> tuple[str, str | None]:
    """Return the feature's column and level. A one-hot encoder names a level COLUMN_LEVEL."""
    if isinstance(X, pd.DataFrame) and feature not in X.columns:
        for index, character in enumerate(feature):
            column, level = feature[:index], feature[index + 1 :]
            if character == "_" and column in X.columns and level in map(str, X[column].unique()):
                return column, level
    return feature, None


def _infer_scaling(table: Table, X: Any) -> Scaling | None:
    """Return the scaling that maps the raw columns or level indicators to `table.X`, if there is one."""
    if hasattr(X, "tocsc"):
        X = X.tocsc()
    elif not isinstance(X, pd.DataFrame):
        X = np.asarray(X)
    raw_names = map(str, X.columns) if isinstance(X, pd.DataFrame) else _create_default_feature_names(X)
    raw_indices = {name: index for index, name in enumerate(raw_names)}
    center, scale = np.zeros(len(table.features)), np.ones(len(table.features))
    for index, (column, level) in enumerate(table.origins):
        if column not in raw_indices:
            return None
        raw, transformed = _get_column(X, raw_indices[column]), _get_column(table.X, index)
        try:
            raw = (raw if level is None else raw.astype(str) == level).astype(float)
        except (TypeError, ValueError):
            return None
        low, high = transformed.argmin(), transformed.argmax()
        if transformed[high] > transformed[low]:
            scale[index] = (raw[high] - raw[low]) / (transformed[high] - transformed[low])
        center[index] = raw[low] - scale[index] * transformed[low]
        tolerance = 1e-6 * np.ptp(raw)  # admits float32; a missing value fails the comparison
        if (
            not scale[index]
            or not np.abs(center[index] + scale[index] * transformed - raw).max() <= tolerance
        ):
            return None
    return Scaling(center, scale)


def _get_column(X: Any, index: int) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, index].to_numpy()
    return X[:, [index]].toarray().ravel() if hasattr(X, "tocsc") else X[:, index]
