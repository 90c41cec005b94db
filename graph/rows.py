"""The rows of the graph. Fields are scalars, and times are UTC microseconds.

A row never changes. A store keeps it with the positions between which it was believed, under the
names `since` and `until`, which no field can therefore have.
"""

from typing import Literal, NamedTuple, TypeVar

from ..events.claims import Category, Mode, Polarity, Precision, Role
from ..events.edits import EditKind, EditStatus

Status = Literal["pending", "failed", "done", "retracted"]


class EpisodeRow(NamedTuple):
    """Believed from its commit until it is retracted."""

    id: str
    arrival: int
    """Rises with the order of arrival in the namespace."""
    text: str
    at: int
    offset_s: int
    speaker: str | None
    role: Role
    session: str | None
    agent: str | None
    metadata: str
    """A JSON object."""
    document: str | None = None
    valid_to: int | None = None
    """When a chunk stopped being part of its document."""


class StatusRow(NamedTuple):
    """Outlives a retraction, so that ingesting a file again does not bring the episode back."""

    episode: str
    fingerprint: str
    status: Status = "pending"
    attempts: int = 0
    """How many extractions have ended, well or not."""
    error: str | None = None
    rejected: str = "[]"
    """What the last extraction proposed in vain, as JSON."""
    extractor: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class ClaimRow(NamedTuple):
    """A claim, routed to its slot. One that an edit has set aside has empty lanes and no slot."""

    id: str
    episode: str
    subject_key: str
    """Of the name as spoken, before aliases."""
    slot: str
    set_lane: str | None
    """The slot again, if the claim bears on its one-at-a-time value."""
    value_lane: str
    """The slot and the value."""
    start: int
    end: int | None
    said: int
    arrival: int
    number: int
    """Its place among the claims of its episode."""
    role: Role
    mode: Mode | Literal["join"]
    """`join` is an `add` that is one fact with a `set` of its value."""
    polarity: Polarity
    subject: str
    attribute: str
    value: str
    category: Category
    text: str
    entities: str
    """Names, one a line."""
    start_precision: Precision | None
    end_precision: Precision | None
    happened_from: int | None
    happened_to: int | None
    """`FOREVER`, with no `happened_from`, for an `end` that calls off plans."""
    happened_precision: Precision | None
    span_start: int | None
    span_end: int | None
    attempt: int
    """The extraction that made it. 0 for the end that a `close` edit makes, whose `episode` is the
    one that put the fact in doubt, or empty."""
    attribute_key: str
    own_lane: str
    """Its value lane before facts were merged."""
    wording: str | None = None
    """What a dream put in place of `text`."""
    pinned: int = 0
    forgotten: int = 0


class FactRow(NamedTuple):
    """One version of a fact. Its window is half-open, and empty if it was overruled at once."""

    id: str
    slot: str
    lane: str
    claim: str
    """The earliest of its claims, which gives it its words."""
    text: str
    subject: str
    attribute: str
    value: str
    polarity: Polarity
    category: Category
    role: Role
    entities: str
    """Names, one a line."""
    valid_from: int
    valid_to: int | None
    valid_from_precision: Precision | None
    valid_to_precision: Precision | None
    ended_by: str | None
    """The claim that closed it: the supersession edge. None if it is open or ran out."""
    happened_from: int | None
    happened_to: int | None
    happened_precision: Precision | None
    inferred: int = 0
    """1 if a dream worded or derived it."""
    pinned: int = 0


def is_derived(fact: FactRow) -> bool:
    """Whether it follows from other facts. Its id, slot and lane are then those of its edit."""
    return fact.lane == fact.id


class SourceRow(NamedTuple):
    fact: str
    claim: str
    episode: str


class MentionRow(NamedTuple):
    fact: str
    entity: str
    """The key of the name as spoken, before aliases."""
    name: str


class AliasRow(NamedTuple):
    key: str
    name: str
    entity_key: str
    """May itself be an alias."""
    entity: str


class LinkRow(NamedTuple):
    """An edge between the facts of two claims. It shows while both have one."""

    claim: str
    kind: Literal["extends", "contradicts", "derived_from"]
    target: str


class DoubtRow(NamedTuple):
    """One extraction of an episode found that it may have put an earlier claim out of date."""

    episode: str
    attempt: int
    claim: str


