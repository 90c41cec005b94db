"""What format 1 stored opens, whole, in this version. The files in formats/1 never change."""

import io
import json
import re
import secrets
import shutil
import sqlite3
import subprocess
import sys
import typing
import zlib
from base64 import b64encode
from contextlib import closing
from pathlib import Path

import pytest
from paths import ROOT
from pydantic import BaseModel

from hitherto import Conflict, InvalidInput, Unauthenticated
from hitherto.events.commits import (
    Head,
    SealingKey,
    canonical_json,
    chain,
    read_event,
    seal_content,
)
from hitherto.events.types import Event
from hitherto.graph import sqlite_store
from hitherto.memory.settings import load_settings

FROZEN = ROOT / "tests/contracts/formats/1"
EXPECTED = json.loads((FROZEN / "expected.json").read_bytes())
DIGESTS = EXPECTED["digests"]
EVENT_TYPES = typing.get_args(typing.get_args(Event)[0])
RELEASED_TYPES = 19
EMBEDDED = {"kafka": "", "neo4j": ""}


@pytest.fixture
def old_home(tmp_path):
    return Path(shutil.copytree(FROZEN / "home", tmp_path / "old"))


@pytest.fixture
def story(old_home, open_memory):
    return open_memory(home=old_home, namespace="story", **EMBEDDED)


def last_digests(memory):
    names = [each.name for each in memory.namespaces().namespaces]
    return {name: memory.in_namespace(name).digest().digest for name in names}


def assert_is_whole(memory):
    assert last_digests(memory) == {name: each[-1] for name, each in DIGESTS.items()}
    assert [each.status for each in memory.list_keys().keys] == ["active", "revoked"]
    assert memory.options(organisation=True).steering == "Be brief."


def read_without_hitherto(home, namespace):
    command = [sys.executable, "-I", ROOT / "examples/read_home.py", home, namespace]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def exported_events():
    _, *commits = map(json.loads, (FROZEN / "export.jsonl").read_bytes().splitlines())
    return [each["content"] for commit in commits for each in commit["events"] if "content" in each]


@pytest.mark.parametrize("replayed", [False, True])
def test_the_home_has_its_digest_at_every_position(old_home, open_memory, monkeypatch, replayed):
    if replayed:
        monkeypatch.setattr(sqlite_store, "PROJECTION", sqlite_store.PROJECTION + 1)
        assert open_memory(home=old_home).health().lag > 0
    memory = open_memory(home=old_home)

    assert_is_whole(memory)
    for name in ("story", "wiped"):
        there = memory.in_namespace(name)
        positions = range(1, there.position().position + 1)
        assert [there.digest(known_at=each).digest for each in positions] == DIGESTS[name]
        assert there.verify().ok


