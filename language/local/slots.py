"""A finding's subject, attribute and category, in the spellings that memory uses. Pure."""

import re

from ...events.claims import Category, name_key
from ..english.attributes import ATTRIBUTES
from ..english.classes import DETERMINERS, POSSESSIVES, PRONOUNS
from ..english.inflection import FORMS
from ..english.sentences import undotted
from ..english.words import PLAIN_WORD, word_set
from ..extraction import USER, Utterance
from .labels import Finding

UNSAID = "project"
_WHOLE = word_set(
    """allergy condition diet employer hobby home instruction like medication own skill to_do trip
    use"""
)
"""No topic narrows these."""
_PERSON = re.compile(r"\b(?:i|my|we|our|you|your|user)\b", re.IGNORECASE)
_ROLES = word_set("provider doctor manager lead owner")
"""A noun in the text says better than these what someone is."""


def trimmed(words: str) -> str:
    return " ".join(words.split()).strip(" ,;:.!?")


def subject_of(finding: Finding, said: Utterance, quote: str) -> str | None:
    """None for a pronoun that stands for nobody whom the turns name."""
    if said.role != "user" and finding.owner in ("I", "you") and not _PERSON.search(quote):
        return UNSAID if said.role == "assistant" else said.name
    if finding.owner == "I" or finding.name == "instruction":
        return said.name
    if finding.owner == "you" or name_key(finding.subject) in ("user", "the user"):
        is_named = said.role == "assistant" and "user" not in quote.lower()
        return said.addressee if is_named else USER if "user" in quote.lower() else None
    if finding.owner:
        return UNSAID
    words = undotted(trimmed(finding.subject))
    first, _, rest = words.partition(" ")
    if not words or words.lower() in PRONOUNS | POSSESSIVES:
        return None
    if first.lower() in ("my", "our", "your") and rest:
        return f"{said.addressee if first.lower() == 'your' else said.name}'s {_noun(rest)}"
    words = rest if first.lower() in ("the", "a", "an") and rest else words
    words = re.sub(r"^user(?=['’]s )", USER, words)
    known = ATTRIBUTES.get(words.lower())
    if known and (known.holds, known.category) == ("person", "person") and not said.in_document:
        return f"{said.name}'s {known.name}"  # With no "my", "mum" is still the speaker's.
    return re.sub(r"^project (?=\w)|(?<=\w) project$", "", words, flags=re.IGNORECASE)


def _noun(words: str) -> str:
    known = ATTRIBUTES.get(words.lower())
    return known.name if known and known.name != "partner" else words


def attribute_of(finding: Finding, quote: str) -> str | None:
    topic = trimmed(finding.topic).lower()
    if finding.name in _WHOLE:
        return finding.name
    if (finding.name == "pet" and topic) or (finding.name in _ROLES and _is_a_role(topic)):
        return _noun(topic)
    if finding.name and (
        not topic or topic in finding.name or name_key(finding.subject).endswith(topic)
    ):
        return finding.name
    if topic.endswith(f" {finding.name}"):
        return topic
    if finding.name:
        return (
            f"favourite {_noun(topic)}"
            if finding.name == "favourite"
            else f"{topic} {finding.name}"
        )
    return (FORMS[topic][0] if is_a_verb(topic, quote) else _noun(topic)) or None


def _is_a_role(noun: str) -> bool:
    known = ATTRIBUTES.get(noun)
    return known is not None and (known.holds == "person" or known.name == "provider")


def is_a_verb(word: str, quote: str) -> bool:
    words = PLAIN_WORD.findall(quote.lower())
    before = words[words.index(word) - 1] if word in words[1:] else ""
    is_noun = before in DETERMINERS | {"s"} or (word in ATTRIBUTES and before not in PRONOUNS)
    return word in FORMS and not is_noun


def category_of(finding: Finding, attribute: str, is_own: bool) -> Category:
    if finding.decided or finding.name == "decision":
        return "decision"
    if finding.kind in ("did", "will"):
        return "event"
    if finding.name in ("like", "favourite", "instruction") or (finding.name == "use" and is_own):
        return "preference"
    if known := ATTRIBUTES.get(attribute) or ATTRIBUTES.get(finding.name):
        return known.category
    return "person" if is_own or finding.subject_type in ("person", "animal") else "project"
