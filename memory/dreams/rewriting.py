"""Proposes the past tense for plans whose date has passed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...events.claims import Period, name_key
from ...events.edits import Edit
from ...events.times import from_micros, to_micros
from ...graph.aliases import entity_keys, with_aliases
from ...graph.rows import ClaimRow, EpisodeRow, FactRow
from ...graph.snapshot import Snapshot
from ...language import plans
from ...language.dates.sentence import sentence_spans
from .making import on_facts
from .precedents import refused_statements, statement
from .scene import DOUBTFUL, Scene, grouped, is_editable

_CONFIDENCE = 0.85
_REASON = "Its date has passed, and nothing says that it was called off."
_DOUBTED_REASON = "Its date has passed, but it may have changed: "
_MAX_QUOTE_CHARS = 200


class _Due(NamedTuple):
    fact: FactRow
    claim: ClaimRow
    plan: plans.Plan
    speaker: str | None


class _Remark(NamedTuple):
    text: str
    said: int
    episode: str


def rewrite_plans(scene: Scene) -> Iterator[Edit]:
    graph, due = scene.graph, due_plans(scene)
    if not due:
        return
    refused = set[object]().union(*refused_statements(graph, "rewrite"))
    lanes = graph.having(ClaimRow, "value_lane", {each.claim.value_lane for each in due})
    left = {claim.value_lane for claim in lanes if statement(claim) in refused}
    later = _Later(graph, due)
    for each in due:
        if each.claim.value_lane in left or later.calls_off(each):
            continue
        if doubt := later.doubt(each):
            reason = _DOUBTED_REASON + doubt.text[:_MAX_QUOTE_CHARS]
            edit = on_facts("rewrite", [each.fact], reason, DOUBTFUL, text=each.plan.past)
            yield edit.model_copy(update={"episodes": (doubt.episode,)})
        else:
            yield on_facts("rewrite", [each.fact], _REASON, _CONFIDENCE, text=each.plan.past)


def due_plans(scene: Scene) -> list[_Due]:
    """Those that changed and are over, and those that have come to be over since the last run."""
    graph = scene.graph
    changed = {fact.id for fact in scene.changed if plans.may_be_plan(fact.text)}
    facts = graph.having(FactRow, "id", changed)
    if scene.last_now is not None and scene.last_now < scene.now:
        # A caller's claim may have its date in its sentence alone, where no lookup finds it.
        texts = [
            text for text in map(str, graph.count_by(FactRow, "text")) if plans.may_be_plan(text)
        ]
        facts += [fact for fact in graph.having(FactRow, "text", texts) if fact.id not in changed]
    facts = [f for f in facts if is_editable(f) and f.polarity == "positive" and not f.ended_by]
    claims = {c.id: c for c in graph.having(ClaimRow, "id", {fact.claim for fact in facts})}
    episodes = {
        e.id: e for e in graph.having(EpisodeRow, "id", {c.episode for c in claims.values()})
    }
    due: list[_Due] = []
    for fact in sorted(facts, key=lambda fact: (fact.valid_from, fact.id)):
        claim = claims[fact.claim]
        episode = episodes[claim.episode]
        said = from_micros(episode.at, episode.offset_s)
        plan = plans.read_plan(fact.text, said, _happened(fact, episode), scene.date_order)
        if plan and (end := to_micros(plan.period.end)) <= scene.now:
            cut_short = fact.valid_to is not None and fact.valid_to <= to_micros(plan.period.start)
            if not cut_short and (fact.id in changed or end > (scene.last_now or 0)):
                due.append(_Due(fact, claim, plan, episode.speaker))
    return due


def _happened(fact: FactRow, episode: EpisodeRow) -> Period | None:
    if fact.happened_from is None or fact.happened_to is None or not fact.happened_precision:
        return None
    start, end = (from_micros(t, episode.offset_s) for t in (fact.happened_from, fact.happened_to))
    return Period(start=start, end=end, precision=fact.happened_precision)


class _Later:
    """What was said after the plans. Episodes are read too, as an extractor may miss "it's off"."""

    def __init__(self, graph: Snapshot, due: Sequence[_Due]) -> None:
        since = min(each.claim.said for each in due)
        self._called_off: dict[str, list[_Remark]] = defaultdict(list)
        self._denied: dict[tuple[str, str], list[_Remark]] = defaultdict(list)
        self._doubted: dict[tuple[str, str], list[_Remark]] = defaultdict(list)
        for episode in graph.select(EpisodeRow, ("at", ">=", since), order=("at", "arrival")):
            if plans.casts_doubt(episode.text):
                self._hear(episode)
        entities = entity_keys(graph, {each.claim.subject_key for each in due}).values()
        self._entities = entity_keys(graph, with_aliases(graph, set(entities)))
        claims = graph.having(ClaimRow, "subject_key", self._entities)
        self._slots = grouped((c for c in claims if c.slot and c.said >= since), lambda c: c.slot)
        for claim in (each for slot in self._slots.values() for each in slot):
            if claim.mode == "end" or claim.polarity == "negative" or plans.calls_off(claim.text):
                remark = _Remark(claim.text, claim.said, claim.episode)
                for topic in plans.topics_of(f"{claim.text} {claim.value}"):
                    self._denied[self._entities[claim.subject_key], topic].append(remark)

    def _hear(self, episode: EpisodeRow) -> None:
        speaker = name_key(episode.speaker or "")
        for start, end in sentence_spans(episode.text):
            sentence = episode.text[start:end].strip()
            remark = _Remark(sentence, episode.at, episode.id)
            if plans.calls_something_off(sentence):
                self._doubted[speaker, ""].append(remark)
            if plans.calls_off(sentence):
                for topic in plans.topics_of(sentence):
                    self._called_off[topic].append(remark)
            elif plans.casts_doubt(sentence):
                for topic in plans.topics_of(sentence):
                    self._doubted[speaker, topic].append(remark)

    def calls_off(self, due: _Due) -> bool:
        entity = self._entities[due.claim.subject_key]
        return any(
            remark.said >= due.claim.said
            for topic in self._topics(due)
            for remark in (*self._called_off.get(topic, ()), *self._denied.get((entity, topic), ()))
        )

    def doubt(self, due: _Due) -> _Remark | None:
        speaker, claim, topics = name_key(due.speaker or ""), due.claim, self._topics(due)
        remarks = [r for topic in ("", *topics) for r in self._doubted.get((speaker, topic), ())]
        # The same plan for another date may have taken this one's place.
        remarks += [
            _Remark(other.text, other.said, other.episode)
            for other in self._slots[claim.slot]
            if claim.said < other.said < to_micros(due.plan.period.end)
            and other.happened_from != claim.happened_from
            and plans.may_be_plan(other.text)
            and not plans.topics_of(other.text).isdisjoint(topics)
        ]
        return next((remark for remark in remarks if remark.said >= claim.said), None)

    def _topics(self, due: _Due) -> list[str]:
        return sorted(due.plan.topics - plans.topics_of(due.fact.subject))
