"""Long work gives way to short requests, and neither can stop the other."""

import asyncio
import math
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import Queue

import pytest

from hitherto.api.http.lanes import Lanes
from hitherto.runtime import priority
from hitherto.runtime.priority import give_way

NEVER_S = 60
SCHEMA = """
xmd_version: v1
objects: {Part: {fields: {code: {type: str, required: true}}, primary_key: [code]}}
"""


@pytest.fixture
def events(monkeypatch):
    """All work is long at once, and no wait runs out. Each wait puts "waits" here."""
    events = Queue()

    class Watched(threading.Condition):
        def wait(self, timeout=None):
            events.put("waits")
            return super().wait(timeout)

    fresh = {"_changed": Watched(), "_work": priority._Work(), "_short": {}, "_turn": {}}
    limits = {"_LONG_CPU_S": 0, "_STEP_S": 0, "_WAIT_S": NEVER_S, "_quiet_from": 0}
    for name, value in (fresh | limits).items():
        monkeypatch.setattr(priority, name, value)
    return events


class Request:
    """Passes through the lanes, and does on its one thread what it is told to."""

    def __init__(self, events):
        self._events, self._steps = events, Queue()
        self._loop = threading.Thread(target=asyncio.run, args=(self._send(),), daemon=True)
        self._loop.start()
        assert self.do(lambda: None) == "done"

    async def _send(self):
        scope = {"type": "http", "path": "/v1/namespaces/a/search", "headers": []}
        await Lanes(lambda *_: asyncio.to_thread(self._work))(scope, None, None)

    def _work(self):
        while step := self._steps.get(timeout=NEVER_S):
            step()
            self._events.put("done")

    def do(self, step):
        self._steps.put(step)
        return self.next_event()

    def next_event(self):
        return self._events.get(timeout=NEVER_S / 2)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._steps.put(None)
        self._loop.join()


def test_long_work_alone_never_waits(events):
    with Request(events) as long:
        assert [long.do(give_way) for _ in range(3)] == ["done"] * 3


def test_long_work_pauses_until_a_short_request_ends(events):
    with Request(events) as long:
        with Request(events):
            assert long.do(give_way) == "waits"
        assert long.next_event() == "done"


def test_a_request_that_has_used_little_cpu_does_not_pause(events, monkeypatch):
    monkeypatch.setattr(priority, "_LONG_CPU_S", NEVER_S)
    with Request(events) as one, Request(events):
        assert one.do(give_way) == "done"


def test_long_requests_run_one_at_a_time(events):
    first = Request(events)
    with first:
        assert first.do(give_way) == "done"
        second = Request(events)
        assert second.do(give_way) == "waits"
    with second:
        assert second.next_event() == "done"


def test_work_in_the_background_gives_way_too(events):
    with ThreadPoolExecutor(1) as background, Request(events):
        background.submit(give_way)
        assert events.get(timeout=NEVER_S / 2) == "waits"


def test_work_that_has_paused_goes_on_for_a_while_whatever_comes(events, monkeypatch):
    monkeypatch.setattr(priority, "_MIN_RUN", 1e9)
    with Request(events) as long:
        with Request(events):
            assert long.do(give_way) == "waits"
        assert long.next_event() == "done"
        with Request(events):
            assert long.do(give_way) == "done"


def test_a_pause_ends_though_the_other_request_never_does(events, monkeypatch):
    """As when that request waits for a lock of the work that has paused."""
    with Request(events) as long, Request(events):
        monkeypatch.setattr(priority, "_WAIT_S", 0.01)
        event = long.do(give_way)
        while event == "waits":
            event = long.next_event()


def test_the_event_loop_never_pauses(events):
    with Request(events), priority.prioritised():
        give_way()
    assert events.empty()


TOLD = [f"Ada{number} moved to Town{number}." for number in range(40)]
WORK = {
    "extraction": lambda memory: memory.extract(" ".join(TOLD)),
    "claims": lambda memory: memory.ingest_batch([{"text": t, "claims": []} for t in TOLD]),
    "records": lambda memory: memory.write_records(
        [{"type": "Part", "values": {"code": each}} for each in TOLD]
    ),
    "file": lambda memory: memory.add_document(
        "<p>".join(TOLD).encode(), name="a.html", extract=False
    ),
    "first search": lambda memory: memory.search("Ada1"),
    "dream": lambda memory: memory.dream(),
    "erasure": lambda memory: memory.erase(entity="Ada1"),
    "rebuild": lambda memory: memory.rebuild(),
}


@pytest.mark.parametrize("kind", WORK)
def test_long_work_gives_way_at_each_item_and_never_inside_a_transaction(memory, monkeypatch, kind):
    memory.set_schema(SCHEMA)
    memory.ingest_batch([{"text": each, "id": each} for each in TOLD])
    files, calls = list(memory.home.rglob("*.db")), []

    def look_for_writers():
        calls.append(None)
        for path in files:
            with closing(sqlite3.connect(path, timeout=0)) as connection:
                connection.execute("BEGIN IMMEDIATE")
        return math.inf

    monkeypatch.setattr(priority, "monotonic", look_for_writers)
    WORK[kind](memory)

    assert files
    assert len(calls) >= len(TOLD)
