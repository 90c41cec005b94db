"""Times `context` against `search`, on generated facts and on any Memora files.

python bench/context.py [--facts 10000] [MEMORA_FILE ...]
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import speed
from harness import checks

from hitherto import Memory


def compare(label: str, memory: Memory, questions: list[tuple[str, str | None]]) -> None:
    """In CPU time, warm. Questions that get a computed answer are timed apart."""
    times: dict[bool, list[tuple[float, float]]] = {False: [], True: []}
    for text, as_of in questions * max(1, 60 // len(questions)):
        cited = memory.context(text, as_of=as_of).memories
        started = time.process_time()
        memory.search(text, as_of=as_of)
        searched = time.process_time()
        memory.context(text, as_of=as_of)
        pair = searched - started, time.process_time() - searched
        times[any(each.kind == "computed" for each in cited)].append(pair)
    for is_computed, pairs in times.items():
        if pairs:
            search, context = (1000 * median(each) for each in zip(*pairs, strict=True))
            print(
                f"{label}{', computed' * is_computed}: search {search:.1f} ms, "
                f"context {context:.1f} ms, {context / search:.1f} times"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("memora", nargs="*", type=Path)
    parser.add_argument("--facts", type=int, default=10_000)
    parser.add_argument("--home", type=Path, help="keeps what was ingested for the next run")
    given = parser.parse_args()
    cases = checks.read("lives", checks.OWN_LIVES[1])[:2]
    cases += [case for path in given.memora for case in checks.read("Memora", path)]
    with tempfile.TemporaryDirectory() as temporary, Memory(given.home or temporary) as root:
        for case in cases:
            memory = root.in_namespace(case.name)
            for start in range(memory.stats().episodes, len(case.turns), 500):
                memory.ingest_batch(case.turns[start : start + 500])
            compare(case.name, memory, [(each.text, each.as_of) for each in case.questions])
        memory = root.in_namespace(f"facts-{given.facts}")
        if not memory.stats().episodes:
            speed.fill(memory, given.facts)
        asked = [(question, None) for _, question in speed.generate(given.facts)]
        compare(memory.namespace, memory, asked[:: len(asked) // 60 + 1])


if __name__ == "__main__":
    main()
