"""What every graph store must do."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from operator import attrgetter
from zlib import crc32

import pytest

from hitherto.graph.draft import Batch
from hitherto.graph.rows import AliasRow, EpisodeRow, StatusRow
from hitherto.graph.snapshot import Snapshot
from hitherto.graph.store import Changes, Checkpoint, Version

pytestmark = pytest.mark.parametrize("backend", ["embedded", "neo4j"], indirect=True)

A, B, C = StatusRow("a", "f1"), StatusRow("b", "f2", "failed", 2, "boom"), StatusRow("c", "f1")
A_DONE = A._replace(status="done", attempts=1)


@pytest.fixture
def store(backend):
    with closing(backend.open_graph()) as opened:
        yield opened


def apply(store, namespace, opened=(), closed=()):
    before = store.checkpoint(namespace)
    changes = Changes(closed=list(closed), opened=list(opened))
    return store.apply(namespace, before, f"hash{before.position + 1}", changes)


@pytest.fixture
def filled(store):
    apply(store, "n", [A, B])
    apply(store, "n", [A_DONE, C], closed=[A])
    apply(store, "n", closed=[B])
    return store


def test_each_position_keeps_its_rows(filled):
    seen = [
        Snapshot(filled, "n", position).select(StatusRow, order=["episode"])
        for position in range(4)
    ]

    assert seen == [[], [A, B], [A_DONE, B, C], [A_DONE, C]]
    assert Snapshot(filled, "other", 3).select(StatusRow) == []


def test_conditions_order_and_limit(filled):
    def episodes(*where, **options):
        rows = Snapshot(filled, "n", 2).select(
            StatusRow, *where, **{"order": ["episode"], **options}
        )
        return "".join(row.episode for row in rows)

    assert episodes(("fingerprint", "=", "f1")) == "ac"
    assert episodes(("attempts", ">", 0), ("attempts", "<=", 1)) == "a"
    assert episodes(("attempts", ">=", 1), ("episode", "<", "c")) == "ab"
    assert episodes(("episode", "in", ["c", "b", *map(str, range(3000))])) == "bc"
    assert episodes(("episode", "in", [])) == ""
    assert episodes(("error", "<", "z")) == "b"
    assert episodes(order=["fingerprint", "attempts"], descending=True, limit=2) == "ba"


def test_counts(filled):
    assert Snapshot(filled, "n", 2).count_by(StatusRow, "fingerprint") == {"f1": 2, "f2": 1}
    assert Snapshot(filled, "n", 2).count_by(StatusRow, None, ("attempts", ">", 0)) == {None: 2}
    assert Snapshot(filled, "other", 2).count(StatusRow) == 0


def test_versions_show_what_changed_as_it_stood_then(filled):
    def versions(after, upto):
        found = list(filled.versions("n", StatusRow, after, upto))
        assert [version.since for version in found] == sorted(version.since for version in found)
        return sorted(found, key=lambda version: (version.since, version.row))

    assert versions(0, 1) == [Version(A, 1, None), Version(B, 1, None)]
    assert versions(1, 2) == [Version(A, 1, 2), Version(A_DONE, 2, None), Version(C, 2, None)]
    assert versions(2, 3) == [Version(B, 1, 3)]


def test_a_stale_checkpoint_applies_nothing(store, backend):
    after = apply(store, "n", [A])
    with closing(backend.open_graph()) as other:
        assert other.apply("n", Checkpoint(), "hash1", Changes(opened=[B])) is None
        assert other.checkpoint("n") == after
        assert after[:2] == (1, "hash1")
        assert Snapshot(other, "n", 1).select(StatusRow) == [A]


def test_replace_swaps_one_namespace_and_fences_its_projectors(filled):
    apply(filled, "other", [B])
    before = filled.checkpoint("n")
    filled.replace("n", 3, "hash3", [Version(C, 1, 2), Version(B, 2, None)])

    assert [Snapshot(filled, "n", position).select(StatusRow) for position in (1, 3)] == [[C], [B]]
    assert filled.apply("n", before, "hash4", Changes(opened=[A])) is None
    assert Snapshot(filled, "other", 1).select(StatusRow) == [B]


def test_text_stays_text(store):
    texts = [
        "007",
        "1e3",
        "'); DROP TABLE alias; --",
        "`}) DETACH DELETE n //",
        "a\0b",
        "北京🙂",
        "",
    ]
    rows = [AliasRow(text, text, "key", "Name") for text in texts]
    apply(store, "n", rows)

    assert [
        Snapshot(store, "n", 1).select(AliasRow, ("key", "=", text))[0] for text in texts
    ] == rows


def test_long_texts_serve_as_keys(store):
    rows = [AliasRow("é" * 20_000 + end, "Name", "k" * 20_000, "Entity") for end in "ab"]
    apply(store, "n", rows)
    apply(store, "n", closed=rows[:1])

    assert Snapshot(store, "n", 1).select(AliasRow, ("key", "=", rows[0].key)) == rows[:1]
    assert Snapshot(store, "n", 2).select(AliasRow, ("entity_key", "=", "k" * 20_000)) == rows[1:]


def test_texts_with_one_checksum_stay_apart(store):
    rows = [AliasRow(key, key, "entity", "Entity") for key in ("plumless", "buckeroo", '🙂"\n')]
    assert crc32(b"plumless") == crc32(b"buckeroo")
    apply(store, "n", rows)
    apply(store, "n", closed=rows[::2])

    assert Snapshot(store, "n", 1).select(AliasRow, ("key", "=", "buckeroo"), limit=1) == [rows[1]]
    assert Snapshot(store, "n", 2).select(AliasRow) == [rows[1]]


def test_several_commits_apply_as_one_and_keep_their_positions(store):
    before = apply(store, "n", [A, B])
    commits = [Changes([A], [A_DONE, C]), Changes(), Changes([C, A_DONE], [A])]

    assert store.apply("n", before, "hash4", *commits) == (4, "hash4", before.generation)
    seen = [
        Snapshot(store, "n", position).select(StatusRow, order=["episode"])
        for position in (1, 3, 4)
    ]
    assert seen == [[A, B], [A_DONE, B, C], [A, B]]
    assert list(store.versions("n", StatusRow, 1, 4)) == [
        Version(A, 1, 2),
        Version(A_DONE, 2, 4),
        Version(C, 2, 4),
        Version(A, 4, None),
    ]


def test_of_racing_projectors_one_wins_each_position(store, backend):
    def race(name):
        with closing(backend.open_graph()) as own:
            won = 0
            while won < 10:
                won += apply(own, "n", [StatusRow(f"{name}{won}", name)]) is not None

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(race, "xyz"))

    assert store.checkpoint("n").position == 30
    assert [version.since for version in store.versions("n", StatusRow, 0, 30)] == [*range(1, 31)]


def test_a_reader_elsewhere_gets_the_whole_of_a_new_generation(filled, backend):
    with closing(backend.open_graph()) as other:
        assert len(Snapshot(other, "n", 3).select(StatusRow)) == 2
        filled.replace("n", 3, "hash3", [Version(B, 1, None)])

        assert Snapshot(other, "n", 3).select(StatusRow) == [B]


def test_more_rows_than_a_page(store):
    rows = [StatusRow(f"{number * 7919 % 5003}", "f") for number in range(5003)]
    store.replace("n", 1, "hash1", (Version(row, 1, None) for row in rows))

    assert [version.row for version in store.versions("n", StatusRow, 0, 1)] == rows
    assert Snapshot(store, "n", 1).select(StatusRow, order=["episode"]) == sorted(rows)


def test_generated_queries_agree_with_a_plain_filter_in_a_store_and_in_a_batch(store):
    rng, believed, commits = random.Random(0), [], []
    for commit in range(8):
        closed = rng.sample(believed, len(believed) // 5)
        opened = [
            EpisodeRow(
                f"e{commit}-{n}", n, "", rng.randint(-3, 3), 0, None, role, session, None, "{}"
            )
            for n in range(20)
            for role, session in [(rng.choice(["user", "tool"]), rng.choice(["s", "t", None]))]
        ]
        believed = [row for row in believed if row not in closed] + opened
        commits.append(Changes(closed, opened))
    store.apply("n", Checkpoint(), "hash8", *commits)
    graphs = [Snapshot(store, "n", 8), Batch(Snapshot(store, "n", 4), commits[4:]).after]
    conditions = {
        ("session", "=", "s"): lambda row: row.session == "s",
        ("session", "in", ("s", "t")): lambda row: row.session is not None,
        ("at", ">", -1): lambda row: row.at > -1,
        ("at", "<", 2): lambda row: row.at < 2,
        ("at", "=", 0): lambda row: row.at == 0,
        ("role", "=", "tool"): lambda row: row.role == "tool",
    }
    for _ in range(80):
        where = rng.sample(list(conditions), rng.randint(0, 3))
        order = rng.choice([("at", "id"), ("at", "id"), ("arrival", "id")])
        options = {"descending": rng.random() < 0.5, "limit": rng.choice([None, 1, 4, 30])}
        met = [row for row in believed if all(conditions[each](row) for each in where)]
        met.sort(key=attrgetter(*order), reverse=options["descending"])
        for graph in graphs:
            found = graph.select(EpisodeRow, *where, order=order, **options)
            assert found == met[: options["limit"]], (where, order, options)
            assert graph.count(EpisodeRow, *where) == len(met)


def test_a_reader_never_sees_part_of_a_commit(store, backend):
    def rows(position):
        return [StatusRow(f"e{number}", f"f{position}") for number in range(100)]

    def write():
        for position in range(2, 15):
            apply(store, "n", rows(position), closed=rows(position - 1))

    apply(store, "n", rows(1))
    ids = [row.episode for row in rows(1)]
    with closing(backend.open_graph()) as reader, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not writing.done():
            position = reader.checkpoint("n").position
            for at in (position, max(position - 1, 1)):
                assert set(Snapshot(reader, "n", at).select(StatusRow, ("episode", "in", ids))) == {
                    *rows(at)
                }
        writing.result()
