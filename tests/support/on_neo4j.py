"""A test's own graph on a real Neo4j."""

import hashlib
import tempfile
from contextlib import contextmanager
from pathlib import Path

import neo4j
import pytest
from filelock import FileLock

from hitherto.graph.neo4j.settings import Neo4jSettings
from hitherto.graph.neo4j.store import Neo4jStore

OURS = ("HithertoView", "HithertoRow", "HithertoSpare", "HithertoCheckpoint", "HithertoLog")


class OnNeo4j:
    def __init__(self, server, driver):
        self.settings = Neo4jSettings(neo4j=server.url, neo4j_password=server.password)
        self._driver = driver

    def open_graph(self):
        return Neo4jStore(self.settings)

    def delete_graph(self):
        """Close every `Memory` first."""
        for label in OURS:
            while self.run(f"MATCH (n:{label}) WITH n LIMIT 5000 DETACH DELETE n RETURN 1 LIMIT 1"):
                pass

    def session(self):
        return self._driver.session(database="neo4j")

    def run(self, statement, **parameters):
        return self._driver.execute_query(statement, parameters, database_="neo4j").records


@contextmanager
def prepared(server, monkeypatch):
    """Neo4j Community has one database, so the test runs on this machine take turns at it.

    It starts only on a database with no graph of ours, or on what a killed test left there.
    """
    monkeypatch.setenv("HITHERTO_NEO4J", server.url)
    monkeypatch.setenv("HITHERTO_NEO4J_PASSWORD", server.password)
    name = hashlib.sha256(f"{server.url} {server.password}".encode()).hexdigest()[:16]
    in_use = Path(tempfile.gettempdir(), f"hitherto-test-neo4j-{name}")
    with (
        FileLock(in_use.with_suffix(".lock")),
        neo4j.GraphDatabase.driver(
            server.url,
            auth=("neo4j", server.password),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        ) as driver,
    ):
        graph = OnNeo4j(server, driver)
        if in_use.exists():
            graph.delete_graph()
        if graph.run("MATCH (n:HithertoCheckpoint|HithertoSpare) RETURN 1 LIMIT 1"):
            pytest.fail(
                f"{server.url} holds a Hitherto graph that this test did not write, and will not "
                "delete. Give the tests a server of their own, or use: "
                f"MATCH (n:{'|'.join(OURS)}) DETACH DELETE n",
                pytrace=False,
            )
        graph.run("MATCH (l:HithertoLog) DELETE l")  # With no graph, it guards nothing.
        in_use.touch()
        try:
            yield graph
        finally:
            graph.delete_graph()
            in_use.unlink()
