"""A turn's sentences, and which of them are worth their tokens."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from ....events.claims import Role
from ....language.discourse.acts import Acts, acts_of
from ....language.discourse.borrowed import borrowed_spans
from ....language.english.sentences import sentences_of
from ....language.english.terms import terms
from ....search.index.texts import TextCache
from ..turns import RecalledTurn

NEWS = 0.2
"""From this chance of being news, a sentence is quoted though it has no word of the question."""
MAX_CHARS = 400

_MAX_SENTENCES = 2_000
_CHANGES, _MAX_CHANGES = 0.5, 2
_OF_SOURCES, _OF_OTHERS = Acts(lasting=1), Acts(chatter=1)
"""The classifier knows only users' sentences."""
_ONLY_ASKS = 0.8
_LONG_REQUEST = 100
_BARE_WORDS = 5
_ASKS = re.compile(r"[?？]\W*$")
_ADDRESSES = re.compile(r"\byou(?:r|rs)?\b(?! (?:can|could|should|might|may|need)\b)", re.I)
_PARTICULAR = re.compile(r"\d|[a-z,] [A-Z][a-z]")
_OF_SELF = re.compile(r"(?:I|my|we|our)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\W*(?:no(?:pe|n)?|nah|nein|não|ye[sp]|ya|ja|s[íi]m?|oui)\b", re.I)


class Wish(NamedTuple):
    """What the question wants."""

    terms: frozenset[str]
    past: bool
    """What no longer holds, too."""
    replies: bool
    """What the assistant said."""


class TurnSentence(NamedTuple):
    place: int
    span: tuple[int, int]
    text: str
    terms: frozenset[str]
    acts: Acts
    is_borrowed: bool


def sentences_in(turn: RecalledTurn, memo: TextCache) -> Sequence[TurnSentence]:
    """Without the line in which a chunk has its title and headings."""
    text, citation = turn.episode.text, turn.citation
    body = text.find("\n") + 1 if citation and (citation.title or citation.headings) else 0
    return memo(_read, text, body, "tool" if citation else turn.episode.role)


def _read(text: str, body: int, role: Role) -> list[TurnSentence]:
    spans = [span for span in sentences_of(text) if span[0] >= body][:_MAX_SENTENCES]
    borrowed = borrowed_spans(text) if role == "user" else []
    found: list[TurnSentence] = []
    for place, (start, end) in enumerate(spans):
        words, is_borrowed = text[start:end], any(a < end and start < b for a, b in borrowed)
        acts = acts_of(words) if role == "user" else _OF_SOURCES if role == "tool" else _OF_OTHERS
        found.append(
            TurnSentence(place, (start, end), words, frozenset(terms(words)), acts, is_borrowed)
        )
    return found


def telling(
    turn: RecalledTurn, sentences: Sequence[TurnSentence], wish: Wish, is_reply: bool
) -> Sequence[TurnSentence]:
    role = turn.episode.role
    if role == "assistant" and not wish.replies:  # What it says of "you" only echoes the user.
        return [s for s in sentences if not (_ADDRESSES.search(s.text) or _ASKS.search(s.text))]
    if role != "user" or turn.citation:
        return sentences
    own = [each for each in sentences if not each.is_borrowed]
    if not own or any(each.is_borrowed and each.terms & wish.terms for each in sentences):
        return sentences  # With the words that say whose text it is.
    if len(own) < len(sentences) and not any(each.acts.news >= NEWS for each in own):
        return []  # They only bring in the text that is left out.
    only_asks = (s.acts.request >= _ONLY_ASKS and len(s.text) < _LONG_REQUEST for s in own)
    if not (is_reply or wish.past) and all(only_asks):
        return []
    # Only the ends are trimmed, since a sentence in the middle may be what "it" refers to.
    wanted = wish.terms.union(
        *(
            terms(each.fact.value)
            for each in turn.statements
            if each.is_outdated or not each.is_parsed
        )
    )
    places = [
        place
        for place, each in enumerate(own)
        if each.acts.news >= NEWS or _PARTICULAR.search(each.text) or each.terms & wanted
    ]
    return own[0 if is_reply else places[0] : places[-1] + 1] if places else own


def question_of(before: RecalledTurn, turn: RecalledTurn, sentences: Sequence[TurnSentence]) -> str:
    """What a reply answers, if it would mean little without."""
    is_assistant = turn.episode.role == "assistant"
    if turn.citation or not sentences or not (is_assistant or opens_bare(sentences)):
        return ""
    tail = before.episode.text[-MAX_CHARS:]
    said = [tail[start:end] for start, end in sentences_of(tail)]
    asked = [each for each in said if _ASKS.search(each)]
    return " ".join((asked or said * is_assistant)[-2:])


def opens_bare(sentences: Sequence[TurnSentence]) -> bool:
    """As "Petrov. He starts in May", "I wish. 915" and "no, the blue one" do."""
    return bool(_YES_OR_NO.match(sentences[0].text)) or any(
        len(each.text.split()) <= _BARE_WORDS
        and not _OF_SELF.match(each.text)
        and (len(sentences) == 1 or each.acts.news >= NEWS / 4)
        for each in sentences[: 1 + (len(sentences[0].text.split()) <= _BARE_WORDS)]
    )


def joined(sentences: Sequence[TurnSentence], wish: Wish) -> str:
    """Of a long turn, the first run of sentences that holds the most words of the question, and
    what may correct it further on."""
    run = sentences
    if sum(len(each.text) + 1 for each in sentences) > MAX_CHARS:
        edges = [0, *accumulate(len(each.text) + 1 for each in sentences)]
        firsts = (n for n, each in enumerate(sentences) if n == 0 or each.terms & wish.terms)
        runs = [sentences[n : max(bisect(edges, edges[n] + MAX_CHARS) - 1, n + 1)] for n in firsts]
        run = max(runs, key=lambda run: len({t for each in run for t in each.terms & wish.terms}))
        later = (s for s in sentences if s.place > run[-1].place and s.acts.change >= _CHANGES)
        run = [*run, *islice(later, _MAX_CHANGES)]
    gaps = [
        "... " * (run[0] is not sentences[0]),
        *(" ... " if b.place > a.place + 1 else " " for a, b in pairwise(run)),
    ]
    words = "".join(gap + _around(each.text, wish) for gap, each in zip(gaps, run, strict=True))
    return words + " ..." * (run[-1] is not sentences[-1] and not words.endswith("..."))


def cut(text: str, chars: int = MAX_CHARS) -> str:
    return text if len(text) <= chars else f"{text[: chars - 3]}..."


def _around(sentence: str, wish: Wish) -> str:
    """Of one very long sentence, the part from just before a word of the question."""
    if len(sentence) <= MAX_CHARS:
        return sentence
    words = re.finditer(r"\S{1,50}", sentence)
    hits = (word.start() for word in words if not wish.terms.isdisjoint(terms(word[0])))
    start = max(next(hits, 0) - MAX_CHARS // 4, 0)
    return "..." * bool(start) + cut(sentence[start:])
