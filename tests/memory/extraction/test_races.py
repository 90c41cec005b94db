"""Calls that meet an episode which another thread is extracting."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from backends import eventually
from markers import MARKER, values
from scripted_claude import claim, claims

from hitherto.language.local import LocalExtractor
from hitherto.memory.erasure import scrubber
from hitherto.memory.extraction import attempts, queue
from hitherto.memory.extraction.attempts import EpisodeReader

OSLO = "I live in Oslo."


class Stall:
    """Holds the next extraction until told, and notes each text that is read."""

    def __init__(self, monkeypatch):
        self.began, self.may_end, self.texts = threading.Event(), threading.Event(), []
        read = EpisodeReader._read

        def stalled(reader, namespace, window, numbers):
            self.texts += [episode.text for episode in window]
            if not self.began.is_set():
                self.began.set()
                assert self.may_end.wait(60)
            return read(reader, namespace, window, numbers)

        monkeypatch.setattr(EpisodeReader, "_read", stalled)

    @contextmanager
    def holding(self):
        try:
            assert self.began.wait(60)
            yield
        finally:
            self.may_end.set()


@pytest.fixture
def stall(monkeypatch):
    return Stall(monkeypatch)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(queue._MAX_WAITING) as pool:
        yield pool


def waiting_retries(memory, pool, count):
    retries = [pool.submit(memory.retry) for _ in range(count)]
    eventually(lambda: memory._engine.extractions._waiting._value == queue._MAX_WAITING - count)
    return retries


def statuses(result):
    return [item.status for item in result.episodes]


@pytest.mark.parametrize(
    "start",
    [
        lambda memory: memory.ingest(OSLO, wait=False),
        lambda memory: memory.add_document(OSLO, speaker="Ana", wait=False),
    ],
    ids=["message", "document"],
)
def test_retry_waits_for_the_background(memory, stall, pool, start):
    start(memory)
    with stall.holding():
        (retry,) = waiting_retries(memory, pool, 1)

    assert (statuses(retry.result()), retry.result().notices) == (["done"], [])
    assert len(stall.texts) == 1


def test_past_the_limit_a_retry_says_at_once_what_is_pending(memory, stall, pool):
    memory.ingest(OSLO, wait=False)
    with stall.holding():
        retries = waiting_retries(memory, pool, queue._MAX_WAITING)
        extra = memory.retry()

    assert statuses(extra) == ["pending"]
    assert extra.notices == ["Episodes that are still pending: 1. Ask again."]
    assert all(statuses(retry.result()) == ["done"] for retry in retries)


def test_waiting_retries_do_not_each_repeat_a_failure(memory, stall, pool, monkeypatch):
    monkeypatch.setattr(LocalExtractor, "extract", lambda *arguments: 1 / 0)
    memory.ingest(OSLO, wait=False)
    with stall.holding():
        retries = waiting_retries(memory, pool, 3)

    assert [statuses(retry.result()) for retry in retries] == [["failed"]] * 3
    assert stall.texts == [OSLO]


def test_a_retry_does_not_take_over_from_a_server_that_is_stopping(
    memory, stall, pool, monkeypatch
):
    monkeypatch.setattr(attempts, "_EPISODES_PER_COMMIT", 1)
    memory.ingest_batch([{"text": OSLO}, {"text": "Thanks!"}], wait=False)
    with stall.holding():
        (retry,) = waiting_retries(memory, pool, 1)
        memory._engine.wind_down()

    assert sorted(statuses(retry.result())) == ["done", "pending"]


def test_one_namespace_does_not_hold_up_anothers_extraction(memory, stall):
    memory.ingest(OSLO, wait=False)
    other = memory.in_namespace("other")
    with stall.holding():
        for _ in range(8):
            memory.ingest(OSLO, wait=False)
        other.ingest(OSLO, wait=False)
        eventually(lambda: other.stats().facts == 1)

        assert memory.stats().pending == 9


def test_the_background_leaves_alone_what_a_retry_has_begun(memory, stall, pool, monkeypatch):
    queued = []
    monkeypatch.setattr(memory._engine.background, "submit", lambda _, work: queued.append(work))
    memory.ingest(OSLO, wait=False)
    retry = pool.submit(memory.retry)
    with stall.holding():
        for work in queued:
            work()

    assert (statuses(retry.result()), stall.texts) == (["done"], [OSLO])


def test_closing_under_an_extraction_is_no_failure_of_the_episode(claude, open_memory, stall, pool):
    memory = open_memory()
    ingesting = pool.submit(memory.ingest, OSLO, id="m1")
    with stall.holding():
        memory.close()

    assert "closed meanwhile" in ingesting.result().notices[0]
    assert open_memory().episode("m1").episode.status == "pending"


def test_a_forget_is_put_back_though_another_thread_extracts_again(
    claude, memory, pool, monkeypatch
):
    claude.queue(claims(), claims(claim("She rows", MARKER, "sport", "rowing", mode="add")))
    memory.ingest(f"My sister is {MARKER}.", at="2025-01-01", session="s", id="secret")
    memory.forget([memory.ingest("She rows.", at="2025-01-02", session="s").facts[0].id])
    claude.queue(claims(claim("She rows", "someone", "sport", "rowing", mode="add")))
    stall, extract_again = Stall(monkeypatch), scrubber._extract_again

    def after_a_resumption(namespace, extractions, first):
        extractions.resume(namespace)
        with stall.holding():
            scrubbing = pool.submit(extract_again, namespace, extractions, first)
            eventually(lambda: extractions._waiting._value < queue._MAX_WAITING)
        return scrubbing.result()

    monkeypatch.setattr(scrubber, "_extract_again", after_a_resumption)
    memory.erase("secret")

    assert (memory.stats().pending, values(memory), stall.texts) == (0, [], ["She rows."])
