"""Find and parse `shrinkage.toml`. It is a stored format: every later release must read version 1."""

import glob
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from shrinkage.catalogue import GROUPS, list_target_names
from shrinkage.errors import UsageError
from shrinkage.settings.options import OPTIONS, parse_layer
from shrinkage.settings.strings import LANGUAGES, Strings, flatten_keys, parse_string_override
from shrinkage.settings.themes import CustomTheme, parse_custom_theme
from shrinkage.settings.validation import check_choice, check_key, check_table, prefix_errors
from shrinkage.storage.files import get_relative_path
from shrinkage.suggestions import format_suggestion

SETTINGS_FILE_NAME = "shrinkage.toml"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 5_000_000
_RESERVED_KEYS = ("version", "strings", "themes", "scenes")


@dataclass(frozen=True)
class SettingsFile:
    """The validated and parsed contents of a settings file. `path` is None if there is no file."""

    path: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    scenes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    strings: Mapping[str, Strings] = field(default_factory=dict)
    themes: Mapping[str, CustomTheme] = field(default_factory=dict)


def find_settings_file(directory: Path) -> Path | None:
    """Return the nearest settings file at or above `directory`, as a relative path if `directory` is one."""
    path = find_nearest_file(Path(os.path.abspath(directory)), [SETTINGS_FILE_NAME])  # noqa: PTH100 (also removes "..")
    return Path(get_relative_path(path, Path.cwd())) if path and not directory.is_absolute() else path


def find_nearest_file(directory: Path, names: Sequence[str]) -> Path | None:
    """Return the first file with one of `names` at or above `directory`, up to a Git repository's root."""
    for ancestor in directory, *directory.parents:
        for name in names:
            if (ancestor / name).is_file():
                return ancestor / name
        if (ancestor / ".git").exists():
            break
    return None


def read_settings_file(path: Path | None) -> SettingsFile:
    """Parse the settings file at `path`. None gives empty settings.

    Raises
    ------
    UsageError
        If the file is invalid. The message starts with `path` and the key.
    """
    if path is None:
        return SettingsFile()
    try:
        if (byte_count := path.stat().st_size) > MAX_FILE_BYTES:
            raise UsageError(f"The file has {byte_count:,} bytes, and the limit is {MAX_FILE_BYTES:,}.")
        return _parse_file(path, path.absolute(), path.read_bytes())
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


@lru_cache(16)  # called for each marker of a book; `absolute_path` is only part of the cache key
def _parse_file(path: Path, absolute_path: Path, content: bytes) -> SettingsFile:
    document = _parse_toml(content)
    _check_version(document.get("version", 1))
    strings = {
        lang: _parse_strings(lang, table) for lang, table in _get_subtables(document, "strings").items()
    }
    theme_tables = _get_subtables(document, "themes")
    themes = {name: parse_custom_theme(name, theme_tables, path.parent) for name in theme_tables}
    languages = list(dict.fromkeys([*LANGUAGES, *strings]))
    if "name" in document:
        raise UsageError("name: This option applies to a single scene. Move it under [scenes.NAME].")
    raw_options = {key: value for key, value in document.items() if key not in _RESERVED_KEYS}
    options = _parse_options(raw_options, path.parent, languages)
    with prefix_errors("scenes"):
        scene_tables = check_table(document.get("scenes", {}))
    scenes = {}
    for name, table in scene_tables.items():
        with prefix_errors("scenes", name):
            check_table(table)
            _check_scene_name(name, path.parent)
        scenes[name] = _parse_options(table, path.parent, languages, "scenes", name)
    return SettingsFile(path, options, scenes, strings, themes)


def _parse_toml(content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError("The file is not valid UTF-8. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = 'Strings need straight quotes, as in lang = "es", and paths need / as the separator.'
        raise UsageError(f"{error}. {hint}") from None


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise UsageError(
            f"version: Expected a positive integer, not {version!r}. Write version = {FORMAT_VERSION}."
        )
    if version > FORMAT_VERSION:
        raise UsageError(
            f"version: The file has version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Shrinkage."
        )


def _get_subtables(document: Mapping[str, Any], key: str) -> dict[str, Any]:
    """Return the tables under "strings" or "themes", by lowercase name."""
    with prefix_errors(key):
        subtables = check_table(document.get(key, {}))
        for name in subtables:
            check_variant_name(name)
    return {name.lower(): table for name, table in subtables.items()}


def check_variant_name(name: str) -> None:
    """Raise UsageError unless `name`, of a language or a theme, is safe as part of a file name."""
    if not re.fullmatch(r"\w[\w-]{0,39}", name):
        raise UsageError(
            f"'{name}' cannot name a language or a theme. Use up to 40 letters, digits, - and _."
        )


def _check_scene_name(name: str, directory: Path) -> None:
    """A custom scene can have any name, so only a group or a probable misspelling is rejected."""
    if name.endswith(".py"):
        raise UsageError(f"Omit the directory and .py from the scene's name: [scenes.{Path(name).stem}].")
    target_names = list_target_names()
    if name in GROUPS:
        message = f"'{name}' is a group. Use a separate table for each scene."
    elif name not in target_names and (hint := format_suggestion(name, target_names)):
        message = f"Unknown scene '{name}'.{hint}"
    else:
        return
    if not any(directory.rglob(f"{glob.escape(name)}.py")):
        raise UsageError(message)


def _parse_strings(lang: str, table: Any) -> Strings:
    with prefix_errors("strings", lang):
        check_table(table)
    overrides = {}
    for key, value in flatten_keys(table):
        with prefix_errors("strings", lang, key):
            overrides[key] = parse_string_override(key, value)
    return tuple(sorted(overrides.items()))


def _parse_options(
    table: Mapping[str, Any], base_directory: Path, languages: list[str], *parent_keys: str
) -> dict[str, Any]:
    valid_keys = [name for name, option in OPTIONS.items() if option.command_line and name != "settings"]
    parsed: dict[str, Any] = {}
    for key, value in table.items():
        with prefix_errors(*parent_keys, key):
            check_key(key, valid_keys if parent_keys else [*valid_keys, *_RESERVED_KEYS])
            if key == "theme" and isinstance(value, dict):
                raise UsageError("Expected the name of a theme, not a table. Did you mean 'themes'?")
            parsed |= parse_layer({key: value}, base_directory)
    for column, label in parsed.get("labels") or ():
        for lang, _ in label:
            if lang is not None:
                with prefix_errors(*parent_keys, "labels", column):
                    check_choice("labels", lang, languages, subject="The language")
    return parsed
