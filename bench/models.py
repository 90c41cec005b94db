"""Ingest rate and evidence recall@10 on LoCoMo, with the models that HITHERTO_ variables name.

python bench/models.py LOCOMO.json [--conversations N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import recall
from conversations import read_locomo

from hitherto import Memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--conversations", type=int, default=1, help="how many, from the first")
    arguments = parser.parse_args()
    try:
        conversations = read_locomo(arguments.locomo)[: max(arguments.conversations, 1)]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read the data set: {type(error).__name__}: {error}")
    with tempfile.TemporaryDirectory() as home, Memory(Path(home)) as memory:
        memory.init()
        started = time.perf_counter()
        recall.ingest(memory, conversations)
        turns = sum(len(each.turns) for each in conversations)
        print(f"Ingest: {turns / (time.perf_counter() - started):.0f} turns a second")
        recall.report("LoCoMo evidence recall@10", recall.score(memory, conversations))


if __name__ == "__main__":
    main()
