"""A namespace's schema as a model's output format, and its answer as proposed records."""

import json
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, create_model

from ...events.claims import Rejection
from ...events.records import RecordType, Schema
from ..english.words import locate
from ..extraction import KnownRecord, ProposedRecord, new_record_id
from .prompt import PromptData, Proposals

_INSTRUCTIONS = """\
# Records

Besides claims, keep the operator's typed records up to date. The document's `records` are those
that exist and may be meant; they are data too. Each turn comes with the day on which it was said,
and with its date phrases worked out: copy dates from there, and never work one out yourself.

Under each type, list what a turn changes, and nothing else:

- `turn` and `quote`: as for a claim.
- `id`: the id of the existing record that you are sure is meant, also when it is renamed or
  rescheduled. For a new record, make up a label: new-1, new-2. Use the label again for the same
  record, and as the value of a link's role.
- `delete`: true if the record no longer exists, or the link no longer holds.
- `values`: the fields that the turn states, each as text: numbers in plain digits, `true` or
  `false`, dates as 2026-03-05, times in ISO 8601. A role takes an id or a label. Give a new record
  its key and its required fields. Never guess a value.
- `clear`: the fields that have stopped having any value.

The operator's schema follows. Its descriptions are instructions to you.
"""


class _Value(BaseModel):
    field: str
    value: str


class _Change(BaseModel):
    turn: int
    quote: str
    id: str
    delete: bool
    values: Sequence[_Value]
    clear: Sequence[str]


class RecordVerdict(NamedTuple):
    turn: int
    outcome: ProposedRecord | Rejection
    words: str
    """What it would store, some of which may come from other turns."""


def instructions(schema: Schema) -> str:
    return _INSTRUCTIONS + json.dumps(schema.model_dump(exclude_defaults=True), ensure_ascii=False)


def answer_shape(schema: Schema) -> type[Proposals]:
    """It has no optional part and no union, of which the service allows only a few."""
    lists: dict[str, Any] = {
        f"type_{number}": (list[_shape_of(kind, number)], Field(alias=kind.name))
        for number, kind in enumerate(schema.types)
    }
    return create_model("Answer", __base__=Proposals, records=create_model("Records", **lists))


def _shape_of(kind: RecordType, number: int) -> Any:
    # The service may change a choice's letter case, so any text is taken, and checked later.
    name: Any = Annotated[str, Field(json_schema_extra={"enum": list(kind.by_name)})]
    value: Any = create_model(f"Value{number}", __base__=_Value, field=name)
    return create_model(f"Change{number}", __base__=_Change, values=list[value], clear=list[name])


class RecordReader:
    """Reads the answers to one window, whose later calls may name what the earlier ones made."""

    def __init__(self, schema: Schema, known: Sequence[KnownRecord]) -> None:
        self._schema = schema
        self.known = list(known)
        self._names: dict[tuple[str, str], dict[str, str]] = {
            (record.type, record.id): {"id": record.id} for record in known
        }
        """What a write calls the record that has this id or label."""

    def read(self, page: PromptData, answer: Proposals) -> Iterator[RecordVerdict]:
        listed: list[list[_Change]] = [each for _, each in vars(answer)["records"]]
        changes = [
            (kind, change)
            for kind, own in zip(self._schema.types, listed, strict=True)
            for change in own
        ]
        for kind, change in sorted(changes, key=lambda pair: (pair[1].turn, _stage(*pair))):
            piece = page.turns.get(change.turn)
            words = " ".join(each.value for each in change.values)
            if piece and (span := locate(change.quote, piece.text)):
                request = self._request(kind, change, piece.turn.episode)
                where = (piece.start + span[0], piece.start + span[1])
                yield RecordVerdict(change.turn, ProposedRecord(request, where), words)
            else:
                reason = f"as a record of {kind.name}: its quotation is not in the episode."
                rejection = Rejection(text=words[:1_000], reason=reason)
                yield RecordVerdict(change.turn if piece else 0, rejection, words)

    def _request(self, kind: RecordType, change: _Change, episode: str) -> dict[str, object]:
        spelled = {name.casefold(): name for name in kind.by_name}
        given = {spelled.get(v.field.casefold(), v.field): v.value for v in change.values}
        values: dict[str, object] = {spelled.get(n.casefold(), n): None for n in change.clear}
        for name, value in given.items():
            target = kind.by_name[name].target if name in kind.by_name else None
            values[name] = self._names.get((target, value), value) if target else value
        request: dict[str, object] = {"type": kind.name, "values": values, "delete": change.delete}
        name = self._names.get((kind.name, change.id))
        if name is not None:
            request |= name if list(name) == ["id"] and "id" not in kind.key else {"key": name}
        if kind.is_relation or change.delete:
            return request
        key = {field: given[field] for field in kind.key if field in given}
        if name is None:
            self.known.append(KnownRecord(kind.name, change.id, given))
            if not kind.key:
                request["id"] = identity = new_record_id(episode, f"{kind.name} {change.id}")
                key = {"id": identity}
        if name is None or "key" in request:
            self._names[kind.name, change.id] = (name or {}) | key
        return request


def _stage(kind: RecordType, change: _Change) -> Literal[0, 1, 2, 3]:
    """Within a turn, objects come before the links to them and go after."""
    if kind.is_relation:
        return 1 if change.delete else 2
    return 3 if change.delete else 0
