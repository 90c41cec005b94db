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
    r"brought forward|put back|updated?\b|instead\b|(?:is|it'?s|are) now\b|now (?:on|at)\b)"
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
_EMPTY = frozenset(
    words_of("scheduled booked got go coming calendar event remember planned reschedule postpone")
    + words_of(
        "moved pushed changed cancel called make able remove delete update reflect year sorry"
    )
)


def plans(sentences: Iterable[Sentence], order: Order) -> Tally:
    tally = Tally()
    for said in sentences:
        text = without_lead_in(said.text)
        when, rest = _date_ahead(text, said, order)
        words = frozenset(words_of(rest)) - _EMPTY
        is_moved, is_off = _MOVED.search(text), _CANCELLED.search(text)
        if (
            _DENIED.search(text)
            or _OF_TASKS.search(text)
            or (text.endswith("?") and said.acts.news < 0.5)
        ):
            continue
        known = [e for e in tally.entries if e.is_open and e.when and e.when.end > said.at]
        meant, is_sure = _meant(known, words, said, when if is_off else None)
        if meant and (is_moved or is_off) and not _TASK.search(text):
            is_sure = is_sure and not _UNSURE.search(text)
            for entry in meant:
                entry.sources.append(said.episode)
                if is_sure and when and is_moved:
                    entry.when, entry.moved, entry.doubt = when, said, None
                elif is_sure and is_off:
                    entry.is_open = False
                else:
                    entry.doubt = said
        elif when and 0 < len(words) <= _MAX_WORDS and not is_off and _is_plan(text, said, when):
            if meant and meant[0].when and _overlap(meant[0].when, when):
                meant[0].sources.append(said.episode)
            else:
                tally.entries.append(Entry(text, words, said, [said.episode], when=when))
    return tally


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


def _date_ahead(text: str, said: Sentence, order: Order) -> tuple[Period | None, str]:
    """When it is to be, and the text without its dates. Of a move, it is the new date."""
    ahead: list[Period] = []
    rest = text
    is_moved = bool(_MOVED.search(text))
    is_ahead = is_moved or (text.lower().startswith("got ") and _APPOINTED.search(text))
    for phrase in find_dates(text, said.at, tense="future" if is_ahead else None, order=order):
        rest = rest.replace(phrase.text, " ")
        period, before = phrase.period, text[: phrase.span[0]]
        is_old = re.search(r"(?i)\b(?:instead of|not|rather than) $", before[-20:])
        is_old = is_old or (is_moved and phrase.text.lower().startswith("from "))
        is_long = period.precision in ("year", "decade") or phrase.relation == "since"
        is_long = is_long or bool(
            re.search(r"(?i)\b(?:next|coming|upcoming) \w+ \w+s$", phrase.text)
        )
        if period.end > said.at and not is_old and not is_long:
            ahead.append(period)
    return said.when or (ahead[-1 if is_moved else 0] if ahead else None), rest


def _meant(
    known: list[Entry], words: frozenset[str], said: Sentence, when: Period | None
) -> tuple[list[Entry], bool]:
    """The plans that the words name best, and whether that is beyond doubt."""
    if not words:
        words = frozenset(words_of(said.asked)) - _EMPTY
        if last := [e for e in known if e.sources[-1] in (said.episode, said.follows)]:
            return last[-1:], len(last) == 1
    fits = [
        (len(common), bool(when and e.when and _overlap(when, e.when)), e)
        for e in known
        if (common := shared(e.words, words)) - {"appoint", "meet", "birthday", "trip"}
        or (common and common >= words)
    ]
    if not fits:
        return [], False
    best = max(fit[:2] for fit in fits)
    if 3 * best[0] < len(words):
        return [], False
    chosen = [e for count, is_then, e in fits if (count, is_then) == best]
    is_named = best[1] or best[0] > 1 or 2 * best[0] >= min(len(words), len(chosen[0].words))
    return chosen, is_named and len(chosen) == 1


def _overlap(one: Period, other: Period) -> bool:
    return one.start < other.end and other.start < one.end
