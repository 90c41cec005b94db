"""A change of schema, carried through to the stored writes."""

from pydantic_core import from_json

from ..events.record_values import fitted
from ..events.records import RecordType, SchemaChanged, Value
from ..graph.records import SCHEMA, encoded, id_in, reference, schema_at, schema_row
from ..graph.rows import EndRow, SchemaRow, WriteRow
from .draft import Draft


def change_schema(draft: Draft, event: SchemaChanged) -> set[str]:
    """Returns the names, old and new, of the types whose records may now read differently."""
    before, old = schema_row(draft), schema_at(draft)
    definition = event.definition.model_dump_json(exclude_defaults=True)
    draft.remove([before] if before.version else [])
    draft.add([SchemaRow(SCHEMA, before.version + 1, definition, before.salt or event.change)])
    reshaped: set[str] = set()
    for kind in old.types:
        new = event.definition.by_name.get(event.renamed.get(kind.name, kind.name))
        if new is None or _is_reshaped(kind, new, event):
            reshaped |= {kind.name, (new or kind).name}
    writes = draft.having(WriteRow, "type", reshaped)
    draft.remove([*writes, *draft.having(EndRow, "link", {write.record for write in writes})])
    for write in writes:
        if new := event.definition.by_name.get(event.renamed.get(write.type, write.type)):
            draft.add([_migrated(write, new, event)])
    return reshaped


def _is_reshaped(old: RecordType, new: RecordType, event: SchemaChanged) -> bool:
    def roles(kind: RecordType) -> list[tuple[str, str | None, str | None]]:
        return [(f.name, f.target, f.on_delete) for f in kind.fields if f.target]

    planned = {name.partition(".")[0] for name in (*event.renamed, *event.retyped)}
    return (
        old.name in planned
        or not old.by_name.keys() <= new.by_name.keys()
        or (old.key, old.defaults, roles(old)) != (new.key, new.defaults, roles(new))
    )


def _migrated(write: WriteRow, new: RecordType, event: SchemaChanged) -> WriteRow:
    def carried(text: str) -> str:
        values: dict[str, Value | None] = {}
        stored: dict[str, Value | None] = from_json(text)
        for name, value in stored.items():
            path = f"{write.type}.{name}"
            if field := new.by_name.get(event.renamed.get(path, name)):
                converts = path in event.retyped
                values[field.name] = (
                    fitted(field, value) if converts and value is not None else value
                )
        return encoded(values)

    return write._replace(
        record=reference(new.name, id_in(write.record)),
        type=new.name,
        values=carried(write.values),
        key=write.key and carried(write.key),
    )
