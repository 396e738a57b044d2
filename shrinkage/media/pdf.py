"""PDF output at physical size, with searchable text. Matplotlib's backend writes the graphics."""

# Matplotlib's backends have no type annotations.
# mypy: allow-untyped-calls

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_pdf import Op, PdfFile, RendererPdf, Verbatim
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, get_font

from shrinkage.media.pdf_fonts import GlyphTracker, embed_font
from shrinkage.media.print_figure import PrintFigure
from shrinkage.text.shaping import get_advance_width
from shrinkage.text.text_line import TextLine, draw_halo, get_stroke_context

_TRUETYPE_FONT_TYPE = 42  # makes matplotlib write two-byte glyph codes
_FILL_AND_STROKE_MODE = 2


@contextmanager
def open_pdf(path: Path, title: str, description: str) -> Iterator["PdfDocument"]:
    """Open a PDF document, which is written when the context exits without an exception.

    Parameters
    ----------
    path : Path
        The output file.
    title, description : str
        The Title and Subject metadata. An empty one is omitted.
    """
    metadata = {
        "Title": title or None,
        "Subject": description or None,
        **dict.fromkeys(("Creator", "Producer", "CreationDate")),
    }
    buffer = io.BytesIO()  # on a real file, matplotlib would mask ENOSPC with a secondary exception
    with matplotlib.rc_context({"pdf.fonttype": _TRUETYPE_FONT_TYPE}):
        document = PdfDocument(buffer, metadata)
        yield document
        document.finalize()
    path.write_bytes(buffer.getvalue())


class PdfDocument(PdfFile):
    """A multi-page PDF whose pages share subsetted fonts. Create it with `open_pdf`."""

    def __init__(self, file: io.BytesIO, metadata: dict[str, str | None]) -> None:
        super().__init__(file, metadata)
        self.glyphs = self._character_tracker = GlyphTracker()  # type: ignore[assignment]
        self.points_per_unit = 1.0

    def add_page(self, figure: Figure) -> None:
        """Append the current state of `figure`, a PrintFigure, as a page."""
        assert isinstance(figure, PrintFigure)
        scale = self.points_per_unit = figure.points_per_unit
        page_width, page_height = (length / 72 for length in figure.size_in_units)
        self.newPage(page_width * scale, page_height * scale)
        self.width, self.height = page_width, page_height  # matplotlib culls against these bounds
        self.output(scale, 0, 0, scale, 0, 0, Op.concat_matrix)
        renderer = _PdfRenderer(self, figure.dpi, page_height, page_width)
        figure.draw_vectors(renderer)
        renderer.finalize()
        self.endStream()

    def beginStream(self, id: int, len: Any, extra: Any = None, png: Any = None) -> None:
        if extra and "PatternType" in extra:  # a pattern ignores the page's transformation matrix
            extra["Matrix"] = [entry * self.points_per_unit for entry in extra["Matrix"]]
        super().beginStream(id, len, extra, png)

    def embedTTF(self, filename: FontPath, subset_index: int, charmap: object) -> Any:
        return embed_font(self, filename, list(self.glyphs.codes[filename]))

    def encode_glyph(self, font: Path, glyph_index: int, text: str) -> tuple[Any, bytes]:
        """Return the PDF name of `font` and the two-byte code of `glyph_index`, which represents `text`."""
        face = get_font(font)
        _, code = self.glyphs.track_glyph(face, text, glyph_index)
        return self.fontName(FontPath(str(face.fname), face.face_index)), code.to_bytes(2)


class _PdfRenderer(RendererPdf):
    file: PdfDocument

    def draw_lettering(self, lines: list[TextLine]) -> None:
        for line in lines:
            draw_halo(self, line)  # as a path, so that the searchable text is not duplicated
        for line in lines:
            self._write_text_line(line)

    def _write_text_line(self, line: TextLine) -> None:
        # The text matrix inverts the page's scale, so that the stored font size is the physical size.
        output, scale = self.file.output, self.file.points_per_unit
        self.check_gc(get_stroke_context(line.color, line.stroke_width * scale), line.color)
        cos, sin = math.cos(math.radians(line.angle)) / scale, math.sin(math.radians(line.angle)) / scale
        output(Op.gsave, cos, sin, -sin, cos, line.x, line.y, Op.concat_matrix, Op.begin_text)
        if line.stroke_width:
            output(_FILL_AND_STROKE_MODE, Verbatim(b"Tr"))
        size = line.size * scale
        glyphs = line.typeface.shape_glyphs(line.text, line.bold)
        encoded_glyphs = [
            (*self.file.encode_glyph(glyph.font, glyph.glyph_index, glyph.text), glyph) for glyph in glyphs
        ]
        cursor = 0.0  # in PDF glyph units of 1/1000 em
        for (font, rise), run in groupby(encoded_glyphs, key=lambda item: (item[0], item[2].y)):
            operands: list[bytes | int] = []
            for _, code, glyph in run:
                if kerning := round(cursor - 1000 * glyph.x):
                    operands.append(kerning)
                operands.append(code)
                cursor += get_advance_width(glyph.font, glyph.glyph_index) - kerning
            output(font, size, Op.selectfont, rise * size, Op.textrise, operands, Op.showkern)
        output(Op.end_text, Op.grestore)
