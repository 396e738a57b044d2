"""Settings as JSON values: for a record's `options`, for the cache key, and for figures' file names."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from shrinkage.registry import DEFAULT_MODELS
from shrinkage.settings.fit import UniformChoice
from shrinkage.settings.values import Settings

PathFormatter = Callable[[Path], str]


def serialize_options(settings: Settings, *, picture: bool = True) -> dict[str, Any]:
    """Return the options that affect the files' contents, as the JSON lists them.

    Parameters
    ----------
    settings : Settings
    picture : bool
        If False, only the table and fit options are included.

    Returns
    -------
    dict
        JSON values by option name. A path is reduced to its file name.
    """
    return {
        name: _to_json(value)
        for name, value, is_option in _iter_content_fields(settings, picture)
        if is_option or name in ("true_size", "narrow")
    }


def serialize_for_cache_key(settings: Settings) -> dict[str, Any]:
    """Return every field that affects the output, without the contents of files and in-memory tables."""
    return {name: _to_json(value) for name, value, _ in _iter_content_fields(settings)}


def diff_options(settings: Settings, reference: Settings, format_path: PathFormatter) -> dict[str, Any]:
    """Return the entries of `serialize_options(settings)` that differ from those of `reference`.

    `format_path` converts each Path to a string.
    """
    serialized = serialize_options(settings)
    field_pairs = zip(_iter_content_fields(settings), _iter_content_fields(reference), strict=True)
    return {
        name: _to_json(value, format_path)
        for (name, value, _), (_, reference_value, _) in field_pairs
        if name in serialized and value != reference_value
    }


def list_input_files(settings: Settings) -> list[Path]:
    """Return the input files that `settings` names, such as a table, a solver and fonts, in a fixed order."""
    paths: list[Path] = []

    def collect_path(path: Path) -> str:
        paths.append(path)
        return path.name

    for _, value, _ in _iter_content_fields(settings):
        _to_json(value, collect_path)
    return paths


def _iter_content_fields(settings: Settings, picture: bool = True) -> Iterator[tuple[str, Any, bool]]:
    """Yield (name, value, is_option) for each field that affects the files' contents."""
    sections: list[Any] = (
        [settings.data, settings.fit, settings] if picture else [settings.data, settings.fit]
    )
    for section in sections:
        for attribute, name, is_option in _list_content_fields(section.__class__):
            value = getattr(section, attribute)
            is_in_memory = attribute == "source" and not isinstance(value, str | Path)
            yield name, None if is_in_memory else value, is_option


@cache
def _list_content_fields(section: Any) -> list[tuple[str, str, bool]]:
    content_fields = []
    for field in fields(section):
        option = field.metadata.get("option")
        if option is None and field.compare and field.name not in ("data", "fit"):
            content_fields.append((field.name, field.name, False))
        elif option and option.affects_content:
            content_fields.append((field.name, option.name or field.name, True))
    return content_fields


def _to_json(value: Any, format_path: PathFormatter = attrgetter("name")) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Path):
        return format_path(value)
    if isinstance(value, UniformChoice):  # pages link to a digest of this, so a new model must not change it
        return [[model, choice] for model, choice in value if model in DEFAULT_MODELS]
    if isinstance(value, tuple):
        return [_to_json(item, format_path) for item in value]
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.compare]
        return {name: _to_json(getattr(value, name), format_path) for name in names}
    return value