class DoubtedRow(NamedTuple):
    """A doubt that stands: nobody has settled it, or stated the fact since."""

    fact: str
    episode: str
    at: int
    """The episode's, as is `arrival`. The fact is in doubt from then until it ends."""
    arrival: int


class RedirectRow(NamedTuple):
    """Merged attribute names, or merged facts: claims under `key` are filed under `target`."""

    key: str
    target: str
    slot: str
    """The target's slot, or empty for an attribute."""


class DreamRow(NamedTuple):
    id: str
    arrival: int
    made_at: int
    author: str
    covers: int
    """The position up to which it looked, or 0 for an operator's own edits."""
    now: int
    held: str | None
    """Why all its edits wait for approval."""


class EditRow(NamedTuple):
    id: str
    arrival: int
    dream: str | None
    kind: EditKind
    status: EditStatus
    made_at: int
    author: str
    before: str
    after: str
    reason: str
    signature: str
    """The same for the same proposal."""
    content: str
    """The whole edit, as JSON."""


class TargetRow(NamedTuple):
    """What an edit names: a claim, an episode, another edit or an entity."""

    edit: str
    target: str


class ForgottenRow(NamedTuple):
    """An episode that search must not offer, because it states a forgotten fact."""

    claim: str
    episode: str


class OptionRow(NamedTuple):
    name: str
    value: str
    """JSON."""


class SchemaRow(NamedTuple):
    id: str
    version: int
    definition: str
    """JSON."""
    salt: str = ""
    """Goes into the ids that are made from keys, so that an id tells nothing of its key."""


class WriteRow(NamedTuple):
    """What one episode said of one record, in the terms of today's schema."""

    record: str
    """Its type and id."""
    at: int
    arrival: int
    episode: str
    type: str
    values: str
    """A JSON object, in which null clears a field."""
    deletes: int
    span_start: int | None = None
    span_end: int | None = None
    key: str | None = None
    """A JSON object of the key's fields, which count only if this write starts the record."""


class RecordRow(NamedTuple):
    """A record over a half-open stretch of time in which none of its fields changes."""

    record: str
    ends: int
    starts: int
    type: str
    key: str | None
    values: str
    """A JSON object of the fields that have a value or a default."""
    links: str
    """The records in a link's roles, one a line."""


class EndRow(NamedTuple):
    """A record that one of a link's writes names."""

    link: str
    record: str


class DocumentRow(NamedTuple):
    """A version of a document, which holds from `at` until `ends`."""

    id: str
    ends: int
    version: int
    revision: str
    """The change that made it. Empty while a first upload waits."""
    at: int
    offset_s: int
    created_at: int
    updated_at: int
    fingerprint: str
    type: str | None
    title: str | None
    name: str | None
    url: str | None
    size: int
    chunks: int
    speaker: str | None
    role: Role
    session: str | None
    agent: str | None
    metadata: str
    source: str | None
    stamp: str | None
    upload: str | None = None
    """The upload that waits to become the next version."""
    awaited: str | None = None
    """That upload's fingerprint."""
    error: str | None = None
    """Why the last upload could not be read."""


class ContentRow(NamedTuple):
    """A version's chunks in order, apart from its row so that a list of documents stays light."""

    revision: str
    parts: str
    """JSON."""


class SpellingRow(NamedTuple):
    """What stands between the lines of a version that was sent as a string."""

    revision: str
    usual: str
    glue: str
    """JSON."""


class ChunkRow(NamedTuple):
    """Where an episode stands in the last version that had it."""

    episode: str
    lead: int
    depth: int
    page: int | None
    row: int | None
    second: int | None


class LapseRow(NamedTuple):
    """A claim whose chunk has left its document."""

    claim: str
    slot: str
    at: int


Row = (
    EpisodeRow
    | StatusRow
    | ClaimRow
    | FactRow
    | SourceRow
    | MentionRow
    | AliasRow
    | LinkRow
    | RedirectRow
    | DreamRow
    | EditRow
    | TargetRow
    | ForgottenRow
    | OptionRow
    | SchemaRow
    | WriteRow
    | RecordRow
    | EndRow
    | DocumentRow
    | ContentRow
    | SpellingRow
    | ChunkRow
    | LapseRow
    | DoubtRow
    | DoubtedRow
)


FOREVER = 1 << 62
"""The `ends` of a record that nothing has changed or deleted since."""


R = TypeVar("R", bound=Row)
