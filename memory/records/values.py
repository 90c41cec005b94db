"""Names and values as callers give them, checked against a schema."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, date, tzinfo
from decimal import Decimal
from typing import TypeVar

from ...events.records import RecordField, RecordType, Schema, Value, fitted
from ...runtime.errors import InvalidInput
from ..core.checks import MAX_CLAIM_CHARS, check_digits, check_text, shown
from ..core.moments import moment

T = TypeVar("T")

_SHOWN_CHOICES = 30
_EXPECTED = {
    "str": "text",
    "role": "a record's id",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "date": "a date such as 2026-03-05",
    "datetime": "a time such as 2026-03-05T14:30:00Z",
}


def type_named(schema: Schema, name: object) -> RecordType:
    if not schema.types:
        raise InvalidInput(
            "The namespace has no record types that you can see. Set a schema first."
        )
    return _named(schema.by_name, name, "a record type")


def field_named(kind: RecordType, name: object) -> RecordField:
    return _named(kind.by_name, name, f"a field of {kind.name}")


def loosely(name: str) -> str:
    """The form in which `Full name` and `full_name` are the same."""
    return re.sub(r"[\s_-]+", "", name.casefold())


def checked_value(field: RecordField, value: object, zone: tzinfo = UTC) -> Value | None:
    if value is None:
        return None
    check_digits(value, field.name)
    if isinstance(value, float | Decimal) and not math.isfinite(value):
        raise InvalidInput(f"{field.name}: {value} is not a number. To clear it, give null.")
    if isinstance(value, Decimal):
        value = str(value)
    if isinstance(value, str):
        if len(value) > MAX_CLAIM_CHARS or not value.isascii():
            check_text(value.strip() or "-", field.name, MAX_CLAIM_CHARS)
        if field.type == "datetime":
            value = moment(value, field.name, zone)
    elif isinstance(value, date) and field.type == "datetime":
        value = moment(value, field.name, zone)
    if isinstance(value, date):
        value = value.isoformat()
    found = fitted(field, value) if isinstance(value, str | int | float) else None
    if found is None:
        expected = _EXPECTED[field.type]
        if field.enum:
            expected = f"one of {_listed([str(each) for each in field.enum])}"
        raise InvalidInput(f"{field.name} must be {expected}, not {shown(value)}.")
    return found


def _named(known: Mapping[str, T], name: object, noun: str) -> T:
    if isinstance(name, str):
        if name in known:
            return known[name]
        if len(alike := [each for each in known if loosely(each) == loosely(name)]) == 1:
            return known[alike[0]]
    raise InvalidInput(f"{shown(name)} is not {noun}. There are: {_listed(list(known))}.")


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_SHOWN_CHOICES]) + (", ..." if len(names) > _SHOWN_CHOICES else "")
