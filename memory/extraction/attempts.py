"""Running the extractor on saved episodes, and recording what came of it."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...events.claims import Claim, Rejection, Usage, as_logged, name_key
from ...events.journal import DrawsOnErased
from ...events.records import Schema
from ...events.types import ClaimsExtracted, EpisodeRecorded, ExtractionFailed
from ...graph.rows import ClaimRow, EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...language.extraction import (
    Extraction,
    Extractor,
    ExtractorContext,
    KnownClaim,
    Turn,
    Utterance,
)
from ...projector.episodes import episode_row
from ...runtime.batches import batched, grouped
from ...runtime.errors import Unavailable
from ...runtime.threads import Lazy
from ..core.episodes import fault_in
from ..core.namespace import Namespace
from ..records.from_text import RecordFiller
from ..views.results import Extracted, FoundDate
from ..views.rows import turn_of
from .backlog import conversation_of
from .briefs import brief, own_turns_before
from .chunks import as_read, chunk_leads
from .holdings import Holdings
from .pauses import Pause, Paused, Pauses

if TYPE_CHECKING:
    from ...search.searcher import Searcher

Outcome = ClaimsExtracted | ExtractionFailed

_EPISODES_PER_COMMIT = 200
_PROBE = Turn("probe", Utterance("Hello.", datetime(2026, 1, 1, tzinfo=UTC)))


class Attempt(NamedTuple):
    episode: EpisodeRow
    extraction: Extraction
    outcome: Outcome
    began_at: int
    """The position of the head when the extractor was started."""


@dataclass(frozen=True)
class EpisodeReader:
    extractor: Lazy[Extractor]
    searcher: Lazy["Searcher"]
    holdings: Holdings
    records: RecordFiller
    pauses: Pauses
    probes: bool = False
    """Whether it tests if an outage is one turn's doing."""

    def pause(self) -> Pause | None:
        """The one that holds this extractor back."""
        return self.pauses.in_force()

    def extract(self, namespace: Namespace, ids: Sequence[str], statuses: Collection[str]) -> None:
        for made in self.attempts(namespace, ids, statuses):
            self._commit(namespace, made)

    def attempts(
        self, namespace: Namespace, ids: Sequence[str], statuses: Collection[str]
    ) -> Iterator[list[Attempt]]:
        """Runs the extractor on those of the episodes that are in one of the states. Commit each
        list before asking for the next, so that a conversation's next window sees its claims.

        Raises `Paused` where the model's service fails, or has lately."""
        for some in batched(ids, _EPISODES_PER_COMMIT):
            due = namespace.read(partial(_due, some, statuses))
            for window in _windows(list(due), self.extractor.get().window) if due else ():
                yield from self._attempts_at(namespace, window, due)

    def _attempts_at(
        self, namespace: Namespace, whole: list[EpisodeRow], numbers: dict[EpisodeRow, int]
    ) -> Iterator[list[Attempt]]:
        """A turn that the service cannot bear looks like an outage, and would hold up the backlog
        for ever. So while the service answers a probe, the turns are read again one by one."""
        name, is_model = self.extractor.get().name, self.extractor.get().window is not None
        windows = deque([whole])
        while windows:
            window = windows.popleft()
            if is_model and (pause := self.pause()):
                raise Paused(pause)
            began_at = namespace.head().position
            read = dict(zip(window, self._read(namespace, window, numbers), strict=True))
            if namespace.home.is_closed:  # The extractor too, so its failure means nothing.
                raise Unavailable(
                    "Hitherto was closed meanwhile. The next start extracts the rest."
                )
            unread = [e for e, found in read.items() if found.error and found.cause != "text"]
            failure = self._of_the_service(read[unread[0]]) if unread else None
            pause = failure and self.pauses.begin(name, failure)
            if is_model and not pause:
                self.pauses.end()
                if window is whole:
                    windows.extend([episode] for episode in unread)
                else:
                    unread.clear()  # It failed alone too, so it is recorded as failed.
            if made := [
                Attempt(episode, found, _outcome(episode, numbers[episode], name, found), began_at)
                for episode, found in read.items()
                if episode not in unread
            ]:
                yield made
            if pause:
                raise Paused(pause)

    def _of_the_service(self, failure: Extraction) -> Extraction | None:
        """None if a probe is answered. What seems lasting may be due to one namespace's schema."""
        is_outage = failure.cause == "passing" and failure.wait_s is None
        if not (failure.cause == "lasting" or (is_outage and self.probes)):
            return failure
        (probed,) = _extracted(self.extractor.get(), ExtractorContext(), [_PROBE])
        if probed.cause == "text":
            return None
        return failure if probed.wait_s is None else probed

    def _commit(self, namespace: Namespace, made: Sequence[Attempt]) -> None:
        """Where they fill records, each has a commit of its own, since it builds on the last."""
        if not namespace.read(self.records.has_types):
            with suppress(DrawsOnErased):
                namespace.append([attempt.outcome for attempt in made])
                return
        for episode, extraction, outcome, began_at in made:
            # Its episode is gone, or else stays pending and is read again without the erased one.
            with suppress(DrawsOnErased):
                if isinstance(outcome, ClaimsExtracted):
                    self.records.commit(namespace, episode, extraction, outcome, began_at)
                else:
                    namespace.append([outcome])

    def for_backlog(self) -> "EpisodeReader":
        return replace(self, probes=True)

    def with_schema(self, draft: Schema | None) -> "EpisodeReader":
        """One that tries a draft in place of the namespace's schema. An empty one fills nothing."""
        return replace(self, records=replace(self.records, draft=draft))

    def dry_run(self, namespace: Namespace, recorded: EpisodeRecorded) -> Extracted:
        episode = episode_row(recorded, arrival=1 << 62)
        (extraction,) = self._read(namespace, [episode], {episode: 1})
        if extraction.error is not None:
            raise Unavailable(f"The extraction failed: {extraction.error}")
        filled = namespace.read(lambda now: self.records.plan(namespace, now, episode, extraction))
        dates = [
            FoundDate(text=phrase.text, ambiguous=phrase.ambiguous, **dict(phrase.period))
            for phrase in extraction.dates
        ]
        return Extracted(
            claims=list(extraction.claims),
            rejected=[*extraction.rejected, *filled.rejected],
            records=filled.preview(),
            unmapped=filled.unmapped,
            dates=dates,
        )

    def _read(
        self, namespace: Namespace, window: Sequence[EpisodeRow], numbers: Mapping[EpisodeRow, int]
    ) -> list[Extraction]:
        extractor = self.extractor.get()
        has_chunks = any(episode.document for episode in window)
        leads = namespace.read(partial(chunk_leads, window)) if has_chunks else {}
        is_local = extractor.window is None
        turns = [turn_of(as_read(e, leads[e.id], is_local) if e.id in leads else e) for e in window]
        if is_local:
            return list(self._one_by_one(namespace, dict(zip(window, turns, strict=True)), numbers))

        def briefed(now: Snapshot) -> ExtractorContext:
            context = brief(namespace, self.searcher.get(), now, window)
            return self.records.brief(namespace, now, window, context)

        return _extracted(extractor, namespace.read(briefed), turns)

    def _one_by_one(
        self, namespace: Namespace, turns: dict[EpisodeRow, Turn], numbers: Mapping[EpisodeRow, int]
    ) -> Iterator[Extraction]:
        """Each turn sees the claims of those before it, though all share one commit."""
        memory = namespace.read(self.holdings.recollection)
        for left, (episode, turn) in enumerate(turns.items(), 1 - len(turns)):

            def older(claims: Sequence[Claim], episode: EpisodeRow = episode) -> list[KnownClaim]:
                look = partial(memory.older, episode, claims)
                return [] if memory.is_whole else namespace.read(look)

            recent = () if episode.document else namespace.read(partial(own_turns_before, episode))
            context = ExtractorContext(recent, memory.at(episode), older=older)
            (found,) = _extracted(self.extractor.get(), context, [turn])
            if episode.role == "assistant" and found.claims:
                found = namespace.read(partial(_without_the_forgotten, found))
            if left:
                memory.add(episode, numbers[episode], found.claims)
            yield found


