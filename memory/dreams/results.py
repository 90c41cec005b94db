"""What the methods on dreams and edits return."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen, Usage
from ...events.edits import EditKind, EditStatus
from ..results import Fact, Written


class Original(Frozen):
    """A claim as it was spoken. `why` takes its id."""

    id: str
    text: str
    episode: str


class Edit(Frozen):
    id: str
    dream: str | None
    kind: EditKind
    status: EditStatus
    before: str
    after: str
    reason: str
    confidence: float
    author: str
    made_at: datetime
    entities: list[str]
    originals: list[Original] = Field(description="The claims that it names, bar retracted ones.")
    edits: list[str] = Field(description="What an approval, a refusal or a revert acts on.")


class Edits(Frozen):
    position: int
    edits: list[Edit] = Field(description="Oldest first.")
    next: str | None = Field(description="The cursor of the next page.")


class Dreamt(Written):
    id: str
    dry_run: bool
    held: str | None = Field(description="Why all its edits wait for approval.")
    edits: list[Edit]
    notices: list[str]
    usage: Usage = Field(default=Usage(), description="The tokens that it spent on a model.")


class Dream(Frozen):
    id: str
    made_at: datetime
    author: str
    held: str | None
    statuses: dict[str, int] = Field(description="How many of its edits are in each status.")


class Dreams(Frozen):
    position: int
    dreams: list[Dream] = Field(description="Newest first.")


class Decided(Written):
    id: str | None = Field(description="Revert this edit to undo the decision.")
    edits: list[str]


class Reverted(Written):
    id: str | None = Field(description="Revert this edit to undo the revert.")
    dry_run: bool
    reverted: list[str]
    dependents: list[Edit] = Field(description="Later edits on the same things. They stay.")


class Marked(Written):
    dry_run: bool
    facts: list[Fact]
    edits: list[str]
