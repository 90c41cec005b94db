"""XLSX: each sheet under its name."""

import io
import re
import zipfile
from datetime import datetime, time

from python_calamine import CalamineWorkbook, SheetTypeEnum

from .blocks import BadFile, Block, ParsedFile, check_length, iso_date
from .characters import one_line
from .tables import labelled_rows

MAX_CELLS = 20_000_000

_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_SHARED = re.compile(rb"""\bt=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_STRING = re.compile(rb"<(?:\w+:)?si[\s>/]")
_MODIFIED = re.compile(rb"<dcterms:modified[^>]*>([^<]+)")


def read_xlsx(data: bytes) -> ParsedFile:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_expansion(archive)
        has_properties = "docProps/core.xml" in archive.namelist()
        modified = has_properties and _MODIFIED.search(archive.read("docProps/core.xml"))
    blocks: list[Block] = []
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for sheet in book.sheets_metadata:
            if sheet.typ != SheetTypeEnum.WorkSheet:
                continue
            cells = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            numbered = ((n, [_shown(cell) for cell in row]) for n, row in enumerate(cells, 1))
            if rows := list(labelled_rows(numbered)):
                blocks += [Block(one_line(sheet.name), 1), *rows]
    return ParsedFile(blocks, at=iso_date(modified[1].decode()) if modified else None)


def _check_expansion(archive: zipfile.ZipFile) -> None:
    """The library fills a sheet's whole rectangle, and copies a shared string into each cell."""
    names = [name for name in archive.namelist() if name.endswith(".xml")]
    shared = b"".join(archive.read(name) for name in names if "sharedstrings" in name.lower())
    lengths = [len(item) for item in _STRING.split(shared)[1:]]
    size = 0
    for name in names:
        sheet = archive.read(name)
        rows = columns = 0
        for cell in _CELL.finditer(sheet):
            rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
        if rows * columns > MAX_CELLS:
            raise BadFile(
                f"a sheet expands to {rows:,} rows by {columns:,} columns; the limit is "
                f"{MAX_CELLS:,} cells"
            )
        size += sum(lengths[i] for i in map(int, _SHARED.findall(sheet)) if i < len(lengths))
    check_length(size // 8)  # The lengths count markup too.


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - 64
    return number


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
