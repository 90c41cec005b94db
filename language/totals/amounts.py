"""Sums of money and measures in a text, read exactly."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from ..english.numbers import CARDINALS, TENS
from ..english.words import by_spelling
from .kinds import EVERYDAY, Kind, kind_words

Amounts = dict[str, Decimal]
"""By currency or unit."""

# Each group is led by the name that stands for it. Units are never converted.
_CURRENCIES = """
    USD,$,us$,dollar,dollars,buck,bucks EUR,€,euro,euros GBP,£,pound,pounds,quid JPY,yen,円
    CNY,yuan,rmb,元,块 ¥ INR,₹,rupee,rupees KRW,₩ CHF,franc,francs CAD,c$,ca$ AUD,a$,au$ NZD,nz$
    HKD,hk$ SGD,s$ BRL,r$,reais MXN,mx$ SEK NOK DKK PLN,zł,zloty CZK HUF ZAR,rand AED THB,฿,baht
    ILS,₪ ₺,lira pesos,peso kr,kronor,kroner,krona,krone money,¤
"""
_MEASURES = """
    km,kilometer,kilometers,kilometre,kilometres miles,mile,mi m,meter,meters,metre,metres
    kg,kilo,kilos,kilogram,kilograms g,gram,grams mg lb,lbs l,liter,liters,litre,litres ml
    minutes,minute,min,mins hours,hour,hr,hrs,h days,day nights,night weeks,week
    steps pages,page laps,lap kcal,calories
