"""Whether words are worth a fact. The surer the grammar is, the less the classifier must be."""

import re

from ...events.claims import Claim
from ..discourse.acts import Acts, acts_of
from ..english.classes import ADVERBS, FUNCTION_WORDS, LIGHT_WORDS
from ..english.inflection import FORMS
from ..english.words import word_set
from .lexicon.attributes import ATTRIBUTES
from .rules.findings import Finding
from .syntax.clauses import Clause
from .syntax.stance import asks, casts_doubt, is_small_talk, substance
from .tokens import Tokens, dates_of, words

NEWS, _LIKELY, _POSSIBLE, _UNLIKELY = 0.6, 0.4, 0.2, 0.04
_SLOTS = {known.name for known in ATTRIBUTES.values()} | {"allergy", "diet"}
_LAST_LATIN_LETTER = "\u024f"
_OF_THE_TALK = word_set(
    """you your chat conversation discussion curious think thought thinking consider considered
    heard hear hearing know realize realise understand forward appreciate afraid"""
)
_DUMMIES = word_set("it this that there")
_UNREAL = word_set("should would might")
_FOREIGN = word_set(
    """ich und nicht der die das ist ein eine zu mit für auf mein meine el la los las que de en y
    con por para mi un una es del je le les et est pas du não uma com eu il che di non ik het een"""
)
_STATING = re.compile(r" ?(?:i|he|she|we|my|our)\b", re.IGNORECASE)
_PIECE = re.compile(r"[,;:—]| - |\b(?:because|since|but|and|so)\b|(?=\bmy(?: \S+){1,3} who\b)")


def is_sure(finding: Finding | Claim) -> bool:
    """It ends something, or fills a slot that the lexicon knows."""
    known = finding.attribute in _SLOTS or finding.attribute.rpartition(" ")[2] in _SLOTS
    typed = finding.mode == "set" or finding.attribute == "allergy"
    return finding.mode == "end" or (typed and (known or any(map(str.isdigit, finding.value))))


def tells(clause: Clause, acts: Acts) -> bool:
    said, first = clause.tokens, clause.subject[0]
    about = [token.word for token in clause.rest if not token.date and token.word not in ADVERBS]
    is_brief = not clause.verb.negated and acts.passing >= (_LIKELY if clause.replaces else 0.8)
    is_placed = clause.verb.lemma == "be" and about[:1] == ["at"] and "right now" in clause.marks
    is_felt = "so" in words(clause.rest[-2:-1]) and len(about) < 3 and not _is_specific(said)
    is_brief = is_brief or is_placed or (is_felt and acts.lasting < _LIKELY)
    if clause.is_first_person and clause.verb.modal == "should" and not clause.verb.negated:
        return False
    if clause.verb.lemma == "be" and first.word.endswith("ing") and not substance(clause.rest):
        return False  # A platitude: "Keeping calm is important."
    if about in (["it"], ["that"], ["this"], ["them"]) or (is_brief and not dates_of(said)):
        return False
    is_modal = clause.verb.modal not in ("", None, "can")
    if is_modal or not substance(said) or first.word.endswith("ing"):
        return acts.news >= (_LIKELY if clause.verb.negated else NEWS)
    if clause.is_first_person or first.word in ("my", "our") or said[-1].word == "mine":
        # The classifier takes many a plain remark on one's life for chat, so the words count too.
        is_plain = _OF_THE_TALK.isdisjoint(words(said)) and "it" not in about[:3]
        return acts.news >= (_UNLIKELY if is_plain or _is_specific(said) else _LIKELY)
    is_definite = first.word in ("the", "user") or _is_specific(said)
    return acts.news >= (_POSSIBLE if is_definite else NEWS if first.word in _DUMMIES else _LIKELY)


def remark_tells(tokens: Tokens, news: float) -> bool:
    """For words with no clause. The less the classifier knows of a language, the less it drops."""
    said = [token.word for token in tokens if token.is_word]
    if is_small_talk(tokens) or substance(tokens) < 2 or not _UNREAL.isdisjoint(said):
        return False
    if max("".join(said)) > _LAST_LATIN_LETTER:
        return True
    if is_foreign(tokens):
        return news >= _POSSIBLE
    if sum(word in LIGHT_WORDS or word in FORMS for word in said) * 4 < len(said):
        return news >= _UNLIKELY
    return news >= (_LIKELY if _is_specific(tokens) else NEWS)


def hides_news(tokens: Tokens, text: str, beside_a_statement: bool) -> bool:
    """For words in which the grammar found nothing to keep, such as a question."""
    said, pieces = [token for token in tokens if token.is_word], _PIECE.split(text)
    if substance(said) < 2 or "might" in words(said):
        return False
    if doubt := next((i + 1 for i in range(len(said)) if casts_doubt(said, i)), 0):
        # An "if" or a "maybe" reaches over its own piece, and the one before if it opens that.
        before = _PIECE.split(text[: said[doubt - 1].start - tokens[0].start])
        is_apart = len(before[-1].split()) > 1 or said[doubt - 2].word in ("so", "but", "and")
        pieces = before[: -1 if is_apart else -2]
    elif "?" in tokens[-1].word or asks(said):
        pieces = pieces[len(pieces[0].split()) < 2 :]  # "So, it is free?" has one piece.
        size = len(pieces[1].split()) if len(pieces) == 2 else 0
        is_tag = 0 < size <= 3 and not substance(said[-size:])
        pieces = [] if is_tag or len(pieces) < 2 else [text, *pieces]
    elif not beside_a_statement or any(asks(said[i:]) for i in range(len(said))):
        pieces = [text, *pieces]
    else:
        return False  # It was left out for a reason: it may be the value that was replaced.
    stated = (each.rstrip("?") if _STATING.match(each) else each for each in pieces)
    return any(len(each.split()) > 1 and acts_of(each).news >= NEWS for each in stated)


def is_foreign(tokens: Tokens, previous: Tokens = ()) -> bool:
    """Its small words are those of another language, which the grammar would only misread."""
    said = {token.word for token in tokens if not token.proper}
    if previous and tokens[0].word == "i" and tokens[0].end - tokens[0].start > 1:
        return is_foreign(previous)  # The German "im" has been spelt out as "I am".
    return len(said & _FOREIGN) > max(1, len(said & FUNCTION_WORDS) - 1)


def _is_specific(tokens: Tokens) -> bool:
    return any(token.proper or token.has_digit or token.date for token in tokens)
