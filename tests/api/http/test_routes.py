"""The HTTP API, on a real server."""

import itertools
import json
import re

import pytest
from doors import run, serving, spawn

from hitherto import Memory

CLAIM = {"subject": "Ada", "attribute": "home", "value": "Oslo"}
_names = (f"space-{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def server_home(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def client(server_home):
    with serving("--home", server_home) as client:
        yield client


@pytest.fixture
def namespace():
    return next(_names)


@pytest.fixture
def call(client, namespace):
    def call(method, path, body=None, status=200, **options):
        url = f"/v1/namespaces/{namespace}/{path}"
        response = client.request(method, url, json=body, **options)
        assert response.status_code == status, response.text
        if status >= 400:
            assert response.headers["content-type"] == "application/problem+json"
            assert response.json()["status"] == status
            return "{code}: {detail}".format(**response.json())
        return response.json()

    return call


@pytest.fixture
def story(call):
    call("POST", "episodes", {"text": "Ada lives in Oslo.", "at": "2025-01-01", "id": "chat/1"})
    return call("POST", "episodes", {"text": "Ada lives in Lima.", "at": "2025-03-01", "id": "2"})


def values(facts):
    return [fact["value"] for fact in facts]


def test_ingest_answers_with_what_changed(story):
    assert story["position"] == 4
    assert (story["episode"]["id"], story["episode"]["status"]) == ("2", "done")
    assert (values(story["facts"]), values(story["superseded"])) == (["Lima"], ["Oslo"])
    assert story["rejected"] == []
    assert (
        story["facts"][0] | {"valid_from": "2025-03-01T00:00:00Z", "valid_to": None}
        == story["facts"][0]
    )
    assert story["facts"][0]["sources"] == ["2"]


def test_search_takes_both_clocks_in_the_body_or_the_query(story, call):
    def found(params=None, **body):
        request = {"query": "Where does Ada live?", "kinds": ["fact"], **body}
        return sorted(values(call("POST", "search", request, params=params)["results"]))

    assert found() == found(top_k=None) == ["Lima"]
    assert found(as_of="2025-02-01") == found({"as_of": "2025-02-01"}) == ["Oslo"]
    assert found(known_at=2) == found(known_at="2") == ["Oslo"]
    assert found(all=True) == ["Lima", "Oslo"]


def test_an_unescaped_offset_in_the_query_is_read(story, call):
    assert values(call("GET", "facts?as_of=2025-03-01T01:00:00+02:00")["facts"]) == ["Oslo"]


def test_ids_and_names_may_hold_slashes(story, call):
    assert call("GET", "episodes/chat/1")["episode"]["text"] == "Ada lives in Oslo."
    call("POST", "aliases", {"alias": "A/L", "entity": "Ada", "author": "bo"})
    assert call("GET", "edits")["edits"][0]["author"] == "bo"
    assert call("GET", "history/A%2FL")["name"] == "Ada"
    call("DELETE", "aliases/A%2FL")
    assert values(call("POST", "episodes/chat%2F1/retract")["removed"]) == ["Oslo"]


def test_a_batch_and_a_write_that_does_not_wait(call):
    episodes = [{"text": "Ada lives in Oslo.", "id": "1"}, {"text": "Noted.", "claims": [CLAIM]}]
    result = call("POST", "episodes/batch", {"episodes": episodes, "wait": False})

    assert [episode["status"] for episode in result["episodes"]] == ["pending", "done"]
    call("POST", "retry")
    assert call("GET", "episodes/1")["episode"]["status"] == "done"


def test_dreams_edits_and_reverts(call):
    likes = [{"subject": "Ada", "attribute": "likes", "mode": "add"} | {"value": v} for v in "AB"]
    facts = [
        fact["id"] for fact in call("POST", "episodes", {"text": "Hi.", "claims": likes})["facts"]
    ]
    before = call("GET", "digest")["digest"]

    assert (
        call("POST", "dreams")["edits"] == call("POST", "dreams", {"dry_run": True})["edits"] == []
    )
    run = call("POST", "edits", {"edits": [{"kind": "merge_facts", "facts": facts}]})
    assert call("GET", f"dreams/{run['id']}")["edits"] == run["edits"]
    assert call("GET", "edits?entity=ada&kind=merge_facts")["edits"] == run["edits"]
    assert len(call("GET", "facts")["facts"]) == 1
    assert call("POST", f"dreams/{run['id']}/revert")["reverted"] == [run["edits"][0]["id"]]
    assert call("PUT", f"facts/{facts[0]}/pin")["facts"][0]["pinned"]
    assert not call("DELETE", f"facts/{facts[0]}/pin")["facts"][0]["pinned"]
    forgotten = call("POST", "forget", {"facts": facts})
    assert call("GET", "facts")["facts"] == []
    call("POST", "edits/revert", {"edits": [edit["id"] for edit in forgotten["edits"]]})
    assert call("GET", "digest")["digest"] == before


def test_options_change_one_at_a_time(call):
    call("PATCH", "options", {"steering": "Be brief."})
    call("PATCH", "options", {"dreaming": False})

    assert call("GET", "options") | {"steering": "Be brief.", "dreaming": False} == call(
        "GET", "options"
    )
    assert "dream" in call("POST", "dreams", status=409)
    assert call("GET", "position?at_least=2") == {"position": 2}


def test_a_misplaced_option_is_refused_and_not_ignored(story, call, client):
    assert "takes no body" in call("DELETE", "episodes/2", {"dry_run": True}, status=422)
    assert client.post("/v1/rebuild", json={"dry_run": True}).status_code == 422
    assert client.post("/v1/rebuild?dry_run=true").status_code == 422
    assert call("DELETE", "episodes/2?dry_run=true", {})["dry_run"]
    assert call("GET", "stats")["episodes"] == 2


@pytest.mark.parametrize("dry_run", [None, "no", 0])
def test_a_doubtful_dry_run_erases_nothing(story, call, dry_run):
    assert "dry_run" in call("POST", "erase", {"everything": True, "dry_run": dry_run}, status=422)
    assert call("GET", "stats")["episodes"] == 2


def test_no_route_takes_a_path_of_the_server(call, client, tmp_path):
    into = {"into": str(tmp_path / "copy")}

    assert "into is not a known field" in call("POST", "rebuild", into, status=422)
    assert client.post("/v1/rebuild", json=into).status_code == 422
    assert "'file' is not a query" in call("GET", "export", None, 422, params={"file": "copy"})
    call("POST", "extract", {"text": "Hi.", "schema": into["into"]}, status=422)
    assert not (tmp_path / "copy").exists()


def test_export_and_import(story, call, client, namespace):
    data = client.get(f"/v1/namespaces/{namespace}/export").content

    imported = client.post(f"/v1/namespaces/{namespace}.copy/import", content=data)
    assert call("GET", "digest").items() <= imported.json().items()
    assert (imported.json()["product"], imported.json()["added"]) == ("hitherto", 2)
    assert "no position 9" in call("GET", "export?known_at=9", status=422)


@pytest.mark.parametrize(
    ("command", "method", "path", "body"),
    [
        ("search Ada --all", "POST", "search", {"query": "Ada", "all": True}),
        ("facts --all", "GET", "facts?all=true", None),
        ("history Ada", "GET", "history/Ada", None),
        ("episode 2", "GET", "episodes/2", None),
        ("why {fact}", "GET", "facts/{fact}/why", None),
        ("diff --from-known-at 2", "GET", "diff?from_known_at=2", None),
        ("stats", "GET", "stats", None),
        ("entities", "GET", "entities", None),
        ("aliases list", "GET", "aliases", None),
        ("log", "GET", "log", None),
        ("digest", "GET", "digest", None),
        ("verify", "POST", "verify", None),
        ("rebuild", "POST", "rebuild", None),
        ("retract 2", "POST", "episodes/2/retract", None),
        ("extract Hello --at 2025-01-01", "POST", "extract", {"text": "Hello", "at": "2025-01-01"}),
    ],
)
def test_json_on_the_command_line_is_the_routes_body(
    story, call, server_home, namespace, command, method, path, body
):
    fact = story["facts"][0]["id"]
    arguments = [*command.format(fact=fact).split(), "--json", "--namespace", namespace]

    printed = json.loads(run(*arguments, "--home", server_home).stdout)

    assert printed | {"as_of": None} == call(method, path.format(fact=fact), body) | {"as_of": None}


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "episodes", {"text": " "}, 422, "invalid_input: text is empty"),
        ("POST", "episodes", {}, 422, "text is missing"),
        ("POST", "episodes", {"text": "a", "at": "soon"}, 422, "at: cannot read 'soon'"),
        ("POST", "episodes", {"text": "a", "speeker": "b"}, 422, "speeker is not a known field"),
        ("POST", "episodes", {"text": "a" * 2_000_001}, 413, "the limit is 2,000,000"),
        ("POST", "episodes", {"text": "Other words.", "id": "2"}, 409, "other content"),
        ("POST", "episodes?as_of=2025-01-01", {"text": "a"}, 422, "'as_of' is not a query"),
        ("POST", "episodes/batch", {"episodes": [{"text": "a"}, {"text": ""}]}, 422, "episodes[1]"),
        ("POST", "episodes/batch", {"episodes": [{"text": "a"}] * 1001}, 413, "up to 1,000"),
        ("POST", "episodes/9/retract", None, 404, "no episode '9'"),
        ("POST", "search", {"query": "a", "top_k": 0}, 422, "top_k must be"),
        ("POST", "search", {"query": "a", "kinds": ["dream"]}, 422, "kinds[0]"),
        ("GET", "facts?limit=1001", None, 422, "limit must be"),
        ("GET", "facts?as_of=never", None, 422, "as_of: cannot read"),
        ("GET", "facts/none/why", None, 404, "no fact 'none'"),
        ("GET", "facts?asof=2025-01-01", None, 422, "'asof' is not a query parameter"),
        ("GET", "nowhere", None, 404, "no_such_route: There is no GET"),
        ("PUT", "facts", None, 405, "method_not_allowed: There is no PUT"),
    ],
)
def test_errors_are_problem_details(story, call, method, path, body, status, cause):
    assert cause in call(method, path, body, status)
    assert call("GET", "stats")["position"] == 4


