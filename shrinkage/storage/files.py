"""Atomic writes and deletions in users' directories, with overwrite protection and locking."""

import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.storage.digests import compute_digest, compute_file_digest

Content = bytes | Path  # a Path means a copy of that file
DEFAULT_OVERWRITE_HINT = "Move it away, or choose another --out."
_LOCK_FILE_NAME = ".shrinkage-lock"
_TEMPORARY_SUFFIX = ".shrinkage-draft"
_RETRY_DELAYS = (0.01, 0.03, 0.1, 0.3, 0.6)  # seconds


def get_relative_path(path: Path, start: Path) -> str:
    """Return `path` relative to `start`, with forward slashes.

    Parameters
    ----------
    path, start : Path
        A file or directory, and the base directory.

    Returns
    -------
    str
        The relative path, or the absolute path if the two are on different Windows drives.
    """
    try:
        native_path = os.path.relpath(path, start)
    except ValueError:
        native_path = str(path.absolute())
    return native_path.replace(os.sep, "/")


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Hold an exclusive, reentrant lock on a directory, and delete a killed writer's temporary files.

    The hidden lock file exists only while the lock is held. The OS releases a killed process's lock.

    Parameters
    ----------
    directory : Path
        Created if it does not exist.
    """
    from filelock import FileLock

    directory.mkdir(parents=True, exist_ok=True)
    lock_path = directory.resolve() / _LOCK_FILE_NAME
    lock = FileLock(lock_path, is_singleton=True)
    with ExitStack() as cleanup:
        if not lock.is_locked:
            # Some network file systems have no locks. In a read-only directory, the write reports the error.
            with suppress(OSError):
                cleanup.enter_context(lock)
                for path in directory.glob(f".*{_TEMPORARY_SUFFIX}"):
                    _try_unlink(path)
            # Unlinking before the release is safe: a waiter that locks an unlinked inode retries.
            cleanup.callback(_try_unlink, lock_path)
        yield


def delete_temporary_files(directory: Path) -> None:
    """Delete the temporary files and the lock file of a killed `write_files`, if there are any.

    Parameters
    ----------
    directory : Path
        Not searched recursively, and not modified if it has no such file. It need not exist.
    """
    if any(directory.glob(".*shrinkage-*")):
        with lock_directory(directory):
            pass


def write_files(
    contents: Mapping[Path, Content],
    *,
    is_generated: Callable[[Path], bool] = lambda path: False,
    remove: Collection[Path] = (),
    hint: str = DEFAULT_OVERWRITE_HINT,
) -> None:
    """Write and delete files as one transaction, under `lock_directory`. Each replacement is atomic.

    Parameters
    ----------
    contents : mapping of Path to bytes or Path
        The files to write, in order. Symbolic links are followed and preserved.
    is_generated : callable
        Whether an existing file may be overwritten or deleted.
    remove : collection of Path
        Files to delete, if `is_generated` accepts them.
    hint : str
        The last sentence of the overwrite error.

    Raises
    ------
    UsageError
        If a file that `is_generated` rejects would be overwritten.
    ShrinkageError, OSError
        If a file cannot be written. All files are restored.
    """
    with ExitStack() as cleanup:

        def create_temporary_copy(content: Content, path: Path) -> Path:
            temporary_path = path.with_name(f".{os.urandom(6).hex()}{_TEMPORARY_SUFFIX}")
            cleanup.callback(_try_unlink, temporary_path)
            if isinstance(content, Path):
                shutil.copyfile(content, temporary_path)
            else:
                temporary_path.write_bytes(content)
            if path.exists():
                shutil.copymode(path, temporary_path)
            return temporary_path

        check_overwrite_allowed(contents, is_generated, hint)  # before any directory is created
        writes = {path.resolve(): content for path, content in contents.items()}
        for directory in sorted({path.parent.resolve() for path in (*writes, *remove)}):
            cleanup.enter_context(lock_directory(directory))
        check_overwrite_allowed(contents, is_generated, hint)  # another writer may have held the lock
        # Deletions come first: on a case-insensitive file system, an old and a new name can be one file.
        operations: dict[Path, Content | None] = {
            path: None for path in remove if path.is_file() and is_generated(path)
        }
        replacements, backups = {}, {}
        for path, content in (operations | writes).items():
            with _set_error_filename(path):
                replacements[path] = None if content is None else create_temporary_copy(content, path)
                backups[path] = create_temporary_copy(path, path) if path.exists() else None
        with ExitStack() as rollback:
            for path, replacement in replacements.items():
                _replace_file(replacement, path)
                rollback.callback(_replace_file, backups[path], path)
            rollback.pop_all()


def check_overwrite_allowed(
    contents: Mapping[Path, Content], is_generated: Callable[[Path], bool], hint: str
) -> None:
    """Check that writing `contents` loses no user data.

    Parameters
    ----------
    contents, is_generated, hint
        As for `write_files`.

    Raises
    ------
    UsageError
        If a destination exists and is not generated, empty or identical to its new content.
    """

    def can_overwrite(path: Path) -> bool:
        return path.is_file() and (
            is_generated(path)
            or compute_file_digest(path) in (compute_digest(b""), compute_digest(contents[path]))
        )

    conflicts = [f"'{path}'" for path in contents if os.path.lexists(path) and not can_overwrite(path)]
    if len(conflicts) == 1:
        raise UsageError(
            f"Refusing to overwrite {conflicts[0]}: it is not a generated file, or was modified. {hint}"
        )
    if conflicts:
        raise UsageError(
            f"Refusing to overwrite {', '.join(conflicts)}: they are not generated files, or were modified. "
            + hint.replace("Move it", "Move them")
        )


def _replace_file(source: Path | None, destination: Path) -> None:
    """Rename `source` to `destination`, or delete `destination` if `source` is None."""
    # On Windows, both fail while a virus scanner, an indexer or a viewer has either file open.
    for delay in (*_RETRY_DELAYS, None):
        try:
            with _set_error_filename(destination):
                if source:
                    source.replace(destination)
                else:
                    destination.unlink(missing_ok=True)
            return
        except PermissionError as error:
            if delay is None:
                raise ShrinkageError(
                    f"Cannot {'replace' if source else 'delete'} '{destination}': {error.strerror}. "
                    "Close any program that has the file open, and run the command again."
                ) from None
            time.sleep(delay)


def _try_unlink(path: Path) -> None:
    """Delete `path`, ignoring errors: the next `lock_directory` retries."""
    with suppress(OSError):
        path.unlink()


@contextmanager
def _set_error_filename(path: Path) -> Iterator[None]:
    """Re-raise an OSError with `path` as its filename, instead of a temporary file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
