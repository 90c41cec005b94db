"""Chooses the model that an index is searched with, and keeps its vectors in the index."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from ...graph.store import GraphStore
from ...language.models.embedding import Embedder
from ...language.models.settings import ModelSettings
from ...runtime.errors import Damaged, Unavailable
from ..index.index import Index
from ..index.view import View
from .cache import Origin, VectorCache
from .embedders import Embedders
from .reembedder import Reembedder, texts_between

_FILL_BUDGET_S = 0.5
_WRITE_BATCH = 256
_READ_BATCH = 5_000
_MAX_WAITING_SHARE = 0.1
"""Past this share of rows without a vector, the others' lead would spoil the ranking."""

_Rows = tuple[Sequence[tuple[int, str]], Sequence[tuple[int, str]]]
"""Rows with their texts: the facts', then the episodes'."""


@dataclass(slots=True)
class Held:
    """One generation of a namespace in memory. `lock` guards the other fields."""

    origin: Origin
    index: Index
    lock: threading.Lock = field(default_factory=threading.Lock)
    view: View | None = None
    nbytes: int = 0
    dropped: bool = False
    backfill: Future[None] | None = None
    embedder: Embedder | None = None
    """Whose vectors the index holds. It never holds another's."""
    is_stand_in: bool = False
    saved_tag: str | None = None
    """The model whose vectors came with the index, if it was loaded from a file."""


class Outdated(Exception):
    """The index holds the vectors of a model that has been replaced."""


