"""Clauses that report a change: a new value or a successor."""

from .attributes import ATTRIBUTES, STREETS, product_kind
from .copula import is_person, is_time, read_assignment, read_role, role_phrase
from .endings import read_ending
from .nouns import entity_of, is_identified, name_value, slot_of, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Token, Tokens, implied, words
from .verbs import lemma_of
from .vocabulary import is_number, phrase_at, word_set

_ALTERING = word_set(
    """move change switch update shift push pull bring slip postpone reschedule delay extend
    increase decrease rise raise drop fall go grow cut reduce lower bump double set reset upgrade
    migrate rename relocate revise jump climb up halve adjust correct"""
)
_PARTICLES = word_set("up down back forward out over")
_SUCCEEDING = word_set("replace succeed take_over take_over_from take_over_for step_in_for")
_APPOINTED = word_set("appointed named made elected promoted_to promoted")


def read_change(clause: Clause, context: Context) -> list[Reading]:
    """The verb is read with its complement, and a passive as its participle."""
    verb = clause.verb
    if verb.negated or verb.modal or verb.used_to or verb.stopped:
        return []
    phrase = [implied(verb.lemma, clause.subject[-1]), *clause.rest]
    passive = verb.lemma in ("be", "get") and bool(clause.rest)
    readings = (
        _succession(clause, phrase, passive, context)
        or _new_value(clause, phrase[1:] if passive else phrase, context)
        or read_ending(clause, phrase, context)
    )
    for reading in readings:
        reading.aspect = "event" if reading.aspect == "event" else "change"
    return readings


def _cut(tokens: Tokens, word: str) -> tuple[Tokens, Tokens]:
    """What stands before and after the first `word`."""
    said = words(tokens)
    at = said.index(word) if word in said else len(said)
    return tokens[:at], tokens[at + 1 :]


def _succession(clause: Clause, phrase: Tokens, passive: bool, context: Context) -> list[Reading]:
    """The sentence is written anew, so that it does not name the one who left."""
    before, role = _cut(phrase, "as")
    holder = clause.subject
    if passive and (size := phrase_at(phrase, 1, _APPOINTED)):
        role = role or phrase[size + 1 :]
        slot = slot_of(role_phrase(role), context)
        office = slot and slot.known and slot.known.holds == "person"
        if not slot or not office or slot.subject == slot.attribute or clause.is_first_person:
            return []
    elif passive and words(phrase[1:3]) == ["replaced", "by"]:
        holder, role = value_of(before[3:]), role or clause.subject
    elif not phrase_at(phrase, 0, _SUCCEEDING):
        return []
    elif not role and phrase[0].word == "take":
        led = value_of(phrase[2:])
        if not led or led[0].word in ("from", "for", "my") or led[0].date:
            return []
        role = [*led, implied("lead", led[-1])]
    title = role_phrase(role)
    readings = read_role(holder, title, context) if title else []
    for reading in readings:
        link = ["am" if words(holder) == ["i"] else "is"]
        if title[0].word not in ("the", "my", "our") and "'s" not in words(title):
            link.append("the")
        if len(title) == 1 and reading.subject not in (reading.attribute, context.speaker):
            link.append(reading.subject)
        reading.wording = [*holder, *(implied(word, title[0]) for word in link), *title]
    return readings


def old_value(tokens: Tokens) -> list[Token]:
    """The words "from X" of a change. A "from" that only says when is none."""
    said = words(tokens)
    if "from" not in said:
        return []
    start = said.index("from")
    if "to" in said[start:]:
        return list(tokens[start : said.index("to", start)])
    new = _cut(tokens[:start], "to")[1]
    if tokens[start].date and not (new and is_time(new)):
        return []
    return [tokens[start], *value_of(tokens[start + 1 :])]


def _new_value(clause: Clause, phrase: Tokens, context: Context) -> list[Reading]:
    lemma = lemma_of(phrase[0].word)
    before, after = _cut(phrase[1:], "to")
    if not after and lemma in ("postpone", "delay", "push", "extend"):
        before, after = _cut(phrase[1:], "until")
    elif not after and lemma == "reschedule":
        before, after = _cut(phrase[1:], "for")
    old = old_value(phrase)
    after = [token for token in after if token not in old]
    particle = not _PARTICLES.isdisjoint(words(before))
    if lemma not in _ALTERING or not after or (lemma == "go" and not particle and not old):
        return []
    target = value_of([t for t in before if t not in old and t.word not in _PARTICLES], whole=True)
    target = [] if target and (target[0].date or target[0].word == "by") else target
    if not target and (readings := _switch(clause, lemma, after, old, context)):
        return readings
    if target and clause.is_first_person and target[0].word not in ("my", "our", "the"):
        target = [implied("my", target[0]), *(_singular(token) for token in target)]
    changed = target or clause.subject
    if lemma == "rename":
        after = [implied("named", after[0]), *after]
    elif not is_time(after) and (not is_number(after[0]) or not STREETS.isdisjoint(words(after))):
        slot = slot_of(changed, context)
        if not slot or (is_person(changed, context) and (not slot.known or lemma != "change")):
            return []
        if lemma in ("move", "relocate", "migrate") and not slot.known:
            after = [implied("in", after[0]), *after]
    elif lemma in ("move", "relocate") and not is_time(after) and is_person(changed, context):
        return []
    readings = read_assignment(changed, after, context)
    for reading in readings:
        reading.omit = old
    return readings


def _singular(token: Token) -> Token:
    """Who changes dentists changes "my dentist"."""
    known = token.word not in ATTRIBUTES and token.word[:-1] in ATTRIBUTES
    return implied(token.word[:-1], token) if known else token


def _switch(
    clause: Clause, lemma: str, after: Tokens, old: Tokens, context: Context
) -> list[Reading]:
    """A switch ends what it names as left behind, or else the new product's rivals."""
    new = value_of(after)
    value, left = name_value(new), name_value(old[1:])
    kind = product_kind(value)
    slot = slot_of(clause.subject, context)
    if not value or not (kind or lemma == "switch") or (slot and slot.known):
        return []
    if not is_identified(clause.subject) or is_number(new[0]):
        return []
    who = entity_of(clause.subject, context)
    ends = [(kind, "")] if kind and "for" not in words(after) else []
    if left and product_kind(left):
        ends = [(product_kind(left), left)]
    elif left:
        ends = [(f"{verb} {left.lower()}", "") for verb in ("use", "drink", "take", "play")]
        ends.append((f"{left.lower()} dose", ""))
    chosen = Reading(who, kind or f"use {value.lower()}", value, "add", "decision", omit=old)
    return [*(Reading(who, name, ended, "end", "decision") for name, ended in ends), chosen]
