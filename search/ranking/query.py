"""Reads a question: whom it names, when it asks about, and which terms are left as its topic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...events.times import from_micros, to_micros
from ...language.dates import find_dates
from ...language.english import cues
from ...language.english.classes import STOP_WORDS
from ...language.english.terms import is_guess, terms, tokens
from ...runtime.unicode import normalized
from ..index.view import View, spellings_of

_MAX_CHARACTERS = 16_000
_MAX_NAME_WORDS = 6
_MAX_NAMES = 16
_MAX_DATES = 8
_MAX_PASSAGES = 8
_SHORT_WORDS = 24
MANY_EPISODES = 50
"""From this many, a question is reworded and results are spread across conversations. Among a
few turns, that blurs the line between an answer and none."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_FRAMING = frozenset(terms(cues.FRAMING))


class NamedEntity(NamedTuple):
    spellings: set[int]
    """The numbers of the entity's names, aliases included."""
    terms: list[str]
    speaks: bool
    is_person: bool


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    terms: list[str]
    """Distinct and sorted. A speaker's name is not among them: people rarely say their own."""
    sentences: list[set[str]]
    """The terms that an answer should hold. A long question has a set for each sentence."""
    passages: list[str]
    """What to embed."""
    names: list[NamedEntity]
    dates: list[tuple[int, int]]
    """The start and the end of each period that it names, in microseconds."""
    as_of: int
    asks: cues.Asks
    personal: bool
    """Whether it is asked in the first person."""
    proper_nouns: set[str]
    """The terms of its capitalised words; empty for a long prompt."""


def parse(view: View, text: str, as_of: int, entity: str | None = None) -> ParsedQuery:
    """Dates resolve against `as_of`. A question that is put about an `entity` is read as if it
    named that entity. Of a very long one, both ends are read."""
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS // 2]}\n{text[-_MAX_CHARACTERS // 2 :]}"
    text = normalized("NFC", text)
    dates = find_dates(text, from_micros(as_of))[:_MAX_DATES]
    found = _find_names(view, text)
    names = [name for name, _ in found]
    given = spellings_of(view, entity) if entity else set[int]()
    if given and all(given != name.spellings for name in names):
        names.append(_name(view, given, ""))
    topic = _blank(text, [span for name, spans in found if name.speaks for span in spans])
    undated = _blank(topic, [date.span for date in dates])
    is_long = len(text.split()) > _SHORT_WORDS
    wanted = [
        {term for term in terms(sentence) if not is_guess(term)} - _FRAMING
        for sentence in (_SENTENCE_END.split(undated) if is_long else [undated])
    ]
    sentences = [required for required in wanted if required]
    all_terms = set(terms(topic))
    personal = cues.in_first_person(text)
    if all_terms and not (sentences or names or dates or personal):
        sentences = [all_terms]
    # Facts about a person are embedded in the first person, so the question is too.
    people = [spans for name, spans in found if name.speaks or name.is_person]
    if not terms(nameless := _blank(text, [span for spans in people for span in spans])):
        nameless = topic
    elif people and not personal and view.episode_count >= MANY_EPISODES:
        nameless = cues.as_asked_by(text, people)
    proper_nouns = [] if is_long else cues.PROPER_NOUN.findall(undated)
    return ParsedQuery(
        terms=sorted(all_terms),
        sentences=sentences,
        passages=_passages(nameless, is_long) if sentences or personal else [],
        names=names,
        dates=[(to_micros(each.period.start), to_micros(each.period.end)) for each in dates],
        as_of=as_of,
        asks=cues.asks_of(text),
        personal=personal,
        proper_nouns=set(terms(" ".join(proper_nouns))),
    )


def _find_names(view: View, text: str) -> list[tuple[NamedEntity, list[tuple[int, int]]]]:
    """The known entities that the text names, longest name first, each with its spans."""
    words = tokens(text)
    found: dict[frozenset[int], tuple[NamedEntity, list[tuple[int, int]]]] = {}
    first = 0
    while first < len(words) and len(found) < _MAX_NAMES:
        following = words[first : first + _MAX_NAME_WORDS]
        length, numbers = _longest_name(view, [w[0] for w in following])
        run = words[first : first + length]
        start, end = run[0][1], run[-1][2]
        first += length
        # "Will" and "The Who" are names only where their capitals say so.
        is_common = all(word in STOP_WORDS for word, _, _ in run)
        opens_sentence = length == 1 and start == 0 and len(words) > 1
        if not numbers or (is_common and (text[start:end].islower() or opens_sentence)):
            continue
        if is_common and end - start == 1:
            continue
        spellings = {other for number in numbers for other in view.spellings(number)}
        name = _name(view, spellings, text[start:end])
        if possessive := cues.POSSESSIVE_ENDING.match(text, end):
            end = possessive.end()
        found.setdefault(frozenset(spellings), (name, []))[1].append((start, end))
    return list(found.values())


def _name(view: View, spellings: set[int], written: str) -> NamedEntity:
    return NamedEntity(spellings, terms(written), view.speaks(spellings), view.is_person(spellings))


def _longest_name(view: View, words: list[str]) -> tuple[int, list[int]]:
    for length in range(len(words), 0, -1):
        whole, longer = view.index.names.spelled(words[:length])
        numbers = [number for number in whole if view.knows(number)]
        if longer and view.speaks(longer):
            # A speaker also goes by a first name.
            numbers += [number for number in longer if view.speaks([number])]
        if numbers:
            return length, numbers
    return 1, []


def _blank(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _passages(text: str, is_long: bool) -> list[str]:
    """One vector blurs a long prompt, so its opening and closing sentences get their own."""
    sentences = [s for s in _SENTENCE_END.split(text) if terms(s)] if is_long else []
    if len(sentences) >= _MAX_PASSAGES:
        sentences = sentences[:2] + sentences[3 - _MAX_PASSAGES :]
    return list(dict.fromkeys(" ".join(passage.split()) for passage in (text, *sentences)))
