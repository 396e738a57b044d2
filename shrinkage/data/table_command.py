"""`shrinkage table FILE`: each column's inferred type, and the excluded rows and columns."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from shrinkage.assets import ASSETS
from shrinkage.console import print_output
from shrinkage.data.column_names import format_names, join_items
from shrinkage.data.load import apply_penalty_factors
from shrinkage.data.schema import TableSchema
from shrinkage.data.sources import open_raw_table
from shrinkage.errors import UsageError
from shrinkage.settings.layers import resolve_settings
from shrinkage.settings.options import add_options
from shrinkage.storage.files import write_files


def run_table_command(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> int:
    """Print a summary of the table that `arguments` names.

    Parameters
    ----------
    parser : argparse.ArgumentParser
        The subcommand's parser, to which the options are added.
    arguments : sequence of str
        The command-line arguments after `table`.

    Returns
    -------
    int
        The exit status, 0.

    Raises
    ------
    UsageError
        After printing the summary, if the table has invalid or ambiguous cells.
    """
    parser.description = "Show each column's inferred type, and the rows and columns that are excluded."
    parser.add_argument("file", nargs="?", metavar="FILE", help="the table (default: the settings file's)")
    parser.add_argument("--split", metavar="COL[=VALUE]", help="the column that marks training and test rows")
    parser.add_argument("--folds", metavar="COL", help="the column of each row's fold")
    parser.add_argument("--example", action="store_true", help="write houses.csv here, and summarize it")
    add_options(parser, "data")
    raw_options = vars(parser.parse_args(arguments))
    if raw_options["example"]:
        raw_options["file"] = Path("houses.csv")
        write_files(
            {raw_options["file"]: ASSETS / "houses.csv"}, hint="Move it, or run in another directory."
        )
    options = resolve_settings(raw_options | {"data": raw_options["file"] or raw_options["data"]})[0].data
    if options.source is None or isinstance(options.source, str):
        raise UsageError(f"Specify a file, as in `{parser.prog} houses.csv`.")
    with open_raw_table(options) as table:
        schema = TableSchema(table, options)
        notices = [*table.notices, *schema.create_notices()]
        table.notices.clear()  # they are printed below, so an error must not repeat them
        indices = [
            index for index, name in enumerate(schema.names) if name or index in schema.exclusion_reasons
        ]
        rows = [("column", "kind", "missing", "range or levels")]
        rows += [_describe_column(schema, index) for index in indices]
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        for row in rows:
            print_output("  ".join(map(str.ljust, row, widths)).rstrip())
        print_output("\n".join([f"\n{schema.is_complete.sum():,} rows are complete.", *notices]))
        for variable in {variable.name: variable for variable in schema.parsed_variables}.values():
            if locations := [*map(schema.table.locate_row, np.flatnonzero(np.isnan(variable.values)))]:
                print_output(f"'{variable.name}' has no value on {join_items(locations, 100)}.")
        table.raise_errors()
        if schema.target_index is not None and schema.features:
            try:
                encoded = apply_penalty_factors(schema.to_table(), options)
            finally:
                table.notices.clear()
            for notice in encoded.notices:
                if notice not in notices:
                    print_output(notice)
            if factors := [
                f"{name}={factor:g}" for name, factor in encoded.penalty_factors.items() if factor != 1
            ]:
                print_output(f"Penalty factors: {join_items(factors, 100)}.")
    return 0


def _describe_column(schema: TableSchema, index: int) -> tuple[str, str, str, str]:
    """Return the column's name, kind, missing count, and range or levels."""
    name = schema.names[index] or f"column {index + 1}"
    missing_count = f"{schema.table.columns[index].is_missing.sum():,}"
    if index in schema.invalid_columns:
        return name, "unresolved", missing_count, "see below"
    flags = [flag for flag, role_index in schema.role_indices.items() if role_index == index]
    if not flags and (index in schema.exclusion_reasons or index not in schema.variables):
        return name, "excluded", missing_count, schema.exclusion_reasons.get(index, "by --drop or --features")
    _, values, conversion, levels = schema.variables.get(index) or schema.roles[flags[0]]
    role = "target" if index == schema.target_index else ", ".join(flag.removeprefix("--") for flag in flags)
    if levels:
        return name, role or "text", missing_count, f"{len(levels)} levels: {format_names(levels, 20)}"
    if index == schema.split_index:
        training, validation, test = (f"{(values == subset).sum():,}" for subset in range(3))
        return (
            name,
            "split",
            missing_count,
            f"{training} training, {validation} validation and {test} test rows",
        )
    series = pd.Series(values)
    value_range = f"{series.min():.15g} to {series.max():.15g}" + (conversion and f", as {conversion}")
    return (
        name,
        role or "number",
        f"{series.isna().sum():,}",
        value_range,
    )
