"""Follows to-do lists and named lists through what was said. Pure."""

import re
from collections.abc import Iterable, Iterator

from ..discourse.acts import acts_of
from ..english.words import pattern
from .entries import PAST, Entry, Fit, ListSentence, best, words_of
from .openings import DETAIL, NAMED, NOT_BARE, SHOPPING, TODO, bare, items, list_name, opening

_IDLE = pattern(
    r"^(?!.*\b(?:can|could|will|would) (?:yo)?u\b).*\?$"
    r"|\b(?:don'?t|do not|never) (?:remove|delete|take|cross|tick|scrap|clear|empty)"
)
"""A question changes no list, unless it is a polite order."""
_CLAUSE = pattern(r"[,;] | [-–—•] |\b(?:and|but|so|then)\b")
_DROPPED = pattern(
    r"\b(?:remov(?:e|ed)|delet(?:e|ed)|scratch|scrap|forget|never ?mind|no longer|no need"
    r"|(?:don'?t|do not|won'?t) (?:\w+ )?(?:need|have to)|(?:take|took|cross|tick)(?=.*\boff\b))\b"
)
_FINISHED = pattern(
    r"\b(?:finished|completed|done|sorted|did|handled|(?:taken|took) care|dealt with|all set"
    r"|got a?round to|managed to)\b|[✓✔✅]"
)
_NOT_YET = pattern(
    r"\b(?:not|never|\w+n't|(?:have|has|did|is|ca|could|do)nt|forgot|still|yet|will|gonna|going to"
    r"|if|when|once|until|needs?|should|must|last (?:year|time))\b|'ll\b|^(?:no|they|he|she)\b"
)
_PARTLY = pattern(r"\b(?:almost|nearly|half\w*|partly|mostly|most of|started|tried|think|maybe)\b")
EVERYTHING = pattern(
    rf"(?:^|, |\bi |you )(?:(?:clear|empty|wipe|reset) {NAMED.pattern}"
    r"|(?:(?P<bought>got|bought)|did|done|finished) (?:everything|it all|the lot))"
    r"(?: (?:on|off) .{0,30}list)?(?:\W+(?:but|except|apart from) (?P<kept>.+)|\W*(?:please)?\W*$)"
)


def follow(sentences: Iterable[ListSentence]) -> list[Entry]:
    entries, left = list[Entry](), list[Entry]()
    current, last = "", None
    for said in sentences:
        if _IDLE.search(said.text):
            continue
        put = opening(said, current)
        before = said.text[: put.start] if put else said.text
        if not _close(left, said, before, current):
            put = put or bare(said, last)
        left = [entry for entry in left if entry.is_open]
        if not put:
            continue
        if put.is_listed or put.list_name != TODO:
            current = put.list_name
        for text in items(put):
            last = Entry(text, set(words_of(text)), said, [said.episode], put.list_name)
            if same := next((entry for entry in left if _is_same(entry, last)), None):
                last.sources[:0] = same.sources
                left.remove(same)
                entries.remove(same)
            left.append(last)
            entries.append(last)
    return entries


def _is_same(one: Entry, other: Entry) -> bool:
    fewer, more = sorted((one.words, other.words), key=len)
    if one.list_name == other.list_name == TODO:
        is_alike = fewer == more or (len(fewer) > 1 and fewer < more)
        return is_alike and one.said.speaker == other.said.speaker
    return one.list_name == other.list_name and fewer == more


def _close(left: list[Entry], said: ListSentence, text: str, current: str) -> bool:
    """Closes or doubts the items that the text names best. Whether it speaks of closing."""
    if whole := EVERYTHING.search(text):
        name = SHOPPING if whole["bought"] else list_name(whole["name"] or "") or current
        for entry in left:
            if entry.list_name == name and entry.words.isdisjoint(words_of(whole["kept"] or "")):
                entry.close(said, surely=True)
        return True
    if re.fullmatch(r"(?i)(?:yes|yep|yeah|i did|i have)\W*", said.turn):
        text = "done" if re.match(r"(?i)(?:did|have) you", said.asked) else ""
    named = NAMED.search(text)
    left = [e for e in left if not named or list_name(named["name"]) in ("", e.list_name)]
    for verb, clause in _clauses(NAMED.sub("", text)):
        words = set(words_of(clause))
        if not words and not words_of(text):
            # A bare "never mind" is about what was just said, and "done" about what was asked.
            recent = [e for e in left if e.precedes(said) and _DROPPED.match(verb)]
            words = recent[0].words if len(recent) == 1 else set(words_of(said.asked))
        near = (entry for entry in left if entry.is_open and entry.words & words)
        for entry, is_sure in best({e: _fit(e, said, verb, clause, words) for e in near}):
            entry.close(said, surely=is_sure)
    return any(entry.doubt is said for entry in left) or bool(_DROPPED.search(text))


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Those that may close an item, each with its verb. One with none has that of the last."""
    verb = ""
    for clause in filter(None, map(str.strip, _CLAUSE.split(text))):
        # The "off" of "take eggs and milk off" is in a later clause.
        dropped = _DROPPED.search(clause + " off" * (" off" in text))
        if not dropped and _NOT_YET.search(clause):
            verb = ""
        elif own := dropped or _FINISHED.search(clause) or PAST.search(clause):
            verb = own[0].lower()
        elif NOT_BARE.search(clause):
            verb = ""
        if verb:
            yield verb, clause


def _fit(entry: Entry, said: ListSentence, verb: str, clause: str, words: set[str]) -> Fit:
    """If the clause may close the item: whether surely, how alike they are, and whose it is."""
    action, things = _gist(entry)
    common, did = entry.words & words, set(words_of(" ".join([verb, *PAST.findall(clause)])))
    others = words - common - did
    if not (things <= common or (common - {action} and not others)):
        return None
    if _DROPPED.match(f"{verb} off"):
        is_done = len(others) < len(common) or bool(NAMED.search(said.text))
    else:
        is_done = bool(_FINISHED.match(verb) or action in did or did & things)
    if not (is_done or action in common or (acts := acts_of(said.text)).done + acts.change >= 0.4):
        return None
    is_own = entry.said.speaker == said.speaker
    is_plain = not (_PARTLY.search(clause) or _has_other_doer(clause, verb))
    # Anyone may buy the coffee, but "got coffee with Dan" buys none.
    may_close = is_own if entry.list_name == TODO else " with " not in clause
    return is_done and is_plain and may_close, len(common) / len(entry.words | words), is_own


def _gist(entry: Entry) -> tuple[str, set[str]]:
    """What is to be done, and to what: "ring the vet about the jab" is to call, and the vet."""
    words = [] if entry.list_name == TODO else ["buy"]
    for part in DETAIL.split(entry.text):
        if len(words := words + words_of(part)) > 1:
            break
    return words[0], set(words[1:] or words)


def _has_other_doer(clause: str, verb: str) -> bool:
    """As "Jo sent the form" has, and "form sent" has not."""
    doer, _, deed = clause.lower().partition(verb)
    has_object = words_of(DETAIL.split(f"a{deed}")[0]) or re.match(r" (?:me|us)\b", deed)
    has_subject = words_of(doer) and not re.search(r"\b(?:i|ive|we|is|are|was)\b", doer)
    return bool(has_subject and has_object)
