"""Edits, their audit trail, review and revert."""

from datetime import UTC, datetime

import pytest
from replays import state, state_without_undone_edits

from hitherto import InvalidInput, NotFound

pytestmark = pytest.mark.usefixtures("backend")
on_both = pytest.mark.parametrize("backend", ["embedded", "kafka-neo4j"], indirect=True)
embedded = pytest.mark.parametrize("backend", ["embedded"], indirect=True)


def note(subject, attribute, value, at="2025-01-01", mode="add", **claim):
    claims = [{"subject": subject, "attribute": attribute, "value": value, "mode": mode, **claim}]
    return {"text": f"{subject}: {value}.", "at": at, "claims": claims}


@pytest.fixture
def say(memory):
    def say(*arguments, **options):
        facts = memory.ingest(**note(*arguments, **options)).facts
        return facts[0].id if facts else None

    return say


def current(memory, **clocks):
    return sorted(fact.text for fact in memory.facts(limit=1000, **clocks).facts)


@on_both
def test_the_drill(memory):
    memory.ingest_batch(
        note(f"{team} {number}", "likes", f"dish {number}")
        for number in range(160)
        for team in ("North", "South")
    )
    ids = {fact.subject: fact.id for fact in memory.facts(limit=1000).facts}
    pairs = [[ids[f"North {number}"], ids[f"South {number}"]] for number in range(160)]
    good = memory.edit([{"kind": "merge_facts", "facts": pair} for pair in pairs[148:]])
    before_the_harm = datetime.now(UTC)
    bad = memory.edit(
        [{"kind": "merge_facts", "facts": pair} for pair in pairs[:148]], author="job"
    )
    assert memory.stats().current_facts == 160

    memory.ingest_batch(
        [
            note("South 1", "likes", "dish 1", at="2025-02-01"),
            note("South 2", "likes", "dish 2", at="2025-02-01", mode="end"),
            note("North 3", "likes", "dish 3", at="2025-02-01", polarity="negative"),
            note("South 4", "likes", "dish 4", at="2024-06-01"),
            note("Newcomer", "home", "Oslo", mode="set"),
        ]
    )
    memory.retract(memory.why(ids["North 5"]).sources[0].episode.id)
    while_it_stood = memory.digest()

    listed = memory.edits(since=before_the_harm, kind="merge_facts").edits
    assert listed == memory.edits(dream=bad.id).edits == memory.edits(author="job").edits
    assert [edit.id for edit in listed] == [edit.id for edit in bad.edits]
    assert [original.id for original in listed[0].originals] == pairs[0]
    assert len(memory.revert(bad.id, dry_run=True).reverted) == len(listed) == 148
    assert memory.digest() == while_it_stood

    memory.revert(bad.id, reason="Merged across teams")

    assert state(memory) == state_without_undone_edits(memory)
    facts = current(memory)
    assert "North 2 likes dish 2." in facts and "South 2 likes dish 2." not in facts
    assert "South 3 likes dish 3." in facts and "North 3 likes dish 3." not in facts
    assert len(facts) == 12 + 2 * 148 - 2 + 1
    assert memory.dreams().dreams[1].statuses == {"applied": 12}
    assert memory.dreams().dreams[1].id == good.id
    assert memory.digest(known_at=while_it_stood.position) == while_it_stood
    assert memory.verify().problems == []


