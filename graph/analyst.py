"""The graph that analysts see: labels, properties and edges, and how rows give them.

Only what is believed at one position is in it. Ended and superseded facts are still believed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from ..events.records import spelled
from ..events.times import from_micros
from .aliases import entity_keys
from .records import FOREVER, text_of, values_of
from .rows import (
    AliasRow,
    DreamRow,
    EditRow,
    EpisodeRow,
    FactRow,
    LinkRow,
    MentionRow,
    RecordRow,
    Row,
    SourceRow,
)
from .snapshot import Rows, Snapshot
from .sources import first_facts

PropertyType = Literal["text", "texts", "boolean", "datetime"]
Value = str | list[str] | bool | datetime | None


def _texts(*names: str) -> dict[str, PropertyType]:
    return dict.fromkeys(("namespace", "id", *names), "text")


_RECORD: dict[str, PropertyType] = {
    **_texts("type", "text"),
    "fields": "texts",
    "valid_from": "datetime",
    "valid_to": "datetime",
}
NODES: dict[str, dict[str, PropertyType]] = {
    "Fact": {
        **_texts("text", "subject", "attribute", "value", "polarity", "category", "role"),
        "valid_from": "datetime",
        "valid_to": "datetime",
        "happened_from": "datetime",
        "happened_to": "datetime",
        "inferred": "boolean",
        "pinned": "boolean",
    },
    "Entity": {**_texts("name"), "aliases": "texts"},
    "Episode": {**_texts("text", "speaker", "role", "session", "agent"), "at": "datetime"},
    "Dream": {**_texts("author"), "made_at": "datetime"},
    "Edit": {
        **_texts("kind", "status", "before", "after", "reason", "author"),
        "made_at": "datetime",
    },
    "Record": _RECORD,
    "Link": _RECORD,
}
"""Each label's properties. An `id` is unique for its label and namespace; times are in UTC."""

EDGES: dict[str, tuple[str, str]] = {
    "SUPERSEDES": ("Fact", "Fact"),
    "EXTENDS": ("Fact", "Fact"),
    "CONTRADICTS": ("Fact", "Fact"),
    "DERIVED_FROM": ("Fact", "Fact"),
    "ABOUT": ("Fact", "Entity"),
    "STATED_IN": ("Fact", "Episode"),
    "MADE": ("Dream", "Edit"),
    "JOINS": ("Link", "Record"),
}
"""The labels that each edge type leads from and to. Edges have no properties."""

LABELS: dict[type[Row], str] = {
    FactRow: "Fact",
    EpisodeRow: "Episode",
    DreamRow: "Dream",
    EditRow: "Edit",
}
"""The kinds of row that are one node each. Entities come from mentions and aliases."""


class Node(NamedTuple):
    label: str
    properties: dict[str, Value]
    """All of the label's, in the order of `NODES`; None where it has no value."""


class Edge(NamedTuple):
    type: str
    source: str
    target: str
    """Both are ids, of the labels that `EDGES` gives."""


def nodes(snapshot: Snapshot) -> Iterator[Node]:
    """Every node, a label at a time."""
    for kind in LABELS:
        for row in snapshot.select(kind, order=("id",)):
            yield node_of(snapshot.namespace, row)
    mentions, aliases = snapshot.select(MentionRow), snapshot.select(AliasRow)
    yield from entities(snapshot.namespace, mentions, aliases, _entity_of(snapshot, aliases))
    records = last_states(snapshot.select(RecordRow))
    yield from (record_node(snapshot.namespace, row) for row in records)


def edges(snapshot: Snapshot) -> Iterator[Edge]:
    """Every edge once, a type at a time. Both its ends are among `nodes`."""
    facts, links = snapshot.select(FactRow), snapshot.select(LinkRow)
    episodes = {episode.id for episode in snapshot.select(EpisodeRow)}
    dreams = {dream.id for dream in snapshot.select(DreamRow)}
    yield from sorted(
        between_facts(facts, links, facts_named(snapshot, facts, links))
        | about(snapshot.select(MentionRow), _entity_of(snapshot, snapshot.select(AliasRow)))
        | {edge for edge in stated_in(snapshot.select(SourceRow)) if edge.target in episodes}
        | {edge for edge in made(snapshot.select(EditRow)) if edge.source in dreams}
        | joins(last_states(snapshot.select(RecordRow)))
    )


