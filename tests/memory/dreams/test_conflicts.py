"""A dream asks a model which facts cannot both hold, and code decides what follows."""

from datetime import UTC, datetime

import pytest
from scripted_claude import answer

from hitherto.language.wording.replacements import says_replaced

JAN, MAR, MAY = (datetime(2025, month, 1, tzinfo=UTC) for month in (1, 3, 5))
MOVED = "I moved from Oslo to Faro."
REJECTED = ["1 of the model's suggestions failed the checks and were left out."]


def say(memory, attribute, value, at, words=None, *, role="user", subject="Ada", **claim):
    stated = {"subject": subject, "attribute": attribute, "value": value, **claim}
    return memory.ingest(words or f"{value}.", at=at, role=role, claims=[stated]).facts[0]


def finds(claude, *pairs, confidence=1.0):
    """The model points at these pairs of values, older first, wherever it is shown both."""

    def reply(request):
        if "conflict" not in request.system:
            return answer({"conclusions": []})
        texts = [fact["text"] for fact in request.data["facts"]]
        shown = [[[n for n, text in enumerate(texts) if v in text] for v in pair] for pair in pairs]
        fields = {"why": "A secret of another fact.", "confidence": confidence}
        found = [{"older": a[0], "newer": b[0], **fields} for a, b in shown if a and b]
        return answer({"conflicts": found})

    claude.otherwise = reply


def made(dreamt):
    return [(edit.kind, edit.status) for edit in dreamt.edits]


def current(memory):
    return {fact.value for fact in memory.facts(limit=1000).facts}


@pytest.mark.parametrize("undo", ["revert", "retract", "erase"])
def test_the_older_is_closed_unasked_where_the_words_say_so(backend, claude, memory, undo):
    oslo = say(memory, "base", "Oslo", JAN)
    alone = memory.digest().digest
    faro = say(memory, "home base", "Faro", MAY, MOVED, valid_from=MAR)
    both = memory.digest().digest
    finds(claude, ("Oslo", "Faro"))

    dreamt = memory.dream()

    assert (made(dreamt), current(memory)) == ([("close", "applied")], {"Faro"})
    why = memory.why(oslo.id)
    assert (why.fact.valid_to, why.ended_by.words) == (MAR, MOVED)
    assert why.edits[0].reason.endswith(faro.text)
    assert "secret" not in memory.log().model_dump_json()
    if undo == "revert":
        memory.revert(dreamt.id)
        assert (memory.dream().edits, memory.digest().digest) == ([], both)
    else:
        getattr(memory, undo)(faro.sources[0])
        assert memory.digest().digest == alone
    assert undo != "erase" or "Faro" not in memory.log().model_dump_json()
    assert memory.verify().ok


@pytest.mark.parametrize(
    ("older", "newer", "words", "confidence"),
    [
        ("base", "base now", "Faro is lovely.", 1),
        ("birth town", "town", MOVED, 1),
        ("base", "home base", "I flew from Oslo to Faro.", 1),
        ("base", "home base", MOVED, 0.7),
    ],
)
def test_any_other_finding_waits_for_review(claude, memory, older, newer, words, confidence):
    say(memory, older, "Oslo", JAN)
    say(memory, newer, "Faro", MAR, words)
    finds(claude, ("Oslo", "Faro"), ("Oslo", "Faro"), confidence=confidence)

    dreamt = memory.dream()

    assert (made(dreamt), current(memory)) == ([("close", "proposed")], {"Oslo", "Faro"})
    memory.approve(dreamt.id)
    assert current(memory) == {"Faro"}


