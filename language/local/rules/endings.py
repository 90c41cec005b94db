"""Verbs that end something: quit, sold, cancelled, broke up."""

from datetime import timedelta

from ...english.classes import ADVERBS, FUNCTION_WORDS, PREPOSITIONS, PRONOUNS
from ...english.words import word_set
from ..lexicon.attributes import CLUBS
from ..lexicon.names import car_model, models_of, with_region
from ..syntax.clauses import Clause
from ..syntax.stance import substance
from ..tokens import Tokens, implied, phrase_at, spell, words
from .assignments import role_phrase
from .findings import Discourse, Finding
from .habits import given_up
from .nouns import apposed_name, entity_of, is_identified, is_name, name_value, slot_of, value_of

_LEAVING = word_set("leave quit resign_from retire_from")
_DISMISSED = word_set("fired laid_off let_go made_redundant sacked")
_PARTING = word_set("break_up split_up divorce get_divorced")
_RESIGNING = word_set("step_down_as resign_as")
_CALLED_OFF = word_set("cancelled canceled called_off scrapped off")
_CANCELLING = word_set("cancel scrap call_off")
_JOURNEYS = word_set("trip holiday vacation visit getaway weekend")
_OCCASIONS = _JOURNEYS | word_set("appointment meeting party wedding surgery operation flight")
_OWNERS = word_set("my her his their")
_LAPSING = word_set("expire lapse end run_out")
_DYING = word_set("die pass_away")
_MOVING_OUT = word_set("move_out_of move_away_from")
# Each verb ends every pursuit of its object, and also the habits that these verbs name.
_UNDOES = {
    phrase: verbs
    for phrases, verbs in {
        "sell give_away get_rid_of return hand_back give_back rehome": "have",
        "cancel unsubscribe_from terminate ditch delete uninstall close": "have",
        "give_up give_up_on quit cut_out stop": "have drink eat take",
        "come_off finish": "take",
        "leave drop drop_out_of step_down_from resign_from retire_from pay_off": "",
    }.items()
    for phrase in word_set(phrases)
}
# One finishes yoga and leaves the gym every week, but a course or a club only once.
_EVERYDAY = word_set("finish leave drop close delete")
_COMMITMENTS = CLUBS | word_set(
    "course account team antibiotics tablets pills meds degree subscription"
)
_UNDOING = frozenset(_UNDOES)
_FOR_GOOD = word_set("quit left gave_up given_up retired_from got_out_of")
_PROFESSIONS = dict(
    pair.split("=")
    for pair in word_set(
        """teaching=teacher nursing=nurse lecturing=lecturer tutoring=tutor coaching=coach
        consulting=consultant accounting=accountant accountancy=accountant engineering=engineer
        banking=banker farming=farmer plumbing=plumber bartending=bartender waitressing=waitress
        hairdressing=hairdresser acting=actor freelancing=freelancer recruiting=recruiter
        law=lawyer medicine=doctor dentistry=dentist journalism=journalist
        architecture=architect midwifery=midwife social_work=social_worker"""
    )
)


