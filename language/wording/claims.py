"""A claim as an English sentence, for one that came without."""

import re
from itertools import pairwise
from typing import NamedTuple

from ...events.claims import Mode, Polarity
from ..english.classes import MODALS
from ..english.inflection import FORMS, singular, third_person
from ..english.words import word_set

_PREPOSITIONS = word_set(
    "about after against as at before by for from in into of on over through to under via with"
)
_AUXILIARIES = MODALS | word_set("is are was were")
_ONLY_VERBS = word_set("adore dislike enjoy hate know like love own prefer require speak")
# Alone, any other word in -s is taken for a plural: skills, notes, plans, reports.
_VERBS = _ONLY_VERBS | word_set(
    """accept admire advise affect allow attend avoid believe block buy call cause coach collect
    consume contain cost cover create deploy develop drink drive earn eat emit employ enable expect
    expose extend fear feel follow handle have help implement include inherit lack lead learn
    maintain make manage mean mentor miss need offer operate oversee owe pay play practice practise
    prevent produce provide publish read receive recommend reject replace represent return ride run
    sell send serve study supersede supervise supply support take teach think trust understand use
    visit want watch wear weigh wrap write"""
)
_LEMMAS = {third_person(lemma): lemma for lemma in _VERBS}
_PLURAL_NOUNS = word_set(
    """allergies comments concerns details expenses goals ideas instructions interests issues notes
    opinions preferences problems questions reasons requirements rules settings skills tasks
    thoughts views"""
)
_SINGULAR_NOUNS = word_set("alias bias canvas diabetes kubernetes lens postgres series species")
_ADJECTIVE = re.compile(
    r"\w{3,}(?:ed|ing|ic|ble|ive|ous|ful|iar|lar|[^m]ent|ant)"
    r"|afraid|aware|bad|close|due|equal|fond|friends|good|in|keen|native|new|next|on|open|part"
    r"|proud|ready|same"
)
_INTRANSITIVE = word_set(
    """agree apply arrive belong decide die emigrate graduate leave live meet migrate move relocate
    resign retire return start stay study switch talk travel volunteer vote work"""
)
_DONE_ONCE = word_set("born created diagnosed established founded hired launched released updated")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


class _Predicate(NamedTuple):
    """What stands between the subject and the value."""

    stated: str
    denied: str
    ended: str | None = None


def sentence_for(subject: str, attribute: str, value: str, mode: Mode, polarity: Polarity) -> str:
    name, is_denial = _spaced(attribute), polarity == "negative"
    words = name.lower().replace("-", " ").split()
    if not value and is_denial:
        return f"Nothing is denied of {subject}'s {name} any longer."
    if predicate := _verbal(words, value) if words else None:
        # A flag, such as is_active, needs no value in its sentence.
        if len(words) > 1 and words[-1] not in _PREPOSITIONS and value.lower() in _TRUTHS:
            value, is_denial = "", is_denial == _TRUTHS[value.lower()]
        elif not value:
            value = "anything"
    elif not value:
        return f"{subject} no longer has any {name}."
    else:
        subject, predicate = f"{subject}'s {name}", _after_noun(words, mode)
    verb, lead = predicate.denied if is_denial else predicate.stated, ""
    if mode == "end" and predicate.ended and not is_denial:
        verb = predicate.ended
    elif mode == "end":
        lead = "It is no longer true that "
    sentence = f"{lead}{subject} {verb} {value}".rstrip()
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."


def _spaced(attribute: str) -> str:
    if re.fullmatch(r"[a-z]{2}[A-Za-z\d]*", attribute):
        parts = re.split(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", attribute)
        return " ".join(part.lower() if part.istitle() else part for part in parts)
    return " ".join(attribute.replace("_", " ").split()) or attribute


def _verbal(words: list[str], value: str) -> _Predicate | None:
    """None if the attribute is a noun."""
    first, rest = words[0], words[1:]
    lemma, forms = FORMS.get(first, ("", frozenset[str]()))
    is_open = bool(rest) and (rest[-1] in _PREPOSITIONS or rest[0] == "to")
    is_past = "past" in forms and "base" not in forms
    if first in _AUXILIARIES and (rest or first in ("is", "are", "was", "were", "can")):
        return _auxiliary(first, rest)
    if first in _LEMMAS and "per" not in rest:
        return _present(_LEMMAS[first], rest)
    if not is_open:
        if first in _ONLY_VERBS and not rest:
            return _present(first, rest)
        names_a_thing = value[:1].isalpha() and value.lower() not in _TRUTHS
        return _past(first, lemma, rest) if is_past and not rest and names_a_thing else None
    if first in _DONE_ONCE:
        return _auxiliary("was", words)
    is_active = "participle" not in forms or (lemma in _INTRANSITIVE and rest[-1] != "by")
    if is_past and (is_active or words[:2] == ["used", "to"]):
        return _past(first, lemma, rest)
    if "participle" in forms or _ADJECTIVE.fullmatch(first):
        return _auxiliary("is", words)
    if rest[-1] == "of" and singular(first) == first:
        return _auxiliary("is", ["an" if first[0] in "aeio" else "a", *words])
    if forms & {"base", "third"}:
        return _present(lemma, rest)
    if singular(first) != first and first not in _PLURAL_NOUNS:
        return _present(singular(first), rest)
    return _present("have", words) if rest[-1] in _PREPOSITIONS else None


def _auxiliary(verb: str, rest: list[str]) -> _Predicate:
    ended = " ".join([verb, "no longer", *rest]) if verb in ("is", "are", "can") else None
    denied = "cannot" if verb == "can" else f"{verb} not"
    return _Predicate(" ".join([verb, *rest]), " ".join([denied, *rest]), ended)


def _present(lemma: str, rest: list[str]) -> _Predicate:
    stated = " ".join([third_person(lemma), *rest])
    return _Predicate(stated, " ".join(["does not", lemma, *rest]), f"no longer {stated}")


def _past(verb: str, lemma: str, rest: list[str]) -> _Predicate:
    return _Predicate(" ".join([verb, *rest]), " ".join(["did not", lemma, *rest]))


def _after_noun(words: list[str], mode: Mode) -> _Predicate:
    head = next((word for word, after in pairwise([*words, "of"]) if after in _PREPOSITIONS), "")
    if singular(head) == head or head in _SINGULAR_NOUNS:
        return _auxiliary("is", [])
    if mode == "set":
        return _auxiliary("are", [])
    return _Predicate("include", "do not include", "no longer include")
