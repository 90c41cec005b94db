"""Instants as integer microseconds since 1970 UTC, in which they are compared; days in words."""

from datetime import UTC, date, datetime, timedelta, timezone

DAY_US = 86_400 * 1_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_micros(micros: int, offset_s: int = 0) -> datetime:
    moment = _EPOCH + micros * _MICROSECOND
    return moment.astimezone(timezone(timedelta(seconds=offset_s))) if offset_s else moment


def offset_of(moment: datetime) -> int:
    """From UTC, in seconds."""
    return int((moment.utcoffset() or timedelta()).total_seconds())


def full_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
