"""Decides from the words around it whether a time is meant as one."""

from ..english import calendar as lex
from ..english.numbers import ORDINAL_ENDINGS, ORDINALS
from ..english.words import word_set
from .clock import time_of_day
from .intervals import When
from .named import OTHER_YEARS
from .relative import duration
from .sentence import Sentence
from .tense import is_a_change, is_habitual, lean_of, looks_back

_BOUNDS = word_set("since until till til through thru starting beginning effective")
_SURE = _BOUNDS | word_set("in during throughout")
_LOOSE = word_set("from by before after around between circa")
_DAY_CUES = _BOUNDS | _LOOSE | word_set("on due dated")
_SCHEDULING = word_set(
    "moved pushed postponed rescheduled scheduled planned set booked slated delayed shifted "
    "extended back forward deadline due date slipped"
)
_FINISHING = word_set("done finished completed delivered shipped submitted released launched")
_EVENTS = word_set(
    "deadline birthday anniversary meeting appointment wedding launch date exam party today "
    "tomorrow interview flight due"
)
_TRAVEL = word_set("back leave leaving leaves arrive arriving arrives return returning")
_NAMING = word_set("named called name sister friend daughter wife aunt dog cat ms mrs mr dr")
_PICKS = word_set("a an the any some every each times days hours once twice early late later")
_RECURRING = word_set("every each")
_IN_A_SERIES = word_set(
    "other single and or , / & on at in the to through - year month week day morning afternoon "
    "evening night last am pm :"
).union(lex.WEEKDAYS, lex.MONTHS, lex.SEASONS, ORDINALS, ORDINAL_ENDINGS)
_SERIES_TOKENS = 10
_ANCHORLESS = word_set("later earlier before after prior")


def is_cut_short(s: Sentence, start: int, when: When) -> bool:
    """The words after it say which Friday or June is meant, and could not be read. Taken alone it
    would be the one near today, which is wrong."""
    if not when.floats:
        return False
    by_event = s[start] == "the" and when.kind in ("weekday", "weekend", "season")
    if by_event and s[when.stop] in ("before", "after", "of", "following"):
        return not time_of_day(s, when.stop + 1)
    j = s.skip_one(when.stop, ("of", "in"))
    if length := duration(s, j):
        return length.unit in (when.unit, "year") and s[length.stop] in _ANCHORLESS
    k = s.skip(j, "the")
    if s[k] == "same" or (s[k] == "that" and j == k) or s[k] in OTHER_YEARS | lex.FORWARD:
        k += 1 + (s[k + 1] in ("same", *OTHER_YEARS))
        return s[k] in (when.unit, "year") and (j > when.stop or s[j] in ("that", "the"))
    if s[j] == "the" and s[k] in (when.unit, "year"):
        return s[k + 1] in _ANCHORLESS
    return s[when.stop] == "of" and s[j].isdigit() and when.kind in ("date", "month")


