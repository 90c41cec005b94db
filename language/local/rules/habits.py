"""What someone has, uses or does, and how much of it, filed so that any ending finds it.

`read_plain` is the last rule, and takes any clause at all.
"""

import re

from ....events.claims import Category
from ...english.classes import FUNCTION_WORDS, PREPOSITIONS, SUBJECT_PRONOUNS, SUBORDINATORS
from ...english.numbers import ORDINALS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, CLUBS, WEEKDAYS
from ..lexicon.names import product_kind
from ..syntax.clauses import Clause
from ..syntax.verbs import has_form
from ..tokens import Token, Tokens, implied, is_number, mentions, phrase_at, spell, words
from .findings import Discourse, Finding
from .nouns import entity_of, is_identified, is_person, is_time, name_value, slot_of, value_of

HIRING = word_set("rent lease subscribe")
_HOLDING = word_set("have own rent lease")
# These verbs are filed under their object alone: who quits chess neither plays nor studies it.
_PURSUING = word_set(
    "use take do go attend play learn study practise practice read subscribe volunteer join belong"
)
_PLAINEST = word_set("have own use take do go attend be join belong")
_MEMBERSHIP = word_set(
    """be_on be_with be_a_member_of be_a_member_at be_part_of be_subscribed_to be_enrolled_in
    sit_on serve_on sing_in play_in play_for"""
)
_ARRANGEMENTS = word_set("subscription membership account class classes lesson lessons")
_ATTITUDES = word_set(
    """be want try know say tell think remember look hope feel like love hate plan add mean see
    expect understand notice include show watch read"""
)
_ONGOING = word_set("get pay charge run use sleep wake earn save make allow lead manage")
_TALLYING = word_set("so_far already to_date in_total altogether since in_all")
_STANDING_AT = word_set("be_at be_up_to be_down_to reach hit")
_SAME_COUNT = {"finish": "complete", "get": "buy", "purchase": "buy", "own": "have"}
_PROGRESS = word_set("page chapter level episode season week day")
_AUDIENCE = word_set("follower subscriber user customer member employee star download")
_PADDING = FUNCTION_WORDS - {"after", "before", "from", "until"} | word_set(
    "roughly approximately far total different new time times altogether 's"
)
_ENDS = SUBORDINATORS | word_set(", and but ( - – — : since including")
_LABELLED = word_set("spot space bay room desk seat gate locker unit")
_LATELY = word_set("in_the_last in_the_past this_year")
_SCHEDULING = word_set("start begin end expire open close launch renew ship arrive leave depart")
_TOO_LONG_FOR_A_SETTING = 8
_FREQUENCY = re.compile(
    r"(?:(?:once|twice|\S+ (?:times|days|nights|mornings)) (?:a|per|each|every)"
    r"|every(?: other| two| three| \d+)?) (?:day|week|fortnight|month|year)s?\b"
    r"|(?:daily|weekly|fortnightly|monthly)$"
)


def habit_name(thing: Tokens) -> str:
    """ "My pottery class" is pottery."""
    nouns = thing[:-1] if thing[1:] and thing[-1].word in _ARRANGEMENTS else thing
    name = name_value(nouns).lower()
    return name_value(thing).lower() if name in ("a", "an", "the", "my", "our") else name


def habit_slot(verb: str, rest: Tokens) -> tuple[str, Tokens]:
    """The attribute, and the words of `rest` that it stands for."""
    joined = phrase_at([implied(verb, rest[0]), *rest], 0, _MEMBERSHIP, 5) if rest else 0
    if verb == "be" and words(rest[:1]) == ["in"] and value_of(rest)[-1:]:
        joined = 2 if value_of(rest)[-1].word in CLUBS else joined
    skipped = max(joined - 1, 0)
    thing = value_of(rest[skipped:])
    if not thing or thing[0].date:
        return verb, ()
    name, covered = habit_name(thing), rest[: rest.index(thing[-1]) + 1]
    arranged = verb == "have" and thing[-1].word in _ARRANGEMENTS
    if joined or arranged or verb in _PURSUING:
        return _pursuit(name), covered
    if thing[0].word in PREPOSITIONS:
        return verb, ()
    return f"{'have' if verb in _HOLDING else verb} {name}", covered


