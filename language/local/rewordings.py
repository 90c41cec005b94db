"""Whole sentences that the grammar reads more easily in another order."""

from ..english.classes import NOW, OPENERS
from ..english.words import word_set
from .attributes import ATTRIBUTES
from .tokens import Token, Tokens, implied, words
from .vocabulary import phrase_at

_POLITE = word_set("please ok ,")


def reworded(tokens: list[Token]) -> list[Token]:
    return _as_done(tokens) or _as_stated(tokens) or _with_i_last(tokens) or tokens


def _as_done(tokens: Tokens) -> list[Token]:
    """Who asks to "update my address to X" has changed it."""
    start = next((i for i, t in enumerate(tokens) if t.word not in _POLITE), 0)
    said = words(tokens[start : start + 7])
    if said[:2] not in (["update", "my"], ["change", "my"]) or "to" not in said[3:]:
        return []
    if said[said.index("to") - 1] not in ATTRIBUTES:
        return []
    return [implied("I", tokens[start]), implied("changed", tokens[start]), *tokens[start + 1 :]]


def _as_stated(tokens: Tokens) -> list[Token]:
    """ "Use X as my email" says what the email is. With "for this order" after it, it does not."""
    if "use" not in words(tokens[:7]):
        return []
    kept = _without_asides(tokens)
    said = words(kept)
    cut = said.index("as") if "as" in said else 0
    value, slot = kept[1:cut], kept[cut + 1 :]
    if said[:1] != ["use"] or not value or words(slot[:1]) != ["my"]:
        return []
    if " ".join(word for word in words(slot[1:]) if word != "new") not in ATTRIBUTES:
        return []
    if not (value[0].proper or value[0].has_digit or "@" in value[0].word):
        return []
    return [*slot, implied("is", kept[0]), *value]


def _without_asides(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    index = 0
    while index < len(tokens):
        size = phrase_at(tokens, index, NOW) or int(tokens[index].word in _POLITE)
        if not size:
            kept.append(tokens[index])
        index += size or 1
    return kept


def _with_i_last(tokens: Tokens) -> list[Token]:
    """ "Me and my wife moved" is "my wife and I moved"."""
    start = next((i for i, t in enumerate(tokens) if t.is_word and t.word not in OPENERS), 0)
    if words(tokens[start : start + 2]) != ["me", "and"]:
        return []
    me, joint, *rest = tokens[start:]
    size = 2 if words(rest[:1]) == ["my"] else 0
    size = next((i for i in range(size, len(rest)) if not rest[i].proper), 0)
    if not size or (size == 2 and not rest[1].proper and rest[1].word not in ATTRIBUTES):
        return []
    return [*tokens[:start], *rest[:size], joint, Token("I", "i", me.start, me.end), *rest[size:]]
