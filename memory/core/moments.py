"""Times as callers give them, and the point on both clocks from which a read looks."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

from ...events.log import Log
from ...events.times import to_micros
from ...runtime.errors import InvalidInput
from .checks import shown

Time = str | datetime | date
"""ISO 8601 text, a datetime or a date."""
KnownAt = Time | int
"""A time, or a position in the log."""

_DATE_THEN_TIME = re.compile(r"[\dW-]{7,10}[T ]")
_YEARS = range(2, 9999)
"""One short at each end, so that any offset can be applied."""


class Viewpoint(NamedTuple):
    position: int
    as_of: int


def is_bare_date(value: Time) -> bool:
    return not isinstance(_parsed(value, "the time"), datetime)


def moment(value: Time, name: str, zone: tzinfo, *, end_of_day: bool = False) -> datetime:
    """A bare date is the start of its day, or with `end_of_day` its last microsecond."""
    parsed = _parsed(value, name)
    if parsed.year not in _YEARS:
        raise InvalidInput(f"{name}: the year {parsed.year} is outside 2 to 9998.")
    if not isinstance(parsed, datetime):
        parsed = datetime.combine(parsed, time.max if end_of_day else time.min)
    offset = parsed.utcoffset()
    if offset is None:
        offset = zone.utcoffset(parsed) or timedelta()
    # The log writes offsets in minutes; zones had finer ones before standard time.
    whole_minutes = timezone(timedelta(minutes=offset // timedelta(minutes=1)))
    return parsed.replace(tzinfo=timezone(offset)).astimezone(whole_minutes)


def viewpoint(
    log: Log, namespace: str, as_of: Time | None, known_at: KnownAt | None, zone: tzinfo, now: int
) -> Viewpoint:
    head = log.head(namespace)
    if isinstance(known_at, str) and known_at.strip().isdecimal() and len(known_at) < 100:
        known_at = int(known_at)
    if known_at is None:
        # The writer's clock may be ahead of ours, and its write must still be seen.
        position, then = head.position, max(now, head.recorded_at)
    elif isinstance(known_at, int):
        if not 0 <= known_at <= head.position:
            raise InvalidInput(
                f"known_at: namespace {namespace} has no position {shown(known_at)}; its last is "
                f"{head.position}. To give a time, write it like 2026-03-05."
            )
        commit = log.head_at(namespace, known_at)
        position, then = known_at, commit.recorded_at if commit else now
    else:
        then = to_micros(moment(known_at, "known_at", zone, end_of_day=True))
        position = log.head_when(namespace, then).position
    if as_of is not None:
        then = to_micros(moment(as_of, "as_of", zone, end_of_day=True))
    return Viewpoint(position, then)


def _parsed(value: object, name: str) -> date:
    if isinstance(value, date):
        return value
    if isinstance(value, str):
        text = value.strip().upper()
        try:
            return date.fromisoformat(text) if len(text) <= 10 else _with_time(text)
        except ValueError:
            pass
    raise InvalidInput(
        f"{name}: cannot read {shown(value)} as a date or time. Use ISO 8601, such as "
        "2026-03-05 or 2026-03-05T14:30:00+01:00."
    )


def _with_time(text: str) -> datetime:
    # An unescaped plus sign in a URL arrives as a space.
    before, space, offset = text.rpartition(" ")
    if space and ":" in before and offset[:1].isdigit():
        text = f"{before}+{offset}"
    if not _DATE_THEN_TIME.match(text):  # Python would read "2026-03-05+01:00" as one o'clock.
        raise ValueError(text)
    return datetime.fromisoformat(text)
