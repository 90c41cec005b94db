"""The local extractor makes no false facts, and loses no true ones."""

from datetime import UTC, datetime, timedelta

import pytest

from hitherto import Memory

START = datetime(2026, 3, 2, 10, tzinfo=UTC)


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path, embeddings="none") as opened:
        yield opened


def turns(*texts, session="s"):
    """A text that opens with "AI: " is the assistant's."""
    return [
        {"text": text.removeprefix("AI: "), "at": START + timedelta(minutes=i), "session": session}
        | ({"role": "assistant"} if text.startswith("AI: ") else {"speaker": "Nia"})
        for i, text in enumerate(texts)
    ]


def tell(memory, *texts, **how):
    for turn in turns(*texts, **how):
        memory.ingest(**turn)
    return current(memory)


def current(memory):
    return memory.facts(as_of="2026-03-20").facts


def slots(facts):
    return {(fact.subject, fact.attribute): fact.value for fact in facts}


def texts(facts):
    return sorted(fact.text for fact in facts)


@pytest.mark.parametrize(
    "text",
    [
        "I have to go.",
        "Technology is everywhere.",
        "I just booked it!",
        "That's a really interesting way to look at it.",
        "I'm at the station right now.",
        "I'm at Gatwick right now",
    ],
)
def test_chatter_and_passing_states_are_no_facts(memory, text):
    assert tell(memory, text) == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("I grew up with horses", "horses"),
        ("I'm learning Welsh right now", "Welsh"),
        ("Since I'm coeliac, what can I order there?", "coeliac"),
        ("What can I bake for my son Bo, who is allergic to eggs?", "eggs"),
        ("Im Mai will ich mit der Familie nach Bonn ziehen, das ist sicher", "Im Mai will ich"),
        ("team rule: never push on Fridays", "never push"),
        ("my neighbour Mrs Aho turns 90, gift ideas?", "Mrs Aho"),
        ("I play the oboe so maybe a recital", "oboe"),
        ("Mieszkam w Gdańsku z córką", "Gdańsku"),
        ("ฉันอาศัยอยู่ที่เชียงใหม่", "เชียงใหม่"),
        ("I proof dough at 27 ℃", "27 ℃"),
        ("My studio is 35 ㎡ 🎉", "35 ㎡."),
        ("The ramp is 12°", "12°"),
        ("I use Gizmo™", "Gizmo™"),
    ],
)
def test_news_is_kept_with_its_words(memory, text, word):
    assert word in " ".join(texts(tell(memory, text)))


@pytest.mark.parametrize(
    "text",
    ["7 films down this year", "up to 14 films now!", "set POOL=4 and the read timeout is 9s"],
)
def test_what_cannot_be_parsed_is_the_speakers_statement(memory, text):
    assert [(f.subject, f.attribute) for f in tell(memory, text)] == [("Nia", "said")]


def test_a_document_keeps_what_a_chat_would_drop(memory):
    memory.add_document("Sleep is important for memory.", id="note")
    assert texts(memory.facts().facts) == ["Sleep is important for memory."]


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
    assert [fact.role for fact in current(memory)] == ["user"]


def test_you_is_the_listener_until_the_name_is_erased(memory):
    asked, answer = turns("Can you book the cheapest one?", "AI: Done. Your flight is on May 3.")
    memory.ingest(**asked, id="asked")
    memory.ingest(**answer)
    assert texts(current(memory)) == ["Nia's flight is on May 3."]
    memory.erase(episodes=["asked"])
    assert "Nia" not in repr(current(memory))


def test_a_system_prompt_is_not_the_users_word(memory):
    prompt = "You are Pip. Always answer in Dutch. The user lives in Ghent. I am a bot."
    assert memory.ingest(prompt, role="system").facts == []


def test_borrowed_text_leaves_the_speakers_own_news(memory):
    pasted = "I work at Elm. Proofread this for my cousin: I am a chef and I live in Lyon."
    found = slots(tell(memory, "I live in Hull.", pasted))
    assert found == {("Nia", "home"): "Hull", ("Nia", "employer"): "Elm"}


@pytest.mark.parametrize(
    ("first", "second", "detail", "old"),
    [
        (
            "I live in Hull with my son Bo, who is deaf",
            "I moved to Bath",
            "Bo, who is deaf",
            "Hull",
        ),
        (
            "I live in Hull with Al and a cat called Fig",
            "I moved to Bath",
            "cat called Fig",
            "Hull",
        ),
        ("I moved to Hull with our dog Rex", "I moved to Bath", "dog Rex", "Hull"),
        ("I work at Elm with my brother Tom", "I work at Oak now", "brother Tom", "Elm"),
        ("I'm a nurse with three kids", "I'm a midwife now", "three kids", "nurse"),
        ("After my hip operation, I moved to Hull", "I moved to Bath", "hip operation", "Hull"),
        ("My sister Lena lives in Bonn", "Lena moved to Kiel", "Lena is Nia's sister", "Bonn"),
        ("My aunt Jo, who is blind, lives in Bonn", "Jo moved to Kiel", "Jo is blind", "Bonn"),
    ],
)
def test_an_update_hides_only_the_value(memory, first, second, detail, old):
    said = " ".join(texts(tell(memory, first, second)))
    assert detail in said
    assert old not in said


@pytest.mark.parametrize(
    "text",
    [
        "My partner Jo found a flat and started a new job at Oak",
        "My partner Nia found a flat and started a new job at Oak",
        "My brother finished uni, moved to Bath and joined Oak",
        "My sister has big news. Got a job at Oak!",
        "I moved from Norvik to Halden",
    ],
)
def test_what_may_not_be_the_speakers_change_closes_nothing(memory, text):
    facts = tell(memory, "I live in Hull. I work at Elm.", text)
    assert (slots(facts)["Nia", "home"], slots(facts)["Nia", "employer"]) == ("Hull", "Elm")
    assert text.strip("!").split()[-1] in " ".join(texts(facts))


