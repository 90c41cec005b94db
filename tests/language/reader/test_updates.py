"""Two messages, five months apart: what the second does to the facts of the first."""

from functools import cache

import pytest
from reading import assert_at_most, assert_share, current, rows, texts, words

FIRST, SECOND, LATER = "2026-01-10T10:00Z", "2026-06-10T10:00Z", "2026-12-01"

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
I live in Oslo | so we ended up moving to Bergen | Bergen | Oslo
I live in Oslo | done with the boxes 📦 we moved to Bergen | Bergen | Oslo
I live in Oslo | ugh what a week i moved to Bergen | Bergen | Oslo
I live in Oslo | packed up and moved to Bergen | Bergen | Oslo
I live in Oslo | greetings from my new place in Bergen! | Bergen | Oslo
my mum lives in Cork | Mum moved to Galway in March | Galway | Cork
my aunt Rosa lives in Cork | Aunt Rosa moved to Galway | Galway | Cork
my address is 4 Elm Road | pls update my address to 17 Mill Road | Mill | Elm
I work at Norvik | first day at Halden today!! | Halden | Norvik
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
I love olives | I can't stand olives anymore | can't stand | loves
my email is a@x.example | Please use b@y.example as my email from now on. | b@y | a@x
my number is 555-0101 | going forward, use 555-0199 as my phone number | 0199 | 0101
I work at Norvik | I accepted an offer from Halden, starting July 11. | Halden | Norvik
I work at Norvik | signed a job offer with Halden today, starting in August | Halden | Norvik
call me Nini | Call me Ni from now on. | Ni. | Nini
"""
REPLACEMENTS = """
I live in Leeds. | just moved to Porto!
i live in leeds | my home is now new york
I'm based in Leeds | finally moved into a little flat in Graz
My sister lives in Rome. | my sister's moved to Turin
I work for Initech | new job! I'm at Halden Labs now
My employer is Initech | I joined Globex
I'm a nurse | I work as a midwife
My boss is Ruth. | I report to Priya now
The Elm project lead is Ruth. | Priya has taken over the Elm project
Ruth manages Store 9. | The manager of Store 9 is Priya.
The budget for project Elm is 900. | Elm's budget went up to 950
The launch is on May 3. | We pushed the launch to May 10.
the standup is at 9:30 | standup moved to 10am
my locker number is 12 | locker number's 21, sorry
My kiln's firing temperature is 1220C | my kiln's firing temperature is 1240C
My favorite color is green | teal is my favourite colour
I drive a Skoda | my car's a Kia now
I pay 870 in rent | rent's 950 now
I take 10 mg of ramipril | the doctor upped my ramipril to 20mg
I take 10 mg of ramipril once a day | I take 10 mg of ramipril twice a day
my shift is 9 to 5 | my shift is 9 to 6
I have 2 cats | I've got three cats now
The API listens on port 8080 | the API listens on port 8081
I live in Leeds | Just wanted to let you know that I moved to Stirling
Team A's lead is Ruth | Priya leads Team A
The office is at 5 King Street | the office moved to 9 Queen Street
The Elm deadline is May 3 | The Elm deadline slipped by a week to May 10
I use vim | switched to Helix
My phone is an iPhone 13 | I got a new phone, it's a Pixel 9
I keep my passport in the desk drawer | my passport is in the blue folder
I go to yoga on Mondays | I go to yoga on Thursdays now
Deadline: May 3 | The deadline was May 3 but now it's May 9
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
I work at Initech | no longer at Initech
I work at Initech | I quit my job
I play tennis with Bo | I've stopped playing tennis
I rent a garage for 80 a month | I don't rent the garage anymore
my gym membership is 40 a month | I cancelled my gym membership
I'm on 5mg ramipril | I stopped taking ramipril
I drive a Skoda | I don't have a car any more
I'm allergic to eggs and soy | I'm no longer allergic to eggs
I love olives | I hate olives
I can't eat sesame | I can eat sesame again
Tom is the project lead | Tom is no longer the project lead
The retro is on Friday | The retro is cancelled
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
I weigh 80 kg | I'm up to 100 kg on deadlift
my salary is 60k | I make $50 a week tutoring
I drive a Golf | traded my Switch in for a Steam Deck
I go to yoga on Mondays | finished yoga, heading home
I drink coffee | I stopped for coffee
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
# These are news too.
NEIGHBOURS = """
I live in Leeds | I used to live in Paris
I live in Leeds | I moved to Paris in 2011
I live in Leeds | when I was six we moved to Lagos
I live in Leeds | I almost moved to Berlin
I live in Leeds | I'm moving to Berlin
I live in Leeds | I want to quit and live in Berlin
I live in Leeds | I live in fear of Mondays
I live in Leeds | I don't live in Riga
I live in Leeds | Tom said "I live in Paris"
I work at Initech | I also work at the library
I work at Initech | I work at night
I'm a nurse | I'm a terrible cook
My boss is Ruth | my boss is grumpy
My wife is Ruth | my wife is deaf
I work at Initech | I work for 25 minutes at a time
I'm a nurse | I'm a student
My boss is Ruth | my old boss was Priya
The budget is 900 | The budget is tight
My friend lives in Rome | My friend lives in Turin
My dog's name is Rex | My dog's name is Miso
The problem is DNS | The problem is Redis
The manager of Store 9 is Ruth | The manager of Store 19 is Priya
I like tea | I like figs now
Ich wohne in Bonn | Ich wohne in Kiel
"""
# Lookalikes that are known to fool the reader. One that no longer does belongs above.
DECEPTIVE = """
I live in Oslo | I moved to Finance in May
I live in Paris | I live in Paris, France
I work at Norvik | I joined Strava
I use Slack | I closed Slack
I live in Leeds | I moved to Linux
I live in Leeds | I'm in Riga now
"""
REPEATS = [
    ("I live in Leeds.", "  I LIVE IN   LEEDS!!"),
    ("I live in Leeds.", "like I said, i'm still living in leeds btw"),
    ("I take 10 mg of ramipril", "my ramipril dose is 10mg"),
    ("I'm using Bootstrap v5.3", "I'm using Bootstrap 5.3"),
    ("I have 3 cats", "I have three cats"),
]
PASSING = """
I'm on antibiotics for 10 days
on parental leave until March
I've got a cold this week
I'm housesitting for Noa through the weekend
I've got a rental van until Friday
road's closed till Monday
no alcohol for me until February
"""
DATED_CHANGES = [
    ("I live in Oslo", "moved house in April, I live in Bergen now", "Bergen"),
    ("I work at Norvik", "I changed jobs in April. I'm at Halden now.", "Halden"),
    ("I drive a Fiat", "switched cars two months ago, I drive a Kia", "Kia"),
]


