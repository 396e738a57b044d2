"""Reading of a user's file, DataFrame or (X, y) pair. The caller's objects are never modified."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shrinkage.data import limits
from shrinkage.data.binary_formats import read_binary_format
from shrinkage.data.column_names import (
    find_indices,
    fold_text,
    generate_names,
    normalize_text,
    select_features,
)
from shrinkage.data.column_parser import ColumnParser
from shrinkage.data.delimited import read_delimited
from shrinkage.data.raw_table import Indices, RawTable, create_column
from shrinkage.data.roles import find_role_parser, parse_role
from shrinkage.data.schema import TableSchema
from shrinkage.data.split_column import parse_subsets, partition_split
from shrinkage.data.summary_rows import drop_summary_rows
from shrinkage.data.table import Table
from shrinkage.data.target_leakage import describe_target_leakage
from shrinkage.data.type_inference import Variable, parse_variable
from shrinkage.data.workbook import read_workbook
from shrinkage.errors import UsageError
from shrinkage.settings.data import ROLE_FIELDS, DataOptions
from shrinkage.settings.fit import InMemory

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


def load_user_table(options: DataOptions) -> Table:
    """Load `options.source`, which is a path, a DataFrame or an (X, y) pair. See `load_table`."""
    if isinstance(pair := options.source, tuple | list) and len(pair) == 2 and hasattr(pair[0], "tocsc"):
        return _load_sparse_table(options, *pair)
    table = _load_dense_table(options)
    return replace(table, notices=(*table.notices, *describe_target_leakage(table)))


def to_pandas(source: Any) -> Any:
    """Convert a polars DataFrame, LazyFrame or Series to pandas. Return any other `source` unchanged."""
    polars = sys.modules.get("polars")
    if polars and isinstance(source, polars.DataFrame | polars.LazyFrame):
        return pd.DataFrame({series.name: to_pandas(series) for series in source.lazy().collect()})
    if polars and isinstance(source, polars.Series):  # Series.to_pandas() requires pyarrow
        values = (
            source.to_numpy() if source.dtype.is_integer() or source.dtype.is_float() else source.to_list()
        )
        dtype = "category" if source.dtype in (polars.Categorical, polars.Enum) else None
        return pd.Series(values, dtype=dtype, name=source.name or None)
    return source


def read_split(X: pd.DataFrame, split: str) -> Indices:
    """Return each row's subset: 0 for training, 1 for validation and 2 for test.

    Parameters
    ----------
    X : DataFrame
        The table that contains the split column.
    split : str
        COLUMN or COLUMN=VALUE, as for `--split`.

    Raises
    ------
    UsageError
        If there is no such column, or a row has no subset.
    """
    names = [*map(normalize_text, X.columns)]
    name, test_value = partition_split(split, names)
    table = _read_frame(X.iloc[:, find_indices([name or ""], names, "--split")], [])
    subsets = parse_subsets(ColumnParser(table.columns[0], table), test_value).values
    table.raise_errors()
    if np.isnan(subsets).any():
        raise UsageError(f"Column '{name}' has an empty cell. Assign every row to a subset.")
    return subsets.astype(np.intp)


def read_roles(X: Any, row_count: int, options: DataOptions) -> dict[str, Any]:
    """Return the values of `options.role_columns` for the rows of `X`, by the name of their `Table` field.

    Raises
    ------
    UsageError
        If `X` has no such column, or a value is invalid or missing.
    """
    roles = {}
    for flag, source in options.role_columns.items():
        if isinstance(source, InMemory):
            frame = pd.DataFrame({"row": range(row_count)})
        elif isinstance(X, pd.DataFrame):
            frame = X.iloc[:, find_indices([source], [*map(normalize_text, X.columns)], flag)]
        else:
            raise UsageError(f"{flag} names the column '{source}', but X is not a DataFrame. Pass an array.")
        table = _read_frame(frame, [])
        name, values, *_ = parse_role(find_role_parser(table, source, flag), flag)
        table.raise_errors()
        if np.isnan(values).any():
            raise UsageError(f"{flag}: '{name}' has a missing value. Give every row a value.")
        roles[ROLE_FIELDS[flag]] = values
    return roles


def read_variables(source: object, split_column: str | None = None) -> list[Variable]:
    """Parse every column of a table, excluding only empty rows and unnamed empty columns.

    Parameters
    ----------
    source : path or DataFrame
        The table.
    split_column : str, optional
        The name of a column to parse as subset codes.

    Raises
    ------
    UsageError
        If the source is unreadable, or a cell is invalid or ambiguous.
    """
    with open_raw_table(DataOptions(source)) as table:
        table = drop_summary_rows(replace(table, is_preselected=True), ())
        variables = [
            (parse_subsets if column.name == split_column else parse_variable)(ColumnParser(column, table))
            for column in table.columns
            if column.name or not column.is_missing.all()
        ]
        table.raise_errors()
    return variables


@contextmanager
def open_raw_table(options: DataOptions) -> Iterator[RawTable]:
    """Yield the cells of `options.source`, and add the path and the notices to any UsageError.

    The notices name the sheet and the encoding, either of which may be the error's cause.
    """
    source, notices = options.source, list[str]()
    prefix = f"{source}: " if isinstance(source, str | os.PathLike) else ""
    try:
        if prefix:
            yield _read_file(Path(source).expanduser(), options, notices)
        elif isinstance(source, tuple | list) and len(source) == 2:
            yield _read_pair(to_pandas(source[0]), to_pandas(source[1]), options.target, notices)
        else:
            yield _read_frame(to_pandas(source), notices)
    except UsageError as error:
        raise UsageError("\n".join([f"{prefix}{error}", *notices])) from None
    except OSError as error:
        raise UsageError(f"{prefix}{error.strerror}. Check the path and its permissions.") from None


def _load_dense_table(options: DataOptions) -> Table:
    with open_raw_table(options) as table:
        target = table.columns[-1].name if table.is_preselected else options.target
        return TableSchema(table, replace(options, target=target)).to_table()


def _read_file(path: Path, options: DataOptions, notices: list[str]) -> RawTable:
    limits.check_limit(path.stat().st_size, "bytes", limits.MAX_BYTES)
    with path.open("rb") as stream:
        header = stream.read(2**16)
    if header.startswith(_WORKBOOK_SIGNATURES):
        options.check_unset("a workbook", "encoding")
        return read_workbook(path, options, notices)
    if (frame := read_binary_format(path, header)) is not None:
        options.check_unset("this file format", "encoding", "sheet")
        return _read_frame(frame, notices)
    options.check_unset("a text file", "sheet")
    return read_delimited(path, options, notices)


def _read_frame(frame: object, notices: list[str]) -> RawTable:
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(
            f"data has the unsupported type {type(frame).__name__}. "
            "Pass a built-in name, a path, a pandas or polars DataFrame, or an (X, y) pair."
        )
    if frame.empty:
        raise UsageError(f"The table is empty: its shape is {frame.shape}. Pass one with rows and columns.")
    limits.check_shape(*frame.shape)
    columns = [
        create_column(
            normalize_text(" ".join(map(str, label)) if isinstance(label, tuple) else label), series
        )
        for label, series in frame.items()
    ]
    return RawTable(columns, lambda row: f"the row at index {frame.index[row]}", notices, ".")


def _read_pair(X: Any, y: Any, target: str | None, notices: list[str]) -> RawTable:
    X_frame, y_frame = _convert_to_frame(X, "X"), _convert_to_frame(y, "y")
    if y_frame.shape[1] != 1:
        raise UsageError(f"y has {y_frame.shape[1]} columns. Pass a single target, with one value per row.")
    if len(X_frame) != len(y_frame):
        raise UsageError(f"X has {len(X_frame):,} rows but y has {len(y_frame):,}. They must be equal.")
    are_indexed = all(isinstance(values, pd.DataFrame | pd.Series) for values in (X, y))
    if are_indexed and not X.index.equals(y.index) and X.index.isin(y.index).all():
        raise UsageError("X and y have the same index in different orders. Pass (X, y.loc[X.index]).")
    if isinstance(X_frame.columns, pd.RangeIndex):
        X_frame = X_frame.set_axis(generate_names(X_frame.shape[1]), axis=1)
    table, ((label, series),) = _read_frame(X_frame, notices), y_frame.items()
    name = normalize_text(target or (label if isinstance(label, str) else "")) or "y"
    if any(column.name == name for column in table.columns):
        raise UsageError(f"X has a column with the target's name, '{name}'. Drop it from X, or rename one.")
    table.columns.append(create_column(name, series.astype(object) if series.dtype == "category" else series))
    return replace(table, is_preselected=True)


def _convert_to_frame(values: Any, name: str) -> pd.DataFrame:
    if isinstance(values, list | tuple) and len({np.shape(row) for row in values[:1000]}) > 1:
        raise UsageError(f"The rows of {name} differ in length. Every row must have the same length.")
    try:
        return pd.DataFrame(values, copy=False)
    except (TypeError, ValueError):
        raise UsageError(f"{name} is not a 1-D or 2-D array. Pass one row per observation.") from None


def _load_sparse_table(options: DataOptions, X: Any, y: Any) -> Table:
    if X.ndim != 2 or X.dtype.kind == "c":
        raise UsageError(f"A sparse X must be 2-D and real, but has shape {X.shape} and dtype {X.dtype}.")
    if options.split_column or any(re.fullmatch(r"x\d+", fold_text(name)) for name, _ in options.read):
        raise UsageError("--read and --split COLUMN do not apply to a sparse X. Pass a DataFrame instead.")
    limits.check_limit(X.nnz, "stored values", limits.MAX_CELLS)
    limits.check_limit(X.shape[1], "columns", limits.MAX_SPARSE_COLUMNS)
    X, names = X.tocsc(copy=True).astype(float, copy=False), generate_names(X.shape[1])
    X.sum_duplicates()
    role_indices = [
        find_indices([name], names, flag)[0]
        for flag, name in options.role_columns.items()
        if isinstance(name, str)
    ]
    role_values = {names[index]: X[:, [index]].toarray().ravel() for index in role_indices}
    if options.features or options.drop or role_values or not names:
        indices = select_features(names, None, options.features, (*options.drop, *role_values))
        X, names = X[:, indices], [names[index] for index in indices]
    if (is_infinite := np.isinf(X.data)).any():
        row, column = (coordinates[is_infinite.argmax()] for coordinates in X.tocoo().coords)
        raise UsageError(f"In the row at index {row}, column '{names[column]}' is not finite. Correct it.")
    # y is parsed beside a proxy for X: the row indices, with NaN where X has a missing value.
    row_indices = np.arange(X.shape[0], dtype=float)
    row_indices[X.indices[np.isnan(X.data)]] = np.nan
    read = (*options.read, ("X", "number"), ("rows", "complete"))
    proxy = {"X": row_indices, **role_values}, y
    table = _load_dense_table(replace(options, source=proxy, features=("X",), drop=(), read=read))
    X = X[table.X[:, 0].astype(int)] if table.skipped_row_count else X
    return replace(table, X=X, features=tuple(names), origins=())
