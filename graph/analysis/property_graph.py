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
from ..snapshot import Rows, Snapshot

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
    aliases = snapshot.select(AliasRow)
    entity_of = _entity_of(snapshot, aliases)
    for kind in LABELS:
        for row in snapshot.select(kind, order=("id",)):
            yield node_of(snapshot.namespace, row, entity_of)
    yield from entities(snapshot.namespace, snapshot.select(MentionRow), aliases, entity_of)
    records = last_states(snapshot.select(RecordRow))
    yield from (record_node(snapshot.namespace, row) for row in records)


def edges(snapshot: Snapshot) -> Iterator[Edge]:
    """Every edge once, a type at a time. Both its ends are among `nodes`."""
    facts, links = snapshot.select(FactRow), snapshot.select(LinkRow)
    episodes = {episode.id for episode in snapshot.select(EpisodeRow)}
    dreams = {dream.id for dream in snapshot.select(DreamRow)}
    edits, aliases = snapshot.select(EditRow), snapshot.select(AliasRow)
    entity_of = _entity_of(snapshot, aliases)
    mentioned = about(snapshot.select(MentionRow), entity_of)
    known = {edge.target for edge in mentioned} | set(entity_of.values())
    edit_ids = {edit.id for edit in edits}
    yield from sorted(
        between_facts(facts, links, facts_named(snapshot, facts, links))
        | mentioned
        | {edge for edge in stated_in(snapshot.select(SourceRow)) if edge.target in episodes}
        | {edge for edge in made(edits) if edge.source in dreams}
        | {edge for edge in concerns(snapshot, edits) if edge.target in known}
        | {edge for edge in acts_on(edits) if edge.target in edit_ids}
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


def concerns(rows: Rows, edits: Iterable[EditRow]) -> set[Edge]:
    """A name that no fact mentions and no alias leads to has no node, and so gets no edge."""
    named = {(edit.id, name_key(name)) for edit in edits for name in edit_of(edit).entities}
    entity_of = entity_keys(rows, {key for _, key in named})
    return {Edge("CONCERNS", edit, entity_of[key]) for edit, key in named}


def acts_on(edits: Iterable[EditRow]) -> set[Edge]:
    return {Edge("ACTS_ON", edit.id, other) for edit in edits for other in edit_of(edit).edits}


def _entity_of(snapshot: Snapshot, aliases: Collection[AliasRow]) -> dict[str, str]:
    return entity_keys(snapshot, {alias.key for alias in aliases})
