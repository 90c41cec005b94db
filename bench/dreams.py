"""Whether dreaming costs recall, and what it costs in time and memory.

python bench/dreams.py [--facts N] [--scenarios FILE ...] [--locomo LOCOMO.json] [--edits]
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice, product
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import recall
import scenarios
from conversations import read_locomo

from hitherto import Memory

T = TypeVar("T")

REVERTED = 148
_BATCH = 1_000
_START = datetime(2024, 1, 1, tzinfo=UTC)
_SYLLABLES = ["ba", "del", "fi", "gor", "ha", "jun", "ka", "lo", "mir", "na", "pel", "ro", "su"]


def dream_twice(memory: Memory, now: str | None = None, show: bool = False) -> Counter[str]:
    first, second = memory.dream(now=now), memory.dream(now=now)
    if second.edits:
        raise SystemExit(f"A second dream made edits: {second.edits}")
    for edit in first.edits if show else ():
        print(f"  {edit.kind}, {edit.status}: {edit.before} -> {edit.after} ({edit.reason})")
    return Counter(f"{edit.kind} {edit.status}" for edit in first.edits)


def score_scenarios(path: Path, show: bool) -> bool:
    lines = path.read_text(encoding="utf-8").split("\n")
    cases = [json.loads(line) for line in lines if line.strip()]
    before, after, edits = set[str](), set[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as home, Memory(Path(home)) as memory:
        for number, case in enumerate(cases):
            prefix = f"s{number}."
            if not list(scenarios.faults(memory, prefix, case)):
                before.add(case["id"])
            for name in sorted({step["namespace"] for step in case["steps"]}):
                edits += dream_twice(memory.in_namespace(prefix + name), show=show)
            if not list(scenarios.faults(memory, prefix, case | {"steps": []})):
                after.add(case["id"])
    print(f"{path}: {len(before)} of {len(cases)} before dreaming, {len(after)} after")
    print(f"  edits: {dict(edits)}; lost: {sorted(before - after)}")
    return before <= after


def score_locomo(path: Path, show: bool) -> bool:
    conversations = read_locomo(path)
    with tempfile.TemporaryDirectory() as home, Memory(Path(home)) as memory:
        recall.ingest(memory, conversations)
        before = recall.score(memory, conversations)
        dreamt = (dream_twice(memory.in_namespace(c.name), show=show) for c in conversations)
        edits = sum(dreamt, Counter[str]())
        after = recall.score(memory, conversations)
    recall.report("LoCoMo evidence recall@10 before dreaming", before)
    recall.report("LoCoMo evidence recall@10 after", after)
    print(f"  edits: {dict(edits)}")
    return sum(value for _, value in after) >= sum(value for _, value in before)


def _claims() -> Iterator[dict[str, Any]]:
    """Ten facts a person. Of each hundred facts, about six have something for a dream."""
    chance = random.Random(0)
    names = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=5)]
    chance.shuffle(names)
    for number, first in enumerate(names):
        who, town, firm = f"{first} Ito", chance.choice(names), chance.choice(names[-500:])
        boss = f"{names[number - 1]} Ito" if number % 20 in (1, 2) else chance.choice(names)
        trip = "is going to {} in December" if number % 10 == 3 else "went to {} last year"
        rows = [
            (who, "home", town, "set"),
            (who, "home", f"{town}, Norway", "set")
            if number % 5 == 0
            else (who, "pet", town, "add"),
            (who, "likes", "hiking", "add"),
            (who, "enjoys", "to hike" if number % 5 == 1 else "to swim", "add"),
            (who, "likes", chance.choice(["cats", "tea", "jazz"]), "add"),
            (f"Dr {who}" if number % 50 == 4 else who, "employer", firm, "set"),
            (who, "manager", boss, "set"),
            (who, "color" if number % 100 == 5 else "colour", "green", "set"),
            (who, "desk", str(number), "set"),
        ]
        yield from (
            dict(zip(("subject", "attribute", "value", "mode"), r, strict=True)) for r in rows
        )
        text = f"{who} {trip.format(firm)}."
        yield {"subject": who, "attribute": "trip", "value": firm, "mode": "add", "text": text}


def fill(memory: Memory, start: int, stop: int) -> None:
    episodes = (
        {"text": " ".join(claim.values()), "at": _START + timedelta(minutes=n), "claims": [claim]}
        for n, claim in enumerate(islice(_claims(), start, stop), start)
    )
    while batch := list(islice(episodes, _BATCH)):
        memory.ingest_batch(batch)


def timed(label: str, work: Callable[[], T]) -> T:
    wall, cpu = time.perf_counter(), time.process_time()
    outcome = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label}: {wall:.2f} s ({cpu:.2f} s of CPU)", flush=True)
    return outcome


def prepare(home: str, facts: int) -> None:
    with Memory(Path(home), embeddings="none") as memory:
        timed(f"Writing {facts:,} facts", lambda: fill(memory, 0, facts))


def measure(home: str, facts: int) -> None:
    with Memory(Path(home), embeddings="none", extractor="local") as memory:
        first = timed("First dream", memory.dream)
        unit = 1 if sys.platform == "darwin" else 1024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
        kinds = Counter(f"{edit.kind} {edit.status}" for edit in first.edits)
        print(f"  peak memory {peak / 1e6:.0f} MB; {len(first.edits):,} edits: {dict(kinds)}")
        if timed("Second dream", memory.dream).edits:
            raise SystemExit("A second dream made edits.")
        fill(memory, facts, facts + 20)
        print(f"  {len(timed('Dream after 20 writes', memory.dream).edits)} edits")
        merges = [edit.id for edit in first.edits if edit.kind == "merge_facts"][:REVERTED]
        if merges:
            timed(f"Revert of {len(merges)} merges", lambda: memory.revert(edits=merges))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--facts", type=int, default=100_000, help="to time dreams at; 0 skips it")
    parser.add_argument("--scenarios", type=Path, nargs="+", default=[], help="files to score")
    parser.add_argument("--locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--edits", action="store_true", help="list the edits on those sets")
    arguments = parser.parse_args()
    try:
        kept = [score_scenarios(path, arguments.edits) for path in arguments.scenarios]
        if arguments.locomo:
            kept.append(score_locomo(arguments.locomo, arguments.edits))
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read a data set: {type(error).__name__}: {error}")
    with tempfile.TemporaryDirectory() as home:
        # A process for each step, so that the peak memory is the dream's own.
        for step in (prepare, measure) if arguments.facts > 0 else ():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                process.submit(step, home, arguments.facts).result()
    if not all(kept):
        raise SystemExit("Dreaming lowered a score.")


if __name__ == "__main__":
    main()
