"""Which log and which graph store the settings choose. No other module asks."""

import socket
import sys
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import cast

from ..events.log import Log
from ..events.sqlite_log import SqliteLog
from ..graph.analysis.queries import CypherResult, Query
from ..graph.neo4j import marker
from ..graph.snapshot import Snapshot
from ..graph.sqlite_store import SqliteStore
from ..graph.store import GraphStore
from ..runtime.caches import Caches, FileCache
from ..runtime.errors import HithertoError, InvalidInput
from ..runtime.extras import needing_extra
from ..runtime.leases import FileLeases, Leases, ThreadLeases
from ..runtime.threads import Lazy
from .core.namespace import Namespace
from .settings import Settings

LOG_FILE = "log.db"
EXTRACTION_FOLDER = "extraction"
CHOSEN_BY = frozenset({"kafka", "kafka_topic", "neo4j", "neo4j_database"})
"""The settings that say where the data is."""


def embedded(settings: Settings) -> Settings:
    return settings.model_copy(update={"kafka": None, "neo4j": None})


class Storage:
    def __init__(self, home: Path, settings: Settings) -> None:
        self._home = home
        self._settings = settings
        self._log_covers_graph = False
        self.caches = Caches(home)
        self._cypher_copies = FileCache(self.caches, "cypher")

    @property
    def log_is_shared(self) -> bool:
        """Whether other homes may write to it."""
        return bool(self._settings.kafka)

    @property
    def log_name(self) -> str:
        if self._settings.kafka:
            return f"the topics {self._settings.kafka_topic}-* of Kafka at {self._settings.kafka}"
        return str(self._home / LOG_FILE)

    @property
    def graph_identity(self) -> str:
        """The same in every process that writes to this graph."""
        if self._settings.neo4j:
            return f"{self._settings.neo4j} {self._settings.neo4j_database}"
        return f"{socket.gethostname()}:{self._home}"

    @property
    def cypher_sees_every_namespace(self) -> bool:
        return bool(self._settings.neo4j)

    @property
    def cypher_sees_the_past(self) -> bool:
        return not self._settings.neo4j

    def run_cypher(self, namespace: Namespace, snapshot: Snapshot, query: Query) -> CypherResult:
        """A store with no Cypher of its own is copied, through its port, into ladybug."""
        log = namespace.home.log
        if self._settings.neo4j:
            from ..graph.neo4j import query as on_neo4j
            from ..graph.neo4j.store import Neo4jStore

            # A log whose files were put back from a copy has its old identity, and its old keys.
            if not self._log_covers_graph:
                cast(Neo4jStore, snapshot.store).check_commits(self.log_name, log)
                self._log_covers_graph = True
            return on_neo4j.run(snapshot, query)
        from ..graph.cypher import embedded as on_a_copy

        head = log.head_at(snapshot.namespace, snapshot.position)
        return on_a_copy.run(self._cypher_copies, snapshot, head.hash if head else "", query)

    def check_choice(self) -> None:
        """A forgotten variable must not start a second history, which no server would see."""
        is_new = not (self._settings.kafka or (self._home / LOG_FILE).exists())
        if is_new and (index := next(self._home.glob("kafka-*.db"), None)):
            raise InvalidInput(
                f"The home {self._home} was used with Kafka, and `kafka` is not set. Set "
                f"HITHERTO_KAFKA, or use another home. To start an embedded log here, delete "
                f"{index.name}."
            )
        if is_new:
            self._check_mark("")

    def check_graph(self, graph: GraphStore) -> None:
        """For a job that must not begin on the log if the graph is another log's."""
        with _refusing_another_log():
            graph.checkpoint("default")

    def open_log(self) -> Log:
        if not self._settings.kafka:
            return SqliteLog(self._home / LOG_FILE)
        with needing_extra("kafka"):
            from ..events.kafka.log import KafkaLog

        return KafkaLog(self._settings, self._home, self._admit_topics)

    def open_leases(self, log: Log) -> Leases:
        """Among all who may write to the log."""
        if self._settings.kafka:
            from ..events.kafka.log import KafkaLog

            return cast(KafkaLog, log).leases()
        if sys.platform == "win32":
            return ThreadLeases()
        return FileLeases(self._home / EXTRACTION_FOLDER)

    def open_graph(self, log: Log, refill: Callable[[str, int], None]) -> GraphStore:
        """`refill` replays a namespace up to a position, after a damaged file was replaced."""
        if not self._settings.neo4j:
            return SqliteStore(self._home / "graph.db", refill)
        with needing_extra("neo4j"):
            from ..graph.neo4j.store import Neo4jStore

        identity = Lazy(log.identity)

        def admit(run: marker.Run) -> str:
            feeder = self._feeder(identity.get())
            marker.admit(feeder, log, run)
            return feeder.id

        return Neo4jStore(self._settings, admit)

    def _admit_topics(self, identity: str) -> None:
        """A home's index is named after the topics that it was used with."""
        indexes = sorted(path.name for path in self._home.glob("kafka-*.db"))
        if f"kafka-{identity}.db" in indexes:
            return
        if indexes:
            raise InvalidInput(
                f"The home {self._home} was used with another Kafka log, and {self.log_name} "
                f"{'are not that log' if identity else 'do not exist'}. Check HITHERTO_KAFKA and "
                "HITHERTO_KAFKA_TOPIC, or use another home. To give this home a new log, delete "
                f"{' and '.join(f'{name}*' for name in indexes)} in it."
            )
        self._check_mark(identity)

    def _check_mark(self, identity: str) -> None:
        """For a log that is new, or new to this home."""
        if not self._settings.neo4j:
            return
        with _refusing_another_log():
            with needing_extra("neo4j"):
                from ..graph.neo4j.connection import Neo4jConnection

            check = partial(marker.check, self._feeder(identity))
            with closing(Neo4jConnection(self._settings, {}, check)) as connection:
                connection.check_admission()

    def _feeder(self, identity: str) -> marker.Feeder:
        kafka = self._settings.kafka
        # A copy of log.db has the identity of its original.
        where = self._settings.kafka_topic if kafka else self._home.resolve()
        kind = "kafka" if kafka else "embedded"
        return marker.Feeder(kind, self.log_name, identity and f"{identity} {where}")


@contextmanager
def _refusing_another_log() -> Generator[None]:
    try:
        yield
    except marker.OtherLog as error:
        raise InvalidInput(str(error)) from error
    except HithertoError:
        pass  # The log works without the graph, and the graph's first use reports this.
