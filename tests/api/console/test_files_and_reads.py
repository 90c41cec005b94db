"""The console's files, and the reads that its views stand on."""

import json
import re

import pytest
from crm import CRM
from paths import ROOT
from starlette.testclient import TestClient

from hitherto import NotFound
from hitherto.api.server import create_app
from hitherto.memory.reads import census

STATIC = ROOT / "api" / "console" / "static"
COOKBOOK = json.loads((STATIC / "cookbook.json").read_text(encoding="utf-8"))


def say(memory, subject, attribute, value, at="2025-01-01", **more):
    claim = {"subject": subject, "attribute": attribute, "value": value, **more}
    return memory.ingest(f"{subject}: {value}.", at=at, claims=[claim]).facts[0]


def values(timeline):
    return {(s.subject, s.attribute): [f.value for f in s.facts] for s in timeline.slots}


def test_the_files_need_no_key_and_carry_the_policy(memory):
    memory.create_key("admin", role="admin", namespaces=["*"])
    client = TestClient(create_app(memory), base_url="http://localhost")

    for path, kind in {"/": "text/html", "/console/app.js": "text/javascript"}.items():
        answer = client.get(path)
        policy = answer.headers["content-security-policy"]
        assert answer.status_code == 200 and answer.headers["content-type"].startswith(kind)
        assert "default-src 'none'" in policy and "unsafe" not in policy
        again = client.get(path, headers={"If-None-Match": answer.headers["etag"]})
        assert again.status_code == 304
    assert client.get("/console/%2e%2e/mounting.py").status_code == 404


def test_a_chat_file_needs_a_writer_counts_once_and_is_refused_by_its_line(memory):
    client = TestClient(create_app(memory), base_url="http://localhost")
    secrets = {
        role: memory.create_key(role, role=role, namespaces=["default"]).secret
        for role in ("read", "write")
    }
    chat = '{"text": "Olá.", "at": "2025-01-01", "claims": []}\r\n'

    def send(content, role="write", namespace="default"):
        return client.post(
            f"/v1/namespaces/{namespace}/episodes/chat",
            files={"file": ("chat.jsonl", content.encode("utf-16"))},
            headers={"X-API-Key": secrets.get(role, "")},
        )

    refused = [send(chat, "nobody"), send(chat, "read"), send(chat, namespace="other")]
    assert [answer.status_code for answer in refused] == [401, 403, 403]
    assert [send(chat).json()["added"] for _ in range(2)] == [1, 0]
    assert re.search(r"chat\.jsonl.*line 2", send(chat + '{"text": \n').json()["detail"])


def test_the_cookbook_has_the_queries_of_the_docs_and_its_sql_runs(memory):
    for language, name in (("sql", "records.md"), ("cypher", "cypher.md")):
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        documented = re.findall(rf"```{language}\n(?:--[^\n]*\n)?(.*?)\n```", page, re.DOTALL)
        assert documented and set(documented) <= {each["query"] for each in COOKBOOK[language]}

    memory.set_schema(CRM)
    for each in COOKBOOK["sql"]:
        assert memory.sql(each["query"], {"who": "Ada"} if ":who" in each["query"] else {}).columns


def test_a_timeline_has_each_slots_values_on_both_clocks(memory):
    oslo = say(memory, "Ada", "home", "Oslo")
    known = memory.clocks().position
    say(memory, "Ada", "home", "Bergen", at="2025-06-01")
    for pet in ("cat", "dog"):
        say(memory, "Bo", "pet", pet, at="2025-03-01", mode="add")

    homes = {("Ada", "home"): ["Oslo", "Bergen"]}
    assert values(memory.timeline()) == homes | {("Bo", "pet"): ["cat", "dog"]}
    assert values(memory.timeline([oslo.id])) == homes
    assert values(memory.timeline(known_at=known)) == {("Ada", "home"): ["Oslo"]}
    early = memory.timeline(as_of="2025-02-01", limit=1)
    assert [fact.status for fact in early.slots[0].facts] == ["current", "scheduled"]
    assert early.truncated and not memory.timeline().truncated
    with pytest.raises(NotFound):
        memory.timeline(["nothing"])

    then = memory.clocks(known_at=known)
    assert (then.position, then.head, then.as_of) == (known, 4, then.recorded_at)
    assert (then.earliest.month, then.latest.month) == (1, 6)


def test_a_long_slot_is_cut_round_the_moment_and_keeps_the_fact_asked_for(memory):
    claim = {"subject": "Ada", "attribute": "age"}
    memory.ingest_batch(
        {"text": "A birthday.", "at": f"{1950 + age}-01-01", "claims": [claim | {"value": age}]}
        for age in range(70)
    )
    first = memory.facts(all=True, limit=1).facts[0]

    (slot,) = memory.timeline([first.id], as_of="1990-06-01").slots

    assert [int(fact.value) for fact in slot.facts] == [0, *range(21, 61)] and slot.truncated


