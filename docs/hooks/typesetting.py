"""MkDocs hook: convert formulas to MathML, generate web fonts, and annotate tables for narrow viewports."""

import html
import io
import re
from pathlib import Path
from xml.etree.ElementTree import Element

from fontTools.subset import Subsetter
from fontTools.ttLib import TTFont
from latex2mathml.converter import convert
from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from shrinkage.text.fonts import BOLD, REGULAR

_FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
MAX_NOWRAP_LENGTH = 20  # characters
_CODE_POINTS = [*range(0x20, 0x100), *range(0x391, 0x3CA), *range(0x2010, 0x2270)]  # Latin, Greek and symbols


class ColumnHeaderProcessor(Treeprocessor):
    """Set `data-column` on each cell to its header. Tables with an aligned, numeric column are skipped."""

    def run(self, root: Element) -> None:
        for table in root.iter("table"):
            if table.find(".//th[@style]") is None:
                names = ["".join(heading.itertext()) for heading in table.iter("th")]
                for row in table.iterfind("tbody/tr"):
                    for cell, name in zip(row, names, strict=True):
                        cell.set("data-column", name)


class ShortCodeProcessor(Treeprocessor):
    """Add a class to short `<code>` elements that prevents a line break at an option's hyphens."""

    def run(self, root: Element) -> None:
        for code in root.iter("code"):
            if len(code.text or "") <= MAX_NOWRAP_LENGTH:
                code.set("class", "nowrap")


class NarrowViewportExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(ColumnHeaderProcessor(md), "column_headers", 1)
        md.treeprocessors.register(ShortCodeProcessor(md), "short_code", 1)


def on_config(config: MkDocsConfig) -> None:
    config.markdown_extensions.append(NarrowViewportExtension())


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name, font in {"regular": REGULAR, "bold": BOLD}.items():
        files.append(File.generated(config, f"assets/fira-sans-{name}.woff", content=_create_web_font(font)))


def on_page_content(content: str, **_: object) -> str:
    return _FORMULA.sub(_convert_to_mathml, content)


def _convert_to_mathml(formula: re.Match[str]) -> str:
    tag, tex = formula[1], html.unescape(formula[2])
    return f'<{tag} class="formula">{convert(tex, display="block" if tag == "div" else "inline")}</{tag}>'


def _create_web_font(path: Path) -> bytes:
    font, subsetter, buffer = TTFont(path, recalcTimestamp=False), Subsetter(), io.BytesIO()
    subsetter.populate(unicodes=_CODE_POINTS)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(buffer)
    return buffer.getvalue()