@pytest.mark.parametrize(
    ("text", "employer"),
    [
        ("I moved from Elm to Oak", "Oak"),
        ("I moved from KPMG to Boeing", "Boeing"),
        ("I changed jobs from Elm to Oak", "Oak"),
    ],
)
def test_a_change_of_firm_changes_only_the_employer(memory, text, employer):
    found = slots(tell(memory, "I live in Hull. I'm a vet at Elm.", text))
    assert found == {("Nia", "home"): "Hull", ("Nia", "job"): "vet", ("Nia", "employer"): employer}


def test_a_move_from_home_changes_the_home(memory):
    assert slots(tell(memory, "I live in Hull", "I moved from Hull to Bath")) == {
        ("Nia", "home"): "Bath"
    }


@pytest.mark.parametrize(
    "plan", ["I'm going to Faro on April 9", "I booked a trip to Faro for May"]
)
@pytest.mark.parametrize(
    "text",
    [
        "I cancelled the Faro trip",
        "Faro's off, sadly",
        "we called off our trip to Faro",
        "My Faro holiday got cancelled",
        "I'm not going to Faro after all",
    ],
)
def test_a_cancelled_plan_ends_and_the_cancellation_stays(memory, plan, text):
    facts = tell(memory, plan, "I'm going to Oslo on June 1", text)
    trips = [f.value for f in facts if f.attribute == "trip" and f.polarity == "positive"]
    assert trips == ["Oslo"]
    assert sum("Faro" in fact.text for fact in facts) == 1


def test_a_cancelled_operation_ends(memory):
    facts = tell(memory, "I'm having knee surgery on April 10", "The knee surgery is off")
    assert texts(facts) == ["The knee surgery is off."]


@pytest.mark.parametrize("text", ["Tom cancelled his Faro trip", "my phone is off"])
def test_what_only_resembles_a_cancellation_ends_nothing(memory, text):
    before = tell(memory, "I'm going to Faro on April 9. My phone is a Pixel.")
    memory.ingest(text, speaker="Nia", at=START + timedelta(days=1))
    assert set(texts(before)) <= set(texts(current(memory)))


@pytest.mark.parametrize("at", ["0002-01-01", "9998-12-30"])
@pytest.mark.parametrize("text", ["I moved to Hull yesterday", "I start at Elm next year"])
def test_a_relative_date_at_the_ends_of_time(memory, text, at):
    assert memory.ingest(text, at=f"{at}T10:00Z").episode.status == "done"


@pytest.mark.parametrize(
    ("news", "home"),
    [
        ("I'm not moving to Derby after all", "Bath"),
        ("we're no longer moving to Derby", "Bath"),
        ("I won't be moving to Derby", "Bath"),
        ("I'm not moving to Derby yet", "Derby"),
        ("I'm not moving to Derby with Tom", "Derby"),
        ("I'm not moving to Hull", "Derby"),
    ],
)
def test_only_an_outright_denial_calls_off_a_move(memory, news, home):
    tell(memory, "I live in Bath.", "I'm moving to Derby in June.", news)
    assert slots(memory.facts(as_of="2026-08-01").facts)["Nia", "home"] == home


@pytest.mark.parametrize(
    ("news", "stands"),
    [
        ("I'm not going to Porto anymore", False),
        ("I won't be going to Porto", False),
        ("I'm not going to Porto in July", False),
        ("I'm not going to Porto in May", True),
        ("I'm not going to Porto by train", True),
    ],
)
def test_only_an_outright_denial_calls_off_a_trip(memory, news, stands):
    facts = tell(memory, "I'm going to Porto in July.", news)
    assert ("Nia is going to Porto in July." in texts(facts)) == stands


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("My vet is Dr Roy, remind me to ring.", "Nia's vet is Dr Roy."),
        ("I'm allergic to kiwi, give me a smoothie recipe", "Nia is allergic to kiwi."),
        ("I'm vegan, dinner ideas?", "Nia is vegan."),
        ("I'm a pilot so nights are busy", "Nia works as a pilot."),
        (
            "I need to ring Bo, buy milk, fix the tap",
            "Nia needs to ring Bo, buy milk, fix the tap.",
        ),
        ('I just finished reading "Middlemarch."', 'Nia just finished reading "Middlemarch."'),
        ("repo rule: never edit vendored files", "Nia: repo rule: never edit vendored files"),
        (
            "my uncle Mr Oduya turns 70, card message?",
            "Nia: my uncle Mr Oduya turns 70, card message?",
        ),
    ],
)
def test_a_fact_is_the_statement_and_no_more(memory, text, fact):
    assert fact in texts(tell(memory, text))


@pytest.mark.parametrize("text", ["We should get a hamster.", "I woke up so annoyed."])
def test_a_proposal_or_a_mood_is_no_fact(memory, text):
    assert tell(memory, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Tom's big news: moved to Leeds, started at Asda",
        "update on my sister: moved to Leeds",
        "make this sound nicer\n\nI am a plumber. I live in Hull.",
        "Ich bin Lehrerin und habe ein Haus. Im Keller Herr Roth.",
    ],
)
def test_words_of_another_person_or_language_fill_no_slot(memory, text):
    facts = tell(memory, "I live in Bath.", text)
    assert slots(f for f in facts if f.attribute != "said") == {("Nia", "home"): "Bath"}
