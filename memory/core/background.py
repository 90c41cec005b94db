"""The threads that do the work for which no caller waits, such as extraction."""

import logging
import threading
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import partial

from ...runtime.errors import HithertoError

_THREADS = 4
_STOPPED = "Extraction stopped, and its episodes stay pending: %s"

_is_optional = ContextVar("is_optional", default=False)
_logger = logging.getLogger("hitherto")


class _WoundDown(BaseException):
    """No handler of failures should take it for one."""


class Background:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="hitherto-extraction")
        self._guard = threading.Lock()
        self._queues: dict[str, deque[Callable[[], None]]] = {}
        self._threads: set[int] = set()
        self._is_winding_down = False
        self._closing = threading.Event()
        self._last_failure: str | None = None

    @property
    def is_stopping(self) -> bool:
        return self._is_winding_down or self._closing.is_set()

    def submit(self, namespace: str, work: Callable[[], object]) -> None:
        """A namespace's work is done in order and on one thread, so it holds up no other's."""
        with self._guard:
            if self._must_end():
                return
            if namespace not in self._queues:
                self._pool.submit(self._drain, namespace)
            job = partial(copy_context().run, lambda: self._run(work))
            self._queues.setdefault(namespace, deque()).append(job)

    def repeat(self, method: Callable[[], object], every_s: float) -> None:
        """Calls it until the home is closed or its object is dropped. Nobody asked for the work
        that it submits, so closing ends that at its next commit."""
        alive = weakref.WeakMethod(method)

        def call() -> None:
            if found := alive():
                found()

        def keep_calling() -> None:
            _is_optional.set(True)
            while not self._closing.wait(every_s) and alive():
                self._run(call)

        threading.Thread(target=keep_calling, name="hitherto-backlog", daemon=True).start()

    def wind_down(self) -> None:
        """What runs ends at its next commit. The rest stays pending in the log."""
        self._is_winding_down = True

    def after_commit(self) -> None:
        if self._must_end() and threading.get_ident() in self._threads:
            raise _WoundDown

    def close(self) -> None:
        with self._guard:
            self._closing.set()
        self._pool.shutdown()

    def _must_end(self) -> bool:
        return self._is_winding_down or (_is_optional.get() and self._closing.is_set())

    def _drain(self, namespace: str) -> None:
        self._threads.add(threading.get_ident())
        while True:
            with self._guard:
                if not self._queues[namespace]:
                    del self._queues[namespace]
                    return
                job = self._queues[namespace].popleft()
            job()

    def _run(self, work: Callable[[], object]) -> None:
        if self._must_end():
            return
        try:
            work()
            if threading.get_ident() in self._threads:
                self._last_failure = None
        except _WoundDown:
            pass
        except HithertoError as error:
            # Every queued job meets the same outage.
            if str(error) != self._last_failure:
                _logger.warning(_STOPPED, error)
            self._last_failure = str(error)
        except Exception:
            _logger.exception(_STOPPED, "a fault in Hitherto.")
