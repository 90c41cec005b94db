"""The English in which one sentence puts something on a list or takes it off."""

import re
from typing import NamedTuple

from ...language.acts import acts_of
from .entries import PAST, Sentence, pattern, without_lead_in, words_of

TODO, SHOPPING, REMOVE = "to-do", "shopping", "remove"

_OWN = r"(?:my|our|the|a|your)"
_NAME = rf"(?:(?!(?:{_OWN}|to|on|from|off|of|in)\s)[\w'-]+ ){{0,2}}?"
LIST = rf"(?P<name>{_NAME}(?:(?:to[- ]?do |check|wish)?list|to-?do|task|reminder|shopping)s?)\b"
_NAMED = pattern(rf"\b(?:{_OWN}|to|on|(?<=off )|from) ?\b{LIST}(?! list)")

_ADD = r"\b(?:add(?:ed)?|put|stick|pop|chuck)"
_ONTO = rf"(?:back )?(?:to|on|onto|in) (?:{_OWN} )?{LIST}(?! list| of| above)"
_PUTS = (
    pattern(rf"{_ADD} {_ONTO}\W+(?P<what>.+)"),
    pattern(rf"{_ADD} (?P<what>.+?) {_ONTO}"),
    pattern(rf"\b(?:start|make) (?:me )?a (?:new )?{LIST} with (?P<what>.+)"),
    pattern(
        rf"(?:^(?:here'?s )?(?:my |our )?|\b(?:my|our) (?=.*:))(?:{LIST}|(?:things )?to (?:do|buy))"
        r"(?: (?:for|this|today)[\w ]{0,20})? ?(?::|$)(?P<what>.*)"
    ),
)
_BULLET = pattern(r"(?:[-*•]|\d{1,2}\)|(?=\[)) *(?:\[(?P<tick>[ x])\])?(?P<what>.*)")
_MORE = pattern(r"(?:(?:oh|ok)\W+)?(?:(?:and|also|plus|add|can you add)\W+)+(.+)")
_OUT_OF = r"(?:\w+ )?(?:out of|low on) "
_LACK = pattern(
    rf"(?:\b(?:we'?re|i'?m|we are|ran|run|running) {_OUT_OF}|^we need (?:more )?)"
    r"(?!(?:to|the|my|our|an?|it|here|time|ideas|patience|energy|options|luck|money|cash|space|room"
    r"|breath|town|office|work|shape|practice|touch|help|you|something|\d+)\b)(.+)"
)
_REMIND = pattern(
    r"\b(?:remind me|(?:don'?t(?: let me)?|mustn'?t) forget)(?:(?: \w+){0,3}? to| about) (.+)"
)
_MUST = pattern(
    r"(?:^|\b(?:i|we)(?:'?ve|'?ll)? |[,;:] )(?:(?:\w+ly|also|still|do|just|now|have) ){0,3}"
    r"(?:(?:need|have|got|ought) to|gotta|must|should(?! (?:i|we|be|have)\b)) "
    r"(?:(?:\w+ly|also|remember to|make sure (?:i|to)) (?=\w+ \w))*(.+)"
)
_UNDONE = pattern(r"\b(?:still haven'?t|needs? \w+ing|meaning to|still owe)\b")
_NOT_OWN = pattern(r"^(?:if|unless)\b|\b(?:said|says|what|something|things)\W+$|[\"“]$")
"""Before "I need to", it makes it a condition, a quotation or a relative clause."""
_NO_TASK = pattern(
    r"(?:think|be|know|say|admit|understand|wonder|agree|remember|get going"
    r"|get back to (?:my|work|it|th\w+))\b"
    r"|(?:go|run|dash|head \w+|leave|step away)(?: (?:right |for )?(?:now|today))?(?:$|,)"
    r"|\w+ (?:for|with|about|on)$|.*\byour?\b"
)
_ASKS_FOR_ITEMS = pattern(
    r"\b(?:what|any)\w*\b.{0,50}\b(?:(?:on|to|for) (?:your|the) .{0,20}list|to-?dos?\b"
    r"|(?:tasks|errands) .{0,25}(?:track|add|note|remind|remember)|need to (?:do|get done|buy))"
)
_ASKS_FOR_EDITS = pattern(r"\b(?:what|any)\w*\b.{0,50}\b(?:to (?:update|change|edit)|changes)\b")
_EDIT = pattern(r"\b(?:update|add|remove|change|edit|delete|revise|adjust|modify)")
_NOT_BARE = pattern(
    r"\b(?:i|im|we|you|it|that|this|there|is|are|was|no|nope|not|nothing|thanks)\b|\?"
    r"|\b(?:whats?|how|why|when|where|who)\b"
    r"|^(?:hm+|mostly|pretty|just|a few|sounds|sure|great|good|cool|nice|lol|haha|cheers)\b"
)

