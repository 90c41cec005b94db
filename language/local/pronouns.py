"""Binds "he", "she" and "it" to what was named just before, within one message."""

from .attributes import ATTRIBUTES, PROJECT_WIDE
from .copula import is_person, is_time
from .nouns import apposed_name, is_name, slot_of, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Token, Tokens, implied
from .vocabulary import PRONOUNS, is_number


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
    rest = [t for t in clause.rest if t.word not in ("moved", "changed", "to", "in", "at", "on")]
    return bool(rest) and (rest[0].proper or is_number(rest[0]) or is_time(rest))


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
    context.thing = list(subject) if slot and slot.single else []
    for reading in readings:
        if reading.attribute in PROJECT_WIDE:
            context.project = reading.subject
