"""The events. They are frozen, and a stored one is never rewritten."""

import hashlib
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, JsonValue

from .api_keys import KeyCreated, KeyRevoked
from .claims import Claim, Rejection, Role, Usage, Versioned
from .documents import (
    DocumentDeleted,
    DocumentEvent,
    DocumentQueued,
    DocumentRevised,
    DocumentSpelled,
    DocumentUpdated,
    UploadEnded,
    document_event_id,
)
from .edits import DreamRecorded, EditMade
from .erasure import FROZEN, Erased, erasure_event_id
from .records import RecordWritten, SchemaChanged


class EpisodeRecorded(Versioned):
    type: Literal["episode_recorded"] = "episode_recorded"
    episode: str
    text: str
    at: AwareDatetime
    speaker: str | None = None
    role: Role = "user"
    session: str | None = None
    agent: str | None = None
    document: str | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    fingerprint: str
    """A hash of the request, which tells a retry from other content. It is sealed with the
    rest, because in clear it would confirm a guess at the text."""


class ClaimsExtracted(Versioned):
    type: Literal["claims_extracted"] = "claims_extracted"
    episode: str
    attempt: int
    """The extraction's number for this episode, from 1."""
    extractor: str
    claims: tuple[Claim, ...]
    rejected: tuple[Rejection, ...] = ()
    unmapped: tuple[Rejection, ...] = ()
    """Claims that fill no field of a record, and why."""
    other_episodes: tuple[str, ...] = ()
    """Those from which the claims took words, such as the name behind a pronoun."""
    doubts: tuple[str, ...] | None = None
    """The ids of earlier claims that the episode may have put out of date."""
    usage: Usage | None = None


class ExtractionFailed(Versioned):
    type: Literal["extraction_failed"] = "extraction_failed"
    episode: str
    attempt: int
    extractor: str
    error: str
    usage: Usage | None = None


class EpisodeRetracted(Versioned):
    type: Literal["episode_retracted"] = "episode_retracted"
    episode: str
    reason: str | None = None


class OptionChanged(Versioned):
    type: Literal["option_changed"] = "option_changed"
    change: str
    name: str
    value: JsonValue


class NamespaceFrozen(Versioned):
    """Ends a copy of another namespace's past. The journal takes nothing after it."""

    type: Literal["namespace_frozen"] = "namespace_frozen"
    source: str


Event = Annotated[
    EpisodeRecorded
    | ClaimsExtracted
    | ExtractionFailed
    | EpisodeRetracted
    | DocumentRevised
    | DocumentSpelled
    | DocumentUpdated
    | DocumentQueued
    | UploadEnded
    | DocumentDeleted
    | DreamRecorded
    | EditMade
    | SchemaChanged
    | RecordWritten
    | OptionChanged
    | NamespaceFrozen
    | Erased
    | KeyCreated
    | KeyRevoked,
    Field(discriminator="type"),
]


def episode_event_id(episode: str) -> str:
    return f"episode:{episode}"


def extraction_event_id(episode: str, attempt: int) -> str:
    return f"extraction:{attempt}:{episode}"


def event_id(event: Event) -> str:
    """Unique in a namespace, so that whatever may happen only once is recorded only once."""
    match event:
        case RecordWritten():
            return f"record:{event.attempt}:{event.number}:{event.episode}"
        case EpisodeRecorded():
            return episode_event_id(event.episode)
        case ClaimsExtracted() | ExtractionFailed():
            return extraction_event_id(event.episode, event.attempt)
        case EpisodeRetracted():
            return f"retraction:{event.episode}"
        case DocumentEvent():
            return document_event_id(event.change)
        case DreamRecorded():
            return f"dream:{event.dream}"
        case EditMade():
            return f"edit:{event.edit}"
        case SchemaChanged():
            return f"schema:{event.change}"
        case OptionChanged():
            return f"option:{event.change}"
        case NamespaceFrozen():
            return FROZEN
        case Erased():
            return erasure_event_id(event.number)
        case KeyCreated():
            return f"key:{event.name}"
        case KeyRevoked():
            return f"revocation:{event.name}"


def draws_on(event: Event) -> tuple[str, ...]:
    """The ids of the events whose content this one may repeat."""
    match event:
        case RecordWritten():
            return (extraction_event_id(event.episode, event.attempt),)
        case ClaimsExtracted():
            episodes = (event.episode, *event.other_episodes)
        case ExtractionFailed() | EpisodeRetracted():
            episodes = (event.episode,)
        case EditMade():
            episodes = event.episodes
        case _:
            episodes = ()
    return tuple(map(episode_event_id, episodes))


def claim_id(episode: str, attempt: int, number: int) -> str:
    return hashlib.sha256(f"{attempt}:{number}:{episode}".encode()).hexdigest()[:16]
