"""Trigger a `mkdocs serve` rebuild when an input outside `docs_dir` is created, modified or deleted.

The server's observer rejects a missing path and drops a deleted one. So a thread polls the inputs, and
signals a change by writing to a temporary file that the server watches.
"""

import os
import time
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from mkdocs.livereload import LiveReloadServer

from shrinkage.markdown.private_files import iter_marker_paths
from shrinkage.settings.file import find_settings_file

_POLL_INTERVAL = 0.5  # seconds
_Snapshot = set[tuple[Path, int, int]]


class InputWatcher:
    """Poll files and directories, which need not exist, on behalf of a live-reload server."""

    def __init__(self) -> None:
        self._snapshots: dict[Path, _Snapshot] = {}
        self._stop_event = Event()
        self._thread: Thread | None = None

    def add_paths(self, paths: Iterable[Path]) -> None:
        """Watch `paths` for changes from their current state. Paths that are already watched are skipped."""
        self._snapshots.update({path: _take_snapshot(path) for path in paths if path not in self._snapshots})

    def start(self, server: LiveReloadServer) -> None:
        """Start polling, and make `server` rebuild after each change."""
        signal_directory = TemporaryDirectory(prefix="shrinkage-")
        server.watch(signal_directory.name)
        self._thread = Thread(target=self._poll_paths, args=(signal_directory,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Stop polling and delete the temporary directory."""
        self._stop_event.set()
        if self._thread:
            self._thread.join()

    def _poll_paths(self, signal_directory: TemporaryDirectory[str]) -> None:
        with signal_directory:
            while not self._stop_event.wait(_POLL_INTERVAL):
                previous = self._snapshots.copy()
                current = {path: _take_snapshot(path) for path in previous}
                if current != previous:
                    self._snapshots.update(current)
                    Path(signal_directory.name, "changed").write_text(str(time.time_ns()), encoding="ascii")


def find_missing_paths(page: Path) -> set[Path]:
    """Return the nonexistent paths that the markers or the settings file of `page` may refer to.

    Option parsing fails on a missing file, so such a path is never among the page's resolved inputs.
    """
    paths = set(iter_marker_paths(page))
    if settings_file := find_settings_file(page.parent):
        with suppress(OSError, ValueError):
            config = tomllib.loads(settings_file.read_text(encoding="utf-8-sig"))
            paths.update(settings_file.parent / value for value in _iter_strings(config))
    return {Path(os.path.normpath(path)) for path in paths if not os.path.lexists(path)}


def _iter_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from _iter_strings(item)


def _take_snapshot(path: Path) -> _Snapshot:
    snapshot = set()
    with suppress(OSError, ValueError):
        for file in filter(Path.is_file, (path, *path.rglob("*"))):
            status = file.stat()
            snapshot.add((file, status.st_mtime_ns, status.st_size))
    return snapshot