@embedded
class TestEachKind:
    def test_merged_facts_are_one_with_both_sources_and_end_by_either_name(self, memory, say):
        facts = [say("Ada", "likes", "hiking"), say("Ada", "hobby", "hikes", at="2025-02-01")]
        memory.edit([{"kind": "merge_facts", "facts": facts, "text": "Ada likes to hike."}])

        (merged,) = memory.facts().facts
        assert (merged.text, merged.inferred, len(merged.sources)) == (
            "Ada likes to hike.",
            True,
            2,
        )
        assert memory.why(facts[1]).fact == merged
        say("Ada", "hobby", "hikes", at="2025-03-01", mode="end")
        assert current(memory) == []

    def test_a_merge_falls_with_a_retracted_input(self, memory, say):
        facts = [say("Ada", "likes", "hiking"), say("Ada", "likes", "hikes", at="2025-02-01")]
        memory.edit([{"kind": "merge_facts", "facts": facts, "text": "Ada likes to hike."}])

        memory.retract(memory.facts().facts[0].sources[0])
        assert current(memory) == ["Ada likes hikes."]

    def test_two_spellings_of_a_set_value_become_one_window(self, memory, say):
        first = say("Ada", "home", "NYC", mode="set")
        second = say("Ada", "home", "New York", at="2025-02-01", mode="set")
        memory.edit([{"kind": "merge_facts", "facts": [first, second]}])

        assert [(f.id, f.valid_to) for f in memory.facts(all=True).facts] == [(first, None)]

    def test_merged_attributes_share_a_timeline(self, memory, say):
        say("Ada", "home", "Oslo", mode="set")
        memory.edit([{"kind": "merge_attributes", "name": "home_city", "into": "home"}])
        say("Ada", "Home city", "Lima", at="2025-02-01", mode="set")

        assert [fact.value for fact in memory.facts().facts] == ["Lima"]

    def test_reverting_one_merge_lets_a_later_one_that_looped_take_effect(self, memory, say):
        edits = [("Ada", "Bo"), ("Bo", "Ada")]
        run = memory.edit({"kind": "merge_entities", "name": a, "into": b} for a, b in edits)

        result = memory.revert(edits=[run.edits[0].id])

        assert [(each.alias, each.entity) for each in memory.aliases().aliases] == [("Bo", "Ada")]
        assert [edit.id for edit in result.dependents] == [run.edits[1].id]

    def test_a_derived_fact_holds_while_its_premises_do(self, memory, say):
        premises = [
            say("Ada", "employer", "Elm", mode="set"),
            say("Elm", "office", "Oslo", at="2025-02-01", mode="set"),
        ]
        claim = {"subject": "Ada", "attribute": "workplace", "value": "Oslo"}
        run = memory.edit([{"kind": "derive", "facts": premises, "claim": claim}])
        why = memory.why(run.edits[0].id)
        assert (sorted(why.fact.derived_from), why.fact.inferred) == (sorted(premises), True)
        assert (why.fact.valid_from.month, len(why.sources), why.edits) == (2, 2, run.edits)

        moved = memory.ingest(**note("Elm", "office", "Lima", at="2025-05-01", mode="set"))
        assert memory.why(why.fact.id).fact.valid_to.month == 5
        memory.retract(moved.episode.id)
        assert memory.why(why.fact.id).fact == why.fact
        memory.retract(why.sources[0].episode.id)
        with pytest.raises(NotFound):
            memory.why(why.fact.id)

    def test_forgetting_a_fact_does_not_bring_back_the_one_before(self, memory, say):
        say("Ada", "home", "Oslo", mode="set")
        lima = say("Ada", "home", "Lima", at="2025-02-01", mode="set")
        assert [fact.id for fact in memory.forget(query="Lima", dry_run=True).facts] == [lima]
        before = memory.digest()

        result = memory.forget(query="Lima")

        assert current(memory) == memory.search("Lima", all=True).results == []
        assert current(memory, known_at=before.position) == ["Ada's home is Lima."]
        memory.revert(edits=[edit.id for edit in result.edits])
        assert memory.digest().digest == before.digest

    def test_a_forgotten_fact_can_be_told_again(self, memory, say):
        memory.forget([say("Ada", "likes", "tea")])
        again = memory.ingest(**note("Ada", "likes", "Tea", at="2025-03-01"))

        assert [(f.value, f.sources) for f in again.facts] == [("Tea", [again.episode.id])]

    def test_a_pin_shows_and_stops_no_newer_value(self, memory, say):
        oslo = say("Ada", "home", "Oslo", mode="set")
        assert memory.pin(oslo).facts == memory.facts().facts
        assert memory.pin(oslo).edits == []
        say("Ada", "home", "Lima", at="2025-02-01", mode="set")

        assert (memory.why(oslo).fact.pinned, memory.why(oslo).fact.status) == (True, "superseded")
        memory.unpin(oslo)
        assert not memory.why(oslo).fact.pinned


