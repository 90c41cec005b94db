# pyright: reportPrivateUsage=false
"""What other products' doors need of a `Memory`, beyond its methods and under the same keys."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from pydantic import JsonValue

from ..events.times import from_micros
from ..graph.rows import EpisodeRow, FactRow, LinkRow, StatusRow
from ..graph.snapshot import Snapshot
from ..projector.projection import position_of
from ..runtime.errors import Unavailable
from .access.roles import needs
from .core.checks import MAX_BATCH, MAX_PAGE
from .core.episodes import NewEpisode, fingerprint
from .core.ingest import new_episode
from .core.moments import Time
from .facade.handle import Handle
from .facade.recalling import Recalling
from .files.times import loose_time
from .messages.intake import remember_episodes
from .views.results import Episode, Fact
from .views.rows import facts_stated_in, oldest_first, show_episodes, show_facts

if TYPE_CHECKING:
    from ..language.totals.questions import Question

_TURN = "turn:"


class Link(NamedTuple):
    kind: str
    """The field of `Fact` that names the other."""
    fact: Fact


class Traced(NamedTuple):
    fact: Fact
    episode: Episode
    """Its first source."""
    recorded_at: datetime
    version: int
    """Its place among the values that its slot has had, from 1."""
    holds_now: bool
    links: list[Link]
    successor: Fact | None


class Tallies(NamedTuple):
    sessions: int
    superseded: int
    links: int


@needs("read")
def trace(memory: Handle, facts: Sequence[Fact], position: int) -> list[Traced]:
    """`position` is that of the read which gave the facts."""
    log, kinds = (
        memory._engine.journal.log,
        ("supersedes", "extends", "contradicts", "derived_from"),
    )

    def look(graph: Snapshot, now: int) -> list[Traced]:
        firsts = {fact.sources[0] for fact in facts}
        episodes = show_episodes(graph, firsts)
        commits = {
            row.id: position_of(row.arrival) for row in graph.having(EpisodeRow, "id", firsts)
        }
        heads = {each: log.head_at(graph.namespace, each) for each in set(commits.values())}
        recorded = {
            at: from_micros(head.recorded_at if head else now) for at, head in heads.items()
        }
        named = {other for fact in facts for kind in kinds for other in getattr(fact, kind)}
        named |= {fact.superseded_by for fact in facts if fact.superseded_by}
        others = {f.id: f for f in show_facts(graph, graph.having(FactRow, "id", named), now)}
        versions = _versions(graph, [fact.id for fact in facts if fact.supersedes])
        return [
            Traced(
                fact=fact,
                episode=episodes[fact.sources[0]],
                recorded_at=recorded[commits[fact.sources[0]]],
                version=versions.get(fact.id, 1),
                holds_now=fact.valid_to is None or fact.valid_to > from_micros(now),
                links=[
                    Link(kind, others[other])
                    for kind in kinds
                    for other in getattr(fact, kind)
                    if other in others
                ],
                successor=others.get(fact.superseded_by or ""),
            )
            for fact in facts
            if fact.sources[0] in episodes  # Or else it was erased a moment ago.
        ]

    return memory._read(None, position, look)


def every_fact(memory: Recalling, *, all: bool) -> Iterator[tuple[list[Traced], int]]:
    """A page at a time, with the position at which all are read."""
    cursor = None
    while True:
        page = memory.facts(all=all, limit=MAX_PAGE, cursor=cursor)
        yield trace(memory, page.facts, page.position), page.position
        if not (cursor := page.next):
            return


def _versions(graph: Snapshot, ids: Sequence[str]) -> dict[str, int]:
    lanes: dict[str, list[FactRow]] = defaultdict(list)
    for row in graph.having(
        FactRow, "lane", {row.lane for row in graph.having(FactRow, "id", ids)}
    ):
        lanes[row.lane].append(row)
    places = {r.id: n for rows in lanes.values() for n, r in enumerate(oldest_first(rows), 1)}
    return {identity: max(places.get(identity, 2), 2) for identity in ids}


@needs("read")
def tallies(memory: Handle) -> Tallies:
    def look(graph: Snapshot, now: int) -> Tallies:
        sessions = graph.count_by(EpisodeRow, "session").keys() - {None}
        superseded = graph.count(FactRow, ("ended_by", ">", ""))
        return Tallies(len(sessions), superseded, graph.count(LinkRow))

    return memory._read(None, None, look)


@needs("read")
def episodes_named(memory: Handle, ids: Collection[str], position: int) -> dict[str, Episode]:
    return memory._read(None, position, lambda graph, _: show_episodes(graph, ids))


@needs("read")
def metadata_in_use(memory: Handle) -> list[dict[str, JsonValue]]:
    """Each distinct object that an episode has."""
    counts = memory._read(None, None, lambda graph, _: graph.count_by(EpisodeRow, "metadata"))
    return [json.loads(str(text)) for text in counts]


@needs("read")
def lifetime(memory: Handle) -> tuple[datetime, datetime] | None:
    """When the namespace was first and last written to, if it ever was."""
    log = memory._engine.journal.log
    first, last = log.head_at(memory.namespace, 1), log.head(memory.namespace)
    return first and (from_micros(first.recorded_at), from_micros(last.recorded_at))


@needs("read")
def time_in(memory: Handle, text: str, name: str, *, last_day: bool = False) -> Time | None:
    """A date in any spelling. None for today as a start, since what was said today is said now."""
    engine = memory._engine
    time = loose_time(text, name, engine.times, from_micros(engine.now()), last_day=last_day)
    today = from_micros(engine.now()).astimezone(engine.zone).date()
    return None if not last_day and str(time) == str(today) else time


@needs("read")
def total_asked(memory: Handle, question: str) -> "Question | None":
    from ..language.totals.questions import read_question

    engine = memory._engine
    return read_question(question, from_micros(engine.now()).astimezone(engine.zone))


def not_extracted(namespace: str, error: str | None) -> Unavailable:
    return Unavailable(
        f"The text is stored, but its extraction failed: {error} "
        f"`hitherto retry -n {namespace}` tries again."
    )


@needs("write")
def ingest_unseen(memory: Handle, turns: Sequence[Mapping[str, object]]) -> list[Fact]:
    """Stores those turns of a transcript that its session lacks, and returns their new facts.

    A turn is known by its sealed fingerprint: an id made from its words would stand in clear.
    """
    engine, namespace = memory._engine, memory.namespace
    seen, episodes = Counter[str](), list[NewEpisode]()
    for fields in turns:
        recorded, claims = new_episode(engine, fields)
        words = fingerprint(
            [recorded.session, recorded.agent, recorded.role, recorded.text.split()]
        )
        seen[words] += 1
        mark = _TURN + fingerprint([words, seen[words]])
        if recorded.text:
            episodes.append(NewEpisode(recorded.model_copy(update={"fingerprint": mark}), claims))
    marks = {episode.recorded.fingerprint for episode in episodes}
    known = engine.namespace(namespace).read(
        lambda now: now.having(StatusRow, "fingerprint", marks)
    )
    marks -= {row.fingerprint for row in known}
    unseen = [episode for episode in episodes if episode.recorded.fingerprint in marks]
    for start in range(0, len(unseen), MAX_BATCH):
        remember_episodes(
            engine.namespace(namespace),
            engine.extractions,
            unseen[start : start + MAX_BATCH],
            wait=True,
        )
    ids = [episode.recorded.episode for episode in unseen]
    for row in engine.namespace(namespace).read(lambda now: now.having(StatusRow, "episode", ids)):
        if row.status == "failed":
            raise not_extracted(namespace, row.error)

    def new_facts(graph: Snapshot, now: int) -> list[Fact]:
        rows = dict.fromkeys(row for each in ids for row in facts_stated_in(graph, each))
        ours = set(ids)
        return [fact for fact in show_facts(graph, list(rows), now) if ours >= set(fact.sources)]

    return memory._read(None, None, new_facts)
