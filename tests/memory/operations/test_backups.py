"""A backup holds everything, is whole while writers run, and restores on either back end."""

import io
import json
import os
import sqlite3
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from doors import COMMAND, run

from hitherto import Conflict, Damaged, InvalidInput

EMBEDDED = {"kafka": "", "neo4j": ""}


def say(memory, value, **more):
    claim = {"subject": "Ana", "attribute": "home", "value": value}
    return memory.ingest(f"Ana lives in {value}.", claims=[claim], **more)


def digests(memory):
    names = [each.name for each in memory.namespaces().namespaces]
    return {name: memory.in_namespace(name).digest() for name in names}


@pytest.fixture
def backup(memory, tmp_path):
    say(memory, "Oslo")
    say(memory.in_namespace("other"), "Lima")
    memory.backup(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def empty(open_memory, tmp_path):
    return open_memory(home=tmp_path / "empty", **EMBEDDED)


@pytest.mark.parametrize("backend", ["embedded", "kafka"], indirect=True)
def test_a_backup_taken_under_writers_restores_all_that_was_acknowledged(
    backend, memory, empty, home, tmp_path
):
    (home / "config.yaml").write_text("timezone: Asia/Tokyo\n")
    secret = memory.create_key("reader", namespaces=["a"]).secret
    memory.configure(steering="Keep addresses.", organisation=True)
    acknowledged = {name: say(memory.in_namespace(name), "Oslo").position for name in "ab"}
    stop = threading.Event()

    def write(name):
        while not stop.is_set():
            acknowledged[name] = say(memory.in_namespace(name), f"No {acknowledged[name]}").position

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, name) for name in "ab"]
        try:
            before = dict(acknowledged)
            taken = memory.backup(tmp_path / "backup.zip")
        finally:
            stop.set()
    for writer in writers:
        writer.result()

    restored = empty.restore(tmp_path / "backup.zip")
    differing = {"log": str(empty.home / "log.db"), "notices": restored.notices}
    assert restored == taken.model_copy(update=differing)
    for name in "ab":
        position = taken.namespaces[name]
        assert before[name] <= position <= acknowledged[name]
        assert digests(empty)[name] == memory.in_namespace(name).digest(known_at=position)
        assert empty.in_namespace(name).verify().ok
    assert empty.with_key(secret).in_namespace("a").facts().facts
    assert empty.options(organisation=True).steering == "Keep addresses."
    assert (empty.home / "config.yaml").read_text() == "timezone: Asia/Tokyo\n"


@pytest.mark.parametrize("backend", ["kafka-neo4j"], indirect=True)
def test_a_backup_restores_onto_servers(backend, memory, empty, tmp_path):
    say(empty, "Oslo")
    secret = empty.create_key("reader").secret
    empty.backup(tmp_path / "backup.zip")

    memory.restore(tmp_path / "backup.zip")

    assert digests(memory) == digests(empty)
    assert memory.with_key(secret).facts().facts[0].value == "Oslo"


def test_the_commands_restore_a_lost_log_under_a_graph_that_is_ahead(memory, home, tmp_path):
    say(memory, "Oslo")
    assert "default" in run("backup", tmp_path / "backup.zip").stdout
    say(memory, "Lima")
    memory.close()
    (home / "log.db").unlink()

    restored = run("restore", tmp_path / "backup.zip", "--json")

    assert json.loads(restored.stdout)["namespaces"] == {"default": 1}
    facts = json.loads(run("facts", "--json").stdout)["facts"]
    assert [fact["value"] for fact in facts] == ["Oslo"]


def test_a_backup_holds_what_was_erased_after_it_and_not_before(memory, empty):
    say(memory, "Oslo", id="early")
    say(memory, "Lima", id="late")
    memory.erase(["early"])
    memory.backup(stream := io.BytesIO())
    memory.erase(["late"])
    stream.seek(0)

    empty.restore(stream)
    stream.seek(0)
    (notice,) = memory.restore(stream).notices

    assert [fact.value for fact in empty.facts(all=True).facts] == ["Lima"]
    assert empty.verify().ok
    assert "past the backup" in notice
    assert memory.facts(all=True).facts == []


def test_another_history_is_refused_before_anything_is_written(backup, empty):
    say(empty.in_namespace("other"), "Graz")

    with pytest.raises(Conflict, match="other has a history of its own"):
        empty.restore(backup)
    assert list(digests(empty)) == ["other"]