"""


def _by_spelling(groups: str) -> dict[str, str]:
    return {form.lower(): name for form, name in by_spelling(groups).items()}


def _any_of(spellings: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


_MONEY = _by_spelling(_CURRENCIES)
_UNITS = _MONEY | _by_spelling(_MEASURES)
del _MONEY["money"], _UNITS["money"]
CURRENCIES = frozenset(_MONEY.values())
SOME_CURRENCY = "money"
"""The unit of a sum whose currency was left unsaid. It is written ¤."""
_PREFIXES = {
    form: name for form, name in _MONEY.items() if not form.isalpha() or form == name.lower()
}
_MEASURED = {"km": "distance", "miles": "distance", "m": "distance"} | dict.fromkeys(
    ("minutes", "hours"), "time"
)
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "billion": 10**9}
_NUMBER = (
    r"(?<![\d.,])(?:\d{1,3}(?:[ \u00a0\u202f]\d{3}){1,4}(?!\d)|\d{1,15})"
    r"(?:[.,]\d{1,6}){0,5}(?![.,]?\d)"
)
MONTH = (
    r"\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|ember|ober)?\b"
)
# Else "March 3 120 euros" would be 3,120.
_DAY_OF_MONTH = re.compile(rf"{MONTH} \d\d?(?= \d)")
_SHIFT = r"(?:min|h|day|night|week)\w* (?:ago|later|earlier|before|after|late|old)\b"
_AMOUNT = re.compile(
    rf"(?<![a-z])(?P<before>{_any_of(_PREFIXES)}) ?(?P<sum>{_NUMBER})"
    rf"(?:(?P<scale>k|m| thousand| million| billion)\b)?(?: ?(?P<code>{_any_of(_MONEY)})(?![\w$]))?"
    rf"|(?<![a-z:/])(?P<number>{_NUMBER})(?P<times>k(?= )| thousand| million| billion)?"
    rf"[ -]?(?!{_SHIFT})(?P<after>{_any_of(_UNITS)})(?![a-z\d])",
    re.I,
)
DIGIT = re.compile(r"\d")
_WEIGHS = re.compile(r"\b(?:lost|gained|weigh\w*|lift\w*|pounds? of)\b", re.I)

_NUMBERS = CARDINALS | TENS | {"dozen": 12, "twice": 2}
_WORD = "|".join(_NUMBERS)
_IN_WORDS = re.compile(
    rf"\b(?<!hundred and )(?<!hundred )(?<!thousand )((?:(?:{_WORD})[ -]){{1,2}}|a (?=hundred))"
    r"(hundred )?(?=(?:dollars?|bucks|euros?|pounds?|quid|miles?|km|hours?|minutes|pages|laps)\b)"
)
_IDIOMS = {
    r"\ba fiver\b": "£5",
    r"\ba tenner\b": "£10",
    r"(?<![\d.,$£€])\b(\d{1,3}) grand\b": r"¤\1k",
    r"\bhalf an hour\b": "30 minutes",
    r"\b(for|spent|did|slept) an hour\b(?! and)": r"\1 1 hour",
    r"\b(\d) ?[x×] ?([$€£]\d+(?:\.\d\d)?)": r"\1 items at \2 each",
    r"\b((?:ran|run|jogged|walked|cycled) (?:an? )?[\d.]{1,4})k\b(?! steps)": r"\1 km",
    r"(?<![\d.,$£€])\b([\d.]{1,4})k (?=run|jog|walk|ride)": r"\1 km ",
    r"\b(\d\d?)h ?([0-5]\d)m?\b(?! ?min)": r"\1 hours \2 minutes",
}
_IDIOM = [(re.compile(written, re.I), meant) for written, meant in _IDIOMS.items()]
_ANY_IDIOM = re.compile(r"\d|fiver|tenner|an hour")
_BARE = re.compile(
    r"(?<![\w.,:/#$€£¥₹¤-])\d[\d,]{0,9}(?:\.\d\d?)?k?(?<!,)(?= ?(?:$|[,.;!?)](?!\d)|(?:on|for|at"
    r"|in|and|today|tonight|yesterday|this|last|again|each|with|so|by|but|total|lol|ugh|a|per)\b))"
)
_NO_AMOUNT = re.compile(
    rf"(?:\b(?:at|by|until|from|to|since|in|before|after|version|weigh|{MONTH})|[\d$€£]|(?-i:[A-Z]{{3}}))"
    r" [\d,.k]+$|\b(?:dinner|train|flight|gym|yoga) 1?\d\.(?:00|15|30|45)$",
    re.I,
)
_PAYS = re.compile(
    r"\b(?:spen[dt]|paid|cost|came to|charged)(?: me| us)?(?: about| like| only| another)? $", re.I
)

_COUNT = rf"(?<![\w$€£¥¤.,:-])(?<!half a )(\d{{1,3}}|{_WORD})"
_TIMES = re.compile(rf"{_COUNT} times\b|\b(twice)\b", re.I)
_SEVERAL = re.compile(rf"{_COUNT}(?= ((?:[a-z]+ )?(?:[a-z]+s|people))\b)", re.I)
RATE = re.compile(
    r"\b(?:each(?! (?:way|of|other))|apiece)\b"
    r"|(?:\bper |\d an? |\d/)(?P<unit>night|day|week|month|year|hour|head|person|kg|lit\w+|gallon)"
)


class Figure(NamedTuple):
    unit: str
    value: Decimal
    span: tuple[int, int]


def figures_in(text: str) -> list[Figure]:
    found: list[Figure] = []
    if not DIGIT.search(text):
        return found
    for match in _AMOUNT.finditer(_DAY_OF_MONTH.sub(lambda day: " " * len(day[0]), text)):
        # In "$20 CAD" the code says which dollar.
        spelling = (match["code"] or match["before"] or match["after"]).casefold()
        unit = _UNITS.get(spelling, spelling)
        if spelling.startswith("pound") and _WEIGHS.search(text):
            unit = "lb"
        scale = _SCALES.get((match["scale"] or match["times"] or "").strip().lower(), 1)
        value = _number(match["sum"] or match["number"], unit) * scale
        is_whole = scale > 1 and value == int(value) < 1e24
        found.append(Figure(unit, value.quantize(1) if is_whole else value, match.span()))
    return found


def amounts_in(text: str) -> Amounts:
    return added((unit, value) for unit, value, _ in figures_in(text))


def added(amounts: Iterable[tuple[str, Decimal]]) -> Amounts:
    sums: Amounts = {}
    for unit, value in amounts:
        sums[unit] = sums.get(unit, 0) + value
    return dict(sorted(sums.items()))


def measure_of(unit: str) -> str:
    """Such as money, distance or time."""
    return SOME_CURRENCY if unit in CURRENCIES else _MEASURED.get(unit, unit)


def without_amounts(text: str) -> str:
    return _AMOUNT.sub(" ", text) if DIGIT.search(text) else text


def written_out(sentence: str) -> str:
    """With the figures of chat, such as "coffee 3.40" and "a tenner", written as amounts."""
    sentence = _IN_WORDS.sub(_in_digits, sentence)
    if not _ANY_IDIOM.search(sentence):
        return sentence
    for written, meant in _IDIOM:
        sentence = written.sub(meant, sentence)
    return _BARE.sub(_with_unit, sentence)


def times_in(text: str, kind: Kind) -> int:
    """How many events of the kind: "twice", "three taxis"."""
    if found := _TIMES.search(text):
        return _count(found[1] or found[2])
    several = _SEVERAL.findall(without_amounts(text))
    return next((_count(number) for number, what in several if kind & kind_words(what)), 1)


def total_of(text: str, figures: list[Figure], times: int) -> Amounts | None:
    """None if it reads two ways: it has two prices, or one for each of an unknown number."""
    amounts = {unit: value for unit, value, _ in figures}
    rate, several = RATE.search(text), _SEVERAL.findall(text)
    if len(amounts) < len(figures) or (not rate and several and re.search(r"s at \W?\d", text)):
        return None
    if not rate or not amounts:
        return amounts
    unit = kind_words(rate["unit"] or "")
    numbers = [_count(number) for number, what in several if unit <= kind_words(what)]
    numbers = numbers or [times] * (times > 1 and not unit)
    if len(numbers) != 1:
        return None
    rated = amounts.keys() & CURRENCIES or amounts.keys()
    return {unit: value * (numbers[0] if unit in rated else 1) for unit, value in amounts.items()}


def _in_digits(found: re.Match[str]) -> str:
    number = sum(map(_count, found[1].replace("-", " ").split()))
    return f"{number * 100 if found[2] else number} "


def _count(written: str) -> int:
    return (int(written) if written.isdigit() else _NUMBERS.get(written.casefold())) or 1


def _with_unit(found: re.Match[str]) -> str:
    number, text = found[0], found.string
    before, after = text[max(found.start() - 60, 0) : found.start()], text[found.end() :][:30]
    if _PAYS.search(before):
        return f"¤{number}"
    if _NO_AMOUNT.search(before + number):
        return number
    if re.fullmatch(r"[\d,]{4,}|.*k", number) and re.search(r"(?i)\bsteps?\b", before + after):
        return f"{number} steps"
    if re.search(r"\.\d\d$", number):
        near = before + after
    elif before.endswith((" was ", " were ", ": ")):
        near = " ".join(before.split()[-3:])
    else:
        near = after if after.startswith(" on ") and not before[-2:-1].isalpha() else ""
    return f"¤{number}" if EVERYDAY & kind_words(near) else number


def _number(written: str, unit: str) -> Decimal:
    """The last mark is the decimal point, unless it parts thousands: 1,200 or €1.200."""
    written = "".join(written.split())
    whole, *rest = re.split("[.,]", written)
    if not rest:
        return Decimal(whole)
    marks = re.findall("[.,]", written)
    groups_thousands = len(rest[-1]) == 3 and len(set(marks)) == 1 and whole != "0"
    if groups_thousands and (marks[0] == "," or len(marks) > 1 or unit in CURRENCIES):
        return Decimal(whole + "".join(rest))
    return Decimal(f"{whole}{''.join(rest[:-1])}.{rest[-1]}")
