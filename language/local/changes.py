"""Clauses that report a change: a new value, a successor, or an end."""

from .attributes import ATTRIBUTES, PRODUCTS
from .copula import is_time, read_assignment, read_role, reworded, role_phrase
from .nouns import entity_of, is_identified, is_name, name_value, slot_of, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Token, Tokens, implied, spell, words
from .verbs import lemma_of
from .vocabulary import PRONOUNS, phrase_at, word_set

_ALTERING = word_set(
    """move change switch update shift push pull bring slip postpone reschedule delay extend
    increase decrease rise raise drop fall go grow cut reduce lower bump double set reset upgrade
    migrate rename relocate revise jump climb"""
)
_PARTICLES = word_set("up down back forward out over")
_SUCCEEDING = word_set("replace succeed take_over take_over_from take_over_for step_in_for")
_APPOINTED = word_set("appointed named made elected promoted_to promoted")
_LEAVING = word_set("leave quit resign_from retire_from resign")
_DISMISSED = word_set("fired laid_off let_go made_redundant sacked")
_DISPOSING = word_set("sell cancel ditch drop give_up give_away get_rid_of quit close stop end")
_PARTING = word_set("break_up split_up divorce get_divorced")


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
        or _ending(clause, phrase, context)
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
    before, role = _cut(phrase, "as")
    holder = clause.subject
    if passive and (size := phrase_at(phrase, 1, _APPOINTED)):
        role = role or phrase[size + 1 :]
        slot = slot_of(role_phrase(role), context)
        if not slot or slot.subject == slot.attribute or not slot.known:
            return []
    elif passive and words(phrase[1:3]) == ["replaced", "by"]:
        holder = value_of(before[3:])
        role = role or clause.subject
    elif not phrase_at(phrase, 0, _SUCCEEDING):
        return []
    elif not role and phrase[0].word == "take":
        led = value_of(phrase[2:])
        if not led or led[0].word in ("from", "for"):
            return []
        readings = read_role(holder, [*led, implied("lead", led[-1])], context)
        for reading in readings:
            reading.omit = _old_value(phrase)
        return readings
    title = role_phrase(role)
    readings = read_role(holder, title, context)
    for reading in readings:
        article = "" if title[0].word in ("the", "my", "our") or "'s" in words(title) else " the"
        owner = (
            f" {reading.subject}"
            if len(title) == 1 and reading.subject != reading.attribute
            else ""
        )
        linked = reworded(clause, f"is{article}{owner}", title)
        reading.wording = [*holder, *linked[len(clause.subject) :]]
    return readings


def _old_value(tokens: Tokens) -> list[Token]:
    """The words "from X", up to "to". A "from" that only says when is none."""
    said = words(tokens)
    if "from" not in said:
        return []
    start = said.index("from")
    if "to" in said[start:]:
        return list(tokens[start : said.index("to", start)])
    old = value_of(tokens[start + 1 :])
    new = _cut(tokens[:start], "to")[1]
    return [] if tokens[start].date and not (new and is_time(new)) else [tokens[start], *old]


def _new_value(clause: Clause, phrase: Tokens, context: Context) -> list[Reading]:
    lemma = lemma_of(phrase[0].word)
    before, after = _cut(phrase[1:], "to")
    if not after and lemma in ("postpone", "delay", "push", "extend"):
        before, after = _cut(phrase[1:], "until")
    if lemma not in _ALTERING or not after:
        return []
    old = _old_value(phrase)
    target = [t for t in before if t not in old and t.word not in _PARTICLES and not t.date]
    after = [token for token in after if token not in old]
    if not after:
        return []
    if lemma in ("switch", "migrate", "move", "change", "upgrade") and not target:
        if readings := _switch(clause, lemma, after, old, context):
            return readings
    if target and clause.is_first_person and target[0].word not in ("my", "our", "the"):
        target = [implied("my", target[0]), *(_singular(token) for token in target)]
    changed = target or clause.subject
    readings = read_assignment(changed, after, context) if lemma != "rename" else []
    slot = slot_of(changed, context)
    if lemma in ("move", "relocate") and slot and not is_time(after):
        movable = slot.known is None or slot.known.holds == "person"
        if movable and not target and (is_name(changed, context) or slot.known):
            return []
        if movable:
            readings = read_assignment(changed, [implied("in", after[0]), *after], context)
    elif lemma == "go" and not _PARTICLES.intersection(words(before)):
        return []
    elif lemma == "rename":
        readings = read_assignment(changed, [implied("named", after[0]), *after], context)
    elif readings and not target and is_name(changed, context):
        return []
    for reading in readings:
        reading.omit = old
    return readings


