"""Schemas and records as a person reads them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel
from rich.table import Table

from .... import results
from ....events.records import Value, spelled
from .layout import Part, excerpt, next_page, table, validity

_SHOWN_CHANGES = 40


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.SchemaChange():
            done = "would be" if result.dry_run else "is"
            return [
                *(result.changes or ["No change."]),
                f"The schema {done} at version {result.version}.",
            ]
        case results.SchemaDetail():
            heading = f"{result.title or 'Schema'}, version {result.version}"
            return [heading, *map(_type, result.types)] if result.version else ["No schema."]
        case results.RecordsWritten():
            return _written(result)
        case results.RecordDetail():
            rows = [(name, _value(value)) for name, value in result.values.items()]
            lacking = [f"Missing: {', '.join(result.missing)}"] if result.missing else []
            return [
                f"{result.type} {result.id}, {validity(result)}",
                table(("", ""), rows),
                *lacking,
            ]
        case results.Records():
            return _records(result)
        case results.Lineage():
            rows = (_held(name, each) for name, held in result.fields.items() for each in held)
            return [
                table(("Field", "Value", "Valid", "Source"), rows, f"{result.type} {result.id}")
            ]
        case _:
            return None


def changes(changed: Sequence[results.FieldChange]) -> Iterator[Part]:
    rows = [
        (c.type, c.id, c.field, _value(c.before), _value(c.after)) for c in changed[:_SHOWN_CHANGES]
    ]
    if rows:
        yield table(("Type", "Id", "Field", "Before", "After"), rows, "Changed")
    if more := len(changed) - len(rows):
        yield f"And {more:,} more; --json shows all."


def extracted(records: Sequence[results.ExtractedRecord]) -> list[Table]:
    rows = [
        (r.type, r.id, r.outcome, "; ".join(f"{n}: {_value(v)}" for n, v in r.values.items()))
        for r in records
    ]
    return [table(("Type", "Id", "Outcome", "Values"), rows, "Records")] if rows else []


def set_aside(how: str, claims: Sequence[results.Rejection]) -> list[str]:
    return [f'{how} "{excerpt(claim.text)}": {claim.reason}' for claim in claims]


def _written(result: results.RecordsWritten) -> Iterator[Part]:
    counts = Counter(each.outcome for each in result.accepted) + Counter(
        rejected=len(result.rejected)
    )
    told = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()) or "No records"
    yield f"{told}. Position {result.position}." + "".join(
        f" Episode {e}." for e in result.episodes
    )
    yield from changes(result.changed)
    lacking = Counter(f"{each.type}.{name}" for each in result.accepted for name in each.missing)
    for name, count in lacking.items():
        yield f"{name} is required, and is empty in {count:,}."
    if counts["interrupted"]:
        yield "An interrupted record is still there, as a later write brings it back."
    for each in result.rejected:
        yield f"Rejected: {each.reason}"


def _records(result: results.Records) -> Iterator[Part]:
    if not result.records:
        yield "No records."
        return
    rows = ((record.id, *map(_value, record.values.values())) for record in result.records)
    yield table(("id", *result.records[0].values), rows)
    yield from next_page(result.next)


def _type(kind: results.RecordType) -> Table:
    def notes(field: results.RecordField) -> str:
        found = (
            field.name in kind.key and "key",
            field.required and "required",
            f"one of {', '.join(map(spelled, field.enum))}" if field.enum else None,
            field.default is not None and f"default {spelled(field.default)}",
            field.on_delete and f"on delete {field.on_delete}",
        )
        return "; ".join(note for note in found if note)

    rows = ((field.name, field.target or field.type, notes(field)) for field in kind.fields)
    return table(("Role" if kind.is_relation else "Field", "Type", "Rules"), rows, kind.name)


def _held(name: str, held: results.HeldValue) -> tuple[str, ...]:
    sources = (
        " ".join(
            filter(
                None,
                (
                    s.words and f'"{excerpt(s.words)}"',
                    s.episode,
                    s.speaker and f"by {s.speaker}",
                    s.api_key and f"key {s.api_key}",
                ),
            )
        )
        for s in held.sources
    )
    return name, _value(held.value), validity(held), ", ".join(sources)


def _value(value: Value | None) -> str:
    return "" if value is None else excerpt(spelled(value))
