"""From what was asked for to every event that holds or repeats its content. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, dropwhile

from ...events.claims import attribute_key, name_key
from ...events.documents import DocumentSpelled, Labelled, UploadEnded
from ...events.edits import EditMade
from ...events.records import RecordWritten, spelled
from ...events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    Event,
    ExtractionFailed,
    episode_event_id,
    event_id,
)
from ...language.llm.settings import SERVICES
from ...language.similarity.phrases import telling_words
from ..core.episodes import CALLER
from ..edits.builders import DREAM, NO_REASON
from .log_contents import (
    LogContents,
    RecordId,
    claim_words,
    content_of,
    given_author,
    given_reason,
    quotations,
    wordings,
    words_of,
)
from .phrases import repeating
from .renames import former_names
from .targets import Target, texts_in


class Trace:
    def __init__(self, history: LogContents, target: Target) -> None:
        self.history, self.target = history, target
        self.events: set[str] = set()
        """The ids of those that must go."""
        self.echoing_documents: list[str] = []
        """Those that go whole, for a label that cannot go alone."""
        self.lost_labels: dict[str, set[str]] = defaultdict(set)
        """The keys that go from documents' metadata, by the id of each event that has them."""
        self.relabelled: set[str] = set()
        """The events that go only for a reason, an author or metadata. Their effect must stay."""
        self.former_names = former_names(history, target.document) if target.document else {}
        self._redone: set[str] = set()
        if target.scope == "namespace":
            self.events.update(history.events)
            return
        self._follow(self._asked_for())
        self._take([*self._spelling_chunks(), *self._emptied_documents()])
        self.relabelled = {*self._labelled_with_it(), *self._later_versions()} - target.traced
        self.relabelled |= target.relabelled - self.events
        self.events |= self.relabelled | target.traced

    @property
    def episodes(self) -> list[str]:
        return [each for each in self.history.episodes if self.takes_episode(each)]

    @property
    def to_extract_again(self) -> list[str]:
        """The episodes that stay, and whose extractions took words from one that goes."""
        return sorted(each for each in self._redone if not self.takes_episode(each))

    @property
    def concerned_edits(self) -> set[str]:
        """The edits that go, the decisions on them, and the decisions on those."""
        found: set[str] = set()
        for identity, edit in self.history.edits.items():
            if identity in self.events or not found.isdisjoint(edit.edits):
                found.add(edit.edit)
        return found

    def takes_episode(self, episode: str) -> bool:
        return episode_event_id(episode) in self.events

    def takes_claims_of(self, episode: str) -> bool:
        return episode in self._redone or self.takes_episode(episode)

    def without_lost_labels(self, identity: str) -> Event:
        event = self.history.events[identity]
        if isinstance(event, Labelled) and (lost := self.lost_labels.get(identity)):
            kept = {key: value for key, value in event.metadata.items() if key not in lost}
            return event.model_copy(update={"metadata": kept})
        return event

    def _follow(self, ids: Iterable[str]) -> None:
        """Takes these, and all that repeats them."""
        rules = (self._borrowing_keys, self._borrowing_words, self._quoting, self._emptied)
        rules += (self._echoing, self._deciding, self._reworded)
        is_growing = self._take(ids) or bool(self.lost_labels)
        while is_growing:
            is_growing = self._take([each for rule in rules for each in rule()])

    def _take(self, ids: Iterable[str]) -> bool:
        """Adds these and all that draw on them. False if none is new."""
        history, before, waiting = self.history, len(self.events), list(ids)
        while waiting:
            if (identity := waiting.pop()) in self.events or identity not in history.events:
                continue
            self.events.add(identity)
            waiting += history.drawn_on_by.get(identity, ())
            # An episode's extractions and the edits that choose among them go together, or
            # two of them would count at once.
            match event := history.events[identity]:
                case ClaimsExtracted() | ExtractionFailed():
                    episode = event.episode
                case EditMade(kind="reprocess"):
                    episode = event.episodes[0]
                case _:
                    continue
            self._redone.add(episode)
            waiting += map(event_id, history.extractions.get(episode, ()))
        return len(self.events) > before

    def _asked_for(self) -> Iterator[str]:
        history, target = self.history, self.target
        yield from map(episode_event_id, target.episodes)
        yield from target.events
        yield from self._named_documents()
        records: set[RecordId] = set()
        for identity, event in history.events.items() if target.names else ():
            if target.is_named_in(content_of(event)):
                if isinstance(event, ClaimsExtracted):
                    # "She likes tea" is about her too. A claim that was only proposed is not.
                    is_about = target.is_named_in([claim_words(each) for each in event.claims])
                    yield episode_event_id(event.episode) if is_about else identity
                elif isinstance(event, RecordWritten):
                    records.add(history.writes[identity].record)
                else:
                    yield identity
        links = {w.record for w in history.writes.values() if not records.isdisjoint(w.ends)}
        for identity, write in history.writes.items():
            if write.record in records or write.record in links:
                episode = history.episodes.get(write.event.episode)
                is_told = episode and episode.text and write.record in records
                yield episode_event_id(write.event.episode) if is_told else identity

    def _named_documents(self) -> Iterator[str]:
        """An id, a name, a title or a source stands for all of a document. Metadata goes alone."""
        target = self.target
        yield from self._of_document(target.document) if target.document else ()
        for old, goes in self.former_names.items():
            yield from self._of_document(old) if goes else ()
        for document, events in self.history.documents.items():
            labelled = (e for e in events.values() if isinstance(e, Labelled | UploadEnded))
            if target.is_named_in(list(map(content_of, labelled))):
                yield from self._of_document(document)
            is_unknown = False
            for identity, event in events.items():
                # A ledger does not say which labels went, and later versions inherit them.
                is_unknown = is_unknown or identity in target.relabelled
                for key, value in event.metadata.items() if isinstance(event, Labelled) else ():
                    if is_unknown or target.is_named_in(key, value):
                        self.lost_labels[identity].add(key)

    def _of_document(self, document: str) -> Iterator[str]:
        yield from self.history.documents.get(document, ())
        yield from map(episode_event_id, self.history.chunks.get(document, ()))

    def _hit_documents(self) -> dict[str, list[str]]:
        """Those that lose a chunk, each with all its chunks."""
        chunks = self.history.chunks.items()
        return {document: ids for document, ids in chunks if any(map(self.takes_episode, ids))}

    def _echoing(self) -> Iterator[str]:
        """Metadata that repeats a chunk which goes is dropped alone. A title takes its document,
        and so does any label while an upload waits, since no version can be made again then."""
        history, whole = self.history, set[str]()
        going = self.events.union(self._emptied_documents())
        for document, ids in self._hit_documents().items():
            labels = {
                (identity, key): value
                for identity, event in history.documents.get(document, {}).items()
                if isinstance(event, Labelled) and identity not in going
                for key, value in [*event.metadata.items(), (None, getattr(event, "title", None))]
            }
            lost = (history.episodes[each].text for each in ids if self.takes_episode(each))
            kept = (history.episodes[each].text for each in ids if not self.takes_episode(each))
            for identity, key in repeating(labels, lost, kept):
                if key is None:
                    whole.add(document)
                else:
                    self.lost_labels[identity].add(key)
        for document in history.waiting:
            if any(e in self.lost_labels and e not in going for e in history.documents[document]):
                whole.add(document)
        self.echoing_documents += sorted(whole)
        for document in whole:
            yield from self._of_document(document)

    def _later_versions(self) -> Iterator[str]:
        """A version builds on the last, so all are made again from the first that loses a label."""
        for events in self.history.documents.values():
            staying = (each for each in events if each not in self.events)
            yield from dropwhile(lambda each: each not in self.lost_labels, staying)

    def _deciding(self) -> Iterator[str]:
        """Why an edit was reverted or reviewed is about what the edit was about."""
        concerned = self.concerned_edits
        for identity, edit in self.history.edits.items():
            if edit.edit in concerned and edit.reason != NO_REASON:
                yield identity

    def _reworded(self) -> Iterator[str]:
        """A caller's wording may come from anywhere. A dream's comes from the facts it names."""
        edits = self.history.edits.items()
        return self._repeating({id: [*wordings(e)] for id, e in edits if e.author != DREAM})

    def _labelled_with_it(self) -> Iterator[str]:
        """Reasons that repeat what goes, whatever they are reasons for, and authors of the name."""
        reasons: dict[str, object] = {}
        for identity, event in self.history.events.items():
            if identity not in self.events:
                reasons[identity] = reason = given_reason(event)
                if self.target.is_named_in(reason, given_author(event)):
                    yield identity
        taken = (edit for id, edit in self.history.edits.items() if id in self.events)
        yield from self._repeating(reasons, [text for edit in taken for text in wordings(edit)])

    def _repeating(self, suspects: Mapping[str, object], lost: Iterable[str] = ()) -> Iterator[str]:
        """Those that stay so far, and hold a phrase which only what goes had."""
        events = self.history.events

        def said(goes: bool) -> Iterator[object]:
            for identity, event in events.items():
                is_said = isinstance(event, EpisodeRecorded | Labelled | RecordWritten)
                if is_said and (identity in self.events) == goes:
                    yield words_of(event if goes else self.without_lost_labels(identity))
                elif goes and isinstance(event, Labelled):
                    yield [event.metadata[key] for key in self.lost_labels.get(identity, ())]
            # An episode that is extracted again still says what its claims said.
            for episode, claim in self.history.claims.values():
                if self.takes_episode(episode) == goes:
                    yield claim_words(claim)

        staying = {id: words for id, words in suspects.items() if words and id not in self.events}
        return repeating(staying, chain(lost, said(goes=True)), said(goes=False))

    def _spelling_chunks(self) -> Iterator[str]:
        """What stands between a text's chunks may repeat their words."""
        for document in self._hit_documents():
            events = self.history.documents.get(document, {}).items()
            yield from (id for id, event in events if isinstance(event, DocumentSpelled))

    def _emptied_documents(self) -> Iterator[str]:
        """A title repeats the first line of every chunk, so it goes with the last of them."""
        for document, ids in self._hit_documents().items():
            # An upload that was not asked for stays, and it builds on the versions before.
            if all(map(self.takes_episode, ids)) and document not in self.history.waiting:
                yield from self.history.documents.get(document, ())

    def _borrowing_keys(self) -> Iterator[str]:
        """Writes that carry a key which their writer never gave, and which nobody else did."""
        # Values alone, as text, since a field may have been renamed or retyped between writes.
        given: dict[RecordId, set[str]] = defaultdict(set)
        hit: set[RecordId] = set()
        for identity, (event, record, _) in self.history.writes.items():
            if identity in self.events:
                hit.add(record)
                continue
            episode = self.history.episodes.get(event.episode)
            said = telling_words(*texts_in(words_of(episode))) if episode and episode.text else None
            values = {spelled(value) for value in event.values.values() if value is not None}
            for value in map(spelled, event.key.values()):
                if said is None:
                    is_own = not event.borrows_key or value in values
                else:
                    is_own = telling_words(value) <= said
                if is_own:
                    given[record].add(value)
                elif record in hit and value not in given[record]:
                    yield identity if said is None else self._extraction_of(event)
            given[record] |= values

    def _borrowing_words(self) -> Iterator[str]:
        """A model is shown records too, and may repeat what they had from an erased episode."""
        history = self.history
        modelled = {
            event_id(each)
            for own in history.extractions.values()
            for each in own
            if each.extractor.startswith(SERVICES) and event_id(each) not in self.events
        }
        if not modelled or self.events.isdisjoint(history.writes):
            return
        lost = {
            word
            for identity in self.events.intersection(history.writes)
            for word in telling_words(*texts_in(words_of(history.events[identity])))
        }
        for identity, event in history.events.items():
            if identity not in self.events and self._is_first_hand(event):
                lost -= telling_words(*texts_in(words_of(event)))
        for identity, event in history.events.items():
            source = self._extraction_of(event) if isinstance(event, RecordWritten) else identity
            if source in modelled and lost & telling_words(*texts_in(words_of(event))):
                yield source

    def _quoting(self) -> Iterator[str]:
        """Edits that name or quote what goes, and a dream's merges of names that nobody uses."""
        history = self.history
        lost, kept, names = set[str](), set[str](), set[str]()
        for episode, claim in history.claims.values():
            if self.takes_claims_of(episode):
                lost.add(claim.text)
            else:
                kept.add(claim.text)
                names.update(map(name_key, (claim.subject, *claim.entities)))
                names.add(attribute_key(claim.attribute))
        for identity, edit in history.edits.items():
            (lost if identity in self.events else kept).update(wordings(edit))
        lost -= kept
        for identity, edit in history.edits.items():
            key = attribute_key if edit.kind == "merge_attributes" else name_key
            stated_in = [history.claims[c].episode for c in edit.claims if c in history.claims]
            if (
                any(map(self.takes_claims_of, stated_in))
                or (edit.kind == "reprocess" and self.takes_claims_of(edit.episodes[0]))
                or (edit.author == DREAM and not names.issuperset(map(key, edit.names)))
                or not lost.isdisjoint(quotations(edit))
            ):
                yield identity

    def _emptied(self) -> Iterator[str]:
        """Structured writes of which no record is left."""
        writes = self.history.writes
        hit = {writes[each].event.episode for each in self.events.intersection(writes)}
        hit -= {write.event.episode for each, write in writes.items() if each not in self.events}
        for episode in hit:
            if (recorded := self.history.episodes.get(episode)) and not recorded.text:
                yield episode_event_id(episode)

    def _is_first_hand(self, event: Event) -> bool:
        if isinstance(event, RecordWritten):
            episode = self.history.episodes.get(event.episode)
            return episode is not None and not episode.text
        is_claimed = isinstance(event, ClaimsExtracted) and event.extractor == CALLER
        return is_claimed or isinstance(event, EpisodeRecorded)

    def _extraction_of(self, write: RecordWritten) -> str:
        own = self.history.extractions[write.episode]
        return next((event_id(each) for each in own if each.attempt == write.attempt), "")