class Meaning:
    """Thread-safe. Constructing it loads no model and opens no file."""

    def __init__(self, graph: GraphStore, home: Path, settings: ModelSettings) -> None:
        self.is_on = settings.embeddings != "none"
        self.vectors = VectorCache(home / "vectors.db", lambda n: graph.checkpoint(n).generation)
        self._graph = graph
        self._models = Embedders(settings, home, self.vectors)
        self._reembedder = Reembedder(graph, self.vectors, self._models.current)
        self._lock = threading.Lock()
        self._backfills: list[threading.Thread] = []

    def prepare(self, namespaces: Iterable[str]) -> list[str]:
        """Loads the model, and starts on the vectors that any namespace lacks. Returns notices."""
        if not self.is_on:
            return []
        known = list(namespaces)
        try:
            known += self.vectors.namespaces()
            model = self._models.current(insist=True)
            behind = sum(bool(set(self.vectors.tags(each)) - {model.tag}) for each in set(known))
        except (Unavailable, Damaged) as error:
            return [f"{error} Until it is there, search uses keywords only, or the model before."]
        finally:
            self._reembedder.add(known)
        notice = (
            f"Namespaces to embed again with {model.name}: {behind}. Search goes on, and the work "
            "is done in the background while `hitherto serve` runs."
        )
        return [notice] if behind else []

    def index(self, namespace: str, after: int, upto: int) -> list[str]:
        """Caches vectors for what was opened in (`after`, `upto`]. Returns notices."""
        if not self.is_on:
            return []
        origin = Origin(namespace, self._graph.checkpoint(namespace).generation)
        texts = texts_between(self._graph, namespace, after, upto)
        try:
            for start in range(0, len(texts), _WRITE_BATCH):
                batch = texts[start : start + _WRITE_BATCH]
                self.vectors.fill(origin, batch, self._models.current())
        except (Unavailable, Damaged) as error:
            return [keywords_only(error)]
        return []

    def embedder_for(self, held: Held) -> tuple[Embedder | None, list[str]]:
        """The model, if one is to be had, with the index's vectors filled in; and notices.
        The caller holds the lock. Raises Outdated."""
        if not self.is_on:
            return None, []
        try:
            embedder = held.embedder or self._choose(held)
            notices = [self._standing_in(held, embedder)] if held.is_stand_in else []
            waiting = self._catch_up(held, embedder)
        except (Unavailable, Damaged) as error:
            return None, [keywords_only(error)]
        if waiting > _MAX_WAITING_SHARE * (len(held.index.facts) + len(held.index.episodes)):
            return None, [f"Search uses keywords alone while {waiting} memories get their vectors."]
        notice = f"{waiting} memories are found by keywords alone while their vectors are made."
        return embedder, [*notices, notice] if waiting else notices

    def place_cached(self, held: Held) -> None:
        """Gives the index those of its missing vectors that are made. The caller holds the lock."""
        if held.embedder is None:
            return
        facts, episodes = _newest_unembedded(held.index, _waiting(held.index))
        for start in range(0, max(len(facts), len(episodes)), _READ_BATCH):
            rows = facts[start : start + _READ_BATCH], episodes[start : start + _READ_BATCH]
            cached = self.vectors.get(held.origin.namespace, held.embedder.tag, _texts(rows))
            _place(held.index, rows, cached)

    def is_complete(self, held: Held) -> bool:
        """Whether the index has every vector that it is to have."""
        is_final = held.embedder is not None and not held.is_stand_in
        return not self.is_on or (is_final and not _waiting(held.index))

    def close(self) -> None:
        """The caller has dropped its indexes."""
        self._reembedder.close()
        with self._lock:
            backfills, self._backfills = self._backfills, []
        for thread in backfills:
            thread.join()
        self._models.close()
        self.vectors.close()

    def _choose(self, held: Held) -> Embedder:
        """The current model, unless an earlier one that can be loaded has more of the vectors."""
        namespace = held.origin.namespace
        try:
            chosen = current = self._models.current()
        except Unavailable:
            if (chosen := self._leader(namespace, None)) is None:
                raise
            current = None
        if current and set(self.vectors.tags(namespace)) - {current.tag}:
            self._reembedder.hurry(namespace, _FILL_BUDGET_S)
            chosen = self._leader(namespace, current.tag) or current
        if held.saved_tag not in (None, chosen.tag):
            raise Outdated
        held.embedder, held.is_stand_in = chosen, chosen is not current
        for corpus in (held.index.fact_texts, held.index.episode_texts):
            corpus.expect_vectors(chosen.dimensions, chosen.gain)
        return chosen

    def _leader(self, namespace: str, unless: str | None) -> Embedder | None:
        tags = self.vectors.tags(namespace)
        if len(tags) > 1:
            tags.sort(key=lambda tag: (self.vectors.count(namespace, tag), tag == unless))
        return self._models.former(tags[-1]) if tags and tags[-1] != unless else None

    def _standing_in(self, held: Held, former: Embedder) -> str:
        namespace = held.origin.namespace
        uses = f"Search uses the model before, {former.name}"
        try:
            current = self._models.current()
        except Unavailable as error:
            return f"{error} {uses}."
        if former.tag not in self.vectors.tags(namespace):
            raise Outdated
        self._reembedder.hurry(namespace, 0)
        notice = f"{uses}, while the memories are embedded again with {current.name}."
        failure = self._reembedder.failure
        return f"{notice} That is paused: {failure}" if failure else notice

    def _catch_up(self, held: Held, embedder: Embedder) -> int:
        """Gives the index its vectors, leaving a long backlog to a thread. Returns its length."""
        if held.backfill is not None and held.backfill.done():
            backfill, held.backfill = held.backfill, None
            backfill.result()
        index = held.index
        if held.backfill is None and _waiting(index):
            self.place_cached(held)
            if embedder.is_hosted and _waiting(index):
                # A service may hang, so a search only ever waits for another thread's call.
                self._reembedder.hurry(held.origin.namespace, _FILL_BUDGET_S)
                self.place_cached(held)
            deadline = time.monotonic() + _FILL_BUDGET_S
            while (rows := _newest_unembedded(index, embedder.batch)) != ([], []):
                if embedder.is_hosted or time.monotonic() > deadline:
                    self._start_backfill(held, embedder)
                    break
                _place(index, rows, self._fill(held, rows, embedder))
        return _waiting(index)

    def _fill(self, held: Held, rows: _Rows, embedder: Embedder) -> dict[str, bytes]:
        # A stand-in's vectors are on their way out, and must not come back once dropped.
        return self.vectors.fill(held.origin, _texts(rows), embedder, keep=not held.is_stand_in)

    def _start_backfill(self, held: Held, embedder: Embedder) -> None:
        outcome = held.backfill = Future[None]()

        def fill() -> None:
            try:
                while not held.dropped and self.vectors.is_current(held.origin):
                    with held.lock:
                        rows = _newest_unembedded(held.index, embedder.batch)
                    if rows == ([], []) or not threading.main_thread().is_alive():
                        break
                    vectors = self._fill(held, rows, embedder)
                    with held.lock:
                        _place(held.index, rows, vectors)
                outcome.set_result(None)
            except Exception as error:  # The next search reports it.
                outcome.set_exception(error)

        thread = threading.Thread(target=fill, name="vector-backfill")
        with self._lock:
            self._backfills = [*(t for t in self._backfills if t.is_alive()), thread]
            thread.start()


def keywords_only(error: Exception) -> str:
    return f"{error} Search uses keywords only for now; missing vectors are filled in later."


def _waiting(index: Index) -> int:
    return len(index.fact_texts.unembedded) + len(index.episode_texts.unembedded)


def _newest_unembedded(index: Index, limit: int) -> _Rows:
    return (
        list(islice(reversed(index.fact_texts.unembedded.items()), limit)),
        list(islice(reversed(index.episode_texts.unembedded.items()), limit)),
    )


def _texts(rows: _Rows) -> set[str]:
    return {text for part in rows for _, text in part}


def _place(index: Index, rows: _Rows, vectors: Mapping[str, bytes]) -> None:
    for corpus, part in zip((index.fact_texts, index.episode_texts), rows, strict=True):
        if found := {row: vectors[text] for row, text in part if text in vectors}:
            matrix = np.frombuffer(b"".join(found.values()), np.int8).reshape(len(found), -1)
            corpus.set_vectors(list(found), matrix)
