"""Answers questions from an index of each namespace, which it keeps in step with the graph."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import TypeVar

import numpy as np

from ..events.log import Log
from ..graph.snapshot import Snapshot
from ..graph.store import GraphStore
from ..language.models.embedder import Vectors
from ..language.models.reranker import Reranker
from ..runtime.caches import Caches, ViewCache
from ..runtime.errors import Damaged, Unavailable
from .index.files import IndexFiles
from .index.index import Cues, SearchIndex
from .index.view import View
from .options import SearchFilter, SearchSettings
from .prompts.profile import Outline, outline
from .prompts.selection import TurnSelection, select
from .ranking.neighbours import neighbours
from .ranking.query import parse
from .ranking.records import RecordMatch, mentioned_records, rank_records
from .ranking.scores import Match, rank
from .ranking.shortlist import Shortlist
from .vectors.cache import GraphGeneration
from .vectors.sync import LoadedIndex, ModelReplaced, VectorSync, keywords_only

T = TypeVar("T")

_MAX_NAMESPACES = 4_096
_MIN_UNSAVED_ROWS = 2_000
_MAX_UNSAVED_SHARE = 0.03
"""An index is saved once it has read both of these from the graph: what a new process rereads."""


class Searcher:
    """Thread-safe. Constructing it loads no model and opens no file. The lists of strings that
    its methods return are notices."""

    def __init__(
        self, log: Log, graph: GraphStore, caches: Caches, settings: SearchSettings, cues: Cues
    ) -> None:
        self._graph = graph
        self._settings = settings
        self._vectors = VectorSync(graph, caches, settings)
        self._new_index = partial(SearchIndex, with_vectors=self._vectors.is_on, cues=cues)
        self._files = IndexFiles(caches, log, graph)
        self._loaded = ViewCache[LoadedIndex](
            caches, max_views=_MAX_NAMESPACES, max_bytes=settings.index_memory_mb << 20
        )
        self.reranker = None if settings.reranker == "none" else Reranker(settings, caches.home)

    def prepare(self, namespaces: Iterable[str] = ()) -> list[str]:
        """Fetches and loads the models now. In the background, makes the vectors that are missing
        in `namespaces` and in those that have any."""
        notices = self._vectors.prepare(namespaces)
        try:
            if self.reranker:
                self.reranker.load(insist=True)
        except Unavailable as error:
            notices.append(not_reranked(error))
        return notices

    def index(self, namespace: str, after: int, upto: int) -> list[str]:
        """Caches vectors for what was opened in (`after`, `upto`]."""
        notices = self._vectors.embed_new(namespace, after, upto)
        loaded = self._loaded.peek(namespace)
        # An index in use takes the write in now, to spare the next search. It never delays a
        # write by a backlog or a lock, and that search meets and reports any failure.
        if loaded and after <= loaded.index.position and loaded.lock.acquire(blocking=False):
            try:
                with suppress(Unavailable, Damaged):
                    is_in_use = loaded.index.position > 0 and not loaded.is_dropped
                    is_ready = is_in_use and self._vectors.is_complete(loaded)
                    if is_ready and self._advance(loaded, upto):
                        self._vectors.place_cached(loaded)
            finally:
                loaded.lock.release()
        return notices

    def search(
        self, snapshot: Snapshot, text: str, where: SearchFilter, kinds: Collection[str], top_k: int
    ) -> tuple[list[Match], list[str]]:
        """The best facts and episodes, of those `kinds` that are wanted."""
        judge = partial(rank, settings=self._settings, kinds=kinds, top_k=top_k)
        matches, notices = self._ask(snapshot, text, where, top_k, judge)
        return matches or [], notices

    def select(
        self, snapshot: Snapshot, text: str, where: SearchFilter, limit: int
    ) -> tuple[TurnSelection | None, list[str]]:
        """Up to `limit` turns that a prompt needs, or None if the namespace is empty."""
        judge = partial(select, settings=self._settings, snapshot=snapshot, limit=limit)
        return self._ask(snapshot, text, where, max(limit, 1), judge, for_prompt=True)

    def outline(
        self,
        snapshot: Snapshot,
        as_of: int,
        entity: str | None,
        topics: Mapping[str, str],
        limit: int,
    ) -> tuple[Outline, list[str]]:
        """The ids of a profile's facts. Only `topics`, names with descriptions, need the model."""

        def look(loaded: LoadedIndex, view: View) -> tuple[Outline, list[str]]:
            embedder, notices = self._vectors.embedder_for(loaded) if topics else (None, [])

            def embed(texts: Sequence[str]) -> Vectors:
                return _awaited(embedder and embedder.start(texts), notices)

            return outline(view, as_of, entity, topics, limit, self._settings, embed), notices

        return self._look(snapshot, look)

    def records(
        self, snapshot: Snapshot, text: str, where: SearchFilter, top_k: int
    ) -> list[RecordMatch]:
        """The records that answer a question. Of the filter, only its times apply."""
        return self.look_up(snapshot, lambda view: rank_records(view, text, where, top_k))

    def mentioned_records(self, snapshot: Snapshot, text: str, at: int, top_k: int) -> list[str]:
        """Those that hold at `at` and share the most telling words with a text, however few."""
        return self.look_up(snapshot, lambda view: mentioned_records(view, text, at, top_k))

    def neighbours(
        self, snapshot: Snapshot, facts: Sequence[str], as_of: int, count: int
    ) -> dict[str, list[str]]:
        """The facts nearest in meaning to each of these. Without a model there are none."""

        def look(loaded: LoadedIndex, view: View) -> dict[str, list[str]]:
            embedder, _ = self._vectors.embedder_for(loaded)
            return neighbours(view, facts, as_of, count) if embedder else {}

        return self._look(snapshot, look)

    def look_up(self, snapshot: Snapshot, look: Callable[[View], T]) -> T:
        """What `look` finds in the index, which it must not keep. It needs no model."""
        return self._look(snapshot, lambda _, view: look(view))

    def close(self) -> None:
        self._loaded.close()
        self._vectors.close()
        if self.reranker:
            self.reranker.close()

    def _ask(
        self,
        snapshot: Snapshot,
        text: str,
        where: SearchFilter,
        top_k: int,
        judge: Callable[[Shortlist], T],
        for_prompt: bool = False,
    ) -> tuple[T | None, list[str]]:
        """What `judge` makes of the rows that bear on the question, if there are any rows."""
        asked: dict[str, Future[Vectors]] = {}

        def look(loaded: LoadedIndex, view: View) -> tuple[T | None, list[str]] | Future[Vectors]:
            if not view.episode_count and not view.fact_count:
                return None, []
            query = parse(view, text, where.as_of, where.entity)
            embedder, notices = self._vectors.embedder_for(loaded)
            made = None
            if embedder:
                # The query's vectors are made while its keywords are matched.
                made = asked.get(embedder.tag) or embedder.start(query.passages)
                if embedder.is_hosted and not made.done():
                    asked[embedder.tag] = made
                    return made
            vectors = partial(_awaited, made, notices)
            return judge(Shortlist(view, query, vectors, where, top_k, for_prompt)), notices

        # A service's answer is awaited outside the namespace's lock.
        while isinstance(found := self._look(snapshot, look), Future):
            wait([found])
        return found

    def _look(self, snapshot: Snapshot, look: Callable[[LoadedIndex, View], T]) -> T:
        may_load = True
        # A second round is needed only after a rebuild or a change of model.
        while True:
            generation = GraphGeneration(snapshot.namespace, snapshot.generation)
            make = partial(LoadedIndex, generation, self._new_index)
            with self._loaded.lend(*generation, make) as loaded:
                is_new = may_load and not loaded.index.position
                if is_new and (saved := self._files.load(*generation, self._new_index())):
                    (loaded.index, loaded.saved_tag), loaded.embedder = saved, None
                if not self._advance(loaded, snapshot.position):
                    continue
                try:
                    found = look(loaded, loaded.view_at(snapshot.position))
                except ModelReplaced:
                    loaded.is_dropped, may_load = True, False
                    continue
                self._save_if_due(loaded)
                loaded.index_bytes = loaded.index.nbytes
                return found

    def _advance(self, loaded: LoadedIndex, position: int) -> bool:
        """False if the namespace was rebuilt meanwhile, so that rows of two graphs may be mixed."""
        if position <= loaded.index.position:
            return True
        is_current = partial(self._vectors.cache.is_current, loaded.generation)
        loaded.view = None
        try:
            with loaded.moving():
                loaded.index.advance(self._graph, loaded.generation.namespace, position)
        except Exception:
            if is_current():
                raise
        loaded.is_dropped |= not is_current()
        return not loaded.is_dropped

    def _save_if_due(self, loaded: LoadedIndex) -> None:
        index = loaded.index
        due = max(_MIN_UNSAVED_ROWS, _MAX_UNSAVED_SHARE * (index.size + len(index.records)))
        if index.unsaved >= due and not loaded.is_dropped and self._vectors.is_complete(loaded):
            index.unsaved = 0
            self._files.save(*loaded.generation, index, loaded.embedder and loaded.embedder.tag)


def not_reranked(error: Exception) -> str:
    return f"{error} Results are not reranked for now."


def _awaited(made: Future[Vectors] | None, notices: list[str]) -> Vectors:
    """No rows without a model, or if it fails. Then that is the only notice."""
    try:
        if made:
            return made.result()
    except Unavailable as error:
        notices[:] = [keywords_only(error)]
    return np.zeros((0, 0), np.int8)
