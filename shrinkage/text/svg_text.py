"""SVG text elements, and the subset fonts that a browser requires to render them."""

import base64
from collections import defaultdict
from html import escape
from pathlib import Path

from matplotlib.colors import to_hex

from shrinkage.text.direction import is_right_to_left
from shrinkage.text.shaping import OPENTYPE_FEATURES, find_font, select_fonts
from shrinkage.text.text_line import TextLine
from shrinkage.text.typeset import Typeface

_LICENSE_NAME_IDS = 13, 14  # in the OpenType `name` table
# The CSS that the text elements must have or inherit.
TEXT_STYLE = (
    "text-anchor:middle;direction:ltr;font-feature-settings:'tnum';"
    "font-synthesis:none;text-rendering:geometricPrecision;stroke-linejoin:round"
)


class SvgTextWriter:
    """Creates SVG text elements, and records the characters that each font must provide.

    Parameters
    ----------
    prefix : str
        The prefix of the font-family names, which must be unique among the figures of one web page.
    """

    def __init__(self, prefix: str = "f") -> None:
        self._prefix = prefix
        self._characters: dict[Path, set[str]] = defaultdict(set)

    def register_font_families(self, text: str, typeface: Typeface, bold: bool = False) -> str:
        """Return the CSS font-family for `text`, and record its characters for `create_font_faces`."""
        chain, _ = typeface.select_font_chain(text, bold)
        paths = select_fonts(text, chain)
        for path in paths:
            self._characters[path].update(
                character for character in text if find_font(character, chain) == path
            )
        return ",".join(map(self._get_family_name, paths))

    def _get_family_name(self, path: Path) -> str:
        return f"{self._prefix}{list(self._characters).index(path)}"

    def create_element(self, line: TextLine, height: float) -> str:
        """Return `line` as a `<text>` in an SVG of `height` pixels, centered to suit either direction."""
        x, y = line.x, height - line.y
        attributes = {
            "x": f"{x + line.width / 2:.5g}",
            "y": f"{y:.5g}",
            "font-size": f"{line.size:.4g}",
            "font-family": self.register_font_families(line.text, line.typeface, line.bold),
            "fill": to_hex(line.color, keep_alpha=line.color[3] < 1),
        }
        if line.angle:
            attributes["transform"] = f"rotate({-line.angle:.4g} {x:.5g} {y:.5g})"
        if line.stroke_width:
            attributes |= {"stroke": attributes["fill"], "stroke-width": f"{line.stroke_width:.3g}"}
        if is_right_to_left(line.text) or " ".join(line.text.split()) != line.text:
            attributes["style"] = "unicode-bidi:plaintext;white-space:pre"  # neither is inherited
        attribute_text = " ".join(f'{name}="{value}"' for name, value in attributes.items())
        return f"<text {attribute_text}>{escape(line.text, quote=False)}</text>"

    def create_font_faces(self) -> str:
        """Return @font-face rules that embed each font, subset to the recorded characters."""
        rules = []
        for path, characters in self._characters.items():
            data = base64.b64encode(_subset_font(path, characters)).decode()
            source = f"url(data:font/otf;base64,{data})"
            rules.append(f"@font-face{{font-family:{self._get_family_name(path)};src:{source}}}")
        return "".join(rules)


def _subset_font(path: Path, characters: set[str]) -> bytes:
    """Subset the font at `path` to `characters`. fontTools would take as long as rendering the figure."""
    import uharfbuzz

    subset_input = uharfbuzz.SubsetInput()
    subset_input.unicode_set.update(map(ord, characters))
    subset_input.layout_feature_tag_set.update(int.from_bytes(tag.encode()) for tag in OPENTYPE_FEATURES)
    subset_input.name_id_set.update(_LICENSE_NAME_IDS)
    subset_input.flags = uharfbuzz.SubsetFlags.NO_HINTING | uharfbuzz.SubsetFlags.DESUBROUTINIZE
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))
    subset_input.pin_all_axes_to_default(face)  # figures use the default instance of a variable font
    return bytes(uharfbuzz.subset(face, subset_input).blob.data)
