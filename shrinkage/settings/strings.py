"""Load the built-in strings, and validate the settings file's overrides of them."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from string import Formatter
from typing import Any

from shrinkage.assets import ASSETS
from shrinkage.errors import UsageError
from shrinkage.suggestions import format_suggestion

LANGUAGES = ("en", "es", "zh")
Template = str | tuple[str, str]  # one format string, or its singular and plural forms
Strings = tuple[tuple[str, Template], ...]
_VALID_SEPARATORS = {
    "numbers.decimal_mark": (".", ",", "·", "٫"),
    "numbers.thousands_mark": (*",.'’ \u00a0\u202f", ""),
}


def to_template(value: Any) -> Template:
    """Convert a string, or a mapping with the keys "one" and "other", to a Template, or raise UsageError."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping) and value.keys() == {"one", "other"}:
        singular, plural = value["one"], value["other"]
        if isinstance(singular, str) and isinstance(plural, str):
            return singular, plural
    raise UsageError(f'Expected a string or {{ one = "…", other = "…" }}, not {value!r}.')


@cache
def load_topic_strings(lang: str, topic: str) -> dict[str, Template]:
    """Return the strings in `assets/strings/LANG/TOPIC.toml` by full key, "topic.name". Empty if unknown."""
    if lang not in LANGUAGES or topic not in _list_topics():
        return {}
    table = tomllib.loads((ASSETS / "strings" / lang / f"{topic}.toml").read_text(encoding="utf-8"))
    return {f"{topic}.{name}": to_template(value) for name, value in table.items()}


def get_built_in_string(lang: str, key: str) -> Template | None:
    """Return the built-in string with the full key `key` in the language `lang`, or None."""
    return load_topic_strings(lang, key.partition(".")[0]).get(key)


def load_built_in_strings(lang: str) -> dict[str, Template]:
    """Return every built-in string in the language `lang`, by full key."""
    return {
        key: template for topic in _list_topics() for key, template in load_topic_strings(lang, topic).items()
    }


@cache
def _list_topics() -> list[str]:
    return sorted(path.stem for path in (ASSETS / "strings" / "en").glob("*.toml"))


def flatten_keys(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the (full key, value) pairs of `table`, in which TOML nests an unquoted `common.ols`."""
    for key, value in table.items():
        if "." not in key and isinstance(value, dict):
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value


def parse_string_override(key: str, value: Any) -> Template:
    """Return the TOML `value` as an override of the built-in string `key`.

    Raises
    ------
    UsageError
        If `key` is unknown, or `value` has a placeholder or a format that the English string lacks.
    """
    english = get_built_in_string("en", key)
    if english is None:
        hint = format_suggestion(key, load_built_in_strings("en"))
        raise UsageError(f"Unknown string key '{key}'.{hint} `shrinkage strings en` lists the keys.")
    template = to_template(value)
    if key in _VALID_SEPARATORS and template not in _VALID_SEPARATORS[key]:
        choices = ", ".join(map(repr, _VALID_SEPARATORS[key]))
        raise UsageError(f"The separator cannot be {template!r}. Choose from {choices}.")
    valid_names = {name for name, _ in _list_placeholders(english)}
    if isinstance(english, tuple):
        valid_names.add("n")
    if isinstance(template, tuple) and "n" not in valid_names:
        raise UsageError(f"'{key}' has no count {{n}}, so it has no plural forms. Use a single string.")
    for name, format_spec in _list_placeholders(template):
        if name not in valid_names:
            choices = ", ".join(f"{{{valid_name}}}" for valid_name in sorted(valid_names)) or "none"
            hint = format_suggestion(name, valid_names)
            raise UsageError(f"Unknown placeholder {{{name}}}.{hint} Valid placeholders: {choices}.")
        if format_spec not in ("", ":,") and (name, format_spec) not in _list_placeholders(english):
            raise UsageError(
                f"Unsupported format '{format_spec}'. Write {{{name}}}, or {{{name}:,}} for digit grouping."
            )
    return template


def _list_placeholders(template: Template) -> list[tuple[str, str]]:
    """Return each placeholder's name and its suffix, which is the conversion and the format spec."""
    placeholders = []
    for text in [template] if isinstance(template, str) else template:
        try:
            fields = list(Formatter().parse(text))
        except ValueError:
            raise UsageError(
                f"Unmatched brace in {text!r}. Write {{{{ or }}}} for a literal brace."
            ) from None
        for _, name, spec, conversion in fields:
            if name is not None:
                suffix = (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
                placeholders.append((name, suffix))
    return placeholders
