"""The English in which a sentence puts something on a list."""

import re
from typing import NamedTuple

from ..discourse.acts import acts_of
from ..english.words import pattern
from .entries import BULLET, Entry, ListSentence, words_of

TODO, SHOPPING = "to-do", "shopping"

_NAME = r"(?:(?!(?:my|our|the|a|your|to|on|from|off|of|in)\s)[\w-]+ ){0,2}?"
LIST = rf"(?P<name>{_NAME}(?:(?:to[- ]?do |check|wish)?list|to-?do|task|reminder)s?)\b(?! list)"
NAMED = pattern(rf"\b(?:my|our|the|your) {LIST}")
DETAIL = pattern(r"(?<=\w) (?=(?:about|for|with|by|before|at|from|to|on|in|re)\b)|,")
NOT_BARE = pattern(
    r"\b(?:i|im|we|you|it|that|this|there|is|are|was|no|nope|not|nothing|thanks|just|mostly"
    r"|whats?|how|why|when|where|who|sounds|sure|great|good|cool|nice|lol|haha|cheers)\b|\?"
)
"""A text with none of these words only names things."""

_ADD = r"\b(?:add(?:ed)?|put|stick|pop|chuck)"
_ONTO = rf"(?:back )?(?:to|on|onto|in) (?:(?:my|our|the) )?{LIST}(?! of| above)"
_PUTS = (
    pattern(rf"{_ADD} {_ONTO}\W+(?P<what>.+)"),
    pattern(rf"{_ADD} (?P<what>.+?) {_ONTO}"),
    pattern(
        rf"(?:^|\b(?:my|our) )(?:(?:things )?to do(?! list)|{LIST})"
        r"(?: (?:for|this|today)[\w ]{0,20}?)?(?::| (?=•))(?P<what>.+)"
    ),
)
_REMIND = pattern(r"\b(?:remind me|don'?t(?: let me)? forget)(?:(?: \w+){0,3}? to| about) (.+)")
_MUST = pattern(
    r"(?:^|\b(?:i|we)(?:'?ve|'?ll)? |[,;:•] )(?:(?:\w+ly|also|still|do|just|now|have) ){0,3}"
    r"(?:(?:need|have|got|ought) to|gotta|must|should(?! (?:i|we|have)\b)) "
    r"(?:(?:\w+ly|also|remember to|make sure (?:i|to)) (?=\w+ \w))*(.+)"
)
_NOT_OWN = pattern(r"^(?:if|unless)\b|\b(?:said|says)\W+$")
_NO_TASK = pattern(
    r"(?:think|be|know|say|admit|remember|get going|get (?:back )?to)\b|.*\byour?\b"
    r"|(?:go|run|dash|leave|head \w+|\w+ (?:for|with|about))(?: now)?(?:$|,)"
    r"|(?:\w+ ){1,3}(?:it|that$|this(?! (?:week|month|morning|afternoon|evening)))\b"
)
"""A musing, a goodbye, or something about the conversation itself."""
_EDIT = pattern(r"\b(?:update|add|remove|change|edit|delete|revise|adjust|modify)")
_ASKS_FOR_EDITS = pattern(r"\b(?:what|any)\w*\b.{0,50}\b(?:to (?:update|change|edit)|changes)\b")
_ORDER = pattern(r"\b(?:(?:can|could|would) (?:yo)?u|please|pls|help me)\b")
_UNDONE = pattern(r"\b(?:still haven'?t|needs? \w+ing|meaning to|still owe)\b(?!.*\byou\b)")
_LACK = pattern(
    r"(?:\b(?<!they )(?:we'?re|i'?m|we are|ran|run|running)(?: \w+)? (?:out of|low on)|^we need)"
    r"(?!.*\b(?:to|the|my|our|an?|it|here|time|ideas|patience|energy|money|space|help|better)\b)"
    r"(?: more)? (.+)"
)
AFTERTHOUGHT = pattern(r"(?:(?:oh|ok)\W+)?(?:and|also|plus|add)\b")
ASKS_FOR_ITEMS = pattern(
    r"\b(?:what|any)\w*\b.{0,50}\b(?:(?:on|to|for) (?:your|the) .{0,20}list|to-?dos?\b"
    r"|(?:tasks|errands) .{0,25}(?:track|add|note|remind|remember))"
)

