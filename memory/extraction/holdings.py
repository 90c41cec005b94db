"""What the local reader knows when it reads a turn: the claims that held when that was said.

A namespace's latest facts stay in memory and follow its graph, so a turn costs no scan.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...events.claims import Claim, attribute_key, name_key
from ...events.times import from_micros
from ...graph.rows import FOREVER, ClaimRow, EpisodeRow, FactRow, MentionRow
from ...graph.snapshot import Snapshot
from ...language.extraction import KnownClaim
from ...language.updates import displaces
from ...projector.rules import FIRST_HAND, is_first_hand, when_said
from ...projector.slots import claim_row, slot_id
from ...runtime.caches import CachedView, Caches, ViewCache
from .briefs import claim_of

_HELD, _OLDER, _FAR = 1_000, 8, 200
"""How many facts are held, how many more a slot or a name brings in, and after how many commits
they are read anew."""
_BYTES_EACH = 4_000

Moment = tuple[int, int]
_NEVER: Moment = FOREVER, 0


class Held(NamedTuple):
    known: KnownClaim
    said: Moment
    closed: Moment
    """When the words that closed it were said, or else when it runs out."""
    is_first_hand: bool


class _Latest(CachedView):
    def __init__(self) -> None:
        super().__init__()
        self.position = 0
        self.held: dict[str, Held] = {}
        self.is_whole = True

    @property
    def nbytes(self) -> int:
        return len(self.held) * _BYTES_EACH

    def move(self, now: Snapshot) -> None:
        if self.position and abs(now.position - self.position) <= _FAR:
            gone, facts = now.difference(FactRow, self.position)
            for fact in gone:
                self.held.pop(fact.claim, None)
        else:
            facts = now.select(
                FactRow, order=("valid_from", "id"), descending=True, limit=_HELD + 1
            )
            self.held, self.is_whole = {}, True
        self.is_whole &= len(self.held) + len(facts) <= _HELD
        self.held |= {each.known.id: each for each in _held(now, facts[:_HELD])}
        for oldest in list(self.held)[:-_HELD]:
            del self.held[oldest]
        self.position = now.position


class Holdings:
    def __init__(self, caches: Caches) -> None:
        self._views = ViewCache[_Latest](caches, max_bytes=32 << 20)

    def recollection(self, now: Snapshot) -> "Recollection":
        with self._views.lend(now.namespace, now.generation, _Latest) as view, view.moving():
            view.move(now)
            return Recollection([*view.held.values()], is_whole=view.is_whole)


class Recollection:
    """For one run of turns, oldest first. It takes in their claims before those are committed."""

    def __init__(self, held: list[Held], *, is_whole: bool) -> None:
        self._held = held
        self.is_whole = is_whole

    def at(self, episode: EpisodeRow) -> tuple[KnownClaim, ...]:
        return tuple(_standing(self._held, episode))

    def older(
        self, episode: EpisodeRow, claims: Sequence[Claim], now: Snapshot
    ) -> list[KnownClaim]:
        """Of what is not held, the latest in the claims' slots, and some that their values name."""
        facts: list[FactRow] = []
        for subject, attribute in {(c.subject, c.attribute) for c in claims if c.mode == "set"}:
            lane = "lane", "=", slot_id(name_key(subject), attribute_key(attribute))
            before = "valid_from", "<=", episode.at
            facts += now.select(
                FactRow, lane, before, order=("valid_from",), descending=True, limit=2
            )
        names = "entity", "in", {name_key(claim.value) for claim in claims}
        mentions = now.select(MentionRow, names, limit=_OLDER * len(claims))
        facts += now.having(FactRow, "id", {mention.fact for mention in mentions})
        held = {each.known.id for each in self._held}
        others = {fact.claim: fact for fact in facts if fact.claim not in held}
        return list(_standing(_held(now, [*others.values()]), episode))

    def add(self, episode: EpisodeRow, attempt: int, claims: Sequence[Claim]) -> None:
        """In place of whatever an earlier reading of the episode made and closed."""
        moment = episode.at, episode.arrival
        held = [
            each._replace(closed=_NEVER) if each.closed == moment else each
            for each in self._held[-2 * _HELD :]
            if each.said != moment
        ]
        for number, claim in enumerate(claims):
            value, is_repeat = name_key(claim.value), False
            for place, each in enumerate(held):
                old = each.known.claim
                if old.attribute != claim.attribute or not each.said <= moment < each.closed:
                    continue
                may_close = episode.role in FIRST_HAND or not each.is_first_hand
                if may_close and displaces(claim, old) and claim.valid_to is None:
                    held[place] = each._replace(closed=moment)
                is_repeat |= (old.subject, name_key(old.value), old.polarity, old.happened) == (
                    *(claim.subject, value, claim.polarity, claim.happened),
                )
            if claim.mode != "end" and not is_repeat:
                row = claim_row(claim, episode, attempt, number)
                held.append(Held(_known(row), moment, (row.end or FOREVER, 0), is_first_hand(row)))
        self._held = held


def _standing(held: Iterable[Held], episode: EpisodeRow) -> Iterator[KnownClaim]:
    moment = episode.at, episode.arrival
    return (each.known for each in held if each.said < moment <= each.closed)


def _held(now: Snapshot, facts: Sequence[FactRow]) -> list[Held]:
    """In the order in which they were said."""
    ids = {claim for fact in facts for claim in (fact.claim, fact.ended_by) if claim}
    rows = {row.id: row for row in now.having(ClaimRow, "id", ids)}
    held = [
        Held(
            _known(row),
            when_said(row),
            when_said(rows[fact.ended_by])
            if fact.ended_by in rows
            else (fact.valid_to or FOREVER, 0),
            is_first_hand(row),
        )
        for fact in facts
        if (row := rows.get(fact.claim))
    ]
    return sorted(held, key=lambda each: each.said)


def _known(row: ClaimRow) -> KnownClaim:
    return KnownClaim(row.id, row.episode, claim_of(row, row.said), from_micros(row.said).date())
