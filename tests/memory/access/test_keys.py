"""API keys in `Memory`, at the command line and at the server's door."""

import inspect
import io
import json
import os
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import pytest
from crm import CRM, customer
from doors import keyed, run
from starlette.testclient import TestClient

from hitherto import (
    Conflict,
    Forbidden,
    InvalidInput,
    Memory,
    NotFound,
    RateLimited,
    Unauthenticated,
    Unavailable,
)
from hitherto.api.server import create_app
from hitherto.events.log import RESERVED
from hitherto.memory.access import keyring
from hitherto.memory.access.roles import needs

UNGUARDED = {
    "home",
    "namespace",
    "in_namespace",
    "with_key",
    "close",
    "key_name",
    "requires_key",
    "one_call",
}
PUBLIC = {name: getattr(Memory, name) for name in dir(Memory) if not name.startswith("_")}
FACTS = "/v1/namespaces/default/facts"


def client_of(memory, **options):
    return TestClient(create_app(memory), base_url="http://localhost", **options)


def authors(memory, namespace):
    journal = memory._engine.journal
    entries = journal.read(namespace, 0, journal.log.head(namespace).position)
    return [entry.commit.api_key for entry in entries]


def test_every_public_method_says_what_it_needs():
    assert {name for name, method in PUBLIC.items() if not hasattr(method, "need")} == UNGUARDED
    assert not any(inspect.isgeneratorfunction(inspect.unwrap(each)) for each in PUBLIC.values())


def test_a_key_made_and_revoked_elsewhere_counts_at_once(backend, memory, open_memory):
    other = open_memory()
    assert not memory.requires_key()
    bot = memory.with_key(other.create_key("bot", role="write").secret)
    bot.ingest("Hello.", claims=[])

    assert other.revoke_key("bot").key.status == "revoked"

    with pytest.raises(Unauthenticated, match="revoked"):
        bot.in_namespace("default").facts()
    assert memory.requires_key()
    assert authors(memory, "default") == ["bot"]
    assert [each.name for each in memory.namespaces().namespaces] == ["default"]


def test_cypher_on_neo4j_needs_a_key_for_all_namespaces(backend, memory):
    analyst = keyed(memory, role="analyst")
    everywhere = keyed(memory, "everywhere", role="analyst", namespaces=["*"])

    # Whoever is let in hears that the query is refused.
    with pytest.raises(Forbidden if memory._engine.settings.neo4j else InvalidInput):
        analyst.cypher("CREATE (n)")
    with pytest.raises(InvalidInput):
        everywhere.cypher("CREATE (n)")


def test_only_the_hash_is_stored_and_commits_name_their_key(memory):
    made = memory.create_key("root", role="admin", namespaces=["*"])
    root = memory.with_key(made.secret)
    bot = keyed(root, "bot", role="write")
    bot.ingest("Ada lives in Oslo.", wait=False)
    memory.position(at_least=2, timeout_s=60)
    memory.add_alias("Ada", "Ada Lovelace")

    events = [entry.events for entry in memory._engine.journal.read(RESERVED, 0, 2)]
    assert made.secret not in repr(events) + root.list_keys().model_dump_json()
    assert authors(memory, RESERVED) == [None, "root"]
    assert authors(memory, "default") == ["bot", "bot", None]
    assert (bot.whoami().key.role, bot.whoami().key.created_by) == ("write", "root")
    assert memory.whoami().key is None


def test_a_key_expires(memory, monkeypatch):
    soon = datetime.now(UTC) + timedelta(hours=1)
    reader = keyed(memory, expires=soon)
    reader.facts()

    monkeypatch.setattr(memory._engine, "now", lambda: int(soon.timestamp() + 1) * 10**6)

    with pytest.raises(Unauthenticated, match="expired"):
        reader.facts()
    assert memory.list_keys().keys[0].status == "expired"


def test_a_name_is_never_used_again(memory):
    memory.create_key("bot")
    memory.revoke_key("bot")

    with pytest.raises(Conflict):
        memory.create_key("bot")
    with pytest.raises(NotFound):
        memory.revoke_key("other")
    assert memory.revoke_key("bot").position == 2


@pytest.mark.parametrize(
    "options",
    [
        {"name": "two words"},
        {"role": "root"},
        {"namespaces": []},
        {"namespaces": "acme"},
        {"namespaces": ["a*b"]},
        {"namespaces": [RESERVED]},
        {"expires": "2001-01-01"},
        {"rate": 0},
        {"read_fields": []},
        {"read_fields": ["Customer"]},
        {"read_fields": ["Customer.name"], "role": "admin"},
        {"write_fields": ["Customer.name"]},
    ],
    ids=str,
)
def test_a_doubtful_key_is_not_made(memory, options):
    with pytest.raises(InvalidInput):
        memory.create_key(**{"name": "key", **options})
    assert not memory.requires_key()


def test_a_copy_stays_inside_the_keys_namespaces(memory):
    memory.ingest("Hello.", claims=[])
    operator = keyed(memory, role="operate", namespaces=["default", "copy-*"])

    with pytest.raises(Forbidden):
        operator.rebuild(into_namespace="default2")
    operator.rebuild(into_namespace="copy-1")
    assert [each.name for each in memory.namespaces().namespaces] == ["copy-1", "default"]