def _pursuit(name: str) -> str:
    """Going to the gym is not the slot of "my gym is Elm Fitness"."""
    return f"use {name}" if name in ATTRIBUTES else name


def measure_of(attribute: str, measure: str) -> str:
    """Without the verb that "I quit coffee" leaves out."""
    verb, _, thing = attribute.partition(" ")
    return f"{thing if thing and verb in ('have', 'eat', 'drink') else attribute} {measure}"


def ends_of(who: str, attribute: str) -> list[Finding]:
    """With a habit go its frequency and its duration."""
    names = (attribute, measure_of(attribute, "frequency"), measure_of(attribute, "duration"))
    return [Finding(who, name, "", "end", "person") for name in names]


def given_up(who: str, thing: Tokens, verbs: str = "") -> list[Finding]:
    """Ends every pursuit of the thing, and what the `verbs` say of it."""
    name = habit_name(thing)
    ends = ends_of(who, _pursuit(name))
    slots = [f"{name} dose" if verb == "take" else f"{verb} {name}" for verb in verbs.split()]
    if kind := product_kind(name):
        ends.append(Finding(who, kind, name, "end", "person"))
        slots = [f"{name} version"]
    return ends + [Finding(who, slot, "", "end", "person") for slot in slots]


def read_habit(
    clause: Clause, verb: str, rest: Tokens, category: Category, context: Discourse
) -> list[Finding]:
    """The slot holds the object, so "I stopped playing chess" finds "…chess with Bo"."""
    who, (attribute, covered) = entity_of(clause.subject, context), habit_slot(verb, rest)
    whole = value_of(rest, whole=True)
    entire = all(token.date for token in rest) or (covered and len(whole) <= len(covered))
    if clause.has_ceased and entire:
        gone = _gone(who, covered, context) if verb in _HOLDING | HIRING else []
        taken = verb == "take" or words(covered[:1]) == ["on"]
        dose = [Finding(who, f"{attribute} dose", "", "end", category)] if taken else []
        return [*ends_of(who, attribute), *gone, *dose]
    said = whole if clause.verb.negated or clause.has_ceased else rest
    value = name_value([t for t in said if not t.date or t.date.relation == "at"]) or verb
    if verb in (_PURSUING | _HOLDING) - _PLAINEST and value != verb:
        value = f"{verb} {value}"
    if verb == "have" and words(rest[len(covered) :][:1]) in (["called"], ["named"]):
        value = name_value(value_of(rest[len(covered) + 1 :])) or value
    habit = Finding(who, attribute, value, "add", category)
    if entire and _denies_outright(clause, attribute.startswith(f"{verb} ")):
        return [Finding(who, attribute, "", "end", category, denies=True), habit]
    rescheduled = any(token.word.removesuffix("s") in WEEKDAYS for token in rest)
    if rest and rescheduled and clause.replaces and verb != "be" and not clause.verb.negated:
        return [Finding(who, attribute, "", "end", category), habit]
    return [habit]


def _denies_outright(clause: Clause, same_verb: bool) -> bool:
    """ "I don't drink coffee" also denies "coffee every morning"."""
    verb = clause.verb
    simple = verb.tense == "present" and not (verb.modal or verb.progressive or verb.perfect)
    bare = len(value_of(clause.rest)) == len(clause.rest) and not any(t.date for t in clause.tokens)
    plain = simple and bare and not clause.qualified and verb.lemma != "be"
    lasting = not clause.marks.isdisjoint(("these days", "nowadays"))
    return verb.negated and plain and clause.is_first_person and (same_verb or lasting)


def _gone(who: str, thing: Tokens, context: Discourse) -> list[Finding]:
    """Who no longer has a desk no longer has "my desk is 4B" either."""
    nouns = [token for token in thing if token.word not in ("a", "an", "any", "to")]
    slot = slot_of([implied("my", nouns[0]), *nouns], context) if nouns else None
    return [Finding(who, slot.attribute, "", "end", "person")] if slot and slot.single else []


