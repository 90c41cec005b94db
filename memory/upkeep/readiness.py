"""Whether this process should be sent requests."""

import logging
import math
import threading
import time
from collections.abc import Callable

from ...runtime.errors import HithertoError

_HOLDS_S = 1
"""Anyone may ask, so asking must not load the storage."""

_logger = logging.getLogger("hitherto")


class Probe:
    def __init__(self, touch_storage: Callable[[], None]) -> None:
        self.is_stopping = False
        self._touch_storage = touch_storage
        self._looking = threading.Lock()
        self._looked_at = -math.inf
        self._is_up: bool | None = None

    def is_ready(self) -> bool:
        # While one caller waits for a silent server, the others get the last answer.
        if not self.is_stopping and self._looking.acquire(blocking=self._is_up is None):
            try:
                if time.monotonic() > self._looked_at + _HOLDS_S:
                    self._look()
            finally:
                self._looking.release()
        return bool(self._is_up) and not self.is_stopping

    def _look(self) -> None:
        try:
            self._touch_storage()
            self._is_up = True
        except HithertoError as error:
            if self._is_up is not False:
                _logger.warning("Not ready: %s", error)
            self._is_up = False
        self._looked_at = time.monotonic()
