"""The thread that extracts the episodes for which no caller waits."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from ...runtime.errors import HithertoError

_STOPPED = "Extraction stopped, and its episodes stay pending: %s"

_logger = logging.getLogger("hitherto")


class _WoundDown(BaseException):
    """No handler of failures should take it for one."""


class Background:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="hitherto-extraction")
        self._thread: int | None = None
        self._is_winding_down = False
        self._last_failure: str | None = None

    def submit(self, work: Callable[[], object]) -> None:
        if not self._is_winding_down:
            self._pool.submit(copy_context().run, self._run, work)

    def wind_down(self) -> None:
        """What runs ends at its next commit. The rest stays pending in the log."""
        self._is_winding_down = True

    def after_commit(self) -> None:
        if self._is_winding_down and threading.get_ident() == self._thread:
            raise _WoundDown

    def close(self) -> None:
        self._pool.shutdown()

    def _run(self, work: Callable[[], object]) -> None:
        if self._is_winding_down:
            return
        self._thread = threading.get_ident()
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
