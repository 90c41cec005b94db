""" "The user lives in Oslo", as models word a memory, read as that user's "I live in Oslo".

Only a token's `word` changes. Its `text` stays, so what is kept as written is still as written.
"""

from dataclasses import dataclass

from ..english.classes import (
    AUXILIARIES,
    BEFORE_A_VERB,
    DETERMINERS,
    FUNCTION_WORDS,
    OPENERS,
    PREPOSITIONS,
)
from ..english.inflection import FORMS, third_person
from ..english.words import word_set
from .attributes import ATTRIBUTES, IDENTIFYING
from .syntax import opens_a_predicate
from .tokens import Token, Tokens, spell, words
from .verbs import has_form, lemma_of
from .vocabulary import mentions

_ANOTHER_VOICE = word_set("i me my we our you your")
_OF_SOFTWARE = word_set(
    """an_admin an_administrator an_owner is_admin root superuser logged authenticated authorised
    authorized redirected credentials permissions null"""
)
_SUBJECTS = word_set("he she they")
_OWNERS = word_set("his her their")
_JOINTS = word_set("and but , ;")
_ADVERBIAL = BEFORE_A_VERB | {"no", "longer"}
_NOT_PLURALS = word_set("years 's")


@dataclass(slots=True)
class TheUser:
    """Follows one message, a sentence at a time."""

    _is_alone: bool = False
    """The user is the subject and nobody else has been named, so "she" and "they" are the user."""
    _has_plural: bool = False

    def as_speaker(self, sentence: list[Token]) -> list[Token] | None:
        """The sentence in the first person, or None if it is not about the user."""
        said = words(sentence)
        if not (self._is_alone or "user" in said) or _means_another(sentence):
            self._is_alone = False
            return None
        tokens: list[Token] = []
        index, found, is_subject = 0, False, False
        while index < len(sentence):
            size, word = _mention_at(sentence, index)
            if size:
                self._is_alone, self._has_plural = word != "my", False
            elif word := self._pronoun_at(sentence, index):
                size = 1
            if size:
                first, last = sentence[index], sentence[index + size - 1]
                text = spell(sentence[index : index + size])
                tokens.append(Token(text, word, first.start, last.end, first.glued))
                found, is_subject = True, is_subject or word == "i"
            else:
                self._note(sentence, index)
                token = sentence[index]
                tokens.append(_agreeing(token, tokens) if is_subject else token)
            index += size or 1
        self._is_alone = self._is_alone and found
        return tokens if found else None

    def _pronoun_at(self, sentence: Tokens, index: int) -> str:
        word, then = sentence[index].word, sentence[index + 1 : index + 2]
        if not self._is_alone or not then or not then[0].is_word:
            return ""
        if word in _SUBJECTS and then[0].word != "and":
            return "" if word == "they" and self._has_plural else "i"
        return "my" if word in _OWNERS and then[0].word not in FUNCTION_WORDS else ""

    def _note(self, sentence: Tokens, index: int) -> None:
        token = sentence[index]
        known = ATTRIBUTES.get(token.word) or ATTRIBUTES.get(token.word.removesuffix("s"))
        animate = known and (known.holds == "person" or known.name in IDENTIFYING)
        placed = index > 0 and sentence[index - 1].word == "in"
        if animate or (token.proper and not token.date and not placed):
            self._is_alone = False
        elif token.word.endswith("s") and token.word not in FORMS:
            self._has_plural |= token.word not in _NOT_PLURALS


def _means_another(sentence: Tokens) -> bool:
    """Beside "I" or "you", or in talk of signing in, the user is that of some program."""
    return not _ANOTHER_VOICE.isdisjoint(words(sentence)) or mentions(sentence, _OF_SOFTWARE)


def _mention_at(sentence: Tokens, index: int) -> tuple[int, str]:
    """How many tokens name the user, and the word for them. "The user table" names none."""
    size = 2 if words(sentence[index : index + 2]) == ["the", "user"] else 1
    noun, after = sentence[index + size - 1], sentence[index + size :]
    if noun.word != "user":
        return 0, ""
    opens = all(t.date or not t.is_word or t.word in OPENERS for t in sentence[:index])
    if not opens and sentence[index - 1].word not in ("is", "was"):
        return 0, ""  # "Ana is the user's sister" is a memory, "it checks the user's key" none.
    if words(after[:1]) == ["'s"] and not (opens and opens_a_predicate(after[1:])):
        return size + 1, "my"
    if opens and words(after[:1]) == ["and"] and not _OWNERS.isdisjoint(words(after[1:2])):
        return size, "me"
    return (size, "i") if opens and _opens_with_a_verb(after) else (0, "")


def _opens_with_a_verb(tokens: Tokens) -> bool:
    """As "reports to Ana" does, and "reports are late" does not."""
    said = [token for token in tokens if token.word not in _ADVERBIAL]
    if not said or said[0].word in AUXILIARIES or said[0].word == "'s":
        return bool(said)
    first, *rest = said
    if first.word in FORMS or has_form(first, "past"):
        outbid = any(t.word in AUXILIARIES or _is_past(t) for t in rest[:1])
        return has_form(first, "past") or (has_form(first, "third") and not outbid)
    # A word that the lexicon lacks is the verb only if the sentence has no other.
    governs = any(t.proper or t.word in DETERMINERS | PREPOSITIONS for t in rest[:1])
    other = any(t.word in AUXILIARIES or (t.word in FORMS and not t.proper) for t in rest)
    return governs and not other and bool(_base_form(first))


def _is_past(token: Token) -> bool:
    return token.word in FORMS and has_form(token, "past")


def _base_form(token: Token) -> str:
    """Of a verb in the third person, or the empty string."""
    word = token.word
    if token.proper or not word.endswith("s") or not word.isalpha():
        return ""
    if word in FORMS:
        return "" if not has_form(token, "third") else "am" if word == "is" else lemma_of(word)
    stems = (word[:-3] + "y", word[:-2], word[:-1])
    return next((stem for stem in stems if third_person(stem) == word), "")


def _agreeing(token: Token, before: Tokens) -> Token:
    """The "lives" of "the user lives" and of "and lives" becomes "live"."""
    if token.word in _ADVERBIAL or not (word := _base_form(token)):
        return token
    last = next(t.word for t in reversed(before) if t.word not in _ADVERBIAL)
    if last != "i" and not (last in _JOINTS and token.word in FORMS):
        return token
    return Token(token.text, word, token.start, token.end, token.glued)
