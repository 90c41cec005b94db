"""Binds "he", "she" and "it" to what was named just before, and follows the topic."""

from dataclasses import replace

from ...dates.intervals import DatePhrase
from ...english.classes import FUNCTION_WORDS, PRONOUNS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, KIN, PROJECT_WIDE
from ..syntax.clauses import Clause
from ..syntax.stance import substance
from ..tokens import Token, Tokens, describes, implied, words
from .changes import renewed
from .findings import Discourse, Finding
from .nouns import apposed_name, entity_of, is_name, is_person, is_time, slot_of, value_of

_CUES = {
    "home": word_set("moved relocated live living"),
    "employer": word_set("job jobs employer quit resigned hired companies"),
}
_BEFORE_A_VALUE = word_set("moved changed pushed to in at on a an due up down back")
_CODES = word_set("number phone_number code email password postcode")
_WITH_ANOTHER = word_set(
    """hand meet marry call tell ask email hire fire replace succeed introduce invite thank help
    train report date see interview"""
)
_THE_NEW_ONE = word_set("the_new_one new_one my_new_one her_name his_name")


def bind_pronouns(clause: Clause, context: Discourse) -> None:
    """Rewrites the clause's subject in place."""
    first, said, size = clause.subject[0], words(clause.subject), 1
    if context.vacancy and " ".join(said) in _THE_NEW_ONE and _gives_a_value(clause, context):
        named, size = _copy(context.vacancy, first), len(said)
    elif first.word in KIN and said[1:2] in ([], ["'s"]) and not context.addressee:
        named = [implied("my", first), replace(first, text=first.word, proper=False)]
    elif first.word in ("he", "she") and context.person:
        named = _copy(context.person, first)
    elif first.word in ("his", "her") and context.person:
        owner = context.person[: -1 if context.person[-1].word == "'s" else None]
        named = [*_copy(owner, first), implied("'s", first)]
        named[-1].glued = True
    elif first.word == "it" and context.thing and _gives_a_value(clause, context):
        named = _copy(context.thing, first)
    else:
        return
    at = clause.tokens.index(first)
    clause.tokens[at : at + size] = named
    clause.subject[:size] = named


def _gives_a_value(clause: Clause, context: Discourse) -> bool:
    """ "It is 40 now" goes on about the last thing; "it is great to see you" does not."""
    rest = [token for token in clause.rest if token.word not in _BEFORE_A_VALUE]
    renews = context.vacancy or (clause.replaces and context.lapsed)
    if renews and len(rest) == 1 and substance(rest) and not describes(rest[0]):
        return clause.verb.lemma == "be"
    return bool(rest) and (rest[0].proper or rest[0].has_digit or is_time(rest))


def _copy(tokens: Tokens, beside: Token) -> list[Token]:
    copies = [implied(token.text, beside, proper=token.proper) for token in tokens]
    for copy, token in zip(copies[1:], tokens[1:], strict=True):
        copy.glued = token.glued
    return copies


def note_referents(clause: Clause, findings: list[Finding], context: Discourse) -> None:
    """A pronoun is bound only while one candidate is in view."""
    subject = clause.subject
    candidates: list[Tokens] = []
    if subject[0].word not in PRONOUNS and is_person(subject, context):
        value = value_of(clause.rest)
        is_named = clause.verb.lemma == "be" and is_name(value, context) and value[0].proper
        candidates.append(value if is_named else apposed_name(subject) or subject)
    elif "'s" in (token.word for token in subject) and context.person:
        candidates.append(context.person)
    elif words(subject[1:2]) == ["'s"] and subject[0].text.istitle():
        candidates.append(subject[:1])
    for index, token in enumerate(clause.rest[:-1]):
        known = ATTRIBUTES.get(clause.rest[index + 1].word)
        describes_subject = index == 0 and clause.verb.lemma == "be" and candidates
        if token.word == "my" and known and known.holds == "person" and not describes_subject:
            phrase = value_of(clause.rest[index:])
            candidates.append(apposed_name(phrase) or phrase[:2])
    if candidates and _names_another(clause):
        candidates += [clause.rest]
    context.follows_another = bool(candidates) and not clause.is_first_person
    if candidates or not clause.is_first_person or any(token.proper for token in clause.rest):
        context.person = list(candidates[0]) if len(candidates) == 1 else []
    slot = None if is_name(subject, context) else slot_of(subject, context)
    context.thing = list(subject) if slot and slot.single else renewed(clause)
    context.vacancy = renewed(clause)
    context.lapsed = clause.verb.used_to or clause.has_ceased
    for finding in findings:
        if context.lapsed and finding.attribute in _CUES:
            context.topics |= {finding.attribute}
        if finding.attribute in PROJECT_WIDE:
            context.project = finding.subject


def _names_another(clause: Clause) -> bool:
    """After "Ana handed over to Bo", "he" may be either."""
    rest, social = clause.rest, clause.verb.lemma in _WITH_ANOTHER
    return any(
        token.proper and not token.date and (social or words(rest[:index][-1:]) == ["with"])
        for index, token in enumerate(rest)
    )


def with_vacancy(sentence: Tokens, context: Discourse) -> Tokens:
    """ "New email!" announces a value, and "555-0101" alone may be it."""
    said = [token for token in sentence if token.is_word]
    start = int(words(sentence[:1]) in (["my"], ["a"]))
    end = next((i for i, token in enumerate(sentence) if not token.is_word), len(sentence))
    nouns = sentence[start + 1 : end]
    if 0 < len(nouns) <= 3 and sentence[start].word == "new" and nouns[-1].word in ATTRIBUTES:
        if FUNCTION_WORDS.isdisjoint(words(nouns)) and not context.addressee:
            head = implied("employer", nouns[-1]) if nouns[-1].word == "job" else nouns[-1]
            context.vacancy = context.thing = [implied("my", nouns[0]), *nouns[:-1], head]
    elif context.vacancy and said and not any(token.date for token in said):
        known = ATTRIBUTES.get(context.vacancy[-1].word)
        coded = all(token.has_digit or "@" in token.word for token in said)
        if coded and known and known.name in _CODES:
            return [implied("it", said[0]), implied("is", said[0]), *sentence]
    return sentence


def note_change(clause: Clause, dates: list[DatePhrase], context: Discourse) -> None:
    """In "I changed jobs in April, I work at Elm", the job at Elm dates from April."""
    done = clause.verb.tense == "past" or clause.verb.perfect
    if len(dates) != 1 or dates[0].relation != "at" or not done or clause.verb.negated:
        return
    rest = [token.word for token in clause.rest if not token.date]
    if clause.verb.lemma in ("move", "relocate") and rest in ([], ["house"], ["home"]):
        context.changes[entity_of(clause.subject, context), "home"] = dates[0]
    elif slot := slot_of(context.vacancy, context):
        context.changes[slot.subject, slot.attribute] = dates[0]


def note_topics(sentence: Tokens, previous: Tokens, context: Discourse) -> None:
    said = {token.word for token in (*previous, *sentence)}
    context.topics = frozenset(topic for topic, cues in _CUES.items() if not cues.isdisjoint(said))
