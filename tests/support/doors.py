"""The real command and the real server."""

import io
import re
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from unittest.mock import patch

import httpx2
import pytest
from typer.main import get_command

from hitherto.api.cli.app import app

_NO_MODEL = ["--embeddings", "none"]
_CLI = get_command(app)
COMMAND = [sys.executable, "-m", "hitherto", *_NO_MODEL]


def command_names():
    return [
        f"{name} {inner}".strip()
        for name, command in _CLI.commands.items()
        for inner in getattr(command, "commands", [""])
    ]


def run(*arguments, stdin=None, check=True):
    """Runs a command in this process, in a twentieth of the time that `spawn` takes."""
    given, out, err = (
        io.TextIOWrapper(io.BytesIO(content), "utf-8", write_through=True)
        for content in ((stdin or "").encode(), b"", b"")
    )
    with (
        patch("sys.stdin", given),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        _CLI.main([*_NO_MODEL, *map(str, arguments)], prog_name="hitherto")
    out.seek(0)
    err.seek(0)
    done = subprocess.CompletedProcess(arguments, ended.value.code, out.read(), err.read())
    return _checked(done, check)


def spawn(*arguments, stdin=None, check=True):
    """Runs a command as a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    return _checked(done, check)


def _checked(done, check):
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


@contextmanager
def serving(*arguments):
    """A client of a server, which is a process of its own on a free loopback port."""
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


def keyed(memory, name="key", **options):
    return memory.with_key(memory.create_key(name, **options).secret)
