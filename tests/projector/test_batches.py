"""A backlog goes into either graph in batches, and a long log into an empty one in bulk."""

import random
from contextlib import closing

import pytest
from histories import generate

from hitherto import Damaged
from hitherto.memory.storage import Storage
from hitherto.projector import projection, replay, runner, stretches

pytestmark = pytest.mark.parametrize("backend", ["embedded", "neo4j"], indirect=True)


@pytest.fixture
def digests(backend, open_memory, monkeypatch):
    """Of a log of 25 commits, each projected as it was written. The graph is then deleted."""
    monkeypatch.setattr(stretches, "SHORT_LANE", 3)
    monkeypatch.setattr(runner, "_BATCH_COMMITS", 10)
    with open_memory() as memory:
        for said in generate(random.Random(2), size=24, days=30, oddness=0.3):
            memory.ingest(**said.episode())
        memory.retract("m3")
        found = [memory.digest(known_at=position) for position in range(26)]
    backend.delete_graph()
    return found


@pytest.fixture
def writes(backend, digests, monkeypatch):
    """What each later write to the graph was: `bulk`, or how many commits."""
    noted, open_graph = [], Storage.open_graph

    def open_watched(*arguments):
        graph = open_graph(*arguments)
        apply, replace = graph.apply, graph.replace
        graph.apply = lambda *given: noted.append(len(given) - 3) or apply(*given)
        graph.replace = lambda *given: noted.append("bulk") or replace(*given)
        return graph

    monkeypatch.setattr(Storage, "open_graph", open_watched)
    return noted


def test_a_backlog_is_written_in_batches(digests, writes, open_memory):
    memory = open_memory()
    memory.digest(known_at=2)

    assert [memory.digest(known_at=at) for at in reversed(range(26))] == digests[::-1]
    assert writes == [2, 10, 10, 3]


@pytest.mark.parametrize(
    "rows_in_memory", [pytest.param(1_000, marks=pytest.mark.embedded_will_do), 20]
)
def test_an_empty_graph_fills_in_bulk(digests, writes, open_memory, monkeypatch, rows_in_memory):
    monkeypatch.setattr(replay, "_MAX_ROWS_IN_MEMORY", rows_in_memory)
    memory = open_memory()

    assert [memory.digest(known_at=at) for at in reversed(range(26))] == digests[::-1]
    assert writes == ["bulk"]
    assert memory.verify().problems == []


def test_the_commits_before_a_bad_one_are_kept(backend, digests, open_memory, monkeypatch):
    project = projection.project
    monkeypatch.setattr(
        projection, "project", lambda at, *rest: 1 / 0 if at.position == 14 else project(at, *rest)
    )
    memory = open_memory()

    with pytest.raises(Damaged, match="stopped at position 15"):
        memory.facts()
    with closing(backend.open_graph()) as graph:
        assert graph.checkpoint("default").position == 14
    assert memory.digest(known_at=14) == digests[14]
