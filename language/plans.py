"""Plans in English: putting one in the past, and noticing words that call one off."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from ..events.claims import Period
from .dates import find_dates
from .dates.sentence import Order
from .extraction import DatePhrase
from .likeness import content, particulars, proper_words, singular
from .local.verbs import FORMS
from .local.vocabulary import LIGHT_WORDS, word_set

JOURNEY = "<journey>"
"""The topic of a journey that is not named: "the trip is off" may be about any."""

_PASTS = {lemma: word for word, (lemma, forms) in FORMS.items() if "past" in forms} | {
    "perform": "performed",
    "compete": "competed",
    "present": "presented",
    "race": "raced",
    "sail": "sailed",
    "camp": "camped",
    "tour": "toured",
    "cancel": "cancelled",
}
_TRAVEL = word_set("go fly travel visit head drive leave sail tour stay be return come")
_JOURNEYS = word_set("trip travel flight holiday vacation")
# In the present tense, only these verbs tell of what will happen on a date. "Is saving up for a
# trip in July" does not.
_SCHEDULED = (_TRAVEL - {"be"}) | word_set(
    """move relocate start begin attend run host meet have take get perform play give speak see
    join launch open present graduate compete race camp hike throw do retire arrive celebrate"""
)
_SHAPES = {
    **{f"{lemma.removesuffix('e')}ing": lemma for lemma in _PASTS},
    **{word: lemma for word, (lemma, forms) in FORMS.items() if "gerund" in forms},
}
_FILLER = r"(?:(?:also|finally|actually|just|now|definitely|officially|all|both) )*"
_AHEAD = re.compile(
    rf"\b(?:(?:will|(?P<be>is|are) {_FILLER}(?:going|planning|due|set|scheduled|about) to"
    rf"|plans? to) {_FILLER}(?:be (?P<lasting>\w+ing)|(?P<base>{'|'.join(_PASTS)}|be))"
    rf"|(?:is|are) {_FILLER}(?P<outing>planning)(?= an? (?:\w+ )?(?:trip|holiday|vacation)\b)"
    rf"|(?:is|are) {_FILLER}(?P<gerund>\w+ing)"
    r"|(?P<simple>has(?= an? )|starts|begins|leaves|flies|moves|arrives|graduates|retires))\b"
)
_WHEN = re.compile(
    r"\d|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Christmas|Easter|[Nn]ext|[Tt]his)"
    r"|[Tt]omorrow|[Tt]onight|day\b|\b(?:week|month|year|spring|summer|autumn|fall|winter)"
)
CALENDAR_NOTE = re.compile(r" \(((?:week of )?(?:\d{1,2} )?(?:[A-Z][a-z]+ )?\d{4})\)")
"""The extractor writes the date that it worked out after the phrase."""
_UNSURE = re.compile(
    r"n['’]t\b|\b(?:not|never|no|if|unless|whether|maybe|probably|perhaps|possibly|hopefully|might"
    r"|could|would|should|or|when|once|every|each|think\w*|hop(?:e|es|ing)|wish\w*|says?|said"
    r"|coming up|upcoming|planned|booked|lined up|ready|(?:is|are) (?:having|getting) to)\b"
)
_ANOTHER_VERB = re.compile(
    r"\b(?:will|is|are|am|has|have|can|plans?|wants?|(?:and|then|but) (?:\w+ing|then))\b|[;:]"
)
_CALLED_OFF = re.compile(
    r"\b(?:cancel|postpon|reschedul|scrap|abandon|call\w* (?:\w+ ){0,3}off|put (?:\w+ ){0,3}off"
    r"|(?:decided|opted|voted) (?:against|not to)|(?:gave|given|giving) up on|shelved"
    r"|ditch(?:ed|ing)|bail(?:ed|ing) on"
    r"|f[ae]ll\w* through|(?:pull|back|dropp?)\w* out|pushed (?:\w+ ){0,3}back\b"
    r"|(?:n['’]t|not|never) (?:happen|go\b|going|went|make it|made it))|(?:\bis|\bare|['’]s) off\b",
    re.IGNORECASE,
)
_IN_DOUBT = re.compile(
    r"n['’]t\b(?! wait)|\b(?:not|never|no|cannot|instead"
    r"|miss(?:ed|ing)|skip\w*|delay\w*|moved|changed|pushed|shifted|swapp\w+|switch\w+|dropp\w+"
    r"|(?:gave|given|giving) up|refund\w*|rather|unsure|unlikely|uncertain|doubt\w*|maybe|might"
    r"|reconsider\w*|rethink\w*|second thoughts?|on hold|in the air|too expensive|forget"
    r"|ha(?:s|ve) to wait|brought (?:\w+ ){0,3}forward|is now"
    r"|(?:was|were) (?:going|supposed|meant))\b",
    re.IGNORECASE,
)
_CHANGE_OF_MIND = re.compile(
    r"\b(?:changed (?:my|our) (?:minds?|plans?)|change of plans?|plans? (?:ha(?:s|ve) )?changed)\b",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(
    r"\b(?:(?:scratch|strike|forget|ignore|disregard) (?:that|it|this|what I)|never ?mind|I meant"
    r"|make (?:that|it)\b(?! to)|take (?:that|it) back|(?:just|only|was) (?:kidding|joking)"
    r"|on second thoughts?|(?:maybe|probably|perhaps) not|not any ?more"
    r"|wrong (?:date|day|month)|instead(?! of))\b",
    re.IGNORECASE,
)
_AMENDING_WORD = re.compile(r"\b(?:actually|sorry|wait|oops|correction|no,)(?!\w)", re.IGNORECASE)
_AMENDS = re.compile(rf"\W*(?:(?:oh|ah|hmm|well),? )?{_AMENDING_WORD.pattern}", re.IGNORECASE)
_STAYS_HOME = re.compile(r"\b(?:stay\w*|stuck|was|were) (?:at )?home\b|\bin (?:the )?hospital\b")
_ELSEWHERE = re.compile(
    r"\b(?:(?:went|going|flew|flying|drove|heading) to|visit(?:ed|ing)) [A-Z]"
    r".{0,60}\binstead(?! of)"
)
_ATTACHED = re.compile(r"\b(?:for|of|by|about|before|after|starting|from) $")
_LOOSE = re.compile(r"(?:for|by|before|after)\b")
_MONTH = re.compile(r"\b(?:[A-Z]\w+(?:uary|mber|ober)|March|April|May|June|July|August)\b")
_PLACE = re.compile(r"\b(?:to|in) [A-Z]|(?<=\w )[A-Z]\w+ (?:trip|flight|holiday|vacation)")
_UNNAMED = re.compile(r"\b(?:it|that|this|them|plans?|everything|anymore|after all)\b", re.I)


class Plan(NamedTuple):
    past: str
    """The sentence as it reads once the date has passed."""
    period: Period
    topics: frozenset[str]
    """Words by which a later message may refer to it."""
    names: frozenset[str]
    """Those of them that are names."""


def may_be_plan(text: str) -> bool:
    """A quick test that every plan passes."""
    return bool(_WHEN.search(text) and _AHEAD.search(text))


def read_plan(text: str, said: datetime, when: Period | None, order: Order) -> Plan | None:
    """None unless the text is one plain statement about one date that lay ahead when said.
    `when` is that date, if it is known already."""
    bare = CALENDAR_NOTE.sub("", text)
    verb = _AHEAD.search(bare)
    if verb is None or _UNSURE.search(bare):
        return None
    dates = find_dates(bare, said, tense="future", order=order)
    if len(dates) != 1 or dates[0].relation not in ("at", "between"):
        return None
    (start, end), period = dates[0].span, when or dates[0].period
    past = _past(verb, bare[: verb.start()])
    if past is None or period.end <= said or (start < verb.end() and end > verb.start()):
        return None
    if _ANOTHER_VERB.search(f"{bare[: verb.start()]} {bare[verb.end() :]}"):
        return None
    # In "is baking for a party in July" or "by Friday", the date is not that of the verb.
    between = bare[verb.end() : start]
    if (
        _ATTACHED.search(bare[:start])
        or _LOOSE.match(dates[0].text)
        or bare[end:].startswith(("'", "’"))
    ):
        return None
    if " for " in between and past[0] not in _TRAVEL:
        return None
    date = _dated(period, dates[0])
    changes = [(*verb.span(), past[1]), (start, end, date if start else date[0].upper() + date[1:])]
    rest = f"{between} {bare[max(end, verb.end()) :]}"
    topics = topics_of(rest) | ({JOURNEY} if past[0] in _TRAVEL else set[str]())
    for first, last, words in sorted(changes, reverse=True):
        bare = bare[:first] + words + bare[last:]
    names = frozenset(map(singular, proper_words(rest))) | {JOURNEY}
    return Plan(bare, period, topics or topics_of(past[0]), topics & names)


def _past(verb: re.Match[str], subject: str) -> tuple[str, str] | None:
    """The verb's lemma, and the words that replace its group."""
    if verb["outing"]:
        return "go", "went on"
    if verb["base"] == "be":
        plural = verb["be"] == "are" or " and " in subject or re.search(r"[^s']s $", subject)
        return "be", "were" if plural and verb["be"] != "is" else "was"
    if verb["base"]:
        return verb["base"], _PASTS[verb["base"]]
    lemma = FORMS[verb["simple"]][0] if verb["simple"] else None
    lemma = lemma or _SHAPES.get(verb["lasting"] or verb["gerund"], "")
    if verb["gerund"] == "going" and re.match(r" to (?!the |an? |their )[a-z]", _after(verb)):
        # "Going to kayak" or "going to church": there is no telling a verb from a place.
        return None
    return (lemma, _PASTS[lemma]) if lemma in _SCHEDULED else None


