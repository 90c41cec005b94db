"""Times as other programs write them into files: "5 March 2026", "3/25/2026 2:30 PM"."""

import re
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import partial

from ...runtime.errors import InvalidInput
from ..core.checks import shown

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[Tt ][\d:.,]+(?:[Zz]|[+-][\d:]+)?)?")
_YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC)(?=[+-]\d)", re.IGNORECASE)
_MAX_CHARS = 100
# Whatever a spelling leaves out comes from the default, so two defaults show what is missing.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))  # noqa: DTZ001


def read_spelled_time(text: str, day_first: bool | None, name: str = "at") -> str | date:
    """What cannot be read comes back as it is, for `moment` to refuse."""
    text = text.strip()
    if _ISO_DATE.fullmatch(text) or len(text) > _MAX_CHARS:
        return text
    orders = [False, True] if day_first is None else [day_first]
    readings = {
        _read(text, order, name) for order in ([False] if _YEAR_FIRST.match(text) else orders)
    }
    if len(readings) > 1:
        raise InvalidInput(
            f"{name}: the date {shown(text)} is ambiguous. Use ISO 8601 dates, or set date_order "
            "(HITHERTO_DATE_ORDER) to day-first or month-first."
        )
    return readings.pop() or text


def _read(text: str, day_first: bool, name: str) -> date | None:
    from dateutil import parser

    # The parser takes "GMT+1" the POSIX way, as an hour behind.
    spelled = _NAMED_OFFSET.sub(" ", text)
    try:
        first, second = (
            parser.parse(spelled, default=default, dayfirst=day_first, tzinfos=partial(_zone, name))
            for default in _DEFAULTS
        )
    except InvalidInput:
        raise
    except (ValueError, OverflowError):
        return None
    if first.date() != second.date():
        return None
    return first if first.hour == second.hour else first.date()


def _zone(field: str, name: str | None, offset_s: int | None) -> tzinfo | None:
    if offset_s is None and name:
        raise InvalidInput(
            f"{field}: the time zone {name} is ambiguous. Give an offset such as +01:00."
        )
    return None if offset_s is None else timezone(timedelta(seconds=offset_s))
