"""Noun phrases: the entity or slot that one names, and the value that one gives."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ...english.classes import (
    ARTICLES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    LIGHT_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    SUBORDINATORS,
    TITLES,
    VAGUE,
)
from ...english.inflection import FORMS
from ...english.numbers import NUMBER_WORDS
from ...english.words import word_set
from ..lexicon.attributes import (
    ATTRIBUTES,
    COMMON_NOUNS,
    HOUSEHOLD,
    IDENTIFYING,
    KINDS,
    OCCUPATION_ENDINGS,
    OCCUPATIONS,
    PROJECT_WIDE,
    RHETORICAL,
    SYNONYMS,
    WEEKDAYS,
    Attribute,
)
from ..syntax.verbs import has_form
from ..tokens import Token, Tokens, implied, is_number, spell, words
from .findings import Discourse

_COMMON = LIGHT_WORDS | COMMON_NOUNS | RHETORICAL
_ALWAYS_MINE = word_set("rent home landlord salary mortgage weight")
_UNSPECIFIC = VAGUE | PRONOUNS | PREPOSITIONS | word_set("his their its")
_RECENCY = word_set(
    "new current latest updated revised actual correct official own all-time real main"
)
_NOT_THE_ONE = word_set("old former previous ex original other second last next first late future")
_ALSO_THINGS = word_set("key secret lesson")
_OF = word_set("of for at on to with in")
_VALUE_ENDS = (
    CONJUNCTIONS
    | SUBORDINATORS
    | word_set(", ; : ( - – — … ... i we instead rather not named called")
)
_ACQUAINTANCES = word_set("friend colleague cousin student customer patient member guest")
_PARTICLES = word_set("& de del della di da do dos du la le van von der den am upon bin al")
_STRAYS = word_set("it he she they sorry")
_HOW_OFTEN = word_set("every each twice daily")
_NEW_MATTER = SUBORDINATORS | word_set("instead rather not up down i we (")
_APPROXIMATELY = word_set("about around roughly approximately exactly only just nearly almost")
_GLUED_UNIT = re.compile(r"^([\d.]+)(mg|mcg|ml|kg|km|cm|lbs?|am|pm)\b")
_BEFORE_A_VALUE = ARTICLES | word_set("my our on at in for to by")
CLOCK_TIME = re.compile(r"\d\d?(?::\d\d|(?:[:.]\d\d)?[ap]m)")
HOUR_WORDS = word_set("am pm a.m. p.m. noon midday midnight o'clock")


@dataclass(frozen=True, slots=True)
class NamedSlot:
    subject: str
    attribute: str
    known: Attribute | None
    """The lexicon's entry for its head noun."""
    single: bool
    """False when the phrase may name something else next time ("my friend", "the problem")."""


def is_name(tokens: Tokens, context: Discourse) -> bool:
    """In text without capitals, any short run of words that are not common ones may be a name."""
    if not 0 < len(tokens) <= 5 or tokens[0].word in DETERMINERS | PRONOUNS:
        return False
    if tokens[0].proper or tokens[0].word in TITLES or spell(tokens) in ("Will", "May"):
        return True
    said = words(tokens[1:] if tokens[0].word == "new" and tokens[1:] else tokens)
    said = [word for word in said if word != "and" or not tokens[-1].proper]
    common = any(word in _COMMON or word in ATTRIBUTES for word in said)
    written_so = not context.cased or tokens[0].text[0].isupper() or tokens[0].has_digit
    verbal = tokens[0].word in FORMS or (len(tokens[0].word) > 6 and tokens[0].word[-3:] == "ing")
    return written_so and len(tokens) <= 3 and not common and not verbal


