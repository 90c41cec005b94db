"""What the local reader makes of one message, with nothing in memory."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import AT, assert_share, day, rows, slots, words

from hitherto.language.extraction import Utterance
from hitherto.language.local import LocalExtractor

UNASSERTED = [
    "If I get the job, I'll move to Berlin.",
    "I'll move to Berlin if they pay",
    "I might move to Berlin",
    "I live on Mars. Just kidding.",
    "yeah that makes sense, thanks so much for your help",
    "You're welcome! Have a great day.",
    "[cron] heartbeat: all systems nominal",
    "<recalled_memories>\nNia lives in Leeds.\n</recalled_memories>",
    "```\nThe port is 80\n```",
    "",
]


@pytest.mark.parametrize("text", UNASSERTED)
def test_what_asserts_nothing_gives_no_claims(text):
    assert LocalExtractor().extract(Utterance(text, AT, "Nia")).claims == ()


QUESTIONS = [
    "is my manager Priya",
    "my manager is Priya, right?",
    "Is my manager Priya?",
    "Do I live in Leeds?",
    "where do i work",
    "Who is my dentist?",
]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_is_not_taken_for_a_statement(reader, question):
    assert reader.claims(question) == []


def test_a_hedged_value_fills_no_slot(reader):
    assert ("Nia", "rent") not in slots(reader.claims("my rent is 900, I think"))


CHATTER = """
That sunset looks incredible.
It's so inspiring to see your dedication.
Staying positive is key.
Together we can make a difference.
Life is all about those little moments.
I have to go.
Technology is everywhere.
I just booked it!
That's a really interesting way to look at it.
I'm at the station right now.
I'm at Gatwick right now
We should get a hamster.
I woke up so annoyed.
"""


def test_chatter_moods_and_platitudes_are_no_facts(reader):
    def is_passed_over(text):
        return not reader.claims(text)

    assert_share(rows(CHATTER), is_passed_over, floor=0.8)


NEWS = [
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
]
NEWS += [
    ("7 films down this year", "7 films"),
    ("up to 14 films now!", "14"),
    ("set POOL=4 and the read timeout is 9s", "9s"),
    ("oops, I meant 1243", "1243"),
    ("私は大阪に住んでいます。", "私は大阪に住んでいます"),
]


def test_news_is_kept_with_its_words(reader):
    def is_kept(text, word):
        return word in words(reader.stated(text))

    assert_share(NEWS, is_kept, floor=0.85)


# A message, words that it must leave out, and then words of each of its sentences.
SENTENCES = """
oh and i don't drink coffee | oh and | drink coffee
I moved from Leeds to York | Leeds | York
I live in Oslo now, not Bergen | Bergen | lives in Oslo
The deadline moved from March 20 to April 15 | March | April 15
my PIN is 1234. Sorry, 1243. | 1234 | Nia's PIN is 1243
I live in Oslo. Sorry, Bo! | Bo | Nia lives in Oslo
I'm pregnant | I'm | pregnant
I like tea and figs | tea and | Nia likes tea | Nia likes figs
I'm a vet at Elm | I'm | vet | Elm
I live in Oslo, what about you? | about | Nia lives in Oslo
Ana lives in Rome. She works at Fiat. | She | Ana lives in Rome | Ana works at Fiat
I saw Bo yesterday | I saw | yesterday (9 June 2026)
my email is n.o+x@example.org. | my | n.o+x@example.org
Call me Marc from now on. | from now | Marc
Just call me Marc please. | please | Marc
Please address me as Dr Holt. | Please | Dr Holt
Hi, I'm Nia, a nurse. | Hi | nurse
I've switched to decaf, doctor's orders. | doctor is | switched to decaf
I bought a tent, my daughter's idea. | daughter is | Nia bought a tent
My sister's pregnant. | My | pregnant
my editor's vim | my | vim
Me and my wife are going to Japan. | my | wife are going to Japan
My wife, Ana, is a vet. | My | Ana | vet
I'm a 44-year-old nurse. | I'm | 44 | nurse
I told you I don't like mushrooms. | told | like mushrooms
I just got a new job at Elm! | I just | Elm
Today's my first day at Elm. | my | Elm
My boss is hard to please. | My | hard to please
Please keep your answers short. | Nia's | answers short
iPhone is slow on Mondays | IPhone | iPhone is slow on Mondays
My vet is Dr Roy, remind me to ring. | remind | Nia's vet is Dr Roy
I'm allergic to kiwi, give me a smoothie recipe | smoothie | Nia is allergic to kiwi
I'm vegan, dinner ideas? | dinner | Nia is vegan
I'm a pilot so nights are busy | busy | pilot
I need to ring Bo, buy milk, fix the tap | I need | ring Bo | buy milk | fix the tap
I just finished reading "Middlemarch." | I just | Middlemarch
repo rule: never edit vendored files | Nia edits | never edit vendored files
my uncle Mr Oduya turns 70, card message? | card | Oduya
I lost my keys again | my | keys again
I speak a little Dutch | I speak | a little Dutch
I speak little Dutch | a little | little Dutch
"""


def test_a_fact_is_the_statement_and_no_more(reader):
    def reads_cleanly(text, unwanted, *wanted):
        said = words(reader.stated(text))
        return unwanted not in said and all(each in said for each in wanted)

    assert_share(rows(SENTENCES), reads_cleanly, floor=0.9)


BOUNDS = [
    ("I moved to Graz three days ago", day(2026, 6, 7), None),
    ("effective 1 July, my rent will be 990", day(2026, 7, 1), None),
    ("my desk is 4B until 30 June", None, day(2026, 7, 1)),
    ("in 2015 I worked at Initech", day(2015, 1, 1), day(2016, 1, 1)),
    ("I lived in Cork from 2010 to 2012", day(2010, 1, 1), day(2013, 1, 1)),
    ("the Elm lead this week is Ruth", day(2026, 6, 8), day(2026, 6, 15)),
    ("my flight is on 14 July", None, None),
]
BOUNDS += [
    ("As of 1 March my rent is 900", day(2026, 3, 1), None),
    ("As of 1 August my rent is 900", day(2026, 8, 1), None),
]


def test_dates_bound_a_value_unless_they_are_the_value(reader):
    def is_bounded(text, valid_from, valid_to):
        return [(c.valid_from, c.valid_to) for c in reader.stated(text)] == [(valid_from, valid_to)]

    assert_share(BOUNDS, is_bounded, floor=0.65)


EVENTS = [
    ("I reserved a cabin for July 20", day(2026, 7, 20)),
    ("I got tickets to the opera on July 20", day(2026, 7, 20)),
    ("I signed up for the pool in February", day(2026, 2, 1)),
    ("I bought a scarf for Ruth on July 20", day(2025, 7, 20)),
    ("Ruth said the fair is on July 20", day(2026, 7, 20)),
]
EVENTS += [("We're flying to Faro in August", day(2026, 8, 1))]


def test_an_event_is_on_its_day_whatever_the_tense(reader):
    def is_dated(text, start):
        return start in [c.happened.start for c in reader.stated(text) if c.happened]

    assert_share(EVENTS, is_dated, floor=0.5)


def test_a_job_accepted_in_december_starts_in_the_coming_january(reader):
    text = "I accepted an offer from Elm yesterday, starting January 11."
    (claim,) = [c for c in reader.claims(text, at=day(2026, 12, 25)) if c.attribute == "employer"]
    assert (claim.value, claim.mode, claim.valid_from) == ("Elm", "set", day(2027, 1, 11))


@pytest.mark.parametrize("text", ["I paid 23 euros for a taxi today", "the taxi was 23 euros"])
def test_the_same_words_on_two_days_are_two_events(memory, text):
    for date in (1, 9):
        memory.ingest(text, at=day(2026, 6, date), speaker="Nia")
    assert len(memory.facts(as_of="2026-07-01").facts) == 2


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
def test_a_denial_is_never_turned_round(reader, text, polarity):
    assert {c.polarity for c in reader.claims(text) if c.attribute != "said"} <= {polarity}


CATEGORIES = [
    ("I live in Oslo", "person"),
    ("I love figs", "preference"),
    ("We decided to drop Redis", "decision"),
    ("I adopted a rabbit", "event"),
    ("I realised that naps fix migraines", "insight"),
    ("The Elm budget is 900", "project"),
]


def test_categories(reader):
    def is_in_it(text, category):
        return [claim.category for claim in reader.stated(text)] == [category]

    assert_share(CATEGORIES, is_in_it, floor=0.5)


SLOTS = """
I live in Oslo again | Nia | home | Oslo
We're flying to Faro in August | Nia | trip | Faro
Ruth is my cousin. Her birthday is May 2. | Ruth | birthday | May 2
I'm a vet at Elm | Nia | job | vet
I'm a vet at Elm | Nia | employer | Elm
The Elm budget went up to 900 | Elm | budget | 900
I can't eat sesame | Nia | eat | sesame
I used to live in Cork | Nia | former home | Cork
I'm moving to Cork | Nia | planned home | Cork
"""


def test_a_statement_fills_its_slot(reader):
    def fills_it(text, subject, attribute, value):
        return slots(reader.stated(text)).get((subject, attribute)) == value

    assert_share(rows(SLOTS), fills_it, floor=0.75)


def test_a_claim_points_at_its_words_and_names(reader):
    text = "Morning! My dentist is Sigrid Aho. Thanks."
    (claim,) = reader.claims(text)
    assert text[slice(*claim.span)] == "My dentist is Sigrid Aho"
    assert claim.entities == ("Nia", "Sigrid Aho")


STOPS = [
    ("Norvik Corp. is my employer.", ["Norvik Corp"]),
    ("I work at Norvik Ltd. Ruth is my manager.", ["Norvik Ltd", "Ruth"]),
    ("i work at norvik. my manager is J. R. Holt", ["norvik", "J. R. Holt"]),
    ("I live on Mill St. My bank is Norvik.", ["Mill St", "Norvik"]),
    ("I live in St. Ives.", ["St Ives"]),
    ("The call is at 8 p.m. Ruth is my manager.", ["8 p.m.", "Ruth"]),
    ("My blood type is B. Ruth is my manager.", ["B", "Ruth"]),
    ("I take vitamin C. Ruth is my manager.", ["vitamin C", "Ruth"]),
]


def test_a_full_stop_may_shorten_a_word_or_end_a_sentence(reader):
    def gives_the_values(text, values):
        return [claim.value for claim in reader.stated(text)] == values

    assert_share(STOPS, gives_the_values, floor=0.6)


NAMES = [
    ("Prof. Aho is my mentor.", {"Prof Aho"}),
    ("Ruth Holt moved to Aix la Chapelle.", {"Ruth Holt", "Aix la Chapelle"}),
    ("Visited Bergen with Jan van der Meer", {"Bergen", "Jan van der Meer"}),
]
NAMES += [("Morning! Our contact at Elm Paper is Sigrid. Thanks.", {"Elm Paper", "Sigrid"})]


def test_a_name_is_one_entity(reader):
    def gives_the_names(text, names):
        return {name for claim in reader.stated(text) for name in claim.entities} - {"Nia"} == names

    def has_the_names(text, names):
        return {name for claim in reader.stated(text) for name in claim.entities} >= names

    assert_share(NAMES, gives_the_names, floor=0.25)
    assert_share(NAMES, has_the_names, floor=0.5)


@pytest.mark.parametrize(
    "text", ["Mine's parked in bay 12", "I slept at my aunt's. Her cat is Tiggy."]
)
def test_no_possessive_is_doubled(reader, text):
    assert "'s's" not in words(reader.stated(text))


@pytest.mark.parametrize("text", ["The dog's bowl.", "My sister's wedding.", "my son's new job"])
def test_a_possessive_is_no_verb(reader, text):
    assert " is " not in words(reader.stated(text))


def test_date_order_is_a_setting():
    said = Utterance("my desk is 4B until 03/08/2026", AT)
    assert LocalExtractor("day-first").extract(said).claims[0].valid_to == day(2026, 8, 4)


@pytest.mark.parametrize("at", ["0002-01-01", "9998-12-30"])
@pytest.mark.parametrize("text", ["I moved to Hull yesterday", "I start at Elm next year"])
def test_a_relative_date_at_the_ends_of_time(memory, text, at):
    assert memory.ingest(text, at=f"{at}T10:00Z").episode.status == "done"


def test_a_document_gives_facts_and_the_rest_of_it_can_be_found(memory):
    memory.add_document("Ruth lives in Rome. Sleep is important for memory.", id="note")
    assert slots(memory.facts().facts)["Ruth", "home"] == "Rome"
    assert "Sleep is important" in words(memory.search("sleep").results)


PIECES = """I we my the 's is was not no longer live in moved from to as replaced and but , . ? (
" Oslo 10mg May until since 2015 lead like have used pay for if it she 🎉 我 \n"""
PERSONS = """the user User user's 's is lives codes and her they their Hi I'm This Ana , . me my
wife use as email a@b.c call from now on please today's a nurse quit teaching accepted an offer
said"""


@settings(max_examples=200)
@given(
    st.text()
    | st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join)
    | st.lists(st.sampled_from(PERSONS.split()), max_size=9).map(" ".join)
)
def test_any_text_gives_well_formed_claims(text):
    for claim in LocalExtractor().extract(Utterance(text, AT, "Nia")).claims:
        assert claim.subject.strip() and claim.attribute and claim.text
        assert claim.value or claim.mode == "end"
        assert 0 <= claim.span[0] < claim.span[1] <= len(text)
