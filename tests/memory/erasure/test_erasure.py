"""What an erasure takes, and what it leaves."""

import json

import pytest
from crm import CRM, account, customer, employee, managers, write
from markers import (
    MARKER,
    all_that_shows,
    files_holding,
    keys_of_events_holding,
    plant,
    says,
    values,
)
from scripted_claude import claim, claims, refusal

from hitherto import Conflict, InvalidInput, NotFound
from hitherto.events import journal
from hitherto.memory.erasure import scrubber
from hitherto.memory.erasure.targets import target_of


def test_every_past_view_reads_as_if_it_had_never_been_said(memory):
    never = memory.in_namespace("never")
    digests = []
    for number, place in enumerate(["Porto", MARKER, "Porto", "Oslo"], 1):
        says(memory, "Ana", "home", place, f"2025-0{number}-01", id=f"e{number}")
        if place != MARKER:
            says(never, "Ana", "home", place, f"2025-0{number}-01", id=f"e{number}")
        digests.append(never.digest().digest)
    memory.erase("e2")
    assert [memory.digest(known_at=position).digest for position in (1, 2, 3, 4)] == digests


def test_a_preview_changes_nothing_and_tells_what_the_receipt_does(memory):
    ids = plant(memory)
    before = memory.digest()
    preview = memory.erase(entity=MARKER.upper(), dry_run=True)
    assert memory.digest() == before
    assert [excerpt.id for excerpt in preview.excerpts] == preview.episodes == ids
    assert (preview.facts, preview.records) == (4, 1)
    receipt = memory.erase(entity=MARKER)
    same = {"episodes", "facts", "records", "edits", "events"}
    assert receipt.model_dump(include=same) == preview.model_dump(include=same)
    assert (receipt.position, receipt.excerpts, receipt.names) == (before.position + 1, [], [])


def test_an_entity_goes_under_all_its_names_wherever_it_is_mentioned(memory):
    hers = {"subject": "Nani", "attribute": "sport", "value": "rowing"}
    given = {
        "spoke": {"text": "Hello.", "speaker": "Ana Silva"},
        "lower": {"text": "i met ana   silva's cat"},
        "alias": {"text": "Nani called."},
        "unspaced": {"text": "我见了Nani和他"},
        "metadata": {"text": "Hi.", "metadata": {"to": [{"user": "ana_silva"}]}},
        "pronoun": {"text": "She rows.", "claims": [hers]},
        "retracted": {"text": "Ana Silva is away."},
        "longer word": {"text": "Nanimo and Diana Silvas came."},
        "reason": {"text": "I live in Oslo.", "speaker": "Bo"},
    }  # fmt: skip
    memory.ingest_batch([{"id": id, **fields} for id, fields in given.items()])
    memory.add_alias("Nani", "Ana Silva")
    memory.retract("retracted")
    memory.retract("reason", reason="Nani said it, not Bo.")
    assert memory.erase(entity="nani").episodes == list(given)[:-2]
    assert "nani " not in all_that_shows(memory)
    assert memory.aliases().aliases == []
    assert "Oslo" not in values(memory), "the retraction outlasts its reason"
    assert memory.verify().ok


def test_a_document_goes_with_all_its_episodes(memory):
    for document, place in (("notes.md", "Faro"), ("other.md", "Oslo"), ("notes.md", "Riga")):
        memory.add_document(f"Ana likes {place}.", id=document)
    assert len(memory.erase(document="notes.md").episodes) == 2
    assert values(memory) == ["Oslo"]


def test_one_record_of_a_bulk_load_goes_with_its_history_and_links(home, memory):
    memory.set_schema(CRM)
    people = [customer(MARKER), customer("Kept"), employee("Bo")]
    first = write(memory, *people, account(MARKER, "Bo"), account("Kept", "Bo")).accepted[0]
    write(memory, {"type": "Customer", "id": first.id, "values": {"plan": "pro"}}, episode="later")
    receipt = memory.erase(entity=MARKER)
    assert (receipt.records, receipt.episodes) == (2, ["later"])
    assert managers(memory) == managers(memory, known_at=2) == [["Kept", "Bo"]]
    assert files_holding(home, MARKER, first.id) == []
    assert memory.verify().ok


