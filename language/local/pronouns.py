"""Binds "he", "she" and "it" to what was named just before, and follows the topic."""

from .attributes import ATTRIBUTES, PROJECT_WIDE
from .copula import is_person, is_time
from .nouns import apposed_name, is_name, slot_of, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Token, Tokens, implied
from .vocabulary import PRONOUNS, word_set

_CUES = {
    "home": word_set("moved relocated live living"),
    "employer": word_set("job jobs employer quit resigned hired"),
}
_BEFORE_A_VALUE = word_set("moved changed to in at on a an")


def bind_pronouns(clause: Clause, context: Context) -> None:
    """Rewrites the clause's subject in place."""
    first = clause.subject[0]
    if first.word in ("he", "she") and context.person:
        named = _copy(context.person, first)
    elif first.word in ("his", "her") and context.person:
        named = [*_copy(context.person, first), implied("'s", first)]
        named[-1].glued = True
    elif first.word == "it" and context.thing and _gives_a_value(clause):
        named = _copy(context.thing, first)
    else:
        return
    at = clause.tokens.index(first)
    clause.tokens[at : at + 1] = named
    clause.subject[:1] = named


def _gives_a_value(clause: Clause) -> bool:
    """ "It is 40 now" goes on about the last thing; "it is great to see you" does not."""
    rest = [token for token in clause.rest if token.word not in _BEFORE_A_VALUE]
    return bool(rest) and (rest[0].proper or rest[0].has_digit or is_time(rest))


def _copy(tokens: Tokens, beside: Token) -> list[Token]:
    copies = [implied(token.text, beside, proper=token.proper) for token in tokens]
    for copy, token in zip(copies[1:], tokens[1:], strict=True):
        copy.glued = token.glued
    return copies


def note_referents(clause: Clause, readings: list[Reading], context: Context) -> None:
    """A pronoun is bound only while one candidate is in view."""
    subject = clause.subject
    candidates: list[Tokens] = []
    if subject[0].word not in PRONOUNS and is_person(subject, context):
        value = value_of(clause.rest)
        is_named = clause.verb.lemma == "be" and is_name(value, context) and value[0].proper
        candidates.append(value if is_named else apposed_name(subject) or subject)
    elif "'s" in (token.word for token in subject) and context.person:
        candidates.append(context.person)
    for index, token in enumerate(clause.rest[:-1]):
        known = ATTRIBUTES.get(clause.rest[index + 1].word)
        if token.word == "my" and known and known.holds == "person":
            phrase = value_of(clause.rest[index:])
            candidates.append(apposed_name(phrase) or phrase[:2])
    context.person = list(candidates[0]) if len(candidates) == 1 else []
    slot = None if is_name(subject, context) else slot_of(subject, context)
    context.thing = list(subject) if slot and slot.single else _replaced_thing(clause)
    for reading in readings:
        if reading.attribute in PROJECT_WIDE:
            context.project = reading.subject


def _replaced_thing(clause: Clause) -> list[Token]:
    """After "I got a new phone" or "I changed my PIN", "it" is the speaker's phone or PIN."""
    thing = value_of(clause.rest)
    said = [token.word for token in thing]
    if not clause.is_first_person or not said or said[-1] not in ATTRIBUTES:
        return []
    if said[:2] == ["a", "new"] and clause.verb.lemma in ("have", "get", "buy"):
        return [implied("my", thing[0]), *thing[2:]]
    changed = clause.verb.lemma in ("change", "reset", "update") and said[0] in ("my", "the")
    return thing if changed else []


def note_topics(sentence: Tokens, previous: Tokens, context: Context) -> None:
    said = {token.word for token in (*previous, *sentence)}
    context.topics = frozenset(topic for topic, cues in _CUES.items() if not cues.isdisjoint(said))
