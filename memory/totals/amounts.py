"""Sums of money and measures in a text, read exactly."""

import re
from collections.abc import Iterable
from decimal import Decimal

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
    return {form.lower(): g.split(",")[0] for g in groups.split() for form in g.split(",")}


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
# Else "March 3 120 euros" would be 3,120.
_DAY_OF_MONTH = re.compile(r"\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\w* \d\d?(?= \d)")
_SHIFT = r"(?:min|h|day|night|week)\w* (?:ago|later|earlier|before|after|late|old)\b"
_AMOUNT = re.compile(
    rf"(?<![a-z])(?P<before>{_any_of(_PREFIXES)}) ?(?P<sum>{_NUMBER})"
    rf"(?:(?P<scale>k|m| thousand| million| billion)\b)?(?: ?(?P<code>{_any_of(_MONEY)})(?![\w$]))?"
    rf"|(?<![a-z:/])(?P<number>{_NUMBER})(?P<times>k(?= )| thousand| million| billion)?"
    rf"[ -]?(?!{_SHIFT})(?P<after>{_any_of(_UNITS)})(?![a-z\d])",
    re.IGNORECASE,
)
DIGIT = re.compile(r"\d")
_WEIGHS = re.compile(r"\b(?:lost|gained|weigh\w*|lift\w*|pounds? of)\b", re.IGNORECASE)


def amounts_in(text: str) -> Amounts:
    found: Amounts = {}
    for unit, value in figures_in(text):
        found[unit] = found.get(unit, 0) + value
    return found


def figures_in(text: str) -> list[tuple[str, Decimal]]:
    found: list[tuple[str, Decimal]] = []
    if not DIGIT.search(text):
        return found
    for match in _AMOUNT.finditer(_DAY_OF_MONTH.sub("", text)):
        # In "$20 CAD" the code says which dollar.
        spelling = (match["code"] or match["before"] or match["after"]).casefold()
        unit = _UNITS.get(spelling, spelling)
        if spelling.startswith("pound") and _WEIGHS.search(text):
            unit = "lb"
        scale = _SCALES.get((match["scale"] or match["times"] or "").strip().lower(), 1)
        value = _number(match["sum"] or match["number"], unit) * scale
        found.append(
            (unit, value.quantize(1) if scale > 1 and value == int(value) < 1e24 else value)
        )
    return found


def first_figure(text: str) -> tuple[int, int] | None:
    found = DIGIT.search(text) and _AMOUNT.search(text)
    return found.span() if found else None


def measures_of(units: Iterable[str]) -> set[str]:
    """What the units measure: a sum in euros can be put right by one in dollars."""
    return {SOME_CURRENCY if unit in CURRENCIES else _MEASURED.get(unit, unit) for unit in units}


def without_amounts(text: str) -> str:
    return _AMOUNT.sub(" ", text) if DIGIT.search(text) else text


def without_money(text: str) -> str:
    """With ¤ for each sum."""
    return _AMOUNT.sub(lambda m: "¤" if amounts_in(m[0]).keys() & CURRENCIES else m[0], text)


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
