"""Does what the README does, with a Hitherto that is installed in another environment.

.venv/bin/python scripts/check_use.py VENV
"""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parent.parent
PATIENCE_S = 300
STORY = {
    "2026-02-10": "The project deadline is March 20. Tom is the project lead.",
    "2026-03-05": "The project deadline moved to April 15. Sarah replaced Tom as lead.",
}
FROM_PYTHON = """
import json, hitherto
from hitherto import Memory

with Memory() as memory:
    found = memory.search("Who leads the project?", as_of="2026-03-01")
print(json.dumps([hitherto.__file__, found.model_dump(mode="json")]))
"""
_NOT_A_NEW_USERS = re.compile(
    r"HITHERTO_|ANTHROPIC_|OPENAI_|PYTHON|XDG_|VIRTUAL_ENV|HF_HOME|HF_HUB_CACHE|HUGGINGFACE_HUB_CACHE"
)

browsing = runpy.run_path(ROOT / "tests/support/browser.py")["chromium"]


def require(holds, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def run(*command, fails=False, **options) -> str:
    """Its standard output. If it `fails`, as it then must, its errors follow."""
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_S, **options)
    said = done.stdout + done.stderr
    complaint = f"Exit code {done.returncode} from {shlex.join(words)}\n{said}"
    require(bool(done.returncode) == fails, complaint)
    return said if fails else done.stdout


class User:
    """Has an empty home and an empty working folder, in `folder`, and no settings."""

    def __init__(self, environment: Path, folder: Path) -> None:
        self.environment, self.work, home = environment, folder / "work", folder / "home"
        self.work.mkdir()
        home.mkdir()
        kept = {name: it for name, it in os.environ.items() if not _NOT_A_NEW_USERS.match(name)}
        # The idle threads of OpenBLAS spin, which costs CPU in every short command.
        own = {"HOME": str(home), "OPENBLAS_NUM_THREADS": "1"}
        self._place = {"cwd": self.work, "env": kept | own}

    def run(self, program: str, *arguments, fails=False) -> str:
        return run(self.environment / "bin" / program, *arguments, fails=fails, **self._place)

    @contextmanager
    def serving(self):
        """Gives the console's address, as the server announces it."""
        command = [self.environment / "bin/hitherto", "serve", "--port", "0"]
        log, deadline = self.work / "server.log", time.monotonic() + PATIENCE_S
        with log.open("w") as output:
            server = subprocess.Popen(command, stdout=output, stderr=output, **self._place)
        try:
            while not (told := re.search(r"console is at (http://\S+) ", log.read_text())):
                is_starting = server.poll() is None and time.monotonic() < deadline
                require(is_starting, f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield told[1]
            server.terminate()
            server.wait(PATIENCE_S)
            require("Traceback" not in log.read_text(), f"The server failed:\n{log.read_text()}")
        finally:
            server.kill()
            server.wait()


def check_use(user: User, browser) -> None:
    _check_command(user)
    _check_python(user)
    with user.serving() as url:
        _check_http(url)
        _check_console(url, browser)


def _check_command(user: User) -> None:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    shown = user.run("hitherto", "--version").strip()
    require(shown == version, f"The version is {shown}, not {version}.")
    for at, text in STORY.items():
        user.run("hitherto", "ingest", text, "--at", at)
    for clock, answer in (([], "April 15"), (["--as-of", "2026-03-01"], "March 20")):
        found = user.run("hitherto", "search", "project deadline", *clock, "--json")
        _check_answer(json.loads(found), answer)


def _check_python(user: User) -> None:
    imported, found = json.loads(user.run("python", "-c", FROM_PYTHON))
    require(Path(imported).is_relative_to(user.environment), f"Python imported {imported}.")
    _check_answer(found, "Tom")


def _check_http(url: str) -> None:
    request = urllib.request.Request(
        f"{url}/v1/namespaces/default/search",
        json.dumps({"query": "project deadline"}).encode(),
        {"Content-Type": "application/json"},
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=PATIENCE_S) as response:
        _check_answer(json.load(response), "April 15")


def _check_answer(found, answer: str) -> None:
    # Without its model a search still answers, by keywords, and says so in a notice.
    require(not found["notices"], f"The search was not at full strength: {found['notices']}")
    facts = [hit["text"] for hit in found["results"] if hit["kind"] == "fact"]
    require(facts and answer in facts[0], f"The first fact should name {answer}: {facts}")


def _check_console(url: str, browser) -> None:
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("requestfailed", lambda sent: faults.append(f"{sent.failure}: {sent.url}"))
        page.on("response", lambda got: got.ok or faults.append(f"{got.status}: {got.url}"))
        page.goto(url, timeout=PATIENCE_S * 1000)
        if not faults:
            for status, value in (("current", "April 15"), ("superseded", "March 20")):
                bar = page.locator(f".bar.{status}", has_text=value)
                try:
                    expect(bar).to_be_visible(timeout=60_000)
                except AssertionError:
                    faults.append(f"{value} is not shown as {status}.")
        require(not faults, "\n".join(["The console failed:", *faults]))


if __name__ == "__main__":
    require(len(sys.argv) == 2, __doc__)
    with tempfile.TemporaryDirectory() as scratch, browsing() as chromium:
        check_use(User(Path(sys.argv[1]).resolve(), Path(scratch)), chromium)
    print("The command, Python, HTTP and the console work.")
