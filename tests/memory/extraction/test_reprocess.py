"""The write path with Claude behind it: context, steering, tokens, failures and reprocessing."""

import pytest
from scripted_claude import claim, claims, failure, refusal

from hitherto import InvalidInput, Unavailable

OSLO = claim("I live in Oslo", "Nia", "home", "Oslo")


def slots(memory):
    return [(fact.attribute, fact.value) for fact in memory.facts().facts]


def test_it_sees_its_conversation_the_subjects_attributes_and_the_steering(claude, memory):
    memory.configure(steering="Keep addresses.", organisation=True)
    memory.configure(steering="This user is a sailor.")
    memory.in_namespace("other").configure(steering="Not ours.")
    said = {"speaker": "Nia", "session": "s1"}
    memory.ingest("Elsewhere.", speaker="Nia", session="s2", claims=[])
    for number, city in enumerate(("Cork", "Pune"), 1):
        given = [{"subject": "Nia", "attribute": "base", "value": city}]
        memory.ingest(f"Turn {number}.", at=f"2025-01-0{number}", claims=given, **said)
    claude.queue(lambda request: claims(OSLO | {"updates": request.known("Pune")}))

    result = memory.ingest("I live in Oslo", **said)

    (request,) = claude.requests
    assert [turn["text"] for turn in request.data["earlier"]] == ["Turn 1.", "Turn 2."]
    assert [known["value"] for known in request.data["known"]] == ["Pune"]
    assert request.system.index("Keep addresses.") < request.system.index("is a sailor.")
    assert "Not ours." not in request.system
    assert ([fact.value for fact in result.superseded], slots(memory)) == (
        ["Pune"],
        [("base", "Oslo")],
    )


def test_it_sees_memory_without_the_edits_of_dreams(claude, memory):
    claude.queue(claims(OSLO), claims())
    fact = memory.ingest("I live in Oslo", speaker="Nia").facts[0]
    memory.edit([{"kind": "rewrite", "facts": [fact.id], "text": "A dream's words."}])
    memory.add_alias("Nia", "Antonia")

    memory.ingest("Where do I live?", speaker="Nia")

    seen = str(claude.requests[1].data)
    assert "Oslo" in seen and "A dream's words." not in seen and "Antonia" not in seen


def test_extends_and_contradicts_are_edges_that_close_nothing(claude, memory):
    claude.queue(claims(OSLO))
    home = memory.ingest("I live in Oslo", speaker="Nia").facts[0]
    claude.queue(
        lambda request: claims(
            claim("a flat", "Nia", "dwelling", "flat", extends=[request.known("Oslo")]),
            claim("only south", "Nia", "travels", "south", contradicts=[request.known("Oslo")]),
        )
    )

    result = memory.ingest("It's a flat, only south", speaker="Nia")

    edges = {fact.value: (fact.extends, fact.contradicts) for fact in result.facts}
    assert edges == {"flat": ([home.id], []), "south": ([], [home.id])}
    assert result.superseded == []
    memory.retract(home.sources[0])
    assert [fact.extends + fact.contradicts for fact in memory.facts().facts] == [[], []]


def test_a_conversation_takes_one_call_a_window(claude, memory):
    claude.otherwise = claims()
    turns = [{"text": f"Turn {n}.", "session": f"s{n % 2}", "at": "2025-01-01"} for n in range(6)]

    memory.ingest_batch(turns)

    assert [request.texts for request in claude.requests] == [
        ["Turn 0.", "Turn 2.", "Turn 4."],
        ["Turn 1.", "Turn 3.", "Turn 5."],
    ]


def test_a_failure_is_visible_and_a_retry_mends_it(claude, memory):
    claude.queue(refusal(tokens=(0, 0, 0)), claims(OSLO, claim("not there", "Nia", "pet", "cat")))

    episode = memory.ingest("I live in Oslo", speaker="Nia", id="m").episode
    assert episode.status == "failed"
    assert memory.stats().failures == memory.health().failures == {episode.error: 1}

    retried = memory.ingest("I live in Oslo", speaker="Nia", id="m")
    assert (slots(memory), len(retried.rejected)) == ([("home", "Oslo")], 1)
    assert (retried.episode.input_tokens, retried.episode.output_tokens) == (100, 20)
    assert (memory.stats().input_tokens, memory.stats().failures) == (100, {})


def test_a_refused_turn_is_not_shown_again_as_context(claude, memory):
    claude.queue(refusal(), claims())
    memory.ingest("Something refused.")
    memory.ingest("Something else.")

    assert claude.requests[1].data["earlier"] == []


