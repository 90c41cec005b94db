"""What a model is shown of memory, and what code lets it close."""

import pytest
from scripted_claude import claim, claims

from hitherto.memory.extraction import briefs

TRIP = {"subject": "Nia", "attribute": "trip", "value": "a week in Malta", "mode": "add"}
GYM = {"subject": "Nia", "attribute": "gym", "value": "Ironworks"}
CLASS = {"subject": "Nia", "attribute": "class", "value": "spin at Ironworks", "mode": "add"}
CAR = {"subject": "Nia", "attribute": "car", "value": "Clio"}
VAN = {"subject": "Nia", "attribute": "vehicle", "value": "Transit", "mode": "add"}


@pytest.fixture
def told(claude, memory):
    memory.ingest("Notes.", at="2026-01-05", speaker="Nia", claims=[TRIP, GYM, CLASS, CAR, VAN])

    def tell(text, answer):
        claude.queue(lambda request: claims(*answer(request.known)))
        return memory.ingest(text, at="2026-02-01", speaker="Nia")

    return tell


def held(memory):
    return {fact.value for fact in memory.facts().facts}


def test_what_depended_on_a_value_ends_with_it(told, memory):
    def answer(known):
        links = {"updates": known("Ironworks"), "ends": [known("spin at Ironworks")]}
        return [claim("swapped gyms, it's Lido now", "Nia", "gym", "Lido", **links)]

    result = told("ok so I swapped gyms, it's Lido now", answer)

    assert {fact.value for fact in result.superseded} == {"Ironworks", "spin at Ironworks"}
    assert held(memory) == {"a week in Malta", "Lido", "Clio", "Transit"}


def test_an_update_closes_a_value_that_stood_beside_others(told, memory):
    text = "traded the van in for a Vivaro"
    told(text, lambda known: [claim(text, "Nia", "van", "Vivaro", updates=known("Transit"))])

    assert held(memory) & {"Transit", "Vivaro"} == {"Vivaro"}


def test_a_value_said_again_is_one_fact(told, memory):
    text = "still in the transit every day"
    told(text, lambda known: [claim(text, "Nia", "drives", "transit", updates=known("Transit"))])

    (fact,) = [fact for fact in memory.facts().facts if fact.value.lower() == "transit"]
    assert len(fact.sources) == 2


@pytest.mark.parametrize(
    ("text", "is_closed"),
    [
        ("we've had to cancel, no sunshine for us", True),
        ("Malta is off", True),
        ("my niece has a hamster", False),
        ("what should I pack for Malta?", False),
        ("if we cancelled Malta I'd never forgive myself", False),
    ],
)
def test_an_ending_needs_words_behind_it(told, memory, text, is_closed):
    def answer(known):
        return [claim(text, "Nia", "trip", "", mode="end", updates=known("a week in Malta"))]

    result = told(text, answer)

    assert ("a week in Malta" not in held(memory)) == is_closed
    assert bool(result.rejected) != is_closed


def test_known_facts_and_examples_are_not_taken_for_news(told, memory):
    text = "how long does rice keep"
    copies = [claim(text, "Nia", "owns", "Clio"), claim(text, "Ola", "manager", "Ines")]

    result = told(text, lambda known: copies)

    assert (result.facts, len(result.rejected)) == ([], 2)


def test_an_answer_that_invents_cannot_replace_what_the_words_do_not_name(told, memory):
    text = "my niece has a hamster called Biscuit"

    def answer(known):
        wrong = claim(text, "Nia", "car", "Biscuit", updates=known("Clio"))
        return [wrong, claim("I live in Oslo", "Nia", "home", "Oslo")]

    told(text, answer)

    assert "Clio" in held(memory)


@pytest.mark.parametrize(("day", "fixed"), [("today", "on 5"), ("as of friday", "as of 2")])
def test_a_small_memory_is_shown_whole_with_its_dates_fixed(claude, memory, day, fixed):
    said = claim(f"got the keys {day}", "the flat", "keys", "handed over", dates=[("start", day)])
    claude.queue(claims(said | {"text": f"The keys were handed over {day}."}), claims())
    memory.ingest(f"got the keys {day}", at="2026-01-05", speaker="Nia", session="a")
    memory.ingest("Notes.", at="2026-01-04", speaker="Bo", claims=[CAR | {"subject": "Uma"}])

    memory.ingest("thanks!", at="2026-02-01", speaker="Nia", session="b")

    known = {each["value"]: each for each in claude.requests[-1].data["known"]}
    assert set(known) == {"handed over", "Clio"}
    assert known["handed over"]["text"] == f"The keys were handed over {fixed} January 2026."
    assert known["handed over"]["said_on"] == "2026-01-05"


@pytest.mark.parametrize(("speaker", "shown"), [("Nia", ["I saw Odile"]), ("Bo", [])])
def test_a_new_conversation_is_shown_the_end_of_its_speakers_last(claude, memory, speaker, shown):
    claude.queue(claims(), claims())
    memory.ingest("I saw Odile", at="2026-01-05", speaker="Nia", session="a")
    memory.ingest("she has moved", at="2026-01-06", speaker=speaker, session="b")

    assert [each["text"] for each in claude.requests[-1].data["earlier"]] == shown


def test_a_large_memory_shows_what_the_turn_may_bear_on(claude, memory, monkeypatch):
    monkeypatch.setattr(briefs, "_KNOWN_CLAIMS", 20)
    job = {"subject": "Nia", "attribute": "employer", "value": "Elm"}
    wanted = [
        job,
        {"subject": "Elm", "attribute": "database", "value": "Postgres"},
        {"subject": "Odile", "attribute": "home", "value": "Lyon"},
        {"subject": "Nia", "attribute": "course", "value": "welding", "valid_from": "2026-06-01"},
        {"subject": "boiler", "attribute": "service company", "value": "Warmco"},
    ]
    memory.ingest("Notes.", at="2026-01-05", speaker="Nia", claims=wanted)
    likes = [TRIP | {"attribute": "like", "value": f"thing {number}"} for number in range(200)]
    memory.ingest("More notes.", at="2026-01-06", speaker="Nia", claims=likes)
    claude.queue(claims())

    memory.ingest("Odile says we need another service company", at="2026-02-01", speaker="Nia")

    shown = [each["value"] for each in claude.requests[-1].data["known"]]
    assert len(shown) == 20
    assert set(shown) >= {each["value"] for each in wanted}
