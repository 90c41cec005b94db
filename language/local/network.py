"""Runs the networks, which have three uses: finding the assertions in a passage, choosing the
known claims that it may bear on, and judging how it does."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..models.transformer import Floats, open_session
from .findings import Found, found_in
from .inputs import Memo, Tokens, Vocabulary, clues, paired
from .passages import Passage

FOLDER = Path(__file__).with_name("weights")
ENCODER, JUDGE, KEYS, VOCABULARY = "encoder.onnx", "judge.onnx", "keys.npy", "tokenizer.json"


class Tagged(NamedTuple):
    found: list[Found]
    tokens: Tokens
    places: list[int]
    """The token that stands for the whole passage, and one for each value. The next two have a row
    for each of these."""
    queries: Floats
    rows: list[Floats]
    outline: list[Floats]


class Prepared:
    """A known claim. It is encoded only if it is ever chosen."""

    def __init__(self, memo: Memo, key: Floats, network: "Network") -> None:
        self.memo, self.key, self._network = memo, key, network

    @cached_property
    def outline(self) -> list[Floats]:
        return [each.copy() for each in self._network.encode(self.memo.tokens)[-3:]]


class Network:
    """Thread-safe."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder / VOCABULARY)
        self._encoder, self._judge = open_session(folder / ENCODER), open_session(folder / JUDGE)
        self._pair: list[str] = [each.name for each in self._judge.get_inputs()]
        self._keys = np.load(folder / KEYS, mmap_mode="r")

    def encode(self, tokens: Tokens) -> list[Any]:
        given = {"ids": np.array([tokens.ids]), "marks": np.array([tokens.marks])}
        return [output[0] for output in self._encoder.run(None, given)]

    def tag(self, passage: Passage) -> Tagged:
        tokens = self.vocabulary.tokens(passage)
        _, inside, classes, pointers, queries, gists, *outline = self.encode(tokens)
        # One more place, the last, stands for "no word".
        words, targets = tokens.words, [*tokens.words, 0]
        found = found_in(passage, inside[words], classes[words], pointers[words][..., targets])
        rows = [0, *(words[each.word] for each in found)]
        values = [classes[rows], pointers[rows], gists[rows]]
        return Tagged(found, tokens, rows, queries[rows], values, outline)

    def prepare(self, memo: Memo) -> Prepared:
        rows = self._keys[memo.tokens.ids]
        return Prepared(memo, rows.sum(axis=0, dtype=np.float32) / len(rows) ** 0.5, self)

    def nearness(
        self, passage: Passage, tagged: Tagged, known: Sequence[tuple[Prepared, bool]]
    ) -> Floats:
        """For each claim, the log of the odds that it is worth judging."""
        keys = np.array([each.key for each, _ in known])
        features = np.column_stack([keys, _clues(passage, known), np.ones(len(known))])
        return (features @ tagged.queries.T).max(axis=1)

    def judge(
        self, passage: Passage, tagged: Tagged, known: Sequence[tuple[Prepared, bool]]
    ) -> Floats:
        """For the whole passage and then for each value, the scores of its links to each claim."""
        outlines = [_stacked(parts) for parts in zip(*(a.outline for a, _ in known), strict=True)]
        names = np.array([each.memo.name for each, _ in known])
        given = *tagged.rows, *tagged.outline, *outlines, _clues(passage, known), names
        pair = {name: each[None] for name, each in zip(self._pair, given, strict=True)}
        return self._judge.run(None, pair)[0][0]

    def check(self, tagged: Tagged, row: int, known: Prepared) -> Floats:
        """A second opinion on one link, from encoding the claim and the passage together."""
        return self.encode(paired(known.memo.tokens, tagged.tokens, tagged.places[row]))[0]


@cache
def network() -> Network:
    return Network(FOLDER)


def _clues(passage: Passage, known: Sequence[tuple[Prepared, bool]]) -> Floats:
    return np.array(clues(passage, ((a.memo, is_recent) for a, is_recent in known)), np.float32)


def _stacked(parts: Sequence[Floats]) -> Floats:
    """The shorter ones are filled up with zeros."""
    whole = np.zeros((len(parts), *max(each.shape for each in parts)), np.float32)
    for place, each in enumerate(parts):
        whole[place, : len(each)] = each
    return whole
