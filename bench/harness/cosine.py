"""The other baseline: the user's own turns, nearest by cosine."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hitherto.language.models.embedder import Recipe
from hitherto.language.models.encoders import ROLE, LocalEncoder
from hitherto.language.models.hub import Finder

from .interface import Hit, Turn, Want, line, said_by


def open_encoder(work: Path) -> LocalEncoder:
    return LocalEncoder(Finder(Recipe().source, ROLE, work).find(), is_english=True)


class Cosine:
    def __init__(self, work: Path) -> None:
        self._encoder = open_encoder(work)
        self._held = defaultdict[str, list[tuple[Hit, np.ndarray]]](list)

    def describe(self) -> dict[str, Any]:
        adjustments = [
            "An exact scan of vectors from the ONNX file that Hitherto uses, with no threshold.",
            "It keeps only the user's turns (in LoCoMo, both people's), and embeds their text "
            "without the speaker. `as_of` keeps the turns said by then.",
        ]
        return {"version": "", "adjustments": adjustments, "packages": {}}

    def add(self, namespace: str, turns: Sequence[Turn]) -> Counter[str]:
        own = [turn for turn in turns if turn.get("role", "user") == "user"]
        vectors = self._encoder.encode([turn["text"] for turn in own], False)
        for turn, vector in zip(own, vectors, strict=True):
            hit = Hit(line(turn), turn["at"], turn["id"])
            self._held[namespace].append((hit, vector / np.linalg.norm(vector)))
        return Counter(turn["session"] for turn in own)

    def search(
        self, namespace: str, query: str, top_k: int, want: Want, as_of: str | None = None
    ) -> list[Hit]:
        (asked,) = self._encoder.encode([query], True)
        held = sorted(said_by(self._held[namespace], as_of), key=lambda pair: -pair[1] @ asked)
        return [hit for hit, _ in held[:top_k]]

    def count(self, namespace: str, as_of: str | None) -> int:
        return len(said_by(self._held[namespace], as_of))

    def close(self) -> None:
        self._encoder.close()
