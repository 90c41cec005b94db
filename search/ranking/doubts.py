"""A doubted fact, and the turns that are found for it, rank under one newer statement. A doubt is
a guess, so it moves nothing else, and words that do not match never take the fact's place."""

from typing import Literal, NamedTuple

from ...runtime.batches import grouped
from ..index.columns import mask_of
from .shortlist import Shortlist

_FOUND_FOR = 0.5
"""The share of a turn's relevance that its best fact must have, for the turn to be found for it."""


class Result(NamedTuple):
    kind: Literal["fact", "episode"]
    row: int
    """In the index."""


def newer_first(
    shortlist: Shortlist, scores: dict[Result, float], with_episodes: bool, top_k: int
) -> list[tuple[Result, float]]:
    """`scores` are in order, the best first. What moves up takes the score of what it passes."""
    newer = _newer_statements(shortlist, scores, with_episodes)
    placed: dict[Result, float] = {}
    for result, score in scores.items():
        chain = [result]
        while (ahead := newer.get(chain[0])) in scores and ahead and ahead not in chain:
            chain.insert(0, ahead)
        placed |= {each: score for each in chain if each not in placed}

    # A reason with no word of the question takes a free place, or that of a lower result.
    best = list(placed)[:top_k]
    kept = {*(each for each in newer if each.kind == "fact"), *newer.values()}
    for older in [each for each in best if each in newer]:
        if newer[older] in placed or older not in best:
            continue
        place = best.index(older)
        if len(best) == top_k:
            if not (spare := [each for each in best[place + 1 :] if each not in kept]):
                continue
            best.remove(spare[-1])
        best.insert(place, newer[older])
        placed[newer[older]] = placed[older]
    return [(each, placed[each]) for each in best]


def _newer_statements(
    shortlist: Shortlist, scores: dict[Result, float], with_episodes: bool
) -> dict[Result, Result]:
    """For each result in doubt: the best fact of a doubting turn that is on the same matter, or
    else the best of those turns, or else the latest."""
    view, query, facts = shortlist.view, shortlist.query, shortlist.facts
    doubted, doubting = view.doubts(query.as_of)
    if not len(doubted):
        return {}
    found_for = {Result("fact", row): row for kind, row in scores if kind == "fact"}
    found_for |= {turn: fact for turn, fact in _turns_facts(shortlist) if turn in scores}
    wanted = mask_of(list(found_for.values()), len(view.facts))[doubted]
    pairs = zip(doubted[wanted].tolist(), doubting[wanted].tolist(), strict=True)
    doubts = grouped(pairs, lambda pair: pair[0])
    sources = view.sources_of_episodes(mask_of(doubting[wanted], len(view.episodes)))
    stated = view.source_episodes[sources].tolist(), view.source_facts[sources].tolist()
    told = grouped(zip(*stated, strict=True), lambda pair: pair[0])
    # Two facts are on the same matter if they share a word of the question that is not a name.
    words = facts.terms.keys() - {term for name in query.names for term in name.terms}
    matters = [set(facts.rows[facts.terms[word].rows].tolist()) for word in words]

    newer: dict[Result, Result] = {}
    for result, fact in found_for.items():
        rows = [row for _, row in reversed(doubts[fact])]
        related = [
            Result("fact", other)
            for row in rows
            for _, other in told[row]
            if any(fact in matter and other in matter for matter in matters)
        ]
        turns = [Result("episode", row) for row in rows if shortlist.offered.episodes[row]]
        if choices := [each for each in related if each in scores] or turns * with_episodes:
            newer[result] = max(choices, key=lambda each: scores.get(each, 0))
    return newer


def _turns_facts(shortlist: Shortlist) -> list[tuple[Result, int]]:
    """The turns that are found for a fact, each with the row of that fact. The best comes last."""
    facts, episodes = shortlist.source_facts, shortlist.source_episodes
    relevance = shortlist.facts.relevance[facts]
    order = relevance.argsort(kind="stable")
    order = order[(relevance > _FOUND_FOR * shortlist.episodes.relevance[episodes])[order]]
    rows = shortlist.episodes.rows[episodes[order]], shortlist.facts.rows[facts[order]]
    pairs = zip(rows[0].tolist(), rows[1].tolist(), strict=True)
    return [(Result("episode", turn), fact) for turn, fact in pairs]
