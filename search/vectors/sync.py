"""Chooses the model that an index is searched with, and keeps its vectors in the index."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

import numpy as np

from ...graph.store import GraphStore
from ...language.models.embedder import Embedder
from ...language.models.settings import ModelSettings
from ...runtime.batches import batched
from ...runtime.caches import CachedView, Caches
from ...runtime.errors import Damaged, Unavailable
from ..index.corpus import Corpus
from ..index.index import SearchIndex
from ..index.view import View
from .cache import GraphGeneration, VectorCache, texts_between
from .embedders import Embedders
from .reembedder import Reembedder

_FILL_BUDGET_S = 0.5
_WRITE_BATCH = 256
_READ_BATCH = 5_000
_MAX_WAITING_SHARE = 0.1
"""Past this share of rows without a vector, the others' lead would spoil the ranking."""
_EMPTY_BYTES = 60 << 10
"""What an index weighs besides its rows."""


class LoadedIndex(CachedView):
    """One generation of a namespace in memory. Its `lock` guards the other fields."""

    def __init__(self, generation: GraphGeneration, new_index: Callable[[], SearchIndex]) -> None:
        super().__init__()
        self.generation = generation
        self.index = new_index()
        self.index_bytes = 0
        """As of the last search."""
        self.view: View | None = None
        self.backfill: Future[None] | None = None
        self.embedder: Embedder | None = None
        """Whose vectors the index holds. It never holds another's."""
        self.is_stand_in = False
        """Whether that is an earlier model than the settings name."""
        self.saved_tag: str | None = None
        """The model whose vectors came with the index, if it was loaded from a file."""

    @property
    def nbytes(self) -> int:
        return _EMPTY_BYTES + self.index_bytes + self.index.text_cache.nbytes

    def view_at(self, position: int) -> View:
        if self.view is None or self.view.position != position:
            self.view = View(self.index, position)
        return self.view


class ModelReplaced(Exception):
    """The index holds the vectors of a model that has been replaced."""


