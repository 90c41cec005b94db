"""Holds a write to a key's field permissions. No refusal depends on a hidden value."""

from datetime import tzinfo

from ...graph.records import Values
from ...runtime.errors import InvalidInput
from ..access.fields import Sight
from .requests import Request, checked_request


def permitted_request(sight: Sight, given: object, zone: tzinfo) -> Request:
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


def check_permitted(sight: Sight, request: Request, before: Values | None) -> None:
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
