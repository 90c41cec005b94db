"""The texts by which a row is found, and a cache of what callers read from them."""

import re
import threading
from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

from ...events.records import spelled
from ...graph.records import values_of
from ...graph.rows import EpisodeRow, FactRow, RecordRow

# The other categories' names are everyday words, which would match too much.
_ASKED_FOR_BY_NAME = ("decision", "insight", "preference")
_THE_USER = re.compile(r"(?:the )?user\b", re.IGNORECASE)

MAX_CACHE_BYTES = 32 << 20
_ENTRY_BYTES, _BYTES_A_CHARACTER = 2_000, 16


def embedded_text(row: EpisodeRow | FactRow) -> str:
    """What is embedded. A fact about a person is put in the first person: a name would fill much
    of a short sentence's vector, and names are matched on their own."""
    if isinstance(row, EpisodeRow):
        return row.text
    is_name = row.subject.istitle() and row.subject.replace(" ", "").isalpha()
    if user := _THE_USER.match(row.text) if row.subject.lower() == "user" else None:
        rest = row.text[user.end() :]
    elif is_name and row.category not in ("project", "insight"):
        rest = row.text.removeprefix(row.subject)
    else:
        return row.text
    if rest.startswith(("'s ", "’s ")):
        return f"My{rest[2:]}"
    return f"I{rest}" if rest.startswith(" ") else row.text


def fact_keywords(fact: FactRow) -> str:
    """A caller's sentence need not repeat the subject, the attribute, value or category."""
    text = fact.text.lower()
    parts = [fact.subject, fact.attribute.replace("_", " "), fact.value]
    if fact.category in _ASKED_FOR_BY_NAME:
        parts.append(fact.category)
    return " ".join([fact.text, *(part for part in parts if part.lower() not in text)])


def record_keywords(row: RecordRow) -> str:
    """Its type, and the names and values of its fields, except those that are false."""
    if row.links:
        return ""
    values = {name: value for name, value in values_of(row).items() if value is not False}
    names = [name.replace("_", " ") for name in values]
    return " ".join([row.type, *names, *map(spelled, values.values())])


class TextCache:
    """Calls a pure function with the arguments after it, or gives its earlier result. Those hold
    users' words, so they are kept with the index, where an erasure drops them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept = LRUCache[Hashable, tuple[Any, int]](MAX_CACHE_BYTES, itemgetter(1))

    @property
    def nbytes(self) -> int:
        """An estimate, from the length of the texts among the arguments."""
        return int(self._kept.currsize)

    def __call__(self, function: Callable[..., Any], *arguments: Hashable) -> Any:
        key = (function, *arguments)
        with self._lock:
            if kept := self._kept.get(key):
                return kept[0]
        result = function(*arguments)
        texts = (getattr(each, "text", each) for each in arguments)
        size = _ENTRY_BYTES + _BYTES_A_CHARACTER * sum(len(t) for t in texts if isinstance(t, str))
        if size <= MAX_CACHE_BYTES:
            with self._lock:
                self._kept[key] = result, size
        return result
