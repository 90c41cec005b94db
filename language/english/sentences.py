"""Where sentences end, and titles without their full stops."""

import re
from itertools import pairwise
from typing import Literal

_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)(?<!\bMrs\.)(?<!\b[ap]\.m\.)(?<!\be\.g\.)"
    r"[.!?]{0,9}[\"”')]?(?=\s)|[。！？]+|\n"
)
Stop = Literal["shortens", "is silent", "ends", "does both"]
"""A silent one is left out, so that "Elm Ltd." is one name wherever it stands."""
_LAST_WORD = re.compile(r"(\S+) \Z")
_OPENING = re.compile(
    r"(?:i|im|my|we|our|he|she|it|its|they|his|her|their|you|your|this|that|there)\.?", re.I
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


def undotted(name: str) -> str:
    """ "Dr. Lee" and "Dr Lee" are one name."""
    return _DOTTED.sub(r"\1", name)
