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
        "<b>Zoë</b> O'Hara",
        "**Zoë** O'Hara",
        "From: =?utf-8?Q?Zo=C3=AB_O'Hara?=",
        ascii(f'"{NAME}"'),
        repr({"guests": f"Al\n{NAME}", "note": '"x"'}),
        "It's " + repr(f'"Guests"\t{NAME.lower()}'),
        json.dumps({"stdout": repr([f'"Guests"\n{NAME.lower()}'])}),
        repr(f"Guests:\r\n{NAME}".encode()),
        repr(f"\x1b[1m{NAME}\x1b[0m"),
        f"...cut short\\n{NAME}",
    ]
    ids = [memory.ingest(text, role="tool").episode.id for text in texts]
    memory.ingest(json.dumps("Chloë O'Hara \ud83d"), role="tool")
    wide = memory.ingest(json.dumps("𠮷田"), role="tool").episode.id

    assert memory.erase(entity=NAME).episodes == ids
    assert memory.erase(entity="𠮷田").episodes == [wide]


def test_a_passage_with_no_word_of_its_own_is_not_left_in_metadata(memory):
    memory.add_document("Bo owes Cy.", id="debts", metadata={"gist": ["Bo owes Cy."], "year": 1})
    (passage,) = memory.episodes().episodes
    memory.add_document("Cy owes Bo.", id="debts", title="Debts")

    memory.erase([passage.id])

    assert keys_of_events_holding(memory, "Bo owes Cy") == []
    assert memory.document("debts").document.metadata == {"year": 1}


def test_a_passage_that_a_title_repeats_is_refused(memory):
    memory.add_document("Bo owes Cy.", id="debts", title="Bo owes Cy")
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


def test_an_entity_takes_the_metadata_that_repeats_its_passage_and_what_repeats_that(memory):
    memory.add_document(f"Bo suffers from {MARKER}.", id="chart", metadata={"illness": MARKER})
    memory.add_document("The bed is free.", id="chart")
    memory.retract(memory.ingest("Hm.", claims=[]).episode.id, reason=f"It was not {MARKER}.")

    assert "stay, and lose the metadata" in memory.erase(entity="Bo", dry_run=True).notices[0]
    memory.erase(entity="Bo")

    assert keys_of_events_holding(memory, MARKER) == files_holding(memory.home, MARKER) == []
    assert memory.document("chart").text == "The bed is free."


def test_a_name_in_metadata_takes_only_that_entry(backend, memory):
    for city, metadata in [("Porto", {}), ("Oslo", {"by": [MARKER], "team": "hr"}), ("Rome", None)]:
        text = (
            f"# Home\n\nAna lives in {city}.\n\n\n# Pets\n\nAna owns a {city} cat.\n\n# Tea\n\nHot."
        )
        memory.add_document(text, id="notes", metadata=metadata)
    memory.update_document("notes", metadata={"team": "it", f"seen by {MARKER}": True})
    memory.add_document("Cy lives in Graz.", id="gone", metadata={"by": MARKER})
    memory.delete_document("gone")
    memory.rebuild(into_namespace="copy")

    def all_but_metadata(of):
        facts = [(f.id, f.valid_from, f.valid_to) for f in of.facts(all=True).facts]
        versions = of.document_versions("notes").versions
        rest = [each.model_dump(exclude={"metadata"}) for each in versions]
        return facts, rest, of.document("notes").text, len(of.episodes().episodes)

    before = all_but_metadata(memory)
    assert memory.erase(entity=MARKER).episodes == []

    for each in (memory, memory.in_namespace("copy")):
        assert all_but_metadata(each) == before
        assert each.document("notes").document.metadata == {"team": "it"}
        assert keys_of_events_holding(each, MARKER) == [] and each.verify().ok
    assert files_holding(memory.home, MARKER) == []
    assert memory.add_document(text, id="notes").outcome == "unchanged"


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
    ("passage", "metadata", "stays"),
    [
        ("Ana Silva leads the team.", {"team": "hr"}, True),
        ("Ana Silva of HR works in human resources.", {"a": "human resources", "b": "HR"}, True),
        ("Ana Silva sits in room 2.", {"version": 2}, True),
        ("Ana Silva joined on 2024-05-01, in June.", {"on": "2024-05-01", "due": "June"}, True),
        ("Ana Silva has the badge zx81k7.", {"badge": "ZX81K7"}, False),
        ("Ana Silva is on unpaid sick leave.", {"gist": "about unpaid sick leave"}, False),
    ],
)
def test_metadata_goes_only_for_a_real_repeat(memory, passage, metadata, stays):
    handbook(memory, passage, metadata=metadata)

    memory.erase(entity="Ana Silva")

    assert len(memory.episodes().episodes) == 2
    assert memory.document("handbook").document.metadata == (metadata if stays else {})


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
    for text in (f"Logs are in {path}", f'See "{path}".', json.dumps({"path": path}), repr([path])):
        memory.ingest(text, claims=[])
    named = memory.ingest("It said " + json.dumps({"to": "Dear\tEd"}), claims=[]).episode.id

    assert memory.erase(entity="Ed").episodes == [named]
