"""What code decides once the network has spoken: a finding's slot, sentence and dates."""

import pytest
from reading import AT, day, rows

from hitherto.language.dates import find_dates
from hitherto.language.extraction import Utterance
from hitherto.language.local.dates import dated
from hitherto.language.local.labels import Finding
from hitherto.language.local.wording import claim_of, reworded, statement
from hitherto.language.wording.persons import closed, is_foreign, retold, with_subject


def said(text, speaker="Nia", role="user"):
    return Utterance(text, AT, speaker, role, addressee="Bo")


def claim(text, kind, name, value, *, subject="I", topic="", start="", until="", slot=None):
    """Of a finding that quotes the whole text."""

    def span(words):
        return (text.index(words), text.index(words) + len(words)) if words else None

    owner, subject = (subject, "") if subject in ("I", "you", "-") else ("", subject)
    finding = Finding(
        *(kind, owner, name, "", "", False, span(value), span(text), subject, topic),
        *(span(start), span(until)),
    )
    draft = claim_of(finding, said(text), slot)
    return dated(draft, finding, said(text), 0, lambda tense: find_dates(text, AT, tense=tense))


RETOLD = """
I live in Oslo | Nia lives in Oslo.
i don't drink coffee | Nia doesn't drink coffee.
I'm a nurse | Nia is a nurse.
im a nurse | Nia is a nurse.
I've switched to decaf | Nia has switched to decaf.
I'd been there | Nia had been there.
I'd like a dog | Nia would like a dog.
I usually watch films | Nia usually watches films.
I quit smoking | Nia quit smoking.
I can swim | Nia can swim.
I bought a tent, my daughter's idea | Nia bought a tent, their daughter's idea.
my sister called me | Nia's sister called Nia.
Me and my wife are going to Japan | Nia and their wife are going to Japan.
My wife and I live in Oslo | Nia's wife and Nia live in Oslo.
we're on the Pro plan | Nia and others are on the Pro plan.
I moved to the US | Nia moved to the US.
I learned about Charles I today | Nia learned about Charles I today.
my email is me@my.example | Nia's email is me@my.example.
I told you so | Nia told you so.
"""


@pytest.mark.parametrize(("words", "sentence"), rows(RETOLD))
def test_a_speakers_words_in_the_third_person(words, sentence):
    assert retold(words, said(words)) == sentence


@pytest.mark.parametrize(
    "words", ["Ana lives in Rome", "you live in Rome", "je me suis mis à la boxe"]
)
def test_words_that_are_not_of_the_speaker_or_not_english_are_not_retold(words):
    assert retold(words, said(words)) is None


def test_only_an_assistants_you_is_the_listener():
    words = "You live in Oslo"
    assert retold(words, said(words, None, "assistant")) == "Bo lives in Oslo."


@pytest.mark.parametrize(
    ("words", "subject", "sentence"),
    [
        ("She works at Fiat", "Ana", "Ana works at Fiat."),
        ("her birthday is May 2", "Ana", "Ana's birthday is May 2."),
        ("he's got a cold", "Tom", "Tom has got a cold."),
        ("Jo, who is blind", "Jo", "Jo is blind."),
        ("moved to Bergen", "Nia", "Nia moved to Bergen."),
        ("learning Welsh", "Nia", "Nia is learning Welsh."),
        ("been at Halden since April", "Nia", "Nia has been at Halden since April."),
        ("buy milk", "Nia", None),
        ("She works at Fiat", "Nia", None),
    ],
)
def test_a_subject_takes_the_place_of_a_pronoun_or_a_gap(words, subject, sentence):
    assert with_subject(words, said(words), subject, subject, may_be_elided=True) == sentence


@pytest.mark.parametrize(
    ("text", "name", "sentence"),
    [
        ("the lift is slow", "lift", "The lift is slow."),
        ("iPhone is slow on Mondays", "Nia", "iPhone is slow on Mondays."),
        ("u_123 lives in Leeds", "u_123", "u_123 lives in Leeds."),
        ("sam won!", "sam", "sam won!"),
    ],
)
def test_a_sentence_is_closed_and_names_keep_their_spelling(text, name, sentence):
    assert closed(text, name) == sentence


def test_a_language_is_told_by_its_small_words_or_its_letters():
    assert all(map(is_foreign, ["Ich wohne in der Stadt", "vivo en Quito", "我住在上海"]))
    assert not any(map(is_foreign, ["I live in La Paz", "my van is in the garage", "café"]))


# The words, the finding's kind, name and value, and the sentence.
SENTENCES = """
I live in Oslo | set | home | Oslo | Nia lives in Oslo.
I moved from Leeds to York | set | home | York | Nia moved to York and lives there.
I got a job at Elm | set | employer | Elm | Nia got a job at Elm and works there.
Oslo | set | home | Oslo | Nia's home is Oslo.
and figs | add | like | figs | Nia likes figs.
I'm allergic to kiwi | add | allergy | kiwi | Nia is allergic to kiwi.
I don't like mushrooms | not | like | mushrooms | Nia doesn't like mushrooms.
my email is n.o+x@example.org. | set | email | n.o+x@example.org | Nia's email is n.o+x@example.org.
keep your answers short | add | instruction | answers short | Nia: keep your answers short
Ich wohne in der Altstadt | set | home | Altstadt | Nia: Ich wohne in der Altstadt
"""


@pytest.mark.parametrize(("text", "kind", "name", "value", "sentence"), rows(SENTENCES))
def test_a_finding_is_worded_to_stand_alone(text, kind, name, value, sentence):
    made = claim(text, kind, name, value)
    assert (made.subject, made.attribute, made.value, made.text) == ("Nia", name, value, sentence)


