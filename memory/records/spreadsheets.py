"""Records from a CSV file, as spreadsheets save it. What could be read two ways is refused."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import NamedTuple

from ...events.records import RecordField, RecordType
from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..files.times import read_spelled_time
from .values import field_named, loosely

_DELIMITERS = (",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=(.)"?\n')
_ID = RecordField(name="id", type="str")
_NUMERIC = ("int", "float")
_TITLE_ROWS = 20
_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum):?", re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"'(?=\s*[=+\-@'])")


class FileRecord(NamedTuple):
    where: str
    record: object
    """Or the `InvalidInput` that says why there is none."""


def read_csv(name: str, text: str, kind: RecordType, day_first: bool | None) -> list[FileRecord]:
    """Raises if the file as a whole cannot be read. An empty cell leaves its field as it is."""
    declared = _DECLARED.match(text)
    text = text[declared.end() - 1 :] if declared else text
    delimiter = declared[1] if declared else _delimiter(text, kind)
    if not (rows := list(_rows(name, text, delimiter))):
        raise InvalidInput(f"{name} is empty.")
    (first, header), *body = rows[_titles(rows, kind) :]
    fields = _fields(f"{name}, line {first}", header, kind)

    def cells(place: int) -> list[str]:
        return [row[place] for _, row in body if place < len(row)]

    numeric = (c for place, f in fields.items() if f.type in _NUMERIC for c in cells(place))
    numbers = Numbers(numeric, delimiter)
    dates = {p: Dates(cells(p), day_first) for p, f in fields.items() if f.type.startswith("date")}

    def record(row: Sequence[str]) -> dict[str, object]:
        if len(row) <= max(fields):
            raise InvalidInput(f"It has {len(row)} cells, and the header has {max(fields) + 1}.")
        values: dict[str, object] = {}
        parts: dict[str, object] = {"type": kind.name, "values": values}
        for place, cell in enumerate(row):
            if not cell:
                continue
            if (field := fields.get(place)) is None:
                raise InvalidInput(f"{shown(cell)} stands under no heading. Is a quote missing?")
            if field is _ID:
                parts["id"] = cell
            elif field.type in _NUMERIC:
                values[field.name] = numbers.read(cell, field.name, field.type == "int")
            elif place in dates:
                values[field.name] = dates[place].read(cell, field.name)
            else:
                values[field.name] = cell[1:] if _FORMULA_GUARD.match(cell) else cell
        return parts

    def is_total(row: Sequence[str]) -> bool:
        """It says so, and one of its numbers is the sum of its column's others."""
        if not _TOTAL.fullmatch(next(filter(None, row))):
            return False
        for place, field in fields.items():
            if field.type in _NUMERIC and place < len(row) and row[place]:
                with suppress(InvalidInput, ValueError):
                    own, *column = (
                        float(numbers.read(cell, field.name, field.type == "int"))
                        for cell in filter(None, (row[place], *cells(place)))
                    )
                    if len(column) > 1 and math.isclose(2 * own, sum(column), abs_tol=0.01):
                        return True
        return False

    lines: list[FileRecord] = []
    for number, row in body:
        try:
            if row is body[-1][1] and is_total(row):
                raise InvalidInput("It is the total of the rows above, not a record.")
            if row != header:  # Files that were joined together repeat it.
                lines.append(FileRecord(f"{name}, line {number}", record(row)))
        except InvalidInput as error:
            lines.append(FileRecord(f"{name}, line {number}", error))
    return lines


def _delimiter(text: str, kind: RecordType) -> str:
    """The one that parts the header into the most known names."""
    lines = (line[:20_000] for line in io.StringIO(text) if line.strip(' \n",;\t|'))
    top, known = list(islice(lines, _TITLE_ROWS + 1)) or [""], _headings(kind)

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [[loosely(cell.strip(' \n"')) for cell in line.split(delimiter)] for line in top]
        return max(sum(cell in known for cell in row) for row in rows), len(rows[0])

    return max(_DELIMITERS, key=merit)