def test_a_dry_run_that_fails_says_so(claude, memory):
    claude.queue(failure(429))

    with pytest.raises(Unavailable, match="extraction failed"):
        memory.extract("I live in Oslo")


def test_the_organisation_has_steering_only_and_is_no_namespace(memory):
    memory.configure(steering="Be brief.", organisation=True)

    assert (memory.options().steering, memory.namespaces().namespaces) == ("", [])
    with pytest.raises(InvalidInput, match="steering only"):
        memory.configure(dreaming=False, organisation=True)


class TestReprocess:
    @pytest.fixture
    def memory(self, open_memory, claude):
        """Two facts from the local extractor, and Claude ready to name their slots otherwise."""
        local = open_memory(extractor="local")
        local.ingest("I live in Oslo. I like tea.", speaker="Nia", id="m", at="2025-01-01")
        local.ingest("Given.", claims=[{"subject": "Bo", "attribute": "plan", "value": "Pro"}])
        claude.otherwise = claims(
            claim("I live in Oslo", "Nia", "city", "Oslo"),
            claim("I like tea", "Nia", "drink", "tea", mode="add"),
        )
        return open_memory()

    def test_a_preview_stores_nothing(self, memory):
        before = memory.digest()

        (edit,) = memory.reprocess(dry_run=True).edits

        assert "lives in Oslo" in edit.before and "city is Oslo" in edit.after
        assert memory.digest() == before

    def test_it_replaces_the_claims_and_a_revert_is_exact(self, memory, claude):
        before = memory.digest().digest
        run = memory.reprocess()

        assert sorted(slots(memory)) == [("city", "Oslo"), ("drink", "tea"), ("plan", "Pro")]
        assert [each["value"] for each in claude.requests[0].data["known"]] == ["Pro"]
        assert memory.reprocess().edits == []
        assert memory.episode("m").episode.input_tokens == 200
        memory.revert(run.id)
        assert memory.digest().digest == before
        assert memory.verify().problems == []

    @pytest.mark.parametrize("when", ["before", "under review"])
    def test_a_mark_is_one_edit_across_extractions(self, memory, when):
        facts = {fact.value: fact.id for fact in memory.facts().facts}
        run = memory.reprocess(review=True) if when == "under review" else None
        memory.pin(facts["Oslo"])
        forgotten = memory.forget([facts["tea"]])
        memory.approve(run.id) if run else memory.reprocess()
        (city,) = memory.episode("m").facts
        assert (city.attribute, city.pinned) == ("city", True)

        memory.revert(forgotten.edits[0].id)
        memory.unpin(city.id)

        assert [fact.pinned for fact in memory.episode("m").facts] == [False, False]

    def test_a_forget_outlasts_an_extraction_that_misses_its_claim(self, memory, claude):
        memory.forget(query="tea")
        claude.queue(claims(OSLO))

        memory.reprocess()
        assert memory.search("tea").results == []
        memory.reprocess()
        assert [fact.value for fact in memory.episode("m").facts] == ["Oslo"]

    def test_a_forget_spares_another_attribute_with_the_same_value(self, memory, claude):
        born = claim("I live in Oslo", "Nia", "birthplace", "Oslo")
        claude.queue(claims(OSLO, born), claims(OSLO, born, claim("tea", "Nia", "drink", "tea")))
        memory.reprocess()
        memory.forget([f.id for f in memory.facts().facts if f.attribute == "birthplace"])

        memory.reprocess()

        assert sorted(fact.attribute for fact in memory.episode("m").facts) == ["drink", "home"]

    def test_forgotten_words_are_not_sent_again(self, memory, claude):
        memory.forget(query="tea")
        memory.ingest("Hello again.", speaker="Nia")

        assert "tea" not in str(claude.requests[0].data)

    def test_under_review_approval_applies_what_was_shown(self, memory, claude):
        before = memory.digest().digest
        run = memory.reprocess(review=True)
        assert memory.digest().digest == before

        memory.approve(run.id)

        assert ("city", "Oslo") in slots(memory)
        assert len(claude.requests) == 1

    @pytest.mark.parametrize(
        ("reply", "notice"),
        [(refusal(tokens=(0, 0, 0)), "Episode m keeps its claims"), (failure(529), "run stopped")],
    )
    def test_a_failure_leaves_the_old_claims(self, memory, claude, reply, notice):
        before = memory.digest().digest
        claude.queue(reply)

        result = memory.reprocess()

        assert notice in result.notices[0]
        assert (memory.digest().digest, memory.episode("m").episode.status) == (before, "done")
