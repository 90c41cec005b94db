"""Clauses that report a change: a new value, a successor, or a place on a plan or a team."""

from ...english.classes import DETERMINERS, FUNCTION_WORDS, PRONOUNS
from ...english.numbers import ORDINALS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, CLUBS, CONDITIONS, STREETS
from ..lexicon.names import CARS, DEVICES, car_model, product_kind
from ..syntax.clauses import Clause
from ..syntax.verbs import lemma_of
from ..tokens import Token, Tokens, implied, is_number, phrase_at, spell, words
from .assignments import read_assignment, read_role, role_phrase
from .endings import read_ending
from .findings import Discourse, Finding
from .habits import given_up, habit_name, read_habit
from .nouns import (
    entity_of,
    is_identified,
    is_name,
    is_occupation,
    is_person,
    is_time,
    name_value,
    slot_of,
    value_of,
)

_ALTERING = word_set(
    """move change switch update shift push pull bring slip postpone reschedule delay extend
    increase decrease rise raise drop fall go grow cut reduce lower bump double set reset upgrade
    migrate rename relocate revise jump climb up halve adjust correct amend shorten rebook
    downgrade transfer improve shrink come revert"""
)
_MOVING = word_set("move relocate migrate")
_ACQUIRING = word_set("have get buy find see hire join")
_PARTICLES = word_set("up down back forward out over")
_SUCCEEDING = word_set("replace succeed take_over take_over_from take_over_for step_in_for")
_APPOINTED = word_set("appointed named made elected promoted_to promoted")
_BEING = word_set("be sit work go attend study")
_ENTERING = word_set("move switch transfer upgrade downgrade change start join enrol enroll")
_LINKS = word_set("on in at to into onto over up down back the a an")
_ONE_AT_A_TIME = word_set("plan tier package floor grade year")
_SEVERAL = word_set("team department division squad shift shifts office building branch")
_RANKS = {*ORDINALS, "final"}
_TIERS = word_set("free basic starter standard plus pro premium business enterprise family")
_SCHOOLS = word_set(
    "school primary elementary academy college university high prep grammar nursery kindergarten"
)


def read_change(clause: Clause, context: Discourse) -> list[Finding]:
    """The verb is read with its complement, and a passive as its participle."""
    verb = clause.verb
    if verb.negated or verb.modal or verb.used_to or verb.stopped:
        return []
    phrase = [implied(verb.lemma, clause.subject[-1]), *clause.rest]
    passive = verb.lemma in ("be", "get") and bool(clause.rest)
    findings = (
        _succession(clause, phrase, passive, context)
        or _new_value(clause, phrase[1:] if passive else phrase, context)
        or _handover(clause, context)
        or _exchange(clause, context)
        or read_ending(clause, phrase, context)
    )
    for finding in findings:
        finding.aspect = "event" if finding.aspect == "event" else "change"
    return findings


def _cut(tokens: Tokens, word: str) -> tuple[Tokens, Tokens]:
    """What stands before and after the first `word`."""
    said = words(tokens)
    at = said.index(word) if word in said else len(said)
    return tokens[:at], tokens[at + 1 :]


def _succession(clause: Clause, phrase: Tokens, passive: bool, context: Discourse) -> list[Finding]:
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
    findings = read_role(holder, title, context) if title else []
    if title and not findings and not clause.is_first_person:
        findings = read_assignment(title, holder, context)
    for finding in findings:
        link = ["am" if words(holder) == ["i"] else "is"]
        if title[0].word not in ("the", "my", "our") and "'s" not in words(title):
            link.append("the")
        if len(title) == 1 and finding.subject not in (finding.attribute, context.speaker):
            link.append(finding.subject)
        finding.wording = [*holder, *(implied(word, title[0]) for word in link), *title]
    return findings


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


