"""The bulk rate of typed records, and the time of an aggregate over them.

    python bench/records_speed.py [--records N]

It writes a new namespace on the back end that the HITHERTO_ variables name, else on an embedded one
in a temporary folder. Every answer is checked. CPU time and memory are this process's alone, so
they leave out Kafka and Neo4j.
"""

import argparse
import os
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from speed import cold_command_s

from hitherto import Memory

_SCHEMA = Path(__file__).parent.parent / "examples" / "crm.yml"
_AGGREGATE = "SELECT plan, count(*), sum(seats), avg(balance) FROM Customer GROUP BY plan"
_PLANS = ("free", "pro", "enterprise")
_BATCH = 10_000
_RUNS = 20
_COLD_RUNS = 3


class Times:
    """Wall and CPU seconds, a pair for each run."""

    def __init__(self) -> None:
        self.wall: list[float] = []
        self.cpu: list[float] = []

    @contextmanager
    def run(self) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.wall.append(time.perf_counter() - wall)
        self.cpu.append(time.process_time() - cpu)

    def __str__(self) -> str:
        return (
            f"median {1_000 * median(self.wall):.1f} ms, slowest {1_000 * max(self.wall):.1f} ms, "
            f"median CPU {1_000 * median(self.cpu):.1f} ms"
        )


def customer(number: int) -> dict[str, Any]:
    return {
        "name": f"Customer {number}",
        "plan": _PLANS[number % len(_PLANS)],
        "seats": 1 + number % 50,
        "balance": number % 9_973 / 4,
        "renewal_date": f"2027-{1 + number % 12:02}-{1 + number % 28:02}",
    }


def write(memory: Memory, rows: list[dict[str, Any]], times: Times) -> None:
    records = [{"type": "Customer", "values": row} for row in rows]
    with times.run():
        written = memory.write_records(records)
    if len(written.accepted) != len(rows):
        raise SystemExit(f"A write was rejected: {written.rejected[:1]}")


def aggregate(memory: Memory, seats: Counter[str], times: Times) -> None:
    with times.run():
        rows = memory.sql(_AGGREGATE, timeout_s=60).rows
    if {plan: total for plan, _, total, _ in rows} != seats:
        raise SystemExit(f"The aggregate gave {rows}, but the seats are {dict(seats)}.")


def peak_mib() -> float:
    unit = 1 if sys.platform == "darwin" else 1_024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def measure(memory: Memory, records: int) -> Iterator[str]:
    bulk, first, warm, small, after = (Times() for _ in range(5))
    seats: Counter[str] = Counter()
    memory.set_schema(_SCHEMA)
    for start in range(0, records, _BATCH):
        rows = [customer(number) for number in range(start, min(start + _BATCH, records))]
        write(memory, rows, bulk)
        for row in rows:
            seats[row["plan"]] += row["seats"]
    yield (
        f"Bulk write of {records:,} records: {records / sum(bulk.wall):,.0f} a second, "
        f"{records / sum(bulk.cpu):,.0f} a CPU second (target 5,000)"
    )
    yield f"Peak memory after the writes: {peak_mib():.0f} MiB"

    aggregate(memory, seats, first)
    yield f"First aggregate, which loads the table: {first.wall[0]:.2f} s, CPU {first.cpu[0]:.2f} s"
    for _ in range(_RUNS):
        aggregate(memory, seats, warm)
    yield f"Warm aggregate: {warm} (target 100 ms)"

    for number in range(0, records, max(records // _RUNS, 1)):
        row = customer(number)
        write(memory, [{"name": row["name"], "seats": row["seats"] + 1}], small)
        seats[row["plan"]] += 1
        aggregate(memory, seats, after)
    yield f"Update of one record: {small}"
    yield f"Aggregate just after it: {after} (target 100 ms)"
    yield f"Peak memory: {peak_mib():.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=100_000, help="of five fields each")
    arguments = parser.parse_args()
    if arguments.records < 1:
        parser.error("--records must be 1 or more")
    namespace = f"records-speed-{uuid4().hex[:8]}"
    with TemporaryDirectory() as home:
        with Memory(home, namespace) as memory:
            for line in measure(memory, arguments.records):
                print(line, flush=True)
        runs = [["sql", "--namespace", namespace, _AGGREGATE]] * (1 + _COLD_RUNS)
        print(f"Cold CLI aggregate: median {cold_command_s(Path(home), runs):.2f} s")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
