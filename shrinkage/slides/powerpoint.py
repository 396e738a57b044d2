"""Write a deck as a .pptx file. Each slide is a full-size image or video, so no fonts are required."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import pptx
from matplotlib.colors import to_hex
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

from shrinkage.slides.sections import Section, Slide
from shrinkage.slides.video_timing import create_video_timing
from shrinkage.style.theme import Theme

SLIDE_WIDTH, SLIDE_HEIGHT = 12_192_000, 6_858_000  # PowerPoint's "Widescreen", in English Metric Units
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f]")  # invalid in XML
_EXTENDED_PROPERTIES_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/extended-properties"
_LOCALES = {"en": "en-GB", "es": "es-ES", "zh": "zh-CN"}


def create_pptx(sections: Sequence[Section]) -> bytes:
    """Return the .pptx file of `sections`. The first one sets the deck's title, language and colors."""
    presentation = pptx.Presentation()
    first_section = sections[0]
    locale = _LOCALES.get(first_section.lang, first_section.lang)
    _set_widescreen_size(presentation)
    _set_color_scheme(presentation, first_section.theme)
    for section in sections:
        for slide in section.slides:
            _add_slide(presentation, slide, locale)
    _replace_metadata(presentation, first_section.title, locale)
    _register_notes_master(presentation)
    buffer = io.BytesIO()
    presentation.save(buffer)
    return _strip_timestamps(buffer)


def _add_slide(presentation: Any, slide: Slide, locale: str) -> None:
    pptx_slide = presentation.slides.add_slide(presentation.slide_layouts.get_by_name("Title Only"))
    # The image has its own title. This one is off the slide, for the outline view and screen readers.
    title = pptx_slide.shapes.title
    title.left, title.top, title.width, title.height = 0, -SLIDE_HEIGHT // 5, SLIDE_WIDTH, SLIDE_HEIGHT // 6
    _set_text(title, [slide.title], locale)
    bounds = 0, 0, SLIDE_WIDTH, SLIDE_HEIGHT
    if slide.video_path:
        shape = pptx_slide.shapes.add_movie(
            str(slide.video_path), *bounds, str(slide.image_path), "video/mp4"
        )
        # With python-pptx's timing, only a mouse click starts the video, so a remote control skips it.
        timing = create_video_timing(shape.shape_id, slide.video_duration)
        pptx_slide.element.replace(pptx_slide.element.find(qn("p:timing")), timing)
    else:
        shape = pptx_slide.shapes.add_picture(str(slide.image_path), *bounds)
    shape.element.find(f".//{qn('p:cNvPr')}").set("descr", _strip_control_characters(slide.alt))
    _set_text(pptx_slide.notes_slide.notes_placeholder, slide.notes, locale)


def _set_text(shape: Any, paragraphs: Sequence[str], locale: str) -> None:
    shape.text_frame.text = _strip_control_characters("\n".join(paragraphs))
    # The locale selects the spelling dictionary, the font and a screen reader's voice.
    for run in shape.element.findall(f".//{qn('a:r')}"):
        run.insert(0, run.makeelement(qn("a:rPr"), lang=locale))


def _strip_control_characters(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def _set_widescreen_size(presentation: Any) -> None:
    """Scale python-pptx's 4:3 master and layouts too, since slides that users add are based on them."""
    scale = SLIDE_WIDTH / presentation.slide_width
    for template in (presentation.slide_master, *presentation.slide_layouts):
        for tag, attribute in (("a:off", "x"), ("a:ext", "cx")):
            for element in template.element.iterfind(f".//{qn('a:xfrm')}/{qn(tag)}"):
                element.set(attribute, str(round(int(element.get(attribute)) * scale)))
    presentation.slide_width, presentation.slide_height = SLIDE_WIDTH, SLIDE_HEIGHT
    del presentation.element.find(qn("p:sldSz")).attrib["type"]
    notes_page_width = int(presentation.element.find(qn("p:notesSz")).get("cx"))
    for placeholder in presentation.notes_master.placeholders:
        if placeholder.placeholder_format.type == PP_PLACEHOLDER.SLIDE_IMAGE:
            placeholder.width = round(placeholder.width * scale)
            placeholder.left = (notes_page_width - placeholder.width) // 2


def _set_color_scheme(presentation: Any, theme: Theme) -> None:
    """Apply the colors of `theme` to the slides and notes that users add."""
    accent_roles = ("lasso", "ridge", "elastic_net", "chosen", "truth", "zero")
    colors = {
        "dk1": theme.text["ink"],
        "lt1": theme.background,
        "dk2": theme.text["muted"],
        "lt2": theme.tint,
    }
    colors |= {f"accent{number}": theme.marks[role] for number, role in enumerate(accent_roles, 1)}
    theme_part = presentation.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    document = parse_xml(theme_part.blob)
    for name, color in colors.items():
        element = document.find(f".//{qn('a:clrScheme')}/{qn(f'a:{name}')}")
        element[:] = [element.makeelement(qn("a:srgbClr"), val=to_hex(color)[1:].upper())]
    theme_part.blob = serialize_part_xml(document)


def _replace_metadata(presentation: Any, title: str, locale: str) -> None:
    """Replace the template's properties with the deck's, and remove its thumbnail and printer settings."""
    package, properties = presentation.part.package, presentation.core_properties
    owners = {
        RELATIONSHIP_TYPE.CORE_PROPERTIES: package,
        RELATIONSHIP_TYPE.THUMBNAIL: package,
        RELATIONSHIP_TYPE.PRINTER_SETTINGS: presentation.part,
    }
    for relationship in list(package.iter_rels()):
        if relationship.reltype in owners:
            owners[relationship.reltype].drop_rel(relationship.rId)
    empty_xml = f"<cp:coreProperties {nsdecls('cp', 'dc')}/>".encode()
    properties = properties.load(properties.partname, properties.content_type, package, empty_xml)
    properties.title, properties.language = _strip_control_characters(title)[:255], locale
    package.relate_to(properties, RELATIONSHIP_TYPE.CORE_PROPERTIES)
    slide_count = len(presentation.slides)
    package.part_related_by(RELATIONSHIP_TYPE.EXTENDED_PROPERTIES).blob = serialize_part_xml(
        parse_xml(
            f'<Properties xmlns="{_EXTENDED_PROPERTIES_NAMESPACE}"><Application>Shrinkage</Application>'
            "<PresentationFormat>Widescreen</PresentationFormat>"
            f"<Slides>{slide_count}</Slides><Notes>{slide_count}</Notes></Properties>"
        )
    )


def _register_notes_master(presentation: Any) -> None:
    """Add the `notesMasterIdLst` that python-pptx omits and Keynote requires."""
    relationship_id = presentation.part.relate_to(
        presentation.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER
    )
    entry = f'<p:notesMasterId r:id="{relationship_id}"/>'
    xml = f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{entry}</p:notesMasterIdLst>"
    presentation.element.find(qn("p:sldMasterIdLst")).addnext(parse_xml(xml))


def _strip_timestamps(archive: io.BytesIO) -> bytes:
    """Repack the ZIP `archive` with constant timestamps, so that the output is reproducible."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(buffer, "w") as destination:
        for name in source.namelist():
            destination.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
