"""The back ends that the conformance suites run on, and what a test may do behind their backs."""

import os
import secrets
import sys
import time
from contextlib import ExitStack, contextmanager

from paths import ROOT

from hitherto.events.commits import chain, seal
from hitherto.events.sqlite_log import SqliteLog
from hitherto.events.types import EpisodeRetracted
from hitherto.graph.sqlite_store import SqliteStore
from hitherto.memory.settings import load_settings

sys.path.append(str(ROOT / "scripts"))
import servers

__all__ = ["BOTH_ENDS", "PAIRINGS", "eventually", "on_kafka", "prepared", "seeds", "servers"]

IS_FULL_RUN = bool(os.environ.get("HITHERTO_TEST_FULL"))
PAIRINGS = ["embedded", "kafka", "neo4j", "kafka-neo4j"]
BOTH_ENDS = ["embedded", "kafka-neo4j"]


def seeds(usual, full):
    return range(full if IS_FULL_RUN else usual)


def eventually(look, timeout_s=90):
    """What `look` returns, once that is true."""
    deadline, pause_s = time.monotonic() + timeout_s, 0.02
    while not (found := look()):
        assert time.monotonic() < deadline, f"still {found!r} after {timeout_s} s"
        time.sleep(pause_s)
        pause_s = min(1.3 * pause_s, 0.5)  # Looking costs CPU that the awaited work needs.
    return found


class Embedded:
    def __init__(self, home):
        self.home = home

    def open_log(self):
        return SqliteLog(self.home / "log.db")

    def open_graph(self):
        return SqliteStore(self.home / "graph.db")

    def delete_graph(self):
        """Close every `Memory` first."""
        for path in self.home.glob("graph.db*"):
            path.unlink()


class OnKafka:
    def __init__(self, home):
        self.home = home

    def open_log(self):
        from hitherto.events.kafka.log import KafkaLog

        return KafkaLog(load_settings(self.home, {}), self.home)


class Pairing:
    def __init__(self, name, home, log, graph):
        self.name = name
        self.home = home
        self.open_log = log.open_log
        self.open_graph = graph.open_graph
        self.delete_graph = graph.delete_graph


@contextmanager
def on_kafka(server, home, monkeypatch):
    """Gives the test topics of its own."""
    monkeypatch.setenv("HITHERTO_KAFKA", server.address)
    monkeypatch.setenv("HITHERTO_KAFKA_TOPIC", f"test-{secrets.token_hex(6)}")
    monkeypatch.setenv("HITHERTO_KAFKA_PARTITIONS", "2")
    yield OnKafka(home)


@contextmanager
def prepared(name, home, monkeypatch, fixture):
    """Selects the pairing through the environment, so that child processes follow."""
    home.mkdir(exist_ok=True)
    log = graph = Embedded(home)
    with ExitStack() as stack:
        if "kafka" in name:
            log = stack.enter_context(on_kafka(fixture("kafka_server"), home, monkeypatch))
        if "neo4j" in name:
            import on_neo4j

            graph = stack.enter_context(on_neo4j.prepared(fixture("neo4j_server"), monkeypatch))
        yield Pairing(name, home, log, graph)


def commit_after(head, *episodes, now=1_000, reason=None):
    sealed = [seal(EpisodeRetracted(episode=episode, reason=reason)) for episode in episodes]
    return chain(head, now, [envelope for envelope, _ in sealed]), [key for _, key in sealed]
