"""DOCX: paragraphs, headings, tables and notes, with tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from .blocks import Block, ParsedFile
from .characters import clean, one_line
from .tables import labelled_rows

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT, _VALUE = map(
    qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t", "w:val")
)
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_MARKS[_PARAGRAPH] = "\n"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SUPERSEDED = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_BODY_LEVEL = 9


def read_docx(data: bytes) -> ParsedFile:
    document: Any = docx.Document(io.BytesIO(data))
    levels = {style.style_id: _style_level(style) for style in document.styles}
    body = document.element.body
    for element in list(body.iter(*_SUPERSEDED)):
        element.getparent().remove(element)
    blocks = list(_blocks(body, levels))
    has_properties = False
    for part in document.part.package.iter_parts():
        has_properties |= part.partname.endswith("core.xml")
        is_notes = part.partname.endswith(("footnotes.xml", "endnotes.xml"))
        if is_notes and (notes := list(_blocks(parse_xml(part.blob), {}))):
            blocks += [Block("Notes", 1), *notes]
    properties = document.core_properties if has_properties else None
    styled = next((block.text for block in blocks if block.level == 0), None)
    title = styled or (properties and one_line(properties.title)) or None
    return ParsedFile(blocks, title, properties and (properties.modified or properties.created))


def _blocks(container: Any, levels: dict[str, int | None]) -> Iterator[Block]:
    for element in container:
        if element.tag == _PARAGRAPH:
            if text := _text(element):
                level = _outline_level(element, levels.get(_value(element, "w:pPr", "w:pStyle")))
                yield Block(text if level is None else one_line(text), level)
        elif element.tag == _TABLE:
            rows = [_cells(row) for row in element.findall(_ROW)]
            if len(rows) > 1 and max(map(len, rows)) > 1:
                yield from (block._replace(row=None) for block in labelled_rows(enumerate(rows)))
            else:
                yield from _blocks(element, levels)
        else:
            yield from _blocks(element, levels)


def _cells(row: Any) -> list[str]:
    texts: list[str] = []
    for cell in row.iter(_CELL):
        if next(cell.iterancestors(_ROW)) is row:
            span = int(_value(cell, "w:tcPr", "w:gridSpan") or 1)
            texts += [_text(cell), *[""] * (min(span, 64) - 1)]
    return texts


def _text(element: Any) -> str:
    pieces = (
        (e.text or "") if e.tag == _TEXT else _MARKS[e.tag] for e in element.iter(_TEXT, *_MARKS)
    )
    return "\n".join(filter(None, map(one_line, clean("".join(pieces)).split("\n"))))


def _style_level(style: Any) -> int | None:
    """0 for the title."""
    name = (style.name or "").lower()
    if heading := re.fullmatch(r"heading (\d)", name):
        return int(heading[1])
    return 0 if name == "title" else _outline_level(style.element, None)


def _outline_level(element: Any, otherwise: int | None) -> int | None:
    level = _value(element, "w:pPr", "w:outlineLvl")
    return int(level) + 1 if level.isdecimal() and int(level) < _BODY_LEVEL else otherwise


def _value(element: Any, *path: str) -> str:
    found = element.find("/".join(map(qn, path)))
    return "" if found is None else found.get(_VALUE, "")