@pytest.mark.parametrize(
    "flaw", ["assistant", "pinned", "said again", "plan", "temporary", "stranger", "topic", "order"]
)
def test_a_finding_that_fails_a_check_is_left_out(claude, memory, flaw):
    oslo = say(memory, "base", "Oslo", JAN)
    newer = {
        "assistant": {"role": "assistant"},
        "plan": {"valid_from": MAY},
        "temporary": {"valid_to": "2100-01-01"},
        "stranger": {"subject": "Bo"},
        "topic": {"attribute": "holiday", "category": "event"},
    }.get(flaw, {})
    say(memory, **{"attribute": "home base", "value": "Faro", "at": MAR, "words": MOVED, **newer})
    if flaw == "pinned":
        memory.pin(oslo.id)
    if flaw == "said again":
        say(memory, "base", "Oslo", MAY)
        say(memory, "home base", "Faro", "2025-06-01")
    finds(claude, ("Faro", "Oslo") if flaw == "order" else ("Oslo", "Faro"))

    dreamt = memory.dream()

    assert (dreamt.edits, dreamt.notices) == ([], REJECTED)


@pytest.mark.parametrize("decision", ["none", "decline", "revert"])
def test_it_is_proposed_again_only_on_news_since_the_decision(claude, memory, decision):
    say(memory, "base", "Oslo", JAN)
    say(memory, "town", "Faro", MAR)
    say(memory, "port", "Cork", MAR)
    finds(claude, ("Oslo", "Faro"))
    run = memory.dream().id
    if decision != "none":
        getattr(memory, decision)(run)

    say(memory, "pet", "Rex", MAY)
    finds(claude, ("Oslo", "Faro"), ("Oslo", "Cork"))
    assert memory.dream().edits == []

    say(memory, "flat", "Lund", MAY)
    finds(claude, ("Oslo", "Lund"))
    assert made(memory.dream()) == [("close", "proposed")] * (decision != "none")


def test_a_model_that_accuses_every_pair_closes_nothing(claude, memory):
    told = [
        ("birthplace", "Oslo", "I was born in Oslo."),
        ("pet", "Rex", "I have a dog, Rex."),
        ("job", "nurse", "I changed from teacher to nurse."),
        ("kitten", "Miso", "No more quiet: we got a kitten, Miso. Rex is not pleased."),
        ("town", "Faro", MOVED),
    ]
    for day, (attribute, value, words) in enumerate(told, 1):
        say(memory, attribute, value, f"2025-01-0{day}", words)
    values = [value for _, value, _ in told]
    finds(claude, *((older, newer) for older in values for newer in values))

    assert set(made(memory.dream())) == {("close", "proposed")}
    assert current(memory) == set(values)


def test_meaning_finds_an_old_fact_in_a_large_memory_and_refuses_another_topic(claude, open_memory):
    memory = open_memory(embeddings="local")
    if notices := memory.init().notices:
        pytest.skip(notices[0])
    say(memory, "diet", "vegetarian", JAN, text="Ada is a vegetarian.")
    books = [{"subject": "Ada", "attribute": f"book {n}", "value": f"vol{n}."} for n in range(120)]
    memory.ingest_batch({"text": "Read.", "at": MAR, "claims": [each]} for each in books)
    finds(claude)
    memory.dream()
    say(memory, "habit", "steak", MAY, text="Ada eats steak every week.")
    finds(claude, ("vegetarian", "steak"), ("vol", "steak"))

    dreamt = memory.dream()

    assert [edit.before for edit in dreamt.edits] == ["Ada is a vegetarian."]
    assert dreamt.notices == REJECTED


@pytest.mark.parametrize(
    ("text", "is_said"),
    [
        ("Big news. We switched the database from MySQL to Postgres last week.", True),
        ("i replaced mysql with postgres", True),
        ("We switched from Postgres to MySQL.", False),
        ("We switched from MySQL8 to Postgres.", False),
        ("We are switching from MySQL to Postgres.", False),
        ("We haven't switched from MySQL to Postgres.", False),
        ("If we switched from MySQL to Postgres, it gets cheaper.", False),
        ("Have we switched from MySQL to Postgres?", False),
        ("We switched from MySQL to Postgres. Then we went back.", False),
        ("We switched from MySQL to Postgres for a day.", False),
        ("We changed nothing; we copy from MySQL to Postgres.", False),
    ],
)
def test_only_plain_words_say_that_a_value_was_replaced(text, is_said):
    assert says_replaced(text, "MySQL", "Postgres") == is_said
