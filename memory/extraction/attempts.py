"""Running the extractor on saved episodes, and recording what came of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from ...events.claims import Claim, Rejection, Usage, as_logged
from ...events.journal import DrawsOnErased
from ...events.records import Schema
from ...events.types import ClaimsExtracted, EpisodeRecorded, ExtractionFailed
from ...graph.records import schema_at
from ...graph.rows import EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...language.extraction import Context, Extraction, Turn
from ...projector.episodes import episode_row
from ...runtime.errors import Unavailable
from ..core.episodes import fault_in
from ..engine import Engine
from ..records import from_text
from ..views.results import Extracted, FoundDate
from .briefs import brief, turn_of, with_records
from .chunks import as_read, chunk_leads, without_echoes
from .second_look import needs_memory, reread

Outcome = ClaimsExtracted | ExtractionFailed

_EPISODES_PER_COMMIT = 200


class Attempt(NamedTuple):
    episode: EpisodeRow
    extraction: Extraction
    outcome: Outcome
    erasures: int
    """How many there had been when it began."""


def dry_run(
    engine: Engine, namespace: str, recorded: EpisodeRecorded, draft: Schema | None
) -> Extracted:
    episode = episode_row(recorded, arrival=1 << 62)
    (extraction,) = _read(engine, namespace, [episode], wants_records=True, draft=draft)
    if extraction.error is not None:
        raise Unavailable(f"The extraction failed: {extraction.error}")
    told = engine.read_head(
        namespace,
        lambda now: from_text.plan(engine, *_records_in(now, draft), episode, 1, extraction),
    )
    dates = [
        FoundDate(text=phrase.text, ambiguous=phrase.ambiguous, **dict(phrase.period))
        for phrase in extraction.dates
    ]
    return Extracted(
        claims=list(extraction.claims),
        rejected=[*extraction.rejected, *told.rejected],
        records=from_text.preview(told),
        unmapped=told.unmapped,
        dates=dates,
    )


def unfinished(engine: Engine, namespace: str, statuses: Collection[str]) -> list[str]:
    rows = engine.read_head(namespace, lambda now: now.having(StatusRow, "status", statuses))
    return [row.episode for row in rows]


def abandoned(engine: Engine, namespace: str) -> list[str]:
    """The pending episodes that this process is not working on."""
    return engine.underway.untaken(namespace, unfinished(engine, namespace, ("pending",)))


def extract(engine: Engine, namespace: str, ids: Sequence[str]) -> None:
    """Extracts those of the episodes that are pending or failed."""
    with engine.underway.undertaking(namespace, ids):
        for made in attempts(engine, namespace, ids, ("pending", "failed"), wants_records=True):
            if engine.parts_are_closed:  # Its extractor too, so a failure says nothing of the text.
                raise Unavailable(
                    "Hitherto was closed meanwhile. The next start extracts the rest."
                )
            _commit(engine, namespace, made)


def attempts(
    engine: Engine,
    namespace: str,
    ids: Sequence[str],
    statuses: Collection[str],
    wants_records: bool,
) -> Iterator[list[Attempt]]:
    """Runs the extractor on those of the episodes that are in one of the states. Commit each list
    before asking for the next, so that a conversation's next window sees its claims."""
    for start in range(0, len(ids), _EPISODES_PER_COMMIT):
        some = ids[start : start + _EPISODES_PER_COMMIT]
        due = engine.read_head(namespace, lambda now, some=some: _due(now, some, statuses))
        for window in _windows(list(due), engine.extractor.window) if due else ():
            erasures, name = engine.journal.erasures(namespace).count, engine.extractor.name
            extractions = _read(engine, namespace, window, wants_records)
            yield [
                Attempt(episode, found, _outcome(episode, due[episode], name, found), erasures)
                for episode, found in zip(window, extractions, strict=True)
            ]


def _commit(engine: Engine, namespace: str, made: Sequence[Attempt]) -> None:
    """With a schema each has a commit of its own, since it builds on the records of the last."""
    if not engine.read_head(namespace, schema_at).types:
        with suppress(DrawsOnErased):
            engine.journal.append(namespace, [attempt.outcome for attempt in made])
            return
    for episode, extraction, outcome, erasures in made:
        # Its episode is gone, or else stays pending and is read again without the erased one.
        with suppress(DrawsOnErased):
            if isinstance(outcome, ClaimsExtracted):
                from_text.commit(engine, namespace, episode, extraction, outcome, erasures)
            else:
                engine.journal.append(namespace, [outcome])


def _records_in(now: Snapshot, draft: Schema | None) -> tuple[Snapshot, Schema]:
    """A draft that differs from the schema has no records yet."""
    schema = schema_at(now)
    is_same = draft is None or draft.model_dump() == schema.model_dump()
    return now if is_same else replace(now, position=0), draft or schema


def _due(now: Snapshot, ids: Sequence[str], statuses: Collection[str]) -> dict[EpisodeRow, int]:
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
    conversations: dict[tuple[str | None, ...], list[EpisodeRow]] = defaultdict(list)
    for episode in episodes:
        conversations[episode.session, episode.agent, episode.document].append(episode)
    windows = [t[i : i + size] for t in conversations.values() for i in range(0, len(t), size)]
    return sorted(windows, key=lambda window: (window[0].at, window[0].arrival))


def _read(
    engine: Engine,
    namespace: str,
    window: Sequence[EpisodeRow],
    wants_records: bool,
    draft: Schema | None = None,
) -> list[Extraction]:
    def briefed(now: Snapshot) -> Context:
        context = brief(engine, now, window)
        graph, schema = _records_in(now, draft)
        is_wanted = wants_records and schema.types
        return with_records(engine, context, graph, schema, window) if is_wanted else context

    extractor = engine.extractor
    has_chunks = any(episode.document for episode in window)
    leads = engine.read_head(namespace, partial(chunk_leads, window)) if has_chunks else {}
    by_rules = extractor.window is None
    turns = [
        turn_of(as_read(episode, leads[episode.id], by_rules) if episode.id in leads else episode)
        for episode in window
    ]
    context = Context() if by_rules else engine.read_head(namespace, briefed)

    def read(turns: Sequence[Turn]) -> list[Extraction]:
        try:
            return extractor.read(turns, context)
        except Exception as error:  # It is kept as the episodes' status, and can be retried.
            return [Extraction(error=f"{type(error).__name__}: {error}")] * len(turns)

    extractions = [] if by_rules else read(turns)
    for episode, turn in zip(window, turns, strict=True) if by_rules else ():
        (found,) = read([turn])
        if needs_memory(episode, found):
            earlier = list(zip(window, extractions, strict=False))
            found = engine.read_head(namespace, partial(reread, episode, found, earlier, read))
        extractions.append(found)
    return [
        _sifted(without_echoes(found) if episode.id in leads else found, turn.utterance.at)
        for found, episode, turn in zip(extractions, window, turns, strict=True)
    ]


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
        usage=usage,
    )
