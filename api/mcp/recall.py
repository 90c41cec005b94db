"""The tool `recall`: the prompt's text, then what an agent needs to act on it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TypedDict

from ...memory.facade import Memory
from ...memory.recall.prompt.tokens import estimate_tokens
from ...results import Context, Fact, Recalled
from .arguments import RecallArguments
from .replies import line, recalled, said, value

_MAX_SOURCES = 10
_MAX_SLOTS = 5
_LEAST_TOKENS = 100
"""What `context` takes at least."""


class _Clocks(TypedDict):
    as_of: datetime
    known_at: int


def recall(memory: Memory, given: RecallArguments) -> str:
    found = memory.context(**given.model_dump(exclude={"ids", "history"}))
    clocks = _Clocks(as_of=found.as_of, known_at=found.position)
    past = _within(_timelines(memory, given, clocks), given.max_tokens // 2)
    has_doubts = bool(found.memories and memory.facts(doubted=True, limit=1, **clocks).facts)
    cited = _cited(memory, found, clocks) if given.ids or has_doubts else []
    more = [*_doubts(cited), *past]
    if more and (room := given.max_tokens - estimate_tokens(recalled(more))) < found.tokens:
        room = max(room, _LEAST_TOKENS)
        found = memory.context(given.query, entity=given.entity, max_tokens=room, **clocks)
        cited = _cited(memory, found, clocks) if cited else []
        more = [*_doubts(cited), *past]
    more += _ids(found, cited) if given.ids else ()
    empty = "Nothing fits in max_tokens." if found.truncated else "Nothing is remembered of this."
    parts = [found.text, line(notices=found.notices) * bool(found.notices)]
    parts += [recalled(more)] * bool(more)
    return "\n".join(filter(None, parts if found.text or more else [empty, *parts]))


def _cited(memory: Memory, found: Context, clocks: _Clocks) -> list[list[Fact]]:
    """The facts behind each line."""

    def behind(cited: Recalled) -> list[Fact]:
        if cited.kind == "episode":
            return memory.episode(cited.id, **clocks).facts
        return [memory.why(cited.id, **clocks).fact] if cited.kind == "fact" else []

    return list(map(behind, found.memories))


def _ids(found: Context, cited: list[list[Fact]]) -> Iterator[str]:
    for number, (each, facts) in enumerate(zip(found.memories, cited, strict=True), 1):
        named = [
            {"id": fact.id}
            | ({} if each.kind == "fact" else {"text": fact.text})
            | ({} if fact.status == "current" else {"status": fact.status})
            for fact in facts
        ]
        yield line(line=number, episodes=each.sources[:_MAX_SOURCES], facts=named)


def _doubts(cited: list[list[Fact]]) -> Iterator[str]:
    """The prompt gives the reasons, and `settle` needs the ids."""
    doubted = {f.id: (n, f) for n, facts in enumerate(cited, 1) for f in facts if f.doubted_by}
    return (line(line=n, doubted=fact.id, attribute=fact.attribute) for n, fact in doubted.values())


def _timelines(memory: Memory, given: RecallArguments, clocks: _Clocks) -> Iterator[str]:
    """The slots that match and have a past, best first, each with its values oldest first."""
    if not given.history:
        return
    hits = memory.search(given.query, all=True, kinds=["fact"], entity=given.entity, **clocks)
    ranks = {hit.id: rank for rank, hit in enumerate(hits.results)}
    slots = memory.timeline(list(ranks), **clocks).slots if ranks else []
    changed = [s for s in slots if any(f.status in ("superseded", "ended") for f in s.facts)]
    changed.sort(key=lambda slot: min(ranks.get(fact.id, len(ranks)) for fact in slot.facts))
    for slot in changed[:_MAX_SLOTS]:
        facts = [f for f in slot.facts if given.as_of is None or f.status != "scheduled"]
        # What ended the last value may stand under another name, or in no fact.
        ended = facts[-1].status == "ended" and memory.why(facts[-1].id, **clocks).ended_by
        yield line(
            subject=slot.subject,
            attribute=slot.attribute,
            history=[value(fact) for fact in facts],
            ended_by=ended and said(ended.episode, ended.words),
            truncated=slot.truncated,
        )


def _within(lines: Iterable[str], tokens: int) -> list[str]:
    kept: list[str] = []
    for each in lines:
        if (tokens := tokens - estimate_tokens(each)) < 0:
            return [*kept, line(notices=["More history did not fit in max_tokens."])]
        kept.append(each)
    return kept
