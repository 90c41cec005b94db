"""Whether two statements about one subject and attribute are one fact in other words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..english.attributes import ATTRIBUTES
from ..english.inflection import singular
from .names import DOUBTFUL, Likeness, parse_name
from .phrases import LIKING, content, gist, is_country, particulars, split_place, unaccented

_EXACT = re.compile(r"pass|code|key|token|user|handle|login|name|title|spell|branch|\bid\b")
"""Attributes in whose values every character may count."""
_CHANGE = re.compile(r"\b(?:moved?|moving|relocated|changed|switched|renamed|instead)\b")


class Phrasing(NamedTuple):
    subject: str
    attribute: str
    value: str
    text: str


def outline(said: Phrasing) -> tuple[str, ...]:
    """The same for any two that `paraphrase` could accept."""
    return tuple(map(singular, _gist(said, split_place(said.value)[0])))


def paraphrase(older: Phrasing, newer: Phrasing, rivals: Iterable[Phrasing]) -> Likeness | None:
    """`rivals` are all the statements with their outline."""
    if particulars(older.text) != particulars(newer.text) or _EXACT.search(older.attribute):
        return None
    (town, region), (other_town, other_region) = split_place(older.value), split_place(newer.value)
    if _gist(older, town) != _gist(newer, other_town):
        # "Likes dog" and "likes dogs" are one, but not "has a dog" and "has dogs", nor two names.
        common = older.value.islower() and newer.value.islower()
        plural = common and older.attribute in LIKING and outline(older) == outline(newer)
        return Likeness(DOUBTFUL, "One value is the other's plural.") if plural else None
    likeness = Likeness(0.9, "They say the same in other words.")
    if gist(region) != gist(other_region):
        regions = {gist(split_place(each.value)[1]) for each in rivals} - {()}
        known = ATTRIBUTES.get(older.attribute)
        if len(regions) > 1:
            return None
        if is_country(region or other_region):
            likeness = Likeness(0.85, "One names the country as well.")
        elif known and known.holds == "place":
            likeness = Likeness(DOUBTFUL, "One may name the region as well.")
        else:
            return None
    if _naming(town) != _naming(other_town):
        return Likeness(DOUBTFUL, f"{likeness.reason} But one may be a name or a title.")
    if _CHANGE.search(newer.text) and not _CHANGE.search(older.text):
        return Likeness(DOUBTFUL, f"{likeness.reason} But the later one tells of a change.")
    if _details(older) - _details(newer) and _details(newer) - _details(older):
        return Likeness(DOUBTFUL, f"{likeness.reason} But each has words that the other lacks.")
    return likeness


def fuller(said: Phrasing, other: Phrasing) -> bool:
    """Whether it says all that the other does, and more."""
    return _details(said) > _details(other)


def _naming(value: str) -> tuple[bool, bool]:
    """Whether it has capitals, and a capital article: "The Who" is not "who", nor "Who"."""
    return value != value.lower(), re.match(r"(?:The|An?) [A-Z]", value) is not None


def _gist(said: Phrasing, value: str) -> tuple[str, ...]:
    if value and not any(word[0].islower() or word[0].isdigit() for word in value.split()):
        name = parse_name(value.casefold())
        title = "" if name.title == "the" else name.title
        return tuple(filter(None, (title, *name.stem.split(), name.legal_form)))
    # An extractor may have cut the "to" from the value of "loves to hike".
    cut = said.attribute in LIKING and f" to {value}" in said.text
    return gist(f"to {value}" if cut else value, liked=said.attribute in LIKING)


def _details(said: Phrasing) -> frozenset[str]:
    """What the sentence says besides its subject, its attribute and the core of its value."""
    town, region = split_place(said.value)
    known = content(f"{said.subject} {said.attribute}") | content(town) | {*_gist(said, town)}
    words = (content(said.text) - known - LIKING) | content(region)
    return frozenset(map(unaccented, words))
