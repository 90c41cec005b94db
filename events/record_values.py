"""Fitting a value to a field. Replay converts retyped fields with this, so it must not change."""

import math
import re
from datetime import UTC, date, datetime

from .claims import name_key
from .records import RecordField, Value, spelled

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,400}\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")
_WHOLE = re.compile(r"([+-]?[0-9]{1,19})(?:\.0*)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXACT_FLOATS = 1 << 53


def fitted(field: RecordField, value: Value) -> Value | None:
    """The value as the field stores it, or None if that would lose or guess anything."""
    found = _CONVERSIONS[field.type](value)
    if found is None or field.enum is None or found in field.enum:
        return found
    alike = [each for each in field.enum if _spelling(each) == _spelling(found)]
    return alike[0] if len(alike) == 1 else None


def _spelling(value: Value) -> str:
    return name_key(re.sub(r"(?<=\w)[_-](?=\w)", " ", spelled(value)))


def _int(value: Value) -> int | None:
    if isinstance(value, str):
        if not (whole := _WHOLE.fullmatch(value.strip())):
            return None
        value = int(whole[1])
    elif isinstance(value, float):
        if not value.is_integer() or abs(value) > _EXACT_FLOATS:
            return None
        value = int(value)
    return value if not isinstance(value, bool) and -(1 << 63) <= value < 1 << 63 else None


def _float(value: Value) -> float | None:
    if isinstance(value, str):
        if not _NUMBER.fullmatch(text := value.strip()):
            return None
        value = int(text) if text.lstrip("+-").isdecimal() else text
    if isinstance(value, bool) or (isinstance(value, int) and abs(value) > _EXACT_FLOATS):
        return None
    return number if math.isfinite(number := float(value)) else None


def _bool(value: Value) -> bool | None:
    return value if isinstance(value, bool) else _TRUTHS.get(spelled(value).strip().lower())


def _date(value: Value) -> str | None:
    moment = _moment(value)
    if moment is None or moment.time() != datetime.min.time():
        return None
    return date.isoformat(moment)


def _datetime(value: Value) -> str | None:
    """In UTC, so that SQL can compare the text."""
    if (moment := _moment(value)) is None:
        return None
    utc = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return utc.isoformat().replace("+00:00", "Z")


def _moment(value: Value) -> datetime | None:
    if not isinstance(value, str) or not _DAY.match(text := value.strip().upper()):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if 1 < moment.year < 9999 and text[10:11] in "T " else None


_CONVERSIONS = {
    "str": spelled,
    "role": spelled,
    "int": _int,
    "float": _float,
    "bool": _bool,
    "date": _date,
    "datetime": _datetime,
}
