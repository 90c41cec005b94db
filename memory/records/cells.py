"""Numbers and dates as spreadsheets write them. What could be read two ways is refused."""

import re
from collections.abc import Iterable
from datetime import date

from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..times.spelled_times import read_spelled_time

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
