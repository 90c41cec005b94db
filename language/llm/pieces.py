"""Cutting turns into pieces that fit a call."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..extraction import Turn

_MIN_HALVED_CHARS = 200
_BREAKS = [re.compile(mark) for mark in (r"\n\s*\n", r"[.!?]\s|[。！？\n]", r"\s")]


@dataclass(frozen=True, slots=True)
class Piece:
    turn: Turn
    start: int
    end: int

    @classmethod
    def whole(cls, turn: Turn) -> "Piece":
        return cls(turn, 0, len(turn.utterance.text))

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def text(self) -> str:
        return self.turn.utterance.text[self.start : self.end]

    @property
    def speaker(self) -> str:
        said = self.turn.utterance
        return (said.speaker or "").strip() or ("Assistant" if said.role == "assistant" else "User")


def calls(turns: Iterable[Turn], max_turns: int, max_chars: int) -> list[list[Piece]]:
    packed: list[list[Piece]] = []
    room = 0
    for turn in turns:
        for piece in _cut(Piece.whole(turn), max_chars):
            if not packed or piece.size > room or len(packed[-1]) == max_turns:
                packed.append([])
                room = max_chars
            packed[-1].append(piece)
            room -= piece.size
    return packed


def halves(call: Sequence[Piece]) -> list[list[Piece]]:
    """By turns, then by text. Empty when it is too small to split."""
    if len(call) > 1:
        return [list(call[: len(call) // 2]), list(call[len(call) // 2 :])]
    (piece,) = call
    if piece.size < _MIN_HALVED_CHARS:
        return []
    middle = _break_before(piece, piece.size * 2 // 3)
    return [[replace(piece, end=middle)], [replace(piece, start=middle)]]


def tail(pieces: Sequence[Piece], max_chars: int) -> list[Piece]:
    """The last `max_chars` characters of them."""
    kept: list[Piece] = []
    for piece in reversed(pieces):
        if max_chars <= 0:
            break
        kept.append(replace(piece, start=max(piece.start, piece.end - max_chars)))
        max_chars -= piece.size
    return kept[::-1]


def _cut(piece: Piece, max_chars: int) -> Iterator[Piece]:
    while piece.size > max_chars:
        end = _break_before(piece, max_chars)
        yield replace(piece, end=end)
        piece = replace(piece, start=end)
    yield piece


def _break_before(piece: Piece, limit: int) -> int:
    """The end of the last paragraph, else sentence, else word, in the limit's second half."""
    first, last = piece.start + limit // 2, piece.start + limit
    for mark in _BREAKS:
        if ends := [found.end() for found in mark.finditer(piece.turn.utterance.text, first, last)]:
            return ends[-1]
    return last
