"""Counts and sums over distinct events, as people tell of them."""

from decimal import Decimal

import pytest

from hitherto import InvalidInput
from hitherto.language.totals.amounts import amounts_in


def tell(memory, *lines, speaker="Ana"):
    """Each line starts with the month and day of 2026 on which it is said."""
    for line in lines:
        memory.ingest(line[6:], at=f"2026-{line[:5]}T18:00", speaker=speaker)


def sums(counted):
    return {amount.unit: str(amount.value) for amount in counted.sums}


def reasons(counted):
    return [event.reason for event in counted.not_counted]


@pytest.mark.parametrize(
    "again",
    [
        "03-12 I took a trip to Lisbon last week.",
        "04-20 My trip to Lisbon in March was wonderful.",
        "06-01 I visited Lisbon this year.",
        "03-10 I got back from my Lisbon trip yesterday.",
        "08-01 I went to Lisbon.",
        "08-01 The Lisbon trip cost 900 euros.",
        "02-01 I'm going to Lisbon in March.",
        "01-05 I am planning a trip to Lisbon.",
    ],
)
def test_two_mentions_of_one_trip_count_once(memory, again):
    tell(memory, again, "03-04 I flew to Lisbon on March 3.")

    counted = memory.count("trips")

    assert (counted.count, counted.undated, counted.not_counted) == (1, 0, [])
    assert len(counted.events[0].sources) == 2
    assert str(counted.events[0].happened.start.date()) == "2026-03-03"


@pytest.mark.parametrize(
    ("kind", "count", "lines"),
    [
        ("trip", 2, ["03-04 I flew to Lisbon on March 3.", "03-30 I went to Porto in March."]),
        ("trip", 2, ["03-04 I flew to Lisbon on March 3.", "06-09 I went to Lisbon in May."]),
        ("trip", 2, ["03-04 I went to Lisbon.", "06-09 I went to Lisbon again."]),
        ("trip", 2, ["03-04 I have been to Japan twice."]),
        ("trip", 0, ["03-04 I went to the gym today.", "03-05 I love road trips."]),
        ("trip to Lisbon", 1, ["03-04 I flew to Lisbon today.", "03-09 I flew to Oslo today."]),
        ("taxi", 2, ["03-04 I took a taxi today.", "03-04 I took another taxi today."]),
        (
            "taxi",
            2,
            ["03-04 I took a cab to the airport today.", "03-04 I took a taxi home today."],
        ),
        ("taxi", 1, ["03-04 I took a taxi today.", "03-05 I paid $9 for a cab yesterday."]),
        ("taxi", 1, ["03-04 I took a taxi yesterday.", "03-05 The taxi cost $30."]),
        ("taxi", 2, ["03-04 I paid $9 for a taxi today.", "03-04 I paid $7 for a taxi today."]),
        ("taxi", 2, ["03-04 I paid $9 for a taxi.", "03-05 I paid $9 for a taxi."]),
        ("gym", 2, ["03-04 I went to the gym.", "03-05 I went to the gym."]),
        ("gym", 3, ["03-12 I went to the gym three times last week."]),
        ("wedding", 2, ["03-12 I attended two weddings in February."]),
        (
            "concert",
            1,
            ["03-07 I saw a jazz concert yesterday.", "03-12 I went to a gig last week."],
        ),
        ("meal", 2, ["03-04 I had lunch with Sam today.", "03-04 I had dinner with Sam today."]),
        (None, 2, ["03-04 I had lunch with Sam today.", "03-04 I played chess with Sam today."]),
        (None, 1, ["03-04 I flew to Lisbon on March 3.", "04-02 I visited Lisbon in March."]),
    ],
)
def test_what_is_one_event_and_what_is_two(memory, kind, count, lines):
    tell(memory, *lines)

    assert memory.count(kind).count == count


@pytest.mark.embedded_will_do
def test_sums_are_exact_and_kept_apart(backend, memory):
    tell(
        memory,
        "03-02 I paid $0.10 for a taxi today.",
        "03-03 I paid $0.10 for a taxi today.",
        "03-04 I paid $0.10 for a taxi today.",
        "03-05 I spent $0.10 on a cab yesterday.",
        "03-09 I spent €12 on a taxi and £4.50 on coffee today.",
    )

    taxis = memory.count("taxi")

    assert (taxis.count, sums(taxis)) == (4, {"EUR": "12", "USD": "0.30"})
    assert sums(memory.count("expenses")) == {"EUR": "12", "GBP": "4.50", "USD": "0.30"}
    cut = memory.count("taxi", limit=1)
    assert (cut.count, cut.sums, len(cut.events), cut.truncated) == (4, taxis.sums, 1, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,200.50", {"USD": "1200.50"}),
        ("1.200,50 €", {"EUR": "1200.50"}),
        ("12,50 euros", {"EUR": "12.50"}),
        ("$20 CAD and C$5 and 3 bucks", {"CAD": "25", "USD": "3"}),
        ("EUR 1.5k", {"EUR": "1500"}),
        ("on March 3 120 dollars", {"USD": "120"}),
        ("5.25 km in 30 minutes, 3 days ago", {"km": "5.25", "minutes": "30"}),
        ("lost 4 pounds", {"lb": "4"}),
        ("打车花了35元", {"CNY": "35"}),
        ("room 12 at 10:30 on March 3", {}),
    ],
)
def test_amounts_are_read_as_written(text, expected):
    assert amounts_in(text) == {unit: Decimal(value) for unit, value in expected.items()}


