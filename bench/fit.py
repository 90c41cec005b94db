"""Fits search/ranking/weights.py and networks.py, and scores them on conversations left out.

python bench/fit.py LOCOMO.json BEAM_FOLDER [--write] [--home FOLDER]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from unittest import mock

import listwise
import numpy as np
import recall
import training
from conversations import Conversation, read_beam, read_locomo

from hitherto import Memory
from hitherto.search.ranking import networks, shortlist, weights
from hitherto.search.ranking import scores as ranking

_FOLDS = 5
_PENALTY = 1.0
_RISING = ("keywords", "coverage", "meaning", "named", "first_named", "dated", "by_user")
"""How the inputs begin of which more must never count against a turn."""

Weights = dict[str, float]


class Example(NamedTuple):
    """One question, as the real search saw it."""

    seen: tuple
    """The pool, the query, and the evidence for facts and for episodes."""
    features: dict
    rows: np.ndarray
    """The turns that could be results."""
    share: np.ndarray
    """How much of the question's evidence each turn is."""


class Fitted(NamedTuple):
    weights: Weights
    network: str


def collect(memory: Memory, conversation: Conversation) -> list[Example]:
    examples = []
    compute = ranking.episode_features

    def record(pool, *arguments):
        features = compute(pool, *arguments)
        ids = [pool.episodes.id_of(place) for place in range(len(pool.episodes))]
        share = np.isin(ids, evidence) / len(evidence)
        rows = np.flatnonzero(pool.ranked & pool.offered.episodes)
        if share[rows].any():
            examples.append(Example((pool, *arguments), features, rows, share))
        return features

    with mock.patch.object(ranking, "episode_features", record):
        for probe in conversation.probes:
            evidence = list(probe.evidence)
            recall.top_turns(memory.in_namespace(conversation.name), probe.question)
    return examples


def fit(examples: Sequence[Example]) -> Fitted:
    # A question that is only a name has no vector, and so has fewer features.
    names = max((list(example.features) for example in examples), key=len)
    examples = [example for example in examples if len(example.features) == len(names)]
    matrices = [np.column_stack([each.features[name] for name in names]) for each in examples]
    pairs = list(zip(examples, matrices, strict=True))
    whole = [listwise.Example(matrix[e.rows], e.share[e.rows] > 0) for e, matrix in pairs]
    fitted = listwise.fit(whole, _PENALTY).round(2)
    linear = {name: weight for name, weight in zip(names, fitted.tolist(), strict=True) if weight}

    lists, inputs = [], {}
    for example, matrix in pairs:
        strength = matrix @ fitted
        rows = shortlist.shortlist(strength, example.rows)
        inputs = shortlist.describe(*example.seen, example.features, strength, rows)
        columns = np.column_stack(np.broadcast_arrays(*inputs.values()))
        lists.append(training.Shortlist(columns, example.share[rows]))
    rising = [name for name in inputs if name.startswith(_RISING)]
    return Fitted(linear, training.fit(lists, list(inputs), rising, linear))


def cross_validate(
    home: Path, embeddings: Literal["local", "none"], sets: dict[str, list[Conversation]]
) -> Fitted:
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
            with (
                mock.patch.object(weights, table, fitted.weights),
                mock.patch.object(networks, table, fitted.network),
            ):
                for label, group in left_out.items():
                    scores[label] += recall.score(memory, group)
        for label, held_out in scores.items():
            recall.report(f"{label}, {table}, left out", held_out, by_category=label == "LoCoMo")
        return fit([example for group in examples.values() for example in group])


def write(tables: dict[str, Fitted]) -> None:
    linear = ['"""The weights of an episode\'s features. Written by bench/fit.py."""']
    tabled = ['"""The networks that correct a shortlist. Written by bench/fit.py."""']
    tabled += ["", "# ruff: noqa: E501"]
    for name, fitted in tables.items():
        entries = (f'    "{feature}": {weight},' for feature, weight in fitted.weights.items())
        linear += ["", f"{name} = {{", *entries, "}"]
        tabled += ["", f'{name} = """', fitted.network, '"""']
    for module, lines in ((weights, linear), (networks, tabled)):
        Path(module.__file__).write_text("\n".join(lines) + "\n", encoding="utf-8")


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