_ASIDE = pattern(r"[;(]|,? (?:so|but|because|cos|which|or else|otherwise)\b| [-–—] |, (?:it|i)\b")
_NEXT_THING = rf"(?:,|\band\b|&| \+ )(?: {_OUT_OF})?"
_NEXT_TASK = (
    r"(?:,? (?:and|then)(?: then| also)?|,) (?:(?:i )?(?:need|have) to )?(?=\w+ \w)(?-i:(?![A-Z]))"
    r"(?!(?:the|an?|my|our|some|his|her|\w+ing|\w+ (?:about|for|from))\b)"
)
_PADDING = pattern(r"^\W*(?:to )?|(?:,? (?:too|as well|please|pls|thanks|again))?[ .!?,'\"]{0,9}$")
_DETAIL = pattern(r"(?<=\w) (?=(?:about|for|with|by|before|at|from|to|on|in|re)\b)|,")

_CLAUSE = pattern(r"[,;] | [-–—] |\b(?:and|but|so|then)\b")
_OFF = pattern(r"\b(?:take|took|cross|tick|check|strike|knock)\w*\b.{0,80}\boff\b")
_STRIKE = pattern(
    r"\b(?:remov(?:e|ed)|delet(?:e|ed)|scratch|scrap|forget|never ?mind|no longer|no need"
    r"|(?:don'?t|do not|won'?t) (?:\w+ )?(?:need|have to))\b"
)
_KEEP = pattern(r"\b(?:don'?t|do not|never) (?:remove|delete|take|cross|tick|scrap|clear|empty)")
FINISHED = pattern(
    r"\b(?:finished|completed|done|sorted|did|handled|(?:taken|took) care|dealt with|all set"
    r"|got a?round to|managed to)\b|[✓✔✅]"
)
_NOT_YET = pattern(
    r"\b(?:not|never|\w+n't|(?:have|has|did|is|ca|could|do)nt|forgot|still|yet|will|gonna|going to"
    r"|if|when|once|until|needs?|should|must|last (?:year|time))\b|'ll\b|^\s*(?:no|they|he|she)\b"
)
_PARTLY = pattern(r"\b(?:almost|nearly|half\w*|partly|mostly|most of|started|tried|think|maybe)\b")
_EVERYTHING = pattern(
    rf"\b(?:(?:clear|empty|wipe|reset|delete|scrap) {_OWN} {LIST}(?! list)"
    r"|(?:got|bought|did|done|finished) (?:everything|it all|the lot|the shopping)\b)"
    r"(?P<rest>.*?)(?:\b(?:but|except|apart from|other than) (?P<kept>.+))?$"
)


class Put(NamedTuple):
    list_name: str
    """Empty for "the list"."""
    what: str
    is_listed: bool
    """Whether it is said as a list, and not as a thing that someone must do."""
    before: str = ""
    is_single: bool = False


class Closing(NamedTuple):
    """A clause that may close an item."""

    verb: str
    words: set[str]
    did: set[str]
    """Those of the words that are verbs in the past."""
    is_plain: bool = True
    """False if it is hedged, or tells what someone else did."""


def list_name(phrase: str) -> str:
    """One name for the ways to say it. Empty for "the list"."""
    name = re.sub(r"\s*lists?$", "", phrase.lower().strip())
    if re.search(r"\b(?:to[- ]?do|task|reminder|chore|errand|job)s?$", name):
        return TODO
    return SHOPPING if re.search(r"\b(?:shop|grocer|supermarket)", name) else name


def is_idle(text: str) -> bool:
    """A question changes no list, unless it is a polite order."""
    is_order = re.search(r"(?i)\b(?:can|could|will|would) (?:yo)?u\b", text)
    return (text.endswith("?") and not is_order) or bool(_KEEP.search(text))


def opening(said: Sentence, *, has_list: bool, is_listing: bool) -> Put | None:
    text, is_editing = without_lead_in(said.text), _ASKS_FOR_EDITS.search(said.asked)
    if put := next(filter(None, (each.search(text) for each in _PUTS)), None):
        name = list_name(put["name"] or ("shopping" if "to buy" in put[0].lower() else TODO))
        # "A list" and "the list" are as often a programmer's, or one in a draft.
        if name or re.search(r"(?i)\b(?:my|our) ", put[0]) or (has_list and not is_editing):
            return Put(name, put["what"], True, text[: put.start()])
    if is_listing and (bullet := _BULLET.match(said.text)):
        return Put(
            "", bullet["what"] if (bullet["tick"] or " ") == " " else "", True, is_single=True
        )
    if has_list and (more := re.search(r"(?i)\band add (.+)", text)) and _OFF.search(text):
        return Put("", more[1], True, text[: more.start()])
    if task := _REMIND.search(text) or (not is_editing and _obligation(said, text)):
        what = "" if _NO_TASK.match(task[1]) else task[1]
        return Put(TODO, what, False, text[: task.start()])
    if _UNDONE.search(text) and said.acts.task >= 0.35:
        return Put(TODO, text, False)
    return Put(SHOPPING, lack[1], True) if (lack := _LACK.search(text)) else None


