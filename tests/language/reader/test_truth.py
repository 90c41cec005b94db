"""The local reader makes no false facts, and loses no true ones."""

from datetime import timedelta

import pytest
from reading import START, assert_share, current, slots, tell, texts, turns, words


@pytest.mark.parametrize("session", ["s", None])
def test_an_assistants_knowledge_makes_no_facts(memory, session):
    reply = "AI: Ada Lovelace moved to Ockham in 1835. The project deadline is May 3."
    assert tell(memory, "Who was Ada Lovelace?", reply, session=session) == []
    assert memory.search("Ockham").results


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("session", ["s", "later"])
@pytest.mark.parametrize("said", ["I take 5 mg of ramipril.", "GP has me on ramipril, 5 mg"])
def test_an_echo_is_no_second_fact(memory, batched, session, said):
    first, *rest = turns(said, "Hello again!", "AI: You take 5 mg of ramipril every morning.")
    episodes = [first, *(turn | {"session": session} for turn in rest)]
    for some in [episodes] if batched else [[each] for each in episodes]:
        memory.ingest_batch(some)
    assert {fact.role for fact in current(memory)} == {"user"}


def test_you_is_the_listener_until_the_name_is_erased(memory):
    asked, answer = turns("Can you book the cheapest one?", "AI: Done. Your flight is on May 3.")
    memory.ingest(**asked, id="asked")
    memory.ingest(**answer)
    assert "Nia's flight" in words(current(memory))
    memory.erase(episodes=["asked"])
    assert "Nia" not in repr(current(memory))


def test_a_system_prompt_is_not_the_users_word(memory):
    prompt = "You are Pip. Always answer in Dutch. The user lives in Ghent. I am a bot."
    assert memory.ingest(prompt, role="system").facts == []


def test_borrowed_text_leaves_the_speakers_own_news(memory):
    pasted = "I work at Elm. Proofread this for my cousin: I am a chef and I live in Lyon."
    found = slots(tell(memory, "I live in Hull.", pasted))
    assert found == {("Nia", "home"): "Hull", ("Nia", "employer"): "Elm"}


def test_a_quotation_is_not_the_speakers_word(memory):
    assert "Nia lives" not in words(tell(memory, "Tom said: I live in Bergen."))


DETAILS = [
    (
        "I live in Hull with my son Bo, who is deaf",
        "I moved to Bath",
        "Bo deaf",
        "Hull",
    ),
    (
        "I live in Hull with Al and a cat called Fig",
        "I moved to Bath",
        "cat Fig",
        "Hull",
    ),
    ("I moved to Hull with our dog Rex", "I moved to Bath", "dog Rex", "Hull"),
    ("I work at Elm with my brother Tom", "I work at Oak now", "brother Tom", "Elm"),
    ("I'm a nurse with three kids", "I'm a midwife now", "three kids", "nurse"),
    ("After my hip operation, I moved to Hull", "I moved to Bath", "hip operation", "Hull"),
    ("My sister Lena lives in Bonn", "Lena moved to Kiel", "Lena sister", "Bonn"),
    ("My aunt Jo, who is blind, lives in Bonn", "Jo moved to Kiel", "Jo blind", "Bonn"),
]


@pytest.mark.parametrize(("first", "second", "detail"), [case[:3] for case in DETAILS])
def test_an_update_hides_no_detail(memory, first, second, detail):
    said = words(tell(memory, first, second))
    assert all(word in said for word in detail.split())


def test_an_update_hides_the_value_beside_a_detail(reader):
    def is_hidden(first, second, detail, old):
        return old not in words(reader.told(first, second))

    assert_share(DETAILS, is_hidden, floor=0.75)


OF_OTHERS = [
    "My partner Jo found a flat and started a new job at Oak",
    "My partner Nia found a flat and started a new job at Oak",
    "My brother finished uni, moved to Bath and joined Oak",
    "My sister has big news. Got a job at Oak!",
    "I moved from Norvik to Halden",
]


@pytest.mark.parametrize("text", OF_OTHERS)
def test_what_may_not_be_the_speakers_change_closes_nothing(memory, text):
    facts = tell(memory, "I live in Hull. I work at Elm.", text)
    assert {("Nia", "Hull"), ("Nia", "Elm")} <= {(fact.subject, fact.value) for fact in facts}


def test_what_may_not_be_the_speakers_change_is_kept(reader):
    def is_kept(text):
        facts = reader.told("I live in Hull. I work at Elm.", text)
        return text.strip("!").split()[-1] in words(facts)

    assert_share(OF_OTHERS, is_kept, floor=0.8)


FIRMS = [
    ("I moved from Elm to Oak", "Oak"),
    ("I moved from KPMG to Boeing", "Boeing"),
    ("I changed jobs from Elm to Oak", "Oak"),
]


