"""Typed records: a namespace's schema, the writes that follow it, and how a value fits a field."""

import json
import math
import re
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Literal

from pydantic import AwareDatetime, Field

from .claims import Frozen, Versioned, name_key

Value = bool | int | float | str
"""Dates and times are ISO 8601 text, and a link's role holds a record's id."""
FieldType = Literal["str", "int", "float", "bool", "date", "datetime", "role"]
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,400}\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")
_WHOLE = re.compile(r"([+-]?[0-9]{1,19})(?:\.0*)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXACT_FLOATS = 1 << 53


def spelled(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


class RecordField(Frozen):
    name: str
    type: FieldType
    required: bool = False
    description: str | None = None
    enum: tuple[Value, ...] | None = None
    default: Value | None = None
    target: str | None = None
    """The type of the record that fills a role."""
    on_delete: Literal["cascade", "nullify"] | None = None


class RecordType(Frozen):
    """An object type or a relation. A link is a record whose fields are its roles."""

    name: str
    is_relation: bool = False
    description: str | None = None
    fields: tuple[RecordField, ...]
    keys: tuple[tuple[str, ...], ...] = ()
    """Fields that are unique together. The first key names a record."""

    @cached_property
    def by_name(self) -> dict[str, RecordField]:
        return {field.name: field for field in self.fields}

    @cached_property
    def defaults(self) -> dict[str, Value]:
        return {field.name: field.default for field in self.fields if field.default is not None}

    @cached_property
    def key(self) -> tuple[str, ...]:
        return self.keys[0] if self.keys else ()


class Schema(Frozen):
    title: str | None = None
    description: str | None = None
    types: tuple[RecordType, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, RecordType]:
        return {each.name: each for each in self.types}


class SchemaChanged(Versioned):
    """What the new schema lacks is dropped, unless it was renamed."""

    type: Literal["schema_changed"] = "schema_changed"
    change: str
    definition: Schema
    renamed: dict[str, str] = Field(default_factory=dict)
    """From `Type` or `Type.field`, as they were, to the new name alone."""
    retyped: tuple[str, ...] = ()
    """Each `Type.field`, as it was, whose values are converted, or cleared if they cannot be."""


class RecordWritten(Versioned):
    """One event for each record, so that one record of a bulk load can be erased."""

    type: Literal["record_written"] = "record_written"
    episode: str
    attempt: int = 1
    """The extraction that it came with."""
    number: int
    """Its place among that extraction's writes."""
    record_type: str
    record: str
    values: dict[str, Value | None] = Field(default_factory=dict)
    """None clears a field."""
    key: dict[str, Value] = Field(default_factory=dict)
    """The key that the record had. It counts only if a retraction or a late delete has left this
    write to start the record."""
    borrows_key: bool = False
    """Whether the writer gave an id, so that `key` comes from earlier writes."""
    deletes: bool = False
    at: AwareDatetime | None = None
    """If it is not the episode's: a late link ends where its rival starts."""
    span: tuple[int, int] | None = None


def fitted(field: RecordField, value: Value) -> Value | None:
    """The value as the field stores it, or None if that would lose or guess anything.

    Replay converts retyped fields with this, so it must not change.
    """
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
