"""Facts that a later episode may have replaced, and settling whether it has."""

from datetime import UTC, datetime

import pytest
from doubting import Script, stating

from hitherto import InvalidInput, NotFound
from hitherto.language.extraction import Extraction

JAN, MAR, APR, MAY, JUN = (datetime(2025, month, 1, tzinfo=UTC) for month in (1, 3, 4, 5, 6))
LIVES, PACKING = "I live in Oslo.", "Packing the last boxes."
OSLO = stating("home", "Oslo")


@pytest.fixture
def script(monkeypatch):
    return Script().install(monkeypatch)


@pytest.fixture
def oslo(backend, script, memory):
    """Stated in January by the episode `lives`, and doubted in March by `packing`."""
    (fact,) = script.tell(memory, LIVES, JAN, OSLO, id="lives").facts
    script.tell(memory, PACKING, MAR, doubts=[fact], id="packing")
    yield fact
    assert memory.verify().problems == []


def doubts(memory, **clocks):
    listed = {f.value: f.doubted_by for f in memory.facts(doubted=True, **clocks).facts}
    every = memory.facts(all=True, **clocks).facts
    assert listed.items() >= {f.value: f.doubted_by for f in every if f.doubted_by}.items()
    return listed


def windows(memory):
    return [(f.value, f.valid_from, f.valid_to) for f in memory.facts(all=True).facts]


def test_sql_and_cypher_show_a_doubt_until_it_is_cleared(oslo, memory):
    sql = "SELECT value, episode FROM facts JOIN doubts ON fact = facts.id"
    cypher = "MATCH (f:Fact {namespace: $namespace})-[:DOUBTED_BY]->(e) RETURN f.value, e.id"
    assert memory.sql(sql).rows == memory.cypher(cypher).rows == [["Oslo", "packing"]]
    assert memory.sql(sql, as_of="2025-02-01").rows == []

    memory.settle(oslo.id, True)

    assert memory.sql(sql).rows == memory.cypher(cypher).rows == []


def test_the_table_of_doubts_gives_way_to_a_type(oslo, memory):
    memory.set_schema("xmd_version: v1\nobjects: {Doubts: {fields: {topic: {type: str}}}}")

    assert memory.sql("SELECT topic FROM Doubts").rows == []
    assert memory.sql("SELECT episode FROM _doubts").rows == [["packing"]]


def test_a_doubt_follows_both_clocks(oslo, script, memory):
    position = memory.stats().position
    told = script.tell(memory, "New keys.", APR, doubts=[oslo, oslo], id="keys")

    assert [fact.id for fact in told.doubted] == [oslo.id]
    assert doubts(memory) == {"Oslo": ["packing", "keys"]}
    assert doubts(memory, as_of=MAR) == doubts(memory, known_at=position) == {"Oslo": ["packing"]}
    assert doubts(memory, as_of="2025-02-01") == doubts(memory, known_at=position - 1) == {}
    why = memory.why(oslo.id)
    assert (why.fact.status, [e.text for e in why.doubted_by]) == (
        "current",
        [PACKING, "New keys."],
    )
    events = [event for commit in memory.trail(oslo.id).commits for event in commit.events]
    assert "keys" in {event["episode"] for event in events}

    script.tell(memory, "I moved.", MAY, stating("home", "Faro"))
    assert (doubts(memory), doubts(memory, as_of=MAR)) == ({}, {"Oslo": ["packing"]})


@pytest.mark.parametrize("undo", ["retract", "erase"])
def test_a_doubt_goes_with_its_episode(backend, script, memory, undo):
    facts = script.tell(memory, LIVES, JAN, OSLO).facts
    sure = memory.digest().digest
    script.tell(memory, PACKING, MAR, doubts=facts, id="packing")
    assert memory.digest().digest != sure

    getattr(memory, undo)("packing")

    assert (doubts(memory), memory.digest().digest) == ({}, sure)


def test_only_a_later_first_hand_telling_clears_it(oslo, script, memory):
    script.tell(memory, "You live in Oslo.", APR, OSLO, role="assistant")
    script.tell(memory, "Oslo, as ever.", "2025-02-01", OSLO)
    assert doubts(memory) == {"Oslo": ["packing"]}

    script.tell(memory, "Still in Oslo.", MAY, OSLO, id="still")
    assert doubts(memory) == doubts(memory, as_of=APR) == {}

    memory.retract("still")
    assert doubts(memory) == {"Oslo": ["packing"]}


