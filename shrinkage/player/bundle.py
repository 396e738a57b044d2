"""Bundle the player as a script, a standalone HTML page or a notebook cell."""

import base64
import hashlib
import html
import json
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from shrinkage.context import Context
from shrinkage.layout.page_size import compute_page_width
from shrinkage.player import LOADER_PATH, Frame
from shrinkage.player.alt_text import get_alt_text
from shrinkage.player.frame import create_frame
from shrinkage.player.script_data import build_film_data, build_sweep_data, get_theme_properties
from shrinkage.player.svg_elements import to_data_url
from shrinkage.player.variants import LayoutFunction, Variants, get_scheme_contexts, record_variants
from shrinkage.settings.sizes import DEFAULT_TEXT_SIZE
from shrinkage.style.theme import Theme
from shrinkage.text.shaping import find_font
from shrinkage.text.svg_text import TEXT_STYLE, SvgTextWriter
from shrinkage.text.typeset import EM

if TYPE_CHECKING:
    from shrinkage.player.narrow_film import NarrowFilm

_SCRIPT_MODULES = {
    "still": ("container", "svg_view", "still"),
    "sweep": ("container", "svg_view", "video", "controls", "table", "pointer", "sweep"),
    "film": ("container", "video", "controls", "film"),
}
_STYLESHEETS = {
    "still": ("container",),
    "sweep": ("container", "controls"),
    "film": ("container", "controls"),
}
CROPPED_FILM_WIDTH = 500  # in layout units, so that the cropped video fills any narrow container
# The modules have no single-quoted string, no nested template, and no regex with a space beside punctuation.
_STRING_OR_PADDED_PUNCTUATION = re.compile(r"""("[^"\n]*"|`[^`]*`)|\s*([=,;:?(){}<>&|*])\s*""")
_COUNTER_CHARACTERS = "0123456789:/ \u00a0"  # the characters that the script generates itself


@dataclass(frozen=True)
class Player:
    """The data of one figure's player, which can be output as a script, a page or a notebook cell."""

    context: Context
    facts: Mapping[str, Any]
    kind: str
    payload: str  # deflated, base64-encoded JSON, so that user text cannot close the script element
    frame: Frame
    narrow_video: bytes | None = None

    @classmethod
    def from_drawing(cls, context: Context, facts: Mapping[str, Any], lay_out: LayoutFunction) -> "Player":
        """Record a still or a sweep.

        Parameters
        ----------
        context : Context
            The scene's context.
        facts : mapping
            The scene's JSON record.
        lay_out : callable
            Takes a context, and returns a context manager that yields `(page, sweep)`.

        Returns
        -------
        Player
        """
        kind, data = ("sweep", build_sweep_data(context, facts)) if "times" in facts else ("still", {})
        web_text = _create_web_text(facts)
        variants = record_variants(context, lay_out, web_text)
        payload = _encode_payload(context, facts, kind, data, variants, web_text)
        return cls(context, facts, kind, payload, create_frame(kind, variants.sizes, data, context.typeface))

    @classmethod
    def from_film(
        cls,
        context: Context,
        facts: Mapping[str, Any],
        video_size: int | None,
        narrow: "NarrowFilm | None" = None,
    ) -> "Player":
        """Create the player for a film.

        Parameters
        ----------
        context : Context
            The film's context.
        facts : mapping
            The film's JSON record.
        video_size : int or None
            The MP4's size in bytes, by which the player rejects the video of another render.
        narrow : NarrowFilm, optional
            The layout for phones. Without it, they show the main video, cropped to exclude the captions.

        Returns
        -------
        Player
        """
        aspect_ratio = context.size[0] / context.size[1]
        width = compute_page_width(aspect_ratio, context.settings.text_size or DEFAULT_TEXT_SIZE, 560)
        layouts: list[dict[str, Any]] = [
            {"width": width, "height": width / aspect_ratio, "bytes": video_size}
        ]
        if narrow:
            poster = to_data_url("image/png", narrow.poster)
            width, height = narrow.size
            layouts.append({"width": width, "height": height, "bytes": len(narrow.video), "poster": poster})
        elif facts.get("captions_from"):
            height = CROPPED_FILM_WIDTH / aspect_ratio * facts["captions_from"]
            layouts.append({"width": CROPPED_FILM_WIDTH, "height": height})
        data = build_film_data(context, facts) | {"layouts": layouts, "title": _get_title(context, facts)}
        payload = _encode_payload(context, facts, "film", data, Variants(), _create_web_text(facts))
        sizes = [(layout["width"], layout["height"]) for layout in layouts]
        frame = create_frame("film", sizes, data, context.typeface)
        return cls(context, facts, "film", payload, frame, narrow.video if narrow else None)

    def write_files(
        self, files: Mapping[str, Path], poster: Callable[[], bytes], video: bytes | None = None
    ) -> None:
        """Write the "js" and "html" outputs.

        Parameters
        ----------
        files : mapping of str to Path
            Output paths by format. Other formats are ignored.
        poster : callable
            Returns the PNG to show without JavaScript. Called only for "html".
        video : bytes, optional
            A film's MP4, to embed in the HTML.
        """
        if "js" in files:
            files["js"].write_bytes(self.to_script().encode("ascii"))
        if "html" in files:
            files["html"].write_bytes(self.to_html(poster(), video).encode())

    def to_script(self) -> str:
        """Return a script that replaces the preceding poster, or the link that contains it."""
        return self._build_script(
            "isCurrent(document.currentScript) && document.currentScript.previousElementSibling",
            "version",
            "slide",
        )

    def to_html(self, poster: bytes, video: bytes | None) -> str:
        """Return a standalone HTML page that embeds the PNG `poster` and a film's MP4 `video`."""
        themes = [context.theme for context in get_scheme_contexts(self.context).values()]
        return Template(_read_asset("page.html")).substitute(
            lang=html.escape(self.context.say.lang),
            title=html.escape(_get_title(self.context, self.facts) or self._alt_text),
            light=_format_page_colors(themes[0]),
            dark=_format_page_colors(themes[-1]),
            poster=self._build_poster_html(poster, video, "data-standalone"),
            script=self._build_script("document.currentScript.previousElementSibling"),
        )

    def to_notebook_html(self, poster: bytes, video: bytes | None) -> str:
        """Return notebook HTML that embeds the PNG `poster` and a film's MP4 `video`.

        Notebooks may run a script outside its cell, so it finds the poster by an attribute.
        """
        attribute = f"data-shrinkage-{hashlib.sha256(self.payload.encode()).hexdigest()[:12]}"
        script = self._build_script(f'document.querySelector("[{attribute}]:not([data-upgraded])")', "slide")
        poster_html = self._build_poster_html(poster, video, attribute)
        return f'<div style="max-width:760px">{poster_html}<script>{script}</script></div>'

    @property
    def _alt_text(self) -> str:
        return get_alt_text(self.facts, show_title=self.context.settings.title is not False)

    def _build_script(self, poster_expression: str, *extra_modules: str) -> str:
        code = "".join(_read_asset(f"{name}.js") for name in (*extra_modules, *_SCRIPT_MODULES[self.kind]))
        code = _STRING_OR_PADDED_PUNCTUATION.sub(r"\1\2", code)
        return Template(_read_asset("script.js")).substitute(
            frame_id=self.frame.id,
            frame_style=self.frame.style,
            code=code,
            poster=poster_expression,
            payload=self.payload,
        )

    def _build_poster_html(self, poster: bytes, video: bytes | None, attribute: str) -> str:
        alt = html.escape(self._alt_text)
        image = f'alt="{alt}" style="width:100%" src="{to_data_url("image/png", poster)}"'
        if video is None:
            return f"<img {attribute} {image}>"
        if self.narrow_video:
            attribute += f' data-narrow="{to_data_url("video/mp4", self.narrow_video)}"'
        return (
            f'<a {attribute} href="{to_data_url("video/mp4", video)}" download="video.mp4"><img {image}></a>'
        )


