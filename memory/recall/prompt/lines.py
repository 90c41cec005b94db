"""How a line of a prompt is worded: who said what, and on which day."""

import re
from collections.abc import Iterable

from ....events.times import from_micros
from ....graph.rows import EpisodeRow
from ..fixed_dates import timeless
from ..results import Recalled
from ..turns import RecalledTurn, StatedFact
from .page import PROFILE, SAID, Heading, Line
from .sentences import cut

_MAX_QUESTION_CHARS = 160
_WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b", re.I)


def fact_line(turn: RecalledTurn, statement: StatedFact, heading: Heading = SAID) -> Line:
    fact, claim, episode = statement.fact, statement.claim, turn.episode
    text = timeless(statement.text, claim, episode) if claim else statement.text
    text = f"Inferred: {text}" if statement.is_inferred else text
    if turn.citation or episode.role != "user" or (episode.speaker or "") not in text:
        text = f"{_voice(turn)}: {text}"
    text = cut(text) + _window(statement, episode)
    text += f" ({statement.caveat(episode)})" if statement.doubts else ""
    citation = Recalled(kind="fact", id=fact.id, sources=[episode.id])
    reasons = doubters([statement])
    if heading == PROFILE:
        text += f" (said {_date(episode.at, episode)})"
        return Line(PROFILE, text, citation, fact.id, doubted_by=reasons)
    order = episode.at, episode.arrival, 1 + (claim.number if claim else len(turn.statements))
    return Line(SAID, f"{_day(episode, text)} {text}", citation, fact.id, order, reasons)


def doubters(statements: Iterable[StatedFact]) -> frozenset[str]:
    return frozenset(doubt.episode for each in statements for doubt in each.doubts)


def quote_line(turn: RecalledTurn, words: str, before: RecalledTurn | None, question: str) -> Line:
    episode, text = turn.episode, f"{_voice(turn)}: {words}"
    if before and question:
        verb = "asked" if "?" in question else "said"
        text = f'{_voice(before)} {verb} "{cut(question, _MAX_QUESTION_CHARS)}" {text}'
    day = _day(episode, words)
    # The same figure on another day is another thing.
    key = text.casefold(), day if any(map(str.isdigit, words)) else None
    citation = Recalled(kind="episode", id=episode.id, sources=[episode.id])
    return Line(SAID, f"{day} {text}", citation, key, (episode.at, episode.arrival, 0))


def _voice(turn: RecalledTurn) -> str:
    speaker, role = turn.episode.speaker, turn.episode.role
    if turn.citation:
        return f"From {turn.citation.label}"
    if not speaker or speaker.casefold() == role:
        return "System prompt" if role == "system" else role.title()
    return speaker if role == "user" else f"{speaker} ({role})"


def _day(episode: EpisodeRow, words: str) -> str:
    """With its weekday if the words name one, so that the reader can work out which is meant."""
    said = from_micros(episode.at, episode.offset_s)
    return f"{said:%a} {said.date()}" if _WEEKDAY.search(words) else str(said.date())


def _date(micros: int, episode: EpisodeRow) -> str:
    return str(from_micros(micros, episode.offset_s).date())


def _window(statement: StatedFact, episode: EpisodeRow) -> str:
    """Its end, or the bounds that a caller gave. An extractor's sentence has its own."""
    fact, claim = statement.fact, statement.claim
    if statement.is_outdated and fact.valid_to is not None:
        return f" (no longer holds, as of {_date(fact.valid_to, episode)})"
    if claim is None or claim.span_start is not None:
        return ""
    bounds = [f"from {_date(claim.start, episode)}"] * (claim.start != claim.said)
    bounds += [] if claim.end is None else [f"until {_date(claim.end, episode)}"]
    return f" ({' '.join(bounds)})" if bounds else ""
