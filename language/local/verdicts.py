"""What comes of a finding, given how it bears on known claims. Pure.

A wrong closure hides a true fact, so the networks must be sure, and the words must be of a kind
that can close it. Anything less is a doubt.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

from ...events.claims import Claim, Rejection, name_key
from ..english.classes import AUXILIARIES
from ..english.numbers import NUMBER_WORDS
from ..english.terms import terms
from ..extraction import KnownClaim, Utterance
from ..timing import aside
from ..updates import Doubt, Update, displaces, filed_with, is_in_slot
from .findings import Found
from .judging import Link, Links
from .labels import NAMES, Finding
from .wording import CORRECTS, SAID, reworded, statement

_REPLACED, _ENDED, _IN_ITS_SLOT, _SAID_PLAINLY = 0.985, 0.9, 0.92, 0.35
"""The chances at which a known claim is closed: by a value in another slot, by an ending, by a
value in its own slot, and by one that is about all that its turn says."""
_ENDED_IN_ITS_SLOT = 0.8
LIKELY, PROBABLE, POSSIBLE = 0.7, 0.3, 0.18
"""Those at which it lends its slot, is put in doubt, and is so if it is a value's likeliest."""
_ASSERTED, _PLAIN = 0.5, 0.7
"""The chances that a finding and its kind must have to close anything."""
_ASIDE = 24
"""Characters that may stand beside a plain statement."""
_ONE_THING = 14
"""A statement of more words may tell several things, so it is never closed."""
_DIGITS_OF_A_PHONE = 7
_LONG_AGO = timedelta(days=366)
_HOLDS = {"home": "place", "employer": "org", "manager": "person"}
CEASED = re.compile(r"\bno longer\b(?!.*(?:[,;]| but | now ))", re.IGNORECASE)
_FIGURE = re.compile(r"\d+")
_PIECE = re.compile(r"\d+|(?!v\d)[^\W\d]+|[^\w\s]")
_LAST_DIGITS = re.compile(r"(?<=\d[ -])\d+$")

Draft = Callable[[Finding, Claim | None], Claim]
"""Makes a finding's claim, in its own slot or in that of another claim."""


def outcomes(
    found: Found,
    own: Claim,
    draft: Draft,
    said: Utterance,
    links: Links,
    known: Sequence[KnownClaim],
) -> Iterator[tuple[Claim | Doubt, KnownClaim | None]]:
    """`own` is its claim before memory has a say. Each outcome comes with the known claim from
    which it takes words."""
    finding, claim = found.finding, own
    repeated = next((each for each in known if _repeats(own, each.claim)), None)
    if repeated and links.get(repeated, Link()).ends >= PROBABLE:  # "Elm let me go."
        own = claim = statement(finding.quote, said)
    elif repeated:
        own = claim = own.model_copy(update={"value": repeated.claim.value})
        if repeated.claim.valid_to is None and claim.mode == "add":  # It goes on, as before.
            own = claim = own.model_copy(update={"valid_to": None, "valid_to_precision": None})
        links = {}
    sure = [old for old, link in links.items() if _is_sure(found, own, old.claim, link, said.text)]
    if finding.kind != "end" and sure and max(links, key=lambda old: links[old].closes) not in sure:
        sure = []  # It more likely replaces something else.
    target = _target(finding, own, links, sure)
    if target and finding.kind == "end":
        ending = claim.model_copy(update={"mode": "end", "valid_to": None, "happened": None})
        claim = filed_with(ending, target.claim, known)
    elif target:
        claim = claim if is_in_slot(claim, target.claim) else draft(finding, target.claim)
        claim = _in_place_of(claim, target.claim, links[target], said.text)
        claim = filed_with(claim, target.claim, known)
    if claim.mode == "set" and any(_holds(claim, each.claim) for each in sure):
        claim = reworded(claim)
    if claim.mode == "end" and target and target.claim.category == "event":
        yield statement(finding.quote, said), None  # That a plan is off is news of its own.
    rivals = [each for each in known if each.claim.attribute == claim.attribute]
    if any(_is_long_before(claim, each.claim) for each in rivals):
        claim, links = aside(claim, "former"), {}
    if (
        claim.mode == "set"
        and finding.kind == "set"
        and own.valid_to
        and found.slot_chance > _PLAIN
    ):
        sure = [each for each in rivals if displaces(claim, each.claim)]  # It only interrupts.
    best = max(links.values(), key=lambda link: link.closes, default=None)

    def doubts(old: KnownClaim) -> bool:
        link = links.get(old, Link())
        if found.slot_chance > _PLAIN and displaces(claim, old.claim):
            return True
        return link.closes + link.doubts >= (POSSIBLE if link is best else PROBABLE)

    update = Update(claim, said.at, rivals, None, [*links])
    for outcome in update.outcomes(sure.__contains__, doubts):
        if isinstance(outcome, Rejection):
            yield statement(finding.quote, said), None
        elif isinstance(outcome, Doubt):
            yield outcome, None
        elif outcome.mode == "end":
            yield outcome, next((old for old in sure if displaces(outcome, old.claim)), target)
        else:
            yield outcome, None if _words(outcome) == _words(own) else target


def _target(
    finding: Finding, claim: Claim, links: Links, sure: Sequence[KnownClaim]
) -> KnownClaim | None:
    """The known claim that it ends, or whose slot it takes."""
    if finding.kind == "end":
        return max(sure, key=lambda old: links[old].closes, default=None)
    fits = {old: _fit(finding, claim, old.claim, link) for old, link in links.items()}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or fits[best] < LIKELY:
        return None
    return best if best in sure or claim.attribute == SAID or links[best].same >= LIKELY else None


