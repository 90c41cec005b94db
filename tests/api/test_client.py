"""The clients give what `Memory` gives: the same methods, results and errors."""

import asyncio
import inspect
import io
import json
import socket
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import httpx2
import pytest
from crm import CRM, customer
from pydantic.alias_generators import to_snake
from threaded import run_example, served

import hitherto
from hitherto import AsyncClient, Client, Memory
from hitherto.api.client.clients import content_of
from hitherto.api.client.exchanges import HttpCall
from hitherto.api.http.problems import MEDIA_TYPE, problem_of
from hitherto.runtime import errors

LOCAL = {
    *("backup", "restore", "import_home", "ingest_file", "sync", "init", "home"),
    *("finish_erasures", "project", "dream_nightly", "wind_down", "metrics"),
    *("key_name", "requires_key", "one_call", "check_role"),
    *("ingest_transcript", "lookup", "tally", "total", "read_time"),
}
"""No route offers them."""
ODD = "../a b/é?#%2F"
CLOCKS = {"as_of": datetime(2030, 1, 1, tzinfo=UTC), "known_at": 4}


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def home_claim(town):
    return [{"subject": "Ana", "attribute": "home", "value": town}]


def story(fact):
    """Calls in order, as (method, arguments, options)."""

    def call(method, *arguments, **options):
        return method, arguments, options

    writes = [
        call("ingest", "Leiden.", id=ODD, at=date(2024, 2, 1), claims=home_claim("Leiden")),
        call("ingest_batch", [{"text": "Utrecht.", "id": "..", "claims": home_claim("Utrecht")}]),
        call("set_schema", CRM),
        call("write_records", [customer("Acme", seats=7), customer("Bolt")], at="2025-01-01"),
    ]
    reads = [
        call("search", "home", all=True, kinds={"fact"}, **CLOCKS),
        *(call(name, **CLOCKS) for name in ("facts", "stats", "entities", "aliases", "profile")),
        *(call(name, **CLOCKS) for name in ("count", "schema", "clocks", "timeline")),
        *(call(name, "Ana", **CLOCKS) for name in ("history", "profile", "context", "ask")),
        call("neighbourhood", "Ana", **CLOCKS),
        *(call("episode", identity, **CLOCKS) for identity in (ODD, "..")),
        call("episodes", limit=1, **CLOCKS),
        call("why", fact, **CLOCKS),
        call("trail", fact),
        call("diff", from_as_of=date(2024, 3, 1), **CLOCKS),
        call("record", "Customer", {"name": "Acme"}, **CLOCKS),
        call("lineage", "Customer", "Acme", **CLOCKS),
        call("records", "Customer", {"seats >": 5, "name": "acme"}, **CLOCKS),
        call("records", "Customer", {"seats": None}, **CLOCKS),
        call("sql", "SELECT name FROM Customer WHERE seats = :n", {"n": 7}, **CLOCKS),
        call("extract", "I live in Oslo.", at="2025-01-01", speaker="Ana"),
        call("set_schema", CRM, rename={}, dry_run=True),
        call("forget", query="a query that no fact has", dry_run=True),
        call("erase", [ODD], dry_run=True),
        call("options", organisation=True),
        call("position", at_least=2),
        *(call(name) for name in ("log", "digest", "dreams", "edits", "erasures", "options")),
        *(call(name) for name in ("failures", "verify", "check_model", "namespaces", "whoami")),
        *(call(name) for name in ("ready", "list_keys", "retry", "rebuild", "rebuild_all")),
    ]
    return writes, reads


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        Memory(tmp_path_factory.mktemp("home"), embeddings="none") as memory,
        served(memory) as url,
    ):
        yield memory, url


@pytest.fixture
def pair(server, request):
    """A client and the server's own `Memory`, on a fresh namespace."""
    with Client(server[1], request.node.name) as client:
        for method, arguments, options in story("")[0]:
            getattr(client, method)(*arguments, **options)
        yield client, server[0].in_namespace(client.namespace)


def test_every_method_of_memory_is_remote_or_known_to_be_local():
    assert public(Memory) - LOCAL == public(Client) == public(AsyncClient)
    assert public(Memory) >= LOCAL
    assert inspect.signature(Client.search) == inspect.signature(Memory.search)
    assert inspect.iscoroutinefunction(AsyncClient.search)


def test_results_equal_those_of_memory(pair, server):
    client, memory = pair
    assert [fact.value for fact in memory.facts(all=True).facts] == ["Leiden", "Utrecht"]
    reads = story(memory.facts().facts[0].id)[1]

    async def compare():
        async with AsyncClient(server[1], memory.namespace) as other:
            for number, (method, arguments, options) in enumerate(reads):
                expected = getattr(memory, method)(*arguments, **options)
                assert getattr(client, method)(*arguments, **options) == expected, method
                if number % 5 == 0:  # The two share all but the sending.
                    assert await getattr(other, method)(*arguments, **options) == expected, method

    asyncio.run(compare())


