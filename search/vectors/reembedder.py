"""Gives whole namespaces the current model's vectors, in the background, and drops the others."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable

from ...graph.store import GraphStore
from ...language.models.embedder import Embedder
from ...runtime.batches import batched
from ...runtime.errors import HithertoError
from .cache import GraphGeneration, VectorCache, texts_between

_STEP_COMMITS = 200
_RETRY_AFTER_S = 30
_POLL_S = 0.1

_logger = logging.getLogger("hitherto")


class Reembedder:
    """One thread, which lives while there is work. It reads the graph and builds no index."""

    def __init__(self, graph: GraphStore, cache: VectorCache, load: Callable[[], Embedder]) -> None:
        self._graph = graph
        self._cache = cache
        self._load = load
        self._changed = threading.Condition()
        self._queue: OrderedDict[str, None] = OrderedDict()
        self._thread: threading.Thread | None = None
        self._is_closed = False
        self.failure = ""
        """Why the last attempt failed, if it did."""

    def add(self, namespaces: Iterable[str]) -> None:
        with self._changed:
            self._queue.update(dict.fromkeys(namespaces))
            if self._queue and self._thread is None and not self._is_closed:
                self._thread = threading.Thread(target=self._run, name="re-embedding")
                self._thread.start()

    def hurry(self, namespace: str, wait_s: float) -> None:
        """Makes it the next, and waits a little for it to be done."""
        with self._changed:
            self.add([namespace])
            self._queue.move_to_end(namespace, last=False)
            self._changed.wait_for(lambda: namespace not in self._queue or self.failure, wait_s)

    def close(self) -> None:
        """Waits for one batch at most."""
        with self._changed:
            self._is_closed, thread = True, self._thread
        if thread is not None:
            thread.join()

    def _run(self) -> None:
        while namespace := self._next():
            try:
                is_done, self.failure = self._work_on(namespace), ""
            except Exception as error:
                self._rest(namespace, error)
                continue
            with self._changed:
                if is_done:
                    del self._queue[namespace]
                    self._changed.notify_all()

    def _next(self) -> str | None:
        with self._changed:
            if self._queue and not self._must_stop():
                return next(iter(self._queue))
            self._thread = None
            return None

    def _work_on(self, namespace: str) -> bool:
        """False if it was cut short: by a rebuild, an erasure or the end of the process."""
        embedder, cache = self._load(), self._cache
        checkpoint = self._graph.checkpoint(namespace)
        generation = GraphGeneration(namespace, checkpoint.generation)
        for after in range(
            cache.progress(generation, embedder.tag), checkpoint.position, _STEP_COMMITS
        ):
            upto = min(after + _STEP_COMMITS, checkpoint.position)
            texts = set(texts_between(self._graph, namespace, after, upto))
            missing = texts - cache.get(namespace, embedder.tag, texts).keys()
            for batch in batched(missing, embedder.batch):
                if self._must_stop() or not cache.is_current(generation):
                    return False
                cache.fill(generation, batch, embedder)
                self.failure = ""
            cache.note_progress(generation, embedder.tag, upto)
            if upto < checkpoint.position and self._must_stop():
                return False
        if not cache.is_current(generation):
            return False
        cache.drop_others(namespace, embedder.tag)
        return True

    def _rest(self, namespace: str, error: Exception) -> None:
        is_ours = isinstance(error, HithertoError)
        failure = str(error) if is_ours else f"It met {type(error).__name__}."
        with self._changed:
            is_new, self.failure = failure != self.failure, failure
            self._queue.move_to_end(namespace)
            self._changed.notify_all()
        # An interpreter that is exiting refuses work a moment before its main thread ends.
        time.sleep(_POLL_S)
        if is_new and not self._must_stop():
            _logger.warning("Embedding is paused. %s", error, exc_info=None if is_ours else error)
        deadline = time.monotonic() + _RETRY_AFTER_S
        while time.monotonic() < deadline and not self._must_stop():
            time.sleep(_POLL_S)

    def _must_stop(self) -> bool:
        return self._is_closed or not threading.main_thread().is_alive()
