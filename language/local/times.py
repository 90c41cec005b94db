"""Places a finding in time, and keeps memories and plans from replacing the present."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ...events.claims import Mode, Period
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..english.words import word_set
from .rules.findings import Finding
from .syntax.clauses import Clause
from .tokens import spell, words

_LONG = ("month", "season", "year", "decade")
_UNITS = word_set("day weekend week fortnight month")
_NOT_YET = word_set("to booked planned scheduled valid good enough")
_STAYING = word_set("be stay work use borrow cover sit park")
_AILMENTS = word_set("cold flu fever migraine headache cough covid")
_NEWS = timedelta(days=366)
"""A move that ended longer ago than this is a memory: others may have followed it."""


@dataclass(frozen=True, slots=True)
class Timing:
    mode: Mode
    start: Period | None = None
    end: Period | None = None
    happened: Period | None = None
    aside: str = ""
    """ "former" or "planned": the claim is filed beside its slot, not in it."""


def place(
    finding: Finding, clause: Clause, dates: list[DatePhrase], at: datetime, *, recalled: bool
) -> Timing:
    """`recalled` says that the speaker looks back ("as a child"), whatever the verb."""
    verb = clause.verb
    first = dates[0].period if dates else None
    if finding.aspect == "event":
        return Timing("add", happened=first)
    if finding.tally and finding.mode == "set" and (verb.perfect or verb.tense == "past"):
        over = recalled or verb.used_to
        return Timing("add", happened=first, aside="former") if over else Timing("set")
    changes = finding.aspect == "change" or verb.began or verb.stopped or verb.lemma == "become"
    ahead = verb.tense == "future" or (changes and verb.progressive and not verb.began)
    start, end = _bounds(dates, changes or ahead)
    bygone = recalled or (verb.tense == "past" and not changes)
    if finding.mode == "end":
        if bygone or (ahead and not first):
            return Timing("add", aside="planned" if ahead else "former")
        # "I quit today" must also close what was said this morning.
        return Timing("end", None if start and start.start <= at < start.end else start, None)
    lapsed = verb.perfect and not (verb.progressive or changes or dates or verb.lemma == "be")
    if bygone or verb.used_to or lapsed:
        return _in_the_past(finding, start or (None if end else first), end, at)
    if changes and start and not end and at - start.end > _NEWS and finding.mode == "set":
        return Timing("add", happened=start, aside="former")
    if ahead and not (start or end or _is_settled(finding, clause)):
        return Timing("add", aside="planned")
    if first and not start and not end and finding.attribute != "weight":
        # "This week the standup is upstairs" holds for that week; a visit on Friday is an event.
        if finding.mode == "add" and not _is_passing(clause, first, at):
            return Timing("add", happened=first)
        if first.end > at and first.precision in ("minute", "hour"):
            return Timing("add", happened=first)
        if first.end > at:
            start = end = first
    if end and end.end <= (start.start if start else at):
        return Timing("add", aside="former")
    booked = end and finding.mode == "add" and start and start.start > at
    if booked or (changes and start and start.start <= at < start.end and start.precision in _LONG):
        start = None  # A trip can be asked about before it starts; "this year" is no start.
    return Timing(finding.mode, start, end)


def _is_settled(finding: Finding, clause: Clause) -> bool:
    """A new date, figure or venue holds once it is announced. A new home must be moved into."""
    verb = clause.verb
    if clause.replaces or finding.category == "decision":
        return True
    if any(token.date for token in finding.value_tokens):
        return True
    if finding.attribute.rpartition(" ")[2] in ("date", "time", "schedule"):
        return True
    if not verb.progressive:
        return verb.lemma == "be" and finding.attribute == "location"
    figure = clause.is_first_person and any(token.has_digit for token in finding.value_tokens)
    return verb.lemma in ("take", "replace") or (figure and finding.attribute != "address")


def _is_passing(clause: Clause, period: Period, at: datetime) -> bool:
    """ "I'm away this week" is a state that ends; "I have an exam today" is an event."""
    verb = clause.verb
    stated = verb.lemma in _STAYING or not _AILMENTS.isdisjoint(words(clause.rest))
    return stated and verb.tense == "present" and not verb.perfect and period.start <= at


def mark_duration(clause: Clause, at: datetime) -> None:
    """In "I'm on leave for two weeks", the two weeks start now."""
    verb, rest = clause.verb, clause.rest
    under_way = verb.progressive or verb.lemma == "be"
    if verb.tense != "present" or verb.perfect or not under_way or "now" in clause.marks:
        return
    if any(token.date for token in clause.tokens) or not {*words(rest)}.isdisjoint(_NOT_YET):
        return
    for index in range(len(rest) - 2):
        length = rest[index + 1 : index + 3 + (rest[index + 1].word == "another")]
        if rest[index].word in ("for", "through") and length[-1].word.removesuffix("s") in _UNITS:
            count = "1" if length[-2].word == "a" else length[-2].text
            wording = "until the end of this" if count == "the" else f"for the next {count}"
            for date in find_dates(f"{wording} {length[-1].text}", at):
                phrase = [rest[index], *length]
                spoken = replace(date, text=spell(phrase), span=(phrase[0].start, phrase[-1].end))
                for token in phrase:
                    token.date = spoken


def _in_the_past(
    finding: Finding, start: Period | None, end: Period | None, at: datetime
) -> Timing:
    """Only a stretch with both ends known, and over by now, enters the slot's timeline."""
    spans = end is not None or (start is not None and start.precision in _LONG)
    end = end or start
    if finding.mode == "set" and spans and start and end and start.start < end.end <= at:
        return Timing("set", start, end)
    return Timing("add", happened=start, aside="former")


def _bounds(dates: list[DatePhrase], starts: bool) -> tuple[Period | None, Period | None]:
    start = end = None
    # In "I signed today, starting in May", May is the start.
    for date in sorted(dates, key=lambda date: date.relation == "at"):
        if date.relation == "until":
            end = date.period
        elif date.relation == "between":
            start = end = date.period
        elif date.relation == "since" or starts:
            start = start or date.period
    return start, end
