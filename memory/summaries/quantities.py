"""How many times something happened, and what its amounts come to."""

import re
from decimal import Decimal

from .amounts import CURRENCIES, Amounts, amounts_in, without_money
from .kinds import EXPENSE, kind_words, with_broader

_WORDS = "two three four five six seven eight nine ten eleven twelve"
_IRREGULAR = {"twice": 2, "dozen": 12, "twenty": 20}
_NUMBERS = {word: number for number, word in enumerate(_WORDS.split(), 2)} | _IRREGULAR
_COUNT = rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_TIMES = re.compile(rf"{_COUNT} times\b|\b(twice)\b", re.I)
_SEVERAL = re.compile(rf"(?<![\w$€£¥.,:-]){_COUNT}(?= ((?:[a-z]+ )?[a-z]+s)\b)")
_QUANTITY = re.compile(
    rf"(?<![\w.,:-])(\d{{1,4}}(?:\.\d{{1,2}})?|{'|'.join(_NUMBERS)}) ((?:[\w-]+ ?){{1,3}})"
)
_COMPOUND = re.compile(rf"(?:{_COUNT}|half(?: a)?)[ -](?:{_COUNT}\b|hundred|thousand)")
_PART_END = re.compile(r",? (?:and|plus|but) |[;,] ")
_RATE = re.compile(
    r"\b(?:each(?! (?:way|of))|apiece|a piece)\b|\b(?:per|each) (?P<per>\w+)"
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


def total(text: str, kind: frozenset[str], times: int) -> Amounts | None:
    """None if it has a price for each, and does not say of how many."""
    # Of "12 euros on a taxi and 4 on coffee", a count of taxis takes the first part.
    parts = _PART_END.split(text)
    priced = [number for number, part in enumerate(parts) if amounts_in(part)]
    own = [n for n in priced if kind - {EXPENSE} <= with_broader(kind_words(parts[n]))]
    sums: Amounts = {}
    for number in own or priced:
        # "Two shirts and three ties at $5 each" has its quantities in the parts before.
        start = max((n + 1 for n in priced if n < number), default=0)
        factor = _factor(without_money(", ".join(parts[start : number + 1])), times)
        if factor is None:
            return None
        found = amounts_in(parts[number])
        for unit, value in found.items():
            is_rated = unit in CURRENCIES or not found.keys() & CURRENCIES
            sums[unit] = sums.get(unit, 0) + value * (factor if is_rated else 1)
    return sums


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