@pytest.mark.parametrize(
    ("content", "media_type", "cause"),
    [
        (b'{\n"text": "torn', "application/json", "not valid JSON at line 2"),
        (b'{"text": "a"}', "application/x-www-form-urlencoded", "Content-Type: application/json"),
        (b'{"text": "\\ud83d"}', "application/json", "nicode"),
        (b'{"text": "a", "metadata": {"n": NaN}}', "application/json", "plain JSON"),
    ],
)
def test_a_body_that_cannot_be_read(call, content, media_type, cause):
    headers = {"content-type": media_type}

    assert cause in call("POST", "episodes", status=422, content=content, headers=headers)


@pytest.mark.parametrize("in_chunks", [False, True])
def test_an_oversize_body_is_refused(call, in_chunks):
    parts = [b'{"text": "', *[b"a" * (1 << 20)] * 17, b'"}']
    options = {"headers": {"content-type": "application/json"}}
    options["content"] = iter(parts) if in_chunks else b"".join(parts)

    assert re.match("too_large: .*limit of 16 MiB", call("POST", "episodes", status=413, **options))
    assert call("GET", "stats")["position"] == 0


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        ("/v1/namespaces/a/search", "POST"),
        ("/v1/namespaces/a/aliases", "GET, POST"),
        ("/v1/namespaces/a/documents/b", "DELETE, GET, PATCH"),
        ("/console/app.js", "GET"),
    ],
)
def test_a_wrong_method_is_told_the_right_ones(client, path, allowed):
    response = client.put(path)

    assert (response.status_code, response.headers["allow"]) == (405, allowed)
    assert response.json()["detail"].endswith(f"It takes {allowed}.")


