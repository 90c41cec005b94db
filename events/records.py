"""Typed records: a namespace's schema, and the writes that follow it."""

import json
from functools import cached_property
from typing import Literal

from pydantic import AwareDatetime, Field

from .claims import Frozen

Value = bool | int | float | str
"""Dates and times are ISO 8601 text, and a link's role holds a record's id."""
FieldType = Literal["str", "int", "float", "bool", "date", "datetime", "role"]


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


class SchemaChanged(Frozen):
    """What the new schema lacks is dropped, unless it was renamed."""

    type: Literal["schema_changed"] = "schema_changed"
    version: Literal[1] = 1
    change: str
    definition: Schema
    renamed: dict[str, str] = Field(default_factory=dict)
    """From `Type` or `Type.field`, as they were, to the new name alone."""
    retyped: tuple[str, ...] = ()
    """Each `Type.field`, as it was, whose values are converted, or cleared if they cannot be."""


class RecordWritten(Frozen):
    """One event for each record, so that one record of a bulk load can be erased."""

    type: Literal["record_written"] = "record_written"
    version: Literal[1] = 1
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
