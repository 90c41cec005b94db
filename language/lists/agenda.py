"""Follows dated plans through their moves and cancellations. Pure."""

import re
from collections.abc import Iterable

from ...events.claims import Period
from ..dates import find_dates
from ..dates.sentence import Order
from ..discourse.acts import acts_of
from ..english.words import pattern
from .entries import BULLET, PAST, Entry, Fit, ListSentence, best, words_of

_MAX_WORDS = 12
"""A sentence that says more is part of some draft."""
_MOVED = pattern(
    r"\b(?:resched|rebook|rearrang|postpon|moved|move (?:it|my|the|our)\b|pushed|shifted|changed|"
    r"brought forward|put back|updated?\b(?=.*(?:\d|day\b|calendar))"
    r"|instead\b|(?:is|it'?s|are) now\b|now (?:on|at)\b)"
)
_CANCELLED = pattern(
    r"\b(?:cancel|call(?:ed|ing) (?:\w+ ){0,3}off|(?:is|are|'s) off\b|fell through|scrapped|"
    r"pulled out|no longer|not (?:going|happening|to (?:go|attend))|decided against|"
    r"(?:can'?t|cannot|won'?t)(?: be able to)? "
    r"(?:make|go|attend|be going)|remove|delete|off (?:my|the) calendar)"
)
_UNSURE = pattern(r"\b(?:might|may(?= [a-z]{2})|maybe|if|thinking|wish|perhaps|nearly|almost)\b")
_IDLE = pattern(
    r"(?:\bnot|n'?t) (?:been |be )?(?:cancel|moved|called)|\?$|^please\b(?!.*calendar)"
    r"|\b(?:to-?do|tasks?|list|remind me to|by (?:the end|next|\w+day|\d)|within|every)\b"
    r"|(?<!that i )\b(?:(?:need|have|got) to|gotta) "
    r"(?!remember|.*\b(?:my calendar|on (?:\w+ )?(?:\d|\w+day)))"
)
"""A denial, a question, a habit or a task. What must be done "on" a day is a plan, though."""
_APPOINTED = pattern(r"\b(?:scheduled|booked|appointment|appt|coming up|calendar|diary|due)\b")
_AIMED = pattern(r"\bbooked\b|^got\b|\b(?:to|for|until) (?:the |next )?(?:\d|\w+day|\w+ \d)")
"""The past tense of "booked for Friday" and "moved to the 19th" is not the date's."""
_OLD_DATE = pattern(r"\b(?:(?:instead of|not|rather than) .{0,4}|from)$")
_CLAUSE = pattern(r"[,;] | [-–—] |\b(?:but|so|because)\b")
_GENERAL = frozenset(words_of("appointment meeting birthday trip"))
_EMPTY = frozenset(
    words_of("scheduled got go coming calendar event remember planned reschedule postpone moved")
    + words_of("pushed changed cancel called make able update year decided attend")
)


def plans(sentences: Iterable[ListSentence], order: Order) -> list[Entry]:
    entries: list[Entry] = []
    for said in (part for whole in sentences for part in _parts(whole, order)):
        if _IDLE.search(said.text):
            continue
        ahead = [e for e in entries if e.is_open and e.when and e.when.end > said.at]
        when, words = _date_ahead(said, order)
        if _change(ahead, said, when, words) or not (when and _is_plan(said, when, words)):
            continue
        if same := [e for e in ahead if _is_then(e, when) and e.words & words - _GENERAL]:
            same[0].sources.append(said.episode)
        else:
            entries.append(Entry(said.text, words, said, [said.episode], when=when))
    return entries


def _parts(said: ListSentence, order: Order) -> list[ListSentence]:
    """Its bullets, or its halves if each has a date. "Thursday and Friday" is one plan."""
    parts = said.text.split(BULLET)
    if len(parts) == 1 and " and " in said.text:
        halves = said.text.rsplit(" and ", 1)
        found = (find_dates(half, said.at, order=order) for half in halves)
        parts = halves if all(dates and dates[0].span[0] for dates in found) else parts
    return [said._replace(text=part) for part in parts]


def _date_ahead(said: ListSentence, order: Order) -> tuple[Period | None, set[str]]:
    """When it is to be, and the other words. Of a move, it is the new date."""
    text, is_moved = said.text, _MOVED.search(said.text)
    is_aimed = _AIMED.search(text) and (is_moved or _APPOINTED.search(text))
    ahead, rest = list[Period](), text
    for phrase in find_dates(text, said.at, tense="future" if is_aimed else None, order=order):
        rest = rest.replace(phrase.text, " ")
        is_old = is_moved and _OLD_DATE.search(text[: phrase.span[0]] + phrase.text[:4])
        is_long = (phrase.period.end - phrase.period.start).days > 31 or "few" in phrase.text
        if phrase.period.end > said.at and not (is_old or is_long or phrase.relation == "since"):
            ahead.append(phrase.period)
    when = said.when or (ahead[-1 if is_moved else 0] if ahead else None)
    return when, set(words_of(rest)) - _EMPTY


def _is_plan(said: ListSentence, when: Period, words: set[str]) -> bool:
    text = said.text
    if said.when or _UNSURE.search(text) or not 0 < len(words) <= _MAX_WORDS:
        return said.when is not None
    if _APPOINTED.search(text):
        return acts_of(text).news >= 0.2
    # "Today" is still ahead when something is told as over.
    is_over = when.start <= said.at and (
        PAST.search(text) or re.search(r"\b(?:was|had|spent)\b", text)
    )
    return not is_over and acts_of(text).news >= 0.6


def _change(ahead: list[Entry], said: ListSentence, when: Period | None, words: set[str]) -> bool:
    """Moves, ends or doubts the plans that it names best. Whether it does no more than that."""
    is_moved, is_off = _MOVED.search(said.text), _CANCELLED.search(said.text)
    if not (verb := is_moved or is_off):
        return False
    # In "Sam is ill, dinner's off" the second clause says what is off.
    clause = next((c for c in _CLAUSE.split(said.text) if verb[0] in c), "")
    words = words.intersection(words_of(clause)) or words
    meant = best({entry: _fit(entry, said, words, is_off and when) for entry in ahead})
    for entry, is_named in meant:
        is_sure = is_named and not _UNSURE.search(said.text)
        is_move = bool(is_sure and is_moved and when)
        entry.close(said, surely=bool(is_sure and is_off) and not is_move)
        if is_move:
            entry.when, entry.moved, entry.doubt = when, said, None
    return bool(meant or is_off)


def _fit(entry: Entry, said: ListSentence, words: set[str], when: Period | None) -> Fit:
    """If the words may mean the plan: whether surely, and how many of them are its own."""
    if not words:
        return (True, 0) if entry.precedes(said) else None
    common = entry.words & words
    owners = words_of(" ".join(re.findall(r"\b\w+(?='s\b)", entry.text)))
    if common == words or (len(common) > 1 and 3 * len(common) >= len(words)):
        return True, len(common) + _is_then(entry, when)
    is_named = common.difference(_GENERAL, owners) and len(words) <= 3
    return (_is_then(entry, when), 1) if is_named else None


def _is_then(entry: Entry, when: Period | None) -> bool:
    return bool(when and entry.when and when.start < entry.when.end and entry.when.start < when.end)