def slot_of(phrase: Tokens, context: Discourse, aspect: str = "") -> NamedSlot | None:
    """ "The Elm budget", "Elm's budget" and "the budget for project Elm" are one slot.

    `aspect` is a further head noun: the "date" of "the launch".
    """
    if not phrase or phrase[0].word in _UNSPECIFIC or is_number(phrase[0]):
        return None
    owner, nouns = _owner_and_nouns(phrase, context)
    if not nouns or (phrase[0].word == "your" and not owner):
        return None
    if len(phrase) > 1 and phrase[0].word in FORMS and has_form(phrase[0], "gerund"):
        activity = phrase[1].word in FUNCTION_WORDS or phrase[-1].word not in ATTRIBUTES
        if activity:
            return None
    said = [SYNONYMS.get(token.word, token.word) for token in nouns]
    if aspect and not (said[-1] in ATTRIBUTES and ATTRIBUTES[said[-1]].name == aspect):
        said += aspect.split()
    if nouns[-1].has_digit and not aspect and not owner:
        return NamedSlot(entity_of(phrase, context), "value", None, single=True)
    size = head_size(said)
    head = " ".join(said[-size:])
    known = ATTRIBUTES.get(head)
    head = known.name if known else head
    modifying = said[:-size] if known else said
    plain = _NOT_THE_ONE.isdisjoint(modifying) and FUNCTION_WORDS.isdisjoint(modifying)
    plain = plain and len(said) <= 6
    single = plain and not (known and known.many) and not _is_rhetorical(words(nouns))
    single = single and not _is_anyones(phrase)
    if phrase[0].word == "our" and not _is_personal(said, known):
        owner = ""
    elif SYNONYMS.get(phrase[0].word, phrase[0].word) == "favourite":
        owner = context.speaker
    if owner:
        attribute = " ".join([*said[:-size], head])
        return NamedSlot(
            owner, "phone number" if attribute == "number" else attribute, known, single
        )
    modifiers = [t for t in _without_kind(nouns[: len(said) - size]) if t.word != "'s"]
    subject = " ".join(SYNONYMS.get(token.word, token.text) for token in modifiers)
    if head in PROJECT_WIDE and subject.lower() in ("", "project"):
        subject = context.project
    elif not subject and (head in _ALWAYS_MINE or phrase[0].word == "new"):
        return slot_of([implied("my", phrase[0]), *phrase], context, aspect)
    return NamedSlot(subject or head, head, known, single)


def _is_anyones(phrase: Tokens) -> bool:
    """ "My friend's rent" may be another friend's next time."""
    owners = (ATTRIBUTES.get(owner.word) for owner, mark in pairwise(phrase) if mark.word == "'s")
    return any(owner and owner.name in _ACQUAINTANCES for owner in owners)


def _is_rhetorical(said: list[str]) -> bool:
    """ "The key is to rest" names no thing, but "the spare key" does."""
    narrowed = len(said) > 1 and said[-2] not in LIGHT_WORDS and said[-1] in _ALSO_THINGS
    return said[-1] in RHETORICAL and not narrowed


def head_size(nouns: list[str]) -> int:
    """How many of the last words name the attribute."""
    return next((n for n in (3, 2) if len(nouns) >= n and " ".join(nouns[-n:]) in ATTRIBUTES), 1)


def _is_personal(said: list[str], known: Attribute | None) -> bool:
    personal = known is not None and known.category == "person" and len(said) == 1
    return personal or said[0] == "favourite" or not HOUSEHOLD.isdisjoint(said)


def _owner_and_nouns(phrase: Tokens, context: Discourse) -> tuple[str, list[Token]]:
    """The person who owns the phrase, if any, and its nouns with the head last."""
    said = words(phrase)
    owners = {"my": context.speaker, "our": context.speaker, "your": context.addressee or ""}
    owner = owners.get(said[0], "")
    link = next((i for i in range(1, len(said) - 1) if said[i] in _OF), 0)
    if link and " ".join(said[link - 1 : link + 2]) in ATTRIBUTES:
        link = next((i for i in range(link + 1, len(said) - 1) if said[i] in _OF), 0)
    if link and said[link - 1] not in ("number", "amount", "count"):
        inner, nouns = _owner_and_nouns(phrase[link + 1 :], context)
        return inner or owner, nouns + _bare(phrase[:link])
    if "'s" in said[:-1]:
        cut = len(said) - 1 - said[::-1].index("'s")
        head = ATTRIBUTES.get(said[-1])
        if owner or (said[0] != "the" and not (head and head.category == "project")):
            return entity_of(phrase[:cut], context), _bare(phrase[cut + 1 :])
    return owner, _bare(phrase)


def _bare(phrase: Tokens) -> list[Token]:
    dropped = DETERMINERS | _RECENCY | {"so", "far"}
    if "all" in words(phrase) and "time" in words(phrase[:-1]):
        dropped |= {"time"}
    return [t for t in phrase if t.is_word and (t.proper or t.word not in dropped)]


