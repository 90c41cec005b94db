"""From one row to another: a name to its entity, a claim to its fact, and anything to the edits
that name it."""

import hashlib
from collections.abc import Collection, Iterable
from operator import attrgetter

from ..events.claims import name_key
from ..events.commits import canonical_json
from ..events.edits import Edit, EditMade
from .rows import AliasRow, EditRow, SourceRow, TargetRow
from .snapshot import Snapshot


def paths_to_entities(rows: Snapshot, keys: Collection[str]) -> dict[str, list[str]]:
    """For each key: itself, the key of which it is an alias, and so on up to its entity.

    Aliases form trees of name keys, each with its entity at the root.
    """
    paths = {key: [key] for key in keys}
    climbing = list(paths.values())
    while climbing:
        found = rows.having(AliasRow, "key", {path[-1] for path in climbing})
        parents = {alias.key: alias.entity_key for alias in found}
        climbing = [path for path in climbing if path[-1] in parents]
        for path in climbing:
            path.append(parents[path[-1]])
    return paths


def entity_keys(rows: Snapshot, keys: Collection[str]) -> dict[str, str]:
    return {key: path[-1] for key, path in paths_to_entities(rows, keys).items()}


def with_aliases(rows: Snapshot, keys: Collection[str]) -> set[str]:
    """The keys and all that lead to them."""
    found, newest = set(keys), set(keys)
    while newest:
        newest = {alias.key for alias in rows.having(AliasRow, "entity_key", newest)} - found
        found |= newest
    return found


def all_names(rows: Snapshot, keys: Collection[str]) -> set[str]:
    """The keys of every name of these names' entities."""
    return with_aliases(rows, set(entity_keys(rows, keys).values()))


def first_sources(rows: Snapshot, claims: Collection[str]) -> dict[str, SourceRow]:
    """Each claim as a source of its fact. A value that was interrupted has later facts too."""
    sources = rows.having(SourceRow, "claim", claims)
    latest_first = sorted(sources, key=lambda s: (len(s.fact), s.fact), reverse=True)
    return {source.claim: source for source in latest_first}


def first_facts(rows: Snapshot, claims: Collection[str]) -> dict[str, str]:
    return {claim: source.fact for claim, source in first_sources(rows, claims).items()}


def edit_of(row: EditRow) -> EditMade:
    return EditMade.model_validate_json(row.content)


def entity_target(name: str) -> str:
    return f"entity:{name_key(name)}"


def episode_target(episode: str) -> str:
    return f"episode:{episode}"


def targets_of(edit: Edit) -> set[str]:
    extracted_again = edit.episodes if edit.kind == "reprocess" else ()
    entities = map(entity_target, edit.entities)
    return {*edit.claims, *edit.edits, *map(episode_target, extracted_again), *entities}


def signature_of(edit: Edit) -> str:
    """The same for the same change to the same things, however it is worded or turned round."""
    derived = edit.derived and name_key(edit.derived.attribute)
    named = [edit.kind, sorted(edit.claims), sorted(map(name_key, edit.names)), derived]
    named += sorted(edit.doubted_by or ())
    return hashlib.sha256(canonical_json(named)).hexdigest()[:24]


def edits_naming(rows: Snapshot, targets: Collection[str]) -> list[EditRow]:
    """Oldest first."""
    ids = {row.edit for row in rows.having(TargetRow, "target", targets)}
    return sorted(rows.having(EditRow, "id", ids), key=attrgetter("arrival"))


def in_force(rows: Iterable[EditRow], *kinds: str) -> list[EditMade]:
    """Those that are applied and of one of the kinds, oldest first."""
    applied = (row for row in rows if row.status == "applied" and row.kind in kinds)
    return [edit_of(row) for row in sorted(applied, key=attrgetter("arrival"))]
