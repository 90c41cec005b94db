"""How a batch of commits changes the analyst's graph, found from the rows near its own."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from ...events.claims import name_key
from ..analysis import property_graph
from ..analysis.property_graph import Edge, Node
from ..draft import Draft
from ..relations import edits_naming, entity_keys, entity_target, with_aliases
from ..rows import (
    FOREVER,
    AliasRow,
    DoubtedRow,
    DreamRow,
    EditRow,
    FactRow,
    LinkRow,
    MentionRow,
    RecordRow,
    Row,
    SourceRow,
)
from ..snapshot import Snapshot

Entities = Callable[[Collection[str]], Mapping[str, Node]]
"""Fetches those of the entities that are there before the batch, by id."""


class ViewChanges(NamedTuple):
    """To be applied in this order."""

    cut: list[Edge]
    deleted: list[tuple[str, str]]
    """Labels and ids."""
    updated: list[Node]
    created: list[Node]
    joined: list[Edge]


def view_changes(after: Draft, stored_entities: Entities) -> ViewChanges:
    before = after.before
    aliased = {alias.key for alias in after.changed(AliasRow)}
    moved = with_aliases(before, aliased) | with_aliases(after, aliased)
    old_entities, new_entities = _entities(after, moved, stored_entities)
    appeared = new_entities.keys() - old_entities.keys()
    facts, edits = _touched_facts(after, moved), _touched_edits(after, moved | appeared)
    old_edges, new_edges = _edges_of(before, facts, edits), _edges_of(after, facts, edits)
    # An edit may name an entity before it has a node. Joining to no node does nothing.
    old_edges -= {e for e in old_edges if e.type == "CONCERNS" and e.target in appeared}
    records = {row.record for row in after.changed(RecordRow)}
    old_states, new_states = _last_states(before, records), _last_states(after, records)
    old_edges |= property_graph.joins(old_states)
    new_edges |= property_graph.joins(new_states)
    changes = ViewChanges(sorted(old_edges - new_edges), [], [], [], sorted(new_edges - old_edges))
    for label, old, new in (
        *_row_nodes(after, moved),
        *_record_nodes(before.namespace, old_states, new_states),
        ("Entity", old_entities, new_entities),
    ):
        changes.deleted.extend((label, identity) for identity in old if identity not in new)
        for identity, node in new.items():
            if node != old.get(identity):
                (changes.updated if identity in old else changes.created).append(node)
    return changes


_Nodes = tuple[str, Mapping[str, Node], Mapping[str, Node]]
"""A label, and its touched nodes by id, before and after."""


def _by_id(nodes: Collection[Node]) -> dict[str, Node]:
    return {str(node.properties["id"]): node for node in nodes}


def _row_nodes(after: Draft, moved: Collection[str]) -> Iterator[_Nodes]:
    """A fact's node also changes when its subject comes to name another entity."""
    mentioning = {mention.fact for mention in after.having(MentionRow, "entity", moved)}
    standing = mentioning - {fact.id for fact in after.added(FactRow)}
    for kind, label in property_graph.LABELS.items():
        same = after.having(FactRow, "id", standing) if kind is FactRow else []
        old = _nodes_of(after.before, [*after.removed(kind), *same])
        yield label, old, _nodes_of(after, [*after.added(kind), *same])


def _nodes_of(snapshot: Snapshot, rows: list[Row]) -> dict[str, Node]:
    subjects = {name_key(row.subject) for row in rows if isinstance(row, FactRow)}
    entity_of = entity_keys(snapshot, subjects)
    return _by_id([property_graph.node_of(snapshot.namespace, row, entity_of) for row in rows])


def _last_states(rows: Snapshot, records: set[str]) -> list[RecordRow]:
    """Only a deleted record's past is read."""
    if not records:
        return []
    standing = rows.select(RecordRow, ("record", "in", records), ("ends", ">=", FOREVER))
    past = rows.having(RecordRow, "record", records - {row.record for row in standing})
    return property_graph.last_states([*standing, *past])


def _record_nodes(namespace: str, *states: list[RecordRow]) -> Iterator[_Nodes]:
    old, new = ([property_graph.record_node(namespace, row) for row in rows] for rows in states)
    for label in ("Record", "Link"):
        was, now = (_by_id([n for n in nodes if n.label == label]) for nodes in (old, new))
        yield label, was, now


