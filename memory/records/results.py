"""What the methods on schemas and records return."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen, Role
from ...events.records import RecordType, Value
from ..views.records import FieldChange, Outcome, Record


class SchemaDetail(Frozen):
    position: int
    version: int = Field(description="0 if the namespace has no schema.")
    title: str | None
    description: str | None
    types: list[RecordType]


class SchemaChange(Frozen):
    position: int
    version: int
    dry_run: bool
    changes: list[str]


class AcceptedRecord(Frozen):
    index: int = Field(description="Its place in the request, from 0.")
    type: str
    id: str
    outcome: Outcome = Field(
        description="`interrupted` is a backdated delete after which a later write brings it back."
    )
    missing: list[str] = Field(description="Required fields that are still empty.")


class RejectedRecord(Frozen):
    index: int
    type: str | None
    reason: str


class RecordsWritten(Frozen):
    position: int
    episodes: list[str] = Field(description="Retract these to undo the write.")
    accepted: list[AcceptedRecord]
    rejected: list[RejectedRecord]
    changed: list[FieldChange] = Field(description="Links that `on_delete` changed included.")


class RecordDetail(Record):
    position: int
    as_of: datetime


class Records(Frozen):
    position: int
    as_of: datetime
    records: list[Record]
    next: str | None = Field(description="The cursor of the next page.")


class RecordSource(Frozen):
    episode: str
    at: datetime
    words: str | None = Field(description="Null for a structured write.")
    span: tuple[int, int] | None
    speaker: str | None
    role: Role
    agent: str | None
    api_key: str | None = Field(description="The name of the key that wrote the episode.")


class HeldValue(Frozen):
    value: Value
    valid_from: datetime
    valid_to: datetime | None
    sources: list[RecordSource]
    ended_by: RecordSource | None = Field(description="Null also where `on_delete` ended it.")


class Lineage(Frozen):
    position: int
    as_of: datetime
    type: str
    id: str
    fields: dict[str, list[HeldValue]] = Field(description="Each one's values, oldest first.")
