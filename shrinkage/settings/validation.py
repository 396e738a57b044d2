"""Checks on option values and on the keys of the settings file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.suggestions import format_suggestion


class OptionValueError(UsageError):
    """An invalid value of the option `option_name`, by which its key in the settings file is found."""

    def __init__(self, message: str, option_name: str = "") -> None:
        super().__init__(message)
        self.option_name = option_name


def format_flag(option_name: str) -> str:
    """Return the command-line spelling of `option_name`, such as "--text-size" for "text_size"."""
    return "--" + option_name.replace("_", "-")


def create_option_error(option_name: str, predicate: str) -> OptionValueError:
    """Return an error whose message is the flag of `option_name` followed by `predicate`."""
    return OptionValueError(f"{format_flag(option_name)} {predicate}", option_name)


def check_range(option_name: str, value: float, minimum: float, maximum: float) -> None:
    """Raise OptionValueError for `option_name` unless `minimum <= value <= maximum`."""
    if not minimum <= value <= maximum:
        raise create_option_error(option_name, f"must be from {minimum:,g} to {maximum:,g}, not {value:,g}.")


def check_choice(option_name: str, value: str, choices: Collection[str], subject: str = "") -> None:
    """Raise OptionValueError, with a suggestion, unless `value` is in `choices`.

    Parameters
    ----------
    option_name : str
    value : str
    choices : collection of str
    subject : str, optional
        What the message calls the value. The default is the flag of `option_name`.
    """
    if value not in choices:
        raise OptionValueError(
            f"{subject or format_flag(option_name)} cannot be '{value}'."
            f"{format_suggestion(str(value), choices)} "
            f"Choose from {', '.join(choices)}.",
            option_name,
        )


@contextmanager
def prefix_errors(*key_parts: str) -> Iterator[None]:
    """Prefix a UsageError raised in the block with the dotted TOML key made of `key_parts`."""
    try:
        yield
    except UsageError as error:
        key = ".".join(f'"{part}"' if "." in part else part for part in key_parts)
        raise UsageError(f"{key}: {error}") from None


def check_table(value: Any) -> dict[str, Any]:
    """Return `value` if it is a TOML table, and raise UsageError otherwise."""
    if not isinstance(value, dict):
        raise UsageError(f"The value must be a table, not {value!r}.")
    return value


def check_key(key: str, valid_keys: Collection[str]) -> None:
    """Raise UsageError, with a suggestion, unless `key` is in `valid_keys`."""
    if key not in valid_keys:
        hint = format_suggestion(key, valid_keys) or f" Valid keys: {', '.join(valid_keys)}."
        raise UsageError(f"Unknown key '{key}'.{hint}")
