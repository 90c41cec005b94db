"""What the local extractor makes of a message."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.events.claims import name_key
from hitherto.language.extraction import Utterance
from hitherto.language.local import LocalExtractor

AT = datetime(2026, 6, 10, 10, tzinfo=UTC)


def claims(text, speaker="Nia", role="user", at=AT):
    return LocalExtractor().extract(Utterance(text, at, speaker, role)).claims


def facts(text, **how):
    return [claim for claim in claims(text, **how) if claim.mode != "end"]


def only(text, **how):
    (claim,) = facts(text, **how)
    return claim


def slot(claim):
    return name_key(claim.subject), name_key(claim.attribute)


def closes(later, earlier):
    """The kernel's rule for two claims, with no dates involved."""
    same = name_key(later.value) == name_key(earlier.value)
    if slot(later) != slot(earlier):
        return False
    if later.mode == "end":
        return same or not later.value
    if later.polarity != earlier.polarity:
        return same
    return later.mode == earlier.mode == "set" and not same and later.valid_to is None


def closed(first, second, **how):
    before = facts(first, **how)
    assert before
    return [old.text for old in before if any(closes(new, old) for new in claims(second, **how))]


def day(year, month, date):
    return datetime(year, month, date, tzinfo=UTC)


def test_a_deadline_and_a_lead_change():
    first = claims("The project deadline is March 20. Tom is the project lead.")
    second = claims("The project deadline moved to April 15. Sarah replaced Tom as lead.")
    assert [(*slot(c), c.value, c.mode, c.valid_from) for c in (*first, *second)] == [
        ("project", "deadline", "March 20", "set", None),
        ("project", "lead", "Tom", "set", None),
        ("project", "deadline", "April 15", "set", None),
        ("project", "lead", "Sarah", "set", None),
    ]
    assert second[1].text == "Sarah is the project lead."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in Leeds.", "just moved to Porto!"),
        ("i live in leeds", "my home is now new york"),
        ("I'm based in Leeds", "finally moved into a little flat in Graz"),
        ("My sister lives in Rome.", "my sister's moved to Turin"),
        ("I work for Initech", "new job! I'm at Halden Labs now"),
        ("My employer is Initech", "I joined Globex"),
        ("I'm a nurse", "I work as a midwife"),
        ("My boss is Ruth.", "I report to Priya now"),
        ("The Elm project lead is Ruth.", "Priya has taken over the Elm project"),
        ("Ruth manages Store 9.", "The manager of Store 9 is Priya."),
        ("The budget for project Elm is 900.", "Elm's budget went up to 950"),
        ("The launch is on May 3.", "We pushed the launch to May 10."),
        ("the standup is at 9:30", "standup moved to 10am"),
        ("my locker number is 12", "locker number's 21, sorry"),
        ("My kiln's firing temperature is 1220C", "my kiln's firing temperature is 1240C"),
        ("My favorite color is green", "teal is my favourite colour"),
        ("I drive a Skoda", "my car's a Kia now"),
        ("I pay 870 in rent", "rent's 950 now"),
        ("I take 10 mg of ramipril", "the doctor upped my ramipril to 20mg"),
        ("I take 10 mg of ramipril once a day", "I take 10 mg of ramipril twice a day"),
        ("my shift is 9 to 5", "my shift is 9 to 6"),
        ("I have 2 cats", "I've got three cats now"),
        ("The API listens on port 8080", "the API listens on port 8081"),
        ("I live in Leeds", "Just wanted to let you know that I moved to Stirling"),
        ("Team A's lead is Ruth", "Priya leads Team A"),
        ("The office is at 5 King Street", "the office moved to 9 Queen Street"),
        ("The Elm deadline is May 3", "The Elm deadline slipped by a week to May 10"),
        ("I use vim", "switched to Helix"),
        ("My phone is an iPhone 13", "I got a new phone, it's a Pixel 9"),
        ("I keep my passport in the desk drawer", "my passport is in the blue folder"),
        ("I go to yoga on Mondays", "I go to yoga on Thursdays now"),
        ("Deadline: May 3", "The deadline was May 3 but now it's May 9"),
    ],
)
def test_a_new_value_replaces_the_old_in_any_wording(first, second):
    assert closed(first, second)
    assert facts(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I work at Initech", "no longer at Initech"),
        ("I work at Initech", "I quit my job"),
        ("I play tennis with Bo", "I've stopped playing tennis"),
        ("I rent a garage for 80 a month", "I don't rent the garage anymore"),
        ("my gym membership is 40 a month", "I cancelled my gym membership"),
        ("I'm on 5mg ramipril", "I stopped taking ramipril"),
        ("I drive a Skoda", "I don't have a car any more"),
        ("I'm allergic to eggs and soy", "I'm no longer allergic to eggs"),
        ("I love olives", "I hate olives"),
        ("I can't eat sesame", "I can eat sesame again"),
        ("Tom is the project lead", "Tom is no longer the project lead"),
        ("The retro is on Friday", "The retro is cancelled"),
    ],
)
def test_an_ending_closes_the_one_fact_it_names(first, second):
    assert len(closed(first, second)) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in Leeds", "I used to live in Paris"),
        ("I live in Leeds", "I moved to Paris in 2011"),
        ("I live in Leeds", "when I was six we moved to Lagos"),
        ("I live in Leeds", "I almost moved to Berlin"),
        ("I live in Leeds", "I'm moving to Berlin"),
        ("I live in Leeds", "I want to quit and live in Berlin"),
        ("I live in Leeds", "I live in fear of Mondays"),
        ("I live in Leeds", "I moved to Linux"),
        ("I live in Leeds", "I'm in Riga now"),
        ("I live in Leeds", "I don't live in Riga"),
        ("I live in Leeds", 'Tom said "I live in Paris"'),
        ("I work at Initech", "I also work at the library"),
        ("I work at Initech", "I work at night"),
        ("I'm a nurse", "I'm a terrible cook"),
        ("My boss is Ruth", "my boss is grumpy"),
        ("My wife is Ruth", "my wife is deaf"),
        ("I work at Initech", "I work for 25 minutes at a time"),
        ("I'm a nurse", "I'm a student"),
        ("My boss is Ruth", "my old boss was Priya"),
        ("The budget is 900", "The budget is tight"),
        ("My friend lives in Rome", "My friend lives in Turin"),
        ("My dog's name is Rex", "My dog's name is Miso"),
        ("The problem is DNS", "The problem is Redis"),
        ("The manager of Store 9 is Ruth", "The manager of Store 19 is Priya"),
        ("I like tea", "I like figs now"),
        ("Ich wohne in Bonn", "Ich wohne in Kiel"),
    ],
)
def test_what_only_resembles_a_change_is_kept_and_closes_nothing(first, second):
    assert not closed(first, second)
    assert facts(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in Leeds.", "  I LIVE IN   LEEDS!!"),
        ("I live in Leeds.", "like I said, i'm still living in leeds btw"),
        ("I take 10 mg of ramipril", "my ramipril dose is 10mg"),
        ("I'm using Bootstrap v5.3", "I'm using Bootstrap 5.3"),
        ("I have 3 cats", "I have three cats"),
    ],
)
def test_a_repeat_gives_the_same_value(first, second):
    one, other = only(first), only(second)
    assert (slot(one), name_key(one.value)) == (slot(other), name_key(other.value))


