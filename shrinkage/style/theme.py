"""Themes: colors, patterns and fonts by role."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from shrinkage.registry import get_model_names
from shrinkage.settings.themes import BACKGROUND_ROLES, CustomTheme, load_built_in_theme

MARK_CONTRAST, TEXT_CONTRAST = 3.0, 4.5
_BLACK, _WHITE = "#000000", "#FFFFFF"
_INK_FRACTIONS = {"tint": 0.08, "grid": 0.12, "faint": 0.3}
_SCHEME_SPECIFIC_ROLES = (*BACKGROUND_ROLES, "ink", "muted")


@dataclass(frozen=True)
class Theme:
    """The visual style of each role, such as "lasso", "chosen" or "zero". Colors are "#RRGGBB".

    Attributes
    ----------
    background, tint, grid, faint : str
        The colors of the page, shaded areas, grid lines and de-emphasized lines.
    marks, text : dict
        Each role's color for shapes and for text.
    dashes, hatches, markers : dict
        Patterns for monochrome output. A role without an entry is solid, unhatched and circular.
    font, bold_font : Path or None
        Custom font files.
    """

    name: str
    background: str
    tint: str
    grid: str
    faint: str
    marks: dict[str, str]
    text: dict[str, str]
    dashes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # on and off, in line widths
    hatches: dict[str, str] = field(default_factory=dict)  # matplotlib hatch patterns
    markers: dict[str, str] = field(default_factory=dict)  # matplotlib marker codes
    font: Path | None = None
    bold_font: Path | None = None

    @property
    def scheme(self) -> str:
        """Whether the background is "light" or "dark"."""
        return _classify_background(self.background)

    @property
    def series(self) -> list[str]:
        """The roles whose colors distinguish features."""
        return [role for role in self.marks if role.startswith("series")]


def load_theme(name: str, custom_themes: Iterable[CustomTheme] = ()) -> Theme:
    """Load a built-in or custom theme.

    Parameters
    ----------
    name : str
        "light", "dark", "print", or the name of one of `custom_themes`.
    custom_themes : iterable
        The settings file's themes.

    Returns
    -------
    Theme
        It has a color for every registered model.
    """
    by_name = {theme.name: theme for theme in custom_themes}
    if name == "dark" and "light" in by_name:  # a model's hue is the same in both color schemes
        inherited_colors = {
            role: color for role, color in by_name["light"].colors if role not in _SCHEME_SPECIFIC_ROLES
        }
        return _build_custom_theme(by_name.get(name, CustomTheme(name, name)), inherited_colors)
    if name in by_name:
        return _build_custom_theme(by_name[name], {})
    theme = Theme(name, **deepcopy(load_built_in_theme(name)))
    for model in get_model_names():  # the ink is legible on any background, and is no feature's color
        theme.marks.setdefault(model, theme.marks["ink"])
        theme.text.setdefault(model, theme.text["ink"])
    return replace(theme, dashes={role: tuple(dashes) for role, dashes in theme.dashes.items()})


def _build_custom_theme(custom: CustomTheme, inherited_colors: Mapping[str, str]) -> Theme:
    """Apply `custom` to its base theme. Inherited and derived colors are adjusted for contrast."""
    custom_colors = dict(custom.colors)
    base = load_theme(custom.base or _classify_background(custom_colors.get("background", _WHITE)))
    background = custom_colors.get("background", base.background)
    marks = {
        role: custom_colors.get(role) or _ensure_contrast(color, [background], MARK_CONTRAST)
        for role, color in {**base.marks, **inherited_colors}.items()
    }
    backgrounds = {"tint": base.tint, "grid": base.grid, "faint": base.faint}
    if background != base.background:
        backgrounds = {
            name: _blend_colors(background, marks["ink"], fraction)
            for name, fraction in _INK_FRACTIONS.items()
        }
    tint, grid, faint = (custom_colors.get(name, color) for name, color in backgrounds.items())
    text = {
        role: _ensure_contrast(custom_colors.get(role, color), [background, tint], TEXT_CONTRAST)
        for role, color in {**base.text, **inherited_colors}.items()
    }
    return replace(
        base,
        name=custom.name,
        background=background,
        tint=tint,
        grid=grid,
        faint=faint,
        marks=marks,
        text=text | dict(custom.text_colors),
        font=custom.font,
        bold_font=custom.bold_font,
    )


def compute_contrast_ratio(first: tuple[float, ...], second: tuple[float, ...]) -> float:
    """Return the WCAG contrast ratio of the RGB colors `first` and `second`, whose channels are in [0, 1]."""

    def compute_luminance(color: tuple[float, ...]) -> float:
        r, g, b = (
            channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4
            for channel in color[:3]
        )
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    dark, light = sorted((compute_luminance(first), compute_luminance(second)))
    return (light + 0.05) / (dark + 0.05)


def _ensure_contrast(color: str, backgrounds: Sequence[str], min_ratio: float) -> str:
    """Darken or lighten `color` minimally, until its contrast on all `backgrounds` reaches `min_ratio`."""
    extreme = _WHITE if _classify_background(backgrounds[0]) == "dark" else _BLACK
    for step in range(50):
        candidate = _blend_colors(color, extreme, step / 50)
        if all(
            compute_contrast_ratio(_parse_hex_color(candidate), _parse_hex_color(background_color))
            >= min_ratio
            for background_color in backgrounds
        ):
            return candidate
    return extreme


def _classify_background(background: str) -> str:
    white_contrast, black_contrast = (
        compute_contrast_ratio(_parse_hex_color(background), _parse_hex_color(ink))
        for ink in (_WHITE, _BLACK)
    )
    return "dark" if white_contrast > black_contrast else "light"


def _blend_colors(color: str, second: str, fraction: float) -> str:
    channels = (
        a + fraction * (b - a) for a, b in zip(_parse_hex_color(color), _parse_hex_color(second), strict=True)
    )
    return "#" + bytes(round(255 * channel) for channel in channels).hex().upper()


def _parse_hex_color(color: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in bytes.fromhex(color[1:]))
