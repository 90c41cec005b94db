"""What the methods on dreams and edits return."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen, Usage
from ..views.edits import Edit
from ..views.results import Diff, Fact, Written


class Edits(Frozen):
    position: int
    edits: list[Edit] = Field(description="Oldest first.")
    next: str | None = Field(description="The cursor of the next page.")
    doubted: int | None = Field(
        default=None, description="How many facts are in doubt. Only the review queue counts them."
    )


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
    position: int = Field(description="Of its first commit.")
    author: str
    api_key: str | None = Field(description="The name of the key that made it.")
    held: str | None
    statuses: dict[str, int] = Field(description="How many of its edits are in each status.")


class Dreams(Frozen):
    position: int
    dreams: list[Dream] = Field(description="Newest first.")


class Decided(Written):
    id: str | None = Field(description="Revert this edit to undo the decision.")
    edits: list[Edit] = Field(description="Those that were approved or declined.")


class Reverted(Written):
    id: str | None = Field(description="Revert this edit to undo the revert.")
    dry_run: bool
    edits: list[Edit] = Field(description="Those that were reverted, or would be.")
    reverted: list[str] = Field(description="Their ids.")
    dependents: list[Edit] = Field(description="Later edits on the same things. They stay.")
    diff: Diff | None = Field(description="In a dry run, the facts that would change.")
    notices: list[str]


class Marked(Written):
    dry_run: bool
    facts: list[Fact]
    edits: list[Edit] = Field(description="Revert these to undo it.")
    notices: list[str]
