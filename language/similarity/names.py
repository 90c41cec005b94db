"""Whether two names of entities, or of attributes, are one. No letter or digit may differ."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...runtime.priority import give_way
from ..english.inflection import american, singular
from ..english.words import word_cache
from .phrases import unaccented

_TITLES = {
    **{title: title for title in ("dr", "prof", "mr", "mrs", "ms", "miss", "mx", "sir", "the")},
    "doctor": "dr",
    "professor": "prof",
    "mister": "mr",
}
_MAY_NAME_ANOTHER = frozenset(("mrs", "miss", "the"))
"""Mrs John Smith is his wife, Miss New York no city, and The Good Place a series."""
_LEGAL_FORMS = {
    **{form: form for form in ("inc", "corp", "ltd", "llc", "plc", "gmbh", "co")},
    "incorporated": "inc",
    "corporation": "corp",
    "limited": "ltd",
}
_PHONE, _EMAIL = r"\+?[\d ().-]{6,}", r"\S+@\S+"
_SYNONYMS = {
    name: (names.split("|")[0], shape)
    for names, shape in (
        ("phone number|phone|telephone|telephone number|tel|phone no", _PHONE),
        ("mobile number|mobile|mobile phone|mobile phone number|cell phone|cell number", _PHONE),
        ("email address|email", _EMAIL),
        ("date of birth|birth date|birthdate|dob", r".*\d.*"),
        ("postcode|post code|postal code|zip code|zipcode", r".*\d.*"),
        ("surname|last name|family name", r".+"),
        ("first name|given name|forename", r".+"),
        ("time zone|timezone", r".+"),
        ("username|user name", r".+"),
        ("hometown|home town", r".+"),
    )
    for name in names.split("|")
}


DOUBTFUL = 0.6
"""The confidence of an edit that has something against it. By default it waits for review."""


class Likeness(NamedTuple):
    confidence: float
    reason: str


class ParsedName(NamedTuple):
    title: str
    core: str
    """With its accents, and without the punctuation that writers vary."""
    legal_form: str

    @property
    def stem(self) -> str:
        """The same for all names that may be one."""
        return unaccented(self.core)


def parse_name(key: str) -> ParsedName:
    """`key` is in lower case. Marks that tell names apart stay: C#, .NET, 1.2, A-1."""
    give_way()
    words = [key] if key.isalpha() else _unpunctuated(key).split()
    title = _TITLES[words.pop(0)] if words[1:] and words[0] in _TITLES else ""
    form = _LEGAL_FORMS[words.pop()] if words[1:] and words[-1] in _LEGAL_FORMS else ""
    return ParsedName(title, " ".join(words), form)


def _unpunctuated(key: str) -> str:
    if "@" in key or "/" in key:
        return key
    key = re.sub(r"(?<!\S)(?:[^\W\d]\.){2,}", lambda initials: initials[0].replace(".", ""), key)
    key = re.sub(r"(?<=[^\W\d])[.,](?!\S)", "", key.replace("’", "'"))
    return re.sub(r"(?<=[^\W\d]{2})-(?=[^\W\d]{2})", " ", key).replace(" & ", " and ")


def name_likeness(
    name: ParsedName, other: ParsedName, namesakes: Iterable[ParsedName]
) -> Likeness | None:
    """`namesakes` are all the names with their stem. "Lee" is neither "Mr Lee" nor "Mrs Lee"
    if both are known."""
    if name == other:
        return Likeness(0.95, "The names differ only in punctuation or an abbreviation.")
    known = list(namesakes)
    marks = (
        {each.title for each in known if each.title},
        {each.core for each in known if each.core != each.stem},
        {each.legal_form for each in known if each.legal_form},
    )
    if any(
        mine != theirs and len(seen) > 1
        for mine, theirs, seen in zip(name, other, marks, strict=True)
    ):
        return None
    if name.legal_form != other.legal_form:
        return Likeness(0.7, "One name adds a company's legal form.")
    if name.title != other.title:
        is_plain = " " in name.core and _MAY_NAME_ANOTHER.isdisjoint((name.title, other.title))
        return Likeness(0.85 if is_plain else 0.7, "One name adds a title or an article.")
    return Likeness(0.85, "The names differ only in accents.")


def first_name(stem: str) -> str | None:
    """The first word, if the stem has the shape of a person's full name."""
    words = stem.split()
    return words[0] if 2 <= len(words) <= 3 and all(map(str.isalpha, words)) else None


def attribute_spelling(key: str) -> str:
    return " ".join(map(american, _unpunctuated(key.replace("e-mail", "email")).split()))


@word_cache
def attribute_stem(key: str) -> str:
    """The same for spellings, plurals and synonyms."""
    *first, last = attribute_spelling(key).split() or [key]
    spelling = " ".join([*first, singular(last)])
    return _SYNONYMS.get(spelling, (spelling,))[0]


def suits(attribute: str, value: str) -> bool:
    """Whether the value shows that its attribute means what its synonyms do: a phone may be a
    number or a device."""
    _, shape = _SYNONYMS.get(attribute_stem(attribute), ("", ".*"))
    return re.fullmatch(shape, value, re.DOTALL) is not None


def has_synonyms(attribute: str) -> bool:
    return attribute_stem(attribute) in _SYNONYMS
