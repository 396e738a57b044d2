"""Option definitions and value parsers.

An option is one field of a frozen dataclass. The command line, `render()`, markers and the settings file
all derive from that field.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from shrinkage.errors import UsageError
from shrinkage.settings.validation import format_flag
from shrinkage.suggestions import format_suggestion

Value = TypeVar("Value")


class Precondition(NamedTuple):
    """A condition without which an option has no effect. `is_met` takes the scene's kind and its Settings."""

    description: str  # completes "it applies only to …"
    is_met: Callable[[str, Any], bool]


@dataclass(frozen=True)
class Option:
    """The definition of one option.

    Attributes
    ----------
    metavar : str, tuple of str or None
        A tuple takes several arguments. None defines a boolean flag, --NAME and --no-NAME.
    help : str
    parse : callable
        Converts a string, or the natural TOML or Python value, to a hashable and picklable value. A
        TypeError or ValueError is reported with `expected`.
    expected : str
        A description of the valid values.
    name : str
        The public name, if it differs from the field's.
    takes_paths : bool
        Whether `parse` also takes the base directory of relative paths. The cache tracks each parsed Path.
    negatable : bool
        Whether --no-NAME sets a non-boolean option to False.
    command_line : bool
        False for a Python object, which only `render()` accepts.
    affects_content : bool
        Whether it changes the contents of the files, so that the JSON lists it and the cache key includes it.
    tracked : bool
        Whether it takes effect only if the scene reads it. False if the pipeline applies it to every scene.
    precondition : Precondition, optional
    unread_reason : str, optional
        Why the option has no effect on a scene that does not read it.
    get_usage_keys : callable
        Maps a parsed value to the entries of `Study.consumed_options` that count as a read of the option.
    """

    metavar: str | tuple[str, ...] | None
    help: str
    parse: Callable[..., Any]
    expected: str = ""
    name: str = ""
    takes_paths: bool = False
    negatable: bool = False
    command_line: bool = True
    affects_content: bool = True
    tracked: bool = True
    precondition: Precondition | None = None
    unread_reason: str = ""
    get_usage_keys: Callable[[Any], Iterable[str]] = lambda value: ()

    @property
    def flag(self) -> str:
        """The option as users write it: "--text-size", or "model=" if it is not on the command line."""
        return format_flag(self.name) if self.command_line else f"{self.name}="


def define_option(
    default: Value, metavar: str | tuple[str, ...] | None, help: str, parse: Callable[..., Any], **kwargs: Any
) -> Value:
    """Return a dataclass field with `default` that is also an option. Other parameters are `Option`'s."""
    return field(default=default, metadata={"option": Option(metavar, help, parse, **kwargs)})


@cache
def get_section_options(section: Any) -> dict[str, Option]:
    """Return the options that the dataclass `section` defines, by field name."""
    options = {member.name: member.metadata["option"] for member in fields(section) if member.metadata}
    return {key: replace(option, name=option.name or key) for key, option in options.items()}


def parse_string(value: object) -> str:
    """Return `value` as a string. A number is accepted, as in `target = 2020`."""
    if isinstance(value, bool | list | tuple | dict):
        raise TypeError
    return str(value)


def parse_bool(value: object) -> bool:
    """Return `value` as a bool. Strings are rejected."""
    if value not in (True, False):
        raise TypeError
    return bool(value)


def parse_float(value: Any) -> float:
    """Return `value` as a float. Booleans are rejected."""
    if isinstance(value, bool):
        raise TypeError
    return float(value)


def parse_int(value: Any) -> int:
    """Return `value` as an int. Fractional values are rejected."""
    if not parse_float(value).is_integer():
        raise ValueError
    return int(value)


def parse_list(value: str | Iterable[object]) -> tuple[str, ...]:
    """Return the distinct non-empty items of `value`, which is an iterable or one line of CSV."""
    if isinstance(value, dict):
        raise TypeError
    if isinstance(value, str):
        import csv

        value = next(csv.reader([value], skipinitialspace=True), [])
    return tuple(dict.fromkeys(name for item in value if (name := parse_string(item).strip())))


def parse_lowercase_list(value: str | Iterable[str]) -> tuple[str, ...]:
    """Return the items of `value` in lowercase, without a leading dot, so that ".PNG" equals "png"."""
    return tuple(dict.fromkeys(item.lower().removeprefix(".") for item in parse_list(value)))


def parse_pairs(value: str | Iterable[str] | dict[Any, Any]) -> tuple[tuple[str, Any], ...]:
    """Return the (name, value) pairs of `value`, which is a dict or a list of NAME=VALUE."""
    if isinstance(value, dict):
        return tuple((str(name), item) for name, item in value.items())
    partitions = [item.rpartition("=") for item in parse_list(value)]
    if not all(name for name, _, _ in partitions):
        raise ValueError
    return tuple((name.strip(), item.strip()) for name, _, item in partitions)


def resolve_path(value: str | os.PathLike[str], base_directory: Path) -> Path:
    """Return the path `value` relative to `base_directory`, with "~" expanded."""
    return base_directory / Path(value).expanduser()


def resolve_existing_file(
    value: str | os.PathLike[str], base_directory: Path, extra_suggestions: Iterable[str] = ()
) -> Path:
    """Return the path `value` relative to `base_directory`.

    Raises
    ------
    UsageError
        If it is not a file. The message suggests a similar file name, or one of `extra_suggestions`.
    """
    path = resolve_path(value, base_directory)
    if not path.is_file():
        sibling_names = [sibling.name for sibling in path.parent.glob("*")]
        hint = format_suggestion(path.name, [*extra_suggestions, *sibling_names])
        raise UsageError(f"There is no file '{path}'.{hint}")
    return path
