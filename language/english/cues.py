"""What the words of a question ask for, and what those of a turn show at a glance."""

import re
from collections.abc import Sequence
from typing import NamedTuple

FRAMING = """
    tell know remember recall remind mention say happen please kind type sort thing anything
    something everything many much long often currently recently latest lately talk discuss chat
    conversation
"""
"""Words of the asking rather than of the thing asked about."""
POSSESSIVE_ENDING = re.compile(r"['’]s\b")
PROPER_NOUN = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|date|day))\b", re.I)
_ASKS_SEVERAL = re.compile(
    r"^(?:\w+ )?(?:what|which) (?:\w+ ){0,3}?\w+[^s\W]s (?:has|have|do|does|did|are|were)\b"
    r"|^(?:what|who) (?:are|were)\b|\b(?:how many|has|have|both)\b",
    re.IGNORECASE,
)
_ASKS_FIGURE = re.compile(r"\b(?:how (?:much|many|big|far|long|old)|when|time|number|date)\b", re.I)
_ASKS_OF_SELF = re.compile(
    r"\b(?:my|our|we|about me|suggest\w*|recommend\w*)\b|(?<!how )\b(?:am|do|did|have|was) I\b",
    re.IGNORECASE,
)
_ASKS_ASSISTANT = re.compile(
    r"\b(?:did you|you (?:\w+ed|said|told|gave|wrote|made)|your (?:advice|answer|suggestion)s?"
    r"|the assistant)\b",
    re.IGNORECASE,
)
_AS_FIRST_PERSON = {
    "i and you": "we",
    "has i": "have I",
    "does i": "do I",
    "is i": "am I",
    "he": "I",
    "she": "I",
    "his": "my",
    "her": "my",
}
_THIRD_PERSON = re.compile(rf"\b(?:{'|'.join(_AS_FIRST_PERSON)})\b", re.IGNORECASE | re.ASCII)

_FIRST_PERSON = re.compile(r"\b(?:I|i|[Mm]y|[Mm]ine|[Ww]e|[Oo]urs?|about me|myself)\b")
_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|just|since"
    r"|(?:week|weekend|month|year)s?)\b"
)
_TAKES_BACK = r"\b(?:no[n]?|nein|não|sorry|oops|wait|actually|meant?|typo|digo|perdón)\b"
_OPENS_TAKING_BACK = re.compile(rf".{{0,8}}{_TAKES_BACK}", re.IGNORECASE)
_REFERS_BACK = re.compile(rf"\d|{_TAKES_BACK}|\b(?:not|instead|it|that|cancel)\b", re.IGNORECASE)
_DIGIT = re.compile("[0-9]")
_OPENING_CHARACTERS = 600


class Asks(NamedTuple):
    """What a question asks for."""

    when: bool
    several: bool
    """Whether the answer is likely a list, or spread over time."""
    figure: bool
    of_self: bool
    """Whether it asks about the asker's own life, as "how do I boil an egg?" does not."""
    assistant: bool
    """Whether it asks for what the assistant said."""


def asks_of(question: str) -> Asks:
    patterns = (_ASKS_WHEN, _ASKS_SEVERAL, _ASKS_FIGURE, _ASKS_OF_SELF, _ASKS_ASSISTANT)
    return Asks(*(each.search(question) is not None for each in patterns))


def as_asked_by(text: str, people: Sequence[Sequence[tuple[int, int]]]) -> str:
    """The question as the first of the people would ask it. Each has the spans of a name."""
    spans = [(span, place == 0) for place, spans in enumerate(people) for span in spans]
    for (start, end), is_first in sorted(spans, reverse=True):
        plain, possessive = ("I", "my") if is_first else ("you", "your")
        pronoun = possessive if POSSESSIVE_ENDING.fullmatch(text, end - 2, end) else plain
        text = text[:start] + pronoun + text[end:]
    return _THIRD_PERSON.sub(lambda words: _AS_FIRST_PERSON[words[0].lower()], text)


def has_figure(text: str) -> bool:
    return _DIGIT.search(text, 0, _OPENING_CHARACTERS) is not None


def in_first_person(text: str) -> bool:
    return _FIRST_PERSON.search(text) is not None


def refers_back(text: str) -> int:
    """1 if it has a figure or a word by which it could put the turn before it right, and 2 if it
    opens with such a word."""
    if _OPENS_TAKING_BACK.match(text):
        return 2
    return _REFERS_BACK.search(text, 0, _OPENING_CHARACTERS) is not None


def mentions_time(text: str) -> bool:
    return _TIME.search(text.lower()) is not None
