"""Where people's words stand in each kind of event. Pure."""

from collections.abc import Iterator

from ...events.claims import Claim
from ...events.documents import (
    Described,
    DocumentQueued,
    DocumentSpelled,
    Labelled,
    UploadEnded,
)
from ...events.edits import DreamRecorded, EditMade
from ...events.records import RecordWritten
from ...events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
)
from ..dreams.authors import DREAM, ERASURE
from ..edits.builders import NO_REASON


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
    """Its words, bar the reason and author of an edit that can be made again without them."""
    if isinstance(event, EditMade) and is_given(event):
        event = event.model_copy(update={"reason": "", "author": ""})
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