def _after(match: re.Match[str]) -> str:
    return match.string[match.end() :]


def _dated(period: Period, found: DatePhrase) -> str:
    """The date in words that mean the same whenever they are read."""
    phrase = found.text
    start, last = period.start, period.end - timedelta(microseconds=1)
    first_day, last_day = (f"{day.day} {day:%B %Y}" for day in (start, last))
    if re.search(r"\b\d{4}\b", phrase):
        return phrase
    if period.precision in ("minute", "hour", "day") and first_day == last_day:
        clock = re.search(r"\bat \d.*|\bat noon", phrase)
        return f"on {first_day} at {start:%H:%M}" if clock else f"on {first_day}"
    if period.precision == "week" and (last - start).days < 7:
        return f"in the week of {first_day}"
    if period.precision == "month" and start.month == last.month:
        part = re.search(r"\b(?:early |mid[- ]|late )", phrase)
        return f"in {part[0] if part else ''}{start:%B %Y}"
    if season := re.search(r"\b(?:spring|summer|autumn|fall|winter)\b", phrase.lower()):
        return f"in the {season[0]} of {start.year}"
    if period.precision == "year" and start.year == last.year:
        return f"in {start.year}"
    if "weekend" in phrase:
        return f"on the weekend of {first_day}"
    opening = str(start.day) if (start.year, start.month) == (last.year, last.month) else first_day
    if found.relation == "between":
        return f"from {opening} to {last_day}"
    return f"between {opening} and {last_day}"


