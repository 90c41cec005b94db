"""Finds the turns that may bear on a count through the search index, and reads only those."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from typing import NamedTuple

import numpy as np

from ....graph.rows import ClaimRow, EpisodeRow, FactRow, SourceRow, StatusRow, is_derived
from ....graph.snapshot import Snapshot
from ....language.totals.kinds import FLIGHT, MONEY, TRIP, Kind, search_terms
from ....search.index.columns import Mask, mask_of
from ....search.index.corpus import Corpus
from ....search.index.tables import IdTable
from ....search.index.texts import TextCache
from ....search.index.view import View
from ....search.options import SearchFilter
from ....search.ranking.filters import offer
from ..inquiry import Inquiry
from .clauses import Backing, EventClause, clauses_of

_CORRECTED_WITHIN = 4
"""How many turns after a figure a correction may come without naming it."""


class Wanted(NamedTuple):
    kind: Kind
    since: int
    until: int
    """Later turns are read only if they may name an earlier date."""
    needs_figure: bool = False
    with_goals: bool = False
    """Goals are read from any time."""


def speakers_of(inquiry: Inquiry) -> tuple[list[str], int]:
    """The keys of the users who have a name, and the last one's offset from UTC in seconds."""

    def look(view: View) -> tuple[list[str], int]:
        episodes = view.index.episodes
        own = view.episodes & (episodes["by_user"] > 0)
        numbers = np.flatnonzero(np.bincount(episodes["speaker"][own] + 1)[1:])
        names = {view.index.names.key(number) for number in numbers.tolist()} - {"user"}
        last = np.flatnonzero(own & (episodes["at"] <= inquiry.as_of))[-1:]
        return sorted(names), int(
            (episodes["local_at"][last] - episodes["at"][last]).sum()
        ) // 10**6

    return inquiry.look_up(look)


def candidates(inquiry: Inquiry, wanted: Wanted) -> tuple[list[EventClause], TextCache]:
    """In the order in which they were said."""

    def look(view: View) -> tuple[dict[str, str], TextCache]:
        return _find(view, wanted, inquiry.labels), view.index.text_cache

    asked_in, memo = inquiry.look_up(look)
    snapshot = inquiry.snapshot
    episodes = snapshot.having(EpisodeRow, "id", {*asked_in, *filter(None, asked_in.values())})
    texts = {row.id: row.text for row in episodes}
    backings = _backings(snapshot, asked_in, inquiry.as_of)
    readers = {
        row.episode: row.extractor for row in snapshot.having(StatusRow, "episode", asked_in)
    }
    clauses: list[EventClause] = []
    for row in sorted(episodes, key=lambda row: (row.at, row.arrival)):
        if row.id in asked_in and row.role != "assistant":
            asked = texts.get(asked_in[row.id], "")
            clauses += memo(clauses_of, row, asked, tuple(backings[row.id]), readers.get(row.id))
    return clauses, memo


