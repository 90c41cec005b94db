"""The documents from which one was renamed. Pure."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...events.documents import DocumentDeleted, Labelled
from .log_contents import LogContents


def former_names(history: LogContents, document: str) -> dict[str, bool]:
    """Each with whether it may go too. Any writer can claim a rename, so one goes only if it is
    deleted, and no version of it says anything that `document` never said."""
    names = [document]
    for name in names:
        events = history.documents.get(name, {}).values()
        claimed = (e.metadata.get("renamed_from") for e in events if isinstance(e, Labelled))
        for old in claimed:
            if isinstance(old, str) and old in history.documents and old not in names:
                names.append(old)

    def texts(name: str) -> Iterator[str]:
        return (history.episodes[each].text for each in history.chunks.get(name, ()))

    said = set(_word_pairs(texts(document) if names[1:] else ()))
    return {
        old: isinstance([*history.documents[old].values()][-1], DocumentDeleted)
        and said.issuperset(_word_pairs(texts(old)))
        for old in names[1:]
    }


def _word_pairs(texts: Iterable[str]) -> Iterator[str | tuple[str, str]]:
    """With the words, these stay the same when a text grows and is cut into other chunks."""
    for line in (line for text in texts for line in text.splitlines()):
        yield from (words := re.findall(r"\w+", line))
        yield from pairwise(words)
