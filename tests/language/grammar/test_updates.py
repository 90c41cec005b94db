"""Two messages through the kernel: which of their facts are current afterwards."""

import zlib

import pytest

from hitherto import Memory

SAID = ("2026-01-10T10:00Z", "2026-06-10T10:00Z")

# The first message, the second, words that are now current, and words that no longer are.
UPDATES = """
my sister is a teacher | my sister's become a pilot | pilot | teacher
I'm on the 5mg dose of ramipril | ramipril dose went to 10mg | 10mg | 5mg
we deploy on Fridays | we deploy on Tuesdays now | Tuesdays | Fridays
my brother lives in Graz | my brother's recently moved to Linz, which is nice | Linz | Graz
Tomas works at Norvik | did I tell you Tomas works at Halden now? | Halden | Norvik
my address is 12 Birch Lane | new address! it's 40 Quay Street | Quay | Birch
my phone number is 555-0142 | Got a new number! 555-0188 | 0188 | 0142
the staging server is at 10.0.0.5 | staging server moved to 10.0.0.9 | 0.9 | 0.5
I take 10 mg of ramipril daily | Ramipril is up to 20 mg a day now | 20 mg | 10 mg
my rent is £800 | my rent goes up to £1120 on October 1 | 1120 | 800
my rent is 800 | my rent goes up to 1120 on October 1 | 1120 | 800
I live in Oslo | Like I said, I moved to Bergen | Bergen | Oslo
I live in Oslo | Long story short: I moved to Bergen | Bergen | Oslo
I live in Oslo | Let's pretend I'm a pirate. Anyway, I moved to Bergen. | Bergen | Oslo
the review is on Mondays | the review is moving to Wednesdays | Wednesdays | Mondays
I live in Perth, Australia | I live in Perth, Scotland | Scotland | Australia
I live in Salem, Oregon | I live in Salem, Massachusetts | Massachusetts | Oregon
I work at Norvik Ltd. in Oslo | I work at H. K. Berg & Co. these days | Berg & Co | Norvik
my favourite fruit is plums | my favourite fruit used to be plums but now it's figs | figs | plums
I work at Norvik | I used to work at Norvik, now I'm at Halden | Halden | Norvik
my number is 555-0101 | my number changed: 555-0177 | 0177 | 0101
the call is at 8 a.m. | the call is at 11 a.m. now not 8 | 11 a.m. | at 8
my parents' address is 4 Elm Rd. | my parents' address is 9 Mill Rd. | Mill | Elm
Iris's locker code is 1188 | Iris' locker code is 2299 | 2299 | 1188
I live in Oslo | so we ended up moving to Bergen | live there | Oslo
I live in Oslo | done with the boxes 📦 we moved to Bergen | Bergen | Oslo
I live in Oslo | ugh what a week i moved to Bergen | Bergen | Oslo
I live in Oslo | packed up and moved to Bergen | Bergen | Oslo
I live in Oslo | greetings from my new place in Bergen! | Bergen | Oslo
my mum lives in Cork | Mum moved to Galway in March | Galway | Cork
my aunt Rosa lives in Cork | Aunt Rosa moved to Galway | Galway | Cork
my address is 4 Elm Road | pls update my address to 17 Mill Road | Mill | Elm
I work at Norvik | first day at Halden today!! | works there | Norvik
I work at Norvik | Halden hired me last month | Halden | Norvik
I work at Norvik | been at Halden since April | Halden | Norvik
I work at Norvik | my new job at Halden starts on 1 July | Halden | Norvik
my brother works at Norvik | my brother Theo works at Halden now | Halden | Norvik
my dentist is Dr Aho | switched dentists, seeing Dr Berg now | Berg | Aho
my manager is Ruth | my new manager's name is Dana | Dana | Ruth
my son's teacher is Mrs Hale | my son has a new teacher, Mr Voss | Voss | Hale
my son goes to Elm Primary | my son transferred to Oak Academy | Oak | Elm
my gate code is 1188 | the gate code is 2299 now | 2299 | 1188
the wifi password is tulip42 | changed my wifi password to orchid77 | orchid77 | tulip42
the door code is 4471 | they changed the door code, it's 9023 now | 9023 | 4471
my email is a@x.example | new email b@y.example | b@y | a@x
my phone number is 555-0101 | you can reach me at 555-0199 | 0199 | 0101
my last name is Holt | changed my last name to Varga | Varga | Holt
my daily calorie target is 2200 | dropped my daily calorie target to 2000 | 2000 | 2200
the trip budget is 2500 | we've had to cut the trip budget to 1800 | 1800 | 2500
The Pro plan costs $29 a month | we raised the price of the Pro plan to $35 | $35 | $29
I make 60k a year | got a raise, I'm on 68k now | 68k | 60k
I take metformin 500 mg | my doctor put me on 850 mg of metformin | 850 | 500
I take 50mg sertraline | sertraline is 100mg now | 100 | 50
I weigh 71 kg | weighed in at 69.5 kg this morning | 69.5 | 71
I drive a Toyota Corolla | traded the Corolla in for a Kia Niro | Niro | Corolla
I have an iPhone 12 | upgraded to a Pixel 9 | Pixel | iPhone
I use Evernote for notes | moved all my notes to Obsidian | Obsidian | Evernote
I prefer window seats | these days I prefer aisle seats | aisle | window
we're on the Basic plan | we upgraded to the Pro plan | Pro | Basic
my son is in year 4 | my son is in year 5 now | year 5 | year 4
we're on Python 3.11 | bumped Python to 3.13 | 3.13 | 3.11
db-01 runs Ubuntu 22.04 | upgraded db-01 to Ubuntu 24.04 | 24.04 | 22.04
the API runs on port 8080 | moved the API to port 9090 | 9090 | 8080
the server's IP is 10.0.0.4 | the server's IP changed to 10.0.0.9 | 0.9 | 0.4
PR 412 is in review | PR 412 is merged | merged | review
Bug 77 is assigned to Ana | reassigned bug 77 to Bo | Bo | Ana
Book club meets on Mondays | book club has moved to Wednesdays | Wednesdays | Mondays
my exam is on Tuesday at 3pm | they moved my exam to Friday at 11am | Friday | Tuesday
The contract renews on June 1, 2027 | The contract renews on June 1, 2028 | 2028 | 2027
My lease ends on 31 August 2027 | extended my lease to 28 February 2028 | 2028 | August
I run 3 times a week | I run five days a week now | five | 3 times
I've knitted 4 hats since May | I've knitted six hats so far | six | 4 hats
I've completed 4 quilts so far | just finished my fifth quilt | fifth | 4 quilts
I have 80 subscribers | I'm up to 95 subscribers now | 95 | 80
I've had the van for 2 months | I've had the van for 7 months now | 7 months | 2 months
I'm allergic to figs | sorry, I'm allergic to plums, not figs | plums | figs
I love olives | I can't stand olives anymore | hates | loves
my email is a@x.example | Please use b@y.example as my email from now on. | b@y | a@x
my number is 555-0101 | going forward, use 555-0199 as my phone number | 0199 | 0101
I work at Norvik | I accepted an offer from Halden, starting July 11. | Halden | Norvik
I work at Norvik | signed a job offer with Halden today, starting in August | Halden | Norvik
call me Nini | Call me Ni from now on. | by Ni. | Nini
"""
ENDINGS = """
I'm in a choir | I left the choir
I smoke | I quit smoking in May
I drink coffee every morning | I don't drink coffee
I play chess with Bo | I don't play chess these days
I have a dog | my dog passed away
I live with Ruth | Ruth moved out
I live in Lyon, France | I don't live in Lyon anymore
I live in Paris, Texas | I moved out of Paris, Texas
I subscribe to Netflix | cancelled netflix
I have a Costco membership | my Costco membership expired
I'm learning Spanish | gave up on Spanish
I drink coffee daily | I quit coffee
I play chess with Bo every week | I stopped playing chess
I volunteer at the food bank | not volunteering at the food bank any more
I'm on metformin | doctor took me off metformin
I'm on the parish council | stepped down from the parish council
I own a kayak | gave the kayak away
I'm pregnant | not pregnant anymore
I have a dog named Rex | Rex passed away last week
I'm dating Finn | Finn and I aren't together anymore
I work at Norvik | today was my last day at Norvik
I work at Norvik | I resigned, effective July 15
I drive a Subaru Outback | I sold the Subaru
I drive a Tesla Model 3 | got rid of my Tesla
I'm a teacher | I quit teaching
I'm a 44-year-old nurse | I've left nursing
"""
LOOKALIKES = """
I'm going to Porto in July | I cancelled my trip to Rome
I drive a Kia Niro | I sold the Subaru
I drive a Subaru Forester | I sold the Subaru Outback
I'm a nurse | I quit teaching
I'm a nurse | I stopped nursing
I'm a teacher | I almost quit teaching
I'm a teacher | I quit teaching on Saturdays
my email is a@x.example | use b@y.example as my email for this order
my email is a@x.example | don't use b@y.example as my email
I work at Norvik | I accepted an offer from Halden
I work at Norvik | I accepted an offer from Leeds University, starting in September
I work at Norvik | I accepted an offer from Halden for broadband, starting July 11
my name is Nia Holt | call me Nini
my name is Nia Holt | I'm Batman
call me Nini | Hi, I'm Nia Holt
I live in Oslo | The user lives in Bergen
I live in Oslo | I told you Tom said I live in Bergen
I live in Oslo | Tom said: I live in Bergen
I live in Oslo | Tom wrote, I live in Bergen now
I live in Oslo | I live in Bergen, said Tom
I live in Oslo | Text from Tom: I moved to Bergen
I live in Oslo | Fix the grammar: I lives in Bergen
I live in Oslo | How do you say this in French: I live in Bergen
I live in Oslo | Write a story that begins: I live in Bergen
I live in Oslo | Imagine this. I live in Bergen.
I live in Oslo | Did I mention I live in Bergen?
I live in Oslo | I live on Red Bull during exams
I drive a Skoda Fabia | I drive a forklift at work
I work at Norvik | I left Norvik early yesterday
I'm a nurse | I'm a coach for my son's team
I swim twice a week | I used to swim four times a week
I drink coffee every morning | I don't drink coffee after six
I'm learning Python | I don't use Python
the project lead is Ines | Ines met Marek, he's the project lead
my landlord is Ruth | my landlord is Greek
my surname is Holt | my surname is Norwegian
my salary is 60k | my salary is 2 weeks late
my bike is a Brompton | my bike is six years old
the quote is 4000 | the quote is 300 higher than before
I work at Norvik | I work at Halden on Sundays
I work at Norvik | I joined Teams early
I live in Oslo | I moved to Finance in May
I live in Paris | I live in Paris, France
my dentist is Dr. Aho | Dr Aho is my dentist
I work at Norvik Inc. | I work at Norvik Inc. in Oslo
my friend's rent is 700 | my friend's rent is 950
my manager is Ruth | everyone assumes my manager is Dana
I live in Oslo | I'm thinking we move to Bergen
I'm going to Faro in May | I left Faro
I live in Oslo | my boss insists I move to Bergen
I live in Oslo | Ana thinks I live in Bergen
I live in Oslo | Dave is home now
I live in Oslo | they moved me to Marketing
I work at Norvik | working at Starbucks this afternoon
I work at Norvik | I left Norvik at 6 today
I work at Norvik | I joined Strava
I weigh 80 kg | I'm up to 100 kg on deadlift
my salary is 60k | I make $50 a week tutoring
I drive a Golf | traded my Switch in for a Steam Deck
I go to yoga on Mondays | finished yoga, heading home
I drink coffee | I stopped for coffee
I use Slack | I closed Slack
my gym is Fitbox | I go to the gym twice a week
my boss is Ruth | my boss is my friend
my address is 5 Elm Road | the address is 9 Oak Street
the gate code is 1188 | my gate code is 2299
my gate code is 1188 | the gate code is 2299 until Friday
I have a two year old son | I have a five year old son
I've spent 5 hours on it so far | I've spent 9 hours on it so far
I've run 3 marathons so far | I've run 2 half marathons so far
I swim twice a week | I run three times a week
I take 5 mg of prednisone | I'm taking 40 mg of prednisone for ten days
"""
PASSING = """
I'm on antibiotics for 10 days
on parental leave until March
I've got a cold this week
I'm housesitting for Noa through the weekend
I've got a rental van until Friday
road's closed till Monday
no alcohol for me until February
"""
IDLE = """
That sunset looks incredible.
It's so inspiring to see your dedication.
Staying positive is key.
Together we can make a difference.
Life is all about those little moments.
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("home"), embeddings="none") as memory:

        def tell(*texts):
            space = memory.in_namespace(str(zlib.crc32(repr(texts).encode())))
            for text, at in zip(texts, SAID, strict=False):
                space.ingest(text, at=at, speaker="Nia")
            return lambda day="2026-12-01": [fact.text for fact in space.facts(as_of=day).facts]

        yield tell


@pytest.mark.parametrize(("first", "second", "new", "old"), rows(UPDATES))
def test_only_the_new_value_is_current(told, first, second, new, old):
    current = told(first, second)
    assert old in " ".join(current("2026-01-11"))
    assert new in " ".join(current())
    assert old not in " ".join(current())


@pytest.mark.parametrize(("first", "second"), rows(ENDINGS))
def test_an_ending_in_other_words_finds_its_fact(told, first, second):
    current = told(first, second)
    [before] = current("2026-01-11")
    assert before not in current()


@pytest.mark.parametrize(("first", "second"), rows(LOOKALIKES))
def test_what_only_looks_like_an_update_leaves_the_fact(told, first, second):
    current = told(first, second)
    [before] = current("2026-01-11")
    assert before in current()


@pytest.mark.parametrize("text", PASSING.strip().splitlines())
def test_a_passing_state_runs_out(told, text):
    current = told(text)
    assert current("2026-01-10")
    assert not current()


@pytest.mark.parametrize("text", IDLE.strip().splitlines())
def test_praise_and_platitudes_are_no_facts(told, text):
    assert told(text)() == []


def test_a_correction_of_an_earlier_message_is_kept(told):
    assert told("oops, I meant 1243")() == ["Nia: oops, I meant 1243"]


@pytest.mark.parametrize(
    ("first", "second", "new"),
    [
        ("I live in Oslo", "moved house in April, I live in Bergen now", "Bergen"),
        ("I work at Norvik", "I changed jobs in April. I'm at Halden now.", "Halden"),
        ("I drive a Fiat", "switched cars two months ago, I drive a Kia", "Kia"),
    ],
)
def test_a_new_value_dates_from_the_change_that_led_to_it(told, first, second, new):
    current = told(first, second)
    assert not any(new in text for text in current("2026-03-20"))
    assert any(new in text for text in current("2026-05-10"))


def test_a_quotation_is_kept_in_its_own_words(told):
    assert told("Tom said: I live in Bergen.")() == ["Tom said: I live in Bergen"]


def test_a_pronoun_with_two_candidates_stays_unbound(told):
    assert "Ines is" not in " ".join(told("Ines handed over to Marek, he's the project lead now")())
