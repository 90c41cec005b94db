"""How a passage bears on what is known: which claims to judge, and what the verdicts lead to."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from weakref import WeakKeyDictionary

import numpy as np

from ...events.claims import Claim, Rejection, name_key
from ..extraction import KnownClaim, Utterance
from ..timing import aside
from ..updates import Doubt, Update, displaces, filed_with, is_in_slot
from .labels import NAMES, Finding
from .network import Link, Network, Prepared, Tagged
from .passages import Passage
from .wording import SAID, statement

SURE, LIKELY, POSSIBLE = 0.97, 0.7, 0.3
"""The chances at which a known claim is closed, lends its slot, and is put in doubt."""
_JUDGED, _WORTH_JUDGING = 8, -4
_LONG_AGO = timedelta(days=366)
_NO_LINK = Link(1, 0, 0, 0, 0)
_LAST_DIGITS = re.compile(r"(?<=\d[ -])\d+$")
_prepared = WeakKeyDictionary[KnownClaim, dict[str, Prepared]]()
"""An entry lives as long as its claim is held, so an erasure takes it too."""

Links = dict[KnownClaim, Link]
Draft = Callable[[Finding, Claim | None], Claim]
"""Makes a finding's claim, in its own slot or in that of another claim."""


def judged(
    network: Network,
    passage: Passage,
    tagged: Tagged,
    claims: Sequence[Claim],
    known: Sequence[KnownClaim],
    recent: set[str],
) -> list[Links]:
    """For the whole passage, and then for each value. It takes the few known claims that the
    passage most likely bears on, and any that one of `claims` would close."""
    speaker = passage.turns[0].name
    ready = [(_prepare(network, each, speaker), each.episode in recent) for each in known]
    nearness = network.nearness(passage, tagged, ready) if ready else np.zeros(0)
    attributes = {claim.attribute for claim in claims}
    for place, each in enumerate(known):
        if each.claim.attribute in attributes and any(displaces(c, each.claim) for c in claims):
            nearness[place] += 100
    best = np.argsort(-nearness, kind="stable")[: _JUDGED + len(claims)].tolist()
    if not (chosen := [place for place in best if nearness[place] > _WORTH_JUDGING]):
        return [{} for _ in tagged.queries]
    rows = network.judge(passage, tagged, [ready[place] for place in chosen])
    return [{known[place]: link for place, link in zip(chosen, row, strict=True)} for row in rows]


def _prepare(network: Network, known: KnownClaim, speaker: str) -> Prepared:
    claim, variants = known.claim, _prepared.setdefault(known, {})
    name = speaker if speaker in claim.text or speaker in claim.subject else ""
    if name not in variants:
        variants[name] = network.prepare(network.vocabulary.memo(claim, name))
    return variants[name]


def outcomes(
    finding: Finding,
    draft: Draft,
    said: Utterance,
    links: Links,
    known: Sequence[KnownClaim],
) -> Iterator[tuple[Claim | Doubt, KnownClaim | None]]:
    """What comes of a finding. Each outcome comes with the known
    claim from which it takes words."""
    claim, own = draft(finding, None), {old: a for old, a in links.items() if a.none < 1 - POSSIBLE}
    target = _target(finding, claim, own)
    if target and finding.kind == "end":
        ending = claim.model_copy(update={"mode": "end", "valid_to": None, "happened": None})
        claim = filed_with(ending, target.claim, known)
    elif target and not is_in_slot(claim, target.claim):
        claim = draft(finding, target.claim)
    if target and finding.kind != "end":
        claim = _in_place_of(claim, target.claim, own[target])
        claim = filed_with(claim, target.claim, known)
    rivals = [each for each in known if each.claim.attribute == claim.attribute]
    if any(_is_long_before(claim, each.claim) for each in rivals):
        claim, own = aside(claim, "former"), {}

    def closes(old: KnownClaim) -> bool:
        if claim.valid_to or claim.attribute.startswith("planned "):
            return displaces(claim, old.claim)  # It only interrupts.
        return links.get(old, _NO_LINK).closes >= SURE

    def doubts(old: KnownClaim) -> bool:
        return is_doubted(links.get(old, _NO_LINK))

    update = Update(claim, said.at, rivals, None, [*own])
    for outcome in update.outcomes(closes, doubts):
        if isinstance(outcome, Rejection):
            yield statement(finding.quote, said), None
        elif isinstance(outcome, Claim) and outcome.mode == "end":
            ended = (old for old in (*own, *rivals) if displaces(outcome, old.claim))
            yield outcome, next(ended, target)
        else:
            is_own = isinstance(outcome, Doubt) or _words(outcome) == _words(draft(finding, None))
            yield outcome, None if is_own else target


def is_doubted(link: Link) -> bool:
    return link.closes + link.doubts >= POSSIBLE


def _target(finding: Finding, claim: Claim, own: Links) -> KnownClaim | None:
    """The known claim that it ends, repeats or gives another value for."""

    def chance(known: KnownClaim) -> float:
        old, link = known.claim, own[known]
        if finding.kind == "end":
            return (link.closes >= SURE) * (1 + is_in_slot(claim, old) + link.closes)
        is_other = claim.attribute != old.attribute and {claim.attribute, old.attribute} <= {*NAMES}
        if old.attribute == SAID or is_other or old.polarity != claim.polarity:
            return 0
        if link.same > link.closes:
            return link.same * _is_same_value(claim, old)
        is_placed = claim.attribute != SAID and link.closes < SURE
        return link.replaces * (finding.kind in ("set", "next") and not is_placed)

    best = max(own, key=chance, default=None)
    return best if best and chance(best) >= LIKELY else None


def _is_same_value(claim: Claim, old: Claim) -> bool:
    """A repeat may leave words out, but one that adds any is news."""
    words, others = (set(re.findall(r"\w+", name_key(each.value))) for each in (claim, old))
    return words <= others and claim.category != "event"


def _in_place_of(claim: Claim, old: Claim, link: Link) -> Claim:
    if link.same > link.closes:
        return claim.model_copy(update={"value": old.value})
    last = _LAST_DIGITS.search(old.value)
    if last and claim.value.isdigit() and len(claim.value) == len(last[0]):
        value = old.value[: last.start()] + claim.value  # Only the end of a number is corrected.
        text = old.text.replace(old.value, value)
        return claim.model_copy(
            update={"value": value, "text": text if value in text else claim.text}
        )
    return claim


def _is_long_before(claim: Claim, old: Claim) -> bool:
    """A move of years ago, told today, is a memory if a later home is known."""
    start, other = claim.valid_from, old.valid_from
    is_open = claim.mode == "set" and claim.valid_to is None and displaces(claim, old)
    return is_open and start is not None and other is not None and other - start > _LONG_AGO


def _words(claim: Claim) -> tuple[str, ...]:
    return claim.subject, claim.attribute, claim.value, claim.text
