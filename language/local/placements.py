"""Where someone is placed: on a plan, a floor or a team, in a grade, a school or a club."""

from ..english.classes import FUNCTION_WORDS
from ..english.words import word_set
from .assignments import is_person
from .attributes import ATTRIBUTES, CLUBS
from .changes import old_value
from .habits import read_habit
from .nouns import entity_of, is_identified, name_value, value_of
from .reading import Discourse, Finding
from .syntax import Clause
from .tokens import Tokens, words
from .vocabulary import is_number

_BEING = word_set("be sit work go attend study")
_MOVING = word_set("move switch transfer upgrade downgrade change start join enrol enroll")
_LINKS = word_set("on in at to into onto over up down back the a an")
_ONE_AT_A_TIME = word_set("plan tier package floor grade year")
_SEVERAL = word_set("team department division squad shift shifts office building branch")
_ORDINALS = word_set("first second third fourth fifth final")
_TIERS = word_set("free basic starter standard plus pro premium business enterprise family")
_SCHOOLS = word_set(
    "school primary elementary academy college university high prep grammar nursery kindergarten"
)


def read_placement(clause: Clause, context: Discourse) -> list[Finding]:
    lemma, rest = clause.verb.lemma, clause.rest
    moved = lemma in _MOVING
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
        gloss = "go to school there" if lemma in _MOVING else ""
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
    graded = graded or (kind.word == "year" and (is_number(which[0]) or which[0].word in _ORDINALS))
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
