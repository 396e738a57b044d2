"""The options that select a table and control how it is parsed."""

import hashlib
import math
import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.settings.definition import (
    Precondition,
    define_option,
    parse_float,
    parse_list,
    parse_pairs,
    parse_string,
    resolve_existing_file,
)
from shrinkage.settings.fit import InMemory
from shrinkage.settings.validation import check_choice, create_option_error

BUILT_IN_DATA = ("diabetes", "breast_cancer", "toy", "wide", "grouped")
FAMILIES = ("auto", "gaussian", "binomial")
# The values of --read for a column, and for the name `rows`. See docs/table-parsing.md.
COLUMN_KINDS = (
    *("number", "number-or-gap", "decimal-point", "decimal-comma"),
    *("text", "caseless", "label"),
    *("dmy", "mdy", "ymd", "from-YEAR", "hours-minutes", "minutes-seconds"),
)
ROW_KINDS = (
    *("drop-totals", "keep-totals", "drop-notes", "keep-notes"),
    *("drop-hidden", "keep-hidden", "complete"),
)
# The options that name a column, and the attributes of `Table` and parameters of `Study` that get its values.
ROLE_FIELDS = {
    "--weights": "sample_weight",
    "--group-by": "groups",
    "--order-by": "order",
    "--folds": "fold_ids",
}
_HAS_TABLE = Precondition(
    "a table, and --path was given without --data", lambda kind, settings: settings.data.source is not None
)
_define_table_option = partial(define_option, tracked=False, precondition=_HAS_TABLE)


def _parse_source(value: Any, base_directory: Path) -> Any:
    if not isinstance(value, str | os.PathLike) or value in BUILT_IN_DATA:
        return value
    try:
        return resolve_existing_file(value, base_directory, BUILT_IN_DATA)
    except UsageError as error:
        hint = f"--data takes the path of a table, or one of {', '.join(BUILT_IN_DATA)}."
        raise UsageError(f"{error} {hint}") from None


def _parse_column_kinds(value: Any) -> tuple[tuple[str, str], ...]:
    """Return a (column, kind) pair for each kind in COLUMN=KIND+KIND,… or in a dict."""
    column_kinds = []
    for column, kinds in parse_pairs(value):
        for kind in parse_string(kinds).lower().split("+"):
            if not re.fullmatch(r"from-\d{4}", kind):
                valid_kinds = (*COLUMN_KINDS, *ROW_KINDS) if column == "rows" else COLUMN_KINDS
                check_choice("read", kind, valid_kinds, subject=f"--read {column}")
            column_kinds.append((column, kind))
    return tuple(column_kinds)


def _parse_level(value: object) -> str:
    return str(value) if isinstance(value, bool) else parse_string(value)


def _parse_row_values(value: Any) -> str | InMemory:
    """Return a column's name, or a 1-D array-like that is named by its digest, so that the cache sees it."""
    if isinstance(value, str | int | float):
        return parse_string(value)
    if isinstance(value, dict) or getattr(value, "ndim", 1) != 1:
        raise TypeError
    values = list(value)
    return InMemory(f"array {hashlib.sha256(repr(values).encode()).hexdigest()[:12]}", values)


def _parse_penalty_factors(value: Any) -> tuple[tuple[str, float], ...]:
    factors = tuple((name, parse_float(factor)) for name, factor in parse_pairs(value))
    if not all(0 <= factor < math.inf for _, factor in factors):
        raise ValueError
    return factors


_define_row_option = partial(
    _define_table_option, parse=_parse_row_values, expected="a column's name, or in Python a 1-D array"
)


@dataclass(frozen=True)
class DataOptions:
    """The parsed table options. Each field's help text describes it."""

    # A built-in name, a Path, a DataFrame or an (X, y) pair. None selects the scene's default dataset.
    source: Any = _define_table_option(
        None,
        "NAME|FILE",
        f"{', '.join(BUILT_IN_DATA)}, or a CSV, TSV, text, xlsx, Stata or Parquet table",
        _parse_source,
        name="data",
        takes_paths=True,
    )
    target: str | None = _define_table_option(
        None, "COL", "the column to predict (default: one named target or y)", parse_string
    )
    features: tuple[str, ...] = _define_table_option(
        (), "LIST", "the columns to use (default: all usable ones)", parse_list
    )
    drop: tuple[str, ...] = _define_table_option((), "LIST", "columns to exclude", parse_list)
    encoding: str | None = _define_table_option(
        None, "NAME", "a text file's encoding (default: detected)", parse_string
    )
    sheet: str | None = _define_table_option(
        None, "NAME", "a workbook's sheet (default: the first)", parse_string
    )
    read: tuple[tuple[str, str], ...] = _define_table_option(
        (),
        "COL=KIND,…",
        "how to parse a column, such as zip=text or born=mdy (default: inferred from its cells)",
        _parse_column_kinds,
        expected="COLUMN=KIND, as in zip=text,born=mdy",
    )
    family: str = define_option(
        "auto",
        "|".join(FAMILIES),
        "least squares or logistic regression (default: auto, which is binomial for a two-valued target)",
        parse_string,
        tracked=False,
    )
    positive: str | None = _define_table_option(
        None, "LEVEL", "the class coded 1 (default: yes, true or 1; else the later when sorted)", _parse_level
    )
    weights: str | InMemory | None = _define_row_option(
        None, "COL", "the column of sample weights (default: equal weights)"
    )
    penalty_factor: tuple[tuple[str, float], ...] = _define_table_option(
        (),
        "COL=X,…",
        "multipliers of features' penalties; 0 leaves a feature unpenalised (default: 1)",
        _parse_penalty_factors,
        expected="COLUMN=NUMBER with numbers from 0 up, as in age=0,bmi=2",
        tracked=True,
    )
    group_by: str | InMemory | None = _define_row_option(
        None, "COL", "rows that share its value stay together in the split and the folds"
    )
    order_by: str | InMemory | None = _define_row_option(
        None, "COL", "split the rows in its order, and train each fold only on earlier rows"
    )
    split_column: str | None = None  # the value of --split, if it is COLUMN or COLUMN=VALUE
    fold_column: str | None = None  # the value of --folds, if it is COLUMN

    def __post_init__(self) -> None:
        check_choice("family", self.family, FAMILIES)
        if self.group_by and self.order_by:
            raise create_option_error("group_by", "and --order-by each define the folds. Remove one of them.")
        if self.fold_column and (self.group_by or self.order_by):
            flag = "--group-by" if self.group_by else "--order-by"
            raise create_option_error(
                "folds", f"COLUMN and {flag} each define the folds. Remove one of them."
            )

    def check_unset(self, source_description: str, *names: str) -> None:
        """Raise UsageError if one of the options `names`, which do not apply to the source, is set."""
        for name in names:
            if getattr(self, name) is not None:
                raise UsageError(f"--{name} does not apply to {source_description}. Remove the option.")

    @property
    def role_columns(self) -> dict[str, str | InMemory]:
        """The column or array of each row's weight, group, time or fold, by the option's flag."""
        names = self.weights, self.group_by, self.order_by, self.fold_column
        return {flag: name for flag, name in zip(ROLE_FIELDS, names, strict=True) if name}