def _new_value(clause: Clause, phrase: Tokens, context: Discourse) -> list[Finding]:
    lemma = lemma_of(phrase[0].word)
    before, after = _cut(phrase[1:], "to")
    if not after and lemma in ("postpone", "delay", "push", "extend"):
        before, after = _cut(phrase[1:], "until")
    elif not after and lemma == "reschedule":
        before, after = _cut(phrase[1:], "for")
    elif not after and lemma == "change" and words(before[:1]) == [":"]:
        before, after = (), before[1:]
    elif not after and words(before[:2]) in (["up", ","], ["down", ","]):
        before, after = before[:1], before[2:] if any(map(is_number, before[2:3])) else ()
    old = old_value(phrase)
    after = [token for token in after if token not in old]
    particle = not _PARTICLES.isdisjoint(words(before))
    if lemma not in _ALTERING or not after:
        return []
    head = ATTRIBUTES.get(clause.subject[-1].word)
    measured = head and head.holds == "amount" and is_number(after[0]) and not before
    if lemma in ("go", "come") and not (particle or old or (measured and lemma == "go")):
        return []
    target = value_of([t for t in before if t not in old and t.word not in _PARTICLES], whole=True)
    firm = after[0].proper and not is_occupation(value_of(after))
    if firm and words(target) in (["jobs"], ["job"], ["my", "job"]):
        return []
    target = [] if target and (target[0].date or target[0].word == "by") else target
    belongings = words(target[:1]) in (["my"], ["all"], ["everything"]) and clause.is_first_person
    if belongings and target[-1].word not in ATTRIBUTES:
        target = [] if product_kind(name_value(value_of(after))) else target
    if not target and (findings := _switch(clause, lemma, after, old, context)):
        return findings
    if target and words(clause.subject) == ["i"] and _is_bare(target):
        target = [implied("my", target[0]), *(_singular(token) for token in target)]
    elif target and _is_bare(target):
        target = [_singular(token) for token in target]
    changed = target or clause.subject
    if lemma == "rename":
        after = [implied("named", after[0]), *after]
    elif not is_time(after) and (not is_number(after[0]) or not STREETS.isdisjoint(words(after))):
        slot = slot_of(changed, context)
        if not slot or (is_person(changed, context) and (not slot.known or lemma != "change")):
            return []
        housed = not slot.known or slot.known.many or slot.known.name in ("database", "repo", "car")
        if lemma in _MOVING and housed and not (slot.known and product_kind(name_value(after))):
            after = [implied("in", after[0]), *after]
    elif lemma in ("move", "relocate") and not is_time(after) and is_person(changed, context):
        return []
    findings = read_assignment(changed, after, context)
    for finding in findings:
        finding.omit = old
    lasts = lemma == "extend" and findings and findings[0].attribute.endswith("date")
    if lasts and (slot := slot_of(changed, context, "end date")):
        ending = Finding(slot.subject, slot.attribute, "", "end", "project", value_tokens=after)
        return [ending, *findings]
    return findings


def _is_bare(phrase: Tokens) -> bool:
    named = any(token.proper or token.has_digit for token in phrase)
    return not named and phrase[0].word not in DETERMINERS | PRONOUNS


def renewed(clause: Clause) -> list[Token]:
    """The "my phone" of "I got a new phone", "I changed my phone" and "I switched phones"."""
    thing, lemma = value_of(clause.rest), clause.verb.lemma
    if not thing or _singular(thing[-1]).word not in ATTRIBUTES or clause.verb.negated:
        return []
    if words(thing[:2]) == ["a", "new"] and lemma in _ACQUIRING:
        if clause.is_first_person:
            return [implied("my", thing[0]), *thing[2:]]
        genitive = implied("'s", thing[0])
        genitive.glued = True
        return [*clause.subject, genitive, *thing[2:]] if is_identified(clause.subject) else []
    if lemma not in ("change", "reset", "update", "switch", "replace", "rotate", "upgrade"):
        return []
    if _is_bare(thing) and clause.is_first_person:
        head = "employer" if thing[-1].word == "jobs" else _singular(thing[-1]).word
        return [implied("my", thing[0]), *thing[:-1], implied(head, thing[-1])]
    return thing if thing[0].word in ("my", "our", "the") else []


