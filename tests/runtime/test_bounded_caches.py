"""What a process keeps between requests has a bound."""

import sqlite3
import tracemalloc
from contextlib import ExitStack, closing, suppress

from hitherto.language.english.inflection import american
from hitherto.runtime.sqlite import MAX_IDLE, connect
from hitherto.search.index.texts import MAX_CACHE_BYTES, TextCache


def test_a_burst_leaves_few_connections_open(tmp_path):
    with closing(connect(tmp_path / "some.db", ["CREATE TABLE t (a)"], durable=True)) as database:
        with ExitStack() as burst:
            lent = [burst.enter_context(database.read()) for _ in range(3 * MAX_IDLE)]
        still_open = 0
        for connection in lent:
            with suppress(sqlite3.ProgrammingError):
                still_open += connection.execute("SELECT 1").fetchall()[0][0]

        assert still_open == MAX_IDLE


def test_a_text_cache_weighs_its_texts_and_keeps_those_used_last():
    kept, calls = TextCache(), []
    texts = [letter * 500_000 for letter in "abcdefgh"]

    def read(text):
        calls.append(text[0])
        return text[0]

    for text in (*texts, texts[-1], texts[0]):
        assert kept(read, text) == text[0]

    assert "".join(calls) == "abcdefgha"
    assert MAX_CACHE_BYTES / 2 < kept.nbytes <= MAX_CACHE_BYTES


def test_long_words_are_not_kept():
    tracemalloc.start()
    try:
        for number in range(20):
            american("x" * (20_000 + number))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert held < 100_000
