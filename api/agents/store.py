"""A LangGraph store. Each item is a document: its value in the metadata, its words as the text."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, cast
from urllib.parse import quote

from anyio.to_thread import run_sync
from langgraph.store import base

from ...memory.core.checks import MAX_PAGE
from ...results import Document, EpisodeHit
from ...runtime.errors import NotFound
from ..adapters import Backing, document_or_none, every_document
from .store_filters import fits, has_fields

_NAME = "langgraph"


class LangGraphStore(base.BaseStore):
    """Keeps all its items in the one namespace of a `Memory` or a `Client`.

    With `extract=True`, facts are drawn from the items' words too.
    """

    def __init__(self, memory: Backing, *, extract: bool = False) -> None:
        self._memory = memory
        self._extract = extract

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """As in LangGraph's own stores, the reads do not see the batch's writes."""
        given = list(ops)
        results = [self._read(op) for op in given]
        for op in given:
            if isinstance(op, base.PutOp):
                self._write(op)
        return results

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await run_sync(self.batch, list(ops))

    def _read(self, op: base.Op) -> base.Result:
        if isinstance(op, base.GetOp):
            document = self._whole(_prefix(op.namespace) + _key(op.key))
            return document and base.Item(**_fields(document))
        if isinstance(op, base.SearchOp):
            return self._search(op)
        if isinstance(op, base.ListNamespacesOp):
            found: set[tuple[str, ...]] = set()
            for each in self._documents(()):
                name = _fields(each)["namespace"]
                is_wanted = all(fits(name, *test) for test in op.match_conditions or ())
                if is_wanted and name[: op.max_depth] not in found and self._whole(each.id):
                    found.add(name[: op.max_depth])
            return sorted(found)[op.offset : op.offset + op.limit]
        return None

    def _whole(self, identity: str) -> Document | None:
        """None if a passage was erased: the value in the metadata would still show its words."""
        found = document_or_none(self._memory, identity)
        if found and len(found.chunks) == found.document.chunk_count:
            return found.document if _NAME in found.document.metadata else None
        return None

    def _write(self, op: base.PutOp) -> None:
        identity = _prefix(op.namespace) + _key(op.key)
        if op.value is None:
            with suppress(NotFound):
                self._memory.delete_document(identity)
            return
        item = {"namespace": op.namespace, "key": op.key, "value": dict(op.value)}
        self._memory.add_document(
            "\n".join(_words(op)),
            id=identity,
            metadata={_NAME: item, **_labels(op.namespace)},
            source=_NAME,
            agent=_NAME,
            extract=self._extract,
        )

    def _search(self, op: base.SearchOp) -> list[base.SearchItem]:
        """Those that match the query best first, then the rest, the last written first."""
        scores: dict[str | None, float] = {}
        if op.query and op.query.strip():
            found = self._memory.search(
                op.query,
                top_k=MAX_PAGE,
                kinds=["episode"],
                agent=_NAME,
                metadata=_labels(op.namespace_prefix),
            )
            scores = {h.document: h.score for h in found.results[::-1] if isinstance(h, EpisodeHit)}
        listed = self._documents(op.namespace_prefix)
        kept = [each for each in listed if has_fields(_fields(each)["value"], op.filter or {})]
        kept.sort(key=lambda each: (scores.get(each.id, -math.inf), each.updated_at), reverse=True)
        whole = (each for each in kept if self._whole(each.id))
        return [
            base.SearchItem(**_fields(each), score=scores.get(each.id))
            for each in islice(whole, op.offset, op.offset + op.limit)
        ]

    def _documents(self, namespace: tuple[str, ...]) -> Iterator[Document]:
        found = every_document(self._memory, _prefix(namespace))
        return (each for each in found if _NAME in each.metadata)


def _prefix(namespace: tuple[str, ...]) -> str:
    return "".join(f"{_escaped(label)}/" for label in (_NAME, *namespace))


def _key(key: str) -> str:
    """No escaped text is a lone %, so it can stand for the empty key."""
    return _escaped(key) or "%"


def _escaped(text: str) -> str:
    return "".join(c if c.isprintable() and c not in " /%" else quote(c, safe="") for c in text)


def _labels(namespace: tuple[str, ...]) -> dict[str, str]:
    """They let a search be held to a prefix before it ranks."""
    return {f"{_NAME}_{depth}": label for depth, label in enumerate(namespace)}


def _fields(document: Document) -> dict[str, Any]:
    item = cast(dict[str, Any], document.metadata[_NAME])
    times = {"created_at": document.created_at, "updated_at": document.updated_at}
    return item | times | {"namespace": tuple(item["namespace"])}


def _words(op: base.PutOp) -> Iterable[str]:
    if op.index is None:
        return _leaves(op.value, "")
    return [text for path in op.index or () for text in base.get_text_at_path(op.value, path)]


def _leaves(value: object, name: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for inner, each in cast(Mapping[object, object], value).items():
            yield from _leaves(each, f"{name} {inner}".strip())
    elif isinstance(value, list | tuple):
        for each in cast(list[object], value):
            yield from _leaves(each, name)
    elif value is not None:
        yield f"{name}: {value}"