def node_of(namespace: str, row: Row) -> Node:
    label = LABELS[type(row)]
    properties: dict[str, Value] = {}
    for name, kind in NODES[label].items():
        value = namespace if name == "namespace" else getattr(row, name)
        if value is not None and kind != "text":
            value = from_micros(int(value)) if kind == "datetime" else bool(value)
        properties[name] = value
    return Node(label, properties)


def last_states(rows: Iterable[RecordRow]) -> list[RecordRow]:
    """A record is one node, which shows its last state. Objects come before links."""
    last = {row.record: row for row in sorted(rows, key=lambda row: row.ends)}
    return sorted(last.values(), key=lambda row: (bool(row.links), row.record))


def record_node(namespace: str, row: RecordRow) -> Node:
    properties: dict[str, Value] = {
        "namespace": namespace,
        "id": row.record,
        "type": row.type,
        "text": text_of(row),
        "fields": [f"{name}={spelled(value)}" for name, value in values_of(row).items()],
        "valid_from": from_micros(row.starts),
        "valid_to": None if row.ends == FOREVER else from_micros(row.ends),
    }
    return Node("Link" if row.links else "Record", properties)


def joins(states: Iterable[RecordRow]) -> set[Edge]:
    return {Edge("JOINS", row.record, end) for row in states for end in row.links.splitlines()}


def entities(
    namespace: str,
    mentions: Iterable[MentionRow],
    aliases: Iterable[AliasRow],
    entity_of: Mapping[str, str],
) -> list[Node]:
    """One node for each entity that a fact mentions or an alias leads to; its id is its name's key.

    Of several spellings the first in code point order stands, and one given with an alias wins.
    """
    spellings: dict[str, set[tuple[int, str]]] = defaultdict(set)
    also: dict[str, list[str]] = defaultdict(list)
    for alias in aliases:
        also[entity_of[alias.key]].append(alias.name)
        if entity_of[alias.key] == alias.entity_key:
            spellings[alias.entity_key].add((0, alias.entity))
    for mention in mentions:
        spellings[entity_of.get(mention.entity, mention.entity)].add((1, mention.name))
    return [
        Node(
            "Entity",
            {
                "namespace": namespace,
                "id": key,
                "name": min(names)[1],
                "aliases": sorted(also[key]),
            },
        )
        for key, names in sorted(spellings.items())
    ]


def facts_named(rows: Rows, facts: Iterable[FactRow], links: Iterable[LinkRow]) -> dict[str, str]:
    """The fact of each claim that ends one of the facts or stands in one of the links."""
    claims = {fact.ended_by for fact in facts if fact.ended_by}
    return first_facts(rows, claims | {end for link in links for end in (link.claim, link.target)})


def between_facts(
    facts: Iterable[FactRow], links: Iterable[LinkRow], fact_of: Mapping[str, str]
) -> set[Edge]:
    """`fact_of` is what `facts_named` gives."""
    found = {
        Edge("SUPERSEDES", fact_of[fact.ended_by], fact.id)
        for fact in facts
        if fact.ended_by and fact.ended_by in fact_of
    }
    found |= {
        Edge(link.kind.upper(), fact_of[link.claim], fact_of[link.target])
        for link in links
        if link.claim in fact_of and link.target in fact_of
    }
    return {edge for edge in found if edge.source != edge.target}


def about(mentions: Iterable[MentionRow], entity_of: Mapping[str, str]) -> set[Edge]:
    return {Edge("ABOUT", m.fact, entity_of.get(m.entity, m.entity)) for m in mentions}


def stated_in(sources: Iterable[SourceRow]) -> set[Edge]:
    return {Edge("STATED_IN", source.fact, source.episode) for source in sources}


def made(edits: Iterable[EditRow]) -> set[Edge]:
    return {Edge("MADE", edit.dream, edit.id) for edit in edits if edit.dream}


def _entity_of(snapshot: Snapshot, aliases: Collection[AliasRow]) -> dict[str, str]:
    return entity_keys(snapshot, {alias.key for alias in aliases})
