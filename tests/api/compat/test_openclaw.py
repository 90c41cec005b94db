"""openclaw-supermemory's routes, what its plugin needs of them, and our own plugin under Node."""

import json
import runpy
import shutil
import socket
import subprocess

import httpx2
import pytest
from doors import run
from listening import listening
from paths import ROOT
from route_rules import OPENCLAW, READ
from starlette.testclient import TestClient

from hitherto import Memory, Unavailable
from hitherto.api.server import create_app
from hitherto.language.local import LocalExtractor

STORY = [
    (
        "2026-01-05",
        "Ines lives in Braga. Ines prefers tea.",
        {"session_key": "a", "agent_id": "kit"},
    ),
    ("2026-03-20", "Ines moved to Faro on March 10.", {"session_id": "b"}),
    ("2026-04-09", "Rui paid $30 for a taxi on April 2. Rui paid $12 for a taxi on April 8.", {}),
    (
        "2026-04-10",
        "Rui hiked for 90 minutes yesterday. We decided to use Rust for the parser.",
        {},
    ),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        Memory(tmp_path_factory.mktemp("home"), embeddings="none") as memory,
        listening(memory) as url,
        httpx2.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        for day, text, labels in STORY:
            client.post("/api/ingest", json={"text": text, "document_date": day, **labels})
        yield memory, url, client


@pytest.fixture
def call(server):
    def send(path, body=None, within="", status=200):
        method = "GET" if body is None else "POST"
        answer = server[2].request(method, f"{within}/api/{path}", json=body)
        assert answer.status_code == status, answer.text
        return answer.json()

    return send


def contents(items):
    return [item["content"] for item in items]


def test_search_has_versions_relations_and_both_spellings(call):
    def search(**more):
        return call("search", {"query": "Where does Ines live?", "top_k": 2, **more})["results"]

    now, then = search(include_source=True)[0], search(as_of_date="2026-02-01")[0]

    assert "Faro" in now["content"] and now["similarity"] >= 0.55
    assert (now["version"], now["is_current"], now["source_session"]) == (2, True, "b")
    assert (now["document_date"], now["event_date"]) == ("2026-03-20", "2026-03-10")
    assert now["source_chunk"] == STORY[1][1]
    assert [(r["relation"], r["related_id"]) for r in now["relations"]] == [("updates", then["id"])]
    assert [(r["relation"], r["related_id"]) for r in then["relations"]] == [("updates", now["id"])]
    assert search(as_of="2025") == []
    assert [search(as_of=day)[0]["id"] for day in ("2026", "9999-12-31")] == [now["id"]] * 2
    assert contents(call("search", {"query": "", "top_k": 1, "agent_id": "kit"})["results"]) == [
        "Ines prefers tea."
    ]
    assert (then["content"], then["is_current"], then["agent_id"]) == (
        "Ines lives in Braga.",
        False,
        "kit",
    )
    assert search(as_of="1 February 2026")[0] == search(as_of_date="February 2026")[0] == then
    assert search(current_only=False) == search(all_versions=True) != search()
    assert then["content"] in contents(search(all=True, agent_id="kit"))
    assert search(agent_id_prefix="nobody") == []
    assert call("search", {"query": "", "top_k": 3})["count"] == 3


def test_entities_have_histories_profiles_and_aliases(call):
    assert call("entities/alias", {"alias": "Nes", "canonical": "Ines"})["status"] == "ok"
    assert call("entity/Ines/merge", {"alias": "Ines Sousa"})["merged"] == "Ines Sousa"
    assert call("entities/merge", {"old_name": "ines", "new_name": "Ines"})["into"] == "Ines"

    entity, history = call("entity/Nes"), call("history/Ines Sousa")["history"]
    assert (entity["aliases"], entity["memories"]) == (["Ines Sousa", "Nes"], history)
    assert history[0]["superseded_by"] == history[-1]["id"]
    assert "Ines prefers tea." in call("profile/Nes")["static_profile"]["facts"]
    assert contents(call("history/taxi")["history"])[0].startswith("Rui paid $")
    assert (
        call("profile/Nobody") is None and "Nobody" in call("entity/Nobody", status=404)["detail"]
    )
    listed = call("entities?min_mentions=3")["entities"]
    assert {e["entity_name"]: e["current_mentions"] for e in listed} == {"Ines": 2, "Rui": 3}
    wider = call("search_entities", {"query": "Faro"})
    assert [(hit["source"], hit["content"]) for hit in wider["results"][1:]] == [
        ("entity_expansion", "Ines prefers tea.")
    ]


def test_what_the_product_does_not_check_is_not_refused(server, call):
    for alias, canonical in (("Bo", "Bob"), ("Bob", "Bo"), ("Bo", "Boris")):
        call("entities/alias", {"alias": alias, "canonical": canonical}, "/openclaw/names")

    names = server[0].in_namespace("names")
    assert (names.history("Bo").name, names.history("Bob").name) == ("Boris", "Bob")
    assert [call("recall", {"query": "tea", "top_k": k})["count"] for k in (0, 500)] == [1, 1]
    assert call("startup-context", {"queries": [], "top_k_per_query": 500})["queries"] == []


def test_a_failed_extraction_is_reported(memory, monkeypatch):
    def fail(*_):
        raise Unavailable("The model is away.")

    monkeypatch.setattr(LocalExtractor, "extract", fail)
    client = TestClient(create_app(memory), base_url="http://localhost")

    for text in ("Bo lives in Oslo.", "[user]: I live in Oslo."):
        answer = client.post("/api/ingest", json={"text": text})
        assert answer.status_code == 503 and "The text is stored" in answer.json()["detail"]


def test_the_overviews_agree(call):
    stats, graph, health = call("stats"), call("graph"), call("health")

    assert (stats["superseded_memories"], stats["relations"], stats["sessions"]) == (1, 1, 3)
    assert len(graph["nodes"]) == stats["total_memories"] == stats["current_memories"] + 1
    assert [edge["targetContent"] for edge in graph["edges"]] == ["Ines lives in Braga."]
    assert health["source_chunks"] >= len(STORY) and health["version"]
    assert call("cache/refresh", {})["memories_cached"] == stats["current_memories"]
    assert call("recall", {"query": "tea"})["text"].startswith(
        "[preference] Ines prefers tea. (v1,"
    )
    assert "## Recent Decisions\n- [decision] " in call("startup-context", {})["context"]
    assert call("recall", {"query": "tea"}, "/openclaw/new")["text"] == "(no memories loaded)"


def test_aggregate_counts_and_sums(call):
    for question, answer in {
        "How much did Rui spend?": 42,
        "How many taxis did Rui take?": 2,
        "How many taxis did Rui take since April 5, 2026?": 1,
        "How many taxis did Ines take?": 0,
        "How many hours did Rui spend hiking?": 1.5,
        "Why?": None,
    }.items():
        assert call("aggregate", {"question": question})["answer"] == answer, question


def test_a_transcript_that_comes_again_adds_only_its_new_turns(server, call):
    def ingest(text):
        return contents(
            call("ingest", {"text": text, "session_key": "s"}, "/openclaw/t")["memories"]
        )

    recall = "## Notes\n\nRelevant memories from prior sessions:\n\n- Bo likes tea. (person) [80%]"
    reply = "The staging port is 5432."
    turns = [
        f"[user]: {recall}\n\n[Fri 2026-03-06 09:30 UTC] I live in Oslo.",
        f"[assistant]: {reply}",
    ]
    memory = server[0].in_namespace("t")

    assert ingest(f"[User]: (context from agent turn)\n[Assistant]: {reply}") == [reply]
    assert ingest("\n\n".join(turns)) == ["User lives in Oslo."]
    position = memory.stats().position
    assert (ingest("\n\n".join(turns)), memory.stats().position) == ([], position)
    ingest("\n\n".join([*turns, "[user]: I live in Bergen.", turns[0]]))
    assert {(f.text, f.role) for f in memory.facts().facts} == {
        (reply, "assistant"),
        ("User lives in Oslo.", "user"),
    }
    assert memory.stats().episodes == 4
    prompt = "The build log follows. " * 5_000 + "Which is the staging port?"
    hit = call("search", {"query": prompt}, "/openclaw/t")["results"][0]
    assert hit["content"] == reply and hit["similarity"] >= 0.55


def test_bad_input_gets_the_products_errors(call):
    assert call("ingest", {}, status=422)["detail"][0]["loc"] == ["body", "text"]
    assert "document_date" in str(call("ingest", {"text": "A", "date": "soonish"}, status=422))
    assert "/count" in call("search_events", {}, status=404)["detail"]
    assert call("nothing", status=404) == {"detail": "There is no GET /api/nothing."}


@pytest.mark.slow
def test_bad_input_gives_no_500(server):
    names = ("text", "query", "question", "alias", "canonical", "old_name", "new_name", "date")
    bodies = [b"\xff", b"[]", b'{"query": "x", "top_k": NaN}', b'{"queries": ["\\ud800"]}'] + [
        json.dumps(dict.fromkeys(names, value)) for value in ("\ud800", "\0", "", "9" * 300, [1])
    ]
    for route in (route for route in OPENCLAW if route.startswith("POST")):
        for body in bodies:
            path, json_type = f"/openclaw/bad/api{route[5:]}", {"content-type": "application/json"}
            answer = server[2].post(path, content=body, headers=json_type)
            assert answer.status_code < 500, (route, body)
            is_list = isinstance(answer.json().get("detail"), list)
            assert is_list == (answer.status_code == 422), (route, body)


def test_keys_hold_and_choose_the_namespace(memory):
    memory.in_namespace("other").ingest("Ada lives in Zanzibar.")
    memory.in_namespace("own").ingest("Ada lives in Oslo.")
    keys = {role: memory.create_key(role, role=role, namespaces=["own"]).secret for role in READ}
    before = memory.in_namespace("other").digest()
    client = TestClient(create_app(memory), base_url="http://localhost")

    def send(route, key, prefix=""):
        method, path = route.split()
        path, headers = prefix + "/api" + path.replace("{name}", "Ada"), {"X-API-Key": key}
        return client.request(method, path, json=OPENCLAW[route].body, headers=headers)

    for route, rule in OPENCLAW.items():
        refused = send(route, "hk_guess")
        assert (refused.status_code, list(refused.json())) == (401, ["detail"])
        for role, key in keys.items():
            answer = send(route, key)
            assert answer.status_code in ((200, 404) if role in rule.roles else (403,)), route
            assert "Zanzibar" not in answer.text
        assert send(route, keys["admin"], "/openclaw/other").status_code == 403, route
    assert "Oslo" in send("POST /search", keys["read"]).text
    assert memory.in_namespace("other").digest() == before
    assert client.get("/openclaw/other/api/health").json() == {"status": "ok"}
    assert not [path for path in client.app.openapi()["paths"] if "ingest" in path]


@pytest.mark.slow
def test_the_doors_own_reads_work_on_each_back_end(backend, memory):
    client = TestClient(create_app(memory), base_url="http://localhost")
    memory.ingest("Ines lives in Braga.", at="2026-01-05", session="s", metadata={"rank": 1})
    for _ in range(2):
        client.post("/api/ingest", json={"text": "[user]: Ines lives in Faro."})
    low = {"query": "Ines", "asOf": "2026-01-06", "searchMode": "memories"}
    low["filter"] = {"field": "rank", "operator": "lt", "value": 2}

    stats = client.get("/api/stats").json()
    assert (stats["relations"], stats["sessions"], memory.stats().episodes) == (1, 2, 2)
    assert [node["version"] for node in client.get("/api/graph").json()["nodes"]] == [1, 2]
    (hit,) = client.post("/ns/default/search", json=low).json()["results"]
    assert (hit["memory"], hit["isLatest"]) == ("Ines lives in Braga.", False)


def test_an_export_of_another_product_is_imported_over_http(server):
    export = (ROOT / "examples/mem0_export.json").read_bytes()
    answer = server[2].post("/v1/namespaces/m/import?speaker=Nadia Haddad", content=export)

    assert (answer.json()["product"], answer.json()["added"]) == ("mem0", 2)
    assert len(server[0].in_namespace("m").history("Nadia Haddad").facts) == 2


def test_the_commands_take_the_products_flags(memory):
    for city, day in (("Braga", "2026-01-05"), ("Faro", "2026-03-01")):
        run("ingest", "--text", f"Ines lives in {city}.", "--date", day, "--session", "s")

    assert [fact.value for fact in memory.facts(as_of="2026-02-01").facts] == ["Braga"]
    assert "Braga" in run("search", "Where does Ines live?", "--all-versions").stdout


def test_the_example_runs(server, monkeypatch, capsys):
    monkeypatch.setenv("HITHERTO_URL", server[1])
    runpy.run_path(str(ROOT / "examples/openclaw_requests.py"))

    assert capsys.readouterr().out == "Nadia lives in Utrecht.\nNadia lives in Leiden.\n"


@pytest.fixture
def plugin(server, tmp_path):
    if not (node := shutil.which("node")):
        pytest.skip("needs Node")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        urls = [server[1], f"http://127.0.0.1:{silent.getsockname()[1]}"]
        host = [node, ROOT / "tests/support/openclaw_host.mjs", *urls, tmp_path]
        yield lambda phase: json.loads(subprocess.check_output([*host, phase], timeout=120))


def test_our_plugin_tells_the_owners_memory_to_the_owner_alone(server, plugin):
    memory = server[0]
    memory.in_namespace("home").ingest("I am allergic to sesame.", speaker="Nadia")

    told = ["owner", "the only one admitted", "terminal", "owner's reminder", "shared"]
    assert plugin("senders") == {"told": told, "warnings": []}
    speakers = {
        each.name: event["speaker"]
        for each in memory.namespaces().namespaces
        for commit in memory.in_namespace(each.name).log().commits
        for event in commit.events
        if each.name.startswith("home:") and event["type"] == "episode_recorded"
    }
    assert speakers.items() >= {("home:telegram.2", "2"), ("home:telegram.group.-9", "Nadia")}
    assert len(speakers) == 5


def test_our_plugin_recalls_captures_and_outlasts_an_outage_and_a_stop(server, plugin, tmp_path):
    memory = server[0]
    memory.in_namespace("openclaw:main").ingest("I am allergic to sesame.", speaker="Nadia")
    seen = plugin("beforeTheStop")
    (waiting,) = (tmp_path / "hitherto/waiting").iterdir()
    assert waiting.stat().st_mode & 0o077 == 0
    (warning,) = plugin("afterTheStop")["warnings"]

    assert "cannot wait in" in warning and not waiting.exists()
    assert seen["recalled"].startswith("<recalled_memories>") and "sesame" in seen["recalled"]
    assert seen["others"] == [None] * 4
    assert ["timeout" in line for line in seen["warnings"]] == [True, True, False, False]
    assert {
        name: [
            (event["role"], event["speaker"], event["text"])
            for commit in reversed(memory.in_namespace(name).log().commits)
            for event in commit.events
            if event["type"] == "episode_recorded" and event["session"] == "s"
        ]
        for name in (each.name for each in memory.namespaces().namespaces)
        if name.startswith(("openclaw:", "by:"))
    } == {
        "openclaw:main": [
            ("user", "Nadia", "Am I allergic to anything?"),
            ("assistant", None, "Yes, to sesame."),
            ("user", "Nadia", "Said in the outage."),
            ("user", "Nadia", "Said after it: [secret removed]"),
            ("user", "Nadia", "Said with no folder."),
        ],
        "by:signal._2b_31": [("tool", None, "From another agent.")],
    }
