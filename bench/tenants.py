"""Many tenants on one server, each with a namespace and a key of its own. Linux only.

    python bench/tenants.py [--clients 64] [--namespaces 1000] [--seconds 300] [--embeddings none]
        [--index-memory-mb 16] [--rate 50]

Every tenant uses the same names and episode ids, and values that carry its number. The clients
write, read, and try one tenant's key on another's namespace. It exits with 1 on any unexpected
status, on a value in the wrong tenant's answer, or if a write is not read back. It reports the
server's resident memory at each tenth of the run. In a run of two minutes or more, that must grow
by less than a tenth in the second half. The tenants' data grows all the time, so the cap on search
indexes is small enough to be reached: at the default, memory would follow the data up to 1 GiB.
"""

import argparse
import math
import os
import re
import resource
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from processes import Client, Command, keep_to_local_parts, report

from hitherto import Memory

_SETTLED_S, _LEVEL = 120, 1.1
_REQUESTS_A_ROUND = 5
_MARK = re.compile(r"zq(\d+)x", re.IGNORECASE)
_READS: list[tuple[str, dict[str, Any] | None]] = [
    ("search", {"query": "Where does Ada0 live?"}),
    ("search", {"query": "Ada1 lives", "all": True}),
    ("facts?all=true", None),
    ("entities", None),
    ("log", None),
    ("sql", {"query": "SELECT * FROM facts"}),
]


class Caller:
    """One client, which acts for any of the tenants."""

    def __init__(self, number: int, port: int, keys: list[str]) -> None:
        self._number, self._chance, self._keys = number, Random(number), keys
        self._client = Client(port)
        self.counts = Counter[str]()
        self.times_ms: list[float] = []
        self.problems: list[str] = []

    def run(self, until: float, round_s: float) -> None:
        """All clients start their rounds on the same beat, so that paced requests still overlap."""
        with closing(self._client):
            while not self.times_ms or time.monotonic() < until:
                tenant, other = self._chance.sample(range(len(self._keys)), 2)
                self._write_and_read_back(tenant)
                self._ask(tenant, other, *self._chance.choice(_READS))
                for read in self._chance.sample(_READS, 2):
                    self._ask(other, other, *read)
                if round_s:
                    time.sleep(-time.monotonic() % round_s)

    def _write_and_read_back(self, tenant: int) -> None:
        self.counts[f"written by {tenant}"] += 1
        episode = f"c{self._number}-{self.counts[f'written by {tenant}']}"
        town = f"Zq{tenant}x{self._chance.randrange(10**6)}"
        text = f"Ada{self._chance.randrange(3)} lives in {town}."
        self._ask(tenant, tenant, "episodes", {"id": episode, "text": text})
        if town not in self._ask(tenant, tenant, f"episodes/{episode}", None):
            self.problems.append(f"tenant {tenant} cannot read back {episode}")

    def _ask(self, tenant: int, namespace: int, route: str, body: dict[str, Any] | None) -> str:
        started = time.perf_counter()
        status, text = self._client.send(
            f"/v1/namespaces/t{namespace}/{route}", body, self._keys[tenant]
        )
        self.times_ms.append(1_000 * (time.perf_counter() - started))
        self.counts[str(status)] += 1
        asked = f"tenant {tenant} at t{namespace}/{route}"
        if status != (200 if tenant == namespace else 403):
            self.problems.append(f"{asked} got {status}: {text:.200}")
        if others := set(_MARK.findall(text)) - {str(tenant)}:
            self.problems.append(f"{asked} saw values of the tenants {sorted(others)}")
        return text


def _resident_mb(pid: int | None) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() >> 20


def _cpu_s(pid: int | None) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def load(server: Command, keys: list[str], clients: int, seconds: float, rate: float) -> None:
    port = server.port()
    callers = [Caller(number, port, keys) for number in range(clients)]
    started, cpu_s, resident_mb = time.monotonic(), _cpu_s(server.pid), []
    round_s, served = clients * _REQUESTS_A_ROUND / rate, list[int]()
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(caller.run, started + seconds, round_s) for caller in callers]
        for _ in range(10):
            time.sleep(seconds / 10)
            resident_mb.append(_resident_mb(server.pid))
            served.append(sum(len(caller.times_ms) for caller in callers))
    took_s, cpu_s = time.monotonic() - started, _cpu_s(server.pid) - cpu_s
    counts = sum((caller.counts for caller in callers), Counter[str]())
    times_ms = [each for caller in callers for each in caller.times_ms]
    problems = [problem for caller in callers for problem in caller.problems]
    problems += [repr(each.exception()) for each in running if each.exception()]
    if "Traceback" in server.output:
        problems.insert(0, f"The server logged a crash: {server.output[-2000:]}")
    if seconds >= _SETTLED_S and resident_mb[-1] > _LEVEL * resident_mb[4]:
        problems.insert(0, "The server's memory still grows in the second half of the run.")
    figures = {
        "answers": {name: times for name, times in sorted(counts.items()) if name.isdecimal()},
        "namespaces written": sum(name.startswith("written") for name in counts),
        "requests a second": round(len(times_ms) / took_s),
        "requests a second of the server's CPU": round(len(times_ms) / cpu_s),
        "median ms": round(median(times_ms)),
        "95th percentile ms": round(quantiles(times_ms, n=20)[-1]),
        "requests by each tenth": served,
        "resident MB": resident_mb,
    }
    report(figures, problems)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--namespaces", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--embeddings", help="default: the local model")
    parser.add_argument("--index-memory-mb", default="16")
    parser.add_argument("--rate", type=float, default=math.inf, help="requests a second, at most")
    given = parser.parse_args()
    keep_to_local_parts()
    os.environ["HITHERTO_INDEX_MEMORY_MB"] = given.index_memory_mb
    with TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        with Memory(home) as memory:
            keys = [
                memory.create_key(name, role="write", namespaces=[name], rate=100_000).secret
                for name in (f"t{number}" for number in range(given.namespaces))
            ]
        del os.environ["HITHERTO_EMBEDDINGS"]
        chosen = ["--embeddings", given.embeddings] if given.embeddings else []
        server = Command(home, Path(scratch), *chosen, "serve", "--port", "0")
        try:
            load(server, keys, given.clients, given.seconds, given.rate)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
