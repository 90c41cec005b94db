"""A later sentence may put an amount right: "sorry, it was $35"."""

import re
from collections.abc import Sequence

from ....language.totals.amounts import (
    RATE,
    SOME_CURRENCY,
    amounts_in,
    figures_in,
    measure_of,
    without_amounts,
)
from ....language.totals.kinds import EMPTY_WORDS, kind_words
from ....language.totals.markers import CORRECTS
from .clauses import PASSED_OVER, EventClause
from .mentions import Mention, periods_of

_CLAUSES_BACK = 200
_ADDS = re.compile(r"\b(?:another|again|also|too|second|extra|more)\b|\?$", re.I)
_POINTS_BACK = re.compile(r"\b(?:the|that|was|were|cost|came to)\b", re.I)
_TELLS_NEWS = re.compile(r"\b(?:I|spent|paid|bought|got|ran|did)\b(?!.* (?:for|on) the )", re.I)
_NUMBER = re.compile(r"(?<![\d.,:])\d[\d,]*(?:\.\d+)?k?(?![\w:])")
_SOURCE = re.compile(r"\w+ (?:says|said|shows)\b")
_NO_TOPIC = EMPTY_WORDS | kind_words("no not only just price bill be wrong")


def correct(mentions: dict[EventClause, list[Mention]]) -> None:
    """Puts their amounts right, and drops those that only do that. The clauses are in order."""
    clauses, origins = list(mentions), dict[EventClause, EventClause]()
    for place, right in enumerate(clauses):
        is_figure = _NUMBER.search(right.meant) and not _ADDS.search(right.text)
        earlier = clauses[max(place - _CLAUSES_BACK, 0) : place]
        if is_figure and (wrong := _corrected_by(right, earlier)):
            origins[right], mentions[right] = origins.get(wrong, wrong), []
            for mention in mentions[origins[right]]:
                _put_right(mention, right)


def _corrected_by(right: EventClause, earlier: Sequence[EventClause]) -> EventClause | None:
    # "Oops." may be a sentence of its own.
    sentence = right.episode.text[max(right.span[0] - 20, 0) : right.span[1]]
    if not (cues := list(CORRECTS.finditer(sentence))):
        return None
    old = {value for _, value, _ in figures_in("; ".join(PASSED_OVER.findall(right.text)))}
    # "I actually spent $4 on coffee" is news.
    if _TELLS_NEWS.search(right.meant) and not (old or any(cue["surely"] for cue in cues)):
        return None
    words = without_amounts(_SOURCE.sub("", CORRECTS.sub(" ", right.meant)))
    topic, periods = set(filter(str.isalpha, kind_words(words))) - _NO_TOPIC, periods_of(right)
    own = [each for each in reversed(earlier) if each.episode.speaker == right.episode.speaker]
    # One that names nothing is about this turn or its speaker's last.
    if not (old or (topic and (periods or _POINTS_BACK.search(right.meant)))):
        last = next((each.episode for each in own if each.episode is not right.episode), None)
        own = [each for each in own if each.episode in (right.episode, last)]
    measures = {measure_of(each.unit) for each in right.figures}
    for each in own:
        if (
            each.figures
            and measures <= {measure_of(figure.unit) for figure in each.figures}
            and old <= {figure.value for figure in each.figures}
            and topic <= kind_words(each.text)
            and all(p in periods_of(each) or p.start.date() == each.said.date() for p in periods)
        ):
            return each
    return None


def _put_right(mention: Mention, right: EventClause) -> None:
    new = amounts_in(right.meant) or amounts_in(f"¤{_NUMBER.findall(right.meant)[0]}")
    if len(mention.amounts) == 1 and new.keys() <= {SOME_CURRENCY}:
        # A bare number is in the unit of the one that it replaces.
        new = dict(zip(mention.amounts, new.values(), strict=False))
    measures = set(map(measure_of, new))
    kept = {u: value for u, value in mention.amounts.items() if measure_of(u) not in measures}
    # With a price for each, there is no telling what the new one stands for.
    is_unclear = kept == mention.amounts or RATE.search(f"{mention.clause.meant} {right.meant}")
    mention.amounts, mention.amount_unclear = {} if is_unclear else kept | new, bool(is_unclear)
    mention.corrected_in += (right.episode.id,)
