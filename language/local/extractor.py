"""The local extractor: a turn to passages, findings, and claims that fit what is known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from ...events.claims import Claim
from ...runtime.priority import give_way
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..dates.sentence import Order, Tense
from ..discourse.acts import acts_of
from ..discourse.borrowed import blanked
from ..english.sentences import sentences_of
from ..english.terms import terms
from ..extraction import USER, Extraction, ExtractorContext, KnownClaim, Turn, Utterance
from ..updates import Doubt, displaces, is_in_slot, settle
from ..wording.persons import is_foreign, is_latin
from .dates import dated
from .findings import Found
from .judging import judged
from .labels import Finding, Span
from .network import network
from .overlaps import distinct
from .passages import Passage, passages, spoken
from .verdicts import CEASED, LIKELY, is_doubted, outcomes
from .wording import SAID, claim_of, statement

_ASSERTED, _NEWS, _FOREIGN_NEWS = 0.35, 0.7, 0.45
"""The chances at which a finding is kept, and a sentence in which none was found."""
_SLOTTED, _DENIED = 0.45, 0.6
"""Those at which its slot is believed, and that of an ending of something unknown."""
_LONGEST_NOTE = 400
_DOUBLE_NEGATIVE = re.compile(r"(?:n['’]?t|not|never) (?:\w+ )?(?:hate|dislike|mind)\b")
_OF_THE_LISTENER = re.compile(r"\b(?:your?|user)\b", re.IGNORECASE)

_Traced = tuple[Claim | Doubt, list[str]]
"""With the other episodes from which it takes words."""


class LocalExtractor:
    """It runs on this machine, needs no download, and reads no clock."""

    name = "local"
    window = None

    def __init__(self, date_order: Order = "month-first") -> None:
        self._date_order: Order = date_order

    def read(self, turns: Sequence[Turn], context: ExtractorContext) -> list[Extraction]:
        return [self.extract(turn.utterance, context) for turn in turns]

    def extract(self, said: Utterance, context: ExtractorContext | None = None) -> Extraction:
        context = context or ExtractorContext()
        before = [turn.utterance for turn in context.recent]
        users = [each for each in before if each.role == "user"]
        said = replace(said, addressee=users[-1].name if users else USER)
        own = replace(said, text=spoken(said.text))
        is_reply = said.role == "assistant" and not said.in_document and _is_reply(said, users)
        found: list[_Traced] = []
        for passage in passages(_to_the_listener(own) if is_reply else own, before):
            give_way()
            found += self._passage(passage, context)
        found = [each for each in found if _may_say(said, each[0], context, is_reply=is_reply)]
        claims = [outcome for outcome, _ in found if isinstance(outcome, Claim)]
        doubted = dict.fromkeys(each.known for each, _ in found if isinstance(each, Doubt))
        doubted |= dict.fromkeys(_retellings([*doubted], claims, context.known))
        draws_on = {episode for _, episodes in found for episode in episodes}
        if said.role == "assistant" and claims and said.addressee != USER:
            draws_on.update([t.episode for t in context.recent if t.utterance is users[-1]])
        return Extraction(
            claims=tuple(distinct(claims, said.text)),
            dates=tuple(find_dates(own.text, said.at, order=self._date_order)),
            doubts=tuple(old.id for old in doubted if not settle(claims, old.claim)),
            draws_on=tuple(sorted(draws_on)),
        )

    def _passage(self, passage: Passage, context: ExtractorContext) -> Iterator[_Traced]:
        said, within = passage.turns[0], (passage.own[0].start, passage.own[-1].end)

        @cache
        def dates_in(tense: Tense | None) -> list[DatePhrase]:
            text = said.text[slice(*within)]
            return find_dates(text, said.at, tense=tense, order=self._date_order)

        def draft(finding: Finding, slot: Claim | None) -> Claim:
            return dated(claim_of(finding, said, slot), finding, said, within[0], dates_in)

        tagged = network().tag(passage)
        found = [_within_its_means(each, said) for each in tagged.found]
        drafts = [draft(each.finding, None) for each in found]
        known = [*context.older(drafts), *context.known] if drafts else context.known
        recent = [turn.episode for turn in context.recent[::-1][: len(passage.turns) - 1]]
        whole, *links = judged(network(), passage, tagged, drafts, known, set(recent))
        kept: list[Finding] = []
        for each, claim, own in zip(found, drafts, links, strict=True):
            if each.chance < _ASSERTED and all(link.closes < LIKELY for link in own.values()):
                whole |= own
                continue
            kept.append(each.finding)
            sources = [recent[back - 1] for back in each.borrows]
            for outcome, old in outcomes(each, claim, draft, said, own, known):
                yield outcome, [*sources, *([old.episode] if old else [])]
        yield from ((Doubt(old), []) for old, link in whole.items() if is_doubted(link))
        yield from ((claim, []) for claim in _statements(said, within, kept))


def _retellings(
    doubted: Sequence[KnownClaim], claims: Sequence[Claim], known: Sequence[KnownClaim]
) -> Iterator[KnownClaim]:
    """Other claims of the same turn that name a value which is now closed or in doubt."""
    attributes = {claim.attribute for claim in claims}
    near = (each for each in known if each.claim.attribute in attributes)
    for old in (*doubted, *(a for a in near if any(displaces(c, a.claim) for c in claims))):
        siblings = (each for each in known if each.episode == old.episode and each is not old)
        is_statement = (each for each in siblings if each.claim.attribute == SAID)
        yield from (each for each in is_statement if old.claim.value in each.claim.text)


def _within_its_means(found: Found, said: Utterance) -> Found:
    """A slot that is only a guess is left out, so that the words are kept as they were said."""
    before = said.text[found.finding.quote[0] : found.finding.value[0]]
    if found.finding.kind in ("set", "add") and CEASED.search(before):
        found = found._replace(finding=found.finding._replace(kind="end"))
    if not terms(said.text[slice(*found.finding.value)]) and found.finding.kind != "end":
        found = found._replace(chance=found.chance**4)  # A word such as "my" is seldom a value.
    if found.finding.kind in ("end", "not"):
        is_double = _DOUBLE_NEGATIVE.search(said.text, *found.finding.quote)
        if min(found.slot_chance, found.kind_chance - 0.1) >= _DENIED and not is_double:
            return found
    elif min(found.slot_chance, found.chance - 0.05) >= _SLOTTED:
        return found
    unfiled = found.finding._replace(owner="I", subject="", name="", topic="")
    return found._replace(finding=unfiled, borrows=frozenset())


def _statements(said: Utterance, within: Span, found: list[Finding]) -> Iterator[Claim]:
    """News that gave no finding, such as any in a script that the network cannot read."""
    for start, end in sentences_of(said.text[slice(*within)]):
        span = within[0] + start, within[0] + end
        words = said.text[slice(*span)]
        is_read = any(each.value[0] < span[1] and span[0] < each.value[1] for each in found)
        if is_read or said.in_document or said.role != "user" or words.endswith(("?", "？")):
            continue
        least = 0 if not is_latin(words) else _FOREIGN_NEWS if is_foreign(words) else _NEWS
        if len(terms(words)) > 2 and acts_of(words).news >= least:
            yield statement(span, said)


def _is_reply(said: Utterance, users: Sequence[Utterance]) -> bool:
    """Else it is a note, such as an agent writes to remember something."""
    asked = users and ("?" in users[-1].text or acts_of(users[-1].text).news < 0.5)
    return len(said.text) > _LONGEST_NOTE or bool(asked)


def _to_the_listener(said: Utterance) -> Utterance:
    """Of a reply, only what it tells of its listener can be news."""
    spans = sentences_of(said.text)
    others = [
        (start, end)
        for start, end in spans
        if said.text[end - 1] == "?" or not _OF_THE_LISTENER.search(said.text, start, end)
    ]
    return replace(said, text=blanked(said.text, others))


def _may_say(
    said: Utterance, outcome: Claim | Doubt, context: ExtractorContext, *, is_reply: bool
) -> bool:
    """A system prompt speaks for nobody, and an assistant mostly echoes what it was told."""
    if said.role not in ("assistant", "system") or said.in_document:
        return True
    if isinstance(outcome, Doubt) or outcome.attribute in (SAID, "instruction"):
        return False
    if (owner := outcome.subject.partition("'s ")[0]) == said.name:
        return False
    is_of_the_user = owner in (said.addressee, USER)
    if said.role == "system" or not is_of_the_user:
        return not (is_of_the_user or is_reply)
    told = [
        *(turn.utterance.text for turn in context.recent),
        *(k.claim.text for k in context.known),
    ]
    words = set(terms(outcome.value))
    is_echo = any(words <= set(terms(text)) for text in told if _may_hold(text, words))
    is_filled = any(is_in_slot(outcome, each.claim) for each in context.known)
    return outcome.mode != "end" and not is_echo and not (is_reply and is_filled)


def _may_hold(text: str, words: set[str]) -> bool:
    return all(word[:3] in text.lower() for word in words)
