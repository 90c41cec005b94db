"""The pure judgements behind a dream: plans, paraphrases and names."""

from datetime import UTC, datetime

import pytest

from hitherto.language.similarity.names import attribute_stem, name_likeness, parse_name
from hitherto.language.similarity.paraphrases import Phrasing, outline, paraphrase
from hitherto.language.wording.plans import is_past_plan, may_be_plan, read_plan

SAID = datetime(2026, 3, 4, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("plan", "past"),
    [
        ("Nia is going to Porto in July.", "Nia had planned to go to Porto in July 2026."),
        (
            "Nia is going to sell the van next month (April 2026).",
            "Nia had planned to sell the van in April 2026.",
        ),
        ("Nia will be flying to Oslo on 5 May.", "Nia had planned to fly to Oslo on 5 May 2026."),
        (
            "Nia plans to visit Bo next summer.",
            "Nia had planned to visit Bo in the summer of 2026.",
        ),
        ("Nia is planning a trip to Peru in June.", "Nia had planned a trip to Peru in June 2026."),
        (
            "Nia has an exam on Friday at 3pm.",
            "Nia had planned to have an exam on 6 March 2026 at 15:00.",
        ),
        (
            "Nia and Bo will be in Rome from 3 to 9 July.",
            "Nia and Bo were due to be in Rome from 3 to 9 July 2026.",
        ),
        ("Tomorrow Nia is meeting Bo.", "On 5 March 2026 Nia had planned to meet Bo."),
        ("Nia is moving to Graz in May 2027.", "Nia had planned to move to Graz in May 2027."),
        (
            "Nia starts at Fenwick next week.",
            "Nia had planned to start at Fenwick in the week of 9 March 2026.",
        ),
        ("Nia's flight leaves on 5 May.", "Nia's flight was due to leave on 5 May 2026."),
        ("The works will start in May.", "The works were due to start in May 2026."),
        ("Nia's parents are arriving in May.", "Nia's parents were due to arrive in May 2026."),
        ("James will be in Oslo in May.", "James was due to be in Oslo in May 2026."),
    ],
)
def test_a_past_plan_is_told_as_having_been_planned(plan, past):
    assert may_be_plan(plan) and not is_past_plan(plan)
    assert is_past_plan(past) and not may_be_plan(past)
    assert read_plan(plan, SAID, None, "month-first").past == past


@pytest.mark.parametrize(
    "text",
    [
        "Nia is hoping to go to Porto in July.",
        "Nia is not going to Porto in July.",
        "Nia will probably go to Porto in July.",
        "Nia will go to Porto in July if it is cheap.",
        "Nia is saving for a trip in July.",
        "Nia is getting a dress for a wedding in July.",
        "Nia is going to Porto.",
        "Nia is going to Porto in July and will see Bo.",
        "Nia is going to kayak in July.",
        "Nia will finish the report by Friday.",
        "Nia is staying in Porto until July.",
        "Nia is going to the gym every Friday.",
        "Nia has a meeting coming up next week.",
        "Nia went to Porto in January.",
        "Nia is visiting Bo in July 2019.",
    ],
)
def test_anything_less_than_one_plain_dated_plan_is_left(text):
    assert read_plan(text, SAID, None, "month-first") is None


def confidence(attribute, *values):
    said = [Phrasing("Nia", attribute, value, f"Nia's {attribute} is {value}.") for value in values]
    likeness = outline(said[0]) == outline(said[1]) and paraphrase(said[0], said[1], said)
    return likeness.confidence if likeness else 0


@pytest.mark.parametrize(
    "case",
    [
        ("note", "likes hiking", "really enjoys hiking"),
        ("likes", "swimming", "to swim"),
        ("likes", "the theatre", "theater"),
        ("home", "Berlin", "Berlin, Germany"),
        ("home", "Zürich", "Zurich"),
        ("employer", "Acme Corp.", "Acme Corporation"),
    ],
)
def test_paraphrases_merge(case):
    assert confidence(*case) >= 0.8


@pytest.mark.parametrize(
    "case",
    [
        ("note", "likes cats", "likes dogs"),
        ("note", "likes hiking", "doesn't like hiking"),
        ("note", "owes Bo to Cy", "owes Cy to Bo"),
        ("dose", "10 mg", "20 mg"),
        ("dose", "1.5 mg", "15 mg"),
        ("balance", "-5", "5"),
        ("likes", "trains", "training"),
        ("likes", "chicken", "chickens"),
        ("likes", "C", "C++"),
        ("likes", "The Office", "office"),
        ("likes", "The Who", "who"),
        ("has", "a few friends", "few friends"),
        ("has", "a dog", "dogs"),
        ("takes", "vitamin A", "vitamin"),
        ("friend", "William", "Williams"),
        ("reviewer", "Ada", "Ada, Bo"),
        ("home", "Paris", "Paris, Texas"),
        ("home", "Córdoba", "Córdoba, Spain", "Córdoba, Argentina"),
        ("markets", "France", "France, Spain"),
        ("password", "the colour", "color"),
        ("employer", "Acme Inc", "Acme Ltd"),
        ("manager", "Jan Müller", "Jan Möller"),
    ],
)
def test_other_values_never_merge_unasked(case):
    assert confidence(*case) < 0.8


@pytest.mark.parametrize(
    ("names", "outcome"),
    [
        (("acme corp.", "acme corp"), "merge"),
        (("acme, inc.", "acme incorporated"), "merge"),
        (("josé lima", "jose lima"), "merge"),
        (("dr. ana rao", "ana rao"), "merge"),
        (("i.b.m.", "ibm"), "merge"),
        (("dr pepper", "pepper"), "review"),
        (("acme", "acme ltd"), "review"),
        (("john smith", "mrs john smith"), "review"),
        (("the good place", "good place"), "review"),
        (("the office", "office"), "review"),
        (("mr sam lee", "mrs sam lee"), "never"),
        (("sam lee", "mr sam lee", "mrs sam lee"), "never"),
        (("müller", "mûller"), "never"),
        (("jon", "john"), "never"),
        (("db-01", "db-02"), "never"),
        (("v1.2", "v12"), "never"),
        (("c#", "c"), "never"),
        (("かき", "かぎ"), "never"),
    ],
)
def test_names(names, outcome):
    name, other, *_ = parsed = [parse_name(each) for each in names]
    likeness = name.stem == other.stem and name_likeness(name, other, parsed)

    assert (
        "never" if not likeness else "merge" if likeness.confidence >= 0.8 else "review"
    ) == outcome


def test_attributes_with_another_word_or_figure_have_another_stem():
    names = [
        "phone",
        "work phone",
        "phone 2",
        "status",
        "statue",
        "tour",
        "tor",
        "line 1",
        "line 2",
    ]

    assert len(set(map(attribute_stem, names))) == len(names)
