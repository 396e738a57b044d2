"""Truncated SHA-256 digests, which identify generated files and detect changed inputs."""

import hashlib
import io
from pathlib import Path

_BLOCK_SIZE = 1 << 20
_DIGEST_LENGTH = 20


def compute_digest(content: bytes | Path, *, exact: bool = False) -> str:
    """Compute a digest of 20 hexadecimal digits.

    Parameters
    ----------
    content : bytes or Path
        The data, or the file that contains it.
    exact : bool
        If False, CRLF in text is hashed as LF, because Git may convert line endings.
    """
    hasher = hashlib.sha256()
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        while block := file.read(_BLOCK_SIZE) + file.readline():  # whole lines, so that no CRLF is split
            exact = exact or b"\0" in block  # as in Git, a NUL byte marks a binary file
            hasher.update(block if exact or b"\r" not in block else block.replace(b"\r\n", b"\n"))
    return hasher.hexdigest()[:_DIGEST_LENGTH]


def compute_file_digest(path: Path) -> str | None:
    """Return the digest of the file at `path`, or None if it is missing or unreadable."""
    try:
        return compute_digest(path) if path.is_file() else None
    except OSError:
        return None
