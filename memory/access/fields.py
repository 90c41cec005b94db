"""Field permissions: the part of a schema that a key sees, and the part that it may write."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...events.api_keys import KeyCreated
from ...events.records import RecordType, Schema, SchemaChanged
from ...graph.records import schema_at
from ...graph.rows import SchemaRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..core.home import Home
from ..core.namespace import Namespace
from .roles import has_field_permissions

Path = tuple[str, str]
"""A type's name and a field's."""


class Sight(NamedTuple):
    schema: Schema
    """Without the hidden fields and types. Names are looked up here, so that to the caller a hidden
    one does not exist."""
    whole: Schema
    writable: frozenset[Path] | None = None
    """None if the caller has no field permissions, and so is not held to any."""

    @property
    def is_narrowed(self) -> bool:
        return self.writable is not None

    def shows(self, type: str, field: str) -> bool:
        return type in self.schema.by_name and field in self.schema.by_name[type].by_name

    def check_writes(self, type: str, fields: Collection[str]) -> None:
        if refused := [name for name in fields if not self._may_write(type, [name])]:
            raise InvalidInput(f"This key may not write {', '.join(refused)} of {type}.")

    def check_writes_whole(self, kind: RecordType) -> None:
        """A link is always written whole. A delete also reaches the links to the record."""
        links = [k for k in self.whole.types if any(f.target == kind.name for f in k.fields)]
        if not all(self._may_write(each.name, each.by_name) for each in (kind, *links)):
            also = "" if kind.is_relation else ", and of the relations that it is part of"
            raise InvalidInput(f"This needs a key that may write every field of {kind.name}{also}.")

    def _may_write(self, type: str, fields: Collection[str]) -> bool:
        return self.writable is None or all((type, name) in self.writable for name in fields)


def whole_sight(schema: Schema) -> Sight:
    return Sight(schema, schema)


def sight_of(home: Home, graph: Snapshot, key: KeyCreated | None) -> Sight:
    whole = schema_at(graph)
    if key is None or not has_field_permissions(key):
        return whole_sight(whole)
    today = _names_today(home, graph, whole)

    def granted(patterns: Collection[str]) -> set[Path]:
        return {
            path
            for path, (type, field) in today.items()
            if f"{type}.{field}" in patterns or f"{type}.*" in patterns
        }

    schema = _narrowed(whole, granted({*key.read_fields, *key.write_fields}))
    return Sight(schema, whole, frozenset(granted(key.write_fields).intersection(_paths(schema))))


def _names_today(home: Home, graph: Snapshot, schema: Schema) -> dict[Path, Path]:
    """A key names fields as they are called now. In the past, the same name may have been
    another field's. Those that were dropped since are left out."""
    names = {path: path for path in _paths(schema)}
    for change in _changes_since(home, graph):
        kept, new = set(_paths(change.definition)), change.renamed
        moved = (
            (then, (new.get(type, type), new.get(f"{type}.{field}", field)))
            for then, (type, field) in names.items()
        )
        names = {then: now for then, now in moved if now in kept}
    return names


def _changes_since(home: Home, graph: Snapshot) -> Iterator[SchemaChanged]:
    namespace = Namespace(home, graph.namespace)
    after, head = graph.position, namespace.head().position
    if head == after:
        return

    def positions(now: Snapshot) -> list[int]:
        versions = now.store.versions(namespace.name, SchemaRow, after, head)
        return [since for _, since, _ in versions if since > after]

    for position in namespace.read_at(head, positions):
        yield from (e for e in namespace.entry(position).events if isinstance(e, SchemaChanged))


def _narrowed(schema: Schema, readable: Collection[Path]) -> Schema:
    reached = {type for type, _ in readable}
    types: list[RecordType] = []
    for kind in schema.types:
        fields = tuple(
            field
            for field in kind.fields
            if (kind.name, field.name) in readable and field.target in (None, *reached)
        )
        names = {field.name for field in fields}
        # The first key names a record, so no other may move up into its place.
        keys = [key for key in kind.keys if names.issuperset((*kind.key, *key))]
        if fields:
            parts = kind.model_dump(include={"name", "is_relation", "description"})
            types.append(RecordType(**parts, fields=fields, keys=tuple(keys)))
    return Schema(title=schema.title, description=schema.description, types=tuple(types))


def _paths(schema: Schema) -> list[Path]:
    return [(kind.name, name) for kind in schema.types for name in kind.by_name]