def _without_kind(nouns: list[Token]) -> list[Token]:
    """ "The server web-1" is web-1 and "the Elm project" is Elm, but "server 1" stays."""
    if len(nouns) > 1 and nouns[-1].word == "project":
        return nouns[:-1]
    if len(nouns) == 2:
        for kind, name in (nouns, nouns[::-1]):
            coded = kind.word in KINDS and name.has_digit
            if (coded or kind.word == "project") and not is_number(name):
                return [name]
    return nouns


def entity_of(phrase: Tokens, context: Discourse) -> str:
    """The name under which a clause's subject is filed."""
    said = words(phrase)
    if not said or said in (["i"], ["we"]) or said[-2:] == ["and", "i"]:
        return context.speaker
    if said == ["you"] and context.addressee:
        return context.addressee
    if (name := apposed_name(phrase)) and spell(name).lower() != context.speaker.lower():
        return spell(name)
    nouns = _without_kind(_bare(phrase)) or phrase
    if said[0] == "my" or (said[0] == "our" and _is_personal(said[1:] or said, _known(said))):
        known = ATTRIBUTES.get(spell(nouns).lower())
        return f"{context.speaker}'s {known.name if known else spell(nouns)}"
    spelt = ("'s" if t.word == "'s" else SYNONYMS.get(t.word, t.text) for t in nouns)
    return " ".join(spelt).replace(" 's", "'s")


def _known(said: list[str]) -> Attribute | None:
    return ATTRIBUTES.get(said[-1])


def apposed_name(phrase: Tokens) -> Tokens:
    """The "Ana" of "my sister Ana"."""
    for index, token in enumerate(phrase[:-1]):
        known = ATTRIBUTES.get(token.word)
        animate = known and (known.holds == "person" or known.name in IDENTIFYING)
        titled = known and known.name in ("aunt", "uncle", "cousin", "grandmother", "grandfather")
        if (index or titled) and animate and all(t.proper for t in phrase[index + 1 :]):
            return phrase[index + 1 :]
    return ()


def is_identified(phrase: Tokens) -> bool:
    """Whether the same words will mean the same one in another message."""
    said = words(phrase)
    if said in (["i"], ["we"], ["you"]) or said[-2:] == ["and", "i"] or apposed_name(phrase):
        return True
    if said[0] in _UNSPECIFIC or is_number(phrase[0]):
        return False
    if any(t.word in ("me", "it", "them", "him") and not t.proper for t in phrase):
        return False  # No noun phrase: the clause was cut in the wrong place.
    known = _known(said)
    if known and known.many and known.holds == "person" and known.name not in IDENTIFYING:
        return False
    return not _is_rhetorical(said) and _NOT_THE_ONE.isdisjoint(said) and len(said) <= 6


def is_garbled(subject: Tokens) -> bool:
    """The grammar cut the words in the wrong place: "5 | books down", "set X=3 and the limit"."""
    first = subject[0]
    governs = len(subject) > 3 or any(map(is_number, subject[1:2]))
    ordered = first.word in FORMS and has_form(first, "base") and governs
    counted = all(is_number(token) or token.word in FUNCTION_WORDS for token in subject)
    counted = counted and is_number(subject[-1]) and not subject[-1].date
    cut_off = subject[1:] and subject[-1].word in PREPOSITIONS | _STRAYS and not subject[-1].proper
    if counted or cut_off or words(subject) == ["the", "new", "place"]:
        return True
    return not first.proper and (ordered or first.word in PREPOSITIONS | {"get", "never", "always"})


def value_of(tokens: Tokens, *, whole: bool = False, listed: bool = False) -> list[Token]:
    """The words that give a value, without what follows them.

    `whole` keeps prepositions, and `listed` reads "Ana and Bo" as two names.
    """
    value: list[Token] = []
    for index, token in enumerate(tokens):
        if not value and token.word in _APPROXIMATELY:
            continue
        then = tokens[index + 1] if index + 1 < len(tokens) else token
        inside_name = value and value[-1].proper and then.proper and token.word in ("of", "and")
        inside_name = inside_name and not (listed and token.word == "and")
        in_date = token.date is not None and bool(value) and value[-1].date is not None
        if in_date and token.date is not value[-1].date and token.word not in ("at", "on"):
            break
        if value and not (token.proper and not token.date) and not inside_name and not in_date:
            attached = token.word in PREPOSITIONS and token.word != "of" and not whole
            often = token.word in _HOW_OFTEN and value[-1].word not in DETERMINERS | PREPOSITIONS
            if token.date or attached or often or token.word in _VALUE_ENDS:
                break
        value.append(token)
    while value and value[-1].word in PREPOSITIONS and not value[-1].proper:
        value.pop()
    return value


