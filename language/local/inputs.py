"""Words as the network takes them: word pieces, each with marks for what its spelling lacks."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...events.claims import Claim
from ..english.terms import terms
from ..english.words import word_cache
from .labels import NAMES
from .passages import Passage, Word, words_of

_LEADS = ("own earlier", "other's earlier", "assistant's earlier", "this turn's earlier")
PARTS = ("mark", *_LEADS, "user", "assistant", "source", "set", "add", "event", "denial", "value")
FIRST_OWN = 1 + len(_LEADS)
FIRST_KNOWN = PARTS.index("set")
FOCUS = len(PARTS) + 6
"""A token has two marks: the part that it is in, and one of six shapes of word. This one stands
for the shape of the value that is being asked about."""
CLUES = 4
"""How many numbers `clues` gives."""

_FIRST, _BETWEEN, _UNKNOWN, _LINE_BREAK = 101, 102, 100, 1
_MOST_PIECES, _MOST_TOKENS, _KNOWN_TOKENS, _KNOWN_CHARS = 5, 256, 28, 200
_SPEAKER = "user"


class Tokens(NamedTuple):
    ids: list[int]
    marks: list[tuple[int, int]]
    words: list[int]
    """The first token of each word."""

    def add(self, ids: list[int], marks: tuple[int, int]) -> None:
        self.ids.extend(ids)
        self.marks.extend([marks] * len(ids))


class Memo(NamedTuple):
    """A known claim as one speaker's passages are compared with it."""

    tokens: Tokens
    terms: frozenset[str]
    name: int
    """The listed name with which its attribute ends, or else 0."""
    is_own: bool


class Vocabulary:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(path)
        tokenizer.padding = tokenizer.truncation = None
        compiled = tokenizer.compile()

        def pieces(word: str) -> list[int]:
            ids = [_LINE_BREAK] if word == "\n" else [*compiled.encode(word[:60]).ids][1:-1]
            return ids[:_MOST_PIECES] or [_UNKNOWN]

        self._pieces = word_cache(pieces)

    def tokens(self, passage: Passage) -> Tokens:
        made = Tokens([_FIRST], [_marks("mark")], [])
        last: tuple[int, str] | None = None
        for index, word in enumerate(passage.words):
            part = word.back, _part(passage, word, index >= passage.lead)
            if last not in (None, part):
                made.add([_BETWEEN], _marks("mark"))
            # Words of many pieces are cut short, so that all of them fit.
            room = max(1, _MOST_TOKENS - len(made.ids) - (len(passage.words) - index))
            before = passage.words[index - 1] if last == part else None
            made.words.append(len(made.ids))
            made.add(self._pieces(word.text)[:room], _marks(part[1], word, before))
            last = part
        return made

    def memo(self, claim: Claim, speaker: str) -> Memo:
        attribute, text = claim.attribute[:_KNOWN_CHARS], claim.text[:_KNOWN_CHARS]
        text = text if claim.subject in text else f"{claim.subject[:_KNOWN_CHARS]}: {text}"
        text = text.replace(speaker, _SPEAKER) if len(speaker) > 1 else text
        text = text.rstrip(".") if attribute in text else f"{attribute}: {text.rstrip('.')}"
        part = "event" if claim.category == "event" and claim.mode == "add" else claim.mode
        part = "denial" if claim.polarity == "negative" or part == "end" else part
        first = text.rfind(claim.value) if claim.value and claim.attribute != "said" else len(text)
        value = range(first, first + len(claim.value)) if first >= 0 else range(0)
        made, words = Tokens([_FIRST], [_marks(part)], []), words_of(text)
        for before, word in zip([None, *words], words, strict=False):
            marks = _marks("value" if word.start in value else part, word, before)
            made.add(self._pieces(word.text)[: _KNOWN_TOKENS - len(made.ids)], marks)
        names = (attribute, attribute.rpartition(" ")[2], attribute.partition(" ")[0])
        name = next((NAMES.index(each) for each in names if each in NAMES), 0)
        return Memo(made, frozenset(terms_of(words) - {_SPEAKER}), name, claim.subject == speaker)


def paired(known: Tokens, passage: Tokens, focus: int) -> Tokens:
    marks = [
        (part, FOCUS if at == focus else shape) for at, (part, shape) in enumerate(passage.marks)
    ]
    return Tokens(known.ids + passage.ids, known.marks + marks, [])


def terms_of(words: Iterable[Word]) -> set[str]:
    return {term for word in words for term in _terms(word.text)}


def clues(passage: Passage, known: Iterable[tuple[Memo, bool]]) -> list[tuple[float, ...]]:
    """What ties each claim to the passage, apart from its meaning. A claim comes with whether it
    was said just before."""
    own, lead = terms_of(passage.own), terms_of(passage.words[: passage.lead])
    return [
        (len(own & memo.terms) ** 0.5, len(lead & memo.terms) ** 0.5, is_recent, memo.is_own)
        for memo, is_recent in known
    ]


_terms = word_cache(terms)


def _part(passage: Passage, word: Word, is_own: bool) -> str:
    said, source = passage.turns[0], passage.turns[word.back]
    if is_own:
        return said.role if said.role in PARTS and not said.in_document else "source"
    if not word.back:
        return "this turn's earlier"
    if source.role != "user":
        return "assistant's earlier"
    return "own earlier" if source.name == said.name else "other's earlier"


def _marks(part: str, word: Word | None = None, before: Word | None = None) -> tuple[int, int]:
    text = word.text if word else ""
    shape = 0 if text == text.lower() else 1 if text.istitle() else 2
    is_glued = bool(word and before and before.end == word.start)
    return PARTS.index(part), len(PARTS) + shape + 3 * is_glued
