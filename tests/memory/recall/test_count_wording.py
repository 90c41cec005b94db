"""Counts and sums take what a sentence says took place, and set aside what it leaves open."""

from itertools import count

import pytest

from hitherto import Memory

TAXI = "I paid $30 for a taxi today."
LUNCH = "I paid $12 for lunch today."
GYM = "I went to the gym on Monday, Wednesday and Friday."
RECEIVED = [
    "I received $500 from my aunt today.",
    "I sold my bike for $200 yesterday.",
    "I got a $40 refund today.",
    "Sam paid me $50 today.",
    "I got paid $2000 today.",
]


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    """Says each line on Saturday 14 March 2026, in a new namespace."""
    with Memory(tmp_path_factory.mktemp("told"), embeddings="none", extractor="local") as home:
        numbers = count()

        def tell(*lines):
            memory = home.in_namespace(f"n{next(numbers)}")
            for minute, line in enumerate(lines):
                memory.ingest(line, speaker="Ana", at=f"2026-03-14T18:{minute:02}")
            return memory

        yield tell


def figures(counted):
    return counted.count, " ".join(f"{each.value:f} {each.unit}" for each in counted.sums)


@pytest.mark.parametrize(
    ("kind", "number", "total", "lines"),
    [
        ("expense", 2, 40, ["I bought a book for $20 today.", "I bought a hat for $20 today."]),
        ("purchase", 2, 8, [f"I bought a {it} at Target for $4 today." for it in ("pen", "cup")]),
        ("expense", 1, 20, ["I bought a book for $20 today.", "The book cost $20."]),
        ("taxi", 1, 35, [TAXI, "Correction: I paid $35 for the taxi."]),
        ("taxi", 1, 35, [TAXI, "Actually I paid $35 for the taxi today, not $30."]),
        ("expense", 1, 35, [TAXI, "Sorry, it was $35, not $30."]),
        ("taxi", 1, 35, [f"{TAXI} No wait, $35."]),
        ("expense", 2, 48, [TAXI, LUNCH, "Actually the taxi was $35.", "I meant $36."]),
        ("taxi", 1, 30, [TAXI, LUNCH, "Oops, it was $15."]),
        ("taxi", 2, 50, [TAXI, "Actually I paid $20 for a taxi yesterday."]),
        ("expense", 2, 50, [TAXI, "Actually I bought a shirt for $20 today."]),
        ("taxi", 1, 35, ["I paid $35 instead of $30 for a taxi today."]),
        ("expense", 1, 30, [TAXI, *RECEIVED]),
        ("income", 5, 2790, [TAXI, *RECEIVED]),
        ("taxi", 0, 0, ["I took the bus instead of a taxi yesterday."]),
        ("taxi", 0, 0, ["Instead of a taxi, I took the bus yesterday."]),
        ("bus", 1, 0, ["I took the bus instead of a taxi yesterday."]),
        ("trip to Rome", 0, 0, ["I went to Madrid instead of Rome last week."]),
        ("flight", 1, 0, ["I flew to Rome yesterday and almost lost my bag."]),
        (
            "concert",
            1,
            80,
            ["I bought two concert tickets for $80 yesterday.", "I went to the concert today."],
        ),
        ("ticket", 2, 80, ["I bought two concert tickets for $80 today."]),
        ("expense", 1, 60, ["I bought three books at $20 each today."]),
        ("book", 3, 60, ["I bought three books at $20 each today."]),
        ("purchase", 1, 62, ["I bought 3 books for $20 each and a pen for $2 today."]),
        ("taxi", 2, 20, ["I took a taxi twice yesterday for $10 each."]),
        ("gym", 3, 0, [GYM]),
        ("gym", 3, 0, [GYM, "I went to the gym yesterday."]),
        ("gym", 3, 0, ["I went to the gym on March 2, 4 and 6."]),
        ("gym", 1, 0, ["I went to the gym on Monday or Tuesday."]),
        ("gym", 1, 0, ["I went to the gym on Monday and bought a hat on Friday."]),
        ("trip", 1, 0, ["I was in Rome on Monday and Tuesday."]),
        ("lunch", 2, 20, ["I paid $10 each time for lunch on Monday and Tuesday."]),
    ],
)
def test_the_figures(told, kind, number, total, lines):
    counted = told(*lines).count(kind)

    assert figures(counted) == (number, f"{total} USD" if total else "")
    assert counted.not_counted == counted.notices == []


@pytest.mark.parametrize(
    ("kind", "line", "reason"),
    [
        ("flight", "I almost flew to Rome yesterday.", "uncertain"),
        ("taxi", "I tried to get a taxi yesterday.", "uncertain"),
        ("gym", "I went to the gym every day last week.", "uncertain"),
        ("wedding", "I bought a dress for the wedding today.", "uncertain"),
        ("expense", "I borrowed $100 from Sam today.", "uncertain"),
        ("concert", "I bought two tickets to a concert.", "planned"),
    ],
)
def test_what_may_not_have_happened_is_listed_and_not_counted(told, kind, line, reason):
    counted = told(line).count(kind)

    assert figures(counted) == (0, "")
    assert [event.reason for event in counted.not_counted] == [reason]


def test_another_price_for_the_same_thing_is_not_added(told):
    counted = told(TAXI, "The taxi cost $35.").count("taxi")

    assert figures(counted) == (1, "30 USD")
    assert counted.notices == ["Uncertain events are not counted; there are 1."]


@pytest.mark.parametrize(
    "line",
    [
        "I bought some books at $20 each today.",
        "I bought 3 books at $20 today.",
        "I bought two dozen roses at $2 each today.",
        "I spent $10 on lunch on Monday and Tuesday.",
    ],
)
def test_an_amount_that_reads_two_ways_is_not_summed(told, line):
    counted = told(line).count("expense")

    assert counted.sums == []
    assert {event.amount_unclear for event in counted.events} == {True}
    assert "Unclear amounts" in counted.notices[0]


def test_a_correction_is_cited_and_can_be_retracted(told):
    memory = told(TAXI, "I meant $35.")
    [_, correction] = memory.count("taxi").events[0].sources

    memory.retract(correction)

    assert figures(memory.count("taxi")) == (1, "30 USD")


def test_each_listed_day_has_its_own_date_and_amount(told):
    memory = told("I ran 5 km on Monday and 8 km on Wednesday last week.")

    assert figures(memory.count("run")) == (2, "13 km")
    assert figures(memory.count("run", since="2026-03-03", until="2026-03-04")) == (1, "8 km")
