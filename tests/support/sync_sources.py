"""Real IMAP and S3 servers on loopback, and a web server for feeds."""

import grp
import hashlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

USER, PASSWORD = "orchard", "quince-and-medlar"

_DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl = yes
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_failure_delay = 0
mail_location = maildir:{folder}/mail
mail_fsync = never
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {secure}
  }}
}}
"""


@contextmanager
def dovecot():
    """Gives its plain port, its TLS port and its certificate."""
    program = _find("dovecot", "/usr/sbin")
    account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    plain, secure = _free_ports(2)
    # Not under pytest's folder, which is closed to `nobody` and too long for a socket's path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        os.chown(folder, account.pw_uid, account.pw_gid)
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t"
        request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
        subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
        names = {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}
        (folder / "dovecot.conf").write_text(
            _DOVECOT.format(folder=folder, password=PASSWORD, plain=plain, secure=secure, **names)
        )
        with _running([program, "-F", "-c", folder / "dovecot.conf"], lambda: _listens(plain)):
            yield plain, secure, folder / "certificate.pem"


@contextmanager
def minio(folder):
    """Gives its port."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    program = _find("minio", cache / "hitherto-servers/minio/bin")
    (port,) = _free_ports(1)
    settings = {"ROOT_USER": USER, "ROOT_PASSWORD": PASSWORD}
    settings |= dict.fromkeys(("UPDATE", "BROWSER", "CALLHOME_ENABLE"), "off")
    env = {"HOME": str(folder), **{f"MINIO_{name}": value for name, value in settings.items()}}
    command = [program, "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "data"]
    with _running(command, lambda: _is_healthy(port), env):
        yield port


@contextmanager
def site():
    """Serves its `pages` by their path, with ETags, and lists the `statuses` that it answered."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = server.pages.get(self.path, "").encode()
            tag = f'"{hashlib.sha256(body).hexdigest()}"'
            status = 404 if not body else 304 if self.headers["If-None-Match"] == tag else 200
            server.statuses.append(status)
            self.send_response(status)
            self.send_header("ETag", tag)
            self.end_headers()
            self.wfile.write(body if status == 200 else b"")

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.statuses = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _find(name, folder):
    return shutil.which(name) or shutil.which(name, path=folder) or pytest.skip(f"needs {name}")


def _free_ports(count):
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in held]
    for each in held:
        each.close()
    return ports


@contextmanager
def _running(command, is_ready, env=None):
    with subprocess.Popen(command, env=env) as server:
        try:
            deadline = time.monotonic() + 60
            while not is_ready():
                assert server.poll() is None and time.monotonic() < deadline, "It did not start."
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _is_healthy(port):
    """MinIO listens before it can answer."""
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=1)) as connection:
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == 200
    return False


def counts(result):
    (done,) = result.sources
    found = done.model_dump(exclude={"source", "namespace", "failures"})
    return {name: n for name, n in (found | {"failed": len(done.failures)}).items() if n}


def texts(memory):
    return sorted(memory.document(each.id).text for each in memory.documents().documents)


def head(memory):
    return memory.documents().position
