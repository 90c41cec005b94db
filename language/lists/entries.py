"""What lists and the agenda share: sentences in, entries out, and the words that tie them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ...events.claims import Period
from ..english.sentences import sentences_of
from ..english.terms import terms
from ..english.words import pattern
from ..extraction import Turn

MAX_CHARACTERS, _MAX_SENTENCE = 6_000, 1_500
"""How much of a turn, and of a sentence, is read."""
BULLET = " • "
"""Joins the lines of a bulleted list into one sentence."""
_BULLETED = pattern(r"\n\s{0,9}(?:(?:[-*•]|\d\d?[.)]) +|(?=\[[ x]\]))(?:\[([ x])\])?(.*)")
PAST = pattern(
    r"\b(?:\w{2,}[^e\W]ed|rang|rung|bought|got|paid|sent|wrote|written|took|taken|made|went|sold"
    r"|gave|found|met|told|spoke|fed|hung|swept|built|brought|threw|saw|ran|set|put|read|cut)\b"
)
_ALIKE = "call,ring,rang,rung,phone buy,get,grab,pick book,schedule fix,repair send,post,mail"
_SYNONYMS = {terms(w)[0]: group.split(",")[0] for group in _ALIKE.split() for w in group.split(",")}
_FILLERS = """actually really already finally still yet soon later sometime today tonight tomorrow
yesterday morning afternoon evening week weekend month next last monday tuesday wednesday thursday
friday saturday sunday oh ok okay yes yeah yep well btw lol please pls thanks sorry thing stuff one
bit need longer list todo task item track im ive dont cant wont asap anymore instead like right new
way home finish complete sort remove delete scratch scrap forget never mind cross tick manage
though"""
_EMPTY = frozenset(terms(_FILLERS))
_LEAD_IN = pattern(
    r"^(?:(?:oh|ok|okay|yes|yeah|well|so|and|also|plus|but|btw|actually|anyway|ugh|hey|right)\b\W+"
    r"|(?:speaking|talking) (?:of|about) [^,;]{1,60}[,;] ?|(?:that|which) reminds me\W+)+"
)


class ListSentence(NamedTuple):
    text: str
    """Without an opening such as "oh and" or "speaking of dogs"."""
    turn: str
    at: datetime
    episode: str
    speaker: str | None
    asked: str = ""
    """The assistant's question that its turn answers."""
    follows: str = ""
    """The episode of the user's turn before, if that was a moment ago."""
    when: Period | None = None
    """The date that a caller's claim gives it."""


@dataclass(eq=False)
class Entry:
    text: str
    words: set[str]
    """Those by which a later sentence may name it."""
    said: ListSentence
    sources: list[str]
    list_name: str = ""
    when: Period | None = None
    is_open: bool = True
    doubt: ListSentence | None = None
    """Later words that may have closed it."""
    moved: ListSentence | None = None

    def precedes(self, said: ListSentence) -> bool:
        """Whether it was spoken of in the same turn or the one before."""
        return self.sources[-1] in (said.episode, said.follows)

    def close(self, said: ListSentence, *, surely: bool) -> None:
        self.is_open, self.doubt = not surely, said
        self.sources.append(said.episode)


Fit = tuple[bool, *tuple[float, ...]] | None
"""If a sentence may mean an entry: whether surely, and then what ranks it."""


def best(fits: Mapping[Entry, Fit]) -> list[tuple[Entry, bool]]:
    """The entries that fit best, and whether surely. Of two that fit alike, neither is sure."""
    top = max(filter(None, fits.values()), default=None)
    chosen = [entry for entry, fit in fits.items() if fit == top]
    return [(entry, top[0] and len(chosen) == 1) for entry in chosen] if top else []


def words_of(text: str) -> list[str]:
    """The stems that carry its meaning, in order."""
    return [_SYNONYMS.get(term, term) for term in terms(text.lower()) if term not in _EMPTY]


def terms_of(word: str) -> list[str]:
    """The search terms that `words_of` reads as this word."""
    return [term for term, alike in _SYNONYMS.items() if alike == word] or [word]


def sentences(turn: Turn, text: str, asked: str = "", follows: str = "") -> list[ListSentence]:
    """`text` is the part of the turn's that is to be read."""
    prose = "\n".join(text.split("```")[::2])
    said, text = turn.utterance, _BULLETED.sub(_bullet, prose)
    parts = (_LEAD_IN.sub("", text[a:b][:_MAX_SENTENCE]) for a, b in sentences_of(text))
    return [
        ListSentence(p.strip(" .!,;:"), text, said.at, turn.episode, said.speaker, asked, follows)
        for p in parts
    ]


def _bullet(line: re.Match[str]) -> str:
    is_ticked = line[1] in ("x", "X")
    return "" if is_ticked else BULLET + re.sub(r"[.!?](?= |$)", ",", line[2].strip())