def test_what_could_not_close_a_fact_does_not_doubt_it(script, memory):
    facts = script.tell(memory, LIVES, MAR, OSLO).facts
    script.tell(memory, "Earlier words.", JAN, doubts=facts)
    script.tell(memory, "A page says that she left.", APR, doubts=facts, role="tool")
    assert doubts(memory) == {}

    found = script.tell(memory, "port=80", JAN, stating("port", "80"), role="tool").facts
    script.tell(memory, "Connection refused.", APR, doubts=found, role="tool", id="refused")
    assert doubts(memory) == {"80": ["refused"]}


def test_reprocessing_takes_a_doubt_away_and_its_revert_brings_it_back(oslo, script, memory):
    assert memory.reprocess().edits == []
    script[PACKING] = Extraction()

    run = memory.reprocess()

    assert (len(run.edits), doubts(memory)) == (1, {})
    memory.revert(run.id)
    assert doubts(memory) == {"Oslo": ["packing"]}


def test_doubts_and_settling_outlast_a_new_reading_of_the_fact(oslo, script, memory):
    script[LIVES] = Extraction(claims=(stating("city", "Oslo"),))
    first = memory.reprocess(["lives"])
    assert doubts(memory) == {"Oslo": ["packing"]}
    memory.settle(memory.facts().facts[0].id, False)

    script[LIVES] = Extraction(claims=(stating("town", "Oslo"),))
    for change in (memory.reprocess, lambda: memory.revert(since=first.edits[0].made_at)):
        change()
        assert windows(memory) == [("Oslo", JAN, MAR)]


def test_a_conclusion_is_doubted_with_its_premise(oslo, memory):
    claim = {"subject": "Ada", "attribute": "country", "value": "Norway"}
    (edit,) = memory.edit([{"kind": "derive", "facts": [oslo.id], "claim": claim}]).edits
    assert doubts(memory) == {"Oslo": ["packing"], "Norway": ["packing"]}
    with pytest.raises(InvalidInput, match="premises"):
        memory.settle(edit.id, True)

    memory.settle(oslo.id, True)

    assert doubts(memory) == {}


def test_confirming_drops_the_doubts_so_far_and_no_later_one(oslo, script, memory):
    doubted = memory.digest().digest

    done = memory.settle(oslo.id, True, author="Bo", reason="I asked her.")

    (edit,) = memory.why(oslo.id).edits
    assert (edit.kind, edit.author, edit.reason) == ("confirm", "Bo", "I asked her.")
    assert (done.edits, done.facts[0].doubted_by, doubts(memory)) == ([edit], [], {})
    again = memory.settle(oslo.id, True)
    assert (again.edits, again.notices) == ([], [f"Fact {oslo.id} is not in doubt."])
    script.tell(memory, "New keys.", APR, doubts=[oslo], id="keys")
    assert doubts(memory) == {"Oslo": ["keys"]}
    memory.retract("keys")
    memory.revert(edits=[edit.id])
    assert memory.digest().digest == doubted


def test_closing_ends_it_as_of_the_doubt_and_reverts_exactly(oslo, script, memory):
    script.tell(memory, "I lived in Cork.", "2024-01-01", stating("home", "Cork"))
    doubted = memory.digest().digest
    assert memory.settle(oslo.id, False, dry_run=True).facts[0].valid_to == MAR
    assert memory.digest().digest == doubted

    done = memory.settle(oslo.id, False)

    why = memory.why(oslo.id)
    assert (why.fact, why.edits) == (done.facts[0], done.edits)
    assert (why.fact.status, why.fact.valid_to, why.ended_by.words) == ("ended", MAR, PACKING)
    assert memory.facts().facts == [] and memory.settle(oslo.id, False).edits == []
    assert memory.reprocess().edits == []
    undone = memory.revert(edits=[done.edits[0].id])
    assert memory.digest().digest == doubted
    memory.revert(undone.id)
    script.tell(memory, "Back in Oslo.", JUN, OSLO)
    assert windows(memory)[1:] == [("Oslo", JAN, MAR), ("Oslo", JUN, None)]


