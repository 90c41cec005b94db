"""PDF: lines with their size and place, headings and paragraphs from those, and OCR for scans."""

import math
import re
import threading
from collections import Counter
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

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
from .characters import is_list_item, one_line, unwrapped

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
_HEADING_SCALE = 1.12
_HEADING_CHARS = 150
_PARAGRAPH_GAP = 0.3
"""Beyond the usual gap between lines, in line heights."""
_MARGIN = 0.08
_SENTENCE_END = re.compile(r"""[.!?:。]["')”’]*(?:\s+|$)""")


class PdfLine(NamedTuple):
    text: str
    size: float
    top: float
    bottom: float
    """Of its last character, which a hyphen may have carried to the line below."""
    height_on_page: float
    """From 0 at the foot to 1 at the head."""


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


def arrange(pages: dict[int, list[PdfLine]]) -> list[Block]:
    pages = _without_running_lines(pages)
    sizes = Counter[float]()
    gaps = Counter[int]()
    for lines in pages.values():
        for line in lines:
            sizes[line.size] += len(line.text)
        gaps.update(round(a.bottom - b.top) for a, b in pairwise(lines) if _runs_on(a.text, b.text))
    if not sizes:
        return []
    body = sizes.most_common(1)[0][0]
    widest_gap = (gaps.most_common(1)[0][0] if gaps else 0) + _PARAGRAPH_GAP * body
    larger = sorted((size for size in sizes if size > body * _HEADING_SCALE), reverse=True)
    levels = {size: level for level, size in enumerate(larger, 1)}
    blocks: list[Block] = []
    for number, lines in pages.items():
        found = [_block(group, levels, number) for group in _groups(lines, levels, widest_gap)]
        if blocks and found:
            _finish_sentence(blocks, found)
        blocks += found
    return blocks


def _without_running_lines(pages: dict[int, list[PdfLine]]) -> dict[int, list[PdfLine]]:
    """Keeps only the first of the headers and footers that most pages repeat."""

    def pattern(line: PdfLine, page: int) -> str | int | None:
        """For a bare number, how far it is from the page's own: that stays the same."""
        edge = min(line.height_on_page, 1 - line.height_on_page)
        if edge < 3 * _MARGIN and line.text.isdecimal() and len(line.text) < 6:
            return int(line.text) - page
        return re.sub(rf"\b{page}\b", "#", line.text, count=1) if edge < _MARGIN else None

    counts = Counter(p for n, lines in pages.items() for p in {pattern(line, n) for line in lines})
    running = {p for p, count in counts.items() if count > max(2, len(pages) // 2)} - {None}
    seen: set[str | int | None] = {p for p in running if isinstance(p, int)}
    kept: dict[int, list[PdfLine]] = {}
    for number, lines in pages.items():
        marked = [(line, pattern(line, number)) for line in lines]
        kept[number] = [line for line, p in marked if p not in running or p not in seen] or lines
        seen.update(p for _, p in marked if p in running)
    return kept


def _groups(
    lines: list[PdfLine], levels: dict[float, int], widest_gap: float
) -> list[list[PdfLine]]:
    groups = [[line] for line in lines[:1]]
    for before, line in pairwise(lines):
        gap = before.bottom - line.top
        is_near = -line.size < gap <= widest_gap or _runs_on(before.text, line.text)
        if (
            is_near
            and levels.get(line.size) == levels.get(before.size)
            and not is_list_item(line.text)
        ):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _block(lines: list[PdfLine], levels: dict[float, int], page: int) -> Block:
    text = unwrapped("\n".join(line.text for line in lines))
    if lines[0].size in levels and len(text) <= _HEADING_CHARS and not text.endswith("."):
        return Block(text.replace("\n", " "), levels[lines[0].size], page=page)
    return Block(text, page=page)


def _runs_on(before: str, after: str) -> bool:
    return after[0].islower() and before[-1] not in ".!?:"


def _finish_sentence(blocks: list[Block], following: list[Block]) -> None:
    """A sentence that crosses a page belongs to the page on which it starts."""
    last, first = blocks[-1], following[0]
    if last.level or first.level or not _runs_on(last.text, first.text):
        return
    cut = end.end() if (end := _SENTENCE_END.search(first.text)) else len(first.text)
    if not end and len(following) == 1:
        return
    blocks[-1] = last._replace(text=f"{last.text} {first.text[:cut].rstrip()}")
    following[:1] = [first._replace(text=first.text[cut:])] if first.text[cut:] else []
