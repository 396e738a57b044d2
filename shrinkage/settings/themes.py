"""Parse the settings file's themes, each of which overrides a built-in or another custom theme."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from shrinkage.assets import ASSETS
from shrinkage.errors import UsageError
from shrinkage.settings.definition import resolve_existing_file
from shrinkage.settings.sizes import TEXT_SIZE_RANGE
from shrinkage.settings.validation import check_choice, check_key, check_table, prefix_errors

THEMES = ("light", "dark", "print")
BACKGROUND_ROLES = ("background", "tint", "grid", "faint")
# In the order of application: `font` resets `bold_font`, and `colours` resets the same roles' text colors.
_THEME_KEYS = ("extends", "font", "bold_font", "text_size", "colours", "text_colours")
_FONT_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true")  # TrueType, OpenType and Apple TrueType


@dataclass(frozen=True)
class CustomTheme:
    """A theme from the settings file, including the values that it inherits from other custom themes."""

    name: str
    base: str | None = None  # a built-in theme; None selects light or dark from the background color
    font: Path | None = None
    bold_font: Path | None = None
    text_size: float | None = None
    colors: tuple[tuple[str, str], ...] = ()  # (role, "#RRGGBB") pairs
    text_colors: tuple[tuple[str, str], ...] = ()


@cache
def load_built_in_theme(name: str) -> dict[str, Any]:
    """Return the contents of `assets/themes/NAME.toml`."""
    return tomllib.loads((ASSETS / "themes" / f"{name}.toml").read_text(encoding="utf-8"))


def parse_custom_theme(
    name: str, tables: Mapping[str, Any], base_directory: Path, descendants: tuple[str, ...] = ()
) -> CustomTheme:
    """Parse one theme of the settings file, and resolve its inheritance.

    Parameters
    ----------
    name : str
    tables : mapping
        Every `[themes.NAME]` table, by lowercase name.
    base_directory : Path
        The origin of font paths.
    descendants : tuple of str
        The themes being resolved that extend this one, for detecting a cycle.

    Raises
    ------
    UsageError
        If the theme or one of its ancestors is invalid.
    """
    with prefix_errors("themes", name):
        table = check_table(tables[name])
        for key in table:
            check_key(key, _THEME_KEYS)
    theme = replace(_resolve_parent(name, tables, base_directory, descendants), name=name)
    for key in sorted(table, key=_THEME_KEYS.index):
        with prefix_errors("themes", name, key):
            theme = _apply_override(theme, key, table[key], base_directory)
    return theme


def _resolve_parent(
    name: str, tables: Mapping[str, Any], base_directory: Path, descendants: tuple[str, ...]
) -> CustomTheme:
    if "extends" not in tables[name]:
        return CustomTheme(name, name if name in THEMES else None)
    parent = str(tables[name]["extends"]).lower()
    with prefix_errors("themes", name, "extends"):
        check_choice("theme", parent, dict.fromkeys([*THEMES, *tables]), subject="The parent theme")
        if parent in THEMES and (parent == name or parent not in tables):
            return CustomTheme(name, parent)
        if parent in (*descendants, name):
            raise UsageError(
                f"Extending '{parent}' creates an inheritance cycle. Extend light or dark instead."
            )
    return parse_custom_theme(parent, tables, base_directory, (*descendants, name))


def _apply_override(theme: CustomTheme, key: str, value: Any, base_directory: Path) -> CustomTheme:
    roles = list(load_built_in_theme("light")["marks"])
    match key:
        case "font":
            return replace(theme, font=_parse_font(value, base_directory), bold_font=None)
        case "bold_font":
            return replace(theme, bold_font=_parse_font(value, base_directory))
        case "text_size":
            minimum, maximum = TEXT_SIZE_RANGE
            if type(value) not in (int, float) or not minimum <= value <= maximum:
                raise UsageError(f"Expected a number of points from {minimum} to {maximum}, not {value!r}.")
            return replace(theme, text_size=float(value))
        case "colours":
            colors = _parse_colors(value, [*roles, *BACKGROUND_ROLES])
            text_colors = tuple((role, color) for role, color in theme.text_colors if role not in colors)
            merged = dict(theme.colors) | colors
            return replace(theme, colors=tuple(merged.items()), text_colors=text_colors)
        case "text_colours":
            merged = dict(theme.text_colors) | _parse_colors(value, roles)
            return replace(theme, text_colors=tuple(merged.items()))
    return theme


def _parse_font(value: Any, base_directory: Path) -> Path:
    if not isinstance(value, str):
        raise UsageError(f"Expected the path of a .ttf or .otf file as a string, not {value!r}.")
    path = resolve_existing_file(value, base_directory)
    if not is_embeddable_font(path):
        raise UsageError(f"'{path}' is not a TrueType or OpenType font. Use a .ttf or .otf file.")
    return path


def is_embeddable_font(path: Path) -> bool:
    """Return whether the file at `path` is a TrueType or OpenType font.

    FreeType also opens bitmap, Type 1 and WOFF fonts, which cannot be embedded in a PDF or a player.
    """
    with path.open("rb") as stream:
        return stream.read(4) in _FONT_SIGNATURES


def _parse_colors(table: Any, roles: list[str]) -> dict[str, str]:
    colors = {}
    for role, color in check_table(table).items():
        check_key(role, roles)
        match = re.fullmatch(r"#?((?:[0-9A-F]{3}){1,2})", str(color).strip().upper())
        if not match or not isinstance(color, str):
            raise UsageError(f'{role} cannot be {color!r}. Expected a hexadecimal color, like "#0B5FA5".')
        digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
        colors[role] = f"#{digits}"
    return colors
