"""Generations that are not live: one being built, or one being deleted.

Each has a `HithertoSpare` node with a lease. When a process dies its lease runs out, and any
other deletes what it left.
"""

import logging
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager

from ...runtime.errors import Unavailable
from .connection import Neo4jConnection

LEASE_S = 30
_DELETE_ROWS = 2_000
_SPARE = "(s:HithertoSpare {generation: $generation})"
_DELETIONS = (
    "MATCH (n:HithertoView) USING INDEX n:HithertoView(_generation, _key) "
    "WHERE n._generation = $generation AND n._key >= 0 "
    "WITH n LIMIT $most DETACH DELETE n RETURN count(*)",
    "MATCH (n:HithertoRow) USING INDEX n:HithertoRow(generation, opened) "
    "WHERE n.generation = $generation AND n.opened >= 0 "
    "WITH n LIMIT $most DETACH DELETE n RETURN count(*)",
)

_logger = logging.getLogger("hitherto")


class SpareGenerations:
    def __init__(self, connection: Neo4jConnection) -> None:
        self._connection = connection
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._tidier: threading.Thread | None = None
        self._tidy_at = 0.0

    def exist(self) -> bool:
        return self._connection.run("MATCH (s:HithertoSpare) RETURN count(s) > 0")[0][0]

    def begin(self, namespace: str, generation: int) -> None:
        self._connection.run(
            "CREATE (:HithertoSpare {generation: $generation, namespace: $namespace, "
            "building: true, renewed: timestamp()})",
            generation=generation,
            namespace=namespace,
        )

    @contextmanager
    def leased(self, generation: int) -> Generator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(LEASE_S / 5):
                try:
                    statement = f"MATCH {_SPARE} SET s.renewed = timestamp()"
                    self._connection.run(statement, generation=generation)
                except Unavailable as error:
                    _logger.warning("A rebuild could not renew its lease: %s", error)

        thread = threading.Thread(target=renew, name="hitherto-lease", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def discard(self, namespace: str, generation: int) -> None:
        """Deletes a build that failed, unless its swap went through after all."""
        # The lock on the checkpoint waits for a swap whose answer was lost.
        is_spare = self._connection.run(
            "OPTIONAL MATCH (c:HithertoCheckpoint {namespace: $namespace}) "
            "SET c.locked = true REMOVE c.locked "
            "WITH c WHERE c IS NULL OR c.generation <> $generation "
            f"MERGE {_SPARE} SET s.namespace = $namespace, s.building = false, "
            "s.renewed = timestamp() RETURN true",
            namespace=namespace,
            generation=generation,
        )
        if is_spare:
            self.delete(generation)

    def delete(self, generation: int) -> None:
        """If the store closes first, it hands the rest to whoever tidies next."""
        run = self._connection.run
        with self.leased(generation):
            for statement in _DELETIONS:
                while not self._closing.is_set():
                    if not run(statement, generation=generation, most=_DELETE_ROWS)[0][0]:
                        break
        ending = "SET s.renewed = 0" if self._closing.is_set() else "DELETE s"
        run(f"MATCH {_SPARE} {ending}", generation=generation)

    def tidy(self) -> None:
        """Deletes the generations whose lease has run out."""
        expired = f"WHERE s.renewed < timestamp() - {LEASE_S * 1000}"
        claim = (
            f"MATCH (s:HithertoSpare) {expired} WITH s LIMIT 1 SET s.locked = true REMOVE s.locked "
            f"WITH s {expired} SET s.building = false, s.renewed = timestamp() RETURN s.generation"
        )
        while not self._closing.is_set() and (claimed := self._connection.run(claim)):
            self.delete(claimed[0][0])

    def outlast(self, namespace: str) -> None:
        """Waits until the namespace's present spares are live or gone, whoever holds them."""
        find = "MATCH (s:HithertoSpare {namespace: $namespace}) RETURN s.generation"
        waiting: set[int] | None = None
        while not self._closing.is_set():
            found = {row[0] for row in self._connection.run(find, namespace=namespace)}
            if not (waiting := found if waiting is None else waiting & found):
                return
            self.tidy()
            self._closing.wait(0.2)
        raise Unavailable("Hitherto was closed before Neo4j had deleted the old graph.")

    def tidy_soon(self) -> None:
        """In the background, and only now and then."""

        def tidy() -> None:
            try:
                self.tidy()
            except Unavailable as error:
                _logger.info("Looking for the remains of a rebuild must wait: %s", error)

        with self._lock:
            if time.monotonic() >= self._tidy_at and not (self._tidier and self._tidier.is_alive()):
                self._tidy_at = time.monotonic() + LEASE_S / 5
                self._tidier = threading.Thread(target=tidy, name="hitherto-tidy", daemon=True)
                self._tidier.start()

    def close(self) -> None:
        self._closing.set()
        if self._tidier:
            self._tidier.join()
