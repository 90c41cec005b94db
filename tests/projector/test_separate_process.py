"""The projector as a process of its own, and what health says of it."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from backends import eventually, servers
from doors import run, serving

from hitherto import Damaged, Unavailable
from hitherto.events.commits import chain, seal
from hitherto.events.journal import Journal
from hitherto.events.log import RESERVED
from hitherto.events.sqlite_log import SqliteLog
from hitherto.events.types import EpisodeRetracted
from hitherto.memory.core.background import Background
from hitherto.projector.runner import Projector

both_ends = pytest.mark.parametrize("backend", ["embedded", "kafka-neo4j"], indirect=True)


@pytest.fixture
def write(backend, open_memory, monkeypatch):
    """Appends to the log, and leaves the graph alone."""
    monkeypatch.setattr(Background, "submit", lambda *given: None)
    memory = open_memory()

    def write_to(*namespaces, city="Oslo"):
        claims = [{"subject": "Ada", "attribute": "home", "value": city}]
        for namespace in namespaces:
            memory.in_namespace(namespace).ingest("Ada moved.", claims=claims, wait=False)

    return write_to


@pytest.fixture
def projected(backend):
    with closing(backend.open_graph()) as graph:
        yield lambda *namespaces: [graph.checkpoint(name).position for name in namespaces]


@contextmanager
def projecting(*memories):
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(memory.project, until=stop) for memory in memories]
        try:
            yield
        finally:
            stop.set()
        for each in running:
            each.result()


def append_without_its_key(backend, namespace):
    """Returns a function that stores the key."""
    envelope, key = seal(EpisodeRetracted(episode="x"))

    def append(envelopes, keys):
        with closing(backend.open_log()) as log:
            assert log.append(namespace, chain(log.head(namespace), 0, envelopes), keys)

    append([envelope], [])
    return lambda: append([], [key])


@both_ends
def test_once_takes_the_lag_to_zero(write, memory, projected):
    write("a", "a", "d")
    assert memory.health().lag == 3

    run("project", "--once")

    assert projected("a", "d") == [2, 1]
    assert (memory.health().lag, memory.health().memories) == (0, 2)


def test_several_projectors_keep_up_and_do_no_harm(write, open_memory, projected):
    write("a", "d")
    with projecting(open_memory(), open_memory()):
        for number in range(5):
            write("a", "d", city=f"Town {number}")
        eventually(lambda: projected("a", "d") == [6, 6])

    assert all(open_memory(namespace=name).verify().ok for name in "ad")


@both_ends
def test_the_reserved_namespace_is_never_projected(backend, write, memory, projected):
    with closing(backend.open_log()) as log:
        Journal(log, lambda: 5).append(RESERVED, [EpisodeRetracted(episode="x")])
    write("a")
    with projecting(memory):
        eventually(lambda: projected("a") == [1])
    memory.project()

    assert memory.health().lag == 0
    assert projected(RESERVED) == [0]


@both_ends
def test_a_bad_commit_stops_its_namespace_alone(
    backend, write, open_memory, projected, caplog, monkeypatch
):
    monkeypatch.setattr("hitherto.memory.operations.projector_process._RETRY_STOPPED_S", 0)
    monkeypatch.setattr("hitherto.memory.operations.health._OVERDUE_MICROS", 0)
    write("a")
    restore_key = append_without_its_key(backend, "a")
    write("a", "b")

    with pytest.raises(Damaged, match="namespace a cannot be read at position 2"):
        open_memory().project()
    assert projected("a", "b") == [1, 1]

    with projecting(open_memory()):
        for position in (2, 3):
            write("b")
            eventually(lambda wanted=position: projected("a", "b") == [1, wanted])
        health = open_memory().health()
        restore_key()
        eventually(lambda: projected("a") == [4])

    assert (health.status, health.lag) == ("degraded", 2)
    assert [(each.namespace, each.position) for each in health.stopped] == [("a", 2)]
    ours = [each for each in caplog.records if each.name == "hitherto"]
    (logged,) = [each.getMessage() for each in ours if each.levelno == logging.ERROR]
    assert "position 2" in logged
    assert open_memory().health().status == "ok"


@both_ends
def test_a_rebuild_keeps_what_was_projected_meanwhile(backend, memory, projected, monkeypatch):
    memory.ingest("I live in Oslo.")
    with closing(backend.open_graph()) as graph:
        kind, replace = type(graph), type(graph).replace

    def overtaken(*arguments):
        memory.ingest("I live in Lima.")
        replace(*arguments)

    monkeypatch.setattr(kind, "replace", overtaken)

    assert memory.rebuild().position == 2
    assert projected("default") == [4]


@pytest.mark.parametrize("backend", ["neo4j"], indirect=True)
def test_quiet_namespaces_are_filled_again_after_an_outage(
    backend, write, memory, projected, monkeypatch, caplog
):
    def down(*arguments):
        raise Unavailable("Down.")

    write("quiet", "busy")
    with projecting(memory), monkeypatch.context() as outage:
        eventually(lambda: projected("quiet", "busy") == [1, 1])
        outage.setattr(Projector, "catch_up", down)
        write("busy")
        eventually(lambda: "is waiting" in caplog.text)
        backend.delete_graph()
        outage.undo()
        eventually(lambda: projected("quiet", "busy") == [1, 2], timeout_s=20)


def test_projectors_of_two_databases_on_one_server_share_no_work(open_memory, monkeypatch):
    teams = set()
    follow = SqliteLog.follow
    monkeypatch.setattr(SqliteLog, "follow", lambda log, team: teams.add(team) or follow(log, team))
    stopped = threading.Event()
    stopped.set()
    for database in ("one", "two", "two"):
        settings = {"kafka": None, "neo4j": "bolt://127.0.0.1:1", "neo4j_database": database}
        open_memory(**settings).project(until=stopped)

    assert len(teams) == 2


def test_health_shows_a_graph_that_came_from_another_log(home, open_memory):
    with open_memory() as memory:
        memory.ingest("I live in Oslo.")
    (home / "log.db").unlink()
    with closing(SqliteLog(home / "log.db")) as log:
        Journal(log, lambda: 5).append("default", [EpisodeRetracted(episode="x")])

    (stopped,) = open_memory().health().stopped
    assert "hitherto rebuild" in stopped.cause


@pytest.mark.parametrize("backend", ["embedded"], indirect=True)
def test_a_namespace_that_keeps_timing_out_starves_no_other(
    write, memory, projected, monkeypatch, caplog
):
    catch_up = Projector.catch_up

    def failing(projector, namespace, position):
        if namespace == "a":
            raise Unavailable("Timed out.")
        return catch_up(projector, namespace, position)

    write("a", "b")
    with projecting(memory), monkeypatch.context() as broken:
        broken.setattr(Projector, "catch_up", failing)
        write("a", "b")
        eventually(lambda: projected("b") == [2])
        broken.undo()
        eventually(lambda: projected("a") == [2])

    assert caplog.text.count("is waiting") == 1


def test_serve_starts_and_takes_episodes_while_neo4j_is_down(monkeypatch):
    monkeypatch.setenv("HITHERTO_NEO4J", f"bolt://127.0.0.1:{servers.free_port()}")
    monkeypatch.setenv("HITHERTO_NEO4J_PASSWORD", "unused")

    with serving("--no-projector") as client:
        health = client.get("/api/health")
        written = client.post("/v1/namespaces/a/episodes", json={"text": "I live in Oslo."})
        read = client.get("/v1/namespaces/a/facts")

    assert (health.status_code, health.json()["lag"], read.status_code) == (503, None, 503)
    assert "Neo4j" in health.json()["problems"][0]
    assert (written.json()["position"], written.json()["episode"]["status"]) == (1, "pending")
