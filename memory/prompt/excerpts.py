"""What a prompt shows of a turn: its facts where they say it all, and otherwise its words."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...events.times import from_micros
from ...graph.rows import EpisodeRow
from ...graph.search.terms import terms
from ...language.acts import Acts, acts_of, sentences_of
from ...language.borrowed import borrowed_spans
from ..summaries.results import Recalled
from ..summaries.timeless import timeless
from ..summaries.turns import Statement, Turn
from .page import PROFILE, SAID, Heading, Line

_NEWS = 0.2
"""From this chance of being news, a sentence is quoted though it has no word of the question."""
_LASTING = 0.6
_ONLY_ASKS = 0.8
_PLAIN_CHARS = 120
_MAX_CHARS = 600
_MAX_QUESTION_CHARS = 160
_MAX_SENTENCES = 200
_SHORT_WORDS = 5
_OF_SELF = re.compile(r"(?:I|my|we|our)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"\W*(?:no(?:pe|n)?|nah|nein|não|ye[sp]|ya|ja|s[íi]m?|oui)\b", re.IGNORECASE
)
_ADDRESSES = re.compile(r"\byou(?:r|rs)?\b", re.IGNORECASE)
_ASKS = re.compile(r"[?？]\W*$")
_WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b", re.I)
_LOOSE = re.compile(r"\b(?:it|that|this|these|those|them|others|wants?|is (?:\w+ly )?\w+ing to)\b")
"""Marks of a sentence that leans on its conversation, or tells of a passing effort."""
_PARTICULAR = re.compile(r"\d|[a-z,] [A-Z][a-z]")
_PUTS_RIGHT = re.compile(r".{0,20}\b(?:no|sorry|oops|wait|actually|meant?|typo)\b", re.I)
_FIGURE = re.compile(r"\d")


class Wish(NamedTuple):
    """What the question wants."""

    terms: frozenset[str]
    past: bool
    """What no longer holds, too."""
    replies: bool
    """What the assistant said."""


class _Sentence(NamedTuple):
    place: int
    text: str
    terms: frozenset[str]
    acts: Acts
    is_borrowed: bool
    statements: list[Statement]


def excerpt(turn: Turn, before: Turn | None, answering: Collection[str], wish: Wish) -> list[Line]:
    """The lines of a turn that is needed. `answering` are its facts that match the question."""
    question = before and _question(before, turn)
    sentences = _telling(turn, wish, is_reply=bool(question))
    sentences = [each for each in sentences if wish.past or not _is_wholly_outdated(each)]
    shown = [each for each in turn.statements if wish.past or not each.is_outdated]
    stated = [each for each in shown if any(each in s.statements for s in sentences)]
    given = [e for e in shown if not e.is_parsed and (e.fact.id in answering or e in stated)]
    # The grammar's wording serves for one plain statement. Several read better as they were said.
    is_one = len(stated) == 1 and all(each.acts.news >= _NEWS for each in sentences)
    facts = given or (stated if is_one and _is_plain(stated[0]) else [])
    outdated = [each for each in turn.statements if each.is_outdated]
    if all(_is_restated(sentence, facts + outdated, wish) for sentence in sentences):
        return [fact_line(turn, each, SAID) for each in facts]
    words = _clipped(sentences, wish)
    further = [each for each in given if not set(terms(each.fact.value)) <= set(terms(words))]
    values = (e.fact.value for e in outdated if any(e in s.statements for s in sentences))
    note = "; ".join(dict.fromkeys(values))
    quote = _quote(turn, f"{words} (no longer holds: {note})" if note else words, question)
    return [quote, *(fact_line(turn, each, SAID) for each in further)]


def facts_alone(turn: Turn, answering: Collection[str], wish: Wish, *, parsed: bool) -> list[Line]:
    """The lines of a turn whose words are not shown. `parsed` lets the grammar's facts in too."""
    sound = [s for s in _sentences(turn) if parsed and s.acts.news >= _NEWS and not s.is_borrowed]
    return [
        fact_line(turn, each, SAID)
        for each in turn.statements
        if each.fact.id in answering and (wish.past or not each.is_outdated)
        if not each.is_parsed or any(each in sentence.statements for sentence in sound)
    ]