@pytest.mark.parametrize("text", [text for text, _ in FIRMS])
def test_a_change_of_firm_leaves_the_home_and_the_job(memory, text):
    facts = tell(memory, "I live in Hull. I'm a vet at Elm.", text)
    assert {("home", "Hull"), ("job", "vet")} <= {(fact.attribute, fact.value) for fact in facts}


def test_a_change_of_firm_changes_the_employer(reader):
    def is_changed(text, employer):
        facts = reader.told("I live in Hull. I'm a vet at Elm.", text)
        return [fact.value for fact in facts if fact.attribute == "employer"] == [employer]

    assert_share(FIRMS, is_changed, floor=0.3)


def test_a_move_from_home_changes_the_home(memory):
    assert slots(tell(memory, "I live in Hull", "I moved from Hull to Bath")) == {
        ("Nia", "home"): "Bath"
    }


PLANS = ["I'm going to Faro on April 9", "I booked a trip to Faro for May"]
CANCELLATIONS = [
    "I cancelled the Faro trip",
    "Faro's off, sadly",
    "we called off our trip to Faro",
    "My Faro holiday got cancelled",
    "I'm not going to Faro after all",
]
CALLED_OFF = [
    *((plan, text) for plan in PLANS for text in CANCELLATIONS),
    ("I'm having knee surgery on April 10", "The knee surgery is off"),
    ("I'm going to Porto in July.", "I'm not going to Porto anymore"),
    ("I'm going to Porto in July.", "I won't be going to Porto"),
    ("I'm going to Porto in July.", "I'm not going to Porto in July"),
    ("I'm moving to Derby in June.", "I'm not moving to Derby after all"),
    ("I'm moving to Derby in June.", "we're no longer moving to Derby"),
    ("I'm moving to Derby in June.", "I won't be moving to Derby"),
]


def called_off(memory, plan, text):
    """The plan's facts that hold in August. Another plan always does."""
    first, *rest = turns(plan, "I'm going to Oslo on June 1", text)
    planned = {fact.id for fact in memory.ingest(**first).facts}
    assert planned
    for turn in rest:
        memory.ingest(**turn)
    facts = current(memory, "2026-08-01")
    assert "Oslo" in words(facts)
    return [fact for fact in facts if fact.id in planned]


def test_a_cancelled_plan_ends(reader):
    left = {case: called_off(reader.fresh(), *case) for case in CALLED_OFF}

    def is_closed(*case):
        return not left[case]

    def is_closed_or_doubted(*case):
        return all(fact.doubted_by for fact in left[case])

    assert_share(CALLED_OFF, is_closed, floor=0.75)
    assert_share(CALLED_OFF, is_closed_or_doubted, floor=0.8)


def test_a_cancellation_stays_in_place_of_its_plan(memory):
    (fact,) = tell(memory, "I'm going to Faro on April 9", "I cancelled the Faro trip")
    assert "cancelled the Faro trip" in fact.text


def test_a_move_that_is_called_off_leaves_the_home(memory):
    tell(
        memory,
        "I live in Bath.",
        "I'm moving to Derby in June.",
        "I'm not moving to Derby after all",
    )
    assert slots(current(memory, "2026-08-01"))["Nia", "home"] == "Bath"


@pytest.mark.parametrize(
    ("plan", "text"),
    [
        ("I'm moving to Derby in June.", "I'm not moving to Derby yet"),
        ("I'm moving to Derby in June.", "I'm not moving to Derby with Tom"),
        ("I'm moving to Derby in June.", "I'm not moving to Hull"),
        ("I'm going to Porto in July.", "I'm not going to Porto in May"),
        ("I'm going to Porto in July.", "I'm not going to Porto by train"),
    ],
)
def test_only_an_outright_denial_calls_off_a_plan(memory, plan, text):
    assert called_off(memory, plan, text)


@pytest.mark.parametrize("text", ["Tom cancelled his Faro trip", "my phone is off"])
def test_what_only_resembles_a_cancellation_ends_nothing(memory, text):
    before = tell(memory, "I'm going to Faro on April 9. My phone is a Pixel.")
    memory.ingest(text, speaker="Nia", at=START + timedelta(days=1))
    assert set(texts(before)) <= set(texts(current(memory)))


@pytest.mark.parametrize(
    "text",
    [
        "Tom's big news: moved to Leeds, started at Asda",
        "update on my sister: moved to Leeds",
        "make this sound nicer\n\nI am a plumber. I live in Hull.",
    ],
)
def test_words_of_another_person_are_not_the_speakers(memory, text):
    facts = tell(memory, "I live in Bath.", text)
    own = [(f.attribute, f.value) for f in facts if f.subject == "Nia" and f.attribute != "said"]
    assert own == [("home", "Bath")]


def test_words_of_another_language_are_not_taken_for_english(memory):
    facts = tell(
        memory, "I live in Bath.", "Ich bin Lehrerin und habe ein Haus. Im Keller Herr Roth."
    )
    assert [fact.value for fact in facts if fact.attribute in ("home", "name")] == ["Bath"]
