"""What the audit trail tells an operator, and what a query may forget."""

import re
import shlex
from datetime import UTC, datetime

import pytest
from doors import run

from hitherto import InvalidInput, NotFound

MERGE = {"kind": "merge_entities", "name": "Dan", "into": "Dan Okafor"}


def say(memory, subject, attribute, value, at="2025-01-01", **options):
    claims = [{"subject": subject, "attribute": attribute, "value": value}]
    return memory.ingest(f"{subject}: {value}.", at=at, claims=claims, **options).facts[0].id


def two_dans(memory):
    return say(memory, "Dan Okafor", "home", "Leeds"), say(
        memory, "Dan", "home", "Vigo", "2025-02-01"
    )


def keyed(memory, name):
    return memory.with_key(memory.create_key(name, role="operate").secret)


@pytest.mark.parametrize("backend", ["embedded", "kafka-neo4j"], indirect=True)
def test_edits_and_runs_show_their_commit_and_its_key(backend, memory):
    leeds, _ = two_dans(memory)
    ops = keyed(memory, "ops")
    made = ops.edit([MERGE])
    alias = ops.add_alias("Danny", "Dan")
    pin = ops.pin(leeds, author="Ines")
    assert len(memory.revert(made.id, dry_run=True).diff.changed) == 1
    revert = memory.revert(made.id)

    assert [(e.author, e.api_key, e.position) for e in memory.edits().edits] == [
        ("ops", "ops", made.position),
        ("ops", "ops", alias.position),
        ("Ines", "ops", pin.position),
        ("operator", None, revert.position),
    ]
    assert memory.edits(kind="pin").edits == pin.edits
    assert memory.edits(dream=made.id).edits == revert.edits
    (listed,) = memory.dreams().dreams
    assert (listed.author, listed.api_key, listed.position) == ("ops", "ops", made.position)
    assert ops.edit([MERGE], dry_run=True).edits[0].position is None


def test_nobody_passes_for_a_dream_or_an_erasure(memory):
    leeds, _ = two_dans(memory)
    made = memory.edit([MERGE])
    for call in (
        lambda: memory.edit([MERGE], author="dream"),
        lambda: memory.revert(made.id, author=" Dream"),
        lambda: memory.approve(made.id, author="dream"),
        lambda: memory.decline(made.id, author="dream"),
        lambda: memory.reprocess(author="dream"),
        lambda: memory.pin(leeds, author="erasure"),
        lambda: memory.unpin(leeds, author="erasure"),
        lambda: memory.forget([leeds], author="erasure"),
    ):
        with pytest.raises(InvalidInput, match="kept for"):
            call()
    assert keyed(memory, "dream").pin(leeds).edits[0].author == "key:dream"


def test_why_and_trail_name_the_merges_that_made_one_fact_close_another(memory):
    leeds = say(memory, "Dan Okafor", "home", "Leeds")
    vigo = say(memory, "Danny", "city", "Vigo", "2025-02-01")
    apart = say(memory, "Dan", "desk", "by the door")
    memory.add_alias("D.O.", "Dan Okafor")
    alias = memory.add_alias("Danny", "Dan")
    made = memory.edit([MERGE, {"kind": "merge_attributes", "name": "city", "into": "home"}])

    for fact in (leeds, vigo):
        assert [edit.before for edit in memory.why(fact).edits] == [
            "Danny | Dan",
            "Dan | Dan Okafor",
            "city | home",
        ]
    assert [c.position for c in memory.trail(leeds).commits] == [
        1,
        2,
        alias.position,
        made.position,
    ]
    assert memory.why(apart).edits == []
    memory.revert(made.id)
    assert memory.why(leeds).edits == []


def test_a_preview_shows_the_edits_and_the_diff_that_the_revert_then_makes(memory):
    leeds, vigo = two_dans(memory)
    teas = [say(memory, "Ana", "drink", "tea"), say(memory, "Ana", "drink", "Teas", "2025-02-01")]
    claim = {"subject": "Dan", "attribute": "country", "value": "Spain"}
    derive = {"kind": "derive", "facts": [vigo], "claim": claim}
    made = memory.edit([MERGE, {"kind": "merge_facts", "facts": teas}, derive])

    preview = memory.revert(made.id, dry_run=True)
    done = memory.revert(made.id)

    assert (preview.edits, done.diff) == (made.edits, None)
    assert [fact.id for fact in preview.diff.added] == teas[1:]
    assert [fact.value for fact in preview.diff.removed] == ["Spain"]
    assert {change.after.id for change in preview.diff.changed} == {leeds, teas[0]}
    real, clocks = memory.diff(from_known_at=done.position - 1), {"as_of", "from_as_of"}
    assert preview.diff.model_dump(exclude=clocks) == real.model_dump(exclude=clocks)
    assert memory.revert(made.id, dry_run=True).diff.changed == []


