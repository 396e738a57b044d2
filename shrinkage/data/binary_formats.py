"""File formats other than delimited text and workbooks: read by pandas, or rejected by name."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from shrinkage.errors import UsageError

# Each format's name, file signature and pandas reader.
_FORMATS: list[tuple[str, bytes, Callable[[Path], pd.DataFrame] | None]] = [
    ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", pd.read_stata),
    ("Parquet", rb"PAR1\x15", pd.read_parquet),
    ("Feather", rb"ARROW1\0", pd.read_feather),
    ("SPSS", rb"\$FL[23]", pd.read_spss),
    ("ARFF", rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\n]*\n)*@relation\s", None),
    ("R data", rb"RD[ABX][23]\n|X\n\0\0\0", None),
    ("SAS", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", None),
    ("MATLAB", rb"MATLAB \d\.\d MAT-file", None),
    ("NumPy", rb"\x93NUMPY", None),
    ("HDF5", rb"\x89HDF", None),
    ("SQLite", rb"SQLite format 3\0", None),
    ("JSON", rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:', None),
    ("compressed", rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd", None),
]
_R_SUFFIXES = (".rda", ".rdata", ".rds")  # these files are compressed, which conceals their signature
_HINT = "Save the table as CSV or xlsx, or pass a DataFrame from Python."


def read_binary_format(path: Path, header: bytes) -> pd.DataFrame | None:
    """Read a file whose signature is that of a known format.

    Parameters
    ----------
    path : Path
        The file.
    header : bytes
        Its first bytes.

    Returns
    -------
    DataFrame or None
        None if no signature matches.

    Raises
    ------
    UsageError
        If the format is unsupported, its reader's optional dependency is missing, or the file is corrupt.
    """
    for name, signature, read_file in _FORMATS:
        if not re.match(signature, header):
            continue
        if read_file is None:
            name = "R data" if path.suffix.lower() in _R_SUFFIXES else name
            raise UsageError(f"{name[0].upper()}{name[1:]} files are not supported. {_HINT}")
        try:
            return read_file(path)
        except (
            Exception
        ) as error:  # each reader has its own exception types, and ImportError names the package
            raise UsageError(f"Cannot read this {name} file: {str(error).rstrip('.')}. {_HINT}") from None
    return None
