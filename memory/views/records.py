"""Records as they show in the results of other features: a search, an ingest."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ...events.claims import Frozen
from ...events.records import Value

Outcome = Literal["created", "updated", "deleted", "interrupted"]


class FieldChange(Frozen):
    type: str
    id: str
    field: str
    before: Value | None
    after: Value | None


class ExtractedRecord(Frozen):
    type: str
    id: str
    outcome: Outcome
    values: dict[str, Value | None]
    missing: list[str] = Field(description="Required fields that would still be empty.")
    span: tuple[int, int] | None


class Record(Frozen):
    type: str
    id: str
    values: dict[str, Value | None]
    missing: list[str] = Field(description="Required fields that are empty.")
    valid_from: datetime = Field(description="When it took these values.")
    valid_to: datetime | None


class RecordHit(Record):
    kind: Literal["record"] = "record"
    text: str
    score: float
    sources: list[str] = Field(description="The episodes that wrote to it, oldest first.")
