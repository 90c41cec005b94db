"""Edits of each kind, from the facts that they change, and their way into the log."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal

from ...events.api_keys import acting_key
from ...events.claims import Claim
from ...events.edits import Edit, EditKind, EditMade, EditStatus
from ...events.times import from_micros
from ...events.types import EpisodeRetracted
from ...graph.rows import ClaimRow, EditRow, FactRow, SourceRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..core.checks import MAX_CLAIM_CHARS, check_text

DREAM = "dream"
ERASURE = "erasure"
OWN_AUTHORS = (DREAM, ERASURE)
"""A dream may take back its own edits, and erasure reads them as drawn from what was said."""
NO_REASON = "Asked for."
_MARKED = {"pin": "pinned", "forget": "forgotten", "confirm": "still holds", "close": "closed"}
OUTCOMES: dict[str, EditStatus] = {
    "approve": "applied",
    "decline": "declined",
    "revert": "reverted",
}
"""The status that each decision gives."""

_NAMED = 3


def author_of(given: str | None = None) -> str:
    """The name that a caller gave, or else that of their key."""
    if given is None:
        key = acting_key() or "operator"
        return f"key:{key}" if key.casefold() in OWN_AUTHORS else key
    if check_text(given, "author").strip().casefold() in OWN_AUTHORS:
        raise InvalidInput(
            f"author: {given!r} is kept for Hitherto's own edits. Give another name."
        )
    return given


def new_id() -> str:
    return secrets.token_hex(8)


def reason_of(given: str | None) -> str:
    return check_text(given, "reason", MAX_CLAIM_CHARS) if given else NO_REASON


def on_facts(
    kind: EditKind,
    facts: Sequence[FactRow],
    reason: str,
    confidence: float = 1.0,
    *,
    text: str | None = None,
    derived: Claim | None = None,
) -> Edit:
    """Merged facts take the words of the earliest of them, unless there is a `text`."""
    earliest = min(facts, key=lambda fact: fact.valid_from)
    return Edit(
        kind=kind,
        before=" | ".join(fact.text for fact in facts),
        after=derived.text if derived else text or earliest.text,
        reason=reason,
        confidence=confidence,
        claims=tuple(fact.claim for fact in facts),
        entities=tuple(dict.fromkeys(name for f in facts for name in f.entities.splitlines())),
        text=text,
        derived=derived,
    )


def on_claims(
    kind: EditKind,
    fact: FactRow,
    claims: tuple[str, ...],
    reason: str,
    doubted_by: Sequence[str] = (),
    at: int | None = None,
) -> Edit:
    """It names every claim of the fact, and so outlasts the retraction of some."""
    end = None if at is None else from_micros(at)
    return Edit(
        kind=kind,
        before=fact.text,
        after=marked_as(kind, end),
        reason=reason,
        claims=claims,
        episodes=tuple(doubted_by),
        entities=tuple(fact.entities.splitlines()),
        doubted_by=tuple(doubted_by) or None,
        at=end,
    )


def marked_as(kind: EditKind, at: datetime | None) -> str:
    return _MARKED[kind] if at is None else f"{_MARKED[kind]} as of {at:%Y-%m-%d %H:%M} UTC"


def claims_of(now: Snapshot, facts: Sequence[FactRow]) -> dict[str, tuple[str, ...]]:
    claims: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for source in sorted(now.having(SourceRow, "fact", {fact.id for fact in facts})):
        claims[source.fact] += (source.claim,)
    return claims


def on_names(kind: EditKind, name: str, into: str, reason: str, confidence: float = 1.0) -> Edit:
    return Edit(
        kind=kind,
        before=f"{name} | {into}",
        after=into,
        reason=reason,
        confidence=confidence,
        names=(name, into),
        entities=(name, into) if kind == "merge_entities" else (),
    )


def as_events(
    rows: Snapshot,
    edits: Sequence[Edit],
    now: int,
    author: str,
    dream: str | None = None,
    needs_review: Callable[[Edit], bool] = lambda edit: False,
) -> list[EditMade]:
    claims = rows.having(ClaimRow, "id", {claim for edit in edits for claim in edit.claims})
    episodes = {claim.id: claim.episode for claim in claims}

    def drawn_on(edit: Edit) -> tuple[str, ...]:
        stated_in = (episodes[claim] for claim in edit.claims if claim in episodes)
        return tuple(dict.fromkeys((*edit.episodes, *stated_in)))

    return [
        EditMade(
            **vars(edit.model_copy(update={"episodes": drawn_on(edit)})),
            edit=new_id(),
            dream=dream,
            made_at=from_micros(now),
            author=author,
            needs_review=needs_review(edit),
        )
        for edit in edits
    ]


def decision(
    kind: Literal["approve", "decline", "revert"],
    rows: Sequence[EditRow],
    reason: str | None,
) -> list[Edit]:
    """One edit, or none if there are no edits to decide on. It repeats none of their words."""
    ids, why = tuple(row.id for row in rows), reason_of(reason)
    edit = Edit(kind=kind, before=first_few(ids, ", "), after=OUTCOMES[kind], reason=why, edits=ids)
    return [edit] if rows else []


def first_few(names: Sequence[str], between: str) -> str:
    more = [f"and {len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
    return between.join([*names[:_NAMED], *more])


def bears_on_edits(event: object) -> bool:
    """New claims do not: an edit does the same whether they land before it or after."""
    return isinstance(event, EditMade | EpisodeRetracted)
