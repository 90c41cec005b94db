"""Whether two slots may be one. It is looser than `names`: a caller is asked, nothing is merged."""

import re

from ..english.inflection import singular
from ..english.words import word_cache
from .names import attribute_stem, parse_name


def _table(*groups: str) -> dict[str, str]:
    return {name: group.partition("|")[0] for group in groups for name in group.split("|")}


_WORDS = _table(
    *("database|db", "command|cmd", "package|pkg", "environment|env", "repository|repo"),
    *("configuration|config|conf|cfg", "directory|dir|folder", "language|lang", "library|lib"),
    *("maximum|max", "minimum|min", "address|addr", "message|msg", "application|app"),
    *("authentication|auth", "production|prod", "development|dev", "dependency|dep"),
    *("url|uri|endpoint", "host|hostname", "deploy|deployment", "test|testing", "favorite|fav"),
    *("lint|linter|linting", "format|formatter|formatting", "framework|runner", "number|num"),
)
_PHRASES = _table(
    "home|city|town|location|residence|live in|lives in|living in|based in|home city|address",
    "employer|company|workplace|work at|works at|work for|works for",
    "job|job title|role|occupation|profession|position|work as|works as",
    *("partner|spouse|husband|wife|married to", "car|vehicle|drive", "doctor|gp|physician"),
    *("owner|owned by|maintainer", "deadline|due|due date", "manager|boss|reports to"),
    *("time zone|tz", "operating system|os", "date of birth|birthday"),
)
_FILLERS = _table(
    "the|current|new|default|preferred|name|version|value|engine|tool", "s|ms|second|minute"
)
_JOINTS = ("", " ", "-", "_")


@word_cache
def attribute_endings(attribute: str) -> tuple[str, ...]:
    """Its plainest form, then that less its first word, and so on. "Timeout" is an ending of
    "request timeout", and "read timeout" is none of "write timeout"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_.()]", " ", attribute).casefold()
    stem = attribute_stem(" ".join(spaced.split()) or attribute)
    words = [_WORDS.get(word, word) for word in map(singular, _PHRASES.get(stem, stem).split())]
    words = [word for word in words if word not in _FILLERS] or words or [stem]
    words = _PHRASES.get(" ".join(words), " ".join(words)).split(" ")
    return tuple("".join(words[start:]) for start in range(len(words)))


@word_cache
def subject_words(key: str) -> tuple[str, ...]:
    """Without a title, an article, a legal form or accents."""
    return tuple(re.split(r"[-_ ]+", parse_name(key).stem))


def subject_spellings(key: str) -> set[str]:
    """The keys to look under for the same words."""
    joined = {joint.join(subject_words(key)) for joint in _JOINTS}
    return {key, *joined, *(f"the {each}" for each in joined)}


def shorter_names(key: str) -> set[str]:
    return {joint.join(subject_words(key)[:-1]) for joint in _JOINTS}


def is_longer_name(key: str, other: str) -> bool:
    """As "billing service" is of "billing". A number or a possessive makes another thing."""
    words, own = subject_words(key), subject_words(other)
    return words[:-1] == own and words[-1].isalpha()