def test_writes_land(pair):
    client, memory = pair
    fact = memory.facts().facts[0].id

    assert client.pin(fact).facts[0].id == fact and memory.why(fact).fact.pinned
    assert client.unpin(fact) and not memory.why(fact).fact.pinned
    closed = client.settle(fact, False, reason="She left.")
    assert memory.facts().facts == [] and client.revert(closed.edits[0].id).reverted
    assert client.settle(fact, True).notices and client.facts(doubted=True).facts == []
    forgotten = client.forget([fact])
    assert memory.facts().facts == [] and client.revert(forgotten.edits[0].id).reverted
    assert client.retract("..", reason="Wrong.").reopened[0].value == "Leiden"
    assert client.add_alias(ODD, "Ana") and memory.aliases().aliases[0].alias == ODD
    assert client.remove_alias(ODD) and memory.aliases().aliases == []
    assert client.dream(dry_run=True).dry_run
    assert client.configure(dreaming=False) == memory.options() and not memory.options().dreaming
    old = memory.facts().facts[0].id
    for decide, text in ((client.decline, "Ana's home is Leiden."), (client.approve, "Reworded.")):
        doubtful = {"kind": "rewrite", "facts": [old], "text": "Reworded.", "confidence": 0}
        decide(client.edit([doubtful]).id)
        assert memory.why(old).fact.text == text
    assert client.reprocess([ODD], dry_run=True).dry_run
    loaded = client.load_records(io.BytesIO(b"name,seats\nCog,3\n"), type="Customer")
    assert memory.record("Customer", "Cog").id == loaded.accepted[0].id
    renamed = CRM.replace("seats", "licences")
    client.set_schema(io.BytesIO(renamed.encode()), rename={"Customer.seats": "licences"})
    assert memory.record("Customer", "Cog").values["licences"] == 3
    assert client.health().status == "ok"


def test_documents(pair):
    client, memory = pair

    assert client.add_document(" Tea.\r\n", id=ODD, extract=False).outcome == "added"
    assert (
        client.add_documents([{"content": "Coffee.", "id": ODD}]).documents[0].outcome == "revised"
    )
    assert client.update_document(ODD, metadata={"n": 1}).document == memory.document(ODD).document
    assert client.document(ODD, **CLOCKS | {"known_at": 5}).text == " Tea.\r\n"
    assert client.document_versions(ODD) == memory.document_versions(ODD)
    assert client.documents(prefix="../").documents == memory.documents().documents
    assert client.delete_document(ODD).id == ODD and memory.documents().documents == []
    page = "<html><p>Café au lait.</p></html>".encode()
    for name in (None, 'é "1".html'):
        options = {"name": name, "metadata": {"n": [1]}, "extract": False, "at": date(2025, 1, 1)}
        added = client.add_document(io.BytesIO(page), id=f"as {name}", **options).document
        assert (added.name, added.format) == (name, "html")
        assert memory.add_document(page, id=added.id, **options).outcome == "unchanged"
    with pytest.raises(hitherto.InvalidInput, match="bytes"):
        client.add_documents([{"content": page}])
    with pytest.raises(hitherto.InvalidInput, match="http"):
        client.add_url("no address")


def test_files_stay_on_the_callers_side(pair, tmp_path):
    client, memory = pair
    ours, theirs = io.BytesIO(), io.BytesIO()

    assert client.export(tmp_path / "log", known_at=2) == memory.digest(known_at=2)
    assert (
        client.in_namespace("..").import_(tmp_path / "log").digest
        == memory.digest(known_at=2).digest
    )
    assert client.export_graph(ours, known_at=1) == memory.export_graph(theirs, known_at=1)
    assert ours.getvalue() == theirs.getvalue()
    for rebuild in (client.rebuild, client.rebuild_all):
        with pytest.raises(hitherto.InvalidInput, match="into"):
            rebuild(into=tmp_path / "copy")


def test_a_chat_file(pair, tmp_path):
    client, memory = pair
    chat = tmp_path / "chat.jsonl"
    chat.write_text('{"text": "Olá.", "id": "one", "claims": []}\n{"text": "Hi.", "claims": []}\n')
    options = {"at": date(2025, 1, 1), "speaker": "Bo", "role": "user", "metadata": {"n": [1]}}

    assert client.ingest_chat(chat, **options).added == 2
    assert memory.ingest_chat(chat, **options).already_stored == 2
    stored = memory.episode("one").episode
    assert (stored.speaker, stored.at.date(), stored.metadata) == ("Bo", options["at"], {"n": [1]})
    with pytest.raises(hitherto.InvalidInput, match="progress"):
        client.ingest_chat(chat, progress=print)


def test_errors_equal_those_of_memory(pair):
    for kind, fail in (
        (hitherto.NotFound, lambda it: it.episode("none")),
        (hitherto.Conflict, lambda it: it.ingest("Other.", id=ODD)),
        (hitherto.InvalidInput, lambda it: it.facts(as_of="soon")),
        (hitherto.InvalidInput, lambda it: it.profile("")),
        (hitherto.TooLarge, lambda it: it.ingest("Hi.", speaker="x" * 999)),
        (hitherto.Unavailable, lambda it: it.position(at_least=99, timeout_s=0)),
    ):
        told = set()
        for door in pair:
            with pytest.raises(kind) as raised:
                fail(door)
            told.add((raised.type, str(raised.value)))
        assert len(told) == 1


