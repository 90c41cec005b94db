"""Fits the weights of `language/discourse/acts.py`, in about a minute on one core.

    python bench/fit_acts.py [--check] [MEMORA_FILE ...]

It learns from the model-written sentences in `sentences/`, and from the user's turns of the given
Memora files. `--check` leaves out a fifth of the sentences and the last file, scores the model on
them, and saves nothing.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from hitherto.language.discourse import acts
from hitherto.language.english.sentences import sentences_of

LABELS = acts.Acts._fields
NEWS = ("lasting", "event", "change", "task", "done")
IDLE = ("passing", "chatter", "request")
STEPS, RATE, DECAY, DROPPED = 200, 0.25, 2e-6, 0.2
MEMORA_WEIGHT = 0.15
"""Its turns are many and alike, and would drown the others."""


def written():
    for path in sorted((Path(__file__).parent / "sentences").glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            label, sentence = line.split("\t")
            yield sentence, (label,)


def labels_of(session):
    """What the telling sentence of a Memora session may be doing."""
    category, operation = session["operation_details"].get("category"), session["operation"]
    if category == "todo_list":
        return ("task",) if operation == "add" else ("done",)
    if operation != "add":
        return ("change",)
    return ("lasting",) if session["session_type"] != "activity" else ("lasting", "event")


def memora(path):
    """Memora labels turns. Of a turn that shares a memory, the longest sentence is taken."""
    for session in json.loads(Path(path).read_bytes())["sessions"]:
        labels = session["operation"] and labels_of(session)
        is_draft = session["session_type"] == "activity" and (
            "category" not in session["operation_details"]
        )
        for turn in session["conversation"]:
            text = turn["message"]
            sentences = [text[start:end] for start, end in sentences_of(text)]
            if turn["speaker"] == "ai_agent" or not sentences:
                continue
            if not turn["share_memory"]:
                yield from ((sentence, IDLE) for sentence in sentences)
            elif labels:
                yield max(sentences, key=len), labels
                # Later turns of a session only enlarge on the first.
                labels = labels if is_draft else None


def fit(examples):
    """Softmax regression by Adam. An example names every label that it may have."""
    rows = [acts.features(sentence) for sentence, _, _ in examples]
    sizes = np.array([len(each) for each in rows])
    used, columns = np.unique(np.concatenate(rows), return_inverse=True)
    owners, starts = np.repeat(np.arange(len(rows)), sizes), np.cumsum(sizes) - sizes
    allowed = np.array([[label in labels for label in LABELS] for _, labels, _ in examples])
    shares = np.array([share for _, _, share in examples])[:, None]
    weights, mean, square = np.zeros((3, len(used), len(LABELS)), np.float32)
    chance = np.random.default_rng(0)
    for step in range(1, STEPS + 1):
        kept = (chance.random(len(owners)) > DROPPED) / (1 - DROPPED) / np.sqrt(sizes)[owners]
        kept = kept.astype(np.float32)
        logits = np.add.reduceat(weights[columns] * kept[:, None], starts)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) + 1e-12
        right = odds * allowed
        errors = odds / odds.sum(axis=1, keepdims=True) - right / right.sum(axis=1, keepdims=True)
        errors *= shares / shares.sum()
        slope = np.stack([np.bincount(columns, each[owners] * kept) for each in errors.T], axis=1)
        slope += DECAY * weights
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        pace = RATE * (1 - step / STEPS) * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        weights -= pace * mean / (np.sqrt(square) + 1e-7)
    table = np.zeros((acts.BUCKETS, len(LABELS)), np.int8)
    table[used] = np.rint(weights * acts.SCALE).clip(-127, 127)
    return table


def report(name, examples):
    read = [(acts.acts_of(sentence), labels) for sentence, labels in examples]
    right = np.mean([LABELS[np.argmax(found)] in labels for found, labels in read])
    news = np.array([found.news for found, _ in read])
    is_news = np.array([labels[0] in NEWS for _, labels in read])
    print(f"{name}: {len(read)} sentences, {right:.1%} given the right act")
    for least in (0.1, 0.2, 0.3, 0.5):
        kept, let_in = np.mean(news[is_news] >= least), np.mean(news[~is_news] >= least)
        print(f"  from {least}: {kept:.1%} of the news is kept, and {let_in:.1%} of the rest")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("memora", nargs="*")
    parser.add_argument("--check", action="store_true")
    given = parser.parse_args()
    own, chats, unseen = list(written()), given.memora, {}
    if given.check:
        unseen = {"Written": own[::5]} | {path: list(memora(path)) for path in chats[-1:]}
        own, chats = [each for place, each in enumerate(own) if place % 5], chats[:-1]
    said = dict.fromkeys(example for path in chats for example in memora(path))
    table = fit([(*each, 1) for each in own] + [(*each, MEMORA_WEIGHT) for each in said])
    if not given.check:
        np.save(acts.WEIGHTS, table)
    acts._weights = lambda: table
    for name, examples in unseen.items():
        report(name, examples)


if __name__ == "__main__":
    main()
