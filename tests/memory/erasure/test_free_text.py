"""What an erasure takes beside episodes: labels, escaped names, reasons and authors."""

import json
from html import escape
from urllib.parse import quote

import pytest
from markers import MARKER, files_holding, keys_of_events_holding, says, values

from hitherto import Conflict

NAME = "Zoë O'Hara"


def test_a_name_is_found_behind_escapes_however_they_nest(memory):
    texts = [
        json.dumps({"guest": NAME}),
        json.dumps("Guests:\tZoe\nO'Hara"),
        json.dumps({"body": json.dumps({"guest": f"Dear\n{NAME}"})}),
        json.dumps(escape(NAME)),
        quote(json.dumps(NAME)),
        ascii(f'"{NAME}"'),
    ]
    ids = [memory.ingest(text, role="tool").episode.id for text in texts]
    memory.ingest(json.dumps("Chloë O'Hara \ud83d"), role="tool")
    wide = memory.ingest(json.dumps("𠮷田"), role="tool").episode.id

    assert memory.erase(entity=NAME).episodes == ids
    assert memory.erase(entity="𠮷田").episodes == [wide]


@pytest.mark.parametrize(
    "labels", [{"metadata": {"gist": ["Bo owes Cy."]}}, {"title": "Bo owes Cy"}]
)
def test_a_passage_with_no_word_of_its_own_is_not_left_in_labels(memory, labels):
    memory.add_document("Bo owes Cy.", id="debts", **labels)
    (passage,) = memory.episodes().episodes
    memory.add_document("Cy owes Bo.", id="debts", title="Debts")

    with pytest.raises(Conflict, match="Erase the whole document"):
        memory.erase([passage.id])


def test_labels_that_repeat_only_what_stays_are_no_obstacle(memory):
    memory.add_document(f"The rent goes to {MARKER}.", id="rent", metadata={"on": "the rent"})
    (passage,) = memory.episodes().episodes
    memory.add_document("The rent is paid.", id="rent", metadata={"on": "the rent"})

    memory.erase([passage.id])

    assert memory.document("rent").document.metadata == {"on": "the rent"}


def test_an_entity_takes_a_document_whose_metadata_repeats_its_passage(memory):
    memory.add_document(f"Bo suffers from {MARKER}.", id="chart", metadata={"illness": MARKER})
    memory.add_document("The bed is free.", id="chart")

    assert "go whole" in memory.erase(entity="Bo", dry_run=True).notices[0]
    memory.erase(entity="Bo")

    assert keys_of_events_holding(memory, MARKER) == files_holding(memory.home, MARKER) == []


def test_the_reasons_of_decisions_go_with_what_they_decided_on(memory):
    gone = says(memory, "Ana", "illness", "gout", "2025-01-01", "secret").facts[0]
    kept = says(memory, "Bo", "home", "Oslo", "2025-01-01").facts[0]
    forgets = [edit.id for edit in memory.forget([gone.id, kept.id]).edits]
    revert = memory.revert(edits=forgets).id
    for _ in range(2):
        revert = memory.revert(edits=[revert], reason=f"Dr {MARKER} is sure.").id

    memory.erase("secret")

    assert keys_of_events_holding(memory, MARKER) == []
    assert values(memory) == ["Oslo"]


@pytest.mark.parametrize("labels", [{"reason": f"Not since {MARKER}."}, {"author": MARKER}])
def test_an_edit_outlasts_its_reason_and_its_author(memory, labels):
    says(memory, "Ana", "home", MARKER, "2025-01-01")
    fact = says(memory, "Bo", "likes", "tea", "2025-01-01").facts[0]
    reason, author = labels.get("reason", "Style."), labels.get("author")

    def reword(text, **more):
        return {"kind": "rewrite", "facts": [fact.id], "text": text, **more}

    memory.edit([reword("Bo is fond of tea.", reason=reason)], author=author)
    memory.edit([reword("Bo loves tea.")])
    memory.edit([reword("Bo adores tea.", reason=reason, confidence=0.1)], author=author)
    memory.pin(fact.id, author=author)

    memory.erase(entity=MARKER)

    assert keys_of_events_holding(memory, MARKER) == []
    assert [(f.text, f.pinned) for f in memory.facts().facts] == [("Bo loves tea.", True)]
    assert [edit.after for edit in memory.edits(status="proposed").edits] == ["Bo adores tea."]


def handbook(memory, passage, **labels):
    text = f"# Leave\n\nStaff get leave.\n\n# Contacts\n\n{passage}\n\n# Parking\n\nIt is free."
    memory.add_document(text, id="handbook", **labels)


@pytest.mark.parametrize(
    ("passage", "metadata", "left"),
    [
        ("Ana Silva leads the team.", {"team": "hr"}, 2),
        ("Ana Silva of HR works in human resources.", {"a": "human resources", "b": "HR"}, 2),
        ("Ana Silva sits in room 2.", {"version": 2}, 2),
        ("Ana Silva joined on 2024-05-01, in June.", {"on": "2024-05-01", "due": "June"}, 2),
        ("Ana Silva has the badge zx81k7.", {"badge": "ZX81K7"}, 0),
        ("Ana Silva is on unpaid sick leave.", {"gist": "about unpaid sick leave"}, 0),
    ],
)
def test_a_document_goes_whole_only_for_a_real_repeat(memory, passage, metadata, left):
    handbook(memory, passage, metadata=metadata)

    memory.erase(entity="Ana Silva")

    assert len(memory.episodes().episodes) == left


@pytest.mark.parametrize(
    ("erased", "stays"),
    [("My sister lives in Rome.", True), ("A person rang.", True), ("Bo lives in Oslo.", False)],
)
def test_one_ordinary_word_takes_no_wording_and_no_reason(memory, erased, stays):
    claim = {"subject": "Bo", "attribute": "city", "value": "Oslo"}
    (fact,) = memory.ingest("Bo: Oslo", claims=[claim]).facts
    text = "Bo lives in Oslo, Norway."
    memory.edit([{"kind": "rewrite", "facts": [fact.id], "text": text, "reason": "same person"}])
    memory.ingest(erased, id="other", claims=[])

    memory.erase("other")

    assert [(e.after, e.reason) for e in memory.edits().edits] == [(text, "same person")] * stays


def test_a_windows_path_holds_no_escapes(memory):
    path = r"C:\temp\ted"
    for text in (f"Logs are in {path}", f'See "{path}".', json.dumps({"path": path})):
        memory.ingest(text, claims=[])
    named = memory.ingest("It said " + json.dumps({"to": "Dear\tEd"}), claims=[]).episode.id

    assert memory.erase(entity="Ed").episodes == [named]
