"""The entry point for every data source. Built-in data sets are loaded without importing pandas."""

import os
from dataclasses import replace

import numpy as np

from shrinkage.assets import ASSETS
from shrinkage.data.classes import encode_target
from shrinkage.data.column_names import find_indices, generate_names, select_features
from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.models import synthetic
from shrinkage.settings.data import BUILT_IN_DATA, DataOptions

_CLASS_LABELS = {"diagnosis": {0.0: "benign", 1.0: "malignant"}}  # by built-in target


def load_table(options: DataOptions) -> Table:
    """Load a data source as a numeric table.

    Parameters
    ----------
    options : DataOptions
        The source (default: "diabetes"), and the options that select and parse its columns.

    Returns
    -------
    Table
        The complete rows, with categorical columns one-hot encoded.

    Raises
    ------
    UsageError
        If the source is unreadable, invalid or ambiguous, or an option does not apply to it.
    """
    source = "diabetes" if options.source is None else options.source
    is_built_in = isinstance(source, str) and source in BUILT_IN_DATA
    if is_built_in or not isinstance(source, str | os.PathLike):
        options.check_unset("built-in or in-memory data", "encoding", "sheet")
    if is_built_in:
        return apply_penalty_factors(_load_built_in(str(source), options), options)
    from shrinkage.data.sources import load_user_table

    return apply_penalty_factors(load_user_table(options), options)


def apply_penalty_factors(table: Table, options: DataOptions) -> Table:
    """Return `table` with the factors of `options.penalty_factor`. A column's name selects all its levels."""
    if not options.penalty_factor:
        return table
    names = list(dict.fromkeys([*(column for column, _ in table.origins), *table.features]))
    queries, values = zip(*options.penalty_factor, strict=True)
    indices = find_indices(queries, names, "--penalty-factor", "feature")
    by_name: dict[str, float] = {}
    for index, value in zip(indices, values, strict=True):
        if by_name.setdefault(names[index], value) != value:
            raise UsageError(f"--penalty-factor gives '{names[index]}' two different factors. Remove one.")
    factors = {
        feature: by_name.get(feature, by_name.get(column, 1.0))
        for feature, (column, _) in zip(table.features, table.origins, strict=True)
    }
    if not any(factors.values()):
        raise UsageError(
            "--penalty-factor is 0 for every feature, so λ has no effect. Penalise at least one."
        )
    return replace(table, penalty_factors=factors)


def _load_built_in(source: str, options: DataOptions) -> Table:
    columns = options.role_columns | {"--split": options.split_column, "--read": options.read}
    if given := [
        f"{flag} {value}" if isinstance(value, str) else flag for flag, value in columns.items() if value
    ]:
        raise UsageError(f"{given[0]} does not apply to the built-in data '{source}'. Pass a file as --data.")
    if (path := ASSETS / f"{source}.csv").exists():
        header, *lines = path.read_text("ascii").splitlines()
        names, values = header.split(","), np.loadtxt(lines, delimiter=",")
    else:
        dataset = getattr(synthetic, source)()
        values = np.column_stack([dataset.X, dataset.y])
        names = [*generate_names(dataset.X.shape[1]), "y"]
    (target_index,) = find_indices([options.target or names[-1]], names, "--target")
    indices = select_features(names, target_index, options.features, options.drop)
    features = tuple(names[index] for index in indices)
    table = Table(values[:, indices], values[:, target_index].copy(), features, names[target_index])
    return encode_target(table, options, _CLASS_LABELS.get(table.target, {}))
