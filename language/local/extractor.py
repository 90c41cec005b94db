"""The local extractor: text to sentences, statements, findings and claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ...events.claims import Claim, name_key
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..dates.sentence import Order, Tense
from ..discourse.acts import Acts, acts_of
from ..discourse.borrowed import blanked, borrowed_spans
from ..english.classes import FUNCTION_WORDS
from ..extraction import USER, Extraction, Turn, Utterance
from .claims import ON_RECORD, as_written, claims_of, corrected, equivalent_endings, quotations
from .relevance import NEWS, hides_news, is_foreign, is_sure, remark_tells, tells
from .rules.actions import read_action
from .rules.assignments import read_quantity
from .rules.changes import read_change, read_placement
from .rules.copula import introduced, read_copula
from .rules.details import with_details
from .rules.endings import left_profession, rejected_by
from .rules.findings import Discourse, Finding
from .rules.habits import read_plain
from .rules.nouns import is_garbled
from .rules.pronouns import bind_pronouns, note_change, note_referents, note_topics, with_vacancy
from .rules.systems import read_system
from .syntax.clauses import Clause
from .syntax.rewordings import TheUser
from .syntax.stance import is_small_talk, is_standing_order, substance, takes_back
from .syntax.statements import Statement, has_person, statements
from .syntax.verbs import has_form
from .times import mark_duration
from .tokens import Tokens, dates_of, sentences, span_of, words

_RULES = (read_system, read_placement, read_change, read_quantity, read_action, read_copula)
_PRESENT = frozenset({"is", "are", "am", "will"})
_ORDERS = ("never", "always")
_ALL_NEWS = Acts(lasting=1)
_LONGEST_NOTE = 400


class LocalExtractor:
    """A grammar of English statements. It needs no model, and reads no clock."""

    name = "local"
    window = None

    def __init__(self, date_order: Order = "month-first") -> None:
        self._date_order: Order = date_order

    def read(self, turns: Sequence[Turn], context: object) -> list[Extraction]:
        return [self.extract(turn.utterance) for turn in turns]

    def extract(self, utterance: Utterance) -> Extraction:
        listener = utterance.addressee if utterance.role == "assistant" else None
        voice = _speaker(utterance), listener
        context, the_user = Discourse(*voice, utterance.employers), TheUser()
        borrowed = borrowed_spans(utterance.text)
        claims = [*quotations(utterance.text, borrowed)] if utterance.role == "user" else []
        reported = [claim.span for claim in claims if claim.span]
        dates: list[DatePhrase] = []
        previous: Tokens = ()
        settled = len(claims)  # The claims after this many are those of the sentence before.
        for tokens in sentences(blanked(utterance.text, borrowed + reported)):
            note_topics(tokens, previous, context)
            context.cased = tokens[0].text.istitle() or any(token.proper for token in tokens)
            self._mark_dates(tokens, utterance, None)
            retold = the_user.as_speaker(tokens)
            context.speaker, context.addressee = (listener or USER, None) if retold else voice
            if takes_back(tokens):
                del claims[settled:]
            amended = corrected(claims[-1], tokens, context) if claims[settled:] else None
            settled = len(claims)
            if amended:
                claims[-1] = amended
            else:
                found = self._sentence(retold or tokens, previous, context, utterance)
                is_note = retold and listener
                claims += (each for each in found if is_note or _may_say(utterance, each))
            dates += dates_of(retold or tokens)
            previous = tokens
        return Extraction(_distinct(claims), tuple(dates))

    def _sentence(
        self, tokens: Tokens, previous: Tokens, context: Discourse, utterance: Utterance
    ) -> Iterator[Claim]:
        """Its statements that are worth keeping, then any news in the words that they leave."""
        parts, told = statements(with_vacancy(tokens, context)), list[tuple[int, int]]()
        is_rule = tokens[0].word in _ORDERS and has_form(tokens[:2][-1], "base")
        if is_rule or is_foreign(tokens, previous):
            parts = [] if tokens[-1].word == "?" else [Statement(list(tokens), None)]
        for whole in parts:
            said = [*whole.lead, *whole.tokens]
            acts = _acts(said if parts[1:] or tokens[-1].word == "?" else tokens, utterance)
            for statement in introduced(whole, tokens, previous, context):
                yield from self._claims(statement, acts, context, utterance)
            if whole.clause or substance(said) > 1:
                told.append(span_of(said))
        for is_told, run in groupby(tokens, lambda t: any(a <= t.start < b for a, b in told)):
            rest = [] if is_told else list(run)
            if rest and hides_news(rest, utterance.text[slice(*span_of(rest))], bool(told)):
                yield as_written(rest, "said", context, utterance)

    def _mark_dates(self, tokens: Tokens, utterance: Utterance, tense: Tense | None) -> None:
        start, end = span_of(tokens)
        text = utterance.text[start:end]
        for found in find_dates(text, utterance.at, tense=tense, order=self._date_order):
            date = replace(found, span=(found.span[0] + start, found.span[1] + start))
            for token in tokens:
                if date.span[0] <= token.start < token.end <= date.span[1]:
                    token.date = date

    def _claims(
        self, statement: Statement, acts: Acts, context: Discourse, utterance: Utterance
    ) -> Iterator[Claim]:
        clause, lead = statement.clause, statement.lead[:-1]
        # After "Tom's news:" or "update on my sister:", the "I" that is left out may be they.
        context.follows_another |= ("'s" in words(lead) or has_person(lead)) and not dates_of(lead)
        misread = clause and (is_garbled(clause.subject) or clause.subject[0].word in _ORDERS)
        if not clause or misread or _may_be_anothers(clause, context, utterance):
            said = [*statement.lead, *statement.tokens]
            is_order = is_standing_order(said) or is_standing_order(statement.tokens)
            if is_order and substance(said) and not is_small_talk(said):
                yield as_written(said, "instruction", context, utterance)
            elif remark_tells(said, acts.news):
                yield as_written(said, "said", context, utterance)
            return
        spoken = [*statement.lead, *clause.tokens]
        bind_pronouns(clause, context)
        mark_duration(clause, utterance.at)
        findings = _read(clause, context)
        findings = [*rejected_by(clause, findings), *left_profession(clause, context), *findings]
        note_referents(clause, findings, context)
        if not any(map(is_sure, findings)) and not tells(clause, acts):
            return
        if any(each.mode == "set" for each in findings) and _stands_alone(lead):
            if remark_tells(lead, _acts(lead, utterance).news):
                yield as_written(lead, "said", context, utterance)
            statement, spoken = replace(statement, lead=[]), clause.tokens
        findings = with_details(findings, statement.lead, clause, context)
        # "The deadline moved to Friday" is past, but its Friday is not.
        dated_value = any(dates_of(finding.value_tokens) for finding in findings)
        # Nor is that of "she said the deadline is Friday", which has a verb of its own.
        dated_value = dated_value or not _PRESENT.isdisjoint(words(clause.rest))
        tense = clause.verb.tense
        if tense != "present" and dates_of(spoken) and not dated_value:
            self._mark_dates(spoken, utterance, tense)
        elif tense == "present" and not clause.is_occurrence and _lapsed(spoken, utterance):
            self._mark_dates(spoken, utterance, "future")
        note_change(clause, dates_of(spoken), context)
        is_new = clause.replaces or "new" in words(clause.subject)
        for finding in findings:
            changed = is_new or finding.aspect == "change"
            for claim in claims_of(finding, statement, clause, context, utterance):
                yield from equivalent_endings(claim, clause, changed, context, utterance.at)
                yield claim


def _speaker(utterance: Utterance) -> str:
    """As given, since it may be an id. A role in place of a name is spelt as with no name."""
    name = (utterance.speaker or "").strip() or utterance.role
    return name.title() if name in ("user", "assistant", "system", "tool") else name


def _acts(tokens: Tokens, utterance: Utterance) -> Acts:
    return _ALL_NEWS if utterance.in_document else acts_of(utterance.text[slice(*span_of(tokens))])


def _may_say(utterance: Utterance, claim: Claim) -> bool:
    """A system prompt speaks for nobody, and an assistant explains far more than it reports."""
    owner = claim.subject.partition("'s ")[0]
    if utterance.role == "system":
        return owner not in (USER, _speaker(utterance))
    if utterance.role != "assistant" or utterance.in_document:
        return True
    if owner == utterance.addressee:
        return claim.mode != "end" and is_sure(claim)
    if claim.mode == "set" and claim.attribute in ON_RECORD:
        return True
    is_note = len(utterance.text) <= _LONGEST_NOTE and acts_of(utterance.text).news >= NEWS
    return is_note and claim.attribute != "instruction" and utterance.addressee not in claim.text


def _may_be_anothers(clause: Clause, context: Discourse, utterance: Utterance) -> bool:
    """After "My sister has news", the "I" that "Got a job at Elm" leaves out may be she."""
    first = clause.subject[0]
    opening = utterance.text[first.start : first.start + 2].lower()
    unspoken = first.word == "i" and not opening.startswith(("i", "my", "we"))
    return context.follows_another and unspoken and clause.verb.tense == "past"


def _stands_alone(lead: Tokens) -> bool:
    """Words before a clause that set no scene for it, and so should not end with its value."""
    return substance(lead) > 1 and lead[0].word not in FUNCTION_WORDS and not dates_of(lead)


def _lapsed(tokens: Tokens, utterance: Utterance) -> bool:
    """Whether an "until" was placed in the past, as the "got" of "I've got it until May" does."""
    return any(d.relation == "until" and d.period.end <= utterance.at for d in dates_of(tokens))


def _read(clause: Clause, context: Discourse) -> list[Finding]:
    """The first rule that knows the clause decides."""
    if clause.subject[0].word in ("you", "your") and (not context.addressee or clause.verb.modal):
        return []  # Said of a listener whose name we lack, or an assistant's advice or guess.
    if not clause.verb.modal or clause.verb.negated or clause.verb.lemma == "prefer":
        for rule in _RULES:
            if findings := rule(clause, context):
                return findings
    return read_plain(clause, context)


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
