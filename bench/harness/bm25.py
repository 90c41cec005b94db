"""The baseline: Okapi BM25 over the turns."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from .interface import Hit, Turn, Want, line, said_by

_K1, _B = 1.5, 0.75


class Bm25:
    def __init__(self) -> None:
        self._held = defaultdict[str, list[tuple[Hit, Counter[str]]]](list)

    def describe(self) -> dict[str, Any]:
        adjustments = [
            f"Okapi BM25 (k1 {_K1}, b {_B}) on lower-cased words, with no stems or stop words.",
            "Each turn is one memory, led by its speaker. `as_of` keeps the turns said by then.",
        ]
        return {"version": "", "adjustments": adjustments, "packages": {}}

    def add(self, namespace: str, turns: Sequence[Turn]) -> Counter[str]:
        for turn in turns:
            hit = Hit(line(turn), turn["at"], turn["id"])
            self._held[namespace].append((hit, Counter(_words(hit.text))))
        return Counter(turn["session"] for turn in turns)

    def search(
        self, namespace: str, query: str, top_k: int, want: Want, as_of: str | None = None
    ) -> list[Hit]:
        held, totals = said_by(self._held[namespace], as_of), Counter[Hit]()
        mean_length = fmean(words.total() for _, words in held) if held else 0
        for word in _words(query):
            holding = [(hit, words) for hit, words in held if word in words]
            rarity = math.log(1 + (len(held) - len(holding) + 0.5) / (len(holding) + 0.5))
            for hit, words in holding:
                damping = _K1 * (1 - _B + _B * words.total() / mean_length)
                totals[hit] += rarity * words[word] * (_K1 + 1) / (words[word] + damping)
        return [hit for hit, _ in totals.most_common(top_k)]

    def count(self, namespace: str, as_of: str | None) -> int:
        return len(said_by(self._held[namespace], as_of))

    def close(self) -> None:
        self._held.clear()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
