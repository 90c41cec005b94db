"""Every route, with every role, in the key's own namespace and in a foreign one."""

import re

import pytest
from crm import CRM, customer
from route_rules import OTHER_PROTOCOLS, READ, RULES, UPLOAD
from starlette.testclient import TestClient

from hitherto import Memory
from hitherto.api.server import create_app

MARKER = "Zanzibar"
OPEN = {"GET /api/health": {"status": "ok"}, "GET /api/ready": {"ready": True}}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("home"), embeddings="none") as memory:
        for name, place in (("acme:ada", "Oslo"), ("acmeish", MARKER)):
            tenant = memory.in_namespace(name)
            claim = {"subject": "Ada", "attribute": "home", "value": place}
            tenant.ingest(f"Ada lives in {place}.", claims=[claim])
            tenant.set_schema(CRM)
            tenant.write_records([customer(place)])
        secrets = {
            (role, scope): memory.create_key(f"{role}-{len(scope)}", role=role, namespaces=[scope])
            for role in READ
            for scope in ("acme:*", "*")
        }
        secrets["fields", "acme:*"] = memory.create_key(
            "fields", role="write", namespaces=["acme:*"], write_fields=["Customer.name"]
        )
        with TestClient(create_app(memory), base_url="http://localhost") as client:
            yield memory, client, {holder: made.secret for holder, made in secrets.items()}


def send(client, route, namespace, secret, body=None):
    method, path = route.split()
    path = path.replace("~", f"/v1/namespaces/{namespace}").replace("{type}", "Customer")
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    content = {"files": {"file": ("empty.txt", b"")}} if body == UPLOAD else {"json": body}
    return client.request(method, re.sub(r"\{\w+\}", "x", path), headers=headers, **content)


def routes_of(routes, prefix=""):
    """Those left out of the OpenAPI document too."""
    for route in routes:
        if included := getattr(route, "original_router", None):
            yield from routes_of(included.routes, prefix + route.include_context.prefix)
        else:
            path = (prefix + route.path_format).replace("/v1/namespaces/{namespace}", "~")
            methods = getattr(route, "methods", None) or {"ANY"}
            yield from (f"{method} {path}" for method in methods - {"HEAD"})


def test_every_route_has_a_rule(shared):
    pages = {"GET /docs", "GET /docs/oauth2-redirect", "GET /openapi.json"}
    pages |= {"GET /", "ANY /console/{path}"}

    assert set(routes_of(shared[1].app.routes)) == {*RULES, *OPEN, *OTHER_PROTOCOLS, *pages}


@pytest.mark.parametrize("route", RULES)
def test_a_route_lets_in_only_its_roles_and_only_in_their_namespaces(shared, route):
    memory, client, secrets = shared
    rule, head = RULES[route], memory._engine.journal.log.head
    before = head("acmeish")

    for secret in (None, "hk_guess"):
        refused = send(client, route, "acme:ada", secret, rule.body)
        assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    for (role, scope), secret in secrets.items():
        if scope == "*" and "~" in route and role != "read":
            continue
        has_role = rule.fields if role == "fields" else role in rule.roles
        answer = send(client, route, "acme:ada", secret, rule.body)
        if has_role and (scope == "*" or not rule.everywhere):
            assert answer.status_code in (200, 404, 409, 422), (role, scope, answer.text)
        else:
            assert answer.status_code == 403, (role, scope, answer.text)
        if scope != "*":
            assert MARKER not in answer.text and "acmeish" not in answer.text
            if "~" in route:
                assert send(client, route, "acmeish", secret, rule.body).status_code == 403, role
    assert head("acmeish") == before


@pytest.mark.parametrize("route", sorted(OPEN))
def test_an_open_route_tells_strangers_and_tenants_only_a_status(shared, route):
    _, client, secrets = shared

    for secret in (None, secrets["admin", "acme:*"], secrets["fields", "acme:*"]):
        assert send(client, route, "", secret).json() == OPEN[route]


def test_health_in_full_needs_a_key_for_all_namespaces(shared):
    _, client, secrets = shared

    assert send(client, "GET /api/health", "", secrets["read", "*"]).json()["memories"] >= 1
    assert send(client, "GET /api/health", "", "hk_guess").status_code == 401
