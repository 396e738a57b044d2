"""Detect the files that may be private. A site publishes one only if a page links to it."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from shrinkage.errors import UsageError
from shrinkage.markdown.markers import parse_markers
from shrinkage.markdown.text_files import read_text
from shrinkage.pipeline.record import Record
from shrinkage.settings.file import SETTINGS_FILE_NAME, read_settings_file
from shrinkage.settings.layers import resolve_settings
from shrinkage.settings.serialization import list_input_files

GENERATED = "is a generated file"
_INPUT = "is an input of a figure or value"
# An allowlist, so that a data format that is not known here counts as private.
_WEB_ASSET_NAME = re.compile(
    r""".*\.(html?|md|markdown|css|m?js|map|wasm|xml|webmanifest|pdf
    |png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|ogg|wav|vtt|woff2?|[ot]tf|eot)
    |CNAME|_headers|_redirects|(robots|llms|ads)\.txt""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE_NAME = re.compile(rf".*\.pyc?\b.*|.*{re.escape(SETTINGS_FILE_NAME)}.*")  # also matches their backups


def find_private_files(
    files: Collection[Path], inputs: Iterable[Path], unbuilt_pages: Iterable[Path] = ()
) -> dict[Path, str]:
    """Select the files that must not be published without a link.

    These are generated files, current and former inputs, and files named like an input, such as backups.
    If a scene or solver has no `READS`, every file that is not a web asset is included too.

    Parameters
    ----------
    files : collection of Path
        The static files that the builder would publish, and any render records outside them.
    inputs : iterable of Path
        The tables, settings files, fonts, code and `READS` entries that the built pages depend on.
    unbuilt_pages : iterable of Path
        Pages, such as drafts, whose dependencies are not in `inputs`.

    Returns
    -------
    dict of Path to str
        The private subset of `files`. Each value is the reason, as a predicate for a message.

    Raises
    ------
    UsageError
        If a settings file in `files` is invalid, so that its inputs are unknown.
    """
    records = {file: record for file in files if file.suffix == ".json" and (record := _parse_record(file))}
    input_paths = {
        *inputs,
        *filter(os.path.isfile, chain.from_iterable(map(iter_marker_paths, unbuilt_pages))),
    }
    for settings_file in (file for file in files if file.name == SETTINGS_FILE_NAME):
        input_paths |= {settings_file, *_iter_settings_inputs(settings_file)}
    # A record has its READS relative to a script whose directory it does not store.
    script_directories = {path.parent for path in input_paths if path.suffix == ".py"}
    for record in records.values():
        names = record.get("fingerprint", {}).get("reads") or ()
        paths = (directory / name for directory in script_directories for name in names)
        input_paths.update(filter(Path.exists, paths))

    # Inodes, because a marker may use a symlink or another letter case.
    generated_ids = set(map(_get_file_id, _iter_generated_files(records))) - {None}
    input_ids = set(map(_get_file_id, input_paths)) - {None}
    input_directories = {path.resolve() for path in input_paths if path.is_dir()}
    table_names = {record.get("options", {}).get("data") for record in records.values()} - {None}
    input_names = {*table_names, *(path.name for path in input_paths if not path.is_dir())}
    name_patterns = {name: _compile_name_pattern(name) for name in sorted(input_names)}
    undeclared_scenes = [
        record.get("scene")
        for record in records.values()
        if record.get("fingerprint", {}).get("reads", {}) is None
    ]

    def get_reason(file: Path) -> str | None:
        file_id = _get_file_id(file)
        if file_id in generated_ids or file.parent.name == "__pycache__":
            return GENERATED
        if file_id in input_ids or any(map(file.resolve().is_relative_to, input_directories)):
            return _INPUT
        if is_web_asset(file):
            return None
        for name, pattern in name_patterns.items():
            if pattern.search(file.name):
                return f"is named like the input '{name}'"
        return (
            f"may be read by '{undeclared_scenes[0]}', whose code has no READS" if undeclared_scenes else None
        )

    return {file: reason for file in files if (reason := get_reason(file))}


def is_web_asset(file: Path) -> bool:
    """Return whether `file` is named as a page, style sheet, script, media file, font or host file."""
    return bool(_WEB_ASSET_NAME.fullmatch(file.name))


def is_code_file(file: Path) -> bool:
    """Return whether `file` is named as Python code, a settings file or a backup of either."""
    return bool(_CODE_NAME.fullmatch(file.name))


def _compile_name_pattern(input_name: str) -> re.Pattern[str]:
    """Match a table's stem as a word, as in `houses (old).xlsx`, and code by its full name."""
    word = input_name if is_code_file(Path(input_name)) else Path(input_name).stem
    return re.compile(rf"(?<![^\W\d_]){re.escape(word)}(?![^\W\d_])", re.IGNORECASE)


def _parse_record(file: Path) -> Record:
    """Return a render record without verifying its checksum, or `{}` for any other JSON file."""
    with suppress(OSError, ValueError):
        if b'"shrinkage"' in (content := file.read_bytes()):
            record = json.loads(content)
            return record if isinstance(record, dict) and record.get("generator") == "shrinkage" else {}
    return {}


def _iter_generated_files(records: Mapping[Path, Record]) -> Iterator[Path]:
    for file, record in records.items():
        names = [file.name, *record.get("files", ()), *record.get("fingerprint", {}).get("outdated", ())]
        yield from (file.parent / name for name in names)


def _iter_settings_inputs(settings_file: Path) -> Iterator[Path]:
    config = read_settings_file(settings_file)
    for theme in config.themes.values():  # including unused themes
        yield from filter(None, (theme.font, theme.bold_font))
    for scene in "", *config.scenes:
        for settings in resolve_settings({}, settings_file.parent, scene=scene):
            yield from list_input_files(settings)


def iter_marker_paths(page: Path) -> Iterator[Path]:
    """Yield every marker argument of `page` as a possible path. The options need not be valid."""
    markers = []
    with suppress(UsageError):
        markers = parse_markers(page, read_text(page).text).markers
    for marker in markers:
        with suppress(UsageError):
            for argument in marker.arguments:
                names = {argument, *re.split("[=:,]", argument)}
                yield from (page.parent / name.replace("\\", "/") for name in names)


def _get_file_id(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
