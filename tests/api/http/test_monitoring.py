"""What an operator sees of a running server: metrics, readiness, logs and its shutdown."""

import asyncio
import json
import logging
import re
import socket
import subprocess
import sys
import threading
from uuid import uuid4

import httpx2
import pytest
import yaml
from backends import eventually, servers
from doors import COMMAND
from fastapi.testclient import TestClient
from paths import ROOT
from prometheus_client.parser import text_string_to_metric_families

from hitherto import Unavailable
from hitherto.api.http.observer import Observer
from hitherto.api.json_logs import logging_as_json
from hitherto.api.server import _GRACE_S, create_app
from hitherto.events.claims import Usage
from hitherto.language.extraction import Extraction
from hitherto.language.local import LocalExtractor
from hitherto.language.models.hub import Finder, ModelSource
from hitherto.memory.core.background import Background
from hitherto.memory.core.namespace import Namespace
from hitherto.search.vectors.reembedder import Reembedder

MARKER = "Zanzibar"
EPISODES = "/v1/namespaces/{namespace}/episodes"


def client_of(memory):
    return TestClient(Observer(create_app(memory)), base_url="http://127.0.0.1")


def samples(client, **options):
    text = client.get("/metrics", **options).text
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def read_as_a_model(monkeypatch, read):
    """One turn a call."""
    monkeypatch.setattr(LocalExtractor, "window", 1)
    monkeypatch.setattr(LocalExtractor, "read", lambda *given: [read()])


def test_metrics_count_work_and_name_nobody(memory, monkeypatch):
    outcomes = [
        Extraction(usage=Usage(input_tokens=70, cached_tokens=50, output_tokens=9)),
        Extraction(error=f"It choked on {MARKER}.", usage=Usage(input_tokens=30)),
    ]
    read_as_a_model(monkeypatch, outcomes.pop)
    client = client_of(memory)
    for _ in range(2):
        client.post(f"/v1/namespaces/{MARKER}/episodes", json={"text": MARKER})
    client.request(MARKER.upper(), f"/{MARKER}?query={MARKER}")
    monkeypatch.setattr(Background, "submit", lambda *given: None)
    memory.ingest_batch([{"text": "Not projected yet."}], wait=False)

    found = samples(client)

    assert found["hitherto_request_duration_seconds_count", "POST", EPISODES] == 2
    assert found["hitherto_requests_total", "other", "none", "404"] == 1
    assert found["hitherto_extractions_total", "failed"] == found["hitherto_failed_episodes",] == 1
    tokens = [found["hitherto_tokens_total", kind] for kind in ("input", "cached", "output")]
    assert tokens == [100, 50, 9]
    assert found["hitherto_lag_commits",] == 1
    assert MARKER.lower() not in client.get("/metrics").text.lower()


def test_an_outage_shows_in_readiness_metrics_and_the_log(open_memory, capsys):
    address = f"bolt://127.0.0.1:{servers.free_port()}"
    client = client_of(open_memory(neo4j=address))

    with logging_as_json("error"):
        ready, found = client.get("/api/ready"), samples(client)
        client.get("/v1/namespaces/a/facts")

    assert (ready.status_code, ready.json()) == (503, {"ready": False})
    assert found["hitherto_storage_up",] == 0
    assert ("hitherto_lag_commits",) not in found
    assert f"Cannot reach Neo4j at {address}" in json.loads(capsys.readouterr().out)["error"]


def test_logs_name_the_request_and_its_key_and_hold_no_content(memory, monkeypatch, capsys):
    secret = memory.create_key("app", role="write", namespaces=["ana"]).secret
    client, identity = client_of(memory), str(uuid4())
    assert client.get("/api/ready").json() == {"ready": True}
    client.headers["Authorization"] = f"Bearer {secret}"

    def crash(*arguments, **options):
        try:
            raise KeyError(MARKER)
        except KeyError as error:
            raise ValueError(MARKER) from error

    def refuse():
        raise Unavailable(f"It choked on {MARKER}")

    with logging_as_json("info"):
        claims = [{"subject": MARKER, "attribute": "home", "value": MARKER}]
        body = {"text": MARKER, "claims": claims}
        client.post("/v1/namespaces/ana/episodes", json=body, headers={"X-Request-ID": identity})
        client.get(f"/v1/namespaces/ana/history/{MARKER}", headers={"X-Request-ID": MARKER})
        client.get(f"/v1/namespaces/{MARKER} ?/facts?as_of={MARKER}")
        client.get(f"/v1/namespaces/{MARKER}%20/facts")
        monkeypatch.setattr(Namespace, "viewpoint", crash)
        crashed = client.get("/v1/namespaces/ana/facts")
        logging.getLogger("a.library").error(f"It choked on {MARKER}")
        memory._namespace.later(crash)
        memory._namespace.later(refuse)
        memory.close()

    output = capsys.readouterr().out
    first, *_, failure, library, background, outage = map(json.loads, output.splitlines())
    assert MARKER not in output and secret not in output
    expected = {"request_id": identity, "key": "app", "route": EPISODES, "namespace": "ana"}
    assert expected.items() <= first.items()
    assert (failure["status"], failure["request_id"]) == (500, crashed.headers["X-Request-ID"])
    assert [each["type"] for each in failure["exceptions"]] == ["ValueError", "KeyError"]
    assert failure["exceptions"][0]["stack"][-1].endswith("in crash")
    assert library["logger"] == "a.library"
    assert "exceptions" in background and "exceptions" not in outage