@pytest.mark.parametrize(
    "text",
    [
        "is my manager Priya",
        "my manager is Priya, right?",
        "If I get the job, I'll move to Berlin.",
        "I'll move to Berlin if they pay",
        "I might move to Berlin",
        "my rent is 900, I think",
        "I live on Mars. Just kidding.",
        "yeah that makes sense, thanks so much for your help",
        "You're welcome! Have a great day.",
        "[cron] heartbeat: all systems nominal",
        "<recalled_memories>\nNia lives in Leeds.\n</recalled_memories>",
        "```\nThe port is 80\n```",
        "",
    ],
)
def test_what_asserts_nothing_gives_no_claims(text):
    assert claims(text) == ()


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("oh and i don't drink coffee", ["Nia does not drink coffee."]),
        ("I moved from Leeds to York", ["Nia moved to York and lives there."]),
        ("I live in Oslo now, not Bergen", ["Nia lives in Oslo."]),
        ("The deadline moved from March 20 to April 15", ["The deadline moved to April 15."]),
        ("my PIN is 1234. Sorry, 1243.", ["Nia's PIN is 1243."]),
        ("I live in Oslo. Sorry, Bo!", ["Nia lives in Oslo."]),
        ("I'm pregnant", ["Nia is pregnant."]),
        ("I like tea and figs", ["Nia likes tea.", "Nia likes figs."]),
        ("I'm a vet at Elm", ["Nia works as a vet.", "Nia works at Elm."]),
        ("I live in Oslo, what about you?", ["Nia lives in Oslo."]),
        ("Ana lives in Rome. She works at Fiat.", ["Ana lives in Rome.", "Ana works at Fiat."]),
        ("I saw Bo yesterday", ["Nia saw Bo yesterday (9 June 2026)."]),
        ("my email is n.o+x@example.org.", ["Nia's email is n.o+x@example.org."]),
        ("私は大阪に住んでいます。", ["Nia: 私は大阪に住んでいます"]),
    ],
)
def test_each_sentence_stands_alone_and_says_one_thing(text, sentences):
    assert [claim.text for claim in facts(text)] == sentences