@pytest.mark.parametrize("undo", ["retract", "erase"])
@pytest.mark.parametrize("at", [None, APR])
def test_a_closing_goes_with_the_episode_that_dates_it(oslo, memory, undo, at):
    memory.settle(oslo.id, False, at=at)

    getattr(memory, undo)("packing")

    assert windows(memory) == [("Oslo", JAN, at)]


@pytest.mark.parametrize("holds", [True, False])
def test_settling_outlasts_the_erasure_of_one_source(oslo, script, memory, holds):
    script.tell(memory, "Oslo, as ever.", "2025-02-01", OSLO)
    memory.settle(oslo.id, holds)

    memory.erase(memory.why(oslo.id).fact.sources[1:])

    assert (windows(memory), doubts(memory)) == ([("Oslo", JAN, None if holds else MAR)], {})


def test_a_closing_is_put_back_on_a_claim_that_an_erasure_has_read_again(script, memory):
    script.tell(memory, "Hello.", "2024-12-31", id="hello")
    (fact,) = script.tell(memory, LIVES, JAN, OSLO, draws_on=("hello",)).facts
    script.tell(memory, PACKING, MAR, doubts=[fact])
    memory.settle(fact.id, False)
    script[LIVES] = Extraction(claims=(OSLO,))

    memory.erase("hello")

    assert windows(memory) == [("Oslo", JAN, MAR)]
    assert memory.facts(all=True).facts[0].id != fact.id


def test_a_fact_with_no_doubt_closes_at_a_time_or_now(backend, script, memory):
    pets = [stating("pet", name, mode="add", valid_from=JAN) for name in ("Rex", "Tom", "Zed")]
    rex, tom, _ = script.tell(memory, "Three pets since January.", JUN, *pets).facts

    memory.settle(rex.id, False, at=MAR)
    ended = memory.settle(tom.id, False).facts[0]

    assert memory.why(rex.id).fact.valid_to == MAR and memory.why(rex.id).ended_by is None
    assert ended.status == "ended" and ended.valid_to > JUN
    assert [fact.value for fact in memory.facts().facts] == ["Zed"]
    assert "no longer holds: Rex; Tom" in memory.context("Which pets?").text
    assert memory.verify().ok


def test_a_plan_that_is_closed_never_starts(oslo, script, memory):
    move = stating("home", "Faro", valid_from=JUN)
    facts = script.tell(memory, "I move to Faro in June.", APR, move).facts
    script.tell(memory, "The flat fell through.", MAY, doubts=facts, id="off")
    assert doubts(memory, as_of=MAY) == {"Oslo": ["packing"], "Faro": ["off"]}

    memory.settle(facts[0].id, False)

    assert windows(memory) == [("Oslo", JAN, None), ("Faro", MAY, MAY)]


def test_a_closing_follows_its_fact_through_an_alias(oslo, memory):
    memory.settle(oslo.id, False)
    closed = memory.digest().digest

    memory.add_alias("Ada", "Ada King")
    assert windows(memory) == [("Oslo", JAN, MAR)]
    memory.remove_alias("Ada")
    assert memory.digest().digest == closed


@pytest.mark.embedded_will_do
def test_bad_requests_change_nothing(oslo, memory):
    position = memory.stats().position
    for holds, at, fault in [
        ("no", None, "true or false"),
        (True, APR, "only if it has"),
        (False, "2024-01-01", "cannot end before"),
        (False, "soon", "cannot read"),
    ]:
        with pytest.raises(InvalidInput, match=fault):
            memory.settle(oslo.id, holds, at=at)
    with pytest.raises(NotFound, match="an episode's id"):
        memory.settle("packing", True)
    assert memory.stats().position == position


def test_an_episode_that_is_named_as_the_end_must_be_there(memory):
    (fact,) = memory.ingest("I live in Leeds.").facts

    with pytest.raises(NotFound):
        memory.settle(fact.id, False, ended_by="nowhere")
    with pytest.raises(InvalidInput, match="ended_by"):
        memory.settle(fact.id, True, ended_by=fact.sources[0])
