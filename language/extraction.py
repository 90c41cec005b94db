"""What every extractor takes and gives."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, Protocol, get_args

from ..events.claims import Claim, Rejection, Role, Usage
from ..events.records import Schema, Value
from .dates.intervals import DatePhrase

USER = "User"
"""The subject for a user who has no name."""

Cause = Literal["text", "limit", "passing", "lasting"]
"""What a failure is due to: its own text; a rate limit or overload; an outage; or something that
fails every call until the user acts, such as a bad key or an unknown model."""


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str
    at: datetime
    """When it was said, with the speaker's UTC offset. Every date resolves against it."""
    speaker: str | None = None
    role: Role = "user"
    in_document: bool = False
    """A document informs throughout, where most of a chat does not."""
    addressee: str = USER
    """Who an assistant is talking to."""

    @property
    def name(self) -> str:
        """The speaker as given, since it may be an id. A role in place of a name is capitalised."""
        name = (self.speaker or "").strip() or self.role
        return name.title() if name in get_args(Role) else name


@dataclass(frozen=True, slots=True)
class Turn:
    episode: str
    utterance: Utterance


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class KnownClaim:
    """As it was spoken: extractors see memory without the edits of dreams."""

    id: str
    episode: str
    claim: Claim
    said_on: date


@dataclass(frozen=True, slots=True)
class KnownRecord:
    type: str
    id: str
    values: Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class ProposedRecord:
    request: Mapping[str, object]
    """As a caller of `write_records` would give it, and checked in the same way."""
    span: tuple[int, int] | None


def new_record_id(episode: str, label: str) -> str:
    """For a type with no key. The same episode and label give the same id, so a retry is safe."""
    return "t" + hashlib.sha256(f"{label}\n{episode}".encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class ExtractorContext:
    recent: tuple[Turn, ...] = ()
    """The turns before the window, oldest first: of its conversation, or else of the last."""
    known: tuple[KnownClaim, ...] = ()
    """All that holds in a small memory. Of a large one, what the window may bear on."""
    steering: tuple[str, ...] = ()
    """The operator's instructions: the organisation's, then the namespace's."""
    schema: Schema | None = None
    """Given if records are wanted too."""
    records: tuple[KnownRecord, ...] = ()
    older: Callable[[Sequence[Claim]], Sequence[KnownClaim]] = lambda claims: ()
    """Finds what is not in `known`, and shares a slot or a name with these."""


@dataclass(frozen=True, slots=True)
class Extraction:
    claims: tuple[Claim, ...] = ()
    dates: tuple[DatePhrase, ...] = ()
    rejected: tuple[Rejection, ...] = ()
    doubts: tuple[str, ...] = ()
    """The ids of earlier claims that the episode may have put out of date."""
    draws_on: tuple[str, ...] = ()
    """The other episodes from which the claims took words, such as the name behind a pronoun."""
    usage: Usage = field(default_factory=Usage)
    """This episode's share, that of failed calls included."""
    error: str | None = None
    """Why it failed. Then there are no claims, and it can be tried again."""
    cause: Cause = "text"
    wait_s: float | None = None
    """How long the service asked to be left alone."""
    records: tuple[ProposedRecord, ...] | None = None
    """None if the extractor knows nothing of records: then its claims are mapped to fields."""


class Extractor(Protocol):
    """Safe to share between threads."""

    @property
    def name(self) -> str:
        """Recorded with the claims, for the audit trail."""
        ...

    @property
    def window(self) -> int | None:
        """How many turns of a conversation it reads at once. None if it reads one at a time, on
        this machine, and is quick enough to be shown all that is known."""
        ...

    def read(self, turns: Sequence[Turn], context: ExtractorContext) -> list[Extraction]:
        """One extraction for each turn. Reads no clock. Whatever it raises fails them all."""
        ...
