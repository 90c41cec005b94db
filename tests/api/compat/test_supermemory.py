"""Supermemory's official client against a running server."""

import json
import re
import runpy
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from listening import listening
from paths import ROOT
from route_rules import READ, SUPERMEMORY, UNSUPPORTED, UPLOAD
from starlette.testclient import TestClient
from supermemory import Supermemory
from supermemory.errors import BadRequestError, NotFoundError

from hitherto import Memory
from hitherto.api.server import create_app

NOTES = {
    "a": ("Ines likes green tea.", {"team": "Sales", "rank": 1, "tags": ["hot"], "open": True}),
    "b": ("Rui likes mint tea.", {"team": "support", "rank": 2.5, "tags": ["cold"]}),
    "c": ("Bo likes iced lemon tea.", {}),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with Memory(home, embeddings="none") as memory, listening(memory) as url:
        yield memory, url


@pytest.fixture(scope="module")
def client(server):
    return Supermemory(base_url=server[1], api_key="unused", max_retries=0)


def memories(items):
    return [item.memory for item in items]


def test_a_document_is_added_appended_to_replaced_and_erased(server, client):
    def add(content):
        return client.add("docs", content=content, id="chat/1", metadata={"n": 1})

    def get(**options):
        return client.documents.get("docs", "chat/1", **options)

    assert add("Ines lives in Braga.").to_dict() == {"id": "chat/1", "status": "done"}
    add("Ines works at Elm.")
    add("Ines works at Elm.")
    whole = get(include=["chunks", "memories"])
    assert whole.content == "Ines lives in Braga.\n\nInes works at Elm."
    assert [chunk.content.split() for chunk in whole.chunks] == [whole.content.split()]
    assert sorted(memories(whole.memories)) == ["Ines lives in Braga.", "Ines works at Elm."]
    assert (whole.system.status, whole.system.dreaming_status, whole.type) == (
        "done",
        "done",
        "text",
    )

    client.documents.update("docs", "chat/1", content="Ines lives in Faro.")
    assert (get().content, get().metadata) == ("Ines lives in Faro.", {"n": 1})
    client.documents.update("docs", "chat/1", metadata={"n": 2})
    (held,) = client.list("docs", "memories").memories
    assert (held.memory, held.metadata) == ("Ines lives in Faro.", {"n": 2})

    deleted = client.documents.delete("docs", ids=["chat/1", "none"])
    assert (deleted.count, [error.id for error in deleted.errors]) == (1, ["none"])
    assert not server[0].in_namespace("docs").facts(all=True).facts
    with pytest.raises(NotFoundError, match="no document"):
        get()
    assert add("Ines is back.").status == "done"


def test_a_file_is_uploaded_replaced_and_relabelled(client):
    page = b"<html><head><title>Rota</title></head><body><p>Rui works at Acme.</p></body></html>"
    id = client.documents.upload_file("files", file=("rota.html", page), metadata='{"n": 1}').id

    def got():
        held = client.documents.get("files", id)
        return held.type, held.content, held.metadata

    assert got() == ("html", "Rui works at Acme.", {"n": 1})
    hit = client.search("files", query="Acme", search_mode="chunks", include={"documents": True})
    assert hit.results[0].included.document.title == "Rota" and "Acme" in hit.results[0].chunk
    client.documents.replace_with_file(
        "files", id, file=("a.txt", b"Closed."), task_type="superrag"
    )
    assert got() == ("text", "Closed.", {})
    client.documents.update_file("files", id, metadata='{"n": 3}')
    client.documents.update_file("files", id, file=("a.txt", b"Bo likes tea."))
    assert got() == ("text", "Bo likes tea.", {"n": 3})
    assert client.list("files", "memories").memories == []


def test_a_range_of_many_values_is_applied_before_ranking(client):
    notes = ["The boiler service is due: the boiler service contract covers it."] * 3
    notes += ["A long walk by the canal, past an old boiler, a mill, two locks and a heron."]
    notes += [f"Parcel {number} came." for number in range(20)]
    documents = [
        {"id": f"n{day}", "content": text, "metadata": {"day": day}}
        for day, text in enumerate(notes)
    ]
    client.documents.batch_add("days", documents=documents)

    later = {"field": "day", "operator": "gte", "value": 3}
    asked = {"query": "boiler contract", "search_mode": "chunks", "threshold": 0.4, "limit": 1}
    found = client.search("days", filter=later, **asked).results
    assert [each.chunk for each in found] == [notes[3]]


def test_a_batch_is_searched_listed_and_profiled_through_filters(client):
    documents = [{"id": id, "content": text, "metadata": m} for id, (text, m) in NOTES.items()]
    batch = client.documents.batch_add("tea", documents=[*documents, {"content": " "}])
    assert (batch.count, batch.failed, batch.results[3].error) == (3, 1, "content is empty.")

    def leaf(field, operator, value, **more):
        return {"field": field, "operator": operator, "value": value, **more}

    either = [leaf("rank", "gt", 2), leaf("open", "eq", True)]
    for wanted, ids in (
        (leaf("team", "eq", "Sales"), "a"),
        (leaf("team", "eq", "sales"), ""),
        (leaf("team", "eq", "sales", case_sensitive=False), "a"),
        (leaf("team", "neq", "Sales"), "bc"),
        (leaf("rank", "eq", True), ""),
        (leaf("rank", "lte", 1), "a"),
        (leaf("team", "contains", "port"), "b"),
        (leaf("tags", "arrayContains", "hot"), "a"),
        (leaf("tags", "arrayNotContains", "hot"), "bc"),
        ({"operator": "or", "operands": either}, "ab"),
        ({"operator": "and", "operands": either}, ""),
    ):
        found = client.search("tea", query="tea", search_mode="memories", filter=wanted).results
        assert set(memories(found)) == {NOTES[id][0] for id in ids}, wanted
        listed = client.list("tea", "documents", filter=wanted).documents
        assert {each.id for each in listed} == set(ids), wanted
    profile = client.profile("tea", filter=leaf("rank", "gte", 2)).profile
    assert memories(profile.static) == memories(profile.buckets["preferences"]) == [NOTES["b"][0]]

    best = client.search("tea", query="green tea", limit=2).results
    assert (best[0].memory, best[0].metadata, best[1].chunk) == (*NOTES["a"], NOTES["a"][0])
    above = client.search("tea", query="green tea", threshold=best[0].similarity).results
    assert len(above) == 1
    extras = {"content": True, "memory_count": True}
    page = client.list("tea", "documents", page=2, limit=2, order="asc", include=extras)
    assert [(d.content, d.system.memory_count) for d in page.documents] == [(NOTES["c"][0], 1)]
    assert (page.pagination.total_items, page.pagination.total_pages, page.chunks) == (3, 2, [])
    assert {c.document_id for c in client.list("tea", "chunks", sort="position").chunks} == {*NOTES}
    counts = client.content_management.post_ns_by_namespace_list_documents_memory_counts
    assert [(c.id, c.memory_count) for c in counts("tea", ids=["a", "z"]).counts] == [("a", 1)]


def test_a_memory_has_versions_and_is_forgotten(client):
    for day, text in enumerate(("lives in Braga", "lives in Faro", "likes jazz"), 1):
        source = client.add("ines", content=f"Ines {text}.", date=f"2026-01-0{day}").id
    (home,) = client.search("ines", query="Faro", search_mode="memories").results
    got = client.memories.get("ines", home.id, include=["related"])
    (parent,) = got.included.related.parents
    old = client.memories.get("ines", parent.id, include=["related"])

    assert (got.version, got.is_latest, got.is_static, parent.relation) == (
        2,
        True,
        True,
        "updates",
    )
    assert (old.memory, old.is_latest) == ("Ines lives in Braga.", False)
    assert [child.id for child in old.included.related.children] == [home.id]

    (jazz,) = client.memories.forget_matching("ines", query="jazz", dry_run=True).matches
    assert client.memories.get("ines", jazz.id, include="documents").included.document.id == source
    assert client.memories.forget_matching("ines", query="jazz", dry_run=False).count == 1
    gone = client.memories.forget("ines", ids=[home.id, "none"])
    assert (memories(gone.matches), gone.errors[0].id) == (["Ines lives in Faro."], "none")
    assert client.search("ines", query="Faro jazz").results == []
    assert client.memories.get("ines", jazz.id).is_forgotten
    listed = client.list("ines", "memories", include={"forgotten": True}).memories
    assert memories(listed) == ["Ines lives in Faro.", "Ines likes jazz."]


def test_namespaces_buckets_and_contexts(server, client):
    client.add("Team:1", content="I am allergic to sesame.")
    assert client.namespaces.update("Team:1", supporting_context="A bakery.").system.created_at
    client.profiles.set_buckets("Team:1", buckets={"health": "allergic", "work": "jobs"})
    client.profiles.set_buckets("Team:1", buckets={"travel": "trips"})
    left = client.profiles.delete_buckets("Team:1", buckets=["work", "none", "preferences"]).buckets

    assert list(left) == ["preferences", "health", "travel"]
    assert client.profiles.get_buckets("Team:1").buckets == left
    buckets = client.profile("Team:1", buckets=["health"]).profile.buckets
    assert {k: memories(v) for k, v in buckets.items()} == {
        "health": ["User is allergic to sesame."]
    }
    (listed,) = client.namespaces.list(q="team").namespaces
    assert (listed.document_count, listed.memory_count, listed.description) == (1, 1, "A bakery.")
    assert server[0].in_namespace("Team:1").options().steering == "A bakery."
    client.namespaces.update("Team:1", supporting_context=None)
    assert client.namespaces.get("Team:1").supporting_context is None
    count = client.organization.update(organizational_context="No card numbers.").namespace_count
    assert server[0].options(organisation=True).steering == "No card numbers."

    with pytest.raises(BadRequestError, match="moveTo"):
        client.namespaces.delete("Team:1", move_to="other")
    assert client.namespaces.delete("Team:1").deleted_documents_count == 1
    organisation = client.organization.get()
    assert organisation.organizational_context == "No card numbers."
    assert organisation.namespace_count == count - 1
    with pytest.raises(NotFoundError):
        client.namespaces.get("Team:1")


def test_what_is_unsupported_or_wrong_says_so(server, client):
    for cause, call in {
        "`group`": lambda: client.add("bad", content="A", group={"a": "b"}),
        "supportingContext": lambda: client.add("bad", content="A", supporting_context="B"),
        "rewriteQuery": lambda: client.search("bad", query="A", rewrite_query=True),
        "connectors": lambda: client.connectors.list("bad"),
        "no bucket": lambda: client.profile("bad", buckets=["none"]),
        "takes a number": lambda: client.search(
            "bad", query="A", filter={"field": "a", "operator": "gt", "value": "1"}
        ),
        "loopback": lambda: client.add("bad", content=server[1]),
    }.items():
        with pytest.raises(BadRequestError) as refused:
            call()
        assert cause in refused.value.body["error"]
    assert server[0].in_namespace("bad").digest().position == 0


@pytest.mark.slow
def test_bad_input_gives_no_500(server):
    def filled(body, text):
        if isinstance(body, dict):
            return {name: filled(value, text) for name, value in body.items()}
        return [text] if isinstance(body, list) else text if isinstance(body, str) else body

    more = {
        "POST ~/document": {"content": "", "id": "", "date": ""},
        "PUT ~/profile/buckets": {"buckets": {"a": ""}},
        "PATCH ~": {"supportingContext": ""},
    }
    with httpx2.Client(base_url=server[1], trust_env=False) as http:
        for route, rule in SUPERMEMORY.items():
            bodies = [json.dumps(filled(more.get(route, rule.body), t)) for t in ("\ud800", "\0")]
            for body in (b"\xff", '{"documents": [{"content": "", "id": "\\ud800"}]}', *bodies):
                method, path = address(route, "junk", "%00")
                headers = {"content-type": "application/json"}
                answer = http.request(method, path, content=body, headers=headers)
                assert answer.status_code in (200, 400, 404), (route, body, answer.text)
                assert answer.status_code == 200 or list(answer.json()) == ["error"]


@pytest.mark.slow
def test_appends_at_the_same_moment_all_land(client):
    lines = [f"Line {number}." for number in range(8)]
    with ThreadPoolExecutor(len(lines)) as pool:
        list(pool.map(lambda line: client.add("race", content=line, id="log"), lines))

    assert sorted(client.documents.get("race", "log").content.split("\n\n")) == lines


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_an_append_keeps_what_another_process_wrote_meanwhile(
    server, client, monkeypatch, in_a_batch
):
    name, read = f"overtaken-{in_a_batch}", Memory.document
    client.add(name, content="One.", id="log")

    def overtaken(memory, id):
        monkeypatch.setattr(Memory, "document", read)
        found = read(memory, id)
        server[0].in_namespace(name).add_document("One.\n\nTwo.", id=id)
        return found

    monkeypatch.setattr(Memory, "document", overtaken)
    if in_a_batch:
        assert client.documents.batch_add(
            name, documents=[{"content": "Three.", "id": "log"}]
        ).count
    else:
        client.add(name, content="Three.", id="log")

    assert client.documents.get(name, "log").content == "One.\n\nTwo.\n\nThree."


@pytest.mark.slow
def test_a_url_is_fetched(server, open_memory):
    page = f"{server[1]}/api/ready"
    with listening(open_memory(allowed_networks="127.0.0.1")) as url:
        client = Supermemory(base_url=url, api_key="unused")
        id = client.add("web", content=page).id
        (result,) = client.documents.batch_add("web", documents=[{"content": page}]).results

        assert "ready" in client.documents.get("web", id).content
        assert (result.status, result.url) == ("done", page)


def address(route, namespace, id="x"):
    method, path = route.replace("~", f"/ns/{namespace}").replace("{type}", "chunks").split()
    return method, re.sub(r"\{\w+\}", id, path)


def test_keys_hold_on_every_route(memory):
    memory.in_namespace("other").add_document("Ada lives in Zanzibar.", id="x")
    keys = {role: memory.create_key(role, role=role, namespaces=["own"]).secret for role in READ}
    before = memory.in_namespace("other").digest()
    http = TestClient(create_app(memory), base_url="http://localhost")

    def send(route, key, namespace="own"):
        body = SUPERMEMORY[route].body if route in SUPERMEMORY else None
        content = {"files": {"file": b""}} if body is UPLOAD else {"json": body}
        headers = {"Authorization": f"Bearer {key}"}
        return http.request(*address(route, namespace), headers=headers, **content)

    for route in (*SUPERMEMORY, *UNSUPPORTED):
        refused = send(route, "hk_guess")
        assert (refused.status_code, list(refused.json())) == (401, ["error"]), route
    for route, rule in SUPERMEMORY.items():
        for role, key in keys.items():
            answer, may = send(route, key), role in rule.roles and not rule.everywhere
            assert answer.status_code in ((200, 400, 404) if may else (403,)), (route, role)
            assert "Zanzibar" not in answer.text and '"other"' not in answer.text
        assert "~" not in route or send(route, keys["admin"], "other").status_code == 403, route
    assert memory.in_namespace("other").digest() == before


def test_the_example_runs(server, monkeypatch, capsys):
    monkeypatch.setenv("HITHERTO_URL", server[1])
    runpy.run_path(str(ROOT / "examples/supermemory_client.py"))

    assert re.findall("Leiden|Utrecht", capsys.readouterr().out) == ["Utrecht", "Leiden"]