def _singular(token: Token) -> Token:
    known = token.word not in ATTRIBUTES and token.word[:-1] in ATTRIBUTES
    return implied(token.word[:-1], token) if known else token


def _switch(
    clause: Clause, lemma: str, after: Tokens, old: Tokens, context: Context
) -> list[Reading]:
    new = value_of(after)
    value = name_value(new)
    kind = product_kind(value)
    user = clause.is_first_person or (kind and is_identified(clause.subject))
    if not value or not (kind or (user and lemma == "switch")):
        return []
    slot = slot_of(clause.subject, context)
    if not user or (slot and slot.known and slot.known.name == kind):
        return []
    who = entity_of(clause.subject, context)
    readings = [Reading(who, kind or "use", value, "add", "decision", value_tokens=new, omit=old)]
    if left := name_value(old[1:]):
        ended = {
            product_kind(left) or "use",
            "like",
            "drink",
            "take",
            "play",
            f"{left.lower()} dose",
        }
        return [
            Reading(who, name, left if name[-4:] != "dose" else "", "end", "decision")
            for name in sorted(ended)
        ] + readings
    return [Reading(who, kind, "", "end", "decision"), *readings] if kind else readings


def product_kind(value: str) -> str:
    name = value.lower()
    return PRODUCTS.get(name) or PRODUCTS.get(name.split(" ")[0], "")


def _ending(clause: Clause, phrase: Tokens, context: Context) -> list[Reading]:
    verb = clause.verb
    done = verb.tense != "present" or verb.perfect or verb.progressive
    if not done or not is_identified(clause.subject):
        return []
    who = entity_of(clause.subject, context)
    event = Reading(who, verb.lemma, spell(clause.rest) or verb.lemma, "add", "event", "event")

    def end(*attributes: str, value: str = "") -> list[Reading]:
        return [Reading(who, attribute, value, "end", "person") for attribute in attributes]

    if phrase_at(phrase, 0, _PARTING) and clause.is_first_person:
        return [*end("partner"), event]
    if words(phrase[:3]) in (["step", "down", "as"], ["resign", "as", "the"]):
        slot = slot_of(role_phrase(phrase[3:]), context)
        return [Reading(slot.subject, slot.attribute, who, "end", "project")] if slot else []
    dismissed = phrase[0].word in ("be", "get") and phrase_at(phrase, 1, _DISMISSED)
    size = phrase_at(phrase, 0, _LEAVING | _DISPOSING) or int(phrase[0].word == "lose")
    thing = value_of(phrase[size:]) if size else []
    if dismissed or words(thing) in (["my", "job"], ["her", "job"], ["his", "job"]):
        return [*end("employer", "job"), event]
    if words(phrase[:3]) == ["move", "out", "of"] or words(phrase[:3]) == ["move", "away", "from"]:
        return end("home", value=name_value(value_of(phrase[3:])))
    if not thing or thing[0].word in PRONOUNS or thing[0].date or phrase[0].word == "lose":
        return []
    value = name_value(thing)
    if (
        phrase_at(phrase, 0, _LEAVING)
        and is_name(thing, context)
        and len(thing) + size + 3 > len(phrase) - sum(t.date is not None for t in phrase)
    ):
        return end("employer", "home" if phrase[0].word == "leave" else "play", value=value)
    if not phrase_at(phrase, 0, _DISPOSING) or thing[0].word in ("a", "an", "some", "off", "by"):
        return []
    slot = slot_of([implied("my", thing[0]), *thing], context)
    held = end(
        "have", "car", "play", "drink", "eat", "take", product_kind(value) or "use", value=value
    )
    if (
        not slot
        or phrase[0].word in ("drop", "close", "end", "stop")
        and thing[0].word in ("my", "the")
    ):
        return []
    billed = slot.attribute.removesuffix(" subscription").removesuffix(" membership")
    whole = end(*sorted({slot.attribute, billed, f"{billed} dose"}))
    return [*held, *whole, *([] if any(token.proper for token in thing) else [event])]
