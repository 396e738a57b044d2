"""Record a scene's variants for the player: wide and narrow, light and dark."""

import io
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PIL import Image

from shrinkage.context import Context
from shrinkage.kit.page import Page
from shrinkage.kit.sweep import Sweep
from shrinkage.media.frames import BlitRenderer
from shrinkage.player.color_mapping import ColorMapping
from shrinkage.player.recording import Recording, SvgSizeLimitError, record_svg, record_video
from shrinkage.text.svg_text import SvgTextWriter

LayoutFunction = Callable[[Context], AbstractContextManager[tuple[Page, Sweep | None]]]
Recorder = Callable[[Page, Any], Recording]

NARROW_OVERRIDES = {"narrow": True, "size": (950, 1200), "true_size": None, "text_size": None}
POSTER_SCALE = 1.5  # pixels per layout unit


@dataclass
class Variants:
    """Serialized recordings, wide first. If `dark` is empty, `light` is used for both color schemes."""

    light: list[str] = field(default_factory=list)
    dark: list[str] = field(default_factory=list)
    # (light color, dark color) → CSS variable, if the light recordings use variables
    variables: dict[tuple[str, str], str] = field(default_factory=dict)

    @property
    def sizes(self) -> list[tuple[float, float]]:
        """The width and height of each layout, which are the first two numbers of its recording."""
        numbers = (re.findall(r"[\d.]+", recording[:80]) for recording in self.light)
        return [(float(width), float(height)) for width, height, *_ in numbers]


def get_scheme_contexts(context: Context) -> dict[str, Context]:
    """Map each color scheme to its variant of `context`. An explicit --theme has only "light"."""
    if context.settings.has_explicit_theme:
        return {"light": context}
    return {"light": context, "dark": context.copy_with_settings(theme="dark")}


def record_variants(context: Context, lay_out: LayoutFunction, web_text: SvgTextWriter) -> Variants:
    """Record all variants as SVG, falling back to video if that exceeds the size limits.

    Parameters
    ----------
    context : Context
        The scene's context.
    lay_out : callable
        Takes a context, and returns a context manager that yields `(page, sweep)`.
    web_text : SvgTextWriter
        Collects the characters to embed.

    Returns
    -------
    Variants
    """
    try:
        return _record_svg_variants(context, lay_out, partial(record_svg, web_text=web_text))
    except SvgSizeLimitError:
        return Variants(_serialize_recordings(_record_layouts(context, lay_out, record_video)))


def render_small_poster(page: Page, sweep: Sweep | None) -> bytes:
    """Return a small palette PNG of `page`, at the poster fit of `sweep`, for use without JavaScript."""
    if sweep:
        sweep.show(sweep.poster)
    page.root.set_dpi(72 * POSTER_SCALE)
    image = Image.fromarray(BlitRenderer(page.root).render_frame()).convert("RGB")
    file = io.BytesIO()
    image.quantize(128, Image.Quantize.FASTOCTREE).save(file, "png", optimize=True)
    return file.getvalue()


def _record_svg_variants(context: Context, lay_out: LayoutFunction, record: Recorder) -> Variants:
    """Record the dark scheme separately only if recoloring the light recording gives a different result."""
    dark_context = get_scheme_contexts(context).get("dark")
    if dark_context is None:
        return Variants(_serialize_recordings(_record_layouts(context, lay_out, record)))
    color_mapping = ColorMapping(context.theme, dark_context.theme)
    recordings = _record_layouts(replace(context, theme=color_mapping.tagged_theme), lay_out, record)
    light = _serialize_recordings(recordings)
    if all(map(color_mapping.has_only_theme_colors, light)):
        # A scene may use its theme for more than colors, so compare one fit with a dark render.
        with lay_out(dark_context.copy_with_settings()) as (page, sweep):
            fit = sweep.poster if sweep else 0
            if sweep:
                sweep.show(fit)
            is_equivalent = record(page, None).serialize_fit(0) == color_mapping.to_dark(
                recordings[0].serialize_fit(fit)
            )
        if is_equivalent:
            return Variants(
                [color_mapping.to_css_variables(recording) for recording in light],
                variables=color_mapping.variables,
            )
    dark = _serialize_recordings(_record_layouts(dark_context, lay_out, record))
    if color_mapping.has_light_only_color(light[0], dark[0]):
        dark = []
    return Variants([color_mapping.to_light(recording) for recording in light], dark)


def _record_layouts(context: Context, lay_out: LayoutFunction, record: Recorder) -> list[Recording]:
    """Record the requested layout and, if the scene supports it, the narrow layout."""
    with lay_out(replace(context, facts={})) as scene:
        wide = record(*scene)
    if context.settings.narrow:
        return [wide]
    try:
        with lay_out(replace(context.copy_with_settings(**NARROW_OVERRIDES), theme=context.theme)) as scene:
            narrow = record(*scene)
    except SvgSizeLimitError:
        raise
    except Exception:  # a custom scene need not support the narrow layout
        return [wide]
    return [wide] if narrow.has_text_overflow and not wide.has_text_overflow else [wide, narrow]


def _serialize_recordings(recordings: list[Recording]) -> list[str]:
    return [recording.to_json() for recording in recordings]