def read_ending(clause: Clause, phrase: Tokens, context: Discourse) -> list[Finding]:
    """`phrase` is the verb's lemma followed by its complement."""
    verb, phrase = clause.verb, _with_particle_first(phrase)
    is_off = verb.lemma in ("be", "get") and phrase_at(phrase, 1, _CALLED_OFF)
    if is_off or words(phrase) == ["fall", "through"]:
        return _called_off(clause, context)
    if cancelled := _cancellation(clause, phrase, context):
        return cancelled
    done = verb.tense != "present" or verb.perfect or verb.progressive
    if not done or not is_identified(clause.subject):
        return []
    who = entity_of(clause.subject, context)
    if phrase_at(phrase, 0, _DYING):
        return _death(clause, context)
    event = _event(who, verb.lemma, spell(clause.rest).lstrip(", ") or verb.lemma)
    if phrase_at(phrase, 0, _LAPSING) and clause.subject[-1].word in ("membership", "subscription"):
        mine = clause.subject[0].word == "my" and not verb.progressive and verb.tense != "future"
        return _ended_by("cancel", context.speaker, clause.subject[1:], context) if mine else []
    if phrase_at(phrase, 0, _PARTING) and clause.is_first_person:
        alone = words(clause.subject) == ["i"] or "and" in words(clause.subject)
        return [_end(who, "partner"), event] if alone and "the" not in words(phrase) else []
    if size := phrase_at(phrase, 0, _RESIGNING):
        slot = slot_of(role_phrase(phrase[size:]), context)
        return [_end(slot.subject, slot.attribute, who)] if slot else []
    if size := phrase_at(phrase, 0, _MOVING_OUT):
        town = value_of(phrase[size:])
        home = with_region(name_value(town), phrase[size + len(town) :])
        return [_end(who, "home", home)] if home else []
    if words(phrase[:2]) == ["move", "out"] and is_name(clause.subject, context):
        shared = _end(context.speaker, "live", f"with {who}")
        return [_end(context.speaker, "roommate", who), shared, event]
    if _lost_job(phrase):
        return [_end(who, "employer"), _end(who, "job"), event]
    size = phrase_at(phrase, 0, _LEAVING | _UNDOING)
    thing = value_of(phrase[size:]) if size else []
    if not thing or thing[0].word in PRONOUNS | PREPOSITIONS | {"a", "an", "some"} or thing[0].date:
        return []
    ends = _ended_by(" ".join(words(phrase[:size])), who, thing, context)
    details = [token for token in phrase[size + len(thing) :] if not token.date]
    uncertain = phrase[0].word in ("stop", "finish", "return", "drop", "close", "delete", "pay")
    uncertain = uncertain or (phrase[0].word == "leave" and not is_name(thing, context))
    if phrase[0].word in ("leave", "drop") and _is_for_the_day(phrase[size + len(thing) :]):
        return []
    return [*ends, event] if ends and (substance(details) or uncertain) else ends


def rejected_by(clause: Clause, findings: list[Finding]) -> list[Finding]:
    """In "I'm allergic to figs, not dates", the dates end, though one may have many allergies."""
    old, new = name_value(value_of(clause.rejected)), name_value(clause.rest[-1:]).lower()
    if not old or not findings or clause.verb.negated or clause.is_occurrence:
        return []
    finding = findings[-1]
    if finding.mode != "add" or not new:
        return []
    if finding.attribute.endswith(new):
        return [_end(finding.subject, finding.attribute.removesuffix(new) + old.lower())]
    return [_end(finding.subject, finding.attribute, old)]


def left_profession(clause: Clause, context: Discourse) -> list[Finding]:
    """ "I quit teaching" ends the job of a teacher, and of nobody else."""
    after = clause.tokens[len(clause.subject) :]
    said = [t for t in after[:8] if not t.date and t.word not in ADVERBS | {"have", "has"}]
    size = phrase_at(said, 0, _FOR_GOOD)
    job = size and _PROFESSIONS.get(" ".join(words(value_of(said[size:], whole=True))))
    if not job or not is_identified(clause.subject):
        return []
    return [Finding(entity_of(clause.subject, context), "job", job, "end", "person", "change")]


def _cancellation(clause: Clause, phrase: Tokens, context: Discourse) -> list[Finding]:
    """A plan ends, and that it was called off stays. Of a subscription only the end matters."""
    size = phrase_at(phrase, 0, _CANCELLING)
    plan = value_of(phrase[size:], whole=True)
    if not size or not clause.is_occurrence or _OCCASIONS.isdisjoint(words(plan)):
        return []
    event = _event(entity_of(clause.subject, context), "cancel", name_value(plan))
    is_own = clause.is_first_person or plan[0].word in ("my", "our")
    return [*_plan_ends(plan, context), event] if is_own else [event]


def _plan_ends(plan: Tokens, context: Discourse) -> list[Finding]:
    """The slots that a plan may be in. Calling off "my trip to Rome" leaves the other trips."""
    who, said = context.speaker, words(plan)
    slots = [slot_of(plan, context, aspect) for aspect in ("date", "time")]
    ends = [_end(slot.subject, slot.attribute) for slot in slots if slot]
    if "'s" in said or said[0] in ("his", "her", "their"):
        return ends
    if is_name(plan, context) or _JOURNEYS & {*said}:
        nouns = [t for t in plan if t.word not in _JOURNEYS | FUNCTION_WORDS and not t.date]
        if place := spell(nouns):
            return [*ends, _end(who, "trip", place), _end(who, f"visit {place.lower()}")]
    return ends + (_ended_by("cancel", who, plan, context) if plan == value_of(plan) else [])


