"""Evidence recall@10 on LongMemEval's evidence turns, which no fit saw.
Every second question is asked of one namespace that holds all their turns.

python bench/unseen.py FILE.jsonl
"""

import argparse
import tempfile
from pathlib import Path

import recall
from conversations import Conversation, Probe
from extraction import as_conversation, read_lines

from hitherto import Memory


def pooled(path: Path) -> Conversation:
    turns, probes = [], []
    for question in read_lines(path)[::2]:
        name, own, _ = as_conversation(question)
        own = [turn | {"id": f"{name}-{n}", "claims": []} for n, turn in enumerate(own)]
        turns += own
        evidence = frozenset(turn["id"] for turn in own)
        probes += [Probe(question["question"], "", evidence)] if evidence else []
    return Conversation("unseen", turns, probes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="JSON Lines with `evidence_sessions`")
    try:
        pool = pooled(parser.parse_args().path)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read the data set: {type(error).__name__}: {error}")
    print(f"{len(pool.turns)} turns")
    for embeddings in ("local", "none"):
        with tempfile.TemporaryDirectory() as home, Memory(home, embeddings=embeddings) as memory:
            recall.ingest(memory, [pool])
            recall.report(f"embeddings {embeddings}", recall.score(memory, [pool]))


if __name__ == "__main__":
    main()