def read_tally(clause: Clause, who: str, category: Category) -> Finding | None:
    rest = _first_part(clause.rest)
    if not {"it", "them", "this", "that", "these", "those", "ones"}.isdisjoint(
        token.word for token in rest if not token.date
    ):
        return None  # The same words may be about something else next time.
    found = _how_often(clause, rest) or _how_long(clause, rest) or _standing(clause, rest)
    attribute, figures = found or _setting(clause, rest) or ("", ())
    if not figures:
        return None
    return Finding(who, attribute, _figure(figures), "set", category, "state", figures, tally=True)


def is_tallied(clause: Clause) -> bool:
    """Whether it says how often or for how long."""
    rest = _first_part(clause.rest)
    return bool(_how_often(clause, rest) or _how_long(clause, rest))


def _first_part(rest: Tokens) -> Tokens:
    ends = (i for i, t in enumerate(rest) if t.word in _ENDS and not (t.proper or t.date))
    return rest[: next(ends, len(rest))]


def _figure(figures: Tokens) -> str:
    """A fifth one makes five."""
    value = name_value(figures)
    return str(ORDINALS.get(value.lower(), "")) or re.sub(r"^(\d+)(?:st|nd|rd|th)$", r"\1", value)


def _content(tokens: Tokens) -> list[str]:
    return [t.word.removesuffix("s") for t in tokens if t.word not in _PADDING and t.is_word]


def _measured(
    clause: Clause, rest: Tokens, measure: str, figures: Tokens
) -> tuple[str, Tokens] | None:
    """A habit with further details stays in its own slot, where an ending finds it."""
    attribute, covered = habit_slot(clause.verb.lemma, rest)
    details = _content(rest[len(covered) :])
    if covered and details:
        return None
    return measure_of(" ".join([attribute, *details]), measure), figures


