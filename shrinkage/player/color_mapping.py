"""Share one recording between the light and dark schemes, by mapping each color to its theme role."""

import re
from dataclasses import replace

from matplotlib.colors import to_hex, to_rgb

from shrinkage.settings.themes import BACKGROUND_ROLES
from shrinkage.style.theme import Theme, compute_contrast_ratio

# An element's color and opacity in serialized JSON. Text content cannot match, since it has no "<".
_COLOR = re.compile(r'(?<=(?:fill|roke)=\\")(#[0-9a-f]{6})([0-9a-f]{2}|)(?=\\"[^<>]*>)')


class ColorMapping:
    """Map the colors of a light theme to those of a dark theme.

    In `tagged_theme`, each color is perturbed in its lowest bits. That distinguishes it from a scene's
    hard-coded colors, and from another role with the same light color.

    Parameters
    ----------
    light, dark : Theme
        Themes with the same roles.
    """

    def __init__(self, light: Theme, dark: Theme) -> None:
        self._light, self._dark = light, dark
        self._pairs: dict[str, tuple[str, str]] = {}  # tagged color → (light, dark)
        self.variables: dict[tuple[str, str], str] = {}  # (light, dark) → CSS variable, once used
        backgrounds = {
            name: self._tag_color(getattr(light, name), getattr(dark, name)) for name in BACKGROUND_ROLES
        }
        marks = {role: self._tag_color(color, dark.marks[role]) for role, color in light.marks.items()}
        text = {role: self._tag_color(color, dark.text[role]) for role, color in light.text.items()}
        self.tagged_theme = replace(light, marks=marks, text=text, **backgrounds)  # type: ignore[arg-type]

    def _tag_color(self, light: str, dark: str) -> str:
        pair = to_hex(light), to_hex(dark)
        candidates = (f"#{int(pair[0][1:], 16) ^ perturbation:06x}" for perturbation in range(1, 256))
        return next(color for color in candidates if self._pairs.setdefault(color, pair) == pair)

    def has_only_theme_colors(self, recording: str) -> bool:
        """Return whether every color in the serialized `recording` is a tagged theme color."""
        colors = {color for color, _ in _COLOR.findall(recording)}
        return "<image " not in recording and colors <= self._pairs.keys()

    def to_light(self, recording: str) -> str:
        """Replace the tagged colors in `recording` with the light theme's."""
        return _COLOR.sub(lambda match: self._pairs.get(match[1], [match[1]])[0] + match[2], recording)

    def to_dark(self, recording: str) -> str:
        """Replace the tagged colors in `recording` with the dark theme's."""
        return _COLOR.sub(lambda match: self._pairs[match[1]][1] + match[2], recording)

    def to_css_variables(self, recording: str) -> str:
        """Replace the tagged colors in `recording` with CSS variables, and add those to `variables`."""

        def format_variable(match: re.Match[str]) -> str:
            light, dark = self._pairs[match[1]]
            name = self.variables.setdefault((light + match[2], dark + match[2]), f"--c{len(self.variables)}")
            return f"var({name})"

        return _COLOR.sub(format_variable, recording)

    def has_light_only_color(self, light: str, dark: str) -> bool:
        """Return whether a hard-coded color in both recordings is visible only on the light background."""
        hard_coded = {*_COLOR.findall(light)} & {*_COLOR.findall(dark)}
        light_background, dark_background = to_rgb(self._light.background), to_rgb(self._dark.background)
        colors = [to_rgb(color) for color, _ in hard_coded]
        return any(
            compute_contrast_ratio(color, light_background) >= 3
            and compute_contrast_ratio(color, dark_background) < 2
            for color in colors
        )