def _handover(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I handed billing over to Bo" where "Bo owns billing" goes."""
    role = {"assign": "assignee", "reassign": "assignee", "hand": "owner"}.get(clause.verb.lemma)
    old = old_value(clause.rest)
    before, after = _cut([token for token in clause.rest if token not in old], "to")
    thing, holder = [t for t in before if t.word not in ("over", "off")], value_of(after)
    if not role or not thing or not is_name(holder, context) or not is_identified(thing):
        return []
    if role == "owner" and len(thing) == len(before):
        return []
    who = entity_of(thing, context)
    return [Finding(who, role, name_value(holder), "set", "project", omit=old)]


def _exchange(clause: Clause, context: Discourse) -> list[Finding]:
    """ "I traded the Fiat in for a Kia." The sentence is written anew, without the Fiat."""
    link = "with" if clause.verb.lemma == "replace" else "for"
    before, after = _cut(clause.rest, link)
    old, new = [token for token in before if token.word not in ("in", "out")], value_of(after)
    swaps = clause.verb.lemma in ("trade", "swap", "replace", "ditch", "drop", "dump", "leave")
    if not swaps or not old or not new or not clause.is_first_person or not clause.is_occurrence:
        return []
    if new[0].date or is_number(new[0]) or old[0].word in PRONOUNS or len(old) > 4:
        return []
    who, slot = context.speaker, slot_of([implied("my", old[0]), *old], context)
    if clause.verb.lemma == "leave":
        if not (is_name(old, context) and is_name(new, context)):
            return []
        attribute = "home" if "home" in context.topics else "employer"
        left = Finding(who, attribute, name_value(old), "end", "person")
        return [left, Finding(who, "leave", spell(after), "add", "event", "event", omit=old)]
    said = {*words(old), *words(new)}
    if "car" in said or said & CARS:
        wording = [*clause.subject, implied("drive", old[0]), *after]
        return [Finding(who, "car", car_model(name_value(new)), "set", "person", wording=wording)]
    if slot and slot.known:
        return read_assignment([implied("my", old[0]), *old], after, context)
    if not (any(token.proper for token in new) or product_kind(name_value(new))):
        return []
    findings = _switch(clause, "switch", after, [old[0], *old], context)
    for finding in findings:
        verb = [implied(word, old[0]) for word in ("switched", "to")]
        finding.wording = [*clause.subject, *verb, *after]
    return findings


def _singular(token: Token) -> Token:
    """Who changes dentists changes "my dentist"."""
    known = token.word not in ATTRIBUTES and token.word[:-1] in ATTRIBUTES
    return implied(token.word[:-1], token) if known else token


def _switch(
    clause: Clause, lemma: str, after: Tokens, old: Tokens, context: Discourse
) -> list[Finding]:
    """A switch ends what it names as left behind, or else the new product's rivals."""
    new = value_of(after)
    value, left = name_value(new), name_value(old[1:])
    kind = product_kind(value)
    slot = slot_of(clause.subject, context)
    driven = lemma == "upgrade" and not CARS.isdisjoint(words(new))
    swapped = lemma in ("switch", "migrate", "change") or product_kind(left)
    if not value or not (kind or driven or swapped) or (slot and slot.known):
        return []
    if not (clause.is_first_person or is_person(clause.subject, context) or kind):
        return []
    if not is_identified(clause.subject) or (is_number(new[0]) and not new[0].proper):
        return []
    who = entity_of(clause.subject, context)
    if value.lower() in CONDITIONS:
        return [Finding(who, CONDITIONS[value.lower()], value, "set", "person", omit=old)]
    if not CARS.isdisjoint(words(new)) and "for" not in words(after):
        return [Finding(who, "car", car_model(value), "set", "person", omit=old, gloss="drive it")]
    narrowed = "for" in words(after) and kind in ("database", "editor")
    ends = [Finding(who, kind, "", "end", "decision")] if kind and not narrowed else []
    if left:
        ends = given_up(who, old[1:], "have drink eat take") + (ends if kind in DEVICES else [])
        named = [] if product_kind(left) else ["employer", "bank", "insurer", "gym", "major"]
        ends += [Finding(who, attribute, left, "end", "decision") for attribute in named]
    if kind and words(clause.subject) == ["we"] and (left or not narrowed):
        ends.append(Finding(kind, kind, left, "end", "decision"))  # "Our database is…"
    chosen = Finding(who, kind or habit_name(new), value, "add", "decision", omit=old)
    chosen.gloss = "use it" if kind else ""
    return [*ends, chosen]


def read_placement(clause: Clause, context: Discourse) -> list[Finding]:
    lemma, rest = clause.verb.lemma, clause.rest
    moved = lemma in _ENTERING
    human = clause.is_first_person or is_person(clause.subject, context)
    if not (moved or lemma in _BEING) or not human or not is_identified(clause.subject):
        return []
    old = old_value(rest) if moved else []
    rest = [token for token in rest if token not in old]
    rest = rest[1:] if moved and words(rest[:1]) in (["schools"], ["teams"], ["plans"]) else rest
    start = next((i for i, token in enumerate(rest) if token.word not in _LINKS), 0)
    start += words(rest[start : start + 1]) in (["my"], ["her"], ["his"]) and "year" in words(rest)
    place = value_of(rest[start:])
    linked = start and rest[0].word not in ("a", "an", "the")
    if not place or not (linked or lemma in ("attend", "join", "start", "work")):
        return []
    if lemma == "join" and place[-1].word in CLUBS and not clause.verb.negated:
        findings = read_habit(clause, lemma, rest, "person", context)
        findings[-1].gloss = "be a member"
    elif moved and clause.verb.negated:
        return []
    else:
        findings = _placed(clause, place, rest[start + len(place) :], context)
    for finding in findings:
        finding.aspect, finding.omit = "change" if moved else "state", old
    return findings


def _placed(clause: Clause, place: Tokens, after: Tokens, context: Discourse) -> list[Finding]:
    who, lemma = entity_of(clause.subject, context), clause.verb.lemma
    if _is_schooling(clause, place):
        gloss = "go to school there" if lemma in _ENTERING else ""
        return [Finding(who, "school", name_value(place), "set", "person", gloss=gloss)]
    if lemma in ("upgrade", "downgrade") and len(place) == 1 and place[0].word in _TIERS:
        return [Finding(who, "plan", place[0].text, "set", "person", gloss="be on that plan")]
    kind, which = (place[0], place[1:]) if is_number(place[-1]) else (place[-1], place[:-1])
    if not 0 < len(which) <= 2 or which[0].word in FUNCTION_WORDS | {"new", "same", "good"}:
        return []
    if lemma in ("go", "attend", "study") or kind.word not in _ONE_AT_A_TIME | _SEVERAL:
        return []
    attribute = "plan" if kind.word in ("tier", "package") else kind.word.removesuffix("s")
    if attribute == "plan" and len(which) > 1:
        attribute, which = f"{which[0].word} plan", which[1:]
    elif words(after[:1]) in (["for"], ["with"], ["at"], ["on"], ["of"]) and not after[0].date:
        attribute = f"{name_value(value_of(after[1:])).lower()} {attribute}".strip()
    # A meal plan and a training plan are not rivals, as Basic and Pro are.
    graded = which[0].proper or which[0].word in _TIERS or kind.word in ("floor", "grade")
    graded = graded or (kind.word == "year" and (is_number(which[0]) or which[0].word in _RANKS))
    if kind.word == "year" and (lemma != "be" or words(after[:1]) == ["of"]):
        return []
    if kind.word in _ONE_AT_A_TIME:
        return [Finding(who, attribute, name_value(which), "set", "person")] if graded else []
    placed = Finding(who, attribute, name_value(which), "add", "person")
    left = clause.replaces or lemma in ("move", "switch", "transfer", "change")
    if left and not clause.verb.negated and not clause.is_additional:
        return [Finding(who, attribute, "", "end", "person"), placed]
    return [placed]


def _is_schooling(clause: Clause, place: Tokens) -> bool:
    """A child who starts at a school is a pupil there; a grown-up may be on the staff."""
    if len(place) < 2 or not place[0].proper or _SCHOOLS.isdisjoint(words(place)):
        return False
    kin = (ATTRIBUTES.get(token.word) for token in clause.subject)
    child = any(noun and noun.name in ("son", "daughter", "child") for noun in kin)
    if clause.verb.lemma in ("go", "attend", "study"):
        return not clause.is_occurrence and not (clause.verb.progressive and not clause.replaces)
    return clause.verb.lemma in ("transfer", "enrol", "enroll") or (
        child and clause.verb.lemma != "work"
    )
