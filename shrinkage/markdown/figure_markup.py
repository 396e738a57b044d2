"""Generate the Markdown for a figure block, in each documentation builder's dialect."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from shrinkage.markdown.equations import INLINE_MATH
from shrinkage.player import NARROW_VIDEO_SUFFIX

# Characters that are markup in some dialect. Inside a word, an underscore or apostrophe is not.
_MARKUP = re.compile(r"""[\\`*\[\]{}<>&$^~@|"]|(?<![^\W_])[_']|[_'](?![^\W_])|(?<=-)-|(?<=\.)\.""")
_BLOCK_MARKUP = re.compile(r"^[-+#:%=!(]|(?<=\w)[.)](?=\s)")


@dataclass(frozen=True)
class FigureBlock:
    """The URLs, alt text and caption of the figure in one block."""

    kind: str  # "still", "sweep" or "film"
    alt: str
    get_url: Callable[[str], str]  # file extension → URL
    version: str
    caption: str = ""
    id: str = ""
    number: int = 0  # 1-based index among the page's captioned figures
    label: str = ""  # such as "Figure 2", for a builder that does not number figures
    fences: str = ""  # the first character of each enclosing directive fence


FigureFormatter = Callable[[FigureBlock], str]


def format_plain_figure(figure: FigureBlock, query: str = "") -> str:
    """Return portable Markdown for `figure`, with `query` appended to the image URL.

    Saved loaders match exactly this link and its first comment. The comment also prevents Pandoc from
    converting the alt text to a caption.
    """
    image = f"![{escape_markdown(figure.alt)}]({figure.get_url('png')}{query})"
    if figure.kind == "still":
        line = f"{image} <!-- still --><!-- v={figure.version} -->"
    else:
        line = f"[{image}]({figure.get_url('mp4')}) <!-- player --><!-- v={figure.version} -->"
    if not figure.caption:
        return line
    anchor = f'<span id="{figure.id}"></span>' if figure.id else ""
    return (
        f"{anchor}{line}\n\n**{escape_markdown(figure.label)}.** {_escape_caption(figure)} <!-- caption -->"
    )


def format_web_figure(figure: FigureBlock) -> str:
    """Return Markdown for `figure` with a versioned image URL, for builders that output only HTML."""
    return format_plain_figure(figure, f"?v={figure.version}")


def format_myst_figure(figure: FigureBlock) -> str:
    """Return `figure` as a bare image, as figure-md requires. Its title has the kind and the version."""
    title = f"shrinkage {figure.kind} {figure.version}"
    image = f'![{escape_markdown(figure.alt)}]({figure.get_url("png")} "{title}")'
    if not figure.caption:
        return image
    fence = "```" if "~" in figure.fences else "~~~"
    return f"{fence}{{figure-md}} {figure.id}\n{image}\n\n{_escape_caption(figure)}\n{fence}"


def format_quarto_figure(figure: FigureBlock) -> str:
    """Return conditional divs for `figure`: the player for HTML, a PDF for LaTeX, and otherwise a PNG."""
    alt = escape_markdown(figure.alt)

    def format_image(url: str) -> str:
        return f'![]({url}){{fig-alt="{alt}"}}'

    def get_versioned_url(extension: str) -> str:
        return f"{figure.get_url(extension)}?v={figure.version}"

    poster = format_image(get_versioned_url("png"))
    if figure.kind != "still":  # Quarto's embed-resources embeds a data-src, but not an href
        poster = f'[{poster}]({figure.get_url("mp4")}){{data-src="{get_versioned_url("mp4")}"}}'
    # Quarto copies into a site only the files whose URLs have no query.
    links = "".join(
        f'<link href="{figure.get_url(extension)}" rel="alternate" data-external="1">'
        for extension in ("png", "js", *([NARROW_VIDEO_SUFFIX] if figure.kind == "film" else []))
    )
    script = f'<script src="{get_versioned_url("js")}"></script>'
    variants = {
        'when-format="html:js"': f"`{links}`{{=html}}{poster}`{script}`{{=html}}",
        'when-format="latex"': format_image(figure.get_url("png" if figure.kind == "film" else "pdf")),
        'unless-format="html:js" unless-format="latex"': format_image(figure.get_url("png")),
    }
    if figure.caption:  # PowerPoint output includes a figure only if its div contains just the image
        name = (figure.id or f"{figure.version}-{figure.number}").removeprefix("fig-")
        variants = {
            condition: f"::: {{#fig-{name}}}\n{markup}\n\n{_escape_caption(figure)}\n:::"
            for condition, markup in variants.items()
        }
    return "\n\n".join(
        f"::: {{.content-visible .shrinkage {condition}}}\n{markup}\n:::"
        for condition, markup in variants.items()
    )


def escape_markdown(text: str) -> str:
    """Escape Markdown in `text` with character references, since backslash escapes vary by dialect."""
    return _MARKUP.sub(_to_character_reference, " ".join(text.split()))


def _escape_caption(figure: FigureBlock) -> str:
    """Escape the caption, except for its inline equations."""
    parts = re.split(f"({INLINE_MATH})", " ".join(figure.caption.split()))
    parts[::2] = [_MARKUP.sub(_to_character_reference, part) for part in parts[::2]]
    first_word, space, rest = "".join(parts).partition(" ")
    prefix = first_word + space
    return (prefix if "$" in prefix else _BLOCK_MARKUP.sub(_to_character_reference, prefix)) + rest


def _to_character_reference(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
