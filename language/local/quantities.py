"""Doses, bills and pay: statements in which a new figure replaces the old one."""

from ..english.classes import FUNCTION_WORDS
from ..english.words import word_set
from .assignments import read_assignment
from .attributes import DOSE_UNITS
from .habits import HIRING
from .nouns import entity_of, name_value, value_of
from .reading import Discourse, Finding
from .syntax import Clause
from .tokens import Token, Tokens, spell, words
from .vocabulary import is_number

_NO_DRUG = word_set("of at my the on a dose")


def read_quantity(clause: Clause, context: Discourse) -> list[Finding]:
    if clause.is_occurrence:
        return []
    return _dose(clause, context) or _payment(clause, context) or _pay(clause, context)


def _pay(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I make 60k" and "I'm on £900 a month" where "my salary is 60k" goes."""
    rest = clause.rest[1:] if clause.verb.lemma == "be" else clause.rest
    is_paid = clause.verb.lemma == "be" and words(clause.rest[:1]) in (["on"], ["paid"])
    earning = is_paid or clause.verb.lemma == "make"
    amount = value_of(rest)
    if not earning or not clause.is_first_person or not amount or not amount[0].has_digit:
        return []
    money = amount[0].word[0] in "$€£" or amount[0].word.endswith("k")
    regular = words(amount[1:]) in ([], ["a", "year"], ["a", "month"], ["annually"])
    is_windfall = words(rest[len(amount) :][:1]) in (["from"], ["on"], ["in"], ["off"])
    if not money or not regular or is_windfall:
        return []
    return [
        Finding(context.speaker, "salary", name_value(amount), "set", "person", "state", amount)
    ]


def _dose(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I take 10 mg of X" and "I'm on X 10mg" where "my X dose is 10 mg" goes."""
    rest = clause.rest
    if clause.verb.lemma == "be" and words(rest[:1]) == ["on"]:
        rest = rest[1:]
    elif clause.verb.lemma != "take":
        return []
    for index in range(min(5, len(rest))):
        if amount := _dose_at(rest, index):
            sides = rest[:index], rest[index + len(amount) :]
            before, after = ([t for t in s if t.is_word and t.word not in _NO_DRUG] for s in sides)
            named = before or after
            drug = named[: 2 if words(named[:1]) == ["vitamin"] else 1]
            if not drug or drug[0].word in FUNCTION_WORDS or drug[0].date:
                return []
            who, attribute = entity_of(clause.subject, context), f"{spell(drug).lower()} dose"
            often = [t for t in rest[index + len(amount) :] if is_number(t) and not t.date]
            value = " x ".join(name_value(part) for part in (amount, *([t] for t in often)))
            return [Finding(who, attribute, value, "set", "person", "state", amount)]
    return []


def _dose_at(tokens: Tokens, index: int) -> Tokens:
    if not is_number(tokens[index]):
        return ()
    if tokens[index].word.lstrip("0123456789.") in DOSE_UNITS:
        return tokens[index : index + 1]
    pair = tokens[index : index + 2]
    return pair if pair[-1].word in DOSE_UNITS else ()


def _payment(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I pay 90 for parking" and "my parking costs 90" where "my parking is 90" goes."""
    lemma, rest = clause.verb.lemma, clause.rest
    if lemma == "cost":
        aspect = "" if clause.subject[0].word in ("my", "our") else "price"
        return read_assignment(clause.subject, _without(rest, "me", "us"), context, aspect)
    first = value_of(rest)
    if not first or not (lemma == "pay" or lemma in HIRING):
        return []
    second = value_of(rest[rest.index(first[-1]) + 1 :])
    amount, bill = (first, second) if is_number(first[0]) else (second[1:], first)
    if words(amount[-1:]) == ["rent"]:
        amount, bill = amount[:-1], amount[-1:]
    who, attribute = entity_of(clause.subject, context), name_value(bill).lower()
    if bill and amount and is_number(amount[0]) and not amount[0].date:
        return [Finding(who, attribute, name_value(amount), "set", "person", "state", amount)]
    if bill and lemma == "pay" and clause.has_ceased:
        return [Finding(who, attribute, "", "end", "person")]
    return []


def _without(tokens: Tokens, *unwanted: str) -> list[Token]:
    return [token for token in tokens if token.word not in unwanted]
