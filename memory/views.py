"""Rows of the graph, put together as the facts and episodes that callers see."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from ..events.claims import Period
from ..events.times import from_micros
from ..events.types import EpisodeRecorded
from ..graph.rows import ClaimRow, EpisodeRow, FactRow, SourceRow, StatusRow
from ..graph.snapshot import Snapshot
from .results import Episode, Fact, FactStatus


def holds(fact: FactRow, as_of: int) -> bool:
    return fact.valid_from <= as_of and (fact.valid_to is None or as_of < fact.valid_to)


def oldest_first(facts: Iterable[FactRow]) -> list[FactRow]:
    return sorted(
        set(facts), key=lambda f: (f.valid_from, f.valid_to is None, f.valid_to, f.text, f.id)
    )


def facts_stated_in(snapshot: Snapshot, episode: str) -> list[FactRow]:
    sources = snapshot.having(SourceRow, "episode", [episode])
    return oldest_first(snapshot.having(FactRow, "id", {source.fact for source in sources}))


def facts_closed_by(snapshot: Snapshot, episode: str) -> list[FactRow]:
    claims = snapshot.having(ClaimRow, "episode", [episode])
    return oldest_first(snapshot.having(FactRow, "ended_by", {claim.id for claim in claims}))


def first_facts(snapshot: Snapshot, claims: Collection[str]) -> dict[str, str]:
    """The id of each claim's fact. A value that was interrupted has later ones too."""
    sources = snapshot.having(SourceRow, "claim", claims)
    latest_first = sorted(sources, key=lambda s: (len(s.fact), s.fact), reverse=True)
    return {source.claim: source.fact for source in latest_first}


def show_facts(snapshot: Snapshot, rows: Sequence[FactRow], as_of: int) -> list[Fact]:
    sources = snapshot.having(SourceRow, "fact", {row.id for row in rows})
    episodes = {e.id: e for e in snapshot.having(EpisodeRow, "id", {s.episode for s in sources})}
    stated_in: dict[str, list[EpisodeRow]] = defaultdict(list)
    for source in sources:
        stated_in[source.fact].append(episodes[source.episode])
    closed = snapshot.having(FactRow, "ended_by", {source.claim for source in sources})
    successors = first_facts(snapshot, {f.ended_by for f in (*rows, *closed) if f.ended_by})
    supersedes: dict[str, list[str]] = defaultdict(list)
    for fact in oldest_first(closed):
        supersedes[successors[fact.ended_by or ""]].append(fact.id)
    return [
        _fact(row, stated_in[row.id], supersedes[row.id], successors.get(row.ended_by or ""), as_of)
        for row in rows
    ]


def show_episodes(snapshot: Snapshot, ids: Collection[str]) -> dict[str, Episode]:
    statuses = {row.episode: row for row in snapshot.having(StatusRow, "episode", ids)}
    return {
        row.id: Episode(
            id=row.id,
            status=statuses[row.id].status,
            error=statuses[row.id].error,
            text=row.text,
            at=from_micros(row.at, row.offset_s),
            speaker=row.speaker,
            role=row.role,
            agent=row.agent,
            session=row.session,
            metadata=json.loads(row.metadata),
        )
        for row in snapshot.having(EpisodeRow, "id", ids)
    }


def show_recorded(event: EpisodeRecorded, status: StatusRow) -> Episode:
    """For an episode that is in the log but not, or no longer, in the graph."""
    content = event.model_dump(exclude={"type", "version", "episode", "fingerprint"})
    return Episode(id=event.episode, status=status.status, error=status.error, **content)


def _fact(
    row: FactRow,
    stated_in: Iterable[EpisodeRow],
    supersedes: list[str],
    superseded_by: str | None,
    as_of: int,
) -> Fact:
    episodes = sorted(set(stated_in), key=lambda episode: (episode.at, episode.arrival))
    first = episodes[0]

    def local(micros: int) -> datetime:
        # In the speaker's offset, "since Monday" is still a Monday.
        return from_micros(micros, first.offset_s)

    status: FactStatus = "current" if row.valid_from <= as_of else "scheduled"
    if row.valid_to is not None and row.valid_to <= as_of:
        status = "superseded" if superseded_by else "ended"
    happened = None
    if row.happened_from is not None and row.happened_to is not None and row.happened_precision:
        start, end = local(row.happened_from), local(row.happened_to)
        happened = Period(start=start, end=end, precision=row.happened_precision)
    return Fact(
        id=row.id,
        text=row.text,
        subject=row.subject,
        attribute=row.attribute,
        value=row.value,
        polarity=row.polarity,
        category=row.category,
        entities=row.entities.splitlines(),
        status=status,
        valid_from=local(row.valid_from),
        valid_to=None if row.valid_to is None else local(row.valid_to),
        valid_from_precision=row.valid_from_precision,
        valid_to_precision=row.valid_to_precision,
        happened=happened,
        sources=[episode.id for episode in episodes],
        speaker=first.speaker,
        role=row.role,
        agent=first.agent,
        session=first.session,
        supersedes=supersedes,
        superseded_by=superseded_by,
    )
