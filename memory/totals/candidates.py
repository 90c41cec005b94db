"""Finds the clauses that may bear on a count through the search index, and reads only those."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...graph.rows import ClaimRow, EpisodeRow, FactRow, SourceRow, StatusRow, is_derived
from ...graph.search.columns import Mask, mask_of
from ...graph.search.corpus import Corpus
from ...graph.search.filters import offer
from ...graph.search.ledgers import IdLedger
from ...graph.search.view import View
from ...graph.snapshot import Snapshot
from ..engine import Engine
from ..search.labels import Labels
from ..writes.inputs import CALLER
from .amounts import amounts_in, figures_in
from .clauses import Backing, Clause, clauses_of
from .kinds import EXPENSE, INCOME, TRIP, Kind, kind_words, search_terms

_TURNS_BEFORE = 4
_REPLY_TERMS = 4


class Wanted(NamedTuple):
    kind: Kind
    labels: Labels
    since: int
    until: int
    """Later turns are read only if they may name an earlier date."""
    needs_figure: bool = False
    with_goals: bool = False
    """Goals are read from any time."""


class Speakers(NamedTuple):
    names: list[str]
    """The keys of the users who have a name."""
    offset: int
    """From UTC to the clock of the user who spoke last."""


class Candidates(NamedTuple):
    clauses: list[Clause]
    turns_before: dict[str, list[EpisodeRow]]
    """For a correction or a short reply, the nearest first."""


def speakers_of(engine: Engine, snapshot: Snapshot, as_of: int) -> Speakers:
    def look(view: View) -> Speakers:
        episodes = view.index.episodes
        own = view.episodes & (episodes["by_user"] > 0)
        numbers = np.flatnonzero(np.bincount(episodes["speaker"][own] + 1)[1:])
        names = {view.index.names.key(number) for number in numbers.tolist()} - {"user"}
        said = np.flatnonzero(own & (episodes["at"] <= as_of))[-1:]
        return Speakers(
            sorted(names), int((episodes["local_at"][said] - episodes["at"][said]).sum())
        )

    return engine.recall.look_up(snapshot.namespace, snapshot.position, look)


def candidates(engine: Engine, snapshot: Snapshot, wanted: Wanted) -> Candidates:
    ids, before = engine.recall.look_up(
        snapshot.namespace, snapshot.position, lambda view: _find(view, wanted)
    )
    rows = {
        row.id: row for row in snapshot.having(EpisodeRow, "id", {*ids}.union(*before.values()))
    }
    turns_before = {id: [rows[each] for each in earlier] for id, earlier in before.items()}
    claims = _grouped(snapshot.having(ClaimRow, "episode", ids))
    backings = _backings(snapshot, [claim for each in claims.values() for claim in each])
    readers = {row.episode: row.extractor for row in snapshot.having(StatusRow, "episode", claims)}
    clauses: list[Clause] = []
    for episode in sorted((rows[id] for id in ids), key=lambda row: (row.at, row.arrival)):
        if episode.role != "assistant":
            asked = next((turn.text for turn in turns_before.get(episode.id, ())), "")
            own = claims.get(episode.id, [])
            backed = [backings[claim.id] for claim in own if claim.id in backings]
            found = _read(episode, backed, readers.get(episode.id), asked)
            gone = [claim for claim in own if claim.forgotten]
            clauses += [c for c in found if c.is_claim or not any(_covers(g, c) for g in gone)]
    return Candidates(clauses, turns_before)


def _find(view: View, wanted: Wanted) -> tuple[list[str], dict[str, list[str]]]:
    index, episodes, facts = view.index, view.index.episodes, view.index.facts
    # What else a turn said still counts when one of its facts is forgotten.
    view = copy(view)
    view.forgotten = view.forgotten[:0]
    offered = offer(view, wanted.labels)
    at = episodes["at"]
    timely = (at >= wanted.since) & ((at < wanted.until) | (episodes["recalls"] > 0))
    spoken = offered.episodes & timely & (episodes["by_user"] > 0)

    claimed = offered.facts & _of_kind(facts, index.fact_texts, wanted)
    if not wanted.kind:
        claimed &= facts["category"] == index.labels.find("event")
    dated = np.minimum(facts["happened_from"], facts["valid_from"])
    reach = np.where(facts["happened_to"] < 2**62, facts["happened_to"], facts["valid_from"])
    placed = view.episodes_of(claimed & (dated < wanted.until) & (reach >= wanted.since))
    found = offered.episodes & (placed | (view.episodes_of(claimed) & timely))
    of_kind = _of_kind(episodes, index.episode_texts, wanted)
    found |= spoken & (of_kind if wanted.kind else (episodes["money"] | episodes["measure"]) > 0)

    if wanted.with_goals:
        stated = view.episodes_of(
            offered.facts & _naming(index.fact_texts, wanted.kind) & (facts["aims"] > 0)
        )
        found |= offered.episodes & (
            stated | _naming(index.episode_texts, wanted.kind) & (episodes["aims"] > 0)
        )

    before = _add_leaning(view, found, spoken, offered.episodes, wanted.kind)
    return [episodes.id_of(row) for row in np.flatnonzero(found).tolist()], before


def _add_leaning(
    view: View, found: Mask, spoken: Mask, offered: Mask, kind: Kind
) -> dict[str, list[str]]:
    """A correction or a short reply need not name what it is about: the turns before it do.
    Marks those that bear on the kind, and returns the turns before each."""
    index, episodes, steps = view.index, view.index.episodes, np.arange(1, _TURNS_BEFORE + 1)
    is_short = (episodes["money"] > 0) & (index.episode_texts.lengths.values <= _REPLY_TERMS)
    leaning = spoken & (is_short | (episodes["bare"] > 0) | (episodes["corrects"] > 0))
    places = np.flatnonzero(leaning.take(view.turns))[:, None]
    rows, earlier = view.turns[places[:, 0]], view.turns[np.maximum(places - steps, 0)]
    is_near = (places >= steps) & offered[earlier]
    is_near &= index.threads(earlier) == index.threads(rows)[:, None]

    asks = _naming(index.episode_texts, kind) & (episodes["asks"] > 0)
    corrects = (episodes["corrects"][rows] > 0) & (
        found[rows] | (is_near & found[earlier]).any(axis=1) | (episodes["denies_figure"][rows] > 0)
    )
    bears = corrects | (is_near & asks[earlier])[:, 0]
    found[rows[bears]] = True
    return {
        episodes.id_of(row): list(map(episodes.id_of, turns[near].tolist()))
        for row, turns, near in zip(rows[bears], earlier[bears], is_near[bears], strict=True)
    }


def _of_kind(rows: IdLedger[EpisodeRow] | IdLedger[FactRow], texts: Corpus, wanted: Wanted) -> Mask:
    found = _naming(texts, wanted.kind - {TRIP})
    if TRIP in wanted.kind:
        found &= (
            (rows["travels"] > 0)
            | _naming(texts, frozenset({TRIP}))
            | _naming(texts, kind_words("flight"))
        )
    if wanted.kind & {EXPENSE, INCOME}:
        found &= rows["money"] > 0
    elif wanted.needs_figure:
        found &= rows["measure"] > 0
    return found


def _naming(texts: Corpus, kind: Kind) -> Mask:
    found = np.ones(len(texts.lengths), np.bool_)
    for word in kind - {EXPENSE, INCOME}:
        rows = [texts.counts(term)[0] for term in search_terms(word)]
        found &= mask_of(np.concatenate(rows), len(found))
    return found


def _grouped(claims: Iterable[ClaimRow]) -> dict[str, list[ClaimRow]]:
    found: dict[str, list[ClaimRow]] = defaultdict(list)
    for claim in sorted(claims, key=lambda each: each.number):
        found[claim.episode].append(claim)
    return found


def _backings(snapshot: Snapshot, claims: Sequence[ClaimRow]) -> dict[str, Backing]:
    by_id = {claim.id: claim for claim in claims}
    # A value that resumes is a second fact of the same claim.
    sources = {row.claim: row.fact for row in sorted(snapshot.having(SourceRow, "claim", by_id))}
    facts = {row.id: row for row in snapshot.having(FactRow, "id", set(sources.values()))}
    enders = {fact.ended_by for fact in facts.values() if fact.ended_by}
    closing = {row.id: row for row in snapshot.having(ClaimRow, "id", enders)}
    return {
        claim: Backing(by_id[claim], facts[fact], closing.get(facts[fact].ended_by or ""))
        for claim, fact in sources.items()
        if not is_derived(facts[fact])
    }


def _read(
    episode: EpisodeRow, backed: Sequence[Backing], reader: str | None, asked: str
) -> list[Clause]:
    """The words of a user's turn are read anew. A caller or a model knows better than that, so
    beside their claims only a figure that they left out is."""
    is_own = episode.role == "user" and episode.document is None
    spoken = clauses_of(episode, asked) if is_own else []
    if is_own and (reader == "local" or not backed):
        return [replace(clause, backing=_backing_of(clause, backed)) for clause in spoken]
    claimed = [_as_clause(episode, backing, reader == CALLER) for backing in backed]
    events = (each for each in claimed if each.backing and is_event(each.backing.claim))
    figures = {value for each in events for _, value in figures_in(each.text)}
    return claimed + [c for c in spoken if (own := figures_in(c.text)) and own[0][1] not in figures]


def is_event(claim: ClaimRow) -> bool:
    return claim.category == "event" or claim.happened_from is not None


def _as_clause(episode: EpisodeRow, backing: Backing, is_callers: bool) -> Clause:
    claim = backing.claim
    lacks_figure = amounts_in(claim.value) and not amounts_in(claim.text)
    text = f"{claim.text.rstrip('.')} ({claim.value})" if lacks_figure else claim.text
    span = (claim.span_start or 0, claim.span_end or len(episode.text))
    return Clause(
        episode, span, text, claim.subject, backing=backing, is_claim=True, is_callers=is_callers
    )


def _covers(claim: ClaimRow, clause: Clause) -> bool:
    return (claim.span_start or 0) < clause.span[1] and clause.span[0] < (claim.span_end or 2**62)


def _backing_of(clause: Clause, backed: Sequence[Backing]) -> Backing | None:
    """The claim that was read from the same words."""
    words = kind_words(clause.text)

    def share(backing: Backing) -> float:
        own = kind_words(f"{backing.claim.attribute.replace('_', ' ')} {backing.claim.value}")
        return len(own & words) / max(len(own), 1)

    best = max((each for each in backed if _covers(each.claim, clause)), key=share, default=None)
    return best if best and share(best) >= 0.5 else None
