"""Finds records by the words in them. Embedding each would make a bulk load 15 times slower."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..events.records import spelled
from ..graph.records import values_of
from ..graph.rows import RecordRow
from ..graph.snapshot import Snapshot
from ..graph.sql.copies import Copy
from ..language.english.terms import terms

_MAX_TERMS = 32
_MAX_TEXT_TERMS = 400
_CANDIDATES = 200
_MIN_SHARE = 0.5
_BEST_SCORE = 0.9
_MATCHING = """SELECT record, ends, terms FROM words JOIN state ON state.rowid = words.rowid
    WHERE words MATCH ? AND starts <= ? AND ends > ? ORDER BY rank, record, ends LIMIT ?"""


class Found(NamedTuple):
    record: str
    ends: int
    score: float


class Keywords(Copy):
    def __init__(self) -> None:
        super().__init__()
        self._position = 0
        self.connection.executescript(
            """CREATE TABLE state (record, ends, starts, UNIQUE (record, ends));
            CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = ascii);"""
        )

    def answering(
        self, snapshot: Snapshot, text: str, starts_by: int, ends_after: int, top_k: int
    ) -> list[Found]:
        """A record's score is the share of the question's words that it has, rare ones first."""
        self._bring_to(snapshot)
        execute = self.connection.execute
        ((total,),) = execute("SELECT count(*) FROM state")
        weights: dict[str, float] = {}
        for token in list(dict.fromkeys(_tokens([text])))[:_MAX_TERMS]:
            ((having,),) = execute("SELECT count(*) FROM words WHERE words MATCH ?", (token,))
            # A word that no record has counts as a rare one, against them all.
            weights[token] = 1 + math.log(1 + total / max(having, 1))
        if not weights:
            return []
        found: list[Found] = []
        wanted = (" OR ".join(weights), starts_by, ends_after, max(top_k, _CANDIDATES))
        for record, ends, words in execute(_MATCHING, wanted).fetchall():
            share = sum(weights.get(word, 0) for word in set(words.split())) / sum(weights.values())
            if share >= _MIN_SHARE - 1e-9:
                found.append(Found(record, ends, round(share * _BEST_SCORE, 4)))
        return sorted(found, key=lambda each: -each.score)[:top_k]

    def mentioned(self, snapshot: Snapshot, text: str, at: int, top_k: int) -> list[str]:
        """The records that share the most telling words with a text, however few those are."""
        self._bring_to(snapshot)
        tokens = list(dict.fromkeys(_tokens([text])))[:_MAX_TEXT_TERMS]
        wanted = (" OR ".join(tokens), at, at, top_k)
        return [row[0] for row in self.connection.execute(_MATCHING, wanted)] if tokens else []

    def _bring_to(self, snapshot: Snapshot) -> None:
        if self._position == snapshot.position:
            return
        with self.changing() as connection:
            gone, come = snapshot.difference(RecordRow, self._position)
            where = "FROM state WHERE record = ? AND ends = ?"
            keys = [(row.record, row.ends) for row in gone]
            connection.executemany(f"DELETE FROM words WHERE rowid = (SELECT rowid {where})", keys)
            connection.executemany(f"DELETE {where}", keys)
            objects = [row for row in come if not row.links]
            states = [(row.record, row.ends, row.starts) for row in objects]
            connection.executemany("INSERT INTO state VALUES (?, ?, ?)", states)
            connection.executemany(
                f"INSERT INTO words (rowid, terms) SELECT rowid, ? {where}",
                ((_words(row), row.record, row.ends) for row in objects),
            )
            self._position = snapshot.position


def _words(row: RecordRow) -> str:
    values = {name: value for name, value in values_of(row).items() if value is not False}
    names = [name.replace("_", " ") for name in values]
    return " ".join(_tokens([row.type, *names, *map(spelled, values.values())]))


def _tokens(texts: Iterable[str]) -> list[str]:
    """In hexadecimal, so that no term is split again or read as an operator."""
    return [term.encode().hex() for term in terms("\n".join(texts))]