def _obligation(said: Sentence, text: str) -> re.Match[str] | None:
    must = _MUST.search(text)
    if not must or _NOT_OWN.search(text[: must.start()]) or (must.start() and " " not in must[1]):
        return None
    if _EDIT.match(must[1]) and (said.in_request or _EDIT.search(said.asked)):
        return None
    # The rest of the sentence may be about anything.
    likely = max(said.acts.task, acts_of(text[must.start() :]).task)
    return must if likely >= (0.85 if said.in_request else 0.35) else None


def bare(said: Sentence, is_listing: bool) -> Put | None:
    """Things that are only named, as an afterthought or in answer to the assistant."""
    text = without_lead_in(said.text)
    if _NOT_BARE.search(text):
        return None
    if is_listing and (more := _MORE.match(said.text)):
        return Put("", more[1], True)
    if _ASKS_FOR_ITEMS.search(said.asked):
        named = _NAMED.search(said.asked)
        return Put(list_name(named["name"]) if named else TODO, text, True)
    return None


def items(put: Put, name: str) -> list[str]:
    """Tasks part only where a new one starts, which "salt and pepper" does not."""
    if put.is_single:
        return [put.what.strip(" .")]
    apart = _NEXT_THING if name != TODO else _NEXT_TASK + "|," * put.is_listed
    found: list[str] = []
    for part in pattern(apart).split(_ASIDE.split(put.what)[0]):
        text = _PADDING.sub("", part)
        verb, pronoun, rest = (*text.split(" ", 2), "", "")[:3]
        if found and pronoun in ("it", "them"):
            text = f"{verb} {_DETAIL.split(found[-1])[0].partition(' ')[2]} {rest}".strip()
        found.append(text)
    return found


def gist(task: str) -> tuple[str, set[str]]:
    """What is to be done, and to what: "ring the vet about the jab" is to call, and the vet."""
    words: list[str] = []
    for part in _DETAIL.split(task):
        if len(words := words + words_of(part)) > 1:
            break
    return words[0], set(words[1:] or words)


def everything(text: str) -> tuple[str, str] | None:
    """The list that the sentence empties, and what it leaves on it."""
    found = _EVERYTHING.search(text)
    if not found or _NOT_YET.search(text[: found.start()]):
        return None
    named = _NAMED.search(found[0])
    if set(words_of(_NAMED.sub("", found["rest"]))) - {"shop", "store"}:
        return None
    name = list_name(named["name"]) if named else ""
    return name or SHOPPING * found[0].lower().startswith(("got", "bought")), found["kept"] or ""


def confirms(said: Sentence) -> bool:
    """Whether it is a plain yes to "did you ...?"."""
    is_yes = re.fullmatch(r"(?i)(?:yes|yep|yeah|i did|i have)\W*", said.text)
    return bool(is_yes and re.match(r"(?i)(?:did|have) you", said.asked))


def closings(text: str) -> tuple[str, list[Closing]]:
    """The list that it names, and its clauses that may close an item. One that has no verb
    has that of the one before."""
    named = _NAMED.search(text)
    text = _NAMED.sub("", text)
    off, verb, found = _OFF.search(text), "", list[Closing]()
    for clause in filter(None, map(str.strip, _CLAUSE.split(text))):
        if _STRIKE.search(clause) or (off and (clause in off[0] or _OFF.search(clause))):
            verb = REMOVE
        elif _NOT_YET.search(clause):
            verb = ""
        elif own := FINISHED.search(clause) or PAST.search(clause):
            verb = own[0].lower()
        elif _NOT_BARE.search(clause):
            verb = ""
        if verb:
            found.append(_closing(clause, verb))
    return list_name(named["name"]) if named else "", found


def _closing(clause: str, verb: str) -> Closing:
    did, is_plain = (
        set(words_of(" ".join([verb, *PAST.findall(clause)]))),
        not _PARTLY.search(clause),
    )
    doer, _, deed = clause.lower().partition(verb)
    is_object = words_of(_DETAIL.split(f"a{deed}")[0]) or re.match(r" (?:me|us)\b", deed)
    if is_object and words_of(doer) and not re.search(r"\b(?:i|ive|we|is|are|was|were)\b", doer):
        clause, is_plain = verb + deed, False
    return Closing(verb, set(words_of(clause)), did, is_plain)
