"""Which edits are in force, and what they add up to: marks on claims, aliases and redirects.

An edit's status follows from the decisions that name it, and a decision is an edit too, so
reverting a revert needs no rule of its own. What merges add up to is derived afresh from them,
oldest first, so that it is what the log would give had a reverted one never been made.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..events.claims import attribute_key, name_key
from ..events.edits import DECISIONS, DreamRecorded, EditMade, EditStatus
from ..events.times import to_micros
from ..graph.draft import Draft
from ..graph.relations import edit_of, edits_naming, in_force, signature_of, targets_of
from ..graph.rows import AliasRow, ClaimRow, DreamRow, EditRow, RedirectRow, TargetRow
from ..runtime.batches import grouped
from .rules import is_set
from .slots import attribute_redirect

ON_CLAIMS = ("merge_facts", "rewrite", "pin", "forget")
"""The kinds of edit that leave marks."""


def record_dream(draft: Draft, event: DreamRecorded, arrival: int) -> None:
    made_at, now = to_micros(event.made_at), to_micros(event.now or event.made_at)
    draft.add(
        [DreamRow(event.dream, arrival, made_at, event.author, event.covers, now, event.held)]
    )


def record_edit(draft: Draft, event: EditMade, arrival: int) -> None:
    row = EditRow(
        id=event.edit,
        arrival=arrival,
        dream=event.dream,
        kind=event.kind,
        status=_status(event, ()),
        made_at=to_micros(event.made_at),
        author=event.author,
        before=event.before,
        after=event.after,
        reason=event.reason,
        signature=signature_of(event),
        content=event.model_dump_json(exclude_none=True),
    )
    draft.add([row, *(TargetRow(row.id, target) for target in sorted(targets_of(event)))])


def settle(draft: Draft) -> list[EditMade]:
    """Passes decisions down to the edits that they name. Returns the edits that came into force
    or left it."""
    changed = draft.added(EditRow)
    while named := {
        each for row in changed if row.kind in DECISIONS for each in edit_of(row).edits
    }:
        decisions: dict[str, list[EditMade]] = defaultdict(list)
        for decision in in_force(edits_naming(draft, named), *DECISIONS):
            for each in decision.edits:
                decisions[each].append(decision)
        changed = list[EditRow]()
        for row in draft.having(EditRow, "id", named):
            if (status := _status(edit_of(row), decisions[row.id])) != row.status:
                changed.append(row._replace(status=status))
                draft.remove([row])
        draft.add(changed)
    rows = draft.changed(EditRow)
    return [edit_of(row) for row in rows if row.status == "applied"]


def _status(edit: EditMade, decisions: Sequence[EditMade]) -> EditStatus:
    if any(decision.kind == "revert" for decision in decisions):
        return "reverted"
    if decisions:
        return "applied" if decisions[-1].kind == "approve" else "declined"
    return "proposed" if edit.needs_review else "applied"


def marked(draft: Draft, claims: Mapping[str, ClaimRow]) -> dict[str, ClaimRow]:
    """With the wording, pins and forgets in force. `claims` are filed, and not in the draft."""
    known = {
        c.id: c for c in draft.having(ClaimRow, "episode", {c.episode for c in claims.values()})
    }
    known |= claims
    of_episode = grouped(known.values(), lambda claim: claim.episode)
    edits = in_force(edits_naming(draft, known), *ON_CLAIMS)
    others = draft.having(ClaimRow, "id", {c for edit in edits for c in edit.claims} - known.keys())
    live = {claim.id for claim in (*known.values(), *others) if claim.slot}

    wordings: dict[str, str] = {}
    flagged: dict[str, set[str]] = {"pin": set(), "forget": set()}
    for edit in edits:
        if edit.kind in flagged:
            for named in (known[each] for each in edit.claims if each in known):
                flagged[edit.kind].update(with_equals(named, of_episode[named.episode]))
        elif edit.text and live.issuperset(edit.claims):
            wordings |= dict.fromkeys(edit.claims, edit.text)
    return {
        each: claim._replace(
            wording=wordings.get(each),
            pinned=int(each in flagged["pin"]),
            forgotten=int(each in flagged["forget"]),
        )
        for each, claim in claims.items()
    }


def with_equals(claim: ClaimRow, of_episode: Sequence[ClaimRow]) -> Iterable[str]:
    """The claim, and its equals in the episode's other extractions.

    Another extraction may call the attribute something else, so the same subject and value will
    do, unless that attribute belongs to another of this extraction's claims.
    """
    yield claim.id
    alike = [other for other in of_episode if _value(other) == _value(claim)]
    taken = {other.attribute_key for other in alike if other.attempt == claim.attempt}
    for attempt in {other.attempt for other in of_episode} - {claim.attempt}:
        same = [c for c in alike if (c.attempt, c.attribute_key) == (attempt, claim.attribute_key)]
        same += [c for c in of_episode if (c.attempt, c.text) == (attempt, claim.text)]
        renamed = [c for c in alike if c.attempt == attempt and c.attribute_key not in taken]
        yield from (other.id for other in same or renamed)


def _value(claim: ClaimRow) -> tuple[str, str, str]:
    return claim.subject_key, name_key(claim.value), claim.polarity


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
    draft.replace(draft.before.select(AliasRow), aliases.values())
    return {row.key for row in draft.changed(AliasRow)}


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
    draft.replace(stale, fresh)
    return {row.key for row in {*stale} ^ {*fresh}}
