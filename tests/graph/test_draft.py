"""Rows that are not stored yet read as they will once they are."""

import random
from contextlib import closing

from hitherto.graph.draft import Batch
from hitherto.graph.rows import EpisodeRow
from hitherto.graph.snapshot import Snapshot
from hitherto.graph.sqlite_store import SqliteStore
from hitherto.graph.store import Changes, Checkpoint


def test_a_batch_agrees_with_a_store_after_each_commit_though_rows_go_and_come_back(tmp_path):
    rng = random.Random(0)
    rows = [
        EpisodeRow(f"e{n}", n, "", n % 7, 0, None, "user", f"s{n % 3}", None, "{}")
        for n in range(300)
    ]
    with closing(SqliteStore(tmp_path / "graph.db")) as store:
        reached = store.apply("n", Checkpoint(), "hash", Changes([], rows[:50]))
        batch, believed = Batch(Snapshot(store, "n", 1)), set(rows[:50])
        for _ in range(30):
            turning = rng.sample(rows, 40)
            changes = Changes(
                [row for row in turning if row in believed],
                [row for row in turning if row not in believed],
            )
            believed ^= set(turning)
            batch.add(changes)
            reached = store.apply("n", reached, "hash", changes)
            stored = Snapshot(store, "n", reached.position)
            for where in ([], [("session", "=", "s1")], [("id", "in", {r.id for r in turning})]):
                options = {"order": ("at", "id"), "limit": rng.choice([None, 5])}
                found = batch.after.select(EpisodeRow, *where, **options)
                assert found == stored.select(EpisodeRow, *where, **options)

        opened, closed = batch.versions()
        versions = list(store.versions("n", EpisodeRow, 1, reached.position))
        assert opened[EpisodeRow] == [each for each in versions if each.since > 1]
        assert closed[EpisodeRow] == {row: until for row, since, until in versions if since == 1}
