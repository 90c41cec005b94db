"""Keeps records' states in line with their writes, and the writes in line with the schema."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from pydantic_core import from_json

from ..events.records import RecordType, RecordWritten, Schema, SchemaChanged, Value, fitted
from ..events.times import to_micros
from ..graph.draft import Draft
from ..graph.records import SCHEMA, encoded, ends_of, id_in, reference, schema_at, schema_row
from ..graph.rows import EndRow, EpisodeRow, RecordRow, SchemaRow, WriteRow
from ..runtime.batches import grouped
from .record_timelines import Life, lives, states, with_lost_ends

Owned = TypeVar("Owned", WriteRow, RecordRow)


def write_row(event: RecordWritten, episode: EpisodeRow, arrival: int) -> WriteRow:
    record = reference(event.record_type, event.record)
    stated = (encoded(event.values), int(event.deletes), *(event.span or ()))
    at, key = (
        episode.at if event.at is None else to_micros(event.at),
        encoded(event.key) if event.key else None,
    )
    return WriteRow(record, at, arrival, episode.id, event.record_type, *stated, key=key)


def rederive(draft: Draft, reshaped: Collection[str]) -> None:
    """`reshaped` are the types whose records must be derived afresh, whatever their writes."""
    changed = draft.changed(WriteRow)
    if not changed and not reshaped:
        return
    schema = schema_at(draft)
    relations = {kind.name for kind in schema.types if kind.is_relation}
    since: dict[str, int] = {}
    links: set[str] = set()
    for write in changed:
        if write.type in relations:
            links.add(write.record)
        elif write.type not in reshaped:
            since[write.record] = min(write.at, since.get(write.record, write.at))
    for moment, records in grouped(since, since.__getitem__).items():
        _rerun_since(draft, schema, records, moment)
    draft.remove(draft.having(RecordRow, "type", reshaped))
    writes = by_record(draft.having(WriteRow, "type", reshaped))
    links |= {record for record, own in writes.items() if own[0].type in relations}
    draft.add(_objects(schema, writes))
    if relations or reshaped:
        links |= {end.link for end in draft.having(EndRow, "record", _born_or_deleted(draft))}
        _rerun_links(draft, schema, links)


def derive_whole(schema: Schema, writes: Iterable[WriteRow]) -> Iterator[RecordRow]:
    """What the writes give, with no shortcut."""
    # Twice, so that even a lone write goes through the kernel.
    doubled = {record: own * 2 for record, own in by_record(writes).items()}
    objects = list(_objects(schema, doubled))
    yield from objects
    yield from _links(schema, doubled, lives_by_record(objects))


def by_record(rows: Iterable[Owned]) -> dict[str, list[Owned]]:
    return grouped(rows, lambda row: row.record)


def lives_by_record(rows: Iterable[RecordRow]) -> dict[str, list[Life]]:
    return {record: lives(own) for record, own in by_record(rows).items()}


def end_rows(schema: Schema, writes: Iterable[WriteRow]) -> list[EndRow]:
    found = {
        EndRow(write.record, end)
        for write in writes
        if (kind := schema.by_name[write.type]).is_relation
        for end in ends_of(kind, from_json(write.values)).values()
    }
    return sorted(found)


def _rerun_since(draft: Draft, schema: Schema, records: Sequence[str], moment: int) -> None:
    """Earlier states stand, so the cost does not grow with a record's past."""
    stale = draft.before.select(RecordRow, ("record", "in", records), ("ends", ">=", moment))
    writes = by_record(draft.select(WriteRow, ("record", "in", records), ("at", ">=", moment)))
    seeds = {row.record: row for row in stale if row.starts < moment}
    draft.remove(stale)
    draft.add(
        row
        for record in sorted(writes.keys() | seeds.keys())
        for row in states(
            schema.by_name[record.partition("/")[0]],
            record,
            writes.get(record, ()),
            seeds.get(record),
        )
    )


def _born_or_deleted(draft: Draft) -> set[str]:
    old, new = (lives_by_record(rows(RecordRow)) for rows in (draft.removed, draft.added))
    return {record for record in old.keys() | new.keys() if old.get(record) != new.get(record)}


def _rerun_links(draft: Draft, schema: Schema, links: set[str]) -> None:
    writes = draft.having(WriteRow, "record", links)
    ends = end_rows(schema, writes)
    draft.remove([*draft.having(RecordRow, "record", links), *draft.having(EndRow, "link", links)])
    rows = draft.having(RecordRow, "record", {end.record for end in ends})
    draft.add([*ends, *_links(schema, by_record(writes), lives_by_record(rows))])


def _objects(schema: Schema, writes: Mapping[str, Sequence[WriteRow]]) -> Iterator[RecordRow]:
    for record, own in sorted(writes.items()):
        if not (kind := schema.by_name[own[0].type]).is_relation:
            yield from states(kind, record, own)


def _links(
    schema: Schema, writes: Mapping[str, Sequence[WriteRow]], lives_of: Mapping[str, Sequence[Life]]
) -> Iterator[RecordRow]:
    for record, own in sorted(writes.items()):
        if (kind := schema.by_name[own[0].type]).is_relation:
            yield from states(kind, record, with_lost_ends(kind, own, lives_of))


def change_schema(draft: Draft, event: SchemaChanged) -> set[str]:
    """Returns the names, old and new, of the types whose records may now read differently."""
    before, old = schema_row(draft), schema_at(draft)
    definition = event.definition.model_dump_json(exclude_defaults=True)
    draft.replace(
        [before] if before.version else [],
        [SchemaRow(SCHEMA, before.version + 1, definition, before.salt or event.change)],
    )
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
