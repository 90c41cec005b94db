"""What lists and the agenda share: sentences in, entries out, and the words that tie them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import NamedTuple

from ...events.claims import Period
from ...graph.search.terms import terms
from ...language.acts import Acts

pattern = partial(re.compile, flags=re.IGNORECASE)

_ALIKE = "call,ring,rang,rung,phone buy,get,grab,pick book,schedule fix,repair send,post,mail"
_SYNONYMS = {terms(w)[0]: group.split(",")[0] for group in _ALIKE.split() for w in group.split(",")}
_FILLERS = """actually really already finally still yet soon later sometime today tonight tomorrow
yesterday morning afternoon evening week weekend month next last monday tuesday wednesday thursday
friday saturday sunday oh ok okay yes yeah yep well btw lol please pls thanks thing stuff one bit
need longer list todo task item track im ive dont asap anymore instead like right new"""
_EMPTY = frozenset(terms(_FILLERS))
_LEAD_IN = pattern(
    r"^(?:(?:oh|ok|okay|yes|yeah|well|so|and|also|plus|but|btw|actually|anyway|ugh|hey|right)\b\W+"
    r"|(?:speaking|talking) (?:of|about) [^,;]{1,60}[,;] ?|(?:that|which) reminds me\W+"
    r"|(?:that|it)'s [^,;\d]{1,40}[,;] (?=(?:and |but )?(?:i|we|speaking)\b))+"
)
PAST = pattern(
    r"\b(?:\w{2,}[^e\W]ed|rang|rung|bought|got|paid|sent|wrote|written|took|taken|made|went|sold"
    r"|gave|found|met|told|spoke|fed|hung|swept|built|brought|threw|saw|ran|set|put|read|cut)\b"
)


class Sentence(NamedTuple):
    text: str
    acts: Acts
    at: datetime
    episode: str
    speaker: str | None
    asked: str = ""
    """The assistant's question that its turn answers."""
    follows: str = ""
    """The episode of the user's turn before, if that was a moment ago."""
    in_request: bool = False
    """Whether its turn asks the assistant to do something."""
    when: Period | None = None
    """The date that a caller's claim gives it."""


@dataclass(eq=False)
class Entry:
    text: str
    words: frozenset[str]
    """Those by which a later sentence may name it."""
    said: Sentence
    sources: list[str]
    list_name: str = ""
    when: Period | None = None
    is_open: bool = True
    doubt: Sentence | None = None
    """Later words that may have closed it."""
    moved: Sentence | None = None


@dataclass
class Tally:
    entries: list[Entry] = field(default_factory=list[Entry])
    unmatched: list[Sentence] = field(default_factory=list[Sentence])
    """They close something, but no entry."""


def words_of(text: str) -> list[str]:
    """The stems that carry its meaning, in order."""
    return [_SYNONYMS.get(term, term) for term in terms(text.lower()) if term not in _EMPTY]


def shared(words: Iterable[str], others: frozenset[str] | set[str]) -> set[str]:
    """Those of `words` that are among the others, but for a slip of the finger."""
    return {w for w in words if w in others or (w[4:] and any(_is_typo(w, o) for o in others))}


def _is_typo(word: str, other: str) -> bool:
    """Two letters are swapped, or one is left out of a long word."""
    short, long = sorted((word, other), key=len)
    if word[0] != other[0] or len(long) > len(short) + 1 or not long.isalpha():
        return False
    if len(long) > len(short):
        return len(long) > 6 and any(long[:i] + long[i + 1 :] == short for i in range(len(long)))
    return sorted(word) == sorted(other) and sum(map(str.__ne__, word, other)) == 2


def without_lead_in(text: str) -> str:
    return _LEAD_IN.sub("", text).strip(" .!,;:")
