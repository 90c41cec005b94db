"""One record of a write, as a caller gives it, held to the schema and the key's permissions.

No refusal depends on a hidden value.
"""

import re
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any, NamedTuple, cast

from ...events.records import RecordType, Schema, Value
from ...graph.records import Values, key_of
from ...runtime.errors import InvalidInput
from ..access.fields import Sight
from ..core.checks import check_digits, shown
from .values import checked_value, field_named, type_named

_PARTS = ("type", "values", "id", "key", "delete")
_ID = re.compile(r"[^\s/\x00-\x1f\ud800-\udfff]{1,128}")


class GivenName(NamedTuple):
    """A record's id, or its key, or a word that may be either."""

    kind: RecordType
    id: str | None
    key: str | None
    spoken: str


class RecordRequest(NamedTuple):
    kind: RecordType
    id: str | None
    key: GivenName | None
    """Names the record, if its key is to change."""
    values: dict[str, Value | None]
    ends: dict[str, GivenName | None]
    """A link's values."""
    deletes: bool


def checked_request(schema: Schema, given: object, zone: tzinfo) -> RecordRequest:
    parts = _mapping(given, "A record")
    for name in parts:
        if name not in _PARTS:
            raise InvalidInput(f"{shown(name)} is not one of {', '.join(_PARTS)}.")
    if parts.get("type") is None:
        raise InvalidInput("type is missing.")
    kind, deletes = type_named(schema, parts["type"]), parts.get("delete")
    if not isinstance(deletes, bool | None):
        raise InvalidInput(f"delete must be true or false, not {shown(deletes)}.")
    values: dict[str, Value | None] = {}
    ends: dict[str, GivenName | None] = {}
    stated = parts.get("values")
    for name, value in _mapping({} if stated is None else stated, "values").items():
        field = field_named(kind, name)
        if field.name in values or field.name in ends:
            raise InvalidInput(f"{field.name} is given twice.")
        if field.target is None:
            values[field.name] = checked_value(field, value, zone)
        else:
            target = schema.by_name[field.target]
            ends[field.name] = None if value is None else checked_name(target, value, zone)
    identity, key = parts.get("id"), parts.get("key")
    if key is not None and (identity is not None or kind.is_relation):
        raise InvalidInput("key names an object that is to be renamed, in place of its id.")
    return RecordRequest(
        kind,
        None if identity is None else _checked_id(identity),
        None if key is None else checked_name(kind, key, zone),
        values,
        ends,
        bool(deletes),
    )


def checked_name(kind: RecordType, given: object, zone: tzinfo) -> GivenName:
    """Takes an id, the value of a one-field key, `{"id": ...}`, or the key's fields."""
    check_digits(given, "A record's name")
    if not isinstance(given, Mapping):
        if isinstance(given, bool) or not isinstance(given, str | int | float):
            raise InvalidInput(f"{shown(given)} does not name a record of {kind.name}.")
        identity = str(given) if _ID.fullmatch(str(given)) else None
        try:
            key = key_of(kind, _key_values(kind, dict.fromkeys(kind.key[:1], given), zone))
        except InvalidInput:  # It can still be an id.
            key = None
        return GivenName(kind, identity, key, shown(given))
    pairs = _mapping(cast(object, given), "A key")
    if list(pairs) == ["id"] and kind.key != ("id",):
        return GivenName(kind, _checked_id(pairs["id"]), None, shown(pairs["id"]))
    values = _key_values(kind, pairs, zone)
    if (key := key_of(kind, kind.defaults | values)) is None or values.keys() - kind.key:
        by_key = f" or by its {', '.join(kind.key)}" if kind.key else ""
        raise InvalidInput(f"Name a record of {kind.name} by its id{by_key}, not {shown(pairs)}.")
    return GivenName(kind, None, key, shown(values))


def _key_values(
    kind: RecordType, pairs: Mapping[Any, object], zone: tzinfo
) -> dict[str, Value | None]:
    fields = [(field_named(kind, name), value) for name, value in pairs.items()]
    return {field.name: checked_value(field, value, zone) for field, value in fields}


def _checked_id(given: object) -> str:
    check_digits(given, "id")
    if isinstance(given, bool) or not isinstance(given, str | int) or not _ID.fullmatch(str(given)):
        raise InvalidInput(
            f"An id has up to 128 characters, with no space or slash; not {shown(given)}."
        )
    return str(given)


def _mapping(given: object, name: str) -> Mapping[Any, object]:
    if type(given) is not dict and not isinstance(given, Mapping):
        raise InvalidInput(f"{name} must be an object, not {shown(given)}.")
    return cast(Mapping[Any, object], given)


def permitted_request(sight: Sight, given: object, zone: tzinfo) -> RecordRequest:
    """Read against the schema that the key sees, to be planned against the whole one."""
    request = checked_request(sight.schema, given, zone)
    if not sight.is_narrowed:
        return request
    kind = sight.whole.by_name[request.kind.name]
    if request.deletes or kind.is_relation:
        sight.check_writes_whole(kind)
    if kind.key != request.kind.key:
        # Either would tell whether some record has a key that is partly hidden.
        if request.id is None and request.key is None:
            raise InvalidInput("Give the record's id.")
        if part := [name for name in request.values if name in kind.key]:
            raise InvalidInput(f"To write {', '.join(part)} of {kind.name}, a key must read more.")
    return request._replace(kind=kind)


def check_permitted(sight: Sight, request: RecordRequest, before: Values | None) -> None:
    """For an object. Key fields that only name it need not be writable."""
    kind = request.kind
    if before is None:
        if kind.key != sight.schema.by_name[kind.name].key:
            raise InvalidInput(f"There is no {kind.name} with the id {request.id} at that time.")
        sight.check_writes(kind.name, request.values)
        return
    is_named_by_values = request.id is None and request.key is None
    written = [
        name
        for name, value in request.values.items()
        if name not in kind.key or not (is_named_by_values or value == before.get(name))
    ]
    # With nothing else, the write would still land, and could bring a retracted record back.
    sight.check_writes(kind.name, written or request.values)