def test_the_export_imports_and_exports_to_the_same_bytes(backend, open_memory, tmp_path):
    memory = open_memory(namespace="copy")

    assert memory.import_(FROZEN / "export.jsonl").digest == DIGESTS["copy"][-1]

    memory.export(tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_bytes() == (FROZEN / "export.jsonl").read_bytes()


def test_the_backup_restores(memory):
    memory.restore(FROZEN / "backup.zip")

    assert_is_whole(memory)
    assert load_settings(memory.home, {}).timezone == "Europe/Lisbon"


@pytest.mark.parametrize("backend", ["kafka"], indirect=True)
def test_records_laid_out_as_documented_open_from_kafka(backend, memory, old_home):
    from kafka import KafkaProducer

    settings = load_settings(memory.home, {})
    count, topic = settings.kafka_partitions, settings.kafka_topic
    with (
        closing(sqlite3.connect(old_home / "log.db")) as log,
        closing(KafkaProducer(bootstrap_servers=settings.kafka)) as producer,
    ):

        def send(to, namespace, key, value, headers=None):
            partition = zlib.crc32(namespace.encode()) % count
            producer.send(f"{topic}-{to}", value, key.encode(), headers, partition)

        for namespace, identity, secret in log.execute("SELECT namespace, id, secret FROM keys"):
            send("keys", namespace, f"{namespace}/{identity}", secret)
        query = "SELECT namespace, hash, body FROM commits ORDER BY position"
        for namespace, digest, body in log.execute(query):
            label = {key: json.loads(body)[key] for key in ("position", "recorded_at", "previous")}
            label |= {"hash": digest, "parts": 2, "partitions": count}
            for part, value in enumerate((body[:100], body[100:]), 1):
                header = ("hitherto", json.dumps(label | {"part": part}).encode())
                send("commits", namespace, namespace, value, [header])
        producer.flush()

    assert_is_whole(memory)


def test_what_the_digest_leaves_out_is_there_too(story):
    from hitherto import LangGraphStore, MemoryTool

    episode, page = story.episode("m2").episode, story.document("garden.md")

    assert episode.at.isoformat() == EXPECTED["message"]["at"]
    assert episode.metadata == EXPECTED["message"]["metadata"]
    assert (page.text, page.document.metadata) == (EXPECTED["page"], {"shelf": 2})
    assert "medlar" in story.document("garden.md", as_of="2026-01-15").text
    assert story.options().buckets == {"health": "allergies"}
    assert story.sql("SELECT name, plan, seats FROM Customer").rows == [["Birch", "pro", "15"]]
    assert {"applied", "declined", "reverted"} == {each.status for each in story.edits().edits}
    assert "Buy leeks." in MemoryTool(story).call({"command": "view", "path": "/memories/todo.md"})
    assert LangGraphStore(story).get(("users", "ana"), "taste").value == {"tea": "green"}
    assert "Vera" not in story.log(limit=1_000).model_dump_json()


def test_work_goes_on_where_it_stopped(story):
    bot, before = story.with_key(EXPECTED["secret"]), story.position().position

    assert bot.ingest(**EXPECTED["message"]).position == before
    assert bot.ingest(**EXPECTED["claimed"]).position == before
    assert bot.add_document(EXPECTED["page"], id="garden.md").outcome == "unchanged"
    moved = bot.ingest("I moved to Graz.", speaker="Ana", at="2026-05-01")
    assert "Zürich" in [each.value for each in moved.superseded]
    assert story.verify().ok
    with pytest.raises(Conflict, match="read-only"):
        story.in_namespace("copy").ingest("Hello.")
    with pytest.raises(Unauthenticated):
        story.with_key(EXPECTED["secret"] + "0")


def test_its_vectors_and_its_waiting_upload_are_used(old_home, open_memory):
    if not shutil.which("tesseract"):
        pytest.skip("needs tesseract")
    memory = open_memory(home=old_home, namespace="story", embeddings="local")

    found = memory.search("What must not be in Ana's food?", kinds=["fact"], top_k=1)
    assert ([each.value for each in found.results], found.notices) == (["sesame"], [])
    memory.in_namespace("scans").retry()
    assert memory.in_namespace("scans").document("scan").document.status == "done"


def test_a_reader_written_from_the_page_finds_every_type_of_event(old_home):
    copied, keys = (read_without_hitherto(old_home, name) for name in ("copy", "@organisation"))

    assert copied == exported_events()
    assert len({each["type"] for each in copied + keys}) == RELEASED_TYPES
    wiped = read_without_hitherto(old_home, "wiped")
    assert [each["text"] for each in wiped if "text" in each] == ["I live in Turku."]


def _words_in(annotation):
    """The fields of a model and of those within it, and the values of their choices."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from _words_in(field.annotation)
    elif isinstance(annotation, str):
        yield annotation
    for each in typing.get_args(annotation):
        yield from _words_in(each)


def test_the_page_names_every_event_field_and_choice():
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/format.md").read_text(encoding="utf-8")))

    assert {word for kind in EVENT_TYPES for word in _words_in(kind)} - named == set()


def _written_by_another(*contents):
    head, lines = Head(), []
    for content in contents:
        key, event = (
            SealingKey(secrets.token_hex(12), secrets.token_bytes(32)),
            canonical_json(content),
        )
        envelope = seal_content(read_event(event), content, key)._replace(draws_on=("newer:1",))
        head = chain(head, 1, [envelope]).head
        fields = {name: getattr(envelope, name) for name in ("id", "type", "draws_on", "key_id")}
        fields |= {"content": content, "key": b64encode(key.secret).decode()}
        lines.append({**head._asdict(), "events": [fields]})
    first = {"hitherto_export": 1, "namespace": "x", "position": head.position, "hash": head.hash}
    return io.BytesIO("\n".join(map(json.dumps, [first, *lines])).encode())


EPISODE = {"type": "episode_recorded", "episode": "e", "text": "Hi.", "fingerprint": ""}
EPISODE |= {"at": "2026-01-01T00:00:00Z"}
WRITE = {"type": "record_written", "episode": "e", "number": 0, "record": "r"}
WRITE |= {"record_type": "Unheard", "values": {"name": "x"}}
EDIT = {"type": "edit_made", "edit": "x", "made_at": EPISODE["at"], "author": "a"}
EDIT |= dict.fromkeys(("before", "after", "reason"), "")


def test_an_import_takes_what_an_event_draws_on_as_given(memory):
    assert memory.import_(_written_by_another(EPISODE)).added == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WRITE, "cannot be replayed"),
        ({"type": "erased", "number": 2, "scope": "episodes"}, "does not follow erasure 1"),
        (EDIT | {"kind": "merge_entities", "names": ["Al"]}, "needs two names"),
        (EDIT | {"kind": "reprocess", "attempt": 2}, "needs an episode"),
        (EDIT | {"kind": "derive", "claims": ["c"]}, "needs a derived claim"),
    ],
)
def test_an_event_that_could_not_be_applied_is_refused(memory, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        memory.import_(_written_by_another(EPISODE, content))

    assert memory.position().position == 0
