"""A test's own graph on a real Neo4j."""

from contextlib import contextmanager

import neo4j
import pytest

from hitherto.graph.neo4j.settings import Neo4jSettings
from hitherto.graph.neo4j.store import Neo4jStore

OURS = ("HithertoView", "HithertoRow", "HithertoSpare", "HithertoCheckpoint")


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

    def run(self, statement, **parameters):
        return self._driver.execute_query(statement, parameters, database_="neo4j").records


@contextmanager
def prepared(server, monkeypatch):
    """Starts only on a database with no graph of ours, so all that it deletes is the test's."""
    monkeypatch.setenv("HITHERTO_NEO4J", server.url)
    monkeypatch.setenv("HITHERTO_NEO4J_PASSWORD", server.password)
    with neo4j.GraphDatabase.driver(
        server.url,
        auth=("neo4j", server.password),
        telemetry_disabled=True,
        notifications_min_severity="OFF",
    ) as driver:
        graph = OnNeo4j(server, driver)
        if graph.run("MATCH (n:HithertoCheckpoint|HithertoSpare) RETURN 1 LIMIT 1"):
            pytest.fail(
                f"{server.url} holds a Hitherto graph that this test did not write, and will not "
                "delete. Give the tests a server of their own. If a killed run left it, use: "
                f"MATCH (n:{'|'.join(OURS)}) DETACH DELETE n",
                pytrace=False,
            )
        try:
            yield graph
        finally:
            graph.delete_graph()
