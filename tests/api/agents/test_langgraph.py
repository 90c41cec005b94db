"""The LangGraph store: against LangGraph's own, and in a graph."""

import asyncio
import random

import pytest
from langgraph.store.memory import InMemoryStore
from markers import files_holding
from threaded import run_example, served

from hitherto import Client, InvalidInput, LangGraphStore, TooLarge

SPACES = [("users",), ("users", "ana"), ("users", "an"), ("users/ana",), ("é %", "ana", "x")]
KEYS = ["ana", "a/b", "", " k\n", "%"]
FILTERS = [None, {"n": 1}, {"n": {"$gte": 1, "$ne": 2}}, {"in": {"tags": ["a"]}}, {"none": None}]


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        monkeypatch.setenv(f"{prefix}_TRACING", "false")
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")


def plain(*items):
    return sorted(((it.namespace, it.key, it.value) for it in items if it), key=lambda it: it[:2])


def compare(ours, seed, steps):
    chance, theirs = random.Random(seed), InMemoryStore()
    for _ in range(steps):
        space, key = chance.choice(SPACES), chance.choice(KEYS)
        value = {"n": chance.randint(0, 2), "in": {"tags": chance.sample("ab", 1), "x": 1.5}}
        index, deletes = chance.choice([None, False, ["in.tags"]]), chance.random() < 0.3
        for store in (ours, theirs):
            store.delete(space, key) if deletes else store.put(space, key, value, index)
        assert plain(ours.get(space, key)) == plain(theirs.get(space, key))
        prefix = space[: chance.randint(0, 2)]
        wanted = {"filter": chance.choice(FILTERS), "limit": 99}
        assert plain(*ours.search(prefix, **wanted)) == plain(*theirs.search(prefix, **wanted))
    # LangGraph's own store goes on listing a namespace that is empty.
    for store in (ours, theirs):
        for space in SPACES:
            store.put(space, "last", {})
    for options in (
        {},
        {"prefix": ("*", "ana")},
        {"suffix": ("ana",)},
        {"max_depth": 1, "offset": 1},
    ):
        assert ours.list_namespaces(**options) == theirs.list_namespaces(**options) != []


def test_it_answers_as_langgraphs_own_store_does(memory):
    compare(LangGraphStore(memory), 0, 50)


@pytest.mark.slow
def test_it_does_so_through_a_client(memory):
    with served(memory) as url, Client(url) as client:
        compare(LangGraphStore(client), 1, 200)


def test_a_query_ranks_the_indexed_words_of_one_prefix(memory):
    store = LangGraphStore(memory)

    async def search():
        await store.aput(("ana", "notes"), "bike", {"note": "A red bicycle."})
        await store.aput(("ana", "notes"), "bike", {"note": "A green bicycle."})
        await store.aput(("ana",), "quiet", {"note": "bicycle"}, index=False)
        await store.aput(("ana",), "cello", {"note": "A cello.", "x": "bicycle"}, index=["note"])
        await store.aput(("ben",), "bike", {"note": "bicycle"})
        return await store.asearch(("ana",), query="bicycle")

    best, *rest = asyncio.run(search())
    assert (best.value, best.score > 0) == ({"note": "A green bicycle."}, True)
    assert best.created_at < best.updated_at
    assert [(item.key, item.score) for item in rest] == [("cello", None), ("quiet", None)]
    first, _ = memory.document_versions("langgraph/ana/notes/bike").versions
    assert first.metadata["langgraph"]["value"] == {"note": "A red bicycle."}


def test_what_was_erased_is_not_shown(memory):
    store = LangGraphStore(memory)
    store.put(("kept",), "k", {"note": "Tea."})
    store.put(("by id",), "k", {"note": "The pin is 4711."})
    store.put(("by name",), "k", {"friends": ["Ana Silva"]}, index=False)

    memory.erase([memory.search("pin").results[0].id])
    memory.erase(entity="Ana Silva")

    assert store.get(("by id",), "k") is store.get(("by name",), "k") is None
    assert plain(*store.search((), limit=1)) == [(("kept",), "k", {"note": "Tea."})]
    assert store.list_namespaces() == [("kept",)]
    store.put(("by id",), "k", {"note": "The pin is 4711."})
    assert store.get(("by id",), "k").value == {"note": "The pin is 4711."}


def test_what_it_cannot_do_is_refused(memory):
    store = LangGraphStore(memory)
    store.put(("a",), "k", {"n": 1})

    with pytest.raises(InvalidInput, match="JSON"):
        store.put(("a",), "k", {"n": object()})
    with pytest.raises(TooLarge):
        store.put(("a",), "k", {"n": "x" * 70_000})
    with pytest.raises(InvalidInput, match=r"\$in"):
        store.search(("a",), filter={"n": {"$in": [1]}})
    assert store.get(("a",), "k").value == {"n": 1}


def test_the_example(monkeypatch, capsys):
    assert run_example("langgraph_store.py", monkeypatch, capsys) == "My bicycle is green.\n"


def test_erasing_a_passage_takes_the_value_that_repeats_it(memory):
    store = LangGraphStore(memory)
    store.put(("a",), "k", {"note": "The pin is 4711."})
    passage = memory.search("pin").results[0]
    store.put(("a",), "k", {"note": "The pin is gone."})

    memory.erase([passage.id])

    assert store.get(("a",), "k").value == {"note": "The pin is gone."}
    assert not files_holding(memory.home, "4711.")
