"""PDF: the lines of each page with their size and place, and OCR for pages that are pictures."""

import math
import re
import threading
from datetime import datetime
from typing import Any

import pypdfium2  # pyright: ignore[reportMissingTypeStubs]

from ...runtime.errors import Unavailable
from ...runtime.extras import needing_extra
from .blocks import (
    BadFile,
    Block,
    NeedsRecognition,
    ParsedFile,
    ReadOptions,
    check_length,
)
from .decoding import one_line
from .layout import PdfLine, arrange

MAX_PAGES = 20_000

_pdfium: Any = pypdfium2
_LIBRARY = threading.Lock()
"""PDFium must not be entered by two threads, even for different files."""
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:(Z)|([-+]\d\d)'?(\d\d)?)?")
_FILE_NAME = re.compile(r".*\.(?:docx?|html?|pdf|odt|indd|dvi|tex)|untitled.*|about:blank", re.I)
_LEADER = re.compile(r"(?:\. ?){5,}")
_BROKEN_WORD = re.compile(r"\b(\w+)\ufffe(?=(\w+))")
"""PDFium joins the two lines, and leaves this mark in the hyphen's place."""
_SYMBOL_BULLET = "\uf0b7"
_SCAN_TEXT_CHARS = 100
_SCAN_DPI = 200
_SCAN_LONGEST_PIXELS = 5000
_PAGES_PER_OPENING = 200


def read_pdf(data: bytes, options: ReadOptions) -> ParsedFile:
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise BadFile("it is truncated (the end of the PDF is missing)")
    with _LIBRARY, _opened(data) as document:
        count, properties = len(document), document.get_metadata_dict()
    if count > MAX_PAGES:
        raise BadFile(f"it has {count:,} pages; the limit is {MAX_PAGES:,}. Split it")
    pages: dict[int, list[PdfLine]] = {}
    scans: list[int] = []
    size = 0
    # PDFium keeps what it has parsed until the file is closed.
    for first in range(0, count, _PAGES_PER_OPENING):
        with _LIBRARY, _opened(data) as document:
            for index in range(first, min(first + _PAGES_PER_OPENING, count)):
                page = document[index]
                lines = pages[index + 1] = _lines(page)
                chars = sum(len(line.text) for line in lines)
                if chars < _SCAN_TEXT_CHARS and _is_picture(page, has_text=bool(lines)):
                    scans.append(index + 1)
                page.close()
                check_length(size := size + chars)
    recognised, notices = _recognise(
        data, scans, options, has_text=size > _SCAN_TEXT_CHARS * len(scans)
    )
    read_anew = {block.page for block in recognised}
    blocks = arrange({n: lines for n, lines in pages.items() if n not in read_anew}) + recognised
    blocks.sort(key=lambda block: block.page or 0)
    title = one_line(properties.get("Title", ""))
    if not title or _FILE_NAME.fullmatch(title):
        title = blocks[0].text if blocks and blocks[0].level == 1 else None
    at = _date(properties.get("ModDate", "")) or _date(properties.get("CreationDate", ""))
    return ParsedFile(blocks, title, at, notices)


def _opened(data: bytes) -> Any:
    try:
        return _pdfium.PdfDocument(data)
    except _pdfium.PdfiumError as error:
        if error.err_code in (_pdfium.raw.FPDF_ERR_PASSWORD, _pdfium.raw.FPDF_ERR_SECURITY):
            raise BadFile("it is encrypted. Save a copy without its password") from error
        raise BadFile("it is truncated or damaged (not a valid PDF)") from error


def _lines(page: Any) -> list[PdfLine]:
    text, height = page.get_textpage(), page.get_height() or 1
    lines: list[PdfLine] = []
    offset = 0
    written = text.get_text_range()
    for raw in written.split("\r\n"):
        units = len(raw.encode("utf-16-le", "surrogatepass")) // 2
        if words := _LEADER.sub("… ", one_line(_rejoined(raw, written))).strip():
            ends = (
                offset + len(raw) - len(raw.lstrip()),
                offset + units - 1 - len(raw) + len(raw.rstrip()),
            )
            (size, foot, top), (last_size, bottom, _) = (_measures(text, index) for index in ends)
            size = round(min(size, last_size), 1)
            lines.append(
                PdfLine(words.replace(_SYMBOL_BULLET, "•"), size, top, bottom, foot / height)
            )
        offset += units + 2
    text.close()
    return lines


def _rejoined(line: str, page: str) -> str:
    """A hyphen at the end of a line stays before a capital or a digit, and in a word that the page
    writes with one elsewhere. Any other is taken for the typesetter's."""

    def mended(found: re.Match[str]) -> str:
        is_own = not found[2][0].islower() or f"{found[1]}-{found[2]}".lower() in page.lower()
        return f"{found[1]}-" if is_own else found[1]

    return _BROKEN_WORD.sub(mended, line)


def _measures(text: Any, text_index: int) -> tuple[float, float, float]:
    """A character's font size as printed, and the foot and the top of its line."""
    raw = _pdfium.raw
    if (index := raw.FPDFText_GetCharIndexFromTextIndex(text, text_index)) < 0:
        return 0, 0, 0
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    _, foot, _, top = text.get_charbox(index, loose=True)
    return raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d), foot, top


def _is_picture(page: Any, has_text: bool) -> bool:
    """A scan may carry a stamp or a page number as real text."""
    images = list(page.get_objects([_pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if not has_text:
        return bool(images)
    area = sum((r - left) * (top - b) for left, b, r, top in (i.get_bounds() for i in images))
    return 2 * area > page.get_width() * page.get_height()


def _recognise(
    data: bytes, scans: list[int], options: ReadOptions, has_text: bool
) -> tuple[list[Block], tuple[str, ...]]:
    if not scans:
        return [], ()
    try:
        with needing_extra("ocr"):
            from . import ocr
        ocr.program()
    except Unavailable as error:
        if not has_text:
            raise
        shown = ", ".join(map(str, scans[:10])) + (" and more" if len(scans) > 10 else "")
        return [], (f"Left out the scanned pages {shown}. {error}",)
    if not options.recognise:
        raise NeedsRecognition
    blocks: list[Block] = []
    for number in scans:
        with _LIBRARY, _opened(data) as document:
            page = document[number - 1]
            scale = min(_SCAN_DPI / 72, _SCAN_LONGEST_PIXELS / max(page.get_size()))
            picture = page.render(scale, grayscale=True).to_pil().copy()
        blocks += [block._replace(page=number) for block in ocr.recognise(picture, options)]
    return blocks, ()


def _date(text: str) -> datetime | None:
    if not (found := _DATE.match(text)):
        return None
    day, clock, utc, hours, minutes = found.groups()
    offset = utc or (f"{hours}{minutes or '00'}" if hours else "")
    try:
        return datetime.fromisoformat(f"{day}T{clock or '000000'}{offset}")
    except ValueError:
        return None
