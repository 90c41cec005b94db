"""Follows dated plans through their moves and cancellations. Pure."""

import re
from collections.abc import Iterable

from ...events.claims import Period
from ...language.dates import find_dates
from ...language.dates.sentence import Order
from .entries import PAST, Entry, Sentence, Tally, pattern, shared, without_lead_in, words_of

_MAX_WORDS = 12
"""A sentence that says more is part of some draft."""
_MOVED = pattern(
    r"\b(?:resched|rebook|rearrang|postpon|moved|move (?:it|my|the|our)\b|pushed|shifted|changed|"
    r"brought forward|put back|updated?\b(?=.*(?:\d|day\b|calendar))"
    r"|instead\b|(?:is|it'?s|are) now\b|now (?:on|at)\b)"
)
_CANCELLED = pattern(
    r"\b(?:cancel|call(?:ed|ing) (?:\w+ ){0,3}off|(?:is|are|'s) off\b|fell through|scrapped|"
    r"pulled out|no longer|not (?:going|happening)|(?:can'?t|cannot|won'?t)(?: be able to)? "
    r"(?:make|go|attend|be going)|remove|delete|off (?:my|the) calendar)"
)
_UNSURE = pattern(r"\b(?:might|may(?= [a-z]{2})|maybe|if|thinking|wish|perhaps|nearly|almost)\b")
_DENIED = pattern(r"(?:\bnot|n'?t|\bnever) (?:been |be |getting )?(?:cancel|moved|called)")
_OF_TASKS = pattern(r"\b(?:to-?do|tasks?|list)\b")
_TASK = pattern(
    r"(?<!that i )\b(?:(?:need|have|got) to (?!remember (?!to)|update .{0,60} in my calendar)"
    r"|gotta|remind me to)"
)
_ON_A_DAY = pattern(r"\bon (?:the )?(?:\d|\w+day|\w+ \d)")
_APPOINTED = pattern(
    r"\b(?:scheduled|booked|appointment|appt|coming up|(?:my|our) (?:calendar|diary)"
    r"|due|deadline)\b"
)
_DEADLINE = pattern(r"\b(?:by (?:the end|next|\w+day|\d)|within)\b")
_CLAUSE = pattern(r"[,;] | [-–—] |\b(?:but|so|because)\b")
_AIM = pattern(r"\b(?:to|for|until|till|now) .{0,4}$")
_OLD_DATE = pattern(r"\b(?:(?:instead of|not|rather than) .{0,4}|from)$")
_STRETCH = pattern(r"\b(?:next|coming|upcoming) \w+ \w+s$")
_GENERAL = frozenset(words_of("appointment meeting birthday trip"))
_EMPTY = frozenset(
    words_of("scheduled booked got go coming calendar event remember planned reschedule postpone")
    + words_of("moved pushed changed cancel called make able remove delete update reflect year")
    + words_of("sorry cant wont")
)


def plans(sentences: Iterable[Sentence], order: Order) -> Tally:
    tally, known = Tally(), list[Entry]()
    for said in sentences:
        text = without_lead_in(said.text)
        is_question = text.endswith("?") and said.acts.news < 0.5
        if is_question or _DENIED.search(text) or _OF_TASKS.search(text):
            continue
        known = [e for e in known if e.is_open and e.when and e.when.end > said.at]
        if _change(known, text, said, order):
            continue
        for part, when, words in _dated_parts(text, said, order):
            if not 0 < len(words) <= _MAX_WORDS or not _is_plan(text, said, when):
                continue
            then = [e for e in known if e.when and _overlap(e.when, when)]
            if same := next((e for e in then if shared(e.words, words) - _GENERAL), None):
                same.sources.append(said.episode)
            else:
                known.append(Entry(part, words, said, [said.episode], when=when))
                tally.entries.append(known[-1])
    return tally