@pytest.mark.parametrize(("named_by", "left"), [("id", []), ("key", [[MARKER, "pro"]])])
def test_a_later_write_keeps_a_key_only_if_its_writer_gave_it(memory, named_by, left):
    memory.set_schema(CRM)
    (made,) = write(memory, customer(MARKER, plan="free"), episode="first").accepted
    by_id = {"type": "Customer", "id": made.id, "values": {"plan": "pro"}}
    write(memory, by_id if named_by == "id" else customer(MARKER, plan="pro"))
    memory.erase("first")
    assert memory.sql("SELECT name, plan FROM Customer").rows == left
    assert bool(keys_of_events_holding(memory, MARKER)) == bool(left)


def test_what_stays_keeps_its_forgets_pins_and_reverts(memory):
    for id in ("gone", "kept"):
        tea = says(memory, "Ana", "likes", "tea", "2025-01-01", f"{id} 1", "add").facts[0]
        jam = says(memory, "Ana", "likes", "jam", "2025-01-01", f"{id} 2", "add").facts[0]
    memory.forget([tea.id])
    memory.pin(jam.id)
    memory.erase(["gone 1", "gone 2"])
    assert [(fact.value, fact.pinned) for fact in memory.facts().facts] == [("jam", True)]

    memory.add_alias("Annie", "Ana")
    memory.revert(edits=[memory.edits(kind="merge_entities").edits[0].id], reason=f"{MARKER} said")
    memory.erase(entity=MARKER)
    assert memory.aliases().aliases == []
    assert MARKER.lower() not in all_that_shows(memory)
    assert memory.verify().ok


def test_an_edit_that_quotes_an_erased_wording_goes_too(memory):
    one = says(memory, "Ana", "likes", "tea", "2025-01-01", "kept", "add").facts[0]
    two = says(memory, "Ana", "likes", f"{MARKER} tea", "2025-02-01", "secret", "add").facts[0]
    memory.edit([{"kind": "merge_facts", "facts": [one.id, two.id], "text": f"Tea, {MARKER}."}])
    memory.edit([{"kind": "rewrite", "facts": [one.id], "text": "Ana likes tea."}])
    assert memory.erase("secret").edits == 2
    assert MARKER.lower() not in all_that_shows(memory)


class TestBorrowedWords:
    def tell(self, claude, memory):
        claude.queue(claims(), claims(claim("She rows", MARKER, "sport", "rowing", mode="add")))
        memory.ingest(f"My sister is {MARKER}.", at="2025-01-01", session="s", id="secret")
        return memory.ingest("She rows.", at="2025-01-02", session="s", id="kept").facts[0]

    def test_the_episode_is_extracted_again_without_them(self, claude, home, memory):
        self.tell(claude, memory)
        claude.queue(claims(claim("She rows", "someone", "sport", "rowing", mode="add")))
        assert memory.erase("secret").extracted_again == ["kept"]
        assert [fact.subject for fact in memory.facts().facts] == ["someone"]
        assert MARKER not in json.dumps(claude.requests[-1].body)
        assert files_holding(home, MARKER) == []
        assert memory.verify().ok

    @pytest.mark.parametrize("fails_at_first", [False, True])
    def test_a_forgotten_fact_stays_forgotten(self, claude, memory, fails_at_first):
        memory.forget([self.tell(claude, memory).id])
        again = claims(claim("She rows", "someone", "sport", "rowing", mode="add"))
        claude.queue(*[refusal()] * fails_at_first, again)
        notices = " ".join(memory.erase("secret").notices)
        assert ("hitherto retry -n default" in notices) == fails_at_first
        if fails_at_first:
            memory.retry()
        assert memory.episode("kept").episode.status == "done"
        assert values(memory) == []


def test_an_erased_id_is_not_used_again_and_erasing_twice_is_safe(memory):
    says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
    position = memory.erase("secret").position
    with pytest.raises(Conflict, match="was erased"):
        says(memory, "Ana", "home", MARKER, "2025-01-01", id="secret")
    for ask in (memory.retract, memory.episode):
        with pytest.raises(NotFound):
            ask("secret")
    again = memory.erase("secret")
    assert (again.position, again.events) == (position, 0)


