"""Every `sh` and `python` block of every page runs. ARCHITECTURE.md has the convention."""

import argparse
import io
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import tokenize
from contextlib import ExitStack, redirect_stdout
from functools import cached_property
from pathlib import Path

import pytest
from doors import run
from manual import PAGES, blocks, lines, text_of
from paths import ROOT
from scripted_claude import ScriptedClaude, answer
from threaded import run_example, served

from hitherto import Memory

ADDRESS = "http://127.0.0.1:8642"
SOME_KEY = "hk_..."
_NEVER_END_OR_LEAVE = {"serve", "mcp", "project", "--every", "--kafka", "--neo4j"}

_CURL = argparse.ArgumentParser("curl", allow_abbrev=False)
_CURL.add_argument("url")
_CURL.add_argument("-s", "--silent", action="store_true")
for _flags in ("-X --request", "-H --header", "-d --data", "-F --form", "-o --output", "--json"):
    _CURL.add_argument(*_flags.split())


class Reader:
    """Someone who types a page's examples, in an empty home and a folder with `examples/`."""

    def __init__(self, stack, monkeypatch):
        self._stack, self._monkeypatch = stack, monkeypatch
        self._names = {"__name__": "__main__"}
        self._key = None
        self._opened = set()
        self._stay_on_own_servers()

    def follow(self, language, code):
        if language == "python":
            self._python(code)
        else:
            for line in lines(code):
                _check_answer(line.comment, self._shell(line))

    def _stay_on_own_servers(self):
        connect, look_up = socket.socket.connect, socket.getaddrinfo

        def connect_to_own(connection, address):
            if address not in self._opened:
                pytest.fail(f"An example may not reach {address}.")
            return connect(connection, address)

        def look_up_loopback(host, *arguments, **options):
            if host not in ("127.0.0.1", b"127.0.0.1"):
                pytest.fail(f"An example may not reach {host}.")
            return look_up(host, *arguments, **options)

        self._monkeypatch.setattr(socket.socket, "connect", connect_to_own)
        self._monkeypatch.setattr(socket, "getaddrinfo", look_up_loopback)

    def _allow(self, url):
        self._opened.add(("127.0.0.1", int(url.rpartition(":")[2])))

    @cached_property
    def _url(self):
        url = self._stack.enter_context(served(self._stack.enter_context(Memory())))
        self._allow(url)
        self._monkeypatch.setenv("HITHERTO_URL", url)
        return url

    def _made_real(self, text):
        """With this page's server and its latest key in place of the stand-ins."""
        if ADDRESS in text or "Client(" in text:
            text = text.replace(ADDRESS, self._url)
        if SOME_KEY in text and not self._key:
            self._hitherto(["keys", "create", "reader", "--role", "admin", "--all-namespaces"])
        return text.replace(SOME_KEY, self._key or SOME_KEY)

    def _python(self, code):
        if "Anthropic(" in code:
            claude = self._stack.enter_context(ScriptedClaude())
            claude.install(self._monkeypatch)
            self._monkeypatch.delenv("HITHERTO_EXTRACTOR")
            claude.otherwise = answer("Done.")
            self._allow(claude.url)
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(self._made_real(code), "example", "exec"), self._names)
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.COMMENT and token.line.lstrip().startswith("print("):
                _check_answer(token.string[1:], printed.getvalue())

    def _shell(self, line):
        for word in line.written:
            unquoted = re.sub(r"""'[^']*'|\\.|"[^"$`]*\"""", "", word)
            if word not in ("|", ">") and re.search(r"[$`;&<>|()]", unquoted):
                pytest.fail(f"A shell would read {word} otherwise. Quote it, or use `console`.")
        words = (re.sub("^~(?=/)", os.environ["HOME"], word) for word in line.words)
        return self._command([self._made_real(word) for word in words])

    def _command(self, words, stdin=None):
        match words:
            case [*command, ">", path]:
                Path(path).write_text(self._command(command), encoding="utf-8")
                return ""
            case ["echo", text]:
                return f"{text}\n"
            case ["echo", text, "|", *command]:
                return self._command(command, f"{text}\n")
            case ["hitherto", *arguments] if not _NEVER_END_OR_LEAVE & {*arguments}:
                return self._hitherto(arguments, stdin)
            case ["curl", *arguments]:
                return self._curl(arguments, stdin)
            case ["python" | "python3", path] if path.startswith("examples/"):
                return self._script(path)
        pytest.fail(f"This cannot run here, so it belongs in a `console` block: {words}")

    def _hitherto(self, arguments, stdin=None):
        done = run(*arguments, stdin=stdin)
        if key := re.search(r"hk_[\w-]{20,}", done.stdout):
            self._key = key[0]
        return done.stdout + done.stderr

    def _curl(self, arguments, stdin):
        url = _CURL.parse_args(arguments).url
        if not url.startswith(f"{self._url}/"):
            pytest.fail(f"An example may not reach {url}.")
        command = ["curl", "--disable", "--fail-with-body", "--max-time", "60", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _script(self, path):
        self._made_real(text_of(Path(path)))
        self._monkeypatch.setattr(sys, "argv", [path])
        with redirect_stdout(io.StringIO()) as printed:
            runpy.run_path(path, run_name="__main__")
        return printed.getvalue()


def _check_answer(comment, output):
    for part in comment.split("..."):
        is_held = " ".join(part.split()) in " ".join(output.split())
        assert is_held, f"The comment promises {part.strip()!r}, but the output is:\n{output}"


@pytest.fixture
def reader(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HITHERTO_EMBEDDINGS", "none")
    monkeypatch.setenv("HITHERTO_HOOK_TIMEOUT_S", "600")  # A late hook ends its process.
    with ExitStack() as stack:
        yield Reader(stack, monkeypatch)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_examples_run(page, reader):
    for language, code in blocks(page, "sh", "python"):
        reader.follow(language, code)


@pytest.mark.parametrize(
    ("language", "code", "fault"),
    [
        ("sh", "echo March  # April", "promises 'April'"),
        ("python", "print(1 + 1)  # 3", "promises '3'"),
        ("sh", "pip install .", "belongs in a `console` block"),
        ("sh", 'echo "$namespace"', "A shell would read"),
        ("sh", "hitherto facts --no-such-flag", "No such option"),
    ],
)
def test_a_wrong_example_fails(language, code, fault, reader):
    with pytest.raises((AssertionError, pytest.fail.Exception), match=fault):
        reader.follow(language, code)


def test_an_example_reaches_no_server_but_its_own(reader):
    with socket.create_server(("127.0.0.1", 0)) as other:
        code = f"import socket\nsocket.create_connection({other.getsockname()})"
        with pytest.raises(pytest.fail.Exception, match="may not reach"):
            reader.follow("python", code)


def test_the_story_travels_in_time(monkeypatch, capsys):
    answers = run_example("time_travel.py", monkeypatch, capsys)

    names = re.findall("Leiden|Utrecht|Graanhuis|Molen", answers)
    assert names == ["Leiden", "Utrecht", "Graanhuis", "Molen", "Graanhuis"]


def test_every_file_in_examples_is_used_by_a_test():
    tests = (text_of(path) for path in ROOT.glob("tests/**/*.py"))
    examples = (code for page in PAGES for _, code in blocks(page, "sh", "python"))
    used = "\n".join([*tests, *examples])

    files = [path.name for path in ROOT.glob("examples/*.*")]
    assert [name for name in files if not re.search(rf'["/]{re.escape(name)}', used)] == []
