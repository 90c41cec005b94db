"""Erasure, and the copies and exports of a namespace."""

import pytest
from markers import (
    MARKER,
    files_holding,
    plant,
    says,
    values,
)

from hitherto.memory.erasure.erase import ErasureJob
from hitherto.memory.operations import copies


class TestCopies:
    def test_it_reaches_read_only_copies_and_their_copies(self, home, memory):
        ids = plant(memory)
        memory.rebuild(into_namespace="copy", known_at=4)
        memory.in_namespace("copy").rebuild(into_namespace="second")
        assert sorted(memory.erase(ids).copies) == ["copy", "second"]
        assert files_holding(home, MARKER) == []
        assert memory.in_namespace("second").verify().ok
        memory.in_namespace("copy").rebuild(into_namespace="third")
        assert values(memory.in_namespace("third")) == ["Porto"]

    @pytest.mark.parametrize("known_at", [4, None])
    def test_a_later_export_lacks_it_and_still_imports(self, memory, tmp_path, known_at):
        memory.erase(plant(memory))
        exported = memory.export(tmp_path / "out.jsonl", known_at=known_at)
        assert files_holding(tmp_path, MARKER) == []
        imported = memory.in_namespace("imported")
        assert imported.import_(tmp_path / "out.jsonl").digest == exported.digest
        assert imported.verify().ok
        imported.erase("before")
        assert imported.verify().ok

    def test_an_import_carries_the_erasure_and_an_old_one_does_not_undo_it(
        self, memory, open_memory, tmp_path
    ):
        ids, mirror = plant(memory), open_memory(home=tmp_path / "mirror")
        memory.export(tmp_path / "old.jsonl")
        mirror.import_(tmp_path / "old.jsonl")
        memory.erase(ids)
        memory.export(tmp_path / "new.jsonl")
        for name in ("new.jsonl", "old.jsonl"):
            mirror.import_(tmp_path / name)
            assert files_holding(mirror.home, MARKER) == []

    @pytest.mark.parametrize("what", [{"episodes": "secret"}, {"everything": True}])
    def test_a_copy_that_is_half_made_loses_it_too(self, home, memory, monkeypatch, what):
        says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
        copy_upto = copies._copy_upto

        def copy_then_erase(*arguments):
            copy_upto(*arguments)
            memory.erase(**what)

        monkeypatch.setattr(copies, "_copy_upto", copy_then_erase)
        memory.rebuild(into_namespace="copy")
        assert values(memory.in_namespace("copy")) == files_holding(home, MARKER) == []
        assert memory.in_namespace("copy").verify().ok

    def test_a_copy_that_is_made_while_it_plans_loses_it_too(self, home, memory, monkeypatch):
        says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
        planned = ErasureJob._plan

        def plan_then_copy(*arguments):
            monkeypatch.setattr(ErasureJob, "_plan", planned)
            plan = planned(*arguments)
            memory.rebuild(into_namespace="copy")
            return plan

        monkeypatch.setattr(ErasureJob, "_plan", plan_then_copy)
        assert memory.erase("secret").copies == ["copy"]
        assert files_holding(home, MARKER) == []

    def test_a_key_learns_no_name_of_a_copy_beyond_its_scope(self, memory):
        says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
        memory.rebuild(into_namespace="elsewhere")
        receipt = memory.with_key(memory.create_key("own", role="admin").secret).erase("secret")
        assert "elsewhere" not in receipt.model_dump_json()
        assert "beyond this key's scope: 1" in receipt.notices[-1]
        assert values(memory.in_namespace("elsewhere")) == []
