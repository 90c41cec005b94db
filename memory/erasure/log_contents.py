"""A namespace's events that can still be read, arranged for an erasure to trace."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...events.claims import Claim
from ...events.documents import (
    Described,
    DocumentDeleted,
    DocumentEvent,
    DocumentQueued,
    DocumentRevised,
    DocumentSpelled,
    Labelled,
    UploadEnded,
)
from ...events.edits import DreamRecorded, EditMade
from ...events.erasure import Erased, Tombstone
from ...events.journal import OpenedCommit
from ...events.records import RecordWritten, Schema, SchemaChanged
from ...events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
    NamespaceFrozen,
    claim_id,
)
from ..edits.builders import DREAM, ERASURE, NO_REASON

RecordId = tuple[str, str]
"""A record's type, as it was first named, and its id."""


class LinkedWrite(NamedTuple):
    event: RecordWritten
    record: RecordId
    ends: tuple[RecordId, ...]
    """The records in a link's roles."""


class StatedClaim(NamedTuple):
    episode: str
    claim: Claim


class LogContents:
    """Read from the log, since the graph lacks what was retracted, rejected or dropped."""

    def __init__(self) -> None:
        self.position = 0
        self.events: dict[str, Event] = {}
        self.erased: set[str] = set()
        self.drawn_on_by: dict[str, list[str]] = defaultdict(list)
        self.episodes: dict[str, EpisodeRecorded] = {}
        self.extractions: dict[str, list[ClaimsExtracted | ExtractionFailed]] = defaultdict(list)
        self.claims: dict[str, StatedClaim] = {}
        self.writes: dict[str, LinkedWrite] = {}
        self.edits: dict[str, EditMade] = {}
        self.documents: dict[str, dict[str, Event]] = defaultdict(dict)
        self.chunks: dict[str, list[str]] = defaultdict(list)
        self.waiting: set[str] = set()
        """The documents with an upload that is not read yet."""
        self._schema = Schema()
        self._first_names: dict[str, str] = {}

    def add(self, entry: OpenedCommit) -> None:
        self.position = entry.commit.head.position
        for envelope, event in zip(entry.commit.envelopes, entry.events, strict=True):
            if isinstance(event, Tombstone):
                self.erased.add(envelope.id)
            elif not isinstance(event, Erased | NamespaceFrozen):
                self.events[envelope.id] = event
                for source in envelope.draws_on:
                    self.drawn_on_by[source].append(envelope.id)
                self._file(envelope.id, event)

    def _file(self, identity: str, event: Event) -> None:
        match event:
            case EpisodeRecorded():
                self.episodes[event.episode] = event
                if event.document is not None:
                    self.chunks[event.document].append(event.episode)
            case ClaimsExtracted() | ExtractionFailed():
                self.extractions[event.episode].append(event)
                for number, claim in enumerate(getattr(event, "claims", ())):
                    stated = StatedClaim(event.episode, claim)
                    self.claims[claim_id(event.episode, event.attempt, number)] = stated
            case RecordWritten():
                self.writes[identity] = self._write(event)
            case EditMade():
                self.edits[identity] = event
            case DocumentEvent():
                self.documents[event.document][identity] = event
                if isinstance(event, DocumentQueued):
                    self.waiting.add(event.document)
                elif isinstance(event, DocumentRevised | DocumentDeleted) or (
                    isinstance(event, UploadEnded) and not event.can_retry
                ):
                    self.waiting.discard(event.document)
            case SchemaChanged():
                kept = {event.renamed.get(name, name): n for name, n in self._first_names.items()}
                self._first_names = {
                    name: kept.get(name, f"{name} {event.change}")
                    for name in event.definition.by_name
                }
                self._schema = event.definition
            case _:
                pass

    def _write(self, event: RecordWritten) -> LinkedWrite:
        def record(kind: str, identity: object) -> RecordId:
            return self._first_names.get(kind, kind), str(identity)

        kind = self._schema.by_name.get(event.record_type)
        ends = tuple(
            record(field.target, end)
            for field in (kind.fields if kind else ())
            if field.target and (end := event.values.get(field.name)) is not None
        )
        return LinkedWrite(event, record(event.record_type, event.record), ends)


def words_of(event: Event) -> list[object]:
    """The parts of an event in which people's words stand. Schemas and options have none."""
    match event:
        case EpisodeRecorded():
            labels = (event.speaker, event.session, event.agent, event.document)
            return [event.text, labels, event.metadata]
        case ClaimsExtracted():
            refused = [(each.text, each.reason) for each in (*event.rejected, *event.unmapped)]
            return [*map(claim_words, event.claims), refused]
        case Described():
            voices = (event.speaker, event.session, event.agent)
            labels = (event.document, event.title, event.name, event.url, event.source, event.stamp)
            asked = list(event.request.values()) if isinstance(event, DocumentQueued) else None
            return [labels, voices, event.metadata, asked]
        case Labelled():
            return [event.document, event.source, event.stamp, event.metadata]
        case DocumentSpelled():
            return [event.usual, list(event.glue.values())]
        case ExtractionFailed() | UploadEnded():
            return [event.error]
        case EpisodeRetracted():
            return [event.reason]
        case RecordWritten():
            return [*event.values.values(), *event.key.values(), event.record]
        case EditMade():
            own = (event.before, event.after, event.reason, event.names, event.entities)
            derived = event.derived and claim_words(event.derived)
            return [own, event.text, derived, given_author(event)]
        case _:
            return []


def given_reason(event: Event) -> str | None:
    """One in a caller's own words."""
    if isinstance(event, EpisodeRetracted) or (isinstance(event, EditMade) and is_given(event)):
        return None if event.reason == NO_REASON else event.reason
    return None


def given_author(event: Event) -> str | None:
    is_signed = isinstance(event, EditMade | DreamRecorded) and event.author not in (DREAM, ERASURE)
    return getattr(event, "author", None) if is_signed else None


def is_given(edit: EditMade) -> bool:
    return edit.author not in (DREAM, ERASURE) and edit.kind != "reprocess"


def content_of(event: Event) -> list[object]:
    """Its words, except those without which it can be made again."""
    if isinstance(event, EditMade) and is_given(event):
        event = event.model_copy(update={"reason": "", "author": ""})
    elif isinstance(event, Labelled):
        event = event.model_copy(update={"metadata": {}})
    return words_of(event)


def claim_words(claim: Claim) -> tuple[object, ...]:
    return claim.subject, claim.attribute, claim.value, claim.text, claim.entities


def wordings(edit: EditMade) -> Iterator[str]:
    return filter(None, (edit.text, edit.derived and edit.derived.text))


def quotations(edit: EditMade) -> Iterator[str]:
    """Facts are quoted whole, with " | " between them, in a reason after a colon."""
    reason = "" if is_given(edit) else edit.reason
    for field in (edit.before, edit.after, reason, reason.partition(": ")[2]):
        yield field
        yield from field.partition(" | ")[::2]
        yield from field.rpartition(" | ")[::2]
        yield from field.split(" | ")
