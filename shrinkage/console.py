"""Console output: results go to stdout, and notices to stderr."""

import errno
import os
import sys
from typing import TextIO


def print_notice(message: object) -> None:
    """Print `message` to stderr and flush. A closed pipe is ignored."""
    _print_line(message, sys.stderr)


def print_output(line: object) -> None:
    """Print `line` to stdout and flush. A closed pipe is ignored."""
    _print_line(line, sys.stdout)


def _print_line(line: object, stream: TextIO) -> None:
    try:
        print(line, file=stream, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            raise
        # Discard further output, so that `| head` affects neither the other stream nor the exit status.
        with open(os.devnull, "wb") as null_device:  # noqa: PTH123
            os.dup2(null_device.fileno(), stream.fileno())