def lasting(turn: Turn, candidates: Collection[str]) -> Iterator[Statement]:
    """Those of the facts that belong in a profile. Of the grammar's, that is what the speaker
    plainly said of themselves or theirs."""
    speaker = (turn.episode.speaker or "user").casefold()
    for each in turn.statements:
        if each.fact.id not in candidates:
            continue
        is_own = each.fact.subject.casefold().partition("'s ")[0] == speaker
        is_order = each.fact.attribute == "instruction"
        if not each.is_parsed:
            yield each
        elif is_own and (is_order or _is_plain(each)):
            is_slot = is_order or each.fact.lane == each.fact.slot
            own = (s for s in _sentences(turn) if each in s.statements and not s.is_borrowed)
            if any(s.acts.news >= _NEWS if is_slot else s.acts.lasting >= _LASTING for s in own):
                yield each


def may_undo(later: Turn, statement: Statement) -> bool:
    """Whether a turn that corrects the statement's turn may be about this part of it."""
    text = later.episode.text[:_MAX_CHARS]
    return bool(_PUTS_RIGHT.match(text)) or not set(terms(statement.fact.value)).isdisjoint(
        terms(text)
    )


def fact_line(turn: Turn, statement: Statement, heading: Heading) -> Line:
    fact, claim, episode = statement.fact, statement.claim, turn.episode
    text = timeless(statement.text, claim, episode) if claim else statement.text
    text = f"Inferred: {text}" if statement.is_inferred else text
    if turn.citation or episode.role != "user":
        text = f"{_voice(turn)}: {text}"
    text = _cut(text, _MAX_CHARS) + _window(statement, episode)
    citation = Recalled(kind="fact", id=fact.id, sources=[episode.id])
    if heading == PROFILE:
        said = from_micros(episode.at, episode.offset_s).date()
        return Line(PROFILE, f"{text} (said {said})", citation, fact.id)
    order = episode.at, episode.arrival, 1 + (claim.number if claim else len(turn.statements))
    return Line(SAID, f"{_day(episode)} {text}", citation, fact.id, order)


def _sentences(turn: Turn) -> list[_Sentence]:
    text = turn.episode.text
    has_trail = turn.citation and (turn.citation.title or turn.citation.headings)
    body = text.find("\n") + 1 if has_trail else 0
    borrowed = borrowed_spans(text) if turn.episode.role == "user" and not turn.citation else []
    spans = [span for span in sentences_of(text) if span[0] >= body][:_MAX_SENTENCES]
    return [
        _Sentence(
            place,
            text[start:end],
            frozenset(terms(text[start:end])),
            acts_of(text[start:end]),
            any(first < end and start < last for first, last in borrowed),
            [each for each in turn.statements if each.is_within(start, end)],
        )
        for place, (start, end) in enumerate(spans)
    ]


def _telling(turn: Turn, wish: Wish, *, is_reply: bool) -> list[_Sentence]:
    """The sentences that are worth their tokens."""
    sentences, role = _sentences(turn), turn.episode.role
    if role == "assistant" and not wish.replies:  # What it says of "you" only echoes the user.
        return [s for s in sentences if not (_ADDRESSES.search(s.text) or _ASKS.search(s.text))]
    if role != "user" or turn.citation:
        return sentences
    if any(each.is_borrowed and each.terms & wish.terms for each in sentences):
        return sentences  # With the words that say whose text it is.
    own = [each for each in sentences if not each.is_borrowed]
    # Only the ends are trimmed, since a sentence in the middle may be what "it" refers to.
    telling = [
        place
        for place, each in enumerate(own)
        if each.acts.news >= _NEWS or _PARTICULAR.search(each.text) or each.terms & wish.terms
    ]
    if not (is_reply or wish.past or any(each.acts.request < _ONLY_ASKS for each in own)):
        return []
    return own[0 if is_reply else telling[0] : telling[-1] + 1] if telling else own


def _is_plain(statement: Statement) -> bool:
    """Whether its sentence is short and stands alone. The grammar keeps words that it cannot
    parse as "Speaker: words"."""
    fact, text = statement.fact, statement.text.removeprefix("The ")
    opens_well = fact.lane == fact.slot or text.startswith(
        (f"{fact.subject} ", f"{fact.subject}'s ")
    )
    return opens_well and len(text) <= _PLAIN_CHARS and not _LOOSE.search(text)


def _is_wholly_outdated(sentence: _Sentence) -> bool:
    outdated = [each for each in sentence.statements if each.is_outdated]
    if not outdated or len(outdated) < len(sentence.statements):
        return False
    # An old home's fact may hold the rest of its sentence too, which the update did not replace.
    said = (f"{s.fact.subject} {s.fact.attribute} {s.fact.value}" for s in outdated)
    return len(sentence.terms - set(terms(" ".join(said)))) <= 2


