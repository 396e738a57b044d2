"""SVG output at physical size, with searchable text. Matplotlib's backend writes the graphics.

Browsers display the <text> elements in the embedded fonts. Office suites, editors and converters support
neither embedded fonts nor the @supports rule that enables those elements, so they display glyph outlines.
The elements default to display="none", since Inkscape's LaTeX export would typeset transparent text.
"""

# Matplotlib's backends have no type annotations.
# mypy: allow-untyped-calls

import io
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.path import Path as MplPath

from shrinkage.media.print_figure import PrintFigure
from shrinkage.storage.digests import compute_digest
from shrinkage.text.shaping import Glyph, load_glyph_outline
from shrinkage.text.svg_text import TEXT_STYLE, SvgTextWriter
from shrinkage.text.text_line import RgbaColor, TextLine

_FONT_PREFIX_PLACEHOLDER = "\0"  # XML forbids NUL, so no label contains it
_UNITS_PER_EM = 1000
_PATH_COMMANDS = {MplPath.MOVETO: "M", MplPath.LINETO: "L", MplPath.CURVE3: "Q", MplPath.CURVE4: "C"}
_BROWSER_CSS = (
    f"@supports (display:grid){{.words{{display:inline;{TEXT_STYLE}}}.search{{display:inline}}"
    ".letters{display:none}}"
)


def save_svg(figure: PrintFigure, path: Path, title: str, description: str) -> None:
    """Write `figure` to `path` as SVG. An empty `title` or `description` is omitted."""
    buffer = io.StringIO()
    renderer = _SvgRenderer(figure, buffer, SvgTextWriter(_FONT_PREFIX_PLACEHOLDER))
    figure.draw_vectors(renderer)
    renderer.finalize()
    view_width, view_height = figure.size_in_units
    width, height = (f"{length * figure.points_per_unit:.3f}pt" for length in figure.size_in_units)
    document = buffer.getvalue()
    body = document[document.index(">", document.index("<svg")) + 1 :]
    glyph_definitions = "".join(
        f'<path id="{name}" d="{path_data}"/>' for name, path_data in renderer.glyph_paths.items()
    )
    tags = {"title": title, "desc": description}
    metadata = "".join(f" <{tag}>{escape(text, quote=False)}</{tag}>\n" for tag, text in tags.items() if text)
    path.write_bytes(
        (
            '<?xml version="1.0" encoding="utf-8"?>\n'
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{width}" height="{height}" viewBox="0 0 {view_width:.3f} {view_height:.3f}">\n'
            f"{metadata}"
            f" <style>{_BROWSER_CSS}</style>\n <style>{renderer.web_text.create_font_faces()}</style>\n"
            f" <defs>{glyph_definitions}</defs>{body}"
        )
        .replace(_FONT_PREFIX_PLACEHOLDER, _create_content_id(document))
        .encode()
    )


def _create_content_id(content: str) -> str:
    """Derive an identifier from `content`, since SVGs inlined in one web page share ids and font names."""
    return f"g{compute_digest(content.encode())[:8]}"


class _SvgRenderer(RendererSVG):
    def __init__(self, figure: PrintFigure, file: io.StringIO, web_text: SvgTextWriter) -> None:
        empty_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        super().__init__(*figure.size_in_units, file, image_dpi=figure.dpi, metadata=empty_metadata)
        self.web_text = web_text
        self.glyph_paths: dict[str, str] = {}  # path data by element id
        self._glyph_ids: dict[tuple[Path, int], str] = {}
        self._file = file

    def draw_lettering(self, lines: list[TextLine]) -> None:
        outlines = [
            self._format_outline(line, "halo", line.halo_color, line.halo_width)
            for line in lines
            if line.halo_color
        ]
        outlines += [self._format_outline(line, "letters", line.color, line.stroke_width) for line in lines]
        text_elements = "".join(self.web_text.create_element(line, self.height) for line in lines)
        self._write_elements(*outlines, f'<g class="words" display="none">{text_elements}</g>')

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """Draw matplotlib's own text as outlines, with a transparent <text> copy for searching."""
        super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        if not ismath:
            transform = f"translate({x:.5g} {y:.5g}) rotate({-angle:.4g})"
            size = prop.get_size_in_points()
            self._write_elements(
                f'<text class="search" display="none" transform="{transform}" '
                f'font-size="{size:.4g}" opacity="0">{escape(s)}</text>'
            )

    def _write_elements(self, *elements: str) -> None:
        self.writer.comment("text")  # flushes the XML writer's open tag
        self._file.write("".join(f"{element}\n" for element in elements))

    def _format_outline(self, line: TextLine, css_class: str, color: RgbaColor, stroke: float) -> str:
        scale = line.size / _UNITS_PER_EM
        transform = f"translate({line.x:.5g} {self.height - line.y:.5g}) rotate({-line.angle:.4g})"
        paint = f'fill="{to_hex(color)}"'
        if stroke:
            paint += f' stroke="{to_hex(color)}" stroke-width="{stroke / scale:.4g}"'
        if color[3] < 1:
            paint += f' opacity="{color[3]:.3g}"'
        use_elements = "".join(
            f'<use xlink:href="#{self._register_glyph(glyph)}" '
            f'x="{glyph.x * _UNITS_PER_EM:.0f}" y="{glyph.y * _UNITS_PER_EM:.0f}"/>'
            for glyph in line.typeface.shape_glyphs(line.text, line.bold)
            if not glyph.text.isspace()
        )
        transform += f" scale({scale:.5g} {-scale:.5g})"
        return f'<g class="{css_class}" transform="{transform}" {paint}>{use_elements}</g>'

    def _register_glyph(self, glyph: Glyph) -> str:
        key = glyph.font, glyph.glyph_index
        if key not in self._glyph_ids:
            vertices, codes = load_glyph_outline(*key)
            commands = [
                "z"
                if code == MplPath.CLOSEPOLY
                else _PATH_COMMANDS[code] + " ".join(str(round(n)) for n in points)
                for points, code in MplPath(vertices * _UNITS_PER_EM, codes).iter_segments(simplify=False)
            ]
            path_data = "".join(commands)
            self._glyph_ids[key] = _create_content_id(path_data)
            self.glyph_paths[self._glyph_ids[key]] = path_data
        return self._glyph_ids[key]
