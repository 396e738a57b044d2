"""Assignment of a raw table's columns to roles, validation, and encoding as a numeric table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from shrinkage.data.classes import encode_target
from shrinkage.data.column_names import (
    find_indices,
    fold_text,
    format_names,
    join_items,
    quote_option_value,
    select_features,
)
from shrinkage.data.column_parser import ColumnParser
from shrinkage.data.dates import has_dates
from shrinkage.data.keywords import DEFAULT_TARGET_NAMES
from shrinkage.data.limits import MAX_LEVELS, MIN_ROWS, check_limit, check_shape
from shrinkage.data.non_features import parse_feature
from shrinkage.data.numerals import collect_decimal_marks
from shrinkage.data.raw_table import Mask, RawTable
from shrinkage.data.roles import find_role_parser, get_class_labels, parse_role, parse_target
from shrinkage.data.sentinels import resolve_sentinels
from shrinkage.data.split_column import parse_subsets, partition_split
from shrinkage.data.summary_rows import drop_summary_rows
from shrinkage.data.table import Table
from shrinkage.data.type_inference import BOOLEAN_CONVERSION, Variable, parse_variable
from shrinkage.errors import UsageError
from shrinkage.settings.data import ROLE_FIELDS, ROW_KINDS, DataOptions


class TableSchema:
    """The role and the parsed values of each column, by column index.

    Errors are collected in `table.errors` instead of being raised, so that one run reports them all.

    Parameters
    ----------
    table : RawTable
        The source's cells.
    options : DataOptions
        The options that select and parse the columns.
    """

    def __init__(self, table: RawTable, options: DataOptions) -> None:
        numerals = (token.numeral for column in table.columns for token in column.tokens)
        table.decimal_marks |= collect_decimal_marks(numerals)
        kinds = {kind for _, kind in options.read}
        table = drop_summary_rows(table, kinds)
        self.table, self.options = table, options
        self.names = names = [column.name for column in table.columns]
        self.variables: dict[int, Variable] = {}  # includes the target and the split column
        self.roles: dict[str, Variable] = {}  # the weights, groups, times or folds, by flag
        self.features: list[tuple[Variable, int | None]] = []  # with a level index for a one-hot column
        self.exclusion_reasons: dict[int, str] = {}  # omits columns that --drop or --features excludes
        self.invalid_columns: set[int] = set()
        self.is_complete = np.ones(len(table.columns[0].numbers), bool)
        if not len(self.is_complete):  # every row was rejected, so further checks would be spurious
            table.raise_errors()
        self._check_duplicate_names()

        default_targets = [name for name in names if fold_text(name) in DEFAULT_TARGET_NAMES]
        target = options.target or (default_targets[0] if len(default_targets) == 1 else None)
        split_name, self._test_value = partition_split(options.split_column, names)
        self.target_index = self._find_column(target, "--target")
        self.split_index = self._find_column(split_name, "--split")
        self.role_indices = {
            flag: self._find_column(name, flag)
            for flag, name in options.role_columns.items()
            if isinstance(name, str)
        }
        has_target = self.is_complete.copy()
        if self.target_index is not None:
            has_target = ~table.columns[self.target_index].is_missing

        included, dropped = self._group_levels(options.features), self._group_levels(options.drop)
        candidates = set[int]()
        with self._collect_errors():
            dropped_columns = [name for name, levels in dropped.items() if "" in levels]
            candidates.update(select_features(names, self.target_index, [*included], dropped_columns))
        for flag, index in {"--split": self.split_index, **self.role_indices}.items():
            if index is not None and index == self.target_index:
                table.errors.append(f"'{names[index]}' is the target. Pass another column as {flag}.")
            elif index in candidates and options.features and flag != "--split":
                table.errors.append(f"'{names[index]}' is the column of {flag}. Remove it from --features.")
        self._parse_columns(candidates.difference(self.role_indices.values()), has_target)
        for flag in options.role_columns.keys() - self.role_indices.keys():
            with self._collect_errors():
                self._add_role(find_role_parser(table, options.role_columns[flag], flag), flag)
        for role in self.roles.values():  # like the target, it cannot be dropped
            has_target = has_target & ~np.isnan(role.values)
        if self.is_complete.sum() < has_target.sum() / 2 and "complete" not in kinds:
            self._report_missing_values(has_target)
        self._check_short_rows()
        for index, (name, *_) in self.variables.items():
            if index not in (self.target_index, self.split_index):
                with self._collect_errors():
                    self._encode_column(index, included.get(name, []), dropped.get(name, []))

    @property
    def parsed_variables(self) -> list[Variable]:
        """Every variable whose missing values exclude a row."""
        return [*self.variables.values(), *self.roles.values()]

    def to_table(self) -> Table:
        """Return the complete rows with levels one-hot encoded, or raise a UsageError with all errors."""
        raw_table, is_complete, row_count = self.table, self.is_complete, int(self.is_complete.sum())
        if self.target_index is None and self.options.target is None:
            columns = format_names(self.names, 20)
            raw_table.errors.insert(0, f"Specify the target column with --target. The columns are {columns}.")
        raw_table.raise_errors()
        raw_table.notices += self.create_notices()
        assert self.target_index is not None
        target, y = self.names[self.target_index], self.variables[self.target_index].values[is_complete]
        origins = tuple(
            (variable.name, None if level is None else variable.levels[level])
            for variable, level in self.features
        )
        names = tuple(name if level is None else f"{name}={level}" for name, level in origins)
        if not names:
            raise UsageError("No feature column remains. Add one, or select columns with --features.")
        if len(set(names)) < len(names):
            ((duplicate, _),) = Counter(names).most_common(1)
            raise UsageError(f"Two encoded features are named '{duplicate}'. Rename a column.")
        if row_count < MIN_ROWS:
            raise UsageError(f"A fit requires at least {MIN_ROWS} complete rows, but there are {row_count}.")
        if y.min() == y.max():
            value = self._class_labels.get(y[0], f"{y[0]:g}")
            raise UsageError(f"The target '{target}' is constant ({value}). Choose another --target.")
        check_shape(row_count, len(names))
        rows = slice(None) if is_complete.all() else is_complete  # a slice avoids a copy
        X = np.empty((row_count, len(names)), order="F")  # it is filled, and later scaled, by column
        for index, (variable, level) in enumerate(self.features):
            X[:, index] = variable.values[rows] if level is None else variable.values[rows] == level
        subsets = None
        if self.split_index is not None:
            subsets = self.variables[self.split_index].values[rows].astype(np.intp)
        table = Table(
            X, y, names, target, len(is_complete) - row_count, tuple(raw_table.notices), origins, subsets
        )
        roles: dict[str, Any] = {ROLE_FIELDS[flag]: role.values[rows] for flag, role in self.roles.items()}
        date_columns = tuple(column.name for column in raw_table.columns if has_dates(column))
        table = replace(table, date_columns=date_columns, **roles)
        return encode_target(
            table, self.options, self._class_labels, not self.variables[self.target_index].levels
        )

    def create_notices(self) -> list[str]:
        """Return the notices about excluded columns, converted columns and skipped rows."""
        exclusions = [
            f"'{self.names[index]}' ({reason})" if self.names[index] else f"column {index + 1} ({reason})"
            for index, reason in sorted(self.exclusion_reasons.items())
        ]
        encoded = {(variable.name, level) for variable, level in self.features}
        conversions = []
        for index, (name, _, conversion, levels) in self.variables.items():
            if index == self.target_index and (levels or conversion == BOOLEAN_CONVERSION):
                continue  # `encode_target` describes it
            if levels and index not in self.exclusion_reasons:
                baselines = [text for level, text in enumerate(levels) if (name, level) not in encoded]
                conversion = "a 0/1 column per level"
                conversion += f" except {format_names(baselines, 3)}" if baselines else ""
            if conversion:
                conversions.append(f"'{name}' as {conversion}")
        notices = [f"Excluded {', '.join(exclusions)}."] if exclusions else []
        if conversions:
            notices.append(f"Read {join_items(conversions, separator='; ')}.")
        if skipped_count := np.count_nonzero(~self.is_complete):
            counts = Counter({name: np.isnan(values).sum() for name, values, *_ in self.parsed_variables})
            details = join_items([f"{count:,} in '{name}'" for name, count in (+counts).most_common()], 4)
            rows = f"{skipped_count:,} {'rows' if skipped_count > 1 else 'row'} of {len(self.is_complete):,}"
            notices.append(f"Skipped {rows} with missing values ({details}).")
        return notices

    def _parse_columns(self, candidates: set[int], has_target: Mask) -> None:
        table, options = self.table, self.options
        column_kinds = [
            (self._find_column(name, "--read"), kind) for name, kind in options.read if kind not in ROW_KINDS
        ]
        for index, column in enumerate(table.columns):
            kinds = {kind for column_index, kind in column_kinds if column_index == index}
            parser = ColumnParser(column, table, kinds, index == self.target_index)
            error_count = len(table.errors)
            result: Variable | str | None = None  # a string is the reason to exclude the column
            for flag in (flag for flag, role_index in self.role_indices.items() if role_index == index):
                self._add_role(parser, flag)
            if index == self.target_index:
                result = parse_target(parser)
                self._class_labels = get_class_labels(parser, result)
            elif index == self.split_index:
                result = parse_subsets(parser, self._test_value)
            elif index in candidates and (options.features or kinds & {"number", "text"}):
                result = parse_variable(parser)  # an explicitly selected column is never excluded
            elif index in candidates and (column.name or not column.is_missing.all()):
                result = parse_feature(parser, has_target, index, len(candidates) == 1)
            if isinstance(result, Variable) and not result.levels and index != self.split_index:
                result = result._replace(values=resolve_sentinels(parser, result.values))
            if table.errors[error_count:]:
                self.invalid_columns.add(index)
            elif isinstance(result, str):
                self.exclusion_reasons[index] = result
            elif result:
                self.variables[index] = result
                self.is_complete &= ~np.isnan(result.values)

    def _add_role(self, parser: ColumnParser, flag: str) -> None:
        error_count = len(self.table.errors)
        role = parse_role(parser, flag)
        if not self.table.errors[error_count:]:
            self.roles[flag] = role
            self.is_complete &= ~np.isnan(role.values)

    @contextmanager
    def _collect_errors(self) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self.table.errors.append(str(error))

    def _find_column(self, name: str | None, option: str) -> int | None:
        with self._collect_errors():
            return None if name is None else find_indices([name], self.names, option)[0]
        return None

    def _group_levels(self, selectors: Sequence[str]) -> dict[str, list[str]]:
        """Group `selectors` such as 'zone=north' by column. The level "" selects the entire column."""
        aliases = {fold_text(name): name for name in self.names if selectors}
        aliases |= {name: name for name in self.names}
        levels: dict[str, list[str]] = {}
        for selector in selectors:
            name, _, level = (selector, "", "") if fold_text(selector) in aliases else selector.partition("=")
            levels.setdefault(aliases.get(name) or aliases.get(fold_text(name), selector), []).append(level)
        return levels

    def _encode_column(self, index: int, included_levels: list[str], dropped_levels: list[str]) -> None:
        """Append the column's features: itself, `included_levels`, or by default all levels but the first."""
        variable, included_levels = self.variables[index], included_levels if all(included_levels) else []
        if not variable.levels:
            if included_levels or dropped_levels:
                raise UsageError(f"Column '{variable.name}' is numeric and has no levels. Omit '=LEVEL'.")
            self.features.append((variable, None))
            return
        used_levels = np.flatnonzero(np.bincount(variable.values[self.is_complete].astype(int))).tolist()
        hint = "Merge levels, or exclude the column with --drop."
        check_limit(len(included_levels or used_levels), f"levels in '{variable.name}'", MAX_LEVELS, hint)
        levels = {*(find_indices(included_levels, variable.levels, "--features", "level") or used_levels[1:])}
        levels -= {*find_indices(dropped_levels, variable.levels, "--drop", "level")}
        self.features += [(variable, level) for level in sorted(levels)]
        if not levels:
            self.exclusion_reasons[index] = "one level only"

    def _check_duplicate_names(self) -> None:
        for name in [name for name, count in Counter(self.names).items() if name and count > 1]:
            first, second, *_ = (index + 1 for index, other in enumerate(self.names) if other == name)
            self.table.errors.append(f"Columns {first} and {second} are both named '{name}'. Rename one.")

    def _report_missing_values(self, has_target: Mask) -> None:
        """Add an error that names the sparsest columns, without which half of the rows are complete."""
        has_value = {
            variable.name: ~np.isnan(variable.values)
            for index, variable in self.variables.items()
            if index != self.target_index
        }
        sparsest = sorted(has_value, key=lambda name: has_value[name][has_target].sum())
        is_retained = has_target
        while sparsest and (is_retained & has_value[sparsest[-1]]).sum() >= has_target.sum() / 2:
            is_retained = is_retained & has_value[sparsest.pop()]
        self.table.errors.append(
            f"Missing values leave only {self.is_complete.sum():,} rows of {len(is_retained):,}. Fill them, "
            f"keep {is_retained.sum():,} rows with --drop {quote_option_value(*sparsest)}, or fit the "
            "complete rows with --read rows=complete."
        )

    def _check_short_rows(self) -> None:
        """Report rows with too few cells: the omitted cell is unknown, so values may have shifted left."""
        last_column = next((column for column in self.table.columns[::-1] if column.name), None)
        if not last_column or not (is_suspect := self.is_complete & last_column.is_missing).any():
            return
        if np.isnan(last_column.point_values).all():
            return
        locations = {*map(self.table.locate_row, np.flatnonzero(is_suspect))}
        if lines := sorted(self.table.find_short_lines() & locations):
            self.table.errors.append(
                f"There are too few cells on {join_items(lines)}. Mark missing ones as NA."
            )
