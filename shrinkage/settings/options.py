"""Parse options from the command line, a marker, the settings file or `render()`."""

import argparse
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions
from shrinkage.settings.definition import (
    Option,
    get_section_options,
    parse_bool,
    parse_float,
    parse_int,
    parse_list,
    parse_string,
)
from shrinkage.settings.fit import FitOptions
from shrinkage.settings.values import Settings
from shrinkage.suggestions import format_suggestion

_SECTIONS = {"picture": Settings, "data": DataOptions, "fit": FitOptions}
OPTIONS = {
    option.name: option for section in _SECTIONS.values() for option in get_section_options(section).values()
}
PICTURE_OPTIONS, DATA_OPTIONS, FIT_OPTIONS = (
    tuple(option.name for option in get_section_options(section).values()) for section in _SECTIONS.values()
)
_EXPECTED_BY_PARSER: dict[Any, str] = {
    parse_string: "a string",
    parse_int: "an integer",
    parse_float: "a number",
    parse_bool: "true or false",
    parse_list: "a list of names",
}


class Parser(argparse.ArgumentParser):
    """An ArgumentParser that raises UsageError instead of exiting, and suggests a similar flag."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # before Python 3.14, -1e3 is taken for a flag

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}.")

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        return self._reject_unknown_arguments(*self.parse_known_args(args, namespace))

    def parse_intermixed_args(self, args: Any = None, namespace: Any = None) -> Any:
        return self._reject_unknown_arguments(*self.parse_known_intermixed_args(args, namespace))

    def _reject_unknown_arguments(self, namespace: Any, unknown_arguments: Sequence[str]) -> Any:
        if not unknown_arguments:
            return namespace
        flag = unknown_arguments[0].partition("=")[0]
        hint = (
            format_suggestion(flag, re.findall(r"--[\w-]+", self.format_help()))
            if flag.startswith("--")
            else ""
        )
        raise UsageError(f"unrecognized arguments: {' '.join(unknown_arguments)}.{hint}")


def add_options(
    parser: argparse.ArgumentParser, *sections: str, help_overrides: Mapping[str, str] | None = None
) -> None:
    """Add the render options to `parser`. Each defaults to None.

    Parameters
    ----------
    parser : ArgumentParser
    *sections : {"picture", "data", "fit"}
        The sections to add. The default is all three.
    help_overrides : mapping, optional
        Replacement help texts, by option name.
    """
    for section in sections or _SECTIONS:
        add_argument = parser.add_argument_group(section).add_argument
        for option in get_section_options(_SECTIONS[section]).values():
            if not option.command_line:
                continue
            help_text = (help_overrides or {}).get(option.name, option.help).replace("%", "%%")
            if option.metavar is None:
                add_argument(option.flag, action=argparse.BooleanOptionalAction, help=help_text)
                continue
            argument_count = len(option.metavar) if isinstance(option.metavar, tuple) else None
            add_argument(option.flag, metavar=option.metavar, nargs=argument_count, help=help_text)
            if option.negatable:
                negation, name = f"--no-{option.flag[2:]}", option.name
                add_argument(negation, dest=name, action="store_const", const=False, help=f"no {name}")


def get_changed_options(settings: Settings) -> dict[str, Any]:
    """Return the parsed value of each option in `settings` that differs from its default, by option name."""
    changed = {}
    sections: list[Any] = [settings, settings.data, settings.fit]
    for section in sections:
        for attribute, option in get_section_options(section.__class__).items():
            value, default = getattr(section, attribute), getattr(type(section), attribute)
            if value is not None if default is None else value != default:  # a DataFrame's != is elementwise
                changed[option.name] = value
    return changed


def check_option_names(names: Mapping[str, Any], *extra_names: str) -> None:
    """Raise UsageError for a key of `names` that is neither an option nor one of `extra_names`."""
    for name in names:
        if name not in OPTIONS and name not in extra_names:
            raise UsageError(f"Unknown option '{name}'.{format_suggestion(name, [*OPTIONS, *extra_names])}")


def parse_layer(raw_options: Mapping[str, Any], base_directory: Path) -> dict[str, Any]:
    """Parse one layer of options.

    Parameters
    ----------
    raw_options : mapping
        Unparsed values. None values, and keys that are not options, are skipped.
    base_directory : Path
        The origin of relative paths.

    Returns
    -------
    dict
        Parsed values by option name. An empty string, which restores the default, becomes None.
    """
    return {
        name: _parse_value(OPTIONS[name], value, base_directory)
        for name, value in raw_options.items()
        if name in OPTIONS and value is not None
    }


def _parse_value(option: Option, value: Any, base_directory: Path) -> Any:
    if isinstance(value, str) and not value:
        return None
    try:
        return option.parse(value, base_directory) if option.takes_paths else option.parse(value)
    except UsageError:
        raise
    except (TypeError, ValueError, OverflowError):
        expected = option.expected or _EXPECTED_BY_PARSER.get(option.parse) or option.metavar
        raise UsageError(f"{option.flag} cannot be {value!r}. Expected {expected}.") from None
