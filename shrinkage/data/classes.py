"""Selection of the target's family, and coding of its classes as 0 and 1."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from shrinkage.data.column_names import find_indices, fold_text, format_names
from shrinkage.data.keywords import FALSE_KEYWORDS, TRUE_KEYWORDS
from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions


def encode_target(
    table: Table, options: DataOptions, labels: Mapping[float, str], is_numeric: bool = True
) -> Table:
    """Return `table` with a two-class target coded as 0 and 1, or unchanged for a numeric target.

    Parameters
    ----------
    table : Table
        Its `y` has numbers, or the codes of text levels in sorted order.
    options : DataOptions
        Supplies `family` and `positive`.
    labels : mapping of float to str
        The source's text for the values of `y` that were not written as numbers.
    is_numeric : bool
        False if `y` has the codes of text levels.

    Raises
    ------
    UsageError
        If the target needs `positive`, or has no such class.
    """
    values, target, is_gaussian = np.unique(table.y), table.target, options.family == "gaussian"
    is_regression = is_gaussian or (options.family == "auto" and len(values) != 2)
    if is_numeric and is_regression and options.positive is None:
        return table
    names = [labels.get(value, f"{value:.15g}") for value in values.tolist()]
    if options.positive is not None:
        index = _find_class(options.positive, names, values.tolist() if is_numeric else [])
    elif len(names) == 2:
        # A single letter means yes only in the pairs that are parsed as booleans, which are numeric.
        index = int(fold_text(names[0]) not in {"1", *(word for word in TRUE_KEYWORDS if word[1:])})
    else:
        raise UsageError(
            f"The target '{target}' has {len(names):,} {'values' if is_numeric else 'classes'} "
            f"({format_names(names, 5)}), and logistic regression requires 2. Fit one against the rest with "
            "--positive LEVEL, or choose another --target."
        )
    is_positive, positive = table.y == values[index], names.pop(index)
    coding = f"'{positive}' ({is_positive.sum():,} of {len(is_positive):,} rows)"
    table = replace(table, y=is_positive.astype(float))
    if is_gaussian:
        notice = f"Fitting least squares to '{target}', with {coding} as 1 and {format_names(names, 5)} as 0."
        return replace(table, notices=(*table.notices, notice))
    notice = f"Fitting logistic regression to '{target}': the positive class is {coding}"
    notice += f", against {format_names(names, 5)}."
    if options.positive is None and options.family == "auto":
        notice += " To change that, use --positive or --family gaussian."
    return replace(
        table,
        positive_label=positive,
        negative_label=f"not {positive}" if names[1:] else names[0],
        is_one_vs_rest=len(names) > 1,
        notices=(*table.notices, notice),
    )


def _find_class(query: str, names: list[str], numbers: list[float]) -> int:
    """Return the index of the class that equals `query` as a boolean, a number or text."""
    if numbers == [0, 1] and (key := fold_text(query)) in TRUE_KEYWORDS | FALSE_KEYWORDS:
        return int(key in TRUE_KEYWORDS)
    with suppress(ValueError):
        return numbers.index(float(query))
    return find_indices([query], names, "--positive", "level")[0]
