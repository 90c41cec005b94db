"""Where sentences end: by a quick test of a whole text, or by a close one of a full stop."""

import re
from itertools import pairwise
from typing import Literal

_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)(?<!\bMrs\.)(?<!\b[ap]\.m\.)(?<!\be\.g\.)"
    r"[.!?]{0,9}[\"”')]?(?=\s)|[。！？]+|\n"
)
Stop = Literal["shortens", "is silent", "ends", "does both"]
"""A silent one is left out, so that "Elm Ltd." is one name wherever it stands."""
_BEFORE_A_NAME = re.compile(r"(?:mrs?|ms|mx|dr|prof|rev|capt|sgt|mt|vs|e\.g|i\.e|approx)\.", re.I)
_AFTER_A_NAME = re.compile(r"(?:inc|corp|ltd|co|bros|rd|ave|blvd|jr|sr|etc)\.", re.I)
_BEFORE_A_FIGURE = re.compile(r"(?:no|apt|ext|vol|jan|feb|aug|sept?|oct|nov|dec)\.", re.I)
_EITHER = re.compile(r"(?:(?:[a-z]\.){2,3}|(?:st|dept|ph\.d)\.)", re.I)
_NEXT_WORD = re.compile(r"[ \t]{1,4}([^\W_]+\.?|[&(])")
_LAST_WORD = re.compile(r"(\S+) \Z")
_A_SUBJECT = re.compile(r" \w{1,30}(?:['’]s| is| was| has| will| \w{2,12}(?:ed|s))\b")
_OPENING = re.compile(
    r"(?:i|im|my|we|our|he|she|it|its|they|his|her|their|you|your|this|that|there)\.?", re.I
)
_CAPITAL_OPENING = re.compile(
    r"(?:The|An?|And|But|So|Also|Then|Now|If|In|On|At|Is|Do|Can|What|How|When|Please|Thanks)\.?"
)
_AFTER_AN_HOUR = re.compile(r"[A-Z]{2,4}\.?|[A-Z][a-z]+day\.?")
_BEFORE_AN_INITIAL = re.compile(r"is|was|at|for|with|by|to|from|and|[A-Z]\w*\.?")
_LABELLED = re.compile(
    r"plan|vitamin|room|block|team|type|grade|option|gate|building|row|series|group|hall|wing|zone",
    re.I,
)
_DOTTED = re.compile(r"\b(Mrs?|Ms|Mx|Dr|Prof|Rev|St|Mt)\.(?= \w)", re.I)


def sentences_of(text: str) -> list[tuple[int, int]]:
    """The span of each sentence, with its closing marks and without the space around it."""
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    parts = ((start, text[start:end]) for start, end in pairwise(edges))
    return [
        (start + len(part) - len(part.lstrip()), start + len(part.rstrip()))
        for start, part in parts
        if part.strip()
    ]


def stop_of(text: str, start: int, end: int) -> Stop:
    """`text[start:end]` is a word with its full stop."""
    word = text[start:end]
    following = _NEXT_WORD.match(text, end)
    preceding = _LAST_WORD.search(text, max(start - 24, 0), start)
    then, before = following[1] if following else "", preceding[1] if preceding else ""
    opens, capital = not then or _opens(then), then[:1].isupper()
    if _BEFORE_A_NAME.fullmatch(word):
        return "shortens"
    if _BEFORE_A_FIGURE.fullmatch(word):
        numbered = word.lower() != "no." or bool(before)
        goes_on = then[:1].isdigit() or (word.lower() != "no." and not (opens or capital))
        return "shortens" if goes_on and numbered else "ends"
    if _AFTER_A_NAME.fullmatch(word) or (word == "St." and _is_a_street(before)):
        return "ends" if opens or capital else "is silent"
    if _EITHER.fullmatch(word):
        timed = word.lower() in ("a.m.", "p.m.") and not _AFTER_AN_HOUR.fullmatch(then)
        return "does both" if opens or (timed and capital) else "shortens"
    if len(word) == 2 and word.isupper() and word != "I." and capital:
        initials = (len(then) == 2 and then[1] == ".") or (len(before) == 2 and before[1] == ".")
        placed = not before or (
            _BEFORE_AN_INITIAL.fullmatch(before) and not _LABELLED.fullmatch(before)
        )
        placed = placed and not (before in ("is", "was") and _A_SUBJECT.match(text, end))
        if (initials or placed) and (not opens or then[1:] == "."):
            return "shortens"
    return "ends"


def _is_a_street(before: str) -> bool:
    """ "Elm St." is one; "St. Louis" is not."""
    ordinal = before[:1].isdigit() and before[-1].isalpha()
    return ordinal or (before.istitle() and before.isalpha() and not _opens(before))


def _opens(word: str) -> bool:
    return bool(_OPENING.fullmatch(word) or _CAPITAL_OPENING.fullmatch(word))


def undotted(name: str) -> str:
    """ "Dr. Lee" and "Dr Lee" are one name."""
    return _DOTTED.sub(r"\1", name)
