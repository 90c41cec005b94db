"""Verb forms, and the verb group of a clause: its tense, aspect and negation."""

from dataclasses import dataclass
from typing import Literal

from ...english.classes import ADVERBS, FUNCTION_WORDS, MODALS
from ...english.inflection import FORMS, Form
from ...english.words import word_set
from ..tokens import Token, Tokens

Tense = Literal["present", "past", "future"]


_NOT_GERUNDS = word_set(
    "amazing interesting exciting boring annoying inspiring something nothing everything anything "
    "morning evening spring challenging rewarding relaxing stunning willing"
)


def has_form(token: Token, *forms: Form) -> bool:
    return not token.proper and not _analyse(token.word)[1].isdisjoint(forms)


def lemma_of(word: str) -> str:
    return _analyse(word)[0]


def _analyse(word: str) -> tuple[str, frozenset[Form]]:
    if word in FORMS:
        return FORMS[word]
    if len(word) > 5 and word.endswith("ing") and word not in _NOT_GERUNDS:
        return word[:-3], frozenset({"gerund"})
    if len(word) > 4 and word.endswith("ed") and not word.endswith("eed"):
        return word[:-2], frozenset({"past", "participle"})
    return word, frozenset()


@dataclass(slots=True)
class VerbGroup:
    """A passive is `be`, with its participle left as the first word of the complement."""

    lemma: str = ""
    end: int = 0
    """The index at which the complement starts."""
    tense: Tense = "present"
    modal: str = ""
    negated: bool = False
    perfect: bool = False
    progressive: bool = False
    used_to: bool = False
    began: bool = False
    stopped: bool = False


def read_verb_group(tokens: Tokens, index: int) -> VerbGroup | None:
    group, first = VerbGroup(), True
    while (index := _skip_adverbs(tokens, index, group)) < len(tokens):
        token = tokens[index]
        if not token.word.replace("-", "").isalpha():
            return None
        if first and has_form(token, "past") and not _reads_as_present(tokens, index):
            group.tense = "past"
        first = False
        following = _skip_adverbs(tokens, index + 1, VerbGroup())
        if token.word in ("do", "does", "did") and index + 1 < following < len(tokens):
            index += 1
            continue
        if size := _take_auxiliary(token, tokens[following : following + 3], group):
            index = index + 1 if size == 1 else following + size - 1
            continue
        group.lemma, group.end = lemma_of(token.word), index + 1
        if group.lemma == "be":
            group.end = _skip_adverbs(tokens, index + 1, group, degree=False)
        elif token.word in FUNCTION_WORDS and token.word not in FORMS:
            return None
        elif token.word == "got" and group.perfect:
            group.lemma, group.perfect = "have", False
        return group
    return None


def _reads_as_present(tokens: Tokens, index: int) -> bool:
    word = tokens[index].word
    return word == "read" or (word == "cost" and tokens[index - 1].word.endswith("s"))


def _skip_adverbs(tokens: Tokens, index: int, group: VerbGroup, *, degree: bool = True) -> int:
    while index < len(tokens) and not tokens[index].proper:
        word = tokens[index].word
        if word in ("not", "never", "no longer"):
            group.negated = True
        elif word in ("almost", "nearly") and degree:
            group.modal = "almost"
        elif word not in ADVERBS or (not degree and word in ("so", "very", "really", "quite")):
            break
        index += 1
    return index


def _take_auxiliary(token: Token, ahead: Tokens, group: VerbGroup) -> int:
    """Notes what a helping verb says and returns its length in tokens; 0 for a main verb."""
    if not ahead:
        return 0
    lemma, then = lemma_of(token.word), ahead[0]
    infinitive = then.word == "to" and len(ahead) > 1 and has_form(ahead[1], "base")
    if token.word in ("will", "shall"):
        group.tense = "future"
    elif token.word in MODALS:
        group.modal = token.word
    elif lemma == "do" and has_form(then, "base"):
        pass
    elif lemma == "have" and has_form(then, "participle"):
        group.perfect = True
    elif lemma == "be" and has_form(then, "gerund") and (then.word in FORMS or ahead[1:]):
        group.progressive = True
    elif token.word == "going" and infinitive and group.tense != "past":
        group.tense, group.progressive = "future", False
        return 2
    elif token.word == "used" and then.word == "to" and len(ahead) > 1:
        group.used_to = True
        return 2
    elif lemma in ("start", "begin") and has_form(then, "gerund"):
        group.began = True
    elif token.word in ("managed", "had") and then.word == "to" and ahead[1:]:
        return 2
    elif lemma in ("stop", "quit") and has_form(then, "gerund"):
        group.stopped = True
    elif lemma == "end" and then.word == "up" and ahead[1:] and has_form(ahead[1], "gerund"):
        return 2
    elif lemma == "give" and then.word == "up" and ahead[1:] and has_form(ahead[1], "gerund"):
        group.stopped = True
        return 2
    else:
        return 0
    return 1
