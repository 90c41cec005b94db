"""What a user's sentence does: tell something lasting, report a change, chat, ask, and so on.

A linear model over hashed words, fitted by `bench/fit_acts.py`. It needs no embedder, so a text
is read in the same way under every setting.
"""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

if TYPE_CHECKING:  # The command line starts without numpy.
    import numpy as np
    from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_suffix(".npy")
BUCKETS = 1 << 16
SCALE = 16
"""A stored weight is this many times its value."""

_MAX_WORDS = 120
_WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,:]\d+)*|[^\W\d_\u3040-\u9fff]+|[^\w\s]")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")


class Acts(NamedTuple):
    """Probabilities, which sum to 1."""

    lasting: float = 0
    event: float = 0
    change: float = 0
    """Something earlier is replaced, corrected, cancelled or given up."""
    task: float = 0
    done: float = 0
    """A task is finished or dropped."""
    passing: float = 0
    """A state that is over within hours."""
    chatter: float = 0
    request: float = 0
    borrowed: float = 0
    """It brings in a text or a story that is not the speaker's own life."""

    @property
    def news(self) -> float:
        """That it is worth remembering."""
        return self.lasting + self.event + self.change + self.task + self.done


def acts_of(sentence: str) -> Acts:
    import numpy as np

    rows = features(sentence)
    logits = _weights().take(rows, 0).sum(axis=0) / (SCALE * len(rows) ** 0.5)
    odds = np.exp(logits - logits.max())
    return Acts(*(odds / odds.sum()).tolist())


def features(sentence: str) -> list[int]:
    """The rows of the weights that a sentence adds up."""
    written = _WORD.findall(_APOSTROPHE.sub("", sentence))[:_MAX_WORDS]
    words = ["0" if word[0].isdigit() else word.lower() for word in written]
    shapes = [
        "A" if place and len(word) > 1 and word.istitle() else folded
        for place, (word, folded) in enumerate(zip(written, words, strict=True))
    ]
    found = {"", f"#{len(words).bit_length()}", *words, *shapes}
    found.update(f"{a} {b}" for a, b in pairwise(["^", *shapes, "$"]))
    for word in words:
        if len(word) > 4:
            found.update((f"{word[:4]}-", f"-{word[-3:]}"))
    return sorted(crc32(each.encode(errors="replace")) % BUCKETS for each in found)


@cache
def _weights() -> "NDArray[np.int8]":
    import numpy as np

    return np.load(WEIGHTS)
