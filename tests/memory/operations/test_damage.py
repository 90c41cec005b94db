"""Derived files heal, the log's damage is located, and data files stay private."""

import logging
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from hitherto import Damaged, Memory, Unavailable
from hitherto.runtime.caches import Caches
from hitherto.runtime.sqlite import Replaced, connect, healing
from hitherto.search.vectors.cache import GraphGeneration, VectorCache

PAGE = 4096

# Closing a file in this process would drop the locks that SQLite holds on it.
OVERWRITE = """
import os, random, sys
path, start, length = sys.argv[1], *map(int, sys.argv[2:])
with open(path, "r+b") as file:
    file.seek(start)
    file.write(random.Random(start).randbytes(length or os.path.getsize(path) - start))
"""


def spoil(path, start=0, length=0):
    """Also makes open connections drop their cached pages, as any other process's write does."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        ((version,),) = connection.execute("PRAGMA user_version")
        connection.execute(f"PRAGMA user_version = {version}")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    subprocess.run([sys.executable, "-SE", "-c", OVERWRITE, path, str(start), str(length)])


def root_of(path, name):
    with closing(sqlite3.connect(path)) as connection:
        ((page,),) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name])
    return (page - 1) * PAGE


def say(memory, number, text="Noted."):
    claim = {"subject": f"P{number}", "attribute": "home", "value": f"Town {number}"}
    return memory.ingest(text, id=f"e{number}", at="2025-01-01", claims=[claim])


@pytest.fixture
def filled(memory):
    for number in range(3):
        say(memory, number)
    return memory


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2 + 7],
        lambda data: b"not a database" * 500,
        lambda data: data[:47] + b"\x09" + data[48:],
        lambda data: data[:100] + random.Random(1).randbytes(len(data) - 100),
        lambda data: data.replace(b"CREATE TABLE fact ", b"CREATE \xffABLE fact "),
        lambda data: data.replace(b'"attribute"', b'"attrabute"'),
        lambda data: data.replace(b"Town 1", b"Town \xff"),
    ],
)
def test_a_graph_that_is_damaged_at_rest_heals(filled, open_memory, home, damage, caplog):
    facts, digest = filled.facts().facts, filled.digest()
    filled.close()
    (home / "graph.db").write_bytes(damage((home / "graph.db").read_bytes()))

    reopened = open_memory()

    assert (reopened.facts().facts, reopened.digest()) == (facts, digest)
    assert reopened.verify().ok
    assert "Town" not in caplog.text


@pytest.mark.parametrize("table", ["checkpoint", "fact"])
@pytest.mark.parametrize(
    "first",
    [
        lambda memory: len(memory.facts().facts) == 3,
        lambda memory: memory.search("Town 1").results[0].value == "Town 1",
        lambda memory: say(memory, 1).position == 3 and say(memory, 3).facts,
        lambda memory: memory.rebuild().position == 3,
    ],
    ids=["list", "search", "write", "rebuild"],
)
def test_the_call_that_meets_damage_in_mid_run_is_answered(filled, open_memory, home, table, first):
    other = open_memory()
    other.facts()
    spoil(home / "graph.db", root_of(home / "graph.db", table), PAGE)

    assert first(filled)
    assert other.search("Town 2").results[0].value == "Town 2"
    assert other.verify().ok


def test_a_graph_that_is_deleted_in_mid_run_comes_back(filled, home):
    digest = filled.digest()
    (home / "graph.db").unlink()

    assert filled.digest() == digest
    assert (home / "graph.db").exists()


WRITER = """
import sys
from hitherto import Memory
with Memory(embeddings="none") as memory:
    for number, _ in enumerate(sys.stdin, 100):
        claim = {"subject": f"P{number}", "attribute": "home", "value": "Elsewhere"}
        memory.ingest("Noted.", claims=[claim])
        print(len(memory.facts().facts), flush=True)