def _titles(rows: Sequence[tuple[int, list[str]]], kind: RecordType) -> int:
    """How many rows stand above the header. Each has fewer cells than it, and no row is a title
    unless a header follows."""
    known, widest = _headings(kind), 0
    for place, (_, row) in enumerate(rows[: _TITLE_ROWS + 1]):
        cells = list(filter(None, row))
        if len(cells) > widest and known.issuperset(map(loosely, cells)):
            return place
        widest = max(widest, len(cells))
    return 0


def _headings(kind: RecordType) -> set[str]:
    return {"id", *map(loosely, kind.by_name)}


def is_our_id(kind: RecordType, heading: str) -> bool:
    """Whether a column holds the record's id and not a field."""
    name = heading.lower()
    return name == "_id" or (name == "id" and "id" not in map(loosely, kind.by_name))


def _rows(name: str, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise InvalidInput(f"{name}, line {number}: not valid CSV ({error}).") from None


def _fields(where: str, header: Sequence[str], kind: RecordType) -> dict[int, RecordField]:
    fields: dict[int, RecordField] = {}
    for place, heading in enumerate(header):
        if not heading:
            continue
        try:
            field = _ID if is_our_id(kind, heading) else field_named(kind, heading)
        except InvalidInput as error:
            raise InvalidInput(f"{where}: the heading {error}") from None
        if any(field is other for other in fields.values()):
            raise InvalidInput(f"{where}: the heading {shown(heading)} comes twice.")
        fields[place] = field
    return fields


_DECORATION = re.compile(r"^([+-]?)\s*[$€£¥]?\s*([+-]?)|\s*[$€£¥]$")
_SPACED = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3}(?!\d))")
_FORMS = {
    ".": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?(?:[eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:[eE][+-]?\d+)?"),
}
_NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")


class Numbers:
    """A file has one decimal mark, which any cell that reads only one way gives away."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        marks = {found[0] for cell in set(cells) if len(found := _marks(_bare(cell))) == 1}
        self._mark = marks.pop() if len(marks) == 1 else None
        self._is_plain = delimiter != ";" and not marks and self._mark is None

    def read(self, cell: str, name: str, is_whole: bool) -> str:
        bare = _bare(cell)
        readings = {mark: _plain(bare, mark) for mark in _marks(bare)}
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), cell)
        if self._mark:
            return readings[self._mark]
        whole = [each for each in readings.values() if float(each).is_integer()]
        if is_whole and len(whole) == 1:
            return whole[0]
        if self._is_plain and "," not in bare:
            return readings["."]
        raise InvalidInput(
            f"{name}: the number {shown(cell)} is ambiguous. Save it without a thousands separator."
        )


class Dates:
    """A column has one order of day and month, which a day past the 12th gives away."""

    def __init__(self, cells: Iterable[str], day_first: bool | None) -> None:
        pairs = [(int(m[1]), int(m[3])) for cell in set(cells) if (m := _NUMERIC_DATE.match(cell))]
        orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        self._day_first = orders.pop() if len(orders) == 1 else day_first

    def read(self, cell: str, name: str) -> str | date:
        return read_spelled_time(cell, self._day_first, name)


def _bare(cell: str) -> str:
    cell = cell.replace("\u2212", "-")
    if cell.startswith("(") and cell.endswith(")"):
        cell = f"-{cell[1:-1]}"
    return _SPACED.sub("", _DECORATION.sub(r"\1\2", cell))


def _marks(bare: str) -> list[str]:
    has_digits = any(map(str.isdecimal, bare.lower().partition("e")[0]))
    return [mark for mark, form in _FORMS.items() if has_digits and form.fullmatch(bare)]


def _plain(bare: str, mark: str) -> str:
    return bare.replace("," if mark == "." else ".", "").replace(mark, ".")
