"""Hosted embedders and S3 servers that fail or differ as real ones do, played by a mock."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hitherto import Unavailable
from hitherto.language.models import hosted
from hitherto.language.models.encoders import HostedEncoder

TEXT = "plum " * 400


@pytest.fixture
def service(monkeypatch):
    """Its `answer` takes the request, and gives the status, the body and the headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, headers = server.answer(self)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(hosted, "_PAUSES_S", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def embed(service, refusals, sent):
    """Notes the length of each text that was sent."""
    left = list(refusals)

    def answer(request):
        sent.extend(map(len, json.loads(request.body)["input"]))
        vectors = json.dumps({"data": [{"index": 0, "embedding": [1.0, 0.0]}]})
        return (*left.pop(), {}) if left else (200, vectors, {})

    service.answer = answer
    encoder = HostedEncoder("openai", "m", service.url, None)
    try:
        encoder.encode([TEXT], as_query=False)
    finally:
        encoder.close()


@pytest.mark.parametrize("words", ["", "context deadline exceeded", "The request took too long."])
def test_a_server_error_never_shortens_the_text(service, words):
    sent = []

    embed(service, [(500, words)] * 2, sent)
    with pytest.raises(Unavailable, match="HTTP 500"):
        embed(service, [(500, words)] * 3, sent)

    assert sent == [len(TEXT)] * 6


@pytest.mark.parametrize(
    "refusal", [(413, ""), (500, "input (600 tokens) is too large to process")]
)
def test_a_text_that_the_service_calls_too_long_is_halved(service, refusal):
    embed(service, [refusal], sent := [])

    assert sent == [len(TEXT), len(TEXT) // 2]


@pytest.mark.parametrize("path", ["", "/gateway/s3"])
@pytest.mark.parametrize("told_in", ["header", "body"])
def test_a_bucket_is_read_under_its_path_and_in_its_region_with_only_list_and_get(
    memory, service, monkeypatch, path, told_in
):
    xml = {"Content-Type": "application/xml"}
    listing = "<Contents><Key>a.txt</Key><Size>5</Size></Contents><Name>farm</Name>"

    def answer(request):
        target, _, query = request.path.partition("?")
        if "location" in query or not target.startswith(f"{path}/farm"):
            return 403, "<Error><Code>AccessDenied</Code></Error>", xml
        if "/eu-north-1/" not in request.headers["Authorization"]:
            if told_in == "body":
                return 400, "<Error><Code>Malformed</Code><Region>eu-north-1</Region></Error>", xml
            moved = "<Error><Code>PermanentRedirect</Code></Error>"
            return 301, moved, xml | {"x-amz-bucket-region": "eu-north-1"}
        if target.endswith("a.txt"):
            return 200, "Oats.", {}
        return 200, f"<ListBucketResult>{listing}</ListBucketResult>", xml

    service.answer = answer
    for name in ("AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "mock")

    memory.sync("s3://farm/", endpoint=f"{service.url}{path}/")

    assert memory.document("s3://farm/a.txt").text == "Oats."
