"""What is worked out for a question, to be shown above the evidence."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple


class Item(NamedTuple):
    text: str
    said: date
    sources: Sequence[str]


class Answer(NamedTuple):
    summary: str
    """Whole sentences that stand alone: the result, its period, how many items it covers, and
    what was unclear."""
    items: Sequence[Item]
    """Each gets a line if there is room, in this order."""
    sources: Sequence[str]
    """Every episode that it takes into account. They are not shown again as evidence."""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
