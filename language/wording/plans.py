"""Plans in English: telling of one whose date has passed, without saying that it took place."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from ...events.claims import Period
from ...events.times import full_date
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..dates.sentence import Order
from ..english.inflection import FORMS
from ..english.words import word_set

_VERBS = sorted(
    {lemma for lemma, forms in FORMS.values() if "past" in forms}
    | word_set("perform compete present race sail camp tour cancel")
)
_TRAVEL = word_set("go fly travel visit head drive leave sail tour stay be return come")
# In the present tense, only these verbs tell of what will happen on a date. "Is saving up for a
# trip in July" does not.
_SCHEDULED = (_TRAVEL - {"be"}) | word_set(
    """move relocate start begin attend run host meet have take get perform play give speak see
    join launch open present graduate compete race camp hike throw do retire arrive celebrate"""
)
_SHAPES = {
    **{f"{lemma.removesuffix('e')}ing": lemma for lemma in _VERBS},
    **{word: lemma for word, (lemma, forms) in FORMS.items() if "gerund" in forms},
}
_FILLER = r"(?:(?:also|finally|actually|just|now|definitely|officially|all|both) )*"
_AHEAD = re.compile(
    rf"\b(?:(?:will|(?:is|are) {_FILLER}(?:going|planning|due|set|scheduled|about) to"
    rf"|plans? to) {_FILLER}(?:be (?P<lasting>\w+ing)|(?P<base>{'|'.join(_VERBS)}|be))"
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
_ATTACHED = re.compile(r"\b(?:for|of|by|about|before|after|starting|from) $")
_LOOSE = re.compile(r"(?:for|by|before|after)\b")
_NAMES = re.compile(r"(?!(?:The|An?) )(?:[^\W\d_a-z][^\W\d_]*,? |and |user )+")
_PAST_PLAN = re.compile(r"\b(?:had planned|(?:was|were) due to) ")


class PastPlan(NamedTuple):
    past: str
    """The sentence as it reads once the date has passed."""
    period: Period


def may_be_plan(text: str) -> bool:
    """A quick test that every plan passes."""
    return bool(_WHEN.search(text) and _AHEAD.search(text))


def is_past_plan(text: str) -> bool:
    """Whether it is worded as `PastPlan.past` is."""
    return bool(_PAST_PLAN.search(text))


def read_plan(text: str, said: datetime, when: Period | None, order: Order) -> PastPlan | None:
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
    lemma = _lemma(verb)
    if lemma is None or period.end <= said or (start < verb.end() and end > verb.start()):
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
    if " for " in between and lemma not in _TRAVEL:
        return None
    date = _dated(period, dates[0])
    planned = _as_planned(verb, lemma, bare[end if start == 0 else 0 : verb.start()].lstrip(", "))
    changes = [(*verb.span(), planned), (start, end, date if start else date[0].upper() + date[1:])]
    for first, last, words in sorted(changes, reverse=True):
        bare = bare[:first] + words + bare[last:]
    return PastPlan(bare, period)


def _lemma(verb: re.Match[str]) -> str | None:
    if verb["outing"] or verb["base"]:
        return verb["base"] or "go"
    if verb["gerund"] == "going" and re.match(r" to (?!the |an? |their )[a-z]", _after(verb)):
        # "Going to kayak" or "going to church": there is no telling a verb from a place.
        return None
    simple = verb["simple"] and FORMS[verb["simple"]][0]
    lemma = simple or _SHAPES.get(verb["lasting"] or verb["gerund"])
    return lemma if lemma in _SCHEDULED else None


def _as_planned(verb: re.Match[str], lemma: str, subject: str) -> str:
    """The words that replace the verb's group. A flight or a lease makes no plans: it is due."""
    if verb["outing"]:
        return "had planned"
    if lemma != "be" and _NAMES.fullmatch(subject):
        return f"had planned to {lemma}"
    if verb[0].startswith(("will", "plan ")):
        is_plural = " and " in subject or re.search(r"\b[a-z]+[^su'’]s $", subject)
    else:
        is_plural = verb[0].startswith("are")
    return f"{'were' if is_plural else 'was'} due to {lemma}"


def _after(match: re.Match[str]) -> str:
    return match.string[match.end() :]


def _dated(period: Period, found: DatePhrase) -> str:
    """The date in words that mean the same whenever they are read."""
    phrase = found.text
    start, last = period.start, period.end - timedelta(microseconds=1)
    first_day, last_day = full_date(start), full_date(last)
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
