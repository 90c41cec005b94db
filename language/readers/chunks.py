"""Blocks to passages that follow the structure, and stay the same when text elsewhere changes."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .blocks import Block
from .characters import one_line

MAX_CHARS = 900
"""About what the embedding model reads."""
TRAIL = " › "

_ENOUGH_CHARS = 400
_NAME_CHARS = 120
_SPAN_S = 30
_BREAKS = (r"(?<=\n)", r"""(?<=[.!?]\s)|(?<=[.!?]["')”’]\s)|(?<=[。！？])""", r"(?<=\s)")


class TextChunk(NamedTuple):
    headings: tuple[str, ...]
    body: Block
    """The joined text, with the place of its first block."""

    def text(self, title: str | None) -> str:
        """The title and the headings make the first line, so that search finds them too."""
        names = [trail_name(title or ""), *self.headings]
        if names[1:2] == names[:1]:
            del names[1]
        return f"{TRAIL.join(names)}\n{self.body.text}".lstrip("\n")


def trail_name(text: str) -> str:
    name = one_line(text).replace(TRAIL.strip(), ">")
    return name if len(name) <= _NAME_CHARS else f"{name[: _NAME_CHARS - 1]}…"


def chunks(blocks: Iterable[Block]) -> Iterator[TextChunk]:
    held: list[Block] = []
    size = 0
    path: tuple[str, ...] = ()
    for headings, block in _under_headings(blocks):
        for piece in _pieces(block.text):
            part = block._replace(text=piece)
            if held and (
                headings != path or size + len(piece) > MAX_CHARS or _apart(held[0], part)
            ):
                yield _joined(path, held)
                held, size = [], 0
            held.append(part)
            path, size = headings, size + len(piece) + 1
            # Cuts that depend on the text itself fall in the same places after an insertion.
            if size >= _ENOUGH_CHARS and zlib.crc32(piece.strip().encode()) % 3 == 0:
                yield _joined(path, held)
                held, size = [], 0
    if held:
        yield _joined(path, held)


def _under_headings(blocks: Iterable[Block]) -> Iterator[tuple[tuple[str, ...], Block]]:
    """A heading with nothing under it, or too long for the trail, is text as well."""
    levels: list[int] = []
    path: tuple[str, ...] = ()
    bare: Block | None = None
    for block in blocks:
        if block.level is None:
            bare = None
            yield path, block
            continue
        if bare and block.level <= levels[-1]:
            yield path[:-1], bare
        depth = sum(level < block.level for level in levels)
        levels, path = [*levels[:depth], block.level], (*path[:depth], trail_name(block.text))
        bare = block._replace(level=None)
        if len(block.text) > _NAME_CHARS:
            yield path[:-1], bare
            bare = None
    if bare:
        yield path[:-1], bare


def _pieces(text: str) -> list[str]:
    """A long block falls into sentences. Each piece ends with what joins it to the next."""
    return _split(f"{text}\n", 0)


def _split(text: str, depth: int) -> list[str]:
    if len(text) <= MAX_CHARS:
        return [text]
    if depth == len(_BREAKS):
        return [text[start : start + MAX_CHARS] for start in range(0, len(text), MAX_CHARS)]
    parts = filter(None, re.split(_BREAKS[depth], text))
    return [piece for part in parts for piece in _split(part, depth + 1)]


def _apart(first: Block, block: Block) -> bool:
    if (first.page, first.prose, first.at, first.speaker) != (
        block.page,
        block.prose,
        block.at,
        block.speaker,
    ):
        return True
    return (block.second or 0) - (first.second or 0) > _SPAN_S


def _joined(path: tuple[str, ...], blocks: list[Block]) -> TextChunk:
    return TextChunk(
        path, blocks[0]._replace(text="".join(block.text for block in blocks).rstrip())
    )
