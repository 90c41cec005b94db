"""The keys in the reserved namespace, as they stand at its head."""

import hashlib
import math
import threading
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from ...events.api_keys import KeyCreated, KeyRevoked
from ...events.log import RESERVED
from ...events.times import to_micros
from ...runtime.errors import RateLimited, Unauthenticated

if TYPE_CHECKING:
    from ..engine import Engine


class Held(NamedTuple):
    key: KeyCreated
    created_at: int
    created_by: str | None
    revoked_at: int | None = None


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keyring:
    """Each look asks the log for its head, so another process's change counts at once."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._position = 0
        self._held: dict[str, Held] = {}
        self._by_digest: dict[str, KeyCreated] = {}
        self._rates = Rates()

    @property
    def has_seen_a_key(self) -> bool:
        """Once true, true for ever. It does not ask the log."""
        return bool(self._held)

    def held(self) -> dict[str, Held]:
        """By name, oldest first, revoked ones too."""
        self.refresh()
        with self._lock:
            return dict(self._held)

    def opened_by(self, secret: str) -> KeyCreated:
        self.refresh()
        if (key := self._by_digest.get(digest_of(secret))) is None:
            raise Unauthenticated("The API key is not known here.")
        self._check_in_force(key)
        self._rates.check(key)
        return key

    def admit(self, key: KeyCreated) -> None:
        """Counts one call."""
        self.refresh()
        self._check_in_force(key)
        self._rates.spend(key)

    def is_expired(self, key: KeyCreated) -> bool:
        return key.expires is not None and to_micros(key.expires) <= self._engine.now()

    def refresh(self) -> int:
        """Returns the position of the reserved namespace."""
        head = self._engine.journal.log.head(RESERVED).position
        with self._lock:
            if head > self._position:
                for entry in self._engine.journal.read(RESERVED, self._position, head):
                    for event in entry.events:
                        self._note(event, entry.commit.head.recorded_at, entry.commit.api_key)
                    self._position = entry.commit.head.position
            return self._position

    def _note(self, event: object, at: int, by: str | None) -> None:
        if isinstance(event, KeyCreated):
            self._held[event.name] = Held(event, at, by)
            self._by_digest[event.digest] = event
        elif isinstance(event, KeyRevoked):
            self._held[event.name] = self._held[event.name]._replace(revoked_at=at)

    def _check_in_force(self, key: KeyCreated) -> None:
        if self._held[key.name].revoked_at is not None:
            raise Unauthenticated(f"The API key {key.name} was revoked.")
        if self.is_expired(key):
            raise Unauthenticated(f"The API key {key.name} has expired.")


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