def _touched_facts(after: Draft, moved: Collection[str]) -> set[str]:
    """Those whose own edges may change. `moved` has the names that may change their entity."""
    sources = after.changed(SourceRow)
    claims = {source.claim for source in sources}
    links = after.changed(LinkRow)
    links += after.having(LinkRow, "claim", claims) + after.having(LinkRow, "target", claims)
    sources += after.having(SourceRow, "claim", {link.claim for link in links})
    mentions = after.changed(MentionRow) + after.having(MentionRow, "entity", moved)
    facts = after.changed(FactRow) + after.having(FactRow, "ended_by", claims)
    naming = (*sources, *mentions, *after.changed(DoubtedRow))
    return {fact.id for fact in facts} | {row.fact for row in naming}


def _touched_edits(after: Draft, names: Collection[str]) -> set[str]:
    """`names` has those that may change their entity, or have just got one."""
    dreams = {dream.id for dream in after.changed(DreamRow)}
    edits = after.changed(EditRow) + after.having(EditRow, "dream", dreams)
    edits += edits_naming(after, set(map(entity_target, names)))
    return {edit.id for edit in edits}


def _edges_of(rows: Snapshot, fact_ids: set[str], edit_ids: set[str]) -> set[Edge]:
    """A fact owns the SUPERSEDES edge that ends it and the other edges that leave it."""
    facts, sources = rows.having(FactRow, "id", fact_ids), rows.having(SourceRow, "fact", fact_ids)
    links = rows.having(LinkRow, "claim", {source.claim for source in sources})
    between = property_graph.between_facts(rows, facts, links)
    edits = rows.having(EditRow, "id", edit_ids)
    dreams = {
        dream.id for dream in rows.having(DreamRow, "id", {e.dream for e in edits if e.dream})
    }
    return (
        {edge for edge in between if edge.type == "SUPERSEDES" or edge.source in fact_ids}
        | property_graph.about(rows, rows.having(MentionRow, "fact", fact_ids))
        | property_graph.stated_in(sources)
        | property_graph.doubted_by(rows.having(DoubtedRow, "fact", fact_ids))
        | {
            e
            for e in property_graph.of_edits(rows, edits)
            if e.type != "MADE" or e.source in dreams
        }
    )


def _entities(
    after: Draft, moved: set[str], stored_entities: Entities
) -> tuple[dict[str, Node], dict[str, Node]]:
    """The touched ones by id, before and after."""
    added, removed = after.added(MentionRow), after.removed(MentionRow)
    regrouped = {*entity_keys(after.before, moved).values(), *entity_keys(after, moved).values()}
    mentioned = set(entity_keys(after, {row.entity for row in (*added, *removed)}).values())
    old = dict(stored_entities(regrouped | mentioned)) if regrouped or mentioned else {}
    # Aliases settle an entity's name, whatever its mentions.
    settled = {key for key in old.keys() - regrouped if old[key].properties["aliases"]}
    old = {key: node for key, node in old.items() if key not in settled}
    plain = mentioned - regrouped - settled
    # The stored name stands in for the earlier mentions, which can be very many, while one has it.
    standing = {key: str(old[key].properties["name"]) for key in plain & old.keys()}
    doubtful = {(m.entity, m.name) for m in removed} - {(m.entity, m.name) for m in added}
    lost = {
        key
        for key, name in doubtful & standing.items()
        if not after.select(MentionRow, ("entity", "=", key), ("name", "=", name), limit=1)
    }
    roots = {key for key, root in entity_keys(after, regrouped).items() if key == root}
    keys = with_aliases(after, roots)
    aliases, entity_of = after.having(AliasRow, "key", keys), entity_keys(after, keys)
    unsettled = roots - {entity_of[alias.key] for alias in aliases}
    mentions = [MentionRow("", key, name) for key, name in standing.items() if key not in lost]
    mentions += [mention for mention in added if mention.entity in plain]
    mentions += after.having(MentionRow, "entity", lost | unsettled)
    return old, _by_id(property_graph.entities(after.namespace, mentions, aliases, entity_of))
