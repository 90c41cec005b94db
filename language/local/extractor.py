"""The local extractor: text to sentences, statements, readings and claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from ...events.claims import Claim, name_key
from ..dates import find_dates
from ..extraction import DatePhrase, Extraction, Turn, Utterance
from .actions import read_action
from .changes import read_change
from .claims import claims_of, corrected, dates_of, remark, span_of
from .clauses import Statement, statements
from .copula import read_copula
from .plain import read_plain
from .pronouns import bind_pronouns, note_referents, note_topics
from .quantities import read_quantity
from .reading import Context, Reading
from .stance import is_small_talk, substance, takes_back
from .syntax import Clause
from .tokens import Tokens, sentences
from .vocabulary import PRONOUNS

DateOrder = Literal["day-first", "month-first"]


class LocalExtractor:
    """A grammar of English statements. It needs no model, and reads no clock."""

    name = "local"
    window = None

    def __init__(self, date_order: DateOrder = "month-first") -> None:
        self._date_order: DateOrder = date_order

    def read(self, turns: Sequence[Turn], context: object) -> list[Extraction]:
        return [self.extract(turn.utterance) for turn in turns]

    def extract(self, utterance: Utterance) -> Extraction:
        is_assistant = utterance.role == "assistant"
        context = Context(
            speaker=(utterance.speaker or "").strip() or ("Assistant" if is_assistant else "User"),
            addressee="User" if is_assistant else None,
        )
        claims: list[Claim] = []
        dates: list[DatePhrase] = []
        previous: Tokens = ()
        settled = 0  # The claims after this many are those of the sentence before.
        for tokens in sentences(utterance.text):
            note_topics(tokens, previous, context)
            previous = tokens
            context.cased = tokens[0].text.istitle() or any(token.proper for token in tokens)
            self._mark_dates(tokens, utterance, None)
            if takes_back(tokens):
                del claims[settled:]
            amended = corrected(claims[-1], tokens, context) if claims[settled:] else None
            settled = len(claims)
            if amended:
                claims[-1] = amended
            else:
                for statement in statements(tokens):
                    claims += self._claims(statement, context, utterance)
            dates += dates_of(tokens)
        return Extraction(_distinct(claims), tuple(dates))

    def _mark_dates(
        self, tokens: Tokens, utterance: Utterance, tense: Literal["past", "future"] | None
    ) -> None:
        start, end = span_of(tokens)
        text = utterance.text[start:end]
        for found in find_dates(text, utterance.at, tense=tense, order=self._date_order):
            date = replace(found, span=(found.span[0] + start, found.span[1] + start))
            for token in tokens:
                if date.span[0] <= token.start < token.end <= date.span[1]:
                    token.date = date

    def _claims(
        self, statement: Statement, context: Context, utterance: Utterance
    ) -> Iterator[Claim]:
        clause = statement.clause
        if clause is None:
            yield from remark(statement.tokens, context, utterance)
            return
        spoken = [*statement.lead, *clause.tokens]
        bind_pronouns(clause, context)
        readings = _read(clause, context)
        note_referents(clause, readings, context)
        # "The deadline moved to Friday" is past, but its Friday is not.
        dated_value = any(dates_of(reading.value_tokens) for reading in readings)
        if clause.verb.tense != "present" and dates_of(spoken) and not dated_value:
            self._mark_dates(spoken, utterance, clause.verb.tense)
        for reading in readings:
            yield from claims_of(reading, statement, clause, context, utterance)


def _read(clause: Clause, context: Context) -> list[Reading]:
    """The first rule that knows the clause decides."""
    if clause.subject[0].word in ("you", "your") and (not context.addressee or clause.verb.modal):
        return []  # Said of a listener whose name we lack, or an assistant's advice or guess.
    if not clause.verb.modal or clause.verb.negated or clause.verb.lemma == "prefer":
        for rule in (read_change, read_quantity, read_action, read_copula):
            if readings := rule(clause, context):
                return readings
    return [] if _is_idle(clause) else read_plain(clause, context)


def _is_idle(clause: Clause) -> bool:
    if clause.subject[-1].word in PRONOUNS and not clause.is_first_person:
        return substance(clause.rest) < 2 and not any(token.proper for token in clause.rest)
    works = clause.is_first_person and clause.verb.lemma == "work" and not clause.verb.progressive
    return is_small_talk(clause.tokens) and not (clause.has_ceased or works)


def _distinct(claims: list[Claim]) -> tuple[Claim, ...]:
    """Drops repeats, and "it was X" where the same message says what it is now."""
    replaced = {(name_key(c.subject), f"former {c.attribute}") for c in claims if c.mode == "set"}
    distinct: dict[tuple[object, ...], Claim] = {}
    for claim in claims:
        slot = name_key(claim.subject), claim.attribute
        if slot in replaced and not claim.happened:
            continue
        when = claim.happened, claim.valid_from, claim.valid_to
        key = (*slot, name_key(claim.value), claim.mode, claim.polarity, *when)
        distinct.pop(key, None)
        distinct[key] = claim
    return tuple(distinct.values())