@pytest.mark.parametrize("path", ["episodes/chat", "documents/upload"])
def test_forms_read_metadata_alike(call, path):
    form = {"files": {"file": ("notes.txt", b"Tea is at four.")}}

    assert "metadata: Invalid JSON" in call("POST", path, None, 422, data={"metadata": "{"}, **form)
    assert call("POST", path, data={"metadata": "", "speaker": ""}, **form)["position"]


def test_a_bad_namespace_name(client):
    response = client.post("/v1/namespaces/my%20team/episodes", json={"text": "Hello."})

    assert response.status_code == 422
    assert "'my team' is not a namespace name" in response.json()["detail"]


@pytest.mark.parametrize("header", [{"host": "pages.example"}, {"origin": "https://pages.example"}])
def test_a_web_page_cannot_reach_the_server(call, header):
    assert "loopback" in call("GET", "facts", status=403, headers=header)


def test_a_key_is_ignored(call):
    assert call("GET", "facts", headers={"authorization": "Bearer anything"})["facts"] == []


def test_health_counts_memories(client, call):
    before = client.get("/api/health").json()
    call("POST", "episodes", {"text": "Noted.", "claims": [CLAIM]})

    grown = {name: before[name] + 1 for name in ("memories", "source_chunks")}
    assert client.get("/api/health").json() == before | grown
    assert before["status"] == "ok"


def test_openapi_describes_the_routes(client):
    search = client.get("/openapi.json").json()["paths"]["/v1/namespaces/{namespace}/search"]

    assert "Searched" in str(search["post"]["responses"]["200"])
    assert "application/problem+json" in search["post"]["responses"]["4XX"]["content"]


def test_openapi_has_the_names_of_the_methods(client):
    document = client.get("/openapi.json").json()
    names = {each["operationId"] for path in document["paths"].values() for each in path.values()}
    schemas = document["components"]["schemas"]

    assert {"ingest", "search", "write_records"} <= names & set(dir(Memory))
    assert [name for name in schemas if not name.isalpha()] == []
    assert set(re.findall(r"#/components/schemas/(\w+)", str(document))) == schemas.keys()
    assert "code" in schemas["Problem"]["required"]


def test_a_read_that_ignores_a_clock_says_so(story, call, client):
    digest = client.get("/openapi.json").json()["paths"]["/v1/namespaces/{namespace}/digest"]
    told = {each["name"]: each.get("description", "") for each in digest["get"]["parameters"]}

    assert "ignored" in told["as_of"] and "ignored" not in told["known_at"]
    assert call("GET", "digest?as_of=2025-02-01") == call("GET", "digest")


def test_a_port_in_use_is_named(client):
    done = spawn("serve", "--port", client.base_url.port, check=False)

    assert done.returncode == 1
    assert f"Cannot listen on 127.0.0.1 port {client.base_url.port}" in done.stderr
