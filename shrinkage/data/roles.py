"""Parsing of the target, and of the columns that give each row's weight, group, time or fold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shrinkage.data.column_names import find_indices
from shrinkage.data.column_parser import ColumnParser
from shrinkage.data.raw_table import RawTable, create_column
from shrinkage.data.type_inference import (
    BOOLEAN_CONVERSION,
    Variable,
    parse_categorical,
    parse_quantity,
    parse_variable,
)
from shrinkage.errors import UsageError
from shrinkage.settings.fit import InMemory


def parse_target(parser: ColumnParser) -> Variable:
    """Parse the target as numbers or levels. A missing value is never a level."""
    column = parser.column
    if len(column.tokens) == 2:  # the categories 2 and 10 sort as numbers, as they do in a file
        parser = replace(parser, column=replace(column, is_categorical=False))
    variable = parse_variable(parser)
    if column.is_missing.all():
        parser.table.errors.append(f"The target '{column.name}' has no values. Choose another --target.")
    return variable._replace(values=np.where(column.is_missing, np.nan, variable.values))


def get_class_labels(parser: ColumnParser, target: Variable) -> dict[float, str]:
    """Return the source's text for each value of `target` that is a level or a boolean."""
    column = parser.column
    if target.levels or column.is_boolean:
        return dict(enumerate(target.levels or ("False", "True")))
    labels = {}
    for value in (0.0, 1.0) if target.conversion == BOOLEAN_CONVERSION else ():
        if len(codes := column.codes[(target.values == value) & (column.codes >= 0)]):
            labels[value] = column.tokens[np.bincount(codes).argmax()].text
    return labels


def find_role_parser(table: RawTable, source: str | InMemory, flag: str) -> ColumnParser:
    """Return the parser of the column or array `source`. Raise UsageError if it does not match `table`."""
    if isinstance(source, str):
        [index] = find_indices([source], [column.name for column in table.columns], flag)
        return ColumnParser(table.columns[index], table)
    if len(source.value) != (row_count := len(table.columns[0].numbers)):
        raise UsageError(f"{flag} has {len(source.value):,} values, but the table has {row_count:,} rows.")
    return ColumnParser(create_column(flag.removeprefix("--"), pd.Series(source.value)), table)


def parse_role(parser: ColumnParser, flag: str) -> Variable:
    """Parse the column that the option `flag` names. Invalid cells add errors to the parser's table."""
    column, errors = parser.column, parser.table.errors
    if flag in ("--group-by", "--folds"):
        variable = parse_categorical(parser)
        return variable._replace(values=np.where(column.is_missing, np.nan, variable.values))
    if (quantity := parse_quantity(parser)) is None:
        errors.append(
            f"{flag} requires {'numbers' if flag == '--weights' else 'numbers or dates'}, but column "
            f"'{column.name}' contains text, such as '{column.get_text(column.is_missing.argmin())}'."
        )
        return Variable(column.name, column.numbers)
    if flag == "--weights":
        parser.report_cells(quantity.values < 0, "is negative. A weight must be 0 or more.", max_count=3)
        if not np.nan_to_num(quantity.values).any():
            errors.append(f"--weights: column '{column.name}' has no value above 0.")
    return quantity
