"""The local extractor: sentences, statements, readings, claims."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ...events.claims import Claim, name_key
from ..dates import find_dates
from ..extraction import DatePhrase, Extraction, Utterance
from .actions import read_action, read_plain
from .changes import read_change
from .clauses import Statement, statements
from .copula import read_copula
from .nouns import is_name, names_in
from .pronouns import bind_pronouns, note_referents
from .reading import Context, Reading
from .stance import is_request, is_small_talk, substance
from .syntax import Clause
from .timing import Timing, place
from .tokens import Token, Tokens, sentences, spell, words
from .vocabulary import LIGHT_WORDS, PRONOUNS, mentions, word_set
from .wording import sentence

DateOrder = Literal["day-first", "month-first"]
_LOOKING_BACK = word_set(
    "when_i_was when_we_were as_a_kid as_a_child as_a_teenager as_a_student back_then back_when "
    "growing_up years_ago long_ago at_the_time"
)


class LocalExtractor:
    """A grammar of English statements. It needs no model, and reads no clock."""

    name = "local"

    def __init__(self, date_order: DateOrder = "month-first") -> None:
        self._date_order: DateOrder = date_order

    def extract(self, utterance: Utterance) -> Extraction:
        is_assistant = utterance.role == "assistant"
        context = Context(
            speaker=(utterance.speaker or "").strip() or ("Assistant" if is_assistant else "User"),
            addressee="User" if is_assistant else None,
            cased=False,
        )
        claims: dict[tuple[object, ...], Claim] = {}
        dates: list[DatePhrase] = []
        for tokens in sentences(utterance.text):
            context.cased = tokens[0].text[0].isupper() and not spell(tokens).isupper()
            context.cased |= any(token.proper for token in tokens)
            self._mark_dates(tokens, utterance, None)
            for statement in statements(tokens):
                for claim in self._claims(statement, context, utterance):
                    said = name_key(claim.subject), claim.attribute, name_key(claim.value)
                    key = (*said, claim.mode, claim.polarity, claim.happened, claim.valid_from)
                    claims.pop(key, None)
                    claims[key] = claim
            dates += _dates_of(tokens)
        return Extraction(tuple(claims.values()), tuple(dates))

    def _mark_dates(
        self, tokens: Tokens, utterance: Utterance, tense: Literal["past", "future"] | None
    ) -> None:
        start, end = min(t.start for t in tokens), max(t.end for t in tokens)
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
            yield from _unparsed(statement.tokens, context)
            return
        spoken = [*statement.lead, *clause.tokens]
        written = [token for token in spoken if token.start < token.end]
        span = min(t.start for t in written), max(t.end for t in written)
        if clause.verb.tense != "present" and _dates_of(written):
            self._mark_dates(written, utterance, clause.verb.tense)
        bind_pronouns(clause, context)
        readings = read_change(clause, context) or read_action(clause, context)
        readings = readings or read_copula(clause, context)
        if not readings and not _is_idle(clause, context):
            readings = read_plain(clause, context)
        note_referents(clause, readings, context)
        for reading in readings:
            yield from _placed(reading, statement, clause, span, context, utterance)


def _dates_of(tokens: Tokens) -> list[DatePhrase]:
    return list({id(token.date): token.date for token in tokens if token.date}.values())


def _is_idle(clause: Clause, context: Context) -> bool:
    """Small talk, and what is said of a listener whose name we lack."""
    if clause.subject[0].word in ("you", "your") and not context.addressee:
        return True
    if clause.subject[0].word in PRONOUNS and not clause.is_first_person:
        return substance(clause.rest) < 2 and not any(token.proper for token in clause.rest)
    return is_small_talk(clause.tokens)


def _unparsed(tokens: Tokens, context: Context) -> Iterator[Claim]:
    foreign = not any(token.word in LIGHT_WORDS for token in tokens)
    enough = 2 if foreign or any(token.proper or token.has_digit for token in tokens) else 3
    if is_small_talk(tokens) or substance(tokens) < enough or is_request(tokens):
        return
    said = spell(tokens)
    yield Claim(
        subject=context.speaker,
        attribute="said",
        value=said,
        mode="add",
        category="insight",
        text=f"{context.speaker}: {said}",
        entities=_entities(context.speaker, tokens, context),
        span=(tokens[0].start, tokens[-1].end),
    )


def _placed(
    reading: Reading,
    statement: Statement,
    clause: Clause,
    span: tuple[int, int],
    context: Context,
    utterance: Utterance,
) -> Iterator[Claim]:
    spoken = [*statement.lead, *clause.tokens]
    taken = {id(token.date) for token in (*reading.value_tokens, *reading.omit, *clause.subject)}
    dates = [date for date in _dates_of(spoken) if id(date) not in taken]
    if clause.has_ceased and reading.mode != "end":
        figures = "#" in reading.attribute
        reading = replace(reading, mode="end", value="" if figures else reading.value)
    negative = clause.verb.negated and reading.mode != "end"
    unsure = clause.is_additional or clause.qualified or clause.verb.modal
    if reading.mode == "set" and (negative or unsure):
        reading = replace(reading, mode="add")
    recalled = clause.verb.tense == "past" and not dates and mentions(spoken, _LOOKING_BACK)
    timing = place(reading, clause, dates, utterance.at, recalled=recalled)
    if not reading.value and timing.mode != "end":
        return
    kept: list[Token] = [t for t in reading.wording or clause.tokens if t not in reading.omit]
    kept = [*statement.lead, *kept]
    dated = timing.happened is not None or bool(_dates_of(reading.value_tokens))
    text = sentence(kept, context, dated=dated)
    if words(clause.subject)[0] in PRONOUNS - {"i", "we", "you"} and context.speaker not in text:
        reading = replace(reading, subject=context.speaker, attribute="said", value=text)
        text, timing = f"{context.speaker}: {text}", Timing("add", happened=timing.happened)
    claim = Claim(
        subject=reading.subject,
        attribute=f"{timing.aside} {reading.attribute}".strip(),
        value=reading.value,
        mode=timing.mode,
        polarity="negative" if negative else "positive",
        category=reading.category,
        text=text,
        entities=_entities(reading.subject, kept, context, clause.subject),
        valid_from=timing.valid_from,
        valid_from_precision=timing.valid_from_precision,
        valid_to=timing.valid_to,
        valid_to_precision=timing.valid_to_precision,
        happened=timing.happened,
        span=span,
    )
    if clause.verb.used_to and not negative:
        yield claim.model_copy(update={"attribute": reading.attribute, "mode": "end"})
    yield claim


def _entities(
    subject: str, tokens: Tokens, context: Context, opening: Tokens = ()
) -> tuple[str, ...]:
    names = [subject, *names_in(tokens)]
    if opening and opening[0] in tokens and is_name(opening, context):
        names.append(spell(opening))
    if any(token.word in ("i", "my", "me", "we", "our") for token in tokens):
        names.append(context.speaker)
    return tuple({name_key(name): name for name in reversed(names) if name.strip()}.values())[::-1]
