"""A doubted fact, and the turns that state it, rank under what may have replaced it."""

from typing import Literal, NamedTuple

from ...runtime.batches import grouped
from ..index.columns import mask_of
from ..index.view import View
from .shortlist import Shortlist

_DOUBTED = 0.9


class Result(NamedTuple):
    kind: Literal["fact", "episode"]
    row: int
    """In the index."""


def put_newer_first(shortlist: Shortlist, scores: dict[Result, float], with_episodes: bool) -> None:
    """The newer statement takes the doubted one's score. The latest episode to doubt a fact is
    added to the results if none is among them, as it may have no word of the question."""
    view = shortlist.view
    facts, episodes = view.doubts(shortlist.query.as_of)
    if not len(facts):
        return
    stated = _facts_of(view, [row for kind, row in scores if kind == "episode"])
    found = [row for kind, row in scores if kind == "fact"]
    wanted = mask_of([*found, *(fact for fact, _ in stated)], len(view.facts))[facts]
    doubts = list(zip(facts[wanted].tolist(), episodes[wanted].tolist(), strict=True))
    newer_facts = grouped(_facts_of(view, [episode for _, episode in doubts]), lambda pair: pair[1])
    # A turn that is found for a fact which is sure keeps its place.
    undoubted = set(found).difference(fact for fact, _ in doubts)
    sure = {episode for fact, episode in stated if fact in undoubted}
    stating = grouped((pair for pair in stated if pair[1] not in sure), lambda pair: pair[0])

    for fact, own in grouped(doubts, lambda pair: pair[0]).items():
        older = [Result("fact", fact), *(Result("episode", row) for _, row in stating[fact])]
        if not (older := [each for each in older if each in scores]):
            continue
        doubting = [Result("episode", row) for _, row in own if shortlist.offered.episodes[row]]
        newer = [each for each in doubting if each in scores] or doubting[-1:] * with_episodes
        told = (Result("fact", each) for _, row in own for each, _ in newer_facts[row])
        newer += sorted((each for each in told if each in scores), key=scores.__getitem__)[-1:]
        best = max(map(scores.__getitem__, older))
        scores |= {each: max(scores.get(each, 0), best) for each in newer}
        scores |= {each: min(scores[each], _DOUBTED * best) for each in older}


def _facts_of(view: View, episodes: list[int]) -> list[tuple[int, int]]:
    """Each fact that the episodes state, with its episode."""
    sources = view.sources_of_episodes(mask_of(episodes, len(view.episodes)))
    facts, stating = view.source_facts[sources], view.source_episodes[sources]
    return list(zip(facts.tolist(), stating.tolist(), strict=True))
