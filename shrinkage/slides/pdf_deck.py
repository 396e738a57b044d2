"""Merge the sections of a deck into one PDF, with a bookmark for each scene."""

import io
from collections.abc import Sequence

from pypdf import PdfWriter
from pypdf.generic import NameObject, TextStringObject

from shrinkage.slides.sections import Section


def create_pdf(sections: Sequence[Section]) -> bytes:
    """Return the PDF of `sections`. The first one sets the document's title and language."""
    writer = PdfWriter()
    for section in sections:
        writer.append(section.pdf_path, outline_item=section.title or section.scene_name)
    writer.metadata = {"/Title": sections[0].title} if sections[0].title else None
    writer.root_object[NameObject("/Lang")] = TextStringObject(sections[0].lang)
    writer.page_layout = "/SinglePage"
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()
