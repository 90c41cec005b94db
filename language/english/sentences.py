"""Where the sentences of a text end."""

import re
from itertools import pairwise

_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)(?<!\bMrs\.)(?<!\b[ap]\.m\.)(?<!\be\.g\.)"
    r"[.!?]{0,9}[\"”')]?(?=\s)|[。！？]+|\n"
)


def sentences_of(text: str) -> list[tuple[int, int]]:
    """The span of each sentence, with its closing marks and without the space around it."""
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    parts = ((start, text[start:end]) for start, end in pairwise(edges))
    return [
        (start + len(part) - len(part.lstrip()), start + len(part.rstrip()))
        for start, part in parts
        if part.strip()
    ]
