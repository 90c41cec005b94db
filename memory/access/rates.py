"""Each key's allowance of calls: a bucket that holds a minute's worth and refills evenly."""

import math
import threading
from time import monotonic

from ...events.api_keys import KeyCreated
from ...runtime.errors import RateLimited

_MINUTE_S = 60


class Rates:
    """Counts within this process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._buckets: dict[str, tuple[float, float]] = {}
        """The calls that each key had left, and when."""

    def check(self, key: KeyCreated) -> None:
        with self._lock:
            self._left(key, monotonic())

    def spend(self, key: KeyCreated) -> None:
        with self._lock:
            now = monotonic()
            self._buckets[key.name] = self._left(key, now) - 1, now

    def _left(self, key: KeyCreated, now: float) -> float:
        had, then = self._buckets.get(key.name, (key.rate, now))
        left = min(key.rate, had + (now - then) * key.rate / _MINUTE_S)
        if left < 1:
            wait = math.ceil((1 - left) * _MINUTE_S / key.rate)
            error = RateLimited(
                f"The key {key.name} may make {key.rate:,} calls a minute. Try again in {wait} s."
            )
            error.retry_after_s = wait
            raise error
        return left
