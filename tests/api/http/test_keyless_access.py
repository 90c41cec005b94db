"""A server with no keys serves only the programs of its own account."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from threaded import served

from hitherto.api.http import peers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's tables.")
FACTS = "/v1/namespaces/default/facts"


@pytest.fixture
def port(memory):
    memory.ingest("Ilse lives in Graz.")
    with served(memory) as url:
        yield urlsplit(url).port


def get(port, **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", FACTS, headers=headers)
    with connection.sock:
        response = connection.getresponse()
        return response.status, response.read().decode()


def get_in_a_process(port, version="1.1", name="bash", **account):
    script = (
        f"printf {name} >/proc/$$/comm; exec 3<>/dev/tcp/127.0.0.1/{port}; "
        f"printf 'GET {FACTS} HTTP/{version}\\r\\nHost: localhost\\r\\n"
        "Connection: close\\r\\n\\r\\n' >&3; cat <&3; true"
    )
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, **account)
    return int(done.stdout.split()[1]), done.stdout


def assert_refused(answer, reason):
    status, content = answer
    assert status == 403
    assert reason in content and "hitherto keys create" in content and "Graz" not in content


def test_the_accounts_own_programs_are_served(port):
    for status, content in (get(port), get_in_a_process(port)):
        assert status == 200 and "Graz" in content


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can act as another account.")
def test_another_account_is_refused(port):
    assert_refused(get_in_a_process(port, user=65534, cwd="/"), "another account")


def test_a_server_under_another_account_refuses_us_until_we_have_a_key(port, memory, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert_refused(get(port), "another account")

    assert get(port, **{"X-API-Key": memory.create_key("key").secret})[0] == 200


@pytest.mark.parametrize("name", ["X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via"])
def test_a_proxy_is_known_by_its_headers(port, name):
    assert_refused(get(port, **{name: "127.0.0.1"}), "proxy")


@pytest.mark.parametrize("trait", [{"version": "1.0"}, {"name": "nginx"}])
def test_a_proxy_of_our_own_account_that_adds_no_header_is_refused(port, trait):
    assert_refused(get_in_a_process(port, **trait), "proxy")


def test_without_netlink_the_table_is_read_and_without_both_nobody_is_served(port, monkeypatch):
    def missing(*_):
        raise OSError

    monkeypatch.setattr(peers, "from_netlink", missing)
    assert get(port)[0] == 200

    monkeypatch.setattr(peers, "from_proc", missing)
    assert_refused(get(port), "does not name")


@contextmanager
def connected(host, dialled):
    """The client's socket, and the two addresses as the server sees them."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, 0), family=family)
        client = socket.create_connection((dialled, listener.getsockname()[1]))
    except OSError:
        pytest.skip("This machine has no IPv6.")
    with listener, client, listener.accept()[0] as accepted:
        yield client, (accepted.getpeername()[:2], accepted.getsockname()[:2])


@pytest.mark.parametrize(
    "hosts", [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")]
)
def test_an_open_socket_has_an_owner_and_a_closed_one_has_none(hosts):
    with connected(*hosts) as (client, ends):
        assert peers.from_proc(*ends) == (os.geteuid(), os.fstat(client.fileno()).st_ino)
        assert peers.peer_at(*ends) == "own"
        client.close()
        assert peers.peer_at(*ends) == "unknown"


@pytest.mark.skipif(not shutil.which("lsof"), reason="It needs lsof.")
@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_lsof_says_the_same(host, monkeypatch):
    with connected(host, host) as (client, ends):
        assert peers.by_lsof(*ends) == "own"
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        assert peers.by_lsof(*ends) == "other account"
        client.close()
        assert peers.by_lsof(*ends) == "unknown"