def _change(known: list[Entry], text: str, said: Sentence, order: Order) -> bool:
    """Moves, ends or doubts the plans that the text changes. Whether it does no more than that."""
    is_moved, is_off = _MOVED.search(text), _CANCELLED.search(text)
    if not (is_moved or is_off) or _TASK.search(text):
        return False
    when, words = _date_ahead(text, said, order)
    # In "Sam is ill, dinner's off" the second clause says what is off.
    clause = next((c for c in _CLAUSE.split(text) if _MOVED.search(c) or _CANCELLED.search(c)), "")
    meant, is_sure = _meant(known, words & set(words_of(clause)) or words, said, is_off and when)
    is_sure = is_sure and not _UNSURE.search(text)
    for entry in meant:
        entry.sources.append(said.episode)
        if is_sure and when and is_moved:
            entry.when, entry.moved, entry.doubt = when, said, None
        elif is_sure and is_off:
            entry.is_open = False
        else:
            entry.doubt = said
    return bool(meant or is_off)


def _dated_parts(
    text: str, said: Sentence, order: Order
) -> list[tuple[str, Period, frozenset[str]]]:
    """The whole text, or its halves if "and" joins two plans that each have a date."""
    when, words = _date_ahead(text, said, order)
    if not when:
        return []
    first, _, second = text.rpartition(" and ")
    # "Thursday and Friday" is one plan.
    if not first or any(p.span[0] == 0 for p in find_dates(second, said.at, order=order)):
        return [(text, when, words)]
    halves = [(half, *_date_ahead(half, said, order)) for half in (first, second)]
    parts = [(half, its, named) for half, its, named in halves if its and named]
    return parts if len(parts) == 2 and not said.when else [(text, when, words)]


def _is_plan(text: str, said: Sentence, when: Period) -> bool:
    if said.when:
        return True
    # What must be done "on" a day is an appointment, and the rest is for the to-do list.
    if _UNSURE.search(text) or (_TASK.search(text) and not _ON_A_DAY.search(text)):
        return False
    if re.match(r"(?i)please\b", text) and "calendar" not in text:
        return False
    if _APPOINTED.search(text):
        return said.acts.news >= 0.2
    # "Today" is still ahead when something is told as over.
    is_over = when.start <= said.at and (
        PAST.search(text) or re.search(r"\b(?:was|had|spent)\b", text)
    )
    return said.acts.news >= 0.6 and not is_over and not _DEADLINE.search(text)


def _date_ahead(text: str, said: Sentence, order: Order) -> tuple[Period | None, frozenset[str]]:
    """When it is to be, and the other words. Of a move, it is the new date."""
    is_moved = bool(_MOVED.search(text))
    phrases = find_dates(text, said.at, order=order)
    is_aimed = is_moved and any(_AIM.search(text[: p.span[0]] + p.text[:4]) for p in phrases)
    if is_aimed or (text.lower().startswith("got ") and _APPOINTED.search(text)):
        phrases = find_dates(text, said.at, tense="future", order=order)
    ahead, rest = list[Period](), text
    for phrase in phrases:
        rest = rest.replace(phrase.text, " ")
        is_old = is_moved and _OLD_DATE.search(text[: phrase.span[0]] + phrase.text[:4])
        is_long = phrase.period.precision in ("year", "decade") or _STRETCH.search(phrase.text)
        if phrase.period.end > said.at and not (is_old or is_long or phrase.relation == "since"):
            ahead.append(phrase.period)
    when = said.when or (ahead[-1 if is_moved else 0] if ahead else None)
    return when, frozenset(words_of(rest)) - _EMPTY


def _meant(
    known: list[Entry], words: frozenset[str], said: Sentence, when: Period | None
) -> tuple[list[Entry], bool]:
    """The plans that the words name best, and whether that is beyond doubt."""
    if not words:
        words = frozenset(words_of(said.asked)) - _EMPTY
        if last := [e for e in known if e.sources[-1] in (said.episode, said.follows)]:
            return last, len(last) == 1
    fits: dict[Entry, tuple[int, bool]] = {}
    for entry in known:
        common = shared(entry.words, words)
        owners = words_of(" ".join(re.findall(r"\b\w+(?='s\b)", entry.text)))
        if common and (common >= words or len(common) > 1 or common.difference(_GENERAL, owners)):
            fits[entry] = len(common), bool(when and entry.when and _overlap(when, entry.when))
    count, is_then = max(fits.values(), default=(0, False))
    chosen = [e for e, fit in fits.items() if fit == (count, is_then) and 3 * count >= len(words)]
    return chosen, len(chosen) == 1 and (is_then or count > 1 or count == len(words))


def _overlap(one: Period, other: Period) -> bool:
    return one.start < other.end and other.start < one.end
