"""Tells a caller of claims that closed nothing, and of the facts that they may have meant."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ...events.claims import name_key
from ...graph.relations import all_names, paths_to_entities
from ...graph.rows import FOREVER, ClaimRow, FactRow, SourceRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...language.similarity import slots
from ...projector.rules import FIRST_HAND, closes, is_closing, is_first_hand, is_set, when_said
from ...runtime.batches import grouped
from ..core.checks import shown
from ..core.episodes import CALLER, NewEpisode

STORED = " In memory, "
"""What follows this in a notice quotes earlier writes."""
UNREPLACED = " replaces nothing."
OUTRANKED = " keeps what a user said, which an assistant or a tool does not close."
"""The notices with these words say no more than `similar` and `contested` do."""

_MAX_NOTICES = 10
_MAX_NAMED = 3
_NEIGHBOURS = 300
"""How many of the subjects' claims are searched, so that a write stays cheap."""
_MAX_NEW_SUBJECTS = 5
_LAST_VALUES = 50
_as_written = attrgetter("arrival", "number")


class Advice(NamedTuple):
    notices: list[str]
    similar: list[FactRow]
    contested: list[FactRow]


def advise_on(now: Snapshot, episodes: Sequence[NewEpisode]) -> Advice:
    """An extractor's claims get none: it ends values on the chance that they are there."""
    given = [each.claims for each in episodes if each.claims and each.claims.extractor == CALLER]
    ids = {
        each.episode
        for each in given
        if any(claim.mode != "add" or claim.polarity == "negative" for claim in each.claims)
    }
    found = now.having(ClaimRow, "episode", ids)
    closers = {fact.ended_by for fact in now.having(FactRow, "ended_by", [c.id for c in found])}
    claims = sorted((c for c in found if c.slot and not is_closing(c)), key=_as_written)
    contested = _contested(now, [claim for claim in claims if not is_first_hand(claim)])
    settled = {claim.slot for claim in found if is_closing(claim)}
    idle = [c for c in claims if not (c.id in closers or c in contested or c.slot in settled)]
    ends = [claim for claim in idle if claim.mode == "end"]
    opening = {fact.id for fact in now.having(FactRow, "id", [c.id for c in idle if is_set(c)])}
    sets = [claim for claim in idle if claim.id in opening]
    speakers = {each.recorded.episode: each.recorded.speaker for each in episodes}
    similar = _similar(now, [*ends, *sets], speakers)
    for end in ends[:_MAX_NOTICES]:
        similar[end] = _holders(now, end) or similar.get(end, [])

    missed = [*contested, *ends, *(claim for claim in sets if claim in similar)]
    notices = [
        _outranked(claim) if claim in contested else _missed(claim, similar.get(claim, []))
        for claim in missed[:_MAX_NOTICES]
    ]
    if more := len(missed) - len(notices):
        notices.append(f"Further claims that closed nothing or opened a similar slot: {more:,}.")
    beside = (fact for claim in missed[:_MAX_NOTICES] for fact in similar.get(claim, ()))
    rivals = (fact for facts in contested.values() for fact in facts)
    return Advice(notices, list(dict.fromkeys(beside)), list(dict.fromkeys(rivals)))


def _stands(fact: FactRow, claim: ClaimRow) -> bool:
    """Whether the fact holds when the claim has been both said and begun."""
    moment = max(claim.start, claim.said)
    return fact.valid_from <= moment and (fact.valid_to is None or moment < fact.valid_to)


def _facts_in(
    now: Snapshot, claims: Collection[ClaimRow], *where: Condition
) -> dict[str, list[FactRow]]:
    """By slot, the latest first: its last one-at-a-time values, and the values of these claims."""
    lanes = {lane for claim in claims for lane in (claim.slot, claim.value_lane)}
    most = len(lanes) + _LAST_VALUES
    facts = now.select(FactRow, ("lane", "in", lanes), *where, limit=most) if lanes else []
    if len(facts) == most:  # A long timeline is not read whole.
        last = partial(now.select, order=("valid_from",), descending=True, limit=_LAST_VALUES)
        facts = [fact for lane in lanes for fact in last(FactRow, ("lane", "=", lane), *where)]
    latest_first = sorted(facts, key=lambda fact: (-fact.valid_from, fact.id))
    return grouped(latest_first, lambda fact: fact.slot)


def _contested(now: Snapshot, claims: Sequence[ClaimRow]) -> dict[ClaimRow, list[FactRow]]:
    """What each claim would have closed or interrupted, had a user made it."""
    wholly = {claim.slot for claim in claims if claim.mode == "end" and not claim.value}
    added = now.having(ClaimRow, "slot", wholly)
    of_slot = _facts_in(now, [*claims, *added], ("role", "in", FIRST_HAND))
    pairs = [(c, f) for c in claims for f in of_slot[c.slot] if _stands(f, c)]
    sources = now.having(SourceRow, "fact", {fact.id for _, fact in pairs})
    stated = {claim.id: claim for claim in now.having(ClaimRow, "id", {s.claim for s in sources})}
    of_fact = grouped(sources, lambda source: source.fact)
    contested: dict[ClaimRow, list[FactRow]] = {}
    for claim, fact in pairs:
        own = [stated[each.claim] for each in of_fact[fact.id] if each.claim in stated]
        if not own or when_said(last := max(own, key=when_said)) > when_said(claim):
            continue
        agrees = (claim.value_lane, claim.polarity) == (last.value_lane, last.polarity)
        # A value with an end is at odds with the user's for as long as it lasts.
        lasting = claim._replace(end=None) if (claim.end or FOREVER) > claim.said else claim
        if closes(lasting, last) and (claim.mode == "end" or not agrees):
            contested.setdefault(claim, []).append(fact)
    return contested


