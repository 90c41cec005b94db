"""Amounts in untidy chat, and the computed answers to questions about them."""

import gc
from itertools import count

import pytest

from hitherto import Memory
from hitherto.graph.snapshot import Snapshot
from hitherto.memory.recall.inquiry import checked_labels
from hitherto.memory.recall.totals.answer import total_for
from hitherto.memory.recall.totals.clauses import EventClause

WEDNESDAY = "2026-03-11T20:00"
DIARY = """
    02-10 bought a sofa for £900
    02-12 I want to keep coffee under £7 a week
    02-14 my rent is £1,100 a month
    02-20 food budget is £300 a month
    02-21 goal is 8k steps a day
    02-25 coffee 3.10
    03-02 coffee 3.40
    03-02 12 quid on lunch
    03-03 did 9k steps
    03-03 ran 5k this morning in 28 minutes
    03-04 £8 parking again
    03-05 went to the gym
    03-06 big shop came to 64.20
    03-07 we're having 80 guests at the wedding. The wedding budget is £12,000
    03-08 latte was £4.10
    03-08 I take 65 mg of iron
    03-09 uber home £14
    03-09 gym again this morning
    03-10 so far 4,000 steps
    03-10 7,200 steps in the end
    03-10 £22 at Rosa's tonight
    03-10 slept 7.5 hours
    03-11 slept for 390 minutes
    03-11 ran 8 km today
    03-11 two coffees at £3 each
    03-11 my sister spent £50 on dinner
    03-11 upping my coffee budget to £20
    03-11 got paid £2,000 today
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("totals"), embeddings="none", extractor="local") as home:
        yield home


@pytest.fixture(scope="module")
def diary(shared):
    memory = shared.in_namespace("diary")
    for minute, line in enumerate(map(str.strip, DIARY.strip().splitlines())):
        memory.ingest(line[6:], speaker="Ana", at=f"2026-{line[:5]}T12:{minute:02}")
    return memory


@pytest.fixture(scope="module")
def told(shared):
    """Says the lines two hours apart on one day. A bar parts them, and > marks the assistant."""

    numbers = count()

    def tell(lines):
        memory = shared.in_namespace(f"n{next(numbers)}")
        for number, line in enumerate(lines.split(" | ")):
            role = "assistant" if line.startswith(">") else "user"
            memory.ingest(line.lstrip(">"), role=role, at=f"2026-03-11T{10 + 2 * number}:00")
        return memory

    return tell


def ask(memory, question, as_of=WEDNESDAY, entity=None, agent=None, session=None, metadata=None):
    labels = checked_labels(agent, session, metadata)
    return memory._read(
        as_of,
        None,
        lambda now, then: total_for(memory._inquiry(now, then, entity, labels), question),
    )


def test_a_total_says_when_a_message_was_too_long_to_read(told):
    memory = told("I spent $4 on coffee. " + "So it goes. " * 2_000 + "I spent $5 on coffee.")

    assert "longer ones: 1" in memory.count("coffee").notices[0]
    assert "longer ones: 1" in ask(memory, "How much did I spend on coffee this week?").summary


def total(counted):
    return float(sum(each.value for each in counted.sums))


@pytest.mark.parametrize(
    ("kind", "expected", "lines"),
    [
        ("expense", 14.6, "coffee 3.40, lunch 9.20, bus 2.00"),
        ("expense", 0, "Plan for next month:\n- rent $900\n- groceries $300"),
        ("expense", 0, "Still to pay:\n- rent $900\n- electricity $60"),
        ("expense", 0, "ok rough estimate for the trip - flight $400, hotel $300, food $150"),
        ("expense", 12, "Here's my budget. rent $900\ngroceries $300\nAnyway, lunch today was $12"),
        ("expense", 1200, "what I spent against the budget:\nrent $900\ngroceries $300"),
        ("expense", 11, "I will head home now. lunch $9, bus $2"),
        ("expense", 0, "my old gym cost $80"),
        pytest.param("expense", 2400, "lunch $8, " * 300, id="a sentence of 3,000 characters"),
        ("coffee", 6.8, "coffee 3.40 | coffee 3.40"),
        ("coffee", 5, "I spent $5 on coffee | that $5 coffee was awful"),
        ("coffee", 11, "I spent $5 on coffee today | Actually, I just spent $6 on coffee today"),
        ("coffee", 4.2, "Long morning. I nipped out and got a flat white; it was $4.20."),
        ("coffee", 3.9, "Prices are mad, though my $3.90 espresso today was worth it"),
        ("food", 74.2, "lunch was a tenner | big shop came to 64.20 | £8 parking again"),
        ("expense", 40, "spent 40 on petrol"),
        ("expense", 20, "twenty quid on a haircut, daylight robbery"),
        ("expense", 45, "went to the pub last night. £45 gone"),
        ("expense", 340, "car failed its MOT, ended up paying £340 for brakes"),
        ("expense", 9, "can you believe I paid $9 for a latte?"),
        ("expense", 35, "they charged me $35 for the bag"),
        ("expense", 60, "got a £60 parking fine"),
        ("expense", 90, "blew my budget with a $90 dinner"),
        ("expense", 20, "Sam paid $40 and I paid $20"),
        ("expense", 30, "dinner was $60, we split it so my share was $30"),
        ("expense", 14, "lunch £12 | actually it was 14"),
        ("expense", 14, "lunch £12 | *£14"),
        ("lunch", 12.5, ">How much was lunch? | 12.50"),
        ("taxi", 30, "taxi $10 | taxi $20 | I've spent $30 on taxis so far this week"),
        ("coffee", 3.6, "grabbed a flat white on the way in, 3.60"),
        ("lunch", 14, "I spent $14 on lunch, can you track that? | Have I spent $9 on lunch?"),
        ("lunch", 14, "Could you log that I spent $14 on lunch?"),
        ("expense", 2200, "spent two hundred dollars on groceries | paid 2 grand for the boiler"),
        ("expense", 0, "Houses here cost $500,000"),
        ("lunch", 16, "Talking of lunch, I just spent $16 on mine"),
        ("groceries", 87, "Groceries were $87 after a $10 coupon"),
        ("groceries", 78, "Groceries were $87 | I ran 5 km | scratch that, groceries were $78"),
        ("expense", 30, "Spent $30 on gas, $20 less than last time"),
        ("expense", 22, "cinema tickets 2 x £11"),
        ("expense", 7.95, "Here's the receipt:\nMilk £1.45\nChicken £6.50\nTOTAL £7.95"),
        ("expense", 0, "Bought a $5 coffee with a $20 bill"),
        ("expense", 0, "brunch came to £46, split it with Dan so £23 each"),
        ("run", 9.6, "ran 10 km before work | actually my watch says 9.6 km"),
        ("run", 7, "ran 7 km | my shoes have done 600 km of running"),
        ("acme", 45, "spent 4 hours on Globex and 45 minutes on Acme | Acme will need 9 hours"),
        ("acme", 6, "billed 6 hours to Acme | Acme meeting got pushed by 2 hours"),
        ("steps", 11200, "so far 4,000 steps | 11,200 steps in the end"),
        ("steps", 7000, "5000 steps this morning | another 2000 steps after dinner"),
        ("steps", 9200, "did 8,200 steps today | sorry 9,200"),
        ("steps", 8400, "steps: 8400 | my wife did 14,000 steps today"),
        ("run", 13, "ran 5k yesterday | 8 km run today | I usually run 5 km on Sundays"),
    ],
)
def test_an_amount_counts_however_it_is_put(told, kind, expected, lines):
    assert total(told(lines).count(kind)) == expected


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("if I spent $5 a day on coffee, what's that a year?", None),
        ("is $14 too much for a sandwich?", None),
        ("the project budget is $50,000", None),
        ("I'm trying to keep lunch under $60 a week", None),
        ("the new phone costs $999", None),
        ("I'd never pay $7 for a coffee", None),
        ("bitcoin hit $100,000 today", None),
        ("meeting at 3.40 about coffee", None),
        ("dinner 7.30 with Sam", None),
        ('My friend texted: "I spent $300 on shoes today"', None),
        ("Translate to French: I paid $30 for a taxi", None),
        (">I spent $5 on coffee today.", None),
        ("dave paid £30 for the cab", "someone_else"),
        ("Sam bought me a coffee for $4", "someone_else"),
        ("the company spent $2m on ads last year", "someone_else"),
        ("I'm thinking of buying a $900 laptop", "planned"),
        ("my rent is $1,200 a month", "uncertain"),
        ("they quoted me £800 for the boiler", "uncertain"),
        ("I've got $300 in savings", "uncertain"),
        ("I finished the $2M proposal today", "uncertain"),
        ("returned the shoes and got my $80 back", "uncertain"),
    ],
)
def test_a_figure_that_is_not_the_speakers_spending_is_not_summed(told, line, reason):
    counted = told(line).count("expense")

    assert (counted.count, counted.sums) == (0, [])
    assert [event.reason for event in counted.not_counted] == [reason] * bool(reason)


@pytest.mark.parametrize(
    ("kind", "number", "lines"),
    [
        ("coffee", 2, "had a coffee this morning | had a coffee this afternoon"),
        ("coffee", 0, "I love coffee | bought a coffee table for $200 | no coffee today"),
        ("gym", 2, "gym again this morning | went to the gym yesterday"),
        ("gym", 0, "I should go to the gym | I joined a gym | didn't make it to the gym"),
        ("gym", 0, "going to the gym tonight | my gym was flooded"),
        ("run", 1, "ran a load test today | we ran out of bread | I ran a half marathon on Sunday"),
        ("run", 0, "run it again today"),
        ("yoga", 1, "got a yoga mat today | switched yoga studios | did a yoga class tonight"),
        ("dentist", 0, "got a letter from the dentist | had to cancel the dentist today"),
        ("book", 0, "I just booked it | I need to book a table"),
    ],
)
def test_events_without_a_figure(told, kind, number, lines):
    assert told(lines).count(kind).count == number


def test_one_price_on_two_days_is_two_and_a_repeat_at_once_is_named(memory):
    for at in ("02T09:00", "03T09:00"):
        memory.ingest("My coffee was $4.", at=f"2026-03-{at}")
    for at in ("04T09:00", "04T09:01"):
        memory.ingest("I spent $4 on coffee.", at=f"2026-03-{at}")

    counted = memory.count("coffee")

    assert (total(counted), [event.reason for event in counted.not_counted]) == (12, ["uncertain"])


def test_a_callers_claim_and_the_words_beside_it_count_once_each(memory):
    claim = {"subject": "user", "attribute": "taxi", "value": "$30", "category": "event"}
    memory.ingest("I paid $30 for a taxi. Lunch was $12.", claims=[claim])
    memory.ingest("coffee $4", claims=[])

    assert (memory.count("expense").count, total(memory.count("expense"))) == (3, 46)


def test_a_callers_event_counts_until_it_is_ended(memory):
    taxi = {"subject": "user", "attribute": "taxi", "value": "$30", "category": "event"}
    memory.ingest("I paid $30 for a taxi.", claims=[taxi], at="2026-03-01")
    memory.ingest("I like taxis.", claims=[taxi | {"value": "nice", "category": "preference"}])
    assert memory.count("taxi").count == 1

    memory.ingest("That was not mine.", claims=[taxi | {"mode": "end"}], at="2026-03-02")

    assert [event.reason for event in memory.count("taxi").not_counted] == ["cancelled"]
    assert total(memory.count("taxi", as_of="2026-03-01T12:00")) == 30


def test_what_is_forgotten_or_retracted_is_not_counted(memory):
    memory.ingest("I paid $30 for a taxi today. Lunch was $12.")
    memory.ingest("coffee $4", id="coffee")
    [taxi] = memory.count("taxi").events[0].facts

    memory.forget(taxi)
    memory.retract("coffee")

    assert [event.text for event in memory.count("expense").events] == ["Lunch was $12."]


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (
            "how much did i spend on food in March",
            [
                "1–11 Mar 2026: £89.70 in total (5 items)",
                "groceries £64.20 (1), coffee £13.50 (3), lunch £12 (1)",
                "other kinds: Rosa's £22 (1), taxi £14 (1), parking £8 (1)",
            ],
        ),
        ("How much have I spent this week?", ["5–11 Mar 2026: £110.30", "9–11 Mar 2026: £42 "]),
        ("What did I spend last month?", ["1–28 Feb 2026: £903.10", "not counted: 1 item"]),
        ("Long day. How much have I spent on coffee and lunch this month?", ["£25.50"]),
        ("How much did coffee cost me in the last 7 days?", ["5–11 Mar 2026: £10.10"]),
        ("How much did my sister spend this week?", ["Sister:", "£50"]),
        ("How much have I earned this month?", ["£2,000"]),
        ("How far have I run this month?", ["13 km"]),
        ("How many hours did I sleep this week?", ["14 hours"]),
        ("how many steps yesterday?", ["10 Mar 2026: 7,200 steps"]),
        ("What's my average daily step count?", ["8,100 steps a day over the 2 days"]),
        ("How many times did I go to the gym this month?", ["2 times"]),
        ("How many coffees have I had this month?", ["4 times"]),
        ("Which day in March did I spend the most?", ["most: £64.20 (6 Mar)"]),
        ("Which month did I spend the least on coffee?", ["least: £3.10 (25–28 Feb)"]),
        ("Am I within my coffee budget?", ["at most £20 a week", "£9.90 left", "£14 left"]),
        ("Was I within my coffee budget last week?", ["over it by £0.50"]),
        ("How much of my food budget is left?", ["£300 a month", "£210.30 left"]),
        ("Did I hit my step goal yesterday?", ["at least 8,000 steps a day", "800 steps short"]),
        (
            "How many weeks did I stay under my coffee budget?",
            ["2 of 3 weeks", "2–8 Mar £7.50 against £7 (not met)", "£6 against £20 (met)"],
        ),
    ],
)
def test_a_question_gets_its_computed_answer(diary, question, parts):
    summary = ask(diary, question).summary

    assert [part for part in parts if part not in summary] == [], summary


@pytest.mark.parametrize(
    "question",
    [
        "How much is my rent?",
        "How much do I spend on rent?",
        "How many guests are we having?",
        "What's our budget?",
        "What's my coffee budget?",
        "Are we over the wedding budget?",
        "How much iron do I take?",
        "How much did I pay for the sofa?",
        "How much should I spend on coffee?",
        "What's the average cost of a coffee?",
        "How much did the Romans spend on roads?",
        "How many books have I read?",
        "How long have I lived here?",
        "How much did I spend on flights this month?",
        "I spent ages on that.",
        "What did I spend most of Monday doing?",
    ],
)
def test_a_question_about_a_stated_value_gets_none(diary, question):
    assert ask(diary, question) is None


def test_a_budget_that_was_given_up_is_not_held_against_anyone(told):
    memory = told("my coffee budget is $5 a week | coffee $9")
    assert "over it by $4" in ask(memory, "Am I within my coffee budget?").summary

    memory.ingest("I'm scrapping the coffee budget", at="2026-03-11T15:00")

    assert ask(memory, "Am I within my coffee budget?") is None


def test_each_speaker_has_a_figure_and_the_filters_hold(memory):
    question = "How much did we spend on coffee today?"
    memory.ingest("coffee $3", id="a", speaker="Ana", at="2026-03-11T09:00", session="s")
    memory.ingest("coffee $4", speaker="Ana", at="2026-03-11T11:00", metadata={"app": 1})
    memory.ingest("coffee $5", speaker="Bo", at="2026-03-11T12:00", agent="kit")

    def figures(**filters):
        return [word for word in ask(memory, question, **filters).summary.split() if "$" in word]

    assert figures() == ["$7", "$5"]
    assert figures(entity="Bo") == figures(agent="kit") == ["$5"]
    assert figures(metadata={"app": 1}) == ["$4"]
    assert figures(as_of="2026-03-11T10:00") == figures(session="s") == ["$3"]
    assert ask(memory, question, session="s").sources == ["a"]


def test_what_is_unclear_comes_first_and_a_refund_would_lessen_the_sum(told):
    memory = told("coffee $4 | I bought shoes for $80 | returned the shoes and got my $80 back")

    answer = ask(memory, "How much have I spent today?")

    assert "$84 in total" in answer.summary and "the total is $4." in answer.summary
    assert [item.text.startswith("Not counted") for item in answer.items] == [True, False, False]


def test_a_corrected_item_shows_its_new_figure_and_other_distances_are_named(told):
    memory = told("ran 10 km today | sorry, 9.6 km | did 5 km at the track")

    answer = ask(memory, "How far have I run today?")

    assert [item.text for item in answer.items] == ["ran 10 km today (corrected to 9.6 km)"]
    assert "other kinds: track 5 km" in answer.summary


def test_what_two_speakers_tell_of_one_purchase_counts_once(memory):
    memory.ingest("Ana got groceries for €12 today", speaker="Bo", at="2026-03-11T09:00")
    memory.ingest("I got groceries for €12", speaker="Ana", at="2026-03-11T11:00")
    memory.ingest("Ana spent €30 on lunch, right?", speaker="Bo", at="2026-03-11T12:00")

    assert total(memory.count("expense")) == 12


def test_hours_are_summed_whichever_verb_the_question_has(told):
    memory = told("billed 6 hours to Acme | 3.5h on Acme, 2h on Globex")

    assert "9 hours 30 minutes" in ask(memory, "How many hours did I work on Acme today?").summary


def test_a_turn_that_was_read_is_not_kept_once_it_is_erased(memory):
    def is_kept():
        gc.collect()
        return any(
            type(each) is EventClause and "Quibble" in each.text for each in gc.get_objects()
        )

    memory.ingest("coffee $4 at Quibble", id="secret")
    assert total(memory.count("coffee")) == 4 and is_kept()

    memory.erase(["secret"])

    assert not is_kept()


def test_today_is_the_speakers_own(memory):
    memory.ingest("coffee $3", at="2026-03-12T08:00+09:00")

    answer = ask(memory, "How much have I spent today?", as_of="2026-03-11T23:30Z")

    assert "12 Mar 2026: $3" in answer.summary


def test_a_total_reads_no_more_rows_in_a_larger_namespace(memory, monkeypatch):
    memory.ingest_batch([{"text": f"coffee ${n}", "at": f"2026-03-0{n}"} for n in (2, 3, 4)])
    rows, select = [], Snapshot.select
    monkeypatch.setattr(
        Snapshot, "select", lambda *a, **k: rows.extend(found := select(*a, **k)) or found
    )

    def rows_read():
        rows.clear()
        assert "$9" in ask(memory, "How much did I spend on coffee this month?").summary
        assert total(memory.count("coffee", since="2026-03-01")) == 9
        return len(rows)

    before = rows_read()
    others = ["I bought a hat for $9 today.", "I went to Oslo.", "I love jazz."]
    memory.ingest_batch([{"text": text, "at": "2026-03-05"} for text in others * 20])
    memory.ingest_batch([{"text": "I paid $4 for coffee.", "at": "2025-06-05"}] * 20)

    assert rows_read() == before