def is_meant(s: Sentence, start: int, when: When, lead: str) -> bool:
    """`start` is the time's first token, and `lead` stands for the words before it."""
    ranged = when.relation == "between"
    if when.floats and _recurs(s, start, when):
        return False
    if s[start - 1] in ("named", "called") and s.capital(start):
        return False
    if s[start] in lex.NEAR_DAYS and _ends_a_title(s, start):
        return False
    if not when.weak:
        # "A Friday" and "the third Friday" leave open which one.
        unplaced = s[start - 1] in ("a", "any", *ORDINALS, *ORDINAL_ENDINGS)
        return not (when.kind == "weekday" and when.floats and unplaced)
    match when.kind:
        case "month":
            return ranged or _month(s, start, when.stop, lead)
        case "year":
            return _year(s, start, when.stop, lead, ranged)
        case "decade":
            return lead in _SURE | _LOOSE or lead == "of"
        case "season" | "weekend" | "current":
            return _general(s, start, when, lead)
        case "quarter":
            if s[start] in ("q", "h"):
                return lead in _SURE | _LOOSE | {"for", "to"} or ranged
            # Not "she scored in the third quarter", "in the second half" or "I am in week 20".
            is_plain = (
                s[start] == "the" and s[when.stop - 1] != "half" and not s[when.stop].isalpha()
            )
            return is_plain and lead in _SURE and not looks_back(s, start, start)
        case "weekday" | "clock" | "hours":
            clear = s[start] in lex.WEEKDAYS and s[start] not in ("sat", "sun", "wed", "mon")
            return clear or ranged or (lead in _DAY_CUES and _short_day(s, start, when))
        case "ordinal":
            return _ordinal(s, start, when.stop, lead)
        case "fraction":
            dated = lead in ("on", "since", "until", "due") and s.ends_noun_phrase(when.stop)
            return dated and s[when.stop] not in ("a", "an", "the")
        case "digits" | "date":
            if s[start + 1] == "." and when.kind == "digits" and when.stop > start + 1:
                return (
                    lead in _DAY_CUES - _LOOSE | {"ends", "expires"}
                    and len(s[start]) == len(s[start + 2]) == 2
                )
            alone = start == 0 and not s[when.stop]
            spelled = when.kind == "date" and not s[when.stop].isalpha() and when.floats
            spelled |= ranged and s[start + 2] != s[when.stop - 1]  # Not "7/10 to 9/10".
            return alone or spelled or lead in _DAY_CUES | _TRAVEL or _scheduled(s, start)
        case "holiday":
            return lead in _DAY_CUES - {"from"} and not s.capital(when.stop)
        case _:
            return False


def _ends_a_title(s: Sentence, i: int) -> bool:
    """The paper "USA Today". In a headline every word has a capital, so there it tells nothing."""
    if not (i > 1 and s.capital(i) and s.capital(i - 1)):
        return False
    return any(word.isalpha() and not s.capital(n) for n, word in enumerate(s.words[1:], 1))


def _recurs(s: Sentence, start: int, when: When) -> bool:
    after = s.skip_one(when.stop, ("of", ","))
    if s[after] in _RECURRING and s[after + 1] in ("week", "month", "year", "other"):
        return True
    if s[when.stop].endswith("s") and s[when.stop][:-1] in lex.DAY_PARTS:
        return True
    working_days = (
        when.kind == "range" and s[start] in lex.WEEKDAYS and s[when.stop - 1] in lex.WEEKDAYS
    )
    if working_days and s[start - 1] not in _LOOSE and lean_of(s, start, when.stop) == "near":
        return True
    for i in range(start - 1, start - _SERIES_TOKENS, -1):
        if s[i] in _RECURRING or s[i] in ("weekly", "monthly", "annually"):
            return s[i] in _RECURRING or s[i + 1] == "on"
        if s[i] not in _IN_A_SERIES and not s[i].isdigit():
            break
    return is_habitual(s, start) and when.kind != "date" and s[start - 1] not in _BOUNDS


def _scheduled(s: Sentence, start: int) -> bool:
    """Moved to the 5th; the deadline is 3/20."""
    before = s.words[max(start - 5, 0) : start]
    if s[start - 1] in ("to", "for"):
        # People move to June's place and set a table for April.
        return not _SCHEDULING.isdisjoint(before[-3:]) or not _EVENTS.isdisjoint(before)
    return s[start - 1] in ("is", "was", ":", "'s") and s[start - 2] in _EVENTS


def _month(s: Sentence, start: int, stop: int, lead: str) -> bool:
    name = s[stop - 1]
    if name in lex.PLAIN_MONTHS:
        return lead not in _NAMING
    surname = s.capital(stop) and s[stop] != "i" and s[stop] not in lex.AFTER_A_NUMBER
    if s[stop] == "'s" or (name in lex.NAME_MONTHS and surname):
        return False
    if name in ("may", "march") and not s.capital(stop - 1):
        return lead in _SURE | {"by"} and s[start] != "the" and s[stop] not in ("be", "have", "not")
    if lead in _SURE or _scheduled(s, start):
        return True
    if name not in lex.NAME_MONTHS:
        return lead in _LOOSE or lead in ("for", "of")
    if lead == "from":
        return s[stop] in ("on", "onwards", "onward") or s[start - 2] in _BOUNDS
    verb = s[start - 2]
    passive = verb.endswith(("ed", "en")) or verb in ("made", "sent", "told", "look", "looks")
    return lead in ("by", "before", "after") and (verb in _FINISHING or not passive)