@pytest.mark.parametrize(
    "kind", [getattr(hitherto, name) for name in dir(errors) if name[0].isupper()]
)
def test_an_error_crosses_the_wire_by_its_code(kind):
    sent = problem_of(kind("The cause."))
    response = httpx2.Response(sent.status_code, content=sent.body, headers=sent.headers)
    code = "internal_error" if kind is hitherto.HithertoError else to_snake(kind.__name__)

    with pytest.raises(kind, match="The cause") as raised:
        content_of(response, HttpCall("GET", "~/stats"))
    assert (raised.type, response.json()["code"]) == (kind, code)


def test_a_code_of_a_newer_server_is_read_by_its_status():
    problem, headers = {"code": "newer", "detail": "Busy."}, {"content-type": MEDIA_TYPE}

    with pytest.raises(hitherto.Unavailable, match="Busy") as raised:
        content_of(httpx2.Response(503, json=problem, headers=headers), HttpCall("POST", "~/retry"))
    assert raised.type is hitherto.Unavailable


def test_a_wrong_argument_names_the_public_class(open_memory):
    with pytest.raises(TypeError, match=r"^Memory.search\(\) .*limit"):
        open_memory().search("tea", limit=3)
    with pytest.raises(TypeError, match=r"^Client.__init__\(\) .*timezone"):
        Client(timezone="UTC")
    with Client("http://127.0.0.1:1") as client, pytest.raises(TypeError, match=r"^Client.search"):
        client.search("tea", limit=3)


def test_keys(memory):
    with served(memory) as url, Client(url, "acme") as client:
        admin = client.with_key(client.create_key("root", role="admin", namespaces=["*"]).secret)
        reader = client.with_key(admin.create_key("reader", rate=2).secret)

        assert reader.whoami().key.namespaces == ["acme"]
        with pytest.raises(hitherto.Unauthenticated):
            client.stats()
        with pytest.raises(hitherto.Forbidden):
            reader.health()
        with pytest.raises(hitherto.RateLimited) as raised:
            reader.stats()
        assert raised.value.retry_after_s > 1
        assert admin.revoke_key("reader").key.status == "revoked"
    with pytest.raises(hitherto.InvalidInput, match="closed"):
        admin.stats()


def test_a_server_that_is_down_or_silent():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with Client(f"http://127.0.0.1:{ours.getsockname()[1]}", timeout_s=0.2) as client:
            with pytest.raises(hitherto.Unavailable, match="Cannot reach") as raised:
                client.ingest("Hi.")
            assert raised.type is hitherto.Unavailable
            ours.listen()
            with pytest.raises(hitherto.OutcomeUnknown) as raised:
                client.ingest("Hi.")
        with ours.accept()[0] as connection, connection.makefile() as sent:
            assert f'"id": "{raised.value.episode_ids[0]}"' in sent.read()


@pytest.mark.parametrize(
    ("status", "media_type", "body"),
    [
        (503, "application/json", {"message": "No upstream."}),
        (503, "application/problem+json", {"title": "Unavailable"}),
        (503, "application/problem+json", {"detail": "No upstream."}),
        (504, "application/problem+json", {"code": "timeout", "detail": "Timed out."}),
    ],
)
def test_a_gateways_error_leaves_a_write_in_doubt(status, media_type, body):
    response = httpx2.Response(status, json=body, headers={"content-type": media_type})

    with pytest.raises(hitherto.OutcomeUnknown) as raised:
        content_of(response, HttpCall("POST", "~/episodes", episode_ids=("e1",)))
    assert raised.value.episode_ids == ("e1",)


@pytest.mark.parametrize("url", ["127.0.0.1:8642", "http://[::1", "http://a:b", "http://a/?b=c"])
def test_a_bad_url_is_refused_at_once(url):
    with pytest.raises(hitherto.InvalidInput, match="URL"):
        Client(url)


def test_the_example(server, monkeypatch, capsys):
    printed = run_example("remote_client.py", monkeypatch, capsys, HITHERTO_URL=server[1])

    assert printed == "['Leiden']\n['Utrecht']\n"


@pytest.mark.slow
def test_a_type_checker_sees_the_signatures(tmp_path):
    (tmp_path / "hitherto").symlink_to(Path(hitherto.__file__).parent)
    (tmp_path / "use.py").write_text(
        "from hitherto import AsyncClient, Client\n"
        "reveal_type(Client().search('x').results)\n"
        "async def main(): reveal_type(await AsyncClient().stats())\n"
        "Client().search('x', top_k='many')\n"
    )
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    report = subprocess.run([*command, "use.py"], cwd=tmp_path, capture_output=True).stdout

    hits, stats, mistake = (each["message"] for each in json.loads(report)["generalDiagnostics"])
    assert "FactHit" in hits and stats.endswith('"Stats"') and "top_k" in mistake
