"""Tells a caller of claims that probably missed the slot that they were meant for."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import ClaimRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.similarity.names import attribute_stem
from ...projector.rules import is_set
from ..core.checks import shown
from ..core.episodes import CALLER, NewEpisode

STORED = " In memory, "
"""What follows this in a notice quotes earlier writes."""

_MAX_NOTICES = 10
_MAX_NAMED = 3
_NEIGHBOURS = 300
"""How many of the subjects' claims are searched for twins, so that a write stays cheap."""
_as_written = attrgetter("arrival", "number")


def claim_notices(now: Snapshot, episodes: Sequence[NewEpisode]) -> list[str]:
    """An extractor's claims get none: it ends values on the chance that they are there."""
    given = [each.claims for each in episodes if each.claims and each.claims.extractor == CALLER]
    ids = {each.episode for each in given if any(claim.mode != "add" for claim in each.claims)}
    claims = sorted(now.having(ClaimRow, "episode", ids), key=_as_written)
    closers = {fact.ended_by for fact in now.having(FactRow, "ended_by", [c.id for c in claims])}
    idle = [claim for claim in claims if claim.id not in closers]
    ends = [claim for claim in idle if claim.mode == "end"]
    twins = list(_twins(now, list(filter(is_set, idle))))
    notices = [_closed_nothing(now, end) for end in ends[:_MAX_NOTICES]]
    notices += [_beside(*pair) for pair in twins[: _MAX_NOTICES - len(notices)]]
    if more := len(ends) + len(twins) - len(notices):
        notices.append(f"Further claims that closed nothing or opened a similar slot: {more:,}.")
    return notices


def _closed_nothing(now: Snapshot, end: ClaimRow) -> str:
    what = shown(end.value) if end.value else "every value"
    notice = f"The end of {what} in {_slot(end)} closed nothing."
    subjects = with_aliases(now, set(entity_keys(now, [end.subject_key]).values()))
    values = {end.value, end.value.lower(), end.value.title(), end.value.capitalize()}
    same = now.select(ClaimRow, ("subject_key", "in", subjects), ("value", "in", values))
    held = [
        fact
        for fact in now.having(FactRow, "id", [claim.id for claim in same])
        if fact.polarity == end.polarity and (fact.valid_to is None or fact.valid_to > end.start)
    ]
    if any(fact.slot == end.slot for fact in held):
        return (
            f"{notice} The value is there, but an end leaves an event that was over, what was "
            "said later and, if it comes from an assistant or a tool, what a user said."
        )
    attributes = ", ".join(map(shown, sorted({fact.attribute for fact in held})[:_MAX_NAMED]))
    return f"{notice}{STORED}that value is held under {attributes}." if attributes else notice


def _twins(now: Snapshot, sets: Sequence[ClaimRow]) -> Iterator[tuple[ClaimRow, ClaimRow]]:
    """Each claim that opens a slot, with an earlier claim in a slot of nearly the same name."""
    opening = {fact.id for fact in now.having(FactRow, "id", [claim.id for claim in sets])}
    if not (sets := [claim for claim in sets if claim.id in opening]):
        return
    spellings = {each for claim in sets for each in _spellings(claim.subject_key)}
    found = now.select(ClaimRow, ("subject_key", "in", spellings), limit=_NEIGHBOURS + len(sets))
    firsts: dict[str, ClaimRow] = {}
    for claim in sorted({*filter(is_set, found), *sets}, key=_as_written):
        firsts.setdefault(claim.slot, claim)
    firsts.pop("", None)
    # "Timeout" is a twin of "request timeout", and "read timeout" is none of "write timeout".
    by_name: dict[tuple[str, ...], ClaimRow] = {}
    by_tail: dict[tuple[str, ...], ClaimRow] = {}
    for claim in firsts.values():
        subject, stem = _spellings(claim.subject_key)[0], attribute_stem(claim.attribute_key)
        tails = [(subject, *stem.split(" ")[start:]) for start in range(stem.count(" ") + 1)]
        for twin in (*map(by_name.get, tails), by_tail.get(tails[0])):
            if twin and twin.arrival < claim.arrival and claim.id in opening:
                yield claim, twin
                break
        by_name.setdefault(tails[0], claim)
        for tail in tails:
            by_tail.setdefault(tail, claim)


def _spellings(key: str) -> list[str]:
    """With each way to join its words. The first is the same for all of them."""
    words = re.split(r"[-_ ]", key)
    return [*(joint.join(words) for joint in ("", " ", "-", "_")), key]


def _beside(claim: ClaimRow, twin: ClaimRow) -> str:
    return (
        f"{_slot(claim)} is a new slot and replaces nothing. If you meant the similar one, use "
        f"its names.{STORED}the similar slot is {_slot(twin)}."
    )


def _slot(claim: ClaimRow) -> str:
    return f"({shown(claim.subject)}, {shown(claim.attribute)})"
