"""The wording, pins and forgets that the edits in force put on claims."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..events.claims import name_key
from ..graph.edits import edits_naming, in_force
from ..graph.rows import ClaimRow
from .draft import Draft

ON_CLAIMS = ("merge_facts", "rewrite", "pin", "forget")
"""The kinds of edit that leave marks."""


def marked(draft: Draft, claims: Mapping[str, ClaimRow]) -> dict[str, ClaimRow]:
    """`claims` are filed, and not in the draft."""
    known = {
        c.id: c for c in draft.having(ClaimRow, "episode", {c.episode for c in claims.values()})
    }
    known |= claims
    of_episode: dict[str, list[ClaimRow]] = defaultdict(list)
    for claim in known.values():
        of_episode[claim.episode].append(claim)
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
