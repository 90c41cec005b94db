"""Lists and what is coming up, worked out from untidy chat."""

from datetime import UTC, date, datetime, timedelta

import pytest

from hitherto.memory.recall.inquiry import checked_labels
from hitherto.memory.recall.lists import turns
from hitherto.memory.recall.lists.answer import list_for

TODO, SHOPPING, AHEAD = (
    "what's left on my to-do list?",
    "whats on the shopping list",
    "what's coming up?",
)
MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)


def chat(memory, *lines, **labels):
    """A line is said a minute after the last. A number moves to that day of March 2026, ">" marks
    the assistant, and "Name| " a speaker."""
    at, ids = MONDAY, []
    for line in lines:
        if isinstance(line, int):
            at = MONDAY.replace(day=line)
            continue
        at += timedelta(minutes=1)
        speaker, _, text = line.lstrip("> ").rpartition("| ")
        role = "assistant" if line.startswith(">") else "user"
        said = memory.ingest(text, at=at, role=role, speaker=speaker or None, **labels)
        ids.append(said.episode.id)
    return ids


def ask(memory, question, as_of="2026-03-05T20:00", entity=None, agent=None, session=None):
    labels = checked_labels(agent, session, None)
    return memory._read(
        as_of,
        None,
        lambda graph, then: list_for(memory._inquiry(graph, then, entity, labels), question),
    )


def items(memory, question=TODO, **options):
    answer = ask(memory, question, **options)
    return answer and sorted(item.text for item in answer.items)


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        (["Speaking of dogs, I need to ring the vet."], ["ring the vet"]),
        (["ugh i gotta renew my passport, it runs out in may"], ["renew my passport"]),
        (
            ["remind me to water the plants and take the bins out"],
            ["take the bins out", "water the plants"],
        ),
        (["can you remind me to pay rent?"], ["pay rent"]),
        (["dont let me forget to post mums card"], ["post mums card"]),
        (
            ["todo: fix the gate, email priya, book mot"],
            ["book mot", "email priya", "fix the gate"],
        ),
        (
            ["my to do list:\n- fix the gate\n- [x] pay rent\n- laundry"],
            ["fix the gate", "laundry"],
        ),
        (["things to do this week\n1. fix the gate\n2. pay rent"], ["fix the gate", "pay rent"]),
        (["put 'descale kettle' on my todo list pls"], ["descale kettle"]),
        (["need to buy salt and pepper"], ["buy salt and pepper"]),
        (
            ["i have to email Tom and Priya about the budget"],
            ["email Tom and Priya about the budget"],
        ),
        (["> What's on your to-do list today?", "laundry, tax return"], ["laundry", "tax return"]),
        (["> Any tasks you want me to track?", "Call the plumber."], ["Call the plumber"]),
        (["I need to ring the vet", 3, "i really need to call the vet"], ["call the vet"]),
        (["I need to ring the vet about Milo's jab", 3, "rang the vet"], []),
        (["I need to ring the vet", "> Did you ring the vet?", "yep, done"], []),
        (["I need to ring the vet", 3, "> Did you ring the vet?", "yes"], []),
        (["I need to ring the vet", 3, "> Did you ring the vet?", "not yet"], ["ring the vet"]),
        (["I need to ring the vet", "actually never mind"], []),
        (["I need to renew my passport", 3, "finally renewed my passport!!"], []),
        (["I need to renew my passport", 3, "passport is sorted"], []),
        (["I need to write the report", 3, "I finished the report."], []),
        (["I need to get the van serviced", 3, "van is serviced"], []),
        (["todo: renew my passport, mine has expired"], ["renew my passport"]),
        (["I need to book the hall", 3, "no longer need to book the hall"], []),
        (["I need to book the hall", 3, "i dont need to book the hall after all"], []),
        (["todo: pay rent, fix the gate", 3, "paid rent and fixed the gate"], []),
        (
            ["todo: pay rent, fix the gate", 3, "paid rent but havent fixed the gate"],
            ["fix the gate"],
        ),
        (
            ["todo: pay rent, fix the gate", 3, "paid rent, still need to fix the gate"],
            ["fix the gate"],
        ),
        (["todo: pay rent, fix the gate", 3, "did everything except the gate"], ["fix the gate"]),
        (["todo: pay rent, fix the gate", 3, "clear my to-do list"], []),
        (["todo: pay rent, fix the gate", 3, "don't clear the list"], ["fix the gate", "pay rent"]),
        (
            ["todo: pay rent, fix the gate", 3, "don't remove pay rent"],
            ["fix the gate", "pay rent"],
        ),
        (
            ["todo: pay the gas bill, pay the water bill", 3, "paid the gas bill"],
            ["pay the water bill"],
        ),
        (["I need to pay the water bill", 3, "paid the gas bill"], ["pay the water bill"]),
        (["todo: call mum, call the bank", 3, "called mum"], ["call the bank"]),
        (
            ["I need to ring the vet", 3, "rang the vet", 4, "need to ring the vet again"],
            ["ring the vet"],
        ),
        (["I need to ring the vet", 3, "forgot to ring the vet"], ["ring the vet"]),
        (["I need to ring the vet", 3, "have i rung the vet?"], ["ring the vet"]),
        (["I need to ring the vet", 3, "> You rang the vet."], ["ring the vet"]),
        (["TODO\n[ ] review PR 412\n[ ] review PR 418", 3, "reviewed PR 412"], ["review PR 418"]),
        (
            ["brain dump: need to write the memo and send it to Jo"],
            ["send the memo to Jo", "write the memo"],
        ),
        (["I need to fix the gate", 3, "I love that old gate"], ["fix the gate"]),
    ],
)
def test_tasks_open_and_close(memory, lines, left):
    chat(memory, *lines)

    assert items(memory) == left


