"""Erased means gone from every byte that we keep: files, Kafka and Neo4j."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from backends import eventually
from markers import (
    MARKER,
    all_that_shows,
    files_holding,
    keys_of_events_holding,
    on_neo4j,
    plant,
    says,
    values,
)


def on_kafka(reader):
    """Every byte of every record that the two topics still hold."""
    found = []
    for place, end in reader.broker.ends(reader.topics.places()).items():
        start = reader.broker.starts([place])[place]
        while start < end:
            records, start = reader.broker.fetch(place, start, end)
            found += [record.key + (record.value or b"") + record.label for record in records]
    return b"".join(found)


@pytest.mark.parametrize("by", ["episodes", "entity", "everything"])
def test_a_marker_and_its_keys_are_in_no_byte_of_the_embedded_home(home, open_memory, by):
    memory, other_process = open_memory(embeddings="local"), open_memory()
    ids = plant(memory)
    memory.in_namespace("neighbour").ingest("I live in Oslo.", speaker="Bo")
    assert memory.cypher("MATCH (f:Fact) RETURN count(f)").rows[0][0]
    assert MARKER.lower() in all_that_shows(other_process)
    secrets = keys_of_events_holding(memory, MARKER)
    assert files_holding(home, MARKER)
    assert all(files_holding(home, secret) for secret in secrets)

    def vectors():
        with closing(sqlite3.connect(home / "vectors.db")) as cache:
            return dict(cache.execute("SELECT namespace, count(*) FROM vector GROUP BY 1"))

    had = vectors()
    receipt = memory.erase(**{by: {"episodes": ids, "entity": MARKER, "everything": True}[by]})

    assert MARKER.lower() not in receipt.model_dump_json().lower()
    assert set(ids) <= set(receipt.episodes)
    assert vectors().get("default", 0) == (0 if by == "everything" else 2)
    assert vectors()["neighbour"] == had["neighbour"]
    assert list((home / "cypher").iterdir()) == []
    for _ in ("as it is", "rebuilt"):
        assert files_holding(home, MARKER, *secrets) == []
        assert MARKER.lower() not in all_that_shows(other_process)
        assert values(other_process) == ([] if by == "everything" else ["Porto"])
        assert memory.verify().ok
        memory.rebuild()
    assert values(memory.in_namespace("neighbour")) == ["Oslo"]


def test_a_marker_and_its_keys_leave_an_idle_kafka_and_neo4j(backend, home, open_memory, request):
    memory = open_memory(kafka_compaction_s=1)
    ids = plant(memory)
    secrets = keys_of_events_holding(memory, MARKER)
    if "kafka" in backend.name:
        # A commit that never landed leaves its key behind.
        from hitherto.events.commits import SealingKey
        from hitherto.events.kafka.log import _store_keys

        secrets.append(b"the key of a commit that was lost")
        log = backend.open_log()
        request.addfinalizer(log.close)
        _store_keys(reader := log._reader, "default", [SealingKey("lost", secrets[-1])])
        assert all(secret in on_kafka(reader) for secret in secrets)
    assert (MARKER.lower() in on_neo4j(memory)) == ("neo4j" in backend.name)

    notices = " ".join(memory.erase(ids).notices)

    assert ("within 1 s" in notices) == ("kafka" in backend.name)
    assert ("fresh database" in notices) == ("neo4j" in backend.name)
    for _ in ("as it is", "rebuilt"):
        assert MARKER.lower() not in on_neo4j(memory) + all_that_shows(memory)
        assert files_holding(home, MARKER, *secrets) == []
        if "kafka" in backend.name:
            eventually(lambda: not any(secret in on_kafka(reader) for secret in secrets))
            assert MARKER.encode() not in on_kafka(reader)
        memory.rebuild()
    newcomer = open_memory(
        kafka_compaction_s=1, home=home / "new" if "kafka" in backend.name else home
    )
    assert newcomer.verify().ok
    assert values(newcomer) == ["Porto"]


def test_another_home_on_the_same_log_scrubs_its_own_files(kafka_server, home, open_memory):
    shared = {
        "kafka": kafka_server.address,
        "kafka_topic": f"erasure-{id(home)}-{home.parent.name}",
    }
    here, there = (open_memory(home=home / name, kafka_partitions=1, **shared) for name in "ab")
    says(here, "Ana", "home", MARKER, "2025-01-01", id="secret")
    assert values(there) == [MARKER]
    here.erase(["secret"])
    assert values(there, known_at=1) == []
    assert [each.scrubbed for each in there.erasures().erasures] == [False]
    there.finish_erasures()
    assert [each.scrubbed for each in there.erasures().erasures] == [True]
    assert files_holding(home, MARKER) == []


def test_a_server_drops_its_index_when_another_process_erases(memory, open_memory):
    says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
    assert memory.search(MARKER).results
    indexes = memory._engine.searcher._loaded
    assert indexes.peek("default")
    open_memory().erase("secret")

    with ThreadPoolExecutor(1) as pool:
        pool.submit(memory._engine.scrubber.follow, until := threading.Event())
        try:
            eventually(lambda: indexes.peek("default") is None)
        finally:
            until.set()
