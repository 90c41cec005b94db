"""What an erasure reports."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen
from ...events.erasure import Scope


class Excerpt(Frozen):
    id: str
    at: datetime
    speaker: str | None
    text: str = Field(description="Its start. Empty for a write of records.")


class Erasure(Frozen):
    """A preview, or a receipt. A receipt holds nothing of what was erased but ids."""

    position: int
    dry_run: bool
    scope: Scope
    episodes: list[str]
    facts: int = Field(description="Those that had no other source.")
    records: int = Field(description="Records and links that lose some or all of their history.")
    edits: int
    events: int = Field(description="All the events that become unreadable.")
    extracted_again: list[str] = Field(description="Episodes whose claims took erased words.")
    copies: list[str] = Field(description="Read-only copies of the namespace that it reaches too.")
    names: list[str] = Field(description="In a preview, the entity's names that were looked for.")
    excerpts: list[Excerpt] = Field(description="In a preview, the first 100 episodes.")
    notices: list[str]


class PastErasure(Frozen):
    position: int
    recorded_at: datetime
    api_key: str | None
    scope: Scope
    episodes: list[str] = Field(description="Empty for a namespace.")
    scrubbed: bool = Field(description="Whether this home's files are clear of it.")


class Erasures(Frozen):
    position: int
    erasures: list[PastErasure] = Field(description="Newest first.")
