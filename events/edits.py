"""Edits, and the runs that group them. An edit names claims and names, never derived facts, so it
does nothing once they are gone, and undoing it only removes an input."""

from typing import Literal

from pydantic import AwareDatetime

from .claims import Claim, Frozen, Usage, Versioned

EditKind = Literal[
    "merge_facts",
    "merge_entities",
    "merge_attributes",
    "rewrite",
    "derive",
    "pin",
    "forget",
    "confirm",
    "close",
    "reprocess",
    "approve",
    "decline",
    "revert",
]
EditStatus = Literal["applied", "proposed", "declined", "reverted"]

DECISIONS = ("approve", "decline", "revert")
"""The kinds that act on other edits."""


class Edit(Frozen):
    kind: EditKind
    before: str
    after: str
    reason: str
    confidence: float = 1.0
    claims: tuple[str, ...] = ()
    """What is pinned, forgotten, settled or reworded; the premises; or the facts to merge."""
    names: tuple[str, ...] = ()
    """An entity's or attribute's name, and the one into which it merges."""
    edits: tuple[str, ...] = ()
    """What a decision acts on."""
    episodes: tuple[str, ...] = ()
    """Those whose words it may repeat; for `reprocess`, the one extracted again."""
    entities: tuple[str, ...] = ()
    """Those that it concerns, for the audit."""
    text: str | None = None
    """A fact's new wording."""
    derived: Claim | None = None
    attempt: int | None = None
    """The extraction that `reprocess` puts in force."""
    doubted_by: tuple[str, ...] | None = None
    """The episodes whose doubts `confirm` drops, or the one on which a `close` rests."""
    at: AwareDatetime | None = None
    """When a closed fact stopped holding."""

    def lacks(self) -> str | None:
        """What its kind needs and it does not have."""
        match self.kind:
            case "merge_entities" | "merge_attributes":
                return None if len(self.names) == 2 else "two names"
            case "reprocess":
                return None if self.episodes and self.attempt else "an episode and an attempt"
            case "approve" | "decline" | "revert":
                return None if self.edits else "edits"
            case "derive" if self.derived is None:
                return "a derived claim"
            case "confirm" if not self.doubted_by:
                return "the doubting episodes"
            case "close" if self.at is None:
                return "a time"
            case "rewrite" if self.text is None:
                return "a text"
            case _:
                return None if self.claims else "claims"


class EditMade(Edit):
    type: Literal["edit_made"] = "edit_made"
    version: Literal[1] = 1
    edit: str
    dream: str | None = None
    made_at: AwareDatetime
    author: str
    needs_review: bool = False


class DreamRecorded(Versioned):
    type: Literal["dream_recorded"] = "dream_recorded"
    dream: str
    made_at: AwareDatetime
    author: str
    covers: int = 0
    """The position up to which it looked, or 0 if its edits were asked for."""
    now: AwareDatetime | None = None
    """The moment that it took for the present."""
    held: str | None = None
    """Why all its edits wait for review."""
    usage: Usage | None = None
    """The tokens that it spent on a model."""