def _get_title(context: Context, facts: Mapping[str, Any]) -> str:
    """With --no-title, a browser tab and a screen reader must not reveal the finding either."""
    return "" if context.settings.title is False else facts.get("title") or ""


def _create_web_text(facts: Mapping[str, Any]) -> SvgTextWriter:
    """Use unique font family names, because each player embeds its own font subsets."""
    return SvgTextWriter("s" + hashlib.sha256(f"{facts.get('title')}{facts['alt']}".encode()).hexdigest()[:5])


def _encode_payload(
    context: Context,
    facts: Mapping[str, Any],
    kind: str,
    data: dict[str, Any],
    variants: Variants,
    web_text: SvgTextWriter,
) -> str:
    theme_properties = {}
    for index, (scheme, scheme_context) in enumerate(get_scheme_contexts(context).items()):
        theme_properties[scheme] = get_theme_properties(scheme_context.theme, facts.get("model")) | {
            "color-scheme": scheme_context.theme.scheme
        }
        theme_properties[scheme] |= {
            name: color_pair[index] for color_pair, name in variants.variables.items()
        }
    title = _get_title(context, facts)
    style = "".join(_read_asset(f"{name}.css") for name in _STYLESHEETS[kind]) + f"text{{{TEXT_STYLE}}}"
    if kind != "still":
        style += _format_font_rule(context, json.dumps([title, data], ensure_ascii=False), web_text)
    data = data | {
        "kind": kind,
        "title": title,
        "lang": context.say.lang,
        "em": EM,
        "themes": theme_properties,
    }
    data |= {
        "uses_color_variables": bool(variants.variables),
        "style": style,
        "fonts": web_text.create_font_faces(),
    }
    serialized = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
    # The recordings are already serialized, and may be several megabytes.
    light, dark = ",".join(variants.light), ",".join(variants.dark)
    serialized = f'{{"recordings":{{"light":[{light}],"dark":[{dark}]}},{serialized[1:]}'
    return base64.b64encode(zlib.compress(serialized.encode())).decode()


def _format_font_rule(context: Context, text: str, web_text: SvgTextWriter) -> str:
    """Return the CSS that sets the controls in the figure's fonts, falling back to the system font."""
    font_chain, _ = context.typeface.select_font_chain("")
    supported_characters = "".join(
        character for character in sorted({*text, *_COUNTER_CHARACTERS}) if find_font(character, font_chain)
    )
    families = web_text.register_font_families(supported_characters, context.typeface)
    return f".card{{font-family:{families},system-ui,sans-serif}}"


def _format_page_colors(theme: Theme) -> str:
    return f"color-scheme: {theme.scheme}; background: {theme.background}; color: {theme.text['ink']};"


def _read_asset(name: str) -> str:
    """Omit indentation, blank lines and comments, since every figure embeds a copy."""
    source = LOADER_PATH.with_name(name).read_text(encoding="utf-8")
    return re.sub(r"(?m)^ *(?://.*\n|/\*.*\*/\n|\n)?| // .*", "", source)