def _with_particle_first(phrase: Tokens) -> Tokens:
    """Reads "give the kayak away" as "give away the kayak"."""
    for index in range(2, min(len(phrase), 6)):
        last = all(token.date or not token.is_word for token in phrase[index + 1 : index + 2])
        if last and f"{phrase[0].word} {phrase[index].word}" in _UNDOING | _CANCELLING:
            return [phrase[0], phrase[index], *phrase[1:index], *phrase[index + 1 :]]
    return phrase


def _is_for_the_day(details: Tokens) -> bool:
    """Keys left at home are not given up, nor is a firm that one left at six."""
    if not details or not details[0].date:
        return words(details[:1]) in (["at"], ["in"], ["on"], ["early"], ["late"])
    period = details[0].date.period
    if details[0].word in ("early", "late"):
        return period.end - period.start <= timedelta(days=1)
    return details[0].word == "at" and period.precision in ("minute", "hour")


def _end(subject: str, attribute: str, value: str = "") -> Finding:
    return Finding(subject, attribute, value, "end", "person")


def _event(subject: str, verb: str, value: str) -> Finding:
    return Finding(subject, verb, value, "add", "event", "event")


def _death(clause: Clause, context: Discourse) -> list[Finding]:
    """A pet is known by its name, in "I have a dog called Rex"."""
    who = entity_of(clause.subject, context)
    named = apposed_name(clause.subject) or is_name(clause.subject, context)
    pets = ("dog", "cat", "rabbit") if named else ()
    ends = [_end(context.speaker, f"have {pet}", who) for pet in pets]
    if clause.subject[0].word in ("my", "our") and clause.subject[1:]:
        kind = clause.subject[1].word
        ends.append(_end(context.speaker, f"have {kind}", kind))
    return [*ends, _event(who, "die", "died")]


def _called_off(clause: Clause, context: Discourse) -> list[Finding]:
    """A meeting that is off has no date; one that is off "this week" still has."""
    plan, state = clause.subject, clause.rest[: phrase_at(clause.rest, 0, _CALLED_OFF) or 1]
    reason = words(clause.rest[len(state) :][:1]) in ([], [","], ["due"], ["because"])
    if not reason or clause.is_first_person or not is_identified(plan):
        return []
    event = _event(entity_of(plan, context), "be", spell(state))
    if words(state) == ["off"] and _OCCASIONS.isdisjoint(words(plan)):
        return [_end(context.speaker, "trip", spell(plan)), event] if is_name(plan, context) else []
    return [*_plan_ends(plan, context), event]


def _lost_job(phrase: Tokens) -> bool:
    said = words(phrase)
    if said[0] in ("be", "get"):
        return phrase_at(phrase, 1, _DISMISSED) > 0
    if said[0] in ("retire", "resign"):
        return all(token.date or not token.is_word for token in phrase[1:])
    return said[0] in ("quit", "leave", "lose") and said[2:3] == ["job"] and said[1] in _OWNERS


def _ended_by(verb: str, who: str, thing: Tokens, context: Discourse) -> list[Finding]:
    name = name_value(thing)
    ends: list[Finding] = []
    if verb in _LEAVING and is_name(thing, context):
        ends.append(_end(who, "employer", name))
    if verb in _LEAVING and name.lower() in ("company", "firm"):
        ends.append(_end(who, "employer"))
    if verb == "cancel" and is_name(thing, context):
        ends.append(_end(who, "trip", name))
    if verb == "drop out of":
        ends.append(_end(who, "school", name))
    named = verb != "close" and (is_name(thing, context) or thing[-1].proper)
    lasting = named or thing[-1].word in _COMMITMENTS
    if len(thing) > 4 or (verb in _EVERYDAY and not lasting):
        return ends
    ends += given_up(who, thing, _UNDOES[verb])
    if verb in ("sell", "get rid of"):
        ends += [_end(who, "car", model) for model in (car_model(name), *models_of(name))]
    owned = _UNDOES[verb] or verb == "pay off"
    if owned and (slot := slot_of([implied("my", thing[0]), *thing], context)):
        billed = slot.attribute.removesuffix(" subscription").removesuffix(" membership")
        ends += [_end(who, attribute) for attribute in dict.fromkeys((slot.attribute, billed))]
    return ends
