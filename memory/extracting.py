"""Running the extractor on saved episodes, and recording what came of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from ..events.claims import Claim, Rejection, Usage
from ..events.errors import Unavailable
from ..events.types import ClaimsExtracted, EpisodeRecorded, ExtractionFailed
from ..graph.rows import EpisodeRow, StatusRow
from ..graph.snapshot import Snapshot
from ..language.extraction import Context, Extraction
from ..projector.episodes import episode_row
from .briefing import brief, turn_of
from .engine import Engine
from .inputs import fault_in
from .results import Extracted, FoundDate

Outcome = ClaimsExtracted | ExtractionFailed

_EPISODES_PER_COMMIT = 200


def dry_run(engine: Engine, namespace: str, episode: EpisodeRecorded) -> Extracted:
    (extraction,) = _read(engine, namespace, [episode_row(episode, arrival=1 << 62)])
    if extraction.error is not None:
        raise Unavailable(f"The extraction failed: {extraction.error}")
    dates = [
        FoundDate(text=phrase.text, ambiguous=phrase.ambiguous, **dict(phrase.period))
        for phrase in extraction.dates
    ]
    return Extracted(
        claims=list(extraction.claims), rejected=list(extraction.rejected), records=[], dates=dates
    )


def unfinished(engine: Engine, namespace: str, statuses: Collection[str]) -> list[str]:
    """The episodes in one of these states that this process is not working on."""
    rows = engine.read_head(namespace, lambda now: now.having(StatusRow, "status", statuses))
    return [row.episode for row in rows if (namespace, row.episode) not in engine.extracting]


def extract(engine: Engine, namespace: str, ids: Sequence[str]) -> None:
    """Extracts those of the episodes that are pending or failed."""
    marks = {(namespace, each) for each in ids}
    engine.extracting.update(marks)
    try:
        for outcomes in attempts(engine, namespace, ids, ("pending", "failed")):
            engine.journal.append(namespace, outcomes)
    finally:
        engine.extracting.difference_update(marks)


def attempts(
    engine: Engine, namespace: str, ids: Sequence[str], statuses: Collection[str]
) -> Iterator[list[Outcome]]:
    """Runs the extractor on those of the episodes that are in one of the states. Commit each list
    before asking for the next, so that a conversation's next window sees its claims."""
    for start in range(0, len(ids), _EPISODES_PER_COMMIT):
        some = ids[start : start + _EPISODES_PER_COMMIT]
        due = engine.read_head(namespace, lambda now, some=some: _due(now, some, statuses))
        for window in _windows(list(due), engine.extractor.window) if due else ():
            extractions = zip(window, _read(engine, namespace, window), strict=True)
            name = engine.extractor.name
            yield [_outcome(episode, due[episode], name, found) for episode, found in extractions]


def _due(now: Snapshot, ids: Sequence[str], statuses: Collection[str]) -> dict[EpisodeRow, int]:
    """Each episode, in order, with the number of its next extraction."""
    rows = now.having(StatusRow, "episode", ids)
    numbers = {row.episode: row.attempts + 1 for row in rows if row.status in statuses}
    episodes = sorted(now.having(EpisodeRow, "id", numbers), key=lambda e: (e.at, e.arrival))
    return {episode: numbers[episode.id] for episode in episodes}


def _windows(episodes: list[EpisodeRow], size: int | None) -> list[list[EpisodeRow]]:
    if size is None:
        return [episodes]
    conversations: dict[tuple[str | None, str | None], list[EpisodeRow]] = defaultdict(list)
    for episode in episodes:
        conversations[episode.session, episode.agent].append(episode)
    windows = [t[i : i + size] for t in conversations.values() for i in range(0, len(t), size)]
    return sorted(windows, key=lambda window: (window[0].at, window[0].arrival))


def _read(engine: Engine, namespace: str, window: Sequence[EpisodeRow]) -> list[Extraction]:
    extractor, turns = engine.extractor, list(map(turn_of, window))
    if extractor.window is None:
        calls, context = [[turn] for turn in turns], Context()
    else:
        calls, context = (
            [turns],
            engine.read_head(namespace, lambda now: brief(engine, now, window)),
        )
    extractions: list[Extraction] = []
    for call in calls:
        try:
            extractions += extractor.read(call, context)
        except Exception as error:  # It is kept as the episodes' status, and can be retried.
            extractions += [Extraction(error=f"{type(error).__name__}: {error}")] * len(call)
    return [_sifted(e, turn.utterance.at) for e, turn in zip(extractions, turns, strict=True)]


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
        claims=found.claims,
        rejected=found.rejected,
        other_episodes=found.draws_on,
        usage=usage,
    )