def _how_often(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    if clause.is_occurrence or clause.verb.lemma in ("want", "try", "plan", "hope", "need", "be"):
        return None
    for index, token in enumerate(rest):
        if found := _FREQUENCY.match(" ".join(words(rest[index : index + 5]))):
            end = index + len(found[0].split())
            others = [t for t in (*rest[:index], *rest[end:]) if not t.date]
            if any(map(is_number, others)) or words(rest[index - 1 : index]) == ["for"]:
                return None
            return _measured(clause, others, "frequency", rest[index:end])
        if token.word in SUBJECT_PRONOUNS:
            break
    return None


def _how_long(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    lasted = [t for t in rest if t.date and t.date.relation == "since"]
    if not clause.verb.perfect or words(lasted[:1]) != ["for"] or clause.verb.negated:
        return None
    others = [token for token in rest if not token.date]
    return _measured(clause, others, "duration", lasted) if others else None


def _standing(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    """ "I'm on page 80"; and "I'm up to 600 followers" is "I have 600 followers"."""
    said = [clause.verb.lemma, *words(rest)]
    if said[:2] == ["be", "on"] and len(rest) > 2 and said[2] in _PROGRESS and is_number(rest[2]):
        return " ".join([said[2], "#", *_content(rest[3:])]), rest[2:3]
    size = next((n for n in (3, 2, 1) if " ".join(said[:n]) in _STANDING_AT), 0)
    counted = [token for token in rest[size - 1 :] if not token.date] if size else []
    if len(counted) < 2 or not is_number(counted[0]):
        return None
    nouns = _content(counted[1:])
    if nouns and (nouns[0] in _AUDIENCE or (said[0] == "be" and size == 3)):
        return " ".join(["have #", *nouns]), counted[:1]
    return None


def _is_running_total(clause: Clause) -> bool:
    verb = clause.verb
    if verb.negated or not (verb.perfect or verb.tense == "past"):
        return False
    if any(_is_ordinal(token) for token in clause.rest[1:2]) and clause.rest[0].word == "my":
        return verb.lemma in ("finish", "complete")
    recent = any(phrase_at(clause.rest, i, _LATELY) for i in range(len(clause.rest)))
    counting = "now" in clause.marks or recent or mentions(clause.tokens, _TALLYING)
    return counting if verb.perfect else mentions(clause.rest, _TALLYING - {"already", "since"})


def _is_ordinal(token: Token) -> bool:
    return not token.date and _figure([token]) != name_value([token])


def _setting(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    """The slot is the clause with its figures left out: "wake #", "have # cat"."""
    verb, total = clause.verb, _is_running_total(clause)
    passing = verb.progressive and not verb.perfect and verb.lemma not in _ONGOING
    if not total and (verb.lemma in _ATTITUDES or passing or clause.is_occurrence):
        return None
    figures: list[Token] = []
    frame = [
        _SAME_COUNT.get(verb.lemma, verb.lemma) if total or verb.lemma == "own" else verb.lemma
    ]
    for token, then in zip(rest, [*rest[1:], None], strict=False):
        purpose = token.word == "to" and _is_verb(then) and not figures
        if token.word in SUBJECT_PRONOUNS or purpose:
            return None
        if token.date and token.date.relation in ("since", "until"):
            continue
        labelled = token.has_digit and frame[-1] in _LABELLED
        an_hour = token.word == "an" and then is not None and then.word == "hour" and not figures
        is_rank = total and not figures and _is_ordinal(token)
        if labelled or an_hour or is_rank or _is_figure(token, clause):
            figures.append(token)
            frame += [] if frame[-1] == "#" else ["#"]
        elif token.date and not total:
            return None
        else:
            frame += _content([token])
    if not figures or "old" in frame or len(frame) > _TOO_LONG_FOR_A_SETTING:
        return None
    if words(figures) == ["an"] and {"day", "week", "night"}.isdisjoint(frame):
        return None
    if spell(figures).lower() == "one" and (verb.lemma != "have" or "of" in words(rest)):
        return None
    if len(frame) == 2 and (total or verb.lemma in ("have", "get", "reach", "use", "need")):
        return None  # It does not say what is counted.
    return " ".join(frame), figures


def _is_verb(token: Token | None) -> bool:
    return token is not None and has_form(token, "base") and token.word not in ("work", "sleep")


def _is_figure(token: Token, clause: Clause) -> bool:
    """A date is a figure in "the lease ends on May 3", but not in "I have 2 exams on May 3"."""
    if not token.date:
        return is_number(token)
    scheduled = clause.verb.lemma in _SCHEDULING
    clock = token.date.period.precision in ("minute", "hour") and len(token.date.text) < 18
    return clock or (scheduled and not clause.is_first_person and is_time([token]))


def read_plain(clause: Clause, context: Discourse) -> list[Finding]:
    who, verb = entity_of(clause.subject, context), clause.verb
    personal = who.startswith(context.speaker) or is_person(clause.subject, context)
    category: Category = "person" if personal else "insight"
    settled = is_identified(clause.subject) and not verb.modal
    if settled and (tally := read_tally(clause, who, "person" if personal else "project")):
        return [tally]
    if goal := name_value(_destination(clause)):
        aspect = "event" if verb.lemma == "book" else "state"
        trip = Finding(who, "trip", goal, "add", "event", aspect)
        # A bare denial with a date closes only the trip of that date.
        is_off = verb.negated and (clause.marks or not any(token.date for token in clause.rest))
        ends = [Finding(who, "trip", goal, "end", "event", denies=True)] if is_off else []
        return [*ends, *ends_of(who, goal.lower())] if clause.has_ceased else [*ends, trip]
    if clause.is_occurrence and not clause.has_ceased:
        value = name_value([token for token in clause.rest if not token.date]).strip(", ")
        return [Finding(who, verb.lemma, value or verb.lemma, "add", "event", "event")]
    return read_habit(clause, verb.lemma, clause.rest, category, context)


def _destination(clause: Clause) -> Tokens:
    """ "I'm going to Porto" is a trip; "I go to Elm Gym" and "I'm going there now" are habits."""
    verb, rest = clause.verb, clause.rest
    going = verb.lemma in ("go", "fly", "travel", "head") and verb.progressive
    once = verb.tense != "past" and not (verb.perfect or verb.began or clause.replaces)
    booked = verb.lemma == "book" or (verb.lemma in ("plan", "have") and once)
    if booked and words(rest[:2]) in (["a", "trip"], ["a", "holiday"]):
        going, once, rest = True, not verb.negated, rest[2:]
    goal, once = value_of(rest), once and (clause.is_called_off or not verb.negated)
    return goal if going and once and words(goal[:1]) == ["to"] and goal[-1].proper else ()
