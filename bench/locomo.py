"""Evidence recall@10 on LoCoMo, the ingest rate, and warm and cold search times.

python bench/locomo.py LOCOMO.json [--beam BEAM_FOLDER] [--facts N]
"""

import argparse
import tempfile
from pathlib import Path

import recall
import speed
from conversations import read_beam, read_locomo

from hitherto import Memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--beam", type=Path, help="a folder of BEAM's chats, to score as well")
    parser.add_argument("--facts", type=int, default=10_000, help="to time search at; 0 skips it")
    arguments = parser.parse_args()
    try:
        sets = {"LoCoMo": read_locomo(arguments.locomo)}
        if arguments.beam:
            sets["BEAM"] = read_beam(arguments.beam)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read the data set: {type(error).__name__}: {error}")

    with tempfile.TemporaryDirectory() as home, Memory(Path(home)) as memory:
        # Fetches and loads the model, so that neither is timed.
        memory.ingest("The benchmark has begun.")
        for label, conversations in sets.items():
            rate = recall.ingest(memory, conversations)
            scores = recall.score(memory, conversations)
            recall.report(f"{label} evidence recall@10", scores, by_category=label == "LoCoMo")
            recall.report(f"{label}, plain BM25", recall.score_bm25(conversations))
            print(f"{label} ingest: {rate:.0f} turns a second", flush=True)
        if arguments.facts:
            timed = memory.in_namespace(speed.NAMESPACE)
            questions = speed.fill(timed, arguments.facts)
            middle, tail = speed.warm_ms(timed, questions)
            size = f"{arguments.facts:,} facts"
            print(f"Warm search at {size}: median {middle:.1f} ms, 95th percentile {tail:.1f} ms")
            print(f"Cold CLI search at {size}: median {speed.cold_s(Path(home), questions):.2f} s")


if __name__ == "__main__":
    main()