def with_member(data, name, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return out.getvalue()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "not a whole"),
        (lambda data: data[:-200], "not a whole"),
        (lambda data: data[:500] + data[600:], "Bytes are missing"),
        (lambda data: data.replace(b"episode:", b"episodE:"), "CRC"),
        (lambda data: with_member(data, "backup.json", lambda old: b"[]"), "not a whole"),
        (
            lambda data: with_member(data, "backup.json", lambda old: b'{"hitherto_backup": 2}'),
            "format 2; upgrade",
        ),
        (
            lambda data: with_member(data, "backup.json", lambda old: b'{"hitherto_backup": null}'),
            "not a whole number",
        ),
        (lambda data: with_member(data, "log.db", lambda old: b""), "does not end where"),
        (
            lambda data: with_member(data, "log.db", lambda old: old.replace(b'us":""', b'uz":""')),
            "position 1",
        ),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_written(backup, empty, spoil, cause):
    with pytest.raises(InvalidInput, match=cause):
        empty.restore(io.BytesIO(spoil(backup.read_bytes())))
    assert digests(empty) == {}


def test_a_damaged_log_does_not_replace_a_good_backup(memory, backup, home):
    good = backup.read_bytes()
    with closing(sqlite3.connect(home / "log.db")) as connection, connection:
        connection.execute("DELETE FROM keys WHERE namespace = 'other'")

    with pytest.raises(Damaged, match="other cannot be read at position 1"):
        memory.backup(backup)
    with pytest.raises(InvalidInput, match="in the home"):
        memory.backup(home / "log.db")
    assert backup.read_bytes() == good


@pytest.mark.parametrize(
    ("saved", "own", "why"),
    [
        ("kafka_topic: production\n", "", "other servers"),
        ("timezone: Asia/Tokyo\n", "timezone: UTC\n", "of its own"),
    ],
)
def test_settings_that_do_not_fit_are_set_aside(memory, empty, tmp_path, saved, own, why):
    say(memory, "Oslo")
    (memory.home / "config.yaml").write_text(saved)
    (empty.home / "config.yaml").write_text(own)
    memory.backup(tmp_path / "backup.zip")

    notice, _ = empty.restore(tmp_path / "backup.zip").notices

    assert why in notice
    assert (empty.home / "config.yaml").read_text() == own
    assert (empty.home / "config.restored.yaml").read_text() == saved


def test_a_mistyped_home_does_not_replace_a_good_backup(backup, empty):
    before = backup.read_bytes()

    with pytest.raises(InvalidInput, match="is empty, so no backup"):
        empty.backup(backup)
    assert backup.read_bytes() == before


def test_a_backup_that_was_unpacked_and_zipped_again_restores(memory, backup, empty):
    again = io.BytesIO()
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(again, "w", zipfile.ZIP_DEFLATED) as new:
        new.writestr("__MACOSX/monday/._backup.json", b"\0")
        for name in old.namelist():
            new.writestr(f"monday/{name}", old.read(name))

    empty.restore(io.BytesIO(again.getvalue()))

    assert digests(empty) == digests(memory)


def test_a_key_made_before_the_restore_is_named_as_the_obstacle(memory, empty, tmp_path):
    for each in (memory, empty):
        each.create_key("admin", role="admin", namespaces=["*"])
    memory.backup(tmp_path / "backup.zip")

    with pytest.raises(Conflict, match="API keys"):
        empty.restore(tmp_path / "backup.zip")


def test_sigterm_leaves_no_scratch_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [*COMMAND, "restore", "-", "--home", tmp_path / "new"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(bytes(1 << 20))  # More than a pipe holds, so it has begun to read.
        assert list(scratch.iterdir())
        process.terminate()

    assert process.returncode == 143
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("then", ["erase", "backup"])
def test_what_a_killed_process_left_goes_with_the_next_erasure_or_backup(memory, tmp_path, then):
    def act():
        say(memory, "Faro")
        memory.erase(entity="Faro") if then == "erase" else memory.backup(io.BytesIO())

    (scratch := tmp_path / "scratch").mkdir()
    command, environment = [*COMMAND, "restore", "-"], os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(bytes(1 << 20))
        act()
        process.kill()
    assert list(scratch.iterdir())

    act()

    assert not list(scratch.iterdir()) and not list(memory.home.glob("hitherto-backup-*"))


@pytest.mark.parametrize("commits_before", [0, 1, 2])
def test_a_backup_holds_all_of_an_erasure_that_overlaps_it(memory, empty, commits_before):
    for place in ("Faro", "Oslo"):
        say(memory, place, id=place)
    journal, copied = memory._engine.journal, []

    def overtaken(namespace, after, upto):
        del journal.read
        for position in range(after, upto + 1):
            if position == commits_before:
                memory.erase(["Faro", "Oslo"])
            for entry in journal.read(namespace, position, min(position + 1, upto)):
                copied.extend(key.secret for key in entry.keys if key.secret)
                yield entry

    journal.read = overtaken
    memory.backup(file := io.BytesIO())
    empty.restore(io.BytesIO(file.getvalue()))

    assert len(copied) == 2 * commits_before
    assert not any(secret in file.getvalue() for secret in copied)
    assert (empty.digest(), len(empty.erasures().erasures)) == (memory.digest(), 1)
