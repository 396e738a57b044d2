"""Exceptions that the command line reports as a message without a traceback."""

import errno
import os

__all__ = ["ShrinkageError", "Unsuitable", "UsageError"]


class ShrinkageError(Exception):
    """A render or a check failed. The command exits with `exit_status`."""

    exit_status = 1


class UsageError(ShrinkageError, ValueError):
    """An option or an input is invalid. The message states the cause and the fix."""

    exit_status = 2


class Unsuitable(UsageError):
    """The scene does not support this table or these options. A group skips it with a notice."""


def to_shrinkage_error(error: Exception) -> ShrinkageError:
    """Convert any exception to a ShrinkageError.

    Parameters
    ----------
    error : Exception
        Returned unchanged if it is a ShrinkageError, and otherwise attached as `__cause__`.

    Returns
    -------
    ShrinkageError
        Its message includes the traceback only for an unexpected exception type.
    """
    if isinstance(error, ShrinkageError):
        return error
    if isinstance(error, OSError) and error.strerror:
        converted = ShrinkageError(_describe_os_error(error))
    elif isinstance(error, MemoryError):
        converted = ShrinkageError("Out of memory. Try --jobs 1, a smaller --size or a smaller table.")
    elif isinstance(error, UserWarning):  # matplotlib's missing-glyph warning, promoted to an exception
        converted = UsageError(str(error))
    elif isinstance(error, ModuleNotFoundError):
        converted = ShrinkageError(
            f"The required module '{error.name}' is not installed. In the checkout, run `make` "
            "and then use `.venv/bin/python render.py`, or run `pip install -e .`"
        )
    else:
        import traceback

        converted = ShrinkageError("".join(traceback.format_exception(error)).rstrip())
    converted.__cause__ = error
    return converted


def _describe_os_error(error: OSError) -> str:
    import tempfile

    message = f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror)
    temporary_root = tempfile.tempdir  # None until first use
    may_be_temporary = not error.filename or str(error.filename).startswith(
        f"{temporary_root}{os.sep}shrinkage-"
    )
    if error.errno == errno.ENOSPC and temporary_root and may_be_temporary:
        return (
            f"{message}. Temporary files are written to {temporary_root}; "
            "if it is full, set TMPDIR to another directory."
        )
    return message
