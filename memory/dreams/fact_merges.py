"""Proposes that two facts of one subject say the same."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from ...events.claims import attribute_key, name_key
from ...events.edits import Edit
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import ClaimRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.similarity.paraphrases import Phrasing, fuller, outline, paraphrase
from ...language.similarity.phrases import LIKING
from ...projector.edits import can_merge
from ...projector.rules import in_order, is_first_hand, is_set, lane_of
from ...runtime.batches import batched, grouped
from ..edits.builders import on_facts
from .precedents import Groups, Statement, refused_statements, statement
from .proposer_input import ProposerInput, is_editable

_MAX_VARIANTS = 50
_PAGE = 2_000


class _SlotValue(NamedTuple):
    """One value of a slot: its latest fact, and all the claims that a merge would move."""

    fact: FactRow
    claim: ClaimRow
    claims: list[ClaimRow]


def merge_facts(given: ProposerInput) -> Iterator[Edit]:
    graph = given.graph
    candidates = [values for claims in _neighbours(given) for values in _alike(graph, claims)]
    if not candidates:
        return
    groups = Groups(refused_statements(graph, "merge_facts"))
    for values in candidates:
        for value in values:
            for claim in value.claims:
                groups.unite(statement(claim), statement(value.claim))
        yield from _merges(values, groups)


def _neighbours(given: ProposerInput) -> Iterator[list[ClaimRow]]:
    """The claims in the changed facts' slots, a page of slots at a time. All that a subject
    likes, loves or enjoys comes together."""
    graph = given.graph
    tastes = [fact for fact in given.changed if attribute_key(fact.attribute) in LIKING]
    seen: set[str] = set()
    entities = entity_keys(graph, {name_key(fact.subject) for fact in tastes})
    for page in batched(sorted(set(entities.values())), _PAGE):
        subjects = with_aliases(graph, page)
        claims = graph.select(
            ClaimRow, ("subject_key", "in", subjects), ("attribute_key", "in", LIKING)
        )
        slots = {claim.slot for claim in claims if claim.slot}
        seen |= slots
        yield graph.having(ClaimRow, "slot", slots)
    for page in batched(sorted({fact.slot for fact in given.changed} - seen), _PAGE):
        yield graph.having(ClaimRow, "slot", page)


def _alike(graph: Snapshot, claims: Sequence[ClaimRow]) -> Iterator[list[_SlotValue]]:
    """Values with the same outline, oldest first. One that was ever ended or denied is left out,
    as that would bear on its partner too."""
    entities = entity_keys(graph, {c.subject_key for c in claims if c.attribute_key in LIKING})

    def family(lane: list[ClaimRow]) -> str:
        claim = lane[0]
        is_taste = claim.attribute_key in LIKING and not is_set(claim)
        return f"taste:{entities[claim.subject_key]}" if is_taste else claim.slot

    def shape(lane: list[ClaimRow]) -> object:
        claim = lane[0]
        when = claim.happened_from, claim.happened_to
        return outline(_phrasing(claim, claim.text)), is_first_hand(claim), when

    lanes = grouped(sorted(claims, key=in_order), attrgetter("value_lane")).values()
    plain = [
        lane
        for lane in lanes
        if len({(lane_of(claim), claim.polarity) for claim in lane}) == 1
        and not any(claim.mode == "end" or claim.pinned or claim.forgotten for claim in lane)
    ]
    rivals = [
        alike[-_MAX_VARIANTS:]
        for related in grouped(plain, family).values()
        if len(related) > 1
        for alike in grouped(related, shape).values()
        if len(alike) > 1
    ]
    wanted = {lane_of(lane[0]) or "" for alike in rivals for lane in alike}
    found = sorted(graph.having(FactRow, "lane", wanted), key=attrgetter("valid_from", "id"))
    facts = {fact.claim: fact for fact in found if is_editable(fact)}
    for alike in rivals:
        stated = ([c for c in lane if c.id in facts] for lane in alike)
        yield [
            _SlotValue(facts[firsts[-1].id], firsts[-1], lane)
            for lane, firsts in zip(alike, stated, strict=True)
            if firsts
        ]


def _merges(values: list[_SlotValue], groups: Groups[Statement]) -> Iterator[Edit]:
    """Each value merges once a round, as the next merge must see the outcome of this one."""
    values = sorted(values, key=lambda value: in_order(value.claim))
    phrasings = [_phrasing(value.claim, value.fact.text) for value in values]
    taken: set[int] = set()
    for first, second in combinations(range(len(values)), 2):
        older, newer = values[first], values[second]
        keys = statement(older.claim), statement(newer.claim)
        if first in taken or second in taken or not _coincide(older, newer):
            continue
        likeness = paraphrase(phrasings[first], phrasings[second], phrasings)
        if likeness and groups.may_join(*keys):
            groups.unite(*keys)
            taken |= {first, second}
            text = newer.fact.text if fuller(phrasings[second], phrasings[first]) else None
            facts = [older.fact, newer.fact]
            yield on_facts("merge_facts", facts, likeness.reason, likeness.confidence, text=text)


def _coincide(older: _SlotValue, newer: _SlotValue) -> bool:
    """Whether one fact can stand for both with no date lost."""
    claim = newer.claim
    dated = claim.start != claim.said or claim.start_precision is not None
    if not can_merge(claim, older.claim) or (dated and claim.start != older.claim.start):
        return False
    if len({each.end for each in (*older.claims, *newer.claims)}) > 1:
        return False
    if is_set(claim):
        return older.fact.ended_by == claim.id
    return older.fact.valid_to == newer.fact.valid_to


def _phrasing(claim: ClaimRow, text: str) -> Phrasing:
    return Phrasing(claim.subject, claim.attribute_key, claim.value, text)
