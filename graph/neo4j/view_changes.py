"""How a batch of commits changes the analyst's graph, found from the rows near its own."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from ...events.claims import name_key
from ..analysis import property_graph
from ..analysis.property_graph import Edge, Node
from ..draft import Batch
from ..relations import edits_naming, entity_keys, entity_target, with_aliases
from ..rows import (
    FOREVER,
    AliasRow,
    DreamRow,
    EditRow,
    FactRow,
    LinkRow,
    MentionRow,
    R,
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


def view_changes(batch: Batch, stored_entities: Entities) -> ViewChanges:
    before, after = batch.before, batch.after
    aliased = {alias.key for alias in _changed(batch, AliasRow)}
    moved = with_aliases(before, aliased) | with_aliases(after, aliased)
    old_entities, new_entities = _entities(batch, moved, stored_entities)
    appeared = new_entities.keys() - old_entities.keys()
    facts, edits = _touched_facts(batch, moved), _touched_edits(batch, moved | appeared)
    old_edges, new_edges = _edges_of(before, facts, edits), _edges_of(after, facts, edits)
    # An edit may name an entity before it has a node. Joining to no node does nothing.
    old_edges -= {e for e in old_edges if e.type == "CONCERNS" and e.target in appeared}
    records = {row.record for row in _changed(batch, RecordRow)}
    old_states, new_states = _last_states(before, records), _last_states(after, records)
    old_edges |= property_graph.joins(old_states)
    new_edges |= property_graph.joins(new_states)
    changes = ViewChanges(sorted(old_edges - new_edges), [], [], [], sorted(new_edges - old_edges))
    for label, old, new in (
        *_row_nodes(batch, moved),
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


def _changed(batch: Batch, kind: type[R]) -> list[R]:
    return [*batch.removed(kind), *batch.added(kind)]


def _row_nodes(batch: Batch, moved: Collection[str]) -> Iterator[_Nodes]:
    """A fact's node also changes when its subject comes to name another entity."""
    mentioning = {mention.fact for mention in batch.after.having(MentionRow, "entity", moved)}
    standing = mentioning - {fact.id for fact in batch.added(FactRow)}
    for kind, label in property_graph.LABELS.items():
        same = batch.after.having(FactRow, "id", standing) if kind is FactRow else []
        old = _nodes_of(batch.before, [*batch.removed(kind), *same])
        yield label, old, _nodes_of(batch.after, [*batch.added(kind), *same])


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


def _touched_facts(batch: Batch, moved: Collection[str]) -> set[str]:
    """Those whose own edges may change. `moved` has the names that may change their entity."""
    after, sources = batch.after, _changed(batch, SourceRow)
    claims = {source.claim for source in sources}
    links = _changed(batch, LinkRow)
    links += after.having(LinkRow, "claim", claims) + after.having(LinkRow, "target", claims)
    sources += after.having(SourceRow, "claim", {link.claim for link in links})
    mentions = _changed(batch, MentionRow) + after.having(MentionRow, "entity", moved)
    facts = _changed(batch, FactRow) + after.having(FactRow, "ended_by", claims)
    return {fact.id for fact in facts} | {row.fact for row in (*sources, *mentions)}


def _touched_edits(batch: Batch, names: Collection[str]) -> set[str]:
    """`names` has those that may change their entity, or have just got one."""
    dreams = {dream.id for dream in _changed(batch, DreamRow)}
    edits = _changed(batch, EditRow) + batch.after.having(EditRow, "dream", dreams)
    edits += edits_naming(batch.after, set(map(entity_target, names)))
    return {edit.id for edit in edits}


def _edges_of(rows: Snapshot, fact_ids: set[str], edit_ids: set[str]) -> set[Edge]:
    """A fact owns the SUPERSEDES edge that ends it and the other edges that leave it."""
    facts = rows.having(FactRow, "id", fact_ids)
    sources = rows.having(SourceRow, "fact", fact_ids)
    mentions = rows.having(MentionRow, "fact", fact_ids)
    links = rows.having(LinkRow, "claim", {source.claim for source in sources})
    fact_of = property_graph.facts_named(rows, facts, links)
    own_links = [link for link in links if fact_of[link.claim] in fact_ids]
    edits = rows.having(EditRow, "id", edit_ids)
    made = property_graph.made(edits)
    dreams = {dream.id for dream in rows.having(DreamRow, "id", {edge.source for edge in made})}
    return (
        property_graph.between_facts(facts, own_links, fact_of)
        | property_graph.about(
            mentions, entity_keys(rows, {mention.entity for mention in mentions})
        )
        | property_graph.stated_in(sources)
        | {edge for edge in made if edge.source in dreams}
        | property_graph.concerns(rows, edits)
        | property_graph.acts_on(edits)
    )


def _entities(
    batch: Batch, moved: set[str], stored_entities: Entities
) -> tuple[dict[str, Node], dict[str, Node]]:
    """The touched ones by id, before and after."""
    after = batch.after
    added, removed = batch.added(MentionRow), batch.removed(MentionRow)
    regrouped = {*entity_keys(batch.before, moved).values(), *entity_keys(after, moved).values()}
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
