"""File metadata reveals no more than the image does."""

from xml.etree import ElementTree

import av
import pypdfium2
import pytest
from PIL import Image

from shrinkage import render

FORMATS = "png,svg,pdf,frames,mp4,webm,gif"
TECHNICAL_KEYS = {"dpi", "version", "background", "loop", "duration", "extension"}
TECHNICAL_KEYS |= {"major_brand", "minor_version", "compatible_brands", "encoder", "language"}
TECHNICAL_KEYS |= {"handler_name", "vendor_id"}


def read_metadata_values(path):
    """Return the nonempty metadata values, other than technical parameters of the format."""
    if path.suffix == ".pdf":
        metadata = pypdfium2.PdfDocument(path).get_metadata_dict()
    elif path.suffix == ".svg":
        svg = ElementTree.parse(path).getroot()
        metadata = {tag: svg.findtext(f"{{*}}{tag}") for tag in ("title", "desc", "metadata")}
    elif path.suffix in (".png", ".gif"):
        with Image.open(path) as image:
            metadata = image.info
    else:
        with av.open(path) as container:
            metadata = container.metadata | container.streams[0].metadata
    return {value for key, value in metadata.items() if value and key.lower() not in TECHNICAL_KEYS}


@pytest.mark.parametrize("title", [False, "Exercise 3", None])
def test_metadata_contains_finding_only_with_default_title(tmp_path, title):
    options = {"format": FORMATS, "storyboard": True, "size": "480x270", "points": 4, "out": tmp_path}
    result = render("lasso_trace", title=title, **options)
    expected = {False: set(), "Exercise 3": {title}, None: {result.facts["title"], result.facts["alt"]}}[
        title
    ]
    paths = [path for path in result.files if path.suffix != ".json"]
    assert len(paths) == 10
    for path in paths:
        assert read_metadata_values(path) == (expected if path.suffix in (".pdf", ".svg") else set()), path


def test_untitled_svgs_have_distinct_font_names(tmp_path):
    """SVGs inlined in one web page share a font namespace, but each embeds only its own glyphs."""
    families = []
    for scene in "lasso_trace", "ridge_trace":
        svg, _ = render(scene, title=False, format="svg", points=4, out=tmp_path).files
        families.append({text.get("font-family") for text in ElementTree.parse(svg).findall(".//{*}text")})
    assert families[0] and families[0].isdisjoint(families[1])