def _holders(now: Snapshot, end: ClaimRow) -> list[FactRow]:
    """The subject's facts that have the value, under any attribute."""
    values = {end.value, end.value.lower(), end.value.title(), end.value.capitalize()}
    subjects = all_names(now, [end.subject_key])
    same = now.select(ClaimRow, ("subject_key", "in", subjects), ("value", "in", values))
    return [
        fact
        for fact in now.having(FactRow, "id", [claim.id for claim in same])
        if fact.polarity == end.polarity and (fact.valid_to is None or fact.valid_to > end.start)
    ][:_MAX_NAMED]


def _similar(
    now: Snapshot, claims: Sequence[ClaimRow], speakers: dict[str, str | None]
) -> dict[ClaimRow, list[FactRow]]:
    """For each claim, the earlier facts that hold in its slot or in one of nearly its name."""
    if not claims:
        return {}
    found, names = _neighbours(now, claims, speakers)
    earlier = [c for c in found if c.slot and c.mode != "end" and c.happened_to is None]
    by_name: dict[tuple[str, str], list[ClaimRow]] = defaultdict(list)
    by_ending: dict[tuple[str, str], list[ClaimRow]] = defaultdict(list)
    for other in sorted(earlier, key=_as_written, reverse=True):
        subject, endings = _joined(other.subject_key), slots.attribute_endings(other.attribute)
        by_name[subject, endings[0]].append(other)
        for ending in endings[1:]:
            by_ending[subject, ending].append(other)

    def twins_of(claim: ClaimRow) -> Iterable[ClaimRow]:
        endings = slots.attribute_endings(claim.attribute)
        for subject in sorted(names[claim.subject_key]):
            yield from by_name.get((subject, endings[0]), ())
            yield from by_ending.get((subject, endings[0]), ())
            for ending in endings[1:]:
                yield from by_name.get((subject, ending), ())

    twins = {c: [t for t in twins_of(c) if t.arrival < c.arrival] for c in claims}
    of_slot = _facts_in(now, {twin for each in twins.values() for twin in each})
    similar = {
        claim: [
            fact
            for slot in dict.fromkeys(twin.slot for twin in twins[claim])
            for fact in of_slot[slot]
            if _stands(fact, claim) and fact.polarity == "positive"
            # In its own slot, a `set` can have missed only other values that were added.
            if not (is_set(claim) and fact.lane in (claim.slot, claim.value_lane))
        ][:_MAX_NAMED]
        for claim in claims
    }
    return {claim: facts for claim, facts in similar.items() if facts}


def _neighbours(
    now: Snapshot, claims: Sequence[ClaimRow], speakers: dict[str, str | None]
) -> tuple[list[ClaimRow], dict[str, set[str]]]:
    """Claims about the same subjects, and for each subject the names that may be its own."""
    keys = {claim.subject_key: {claim.subject_key} for claim in claims}
    for claim in claims:
        me = {"user", name_key(speakers[claim.episode] or "user")}
        keys[claim.subject_key] |= me if claim.subject_key in me else set()
    for key, path in paths_to_entities(now, keys).items():
        keys[key].update(path)

    def about(*where: Condition) -> list[ClaimRow]:
        return now.select(ClaimRow, *where, limit=_NEIGHBOURS + len(claims))

    spelt = {each for own in keys.values() for key in own for each in slots.subject_spellings(key)}
    found = about(("subject_key", "in", spelt))
    names = {key: set(map(_joined, own)) for key, own in keys.items()}
    # Two names in use, such as "api" and "api gateway", are two things. A new one may be a slip.
    start = min(claim.arrival for claim in claims)
    known = {_joined(claim.subject_key) for claim in found if claim.arrival < start}
    for key in [key for key in keys if known.isdisjoint(names[key])][:_MAX_NEW_SUBJECTS]:
        # The range holds the name before a space or a hyphen.
        longer = about(("subject_key", ">", key), ("subject_key", "<", f"{key}."))
        for other in (*longer, *about(("subject_key", "in", slots.shorter_names(key)))):
            pair = key, other.subject_key
            if slots.is_longer_name(*pair) or slots.is_longer_name(*pair[::-1]):
                names[key].add(_joined(other.subject_key))
                found.append(other)
    return found, names


def _joined(key: str) -> str:
    return "".join(slots.subject_words(key))


def _outranked(claim: ClaimRow) -> str:
    return f"{_slot(claim)}{OUTRANKED}"


def _missed(claim: ClaimRow, similar: Sequence[FactRow]) -> str:
    if claim.mode != "end":
        return f"{_slot(claim)}{UNREPLACED}{STORED}a similar slot is {_slot(similar[0])}."
    what = shown(claim.value) if claim.value else "every value"
    notice = f"The end of {what} in {_slot(claim)} closed nothing."
    same = [fact for fact in similar if name_key(fact.value) == name_key(claim.value)]
    if any(fact.slot == claim.slot for fact in same):
        return (
            f"{notice} The value is there, but an end leaves a past event and what was said later."
        )
    if same := [fact for fact in same if name_key(fact.subject) == claim.subject_key]:
        attributes = ", ".join(map(shown, sorted({fact.attribute for fact in same})))
        return f"{notice}{STORED}that value is held under {attributes}."
    return notice + "".join(f"{STORED}{_slot(f)} holds {shown(f.value)}." for f in similar[:1])


def _slot(row: ClaimRow | FactRow) -> str:
    return f"({shown(row.subject)}, {shown(row.attribute)})"
