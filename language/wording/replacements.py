"""Sentences which say in so many words that one value has taken the place of another."""

import re

from ..english.sentences import sentences_of
from ..english.words import any_of, pattern

_WORDINGS = (
    r"\b(?:moved|relocated|switched|changed|migrated|upgraded|downgraded)\b[^,;]* "
    r"from {old} to {new}",
    r"\b(?:replaced|swapped) {old} (?:with|for) {new}",
)
_UNSURE = pattern(
    any_of(r"""if unless whether would could should might may maybe perhaps wish almost nearly not
    never will once when until back temporarily briefly tried said says told think thought dream\w*
    imagine suppose but for_(?:now|today|a|an|the) \w+n['’]t \w+['’](?:d|ll)""")
)


def says_replaced(text: str, old: str, new: str) -> bool:
    """As "I moved from Oslo to Faro" does. A hedge, a denial or a question anywhere spoils it."""
    if "?" in text or _UNSURE.search(text):
        return False
    values = {"old": _named(old), "new": _named(new)}
    return any(
        re.search(wording.format(**values), text[start:end], re.IGNORECASE)
        for start, end in sentences_of(text)
        for wording in _WORDINGS
    )


def _named(value: str) -> str:
    return rf"(?:(?:the|an?|my|our) )?{re.escape(value)}(?!\w|[.,]\d)"
