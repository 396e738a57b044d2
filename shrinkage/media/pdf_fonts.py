"""Font subsetting and embedding for PDF, always as TrueType.

Matplotlib would declare a font with PostScript outlines, such as Noto Sans SC, as TrueType without
converting it, which fails preflight checks.
"""

# Matplotlib's backends have no type annotations.
# mypy: allow-untyped-calls

import hashlib
import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from string import ascii_uppercase
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.backends.backend_pdf import Name, PdfFile
from matplotlib.font_manager import FontPath, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path as MplPath

from shrinkage.text.shaping import get_advance_width, load_glyph_outline

_UNITS_PER_EM = 2000  # twice the usual 1000, because implied on-curve points are midpoints
_UNIX_EPOCH = 2_082_844_800  # 1970-01-01 in seconds since 1904, the OpenType epoch
_SYMBOLIC_FLAG = 4  # the font has glyphs outside the standard Latin set
_LICENSE_NAME_IDS = {0: "copyright", 13: "licenseDescription", 14: "licenseInfoURL"}
_TO_UNICODE_TEMPLATE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class GlyphTracker:
    """Assigns character codes to each font's glyphs, from 1 in order of first use.

    It replaces matplotlib's CharacterTracker, which would embed a second subset for ligatures.
    """

    def __init__(self) -> None:
        self.codes: dict[FontPath, dict[tuple[int, str], int]] = defaultdict(dict)
        self.used: dict[FontPath, list[None]] = defaultdict(lambda: [None])  # one subset per font

    def track_glyph(self, face: FT2Font, characters: str | int, glyph_index: int) -> tuple[int, int]:
        """Return the subset index, always 0, and the code of `glyph_index` representing `characters`."""
        text = chr(characters) if isinstance(characters, int) else characters
        codes = self.codes[FontPath(str(face.fname), face.face_index)]
        return 0, codes.setdefault((glyph_index, text), len(codes) + 1)


def embed_font(pdf: PdfFile, font: FontPath, glyphs: Sequence[tuple[int, str]]) -> Any:
    """Embed a font subset as a Type 0 font.

    Parameters
    ----------
    pdf : PdfFile
        The document.
    font : FontPath
        The source font.
    glyphs : sequence of (int, str)
        The glyph index and the Unicode text of each character code, starting at code 1.

    Returns
    -------
    Reference
        The indirect reference to the font dictionary.
    """

    def write_stream(data: bytes, **extra: int) -> Any:
        reference = pdf.reserveObject()
        pdf.outputStream(reference, data, extra=extra)
        return reference

    def write_object(**entries: Any) -> Any:
        reference = pdf.reserveObject()
        pdf.writeObject(reference, entries)
        return reference

    face = get_font(font)
    glyph_indices = [glyph_index for glyph_index, _ in glyphs]
    data = _build_truetype_subset(font, glyph_indices)
    subset_tag = "".join(ascii_uppercase[byte % 26] for byte in hashlib.sha256(data).digest()[:6])
    name = Name(f"{subset_tag}+{face.postscript_name}")
    ascent, descent, *bbox = (
        round(1000 * length / face.units_per_EM) for length in (face.ascender, face.descender, *face.bbox)
    )
    descriptor = write_object(
        Type=Name("FontDescriptor"),
        FontName=name,
        Flags=_SYMBOLIC_FLAG,
        FontBBox=bbox,
        Ascent=ascent,
        Descent=descent,
        CapHeight=ascent,
        ItalicAngle=0,
        StemV=0,
        FontFile2=write_stream(data, Length1=len(data)),
    )
    cid_font = write_object(
        Type=Name("Font"),
        Subtype=Name("CIDFontType2"),
        BaseFont=name,
        CIDSystemInfo={"Registry": "Adobe", "Ordering": "Identity", "Supplement": 0},
        FontDescriptor=descriptor,
        W=[1, [get_advance_width(font, glyph_index) for glyph_index in glyph_indices]],
        CIDToGIDMap=Name("Identity"),
    )
    return write_object(
        Type=Name("Font"),
        Subtype=Name("Type0"),
        BaseFont=name,
        Encoding=Name("Identity-H"),
        DescendantFonts=[cid_font],
        ToUnicode=write_stream(_build_unicode_cmap([text for _, text in glyphs])),
    )


def _build_unicode_cmap(texts: Sequence[str]) -> bytes:
    pairs = (f"<{code:04x}> <{text.encode('utf-16-be').hex()}>" for code, text in enumerate(texts, 1))
    blocks = []
    while block := list(islice(pairs, 100)):  # the CMap limit for one bfchar block
        blocks.append("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar"]))
    return _TO_UNICODE_TEMPLATE.format("\n".join(blocks)).encode()


def _build_truetype_subset(font: FontPath, glyph_indices: Sequence[int]) -> bytes:
    """Return a TrueType font that contains .notdef, followed by `glyph_indices` in order."""
    face = get_font(font)
    index_by_name = {
        f"g{position}" if position else ".notdef": glyph_index
        for position, glyph_index in enumerate([0, *glyph_indices])
    }
    outlines = {
        name: _build_quadratic_glyph(font, glyph_index) for name, glyph_index in index_by_name.items()
    }
    builder = FontBuilder(_UNITS_PER_EM)
    builder.updateHead(created=_UNIX_EPOCH, modified=_UNIX_EPOCH)
    builder.setupGlyphOrder(list(index_by_name))
    builder.setupCharacterMap({})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(
        {
            name: (get_advance_width(font, glyph_index) * _UNITS_PER_EM // 1000, outlines[name].xMin)
            for name, glyph_index in index_by_name.items()
        }
    )
    builder.setupHorizontalHeader(ascent=_UNITS_PER_EM * face.ascender // face.units_per_EM)
    # The name records for Windows, Unicode and US English, which are encoded as UTF-16BE.
    name_records = {key[3]: text for key, text in face.get_sfnt().items() if key[:3] == (3, 1, 0x409)}
    license_names = {
        name: name_records[key].decode("utf-16-be")
        for key, name in _LICENSE_NAME_IDS.items()
        if key in name_records
    }
    builder.setupNameTable({"psName": face.postscript_name, **license_names}, mac=False)
    builder.setupPost(keepGlyphNames=False)
    buffer = io.BytesIO()
    builder.save(buffer)
    return buffer.getvalue()


def _build_quadratic_glyph(font: FontPath, glyph_index: int) -> Any:
    glyph_pen = TTGlyphPen(None)
    pen = Cu2QuPen(glyph_pen, max_err=1)
    pen_methods = {
        MplPath.MOVETO: pen.moveTo,
        MplPath.LINETO: pen.lineTo,
        MplPath.CURVE3: pen.qCurveTo,
        MplPath.CURVE4: pen.curveTo,
    }
    vertices, codes = load_glyph_outline(font, glyph_index)
    for points, code in MplPath(vertices * _UNITS_PER_EM, codes).iter_segments(simplify=False):
        if code == MplPath.CLOSEPOLY:
            pen.closePath()
        else:
            pen_methods[code](*map(tuple, points.reshape(-1, 2).tolist()))
    return glyph_pen.glyph()
