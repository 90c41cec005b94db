"""Age, repetition and pins change a memory's rank. Only forgetting hides one."""

import pytest

from hitherto import InvalidInput

NOW = "2026-06-01"


def state(memory, value, at, category="preference", id=None):
    text = f"Runa likes {value} tea."
    claim = {"subject": "Runa", "attribute": "tea", "value": value, "mode": "add", "text": text}
    return memory.ingest(text, at=at, id=id, claims=[claim | {"category": category}]).facts[0].id


def scores(memory, kind="fact", as_of=NOW, **options):
    """By the tea's name, best first."""
    found = memory.search("Runa tea", kinds=[kind], as_of=as_of, **options).results
    return {hit.text.split()[2]: hit.score for hit in found}


@pytest.mark.parametrize(
    ("kind", "category", "setting"),
    [
        ("fact", "person", "fade_facts_days"),
        ("fact", "preference", "fade_preferences_days"),
        ("episode", "person", "fade_episodes_days"),
    ],
)
def test_each_kind_fades_at_its_own_rate(memory, open_memory, kind, category, setting):
    state(memory, "mint", "2025-06-01", category)
    state(memory, "sage", NOW, category)

    usual = scores(memory, kind)
    quick, never = (scores(open_memory(**{setting: days}), kind) for days in (7, 0))

    assert quick["mint"] < usual["mint"] < usual["sage"] == never["mint"] == never["sage"]


def test_a_negative_rate_is_refused(open_memory):
    with pytest.raises(InvalidInput, match="fade_facts_days"):
        open_memory(fade_facts_days=-1)


def test_a_repeated_preference_grows_stronger_and_ages_from_its_last_mention(memory):
    for day in ("2020-01-01", "2023-01-01", "2026-05-01"):
        state(memory, "mint", day)
    for day in ("2020-01-01", "2020-02-01", "2020-03-01"):
        state(memory, "rose", day)
    state(memory, "sage", "2026-05-20")

    assert list(scores(memory)) == ["mint", "sage", "rose"]


def test_later_mentions_leave_a_past_view_alone(memory):
    state(memory, "mint", "2020-01-01")
    state(memory, "sage", "2022-01-01")
    before = scores(memory, as_of="2023-01-01")

    state(memory, "mint", "2025-01-01")

    assert scores(memory, as_of="2023-01-01") == before
    assert (list(before), list(scores(memory))) == (["sage", "mint"], ["mint", "sage"])


def test_a_pinned_fact_does_not_fade_and_leads_its_equals(memory):
    old = state(memory, "mint", "2016-01-01")
    for day in ("2026-05-30", "2026-05-31", NOW):
        state(memory, "sage", day)

    pinned = memory.pin(old).position

    assert list(scores(memory)) == ["mint", "sage"]
    assert list(scores(memory, known_at=pinned - 1)) == ["sage", "mint"]


def test_age_hides_nothing_at_any_rate(memory, open_memory):
    memory.ingest("I'm allergic to penicillin.", at="2016-06-01", speaker="Runa")
    memory.ingest("I read an article on allergy research.", at=NOW, speaker="Runa")
    memory.ingest("My penicillin essay is due soon.", at=NOW, speaker="Runa")

    def found(days):
        tuned = open_memory(fade_facts_days=days, fade_episodes_days=days)
        return tuned.search("Is Runa allergic to penicillin?", as_of=NOW).results

    assert found(1)[0].text == "Runa is allergic to penicillin."
    assert {hit.id for hit in found(1)} == {hit.id for hit in found(0)}


@pytest.mark.parametrize("all", [False, True])
@pytest.mark.embedded_will_do
def test_the_episodes_of_a_forgotten_fact_are_not_offered(backend, memory, all):
    fact = state(memory, "mint", "2025-01-01")
    state(memory, "mint", "2025-02-01")
    state(memory, "sage", "2025-03-01")
    assert set(scores(memory, "episode", all=all)) == {"mint", "sage"}

    forgotten = memory.forget([fact])

    assert memory.search("mint", all=all).results == []
    assert set(scores(memory, "episode", all=all)) == {"sage"}
    assert "mint" in scores(memory, "episode", all=all, known_at=forgotten.position - 1)
    memory.revert(forgotten.edits[0].id)
    assert set(scores(memory, "episode", all=all)) == {"mint", "sage"}
