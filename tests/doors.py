"""The real command and the real server, as other processes."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2
from typer.main import get_command

from hitherto.api.cli.app import app

COMMAND = [sys.executable, "-m", "hitherto", "--embeddings", "none"]


def command_names():
    return [
        f"{name} {inner}".strip()
        for name, command in get_command(app).commands.items()
        for inner in getattr(command, "commands", [""])
    ]


def run(*arguments, stdin=None, check=True):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8"
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


@contextmanager
def serving(*arguments):
    """A client of a server on a free loopback port."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = server.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", announcement)
            assert url, announcement
            with httpx2.Client(base_url=url[0], trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.terminate()
