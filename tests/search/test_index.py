"""Search in a namespace too large to rank whole, and the index that is saved between processes."""

import random
import shutil

import numpy as np
import pytest
from crm import CRM, account, customer, employee, write

from hitherto.memory.recall.cues import CUES
from hitherto.search import searcher
from hitherto.search.index import files, strings
from hitherto.search.index.columns import greatest
from hitherto.search.index.index import SearchIndex
from hitherto.search.ranking import shortlist

THINGS = ["kettle", "ladder", "canoe", "violin", "tractor", "lantern"]
QUESTIONS = ["Where is Owner7's kettle?", "canoe shed3", "What did Ines say of the violin?"]


def told(number, place=None, at="2025-01-10"):
    who, thing = f"Owner{number // 6}", THINGS[number % 6]
    place = place or f"shed{number % 11}"
    text = f"{who} keeps the {thing} in {place}."
    return {
        "id": f"{number}-{place}",
        "text": text,
        "at": f"{at}T{number // 60:02}:{number % 60:02}",
        "speaker": ["Ines", "Karl"][number % 2],
        "session": f"s{number // 10}",
        "metadata": {"tier": number % 3},
        "claims": [{"subject": who, "attribute": thing, "value": place, "text": text}],
    }


def answers(memory, **options):
    found = [memory.search(q, **{"as_of": "2025-06-01"} | options) for q in QUESTIONS]
    assert all(each.results and not each.notices for each in found)
    return [[(hit.kind, hit.id, hit.score) for hit in each.results] for each in found]


@pytest.fixture
def filled(open_memory, monkeypatch):
    monkeypatch.setattr(searcher, "_MIN_UNSAVED_ROWS", 100)
    memory = open_memory(embeddings="none")
    memory.ingest_batch([told(number) for number in range(60)])
    return memory


@pytest.fixture
def shortlisted(monkeypatch):
    monkeypatch.setattr(shortlist, "WHOLE_ROWS", 0)
    monkeypatch.setattr(shortlist, "_SEEDS", 4)


@pytest.fixture
def reads(monkeypatch):
    """The positions from which indexes have read the graph."""
    starts, advance = [], SearchIndex.advance

    def noting(index, *arguments):
        starts.append(index.position)
        advance(index, *arguments)

    monkeypatch.setattr(SearchIndex, "advance", noting)
    return starts


def saved(memory):
    return sorted((memory.home / "index").glob("*"))


def test_the_greatest_scores_are_those_that_a_full_sort_gives():
    chance = np.random.default_rng(0)
    for size, levels in [(0, 2), (9, 3), (5_000, 2), (5_000, 40), (5_000, 100_000)]:
        scores = chance.integers(0, levels, size).astype(np.float32)
        scores[::31] *= 2  # The sample flatters.
        times = chance.permutation(size)
        best = [row for row in np.lexsort((times, scores))[::-1][:20] if scores[row] > 0]
        assert sorted(greatest(scores, 20, times)) == sorted(best)


def test_packed_strings_keep_their_numbers_when_hashes_collide(monkeypatch):
    monkeypatch.setattr(strings, "crc32", len)
    keys, numbers = ["", "ab", "cd", "é", "\ud800", "xyz"], strings.StringIds()
    for key in keys:
        assert numbers[key] == keys.index(key)
        numbers.parts()
    assert [numbers.find(key) for key in [*keys, "ef"]] == [*range(6), strings.UNKNOWN]
    assert [numbers.key(number) for number in range(numbers.size)] == keys


def test_a_shortlist_has_the_best_of_the_whole_and_filters_come_before_it(filled, request):
    filled.ingest_batch([told(42, f"attic{day}", f"2025-02-{day:02}") for day in range(1, 25)])
    whole = [[hit[:2] for hit in hits] for hits in answers(filled, top_k=2)]
    request.getfixturevalue("shortlisted")
    assert [[hit[:2] for hit in hits] for hits in answers(filled, top_k=2)] == whole
    for options, place in [({}, "attic24"), ({"as_of": "2025-02-03"}, "attic3")]:
        hits = filled.search(QUESTIONS[0], top_k=2, **options).results
        assert [hit.text for hit in hits] == [f"Owner7 keeps the kettle in {place}."] * 2
    hits = filled.search("keeps", top_k=2, session="s2", kinds=["episode"]).results
    assert [hit.session for hit in hits] == ["s2"] * 2


def test_later_writes_do_not_change_a_past_shortlist(filled, shortlisted):
    position, before = filled.stats().position, answers(filled, top_k=2)
    for number in random.Random(0).sample(range(60), 5):
        filled.ingest(**told(number, "canoe shed3 violin"))
    filled.retract("42-shed9")
    assert answers(filled, top_k=2) != before
    assert answers(filled, top_k=2, known_at=position) == before


def test_a_saved_index_is_advanced_and_ranks_as_a_new_one(filled, open_memory, reads):
    position, before = filled.stats().position, answers(filled)
    (path,) = saved(filled)
    assert (path.stat().st_mode | path.parent.stat().st_mode) & 0o077 == 0
    filled.ingest(**told(42, "attic", "2025-03-01"))
    filled.retract("3-shed3")
    reads.clear()
    loaded = open_memory(embeddings="none")
    after = answers(loaded), answers(loaded, metadata={"tier": 0})
    assert reads == [position]
    assert answers(loaded, known_at=position) == before != after[0] == answers(filled)
    path.unlink()
    fresh = open_memory(embeddings="none")
    assert (answers(fresh), answers(fresh, metadata={"tier": 0})) == after


