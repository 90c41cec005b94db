"""Rows as lines that make sense alone, and CSV. Values stay as they were written."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from .blocks import MAX_DOCUMENT_CHARS, BadFile, Block, ParsedFile, check_length
from .characters import one_line

_DELIMITERS = "\t;,|"
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"? *\n', re.IGNORECASE)
_NUMBER = re.compile(r"[-+(]?[$€£]? ?\d[\d\s.,:/'-]*[%)]?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SAMPLE_ROWS = 50
_SAMPLE_CHARS = 64 << 10


def labelled_rows(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Block]:
    """Takes numbered rows. Each value follows its column's name, if there is a header."""
    tidy = ((number, [one_line(cell) for cell in cells]) for number, cells in rows)
    filled = ((number, cells) for number, cells in tidy if any(cells))
    sample = list(islice(filled, _SAMPLE_ROWS))
    header_at = _header_index([cells for _, cells in sample])
    header: list[str] = []
    size = 0
    for index, (number, cells) in enumerate(chain(sample, filled)):
        if index == header_at:
            header = cells
        elif cells != header:
            names = chain(header, [""] * len(cells))
            pairs = ((name, cell) for name, cell in zip(names, cells, strict=False) if cell)
            text = " | ".join(f"{name}: {cell}" if name else cell for name, cell in pairs)
            check_length(size := size + len(text))
            yield Block(text, prose=False, row=number)


def _header_index(rows: list[list[str]]) -> int | None:
    """The first row that is about as full as the rest; a title or a note may stand above it."""
    widths = [sum(map(bool, cells)) for cells in rows]
    if len(rows) < 2 or max(widths) < 2:
        return None
    index = next(i for i, width in enumerate(widths) if width > 1 and 2 * width > max(widths))
    index += _groups_columns(*rows[index : index + 3])
    names = [cell for cell in rows[index] if cell]
    are_years = sum(bool(_YEAR.fullmatch(name)) for name in names) > 1
    has_values = any(_NUMBER.fullmatch(n) and not (are_years and _YEAR.fullmatch(n)) for n in names)
    return None if has_values or index == len(rows) - 1 else index


def _groups_columns(upper: list[str], lower: Sequence[str] = (), data: Sequence[str] = ()) -> bool:
    """Whether a row's names span several columns each, and the row below names them singly."""
    has_gaps = bool(upper[0]) and sum(map(bool, lower)) > sum(map(bool, upper))
    return has_gaps and not any(map(_NUMBER.fullmatch, lower)) and any(map(_NUMBER.fullmatch, data))


def read_csv(text: str) -> ParsedFile:
    if named := _SEPARATOR_LINE.match(text):
        delimiter, text = named[1], text[named.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(text, each))
    # The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARS))
    return ParsedFile(list(labelled_rows(_rows(text, delimiter))))


def looks_like_csv(text: str) -> bool:
    """For a file whose name does not say. Sentences with a comma each are not a table."""
    lines = [line for line in text.split("\n")[:_SAMPLE_ROWS] if line.strip()]
    if len(lines) < 3 or lines[0].lstrip()[0] in "[{" or re.search(r"[,;] |[.!?,;]$", lines[0]):
        return False
    return any(
        each in lines[0] and _regularity(text, each)[0] >= max(len(lines) - 1, 3)
        for each in _DELIMITERS
    )


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # The closing row is swallowed by a quote that is never closed.
    reader = csv.reader(io.StringIO(f"{text}\n\0"), delimiter=delimiter, skipinitialspace=True)
    for number, cells in enumerate(reader, 1):
        if cells == ["\0"]:
            return
        if cells and cells[-1].endswith("\0"):
            raise BadFile(f"a quote in row {number} is never closed; the file may be truncated")
        yield number, cells


def _regularity(text: str, delimiter: str) -> tuple[int, bool, int]:
    """How many of the first rows have the commonest width, whether the first does, and it."""
    sample = io.StringIO(text[:_SAMPLE_CHARS])
    rows = islice(csv.reader(sample, delimiter=delimiter, skipinitialspace=True), _SAMPLE_ROWS)
    widths = [len(cells) for cells in rows if cells]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 0, False, 0
    width, count = counts.most_common(1)[0]
    return count, widths[0] == width, width
