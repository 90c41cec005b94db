"""How a passage bears on what is known. Three steps cost ever more, and see ever fewer claims."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...events.claims import Claim, name_key
from ..extraction import KnownClaim
from ..updates import displaces
from .findings import chances_of
from .network import Network, Prepared, Tagged
from .passages import Passage

_CHOSEN, _WORTH_CHOOSING = 8, -4
_CHECKED, _WORTH_CHECKING = 3, 0.05
_SECOND = 0.3
"""The weight of the second opinion."""
_prepared = WeakKeyDictionary[KnownClaim, dict[str, Prepared]]()
"""An entry lives as long as its claim is held, so an erasure takes it too."""


class Link(NamedTuple):
    """The chances of the ways in which a value bears on a known claim."""

    none: float = 1
    same: float = 0
    replaces: float = 0
    ends: float = 0
    doubts: float = 0

    @property
    def closes(self) -> float:
        return self.replaces + self.ends


Links = dict[KnownClaim, Link]


def judged(
    network: Network,
    passage: Passage,
    tagged: Tagged,
    claims: Sequence[Claim],
    known: Sequence[KnownClaim],
    recent: set[str],
) -> list[Links]:
    """For the whole passage, and then for each value. `claims` are those of the values, and
    whatever one of them would close is always judged."""
    links: list[Links] = [{} for _ in tagged.queries]
    speaker, attributes = passage.turns[0].name, {claim.attribute for claim in claims}
    ready = [(_prepare(network, each, speaker), each.episode in recent) for each in known]
    nearness = network.nearness(passage, tagged, ready) if ready else np.zeros(0)
    rivals = {
        (place, row)
        for place, each in enumerate(known)
        if each.claim.attribute in attributes
        for row, claim in enumerate(claims, 1)
        if displaces(claim, each.claim)
    }
    best: list[int] = np.argsort(-nearness, kind="stable")[:_CHOSEN].tolist()
    chosen = sorted({*(each for each in best if nearness[each] > _WORTH_CHOOSING), *dict(rivals)})
    if not chosen:
        return links
    scores = network.judge(passage, tagged, [ready[place] for place in chosen])
    linked = 1 - chances_of(scores)[..., 0]
    linked[0] /= 2  # A value says more of a link than the whole passage does.
    pairs = {(chosen.index(place), row) for place, row in rivals}
    likeliest: list[int] = np.argsort(-linked.max(axis=0), kind="stable").tolist()
    for column in likeliest[: _CHECKED + len(claims)]:
        if linked[:, column].max() > _WORTH_CHECKING and chosen[column] not in dict(rivals):
            pairs.add((column, int(linked[:, column].argmax())))
    for column, row in sorted(pairs):
        second = network.check(tagged, row, ready[chosen[column]][0])
        blend = scores[row, column] * (1 - _SECOND) + second * _SECOND
        links[row][known[chosen[column]]] = Link(*chances_of(blend).tolist())
    return links


def _prepare(network: Network, known: KnownClaim, speaker: str) -> Prepared:
    claim, variants = known.claim, _prepared.setdefault(known, {})
    owner = claim.subject.partition("'s ")[0]
    name = owner if name_key(owner) == name_key(speaker) else speaker * (speaker in claim.text)
    if name not in variants:
        variants[name] = network.prepare(network.vocabulary.memo(claim, name))
    return variants[name]