_ASIDE = pattern(
    r"[;(]|,? (?:so|but|because|cos|which|or else|otherwise)\b| [-–—] "
    r"|, (?:it|i|(?:\w+ ){1,2}(?:is|are|has|was))\b"
)
_NEXT_THING = pattern(r"(?:,|\band\b|&| \+ )(?: (?:\w+ )?(?:out of|low on) )?")
_NEXT_TASK = pattern(
    r"(?:,? (?:and|then)(?: then| also)?|,) (?=\w+ \w)(?:(?:i )?(?:need|have) to )?(?-i:(?![A-Z]))"
    r"(?!(?:the|an?|my|our|some|his|her|\w+ing|\w+ (?:about|for|from))\b)"
)
"""Tasks part only where a new one starts, which "salt and pepper" does not."""
_PADDING = pattern(r"^\W*(?:to )?|(?:,? (?:too|as well|please|pls|thanks|again))?[ .!?,'\"]{0,9}$")


class Put(NamedTuple):
    list_name: str
    what: str
    start: int = 0
    """The sentence's words before this may close items."""
    is_listed: bool = False
    """Whether it is said as a list, and not as a thing that someone must do."""


def list_name(phrase: str) -> str:
    """One name for the ways to say it. Empty for "the list"."""
    name = re.sub(r"\s*lists?$", "", phrase.lower().strip())
    if re.search(r"\b(?:to[- ]?do|task|reminder|chore|errand|job)s?$", name):
        return TODO
    return SHOPPING if re.search(r"\b(?:shop|grocer|supermarket)", name) else name


def opening(said: ListSentence, current: str) -> Put | None:
    """`current` is the list that was last named."""
    text = said.text
    if put := next(filter(None, (each.search(text) for each in _PUTS)), None):
        name = list_name(put["name"] or TODO)
        # "The list" is as often a programmer's, or one in a draft.
        is_own = name in (TODO, SHOPPING) or re.search(r"(?i)\b(?:my|our) ", put[0])
        if is_own or ((name or current) and not _ASKS_FOR_EDITS.search(said.asked)):
            return Put(name or current or TODO, put["what"], put.start(), is_listed=True)
    if task := _REMIND.search(text) or _obligation(said):
        return Put(TODO, task[1], task.start())
    if lack := _LACK.search(text):
        return Put(SHOPPING, lack[1])
    if _UNDONE.search(text) and acts_of(text).task >= 0.35:
        return Put(TODO, text)
    more = re.search(r"(?i)(?:^|\band )add (?!(?:an?|the|more)\b)(\w+(?: \w+){0,2})$", text)
    return Put(current, more[1], more.start()) if more and current not in ("", TODO) else None


def _obligation(said: ListSentence) -> re.Match[str] | None:
    must = _MUST.search(said.text)
    if not must or _NOT_OWN.search(said.text[: must.start()]) or _NO_TASK.match(must[1]):
        return None
    if must.start() and " " not in must[1]:  # "That is a lot that I have to consider."
        return None
    in_request = _ORDER.search(said.turn)
    in_draft = in_request or _EDIT.search(said.asked) or re.search(r"[\"“]| '", must[1])
    if (in_draft and _EDIT.match(must[1])) or _ASKS_FOR_EDITS.search(said.asked):
        return None
    # The rest of the sentence may be about anything.
    own, least = said.text[must.start() :], 0.85 if in_request else 0.35
    is_likely = acts_of(own).task >= least or acts_of(said.text).task >= least
    return must if is_likely or acts_of(_ASIDE.split(own)[0]).task >= 0.85 else None


def bare(said: ListSentence, last: Entry | None) -> Put | None:
    """Things that are only named, as an afterthought or in answer to the assistant."""
    if NOT_BARE.search(said.text):
        return None
    if last and last.precedes(said) and AFTERTHOUGHT.match(said.turn):
        is_order = last.list_name == TODO and acts_of(said.text).request >= 0.5
        return None if is_order else Put(last.list_name, said.text.removeprefix("add "))
    if ASKS_FOR_ITEMS.search(said.asked):
        named = NAMED.search(said.asked)
        return Put((named and list_name(named["name"])) or TODO, said.text, is_listed=True)
    return None


def items(put: Put) -> list[str]:
    apart = _NEXT_TASK if put.list_name == TODO else _NEXT_THING
    what = _ASIDE.split(put.what)[0]
    parts = [p for run in (what.split(",") if put.is_listed else [what]) for p in apart.split(run)]
    found: list[str] = []
    for part in put.what.split(BULLET) if "•" in put.what else parts:
        text = _PADDING.sub("", part)
        verb, pronoun, rest = (*text.split(" ", 2), "", "")[:3]
        if found and pronoun in ("it", "them"):
            text = f"{verb} {DETAIL.split(found[-1])[0].partition(' ')[2]} {rest}".strip()
        found += [text] if words_of(text) else []
    return found
