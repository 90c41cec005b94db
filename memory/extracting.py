"""Running the extractor on saved episodes, and recording what came of it."""

from collections.abc import Collection, Iterable

from ..events.claims import Claim, Rejection
from ..events.times import from_micros
from ..events.types import ClaimsExtracted, EpisodeRecorded, ExtractionFailed
from ..graph.rows import EpisodeRow, StatusRow
from ..graph.snapshot import Snapshot
from ..language.extraction import Context, Turn, Utterance
from .engine import Engine
from .inputs import fault_in
from .results import Extracted, FoundDate

_EPISODES_PER_COMMIT = 200


def dry_run(engine: Engine, episode: EpisodeRecorded) -> Extracted:
    utterance = Utterance(episode.text, episode.at, episode.speaker, episode.role)
    (extraction,) = engine.extractor.read([Turn(episode.episode, utterance)], Context())
    claims, rejected = _sift(extraction.claims, utterance)
    dates = [
        FoundDate(text=phrase.text, ambiguous=phrase.ambiguous, **dict(phrase.period))
        for phrase in extraction.dates
    ]
    return Extracted(claims=claims, rejected=rejected, records=[], dates=dates)


def unfinished(engine: Engine, namespace: str, statuses: Collection[str]) -> list[str]:
    """The ids of the episodes in one of these states."""
    rows = engine.read_head(namespace, lambda now: now.having(StatusRow, "status", statuses))
    return [row.episode for row in rows]


def extract(engine: Engine, namespace: str, ids: list[str]) -> None:
    """Extracts those of the episodes that are pending or failed."""
    for start in range(0, len(ids), _EPISODES_PER_COMMIT):
        some = ids[start : start + _EPISODES_PER_COMMIT]
        waiting = engine.read_head(namespace, lambda now, some=some: _waiting(now, some))
        if outcomes := [_outcome(engine, episode, attempt) for episode, attempt in waiting]:
            engine.journal.append(namespace, outcomes)


def _waiting(snapshot: Snapshot, ids: list[str]) -> list[tuple[EpisodeRow, int]]:
    attempts = {
        row.episode: row.attempts + 1
        for row in snapshot.having(StatusRow, "episode", ids)
        if row.status in ("pending", "failed")
    }
    episodes = sorted(snapshot.having(EpisodeRow, "id", attempts), key=lambda row: row.arrival)
    return [(episode, attempts[episode.id]) for episode in episodes]


def _outcome(
    engine: Engine, episode: EpisodeRow, attempt: int
) -> ClaimsExtracted | ExtractionFailed:
    at = from_micros(episode.at, episode.offset_s)
    utterance = Utterance(episode.text, at, episode.speaker, episode.role)
    extractor = engine.extractor
    try:
        (extraction,) = extractor.read([Turn(episode.id, utterance)], Context())
        claims, rejected = _sift(extraction.claims, utterance)
    except Exception as error:  # It is kept as the episode's status, and can be retried.
        cause = f"{type(error).__name__}: {error}"
        return ExtractionFailed(
            episode=episode.id, attempt=attempt, extractor=extractor.name, error=cause
        )
    return ClaimsExtracted(
        episode=episode.id,
        attempt=attempt,
        extractor=extractor.name,
        claims=tuple(claims),
        rejected=tuple(rejected),
    )


def _sift(proposed: Iterable[Claim], utterance: Utterance) -> tuple[list[Claim], list[Rejection]]:
    claims: list[Claim] = []
    rejected: list[Rejection] = []
    for claim in proposed:
        if fault := fault_in(claim, utterance.at):
            rejected.append(Rejection(text=claim.text, reason=fault))
        else:
            claims.append(claim)
    return claims, rejected
