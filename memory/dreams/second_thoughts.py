"""Whether anything said after a plan calls it off, or puts it in doubt."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...events.claims import Period, name_key
from ...events.times import from_micros, to_micros
from ...graph.aliases import entity_keys, with_aliases
from ...graph.rows import ClaimRow, EpisodeRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...language import plans
from ...language.dates import find_dates
from ...language.dates.sentence import Order, sentence_spans
from .scene import grouped

_AFTERMATH = 30 * 86_400 * 1_000_000
"""For how long after its date a remark that does not name a plan may be about it."""
_ANYTHING = ""
_MAX_QUOTE_CHARS = 200
_TURNS_APART = 10
"""How many messages of others may stand between two of one speaker."""


class Planned(NamedTuple):
    claim: ClaimRow
    episode: EpisodeRow
    plan: plans.Plan


class Remark(NamedTuple):
    text: str
    said: int
    episode: str

    def quoted(self, reason: str, episodes: Collection[str] = ()) -> dict[str, object]:
        """The fields of an edit that rests on it."""
        quote = self.text[:_MAX_QUOTE_CHARS]
        return {"reason": f"{reason}: {quote}", "episodes": (*episodes, self.episode)}


class SecondThoughts:
    """Episodes are read as well as claims, because an extractor may make nothing of "it's off"."""

    def __init__(
        self,
        graph: Snapshot,
        planned: Iterable[Planned],
        episodes: Iterable[EpisodeRow],
        claims: Sequence[ClaimRow],
        order: Order,
    ) -> None:
        self._graph = graph
        self._order: Order = order
        subjects = {claim.subject_key for claim in (*claims, *(each.claim for each in planned))}
        self._entities = entity_keys(graph, subjects)
        self._slots = grouped(claims, lambda claim: claim.slot)
        self._called_off: dict[str, list[Remark]] = defaultdict(list)
        # These two are kept by whose they are, and by topic.
        self._denied: dict[tuple[str, str], list[Remark]] = defaultdict(list)
        self._doubted: dict[tuple[str, str], list[Remark]] = defaultdict(list)
        self._taken_back: dict[str, list[tuple[int, Remark]]] = defaultdict(list)
        """By the episode that they take back, each with how far into it they reach."""
        self._at_home: dict[str, list[tuple[Period, Remark]]] = defaultdict(list)
        for episode in episodes:
            if plans.may_change_plans(episode.text):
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
            if plans.takes_back(sentence):
                self._taken_back[episode.id].append((start, remark))
                if before := turn_before(self._graph, episode):
                    self._taken_back[before.id].append((len(before.text), remark))
            if plans.stays_home(sentence):
                said = from_micros(episode.at, episode.offset_s)
                dates = find_dates(sentence, said, order=self._order)
                self._at_home[speaker] += [(date.period, remark) for date in dates]
            if plans.goes_elsewhere(sentence):
                self._doubted[speaker, plans.JOURNEY].append(remark)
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
            and not self._is_about_a_successor(remark, planned)
        )

    def _is_about_a_successor(self, remark: Remark, planned: Planned) -> bool:
        """Calling off this year's trip to a place says nothing of last year's."""
        claim, _, plan = planned
        over = to_micros(plan.period.end)
        if remark.said < over or str(plan.period.start.year) in remark.text:
            return False
        return any(
            over <= other.said <= remark.said
            and other.happened_from is not None
            and other.said < other.happened_from
            and not denies(other)
            and plan.topics - {plans.JOURNEY} <= plans.topics_of(other.text)
            and (other.happened_from <= remark.said or not plans.denies_the_past(remark.text))
            for other in self._graph.having(ClaimRow, "slot", [claim.slot])
        )

    def doubt(self, planned: Planned) -> Remark | None:
        claim, episode, plan = planned
        speaker, over = name_key(episode.speaker or ""), to_micros(plan.period.end)
        remarks = [*self._doubted.get((speaker, _ANYTHING), ())]
        remarks += _about(plan, speaker, self._doubted)
        taken_back = self._taken_back.get(episode.id, ())
        remarks += [remark for reach, remark in taken_back if (claim.span_end or 1) <= reach]
        remarks += [
            remark
            for period, remark in self._at_home.get(speaker, ())
            if plans.JOURNEY in plan.topics
            and period.start <= plan.period.start
            and plan.period.end <= period.end
        ]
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
        timely = [
            remark
            for remark in remarks
            if claim.said <= remark.said < over + _AFTERMATH
            # A plan that takes another's place is no doubt about itself.
            and not (remark.episode == episode.id and remark.text in _sentence_of(claim, episode))
        ]
        return _first(timely) or _first(self._renewals(planned))

    def _renewals(self, planned: Planned) -> Iterable[Remark]:
        """A claim with no date of its own joins the fact of an old plan in the same words."""
        claim, episode, plan = planned
        for other in self._slots.get(claim.slot, ()):
            if other.value_lane != claim.value_lane or other.happened_from is not None:
                continue
            said = from_micros(other.said, episode.offset_s)
            if other.said > claim.said and plans.may_be_plan(other.text):
                anew = plans.read_plan(other.text, said, None, self._order)
                if anew.period.start >= plan.period.end if anew else said >= plan.period.end:
                    yield _remark(other)


def second_thoughts(graph: Snapshot, planned: Collection[Planned], order: Order) -> SecondThoughts:
    """From all that was said since the first of the plans."""
    if not planned:
        return SecondThoughts(graph, (), (), (), order)
    since = min(each.claim.said for each in planned)
    entities = entity_keys(graph, {each.claim.subject_key for each in planned}).values()
    subjects = with_aliases(graph, set(entities))
    episodes = graph.select(EpisodeRow, ("at", ">=", since))
    claims = graph.select(ClaimRow, ("subject_key", "in", subjects), ("said", ">=", since))
    return SecondThoughts(graph, planned, episodes, claims, order)


def plans_among(graph: Snapshot, texts: Mapping[str, str], order: Order) -> dict[str, Planned]:
    """`texts` are the wordings of claims, by their ids. Returns those that are plans."""
    claims = graph.having(ClaimRow, "id", texts)
    episodes = {e.id: e for e in graph.having(EpisodeRow, "id", {c.episode for c in claims})}
    found: dict[str, Planned] = {}
    for claim in claims:
        if episode := episodes.get(claim.episode):
            said, when = from_micros(episode.at, episode.offset_s), _happened(claim, episode)
            if plan := plans.read_plan(texts[claim.id], said, when, order):
                found[claim.id] = Planned(claim, episode, plan)
    return found


def _happened(claim: ClaimRow, episode: EpisodeRow) -> Period | None:
    if claim.happened_from is None or claim.happened_to is None or not claim.happened_precision:
        return None
    return Period(
        start=from_micros(claim.happened_from, episode.offset_s),
        end=from_micros(claim.happened_to, episode.offset_s),
        precision=claim.happened_precision,
    )


def turn_before(graph: Snapshot, episode: EpisodeRow) -> EpisodeRow | None:
    """The speaker's message before this one."""
    in_session: list[Condition] = [("session", "=", episode.session)] if episode.session else []
    recent = graph.select(
        EpisodeRow,
        ("at", "<=", episode.at),
        *in_session,
        order=("at", "arrival"),
        descending=True,
        limit=_TURNS_APART,
    )
    earlier = (each for each in recent if (each.at, each.arrival) < (episode.at, episode.arrival))
    return next(
        (e for e in earlier if (e.speaker, e.role) == (episode.speaker, episode.role)), None
    )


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


def _sentence_of(claim: ClaimRow, episode: EpisodeRow) -> list[str]:
    """The claim's own sentence, if that is one with "instead"."""
    spans = (span for span in sentence_spans(episode.text) if (claim.span_start or 0) < span[1])
    own = episode.text[slice(*next(spans, (0, 0)))].strip()
    return [own] if plans.goes_elsewhere(own) else []


def _remark(claim: ClaimRow) -> Remark:
    return Remark(claim.text, claim.said, claim.episode)


def _first(remarks: Iterable[Remark]) -> Remark | None:
    return min(remarks, key=lambda remark: (remark.said, remark.text), default=None)