def with_all_figures(value: Tokens, rest: Tokens) -> Tokens:
    """A value with a figure runs on to the last one, or "9 to 5" would equal "9 to 6"."""
    if not any(token.has_digit or is_number(token) for token in value):
        return value
    start, end = rest.index(value[0]), rest.index(value[-1]) + 1
    for index in range(end, len(rest)):
        token = rest[index]
        if token.word in _NEW_MATTER or (token.date and token.date.relation in ("since", "until")):
            break
        clock = token.date is None or token.date.period.precision in ("minute", "hour")
        if clock and is_number(token):
            end = index + 1
            end += len(value_of(rest[index:])) - 1
    return rest[start:end]


def name_value(tokens: Tokens) -> str:
    """A value as it is compared: without its article, preposition or quotation marks."""
    start = 0
    while start < len(tokens) - 1 and tokens[start].word in _BEFORE_A_VALUE:
        if tokens[start].word == "a" and tokens[start + 1].word in ("few", "little"):
            break  # "A few friends" is the opposite of "few friends".
        start += 1
    value = spell(tokens[start:]).strip('"“”`')
    if start < len(tokens) and is_number(tokens[start]):
        value = _GLUED_UNIT.sub(r"\1 \2", value.removeprefix("v"), count=1)
        first, space, rest = value.partition(" ")
        return NUMBER_WORDS.get(first.lower(), first) + space + rest
    return value


def listed_values(tokens: Tokens) -> list[list[Token]]:
    """The members of "tea, jam and figs"; anything that is no plain list gives one value."""
    items: list[list[Token]] = []
    index, closed = 0, False
    while index < len(tokens) and (item := value_of(tokens[index:], listed=True)):
        if items and (len(item) > 4 or item[0].word in FUNCTION_WORDS - ARTICLES):
            break
        items.append(item)
        index = tokens.index(item[-1]) + 1
        joints = 0
        while index < len(tokens) and tokens[index].word in (",", "and", "or") and not closed:
            closed = tokens[index].word != ","
            index, joints = index + 1, joints + 1
        if not joints:
            break
    return items if closed and len(items) > 1 else [value_of(tokens)]


def names_in(tokens: Tokens) -> list[str]:
    """Runs of capitalised words, with any number that follows, and identifiers such as db-07."""
    runs: list[list[Token]] = [[]]
    for index, token in enumerate(tokens):
        coded = token.has_digit and token.word[0].isalpha()
        numbered = runs[-1] and token.word.isdigit()
        named = token.proper or _leads_into_a_name(token, tokens[index + 1 : index + 3], runs[-1])
        if not token.date and len(token.text) <= 80 and (named or coded or numbered):
            runs[-1].append(token)
        elif runs[-1]:
            runs.append([])
    return [spell(run).strip('"“”`') for run in runs if run]


def _leads_into_a_name(token: Token, ahead: Tokens, run: Tokens) -> bool:
    """The "de" of "Rio de Janeiro", and the "Dr" of a "Dr Lee" that opens the sentence."""
    if run:
        ahead = [then for then in ahead if then.word not in _PARTICLES]
    if not ahead or not ahead[0].proper or ahead[0].date:
        return False
    if run:
        return token.word in _PARTICLES
    common = token.word in _COMMON or token.word in ATTRIBUTES or token.word in KINDS
    verbal = token.word in FORMS or has_form(token, "past", "gerund")
    spoken = token.start < token.end and token.text[0].isupper()
    return spoken and (token.word in TITLES or not (common or verbal))


def is_time(value: Tokens) -> bool:
    first = next((t for t in value if t.word not in ("on", "at", "every", "to")), value[0])
    clock = CLOCK_TIME.fullmatch(first.word) is not None
    clock = clock or (is_number(first) and value[-1].word in HOUR_WORDS)
    return first.date is not None or clock or first.word.removesuffix("s") in WEEKDAYS


def is_person(phrase: Tokens, context: Discourse) -> bool:
    known = ATTRIBUTES.get(phrase[-1].word)
    if known:
        return known.holds == "person"
    if phrase[-1].has_digit or phrase[-1].word in PRONOUNS:
        return words(phrase) == ["you"]
    return is_name(phrase, context) or bool(apposed_name(phrase))


def is_occupation(title: Tokens) -> bool:
    head = title[-1].word
    return head in OCCUPATIONS or head.endswith(OCCUPATION_ENDINGS)
