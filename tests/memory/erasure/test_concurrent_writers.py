"""An erasure succeeds while others write."""

import sqlite3
import threading
from contextlib import closing
from itertools import count

import pytest
from crm import CRM, customer, write
from markers import MARKER, files_holding, keys_of_events_holding, says

from hitherto.memory.erasure.erase import ErasureJob


def before_each_commit(monkeypatch, act):
    planned, numbers = ErasureJob._plan, count()

    def plan_then_act(*arguments):
        plan = planned(*arguments)
        act(next(numbers))
        return plan

    monkeypatch.setattr(ErasureJob, "_plan", plan_then_act)


def test_writes_of_other_things_never_make_it_start_again(memory, monkeypatch):
    memory.set_schema(CRM)
    write(memory, customer(MARKER), episode="secret")

    def act(number):
        assert number == 0
        write(memory, customer("Birch"))
        memory.add_document("Bo is away.", id="note")
        said = says(memory, "Bo", "likes", "tea", "2025-01-01")
        memory.forget([said.facts[0].id], reason="A slip.")
        memory.retract(said.episode.id, reason="A slip.")

    before_each_commit(monkeypatch, act)
    assert memory.erase("secret").records == 1


@pytest.mark.parametrize("kind", ["record", "reason", "decision"])
def test_a_write_that_repeats_it_meanwhile_goes_too(memory, monkeypatch, kind):
    memory.set_schema(CRM)
    write(memory, customer(MARKER), episode="record")
    ((record,),) = memory.sql("SELECT id FROM Customer").rows
    pin = memory.pin(says(memory, "Ana", "home", MARKER, "2025-01-01", "said").facts[0].id)
    says(memory, "Bo", "likes", "tea", "2025-01-01", "other")
    acts = {
        "record": lambda: write(
            memory, {"type": "Customer", "id": record, "values": {"plan": "pro"}}
        ),
        "reason": lambda: memory.retract("other", reason=f"See {MARKER}."),
        "decision": lambda: memory.revert(edits=[pin.edits[0].id], reason=f"{MARKER}ish."),
    }
    before_each_commit(monkeypatch, lambda number: number or acts[kind]())

    memory.erase(["record", "said"])

    assert keys_of_events_holding(memory, MARKER) == []


def test_scrubbing_waits_for_the_checkpoint_of_another_connection(memory):
    for number in range(10):
        says(memory, "Ana", "likes", f"{MARKER}{number}x", "2025-01-01", f"e{number}", "add")
    stop = threading.Event()

    def checkpoint():
        with closing(sqlite3.connect(memory.home / "graph.db")) as connection:
            while not stop.wait(0.001):
                connection.execute("PRAGMA wal_checkpoint(FULL)").fetchall()

    (other := threading.Thread(target=checkpoint)).start()
    try:
        for number in range(10):
            memory.erase(f"e{number}")
    finally:
        stop.set()
        other.join()
    assert files_holding(memory.home, MARKER) == []