@pytest.mark.parametrize(
    "lines",
    [
        ["Hmm, I need to think about that."],
        ["Thanks, but I have to go now."],
        ["I need to get this test passing"],
        ["I've got to run, but thanks"],
        ["we're out of memory on the worker"],
        ["why does this leak?\n```\nTODO: close the socket\n```"],
        ["I need you to write a poem about owls."],
        ["I need to sort a list in Python. Can you show me how?"],
        ["do i need to renew my passport?"],
        ["I don't need to ring the vet."],
        ["My sister needs to renew her passport."],
        ["I have to say, that film was great"],
        ["if it rains i'll have to cancel the picnic"],
        ["how do I add an element to a list in python"],
        ["i dreamt that I need to sit my exams again"],
        ["my boss said I need to update the figures"],
        ["> You need to drink more water."],
        ["> What's on your to-do list today?", "Mostly just some odds and ends."],
        ["> Anything else for the list?", "nope, thanks"],
        ["can you proofread this email from my boss:\nI need to see the figures by Friday."],
    ],
)
def test_musings_and_requests_are_no_items(memory, lines):
    chat(memory, *lines)

    assert ask(memory, "what's on my list?") is None


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ([], ["bread", "eggs", "milk"]),
        (["> Added.", "oh and bin bags"], ["bin bags", "bread", "eggs", "milk"]),
        (
            ["and jam", "> Ok.", "and tea", "> Ok.", "also whats for tea"],
            ["bread", "eggs", "jam", "milk", "tea"],
        ),
        ([3, "shopping list:\n* mac and cheese"], ["bread", "eggs", "mac and cheese", "milk"]),
        (["oh and chopped tomatoes"], ["bread", "chopped tomatoes", "eggs", "milk"]),
        ([3, "add to the shopping list: foil"], ["bread", "eggs", "foil", "milk"]),
        ([3, "got the bread, eggs are so dear now"], ["eggs", "milk"]),
        (["add butter too"], ["bread", "butter", "eggs", "milk"]),
        ([3, "we're out of coffee"], ["bread", "coffee", "eggs", "milk"]),
        ([3, "put eggs on the grocery list"], ["bread", "eggs", "milk"]),
        ([3, "I need to buy stamps"], ["bread", "buy stamps", "eggs", "milk"]),
        ([3, "take eggs off"], ["bread", "milk"]),
        ([3, "take the eggs and milk off the shopping list"], ["bread"]),
        ([3, "can you remove bread from the list?"], ["eggs", "milk"]),
        ([3, "take eggs off the list and add jam"], ["bread", "jam", "milk"]),
        ([3, "got milk and bread"], ["eggs"]),
        ([3, "picked up the milk on the way home"], ["bread", "eggs"]),
        ([3, "got milk, they had no eggs"], ["bread", "eggs"]),
        ([3, "got the milk and bread but they were out of eggs"], ["eggs"]),
        ([3, "add nappies"], ["bread", "eggs", "milk", "nappies"]),
        ([3, "got everything but the eggs"], ["eggs"]),
        ([3, "back from the shop, got everything except eggs and bread"], ["bread", "eggs"]),
        ([3, "clear the list"], []),
        ([3, "got milk", 4, "add milk to the list"], ["bread", "eggs", "milk"]),
        ([3, "I had eggs for breakfast"], ["bread", "eggs", "milk"]),
        ([3, "how long do you boil eggs"], ["bread", "eggs", "milk"]),
        (
            [3, "add sun cream to my packing list", "clear the packing list"],
            ["bread", "eggs", "milk"],
        ),
    ],
)
def test_a_shopping_list_is_kept(memory, lines, left):
    chat(memory, "add milk, eggs and bread to the shopping list", *lines)

    assert items(memory, SHOPPING) == left


