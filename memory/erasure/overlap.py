"""Whether an event that came after an erasure's plan leaves it right. Pure.

Planning takes as long as the namespace is large, so a plan that any commit spoiled would never land
beside a busy writer.
"""

from functools import cached_property
from typing import cast

from ...events.documents import DocumentEvent
from ...events.edits import EditMade
from ...events.records import RecordWritten, spelled
from ...events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
    OptionChanged,
    draws_on,
)
from ..edits.builders import DREAM
from .log_contents import given_reason, words_of
from .phrases import Phrase, phrases_in
from .trace import Trace


class OverlapCheck:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._taken = taken = [trace.history.events[each] for each in trace.events]
        labelled = (e for e in taken if isinstance(e, EpisodeRecorded | DocumentEvent))
        self._documents = {trace.target.document, *(e.document for e in labelled)} - {None}
        self._records = {e.record for e in taken if isinstance(e, RecordWritten)}
        self._claims = {claim for e in taken if isinstance(e, EditMade) for claim in e.claims}
        self._edits = trace.concerned_edits

    def is_clear_of(self, stored: object) -> bool:
        event = cast(Event, stored)
        return (
            self._is_apart(event)
            and self._trace.events.isdisjoint(draws_on(event))
            and not self._trace.target.is_named_in(words_of(event))
        )

    def _is_apart(self, event: Event) -> bool:
        match event:
            case EpisodeRecorded() | DocumentEvent():
                return event.document not in self._documents
            case ClaimsExtracted() | ExtractionFailed():
                return not self._trace.takes_claims_of(event.episode)
            case RecordWritten():
                ends = (spelled(each) for each in event.values.values() if each is not None)
                return self._records.isdisjoint([event.record, *ends])
            case EpisodeRetracted():
                return self._phrases.isdisjoint(phrases_in(event.reason))
            case EditMade() if event.author != DREAM:
                own = phrases_in(given_reason(event), event.text, event.derived and event.after)
                return (
                    self._edits.isdisjoint(event.edits)
                    and self._claims.isdisjoint(event.claims)
                    and not any(map(self._trace.takes_claims_of, event.episodes))
                    and self._phrases.isdisjoint(own)
                )
            case _:
                return isinstance(event, OptionChanged)

    @cached_property
    def _phrases(self) -> set[Phrase]:
        return set(phrases_in(*map(words_of, self._taken)))
