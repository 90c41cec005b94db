"""What `Memory` returns. Each result's JSON is the body of its route and the CLI's `--json`."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from ...events.claims import Category, Claim, Frozen, Period, Polarity, Precision, Rejection, Role
from ...graph.rows import Status
from .edits import Edit
from .records import ExtractedRecord, FieldChange, RecordHit

FactStatus = Literal["current", "scheduled", "superseded", "ended"]


class Fact(Frozen):
    id: str
    text: str
    subject: str
    attribute: str
    value: str
    polarity: Polarity
    category: Category
    entities: list[str]
    status: FactStatus = Field(description="At `as_of`.")
    valid_from: datetime
    valid_to: datetime | None = Field(description="Exclusive, and null while the fact is open.")
    valid_from_precision: Precision | None
    valid_to_precision: Precision | None
    happened: Period | None
    sources: list[str] = Field(description="The ids of the episodes that state it, oldest first.")
    speaker: str | None = Field(description="Of its first source, as are role, agent and session.")
    role: Role
    agent: str | None
    session: str | None
    supersedes: list[str]
    superseded_by: str | None
    extends: list[str]
    contradicts: list[str]
    doubted_by: list[str] = Field(
        description="The ids of the later episodes that may have replaced it, oldest first."
    )
    derived_from: list[str] = Field(description="Its premises, if a dream derived it.")
    inferred: bool = Field(description="Whether a dream derived it or changed its wording.")
    pinned: bool


class ChunkPlace(Frozen):
    """Where a chunk stands in its document."""

    headings: list[str] = Field(description="From the outermost.")
    page: int | None
    row: int | None = Field(description="Its first row, in a table.")
    second: int | None = Field(description="Its start, in a recording or subtitles.")


class Citation(ChunkPlace):
    title: str | None
    name: str | None = Field(description="Of the file.")
    url: str | None
    label: str = Field(description="All this in a line: `Handbook › Leave, page 12`.")
    valid_to: datetime | None = Field(description="When it stopped being part of the document.")


class Episode(Frozen):
    id: str
    status: Status
    error: str | None = Field(description="Why its extraction failed.")
    extractor: str | None
    input_tokens: int = Field(description="Over all its extractions, as are `output_tokens`.")
    output_tokens: int
    text: str
    at: datetime
    speaker: str | None
    role: Role
    agent: str | None
    session: str | None
    document: str | None
    metadata: dict[str, JsonValue]
    citation: Citation | None = Field(default=None, description="For a chunk of a document.")


class Written(Frozen):
    position: int


class Ingested(Written):
    episode: Episode
    facts: list[Fact]
    superseded: list[Fact]
    doubted: list[Fact] = Field(description="Earlier facts that it may have put out of date.")
    similar: list[Fact] = Field(description="Facts that still hold, under nearly a claim's names.")
    contested: list[Fact] = Field(
        description="A user's facts that still hold only because an assistant or a tool spoke."
    )
    rejected: list[Rejection]
    changed: list[FieldChange] = Field(description="In typed records.")
    unmapped: list[Rejection] = Field(description="Claims that fill no field of a record.")
    notices: list[str]


class BatchItem(Frozen):
    id: str
    status: Status
    error: str | None


class BatchIngested(Written):
    episodes: list[BatchItem]
    notices: list[str]


class TranscriptIngested(BatchIngested):
    facts: list[Fact] = Field(description="Those that only the new turns state.")


class ChatIngested(Written):
    added: int
    already_stored: int
    failed: int = Field(description="Episodes that are stored but whose extraction failed.")
    notices: list[str]


class Retracted(Written):
    removed: list[Fact] = Field(description="Facts that had no other source.")
    reopened: list[Fact] = Field(description="Facts that it had closed, as they now stand.")


class FoundDate(Frozen):
    text: str
    start: datetime
    end: datetime = Field(description="Exclusive.")
    precision: Precision
    ambiguous: bool


class Extracted(Frozen):
    claims: list[Claim]
    rejected: list[Rejection]
    records: list[ExtractedRecord]
    unmapped: list[Rejection] = Field(description="Claims that fill no field of a record.")
    dates: list[FoundDate]


class Read(Frozen):
    position: int = Field(description="What was known. Give it as `known_at` to repeat the read.")
    as_of: datetime


class FactHit(Fact):
    kind: Literal["fact"] = "fact"
    score: float


class EpisodeHit(Episode):
    kind: Literal["episode"] = "episode"
    score: float
    sources: list[str] = Field(description="Its own id.")


Hit = FactHit | EpisodeHit | RecordHit


class Searched(Read):
    results: list[Hit]
    notices: list[str]


class Facts(Read):
    facts: list[Fact]
    next: str | None = Field(description="The cursor of the next page.")


class Episodes(Read):
    episodes: list[Episode] = Field(description="Newest first.")
    next: str | None = Field(description="The cursor of the next page.")


class EpisodeDetail(Read):
    episode: Episode
    facts: list[Fact]


class History(Read):
    name: str
    aliases: list[str]
    facts: list[Fact] = Field(description="Oldest first, with those that they replaced.")
    truncated: bool = Field(description="Whether older facts were left out.")


class Source(Frozen):
    words: str
    span: tuple[int, int] | None = Field(description="Character offsets in the episode's text.")
    episode: Episode


class Why(Read):
    fact: Fact
    sources: list[Source]
    supersedes: list[Fact]
    superseded_by: Fact | None
    ended_by: Source | None
    doubted_by: list[Episode] = Field(description="Those that may have replaced it.")
    edits: list[Edit] = Field(
        description="Those in force that made it, name it, or put it on a timeline with another."
    )


class FactChange(Frozen):
    before: Fact
    after: Fact


class Diff(Read):
    from_position: int
    from_as_of: datetime
    added: list[Fact]
    removed: list[Fact]
    changed: list[FactChange]
    truncated: bool


class Commit(Frozen):
    position: int
    recorded_at: datetime
    hash: str
    api_key: str | None = Field(description="The name of the key that made it.")
    events: list[dict[str, JsonValue]]
    counts: dict[str, int] = Field(description="All its events by type, also those not shown.")


class Log(Frozen):
    commits: list[Commit] = Field(description="Newest first.")
    next: int | None = Field(description="Give it as `known_at` for the commits before these.")


class Stats(Read):
    namespace: str
    episodes: int = Field(description="Not counting retracted ones.")
    pending: int
    failed: int
    retracted: int
    facts: int = Field(description="Ended and scheduled ones included.")
    current_facts: int
    categories: dict[str, int] = Field(description="Of the current facts.")
    entities: int
    failures: dict[str, int] = Field(description="Why extractions failed, and how many each.")
    input_tokens: int
    output_tokens: int


class Entity(Frozen):
    name: str
    aliases: list[str]
    facts: int
    current_facts: int


class Entities(Read):
    entities: list[Entity] = Field(description="Those with the most facts first.")
    truncated: bool


class Alias(Frozen):
    alias: str
    entity: str


class Aliases(Read):
    aliases: list[Alias]


class Digest(Frozen):
    digest: str
    position: int


class Digests(Frozen):
    namespaces: dict[str, Digest]


class Verified(Frozen):
    ok: bool
    position: int
    digest: str | None
    problems: list[str]
    notices: list[str]


class Namespace(Frozen):
    name: str
    position: int


class Namespaces(Frozen):
    namespaces: list[Namespace]


class Initialised(Frozen):
    home: str
    notices: list[str]


class Table(Read):
    columns: list[str]
    rows: list[list[JsonValue]]
    truncated: bool = Field(description="Whether rows past `limit` were left out.")
    notices: list[str]


class Asked(Read):
    answer: str | None = Field(description="Null if memory does not hold it, or with no model.")
    found: bool | None = Field(description="Whether memory holds the answer. Null with no model.")
    query: str | None = Field(description="The SQL that the answer rests on, if any.")
    table: Table | None = Field(description="What that query gave.")
    citations: list[str] = Field(description="The ids of the evidence that the answer rests on.")
    evidence: list[Hit]
    notices: list[str]
