"""Plans in English: putting one in the past, and noticing words that call one off."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from ..events.claims import Period
from .dates import find_dates
from .dates.sentence import Order
from .likeness import content, particulars, singular
from .local.verbs import FORMS
from .local.vocabulary import word_set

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
_JOURNEYS = word_set("trip travel flight holiday vacation visit journey")
# In the present tense, only these verbs tell of what will happen on a date. "Is saving up for a
# trip in July" does not.
_SCHEDULED = (_TRAVEL - {"be"}) | word_set(
    """move relocate start begin attend run host meet have take get perform play give speak see
    join launch open present graduate compete race camp throw do retire arrive celebrate"""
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
    r"\d|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Christmas|Easter|next|this|to[mn])"
    r"|day\b|\b(?:week|month|year|spring|summer|autumn|fall|winter)"
)
_CALENDAR = re.compile(r" \((?:week of )?(?:\d{1,2} )?(?:[A-Z][a-z]+ )?\d{4}\)")
_UNSURE = re.compile(
    r"n['’]t\b|\b(?:not|never|no|if|unless|whether|maybe|probably|perhaps|possibly|hopefully|might"
    r"|could|would|should|or|when|once|every|each|think\w*|hop(?:e|es|ing)|wish\w*|says?|said"
    r"|(?:is|are) (?:having|getting) to)\b"
)
_ANOTHER_VERB = re.compile(
    r"\b(?:will|is|are|am|has|have|can|plans?|wants?|(?:and|then|but) (?:\w+ing|then))\b|[;:]"
)
_CALLED_OFF = re.compile(
    r"\b(?:cancel|postpon|reschedul|scrap|abandon|call\w* (?:\w+ ){0,3}off|put (?:\w+ ){0,3}off"
    r"|f[ae]ll\w* through|(?:pull|back|dropp?)\w* out|push\w* (?:\w+ ){0,3}(?:back|to)\b"
    r"|(?:n['’]t|not|never) (?:happen|go\b|going|went|make it|made it))|(?:\bis|\bare|['’]s) off\b",
    re.IGNORECASE,
)
_IN_DOUBT = re.compile(
    r"n['’]t\b|\b(?:not|never|no|cannot|instead|miss(?:ed|ing)|skip\w*|delay\w*|moved|changed)\b",
    re.IGNORECASE,
)
_UNNAMED = re.compile(r"\b(?:it|that|this|them|plans?|everything|anymore|after all)\b", re.I)


class Plan(NamedTuple):
    past: str
    """The sentence as it reads once the date has passed."""
    period: Period
    topics: frozenset[str]
    """Words by which a later message may refer to it."""


def may_be_plan(text: str) -> bool:
    """A quick test that every plan passes."""
    return bool(_WHEN.search(text) and _AHEAD.search(text))


def read_plan(text: str, said: datetime, when: Period | None, order: Order) -> Plan | None:
    """None unless the text is one plain statement about one date that lay ahead when said.
    `when` is that date, if it is known already."""
    bare = _CALENDAR.sub("", text)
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
    if re.search(r"\b(?:for|of|by|about|before|after|starting|from) $", bare[:start]) or (
        re.match(r"(?:for|by|before|after)\b", dates[0].text) or re.match("['’]s", bare[end:])
    ):
        return None
    date = _dated(period, dates[0].text)
    changes = [(*verb.span(), past[1]), (start, end, date if start else date[0].upper() + date[1:])]
    rest = content(bare[verb.end() :]) - content(dates[0].text) - particulars(bare)
    for first, last, words in sorted(changes, reverse=True):
        bare = bare[:first] + words + bare[last:]
    journeys = _JOURNEYS if past[0] in _TRAVEL else ()
    return Plan(bare, period, frozenset((*map(singular, rest), *journeys)))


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


def _dated(period: Period, phrase: str) -> str:
    """The date in words that mean the same whenever they are read."""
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
    return f"between {first_day} and {last_day}"


def topics_of(text: str) -> frozenset[str]:
    return frozenset(map(singular, content(text)))


def casts_doubt(sentence: str) -> bool:
    """Whether a plan that the sentence mentions may not have come about."""
    return bool(_IN_DOUBT.search(sentence) or _CALLED_OFF.search(sentence))


def calls_off(sentence: str) -> bool:
    return bool(_CALLED_OFF.search(sentence))


def calls_something_off(sentence: str) -> bool:
    """As "we had to cancel it" does, without saying what."""
    return calls_off(sentence) and bool(_UNNAMED.search(sentence))