def topics_of(text: str) -> frozenset[str]:
    words = frozenset(map(singular, content(text) - LIGHT_WORDS - particulars(text)))
    named = _PLACE.search(_MONTH.sub("", text))
    return words - _JOURNEYS | ({JOURNEY} if words & _JOURNEYS and not named else set[str]())


def casts_doubt(sentence: str) -> bool:
    """Whether a plan that the sentence mentions may not have come about."""
    return bool(_IN_DOUBT.search(sentence) or _CALLED_OFF.search(sentence))


def calls_off(sentence: str) -> bool:
    return bool(_CALLED_OFF.search(sentence))


def calls_something_off(sentence: str) -> bool:
    """As "we had to cancel it" does, without saying what."""
    if _CHANGE_OF_MIND.search(sentence) and not re.search(r" (?:about|on|for) \w", sentence):
        return True
    return calls_off(sentence) and bool(_UNNAMED.search(sentence))


def takes_back(sentence: str) -> bool:
    """Whether it withdraws or amends what was said just before: "scratch that", "sorry, June"."""
    if _AMENDS.match(sentence) and (
        _PLACE.search(sentence) or _WHEN.search(sentence) or casts_doubt(sentence)
    ):
        return True
    return bool(_TAKES_BACK.search(sentence))


def denies_the_past(sentence: str) -> bool:
    return bool(re.search(r"\b(?:never|did(?: not|n['’]t))\b", sentence, re.IGNORECASE))


def goes_elsewhere(sentence: str) -> bool:
    """As "we went to Madrid instead" does, without saying instead of what."""
    return bool(_ELSEWHERE.search(sentence))


def stays_home(sentence: str) -> bool:
    return bool(_STAYS_HOME.search(sentence))


def may_change_plans(text: str) -> bool:
    """A quick test that passes every message with a sentence of one of the sorts above."""
    signs = (_IN_DOUBT, _CALLED_OFF, _CHANGE_OF_MIND, _TAKES_BACK, _AMENDING_WORD, _STAYS_HOME)
    return any(sign.search(text) for sign in signs)
