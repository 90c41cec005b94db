"""A claim's sentence: the speaker's words in the third person."""

from itertools import pairwise

from ...events.times import full_date
from ..english.calendar import WEEKDAY_NAMES
from ..english.classes import BEFORE_A_VERB, MODALS
from ..english.inflection import FORMS, third_person
from ..english.words import word_set
from .rules.findings import Discourse, Finding
from .syntax.clauses import Clause
from .syntax.verbs import has_form
from .tokens import Token, Tokens, implied, words

_RELATIVE = word_set("yesterday today tonight tomorrow last next this ago past") | {*WEEKDAY_NAMES}
_DANGLING = word_set(", ; : - – — ( and but")
_FORMATS = {"month": "%B %Y", "season": "%B %Y", "year": "%Y"}


def sentence(tokens: Tokens, context: Discourse, *, dated: bool) -> str:
    """`dated` adds the calendar date after a phrase such as "last week"."""
    tokens = _with_i_first(list(tokens))
    while tokens and tokens[-1].word in _DANGLING:
        tokens.pop()
    parts: list[str] = []
    agreeing = introduced = False
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else None
        text = _person(token, before, context)
        if introduced and token.word in ("my", "our") and text.endswith("'s"):
            text = token.text if token.text in ("his", "her") else "their"
        elif token.word in ("i", "we", "you") and text.lower() != token.word:
            paired = before is not None and before.word == "and" and index <= 3
            agreeing, introduced = token.word != "we" and not paired, token.word != "you"
        elif agreeing and token.word not in BEFORE_A_VERB:
            text, agreeing = _agree(token), False
        if token.word == "not" and parts and parts[-1] == " can":
            parts[-1] = " cannot"
            continue
        parts.append(text if token.glued else " " + text)
        if dated and token.date and token.end >= token.date.span[1]:
            parts.append(_calendar(token, tokens))
    line = "".join(parts).strip()
    line += ")" * (line.count("(") - line.count(")") == 1)
    # An id such as u_123 or a name such as iPhone keeps its spelling.
    plain = tokens and tokens[0].word.isalpha() and tokens[0].text.islower()
    if plain and not line.startswith((f"{context.speaker} ", f"{context.speaker}'s")):
        line = line[:1].upper() + line[1:]
    return line + ("" if line.rstrip('"”')[-1:] in ".。!" else ".")


def _with_i_first(tokens: list[Token]) -> list[Token]:
    """For "Nia and their wife", rather than "Nia's wife and Nia"."""
    for size in (2, 3):
        if words(tokens[:1] + tokens[size : size + 2]) == ["my", "and", "i"]:
            return [tokens[size + 1], tokens[size], *tokens[:size], *tokens[size + 2 :]]
    return tokens


def with_gloss(tokens: Tokens, finding: Finding, clause: Clause, *, ahead: bool) -> list[Token]:
    """Adds "and lives there" to a move, ahead of any aside, for a search for "live" to find."""
    verb, *others = finding.gloss.split()
    plural = words(clause.subject) == ["we"] or "and" in words(clause.subject)
    if ahead:
        verb = f"will {verb}"
    elif plural:
        verb = "are" if verb == "be" else verb
    else:
        verb = third_person(verb)
    asides = (
        index
        for index, (token, then) in enumerate(pairwise(tokens))
        if token in clause.rest and token.word in _DANGLING and not (then.proper or then.date)
    )
    at = next(asides, len(tokens))
    gloss = implied(" ".join(["and", verb, *others]), tokens[at - 1])
    return [*tokens[:at], gloss, *tokens[at:]]


def _person(token: Token, before: Token | None, context: Discourse) -> str:
    speaker, word = context.speaker, token.word
    if (token.proper and not token.text.isupper()) or token.text == "US":
        return token.text
    if word == "i" and before and before.proper:
        return token.text
    if word in ("i", "me"):
        return speaker
    if word in ("my", "our", "mine", "ours"):
        return f"{speaker}'s"
    if word in ("we", "us"):
        return f"{speaker} and others"
    if word in ("myself", "ourselves"):
        return "themselves"
    if context.addressee and word in ("you", "your"):
        return context.addressee + ("'s" if word == "your" else "")
    # The word that opened the sentence may now follow a supplied subject.
    follows_subject = before is not None and before.start == before.end and not token.proper
    return word if follows_subject and (word in FORMS or word in BEFORE_A_VERB) else token.text


def _agree(verb: Token) -> str:
    word = verb.word
    if word in ("am", "are", "were"):
        return "was" if word == "were" else "is"
    if word in MODALS or not word.isalpha() or verb.proper or word in ("to", "and", "a", "the"):
        return verb.text
    inflected = has_form(verb, "past", "gerund", "third", "participle")
    if inflected and not (word in FORMS and word in ("run", "come", "become", "read")):
        return word
    return third_person(word)


def _calendar(last: Token, tokens: Tokens) -> str:
    date = last.date
    if not date or _RELATIVE.isdisjoint(t.word for t in tokens if t.date is date):
        return ""
    start, precision = date.period.start, date.period.precision
    day = full_date(start)
    if precision == "week":
        return f" (week of {day})"
    return f" ({start.strftime(_FORMATS[precision]) if precision in _FORMATS else day})"