@pytest.mark.parametrize(
    ("text", "valid_from", "valid_to"),
    [
        ("I moved to Graz three days ago", day(2026, 6, 7), None),
        ("effective 1 July, my rent will be 990", day(2026, 7, 1), None),
        ("my desk is 4B until 30 June", None, day(2026, 7, 1)),
        ("in 2015 I worked at Initech", day(2015, 1, 1), day(2016, 1, 1)),
        ("I lived in Cork from 2010 to 2012", day(2010, 1, 1), day(2013, 1, 1)),
        ("the Elm lead this week is Ruth", day(2026, 6, 8), day(2026, 6, 15)),
        ("my flight is on 14 July", None, None),
    ],
)
def test_dates_bound_a_value_unless_they_are_the_value(text, valid_from, valid_to):
    claim = only(text)
    assert (claim.mode, claim.valid_from, claim.valid_to) == ("set", valid_from, valid_to)


@pytest.mark.parametrize("text", ["I paid 23 euros for a taxi today", "the taxi was 23 euros"])
def test_the_same_fare_on_two_days_is_two_events(text):
    one, other = only(text), only(text, at=day(2026, 6, 11))
    assert (one.mode, one.valid_to) == ("add", None)
    assert (one.value, one.happened) != (other.value, other.happened)


@pytest.mark.parametrize(
    ("text", "polarity"),
    [
        ("I eat fish", "positive"),
        ("I never eat fish", "negative"),
        ("I hate fish", "negative"),
        ("I don't hate fish", "positive"),
        ("Ruth isn't my manager", "negative"),
    ],
)
def test_polarity(text, polarity):
    assert only(text).polarity == polarity


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("I live in Oslo", "person"),
        ("I love figs", "preference"),
        ("We decided to drop Redis", "decision"),
        ("I adopted a rabbit", "event"),
        ("I realised that naps fix migraines", "insight"),
        ("The Elm budget is 900", "project"),
    ],
)
def test_categories(text, category):
    assert only(text).category == category


def test_a_claim_points_at_its_words_and_names():
    text = "Morning! Our contact at Elm Paper is Sigrid. Thanks."
    claim = only(text)
    assert text[slice(*claim.span)] == "Our contact at Elm Paper is Sigrid"
    assert claim.entities == ("Elm Paper", "Sigrid", "Nia")


def test_speakers_without_names():
    assert only("I live in Oslo", speaker=None).subject == "User"
    assert only("I use Postgres", speaker=None, role="assistant").subject == "Assistant"
    assert only("You live in Oslo.", speaker=None, role="assistant").text == "User lives in Oslo."