@embedded
class TestDeciding:
    @pytest.fixture
    def reword(self, memory, say):
        fact = say("Ada", "likes", "tea")

        def reword(text, **fields):
            return memory.edit([{"kind": "rewrite", "facts": [fact], "text": text, **fields}])

        return reword

    def test_a_revert_can_be_reverted_and_a_second_one_does_nothing(self, memory, reword):
        run = reword("Ada loves tea.")
        revert = memory.revert(run.id)
        again = memory.revert(run.id)
        assert (again.position, again.reverted, again.id) == (revert.position, [], None)
        assert current(memory) == ["Ada likes tea."]

        memory.revert(revert.id)

        assert current(memory) == ["Ada loves tea."]
        assert [edit.status for edit in memory.edits().edits] == ["applied", "reverted", "applied"]

    def test_reverting_an_edit_with_its_revert_leaves_it_undone(self, memory, reword):
        (edit,) = reword("Ada loves tea.").edits
        revert = memory.revert(edits=[edit.id])

        memory.revert(edits=[edit.id, revert.id])

        assert current(memory) == ["Ada likes tea."]

    def test_a_doubtful_edit_waits_and_each_verdict_can_be_undone(self, memory, reword):
        run = reword("Ada loves tea.", confidence=0.4)
        assert memory.edits(status="proposed").edits == run.edits

        for decide, text in (
            (memory.decline, "Ada likes tea."),
            (memory.approve, "Ada loves tea."),
        ):
            verdict = decide(run.id)
            assert (current(memory), memory.edits(status="proposed").edits) == ([text], [])
            memory.revert(edits=[verdict.id])
            assert memory.edits(status="proposed").edits == run.edits

    def test_a_preview_names_the_later_edits_that_depend_on_it(self, memory, say, reword):
        first, second = reword("One."), reword("Two.")
        memory.pin(say("Bo", "likes", "jam"))

        assert memory.revert(first.id, dry_run=True).dependents == second.edits
        assert memory.revert(second.id, dry_run=True).dependents == []

    def test_all_runs_since_a_time_and_no_pin(self, memory, say, reword):
        reword("Early.")
        moment = datetime.now(UTC)
        late = [reword("Late.").edits[0].id, reword("Later.").edits[0].id]
        memory.pin(say("Bo", "likes", "jam"))

        assert memory.revert(since=moment).reverted == late
        assert "Early." in current(memory)

    def test_filters_and_pages(self, memory, say, reword):
        runs = [reword(f"Take {number}.") for number in range(3)]
        memory.pin(say("Bo", "likes", "jam"))
        memory.add_alias("Addie", "Ada")

        page = memory.edits(entity="addie", limit=2)
        rest = memory.edits(entity="addie", cursor=page.next)
        assert [edit.kind for edit in page.edits + rest.edits] == ["rewrite"] * 3 + [
            "merge_entities"
        ]
        assert memory.edits(until=runs[0].edits[0].made_at).edits == runs[0].edits
        assert memory.edits(known_at=runs[0].position).edits == runs[0].edits

    def test_an_unknown_run_or_edit_is_named(self, memory, reword):
        first, second = reword("One."), reword("Two.")

        with pytest.raises(NotFound, match="no dream 'nope'"):
            memory.revert("nope")
        with pytest.raises(NotFound, match=f"Dream {first.id} has no edit"):
            memory.revert(first.id, edits=[second.edits[0].id])
        with pytest.raises(NotFound):
            memory.in_namespace("other").revert(first.id)
        with pytest.raises(InvalidInput, match="Say which"):
            memory.revert()


@embedded
@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"kind": "delete"}, "kind"),
        ({"kind": "merge_facts", "facts": ["home", "home"]}, "2 to 100 different facts"),
        ({"kind": "merge_facts", "facts": ["home", "job"]}, "cannot merge"),
        ({"kind": "merge_entities", "name": "Ada"}, "into must be a string"),
        ({"kind": "rewrite", "facts": ["home"]}, "text must be a string"),
        ({"kind": "derive", "facts": ["home"]}, "needs a claim"),
    ],
)
def test_a_bad_edit_stops_the_whole_run(memory, say, edit, cause):
    ids = {name: say("Ada", name, "Elm", mode="set") for name in ("home", "job")}
    fine = {"kind": "rewrite", "facts": [ids["home"]], "text": "Fine."}

    with pytest.raises(InvalidInput, match=rf"edits\[1\]: .*{cause}"):
        memory.edit([fine, edit | {"facts": [ids[name] for name in edit.get("facts", [])]}])
    assert memory.edits().edits == []
