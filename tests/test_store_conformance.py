"""What every graph store must do."""

from contextlib import closing

import pytest

from hitherto.graph.rows import AliasRow, StatusRow
from hitherto.graph.store import Changes, Checkpoint, Version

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
    seen = [filled.select("n", position, StatusRow, order=["episode"]) for position in range(4)]

    assert seen == [[], [A, B], [A_DONE, B, C], [A_DONE, C]]
    assert filled.select("other", 3, StatusRow) == []


def test_conditions_order_and_limit(filled):
    def episodes(*where, **options):
        rows = filled.select("n", 2, StatusRow, *where, **{"order": ["episode"], **options})
        return "".join(row.episode for row in rows)

    assert episodes(("fingerprint", "=", "f1")) == "ac"
    assert episodes(("attempts", ">", 0), ("attempts", "<=", 1)) == "a"
    assert episodes(("attempts", ">=", 1), ("episode", "<", "c")) == "ab"
    assert episodes(("episode", "in", ["c", "b", *map(str, range(3000))])) == "bc"
    assert episodes(("episode", "in", [])) == ""
    assert episodes(("error", "<", "z")) == "b"
    assert episodes(order=["fingerprint", "attempts"], descending=True, limit=2) == "ba"


def test_counts(filled):
    assert filled.count("n", 2, StatusRow, by="fingerprint") == {"f1": 2, "f2": 1}
    assert filled.count("n", 2, StatusRow, ("attempts", ">", 0)) == {None: 2}
    assert sum(filled.count("other", 2, StatusRow).values()) == 0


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
        assert other.select("n", 1, StatusRow) == [A]


def test_replace_swaps_one_namespace_and_fences_its_projectors(filled):
    apply(filled, "other", [B])
    before = filled.checkpoint("n")
    filled.replace("n", 3, "hash3", [Version(C, 1, 2), Version(B, 2, None)])

    assert [filled.select("n", position, StatusRow) for position in (1, 3)] == [[C], [B]]
    assert filled.apply("n", before, "hash4", Changes(opened=[A])) is None
    assert filled.select("other", 1, StatusRow) == [B]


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

    assert [store.select("n", 1, AliasRow, ("key", "=", text))[0] for text in texts] == rows
