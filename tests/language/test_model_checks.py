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
        ("Should I cancel Malta?", False),
        ("if we cancelled Malta I'd never forgive myself", False),
    ],
)
def test_an_ending_needs_words_behind_it(told, memory, text, is_closed):
    def answer(known):
        return [claim(text, "Nia", "trip", "", mode="end", updates=known("a week in Malta"))]

    result = told(text, answer)

    assert ("a week in Malta" not in held(memory)) == is_closed
    assert bool(result.rejected) != is_closed


@pytest.mark.parametrize(
    ("text", "slot", "link"),
    [
        ("we got a kitten, Miso!", ("pet", "Miso"), "ends"),
        ("we got a kitten, Miso!", ("pet", "Miso"), "updates"),
        ("swapped gyms, it's Lido now", ("gym", "Lido"), "ends"),
    ],
)
def test_news_of_one_thing_does_not_close_another(told, memory, text, slot, link):
    def answer(known):
        trip = known("a week in Malta")
        fields = {"updates": known("Ironworks")} if slot[0] == "gym" else {"mode": "add"}
        return [claim(text, "Nia", *slot, **fields | {link: [trip] if link == "ends" else trip})]

    told(text, answer)

    facts = {(fact.attribute, fact.value) for fact in memory.facts().facts}
    assert facts >= {("trip", "a week in Malta"), slot}


@pytest.mark.parametrize(
    ("words", "gym"),
    [("from now on", "Lido"), ("going forward", "Lido"), ("after the move", "Ironworks")],
)
def test_a_start_that_means_now_is_no_plan(told, memory, words, gym):
    text, dates = f"my gym is Lido {words}", [("start", words, "future")]
    told(
        text,
        lambda known: [claim(text, "Nia", "gym", "Lido", updates=known("Ironworks"), dates=dates)],
    )

    assert [fact.value for fact in memory.facts().facts if fact.attribute == "gym"] == [gym]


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


def test_a_turn_that_is_read_late_does_not_stand_beside_what_came_after(told, claude, memory):
    claude.queue(claims(claim("parking the Panda", "Nia", "car", "Panda")))

    memory.ingest("parking the Panda", at="2025-03-01", speaker="Nia")

    assert held(memory) & {"Clio", "Panda"} == {"Clio"}


def test_an_update_of_minus_one_is_none(told, memory):
    told("I play cello", lambda known: [claim("I play cello", "Nia", "hobby", "cello", updates=-1)])

    assert "cello" in held(memory)


def test_a_value_named_under_ends_counts_as_named(told, memory):
    text = "picked up the Vivaro"
    told(text, lambda known: [claim(text, "Nia", "car", "Vivaro", ends=[known("Clio")])])

    assert held(memory) & {"Clio", "Vivaro"} == {"Vivaro"}


def test_a_value_that_changes_twice_in_one_window_is_named_once(told, claude, memory):
    def answer(request):
        first = claim("got a Panda", "Nia", "car", "Panda", updates=request.known("Clio"))
        return claims(first, claim("got a Yaris", "Nia", "car", "Yaris", turn=1))

    claude.queue(answer)
    days = {"got a Panda": "2026-02-01", "got a Yaris": "2026-03-01"}
    memory.ingest_batch({"text": text, "at": at, "speaker": "Nia"} for text, at in days.items())

    assert held(memory) & {"Clio", "Panda", "Yaris"} == {"Yaris"}


@pytest.mark.parametrize(
    ("text", "mode", "day", "left"),
    [
        ("cancelled the first dentist", "end", None, ["07-09"]),
        ("the dentist moved to 12 June", "add", "12 June", ["06-12", "07-09"]),
        ("dreading the dentist", "add", None, ["06-05", "07-09"]),
    ],
)
def test_an_update_bears_on_one_of_two_dates(told, claude, memory, text, mode, day, left):
    def visit(words, day, **fields):
        dates = [("happened", day, "future")] if day else []
        return claim(words, "Nia", "visit", "dentist", category="event", dates=dates, **fields)

    claude.queue(claims(*(visit("dentist", each, mode="add") for each in ("5 June", "9 July"))))
    memory.ingest("dentist on 5 June and 9 July", at="2026-01-06", speaker="Nia")

    told(text, lambda known: [visit(text, day, mode=mode, updates=known("dentist"))])

    visits = [fact for fact in memory.facts(as_of="2026-03-01").facts if fact.value == "dentist"]
    assert sorted(f"{fact.happened.start:%m-%d}" for fact in visits) == left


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
