"""Erasures that are cut short, or that other work overlaps."""

from unittest.mock import patch

import pytest
from crm import CRM, customer, write
from markers import (
    MARKER,
    all_that_shows,
    entries,
    files_holding,
    keys_of_events_holding,
    plant,
    says,
    values,
)
from scripted_claude import change, claim, claims, records

from hitherto import Damaged
from hitherto.memory.erasure import scrubber
from hitherto.memory.erasure.erase import ErasureJob
from hitherto.memory.extraction.attempts import EpisodeReader
from hitherto.projector import projection, replay


class TestInterruptions:
    def test_a_model_that_saw_a_record_does_not_bring_it_back(self, claude, open_memory):
        memory, other = open_memory(), open_memory(extractor="local")
        memory.set_schema(CRM)
        write(memory, customer(f"Acme {MARKER}"), episode="secret")

        def erase_then_answer(request):
            name = request.data["records"][0]["values"]["name"]
            with patch.object(scrubber, "_extract_again", return_value=[]):
                other.erase("secret")
            types = ("Customer", "Employee", "account")
            return records(types, Customer=[change("Acme", "new-1", name=name)])

        claude.queue(erase_then_answer)
        assert memory.ingest("Acme rang.").episode.status == "pending"
        assert keys_of_events_holding(memory, MARKER) == []

    def test_what_either_model_copied_from_a_record_goes_with_its_source(self, llm, home, memory):
        memory.set_schema(CRM)
        write(memory, customer(f"Acme {MARKER}"), episode="secret")
        llm.queue(claims(claim("Acme rang", "Acme", "call", "rang", text=f"Acme {MARKER} rang.")))
        assert MARKER in memory.ingest("Acme rang.", id="kept").facts[0].text
        llm.otherwise = claims()

        assert memory.erase("secret").extracted_again == ["kept"]
        assert files_holding(home, MARKER) == []

    def test_start_up_finishes_an_erasure_that_was_cut_short(self, home, open_memory, monkeypatch):
        memory = open_memory()
        ids = plant(memory)
        secrets = keys_of_events_holding(memory, MARKER)
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(scrubber, "_destroy_keys", _interrupt)
            memory.erase(ids)
        assert MARKER.lower() not in all_that_shows(memory)
        assert files_holding(home, *secrets)
        open_memory().close()
        assert files_holding(home, MARKER, *secrets) == []

    def test_a_key_that_no_erasure_explains_is_damage(self, home, memory):
        says(memory, "Ana", "home", "Porto", "2025-01-01", id="kept")
        says(memory, "Ana", "home", MARKER, "2025-02-01", id="secret")
        memory.erase("secret")
        memory._engine.journal.log.destroy("default", [entries(memory)[0].keys[0].id])
        with pytest.raises(Damaged, match="position 1: the key of event episode:kept is missing"):
            memory.rebuild()

    def test_an_extraction_that_ends_after_it_is_dropped(self, home, open_memory, monkeypatch):
        memory, other, read = open_memory(), open_memory(), EpisodeReader._read

        def read_then_erase(*arguments):
            monkeypatch.setattr(EpisodeReader, "_read", read)
            found = read(*arguments)
            other.erase("secret")
            return found

        monkeypatch.setattr(EpisodeReader, "_read", read_then_erase)
        said = {"secret": MARKER, "kept": "Oslo"}
        saved = memory.ingest_batch([{"id": i, "text": f"I like {v}."} for i, v in said.items()])
        assert [(each.id, each.status) for each in saved.episodes] == [("kept", "done")]
        assert keys_of_events_holding(memory, MARKER) == files_holding(home, MARKER) == []

    def test_a_rebuild_that_began_before_it_brings_nothing_back(
        self, home, open_memory, monkeypatch
    ):
        memory, other = open_memory(), open_memory()
        ids, graph = plant(memory), memory._engine.graph
        swap = graph.replace

        def erase_then_swap(*arguments):
            monkeypatch.setattr(graph, "replace", swap)
            other.erase(ids)
            swap(*arguments)

        monkeypatch.setattr(graph, "replace", erase_then_swap)
        memory.rebuild()
        assert files_holding(home, MARKER) == []

    def test_what_a_killed_rebuild_left_behind_goes(self, home, memory):
        says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
        scratch = home / f"{replay._scratch_name(memory._engine.journal, 'default')}abc"
        scratch.mkdir()
        (scratch / "graph.db").write_text(MARKER)
        memory.erase("secret")
        assert not scratch.exists()

    def test_a_mention_that_arrives_while_it_plans_goes_too(self, open_memory, monkeypatch):
        memory, other, planned = open_memory(), open_memory(), ErasureJob._plan
        says(memory, MARKER, "home", "Porto", "2025-01-01", id="first")

        def plan_then_write(*arguments):
            monkeypatch.setattr(ErasureJob, "_plan", planned)
            plan = planned(*arguments)
            says(other, MARKER, "home", "Oslo", "2025-02-01", id="second")
            return plan

        monkeypatch.setattr(ErasureJob, "_plan", plan_then_write)
        assert memory.erase(entity=MARKER).episodes == ["first", "second"]


def _interrupt(*arguments):
    raise KeyboardInterrupt


def choke_on_poison(monkeypatch):
    project = projection.project

    def choking(before, events):
        return 1 / 0 if "Poison" in repr(events) else project(before, events)

    monkeypatch.setattr(projection, "project", choking)


def test_a_namespace_that_is_stopped_at_a_commit_can_be_erased(backend, memory, monkeypatch):
    choke_on_poison(monkeypatch)
    says(memory, "Ana", "home", MARKER, "2025-01-01", id="sound")
    with pytest.raises(Damaged, match="stopped at position 2"):
        says(memory, "Ana", "pet", "Poison", "2025-02-01", id="bad")

    receipt = memory.erase(everything=True)

    assert (receipt.position, receipt.episodes, receipt.facts) == (3, ["sound", "bad"], 1)
    assert "counted at position 1" in receipt.notices[0]
    assert keys_of_events_holding(memory, MARKER) == []
    says(memory, "Bo", "home", "Oslo", "2025-03-01")
    assert (values(memory), memory.verify().ok) == (["Oslo"], True)


def test_so_can_one_that_an_earlier_erasure_could_not_rebuild(memory, monkeypatch):
    says(memory, "Ana", "pet", "Poison", "2025-01-01")
    says(memory, "Ana", "home", MARKER, "2025-02-01", id="secret")
    choke_on_poison(monkeypatch)
    with pytest.raises(Damaged, match="stopped at position 1"):
        memory.erase("secret")

    assert memory.erase(everything=True).facts == 1
    assert (values(memory), memory.verify().ok) == ([], True)
