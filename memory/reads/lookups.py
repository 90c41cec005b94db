"""Reads for a program that holds ids already, or that builds filters and statistics of its own."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from ...events.times import from_micros
from ...graph.rows import EpisodeRow, FactRow, LinkRow
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of
from ..core.namespace import Namespace
from ..views.rows import oldest_first, show_episodes, show_facts
from .results import Lookup, Tally

Tallied = Literal["session", "metadata", "link"]


def lookup(
    namespace: Namespace,
    graph: Snapshot,
    now: int,
    facts: Collection[str],
    episodes: Collection[str],
) -> Lookup:
    rows = graph.having(FactRow, "id", facts)
    shown = {fact.id: fact for fact in show_facts(graph, rows, now)}
    found = show_episodes(graph, episodes)
    commits = {row.id: position_of(row.arrival) for row in graph.having(EpisodeRow, "id", found)}
    heads = {each: namespace.head_at(each) for each in set(commits.values())}
    times = {at: from_micros(head.recorded_at if head else now) for at, head in heads.items()}
    later = [row for row in rows if row.id in shown and shown[row.id].supersedes]
    return Lookup(
        position=graph.position,
        as_of=from_micros(now),
        facts=shown,
        versions=dict.fromkeys(shown, 1) | _versions(graph, later),
        episodes=found,
        recorded_at={episode: times[commit] for episode, commit in commits.items()},
    )


def tally(graph: Snapshot, of: Tallied) -> Tally:
    if of == "link":
        counts = {"supersedes": graph.count(FactRow, ("ended_by", ">", ""))}
        found = counts | graph.count_by(LinkRow, "kind")
    else:
        found = graph.count_by(EpisodeRow, of)
    named = {str(value): count for value, count in found.items() if value is not None}
    return Tally(position=graph.position, counts=named)


def _versions(graph: Snapshot, later: Collection[FactRow]) -> dict[str, int]:
    """Of facts that replace another, which may stand in another lane."""
    lanes: dict[str, list[FactRow]] = defaultdict(list)
    for row in graph.having(FactRow, "lane", {row.lane for row in later}):
        lanes[row.lane].append(row)
    places = {r.id: n for rows in lanes.values() for n, r in enumerate(oldest_first(rows), 1)}
    return {row.id: max(places[row.id], 2) for row in later}