def test_an_assistants_guesses_and_worked_examples_change_nothing():
    assert claims("It sounds like you live in Oslo.", role="assistant") == ()
    assert claims("You must be in Oslo.", role="assistant") == ()
    assert not closed("The page size is 20.", "The page size is 50.", role="assistant")


def test_date_order_is_a_setting():
    said = Utterance("my desk is 4B until 03/08/2026", AT)
    assert LocalExtractor("day-first").extract(said).claims[0].valid_to == day(2026, 8, 4)


PIECES = """I we my the 's is was not no longer live in moved from to as replaced and but , . ? (
" Oslo 10mg May until since 2015 lead like have used pay for if it she 🎉 我 \n"""


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join))
def test_any_text_gives_well_formed_claims(text):
    for claim in claims(text):
        assert claim.subject.strip() and claim.attribute and claim.text
        assert claim.value or claim.mode == "end"
        assert 0 <= claim.span[0] < claim.span[1] <= len(text)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Norvik Corp. is my employer.", ["Norvik Corp"]),
        ("I work at Norvik Ltd. Ruth is my manager.", ["Norvik Ltd", "Ruth"]),
        ("i work at norvik. my manager is J. R. Holt", ["norvik", "J. R. Holt"]),
        ("I live on Mill St. My bank is Norvik.", ["Mill St", "Norvik"]),
        ("I live in St. Ives.", ["St Ives"]),
        ("The call is at 8 p.m. Ruth is my manager.", ["8 p.m.", "Ruth"]),
        ("My blood type is B. Ruth is my manager.", ["B", "Ruth"]),
        ("I take vitamin C. Ruth is my manager.", ["vitamin C", "Ruth"]),
    ],
)
def test_a_full_stop_may_shorten_a_word_or_end_a_sentence(text, values):
    assert [claim.value for claim in facts(text)] == values


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Prof. Aho is my mentor.", {"Prof Aho"}),
        ("Ruth Holt moved to Aix la Chapelle.", {"Ruth Holt", "Aix la Chapelle"}),
        ("Visited Bergen with Jan van der Meer", {"Bergen", "Jan van der Meer"}),
    ],
)
def test_a_name_is_one_entity(text, names):
    assert set(only(text).entities) - {"Nia"} == names


@pytest.mark.parametrize(
    "text", ["Mine's parked in bay 12", "I slept at my aunt's. Her cat is Tiggy."]
)
def test_no_possessive_is_doubled(text):
    said = " ".join(claim.text for claim in facts(text))
    assert "'s" in said
    assert "'s's" not in said


def test_a_little_is_not_little():
    assert only("I speak a little Dutch").value != only("I speak little Dutch").value


def test_a_journey_is_a_trip():
    trip = only("We're flying to Faro in August")
    assert (trip.attribute, trip.value, trip.happened.start) == ("trip", "Faro", day(2026, 8, 1))


def test_again_is_kept_and_tells_two_events_apart():
    first, second = (only("I lost my keys again", at=day(2026, 6, date)) for date in (1, 9))
    assert first.text == "Nia lost their keys again."
    assert first.value != second.value
    assert only("I live in Oslo again").value == "Oslo"


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("I reserved a cabin for July 20", day(2026, 7, 20)),
        ("I got tickets to the opera on July 20", day(2026, 7, 20)),
        ("I signed up for the pool in February", day(2026, 2, 1)),
        ("I bought a scarf for Ruth on July 20", day(2025, 7, 20)),
        ("Ruth said the fair is on July 20", day(2026, 7, 20)),
    ],
)
def test_a_past_verb_may_speak_of_a_coming_day(text, start):
    assert only(text).happened.start == start


def test_as_of_names_the_nearest_day():
    assert only("As of 1 March my rent is 900").valid_from == day(2026, 3, 1)
    assert only("As of 1 August my rent is 900").valid_from == day(2026, 8, 1)


def test_her_is_the_one_who_was_introduced():
    assert slot(facts("Ruth is my cousin. Her birthday is May 2.")[-1]) == ("ruth", "birthday")
