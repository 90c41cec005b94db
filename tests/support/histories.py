"""Generated histories of claims, and a naive reading of the kernel's rules to judge them by."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache

from hitherto.events.claims import Claim
from hitherto.language.extraction import Extraction

ORIGIN = datetime(2020, 1, 1, tzinfo=UTC)


def day(number):
    return ORIGIN + timedelta(days=number)


@dataclass(frozen=True)
class Said:
    """One claim about one slot, in an episode of its own. Times are day numbers."""

    arrival: int
    said: int
    start: int
    end: int | None
    mode: str
    value: str
    negative: bool
    role: str
    occasion: int | None = None
    """The day of a dated event. A caller cannot state one, so `read_dated` reads such claims."""

    def episode(self, subject="Ada", attribute="base"):
        claim = {
            "subject": subject,
            "attribute": attribute,
            "value": self.value,
            "mode": self.mode,
            "polarity": "negative" if self.negative else "positive",
            "valid_from": day(self.start),
            "valid_to": None if self.end is None else day(self.end),
        }
        fields = {"id": f"m{self.arrival}", "text": "noted", "role": self.role}
        if self.occasion is None:
            return fields | {"at": day(self.said), "claims": [claim]}
        when = {"start": day(self.occasion), "end": day(self.occasion + 1), "precision": "day"}
        dated = Claim(**claim, happened=when, category="event", text="noted")
        return fields | {"at": day(self.said), "text": dated.model_dump_json()}


def read_dated(self, turns, context):
    """In place of an extractor's `read`: each text is a claim as JSON."""
    return [Extraction(claims=(Claim.model_validate_json(t.utterance.text),)) for t in turns]


def generate(rng, size, days, oddness=1.0, distinct_times=False, dated=0.0):
    """`oddness` scales how often a claim is anything but a plain `set` from a user. `dated`
    is the share of claims that tell of an event on some day."""
    told = rng.sample(range(days), size) if distinct_times else rng.choices(range(days), k=size)

    def odd(chance):
        return rng.random() < chance * oddness

    history = []
    for arrival, said in enumerate(told):
        mode = rng.choice(["add", "end"]) if odd(0.4) else "set"
        start = said + rng.randint(-8, 4) if odd(0.5) else said
        history.append(
            Said(
                arrival=arrival,
                said=said,
                start=start,
                end=start + rng.randint(1, 9) if mode != "end" and odd(0.3) else None,
                mode=mode,
                value="" if mode == "end" and rng.random() < 0.3 else rng.choice("ABC"),
                negative=odd(0.15),
                role="assistant" if odd(0.15) else "user",
            )
        )
        if dated and history[-1].value and rng.random() < dated:
            history[-1] = replace(history[-1], occasion=(said + rng.randint(-4, 12)) // 6 * 6)
    return history


def true_at(history, moment):
    """The (value, is negative, role) of each fact that holds, sorted. Slow, and keeps no state."""
    found = []
    for role, heard in (("user", [c for c in history if c.role == "user"]), ("assistant", history)):
        heard = [c for c in heard if not any(_prevents(end, c) for end in heard)]
        sets = [c for c in heard if c.mode != "add" or c.negative]
        holder = _holder(sets, _one_at_a_time, moment)
        holders = [holder]
        for what in set(map(_what, heard)):
            claims = [c for c in heard if c.mode == "end" or _what(c) == what]
            added = _holder(claims, _one_of_many, moment)
            is_one_fact = added and holder and _told(added) == _told(holder)
            holders.append(None if is_one_fact else added)
        found += [(c.value, c.negative, role) for c in holders if c and c.role == role]
    return sorted(found)


def agrees(found, history, moment):
    """Whether these are the facts at the moment. The reference does not work out when a `set`
    replaces a value that was both set and added, so it may hold such a value for longer."""
    extra = Counter(true_at(history, moment))
    extra.subtract(found)
    stated = {(c.value, c.mode) for c in history if not c.negative and c.start <= moment}
    sets = [c for c in history if c.mode == "set" and not c.negative and c.start <= moment]
    return all(
        count == 0
        or (
            count > 0
            and not negative
            and {(value, "set"), (value, "add")} <= stated
            and len(sets) > 1
        )
        for (value, negative, _), count in extra.items()
    )


def _told(claim):
    return _what(claim), claim.negative, claim.role


def _what(claim):
    return claim.value, claim.occasion


def _takes_back(end, old):
    is_undated_end = end.mode == "end" and end.occasion is None
    said_later = (end.said, end.arrival) > (old.said, old.arrival)
    is_open = old.occasion is None or old.occasion >= max(end.start, old.said)
    is_named = (end.value, end.negative) == (old.value, old.negative)
    return is_undated_end and said_later and is_open and is_named


def _prevents(end, old):
    return old.mode != "end" and end.start <= end.said < old.start and _takes_back(end, old)


def _one_at_a_time(claim):
    return claim.mode == "set" and not claim.negative


def _one_of_many(claim):
    return claim.mode != "end" and not _one_at_a_time(claim)


def _holder(claims, states_a_fact, moment):
    claims = sorted(claims, key=lambda claim: (claim.start, claim.said, claim.arrival))

    @cache
    def is_void(claim):
        return states_a_fact(claim) and any(
            _is_later_word(other, claim) and _replaces(other, claim) and not is_void(other)
            for other in claims
        )

    def is_closed(claim):
        later = claims[claims.index(claim) + 1 :]
        return (claim.end is not None and claim.end <= moment) or any(
            other.start <= moment and _replaces(other, claim) and not _is_later_word(claim, other)
            for other in later
        )

    standing = [
        claim
        for claim in claims
        if states_a_fact(claim) and claim.start <= moment
        if not is_void(claim) and not is_closed(claim)
    ]
    unbeaten = [c for c in standing if not any(_is_later_word(other, c) for other in standing)]
    return unbeaten[-1] if unbeaten else None


def _replaces(new, old):
    if new.mode == "end":
        if old.occasion is not None and _takes_back(new, old):
            return True
        return (not new.value or _what(new) == _what(old)) and new.negative == old.negative
    if _what(new) == _what(old) and new.negative != old.negative:
        return True
    if new.negative != old.negative or _one_at_a_time(new) != _one_at_a_time(old):
        return False
    if _what(new) == _what(old):
        return new.end is None or new.end > new.said
    return new.end is None


def _is_later_word(new, old):
    still_holds = new.end is None or new.end > new.said
    said_later = (new.said, new.arrival) > (old.said, old.arrival)
    return bool(new.value) and still_holds and said_later and new.start < old.start <= new.said
