"""`--watch`: build again in the same process whenever an input changes.

The inputs are the files that a build opened, as reported by Python's audit events. That covers tables,
settings, scenes, solvers and their imports, and also the files that they read without declaring them.
"""

import gc
import importlib
import os
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

import watchfiles

from shrinkage.catalogue import SCENES_DIRECTORY
from shrinkage.console import print_notice
from shrinkage.errors import to_shrinkage_error
from shrinkage.settings.file import SETTINGS_FILE_NAME

QUIET_PERIOD = 5  # milliseconds without a file event, after which a save counts as complete
POLL_INTERVAL = 250  # milliseconds; covers file systems that send no events
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
_PACKAGE_DIRECTORIES = (
    Path(__file__).parent.parent,
    *map(SCENES_DIRECTORY.with_name, ("assets", "models", "scenes")),
)
Signature = tuple[int, int, int] | None


class InputRecorder:
    """Records the files that this process reads and the directories that it walks.

    Attributes
    ----------
    signatures : dict of Path to tuple or None
        Each input's modification time, size and inode from before it was read. None if it was missing.
    """

    def __init__(self) -> None:
        self.signatures: dict[Path, Signature] = {}
        self.is_recording = False
        libraries = (sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib"))
        scratch = os.path.join(tempfile.gettempdir(), "shrinkage-")  # noqa: PTH118
        self._ignored_prefixes = (*libraries, scratch, "/proc/", "/sys/", "/dev/")
        self._outputs: set[Path] = set()
        sys.addaudithook(self._handle_event)

    def add_inputs(self, paths: Iterable[Path]) -> None:
        """Watch those of `paths` that are new, from their current state."""
        for path in paths:
            if path not in self.signatures and path not in self._outputs:
                self.signatures[path] = _get_signature(path)

    def find_changes(self) -> list[Path]:
        """Return the inputs that differ from their `signatures`."""
        return [path for path, signature in self.signatures.items() if _get_signature(path) != signature]

    def _handle_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_recording or event not in ("open", "os.scandir", "os.rename", "sqlite3.connect"):
            return
        name = arguments[event == "os.rename"]
        if not isinstance(name, str | os.PathLike):
            return
        path = Path(os.path.abspath(name))  # noqa: PTH100
        if str(path).startswith(self._ignored_prefixes) or path.suffix == ".pyc":
            return
        is_hidden = path.name.startswith(".")
        if event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            self.signatures.pop(path, None)
            self._outputs.add(path.parent if is_hidden else path)  # temporary files have ever new names
        elif not (is_hidden and path.parent in self._outputs) and not (
            event == "os.scandir" and _is_in_package(path)
        ):
            self.add_inputs([path])


def watch_inputs(build: Callable[[], int]) -> NoReturn:
    """Call `build` now, and again after each change to a file that it read, until interrupted.

    Parameters
    ----------
    build : callable
        Plans and runs the jobs in this process, and returns an exit status. An exception is reported.
    """
    recorder = InputRecorder()
    recorder.add_inputs(directory / SETTINGS_FILE_NAME for directory in (Path.cwd(), *Path.cwd().parents))
    while True:
        recorder.signatures = {path: _get_signature(path) for path in recorder.signatures}
        recorder.is_recording = True
        try:
            status = build()
        except Exception as error:
            print_notice(f"error: {to_shrinkage_error(error)}")
            status = 1
        recorder.is_recording = False
        # The build may have failed on a missing file, whose creation modifies a directory.
        directories = (
            _list_nearby_directories(recorder.signatures) - recorder.signatures.keys() if status else set()
        )
        recorder.add_inputs(directories)
        for module in (
            "pipeline.rendering",
            "pipeline.drawing",
            "media.video",
        ):  # an up-to-date build imports none
            importlib.import_module(f"shrinkage.{module}")
        gc.collect()
        print_notice("Watching for changes. Press Ctrl-C to stop.")
        changes = _wait_for_changes(recorder)
        for directory in directories:
            recorder.signatures.pop(directory, None)
        if any(_is_in_package(path) or path.suffix.lower() in _FONT_SUFFIXES for path in changes):
            os.execv(sys.executable, sys.orig_argv)  # imported modules and loaded fonts cannot be replaced
        importlib.invalidate_caches()


def _wait_for_changes(recorder: InputRecorder) -> list[Path]:
    if changes := recorder.find_changes():  # made during the build
        return changes
    # Directories are watched, because many editors save by replacing the file.
    paths = {path if path.is_dir() else path.parent for path in recorder.signatures if path.exists()}
    for _ in watchfiles.watch(
        *filter(Path.is_dir, paths | {Path.cwd()}),
        watch_filter=None,
        step=QUIET_PERIOD,
        rust_timeout=POLL_INTERVAL,
        yield_on_timeout=True,
        recursive=False,
        ignore_permission_denied=True,
    ):
        if changes := recorder.find_changes():
            break
    return changes


def _list_nearby_directories(inputs: Iterable[Path]) -> set[Path]:
    """Return the working directory, those of `inputs` and of the arguments, and their subdirectories."""
    parents = {Path.cwd(), *(path.parent for path in inputs if path.is_file() and not _is_in_package(path))}
    children = (child for parent in parents for child in parent.glob("[!.]*") if child.is_dir())
    return {*parents, *children, *(Path(argument).absolute().parent for argument in sys.argv[1:])}


def _is_in_package(path: Path) -> bool:
    return any(path.is_relative_to(directory) for directory in _PACKAGE_DIRECTORIES)


def _get_signature(path: Path) -> Signature:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
