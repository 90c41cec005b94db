"""Documents through the CLI and HTTP, and fetched from a loopback server of the test's own."""

import gzip
import json
import shutil
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
from doors import run
from fastapi.testclient import TestClient
from paths import DOCUMENTS

from hitherto import InvalidInput, TooLarge
from hitherto.api.server import create_app
from hitherto.memory.documents.fetcher import Fetcher, is_allowed, networks

PAGE = "<html><head><title>Café</title></head><body><p>The café opens at nine.</p></body></html>"
LOOPBACK = "127.0.0.1/32"
BASE = "/v1/namespaces/default"


class Site(BaseHTTPRequestHandler):
    asked = 0

    def do_GET(self):
        Site.asked += 1
        html = {"Content-Type": "text/html; charset=latin-1"}
        status, headers, body = {
            "/page": (200, html, PAGE.encode("latin-1")),
            "/price": (200, html, "Tea costs €3.".encode("cp1252")),
            "/odd": (200, {"Content-Type": "text/plain; charset=utf8mb4"}, b"Tea."),
            "/moved": (302, {"Location": "/page"}, b""),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/ftp": (302, {"Location": "ftp://127.0.0.1/"}, b""),
            "/big": (200, {}, b"a" * 2_000),
            "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 100_000)),
            "/cut": (200, {"Content-Length": "100"}, b"a"),
            "/slow": (200, {}, b""),
        }.get(self.path.partition("?")[0], (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)
            for _ in range(40 * (self.path == "/slow")):
                time.sleep(0.05)
                self.wfile.write(b"a")

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_address_check_lets_through_only_public_addresses():
    private = (
        "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 "
        "192.0.0.8 :: ::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    )
    assert [each for each in private.split() if is_allowed(each)] == []
    assert all(map(is_allowed, ("93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34")))
    allowed = networks("10.0.0.0/8, fd00::/8")
    assert is_allowed("10.1.2.3", allowed) and is_allowed("fd00::1", allowed)
    assert not is_allowed("192.168.1.1", allowed)


def test_a_loopback_url_is_fetched_only_if_the_operator_allows_it(site, memory, open_memory):
    asked = Site.asked
    with pytest.raises(InvalidInput, match="allowed_networks"):
        memory.add_url(f"{site}/page")
    assert Site.asked == asked

    added = open_memory(allowed_networks=LOOPBACK).add_url(f"{site}/moved#top").document
    assert (added.id, added.title, added.role) == (f"{site}/moved", "Café", "tool")
    assert memory.document(added.id).text == "The café opens at nine."


@pytest.mark.parametrize(
    ("path", "error", "cause"),
    [
        ("/loop", InvalidInput, "redirects over 5"),
        ("/ftp", InvalidInput, "not an http"),
        ("/big", TooLarge, "over the limit"),
        ("/packed", TooLarge, "over the limit"),
        ("/cut", InvalidInput, "truncated"),
        ("/slow", InvalidInput, "took over"),
        ("/absent?token=hush", InvalidInput, "/absent: the server answered 404"),
    ],
)
def test_a_fetch_has_limits(site, path, error, cause):
    fetcher = Fetcher(networks(LOOPBACK), max_bytes=1_000, timeout_s=0.2 if path == "/slow" else 30)
    with pytest.raises(error, match=cause):
        fetcher.get(site + path)


def test_over_http_a_document_is_uploaded_read_updated_and_deleted(memory, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Quince.")
    with TestClient(create_app(memory), base_url="http://localhost") as client:
        pdf = {"file": ("handbook.pdf", (DOCUMENTS / "made/handbook.pdf").read_bytes())}
        form = {"id": "/a b/c?", "metadata": '{"n": 1}', "extract": "false"}
        added = client.post(f"{BASE}/documents/upload", files=pdf, data=form).json()["document"]
        assert (added["format"], added["metadata"], added["status"]) == ("pdf", {"n": 1}, "done")

        own = f"{BASE}/documents/{quote(added['id'], safe='')}"
        assert client.get(own).json()["chunks"][0]["page"] == 1
        assert client.patch(own, json={"metadata": {}}).json()["outcome"] == "updated"
        assert client.delete(own).json()["chunks_removed"] == added["chunk_count"]
        assert client.get(own).status_code == 404
        versions = client.get(own.replace("documents", "document-versions")).json()["versions"]
        assert [each["status"] for each in versions] == ["deleted"]

        locked = {"file": ("locked.pdf", (DOCUMENTS / "made/locked.pdf").read_bytes())}
        refused = client.post(f"{BASE}/documents/upload", files=locked)
        assert refused.status_code == 422 and "locked.pdf" in refused.json()["detail"]
        assert client.post(f"{BASE}/documents", json={"url": secret.as_uri()}).status_code == 422
        client.post(f"{BASE}/documents", json={"content": str(secret), "id": "path"})
        assert client.get(f"{BASE}/documents/path").json()["text"] == str(secret)

        for size, status in ((20 << 20, 422), (300 << 20, 413)):
            headers = {"content-length": str(size)}
            sent = client.post(f"{BASE}/documents/upload", files=locked, headers=headers)
            assert sent.status_code == status

        memory.create_key("admin", role="admin", namespaces=["*"])
        for role, scope, status in (("read", "*", 403), ("write", "x", 403), ("write", "*", 200)):
            key = memory.create_key(f"{role}{status}", role=role, namespaces=[scope]).secret
            files, headers = {"file": ("a.txt", b"Tea.")}, {"x-api-key": key}
            sent = client.post(f"{BASE}/documents/upload", files=files, headers=headers)
            assert sent.status_code == status


def test_ingest_takes_a_folder_past_its_bad_files_and_says_so(tmp_path, monkeypatch):
    (folder := tmp_path / "in/deep").mkdir(parents=True)
    monkeypatch.chdir(folder.parent)
    Path("me.md").write_text("# Me\n\nAna works at Acme.\n")
    Path("chat.jsonl").write_text('{"text": "Hello.", "id": "hi"}\n')
    Path("empty.txt").touch()
    shutil.copy(DOCUMENTS / "made/locked.pdf", folder)

    first = run("ingest", "--file", ".", check=False)
    assert first.returncode == 1 and "Added: 2. Rejected: 2." in first.stdout
    assert "empty.txt: it is empty" in first.stderr and "locked.pdf" in first.stderr
    again = json.loads(run("ingest", "--file", "me.md", "--file", "chat.jsonl", "--json").stdout)
    assert [each["outcome"] for each in again["files"]] == ["unchanged"] * 2
    assert run("ingest", "--file", "empty.txt", check=False).returncode == 2

    assert "Ana works at Acme." in run("documents", "show", "me.md").stdout
    assert "Deleted" in run("documents", "delete", "me.md").stdout
    assert "deleted" in run("documents", "versions", "me.md").stdout
    assert "No documents." in run("documents", "list").stdout


def test_ingest_takes_a_url_and_the_standard_input(site):
    assert "html" in run("--allowed-networks", LOOPBACK, "ingest", "--url", f"{site}/page").stdout
    run("ingest", "--file", "-", "--id", "piped", stdin="Tea is at four.")

    assert run("documents", "show", "piped", "--text").stdout == "Tea is at four."
    assert "--url" in run("ingest", f"{site}/page").stderr


def test_a_servers_charset_is_read_as_a_browser_would(site, open_memory):
    memory = open_memory(allowed_networks=LOOPBACK)
    for path, text in (("/price", "Tea costs €3."), ("/odd", "Tea.")):
        assert memory.document(memory.add_url(site + path).document.id).text == text


def test_each_redirect_is_checked(site, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr("hitherto.memory.documents.fetcher.is_allowed", lambda *_: next(verdicts))
    asked = Site.asked
    with pytest.raises(InvalidInput, match="private, loopback or link-local"):
        Fetcher().get(f"{site}/moved")
    assert Site.asked == asked + 1


def test_a_file_with_an_odd_name_is_ingested_and_erased_by_its_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / (name := "notes/at 9\u202fAM.txt")).write_text("Tea is at four.")
    run("ingest", "--file", "notes", "--date", "2026-01-01")
    assert run("documents", "show", name, "--text").stdout == "Tea is at four."
    run("erase", "--document", name, "--yes")

    assert run("documents", "show", name, check=False).returncode


def test_an_upload_of_a_mere_path_says_what_to_send(memory):
    client = TestClient(create_app(memory), base_url="http://127.0.0.1")
    refused = client.post(f"{BASE}/documents/upload", files={"file": (None, "notes.txt")})

    assert refused.status_code == 422 and "file=@PATH" in refused.json()["detail"]
