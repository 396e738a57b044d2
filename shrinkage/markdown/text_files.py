"""Read pages and source files as text that encodes back to identical bytes."""

import codecs
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from shrinkage.errors import UsageError
from shrinkage.storage.text_encoding import detect_encoding

PAGE_SUFFIXES = (".md", ".qmd", ".markdown")
MAX_FILE_SIZE = 20_000_000
_EXCLUDED_DIRECTORIES = {"_build", "_site", "_book", "node_modules", "site-packages"}


@dataclass(frozen=True)
class TextFile:
    """A file's bytes, text and encoding. A byte-order mark remains the first character of `text`."""

    data: bytes
    text: str
    encoding: str


def read_text(path: Path) -> TextFile:
    """Read and decode a file.

    Parameters
    ----------
    path : Path
        A page or source file.

    Returns
    -------
    TextFile

    Raises
    ------
    UsageError
        If the file is unreadable, exceeds `MAX_FILE_SIZE` bytes or cannot be decoded losslessly.
    """
    try:
        if path.stat().st_size > MAX_FILE_SIZE:
            raise UsageError(f"{path.name} exceeds the size limit of {MAX_FILE_SIZE // 10**6} MB. Split it.")
        return decode_text(path.read_bytes(), path.name)
    except OSError as error:
        raise UsageError(f"Cannot read {path.name}: {error.strerror}.") from None


def decode_text(data: bytes, name: str) -> TextFile:
    """Decode `data` losslessly, or raise a `UsageError` that includes the file's `name`."""
    with suppress(UnicodeDecodeError):  # an up-to-date build must not import the detection library
        if b"\0" not in data:
            return TextFile(data, data.decode(), "utf-8")
    # The "utf-16" codec would drop the byte-order mark and encode in native byte order.
    utf_16 = "utf-16-be" if data.startswith(codecs.BOM_BE) else "utf-16-le"
    encoding = detect_encoding(data) or "utf-8"
    encoding = {"utf-8-sig": "utf-8", "utf-16": utf_16}.get(encoding, encoding)
    text = data.decode(encoding, errors="replace")
    if "\0" in text and encoding == "utf-8":
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError(f"{name} has a NUL character on line {line}. Remove it, and save the text as UTF-8.")
    if text.encode(encoding, errors="replace") != data:
        raise UsageError(f"{name} is not valid UTF-8, UTF-16, Windows-1252 or GB18030. Save it as UTF-8.")
    return TextFile(data, text, encoding)


def find_pages(directory: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Find pages recursively, skipping hidden directories, build output and installed packages.

    Parameters
    ----------
    directory : Path
        The root. Symbolic links are followed.
    on_error : callable, optional
        Called with the `OSError` of each unreadable directory.

    Returns
    -------
    iterator of Path
    """
    visited = set()
    for parent, subdirectories, files in os.walk(directory, onerror=on_error, followlinks=True):
        if Path(parent).resolve() in visited:  # reached again through a symbolic link
            subdirectories.clear()
            continue
        visited.add(Path(parent).resolve())
        subdirectories[:] = sorted(
            name
            for name in subdirectories
            if name[0] != "."
            and name not in _EXCLUDED_DIRECTORIES
            and not Path(parent, name, "pyvenv.cfg").exists()
        )
        for name in sorted(files):
            if name[0] != "." and name.lower().endswith(PAGE_SUFFIXES) and Path(parent, name).is_file():
                yield Path(parent, name)