@pytest.mark.parametrize(
    ("kind", "mode", "polarity"),
    [("set", "set", "positive"), ("add", "add", "positive"), ("not", "add", "negative")],
)
def test_a_kind_gives_a_mode_and_a_polarity(kind, mode, polarity):
    made = claim("Elm", kind, "employer", "Elm")
    assert (made.mode, made.polarity) == (mode, polarity)


@pytest.mark.parametrize(
    ("words", "subject"),
    [
        ("my sister", "Nia's sister"),
        ("Ruth Holt", "Ruth Holt"),
        ("the Elm project", "Elm"),
        ("the user", "User"),
    ],
)
def test_a_subject_is_named_one_way(words, subject):
    assert claim(f"{words} moved to Rome", "set", "home", "Rome", subject=words).subject == subject


@pytest.mark.parametrize("subject", ["she", "you"])
def test_a_subject_that_names_nobody_fills_no_slot(subject):
    made = claim(f"{subject} moved to Rome", "set", "home", "Rome", subject=subject)
    assert (made.attribute, made.mode) == ("said", "add")


@pytest.mark.parametrize(
    ("text", "name", "topic", "value", "attribute"),
    [
        ("my ramipril is 10mg", "dose", "ramipril", "10mg", "ramipril dose"),
        ("my favourite fruit is figs", "favourite", "fruit", "figs", "favourite fruit"),
        ("my locker code is 12", "", "locker code", "12", "locker code"),
        ("I ate figs", "", "ate", "figs", "eat"),
        ("my winter home is Faro", "home", "winter", "Faro", "home"),
    ],
)
def test_an_attribute_is_a_name_a_topic_or_both(text, name, topic, value, attribute):
    assert claim(text, "set", name, value, topic=topic).attribute == attribute


def test_a_value_with_no_owner_is_the_projects():
    made = claim(
        "The deadline moved from March 20 to April 15", "set", "deadline", "April 15", subject="-"
    )
    assert (made.subject, made.text) == ("project", "The deadline moved to April 15.")


def test_a_value_in_a_known_slot_is_worded_by_the_slot():
    made = claim(
        "make it 951", "set", "", "951", slot=claim("my rent is 915", "set", "rent", "915")
    )
    assert (made.attribute, made.text) == ("rent", "Nia's rent is 951.")


def test_a_number_that_is_corrected_at_once_is_the_second():
    text = "my PIN is 1234. Sorry, 1243."
    made = claim_of(
        Finding("set", "I", "", "", "", False, (10, 14), (0, 14), "", "PIN"), said(text)
    )
    assert made.value == "1243"
    assert "1234" not in made.text


def test_a_reworded_claim_names_nothing_but_its_value():
    made = claim("I left Norvik for Halden", "set", "employer", "Halden")
    assert "Norvik" in made.entities
    assert (reworded(made).text, reworded(made).entities) == (
        "Nia's employer is Halden.",
        ("Nia", "Halden"),
    )


@pytest.mark.parametrize(
    ("text", "words", "sentence"),
    [
        ("私は大阪に住んでいます", "私は大阪に住んでいます", "Nia: 私は大阪に住んでいます"),
        ("Hi. I knitted six hats, by the way.", "six hats", "Nia knitted six hats."),
        ("7 films down this year", "7 films down this year", "Nia: 7 films down this year"),
    ],
)
def test_a_statement_keeps_its_whole_clause(text, words, sentence):
    made = statement((text.index(words), text.index(words) + len(words)), said(text))
    assert (made.subject, made.attribute, made.mode, made.text) == ("Nia", "said", "add", sentence)


@pytest.mark.parametrize(
    ("text", "kind", "start", "until", "attribute", "valid_from", "valid_to"),
    [
        ("I moved to Graz three days ago", "set", "three", "", "home", day(2026, 6, 7), None),
        ("I moved to Graz this year", "set", "year", "", "home", None, None),
        ("I live in Graz until 30 June", "set", "", "June", "home", None, day(2026, 7, 1)),
        ("I live in Graz until 30 June", "set", "", "", "home", None, day(2026, 7, 1)),
        ("I'm moving to Graz on 1 July", "next", "July", "", "home", day(2026, 7, 1), None),
        ("I'm moving to Graz", "next", "", "", "planned home", None, None),
        ("I used to live in Graz", "was", "", "", "former home", None, None),
        (
            "I lived in Graz from 2010 to 2012",
            "was",
            "2010",
            "2012",
            "home",
            day(2010, 1, 1),
            day(2013, 1, 1),
        ),
    ],
)
def test_date_words_bound_a_state(text, kind, start, until, attribute, valid_from, valid_to):
    made = claim(text, kind, "home", "Graz", start=start, until=until)
    assert (made.attribute, made.valid_from, made.valid_to) == (attribute, valid_from, valid_to)


@pytest.mark.parametrize(("kind", "year"), [("did", 2025), ("will", 2026)])
def test_an_events_kind_says_which_year_is_meant(kind, year):
    made = claim("Faro on July 20", kind, "trip", "Faro", start="July")
    assert (made.mode, made.valid_from, made.happened.start) == ("add", None, day(year, 7, 20))


def test_a_relative_day_is_spelled_out():
    made = claim("I saw Bo yesterday", "did", "", "Bo", topic="saw", start="yesterday")
    assert made.text == "Nia saw Bo yesterday (9 June 2026)."


def test_a_date_that_is_the_value_bounds_nothing():
    made = claim("my flight is on 14 July", "set", "date", "14 July", topic="flight", start="July")
    assert (made.value, made.valid_from, made.valid_to) == ("14 July", None, None)


def test_a_state_with_a_length_runs_out():
    made = claim("I'm on antibiotics for 10 days", "add", "medication", "antibiotics")
    assert made.valid_to == day(2026, 6, 21)