def _without_the_forgotten(found: Extraction, now: Snapshot) -> Extraction:
    """An assistant may repeat what memory was told to forget, and no longer knows."""
    subjects = "subject_key", "in", {name_key(claim.subject) for claim in found.claims}
    values = {name_key(row.value) for row in now.select(ClaimRow, subjects, ("forgotten", "=", 1))}
    return replace(found, claims=tuple(c for c in found.claims if name_key(c.value) not in values))


def _extracted(
    extractor: Extractor, context: ExtractorContext, turns: Sequence[Turn]
) -> list[Extraction]:
    try:
        found = zip(extractor.read(turns, context), turns, strict=True)
        return [_sifted(extraction, turn.utterance.at) for extraction, turn in found]
    except Exception as error:  # It is kept as the episodes' status, and can be retried.
        return [Extraction(error=f"{type(error).__name__}: {error}")] * len(turns)


def _due(ids: Sequence[str], statuses: Collection[str], now: Snapshot) -> dict[EpisodeRow, int]:
    """Each episode, in order, with the number of its next extraction."""
    rows = now.having(StatusRow, "episode", ids)
    numbers = {row.episode: row.attempts + 1 for row in rows if row.status in statuses}
    episodes = sorted(now.having(EpisodeRow, "id", numbers), key=lambda e: (e.at, e.arrival))
    # A chunk is not extracted again if it was to give no facts, or has left its document.
    done = {row.episode: row.extractor for row in rows if row.status == "done"}
    return {
        episode: numbers[episode.id]
        for episode in episodes
        if episode.id not in done or (done[episode.id] and episode.valid_to is None)
    }


def _windows(episodes: list[EpisodeRow], size: int | None) -> list[list[EpisodeRow]]:
    if size is None:
        return [episodes]
    conversations = grouped(episodes, conversation_of).values()
    windows = [window for turns in conversations for window in batched(turns, size)]
    return sorted(windows, key=lambda window: (window[0].at, window[0].arrival))


def _sifted(extraction: Extraction, at: datetime) -> Extraction:
    claims: list[Claim] = []
    rejected = list(extraction.rejected)
    for claim in extraction.claims:
        if fault := fault_in(claim, at):
            rejected.append(Rejection(text=claim.text, reason=fault))
        else:
            claims.append(claim)
    return replace(extraction, claims=tuple(claims), rejected=tuple(rejected))


def _outcome(episode: EpisodeRow, attempt: int, extractor: str, found: Extraction) -> Outcome:
    usage = None if found.usage == Usage() else found.usage
    if found.error is not None:
        return ExtractionFailed(
            episode=episode.id, attempt=attempt, extractor=extractor, error=found.error, usage=usage
        )
    return ClaimsExtracted(
        episode=episode.id,
        attempt=attempt,
        extractor=extractor,
        claims=tuple(map(as_logged, found.claims)),
        rejected=found.rejected,
        other_episodes=found.draws_on,
        doubts=tuple(dict.fromkeys(found.doubts)) or None,
        usage=usage,
    )