def _is_sure(found: Found, claim: Claim, old: Claim, link: Link, text: str) -> bool:
    kind = found.finding.kind
    is_manifold = old.attribute == SAID and len(old.value.split()) > _ONE_THING
    is_aside = claim.attribute.startswith("planned ") or old.attribute.startswith("former ")
    if found.chance < _ASSERTED or found.kind_chance < _PLAIN:
        return False
    if is_manifold or is_aside or claim.valid_to or _is_told(claim, old, kind):
        return False
    if displaces(claim, old):
        return link.closes >= _IN_ITS_SLOT or _says_so_plainly(found, claim, old, link, text)
    if kind in ("set", "next", "will"):
        is_past = old.category == "event" and old.mode == "add" and old.happened is None
        return link.replaces >= _REPLACED and (kind == "will" or not is_past)
    words, others = set(terms(claim.value)), set(terms(f"{old.attribute} {old.text}"))
    is_another = bool(found.finding.value_type) and not words <= others
    is_ending = kind == "end" or (kind == "not" and not words.isdisjoint(terms(old.value)))
    least = _ENDED_IN_ITS_SLOT if is_in_slot(claim, old) else _ENDED
    return is_ending and link.closes >= least and not is_another


def _says_so_plainly(found: Found, claim: Claim, old: Claim, link: Link, text: str) -> bool:
    """Where a turn says little else than the slot's new value, the judge matters less."""
    if claim.polarity != old.polarity:  # It denies that very value.
        is_explicit = bool(CEASED.search(text, *found.finding.quote))
        return found.slot_chance > _PLAIN and (
            is_explicit or _is_plain(found, text, len(text) // 2)
        )
    figures = [_FIGURE.findall(each.value) for each in (claim, old)]
    is_another_figure = all(figures) and figures[0] != figures[1]
    value_type = found.finding.value_type
    is_fitting = value_type == _HOLDS.get(claim.attribute, value_type)
    is_a_name = bool(value_type) and claim.value[0].isupper()
    is_exact = (is_another_figure or is_a_name) and not found.borrows
    is_fitting &= is_exact or found.slot_chance > _PLAIN
    least = _SAID_PLAINLY / 3 if is_exact else _SAID_PLAINLY
    return is_fitting and link.closes >= least and _is_plain(found, text, _ASIDE)


def _is_plain(found: Found, text: str, aside: int) -> bool:
    """Whether it is a statement with at most `aside` characters beside it."""
    start, end = found.finding.quote
    asks = "?" in text or text.lower().partition(" ")[0] in AUXILIARIES
    return end - start > len(text) - aside and not asks


def is_doubted(link: Link | None) -> bool:
    return link is not None and link.closes + link.doubts >= PROBABLE


def _repeats(claim: Claim, old: Claim) -> bool:
    """In another spelling, as "10mg" does "10 mg", and "three" does "3"."""
    if claim.attribute != old.attribute or not is_in_slot(claim, old):
        return False
    own, other = (
        [NUMBER_WORDS.get(a, a) for a in _PIECE.findall(name_key(c.value))] for c in (claim, old)
    )
    return own == other and (claim.polarity, claim.happened) == (old.polarity, old.happened)


def _holds(claim: Claim, old: Claim) -> bool:
    """Whether its sentence names the value that it replaces."""
    value = name_key(old.value)
    return value in name_key(claim.text) and value not in name_key(f"{claim.subject} {claim.value}")


def _is_told(claim: Claim, old: Claim, kind: str) -> bool:
    """Whether the old value has all the words of the new one, which is then hardly news."""
    words = terms(claim.value)
    is_new_value = kind not in ("will", "end") and claim.polarity == old.polarity and bool(words)
    return is_new_value and set(words) <= set(terms(old.value))


def _fit(finding: Finding, claim: Claim, old: Claim, link: Link) -> float:
    """The chance that it repeats the old claim, or gives its slot another value."""
    is_other = claim.attribute != old.attribute and {claim.attribute, old.attribute} <= {*NAMES}
    if old.attribute == SAID or is_other or old.polarity != claim.polarity:
        return 0
    if link.same > link.closes:
        return link.same * (_is_told(claim, old, finding.kind) and claim.category != "event")
    return link.replaces * (
        (finding.kind in ("set", "next") and old.mode == "set") or is_in_slot(claim, old)
    )


def _in_place_of(claim: Claim, old: Claim, link: Link, words: str) -> Claim:
    if link.same > link.closes:
        return claim.model_copy(update={"value": old.value})
    is_long = sum(map(str.isdigit, old.value)) >= _DIGITS_OF_A_PHONE
    last = is_long and CORRECTS.search(words) and _LAST_DIGITS.search(old.value)
    if last and claim.value.isdigit() and len(claim.value) == len(last[0]):
        value = old.value[: last.start()] + claim.value  # Only the end of a number is corrected.
        text = old.text.replace(old.value, value) if old.value in old.text else claim.text
        return claim.model_copy(update={"value": value, "text": text})
    return claim


def _is_long_before(claim: Claim, old: Claim) -> bool:
    """A move of years ago, told today, is a memory if a later home is known."""
    start, other = claim.valid_from, old.valid_from
    is_open = claim.mode == "set" and claim.valid_to is None and displaces(claim, old)
    return is_open and start is not None and other is not None and other - start > _LONG_AGO


def _words(claim: Claim) -> tuple[str, ...]:
    return claim.subject, claim.attribute, name_key(claim.value), claim.text
