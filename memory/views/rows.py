"""Rows of the graph, put together as the facts and episodes that callers see."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from ...events.claims import Period, name_key
from ...events.erasure import Tombstone
from ...events.journal import OpenedCommit
from ...events.times import from_micros
from ...events.types import EpisodeRecorded, Event
from ...graph.relations import entity_keys, first_facts, with_aliases
from ...graph.rows import (
    AliasRow,
    ClaimRow,
    DoubtedRow,
    EpisodeRow,
    FactRow,
    LinkRow,
    MentionRow,
    SourceRow,
    StatusRow,
)
from ...graph.snapshot import Snapshot
from ...language.extraction import Turn, Utterance
from ...runtime.errors import NotFound
from ..core.checks import check_text
from .citations import citations
from .results import Commit, Episode, Fact, FactStatus

_OUTCOME = ("status", "error", "extractor", "input_tokens", "output_tokens")


def holds(fact: FactRow, as_of: int) -> bool:
    return fact.valid_from <= as_of and not has_ended(fact, as_of)


def has_ended(fact: FactRow, as_of: int) -> bool:
    return fact.valid_to is not None and fact.valid_to <= as_of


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


def facts_doubted_by(snapshot: Snapshot, episode: str) -> list[FactRow]:
    doubts = snapshot.having(DoubtedRow, "episode", [episode])
    return oldest_first(snapshot.having(FactRow, "id", {doubt.fact for doubt in doubts}))


def facts_in_doubt(snapshot: Snapshot, as_of: int) -> set[str]:
    """A plan can be in doubt before it starts, and what has ended never is."""
    doubted = {doubt.fact for doubt in snapshot.select(DoubtedRow, ("at", "<=", as_of))}
    return {
        fact.id for fact in snapshot.having(FactRow, "id", doubted) if not has_ended(fact, as_of)
    }


def doubts_on(snapshot: Snapshot, facts: Collection[str]) -> list[DoubtedRow]:
    """Oldest first."""
    return sorted(snapshot.having(DoubtedRow, "fact", facts), key=lambda d: (d.at, d.arrival))


def doubts_at(snapshot: Snapshot, facts: Iterable[FactRow], as_of: int) -> list[DoubtedRow]:
    """Those that had been raised by then. A fact that has ended is past doubting."""
    open_then = {fact.id for fact in facts if not has_ended(fact, as_of)}
    return [doubt for doubt in doubts_on(snapshot, open_then) if doubt.at <= as_of]


def resolve_facts(snapshot: Snapshot, ids: Collection[str]) -> dict[str, FactRow]:
    """The fact for each id, which may be its own or that of any of its claims."""
    found = {
        fact.id: fact
        for fact in snapshot.having(FactRow, "id", [check_text(i, "a fact's id") for i in ids])
    }
    by_claim = first_facts(snapshot, set(ids) - found.keys())
    facts = {fact.id: fact for fact in snapshot.having(FactRow, "id", set(by_claim.values()))}
    found |= {claim: facts[fact] for claim, fact in by_claim.items()}
    for missing in sorted(set(ids) - found.keys()):
        raise not_found(snapshot, "fact", missing)
    return found


def not_found(snapshot: Snapshot, kind: str, identity: str) -> NotFound:
    hint = ""
    if episodes := snapshot.having(StatusRow, "episode", [identity]):
        if kind == "fact":
            hint = " That is an episode's id: `episode` shows its facts, and `retract` undoes it."
        elif episodes[0].status == "retracted":
            hint = " It was retracted, and an earlier known_at still shows it."
    elif kind == "fact":
        hint = " Give an id that `search` or `facts` shows."
    return NotFound(
        f"Namespace {snapshot.namespace} has no {kind} {identity!r} at position "
        f"{snapshot.position}.{hint}"
    )


def show_facts(snapshot: Snapshot, rows: Sequence[FactRow], as_of: int) -> list[Fact]:
    sources = snapshot.having(SourceRow, "fact", {row.id for row in rows})
    episodes = {e.id: e for e in snapshot.having(EpisodeRow, "id", {s.episode for s in sources})}
    stated_in: dict[str, list[EpisodeRow]] = defaultdict(list)
    for source in sources:
        stated_in[source.fact].append(episodes[source.episode])
    edges = _edges(snapshot, rows, {source.claim for source in sources})
    for doubt in doubts_at(snapshot, rows, as_of):
        edges[doubt.fact]["doubted_by"].append(doubt.episode)
    return [_fact(row, stated_in[row.id], edges[row.id], as_of) for row in rows]


def _edges(
    snapshot: Snapshot, rows: Sequence[FactRow], claims: Collection[str]
) -> dict[str, dict[str, list[str]]]:
    """For each fact, the facts that it points to, by the kind of edge."""
    closed = snapshot.having(FactRow, "ended_by", claims)
    links = sorted(snapshot.having(LinkRow, "claim", claims))
    named = {fact.ended_by for fact in (*rows, *closed) if fact.ended_by}
    facts = first_facts(snapshot, named.union(*((link.claim, link.target) for link in links)))
    edges: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for fact in oldest_first([*rows, *closed]):
        if successor := facts.get(fact.ended_by or ""):
            edges[fact.id]["superseded_by"].append(successor)
            edges[successor]["supersedes"].append(fact.id)
    for link in links:
        source, target = facts[link.claim], facts.get(link.target)
        if target and target != source and target not in edges[source][link.kind]:
            edges[source][link.kind].append(target)
    return edges


def show_episodes(snapshot: Snapshot, ids: Collection[str]) -> dict[str, Episode]:
    statuses = {row.episode: row for row in snapshot.having(StatusRow, "episode", ids)}
    rows = snapshot.having(EpisodeRow, "id", ids)
    cited = citations(snapshot, rows)
    return {
        row.id: Episode(
            id=row.id,
            **{name: getattr(statuses[row.id], name) for name in _OUTCOME},
            text=row.text,
            at=from_micros(row.at, row.offset_s),
            speaker=row.speaker,
            role=row.role,
            agent=row.agent,
            session=row.session,
            document=row.document,
            metadata=json.loads(row.metadata),
            citation=cited.get(row.id),
        )
        for row in rows
    }


def show_recorded(event: EpisodeRecorded, status: StatusRow) -> Episode:
    """For an episode that is in the log but not, or no longer, in the graph."""
    content = event.model_dump(exclude={"type", "version", "episode", "fingerprint"})
    outcome = {name: getattr(status, name) for name in _OUTCOME}
    return Episode(id=event.episode, **outcome, **content)


def _fact(
    row: FactRow,
    stated_in: Iterable[EpisodeRow],
    edges: dict[str, list[str]],
    as_of: int,
) -> Fact:
    episodes = sorted(set(stated_in), key=lambda episode: (episode.at, episode.arrival))
    first, superseded_by = episodes[0], next(iter(edges["superseded_by"]), None)

    def local(micros: int) -> datetime:
        # In the speaker's offset, "since Monday" is still a Monday.
        return from_micros(micros, first.offset_s)

    status: FactStatus = "current" if row.valid_from <= as_of else "scheduled"
    if has_ended(row, as_of):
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
        supersedes=edges["supersedes"],
        superseded_by=superseded_by,
        extends=edges["extends"],
        contradicts=edges["contradicts"],
        doubted_by=edges["doubted_by"],
        derived_from=edges["derived_from"],
        inferred=bool(row.inferred),
        pinned=bool(row.pinned),
    )


def show_commit(entry: OpenedCommit, events: Iterable[Event | Tombstone]) -> Commit:
    return Commit(
        position=entry.commit.head.position,
        recorded_at=from_micros(entry.commit.head.recorded_at),
        hash=entry.commit.head.hash,
        api_key=entry.commit.api_key,
        events=[event.model_dump(mode="json", exclude={"fingerprint"}) for event in events],
        counts=Counter(event.type for event in entry.events),
    )


def names_of(snapshot: Snapshot, name: str) -> tuple[str, list[str]]:
    """The entity's own name, and its aliases."""
    key = entity_keys(snapshot, [name_key(name)])[name_key(name)]
    aliases = snapshot.having(AliasRow, "key", with_aliases(snapshot, [key]))
    spellings = [alias.entity for alias in aliases if alias.entity_key == key]
    mentions = snapshot.select(MentionRow, ("entity", "=", key), order=("name",), limit=1)
    spellings += [mention.name for mention in mentions]
    return min(spellings, default=name), sorted(alias.name for alias in aliases)


def turn_of(episode: EpisodeRow) -> Turn:
    at = from_micros(episode.at, episode.offset_s)
    said = Utterance(episode.text, at, episode.speaker, episode.role, episode.document is not None)
    return Turn(episode.id, said)
