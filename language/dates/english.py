"""Reads the English date phrases of a sentence: a time or a range, with the words that bound it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..english import calendar as lex
from ..english.numbers import CARDINALS, ORDINAL_ENDINGS, ORDINALS, TENS
from ..english.words import by_spelling, word_set
from .cues import is_cut_short, is_meant
from .intervals import DAY, Interval, Lean, Relation, When, choose, if_exists, shift, whole
from .named import HOLIDAY_FIRST_WORDS, HOLIDAY_KEY_WORDS
from .ranges import from_now, from_today, time_or_range
from .sentence import Sentence
from .tense import is_a_change, is_perfect, lean_of

_LEAD_WORDS: dict[str, str] = {
    "at": "on,in,at,during,over,around,about,by,for,throughout,circa,sometime in,sometime,within,"
    "between",
    "since": "since,ever since,from,as of,as from,starting,starting from,starting on,starting in,"
    "starting with,beginning,beginning on,beginning in,beginning from,beginning with,effective,"
    "effective from,with effect from,on or after,in or after,no earlier than,not before,"
    "as early as,> =,≥",
    "until": "until,till,til,through,thru,up to,up until,up till,through to,on or before,"
    "in or before,no later than,not later than,as late as,ending with,ending on,< =,≤",
    "before": "before,prior to,earlier than,<",
    "after": "after,later than,>",
}
_LEADS = {
    tuple(lead.split()): role for role, all_ in _LEAD_WORDS.items() for lead in all_.split(",")
}
_KEY_WORDS = HOLIDAY_KEY_WORDS.union(
    lex.MONTHS, lex.WEEKDAYS, lex.SEASONS, lex.NEAR_DAYS, lex.TONIGHT, lex.DAY_PARTS, lex.UNITS,
    ORDINALS, ORDINAL_ENDINGS, lex.DECADES,
    word_set("weekend ago now date q h w cy s century thousand nineteen twenty ytd"),
)  # fmt: skip
_OPENERS = _KEY_WORDS.union(
    HOLIDAY_FIRST_WORDS, CARDINALS, TENS, lex.BACKWARD, lex.FORWARD, lex.PRESENT,
    word_set(
        "the a an in at for from between within half few several couple about around almost "
        "nearly roughly approximately exactly early earlier mid middle late later start beginning "
        "more less fewer end rest final noon midday midnight w cy calendar ' ‘"
    ),
)  # fmt: skip
_NO_PREPOSITION = lex.TONIGHT.union(lex.NEAR_DAYS, ("last", "next", "this"))
_OPEN_ENDS = by_spelling("since,later,after,above,beyond until,earlier,before,below,prior")
_REACH_TOKENS = 7
"""Every phrase has a key word or a telling number this close to its start."""


@dataclass(frozen=True, slots=True)
class DateMatch:
    span: tuple[int, int]
    interval: Interval
    relation: Relation = "at"
    ambiguous: bool = False


def read_english(s: Sentence) -> Iterator[DateMatch]:
    free = 0
    for i in _possible_starts(s):
        if i < free:
            continue
        bounded = from_now(s, i)
        if not (when := bounded or time_or_range(s, i)):
            continue
        if is_cut_short(s, i, when):
            free = when.stop
        elif bounded or is_meant(s, i, when, _cue(s, i, when)):
            yield from filter(None, [_reading(s, i if bounded else free, i, when)])
            free = when.stop
        elif not when.weak or when.relation == "between":
            free = when.stop  # No piece of it may stand alone, unless it opened with a guess.


def _possible_starts(s: Sentence) -> Iterator[int]:
    done = 0
    for k, word in enumerate(s.words):
        is_marked = len(word) in (4, 8) or s[k + 1] in ("/", "-", ".") or s[k - 1] == "'"
        if word in _KEY_WORDS or (word.isdigit() and is_marked):
            for i in range(max(done, k - _REACH_TOKENS), k + 1):
                inside_word = s.glued(i) and (s[i - 1].isalnum() or s[i - 1] in "_@$#")
                if (s[i] in _OPENERS or s[i].isdigit()) and not inside_word:
                    yield i
            done = k + 1


def _lead(s: Sentence, i: int, free: int, when: When) -> tuple[int, str]:
    """Where the preposition before a time starts, and what it does."""
    i_plain = i - (s[i - 1] in ("about", "around") and (s[i - 2],) in _LEADS)
    for start in range(max(i_plain - 3, free), i_plain):
        if role := _LEADS.get(tuple(s.words[start:i_plain])):
            return (start, role) if _takes(s, i, when) else (i, "at")
    return i, "at"


def _cue(s: Sentence, i: int, when: When) -> str:
    """The word before a time, or one that does what the several words there do."""
    start, role = _lead(s, i, 0, when)
    if role == "at" or s[start] in ("from", "up") or s[i - 1] in ("on", "in"):
        return s[i - 1]
    return "<" if not s[start].isalpha() else role if i - start > 1 else s[i - 1]


def _takes(s: Sentence, i: int, when: When) -> bool:
    """In "moved in last week" and "come over Friday" the little word belongs to the verb."""
    lead = s[i - 1]
    if not lead.isalpha():  # A comparison, unless it is an arrow, a tag or a quotation.
        is_bare = lead != ">" or (i > 1 and not s.glued(i - 1))
        return is_bare and s[i].isdigit()
    if lead not in ("on", "in", "at", "over", "about", "around") or (s[i - 2],) in _LEADS:
        return True
    if s[i] in _NO_PREPOSITION or when.kind == "counted":
        return s.says(i - 1, "on", "this", "day")
    return lead in ("on", "around") or s[i] not in lex.WEEKDAYS


def _reading(s: Sentence, free: int, i: int, when: When) -> DateMatch | None:
    start, stop, role = _extent(s, free, i, when)
    lean = lean_of(s, start, when.stop)
    if "since" in (s[start], s[i - 1]):
        lean = "past"
    elif role == "until" and lean == "near":
        lean = "future"
    elif s[start] in ("as", "effective") and lean == "near" and when.kind != "weekday":
        lean = "nearest"
    interval, relation = _chosen(s, when, lean), when.relation
    if interval and relation == "at":
        interval, relation = _bounded(s, start, when, interval, role)
    elif when.kind == "range" and s[stop - 1] in ("now", "present"):
        relation = "since"
    span = s.starts[start], s.ends[stop - 1]
    return interval and DateMatch(span, interval, relation, when.ambiguous)


def _extent(s: Sentence, free: int, i: int, when: When) -> tuple[int, int, str]:
    """The phrase's first token, the token after it, and the role of the words around the time."""
    start, role = _lead(s, i, free, when)
    stop = when.stop
    if s[stop] == "'s":
        # In "notes from Friday's call" the preposition belongs to the call.
        return i, stop + 1, role if s[i - 1] == "since" else "at"
    if s[stop] in ("onward", "onwards") or (s[start] == "from" and _closing_on(s, stop)):
        return start, stop + 1, "since"
    if s[stop] in ("or", "and") and s[stop + 1] in _OPEN_ENDS and not s[stop + 2].isalnum():
        return start, stop + 2, _OPEN_ENDS[s[stop + 1]]
    if s[start] == "from" and when.relation == "at" and not _starts_something(s, start, when):
        return start, stop, "at"
    return start, stop, role


