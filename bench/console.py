"""How long each view of the console takes to appear, in Chromium, on a large namespace.

python bench/console.py [--facts 100000] [--home FOLDER --namespace NAME]

It reads the server's CPU time from /proc, so it needs Linux.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import speed

from hitherto import Memory

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/support"))
from browser import chromium

_RECORDS = 1_000
_MERGES = 148
_SCHEMA = Path(__file__).resolve().parent.parent / "examples" / "crm.yml"


def prepare(memory: Memory, facts: int) -> dict[str, tuple[str, dict[str, str], str]]:
    """For each view: its path, its query, and what shows once it has appeared."""
    if not memory.clocks().head:
        speed.fill(memory, facts)
    sample = memory.facts(limit=_MERGES).facts
    if not memory.dreams().dreams:
        memory.set_schema(_SCHEMA)
        memory.write_records(
            [{"type": "Customer", "values": {"name": f"Shop {n}"}} for n in range(_RECORDS)]
        )
        memory.edit({"kind": "rewrite", "facts": [f.id], "text": f"So: {f.text}"} for f in sample)
    fact = sample[-1]
    return {
        "Timeline": ("timeline", {}, ".bar"),
        "Timeline, in the past": ("timeline", {"as_of": str(fact.valid_from.date())}, ".bar"),
        "Search": ("timeline", {"q": f"Where does {fact.subject} live?"}, ".bar"),
        "Why": ("timeline", {"fact": fact.id}, ".drawer .event"),
        "Dreams": ("dreams", {}, ".edit"),
        "Entities": ("entities", {"entity": fact.subject}, ".graph canvas"),
        "Records": ("records", {}, "td"),
        "Query": ("query", {}, "textarea"),
        "Log": ("log", {"known_at": str(memory.clocks().head // 2)}, ".event"),
        "Health": ("health", {}, ".figures"),
        "Access": ("access", {}, "td"),
    }


def cpu_s(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(home: Path, namespace: str, facts: int, runs: int) -> None:
    with Memory(home, namespace, embeddings="none") as memory:
        views = prepare(memory, facts)
        print(f"{memory.stats().facts:,} facts, load {os.getloadavg()[0]:.1f}\n")
    command = [sys.executable, "-m", "hitherto", "--embeddings", "none", "serve", "--port", "0"]
    command += ["--home", str(home), "--log-level", "warning"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(m[0] for line in server.stderr if (m := re.search(r"http://[\d.:]+", line)))
            with chromium() as browser:
                page = browser.new_page(base_url=url)
                page.set_default_timeout(300_000)
                print("| View | First: server CPU | Then: server CPU | Then: on screen |")
                print("|---|---|---|---|")
                for name, view in views.items():
                    first, *later = (
                        visit(page, server.pid, namespace, *view) for _ in range(1 + runs)
                    )
                    figures = (first[0], *map(median, zip(*later, strict=True)))
                    print(f"| {name} | {' | '.join(f'{s:.2f} s' for s in figures)} |", flush=True)
        finally:
            server.terminate()


def visit(
    page, server: int, namespace: str, view: str, query: dict, sign: str
) -> tuple[float, float]:
    """The server's CPU time and the wall time, from another view until nothing is loading."""
    page.goto(f"/#/add?ns={namespace}")
    page.locator(".drop").wait_for()
    before, started = cpu_s(server), time.perf_counter()
    page.goto(f"/#/{view}?{urlencode(query | {'ns': namespace})}")
    page.locator(sign).first.wait_for(state="attached")
    page.locator("[aria-busy=true]").first.wait_for(state="detached")
    return cpu_s(server) - before, time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3, help="Visits after the first.")
    parser.add_argument("--home", type=Path, help="A copy of a filled home. It is written to.")
    parser.add_argument("--namespace", default=speed.NAMESPACE)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        measure(given.home or Path(scratch), given.namespace, given.facts, given.runs)