def _is_restated(sentence: _Sentence, statements: Iterable[Statement], wish: Wish) -> bool:
    own = [each for each in statements if each in sentence.statements]
    said = (s.fact.value if s.is_outdated and not wish.past else s.text for s in own)
    missing = sentence.terms - set(terms(" ".join(said)))
    is_minor = len(missing) == 1 and not wish.past and not _FIGURE.search(min(missing))
    return bool(own) and not sentence.is_borrowed and (not missing or is_minor)


def _question(before: Turn, turn: Turn) -> str | None:
    """What a reply answers, if it would mean little without."""
    tail = before.episode.text[-_MAX_CHARS:]
    sentences = [tail[start:end] for start, end in sentences_of(tail)]
    asked = [each for each in sentences if _ASKS.search(each)]
    if turn.episode.role == "assistant":
        asked = asked or sentences
    elif turn.citation or not _is_reply(turn.episode.text[:_MAX_CHARS]):
        return None
    words = _cut(" ".join(asked[-2:]), _MAX_QUESTION_CHARS)
    return f"{_voice(before)} asked “{words}” " if words else None


def _is_reply(text: str) -> bool:
    """Whether it opens with a bare answer: "Petrov. He starts in May", "no, the blue one"."""
    first = next((text[start:end] for start, end in sentences_of(text)), "")
    is_bare = len(first.split()) <= _SHORT_WORDS and not _OF_SELF.match(first)
    is_bare = is_bare and (first == text.strip() or acts_of(first).news >= _NEWS / 4)
    return is_bare or len(terms(text)) <= 2 or bool(_YES_OR_NO.match(text))


def _clipped(sentences: Sequence[_Sentence], wish: Wish) -> str:
    """Of a long turn, the sentences that best match the question, and those after them."""
    best = max(sentences, key=lambda each: len(each.terms & wish.terms))
    room, kept = _MAX_CHARS, list[_Sentence]()
    for each in sorted(
        sentences,
        key=lambda s: (-len(s.terms & wish.terms), s.place < best.place, abs(s.place - best.place)),
    ):
        if not kept or len(each.text) <= room:
            kept.append(each)
            room -= len(each.text) + 1
    kept.sort(key=lambda each: each.place)
    gaps = ["", *(" " if b.place == a.place + 1 else " … " for a, b in pairwise(kept))]
    return "".join(gap + _around(each.text, wish) for gap, each in zip(gaps, kept, strict=True))


def _around(sentence: str, wish: Wish) -> str:
    """Of one very long sentence, the part from just before a word of the question."""
    if len(sentence) <= _MAX_CHARS:
        return sentence
    hits = (
        word.start() for word in re.finditer(r"\S+", sentence) if wish.terms & {*terms(word[0])}
    )
    start = max(next(hits, 0) - _MAX_CHARS // 4, 0)
    return "…" * bool(start) + _cut(sentence[start:], _MAX_CHARS)


def _cut(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[: chars - 1]}…"


def _quote(turn: Turn, words: str, question: str | None) -> Line:
    episode, voice = turn.episode, _voice(turn)
    # The same figure on another day is another thing.
    key = voice, words.casefold(), question, _day(episode) if _FIGURE.search(words) else None
    return Line(
        SAID,
        f"{_day(episode)} {question or ''}{voice}: {words}",
        Recalled(kind="episode", id=episode.id, sources=[episode.id]),
        key,
        (episode.at, episode.arrival, 0),
    )


def _voice(turn: Turn) -> str:
    speaker, role = turn.episode.speaker, turn.episode.role
    if turn.citation:
        return f"From {turn.citation.label}"
    if not speaker or speaker.casefold() == role:
        return "System prompt" if role == "system" else role.title()
    return speaker if role == "user" else f"{speaker} ({role})"


def _day(episode: EpisodeRow) -> str:
    said = from_micros(episode.at, episode.offset_s)
    return f"{said:%a} {said.date()}" if _WEEKDAY.search(episode.text) else str(said.date())


def _window(statement: Statement, episode: EpisodeRow) -> str:
    """Its bounds, where somebody stated them and its sentence does not."""
    fact, claim = statement.fact, statement.claim

    def day(micros: int) -> str:
        return str(from_micros(micros, episode.offset_s).date())

    if statement.is_outdated and fact.valid_to is not None:
        return f" (no longer holds, as of {day(fact.valid_to)})"
    if claim is None or claim.span_start is not None:
        return ""
    bounds = [f"from {day(claim.start)}"] * (claim.start != claim.said)
    bounds += [f"until {day(claim.end)}"] if claim.end is not None else []
    return f" ({' '.join(bounds)})" if bounds else ""
