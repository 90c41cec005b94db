"""Whether a small store answers paraphrases and stays silent on unrelated questions.

    python bench/relevance.py [--verbose]

The notes, the questions and their labels in relevance.json are model-written.
"""

import argparse
import json
import tempfile
from pathlib import Path

from hitherto import Memory

_TOP_K = 5


def measure(memory: Memory, cases: dict, store_size: int, verbose: bool) -> None:
    """Deals the notes into stores of `store_size`, and asks each store its own questions."""
    answered: list[bool] = []
    silent: list[bool] = []
    for start in range(0, len(cases["notes"]), store_size):
        notes = cases["notes"][start : start + store_size]
        store = memory.in_namespace(f"size-{store_size}-from-{start}")
        for note in notes:
            store.ingest(note["text"], at="2025-05-06", speaker=cases["speaker"])
        for note in notes:
            for question in note["questions"]:
                hits = store.search(question, top_k=_TOP_K).results
                answered.append(any(note["word"] in hit.text for hit in hits))
                if verbose and not answered[-1]:
                    print(f"  missed: {question} -> {[hit.text for hit in hits]}")
        for question in cases["unrelated"]:
            hits = store.search(question).results
            silent.append(not hits)
            if verbose and hits:
                print(f"  answered: {question} -> {hits[0].text}")
    print(
        f"Stores of {store_size}: {sum(answered)} of {len(answered)} paraphrases found, "
        f"{sum(silent)} of {len(silent)} unrelated questions return nothing"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--verbose", action="store_true", help="list the failures")
    verbose = parser.parse_args().verbose
    cases = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home, Memory(Path(home)) as memory:
        for store_size in (2, len(cases["notes"])):
            measure(memory, cases, store_size, verbose)


if __name__ == "__main__":
    main()
