"""Aliases form trees of name keys, each with its entity at the root."""

from collections.abc import Collection

from .rows import AliasRow
from .snapshot import Rows


def paths_to_entities(rows: Rows, keys: Collection[str]) -> dict[str, list[str]]:
    """For each key: itself, the key of which it is an alias, and so on up to its entity."""
    paths = {key: [key] for key in keys}
    climbing = list(paths.values())
    while climbing:
        found = rows.having(AliasRow, "key", {path[-1] for path in climbing})
        parents = {alias.key: alias.entity_key for alias in found}
        climbing = [path for path in climbing if path[-1] in parents]
        for path in climbing:
            path.append(parents[path[-1]])
    return paths


def entity_keys(rows: Rows, keys: Collection[str]) -> dict[str, str]:
    return {key: path[-1] for key, path in paths_to_entities(rows, keys).items()}


def with_aliases(rows: Rows, keys: Collection[str]) -> set[str]:
    """The keys and all that lead to them."""
    found, newest = set(keys), set(keys)
    while newest:
        newest = {alias.key for alias in rows.having(AliasRow, "entity_key", newest)} - found
        found |= newest
    return found