def test_no_key_reaches_a_file_by_its_path(memory, tmp_path):
    admin, path = keyed(memory, role="admin", namespaces=["*"]), tmp_path / "file"
    tried = set()
    for name in PUBLIC.keys() - UNGUARDED:
        parameters = inspect.signature(getattr(admin, name)).parameters.values()
        required = {each.name: "x" for each in parameters if each.default is each.empty}
        for file in (each.name for each in parameters if "Path" in str(each.annotation)):
            for given in [path] if file == "schema" else [path, str(path)]:
                with pytest.raises(Forbidden, match="path"):
                    getattr(admin, name)(**required | {file: given})
            tried.add(name)

    assert tried >= {"ingest_chat", "export", "import_", "rebuild", "import_home", "set_schema"}
    assert not path.exists()
    admin.set_schema(CRM)
    admin.export(stream := io.BytesIO())
    assert stream.getvalue()


class Location(os.PathLike):
    def __fspath__(self):
        return "file"


class Pathway:
    """Its name has nothing to do with files."""


@pytest.mark.parametrize("kind", [Location, "Location | None", list[Location], Pathway])
def test_a_path_is_known_by_its_type_and_not_by_its_name(memory, kind):
    def method(memory, where): ...

    method.__annotations__["where"] = kind
    guarded, reader = needs("read")(method), keyed(memory)

    guarded(reader, io.BytesIO())
    for given in ("file", ["file"], 3):
        with nullcontext() if kind is Pathway else pytest.raises(Forbidden, match="path"):
            guarded(reader, given)


def test_the_rate_is_per_key_and_refills(memory, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(keyring, "monotonic", lambda: now[0])
    secret = memory.create_key("slow", role="write", rate=2).secret
    slow, other = memory.with_key(secret), keyed(memory, rate=2)
    slow.forget(query="anything", dry_run=True)
    slow.facts()

    with pytest.raises(RateLimited):
        slow.facts()
    refused = client_of(memory).get(FACTS, headers={"X-API-Key": secret})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "30")
    other.facts()
    now[0] += 30
    slow.facts()


def test_with_no_keys_only_loopback_is_served(memory):
    local, remote = client_of(memory), client_of(memory, client=("192.0.2.1", 1))
    page = {"Origin": "https://pages.example"}

    assert local.get(FACTS, headers={"Authorization": "Bearer any"}).status_code == 200
    for refused in (remote.get(FACTS), local.get(FACTS, headers=page)):
        assert refused.status_code == 403
        assert "hitherto keys create" in refused.json()["detail"]

    secret = local.post("/v1/keys", json={"name": "first", "namespaces": ["*"]}).json()["secret"]

    assert local.get(FACTS).status_code == 401
    assert remote.get(FACTS, headers={"X-API-Key": secret, "Host": "a.example"}).status_code == 200
    memory.revoke_key("first")
    assert local.get(FACTS).status_code == 401


def test_with_no_keys_the_server_refuses_to_listen_beyond_loopback(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It would listen."))
    done = run("serve", "--host", "0.0.0.0", "--port", "0", check=False)

    assert done.returncode == 2
    assert "hitherto keys create" in done.stderr


def test_a_stranger_is_refused_before_the_body_is_parsed(memory):
    memory.create_key("key")
    headers = {"Content-Type": "application/json"}

    answer = client_of(memory).post("/v1/namespaces/a/episodes", content="{", headers=headers)

    assert answer.status_code == 401


def test_while_the_log_is_down_nobody_gets_in(memory, monkeypatch):
    headers, client = {"X-API-Key": memory.create_key("key").secret}, client_of(memory)

    def down(namespace):
        raise Unavailable("The log is down.")

    monkeypatch.setattr(memory._engine.journal.log, "head", down)

    assert client.get(FACTS, headers=headers).status_code == 503
    assert client.get("/api/health", headers=headers).json() == {"status": "degraded"}


def test_deep_and_large_bodies_are_refused_and_brackets_in_text_are_not(memory):
    memory.set_schema(CRM)
    client, headers = client_of(memory), {"Content-Type": "application/json"}

    def status(content, path="records"):
        path = f"/v1/namespaces/default/{path}"
        return client.post(path, content=content, headers=headers).status_code

    def nested(depth):
        return '{"records": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    assert [status(nested(depth)) for depth in (64, 65, 100_000)] == [200, 413, 413]
    assert status(json.dumps({"records": [customer('\\"[{' * 100 + "\\")] * 100})) == 200
    assert status(b" " * (17 << 20), "records/import") == 413


def test_the_commands(memory):
    made = run("keys", "create", "bot", "--role", "write", "-n", "acme", "--read-field", "A.b")
    secret = next(line for line in made.stdout.splitlines() if line.startswith("hk_"))

    assert "has no A.b" in made.stderr
    assert memory.with_key(secret).whoami().key.namespaces == ["acme"]
    run("keys", "revoke", "bot")
    listed = run("keys", "list").stdout
    assert "revoked" in listed and secret not in listed