class VectorSync:
    """Thread-safe. Constructing it loads no model and opens no file."""

    def __init__(self, graph: GraphStore, caches: Caches, settings: ModelSettings) -> None:
        self.is_on = settings.embeddings != "none"
        self.cache = VectorCache(caches, graph)
        self._graph = graph
        self._models = Embedders(settings, caches.home, self.cache)
        self._reembedder = Reembedder(graph, self.cache, self._models.current)
        self._lock = threading.Lock()
        self._backfills: list[threading.Thread] = []

    def prepare(self, namespaces: Iterable[str]) -> list[str]:
        """Loads the model, and starts on the vectors that any namespace lacks. Returns notices."""
        if not self.is_on:
            return []
        known = list(namespaces)
        try:
            known += self.cache.namespaces()
            model = self._models.current(insist=True)
            behind = sum(bool(set(self.cache.tags(each)) - {model.tag}) for each in set(known))
        except (Unavailable, Damaged) as error:
            return [f"{error} Until it is there, search uses keywords only, or the model before."]
        finally:
            self._reembedder.add(known)
        notice = (
            f"Namespaces to embed again with {model.name}: {behind}. Search goes on, and the work "
            "is done in the background while `hitherto serve` runs."
        )
        return [notice] if behind else []

    def embed_new(self, namespace: str, after: int, upto: int) -> list[str]:
        """Caches vectors for what was opened in (`after`, `upto`]. Returns notices."""
        if not self.is_on:
            return []
        generation = GraphGeneration(namespace, self._graph.checkpoint(namespace).generation)
        texts = texts_between(self._graph, namespace, after, upto)
        try:
            for batch in batched(texts, _WRITE_BATCH):
                self.cache.fill(generation, batch, self._models.current())
        except (Unavailable, Damaged) as error:
            return [keywords_only(error)]
        return []

    def embedder_for(self, loaded: LoadedIndex) -> tuple[Embedder | None, list[str]]:
        """The model, if one is to be had, with the index's vectors filled in; and notices.
        The caller holds the lock. Raises ModelReplaced."""
        if not self.is_on:
            return None, []
        try:
            embedder = loaded.embedder or self._choose(loaded)
            notices = [self._standing_in(loaded, embedder)] if loaded.is_stand_in else []
            waiting = self._catch_up(loaded, embedder)
        except (Unavailable, Damaged) as error:
            return None, [keywords_only(error)]
        if waiting > _MAX_WAITING_SHARE * loaded.index.size:
            return None, [f"Search uses keywords alone while {waiting} memories get their vectors."]
        notice = f"{waiting} memories are found by keywords alone while their vectors are made."
        return embedder, [*notices, notice] if waiting else notices

    def place_cached(self, loaded: LoadedIndex) -> None:
        """Gives the index those of its missing vectors that are made. The caller holds the lock."""
        if loaded.embedder is None:
            return
        namespace, tag = loaded.generation.namespace, loaded.embedder.tag
        for corpus in _embedded(loaded.index):
            for rows in map(dict, batched(list(corpus.unembedded.items()), _READ_BATCH)):
                _place(corpus, rows, self.cache.get(namespace, tag, rows.values()))

    def is_complete(self, loaded: LoadedIndex) -> bool:
        """Whether the index has every vector that it is to have."""
        is_final = loaded.embedder is not None and not loaded.is_stand_in
        return not self.is_on or (is_final and not _waiting(loaded.index))

    def close(self) -> None:
        """The caller has dropped its indexes."""
        self._reembedder.close()
        with self._lock:
            backfills, self._backfills = self._backfills, []
        for thread in backfills:
            thread.join()
        self._models.close()
        self.cache.close()

    def _choose(self, loaded: LoadedIndex) -> Embedder:
        """The current model, unless an earlier one that can be loaded has more of the vectors."""
        namespace = loaded.generation.namespace
        try:
            chosen = current = self._models.current()
        except Unavailable:
            if (chosen := self._leader(namespace, None)) is None:
                raise
            current = None
        if current and set(self.cache.tags(namespace)) - {current.tag}:
            self._reembedder.hurry(namespace, _FILL_BUDGET_S)
            chosen = self._leader(namespace, current.tag) or current
        if loaded.saved_tag not in (None, chosen.tag):
            raise ModelReplaced
        loaded.embedder, loaded.is_stand_in = chosen, chosen is not current
        for corpus in _embedded(loaded.index):
            corpus.expect_vectors(chosen.dimensions, chosen.gain)
        return chosen

    def _leader(self, namespace: str, unless: str | None) -> Embedder | None:
        tags = self.cache.tags(namespace)
        if len(tags) > 1:
            tags.sort(key=lambda tag: (self.cache.count(namespace, tag), tag == unless))
        return self._models.former(tags[-1]) if tags and tags[-1] != unless else None

    def _standing_in(self, loaded: LoadedIndex, former: Embedder) -> str:
        namespace = loaded.generation.namespace
        uses = f"Search uses the model before, {former.name}"
        try:
            current = self._models.current()
        except Unavailable as error:
            return f"{error} {uses}."
        if former.tag not in self.cache.tags(namespace):
            raise ModelReplaced
        self._reembedder.hurry(namespace, 0)
        notice = f"{uses}, while the memories are embedded again with {current.name}."
        failure = self._reembedder.failure
        return f"{notice} That is paused: {failure}" if failure else notice

    def _catch_up(self, loaded: LoadedIndex, embedder: Embedder) -> int:
        """Gives the index its vectors, leaving a long backlog to a thread. Returns its length."""
        if loaded.backfill is not None and loaded.backfill.done():
            backfill, loaded.backfill = loaded.backfill, None
            backfill.result()
        index = loaded.index
        if loaded.backfill is None and _waiting(index):
            self.place_cached(loaded)
            if embedder.is_hosted and _waiting(index):
                # A service may hang, so a search only ever waits for another thread's call.
                self._reembedder.hurry(loaded.generation.namespace, _FILL_BUDGET_S)
                self.place_cached(loaded)
            deadline = time.monotonic() + _FILL_BUDGET_S
            while _waiting(index):
                if embedder.is_hosted or time.monotonic() > deadline:
                    self._start_backfill(loaded, embedder)
                    break
                self._fill_batch(loaded, embedder, nullcontext())
        return _waiting(index)

    def _fill_batch(
        self, loaded: LoadedIndex, embedder: Embedder, lock: AbstractContextManager[object]
    ) -> None:
        """The newest rows first. The model works outside `lock`."""
        with lock:
            corpus = max(_embedded(loaded.index), key=lambda each: len(each.unembedded))
            rows = dict(islice(reversed(corpus.unembedded.items()), embedder.batch))
        # A stand-in's vectors are on their way out, and must not come back once dropped.
        keep = not loaded.is_stand_in
        vectors = self.cache.fill(loaded.generation, rows.values(), embedder, keep=keep)
        with lock:
            _place(corpus, rows, vectors)

    def _start_backfill(self, loaded: LoadedIndex, embedder: Embedder) -> None:
        outcome = loaded.backfill = Future[None]()

        def fill() -> None:
            try:
                while _waiting(loaded.index) and threading.main_thread().is_alive():
                    if loaded.is_dropped or not self.cache.is_current(loaded.generation):
                        break
                    self._fill_batch(loaded, embedder, loaded.lock)
                outcome.set_result(None)
            except Exception as error:  # The next search reports it.
                outcome.set_exception(error)

        thread = threading.Thread(target=fill, name="vector-backfill")
        with self._lock:
            self._backfills = [*(t for t in self._backfills if t.is_alive()), thread]
            thread.start()


def keywords_only(error: Exception) -> str:
    return f"{error} Search uses keywords only for now; missing vectors are filled in later."


def _waiting(index: SearchIndex) -> int:
    return len(index.facts.texts.unembedded) + len(index.episodes.texts.unembedded)


def _embedded(index: SearchIndex) -> tuple[Corpus, Corpus]:
    return index.facts.texts, index.episodes.texts


def _place(corpus: Corpus, rows: Mapping[int, str], vectors: Mapping[str, bytes]) -> None:
    if found := {row: vectors[text] for row, text in rows.items() if text in vectors}:
        matrix = np.frombuffer(b"".join(found.values()), np.int8).reshape(len(found), -1)
        corpus.set_vectors(list(found), matrix)