def _year(s: Sentence, start: int, stop: int, lead: str, ranged: bool) -> bool:
    opens = start == 1 and lead in _SURE and s[stop] not in lex.MEASURES
    if s[start] == "the" or (s.counts_something(stop) and not opens):
        return False
    if s.glued(stop) and s[stop] in ("-", "/") and s.glued(stop + 1):
        return False
    year = s.year(start)
    if lead == "<":
        return bool(year and year[0] % 100 and abs(year[0] - s.now.year) < 16)
    if (
        start == 0
        and s[stop] in ("was", "is", "will", "has")
        and "year" in s.words[stop : stop + 6]
    ):
        return True
    if lead in _SURE - {"through", "thru"}:
        return bool(year and (year[0] >= 1900 or s.ends_noun_phrase(stop)))
    if not year or not 1900 <= year[0] < 2100:
        return False
    if not lex.LABELS.isdisjoint(s.words[max(start - 5, 0) : start]):
        return False
    if is_a_change(s, start - 1) or is_a_change(s, start - 3):
        return False
    if year[0] % 100 == 0 and lead in ("by", "around", "from", "to", "for") and not ranged:
        return False
    if s[stop] in ("onward", "onwards") or (
        s[stop] == "or" and s[stop + 1] in ("later", "earlier")
    ):
        return True
    if ranged:
        return not s.glued(start) or s[start - 1] == "("
    if lead == "of":
        return s[start - 2] in ("class", "all", "most", "half", "part", "much")
    return lead in _LOOSE | _SURE or _scheduled(s, start)


def _general(s: Sentence, start: int, when: When, lead: str) -> bool:
    """ "In the summer" names one summer only when the sentence looks back or ahead."""
    if not s.ends_noun_phrase(when.stop) or s[when.stop] in ("of", "that", "when"):
        return False
    if when.kind == "current" and s[when.stop - 1] == "day" and lead != "for":
        return False
    if lead in _BOUNDS - {"through", "thru"} or lead == "by":
        return True
    placed = lead in ("in", "during", "over", "on", "at", "for", "before", "after")
    if when.kind == "current":
        # "Sales in the month", but not "the best day in the month".
        is_all = lead == "in" and s[when.stop] in ("", ".") and _PICKS.isdisjoint(s.words[:start])
        return (lead == "for" or is_all) and lean_of(s, start + 1, when.stop) != "past"
    return placed and (lead == "over" or lean_of(s, start, when.stop) != "near")


def _short_day(s: Sentence, start: int, when: When) -> bool:
    if s[start] == "the":
        return when.kind != "weekday"
    return s[start] in lex.WEEKDAYS and (s.capital(start) or s.ends_noun_phrase(when.stop))


def _ordinal(s: Sentence, start: int, stop: int, lead: str) -> bool:
    """On the 5th; but not on the 5th floor, nor "by the second"."""
    if not (s[start] == "the" or (s[start].isdigit() and lead == "on")):
        return False
    if not s.ends_noun_phrase(stop) or s[stop] in ("of", "-"):
        return False
    if s[stop - 1] == "day" or (s[stop] in ("and", "or") and _before_noun(s, stop + 1)):
        return False
    if s[start + 1] in ("first", "second", "third") and lead not in ("on", "until"):
        return False
    return lead in _DAY_CUES - {"around"} or lead in _TRAVEL or _scheduled(s, start)


def _before_noun(s: Sentence, i: int) -> bool:
    ordinal = s.ordinal(s.skip(i, "the"))
    return ordinal is not None and not s.ends_noun_phrase(ordinal[1])
