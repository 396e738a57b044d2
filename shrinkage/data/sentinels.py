"""Detection of sentinel values: numbers such as -999 that encode a missing cell."""

import numpy as np

from shrinkage.data.column_parser import ColumnParser
from shrinkage.data.raw_table import Floats

# Runs of nines, with the variants of survey codebooks (98, 997, 8888) and instrument logs (999.9, -99.99).
_MAGNITUDES = {
    float(text)
    for length in range(2, 11)
    for text in (
        *("9" * (length - 1) + last for last in "6789"),
        *(digit * length for digit in "78"),
        *("9" * length + "." + "9" * decimals for decimals in (1, 2, 3)),
    )
}
_SENTINELS = frozenset({-1.0, -7.0, -8.0, -9.0, *_MAGNITUDES, *(-value for value in _MAGNITUDES)})


def resolve_sentinels(parser: ColumnParser, values: Floats) -> Floats:
    """Return `values` with NaN for its sentinels, unless `--read COLUMN=number` keeps them.

    A sentinel is a conventional code that is further from the column's other values than their range, or
    is at most -99 in an otherwise non-negative column. Without `--read`, it adds an error to the table.

    Parameters
    ----------
    parser : ColumnParser
        The column's parser.
    values : ndarray of shape (n_rows,)
        The parsed values, with NaN where missing. Not modified.
    """
    if not len(values) or _SENTINELS.isdisjoint((np.fmin.reduce(values), np.fmax.reduce(values))):
        return values
    is_code = np.isin(values, [*_SENTINELS]) & ~np.isnan(parser.column.point_values)  # not a date or a time
    if not len(others := values[~is_code & ~np.isnan(values)]):
        return values
    minimum, maximum = others.min(), others.max()
    margin = maximum - minimum or np.inf  # a column of two values gives the same fit for any pair
    is_outlier = (values < minimum - margin) | (values > maximum + margin)
    is_sentinel = is_code & (is_outlier | ((values <= -99) & (minimum >= 0)))
    if is_code.sum() > len(others):  # as in 96, 97, 98, 99, 100, where the codes are the measurements
        is_sentinel &= abs(values) >= 10 * max(abs(minimum), abs(maximum))
    choices = {
        "number": f"a measurement, though the others range from {minimum:.15g} to {maximum:.15g}",
        "number-or-gap": "a code for a missing value",
    }
    if parser.resolve_ambiguity(is_sentinel, choices) == "number":
        return values
    return np.where(is_sentinel, np.nan, values)
