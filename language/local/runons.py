"""Where one clause runs into the next with no mark between them."""

from ..english.classes import (
    ADVERBS,
    AUXILIARIES,
    DESCRIPTIONS,
    DETERMINERS,
    FILLERS,
    FUNCTION_WORDS,
    LIGHT_WORDS,
    PREPOSITIONS,
    SMALL_TALK,
    SUBORDINATORS,
)
from ..english.inflection import FORMS
from ..english.words import word_set
from .frames import match_frame
from .tokens import Tokens, words
from .verbs import has_form, lemma_of

CIRCUMSTANCES = word_set("when whenever while once after before since until as")
_INTERJECTED = (
    (SMALL_TALK | DESCRIPTIONS) - FUNCTION_WORDS - frozenset(FORMS) - {"time", "day", "hope"}
)
# After one of these, the next clause is reported, supposed or remembered: not asserted.
_EMBEDDING = SUBORDINATORS | word_set(
    """say tell think believe know hear assume claim guess wish hope dream dreamt pretend imagine
    suppose reckon bet doubt lie write sure like case time day year summer reason way place maybe
    perhaps not never rumour rumor told says assumes assumed claims claimed or than"""
)


def starts_unmarked(before: Tokens, ahead: Tokens) -> bool:
    """Chat leaves commas out: "when I was six we moved", "it is 9 not 8"."""
    token, then = ahead[0], ahead[1].word if ahead[1:] else ""
    if not before or token.proper:
        return False
    if token.word in ("if", "unless"):
        return True
    if token.word == "not":
        last = before[-2] if before[-1].word == "now" and before[1:] else before[-1]
        after_value = last.proper or last.has_digit or last.word not in LIGHT_WORDS
        return len(before) > 2 and after_value and then not in ("to", "only") and then not in FORMS
    if token.word not in ("i", "we", "my", "our") or before[-1].word in PREPOSITIONS:
        return False
    said = words(before[-12:])
    if before[0].word in CIRCUMSTANCES or said[:2] == ["back", "when"]:
        fronted = 2 < len(before) <= 8 and not any(t.date for t in before[:2])
        return fronted and token.word in ("i", "we")
    if all(word in _INTERJECTED for word in said):
        return True
    if any(word in _EMBEDDING or lemma_of(word) in _EMBEDDING for word in said):
        return False
    if said[-1] in AUXILIARIES or all(t.date or t.word in FUNCTION_WORDS for t in before):
        return False
    if token.word in ("my", "our"):
        ended = token.paused or said[-1] in FILLERS | {"now"} or before[-1].proper
        return ended and not AUXILIARIES.isdisjoint(words(ahead))
    return token.paused or said[-1] in FILLERS or (not _ends_in_a_verb(before) and _is_whole(ahead))


def _ends_in_a_verb(tokens: Tokens) -> bool:
    """Any verb may govern what follows: "my boss insists I move"."""
    last = tokens[-1]
    if last.proper or last.date or (tokens[1:] and tokens[-2].word in DETERMINERS | PREPOSITIONS):
        return False
    return last.word in FORMS or last.word.endswith(("s", "ed", "ing"))


def _is_whole(clause: Tokens) -> bool:
    """ "I live in Oslo" lacks nothing, as "I live in" does after "the town"."""
    rest = [token for token in clause[1:] if token.word not in ADVERBS]
    if len(rest) > 2 and rest[0].word in ("am", "are", "have") and rest[1].word in FORMS:
        rest = rest[1:]
    if len(rest) < 3 or not (has_form(rest[0], "base", "past", "gerund", "participle")):
        return False
    matched = match_frame(lemma_of(rest[0].word), rest[1:])
    if not matched or not matched[1] or len(matched[1]) == len(rest) - 1:
        return False
    return matched[1][0].word not in FUNCTION_WORDS
