"""Calls that meet an episode which another thread is extracting."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from markers import MARKER, values
from scripted_claude import claim, claims

from hitherto.memory.erasure import scrubbing
from hitherto.memory.writes import extracting, ingest

OSLO = "I live in Oslo."


class Stall:
    """Holds the first extraction from now on, and notes each text that is read."""

    def __init__(self, monkeypatch):
        self.began, self.may_end, self.texts = threading.Event(), threading.Event(), []
        read = extracting._read

        def stalled(engine, namespace, window, wants_records):
            self.texts += [episode.text for episode in window]
            if not self.began.is_set():
                self.began.set()
                assert self.may_end.wait(60)
            return read(engine, namespace, window, wants_records)

        monkeypatch.setattr(extracting, "_read", stalled)

    def outlast(self, call):
        """Ends only once `call` has had the time to return too early."""
        with ThreadPoolExecutor(1) as pool:
            called = pool.submit(call)
            wait([called], timeout=0.3)
            self.may_end.set()
            return called.result()


@pytest.fixture
def stall(monkeypatch):
    return Stall(monkeypatch)


@pytest.mark.parametrize(
    "start",
    [
        lambda memory: memory.ingest(OSLO, wait=False),
        lambda memory: memory.add_document(OSLO, speaker="Ana", wait=False),
    ],
    ids=["message", "document"],
)
def test_retry_leaves_nothing_pending(memory, stall, start):
    start(memory)
    assert stall.began.wait(60)

    retried, pending = stall.outlast(lambda: (memory.retry(), memory.stats().pending))

    assert ([item.status for item in retried.episodes], pending) == (["done"], 0)
    assert len(stall.texts) == 1


def test_a_message_that_is_sent_again_is_extracted_once(memory, stall):
    memory.ingest(OSLO, id="m1", wait=False)
    assert stall.began.wait(60)

    again = stall.outlast(lambda: memory.ingest(OSLO, id="m1"))

    assert [fact.value for fact in again.facts] == ["Oslo"]
    assert stall.texts == [OSLO]


def test_other_messages_and_erasures_do_not_wait(memory, stall):
    memory.ingest(OSLO, id="m1", wait=False)
    assert stall.began.wait(60)
    try:
        assert memory.in_namespace("other").ingest(OSLO, id="m1").episode.status == "done"
        assert memory.ingest("I work at Acme.", id="m2").episode.status == "done"
        assert memory.erase("m2").episodes == ["m2"]
        assert memory.episode("m1").episode.status == "pending"
    finally:
        stall.may_end.set()


def test_a_forget_is_put_back_though_another_thread_extracts_again(claude, memory, monkeypatch):
    claude.queue(claims(), claims(claim("She rows", MARKER, "sport", "rowing", mode="add")))
    memory.ingest(f"My sister is {MARKER}.", at="2025-01-01", session="s", id="secret")
    memory.forget([memory.ingest("She rows.", at="2025-01-02", session="s").facts[0].id])
    claude.queue(claims(claim("She rows", "someone", "sport", "rowing", mode="add")))
    stall, extract_again, overtaken = (
        Stall(monkeypatch),
        scrubbing._extract_again,
        threading.Event(),
    )

    def after_a_resumption(engine, namespace, first):
        ingest.resume(engine, namespace)
        assert stall.began.wait(60)
        overtaken.set()
        return extract_again(engine, namespace, first)

    monkeypatch.setattr(scrubbing, "_extract_again", after_a_resumption)
    with ThreadPoolExecutor(1) as pool:
        erasing = pool.submit(memory.erase, "secret")
        assert overtaken.wait(60)
        stall.outlast(erasing.result)
    memory.retry()

    assert (memory.stats().pending, values(memory)) == (0, [])
    assert stall.texts == ["She rows."]
