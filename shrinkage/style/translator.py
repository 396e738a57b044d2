"""Translation of strings and localization of numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from numbers import Real
from string import Formatter
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.settings.strings import (
    Strings,
    Template,
    get_built_in_string,
    load_built_in_strings,
    to_template,
)
from shrinkage.style import numbers
from shrinkage.suggestions import format_suggestion
from shrinkage.text.direction import isolate_direction

_SYMBOL = re.compile(r"λ|(?<![A-Za-zÀ-ž])w(?![A-Za-zÀ-ž])")
_HAN_CHARACTER = "[\u4e00-\u9fff]"
_SPACED_PLACEHOLDER = (
    rf"(?P<before>(?<={_HAN_CHARACTER}) )?\{{(?P<name>\w+)\}}(?P<after> (?={_HAN_CHARACTER}))?"
)


class Translator:
    """Formats strings and numbers in one language. Call it with a key and its placeholders' values.

    A key is looked up in `scene_strings`, `overrides`, the built-in strings for `lang`, and the built-in
    English strings, in that order. "topic.name" is `name` in `assets/strings/LANG/topic.toml`.

    Parameters
    ----------
    lang : str
        The lowercase language code.
    scene_strings : mapping, optional
        The scene's STRINGS: templates by language and key.
    overrides : tuple of (str, Template)
        The settings file's strings for `lang`.
    symbol : str
        The penalty's symbol, which replaces "λ" in templates.
    coefficient_symbol : str
        The coefficients' symbol, which replaces a "w" that is not part of a word.
    """

    def __init__(
        self,
        lang: str,
        scene_strings: Mapping[str, Mapping[str, Any]] | None = None,
        *,
        overrides: Strings = (),
        symbol: str = "λ",
        coefficient_symbol: str = "w",
    ) -> None:
        self.lang = lang
        self.symbol, self.coefficient_symbol = symbol, coefficient_symbol
        self._set_scene_strings(scene_strings)
        self._overrides = dict(overrides)
        self._untranslated_keys: set[str] = set()

    def _set_scene_strings(self, scene_strings: Mapping[str, Mapping[str, Any]] | None) -> None:
        by_language = {code.lower(): strings for code, strings in (scene_strings or {}).items()}
        self._scene_strings = by_language.get(self.lang, {})

    def copy_for_scene(self, module: object) -> "Translator":
        """Return a copy that uses the STRINGS of a scene's `module`, and shares this one's `notices`."""
        translator = copy(self)
        translator._set_scene_strings(getattr(module, "STRINGS", None))
        return translator

    def __call__(self, key: str, /, **values: object) -> str:
        """Format the string `key` with `values`, where `n` selects the plural form.

        Raises
        ------
        UsageError
            If `key` is unknown.
        """
        template = self._get_template(key)
        if not isinstance(template, str):
            singular, plural = template
            template = singular if values["n"] == 1 else plural
        template = _remove_han_spaces(template, values)
        return _TemplateFormatter(self, template).vformat(template, (), values)

    def replace_symbols(self, text: str) -> str:
        """Return `text` with `symbol` for "λ" and `coefficient_symbol` for "w"."""
        return _SYMBOL.sub(lambda match: self.symbol if match[0] == "λ" else self.coefficient_symbol, text)

    def _get_template(self, key: str) -> Template:
        if key in self._scene_strings:
            return to_template(self._scene_strings[key])
        template = self._overrides.get(key, get_built_in_string(self.lang, key))
        if template is None and (template := get_built_in_string("en", key)) is not None:
            self._untranslated_keys.add(key)  # a later release may add keys that a custom language lacks
        if template is None:
            hint = format_suggestion(key, [*self._scene_strings, *load_built_in_strings("en")])
            hint = hint or f' Add it to STRINGS["{self.lang}"] in the scene.'
            raise UsageError(f"There is no string '{key}' in the language '{self.lang}'.{hint}")
        return template

    @property
    def notices(self) -> list[str]:
        """A notice that lists the keys that have fallen back to English so far, if there are any."""
        if not self._untranslated_keys:
            return []
        keys = ", ".join(f"'{key}'" for key in sorted(self._untranslated_keys))
        return [
            f"Used English for {keys}, which [strings.{self.lang}] in the settings file lacks. "
            f"`shrinkage strings {self.lang}` marks all untranslated keys."
        ]

    @cached_property
    def decimal_mark(self) -> str:
        """The decimal separator."""
        return self("numbers.decimal_mark")

    @cached_property
    def thousands_mark(self) -> str:
        """The thousands separator: a no-break space if it is set to a space or to the decimal separator."""
        mark = self("numbers.thousands_mark")
        return "\u00a0" if mark in (self.decimal_mark, " ") else mark

    def localize_number(self, numeral: str) -> str:
        """Replace the decimal point and thousands commas in `numeral` with this language's separators."""
        return re.sub(r"(?<=\d)[.,](?=\d)", self._get_separator, numeral)

    def _get_separator(self, match: re.Match[str]) -> str:
        return self.decimal_mark if match[0] == "." else self.thousands_mark

    def number(self, value: float, digits: int = 3) -> str:
        """Format and localize `value` with `digits` significant digits."""
        return self.localize_number(numbers.number(value, digits))

    def fixed(self, value: float, decimals: int) -> str:
        """Format and localize `value` with `decimals` decimal places, or more if it would round to zero."""
        return self.localize_number(numbers.fixed(value, decimals))

    def format_percent(self, fraction: float, decimals: int = 0) -> str:
        """Format `fraction` as a localized percentage with `decimals` decimal places."""
        return self("numbers.percent", number=self.fixed(100 * fraction, decimals))

    def format_pair(self, first: str, second: str) -> str:
        """Format the formatted numbers `first` and `second` as a coordinate pair."""
        return f"({first}{';' if self.decimal_mark == ',' else ','} {second})"

    def join_items(self, items: Sequence[str], max_count: int = 12) -> str:
        """Join `items` as "a, b and c", or as "a, b and 7 more" if there are over `max_count`."""
        items = list(items)
        if len(items) > max_count:
            items[max_count - 1 :] = [self("common.more", n=len(items) - max_count + 1)]
        if len(items) < 2:
            return "".join(items)
        # Spanish uses "e" instead of "y" before an /i/ sound.
        key = "common.and_before_i" if re.match(r"h?[ií](?![aeo])", items[-1], re.I) else "common.and"
        return self(key, first=self("common.comma").join(map(isolate_direction, items[:-1])), last=items[-1])


