"""The graph that analysts see: labels, properties and edges, and how rows give them.

Only what is believed at one position is in it. Ended and superseded facts are still believed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

from ...events.claims import name_key
from ...events.records import spelled
from ...events.times import from_micros
from ..records import text_of, values_of
from ..relations import edit_of, entity_keys, first_facts
from ..rows import (
    FOREVER,
    AliasRow,
    DoubtedRow,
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
from ..snapshot import Snapshot

PropertyType = Literal["text", "texts", "boolean", "number", "datetime"]
Value = str | list[str] | bool | float | datetime | None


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
        **_texts("text", "subject", "subject_id", "attribute", "value"),
        **_texts("polarity", "category", "role"),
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
        "confidence": "number",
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
    "DOUBTED_BY": ("Fact", "Episode"),
    "MADE": ("Dream", "Edit"),
    "CONCERNS": ("Edit", "Entity"),
    "ACTS_ON": ("Edit", "Edit"),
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
    entity_of = entities_of_aliases(snapshot)
    for kind in LABELS:
        for row in snapshot.select(kind, order=("id",)):
            yield node_of(snapshot.namespace, row, entity_of)
    yield from gathered_nodes(snapshot)


def gathered_nodes(snapshot: Snapshot) -> Iterator[Node]:
    """Those that come of several rows: entities and records."""
    mentions, aliases = snapshot.select(MentionRow), snapshot.select(AliasRow)
    yield from entities(snapshot.namespace, mentions, aliases, entities_of_aliases(snapshot))
    for row in last_states(snapshot.select(RecordRow)):
        yield record_node(snapshot.namespace, row)


def edges(snapshot: Snapshot) -> list[Edge]:
    """Every edge once, a type at a time. Both its ends are among `nodes`."""
    named = named_edges(snapshot)
    ids = {
        LABELS[k]: {row.id for row in snapshot.select(k)} for k in (EpisodeRow, DreamRow, EditRow)
    }
    ids["Entity"] = {edge.target for edge in named if edge.type == "ABOUT"}
    ids["Entity"].update(entities_of_aliases(snapshot).values())

    def has_node(label: str, identity: str) -> bool:
        return label not in ids or identity in ids[label]

    return sorted(edge for edge in named if all(map(has_node, EDGES[edge.type], edge[1:])))


def named_edges(snapshot: Snapshot) -> set[Edge]:
    """All that the rows name, whether or not both their ends have a node."""
    return (
        between_facts(snapshot, snapshot.select(FactRow), snapshot.select(LinkRow))
        | about(snapshot, snapshot.select(MentionRow))
        | stated_in(snapshot.select(SourceRow))
        | doubted_by(snapshot.select(DoubtedRow))
        | of_edits(snapshot, snapshot.select(EditRow))
        | joins(last_states(snapshot.select(RecordRow)))
    )


def node_of(namespace: str, row: Row, entity_of: Mapping[str, str]) -> Node:
    """`entity_of` has the entity of a fact's subject, if that is an alias."""
    label = LABELS[type(row)]
    derived: dict[str, Any] = {"namespace": namespace}
    if isinstance(row, FactRow):
        key = name_key(row.subject)
        derived["subject_id"] = entity_of.get(key, key)
    elif isinstance(row, EditRow):
        derived["confidence"] = edit_of(row).confidence
    properties: dict[str, Value] = {}
    for name, kind in NODES[label].items():
        value = derived[name] if name in derived else getattr(row, name)
        if value is not None and kind in ("boolean", "datetime"):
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


def between_facts(
    rows: Snapshot, facts: Collection[FactRow], links: Collection[LinkRow]
) -> set[Edge]:
    claims = {fact.ended_by for fact in facts if fact.ended_by}
    fact_of = first_facts(rows, claims.union(*((link.claim, link.target) for link in links)))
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


def about(rows: Snapshot, mentions: Collection[MentionRow]) -> set[Edge]:
    entity_of = entity_keys(rows, {mention.entity for mention in mentions})
    return {Edge("ABOUT", mention.fact, entity_of[mention.entity]) for mention in mentions}


def stated_in(sources: Iterable[SourceRow]) -> set[Edge]:
    return {Edge("STATED_IN", source.fact, source.episode) for source in sources}


def doubted_by(doubts: Iterable[DoubtedRow]) -> set[Edge]:
    return {Edge("DOUBTED_BY", doubt.fact, doubt.episode) for doubt in doubts}


def of_edits(rows: Snapshot, edits: Iterable[EditRow]) -> set[Edge]:
    made = list(map(edit_of, edits))
    named = {(edit.edit, name_key(name)) for edit in made for name in edit.entities}
    entity_of = entity_keys(rows, {key for _, key in named})
    return (
        {Edge("MADE", edit.dream, edit.edit) for edit in made if edit.dream}
        | {Edge("CONCERNS", edit, entity_of[key]) for edit, key in named}
        | {Edge("ACTS_ON", edit.edit, other) for edit in made for other in edit.edits}
    )


def entities_of_aliases(snapshot: Snapshot) -> dict[str, str]:
    return entity_keys(snapshot, {alias.key for alias in snapshot.select(AliasRow)})
