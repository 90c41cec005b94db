"""Fits search/ranking/weights.py, and scores it on conversations left out.

python bench/fit.py LOCOMO.json BEAM_FOLDER [--write] [--home FOLDER]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from unittest import mock

import listwise
import numpy as np
import recall
from conversations import Conversation, read_beam, read_locomo

from hitherto import Memory
from hitherto.search.ranking import scores as ranking
from hitherto.search.ranking import weights

_FOLDS = 5
_PENALTY = 1.0

Weights = dict[str, float]
Example = tuple[dict[str, np.ndarray], np.ndarray]
"""Of the turns that could be a question's results: their features, and which are its evidence."""


def collect(memory: Memory, conversation: Conversation) -> list[Example]:
    """Each question as the real search saw it."""
    examples = []
    compute = ranking.episode_features

    def record(shortlist):
        features = compute(shortlist)
        rows = np.flatnonzero(shortlist.ranked & shortlist.episodes.offered)
        is_evidence = np.isin([shortlist.episodes.id_of(row) for row in rows], list(probe.evidence))
        if is_evidence.any():
            examples.append(({name: each[rows] for name, each in features.items()}, is_evidence))
        return features

    with mock.patch.object(ranking, "episode_features", record):
        for probe in conversation.probes:
            recall.top_turns(memory.in_namespace(conversation.name), probe.question)
    return examples


def fit(examples: Sequence[Example]) -> Weights:
    # A question that is only a name has no vector, and so has fewer features.
    names = max((list(features) for features, _ in examples), key=len)
    whole = [
        listwise.Example(np.column_stack([features[name] for name in names]), is_evidence)
        for features, is_evidence in examples
        if len(features) == len(names)
    ]
    fitted = listwise.fit(whole, _PENALTY).round(2)
    return {name: weight for name, weight in zip(names, fitted.tolist(), strict=True) if weight}


def cross_validate(
    home: Path, embeddings: Literal["local", "none"], sets: dict[str, list[Conversation]]
) -> Weights:
    """Prints the recall of whole searches with numbers that never saw their conversation.
    Returns those fitted on everything."""
    table = "HYBRID" if embeddings == "local" else "KEYWORDS_ONLY"
    with Memory(home, embeddings=embeddings) as memory:
        for conversations in sets.values():
            recall.ingest(memory, conversations)
        examples = {c.name: collect(memory, c) for group in sets.values() for c in group}
        scores: dict[str, recall.Scores] = {label: [] for label in sets}
        for fold in range(_FOLDS):
            left_out = {label: group[fold::_FOLDS] for label, group in sets.items()}
            seen = examples.keys() - {c.name for group in left_out.values() for c in group}
            fitted = fit([example for name in sorted(seen) for example in examples[name]])
            with mock.patch.object(weights, table, fitted):
                for label, group in left_out.items():
                    scores[label] += recall.score(memory, group)
        for label, held_out in scores.items():
            recall.report(f"{label}, {table}, left out", held_out, by_category=label == "LoCoMo")
        return fit([example for group in examples.values() for example in group])


def write(tables: dict[str, Weights]) -> None:
    lines = [f'"""{weights.__doc__}"""']
    for name, fitted in tables.items():
        entries = (f'    "{feature}": {weight},' for feature, weight in fitted.items())
        lines += ["", f"{name} = {{", *entries, "}"]
    Path(weights.__file__).write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("beam", type=Path, help="a folder of BEAM's chats")
    parser.add_argument("--write", action="store_true", help="replace the numbers in the source")
    parser.add_argument("--home", type=Path, help="keeps the ingested turns for the next run")
    arguments = parser.parse_args()
    sets = {"LoCoMo": read_locomo(arguments.locomo), "BEAM": read_beam(arguments.beam)}
    with tempfile.TemporaryDirectory() as temporary:
        home = arguments.home or Path(temporary)
        tables = {
            "HYBRID": cross_validate(home, "local", sets),
            "KEYWORDS_ONLY": cross_validate(home, "none", sets),
        }
    for label, conversations in sets.items():
        recall.report(f"{label}, plain BM25", recall.score_bm25(conversations))
    if arguments.write:
        write(tables)


if __name__ == "__main__":
    main()