@pytest.mark.parametrize(
    "news",
    [
        "I cancelled my trip to Rome.",
        "The Rome trip was cancelled.",
        "I didn't go to Rome after all.",
        "I called off the trip yesterday.",
    ],
)
def test_a_cancelled_plan_is_not_counted(memory, news):
    tell(memory, "01-20 I went to Rome on January 10.", "03-01 I'm going to Rome in July.")
    tell(memory, f"06-01 {news}")

    counted = memory.count("trip")

    assert (counted.count, reasons(counted)) == (1, ["cancelled"])
    assert reasons(memory.count("trip", as_of="2026-04-01")) == ["planned"]


def test_a_plan_counts_once_it_is_told_as_done(memory):
    tell(memory, "03-01 I'm going to Rome in July.", "03-02 I booked a trip to Oslo.")
    assert (memory.count("trip").count, reasons(memory.count("trip"))) == (0, ["planned"] * 2)

    tell(memory, "08-02 I went to Rome in July.")

    assert (memory.count("trip").count, reasons(memory.count("trip"))) == (1, ["planned"])


def test_a_period_says_what_it_could_not_place(memory):
    tell(
        memory,
        "03-01 I paid $1 for a taxi yesterday.",
        "03-31 I paid $2 for a taxi today.",
        "03-15 I paid $4 for a taxi.",
        "03-04 I paid $8 for a taxi last week.",
        "04-15 I paid $16 for a taxi.",
    )

    march = memory.count("taxi", since="2026-03-01", until="2026-03-31")

    assert (march.count, march.undated, sums(march)) == (2, 1, {"USD": "6"})
    assert [event.happened is None for event in march.events] == [True, False]
    assert reasons(march) == ["vague"]
    assert "Undated" in march.notices[0]


def test_a_day_is_the_speakers_own(memory):
    memory.ingest("I paid $5 for a taxi today.", at="2026-03-01T08:00+09:00")

    assert memory.count("taxi", since="2026-03-01", until="2026-03-01").count == 1


def test_both_clocks_apply(memory):
    tell(memory, "03-04 I flew to Lisbon on March 3.")
    before = memory.stats().position
    tell(memory, "09-01 I flew to Oslo on February 2.", "09-02 I flew to Riga on May 5.")

    assert memory.count("trip", known_at=before).count == 1
    assert memory.count("trip", as_of="2026-04-01").count == 2
    assert memory.count("trip").count == 3


def test_events_belong_to_those_who_took_part(memory):
    tell(memory, "03-07 I went to a concert with Sam yesterday.")
    tell(memory, "03-08 I went to a concert with Ana on March 6.", speaker="Sam")
    tell(memory, "03-07 I went to a concert yesterday.", speaker="Jo")
    tell(memory, "03-20 My sister went to a concert yesterday.")
    memory.add_alias("Annie", "Ana")

    assert memory.count("concert").count == 3
    assert [memory.count("concert", entity=who).count for who in ("annie", "Sam", "Bo")] == [
        1,
        1,
        0,
    ]


def test_a_callers_events_are_dated_by_their_start(memory):
    for day, fare in (("2026-03-01", "9.10 EUR"), ("2026-04-01", "5 EUR")):
        claim = {"subject": "Ana", "attribute": "taxi", "value": fare, "category": "event"}
        memory.ingest("A receipt.", claims=[claim | {"valid_from": day}])

    assert sums(memory.count("taxi")) == {"EUR": "14.10"}
    assert sums(memory.count("taxi", until="2026-03-31")) == {"EUR": "9.10"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"kind": "the"}, "no word"),
        ({"since": "March"}, "since"),
        ({"since": "2026-03-02", "until": "2026-03-01"}, "after"),
        ({"entity": " "}, "empty"),
    ],
)
def test_bad_input_is_named(memory, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        memory.count(**arguments)


def test_a_plan_that_a_dream_reworded_is_still_a_plan(memory):
    tell(memory, "03-01 I'm going to Rome in July.")
    memory.dream(now="2026-09-01")

    counted = memory.count("trip", as_of="2026-09-01")
    assert (counted.count, reasons(counted)) == (0, ["planned"])
