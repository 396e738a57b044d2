"""Loading of a built-in data set, a file, a DataFrame or an (X, y) pair as a numeric table."""

from shrinkage.data.load import load_table

__all__ = ["load_table"]
