""" "Hi, I'm Ana" gives a name, unless the speaker already has it."""

from collections.abc import Iterator

from ..english.classes import LIGHT_WORDS, TITLES
from ..english.words import word_set
from .attributes import CONDITIONS, OCCUPATIONS, PEOPLES
from .clauses import Statement
from .reading import Discourse
from .syntax import Clause, parse
from .tokens import Token, Tokens, implied, words
from .vocabulary import is_number

_GREETINGS = word_set("hi hello hey hiya heya howdy greetings morning afternoon evening")
_WITH_A_GREETING = _GREETINGS | word_set("good there all everyone again oh")
_NOT_NAMES = (
    PEOPLES
    | OCCUPATIONS
    | LIGHT_WORDS
    | frozenset(CONDITIONS)
    | word_set(
        """black white latino latina hispanic native gen type level christian atheist agnostic
        democrat republican aries taurus gemini virgo libra scorpio sagittarius capricorn aquarius
        pisces"""
    )
)
_DEMONYM_ENDINGS = ("ian", "ese", "ish", "can")
_POINTERS = (["this"], ["it"], ["the", "name"])


def introduced(
    statement: Statement, sentence: Tokens, previous: Tokens, context: Discourse
) -> Iterator[Statement]:
    """The statement itself, or the name and whatever else an introduction tells."""
    clause = statement.clause
    name = _name_in(clause, context) if clause else ()
    if not clause or not name:
        yield statement
        return
    first, known = clause.subject[0], context.speaker.lower().split()
    is_own = all(token.word in known for token in name)
    greeted = _greets([t for t in sentence if t.end <= first.start] or previous)
    # A speaker with a name who gives quite another may be showing a pet, or joking.
    fits = _is_nameless(context.speaker) or any(token.word in known for token in name)
    sure = fits and greeted
    plain = first.word == "i" and not (name[-1].word[3:].endswith(_DEMONYM_ENDINGS))
    if not (is_own or sure or plain):
        yield statement
        return
    tail = [token for token in clause.rest[len(name) :] if token.word not in ("here", "speaking")]
    tail = tail[1:] if tail and not tail[0].is_word else tail
    described = bool(tail) and (tail[0].word in ("a", "an", "the") or is_number(tail[0]))
    aside = [Token(",", ",", first.start, first.start, glued=True), *tail] if tail else []
    if not is_own:
        opening = [implied(word, first) for word in ("my", "name", "is")]
        yield from _stated([*opening, *name, *([] if described else aside)], qualified=not sure)
    elif tail and not described:
        yield Statement(statement.tokens, None)
    if described and not context.addressee:
        yield from _stated([implied("I", first), implied("am", first), *tail], qualified=False)


def _name_in(clause: Clause, context: Discourse) -> Tokens:
    verb, rest = clause.verb, clause.rest
    simple = verb.tense == "present" and not (verb.negated or verb.modal or verb.perfect)
    if verb.lemma != "be" or not simple or words(clause.subject) not in (["i"], *_POINTERS):
        return ()
    known = context.speaker.lower().split()
    size = next((i for i, t in enumerate(rest) if not (t.proper or t.word in known)), len(rest))
    name, then = rest[:size], words(rest[size : size + 1])
    if not 0 < size <= 4 or then not in ([], [","], ["from"], ["here"], ["speaking"]):
        return ()
    fit = all(_may_be_a_name(token) or token.word in known for token in name)
    return name if fit else ()


def _may_be_a_name(token: Token) -> bool:
    """Not "I'm Irish", "I'm OK" or "I'm INTJ"."""
    written_so = token.text[0].isupper() and not (token.text.isupper() and token.text[2:])
    common = token.word in _NOT_NAMES and token.word not in TITLES
    return written_so and not (common or token.date or token.has_digit)


def _greets(tokens: Tokens) -> bool:
    said = {token.word for token in tokens if token.is_word}
    return said <= _WITH_A_GREETING and not said.isdisjoint(_GREETINGS)


def _is_nameless(speaker: str) -> bool:
    """`User`, or an id such as u_123."""
    return speaker in ("User", "Assistant") or any(c.isdigit() or c in "_@|:" for c in speaker)


def _stated(tokens: list[Token], *, qualified: bool) -> Iterator[Statement]:
    if clause := parse(tokens):
        clause.qualified = qualified
        yield Statement(clause.tokens, clause)