def _closing_on(s: Sentence, i: int) -> bool:
    return s[i] == "on" and (s[i + 1] in ("i", "we") or not s[i + 1].isalnum())


def _bounded(
    s: Sentence, start: int, when: When, interval: Interval, role: str
) -> tuple[Interval | None, Relation]:
    if when.is_hour(interval):  # "Until 5 pm" stops at five, and "after 5 pm" starts then.
        role = {"until": "before", "after": "since"}.get(role, role)
    if role in ("since", "until"):
        return interval, "since" if role == "since" else "until"
    if role in ("before", "after"):
        return _next_to(interval, when, role), "until" if role == "before" else "since"
    if s[start] != "for":
        return interval, "at"
    if when.kind == "ahead":
        return from_today(s, interval), "between"
    if when.kind == "behind":
        goes_on = is_perfect(s, start) or lean_of(s, start + 1, start + 1) != "past"
        return interval, "since" if goes_on else "between"
    return interval, "between" if s[s.skip(start + 1, "the")] in ("rest", "remainder") else "at"


def _starts_something(s: Sentence, start: int, when: When) -> bool:
    """Tells "from Monday I work here" from "the notes from Monday"."""
    if is_a_change(s, start):
        return False
    ahead = not when.floats and any(each.end > s.now for each in when.around(s.now))
    coming = when.floats and lean_of(s, start, when.stop) != "past"
    return start == 0 or ahead or coming or is_perfect(s, start)


def _chosen(s: Sentence, when: When, lean: Lean) -> Interval | None:
    options = when.around(s.now)
    if len(options) > 1 and options[1].start - options[0].start == DAY * 7:
        # Said on a Friday, "on Friday" with a tense is another Friday: today is "today".
        if lean != "near" and when.kind == "weekday":
            options = [each for each in options if not each.start <= s.now < each.end]
        lean = "future" if lean == "near" else lean
    return choose(options, s.now, lean)


def _next_to(interval: Interval, when: When, side: str) -> Interval | None:
    """The unit that ends where the interval starts, or starts where it ends."""
    unit = {"season": "month", "decade": "year"}.get(interval.precision, interval.precision)
    unit = "day" if when.kind in ("part", "end") else unit

    def make() -> Interval:
        if side == "before":
            edge = interval.end if when.kind == "end" else interval.start
            return whole(shift(edge, -1, unit), unit)
        return whole(interval.end, unit)

    return if_exists(make)