def test_an_erased_namespace_starts_afresh(memory):
    plant(memory)
    memory.configure(steering=MARKER)
    memory.erase(everything=True)
    assert (memory.schema().version, memory.options().steering) == (0, "")
    memory.ingest("I live in Oslo.", speaker="Bo", id="new")
    assert values(memory) == ["Oslo"]
    memory.erase("new")
    assert [each.scope for each in memory.erasures().erasures] == ["episodes", "namespace"]
    assert memory.verify().ok


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, InvalidInput, "Say what to erase"),
        ({"entity": "Ana", "everything": True}, InvalidInput, "Say what to erase"),
        ({"episodes": []}, InvalidInput, "empty"),
        ({"entity": " "}, InvalidInput, "entity"),
        ({"everything": "no"}, InvalidInput, "Say what to erase"),
        ({"episodes": ["kept", "typo"]}, NotFound, "typo"),
    ],
)
def test_a_faulty_request_erases_nothing(memory, arguments, error, message):
    says(memory, "Ana", "home", "Porto", "2025-01-01", id="kept")
    with pytest.raises(error, match=message):
        memory.erase(**arguments)
    assert values(memory) == ["Porto"]


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        ("José García", "Jose Garcia called.", True),
        ("Jose Garcia", "Write to JOSÉ.GARCÍA@example.org", True),
        ("Anne-Marie", "Anne Marie called.", True),
        ("Ana Silva", "\uff21na Sil\u00adva called.", True),
        ("김민수", "김민수는 서울에 산다.", True),
        ("राम", "यह राम।", True),
        ("राम", "रामायण", False),
        ("Ana Silva", "I met Ana. Silva left.", False),
        ("-5", "It is 5.", False),
        ("\u200b", "Anything.", False),
    ],
)
def test_a_name_is_found_as_people_spell_it(name, text, is_named):
    assert target_of(None, None, name, False).is_named_in(text) == is_named


def test_a_write_by_id_stays_if_it_gave_the_key_too(memory):
    memory.set_schema(CRM)
    (made,) = write(memory, customer("Acme"), episode="first").accepted
    write(memory, customer("Acme", seats=2) | {"id": made.id})
    memory.erase("first")
    assert memory.sql("SELECT name, seats FROM Customer").rows == [["Acme", 2]]


def test_renaming_a_key_field_makes_an_erasure_take_no_more(memory):
    memory.set_schema(CRM)
    (made,) = write(memory, customer("Acme"), episode="first").accepted
    write(memory, customer("Acme", seats=2))
    renamed = CRM.replace(" name: {", " firm: {", 1).replace("key: [name]", "key: [firm]", 1)
    memory.set_schema(renamed, rename={"Customer.name": "firm"})
    write(memory, {"type": "Customer", "id": made.id, "values": {"seats": 3}})
    memory.erase("first")
    assert memory.sql("SELECT firm, seats FROM Customer").rows == [["Acme", 3]]


def test_a_name_that_a_dream_merged_leaves_the_edits_of_what_stays(memory):
    says(memory, f"Bo {MARKER}", "home", "Oslo", "2025-01-01", id="secret")
    says(memory, "Bo", "likes", "tea", "2025-01-02", id="kept")
    (merge,) = memory.approve(memory.dream().id).edits
    assert (merge.kind, merge.after) == ("merge_entities", f"Bo {MARKER}")
    memory.pin(next(fact.id for fact in memory.facts().facts if fact.value == "tea"))
    memory.erase("secret")
    assert keys_of_events_holding(memory, MARKER) == []
    assert [fact.pinned for fact in memory.facts().facts] == [True]


def test_notices_say_what_was_not_found_and_what_stays(memory):
    says(memory, "Ana", "home", "Porto", "2025-01-01", id=MARKER)
    assert "default has no document" in memory.erase(document="typo.md").notices[0]
    assert "An episode's id" in memory.erase(entity=MARKER).notices[-1]


def test_keys_are_destroyed_without_opening_the_log(memory, monkeypatch):
    for number in range(5):
        memory.ingest("Hm.", id=f"e{number}", claims=[])
    memory.erase(["e0"])
    opened, unseal = [], journal.unseal
    monkeypatch.setattr(journal, "unseal", lambda e, key: opened.append(e.type) or unseal(e, key))

    scrubber._destroy_keys(memory._engine.namespace("default"))

    assert set(opened) == {"erased"}
    assert memory.verify().ok
