"""Times a count and a total over the same events in a small and a large namespace.

python bench/totals.py [--turns 50000]

The other turns are everyday sentences, and one in ten of them is spending on something else.
"""

import argparse
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from hitherto import Memory
from hitherto.memory.recall.totals.answer import total_for

_LAST_DAY = datetime.fromisoformat("2026-03-28T20:00Z")
_TURNS_A_DAY = 30


def fill(memory: Memory, others: int) -> None:
    lines = (Path(__file__).parent / "sentences" / "asides.tsv").read_text("utf-8").splitlines()
    asides = [line.split("\t")[1] for line in lines if "coffee" not in line.lower()]
    turns = [
        (_LAST_DAY - timedelta(days=day, hours=9), f"I just spent ${3 + day / 20:.2f} on coffee.")
        for day in range(28)
    ]
    for number in range(others):
        text = asides[number % len(asides)] if number % 10 else f"I paid ${number} for a taxi."
        turns.append((_LAST_DAY - timedelta(days=number / _TURNS_A_DAY), text))
    episodes = [{"text": text, "at": at} for at, text in sorted(turns)]
    for start in range(0, len(episodes), 500):
        memory.ingest_batch(episodes[start : start + 500])


def milliseconds(call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        call()
        return (time.process_time() - start) * 1_000

    once()
    return median(once() for _ in range(15))


def measure(memory: Memory) -> str:
    def total(question: str) -> object:
        return memory._read(  # pyright: ignore[reportPrivateUsage]
            _LAST_DAY, None, lambda now, then: total_for(memory._inquiry(now, then, None), question)
        )

    counted = memory.count("coffee", since="2026-03-01")
    count = milliseconds(lambda: memory.count("coffee", since="2026-03-01"))
    summed = milliseconds(lambda: total("How much have I spent on coffee this month?"))
    return f"{counted.count} events, count {count:.0f} ms, total {summed:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=50_000)
    for others in (0, parser.parse_args().turns):
        with TemporaryDirectory() as home, Memory(home, embeddings="none") as memory:
            fill(memory, others)
            print(f"{others:,} other turns: {measure(memory)}")


if __name__ == "__main__":
    main()
