"""Proposes the past tense for plans that are over, and takes it back if they fell through."""

from collections.abc import Collection, Iterator

from ...events.claims import Period
from ...events.edits import Edit
from ...events.times import from_micros, to_micros
from ...graph.aliases import entity_keys, with_aliases
from ...graph.edits import edit_of, edits_naming
from ...graph.rows import ClaimRow, EditRow, EpisodeRow, FactRow
from ...language import plans
from ...language.names import DOUBTFUL
from .making import on_facts
from .precedents import refused_statements, statement
from .scene import AUTHOR, Scene, is_editable
from .second_thoughts import Planned, Remark, SecondThoughts, denies

_CONFIDENCE = 0.85
_MAX_QUOTE_CHARS = 200


def rewrite_plans(scene: Scene) -> Iterator[Edit]:
    graph, due = scene.graph, due_plans(scene)
    if not due:
        return
    refused = {each for named in refused_statements(graph, "rewrite") for each in named}
    repeats = graph.having(ClaimRow, "value_lane", {each.claim.value_lane for each in due.values()})
    left = {claim.value_lane for claim in repeats if statement(claim) in refused}
    since = min(each.claim.said for each in due.values())
    entities = entity_keys(graph, {each.claim.subject_key for each in due.values()}).values()
    subjects = with_aliases(graph, set(entities))
    episodes = graph.select(EpisodeRow, ("at", ">=", since))
    claims = graph.select(ClaimRow, ("subject_key", "in", subjects), ("said", ">=", since))
    later = SecondThoughts(graph, due.values(), episodes, claims)
    for fact, planned in due.items():
        if planned.claim.value_lane in left or later.cancellation(planned):
            continue
        reason = "Its date has passed, and nothing says that it was called off."
        edit = on_facts("rewrite", [fact], reason, _CONFIDENCE, text=planned.plan.past)
        if doubt := later.doubt(planned):
            quoting = _quoting("Its date has passed, but it may have changed", doubt)
            edit = edit.model_copy(update=quoting | {"confidence": DOUBTFUL})
        yield edit


def due_plans(scene: Scene) -> dict[FactRow, Planned]:
    """Those that changed and are over, and those that have come to be over since the last run."""
    graph = scene.graph
    changed = {fact.id for fact in scene.changed if plans.may_be_plan(fact.text)}
    facts = graph.having(FactRow, "id", changed)
    if scene.last_now is not None and scene.last_now < scene.now:
        facts += graph.having(FactRow, "text", scene.catalogue.plans)
    facts = [f for f in facts if is_editable(f) and f.polarity == "positive" and not f.ended_by]
    facts.sort(key=lambda fact: (fact.valid_from, fact.id))
    planned = _planned(scene, {fact.claim: fact.text for fact in facts})

    def is_due(fact: FactRow) -> bool:
        period = planned[fact.claim].plan.period
        start, end = to_micros(period.start), to_micros(period.end)
        cut_short = fact.valid_to is not None and fact.valid_to <= start
        is_news = fact.id in changed or end > (scene.last_now or 0)
        return end <= scene.now and is_news and not cut_short

    return {fact: planned[fact.claim] for fact in facts if fact.claim in planned and is_due(fact)}


def withdraw_rewrites(scene: Scene) -> Iterator[Edit]:
    """News that a plan fell through may come after a dream put it in the past."""
    graph = scene.graph
    claims = graph.having(ClaimRow, "episode", [episode.id for episode in scene.heard])
    if not any(map(denies, claims)) and not any(plans.calls_off(e.text) for e in scene.heard):
        return
    rows = graph.select(
        EditRow, ("kind", "=", "rewrite"), ("state", "=", "applied"), ("author", "=", AUTHOR)
    )
    # Whoever approved one, or brought it back, has had the last word.
    decided = {
        each for row in edits_naming(graph, [r.id for r in rows]) for each in edit_of(row).edits
    }
    edits = [edit_of(row) for row in sorted(rows, key=lambda row: row.arrival)]
    planned = _planned(scene, {edit.claims[0]: edit.before for edit in edits})
    later = SecondThoughts(graph, planned.values(), scene.heard, claims)
    for edit in edits:
        each = planned.get(edit.claims[0])
        if not each or each.claim.pinned or edit.edit in decided:
            continue
        if remark := later.cancellation(each):
            yield Edit(
                kind="revert",
                before=edit.after,
                after=edit.before,
                reason="",
                confidence=_CONFIDENCE,
                edits=(edit.edit,),
                subjects=edit.subjects,
            ).model_copy(update=_quoting("The plan fell through", remark, edit.episodes))


def _quoting(reason: str, remark: Remark, episodes: Collection[str] = ()) -> dict[str, object]:
    quote = remark.text[:_MAX_QUOTE_CHARS]
    return {"reason": f"{reason}: {quote}", "episodes": (*episodes, remark.episode)}


def _planned(scene: Scene, texts: dict[str, str]) -> dict[str, Planned]:
    """`texts` are the wordings of claims, by their ids. Returns those that are plans."""
    claims = scene.graph.having(ClaimRow, "id", texts)
    episodes = {e.id: e for e in scene.graph.having(EpisodeRow, "id", {c.episode for c in claims})}
    found: dict[str, Planned] = {}
    for claim in claims:
        episode = episodes[claim.episode]
        said, when = from_micros(episode.at, episode.offset_s), _happened(claim, episode.offset_s)
        if plan := plans.read_plan(texts[claim.id], said, when, scene.date_order):
            found[claim.id] = Planned(claim, episode, plan)
    return found


def _happened(claim: ClaimRow, offset_s: int) -> Period | None:
    if claim.happened_from is None or claim.happened_to is None or not claim.happened_precision:
        return None
    start, end = (
        from_micros(claim.happened_from, offset_s),
        from_micros(claim.happened_to, offset_s),
    )
    return Period(start=start, end=end, precision=claim.happened_precision)
