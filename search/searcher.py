"""Answers questions: keeps an index of each namespace in step with the graph and its vectors."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import JsonValue

from ..events.log import Log
from ..events.times import from_micros, to_micros
from ..graph.store import GraphStore
from ..language import dates
from ..language.models.embedding import Vectors
from ..language.models.reranker import Reranker
from ..runtime.errors import Damaged, Unavailable
from .index.files import IndexFiles
from .index.index import Cues, Index
from .index.view import View
from .prompts.profile import Outline, ProfileQuery, outline
from .query.filters import offer
from .query.question import Dated, Query, clip, read
from .ranking.age import Fading
from .ranking.scores import Match, Weighed, rank, weigh
from .settings import SearchSettings
from .vectors.cache import Origin
from .vectors.reembedder import texts_between
from .vectors.sync import Held, Meaning, Outdated, keywords_only

T = TypeVar("T")

_MAX_DATES = 8
_MAX_NAMESPACES = 4_096
_EMPTY_BYTES = 60 << 10
"""What the objects of an index take, whatever its rows."""
_MIN_UNSAVED_ROWS = 2_000
_MAX_UNSAVED_SHARE = 0.03
"""An index is saved once it has read both of these from the graph: what a new process rereads."""


@dataclass(frozen=True, slots=True)
class SearchQuery:
    text: str
    position: int
    """What was known. The graph is caught up at least this far."""
    as_of: int
    top_k: int
    ended: bool
    """Whether ended and superseded memories are wanted too."""
    scheduled: bool
    """Whether those that start after `as_of` are wanted too."""
    kinds: frozenset[str]
    agent: str | None
    session: str | None
    category: str | None
    metadata: Mapping[str, JsonValue]
    """Every pair must equal the episode's."""
    entity: str | None
    fading: Fading
    for_prompt: bool = False


