"""Proposes the past tense for plans that are over."""

from collections.abc import Iterator

from ...events.edits import Edit
from ...events.times import to_micros
from ...graph.rows import ClaimRow, FactRow
from ...language import plans
from ...language.names import DOUBTFUL
from .making import on_facts
from .precedents import refused_statements, statement
from .scene import Scene, is_editable
from .second_thoughts import Planned, plans_among, second_thoughts

_CONFIDENCE = 0.85


def rewrite_plans(scene: Scene) -> Iterator[Edit]:
    graph, due = scene.graph, due_plans(scene)
    if not due:
        return
    refused = {each for named in refused_statements(graph, "rewrite") for each in named}
    repeats = graph.having(ClaimRow, "value_lane", {each.claim.value_lane for each in due.values()})
    left = {claim.value_lane for claim in repeats if statement(claim) in refused}
    later = second_thoughts(graph, due.values(), scene.date_order)
    for fact, planned in due.items():
        if planned.claim.value_lane in left or later.cancellation(planned):
            continue
        reason = "Its date has passed, and nothing says that it was called off."
        edit = on_facts("rewrite", [fact], reason, _CONFIDENCE, text=planned.plan.past)
        if doubt := later.doubt(planned):
            quoting = doubt.quoted("Its date has passed, but it may have changed")
            edit = edit.model_copy(update=quoting | {"confidence": DOUBTFUL})
        yield edit


def due_plans(scene: Scene) -> dict[FactRow, Planned]:
    """Those that changed and are over, and those that have come to be over since the last run.
    After a retraction, all that are over: it may have been of what called one off."""
    graph = scene.graph
    changed = {fact.id for fact in scene.changed if plans.may_be_plan(fact.text)}
    facts = graph.having(FactRow, "id", changed)
    if scene.retracted or (scene.last_now is not None and scene.last_now < scene.now):
        facts += graph.having(FactRow, "text", scene.catalogue.plans)
    facts = [f for f in facts if is_editable(f) and f.polarity == "positive" and not f.ended_by]
    facts.sort(key=lambda fact: (fact.valid_from, fact.id))
    planned = plans_among(graph, {fact.claim: fact.text for fact in facts}, scene.date_order)

    def is_due(fact: FactRow) -> bool:
        period = planned[fact.claim].plan.period
        start, end = to_micros(period.start), to_micros(period.end)
        cut_short = fact.valid_to is not None and fact.valid_to <= start
        is_news = bool(scene.retracted) or fact.id in changed or end > (scene.last_now or 0)
        return end <= scene.now and is_news and not cut_short

    return {fact: planned[fact.claim] for fact in facts if fact.claim in planned and is_due(fact)}
