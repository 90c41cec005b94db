"""Fits the chance that a prompt needs a turn, and writes it to `search/prompts/weights.py`.

    python bench/fit_needs.py HOME MEMORA_FILE ...

It learns from the lives in `lives/tuning.jsonl` and from Memora's questions, with vectors and
without. HOME keeps what was ingested, for the next run.
"""

import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import speed
from harness import checks

from hitherto import Memory
from hitherto.search.prompts import usefulness
from hitherto.search.prompts import weights as need_weights

PENALTY = 0.1
MAY_COUNT_AGAINST = ("bias", "best_match", "lacks_name", "later", "later_lasting")
"""More of any other feature never lowers a turn's chance."""
MEMORA_SHARE = 0.3
MIXED, LIKE_FACTS = 5, 1_000


def life_questions(case, labels):
    """A turn is needed if it holds the answer, the value before it or the news of its end."""
    for label in labels:
        words = [
            word.casefold() for key in ("now", "old", "evidence") for word in label.get(key, ())
        ]
        holding = {t["id"] for t in case.turns if any(w in t["text"].casefold() for w in words)}
        if holding:
            yield label["query"], None, holding


def memora_questions(case):
    for question in case.questions:
        if cited := {turn for check in question.checks for turn in check.cites}:
            yield question.text, question.as_of, cited


def like_facts():
    made = list(speed.generate(LIKE_FACTS))
    turns = [episode | {"id": f"t{number}"} for number, (episode, _) in enumerate(made)]
    asked = [(question, None, {f"t{number}"}) for number, (_, question) in enumerate(made)]
    return checks.Case("like-facts", "facts", turns, []), asked[::23]


def examples(memory, case, questions):
    """For each question, the features of the user's turns and whether each is needed."""
    memory, describe, seen = memory.in_namespace(case.name), usefulness.describe, []
    for start in range(memory.stats().episodes, len(case.turns), 500):
        memory.ingest_batch(case.turns[start : start + 500])

    def record(shortlist, *rest):
        features, turns = describe(shortlist, *rest), shortlist.episodes
        places = np.flatnonzero(shortlist.ranked & (turns["by_user"] > 0))
        table = {name: np.resize(values, len(turns))[places] for name, values in features.items()}
        table["quiet"] = np.full(len(places), usefulness.quietness(shortlist.view))
        seen.append((table, [turns.id_of(place) for place in places]))
        return features

    with mock.patch.multiple(usefulness, describe=record, WEIGHTS={}):
        for text, as_of, needed in questions:
            cited = memory.context(text, as_of=as_of).memories
            if any(each.kind == "computed" for each in cited):
                seen.clear()
            while seen:
                table, ids = seen.pop()
                yield table, np.array([id in needed for id in ids])


def fit(features, needed, shares):
    """Logistic regression by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-features @ weights))
        slope = features.T @ (shares * (chances - needed)) + PENALTY * weights
        curve = (features.T * shares * chances * (1 - chances)) @ features
        weights -= np.linalg.solve(curve + PENALTY * np.eye(len(weights)), slope)
    return weights


def main(home, *memora):
    path = checks.OWN_LIVES[0]
    labels = [json.loads(line)["checks"] for line in path.read_bytes().splitlines()]
    lives = zip(checks.read("lives", path), labels, strict=True)
    cases = [(case, [*life_questions(case, asked)]) for case, asked in lives]
    chats = (case for each in memora for case in checks.read("Memora", Path(each)))
    cases += [(case, [*memora_questions(case)]) for case in chats]
    # A life among a week of other talk, and a store of many like facts, are busy in other ways.
    for (life, asked), (chat, _) in zip(cases[:MIXED], cases[len(labels) :], strict=False):
        talk = [
            turn | {"id": f"c{turn['id']}", "session": f"c{turn['session']}"} for turn in chat.turns
        ]
        cases.append((life._replace(name=f"{life.name}-mixed", turns=talk + life.turns), asked))
    cases.append(like_facts())
    found = []
    for embeddings, share in (("local", 1), ("none", 0.3)):
        with Memory(home, embeddings=embeddings, extractor="local") as memory:
            for case, questions in cases:
                weight = share * (MEMORA_SHARE if case.group.startswith("Memora") else 1)
                found += [(*each, weight) for each in examples(memory, case, questions)]
    write(found)


def write(found):
    """A feature has a weight for a memory of few turns, and one for a memory of many."""
    names = [name for name in found[0][0] if name != "quiet"]
    features = np.concatenate([np.stack([t[name] for name in names], axis=1) for t, _, _ in found])
    quiet = np.concatenate([table["quiet"] for table, _, _ in found])[:, None]
    features = np.hstack((features * quiet, features * (1 - quiet)))
    needed = np.concatenate([needed for _, needed, _ in found])
    shares = np.concatenate([np.full(len(needed), share) for _, needed, share in found])
    is_free = np.tile([name in MAY_COUNT_AGAINST for name in names], 2)
    is_used = np.ones(len(is_free), bool)
    while ((weights := fit(features * is_used, needed, shares)) * ~is_free).min() < -1e-6:
        is_used[(weights * ~is_free).argmin()] = False
    pairs = zip(names, *weights.reshape(2, -1), strict=True)
    rows = "".join(f'    "{name}": ({few:.2f}, {busy:.2f}),\n' for name, few, busy in pairs)
    Path(need_weights.__file__).write_text(
        f'"""{need_weights.__doc__}"""\n\nWEIGHTS = {{\n{rows}}}\n'
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
