"""One tenant sends costly requests, and another's searches are timed.

    python bench/noisy_tenant.py [--rounds 3] [--seconds 1] [--embeddings none] [KIND ...]

For each kind of request, quiet and noisy spells alternate, so that the machine's other work falls
on both. The noisy tenant sends 4 or 16 at once, over four namespaces. It exits with 1 if a median
search takes over twice its quiet time, or on any unexpected status.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from processes import Client, Command, keep_to_local_parts, report

from hitherto import Memory

_AT_ONCE, _MAX_RATIO, _THINK_S = 4, 2, 0.02
_SCHEMA = """
xmd_version: v1
objects:
  Part:
    fields: {code: {type: str, required: true}, size: {type: int, required: false}}
    primary_key: [code]
"""
_STUCK = "SELECT instr(hex(zeroblob(4000000)), hex(zeroblob(2000000)) || '1')"
_REFUSALS = {"sql": (422, 503), "list": (413,)}
_MORE_AT_ONCE = {"sql": 16, "searches": 16}
_serial = count()


def _sentences(number: int) -> list[str]:
    return [f"Ada{n % 97} moved to Town{n} and likes tea{n}." for n in _fresh(number)]


def _fresh(number: int) -> list[int]:
    return [next(_serial) for _ in range(number)]


def _parts(number: int) -> list[dict[str, Any]]:
    return [{"type": "Part", "values": {"code": f"p{n}", "size": n}} for n in _fresh(number)]


KINDS = {
    "sql": lambda: ("sql", {"query": _STUCK, "timeout_s": 1}),
    "list": lambda: ("search", {"query": "x", "kinds": [1] * 900_000}),
    "searches": lambda: ("search", {"query": "Where does Ada1 live?"}),
    "dream": lambda: ("dreams", {"dry_run": True}),
    "erasure": lambda: ("erase", {"entity": "Ada1", "dry_run": True}),
    "rebuild": lambda: ("rebuild", {}),
    "text": lambda: ("episodes", {"text": " ".join(f"I ran {n} km." for n in _fresh(300))}),
    "batch": lambda: ("episodes/batch", {"episodes": [{"text": s} for s in _sentences(150)]}),
    "document": lambda: ("documents", {"content": "\n\n".join(_sentences(200))}),
    "records": lambda: ("records", {"records": _parts(2_000)}),
}


def _searches_ms(port: int, key: str, seconds: float) -> list[float]:
    times_ms, until = list[float](), time.monotonic() + seconds
    with closing(Client(port)) as client:
        while time.monotonic() < until:
            time.sleep(_THINK_S)
            started = time.perf_counter()
            status, text = client.send("/v1/namespaces/calm/search", {"query": "Oslo"}, key)
            times_ms.append(1_000 * (time.perf_counter() - started))
            assert status == 200, text
    return times_ms


def _flood(port: int, key: str, kind: str, namespace: str, stop: Event) -> int:
    """Gives the number of answers."""
    answers = 0
    with closing(Client(port)) as client:
        while not stop.is_set():
            route, body = KINDS[kind]()
            status, text = client.send(f"/v1/namespaces/{namespace}/{route}", body, key)
            assert status in _REFUSALS.get(kind, (200,)), f"{kind} got {status}: {text:.200}"
            answers += 1
    return answers


def compare(
    calm: ProcessPoolExecutor,
    port: int,
    keys: dict[str, str],
    kind: str,
    rounds: int,
    seconds: float,
) -> dict[str, float]:
    """The searches come from another process, so that they do not wait for this one's GIL."""
    quiet, noisy = list[float](), list[float]()
    answers, noisy_s, at_once = 0, 0.0, _MORE_AT_ONCE.get(kind, _AT_ONCE)
    search = partial(calm.submit, _searches_ms, port, keys["calm"])
    for _ in range(rounds):
        quiet += search(seconds / 2).result()
        stop, started = Event(), time.monotonic()
        with ThreadPoolExecutor(at_once) as pool:
            floods = [
                pool.submit(_flood, port, keys["noisy"], kind, f"noisy{number % _AT_ONCE}", stop)
                for number in range(at_once)
            ]
            try:
                noisy += search(seconds).result()
            finally:
                stop.set()
        answers += sum(flood.result() for flood in floods)
        noisy_s += time.monotonic() - started
    return {
        "quiet ms": round(median(quiet), 1),
        "noisy ms": round(median(noisy), 1),
        "ratio": round(median(noisy) / median(quiet), 1),
        "noisy 90th percentile ms": round(quantiles(noisy, n=10)[-1], 1),
        "noisy tenant's answers a second": round(answers / noisy_s, 1),
    }


def fill(memory: Memory) -> dict[str, str]:
    """Gives the tenants' keys."""
    calm = memory.in_namespace("calm")
    calm.ingest_batch([{"text": f"Bo{number} lives in Oslo."} for number in range(30)])
    names = {"calm": ["calm"], "noisy": [f"noisy{number}" for number in range(_AT_ONCE)]}
    for noisy in map(memory.in_namespace, names["noisy"]):
        noisy.set_schema(_SCHEMA)
        noisy.ingest_batch([{"text": each} for each in _sentences(300)])
    return {n: memory.create_key(n, role="admin", namespaces=names[n]).secret for n in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1, help="of each noisy spell")
    parser.add_argument("--embeddings", help="default: the local model")
    given = parser.parse_args()
    keep_to_local_parts()
    del os.environ["HITHERTO_EMBEDDINGS"]
    if given.embeddings:
        os.environ["HITHERTO_EMBEDDINGS"] = given.embeddings
    with TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        with Memory(home) as memory:
            keys = fill(memory)
        server = Command(home, Path(scratch), "serve", "--port", "0")
        try:
            with ProcessPoolExecutor(1, get_context("forkserver")) as calm:
                figures = {
                    kind: compare(calm, server.port(), keys, kind, given.rounds, given.seconds)
                    for kind in given.kinds
                }
        finally:
            server.kill()
    slowed = [kind for kind, each in figures.items() if each["ratio"] > _MAX_RATIO]
    report(figures, [f"Under {kind}, a search takes over twice as long." for kind in slowed])


if __name__ == "__main__":
    main()