def test_named_lists_stay_apart(memory):
    chat(memory, "add milk to the shopping list", "packing list: tent, torch", "todo: pay rent")

    assert items(memory, "show me the packing list") == ["tent", "torch"]
    assert items(memory, "what do I still need to do?") == ["pay rent"]
    assert items(memory, "what do we need to buy?") == ["milk"]
    assert items(memory, "what's on my lists?")[:2] == [
        "milk (shopping list)",
        "pay rent (to-do list)",
    ]
    assert ask(memory, "what's on my reading list?") is None


@pytest.mark.parametrize(
    "later",
    [
        "nearly finished the tax return",
        "I think I sent the tax return",
        "my accountant sent the tax return",
    ],
)
def test_an_item_that_may_be_closed_is_kept_with_the_later_words(memory, later):
    ids = chat(memory, "I need to send the tax return", 4, later)

    answer = ask(memory, TODO)

    text = f'send the tax return (unclear: said on 4 March 2026, "{later}")'
    assert answer.items == [(text, date(2026, 3, 2), ids)]
    assert "Unclear" in answer.summary


def test_the_summary_counts_what_is_closed_and_does_not_name_it(memory):
    ids = chat(
        memory, "todo: pay rent, fix the gate", 3, "paid rent", "tick the dentist off my list"
    )

    answer = ask(memory, TODO)

    assert answer.summary == (
        "The to-do list has 1 open item on 5 March 2026, going by what was said since 2 March "
        "2026. 1 more was done or dropped."
    )
    assert answer.sources == ids[:2]


def test_each_speaker_has_their_own_tasks_and_all_share_a_named_list(memory):
    chat(
        memory, "Ana| I need to call mum", "Ben| I need to call mum", "Ben| I need to fix the gate"
    )
    chat(memory, 3, "Ana| add jam to the shopping list", "Ben| called mum", "Ben| got the jam")

    assert items(memory) == ["Ana: call mum", "Ben: fix the gate"]
    assert items(memory, "what's on Ben's to-do list?") == ["fix the gate"]
    assert items(memory, "what does Ben still need to do?") == ["fix the gate"]
    assert items(memory, entity="Ana") == ["call mum"]
    assert items(memory, SHOPPING) == []


def test_only_what_is_offered_counts(memory):
    chat(memory, "I need to fix the gate", 4, "fixed the gate", session="home")
    (invoice,) = chat(memory, "I need to send the invoice", agent="work")

    assert items(memory, as_of="2026-03-03", session="home") == ["fix the gate"]
    assert items(memory, "what was on my to-do list two days ago?", session="home") == [
        "fix the gate"
    ]
    assert items(memory, agent="work") == ["send the invoice"]
    assert ask(memory, TODO, as_of="2026-03-01") is None
    memory.retract(invoice)
    assert items(memory) == []


@pytest.mark.parametrize(
    "question",
    [
        "where do I live?",
        "list the planets",
        "give me a list of good films",
        "what do I need to do to get a visa?",
        "how do I reverse the list in python?",
        "what are the upcoming features in python?",
        "any tips for making a to-do list?",
        "what am I doing wrong?",
        "write a function that sorts my list",
        "why is my list empty after the loop?",
        "what does my task return on a timeout?",
        "can you add stamps to my to-do list?",
        "what do I need to do here?",
        "how do I share my calendar?",
        "what's coming up in the next release?",
        "what's happening?",
        "I have plans",
    ],
)
def test_other_questions_get_no_list(memory, question):
    chat(memory, "I need to fix the gate", "I have the dentist on 12 March")

    assert ask(memory, question) is None


