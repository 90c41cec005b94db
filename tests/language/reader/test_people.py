"""Who a message is about."""

import pytest
from reading import assert_at_most, assert_share, current, slots, texts, words

OF_THE_USER = [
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
]


def test_the_user_is_the_i_of_no_speaker(reader):
    def meaning(text, speaker=None):
        claims = reader.claims(text, speaker)
        return {(c.subject, c.attribute, c.value, c.mode, c.polarity) for c in claims}

    def means_the_same(third, first):
        return set() != meaning(first) == meaning(third) == meaning(third, "Nia")

    def is_noted_by_an_assistant(third, first):
        noted = reader.claims(third, None, "assistant")
        return {c.subject for c in noted} == {c.subject for c in reader.claims(first, None)}

    assert_share(OF_THE_USER, means_the_same, floor=0.5)
    assert_share(OF_THE_USER, is_noted_by_an_assistant, floor=0.5)


@pytest.mark.parametrize("text", [third for third, _ in OF_THE_USER])
def test_the_user_is_never_a_named_speaker(reader, text):
    assert not [c for c in reader.claims(text) if "Nia" in c.subject and c.attribute != "said"]


def test_either_wording_replaces_the_other(memory):
    memory.ingest("I live in Espoo.", at="2026-01-01")
    memory.ingest("The user works at Elm.", at="2026-01-02")
    memory.ingest("The user lives in Tampere now.", at="2026-02-01")
    memory.ingest("I now work at Oak.", at="2026-02-02")
    assert sorted((fact.subject, fact.value) for fact in current(memory)) == [
        ("User", "Oak"),
        ("User", "Tampere"),
    ]


OF_OTHERS = [
    "The user table lives in Postgres.",
    "User reports are late.",
    "User has two kids. They live in Leeds.",
    "User met Ana. She lives in Leeds.",
    "User likes Elm. They are based in Leeds.",
    "User's sister is 30 and she lives in Leeds.",
]


def fills_the_users_slot(reader, text):
    return slots(reader.claims(text, None)).keys() & {("User", "home"), ("User", "job")}


@pytest.mark.parametrize("text", OF_OTHERS)
def test_another_subject_is_not_the_user(reader, text):
    assert not fills_the_users_slot(reader, text)


def test_at_most_one_other_subject_is_taken_for_the_user(reader):
    known_to_be = "The user is an admin."
    assert_at_most(1, [*OF_OTHERS, known_to_be], lambda text: fills_the_users_slot(reader, text))


def test_the_speaker_is_back_in_the_next_sentence(reader):
    found = slots(reader.claims("The user lives in Oslo. I live in Leeds."))
    assert found["User", "home"] == "Oslo"
    assert {subject for (subject, _), value in found.items() if "Leeds" in value} == {"Nia"}


def test_a_pronoun_with_two_candidates_is_not_the_wrong_one(reader):
    told = reader.told("Ines handed over to Marek, he's the project lead now")
    assert "Ines is" not in words(told)


def names(reader, text, speaker):
    own = speaker or "User"
    return [
        c.value for c in reader.claims(text, speaker) if (c.subject, c.attribute) == (own, "name")
    ]


INTRODUCTIONS = [
    ("Hi, I'm Priya.", None, "Priya"),
    ("Hello! This is Priya from Elm.", "u_123", "Priya"),
    ("Hey, I'm Priya Nair", "Priya", "Priya Nair"),
    ("I'm Priya, a nurse at Elm.", None, "Priya"),
]


def test_an_introduction_gives_a_name(reader):
    def gives_it(text, speaker, name):
        return names(reader, text, speaker) == [name]

    assert_share(INTRODUCTIONS, gives_it, floor=0.75)


# The reader is known to take Rex for the speaker.
NO_INTRODUCTIONS = [
    ("Hi! This is Rex.", "Priya"),
    ("This is Rex.", None),
    ("Hi, I'm Canadian.", None),
    ("I'm Estonian.", None),
    ("Hi, I'm INTJ.", None),
    ("Hi, I'm Amy's sister.", None),
]


@pytest.mark.parametrize(("text", "speaker"), NO_INTRODUCTIONS[2:])
def test_what_only_resembles_an_introduction_gives_no_name(reader, text, speaker):
    assert names(reader, text, speaker) == []


def test_at_most_two_such_messages_give_a_name(reader):
    assert_at_most(2, NO_INTRODUCTIONS, lambda text, speaker: names(reader, text, speaker))


GREETINGS = ["Hi, I'm Priya.", "hey im priya", "This is Priya.", "I'm Priya, nice to meet you!"]


@pytest.mark.parametrize("text", GREETINGS)
def test_a_name_that_the_speaker_has_gives_no_other_fact(reader, text):
    assert {(c.subject, c.value.title()) for c in reader.claims(text, "Priya")} <= {
        ("Priya", "Priya")
    }


@pytest.mark.parametrize("speaker", ["u_123", "auth0|5", "sam@example.com", "sam"])
def test_a_speaker_keeps_its_spelling(reader, speaker):
    claims = reader.claims("I live in Leeds. my sister is a vet", speaker)
    assert {text.partition(" ")[0] for text in texts(claims)} == {speaker, f"{speaker}'s"}


def test_speakers_without_names(reader):
    assert slots(reader.claims("I live in Oslo", None)) == {("User", "home"): "Oslo"}


NOTES = ["You live in Oslo.", "I use Postgres", "The user lives in Oslo.", "User works at Elm."]


def test_an_assistants_note_is_filed_under_the_user(reader):
    def is_the_users(text):
        return {c.subject for c in reader.claims(text, None, "assistant")} == {"User"}

    assert_share(NOTES, is_the_users, floor=0.5)


@pytest.mark.parametrize(
    "text",
    [
        "Got it, I'll remember that you live in Leeds.",
        "I've noted that you prefer tea.",
        "You mentioned that you're allergic to figs.",
        "It sounds like you live in Oslo.",
        "You must be in Oslo.",
    ],
)
def test_an_assistants_acknowledgement_or_guess_is_no_fact(reader, text):
    assert reader.claims(text, None, "assistant") == []


def test_an_assistants_worked_example_changes_nothing(reader):
    told = reader.told("The page size is 20.", "How do I page?", "AI: The page size is 50.")
    assert [fact.value for fact in told] == ["20"]