def test_a_neighbourhood_goes_two_steps_through_aliases_and_facts_that_hold(memory):
    say(memory, "Ada", "employer", "Oldco")
    say(memory, "Ada", "employer", "Acme", at="2025-06-01")
    say(memory, "Bo", "employer", "Acme Ltd")
    say(memory, "Bo", "home", "Oslo")
    memory.add_alias("Acme Ltd", "Acme")

    near = memory.neighbourhood("ada")

    assert (near.name, near.entities) == ("Ada", {"Ada": 0, "Acme": 1, "Bo": 2})
    assert [(c.source, c.target) for c in near.connections] == [("Ada", "Acme"), ("Bo", "Acme")]
    assert memory.neighbourhood("Ada", as_of="2025-02-01").entities == {"Ada": 0, "Oldco": 1}
    assert memory.neighbourhood("Ada", limit=1).truncated and not near.truncated
    assert memory.neighbourhood("Nobody").connections == []


def test_an_entity_counts_a_fact_once_under_two_of_its_names(memory):
    say(memory, "Sally", "formal name", "Sarah")
    say(memory, "Sally", "age", 30, valid_to="2025-02-01")
    memory.add_alias("Sally", "Sarah")

    (sarah,) = memory.entities().entities

    assert tuple(dict(sarah).values()) == ("Sarah", ["Sally"], 2, 1)
    assert memory.stats().entities == 1


def test_a_trail_has_only_the_facts_own_events_up_to_known_at(memory):
    oslo = say(memory, "Ada", "home", "Oslo")
    memory.ingest_batch(
        {"text": to, "claims": [{"subject": who, "attribute": "home", "value": to}]}
        for who, to in (("Ada", "Bergen"), ("Bo", "Rome"))
    )
    pinned = memory.pin(oslo.id).position
    memory.unpin(oslo.id)

    def shown(**clock):
        events = [e for commit in memory.trail(oslo.id, **clock).commits for e in commit.events]
        return [event.get("kind") or event.get("text") or "claims" for event in events]

    assert shown() == ["Ada: Oslo.", "claims", "Bergen", "claims", "pin", "revert"]
    assert shown(known_at=pinned) == shown()[:-1]


def test_the_log_pages_in_outline(memory):
    memory.ingest_batch({"text": f"Note {n}.", "claims": []} for n in range(5))
    for n in range(3):
        say(memory, "Ada", "age", n)

    first = memory.log(limit=3, max_events=3)
    rest = memory.log(max_events=3, known_at=first.next)

    outlines = [*first.commits, *rest.commits]
    assert [each.hash for each in outlines] == [each.hash for each in memory.log().commits]
    assert (len(first.commits), rest.next) == (3, None)
    assert len(outlines[-1].events) == 3
    assert outlines[-1].counts == {"episode_recorded": 5, "claims_extracted": 5}


@pytest.mark.slow
def test_the_reads_run_on_every_back_end(backend, memory):
    oslo = say(memory, "Ada", "home", "Oslo")
    say(memory, "Ada", "home", "Bergen", at="2025-06-01")

    assert values(memory.timeline()) == {("Ada", "home"): ["Oslo", "Bergen"]}
    assert memory.neighbourhood("Ada").entities == {"Ada": 0, "Bergen": 1}
    assert [each.position for each in memory.trail(oslo.id).commits] == [1, 2]
    assert [each.position for each in memory.log(max_events=1).commits] == [2, 1]
    assert (memory.clocks().latest.month, memory.failures().total) == (6, 0)


def test_kept_counts_follow_writes_travel_and_erasure(memory, monkeypatch):
    monkeypatch.setattr(census, "_MIN_ROWS", 1)

    def seen(**clocks):
        stats = memory.stats(**clocks)
        listed = [(each.name, each.facts) for each in memory.entities(**clocks).entities]
        return stats.facts, stats.episodes, stats.entities, listed

    say(memory, "Ada", "job", "cook")
    first = memory.clocks().position
    assert (memory.health().memories, seen()) == (1, (1, 1, 1, [("Ada", 1)]))
    say(memory, "Ada", "job", "baker", at="2025-06-01")
    say(memory, "Ada", "job", "pilot", at="2999-01-01")
    bo = say(memory, "Bo", "job", "cook")
    assert (memory.health().memories, seen()) == (2, (4, 4, 2, [("Ada", 3), ("Bo", 1)]))
    assert seen(known_at=first) == (1, 1, 1, [("Ada", 1)])
    assert seen()[0] == 4

    memory.erase([memory.why(bo.id).sources[0].episode.id])
    assert seen() == (3, 3, 1, [("Ada", 3)])
    assert memory.health().memories == 1


@pytest.mark.slow
def test_kept_counts_on_each_back_end(backend, memory, monkeypatch):
    test_kept_counts_follow_writes_travel_and_erasure(memory, monkeypatch)
