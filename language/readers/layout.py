"""A PDF has lines, not paragraphs. Sizes and gaps tell headings and paragraphs apart."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from .blocks import Block
from .decoding import is_list_item, unwrapped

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
