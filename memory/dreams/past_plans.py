"""Words a plan whose date has passed as having been planned, which is true whatever happened."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...events.claims import Period
from ...events.edits import Edit
from ...events.times import from_micros, to_micros
from ...graph.rows import ClaimRow, EpisodeRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.dates.sentence import Order
from ...language.wording import plans
from ...runtime.batches import grouped
from ..edits.builders import on_facts
from .precedents import refused_statements, statement
from .proposer_input import ProposerInput, is_editable

REASON = "Its date has passed. Only the plan is known, not whether it took place."
_CONFIDENCE = 0.85


class Planned(NamedTuple):
    claim: ClaimRow
    plan: plans.PastPlan


def rewrite_plans(given: ProposerInput) -> Iterator[Edit]:
    graph, due = given.graph, due_plans(given)
    if not due:
        return
    refused = {each for named in refused_statements(graph, "rewrite") for each in named}
    repeats = graph.having(ClaimRow, "value_lane", {each.claim.value_lane for each in due.values()})
    by_lane = grouped(repeats, lambda claim: claim.value_lane)
    for fact, planned in due.items():
        same = by_lane[planned.claim.value_lane]
        if not any(statement(claim) in refused or renews(claim, planned) for claim in same):
            yield on_facts("rewrite", [fact], REASON, _CONFIDENCE, text=planned.plan.past)


def renews(claim: ClaimRow, planned: Planned) -> bool:
    """A new plan with no date of its own joins the fact of an old one in the same words."""
    return (
        claim.value_lane == planned.claim.value_lane
        and claim.happened_from is None
        and claim.said >= to_micros(planned.plan.period.end)
        and plans.may_be_plan(claim.text)
    )


def due_plans(given: ProposerInput) -> dict[FactRow, Planned]:
    """Those that changed and are over, and those that have come to be over since the last run."""
    graph = given.graph
    changed = {fact.id for fact in given.changed if plans.may_be_plan(fact.text)}
    facts = graph.having(FactRow, "id", changed)
    if given.last_now is not None and given.last_now < given.now:
        facts += graph.having(FactRow, "text", given.catalogue.plans)
    facts = [f for f in facts if is_editable(f) and f.polarity == "positive" and not f.ended_by]
    facts.sort(key=lambda fact: (fact.valid_from, fact.id))
    planned = plans_among(graph, {fact.claim: fact.text for fact in facts}, given.date_order)

    def is_due(fact: FactRow) -> bool:
        period = planned[fact.claim].plan.period
        start, end = to_micros(period.start), to_micros(period.end)
        cut_short = fact.valid_to is not None and fact.valid_to <= start
        is_news = fact.id in changed or end > (given.last_now or 0)
        return end <= given.now and is_news and not cut_short

    return {fact: planned[fact.claim] for fact in facts if fact.claim in planned and is_due(fact)}


def plans_among(graph: Snapshot, texts: Mapping[str, str], order: Order) -> dict[str, Planned]:
    """`texts` are the wordings of claims, by their ids. Returns those that are plans."""
    claims = graph.having(ClaimRow, "id", texts)
    episodes = {e.id: e for e in graph.having(EpisodeRow, "id", {c.episode for c in claims})}
    found: dict[str, Planned] = {}
    for claim in claims:
        if episode := episodes.get(claim.episode):
            said, when = from_micros(episode.at, episode.offset_s), _happened(claim, episode)
            if plan := plans.read_plan(texts[claim.id], said, when, order):
                found[claim.id] = Planned(claim, plan)
    return found


def _happened(claim: ClaimRow, episode: EpisodeRow) -> Period | None:
    if claim.happened_from is None or claim.happened_to is None or not claim.happened_precision:
        return None
    return Period(
        start=from_micros(claim.happened_from, episode.offset_s),
        end=from_micros(claim.happened_to, episode.offset_s),
        precision=claim.happened_precision,
    )