def test_a_damaged_file_is_made_again(filled, open_memory):
    before = answers(filled)
    (path,) = saved(filled)
    sound = path.read_bytes()
    for damaged in (b"", sound[:-9], sound[:-8] + bytes(8), sound.replace(b"kettl", b"kittl")):
        path.unlink()
        path.write_bytes(damaged)
        assert answers(open_memory(embeddings="none")) == before
        assert path.read_bytes() == sound


def test_a_file_that_other_code_wrote_is_made_again(filled, open_memory, monkeypatch, reads):
    before = answers(filled)
    (path,) = saved(filled)
    old = path.read_bytes()
    monkeypatch.setattr(files, "_CODE", "of a later version")
    reads.clear()
    assert answers(open_memory(embeddings="none")) == before
    assert reads == [0]
    assert path.read_bytes() != old


def test_records_are_saved_advanced_and_erased_with_the_index(filled, open_memory, reads):
    def plans(memory, **options):
        hits = memory.search("Zyzzyva's plan", kinds=["record"], **options).results
        return [hit.values["plan"] for hit in hits]

    filled.set_schema(CRM)
    first = write(filled, customer("Zyzzyva", plan="pro"), customer("Birch"), at="2025-01-01")
    assert plans(filled) == ["pro"]
    assert b"zyzzyva" in saved(filled)[0].read_bytes()
    second = write(filled, customer("Zyzzyva", plan="enterprise"), at="2025-03-01")
    reads.clear()
    loaded = open_memory(embeddings="none")
    assert plans(loaded) == ["enterprise"]
    assert plans(loaded, known_at=first.position) == plans(loaded, as_of="2025-02-01") == ["pro"]
    assert reads == [first.position]
    open_memory(embeddings="none").erase([*first.episodes, *second.episodes])
    assert plans(loaded, all=True) == []
    assert not any(b"zyzzyva" in path.read_bytes() for path in saved(filled))


def test_a_link_between_records_is_no_hit(memory):
    memory.set_schema(CRM)
    write(memory, customer("Birch"), employee("Ana"), account("Birch", "Ana"))
    assert memory.records("account").records
    assert memory.search("account", kinds=["record"]).results == []
    assert memory.search("customer", kinds=["record"]).results


def test_search_goes_on_where_nothing_can_be_saved(filled, caplog):
    (filled.home / "index").write_text("in the way")
    answers(filled)
    assert caplog.text.count("Cannot save a search index") == 1


@pytest.mark.parametrize(
    "write",
    [
        lambda memory, number: memory.ingest(**told(number, "attic", "2025-03-01")),
        lambda memory, number: memory.retract(told(number)["id"]),
    ],
    ids=["ingest", "retract"],
)
def test_an_older_copy_of_the_home_does_not_use_a_newer_index(filled, open_memory, tmp_path, write):
    home = filled.home
    filled.close()
    shutil.copytree(home, tmp_path / "copy")
    with open_memory(embeddings="none") as first:
        write(first, 42)
        abandoned = answers(first)
    for path in (tmp_path / "copy").glob("*.db"):
        shutil.copy(path, home)
    second = open_memory(embeddings="none")
    write(second, 3)
    (path,) = saved(second)
    found = answers(second)
    path.unlink()
    assert found == answers(open_memory(embeddings="none")) != abandoned


@pytest.mark.parametrize("overtaken", [None, "before the draft", "while it is written"])
def test_erasure_leaves_no_word_in_a_saved_index(filled, open_memory, monkeypatch, overtaken):
    filled.ingest("The code is zyzzyva.", id="secret", claims=[])
    other = open_memory(embeddings="none")

    def erasing_first(function):
        def call(*arguments):
            monkeypatch.undo()
            other.erase(["secret"])
            return function(*arguments)

        return call

    if overtaken:
        early = overtaken == "before the draft"
        owner, name = (files.IndexFiles, "save") if early else (files, "write_index")
        monkeypatch.setattr(owner, name, erasing_first(getattr(owner, name)))
    answers(filled)
    if not overtaken:
        assert b"zyzzyva" in saved(filled)[0].read_bytes()
        other.erase(["secret"])
    assert not any(b"zyzzyva" in path.read_bytes() for path in saved(filled))
    assert filled.search("zyzzyva").results == []


@pytest.mark.slow
def test_saved_vectors_serve_only_their_own_model(filled, open_memory, shortlisted, reads):
    def boat(memory):
        while (found := memory.search("paddling a boat", top_k=2)).notices:
            pass
        assert ["canoe" in hit.text for hit in found.results] == [True, True]

    boat(open_memory(embeddings="local"))
    reads.clear()
    boat(open_memory(embeddings="local"))
    assert reads == []
    boat(open_memory(embeddings="local", embedding_text_prefix="note: "))
    assert 0 in reads


def test_rows_of_one_fact_that_close_in_different_batches_stay_closed(open_memory, monkeypatch):
    monkeypatch.setattr("hitherto.search.index.index._BATCH", 1)
    memory = open_memory(embeddings="none")
    claim = {"subject": "Ines", "attribute": "friend", "value": "Karl", "entities": ["Karl"]}
    memory.ingest("Ines knows Karl.", id="gone", claims=[claim])
    graph, index = memory._engine.graph, SearchIndex(with_vectors=False, cues=CUES)
    index.advance(graph, "default", 1)
    assert index.mentions.believed(1).tolist() == [True, True]
    index.advance(graph, "default", memory.retract("gone").position)
    assert index.mentions.believed(2).tolist() == [False, False]


def test_even_the_smallest_indexes_count_towards_the_cap(open_memory, reads):
    memory = open_memory(embeddings="none", index_memory_mb=1)
    for name in range(20):
        memory.in_namespace(str(name)).ingest_batch([told(0)])
    for name, is_built in [*((str(n), True) for n in range(20)), ("10", False), ("0", True)]:
        reads.clear()
        assert memory.in_namespace(name).search("kettle").results
        assert (0 in reads) == is_built
