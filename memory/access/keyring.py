"""The keys in the reserved namespace, as they stand at its head, and their allowance of calls."""

import hashlib
import math
import threading
from time import monotonic
from typing import NamedTuple

from ...events.api_keys import KeyCreated, KeyRevoked
from ...events.log import RESERVED
from ...events.times import to_micros
from ...runtime.errors import RateLimited, Unauthenticated
from ..core.home import Home
from ..core.namespace import Namespace

_MINUTE_S = 60


class HeldKey(NamedTuple):
    key: KeyCreated
    created_at: int
    created_by: str | None
    revoked_at: int | None = None


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keyring:
    """Each look asks the log for its head, so another process's change counts at once."""

    def __init__(self, home: Home) -> None:
        self.reserved = Namespace(home, RESERVED)
        self._lock = threading.Lock()
        self._spending = threading.Lock()
        self._position = 0
        self._held: dict[str, HeldKey] = {}
        self._by_digest: dict[str, KeyCreated] = {}
        self._buckets: dict[str, tuple[float, float]] = {}
        """The calls that each key had left in this process, and when."""

    @property
    def has_seen_a_key(self) -> bool:
        """Once true, true for ever. It does not ask the log."""
        return bool(self._held)

    def held(self) -> dict[str, HeldKey]:
        """By name, oldest first, revoked ones too."""
        self.refresh()
        with self._lock:
            return dict(self._held)

    def opened_by(self, secret: str) -> KeyCreated:
        self.refresh()
        if (key := self._by_digest.get(digest_of(secret))) is None:
            raise Unauthenticated("The API key is not known here.")
        self._check_in_force(key)
        self._calls_left(key, monotonic())
        return key

    def admit(self, key: KeyCreated, cost: int = 1) -> None:
        """Counts a call."""
        self.refresh()
        self._check_in_force(key)
        with self._spending:
            now = monotonic()
            self._buckets[key.name] = self._calls_left(key, now) - cost, now

    def is_expired(self, key: KeyCreated) -> bool:
        return key.expires is not None and to_micros(key.expires) <= self.reserved.now()

    def refresh(self) -> int:
        """Returns the position of the reserved namespace."""
        head = self.reserved.head().position
        with self._lock:
            if head > self._position:
                for entry in self.reserved.entries(self._position, head):
                    for event in entry.events:
                        self._note(event, entry.commit.head.recorded_at, entry.commit.api_key)
                    self._position = entry.commit.head.position
            return self._position

    def _note(self, event: object, at: int, by: str | None) -> None:
        if isinstance(event, KeyCreated):
            self._held[event.name] = HeldKey(event, at, by)
            self._by_digest[event.digest] = event
        elif isinstance(event, KeyRevoked):
            self._held[event.name] = self._held[event.name]._replace(revoked_at=at)

    def _check_in_force(self, key: KeyCreated) -> None:
        if self._held[key.name].revoked_at is not None:
            raise Unauthenticated(f"The API key {key.name} was revoked.")
        if self.is_expired(key):
            raise Unauthenticated(f"The API key {key.name} has expired.")

    def _calls_left(self, key: KeyCreated, now: float) -> float:
        """In a bucket that holds a minute's worth and refills evenly. Raises if there is none."""
        had, then = self._buckets.get(key.name, (key.rate, now))
        left = min(key.rate, had + max(now - then, 0) * key.rate / _MINUTE_S)
        if left < 1:
            wait = math.ceil((1 - left) * _MINUTE_S / key.rate)
            error = RateLimited(
                f"The key {key.name} may make {key.rate:,} calls a minute. Try again in {wait} s."
            )
            error.retry_after_s = wait
            raise error
        return left
