"""What the merges in force add up to. It is derived afresh from them, oldest first, so that it is
what the log would give had a reverted one never been made."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from ..events.claims import name_key
from ..events.edits import EditMade
from ..graph.edits import in_force
from ..graph.rows import AliasRow, ClaimRow, EditRow, RedirectRow
from .draft import Draft
from .routing import attribute_key, attribute_redirect
from .rules import is_set


def _merges(draft: Draft, kind: str) -> list[EditMade]:
    return in_force(draft.having(EditRow, "kind", [kind]), kind)


def rederive_aliases(draft: Draft) -> set[str]:
    """Returns the keys whose alias changed."""
    aliases: dict[str, AliasRow] = {}
    parents: dict[str, str] = {}
    for edit in _merges(draft, "merge_entities"):
        name, into = edit.names
        key = name_key(name)
        while key in aliases:
            key, name = aliases[key].entity_key, aliases[key].entity
        if root_of(parents, name_key(into)) != key:
            aliases[key] = AliasRow(key, name, name_key(into), into)
            parents[key] = name_key(into)
    draft.remove(draft.before.select(AliasRow))
    draft.add(aliases.values())
    return {row.key for row in (*draft.added(AliasRow), *draft.removed(AliasRow))}


def rederive_attributes(draft: Draft) -> set[str]:
    """Returns the keys of the attributes whose claims move."""
    pairs = [tuple(map(attribute_key, edit.names)) for edit in _merges(draft, "merge_attributes")]
    fresh = [RedirectRow(attribute_redirect(key), root, "") for key, root in _joined(pairs).items()]
    changed = _replace(draft, draft.before.select(RedirectRow, ("slot", "=", "")), fresh)
    return {key.removeprefix(attribute_redirect("")) for key in changed}


def rederive_lanes(
    draft: Draft, lanes: Collection[str], edits: Sequence[EditMade], claims: Mapping[str, ClaimRow]
) -> set[str]:
    """`edits` are all the merges on `lanes`, and `claims` their live claims, filed by name alone.
    Returns the lanes that move."""
    pairs: list[tuple[str, ...]] = []
    for edit in edits:
        named = [claims[each] for each in edit.claims if each in claims]
        if len(named) == len(edit.claims):
            pairs += [(c.own_lane, named[0].own_lane) for c in named if can_merge(c, named[0])]
    slots = {claim.own_lane: claim.slot for claim in claims.values()}
    fresh = [RedirectRow(lane, root, slots[root]) for lane, root in _joined(pairs).items()]
    return _replace(draft, draft.having(RedirectRow, "key", lanes), fresh)


def can_merge(claim: ClaimRow, other: ClaimRow) -> bool:
    """A `set` value cannot leave its slot: the value before it would be current again."""
    alike = claim.polarity == other.polarity and is_set(claim) == is_set(other)
    return alike and (claim.slot == other.slot or not is_set(claim))


def _joined(pairs: Iterable[tuple[str, ...]]) -> dict[str, str]:
    """For each key that has merged into another, the key that its group goes by."""
    parents: dict[str, str] = {}
    for key, into in pairs:
        if (root := root_of(parents, key)) != (target := root_of(parents, into)):
            parents[root] = target
    return {key: root_of(parents, key) for key in parents}


def root_of(parents: Mapping[str, str], key: str) -> str:
    while key in parents:
        key = parents[key]
    return key


def _replace(draft: Draft, stale: Sequence[RedirectRow], fresh: Sequence[RedirectRow]) -> set[str]:
    draft.remove(stale)
    draft.add(fresh)
    return {row.key for row in {*stale} ^ {*fresh}}
