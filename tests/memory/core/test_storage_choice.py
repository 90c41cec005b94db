"""A forgotten setting never sends a write to the wrong place in silence."""

import io
import json

import pytest
from doors import run

from hitherto import Damaged, InvalidInput, Memory, Unavailable


@pytest.mark.parametrize("backend", ["kafka"], indirect=True)
def test_a_home_that_was_used_with_kafka_starts_no_log_of_its_own(backend, open_memory, home):
    memory = open_memory()
    memory.ingest("Hello.", claims=[])

    with pytest.raises(InvalidInput, match=r"was used with Kafka.*HITHERTO_KAFKA"):
        open_memory(kafka="")

    assert not (home / "log.db").exists()
    assert "of Kafka at" in memory.backup(io.BytesIO()).log
    memory.rebuild_all(into=home)
    assert open_memory(kafka="").stats().episodes == 1


def test_a_url_is_no_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(InvalidInput, match=r"hitherto\.Client"):
        Memory("http://127.0.0.1:8642")

    assert not list(tmp_path.glob("http*"))


def test_verify_says_when_there_was_nothing_to_check(memory):
    memory.ingest("Hello.", claims=[])

    assert memory.verify().notices == []
    assert "defualt was never written" in memory.in_namespace("defualt").verify().notices[0]


def test_the_command_shows_health(memory):
    memory.ingest("Hello.", claims=[])

    assert json.loads(run("health", "--json").stdout) == memory.health().model_dump(mode="json")
    assert "lag" in run("health").stdout.lower()


def test_a_write_beside_another_log_s_graph_says_that_it_is_stored(open_memory, home, tmp_path):
    with open_memory(home=tmp_path / "other") as other:
        other.ingest("Hello.", claims=[])
    home.mkdir()
    (tmp_path / "other/graph.db").rename(home / "graph.db")

    with pytest.raises(Damaged, match=r"`kafka` and `home`.* is in the log, at position 1"):
        open_memory().ingest("Goodbye.", claims=[])


@pytest.mark.parametrize("command", ["backup", "restore", "import"])
def test_a_command_on_the_whole_home_refuses_one_namespace(command, tmp_path):
    done = run(command, tmp_path, "-n", "bo", check=False)

    assert (done.returncode, "takes every namespace" in done.stderr) == (2, True)


def test_an_old_sqlite_is_refused_before_a_log_is_made(home, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr("sqlite3.sqlite_version", "3.34.1")

    with pytest.raises(Unavailable, match=r"SQLite 3\.35 or later, and this Python has 3\.34\.1"):
        Memory(home).ingest("Hello.")

    assert not (home / "log.db").exists()
