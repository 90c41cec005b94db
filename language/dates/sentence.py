"""A sentence as tokens, and the numbers in it."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from datetime import UTC, datetime, timedelta
from typing import Literal

from ..english import calendar as lex
from ..english.numbers import CARDINALS, ORDINAL_ENDINGS, ORDINALS, TENS
from ..english.words import by_spelling, word_set
from .intervals import Number

Order = Literal["day-first", "month-first"]
Tense = Literal["past", "future"]

_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+|(?<=\w)['’](?:s|ll|ve|d|m|re|t)\b|\S", re.IGNORECASE)
_BREAK = re.compile(r"[!?;\n。]|\.(?=\s)")
_MONTH_NEXT = re.compile(r"\. (?:Jan|Feb|Mär|Apr|Mai|Ju[nl]i|Aug|Sep|Okt|Nov|Dez)", re.IGNORECASE)
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NOT_LAST = lex.ABBREVIATIONS | word_set("st a.m p.m mr mrs ms dr")
_SHORT = by_spelling("week,wk weekend,wknd month,mth months,mths year,yr next,nxt")
_CURRENCIES = word_set("$ € £ ¥ ₹")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for mark in _BREAK.finditer(text):
        stop = mark.start()
        if mark[0] == "." and (last := _LAST_WORD.search(text, max(start, stop - 8), stop)):
            word = last[0].lower()
            german_day = word.isdigit() and len(word) < 3 and _MONTH_NEXT.match(text, stop)
            if german_day or word.lstrip("0123456789") in _NOT_LAST:
                continue
        yield start, stop
        start = mark.end()
    yield start, len(text)


class Sentence:
    """Indexing gives a token in lower case, or "" beyond either end."""

    def __init__(self, text: str, at: datetime, tense: Tense | None, order: Order) -> None:
        self.text = text
        self.now = at.replace(tzinfo=UTC)
        self.offset = at.utcoffset() or timedelta()
        self.tense: Tense | None = tense
        self.order = order
        self.words: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        for token in _TOKEN.finditer(text):
            word = token[0].lower().replace("’", "'")
            self.words.append(_SHORT.get(word, word))
            self.starts.append(token.start())
            self.ends.append(token.end())
        self._count = len(self.words)

    def __getitem__(self, i: int) -> str:
        return self.words[i] if 0 <= i < self._count else ""

    def capital(self, i: int) -> bool:
        return bool(self[i]) and self.text[self.starts[i]].isupper()

    def glued(self, i: int) -> bool:
        """No space stands before the token."""
        return 0 < i < self._count and self.starts[i] == self.ends[i - 1]

    def skip(self, i: int, *optional: str) -> int:
        """Passes over each of the words, in order, where it stands."""
        for word in optional:
            i += self[i] == word
        return i

    def skip_one(self, i: int, choices: Container[str]) -> int:
        return i + (self[i] in choices)

    def says(self, i: int, *phrase: str) -> bool:
        return i >= 0 and tuple(self.words[i : i + len(phrase)]) == phrase

    def after_name(self, i: int) -> int:
        """The index after a month or weekday, and after the full stop of a shortened one."""
        dotted = self[i] in lex.ABBREVIATIONS and self[i + 1] == "."
        return i + 1 + (dotted and (self[i + 2].isdigit() or self[i + 2] in lex.MONTHS))

    def match(self, pattern: re.Pattern[str], i: int) -> tuple[re.Match[str], int] | None:
        found = pattern.match(self.text, self.starts[i]) if self[i] else None
        return (found, bisect_left(self.starts, found.end(), i)) if found else None

    def digits(self, i: int, most: int = 4) -> int | None:
        """The token's value, unless it is a piece of 3.11, 6,107 or 1:30."""
        word = self[i]
        if not (word.isascii() and word.isdigit() and len(word) <= most):
            return None
        return None if self._links_digits(i - 1) or self._links_digits(i + 1) else int(word)

    def _links_digits(self, i: int) -> bool:
        if self[i] not in (".", ",", ":") or not (self.glued(i) and self.glued(i + 1)):
            return False
        day_and_year = self[i] == "," and len(self[i + 1]) == 4
        return self[i - 1].isdigit() and self[i + 1].isdigit() and not day_and_year

    def spelled(self, i: int) -> Number | None:
        if self[i] in CARDINALS:
            return CARDINALS[self[i]], i + 1
        if self[i] not in TENS:
            return None
        j = self.skip(i + 1, "-")
        ones = CARDINALS.get(self[j], 10)
        return (TENS[self[i]] + ones, j + 1) if ones < 10 else (TENS[self[i]], i + 1)

    def cardinal(self, i: int) -> Number | None:
        value = self.digits(i)
        return self.spelled(i) if value is None else (value, i + 1)

    def ordinal(self, i: int) -> Number | None:
        if self[i + 1] in ORDINAL_ENDINGS and (value := self.digits(i, 2)):
            return value, i + 2
        if self[i] in ORDINALS:
            return ORDINALS[self[i]], i + 1
        if self[i] in TENS and self[j := self.skip(i + 1, "-")] in ORDINALS:
            return TENS[self[i]] + ORDINALS[self[j]], j + 1
        return None

    def day_number(self, i: int) -> Number | None:
        number = self.ordinal(i) or self.cardinal(i)
        padded = self[i].isdigit() and len(self[i]) > 2
        return number if number and 1 <= number[0] <= 31 and not padded else None

    def year(self, i: int) -> Number | None:
        """2019, '19, "nineteen eighty six" or "two thousand and four"."""
        if len(self[i]) == 4 and (value := self.digits(i)) and 1000 <= value < 2200:
            return None if self[i - 1] in _CURRENCIES and self.glued(i) else (value, i + 1)
        short = self.digits(i + 1, 2) if self[i] in ("'", "‘") and len(self[i + 1]) == 2 else None
        if short is not None:
            return self.full_year(short), i + 2
        if self.says(i, "two", "thousand"):
            rest = self.spelled(self.skip(i + 2, "and")) or (0, i + 2)
            return 2000 + rest[0], rest[1]
        j = (
            self.skip(i + 1, "hundred", "and")
            if self[i + 1] == "hundred"
            else self.skip(i + 1, "oh")
        )
        rest = self.spelled(j) if self[i] in ("eighteen", "nineteen", "twenty") else None
        if rest and (rest[0] >= 10 or j > i + 1):
            return (CARDINALS | TENS)[self[i]] * 100 + rest[0], rest[1]
        return None

    def full_year(self, short: int) -> int:
        """Two digits name a year at most twenty years ahead."""
        latest = self.now.year + 20
        return latest - (latest - short) % 100

    def counts_something(self, i: int) -> bool:
        """The token makes the number before it an amount: 2000 pieces, 5k, 20%."""
        word = self[i]
        if word in lex.MEASURES or (self.glued(i) and word.isalnum()):
            return True
        plural = word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us"))
        return plural and word not in lex.AFTER_A_NUMBER and not self.capital(i)

    def ends_noun_phrase(self, i: int) -> bool:
        """The token cannot be a noun that the words before it describe."""
        return self[i] in lex.AFTER_A_NUMBER or not (self[i].isalnum() or self[i] == "%")
