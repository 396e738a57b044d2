"""The hidden rows and columns of an xlsx worksheet, which calamine does not report."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

_HIDDEN_ATTRIBUTE = re.compile(rb"""hidden=["'](?:1|true)["']""")
_START_TAG = re.compile(rb"<(?:\w+:)?(row|col)\s([^<>]*)>")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)["']""")


def find_hidden_cells(path: Path, sheet_name: str) -> tuple[set[int], set[int]]:
    """Find the rows and columns that are hidden or filtered out.

    Parameters
    ----------
    path : Path
        The workbook. Formats other than xlsx give empty sets.
    sheet_name : str
        The worksheet's exact name.

    Returns
    -------
    rows, columns : set of int
        Zero-based indices.
    """
    rows, columns = set[int](), set[int]()
    xml = _read_worksheet_xml(path, sheet_name)
    if not _HIDDEN_ATTRIBUTE.search(xml):
        return rows, columns
    row_number = 0
    for tag, attribute_text in _START_TAG.findall(xml):  # an XML parser would also visit every cell
        attributes = dict(_ATTRIBUTE.findall(attribute_text))
        is_hidden = attributes.get(b"hidden") in (b"1", b"true")
        if tag == b"row":
            row_number = int(attributes.get(b"r", row_number + 1))
            if is_hidden:
                rows.add(row_number - 1)
        elif is_hidden:
            columns.update(range(int(attributes[b"min"]) - 1, min(int(attributes[b"max"]), 2**14)))
    return rows, columns


def _read_worksheet_xml(path: Path, sheet_name: str) -> bytes:
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        members = {name.lower(): name for name in archive.namelist()}
        if "xl/workbook.xml" not in members:
            return b""
        workbook, relationships = (
            ElementTree.fromstring(archive.read(members[name]))
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        sheet = next(item for item in workbook.iterfind(".//{*}sheet") if item.get("name") == sheet_name)
        identifier = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = next(item.attrib["Target"] for item in relationships if item.get("Id") == identifier)
        return archive.read(members["xl/" + target.lower().lstrip("/").removeprefix("xl/")])
