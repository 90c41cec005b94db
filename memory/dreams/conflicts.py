"""Facts that cannot both hold: which ones a model is shown, and what becomes of its findings.

The model only points at a pair. The older fact is closed unasked only if the newer one's own words
say that it was replaced, so a weak model can at worst fill the review queue.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from ...events.claims import attribute_key, name_key
from ...events.edits import Edit
from ...graph.relations import edits_naming, entity_keys
from ...graph.rows import ClaimRow, DoubtedRow, EpisodeRow, FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...language.english.terms import terms
from ...language.llm.dreams import Incompatible
from ...language.similarity.names import attribute_stem
from ...language.wording.plans import is_past_plan, may_be_plan
from ...language.wording.replacements import says_replaced
from ...projector.rules import is_first_hand, is_scheduled, when_said
from ...runtime.batches import batched
from ..edits.builders import claims_of, on_claims
from ..views.rows import has_ended, holds
from .proposer_input import MAX_FACT_CHARS, PAGE, ProposerInput, is_editable, on_same_entities

Nearest = Callable[[Sequence[str]], Mapping[str, Sequence[str]]]
"""For each fact that has a vector, those on its topic, the nearest first."""

_IN_ITS_WORDS, _FOR_REVIEW = 0.9, 0.6


class ToldFact(NamedTuple):
    fact: FactRow
    claims: list[ClaimRow]
    """In the order in which they were said."""


class FactPage(NamedTuple):
    facts: list[ToldFact]
    """In the order in which they were last said."""
    nearest: Mapping[str, Sequence[str]]


def pages(given: ProposerInput, nearest: Nearest) -> Iterator[FactPage]:
    """The changed facts, newest first, each page filled up with those that they may bear on."""
    graph = given.graph

    def is_open(fact: FactRow) -> bool:
        is_short = len(fact.text) + len(fact.value) <= MAX_FACT_CHARS
        return is_short and not (is_derived(fact) or has_ended(fact, given.now))

    changed = sorted(set(filter(is_open, given.changed)), key=lambda f: (-f.valid_from, f.id))
    for page in batched(changed, PAGE // 4):
        own = graph.having(FactRow, "id", {fact.id for fact in page})
        near = nearest([fact.id for fact in own])
        ids = [each for each in chain.from_iterable(zip_longest(*near.values())) if each]
        rows = {fact.id: fact for fact in graph.having(FactRow, "id", set(ids))}
        found = (*own, *(rows[each] for each in ids if each in rows), *on_same_entities(graph, own))
        told = _told(graph, list(filter(is_open, dict.fromkeys(found)))[:PAGE])
        if len({each.claims[-1].episode for each in told}) > 1:
            yield FactPage(sorted(told, key=lambda each: when_said(each.claims[-1])), near)


def _told(graph: Snapshot, facts: Sequence[FactRow]) -> list[ToldFact]:
    ids = claims_of(graph, facts)
    claims = {c.id: c for c in graph.having(ClaimRow, "id", {*chain.from_iterable(ids.values())})}
    return [
        ToldFact(fact, sorted((claims[each] for each in ids[fact.id]), key=when_said))
        for fact in facts
    ]


def closing(given: ProposerInput, page: FactPage, found: Incompatible) -> Edit | None:
    """None if the finding fails the checks."""
    older, newer = page.facts[found.older], page.facts[found.newer]
    graph, last, news = given.graph, older.claims[-1], newer.claims[0]
    at = news.start if news.start > last.said else news.said
    if not (
        # If the older was said again after the newer, the speaker holds both.
        when_said(last) < when_said(news)
        and _can_close(newer.fact, news, given.now)
        and _can_be_closed(older.fact, at)
        and _are_on_one_topic(graph, older.fact, newer.fact, page.nearest)
        and not _is_decided(graph, older, news)
    ):
        return None
    most = _IN_ITS_WORDS if _is_in_its_words(graph, older.fact, newer.fact, news) else _FOR_REVIEW
    reason = f"A model found that it cannot hold with what was said later: {news.text}"
    claims = tuple(sorted(claim.id for claim in older.claims))
    edit = on_claims("close", older.fact, claims, reason, [news.episode], at)
    return edit.model_copy(update={"confidence": min(found.confidence, most)})


def _can_close(fact: FactRow, claim: ClaimRow, now: int) -> bool:
    """A plan may never happen, and what is temporary only interrupts."""
    was_ahead = is_scheduled(claim) or (claim.happened_from or claim.said) > claim.said
    is_plan = was_ahead or may_be_plan(fact.text) or is_past_plan(fact.text)
    return is_first_hand(claim) and holds(fact, now) and fact.valid_to is None and not is_plan


def _can_be_closed(fact: FactRow, at: int) -> bool:
    """What has happened stays true."""
    is_past = fact.happened_to is not None and fact.happened_to <= at
    return is_editable(fact) and not (is_past or has_ended(fact, at))


def _are_on_one_topic(
    graph: Snapshot, older: FactRow, newer: FactRow, nearest: Mapping[str, Sequence[str]]
) -> bool:
    if older.id in nearest.get(newer.id, ()) or newer.id in nearest.get(older.id, ()):
        return True
    mine, theirs = (_entities(graph, fact.entities.splitlines()) for fact in (older, newer))
    subjects = set(terms(older.subject)) & set(terms(newer.subject))
    words = [set(terms(f"{f.attribute} {f.value} {f.text}")) - subjects for f in (older, newer)]
    # Without vectors, "home" and "city" have only their category in common.
    is_unmeasured = older.id not in nearest and newer.id not in nearest
    is_akin = is_unmeasured and older.category == newer.category
    return bool(mine & theirs) and (is_akin or not words[0].isdisjoint(words[1]))


def _entities(graph: Snapshot, names: Sequence[str]) -> set[str]:
    return set(entity_keys(graph, set(map(name_key, names))).values())


def _is_decided(graph: Snapshot, older: ToldFact, news: ClaimRow) -> bool:
    """Whether a closing waits for review, or somebody has kept the fact since the news came."""
    return any(
        row.status == "proposed"
        or (row.arrival > news.arrival and (row.kind == "confirm") == (row.status == "applied"))
        for row in edits_naming(graph, [claim.id for claim in older.claims])
        if row.kind in ("close", "confirm")
    )


def _is_in_its_words(graph: Snapshot, older: FactRow, newer: FactRow, news: ClaimRow) -> bool:
    # "Timeout" may be replaced by "request timeout", but "birth city" is not by "city".
    stems = [attribute_stem(attribute_key(fact.attribute)) for fact in (older, newer)]
    (episode,) = graph.having(EpisodeRow, "id", [news.episode])
    return (
        f" {stems[1]}".endswith(f" {stems[0]}")
        and older.polarity == newer.polarity == "positive"
        and older.category not in ("preference", "event")
        and len(_entities(graph, [older.subject, newer.subject])) == 1
        and not graph.having(DoubtedRow, "fact", [newer.id])
        and says_replaced(episode.text, older.value, newer.value)
    )