def _remove_han_spaces(template: str, values: Mapping[str, object]) -> str:
    """Remove the spaces between Chinese text and Chinese `values`. Only Latin values are spaced."""

    def replace_placeholder(match: re.Match[str]) -> str:
        value = str(values.get(match["name"], ""))
        before = "" if re.match(_HAN_CHARACTER, value) else match["before"]
        after = "" if re.match(_HAN_CHARACTER, value[-1:]) else match["after"]
        return f"{before or ''}{{{match['name']}}}{after or ''}"

    has_chinese = max(template, default="") >= "\u4e00"  # the pattern is slow to compile
    return re.sub(_SPACED_PLACEHOLDER, replace_placeholder, template) if has_chinese else template


class _TemplateFormatter(Formatter):
    """Substitutes the symbols in literal text, and localizes numeric fields."""

    def __init__(self, translator: Translator, template: str) -> None:
        self._translator, self._template_text = translator, template

    def parse(self, format_string: str) -> Iterator[tuple[str, str | None, str | None, str | None]]:
        for literal, name, spec, conversion in super().parse(format_string):
            yield self._translator.replace_symbols(literal), name, spec, conversion

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Real):
            return self._translator.localize_number(format(value, format_spec))
        return isolate_direction(
            format(value, "" if format_spec == "," else format_spec), self._template_text
        )
