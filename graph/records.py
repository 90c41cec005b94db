"""How typed records lie in rows."""

from collections.abc import Mapping
from functools import lru_cache

from pydantic_core import from_json, to_json

from ..events.claims import name_key
from ..events.records import RecordType, Schema, Value, spelled
from .rows import RecordRow, SchemaRow
from .snapshot import Snapshot

SCHEMA = "schema"

Values = dict[str, Value]


def schema_row(rows: Snapshot) -> SchemaRow:
    """Version 0 if there is none."""
    return next(iter(rows.having(SchemaRow, "id", [SCHEMA])), SchemaRow(SCHEMA, 0, "{}"))


def schema_at(rows: Snapshot) -> Schema:
    return _parsed(schema_row(rows).definition)


def reference(record_type: str, record: str) -> str:
    """An id is unique within its type. Neither holds a slash."""
    return f"{record_type}/{record}"


def id_in(reference: str) -> str:
    return reference.partition("/")[2]


def key_of(kind: RecordType, values: Mapping[str, Value | None]) -> str | None:
    """Equal for values that name the same record. None unless they hold the whole key."""
    parts = [kind.name]
    for name in kind.key:
        if (value := values.get(name)) is None:
            return None
        is_name = isinstance(value, str) and not kind.is_relation
        parts.append(name_key(str(value)) if is_name else str(value))
    return "\n".join(parts) if kind.key else None


def ends_of(kind: RecordType, values: Mapping[str, Value | None]) -> dict[str, str]:
    """The reference of the record in each of a link's roles that is filled."""
    return {
        field.name: reference(field.target, str(value))
        for field in kind.fields
        if field.target and (value := values.get(field.name)) is not None
    }


def encoded(values: Mapping[str, Value | None]) -> str:
    return to_json(dict(sorted(values.items()))).decode()


def values_of(row: RecordRow) -> Values:
    return from_json(row.values)


def text_of(row: RecordRow) -> str:
    fields = "; ".join(f"{name}: {spelled(value)}" for name, value in values_of(row).items())
    return f"{row.type} ({fields})"


@lru_cache(maxsize=256)
def _parsed(definition: str) -> Schema:
    return Schema.model_validate_json(definition)