def test_a_decision_names_its_edits_until_they_are_erased(memory):
    fact = say(memory, "Ana", "home", "Zennor", id="secret")
    made = memory.edit([{"kind": "rewrite", "facts": [fact], "text": "Ana is in Zennor."}, MERGE])
    revert = memory.revert(made.id)
    memory.revert(revert.id)

    found = memory.edits(entity="Ana").edits
    assert [(edit.kind, edit.entities[0]) for edit in found] == [
        ("rewrite", "Ana"),
        ("revert", "Ana"),
        ("revert", "Ana"),
    ]
    assert found[1].acts_on == revert.reverted
    assert f"rewrite {made.edits[0].id} (Ana's home is Zennor. -> Ana is in" in found[1].before

    memory.erase("secret")
    assert not re.search("Zennor|Ana", memory.edits().model_dump_json())
    assert "Dan | Dan Okafor" in memory.edits(kind="revert").edits[0].before


def test_a_revert_by_time_takes_aliases_and_says_what_it_leaves(memory):
    leeds, vigo = two_dans(memory)
    memory.add_alias("Bo", "Bob")
    moment = datetime.now(UTC)
    memory.add_alias("Dan", "Dan Okafor")
    memory.revert(memory.edit([{"kind": "rewrite", "facts": [leeds], "text": "Leeds."}]).id)
    memory.forget([vigo])

    done = memory.revert(since=moment)

    assert [each.alias for each in memory.aliases().aliases] == ["Bo"]
    assert [fact.id for fact in memory.facts().facts] == [leeds]
    assert done.notices == ["Edits since then that stay unless you give their ids: 1 forget."]


def test_printed_commands_can_be_pasted(open_memory, tmp_path):
    elsewhere = tmp_path / "another home"
    memory = open_memory(home=elsewhere, namespace="acme")
    leeds, vigo = two_dans(memory)
    made = memory.edit([MERGE])
    memory.edit([{"kind": "rewrite", "facts": [vigo], "text": "Dan is in Vigo."}])
    where = ("-n", "acme", "--home", str(elsewhere))

    def paste(purpose, printed):
        command = re.search(f"^{purpose}: hitherto (.*)$", printed, re.MULTILINE)[1]
        return hitherto(*shlex.split(command))

    assert "Dan | Dan Okafor" in hitherto("why", leeds, *where)
    assert "would wait" in hitherto("dream", "edit", write(tmp_path), "--dry-run", *where)
    preview = hitherto("dream", "revert", made.id, "--dry-run", *where)
    assert re.search(r"Dan \| Dan Okafor.*would change.*Leeds", preview, re.DOTALL)
    printed = hitherto("dream", "revert", made.id, *where)
    assert f"Position {made.position + 2}." in printed
    assert "Leeds" in paste("To see what changed", printed)
    paste("To revert those too", printed)
    paste("To undo", printed)
    assert [edit.status for edit in memory.edits().edits[:2]] == ["applied", "reverted"]


def hitherto(*words):
    return run(*words).stdout


def write(folder):
    path = folder / "edits.json"
    path.write_text('{"kind": "merge_entities", "name": "A", "into": "B", "confidence": 0.1}')
    return str(path)


class TestForgetting:
    @pytest.fixture(autouse=True)
    def told(self, memory):
        for text in (
            "I live in Leeds and I'm allergic to penicillin.",
            "I work at Tesco.",
            "My sister is called Amy.",
            "My landlord is Mr Okoro.",
        ):
            memory.ingest(text, speaker="Sam")
        say(memory, "Bo", "landlord", "Ms Lund")
        say(memory, "Bo", "manager", "Sam")
        memory.add_alias("Sammy", "Sam")

    def test_a_query_that_shares_only_a_name_takes_nothing(self, memory):
        before = memory.digest()
        for query in (
            *("Sam's salary", "the salary of Sam", "Amy's salary", "Sam's manager", "Sam", "Sammy"),
            *("Will's landlord", "Eve's landlord", "Sam's landlord's phone", "it"),
        ):
            result = memory.forget(query=query)
            assert (query, result.facts) == (query, [])
            assert result.notices[0].startswith("Nothing matched")
        assert memory.digest() == before

    def test_a_query_takes_what_it_asks_about(self, memory):
        for query, values in {
            "Sam's landlord": ["Mr Okoro"],
            "Sammy's landlord": ["Mr Okoro"],
            "where Sam works": ["Tesco"],
            "Sam's allergies": ["penicillin"],
            "landlord": ["Mr Okoro", "Ms Lund"],
        }.items():
            result = memory.forget(query=query, dry_run=True)
            assert (sorted(fact.value for fact in result.facts), result.notices) == (values, [])
        first = memory.forget(query="landlord", top_k=1)
        assert len(first.facts) == 1 and "More facts match" in first.notices[0]

    def test_the_first_person_is_the_one_user_who_speaks(self, memory):
        def taken():
            result = memory.forget(query="my landlord", dry_run=True)
            return [fact.value for fact in result.facts], " ".join(result.notices)

        memory.ingest("Hello.", speaker="Sammy")
        assert taken() == (["Mr Okoro"], "")
        memory.ingest("Hello.", speaker="Eve")
        assert taken()[0] == [] and "name whose it is" in taken()[1]

    def test_words_or_an_episode_in_place_of_a_fact_get_a_hint(self, memory):
        with pytest.raises(NotFound, match="give them as the `query`"):
            memory.forget("my salary")
        with pytest.raises(NotFound, match=r"episode's id.*`retract` undoes it\.$"):
            memory.forget(memory.ingest("Hello.", id="first").episode.id)