"""


def test_threads_and_processes_heal_one_graph_together(filled, home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-P", "-c", WRITER], **pipes) as child,
        ThreadPoolExecutor(4) as pool,
    ):
        for before in range(3, 18, 5):
            print(file=child.stdin, flush=True)
            written = pool.map(lambda number: say(filled, number), range(before, before + 4))
            assert all(each.facts for each in written)
            assert int(child.stdout.readline()) > before
            assert len(filled.facts().facts) == before + 5
            spoil(home / "graph.db", PAGE)

    assert child.returncode == 0
    assert filled.verify().ok


def test_any_derived_file_is_replaced_for_all_who_hold_it(tmp_path):
    path, schema = tmp_path / "vectors.db", ["CREATE TABLE vector (value)"]

    def count(database):
        with database.read() as connection:
            return connection.execute("SELECT count(*) FROM vector").fetchone()[0]

    with (
        closing(connect(path, schema, durable=False)) as one,
        closing(connect(path, schema, durable=False)) as other,
    ):
        spoil(path)
        with pytest.raises(Replaced):
            count(one)
        with other.write() as connection:
            connection.execute("INSERT INTO vector VALUES (1)")
        assert count(one) == 1
        spoil(path)
        assert healing(lambda: count(other)) == 0


@pytest.mark.parametrize("backend", ["kafka"], indirect=True)
def test_the_kafka_index_heals_and_a_retry_still_counts_once(backend, filled, open_memory, home):
    (index,) = home.glob("kafka-*.db")
    other, digest = open_memory(), filled.digest()
    for table in ("events", "progress", "commits"):
        spoil(index, root_of(index, table), PAGE)
        assert say(filled, 2).position == 3
        assert other.digest() == digest
    filled.close()
    other.close()
    spoil(index)
    assert say(open_memory(), 3).position == 4


def test_a_bad_page_of_the_log_is_reported_with_its_position(memory, open_memory, home):
    for number in range(1, 7):
        say(memory, number, "Noted. " * 300)
    memory.close()
    data = bytearray((home / "log.db").read_bytes())
    page = data.index(b'"id":"episode:e4"') // PAGE * PAGE
    data[page : page + PAGE] = bytes(PAGE)
    (home / "log.db").write_bytes(data)

    reopened = open_memory()

    assert "namespace default cannot be read at position 4" in reopened.verify().problems[0]
    with pytest.raises(Damaged, match="at position 4"):
        reopened.backup(home.parent / "backup.zip")
    assert reopened.rebuild(known_at=3, into=home.parent / "saved").position == 3
    assert (home / "log.db").read_bytes() == data


def contents(home):
    """The shared-memory files hold locks and an index of the WAL, and no data."""
    return {path.name: path.read_bytes() for path in home.iterdir() if path.suffix != ".db-shm"}


@pytest.mark.parametrize("has_crashed", [False, True])
def test_a_home_of_a_newer_format_is_untouched(filled, home, tmp_path, has_crashed):
    filled.close()
    newer = tmp_path / "newer"
    with closing(sqlite3.connect(home / "graph.db")) as connection:
        connection.execute("PRAGMA user_version = 7")
    with closing(sqlite3.connect(home / "log.db")) as connection:
        connection.execute("PRAGMA user_version = 2")
        if not has_crashed:
            connection.close()
        shutil.copytree(home, newer)
    before = contents(newer)

    with pytest.raises(Damaged, match=r"format 2.*upgrade"):
        Memory(newer)

    assert ("log.db-wal" in before) == has_crashed
    assert contents(newer) == before


def test_a_graph_made_from_a_newer_log_is_not_emptied(filled, open_memory, home):
    """With the log on Kafka, this is all that tells a home of a newer version."""
    filled.close()
    with closing(sqlite3.connect(home / "graph.db")) as connection:
        ((mark,),) = connection.execute("PRAGMA application_id")
        connection.executescript(f"PRAGMA application_id = {mark + 1}; PRAGMA user_version = 7")
    before = (home / "graph.db").read_bytes()

    with pytest.raises(Damaged, match=r"graph.db has format 2.*upgrade"):
        open_memory().facts()
    assert (home / "graph.db").read_bytes() == before


def open_to_others(folder):
    return [path.name for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def test_files_are_private_whatever_the_umask(open_memory, home, tmp_path):
    (out := tmp_path / "out").mkdir(0o700)
    before = os.umask(0)
    try:
        memory = open_memory()
        say(memory, 1)
        memory.cypher("MATCH (f:Fact) RETURN count(f)")
        assert {"log.db-wal", "graph.db-shm", "cypher"} <= {path.name for path in home.iterdir()}
        assert open_to_others(home) == []
        memory.init()
        memory.erase([say(memory, 2).episode.id])
        assert {"config.yaml", "erasures"} <= {path.name for path in home.iterdir()}
        assert open_to_others(home) == []
        memory.export(out / "export.jsonl")
        memory.backup(out / "backup.zip")
        memory.close()
        with open_memory(home=out / "restored") as restored:
            restored.restore(out / "backup.zip")
    finally:
        os.umask(before)

    assert (out / "restored/config.yaml").exists()
    assert open_to_others(home) == open_to_others(out) == []


@pytest.mark.parametrize(("strangers", "left"), [([], []), (["notes.txt"], ["home", "notes.txt"])])
def test_a_home_that_was_copied_in_is_made_private(filled, open_memory, home, strangers, left):
    filled.close()
    for name in ("config.yaml", *strangers):
        (home / name).touch()
    (home / "erasures").mkdir()
    (home / "erasures/default.1.done").touch()
    for path in (home, *home.rglob("*")):
        path.chmod(0o755)

    open_memory()

    assert open_to_others(home) == left


def test_an_outage_in_the_background_is_one_line(memory, caplog):
    def down():
        raise Unavailable("The graph is down.")

    for _ in range(3):
        memory._namespace.later(down)
    memory.close()

    (record,) = [each for each in caplog.records if each.levelno >= logging.WARNING]
    assert "The graph is down." in record.getMessage()
    assert record.exc_info is None


def test_no_write_is_acknowledged_into_a_log_that_is_gone(filled, open_memory, home):
    for path in home.glob("log.db*"):
        path.unlink()

    assert not filled.ready().ready
    for _ in ("removed", "replaced"):
        with pytest.raises(Unavailable, match="removed or replaced while in use"):
            say(filled, 9)
        open_memory()


def test_a_replay_stays_out_of_the_temporary_folder(filled, open_memory, home, monkeypatch):
    filled.erase(["e0"])
    filled.close()
    (home / "graph.db").unlink()
    monkeypatch.setattr(tempfile, "tempdir", str(home / "missing"))

    assert len(open_memory().facts().facts) == 2


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        (lambda cache: cache.get("a", "model", ["text"]), {}),
        (lambda cache: cache.tags("a"), []),
        (lambda cache: cache.progress(GraphGeneration("a", 0), "model"), 0),
        (lambda cache: cache.note_progress(GraphGeneration("a", 0), "model", 2), None),
        (lambda cache: cache.purge("a"), None),
    ],
)
def test_the_call_that_meets_damaged_vectors_is_answered(tmp_path, call, answer):
    empty = SimpleNamespace(generation=0, position=0)
    graph = SimpleNamespace(checkpoint=lambda _: empty, versions=lambda *_: [])
    with closing(VectorCache(Caches(tmp_path), graph)) as cache:
        cache.note_progress(GraphGeneration("a", 0), "model", 1)
        spoil(tmp_path / "vectors.db", PAGE)

        assert call(cache) == answer
