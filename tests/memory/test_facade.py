"""The methods that serve a program with ids, transcripts or loose words of its own."""

from datetime import date

import pytest

from hitherto import InvalidInput


def move(memory, town, day, **labels):
    claims = [{"subject": "Ana", "attribute": "home", "value": town}]
    return memory.ingest(f"{town}.", id=town, at=day, claims=claims, **labels)


def test_a_lookup_gives_what_is_there_with_versions_and_commit_times(memory):
    first = move(memory, "Porto", "2025-01-01")
    second = move(memory, "Lisbon", "2025-02-01")
    old, new = first.facts[0].id, second.facts[0].id

    found = memory.lookup(facts=[old, new, "none"], episodes=["Porto", "none"])

    assert {id: fact.value for id, fact in found.facts.items()} == {old: "Porto", new: "Lisbon"}
    assert found.versions == {old: 1, new: 2}
    assert found.episodes == {"Porto": memory.episode("Porto").episode}
    assert found.recorded_at == {"Porto": memory.clocks(known_at=first.position).recorded_at}
    assert memory.lookup(facts=new, known_at=first.position).facts == {}


def test_a_tally_counts_sessions_metadata_and_links(memory):
    move(memory, "Porto", "2025-01-01", session="a", metadata={"n": 1})
    move(memory, "Lisbon", "2025-02-01", session="a")
    move(memory, "Faro", "2025-03-01")

    assert memory.tally("session").counts == {"a": 2}
    assert memory.tally("metadata").counts == {'{"n":1}': 1, "{}": 2}
    assert memory.tally("link").counts == {"supersedes": 2}
    with pytest.raises(InvalidInput, match="not one of"):
        memory.tally("text")


def test_a_transcript_that_is_sent_again_adds_only_its_new_turns(memory):
    said = ["I live in Porto.", "Yes.", "Yes.", "I work at Acme."]
    turns = [{"text": text, "speaker": "Ana", "session": "s"} for text in said]

    assert len(memory.ingest_transcript(turns[:2]).episodes) == 2
    again = memory.ingest_transcript(turns)

    assert (len(again.episodes), [fact.value for fact in again.facts]) == (2, ["Acme"])
    assert memory.stats().episodes == 4


def test_a_question_is_put_to_count(memory):
    memory.ingest("I spent $12 on a taxi today.", speaker="Ana", at="2025-03-02")
    memory.ingest("I spent $30 on a taxi today.", speaker="Ana", at="2025-04-02")

    total = memory.total("How much did I spend on taxis in March 2025?")

    assert (total.measure, total.since, total.sums[0].value) == ("money", date(2025, 3, 1), 12)
    assert memory.total("Where does Ana live?") is None


def test_a_time_in_any_spelling(memory):
    assert memory.read_time("March 2025") == date(2025, 3, 1)
    assert memory.read_time("March 2025", last_day=True) == date(2025, 3, 31)
    with pytest.raises(InvalidInput, match="cannot read"):
        memory.read_time("whenever")
