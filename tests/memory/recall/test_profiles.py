"""Profiles, and the doors to them, to counts and to context."""

import json

import pytest
from doors import run, serving

NOW = "2026-03-20"


def say(memory, text, at="2026-03-10", speaker="Ana", **rest):
    return memory.ingest(text, at=at, speaker=speaker, **rest)


def values(section):
    return [fact.value for fact in section.facts]


@pytest.fixture
def ana(memory):
    say(memory, "I'm allergic to peanuts.", "2016-01-01")
    say(memory, "I flew to Riga on May 5.", "2019-05-06")
    say(memory, "I live in Oslo.", "2020-01-01")
    say(memory, "I love jazz.", "2024-01-01")
    say(memory, "I live in Lyon now.", "2026-01-01")
    say(memory, "I flew to Lisbon yesterday.")
    say(memory, "I love opera.", speaker="Bo")
    return memory


def test_a_profile_sorts_what_holds(backend, ana):
    ana.add_alias("Annie", "Ana")

    profile = ana.profile("annie", as_of=NOW)

    assert (profile.name, profile.aliases) == ("Ana", ["Annie"])
    assert values(profile.lasting) == ["Lyon", "peanuts"]
    assert (values(profile.recent), profile.earlier_events) == (["Lisbon"], 1)
    assert values(profile.buckets["preferences"]) == ["jazz"]
    assert values(ana.profile().buckets["preferences"]) == ["opera", "jazz"]
    assert not profile.truncated


def test_a_profile_takes_both_clocks(ana):
    assert values(ana.profile("Ana", as_of="2021-01-01").lasting) == ["Oslo", "peanuts"]
    assert values(ana.profile("Ana", known_at=2).lasting) == ["peanuts"]


def test_a_bounded_profile_keeps_the_pinned_and_says_what_it_omits(ana):
    ana.pin(ana.search("peanuts", kinds=["fact"]).results[0].id)

    profile = ana.profile("Ana", limit=1)

    assert values(profile.lasting) == ["peanuts"]
    assert (profile.lasting.omitted, profile.truncated) == (1, True)


def test_a_temporary_fact_is_recent_while_it_holds(memory):
    claim = {"subject": "Ana", "attribute": "desk", "value": "4B", "valid_to": "2026-04-01"}
    say(memory, "At 4B for now.", claims=[claim])

    assert values(memory.profile(as_of=NOW).recent) == ["4B"]
    assert values(memory.profile(as_of="2026-05-01").recent) == []


def test_a_bucket_is_filled_by_its_description_from_when_it_was_defined(ana):
    defined = ana.configure(buckets={"health": "allergies, illness and medication"}).position

    assert values(ana.profile("Ana").buckets["health"]) == ["peanuts"]
    assert values(ana.profile("Bo").buckets["health"]) == []
    assert list(ana.profile("Ana", known_at=defined - 1).buckets) == ["preferences"]


def test_a_bucket_is_filled_by_meaning_too(ana, open_memory):
    say(ana, "I have asthma.")
    ana.configure(buckets={"health": "medical conditions"})

    profile = open_memory(embeddings="local").profile("Ana")

    if profile.notices:
        pytest.skip(profile.notices[0])
    assert values(profile.buckets["health"])[0] == "asthma"
    assert not {"jazz", "Lyon", "Lisbon"} & set(values(profile.buckets["health"]))


def test_nothing_known_gives_empty_summaries(memory):
    assert memory.profile().lasting.facts == memory.profile("Nobody").recent.facts == []
    assert memory.count("trip").count == 0
    assert memory.context("anything").text == ""


def test_the_three_doors_agree(ana):
    when, base = {"as_of": NOW}, "/v1/namespaces/default"
    with serving() as client:
        answers = [
            (["profile"], client.get(f"{base}/profile", params=when), ana.profile(**when)),
            (
                ["profile", "Bo"],
                client.get(f"{base}/profile/Bo", params=when),
                ana.profile("Bo", **when),
            ),
            (
                ["count", "trip", "--since", "2026-01-01"],
                client.get(f"{base}/count", params=when | {"kind": "trip", "since": "2026-01-01"}),
                ana.count("trip", since="2026-01-01", **when),
            ),
            (
                ["episodes", "--speaker", "Bo"],
                client.get(f"{base}/episodes", params=when | {"speaker": "Bo"}),
                ana.episodes(speaker="Bo", **when),
            ),
            (
                ["context", "jazz", "--session", "other"],
                client.post(f"{base}/context", json=when | {"query": "jazz", "session": "other"}),
                ana.context("jazz", session="other", **when),
            ),
            (
                ["context", "jazz", "--max-tokens", "200"],
                client.post(f"{base}/context", json=when | {"query": "jazz", "max_tokens": 200}),
                ana.context("jazz", max_tokens=200, **when),
            ),
        ]
    for command, response, result in answers:
        printed = json.loads(run(*command, "--as-of", NOW, "--json").stdout)
        assert printed == response.json() == result.model_dump(mode="json")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("I'm going to Lisbon next week.", "going to Lisbon in the week of 16 March 2026."),
        ("I saw Sam yesterday.", "saw Sam on 9 March 2026."),
        ("I have been ill since yesterday.", "ill since 9 March 2026."),
        ("I moved to Graz last month.", "moved to Graz in February 2026"),
        ("I love USA Today.", "loves USA Today."),
    ],
)
def test_a_relative_date_is_given_by_the_calendar(memory, said, shown):
    say(memory, said)

    profile = memory.profile("Ana", as_of=NOW)

    sections = (profile.lasting, profile.recent, *profile.buckets.values())
    assert any(shown in fact.text for section in sections for fact in section.facts)
    assert shown in memory.context("Ana", as_of=NOW).text


def test_a_view_from_before_a_plans_date_does_not_tell_of_it_as_over(memory):
    say(memory, "I'm going to Lisbon in July.")
    memory.dream(now="2026-09-01")

    assert "went" not in memory.context("Lisbon", as_of=NOW).text
    assert "is going" in memory.profile("Ana", as_of=NOW).recent.facts[0].text
    assert "had planned" in memory.profile("Ana", as_of="2026-09-01").recent.facts[0].text


def test_what_a_tool_says_takes_no_place_in_a_profile(memory):
    for role, value in (("tool", "tall"), ("user", "kind"), ("tool", "rich")):
        claim = {"subject": "Ada", "attribute": value, "value": "yes"}
        memory.ingest(f"Ada is {value}.", role=role, claims=[claim])

    lasting = memory.profile("Ada", limit=1).lasting

    assert ([fact.attribute for fact in lasting.facts], lasting.omitted) == (["kind"], 0)
