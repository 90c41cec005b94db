"""Whether anything said after a plan calls it off, or puts it in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...events.claims import name_key
from ...events.times import to_micros
from ...graph.aliases import entity_keys
from ...graph.rows import ClaimRow, EpisodeRow
from ...graph.snapshot import Snapshot
from ...language import plans
from ...language.dates.sentence import sentence_spans
from .scene import grouped

_AFTERMATH = 30 * 86_400 * 1_000_000
"""For how long after its date a remark that does not name a plan may be about it."""
_ANYTHING = ""


class Planned(NamedTuple):
    claim: ClaimRow
    episode: EpisodeRow
    plan: plans.Plan


class Remark(NamedTuple):
    text: str
    said: int
    episode: str


class SecondThoughts:
    """Episodes are read as well as claims, because an extractor may make nothing of "it's off"."""

    def __init__(
        self,
        graph: Snapshot,
        planned: Iterable[Planned],
        episodes: Iterable[EpisodeRow],
        claims: Sequence[ClaimRow],
    ) -> None:
        subjects = {claim.subject_key for claim in (*claims, *(each.claim for each in planned))}
        self._entities = entity_keys(graph, subjects)
        self._slots = grouped(claims, lambda claim: claim.slot)
        self._called_off: dict[str, list[Remark]] = defaultdict(list)
        # These two are kept by whose they are, and by topic.
        self._denied: dict[tuple[str, str], list[Remark]] = defaultdict(list)
        self._doubted: dict[tuple[str, str], list[Remark]] = defaultdict(list)
        for episode in episodes:
            if plans.casts_doubt(episode.text):
                self._hear(episode)
        for claim in claims:
            if claim.slot and (denies(claim) or plans.calls_off(claim.text)):
                for topic in plans.topics_of(f"{claim.text} {claim.value}"):
                    self._denied[self._entities[claim.subject_key], topic].append(_remark(claim))

    def _hear(self, episode: EpisodeRow) -> None:
        speaker = name_key(episode.speaker or "")
        for start, end in sentence_spans(episode.text):
            sentence = episode.text[start:end].strip()
            remark = Remark(sentence, episode.at, episode.id)
            if plans.calls_something_off(sentence):
                self._doubted[speaker, _ANYTHING].append(remark)
            if plans.calls_off(sentence):
                for topic in plans.topics_of(sentence):
                    self._called_off[topic].append(remark)
            elif plans.casts_doubt(sentence):
                for topic in plans.topics_of(sentence):
                    self._doubted[speaker, topic].append(remark)

    def cancellation(self, planned: Planned) -> Remark | None:
        claim, _, plan = planned
        remarks = [remark for topic in plan.topics for remark in self._called_off.get(topic, ())]
        remarks += _about(plan, self._entities[claim.subject_key], self._denied)
        names, last = plan.names - {plans.JOURNEY}, to_micros(plan.period.end) + _AFTERMATH
        return _first(
            remark
            for remark in remarks
            if claim.said <= remark.said
            and (remark.said < last or names & plans.topics_of(remark.text))
        )

    def doubt(self, planned: Planned) -> Remark | None:
        claim, episode, plan = planned
        speaker, over = name_key(episode.speaker or ""), to_micros(plan.period.end)
        remarks = [*self._doubted.get((speaker, _ANYTHING), ())]
        remarks += _about(plan, speaker, self._doubted)
        # The same plan for another date may have taken this one's place.
        remarks += [
            _remark(other)
            for other in self._slots.get(claim.slot, ())
            if claim.said < other.said < over
            and (other.happened_from, other.text) != (claim.happened_from, claim.text)
            and other.value_lane != claim.value_lane
            and plans.may_be_plan(other.text)
            and plans.topics_of(other.text) >= set(plan.topics) - {plans.JOURNEY}
        ]
        return _first(remark for remark in remarks if claim.said <= remark.said < over + _AFTERMATH)


def denies(claim: ClaimRow) -> bool:
    return claim.mode == "end" or claim.polarity == "negative"


def _about(
    plan: plans.Plan, whose: str, index: dict[tuple[str, str], list[Remark]]
) -> list[Remark]:
    """The remarks that share a name with the plan, or half its words."""
    shared = Counter[Remark]()
    for topic in plan.topics:
        weight = len(plan.topics) if topic in plan.names else 2
        shared.update(dict.fromkeys(index.get((whose, topic), ()), weight))
    return [remark for remark, weight in shared.items() if weight >= len(plan.topics)]


def _remark(claim: ClaimRow) -> Remark:
    return Remark(claim.text, claim.said, claim.episode)


def _first(remarks: Iterable[Remark]) -> Remark | None:
    return min(remarks, key=lambda remark: (remark.said, remark.text), default=None)