class Searcher:
    """Thread-safe. Constructing it loads no model and opens no file."""

    def __init__(
        self, log: Log, graph: GraphStore, home: Path, settings: SearchSettings, cues: Cues
    ) -> None:
        """Past `index_memory_mb`, the indexes searched longest ago go; never the latest."""
        self._graph = graph
        self._cues = cues
        self._max_bytes = settings.index_memory_mb << 20
        self._meaning = Meaning(graph, home, settings)
        self._files = IndexFiles(
            log, graph, home / "index", with_vectors=self._meaning.is_on, cues=cues
        )
        self.reranker = None if settings.reranker == "none" else Reranker(settings, home)
        self._lock = threading.Lock()
        self._held: OrderedDict[str, Held] = OrderedDict()

    def prepare(self, namespaces: Iterable[str] = ()) -> list[str]:
        """Fetches and loads the models now. In the background, makes the vectors that are missing
        in `namespaces` and in those that have any. Returns notices."""
        notices = self._meaning.prepare(namespaces)
        try:
            if self.reranker:
                self.reranker.load(insist=True)
        except Unavailable as error:
            notices.append(not_reranked(error))
        return notices

    def index(self, namespace: str, after: int, upto: int) -> list[str]:
        """Caches vectors for what was opened in (`after`, `upto`]. Returns notices."""
        notices = self._meaning.index(namespace, after, upto)
        held = self._held.get(namespace)
        # An index in use takes the write in now, to spare the next search. It never delays a
        # write by a backlog or a lock, and that search meets and reports any failure.
        if held and after <= held.index.position and held.lock.acquire(blocking=False):
            try:
                with suppress(Unavailable, Damaged):
                    is_in_use = held.index.position > 0 and not held.dropped
                    if is_in_use and self._meaning.is_complete(held) and self._advance(held, upto):
                        self._meaning.place_cached(held)
            finally:
                held.lock.release()
        return notices

    def search(self, namespace: str, question: SearchQuery) -> tuple[list[Match], list[str]]:
        """The best matches, and notices."""

        def judge(weighed: Weighed) -> list[Match]:
            return rank(weighed, question.kinds, question.top_k, question.as_of, question.fading)

        matches, notices = self.ask(namespace, question, judge)
        return matches or [], notices

    def ask(
        self, namespace: str, question: SearchQuery, judge: Callable[[Weighed], T]
    ) -> tuple[T | None, list[str]]:
        """What `judge` makes of the rows weighed against the question, if any, and notices."""
        asked: dict[str, Future[Vectors]] = {}

        def look(held: Held, view: View) -> tuple[T | None, list[str]] | Future[Vectors]:
            if not view.episode_count and not view.fact_count:
                return None, []
            query = read_question(view, question.text, question.as_of, question.entity)
            embedder, notices = self._meaning.embedder_for(held)
            vectors: Callable[[], Vectors] = _no_vectors
            if embedder:
                # The query's vectors are made while its keywords are matched.
                made = asked.get(embedder.tag) or embedder.start(query.passages)
                if embedder.is_hosted and not made.done():
                    asked[embedder.tag] = made
                    return made
                vectors = partial(_or_no_vectors, made, notices)
            offered = offer(view, question)
            weighed = weigh(view, query, vectors, offered, question.top_k, question.for_prompt)
            return judge(weighed), notices

        # A service's answer is awaited outside the namespace's lock.
        while isinstance(found := self._look(namespace, question.position, look), Future):
            wait([found])
        return found

    def outline(self, namespace: str, request: ProfileQuery) -> tuple[Outline, list[str]]:
        """The ids of a profile's facts, and notices. Only topics need the model."""

        def look(held: Held, view: View) -> tuple[Outline, list[str]]:
            embedder, notices = None, list[str]()
            if request.topics:
                embedder, notices = self._meaning.embedder_for(held)

            def embed(texts: Sequence[str]) -> Vectors:
                return _or_no_vectors(embedder.start(texts), notices) if embedder else _no_vectors()

            return outline(view, request, embed), notices

        return self._look(namespace, request.position, look)

    def look_up(self, namespace: str, position: int, look: Callable[[View], T]) -> T:
        """What `look` finds in the index, which it must not keep. It needs no model."""
        return self._look(namespace, position, lambda _, view: look(view))

    def purge(self, namespace: str, upto: int) -> None:
        """Drops the index, its files, and the vector of each text that the graph no longer holds.
        The graph's generation must have changed first: that keeps any process from putting one
        back."""
        with self._lock:
            if held := self._held.pop(namespace, None):
                held.dropped = True
        self._files.purge(namespace)
        self._meaning.vectors.keep_only(namespace, texts_between(self._graph, namespace, 0, upto))

    def close(self) -> None:
        with self._lock:
            for held in self._held.values():
                held.dropped = True
            self._held.clear()
        self._meaning.close()
        if self.reranker:
            self.reranker.close()

    def _look(self, namespace: str, position: int, look: Callable[[Held, View], T]) -> T:
        may_load = True
        while True:
            held = self._hold(namespace)
            with held.lock:
                is_new = may_load and not held.index.position and not held.dropped
                if is_new and (saved := self._files.load(held.origin)):
                    (held.index, held.saved_tag), held.view, held.embedder = saved, None, None
                # A second turn is needed only after a rebuild, an eviction or a change of model.
                if held.dropped or not self._advance(held, position):
                    continue
                if held.view is None or held.view.position != position:
                    held.view = View(held.index, position)
                try:
                    found = look(held, held.view)
                except Outdated:
                    held.dropped, may_load = True, False
                    continue
                self._save_if_due(held)
                held.nbytes = held.index.nbytes
            self._evict()
            return found

    def _hold(self, namespace: str) -> Held:
        origin = Origin(namespace, self._graph.checkpoint(namespace).generation)
        with self._lock:
            held = self._held.pop(namespace, None)
            if held is not None and held.origin != origin:
                held.dropped = True
            if held is None or held.dropped:
                held = Held(origin, Index(with_vectors=self._meaning.is_on, cues=self._cues))
            self._held[namespace] = held
            return held

    def _advance(self, held: Held, position: int) -> bool:
        """False if the namespace was rebuilt meanwhile, so that rows of two graphs may be mixed."""
        if position <= held.index.position:
            return True
        held.view = None
        try:
            held.index.advance(self._graph, held.origin.namespace, position)
        except BaseException:
            held.dropped = True
            if self._meaning.vectors.is_current(held.origin):
                raise
            return False
        held.dropped |= not self._meaning.vectors.is_current(held.origin)
        return not held.dropped

    def _save_if_due(self, held: Held) -> None:
        index = held.index
        due = max(_MIN_UNSAVED_ROWS, _MAX_UNSAVED_SHARE * (len(index.facts) + len(index.episodes)))
        if index.unsaved >= due and not held.dropped and self._meaning.is_complete(held):
            index.unsaved = 0
            self._files.save(held.origin, index, held.embedder.tag if held.embedder else None)

    def _evict(self) -> None:
        with self._lock:
            total = sum(map(_weight, self._held.values()))
            while len(self._held) > (1 if total > self._max_bytes else _MAX_NAMESPACES):
                _, oldest = self._held.popitem(last=False)
                oldest.dropped = True
                total -= _weight(oldest)


def _weight(held: Held) -> int:
    """The memo grows after a search has weighed its index."""
    return _EMPTY_BYTES + held.nbytes + held.index.memo.nbytes


def fading_of(settings: SearchSettings) -> Fading:
    return Fading(
        settings.fade_facts_days, settings.fade_preferences_days, settings.fade_episodes_days
    )


def read_question(view: View, text: str, as_of: int, entity: str | None = None) -> Query:
    """Dates in the text resolve against `as_of`."""
    text = clip(text)
    periods = [
        Dated(phrase.span, to_micros(phrase.period.start), to_micros(phrase.period.end))
        for phrase in dates.find_dates(text, from_micros(as_of))[:_MAX_DATES]
    ]
    return read(view, text, periods, entity)


def not_reranked(error: Exception) -> str:
    return f"{error} Results are not reranked for now."


def _no_vectors() -> Vectors:
    return np.zeros((0, 0), np.int8)


def _or_no_vectors(made: Future[Vectors], notices: list[str]) -> Vectors:
    try:
        return made.result()
    except Unavailable as error:
        notices[:] = [keywords_only(error)]
        return _no_vectors()