class Pair:
    def __init__(self, memory, first, second):
        self.memory = memory
        self.before = memory.ingest(first, at=FIRST, speaker="Nia").facts
        self.second = memory.ingest(second, at=SECOND, speaker="Nia")
        assert self.second.episode.status == "done"
        self.after = current(memory, LATER)
        # By its words, since a value that was interrupted resumes as another fact.
        self.closed = [fact for fact in self.before if fact.text not in texts(self.after)]
        self.doubted = [fact for fact in self.after if fact.doubted_by]


@pytest.fixture(scope="module")
def pair(reader):
    return cache(lambda first, second: Pair(reader.fresh(), first, second))


def test_a_new_value_is_current_and_the_old_one_is_not(pair):
    def is_current(first, second, new, old):
        return new in words(pair(first, second).after)

    def is_closed(first, second, new, old):
        told = pair(first, second)
        return old in words(told.closed) and old not in words(told.after)

    def is_closed_or_doubted(first, second, new, old):
        told = pair(first, second)
        return old in words(told.closed + told.doubted)

    assert_share(rows(UPDATES), is_current, floor=0.93)
    assert_share(rows(UPDATES), is_closed, floor=0.75)
    assert_share(rows(UPDATES), is_closed_or_doubted, floor=0.95)


def test_a_new_value_replaces_the_old_in_any_wording(pair):
    def is_replaced(first, second):
        return pair(first, second).closed and pair(first, second).second.facts

    def is_closed_or_doubted(first, second):
        return pair(first, second).closed or pair(first, second).doubted

    assert_share(rows(REPLACEMENTS), is_replaced, floor=0.8)
    assert_share(rows(REPLACEMENTS), is_closed_or_doubted, floor=0.9)


def test_an_ending_in_other_words_finds_its_fact(pair):
    def is_closed(first, second):
        return pair(first, second).closed

    def is_closed_or_doubted(first, second):
        return pair(first, second).closed or pair(first, second).doubted

    assert_share(rows(ENDINGS), is_closed, floor=0.73)
    assert_share(rows(ENDINGS), is_closed_or_doubted, floor=0.9)


def test_an_ending_closes_no_fact_but_the_one_it_names(pair):
    told = pair("I'm allergic to eggs and soy", "I'm no longer allergic to eggs")
    assert "soy" in words(told.after)
    assert "soy" not in words(told.closed)


@pytest.mark.parametrize(("first", "second"), rows(LOOKALIKES) + rows(NEIGHBOURS))
def test_what_only_looks_like_an_update_leaves_the_fact(pair, first, second):
    told = pair(first, second)
    assert told.before
    assert texts(told.closed) == []


def test_at_most_six_of_all_the_lookalikes_close_a_true_fact(pair):
    def closes_a_fact(first, second):
        return pair(first, second).closed

    assert_at_most(6, rows(LOOKALIKES) + rows(NEIGHBOURS) + rows(DECEPTIVE), closes_a_fact)


def test_what_only_looks_like_an_update_is_kept(pair):
    def is_kept(first, second):
        return pair(first, second).second.facts

    assert_share(rows(NEIGHBOURS), is_kept, floor=0.8)


@pytest.mark.parametrize(("first", "second"), REPEATS)
def test_a_repeat_closes_nothing(pair, first, second):
    told = pair(first, second)
    assert told.before
    assert texts(told.closed) == []


def test_a_repeat_is_no_second_fact(pair):
    def is_one_fact(first, second):
        return [len(fact.sources) for fact in pair(first, second).after] == [2]

    assert_share(REPEATS, is_one_fact, floor=0.8)


def test_a_passing_state_runs_out(reader):
    def runs_out(text):
        memory = reader.fresh()
        return memory.ingest(text, at=FIRST, speaker="Nia").facts and not current(memory, LATER)

    assert_share(rows(PASSING), runs_out, floor=0.7)


def test_a_new_value_dates_from_the_change_that_led_to_it(pair):
    def is_backdated(first, second, new):
        memory = pair(first, second).memory
        before, after = (words(current(memory, day)) for day in ("2026-03-20", "2026-05-10"))
        return new not in before and new in after

    assert_share(DATED_CHANGES, is_backdated, floor=0.6)


def test_a_deadline_and_a_lead_change(pair):
    told = pair(
        "The project deadline is March 20. Tom is the project lead.",
        "The project deadline moved to April 15. Sarah replaced Tom as lead.",
    )
    assert {fact.value for fact in told.closed} == {"March 20", "Tom"}
    assert {(fact.subject, fact.attribute, fact.value) for fact in told.after} == {
        ("project", "deadline", "April 15"),
        ("project", "lead", "Sarah"),
    }
