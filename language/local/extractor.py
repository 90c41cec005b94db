"""The local extractor: text to sentences, statements, readings and claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from ...events.claims import Claim, name_key
from ..dates import find_dates
from ..extraction import DatePhrase, Extraction, Turn, Utterance
from .actions import read_action
from .changes import read_change
from .claims import claims_of, corrected, dates_of, quotation, remark, span_of, stray_correction
from .clauses import Statement, statements
from .copula import read_copula
from .endings import left_profession, rejected_by
from .idle import is_acknowledgement, is_idle
from .introductions import introduced
from .placements import read_placement
from .plain import read_plain
from .pronouns import bind_pronouns, note_change, note_referents, note_topics, with_vacancy
from .quantities import read_quantity
from .reading import Context, Reading
from .stance import hedges, takes_back
from .syntax import Clause
from .systems import read_system
from .the_user import USER, TheUser
from .timing import mark_duration
from .tokens import Tokens, sentences, words
from .twins import twin_endings
from .voices import is_exercise, is_make_believe, quotes_another

DateOrder = Literal["day-first", "month-first"]
_RULES = (read_system, read_placement, read_change, read_quantity, read_action, read_copula)
_PRESENT = frozenset({"is", "are", "am", "will"})


class LocalExtractor:
    """A grammar of English statements. It needs no model, and reads no clock."""

    name = "local"
    window = None

    def __init__(self, date_order: DateOrder = "month-first") -> None:
        self._date_order: DateOrder = date_order

    def read(self, turns: Sequence[Turn], context: object) -> list[Extraction]:
        return [self.extract(turn.utterance) for turn in turns]

    def extract(self, utterance: Utterance) -> Extraction:
        voice = _speaker(utterance), USER if utterance.role == "assistant" else None
        context, the_user = Context(*voice), TheUser()
        claims: list[Claim] = []
        dates: list[DatePhrase] = []
        previous: Tokens = ()
        settled = 0  # The claims after this many are those of the sentence before.
        pretending = False
        for tokens in sentences(utterance.text):
            note_topics(tokens, previous, context)
            context.cased = tokens[0].text.istitle() or any(token.proper for token in tokens)
            self._mark_dates(tokens, utterance, None)
            retold = the_user.as_speaker(tokens)
            context.speaker, context.addressee = (USER, None) if retold else voice
            if takes_back(tokens):
                del claims[settled:]
            amended = corrected(claims[-1], tokens, context) if claims[settled:] else None
            settled = len(claims)
            pretending = is_make_believe(tokens, pretending)
            if amended:
                claims[-1] = amended
            elif quotes_another(tokens):
                claims += quotation(tokens, context)
            elif not pretending and not is_exercise(tokens):
                for whole in statements(with_vacancy(retold or tokens, context)):
                    for statement in introduced(whole, tokens, previous, context):
                        claims += self._claims(statement, context, utterance)
                if len(claims) == settled and tokens[-1].word != "?" and not hedges(tokens):
                    claims += stray_correction(tokens, context)
            dates += dates_of(retold or tokens)
            previous = tokens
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
        mark_duration(clause, utterance.at)
        readings = _read(clause, context)
        readings = [*rejected_by(clause, readings), *left_profession(clause, context), *readings]
        note_referents(clause, readings, context)
        # "The deadline moved to Friday" is past, but its Friday is not.
        dated_value = any(dates_of(reading.value_tokens) for reading in readings)
        # Nor is that of "she said the deadline is Friday", which has a verb of its own.
        dated_value = dated_value or not _PRESENT.isdisjoint(words(clause.rest))
        if clause.verb.tense != "present" and dates_of(spoken) and not dated_value:
            self._mark_dates(spoken, utterance, clause.verb.tense)
        elif (
            clause.verb.tense == "present"
            and not clause.is_occurrence
            and _lapsed(spoken, utterance)
        ):
            self._mark_dates(spoken, utterance, "future")
        note_change(clause, dates_of(spoken), context)
        for reading in readings:
            changed = (
                reading.aspect == "change" or clause.replaces or "new" in words(clause.subject)
            )
            for claim in claims_of(reading, statement, clause, context, utterance):
                yield from twin_endings(claim, clause, changed, context, utterance.at)
                yield claim


def _speaker(utterance: Utterance) -> str:
    """As given, since it may be an id. A role in place of a name is spelt as with no name."""
    name = (utterance.speaker or "").strip()
    name = name or ("assistant" if utterance.role == "assistant" else "user")
    return name.title() if name in ("user", "assistant") else name


def _lapsed(tokens: Tokens, utterance: Utterance) -> bool:
    """Whether an "until" was placed in the past, as the "got" of "I've got it until May" does."""
    return any(d.relation == "until" and d.period.end <= utterance.at for d in dates_of(tokens))


def _read(clause: Clause, context: Context) -> list[Reading]:
    """The first rule that knows the clause decides."""
    if clause.subject[0].word in ("you", "your") and (not context.addressee or clause.verb.modal):
        return []  # Said of a listener whose name we lack, or an assistant's advice or guess.
    if context.addressee and is_acknowledgement(clause):
        return []
    if not clause.verb.modal or clause.verb.negated or clause.verb.lemma == "prefer":
        for rule in _RULES:
            if readings := rule(clause, context):
                return readings
    return [] if is_idle(clause) else read_plain(clause, context)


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
