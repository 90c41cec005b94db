"""How many times something happened, and what its amounts come to."""

import re
from decimal import Decimal

from .amounts import CURRENCIES, Amounts, amounts_in, without_money
from .kinds import kind_words
from .shorthand import NUMBERS

_NUMBERS = NUMBERS | {"twice": 2, "dozen": 12}
_COUNT = rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_TIMES = re.compile(rf"{_COUNT} times\b|\b(twice)\b", re.I)
_SEVERAL = re.compile(rf"(?<![\w$€£¥.,:-]){_COUNT}(?= ((?:[a-z]+ )?[a-z]+s)\b)")
_QUANTITY = re.compile(
    rf"(?<![\w.,:-])(\d{{1,4}}(?:\.\d{{1,2}})?|{'|'.join(_NUMBERS)}) ((?:[\w-]+ ?){{1,3}})"
)
_COMPOUND = re.compile(rf"(?:{_COUNT}|half(?: a)?)[ -](?:{_COUNT}\b|hundred|thousand)")
_RATE = re.compile(
    r"\b(?:each(?! (?:way|of|other))|apiece|a piece)\b|\b(?:per|each) (?P<per>\w+)"
    r"|(?:¤ an? |¤/)(?P<a>night|day|week|month|year|hour|head|person|kilo|kg|litre|liter|gallon)\b"
)
_PLURAL = re.compile(r"(?:[\w-]+ ){0,2}?(?:[\w-]+s|people|kg)\b")


def times_in(text: str, kind: frozenset[str]) -> int:
    if found := _TIMES.search(text):
        return int(_number(found[1] or found[2])) or 1
    for found in _SEVERAL.finditer(text):
        if kind & kind_words(found[2]) and not amounts_in(f"1 {found[2].split()[0]}"):
            return int(_number(found[1])) or 1
    return 1


def _number(written: str) -> Decimal:
    return Decimal(_NUMBERS.get(written.casefold(), written))


def is_rate(text: str) -> bool:
    return _RATE.search(without_money(text)) is not None


def total(text: str, times: int) -> Amounts | None:
    """None if it has a price for each, and does not say of how many."""
    found = amounts_in(text)
    factor = _factor(without_money(text), times) if found else Decimal(1)
    if factor is None:
        return None
    rated = found.keys() & CURRENCIES or found.keys()
    return {unit: value * factor if unit in rated else value for unit, value in found.items()}


def _factor(text: str, times: int) -> Decimal | None:
    # Only "a dozen" is read, and not the likes of "two dozen" or "twenty five".
    quantities = [] if _COMPOUND.search(text) else _QUANTITY.findall(text)
    if not (rate := _RATE.search(text)):
        # "Three books at $20" may be the price of one or of all.
        is_open = " at ¤" in text and any(_PLURAL.match(what) for _, what in quantities)
        return None if is_open else Decimal(1)
    if unit := rate["per"] or rate["a"]:
        numbers = [n for n, what in quantities if kind_words(unit) & kind_words(what)]
    else:
        numbers = [n for n, what in quantities if "¤" in text and _PLURAL.match(what)]
        numbers = numbers or [str(times)] * (times > 1)
    return _number(numbers[0]) if len(numbers) == 1 else None
