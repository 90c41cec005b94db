"""Times as other programs write them into files: "5 March 2026", "3/25/2026 2:30 PM"."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import Any

from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..core.moments import Time, moment
from ..core.settings import TimeSettings

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[Tt ][\d:.,]+(?:[Zz]|[+-][\d:]+)?)?")
_YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC)(?=[+-]\d)", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|2[01])\d\d")
_FOR_EVER = "9999-12-31"
_MAX_CHARS = 100
_FIRST_MILLISECOND_STAMP = 1e11
_SMALLEST_STAMP = 1e8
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


def loose_time(
    text: str, name: str, times: TimeSettings, now: datetime, *, last_day: bool = False
) -> Time:
    """For products that never checked their dates: "March 1", "last week". A period stands for
    its first day, or its `last_day`. `date_order` settles 03/04/2026."""
    from ...language.dates import find_dates

    if _YEAR.fullmatch(text.strip()):
        return date(int(text), 12, 31) if last_day else date(int(text), 1, 1)
    if last_day and text.strip() == _FOR_EVER:
        return date(9998, 12, 31)  # The last that a clock here can show.
    with suppress(InvalidInput):
        spelled = read_spelled_time(text, times.date_order == "day-first", name)
        moment(spelled, name, times.zone)
        return spelled
    said, is_short = now.astimezone(times.zone), len(text) <= _MAX_CHARS
    phrases = find_dates(text, said, tense="past", order=times.date_order) if is_short else []
    if len(phrases) != 1:
        raise InvalidInput(f"{name}: cannot read {shown(text)} as a date. Write it as 2026-03-05.")
    period = phrases[0].period
    day = (period.end - timedelta(microseconds=1) if last_day else period.start).date()
    moment(day, name, times.zone)
    return day


def written_time(value: Any, day_first: bool | None) -> Any:
    """Unix seconds or milliseconds, or a spelled time, in a form for `moment` to read."""
    if isinstance(value, str) and re.fullmatch(r"\d{9,13}(\.\d+)?", value.strip()):
        value = float(value)
    if isinstance(value, str):
        return read_spelled_time(value, day_first) if value.strip() else None
    if isinstance(value, int | float) and _SMALLEST_STAMP <= value < _FIRST_MILLISECOND_STAMP * 1e3:
        seconds = value / 1000 if value >= _FIRST_MILLISECOND_STAMP else value
        return datetime.fromtimestamp(seconds, UTC)
    return value