def test_a_commit_that_cannot_be_applied_is_logged_by_position_alone(memory, monkeypatch, capsys):
    monkeypatch.setattr("hitherto.projector.projection.project", lambda *given: {}[MARKER])

    with logging_as_json("info"):
        memory.ingest_batch([{"text": MARKER}], wait=False)
        memory.close()

    output = capsys.readouterr().out
    assert "position 1" in output and MARKER not in output


def test_winding_down_keeps_the_extraction_under_way_and_leaves_the_rest(memory, monkeypatch):
    started, go_on = threading.Event(), threading.Event()

    def read():
        started.set()
        go_on.wait(30)
        return Extraction()

    read_as_a_model(monkeypatch, read)
    memory.ingest_batch([{"text": "One."}, {"text": "Two."}], wait=False)
    memory.ingest_batch([{"text": "Three."}], wait=False)
    assert started.wait(30)

    memory.wind_down()
    go_on.set()
    memory.close()

    with type(memory)(memory.home, embeddings="none") as reopened:
        reopened.project()
        assert reopened.health().pending == 2
        reopened.init()
        eventually(lambda: reopened.health().pending == 0)


def test_sigterm_turns_readiness_off_and_lets_a_request_finish(memory):
    command = [*COMMAND, "serve", "--port", "0", "--drain-s", "4"]
    body = json.dumps({"text": "Sent slowly.", "claims": []}).encode()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            with (
                httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
                socket.create_connection(("127.0.0.1", port)) as slow,
            ):
                slow.sendall(
                    b"POST /v1/namespaces/default/episodes HTTP/1.1\r\nHost: localhost\r\n"
                    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n" % len(body)
                )
                assert client.get("/api/ready", timeout=60).status_code == 200
                server.terminate()
                eventually(lambda: client.get("/api/ready").status_code == 503)
                with pytest.raises(httpx2.TransportError):
                    eventually(lambda: client.get("/api/ready").status_code != 503)
                slow.sendall(body)
                assert slow.recv(4096).startswith(b"HTTP/1.1 200")
            output, errors = server.communicate(timeout=60)
        finally:
            server.kill()

    assert (server.returncode, errors) == (0, "")
    assert [json.loads(line).get("status") for line in output.splitlines()] == [None, None, 200]
    assert memory.stats().position == 1


def test_an_abandoned_upload_is_not_a_server_error(memory, capsys):
    async def hang_up():
        return {"type": "http.disconnect"}

    async def ignore(message):
        pass

    scope = {
        "type": "http",
        "method": "POST",
        "path": "/v1/namespaces/default/import",
        "query_string": b"",
        "headers": [(b"host", b"127.0.0.1")],
        "client": ("127.0.0.1", 1),
    }
    with logging_as_json("info"):
        asyncio.run(Observer(create_app(memory))(scope, hang_up, ignore))

    line = json.loads(capsys.readouterr().out)
    assert (line["level"], line["status"]) == ("info", 400)


def test_compose_waits_for_requests_under_way():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())

    assert int(compose["services"]["api"]["stop_grace_period"].removesuffix("s")) > _GRACE_S


def test_paused_embedding_is_logged_with_its_cause_but_without_content(tmp_path, capsys):
    def quoting():
        raise Unavailable(f"The service did not like {MARKER}.")

    missing = Finder(ModelSource(str(tmp_path / "missing")), "embedding model", tmp_path)
    for load, told in [(quoting, "Unavailable"), (lambda: missing.find(insist=False), "missing")]:
        with logging_as_json("info"):
            reembedder = Reembedder(None, None, load)
            reembedder.add(["default"])
            try:
                eventually(sys.stdout.getvalue)  # `readouterr` could cut off a line being written.
            finally:
                reembedder.close()

        out = capsys.readouterr().out
        assert told in json.loads(out)["message"]
        assert MARKER not in out
