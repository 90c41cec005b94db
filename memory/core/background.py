"""The threads that do the work for which no caller waits, such as extraction."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

from ...runtime.errors import HithertoError

_THREADS = 4
_STOPPED = "Extraction stopped, and its episodes stay pending: %s"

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
        self._last_failure: str | None = None

    def submit(self, namespace: str, work: Callable[[], object]) -> None:
        """A namespace's work is done in order and on one thread, so it holds up no other's."""
        if self._is_winding_down:
            return
        with self._guard:
            if namespace not in self._queues:
                self._pool.submit(self._drain, namespace)
            job = partial(copy_context().run, self._run, work)
            self._queues.setdefault(namespace, deque()).append(job)

    def wind_down(self) -> None:
        """What runs ends at its next commit. The rest stays pending in the log."""
        self._is_winding_down = True

    def after_commit(self) -> None:
        if self._is_winding_down and threading.get_ident() in self._threads:
            raise _WoundDown

    def close(self) -> None:
        self._pool.shutdown()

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
        if self._is_winding_down:
            return
        try:
            work()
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