def test_chatter_is_not_read(memory, monkeypatch):
    chatter = [f"What do you think is the most interesting thing about owl {n}?" for n in range(20)]
    chat(memory, "I need to fix the gate", *chatter, "I have the dentist on 12 March")
    read = []
    monkeypatch.setattr(turns, "borrowed_spans", lambda text: read.append(text) or [])

    assert items(memory) == ["fix the gate"]
    assert len(items(memory, AHEAD)) == 1
    assert len(read) < 6


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        ([], ["Thursday 12 March 2026, 15:00"]),
        ([3, "dentist moved to the 19th"], ["Thursday 19 March 2026"]),
        ([3, "they moved the dentist from 12 March to 17 March"], ["Tuesday 17 March 2026"]),
        (["> Noted.", "sorry, it's now on 13 March"], ["Friday 13 March 2026"]),
        ([3, "dentist is 20 March instead of 12 March"], ["Friday 20 March 2026"]),
        ([3, "dreading the dentist on 12 March"], ["Thursday 12 March 2026, 15:00"]),
        ([3, "haircut booked, 9 March"], ["Monday 9 March 2026", "Thursday 12 March 2026, 15:00"]),
        ([3, "had to cancel the dentist because work put a meeting in"], []),
        ([3, "cancelled the dentist"], []),
        ([3, "decided not to go to the dentist"], []),
        ([3, "I decided against the dentist"], []),
        ([3, "cant make the dentist, called it off"], []),
        (
            [3, "cancelled the dentist", "rebooked the dentist for 2 April"],
            ["Thursday 2 April 2026"],
        ),
        ([3, "I swim every Friday"], ["Thursday 12 March 2026, 15:00"]),
        ([3, "the dentist isn't cancelled"], ["Thursday 12 March 2026, 15:00"]),
        ([3, "cancelled my haircut appointment"], ["Thursday 12 March 2026, 15:00"]),
        ([3, "I have a job interview tomorrow"], ["Thursday 12 March 2026, 15:00"]),
        ([5, "I walked 5 miles today"], ["Thursday 12 March 2026, 15:00"]),
        ([3, "whats the weather on saturday"], ["Thursday 12 March 2026, 15:00"]),
        (
            [3, "flying to lisbon on saturday!"],
            ["Saturday 7 March 2026", "Thursday 12 March 2026, 15:00"],
        ),
    ],
)
def test_plans_ahead_follow_their_moves(memory, lines, days):
    chat(memory, "i've got a dentist appointment on 12 March at 3pm", *lines)

    assert [item.text.partition(": ")[0] for item in ask(memory, AHEAD).items] == days


def test_a_moved_plan_outlasts_its_first_date(memory):
    chat(memory, "I have the dentist on 4 March", 3, "dentist moved to 20 April")

    (text,) = items(memory, AHEAD, as_of="2026-04-01")

    assert text.startswith("Monday 20 April 2026")


def test_a_plan_that_may_be_off_is_kept_with_the_later_words(memory):
    chat(memory, "We have the school play on 12 March.", 3, "the play might be cancelled")

    (text,) = items(memory, AHEAD)

    assert text.endswith('(unclear: said on 3 March 2026, "the play might be cancelled")')


@pytest.mark.parametrize(
    ("item", "later"),
    [
        ("email the landlord", "the landlord emailed me about parking"),
        ("pay the March gas bill", "paid the February gas bill"),
        ("buy coffee", "I don't need coffee to wake up"),
    ],
)
def test_words_in_common_do_not_close_an_item(memory, item, later):
    chat(memory, f"todo: {item}", 3, later)

    (text,) = items(memory)

    assert text.startswith(item)


def test_two_plans_in_a_sentence_outlast_other_news_of_their_people(memory):
    chat(memory, "we have Mia's wedding on June 20th and the hen do on May 30th")
    chat(memory, 4, "Mia moved to Bristol on Monday")

    assert items(memory, AHEAD) == [
        "Saturday 20 June 2026: we have Mia's wedding on June 20th",
        "Saturday 30 May 2026: the hen do on May 30th",
    ]


def test_a_cancelled_plan_is_counted_and_not_named(memory):
    ids = chat(memory, "I have Dad's birthday on 20 March", 3, "gutted, can't make Dad's birthday")

    summary = "Memory knows of 0 dated plans from 5 March 2026 on. 1 more was cancelled."
    assert ask(memory, AHEAD) == (summary, [], ids)


def test_a_forgotten_turn_opens_nothing(memory):
    claim = {"subject": "Ana", "attribute": "task", "value": "gate"}
    said = memory.ingest("I need to fix the gate", at="2026-03-02", claims=[claim])
    assert items(memory) == ["fix the gate"]

    memory.forget([said.facts[0].id])

    assert ask(memory, TODO) is None


def test_a_question_narrows_plans_by_period(memory):
    chat(memory, "I have the dentist on 12 March.", "We fly to Lisbon on 3 April.")

    assert items(memory, "what's in my calendar next week?") == [
        "Thursday 12 March 2026: I have the dentist on 12 March"
    ]
    assert len(items(memory, "any trips planned?")) == 2


def test_a_callers_dated_claim_is_a_plan_until_it_is_ended(memory):
    claim = {"subject": "Ana", "attribute": "event", "value": "recital", "mode": "add"}
    dated = claim | {"valid_from": "2026-03-20", "text": "Ana plays at a recital."}
    memory.ingest("synced", at="2026-03-02", claims=[dated])

    assert items(memory, AHEAD) == ["Friday 20 March 2026: Ana plays at a recital"]
    memory.ingest("synced again", at="2026-03-03", claims=[dated | {"mode": "end"}])
    assert not items(memory, AHEAD)
