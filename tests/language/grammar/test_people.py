"""Who a message is about, and whether the first things that people say read cleanly."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto import Memory
from hitherto.language.extraction import Utterance
from hitherto.language.local import LocalExtractor

AT = datetime(2026, 12, 25, 10, tzinfo=UTC)


def claims(text, speaker=None, role="user"):
    return LocalExtractor().extract(Utterance(text, AT, speaker, role)).claims


def sentences(text, **how):
    return [claim.text for claim in claims(text, **how) if claim.mode != "end"]


def meaning(text, **how):
    return [(c.subject, c.attribute, c.value, c.mode, c.polarity) for c in claims(text, **how)]


@pytest.mark.parametrize(
    ("third", "first"),
    [
        ("The user lives in Tampere now.", "I live in Tampere now."),
        ("In March, the user moved to Oslo.", "In March, I moved to Oslo."),
        ("User's moved to Turin.", "I've moved to Turin."),
        ("user no longer works at Elm", "i no longer work at Elm"),
        ("The user prefers tea and dislikes figs.", "I prefer tea and dislike figs."),
        ("User is a nurse and has two kids.", "I am a nurse and have two kids."),
        ("User doesn't eat meat.", "I don't eat meat."),
        ("User codes in Rust.", "I code in Rust."),
        ("User prefers to be called Marc.", "Call me Marc."),
        ("The user's sister lives in Rome.", "My sister lives in Rome."),
        ("Ruth is the user's manager.", "Ruth is my manager."),
        ("User mentioned that they work at Elm.", "I work at Elm."),
        ("The user is 34. She lives in Leeds.", "I am 34. I live in Leeds."),
        ("User and his wife live in Oslo.", "My wife and I live in Oslo."),
    ],
)
def test_the_user_is_the_i_of_no_speaker(third, first):
    assert meaning(first)
    assert meaning(third) == meaning(first)
    assert meaning(third, speaker="Nia") == meaning(first)
    assert {c.subject for c in claims(third, role="assistant")} == {
        c.subject for c in claims(first)
    }


def test_either_wording_replaces_the_other(tmp_path):
    with Memory(home=tmp_path, embeddings="none") as memory:
        memory.ingest("I live in Espoo.", at="2026-01-01")
        memory.ingest("The user works at Elm.", at="2026-01-02")
        memory.ingest("The user lives in Tampere now.", at="2026-02-01")
        memory.ingest("I now work at Oak.", at="2026-02-02")
        current = {fact.text for fact in memory.facts(as_of="2026-03-01").facts}
    assert current == {"User lives in Tampere.", "User works at Oak."}


@pytest.mark.parametrize(
    "text",
    [
        "The user table lives in Postgres.",
        "The user is an admin.",
        "User reports are late.",
        "User has two kids. They live in Leeds.",
        "User met Ana. She lives in Leeds.",
        "User likes Elm. They are based in Leeds.",
        "User's sister is 30 and she lives in Leeds.",
    ],
)
def test_another_subject_is_not_the_user(text):
    assert claims(text)
    assert not [c for c in claims(text) if c.subject == "User" and c.attribute in ("home", "job")]


def test_the_speaker_is_back_in_the_next_sentence():
    said = sentences("The user lives in Oslo. I live in Leeds.", speaker="Nia")
    assert said == ["User lives in Oslo.", "Nia lives in Leeds."]


@pytest.mark.parametrize(
    ("text", "speaker", "names"),
    [
        ("Hi, I'm Priya.", None, [("Priya", "set")]),
        ("Hello! This is Priya from Elm.", "u_123", [("Priya", "set")]),
        ("Hey, I'm Priya Nair", "Priya", [("Priya Nair", "set")]),
        ("I'm Priya, a nurse at Elm.", None, [("Priya", "add")]),
        ("Hi, I'm Batman.", "Priya", [("Batman", "add")]),
        ("Hi! This is Rex.", "Priya", []),
        ("This is Rex.", None, []),
        ("Hi, I'm Canadian.", None, []),
        ("I'm Estonian.", None, []),
        ("Hi, I'm INTJ.", None, []),
        ("Hi, I'm Amy's sister.", None, []),
    ],
)
def test_an_introduction_gives_a_name(text, speaker, names):
    assert [(c.value, c.mode) for c in claims(text, speaker) if c.attribute == "name"] == names


@pytest.mark.parametrize(
    "text", ["Hi, I'm Priya.", "hey im priya", "This is Priya.", "I'm Priya, nice to meet you!"]
)
def test_a_name_that_the_speaker_has_is_no_news(text):
    assert claims(text, "Priya") == ()


@pytest.mark.parametrize("speaker", ["u_123", "auth0|5", "sam@example.com", "sam"])
def test_a_speaker_keeps_its_spelling(speaker):
    assert sentences("I live in Leeds. my sister is a vet", speaker=speaker) == [
        f"{speaker} lives in Leeds.",
        f"{speaker}'s sister works as a vet.",
    ]


WORDINGS = """
Call me Marc from now on. | Nia goes by Marc.
Just call me Marc please. | Nia goes by Marc.
Please address me as Dr Holt. | Nia goes by Dr Holt.
Hi, I'm Nia, a nurse. | Nia works as a nurse.
I've switched to decaf, doctor's orders. | Nia has switched to decaf, doctor's orders.
I bought a tent, my daughter's idea. | Nia bought a tent, their daughter's idea.
My sister's pregnant. | Nia's sister is pregnant.
my editor's vim | Nia's editor is vim.
Me and my wife are going to Japan. | Nia and their wife are going to Japan.
My wife, Ana, is a vet. | Nia's wife, Ana, works as a vet.
I'm a 44-year-old nurse. | Nia is a 44-year-old nurse.
I told you I don't like mushrooms. | Nia does not like mushrooms.
I just got a new job at Elm! | Nia got a job at Elm and works there.
Today's my first day at Elm. | Nia started at Elm today and works there.
My boss is hard to please. | Nia's boss is hard to please.
Please keep your answers short. | Nia: keep your answers short
iPhone is slow on Mondays | iPhone is slow on Mondays.
"""


@pytest.mark.parametrize("row", WORDINGS.strip().splitlines())
def test_everyday_chat_reads_cleanly(row):
    text, sentence = row.split(" | ")
    assert sentences(text, speaker="Nia") == [sentence]


@pytest.mark.parametrize("text", ["The dog's bowl.", "My sister's wedding.", "my son's new job"])
def test_a_possessive_is_no_verb(text):
    assert not any(" is " in sentence for sentence in sentences(text))


@pytest.mark.parametrize(
    "text",
    [
        "Got it, I'll remember that you live in Leeds.",
        "I've noted that you prefer tea.",
        "You mentioned that you're allergic to figs.",
    ],
)
def test_an_assistants_acknowledgement_is_no_fact(text):
    assert claims(text, role="assistant") == ()


def test_a_job_accepted_in_december_starts_in_the_coming_january():
    (claim,) = claims("I accepted an offer from Elm yesterday, starting January 11.")
    assert (claim.attribute, claim.value, claim.mode) == ("employer", "Elm", "set")
    assert claim.valid_from == datetime(2027, 1, 11, tzinfo=UTC)


PIECES = """the user User user's 's is lives codes and her they their Hi I'm This Ana , . me my wife
use as email a@b.c call from now on please today's a nurse quit teaching accepted an offer said"""


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join))
def test_any_mix_of_these_words_gives_well_formed_claims(text):
    for claim in claims(text):
        assert claim.subject.strip() and claim.attribute and claim.text
        assert claim.value or claim.mode == "end"
        assert 0 <= claim.span[0] < claim.span[1] <= len(text)
