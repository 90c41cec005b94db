"""Turns the sentences of the shared-expense ledgers into records, and their questions into SQL.

The patterns are model-written to fit these ten ledgers. They are no measure of extraction.
"""

import re
from datetime import date
from typing import Any

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth"),
    *("seventeenth", "eighteenth", "nineteenth", "twentieth"),
)
_KINDS = "barbecue|indian|italian|mexican|pizza|ramen|steakhouse|sushi|thai|vietnamese"
_NAME = rf"\b(?!(?:On|{'|'.join(_MONTHS)}|(?i:{_KINDS}))\b)[A-Z][a-z]+"
_PAYER = rf"(?<=paid by ){_NAME}|{_NAME}(?= (?:paid|paying|cover|settled|pick|took|taking))"
_BALANCE = """
    WITH me AS (SELECT id FROM Person WHERE name = :value),
    entry AS (
        SELECT total AS amount FROM Outing o JOIN payment p ON p.outing = o.id WHERE person IN me
        UNION ALL
        SELECT -total / (SELECT count(*) FROM attendance WHERE outing = o.id)
        FROM Outing o JOIN attendance a ON a.outing = o.id WHERE person IN me)
    SELECT CAST(round(sum(amount)) AS INTEGER) FROM entry
"""
# Each pattern's group is the query's parameter.
_READS = {
    r"type of outing.* (\d{4}-\d\d-\d\d)": "SELECT kind FROM Outing WHERE day = :value",
    r"What dates.* for (\w+)\?": "SELECT day FROM Outing WHERE kind LIKE :value ORDER BY day",
    r"did (\w+) participate": (
        "SELECT count(*) FROM attendance a JOIN Person p ON p.id = a.person WHERE name = :value"
    ),
    r"exceeded \$(\d+)": "SELECT count(*) FROM Outing WHERE total > CAST(:value AS REAL)",
    rf"(?s) ({_NAME}).*signed integer": _BALANCE,
}


def records(text: str) -> list[dict[str, Any]]:
    outing = {"day": _day(text).isoformat(), "kind": _one(f"(?i){_KINDS}", text).title()}
    people = list(dict.fromkeys(re.findall(_NAME, text)))
    return [
        {"type": "Outing", "values": outing | {"total": int(_one(r"\$(\d+)", text))}},
        *({"type": "Person", "values": {"name": name}} for name in people),
        *({"type": "attendance", "values": {"outing": outing, "person": name}} for name in people),
        {"type": "payment", "values": {"outing": outing, "person": _one(_PAYER, text)}},
    ]


def query(question: str) -> tuple[str, dict[str, str]]:
    for pattern, sql in _READS.items():
        if found := re.search(pattern, question):
            return sql, {"value": found[1]}
    raise ValueError(f"no query for {question!r}")


def _day(text: str) -> date:
    if found := re.search(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(found[0])
    if found := re.search(r"(\d+)/(\d+)/(\d{4})", text):
        return date(int(found[3]), int(found[1]), int(found[2]))
    if found := re.search(rf"\b(twenty-)?({'|'.join(_ORDINALS)})\b", text):
        day = 20 * bool(found[1]) + _ORDINALS.index(found[2]) + 1
    else:
        day = int(_one(r"(?<![$\d])\d\d?(?!\d)", text))
    month = _MONTHS.index(_one("|".join(_MONTHS), text)) + 1
    return date(int(_one(r"(?<!\$)\b\d{4}\b", text)), month, day)


def _one(pattern: str, text: str) -> str:
    found = re.findall(pattern, text)
    if len(found) != 1:
        raise ValueError(f"{len(found)} matches of {pattern!r} in {text!r}")
    return found[0]