def _find(view: View, wanted: Wanted, labels: SearchFilter) -> dict[str, str]:
    """The turns to read, each with the question that it may answer by a bare figure."""
    index, episodes, facts = view.index, view.index.episodes, view.index.facts
    # What else a turn said still counts when one of its facts is forgotten.
    view = copy(view)
    view.forgotten = view.forgotten[:0]
    offered, at = offer(view, labels), episodes["at"]
    timely = (at >= wanted.since) & ((at < wanted.until) | (episodes["recalls"] > 0))
    spoken = offered.episodes & timely & (episodes["by_user"] > 0)
    named = _naming(index.episodes.texts, wanted.kind)

    claimed = offered.facts & _of_kind(facts, index.facts.texts, wanted)
    if not wanted.kind:
        claimed &= facts["category"] == index.labels.find("event")
    dated = np.minimum(facts["happened_from"], facts["valid_from"])
    reach = np.where(facts["happened_to"] < 2**62, facts["happened_to"], facts["valid_from"])
    found = view.episodes_of(claimed & (dated < wanted.until) & (reach >= wanted.since))
    found |= view.episodes_of(claimed) & timely
    of_kind = _of_kind(episodes, index.episodes.texts, wanted)
    found |= spoken & (of_kind if wanted.kind else (episodes["money"] | episodes["measure"]) > 0)
    if wanted.with_goals:
        aims = offered.facts & _naming(index.facts.texts, wanted.kind) & (facts["aims"] > 0)
        found |= view.episodes_of(aims) | (named & (episodes["aims"] > 0))

    # A short reply or a correction need not name what it is about: the turns before it do.
    before, turns = np.arange(len(at)), view.turns
    follows = np.diff(index.threads(turns)) == 0
    before[turns[1:][follows]] = turns[:-1][follows]
    is_asked = (offered.episodes & named & (episodes["asks"] > 0))[before]
    replies = spoken & (episodes["bare"] > 0) & is_asked
    near = found = found | replies
    for _ in range(_CORRECTED_WITHIN):
        near = near | near[before]
    corrects = spoken & (episodes["corrects"] > 0) & (near | (episodes["denies_figure"] > 0))
    found |= corrects
    found[before[corrects]] = found[before[before[corrects]]] = True
    rows = np.flatnonzero(found & offered.episodes).tolist()
    return {
        episodes.id_of(row): episodes.id_of(before[row]) if replies[row] else "" for row in rows
    }


def _of_kind(rows: IdTable[EpisodeRow] | IdTable[FactRow], texts: Corpus, wanted: Wanted) -> Mask:
    found = _naming(texts, wanted.kind - {TRIP})
    if TRIP in wanted.kind:
        found &= (rows["travels"] > 0) | _naming(texts, {TRIP}) | _naming(texts, {FLIGHT})
    if wanted.kind & MONEY:
        return found & (rows["money"] > 0)
    return found & (rows["measure"] > 0) if wanted.needs_figure else found


def _naming(texts: Corpus, words: Collection[str]) -> Mask:
    found = np.ones(len(texts.lengths), np.bool_)
    for word in set(words) - MONEY:
        rows = [texts.counts(term)[0] for term in search_terms(word)]
        found &= mask_of(np.concatenate(rows), len(found))
    return found


def _backings(snapshot: Snapshot, ids: Collection[str], as_of: int) -> dict[str, list[Backing]]:
    claims = {row.id: row for row in snapshot.having(ClaimRow, "episode", ids)}
    # A value that resumes is a second fact of the same claim.
    sources = {row.claim: row.fact for row in sorted(snapshot.having(SourceRow, "claim", claims))}
    facts = {row.id: row for row in snapshot.having(FactRow, "id", set(sources.values()))}
    ended = {f.ended_by for f in facts.values() if f.ended_by and (f.valid_to or 0) <= as_of}
    undoing = _undoing(snapshot, snapshot.having(ClaimRow, "id", ended))
    found: dict[str, list[Backing]] = defaultdict(list)
    for claim in sorted(claims.values(), key=lambda each: each.number):
        fact = facts.get(sources.get(claim.id, ""))
        if fact and not is_derived(fact):
            found[claim.episode].append(Backing(claim, fact.id, fact.ended_by in undoing))
        elif claim.forgotten:
            found[claim.episode].append(Backing(claim, "", True))
    return found


def _undoing(snapshot: Snapshot, enders: Collection[ClaimRow]) -> set[str]:
    """An event that a later `set` replaced has still happened. If the new value is in another
    slot, an `end` from the same words closes the old one."""
    beside = snapshot.having(ClaimRow, "episode", {row.episode for row in enders if row.episode})
    news = {(row.episode, row.span_start, row.span_end) for row in beside if row.mode == "set"}
    return {
        row.id
        for row in enders
        if row.polarity == "negative"
        or (
            row.mode == "end"
            and (row.span_start is None or (row.episode, row.span_start, row.span_end) not in news)
        )
    }
